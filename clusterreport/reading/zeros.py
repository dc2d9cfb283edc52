"""Dashes and "none" among numbers, which stand for 0 in some files and for a gap in others."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from clusterreport.decisions import Decision
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.values.names import fold, matching
from clusterreport.values.numbers import DASHES, among, is_accounting_zero

_NONE = ["none", "nil"]
_MANY = 0.2  # of the rows: to fill so many gaps that are zeros would change the clusters


@dataclass
class Zeros:
    """By column: its numbers with those zeros, the words read as 0, and any question for the user."""

    numbers: dict[str, np.ndarray]
    words: dict[str, list[str]] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)

    def read(self, name: str, cells: np.ndarray, words: list[str], evidence: str) -> None:
        self.numbers[name] = np.where(cells, 0, self.numbers[name])
        self.words[name] = [*self.words.get(name, []), *words]
        self.decisions.append(Decision("Read as 0", evidence, "--missing", [name], "value"))


def find_zeros(
    columns: Mapping[str, pa.Array], numbers: Mapping[str, np.ndarray], options: Options, *, guess: bool
) -> Zeros:
    """`numbers` has these columns with NaN for such words, but 0 for the dash of the Accounting format."""
    zeros, named = Zeros(dict(numbers)), [fold(word) for word in options.zero]
    for name, text in columns.items():
        if (dashes := is_accounting_zero(text)).any():
            if _is_declared_missing(name, DASHES, options):
                zeros.numbers[name] = np.where(dashes, np.nan, numbers[name])
            else:
                zeros.read(name, dashes | among(text, DASHES), DASHES, "the dashes of an accounting format")
        if named and (cells := among(text, named)).any():
            zeros.read(name, cells, named, "named in --zero")
    for words in (DASHES, _NONE) if guess else ():
        found = {
            name: cells
            for name, text in columns.items()
            if (cells := among(text, words) & np.isnan(zeros.numbers[name])).any()
            and not _is_declared_missing(name, words, options)
        }
        _settle(zeros, columns, found, words)
    return zeros


def _settle(
    zeros: Zeros, columns: Mapping[str, pa.Array], found: dict[str, np.ndarray], words: list[str]
) -> None:
    """A word means the same throughout a file, so each column that has it is evidence."""
    given = [values[np.isfinite(values)] for values in map(zeros.numbers.__getitem__, found)]
    if not all(len(values) and values.all() for values in given):  # zeros are written as numbers
        return
    may_be_zero = all(values.min() <= max(2, 2 * values.std()) for values in given)
    are_counts = all(values.min() in (1, 2) and not (values % 1).any() for values in given)
    are_ratings = len(given) > 2 and len({values.max() for values in given}) == 1
    for name, cells in found.items():
        word = columns[name][int(cells.argmax())].as_py()
        if words is _NONE and are_counts and not are_ratings:
            zeros.read(name, cells, words, f"'{word}' among counts that have no other 0")
        elif may_be_zero and cells.mean() >= _MANY:
            zeros.doubts[name] = (
                f"Column '{name}' has '{word}' in {counted(int(cells.sum()), 'row')} and never a 0: give "
                f"--zero={word} if that means 0, or --missing={word} if it means no value."
            )
        elif may_be_zero:
            zeros.decisions.append(Decision("Read as missing", f"'{word}'", "--zero", [name], "value"))


def _is_declared_missing(name: str, words: list[str], options: Options) -> bool:
    by_pattern = options.missing if isinstance(options.missing, dict) else {"*": options.missing or []}
    return any(
        matching([pattern], [name], strict=False) and set(map(fold, codes)) & set(words)
        for pattern, codes in by_pattern.items()
    )
