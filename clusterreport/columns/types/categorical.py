"""A column of categories, which may be a tick box."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from clusterreport.catalog.limits import RARE_LEVEL
from clusterreport.catalog.metrics import METRICS, SET_METRICS
from clusterreport.columns.facts import ColumnFacts
from clusterreport.columns.missing_codes import without_codes
from clusterreport.columns.tick_boxes import NO, NOT_TICKS, YES, as_ticks
from clusterreport.columns.types.base import Encoder, FitSettings
from clusterreport.disclosure.control import OTHER, Disclosure, rare_name
from clusterreport.reading.metadata import Declared, attached
from clusterreport.values.labeling import Labeling
from clusterreport.values.names import fold
from clusterreport.values.numbers import BLANKS, without_errors
from clusterreport.values.units import written_with
from clusterreport.values.variables import (
    as_categories,
    codes_among,
    level_counts,
    loose_spelling,
    renamed,
    with_labels,
)

if TYPE_CHECKING:
    from clusterreport.columns.roles import Roles
    from clusterreport.sql.steps import QuerySteps, Read
    from clusterreport.sql.terms import Name, Term

_MOST_POOLED = 0.1  # of the rows, in categories that are pooled only for having few rows
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


@dataclass
class CategoryEncoder(Encoder):
    """One code, or one indicator per level. `shares` has an extra entry if rare levels are pooled."""

    tag, is_numeric = "categorical", False

    levels: list[str] = field(default_factory=list)
    shares: list[float] = field(default_factory=list)
    metric: str = "euclidean"
    value_labels: dict[str, str] = field(default_factory=dict)  # what else a new cell may hold, and its level
    rare: list[int] = field(default_factory=list)  # the levels whose names are neither shown nor stored
    as_typed: bool = False  # whether spellings were kept apart
    blank: str | None = None  # the level that an empty cell stands for, as in a tick box

    @classmethod
    def from_roles(cls, name: str, roles: "Roles") -> Self:
        as_typed, values = name in roles.asked.categorical, roles.variables[name]
        if name in roles.questions.ticks:
            return cls(name, value_labels={roles.questions.ticks[name]: YES}, as_typed=as_typed, blank=NO)
        assert isinstance(values, Labeling)
        return cls(name, value_labels=_other_names(values.names, roles.table.about(name)), as_typed=as_typed)

    @property
    def reads_text(self) -> bool:
        return has_worded_numbers(self.levels)

    def read(self, cells: Sequence[pd.Series]) -> Labeling:
        found, _ = as_categories(without_codes(cells[0], self.missing_codes), as_typed=True)
        texts = pa.array(found.names, pa.string())
        blanks = BLANKS - {fold(level) for level in self.levels}
        names = [
            "" if text is None or fold(text) in blanks else text
            for text in (texts if self.as_typed else without_errors(texts)).to_pylist()
        ]
        if self.blank:
            return as_ticks(renamed(found, names))
        return renamed(found, _labelled(names, self.value_labels) if self.value_labels else names)

    def fit(self, values: Labeling, settings: FitSettings) -> Self:
        metric, counts = settings.metric, level_counts(values)
        shares = counts / max(1, counts.sum())
        if metric in SET_METRICS and set(values.names) <= {"0", "1"}:
            present = float(shares[-1]) if "1" in values.names else 0.0
            return replace(self, levels=["0", "1"], shares=[1 - present, present], metric=metric)
        pooled = np.zeros(len(counts), dtype=bool)
        if not METRICS[metric].counts_columns:
            few, rare = settings.disclosure.fitting.is_few(counts), (counts > 0) & (shares < RARE_LEVEL)
            if (few | rare).sum() == 1 or shares[few].sum() <= _MOST_POOLED:
                rare |= few
            pooled = rare if rare.sum() > 1 else rare & few
        kept = np.flatnonzero((counts > 0) & ~pooled)
        unnamed = np.flatnonzero(settings.disclosure.is_few(counts[kept])).tolist()
        return replace(
            self,
            levels=[values.names[code] for code in kept],
            shares=shares[kept].tolist() + ([float(shares[pooled].sum())] if pooled.any() else []),
            metric=metric,
            rare=unnamed,
            has_private_names=bool(unnamed),
        )

    @property
    def _shown_levels(self) -> list[str]:
        stand_ins = {code: rare_name(number) for number, code in enumerate(self.rare, 1)}
        return [stand_ins.get(code, level) for code, level in enumerate(self.levels)]

    @property
    def feature_names(self) -> list[str]:
        if METRICS[self.metric].codes_categories:
            return [self.name]
        names = [f"{self.name} = {level}" for level in [*self._shown_levels, OTHER][: len(self.shares)]]
        return names[1:] if len(names) == 2 else names

    def encode(self, values: Labeling) -> np.ndarray:
        return self._features_by_code()[codes_among(self.levels, values)]

    def _features_by_code(self) -> np.ndarray:
        """A row for each level, then one for any other level, then one for a missing value."""
        count, width = len(self.levels), len(self.shares)
        commonest = int(np.argmax(self.shares or [0]))
        if METRICS[self.metric].codes_categories:
            return np.append(np.arange(count + 1.0), np.nan if self.metric == "gower" else commonest)[:, None]
        table = np.vstack([np.eye(count + 1, width), self.shares])
        if self.metric in SET_METRICS:
            table[-1] = table[commonest]
        elif width == count == 2:
            table[count] = 0.5
        if width == 2:
            return table[:, 1:]
        if self.metric in SET_METRICS:
            return table
        # Two different levels lie 1 apart, like one standard deviation of a number.
        return table * (0.5 if self.metric == "manhattan" else 0.5**0.5)

    def describe(self, settings: FitSettings, missing: int) -> str:
        single = len(self.feature_names) == 1
        steps = ["one yes/no indicator" if single else f"{len(self.shares)} yes/no indicators"]
        if METRICS[self.metric].codes_categories:
            steps = ["compared as same or different"]
        if len(self.shares) > len(self.levels):
            steps.append("rare categories pooled")
        if missing:
            filling = "commonest value" if METRICS[self.metric].counts_columns else "categories' shares"
            action = "skipped" if self.metric == "gower" else f"filled with the {filling}"
            steps.append(f"missing values {action}")
        return "; ".join(steps).capitalize()

    def public(self) -> Self:
        shown = self._shown_levels
        labels = {code: label for code, label in self.value_labels.items() if label in shown}
        return replace(self, levels=shown, value_labels=labels)

    def with_names(self, training: pd.DataFrame, rows: np.ndarray, settings: FitSettings) -> Self:
        cells = without_codes(training[self.name], self.missing_codes, ".")
        about = attached(training).get(self.name, Declared())
        values = ColumnFacts(self.name, cells, as_typed=self.as_typed).categories
        values = with_labels(values, about.value_labels)
        values = as_ticks(values) if self.blank else values
        levels = self.fit(values.take(rows), settings).levels
        labels = self.value_labels if self.blank else _other_names(levels, about)
        return replace(self, levels=levels, value_labels=labels)

    def portable(self) -> Self | None:
        """Rare categories are pooled."""
        if not self.rare:
            return self
        common = [code for code in range(len(self.levels)) if code not in self.rare]
        shares = [self.shares[code] for code in common]
        pooled = self._with_levels([self.levels[code] for code in common], [*shares, 1 - sum(shares)])
        return pooled if common else None

    def for_drift(self, values: Labeling, disclosure: Disclosure) -> Self:
        common = np.flatnonzero(disclosure.allows(level_counts(values)))
        return self._with_levels([values.names[code] for code in common], [])

    def _with_levels(self, levels: list[str], shares: list[float]) -> Self:
        return replace(self, levels=levels, shares=shares, rare=[], has_private_names=False).public()

    @property
    def sort_key(self) -> list[float]:
        return self.shares

    def sql_read(self, steps: "QuerySteps") -> "Read":
        from clusterreport.sql.cells import category_code

        known = [*self.levels, *self.value_labels, *self.missing_codes, *(NOT_TICKS if self.blank else [])]
        return category_code(
            steps, self.name, known, lambda cells: codes_among(self.levels, self.read([cells]))
        )

    def sql_encode(self, steps: "QuerySteps", values: "list[Name]") -> "list[Term]":
        from clusterreport.sql.terms import lookup

        codes = [*range(len(self.levels) + 1), -1]
        return [lookup(values[0], codes, feature) for feature in self._features_by_code().T]


def has_worded_numbers(names: Iterable[str]) -> bool:
    """Whether one of these has digits, and is more than a plain number."""
    return any(re.search(r"\d", text) and not _PLAIN_NUMBER.fullmatch(text) for text in names)


def _other_names(levels: Iterable[str], about: Declared) -> dict[str, str]:
    """What else a cell may hold for these levels: the file's codes, or a number with its unit."""
    with_unit = {text: level for level in levels if about.unit for text in written_with(level, about.unit)}
    return with_unit | about.value_labels


def _labelled(cells: list[str], labels: dict[str, str]) -> list[str]:
    """Codes as their labels. A cell that could be either is a code, unless other cells are labels."""
    by_code = {loose_spelling(code): label for code, label in labels.items()}
    worded = set(map(loose_spelling, labels.values()))
    keys = list(map(loose_spelling, cells))
    holds_labels = any(key in worded and key not in by_code for key in keys)
    return [
        cell if holds_labels and key in worded else labels.get(cell, by_code.get(key, cell))
        for cell, key in zip(cells, keys, strict=True)
    ]
