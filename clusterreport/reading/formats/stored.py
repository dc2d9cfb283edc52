"""What the readers of binary formats share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.reading.metadata import Declared


@dataclass
class Stored:
    """A table from a format that stores names and types."""

    frame: pd.DataFrame
    decisions: list[Decision] = field(default_factory=list)
    declared: dict[str, Declared] = field(default_factory=dict)


@contextmanager
def undamaged(path: Path, kind: str) -> Iterator[None]:
    """Turn a library's failure to read a file into a message."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        cause = str(error).strip().partition("\n")[0].replace(str(path), path.name).rstrip(".")
        raise InputError(
            f"{path.name} cannot be read as {kind} ({cause}). It may be cut off, damaged or protected: "
            "save it again, or as CSV."
        ) from None
