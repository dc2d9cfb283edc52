"""The files that make up an input, which may be a folder of Parquet files, and their hash."""

import hashlib
import re
from pathlib import Path

PARQUET_START = b"PAR1"
_PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")


def parts(path: Path) -> list[Path]:
    """A file itself, or a folder's Parquet files in the order of their rows. Empty for anything else."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    found = [
        file
        for file in path.rglob("*")
        # Writers keep their logs, checksums and unfinished parts under such names.
        if not any(name.startswith((".", "_")) for name in file.relative_to(path).parts) and _is_parquet(file)
    ]
    return sorted(found, key=lambda file: _natural_order(file.relative_to(path).as_posix()))


def placed(path: Path, place: str) -> dict[str, Path]:
    """Each file of an input, by its path in a copy of the input at `place`."""
    return {Path(place, file.relative_to(path)).as_posix(): file for file in parts(path)}


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in parts(path))


def hash_file(path: Path, salt: bytes = b"") -> str:
    """The SHA-256 of a file, or of the names and hashes of a folder's parts. The `salt` goes before each."""
    if path.is_dir():
        listing = "".join(f"{hash_file(file, salt)} {name}\n" for name, file in placed(path, "").items())
        return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(salt)).hexdigest()


def _is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() in _PARQUET_SUFFIXES or file.read(4) == PARQUET_START


def _natural_order(name: str) -> tuple[str, str]:
    """part-9 comes before part-10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name), name
