"""Find the files that a bundle was made from, of which it knows only names and hashes."""

import glob
import os
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from clusterreport.bundle.config import place_in_bundle, refers_to_clusters
from clusterreport.bundle.manifest import MANIFEST, Input, read_manifest
from clusterreport.errors import InputError
from clusterreport.files import hash_file, parts
from clusterreport.options import Options, flag

_DEEPEST = 2  # levels of subfolders searched


def find_file(
    bundle: Path, role: str, wanted: Input, given: str | Path | None = None, folders: Sequence[str] = (".",)
) -> Path:
    """The file at `given`, or else in the bundle, in `folders` or a little below. Its hash must match."""
    name = Path(wanted.name or "").name
    nearby = (
        Path(place)
        for depth in range(_DEEPEST + 1)
        for folder in folders
        for place in glob.iglob(f"{folder}/{'*/' * depth}{glob.escape(name)}")
    )
    places = chain([bundle / place_in_bundle(role, name)], nearby) if given is None else [Path(given)]
    changed = None
    for place in (place for place in places if os.access(place, os.R_OK) and parts(place)):
        if hash_file(place) == wanted.sha256:
            return place
        changed = changed or place
    remedy = (
        "Get the bundle again." if role == "notebook" else f"Point to the original with {flag(role)} FILE."
    )
    if changed:
        raise InputError(
            f"'{changed}' is not the file that the report was made from: its hash differs. {remedy}"
        )
    if given is not None:
        raise InputError(f"There is no file '{given}'. {remedy}")
    raise InputError(f"'{name}' is neither in the bundle nor in the working folder. {remedy}")


def find_data(bundle: Path, wanted: Input, given: Any = None) -> Any:
    """The data as a path or, if the report was made from a DataFrame, as one."""
    if wanted.name is not None:
        return find_file(bundle, "data", wanted, given)
    import pandas as pd

    from clusterreport.reading.table import read_table

    remedy = "Save it with to_parquet and give --data FILE, or make the report with include_data=True."
    if given is None:
        raise InputError(f"The report was made from a DataFrame, which the bundle does not hold. {remedy}")
    if isinstance(given, str | Path):
        try:
            given = (pd.read_parquet if Path(given).suffix == ".parquet" else pd.read_csv)(given)
        except (OSError, ValueError) as error:
            raise InputError(f"pandas cannot read '{given}': {error}. {remedy}") from None
    if read_table(given, Options()).sha256 != wanted.sha256:
        raise InputError(
            f"This is not the DataFrame that the report was made from: its hash differs. {remedy}"
        )
    return given


def locate(data: Any, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """For a bundle's notebook: turn the recorded file names into paths, and leave any other value alone.

    Jupyter works in the bundle's folder, so the search also covers the two folders above it, from
    which the command is usually run.
    """
    if data is None:
        raise InputError("This report was made from a DataFrame. Set `data` to it in the cell above.")
    if not Path(MANIFEST).is_file():
        return data, options
    manifest, values = read_manifest(Path()), {"data": data, **options}
    if refers_to_clusters(values) and values.get("clusters_checksum") == manifest.clusters_checksum:
        values.setdefault("names_from", ".")
    for role, wanted in manifest.inputs.items():
        if wanted.name is not None and isinstance(values.get(role), str) and values[role] == wanted.name:
            try:
                values[role] = str(find_file(Path(), role, wanted, folders=(".", "..", "../..")))
            except InputError:
                raise InputError(
                    f"No unchanged copy of '{wanted.name}' is near this notebook. Copy the file into this "
                    f"folder, or write its path as `{role}` in the cell above."
                ) from None
    return values.pop("data"), values
