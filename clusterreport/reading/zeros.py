"""Dashes and "none" among numbers, which stand for 0 in some files and for a gap in others."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from clusterreport.decisions import Decision
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.reading.metadata import Typed
from clusterreport.values.names import fold, matching
from clusterreport.values.numbers import DASHES, Parsed, among, is_accounting_zero

_NONE = ["none", "nil"]
_MANY = 0.2  # of the rows: to fill so many gaps that are zeros would change the clusters


def read_zeros(
    typed: Typed, columns: Mapping[str, pa.Array], found: dict[str, Parsed], options: Options, *, guess: bool
) -> None:
    """Put the zeros into `found`, where such words are missing, and accounting dashes are 0 already."""

    def as_zero(name: str, words: list[str], evidence: str) -> None:
        cells, parsed = among(columns[name], words), found[name]
        found[name] = replace(parsed, values=np.where(cells, 0, parsed.values), stray=parsed.stray & ~cells)
        typed.facts[name].setdefault("zeros", []).extend(words)
        typed.decisions.append(Decision("Read as 0", evidence, "--missing", [name], "value"))

    written = {name: _zeros_and_gaps(columns[name], parsed) for name, parsed in found.items()}
    worded = {
        name: pa.array(cells, pa.string())
        for name, cells in written.items()
        if any(options.zero or re.search(r"(?i)[-–—]|none|nil", cell) for cell in cells)
    }
    named = [fold(word) for word in options.zero]
    for name, cells in worded.items():
        has_dashes = is_accounting_zero(cells).any()
        if has_dashes and _is_declared_missing(name, DASHES, options):
            values = np.where(is_accounting_zero(columns[name]), np.nan, found[name].values)
            found[name] = replace(found[name], values=values)
        elif has_dashes:
            as_zero(name, DASHES, "the dashes of an accounting format")
        if among(cells, named).any():
            as_zero(name, named, "named in --zero")

    # A word means the same throughout a file, so each column that has it is evidence.
    for words in (DASHES, _NONE) if guess else ():
        having = [name for name, cells in worded.items() if among(cells, words).any()]
        gaps = {
            name: is_gap
            for name in having
            if (is_gap := among(columns[name], words) & np.isnan(found[name].values)).any()
            and not (found[name].stray.any() or _is_declared_missing(name, words, options))
        }
        given = [found[name].values[np.isfinite(found[name].values)] for name in gaps]
        if not all(map(_may_hide_zeros, given)):
            continue
        are_zeros = words is _NONE and _are_counts(given)
        for name, is_gap in gaps.items():
            word = columns[name][int(is_gap.argmax())].as_py()
            if are_zeros:
                as_zero(name, words, f"'{word}' among counts that have no other 0")
            elif is_gap.mean() >= _MANY:
                typed.facts[name]["doubt"] = (
                    f"Column '{name}' has '{word}' in {counted(is_gap.sum(), 'row')} and never a 0: give "
                    f"--zero={word} if that means 0, or --missing={word} if it means no value."
                )
            else:
                typed.decisions.append(Decision("Read as missing", f"'{word}'", "--zero", [name], "value"))


def _zeros_and_gaps(text: pa.Array, parsed: Parsed) -> list[str]:
    """The different cells that were read as 0 or as missing."""
    rows = np.flatnonzero(~(np.abs(parsed.values) > 0))
    return [cell for cell in text.take(rows).unique().to_pylist() if cell] if len(rows) else []


def _may_hide_zeros(values: np.ndarray) -> bool:
    """Whether they come near 0, and yet none is written as 0."""
    return bool(len(values) and values.all() and values.min() <= max(2, 2 * values.std()))


def _are_counts(columns: list[np.ndarray]) -> bool:
    are_ratings = len(columns) > 2 and len({values.max() for values in columns}) == 1
    return not are_ratings and all(values.min() in (1, 2) and not (values % 1).any() for values in columns)


def _is_declared_missing(name: str, words: list[str], options: Options) -> bool:
    by_pattern = options.missing if isinstance(options.missing, dict) else {"*": options.missing or []}
    return any(
        matching([pattern], [name], strict=False) and set(map(fold, codes)) & set(words)
        for pattern, codes in by_pattern.items()
    )
