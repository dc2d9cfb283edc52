"""Which clusters of a study are those of an earlier bundle, so that names can follow them."""

import hashlib
from pathlib import Path

import pandas as pd

from clusterreport.assigning.pipeline import Pipeline
from clusterreport.bundle.assign import rule_of
from clusterreport.bundle.config import UNRECORDED
from clusterreport.bundle.manifest import LABELS, Manifest, read_manifest
from clusterreport.bundle.model_file import StoredRules
from clusterreport.bundle.tables import read_csv
from clusterreport.errors import InputError
from clusterreport.geometry.threads import computing
from clusterreport.options import Options
from clusterreport.phrases import listed
from clusterreport.progress import LOGGER
from clusterreport.study_view import StudyView
from clusterreport.values.labeling import NOISE

# Hennig (2007) trusts no cluster below this Jaccard overlap. Above a half, none can have two matches.
_LEAST_OVERLAP = 0.6
_START_ANEW = 'To start anew, give --names "" or new names, or set clusters_checksum to null.'


def clusters_checksum(study: StudyView) -> str | None:
    """Equal for two studies that divide the same data into the same chosen clusters, in the same order."""
    if study.chosen is None:
        return None
    codes = study.clusters.codes.astype("<i4")
    return hashlib.sha256(study.data.sha256.encode() + codes.tobytes()).hexdigest()


def overlaps(study: StudyView, bundle: Path) -> pd.DataFrame:
    """The Jaccard overlap of each of the bundle's clusters (rows) with each featured one (columns).

    The bundle's go by their number, whatever their name. Its rule places the study's rows, unless those are
    its own. A row that is far from all of its clusters is in none.
    """
    manifest, labels = read_manifest(bundle), read_csv(bundle / LABELS)
    if not (labels["cluster"] != "").any():
        raise InputError(f"'{bundle}' has no chosen clusters.")
    numbers = labels[_column_of_numbers(manifest)]
    earlier = numbers
    if manifest.data.sha256 != study.data.sha256 or len(labels) != study.data.n_rows:
        number_of = dict(zip(labels["cluster"], numbers, strict=True))
        earlier = _placed_by_rule(study, bundle, manifest).map(number_of).fillna("")
    shared = pd.crosstab(earlier.to_numpy()[study.data.rows], study.clusters.codes)
    either = shared.sum(axis=1).to_numpy()[:, None] + shared.sum(axis=0).to_numpy() - shared
    clusters = [number for number in numbers.unique() if number not in ("", str(NOISE))]
    table = (shared / either).reindex(index=clusters, columns=range(study.featured.k), fill_value=0.0)
    return table.set_axis(list(study.featured.cluster_names), axis=1)


def matches(overlap: pd.DataFrame) -> dict[str, str]:
    """By earlier cluster, the present one that is the same. One that split, merged or went has none."""
    return overlap.idxmax(axis=1)[overlap.max(axis=1) >= _LEAST_OVERLAP].to_dict()


def follow_names(study: StudyView, options: Options) -> dict[str, str]:
    """`options.names` by the clusters of this unnamed study, if they were given to those of another run."""
    is_for_this_run = options.clusters_checksum is None and options.names_from is None
    if is_for_this_run or options.clusters_checksum == clusters_checksum(study) or study.chosen is None:
        return options.names
    if options.names_from is None:
        raise InputError(
            "The config's names were given to the clusters of another run, which may be numbered otherwise. "
            f"Use the config.yaml in that run's bundle, so that the names can follow them. {_START_ANEW}"
        )
    bundle = Path(options.names_from)
    try:
        manifest = read_manifest(bundle)
        if options.clusters_checksum not in (None, manifest.clusters_checksum or UNRECORDED):
            raise InputError("That folder now holds another run's bundle.")
        found = matches(overlaps(study, bundle))
    except InputError as error:
        raise InputError(
            f"The names cannot follow the clusters of '{bundle}'. {error} {_START_ANEW}"
        ) from None
    if lost := [name for number, name in options.names.items() if number not in found]:
        earlier = manifest.verdict.chosen
        other = f" That run used {earlier}: try --choose {earlier}." if earlier != study.featured.name else ""
        raise InputError(
            f"No cluster of {study.featured.name} matches {listed(lost)} of '{bundle}'.{other} {_START_ANEW}"
        )
    if any(found[number] != number for number in options.names):
        LOGGER.warning("The clusters have other numbers than in '%s'. The names went with them.", bundle)
    return {found[number]: name for number, name in options.names.items()}


def _column_of_numbers(manifest: Manifest) -> str:
    return "cluster_" if manifest.verdict.chosen == "cluster" else str(manifest.verdict.chosen)


def _placed_by_rule(study: StudyView, bundle: Path, manifest: Manifest) -> pd.Series:
    """The bundle's name for the cluster of each of the study's rows, and blank for one that is far."""
    model = rule_of(bundle, manifest, StoredRules.read(bundle)).model
    with computing(study.options.jobs):
        assigned = Pipeline(model, study.options, study.data.name).assign(study.analysis.source)
    if len(assigned) != study.data.n_rows:
        raise InputError("Its rule reads another number of rows from the data.")
    return assigned["cluster"].astype("string").mask(assigned["far"].fillna(True), "").reset_index(drop=True)
