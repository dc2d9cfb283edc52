"""How two bundles differ, in sentences."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from clusterreport.bundle.manifest import CONFIDENCE_DIGITS, LABELS, MODEL, SCORES, read_manifest, read_model
from clusterreport.bundle.tables import read_csv

# Sums come out in another order on another processor.
_RELATIVE, _ABSOLUTE = 1e-6, 1e-9


def result_differences(then: Path, now: Path) -> list[str]:
    """Empty if the verdicts, labels, scores and models agree."""
    before, after = (read_manifest(bundle).verdict for bundle in (then, now))
    return [
        *(
            f"Verdict: {key} was {old}, now {new}."
            for (key, old), (_, new) in zip(before, after, strict=True)
            if old != new and key in before.model_fields_set
        ),
        *_label_differences(read_csv(then / LABELS), read_csv(now / LABELS)),
        *_score_differences(read_csv(then / SCORES), read_csv(now / SCORES)),
        *([] if _same(read_model(then), read_model(now)) else [f"{MODEL}: the rule for new rows differs."]),
    ]


def version_differences(then: Path, now: Path) -> list[str]:
    before, after = (read_manifest(bundle).versions for bundle in (then, now))
    return [
        f"Version: {name} was {before.get(name, 'not used')}, now {after.get(name, 'not used')}."
        for name in before | after
        if before.get(name) != after.get(name)
    ]


def _label_differences(before: pd.DataFrame, after: pd.DataFrame) -> Iterator[str]:
    if "confidence" not in before:  # as in formats 1 and 2
        after = after.drop(columns=["confidence", "second"], errors="ignore")
    yield from _membership(f"{LABELS}: columns", before.columns, after.columns)
    if len(before) != len(after):
        yield f"{LABELS}: there were {len(before):,} rows, now {len(after):,}."
        return
    for name in before.columns.intersection(after.columns):
        differs = before[name] != after[name]
        if name == "confidence":  # its last digit may be rounded the other way
            old, new = (pd.to_numeric(table[name], errors="coerce") for table in (before, after))
            differs &= ~((old - new).abs() < 1.5 * 10**-CONFIDENCE_DIGITS)
        if differs.any():
            yield (
                f"{LABELS}: '{name}' differs in {differs.sum():,} of {len(before):,} rows, "
                f"first in row {differs.argmax() + 1:,}."
            )


def _score_differences(before: pd.DataFrame, after: pd.DataFrame) -> Iterator[str]:
    before, after = (table.set_index(table.columns[0]) for table in (before, after))
    yield from _membership(f"{SCORES}: candidates", before.index, after.index)
    yield from _membership(f"{SCORES}: columns", before.columns, after.columns)
    for key in before.columns.intersection(after.columns):
        current = after[key].to_dict()
        changed = [
            (name, old, current[name])
            for name, old in before[key].items()
            if name in current and not _same(_value(old), _value(current[name]))
        ]
        if changed:
            name, old, new = changed[0]
            others = f", and {len(changed) - 1:,} more differ" if len(changed) > 1 else ""
            yield f"{SCORES}: {key} of {name} was {old or 'undefined'}, now {new or 'undefined'}{others}."


def _membership(what: str, before: pd.Index, after: pd.Index) -> Iterator[str]:
    for word, names in (("gone", before.difference(after)), ("new", after.difference(before))):
        if len(names):
            yield f"{what} that are {word}: {', '.join(names)}."


def _value(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_same, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE) or (math.isnan(a) and math.isnan(b))
    return a == b
