"""Put the rows of a new file into a bundle's chosen clusters, part by part. Nothing is fitted again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from clusterreport.assigning.drift import FEWEST_EMPTY_ROWS, DriftMonitor, no_values_in
from clusterreport.assigning.pipeline import ROLL_UP_FLAGS, Pipeline
from clusterreport.assigning.record import Drift
from clusterreport.assigning.training_labels import TrainingLabels
from clusterreport.bundle.config import bundle_options
from clusterreport.bundle.earlier_ids import EarlierIds, id_column, identifies
from clusterreport.bundle.folder import check_writable
from clusterreport.bundle.manifest import LABELS, MANIFEST, read_manifest
from clusterreport.bundle.model_file import StoredRules
from clusterreport.bundle.tables import read_csv, row_keys, side_by_side, write_csv
from clusterreport.bundle.usable_rule import has_labels, rule_of
from clusterreport.errors import InputError
from clusterreport.files import hash_file
from clusterreport.geometry.threads import computing
from clusterreport.methods.model import Model
from clusterreport.values.variables import is_missing
from clusterreport.waves.comparison import count_moves
from clusterreport.waves.summary import ABSENT

_CSV_SUFFIXES = ("", ".csv", ".txt")
_LAYOUT_FLAGS = (None, "--sheet", "--header", "--keep-lines", *ROLL_UP_FLAGS)
_DECIMALS = 6
_NO_SUMMARY = "Drift was not checked: a bundle of format 1 has no summary. Make the report again to get one."


@dataclass
class Assigned:
    rows: int = 0
    assigned: int = 0
    far: int = 0
    notes: list[str] = field(default_factory=list)
    drift: Drift | None = None


def assign_file(
    bundle: Path, new: Path, target: TextIO, data: str | None, portable: bool, reading: Mapping[str, Any]
) -> Assigned:
    """Write each new row's ID or number and its cluster to `target`, and compare the rows with the bundle."""
    manifest, rules = read_manifest(bundle), StoredRules.read(bundle)
    model, note, training = rule_of(bundle, manifest, rules, data, portable)
    result = Assigned(notes=[note] if note else [])
    monitor = None if rules.summary is None else DriftMonitor(rules.summary, model, rules.wave)
    earlier, filled, k = None, set(), len(model.cluster_names)
    moves = np.zeros((k + 2, k + 2), dtype=int)
    with computing(None):
        known = _training_labels(bundle, model, training)
        del training
        stand_in = rules.stand_in if isinstance(rules.stand_in, Model) else None
        pipeline = Pipeline(
            model, bundle_options(bundle), manifest.data.name, monitor, known, reading, stand_in
        )
        for part in pipeline.assign_in_parts(new.expanduser()):
            frame, assigned, is_first = part.table.frame, part.assigned, not part.start
            ids = id_column(manifest, frame)
            key = row_keys(ids, len(frame)) + part.start if ids is None else ids
            table = side_by_side(key, [column for _, column in assigned.round(_DECIMALS).items()])
            write_csv(table, target, header=is_first)
            result.rows += len(frame)
            result.assigned += int(assigned["cluster"].notna().sum())
            result.far += int(assigned["far"].sum())
            result.notes += [each.text for each in part.table.decisions if each.flag in _LAYOUT_FLAGS]
            if monitor is None:
                filled |= _filled_columns(model, frame)
                continue
            if ids is None or not identifies(ids):
                continue
            if is_first and has_labels(bundle, manifest):
                earlier = EarlierIds(bundle, model.codes_of)
            if earlier:
                moves += count_moves(earlier.look_up(ids), k, assigned_codes(model, assigned), k)
    if monitor is None:
        empty = [each.name for each in model.preparation.encoders if each.name not in filled]
        if empty and result.rows >= FEWEST_EMPTY_ROWS:
            raise no_values_in(empty)
        result.notes.append(_NO_SUMMARY)
    else:
        if earlier:
            moves[:-1, -1] += earlier.left(k)
        drift = monitor.drift(moves if moves[:-1, :-1].any() else None)
        result.drift = drift.model_copy(update={"source": new.absolute().name, "rule": note})
    result.notes = list(dict.fromkeys(result.notes))
    return result


def check_outputs(out: Path, beside: Iterable[Path], bundle: Path, given: list[Path]) -> None:
    """Refuse to write over an input or a part of the bundle."""
    manifest = read_manifest(bundle)
    if out.suffix.lower() not in _CSV_SUFFIXES:
        raise InputError(
            f"assign writes a CSV file, which '{out}' cannot be. Give --out a name ending in .csv."
        )
    check_writable(out.parent)
    inputs = [*given, *(bundle / name for name in (*manifest.files, MANIFEST))]
    for path in (path for path in (out, *beside) if path.exists()):
        if not path.is_file():
            raise InputError(
                f"'{path}' is not a file, so assign cannot write it. Name a CSV file with --out."
            )
        is_original = hash_file(path) in {each.sha256 for each in manifest.inputs.values()}
        if is_original or any(each.exists() and each.samefile(path) for each in inputs):
            raise InputError(
                f"'{path}' is one of the inputs and is left as it is. Name another file with --out."
            )


def assigned_codes(model: Model, assigned: pd.DataFrame) -> np.ndarray:
    """ABSENT for a row with too few values."""
    return np.where(assigned["far"].isna(), ABSENT, model.codes_of(assigned["cluster"]))


def _training_labels(bundle: Path, model: Model, training: pd.DataFrame | None) -> TrainingLabels | None:
    if training is None:
        return None
    clusters = read_csv(bundle / LABELS)["cluster"]
    if len(clusters) != len(training):
        raise InputError(f"The original data and {LABELS} have other numbers of rows. Use --portable.")
    features, usable = model.preparation.transform(training)
    return TrainingLabels(model, features, model.codes_of(clusters)[usable])


def _filled_columns(model: Model, frame: pd.DataFrame) -> set[str]:
    variables = {} if model.preparation.is_matrix else model.preparation.read(frame)
    return {name for name, values in variables.items() if not is_missing(values).all()}
