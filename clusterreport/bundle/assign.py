"""Put the rows of a new file into a bundle's chosen clusters. Nothing is fitted again."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from clusterreport.bundle.config import bundle_options
from clusterreport.bundle.folder import check_writable
from clusterreport.bundle.inputs import find_data
from clusterreport.bundle.manifest import (
    LABELS,
    MANIFEST,
    MODEL,
    Manifest,
    read_manifest,
    read_model,
)
from clusterreport.bundle.tables import read_csv, row_keys, side_by_side, write_csv
from clusterreport.data.names import find
from clusterreport.data.table import read_new_rows, read_table
from clusterreport.errors import InputError
from clusterreport.files import hash_file
from clusterreport.methods.model import Model

_CSV_SUFFIXES = ("", ".csv", ".txt")


def assign_file(
    bundle: Path, new: Path, out: Path, data: str | None, reading: Mapping[str, Any]
) -> tuple[pd.DataFrame, list[str]]:
    """Write and return the ID or row number, `cluster` and `far` of each new row, and what was skipped."""
    manifest = read_manifest(bundle)
    _check_out(out, bundle, manifest, [new, Path(data or new)])
    model = _model(bundle)
    rows = read_new_rows(new, bundle_options(bundle), manifest.data.name, **reading)
    frame = rows.frame
    training = _training(bundle, manifest, data) if model.needs_training_rows else None
    assigned = model.assign(frame, training)
    ids = next((find(name, frame.columns) for name, role in manifest.columns.items() if role == "id"), None)
    key = row_keys(frame[ids].convert_dtypes() if ids else None, len(frame))
    table = side_by_side(key, [assigned["cluster"], assigned["far"]])
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".clusterreport-", dir=out.parent) as staging:
        write_csv(table, Path(staging, "rows.csv"))
        Path(staging, "rows.csv").replace(out)
    return table, [note.text for note in rows.notes if note.flag in (None, "--sheet", "--header")]


def _check_out(out: Path, bundle: Path, manifest: Manifest, given: list[Path]) -> None:
    if out.suffix.lower() not in _CSV_SUFFIXES or (out.exists() and not out.is_file()):
        raise InputError(
            f"assign writes a CSV file, which '{out}' cannot be. Give --out a name ending in .csv."
        )
    check_writable(out.parent)
    if not out.exists():
        return
    inputs = [*given, *(bundle / name for name in (*manifest.files, MANIFEST))]
    is_original = hash_file(out) in {each.sha256 for each in manifest.inputs.values()}
    if is_original or any(path.exists() and path.samefile(out) for path in inputs):
        raise InputError(f"'{out}' is one of the inputs and is left as it is. Name another file with --out.")


def _model(bundle: Path) -> Model:
    stored = read_model(bundle)
    if stored is None:
        raise InputError(
            "This report recommends no clustering, so there is none to assign to. Its verdict says why. "
            "To take one anyway, run again with --choose."
        )
    try:
        return Model.from_dict(stored)
    except (KeyError, TypeError, ValueError):
        raise InputError(f"'{bundle / MODEL}' is damaged. Get the bundle again.") from None


def _training(bundle: Path, manifest: Manifest, data: str | None) -> tuple[pd.DataFrame, pd.Series]:
    try:
        source = find_data(bundle, manifest.data, data)
    except InputError as error:
        raise InputError(
            f"This clustering's rule needs the original rows, which a bundle does not give away. {error}"
        ) from None
    clusters = read_csv(bundle / LABELS)
    if hash_file(bundle / LABELS) != manifest.files[LABELS]:
        raise InputError(
            f"'{bundle / LABELS}' was edited, so its rows may no longer match the data. Restore the original."
        )
    return read_table(source, bundle_options(bundle)).frame, clusters["cluster"]
