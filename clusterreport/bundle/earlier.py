"""From an earlier bundle, or from the earlier.json that a later one keeps of it, to an `Earlier`."""

import json
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from clusterreport.assigning.pipeline import Pipeline
from clusterreport.bundle.assign import assigned_codes
from clusterreport.bundle.config import bundle_options
from clusterreport.bundle.earlier_ids import EarlierIds, id_column, identifies
from clusterreport.bundle.manifest import EARLIER, LABELS, Manifest, read_manifest
from clusterreport.bundle.model_file import StoredRules
from clusterreport.bundle.tables import read_csv_in_parts
from clusterreport.bundle.usable_rule import has_labels, rule_of
from clusterreport.errors import InputError
from clusterreport.methods.model import Model
from clusterreport.options import Options
from clusterreport.phrases import listed, listing
from clusterreport.preparation.dataset import Dataset
from clusterreport.values.labeling import NOISE
from clusterreport.values.names import find
from clusterreport.waves.comparison import NO_MEANS
from clusterreport.waves.earlier import Earlier
from clusterreport.waves.lineage import FAR, INSIDE, OUTSIDE
from clusterreport.waves.summary import ABSENT, Label, Sizes, Wave

_NOT_CLUSTERED = (None, "ignored", "describe", "truth", "target")  # roles


def read_like(source: Any, options: Options, data: Dataset) -> Earlier:
    """What `like` names. A bundle's earlier.json is for its own data: other data follows that bundle."""
    path = Path(str(options.like)).expanduser()
    try:
        if path.name == EARLIER and path.is_file():
            kept = _read_kept(path)
            is_own = kept.data_sha256 == data.sha256 and _takes_same_part(path.parent, options)
            if (kept.data_sha256 is None or is_own) and len(kept.codes) == data.n_rows:
                return replace(kept, data_sha256=data.sha256).public(data.disclosure)
            path = path.parent
        return read_earlier(path, source, data, options)
    except InputError as error:
        raise InputError(f"--like cannot follow '{path}'. {error}") from None


def write_earlier(earlier: Earlier, folder: Path) -> Path:
    (folder / EARLIER).write_text(json.dumps(earlier.to_dict(), ensure_ascii=False) + "\n", encoding="utf-8")
    return folder / EARLIER


def _read_kept(path: Path) -> Earlier:
    try:
        return Earlier.from_dict(json.loads(path.read_bytes()))
    except (OSError, KeyError, TypeError, ValueError, zlib.error):
        raise InputError("It is damaged. Get the bundle again.") from None


def read_earlier(bundle: Path, source: Any, data: Dataset, options: Options) -> Earlier:
    """The bundle's rule places the rows of `data`, unless those are its own."""
    manifest = read_manifest(bundle)
    if manifest.verdict.chosen is None:
        raise InputError("It has no chosen clusters. Make it again with --choose.")
    rules, is_whole = StoredRules.read(bundle), has_labels(bundle, manifest)
    wave, notes = rules.wave or _wave_of_labels(bundle, manifest, rules.model), []
    is_same_file = manifest.data.sha256 == data.sha256 and manifest.rows == data.n_rows
    is_same = is_whole and is_same_file and _takes_same_part(bundle, options)
    previous, left = _recurring(bundle, manifest, rules.model, data) if is_whole else (None, [])
    distances = np.full(data.n_rows, INSIDE, dtype=np.int8)
    rule_error: float | None = None
    if is_same:
        codes, rule_error = _own_codes(bundle, rules.model), 0.0
        notes.append("Both waves are the same data.")
    elif model := _rule(bundle, manifest, rules, data, notes):
        codes, distances = _placed(model, source, data, options)
        rule_error = 1 - (model.held_out_agreement or model.self_agreement)
    elif previous is not None:
        codes = previous
        notes.append(
            "The earlier rule needs its data, which was not at hand, so clusters are matched by IDs."
        )
    else:
        raise InputError(
            f"Its rule needs its {LABELS} and the earlier data ({manifest.data.name or 'a DataFrame'}). "
            "Put an unchanged copy of that in the working folder, or make the bundle with --include-data."
        )
    added = [name for name in data.preparation.columns if manifest.columns.get(name) in _NOT_CLUSTERED]
    if added:
        notes.append(f"Clustered now, but not then: {listing(added)}.")
    if not is_whole:
        notes.append(f"The earlier {LABELS} was edited or removed, so no IDs were compared.")
    if wave.means is None:
        notes.append(NO_MEANS)
    edits = [record.edit for record in manifest.edits]
    return Earlier(
        wave,
        data.sha256,
        codes,
        distances,
        previous,
        left,
        rule_error,
        manifest.clusters_checksum,
        edits,
        is_same,
        notes,
    ).public(data.disclosure)


def _takes_same_part(bundle: Path, options: Options) -> bool:
    """One file holds several waves if each is a sheet of it, or a log up to another day."""
    earlier = bundle_options(bundle)
    return all(getattr(earlier, name) == getattr(options, name) for name in ("sheet", "as_of", "transpose"))


def _recurring(
    bundle: Path, manifest: Manifest, model: Model, data: Dataset
) -> tuple[np.ndarray | None, list[int]]:
    """`previous` and `left`, if both waves have the same column of IDs and any of them recurs."""
    if data.ids is None or not identifies(id_column(manifest, data.ids.to_frame())):
        return None, []
    ids = EarlierIds(bundle, model.codes_of)
    previous = ids.look_up(data.ids)
    if (previous == ABSENT).all():
        return None, []
    return previous, ids.left(len(model.cluster_names)).tolist()


def _wave_of_labels(bundle: Path, manifest: Manifest, model: Model) -> Wave:
    """Formats 1 and 2 have the clusters' sizes and numbers only in labels.csv."""
    if not has_labels(bundle, manifest):
        raise InputError(f"Its {LABELS} was edited or removed. Restore the original.")
    column = "cluster_" if manifest.verdict.chosen == "cluster" else str(manifest.verdict.chosen)
    numbers: dict[str, str] = {}
    for part in read_csv_in_parts(bundle / LABELS):
        numbers.update(zip(part["cluster"], part[column], strict=True))
    codes = _own_codes(bundle, model)
    labels = [
        Label(name=name, number=numbers.get(name, name), style=code)
        for code, name in enumerate(model.cluster_names)
    ]
    wave = Wave.of(manifest.data.name, labels, Sizes.of(codes[codes != ABSENT], len(labels)))
    wave.steered = [] if manifest.verdict.chosen == manifest.verdict.recommended else list(range(len(labels)))
    return wave


def _own_codes(bundle: Path, model: Model) -> np.ndarray:
    parts = (part["cluster"] for part in read_csv_in_parts(bundle / LABELS))
    return np.concatenate([np.where(part == "", ABSENT, model.codes_of(part)) for part in parts])


def _rule(
    bundle: Path, manifest: Manifest, rules: StoredRules, data: Dataset, notes: list[str]
) -> Model | None:
    present = [column.name for column in data.columns]
    preparation = rules.model.preparation
    absent = [name for name in preparation.columns if not find(name, present)]
    if absent and not preparation.roll_up:  # which makes its own columns from the lines
        raise InputError(
            f"Its clusters were built on {listed(absent)}, which this data lacks. Give the columns their "
            "earlier names."
        )
    try:
        model = rule_of(bundle, manifest, rules).model
    except InputError:
        if not isinstance(rules.stand_in, Model):
            return None
        model = rules.stand_in
    if model.held_out_agreement is not None:
        notes.append(
            "The earlier data was not at hand, so a stand-in drew its borders. That had agreed with the "
            f"clustering on {model.held_out_agreement:.1%} of held-out rows."
        )
    return model


def _placed(model: Model, source: Any, data: Dataset, options: Options) -> tuple[np.ndarray, np.ndarray]:
    """Each row's earlier cluster, and how far from it the row lies. A log's dates are read as in this run."""
    dates = options.model_dump(include={"as_of", "dates"}, exclude_none=True)
    pipeline = Pipeline(model, options, data.name, reading=dates if model.preparation.roll_up else {})
    codes, distances = [], []
    for frame, assigned in pipeline.assign_by_slices(source):
        own = assigned_codes(model, assigned)
        is_far = assigned["far"].fillna(False).to_numpy(bool) | (own == NOISE)
        codes.append(own.astype(np.int16))
        distances.append(
            np.select([is_far, model.is_unusual(frame, own)], [FAR, OUTSIDE], INSIDE).astype(np.int8)
        )
    if sum(map(len, codes)) != data.n_rows:
        raise InputError("Its rule reads another number of rows from the data.")
    if (np.concatenate(codes) == ABSENT).all():
        raise InputError("No row has enough values in the columns that its clusters were built on.")
    return np.concatenate(codes), np.concatenate(distances)
