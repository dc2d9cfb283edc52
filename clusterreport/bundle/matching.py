"""Which clusters of a study are those of an earlier bundle, so that edits and names can follow them."""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from clusterreport.bundle.config import UNRECORDED
from clusterreport.bundle.earlier import read_earlier
from clusterreport.bundle.manifest import EditRecord, Manifest, read_manifest
from clusterreport.edit_syntax import Edit, edit_text
from clusterreport.errors import InputError
from clusterreport.geometry.threads import computing
from clusterreport.options import NAME_ORIGIN, Options
from clusterreport.phrases import listed
from clusterreport.progress import LOGGER
from clusterreport.study_view import StudyView
from clusterreport.waves.earlier import Earlier

_START_ANEW = 'To start anew, give --names "" or new names, or set clusters_checksum to null.'
_START_UNEDITED = 'To start anew, give --edit "" --names "", or set clusters_checksum to null.'


def clusters_checksum(study: StudyView) -> str | None:
    """Equal for two studies that divide the same data into the same chosen clusters, in the same order."""
    if study.chosen is None:
        return None
    codes = study.clusters.codes.astype("<i4")
    return hashlib.sha256(study.data.sha256.encode() + codes.tobytes()).hexdigest()


def matches(study: StudyView, earlier: Earlier) -> dict[str, str]:
    """By earlier cluster's number, the featured one that is the same."""
    found = earlier.lineage(study.featured).matches
    return {
        earlier.wave.clusters[then].number: study.featured.cluster_names[now] for then, now in found.items()
    }


def _shared_rows(study: StudyView, earlier: Earlier) -> pd.DataFrame:
    """By earlier and featured cluster. The first row and the first column are for rows in none."""
    counts = np.roll(earlier.lineage(study.featured).shared, 1, axis=(0, 1))
    numbers = [cluster.number for cluster in earlier.wave.clusters]
    return pd.DataFrame(counts, ["", *numbers], ["", *study.featured.cluster_names])


def without_inherited(study: StudyView, options: Options) -> Options:
    """If the config is that of the wave which is followed, its edits and names have come with the clusters.

    So have the numbers, and whatever was added to the config needs no matching.
    """
    earlier = study.analysis.earlier
    if (
        earlier is None
        or study.followed is None
        or options.clusters_checksum != (earlier.checksum or UNRECORDED)
    ):
        return options
    done = len(earlier.edits) if options.edit[: len(earlier.edits)] == earlier.edits else 0
    had = {cluster.number: cluster.name for cluster in earlier.wave.clusters}
    names = {number: name for number, name in options.names.items() if had.get(number) != name}
    return options.model_copy(
        update={"edit": options.edit[done:], "names": names, **dict.fromkeys(NAME_ORIGIN)}
    )


def follow_names(study: StudyView, options: Options) -> dict[str, str]:
    """`options.names` by the clusters of this unnamed study, if they were given to those of another run."""
    if (
        _is_for_this_run(options)
        or options.clusters_checksum == clusters_checksum(study)
        or study.chosen is None
    ):
        return options.names
    bundle, manifest, earlier = _origin(study, options, "names", _START_ANEW)
    found = matches(study, earlier)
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
        if earlier.is_same_data:  # the analyst has changed them
            return options.edit
        raise InputError(f"{refusal} That run had other edits, and other data. {_START_UNEDITED}")
    edits: list[Edit] = []
    for record in manifest.edits:
        if (edit := _on_matching_clusters(record, _shared_rows(study.edited(edits), earlier))) is None:
            raise InputError(f"{refusal} No clusters here match those of {edit_text(record.edit)}.{remedy}")
        edits.append(edit)
    found = matches(study.edited(edits), earlier)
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


def _origin(study: StudyView, options: Options, what: str, remedy: str) -> tuple[Path, Manifest, Earlier]:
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
        with computing(options.jobs):
            return bundle, manifest, read_earlier(bundle, study.analysis.source, study.data, options)
    except InputError as error:
        raise InputError(f"The {what} cannot follow the clusters of '{bundle}'. {error} {remedy}") from None


def _other_candidate(study: StudyView, manifest: Manifest) -> str:
    earlier = manifest.edited_from or manifest.verdict.chosen
    return (
        ""
        if earlier == study.featured.original.name
        else f" That run used {earlier}: try --choose {earlier}."
    )
