"""Which clusters of a study are those of an earlier bundle, so that edits and names can follow them."""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from clusterreport.assigning.pipeline import Pipeline
from clusterreport.bundle.assign import rule_of
from clusterreport.bundle.config import UNRECORDED
from clusterreport.bundle.manifest import LABELS, EditRecord, Manifest, read_manifest
from clusterreport.bundle.model_file import StoredRules
from clusterreport.bundle.tables import read_csv
from clusterreport.edit_syntax import Edit, edit_text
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
_START_UNEDITED = 'To start anew, give --edit "" --names "", or set clusters_checksum to null.'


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
    return _jaccard(_shared_rows(study, _earlier_clusters(study, bundle)))


def _earlier_clusters(study: StudyView, bundle: Path) -> pd.Categorical:
    """Each clustered row's number in the bundle, or none. The categories are all of its clusters."""
    manifest, labels = read_manifest(bundle), read_csv(bundle / LABELS)
    if not (labels["cluster"] != "").any():
        raise InputError(f"'{bundle}' has no chosen clusters.")
    numbers = labels[_column_of_numbers(manifest)]
    earlier = numbers
    if manifest.data.sha256 != study.data.sha256 or len(labels) != study.data.n_rows:
        number_of = dict(zip(labels["cluster"], numbers, strict=True))
        earlier = _placed_by_rule(study, bundle, manifest).map(number_of).fillna("")
    clusters = [number for number in numbers.unique() if number not in ("", str(NOISE))]
    return pd.Categorical(earlier.where(earlier.isin(clusters)).to_numpy()[study.data.rows], clusters)


def _shared_rows(study: StudyView, earlier: pd.Categorical) -> pd.DataFrame:
    """By earlier and featured cluster. The first row and the first column are for rows in none."""
    counts = np.zeros((len(earlier.categories) + 1, study.featured.k + 1))
    np.add.at(counts, (earlier.codes.astype(int) + 1, study.clusters.codes + 1), 1)
    return pd.DataFrame(counts, ["", *earlier.categories], ["", *study.featured.cluster_names])


def _jaccard(shared: pd.DataFrame) -> pd.DataFrame:
    either = shared.sum(axis=1).to_numpy()[:, None] + shared.sum(axis=0).to_numpy() - shared
    return (shared / either.clip(lower=1)).iloc[1:, 1:]


def matches(overlap: pd.DataFrame) -> dict[str, str]:
    """By earlier cluster, the present one that is the same. One that split, merged or went has none."""
    return overlap.idxmax(axis=1)[overlap.max(axis=1) >= _LEAST_OVERLAP].to_dict()


def follow_names(study: StudyView, options: Options) -> dict[str, str]:
    """`options.names` by the clusters of this unnamed study, if they were given to those of another run."""
    if (
        _is_for_this_run(options)
        or options.clusters_checksum == clusters_checksum(study)
        or study.chosen is None
    ):
        return options.names
    bundle, manifest, earlier = _origin(study, options, "names", _START_ANEW)
    found = matches(_jaccard(_shared_rows(study, earlier)))
    if lost := [name for number, name in options.names.items() if number not in found]:
        other = _other_candidate(study, manifest)
        raise InputError(
            f"No cluster of {study.featured.name} matches {listed(lost)} of '{bundle}'.{other} {_START_ANEW}"
        )
    if any(found[number] != number for number in options.names):
        LOGGER.warning("The clusters have other numbers than in '%s'. The names went with them.", bundle)
    return {found[number]: name for number, name in options.names.items()}


def follow_edits(study: StudyView, options: Options) -> list[Edit]:
    """`options.edit` by the clusters of this unedited study, if they were made to those of another run."""
    if _is_for_this_run(options) or study.chosen is None:
        return options.edit
    with suppress(InputError):  # which comes again below, if the edits are at fault
        if options.clusters_checksum == clusters_checksum(study.edited(options.edit)):
            return options.edit
    bundle, manifest, earlier = _origin(study, options, "edits", _START_UNEDITED)
    refusal = f"The edits cannot follow the clusters of '{bundle}'."
    remedy = f"{_other_candidate(study, manifest)} {_START_UNEDITED}"
    stored = [record.edit for record in manifest.edits]
    if options.edit[: len(stored)] != stored:
        if manifest.data.sha256 == study.data.sha256:  # the analyst has changed them
            return options.edit
        raise InputError(f"{refusal} That run had other edits, and other data. {_START_UNEDITED}")
    edits: list[Edit] = []
    for record in manifest.edits:
        if (edit := _on_matching_clusters(record, _shared_rows(study.edited(edits), earlier))) is None:
            raise InputError(f"{refusal} No clusters here match those of {edit_text(record.edit)}.{remedy}")
        edits.append(edit)
    found = matches(_jaccard(_shared_rows(study.edited(edits), earlier)))
    further = options.edit[len(stored) :]
    for record in manifest.edits:
        if not found.keys() >= set(record.clusters):
            raise InputError(f"{refusal} Here {edit_text(record.edit)} would give other clusters.{remedy}")
    if further and any(number != now for number, now in found.items()):
        raise InputError(f"{refusal} They have other numbers here. Add further edits after this run.")
    if edits != stored:
        LOGGER.warning("The clusters have other numbers than in '%s'. The edits went with them.", bundle)
    return edits + further


def _on_matching_clusters(record: EditRecord, shared: pd.DataFrame) -> Edit | None:
    """The edit, for the present clusters that lie mostly in those which came of it."""
    inside = shared.reindex(record.clusters, fill_value=0).iloc[:, 1:]
    shares = inside.sum() / shared.iloc[1:, 1:].sum().clip(lower=1)
    shares = shares[shares > 0.5].sort_values(ascending=False, kind="stable")
    if "split" in record.edit:  # the one that has rows of every part
        return record.edit | {"split": inside[shares.index].min().idxmax()} if len(shares) else None
    count = len(record.edit["merge"])
    if set(record.edit["merge"]) <= set(shares.index):
        return record.edit
    return {"merge": sorted(shares.index[:count])} if len(shares) >= count else None


def _is_for_this_run(options: Options) -> bool:
    return options.clusters_checksum is None and options.names_from is None


def _origin(
    study: StudyView, options: Options, what: str, remedy: str
) -> tuple[Path, Manifest, pd.Categorical]:
    """The bundle whose clusters the config speaks of, and the study's rows in those."""
    if options.names_from is None:
        raise InputError(
            f"The config's {what} were given to the clusters of another run, which may be numbered "
            f"otherwise. Use the config.yaml in that run's bundle, so that the {what} can follow them. "
            + remedy
        )
    bundle = Path(options.names_from)
    try:
        manifest = read_manifest(bundle)
        if options.clusters_checksum not in (None, manifest.clusters_checksum or UNRECORDED):
            raise InputError("That folder now holds another run's bundle.")
        return bundle, manifest, _earlier_clusters(study, bundle)
    except InputError as error:
        raise InputError(f"The {what} cannot follow the clusters of '{bundle}'. {error} {remedy}") from None


def _other_candidate(study: StudyView, manifest: Manifest) -> str:
    earlier = manifest.edited_from or manifest.verdict.chosen
    return (
        ""
        if earlier == study.featured.original.name
        else f" That run used {earlier}: try --choose {earlier}."
    )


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
