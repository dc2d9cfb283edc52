"""How one column becomes features. An encoder holds a few fitted numbers, all of JSON types."""

from dataclasses import dataclass, field, replace

import numpy as np

from clusterreport.catalog.metrics import METRICS, SET_METRICS
from clusterreport.columns import tails
from clusterreport.disclosure.floor import (
    FEWEST_ROWS,
    OTHER,
    is_telling,
    pooled_median,
    pooled_value,
    rare_name,
    rows_with,
)
from clusterreport.phrases import counted
from clusterreport.values.labeling import Labeling
from clusterreport.values.variables import LARGEST, level_counts, loose_spelling

RARE_LEVEL = 0.02
_MOST_POOLED = 0.1  # of the rows, in categories that are pooled only for having few rows


@dataclass
class NumberEncoder:
    """Fill, clip, take the log, centre and divide, in this order. `fill` None keeps missing values."""

    name: str
    fill: float | None = None
    centre: float = 0.0
    spread: float = 1.0
    log_unit: float | None = None
    # Ranges whose values are pulled in to the first bound. Format 1 closed them at the wildest value.
    wild: list[list[float]] = field(default_factory=list)
    clipped: int = 0
    is_private: bool = False  # its numbers come from too few rows to be stored
    unit: str | None = None  # "" for bare numbers; None where it was not recorded
    weight: float = 1.0  # of its feature, applied last
    fills_with_mean: bool = False
    # Ordered answers: the number for each answer, by its `spelling`. None is off the scale, and so missing.
    answers: dict[str, float | None] = field(default_factory=dict)
    has_rare_answers: bool = False  # too few rows gave one for its name to be stored

    @classmethod
    def fit(
        cls,
        name: str,
        values: np.ndarray,
        metric: str,
        scale: str,
        cases: np.ndarray | None = None,
        *,
        clips: bool = True,
    ) -> "NumberEncoder":
        """Where rows repeat, the scale "auto" is fitted to those at `cases`."""
        ordered = _ordered(values)
        if metric == "gower":
            low, high = float(ordered[0]), float(ordered[-1])
            is_private = min(rows_with(ordered, low), rows_with(ordered, high)) < FEWEST_ROWS
            return cls(name, centre=low, spread=high - low or 1.0, is_private=is_private)
        is_private = is_telling(ordered)
        encoder = cls(name, (tails.median if is_private else pooled_median)(ordered), is_private=is_private)
        if metric == "hamming":
            encoder.fill = float(ordered[len(ordered) // 2])
            encoder.is_private = rows_with(ordered, encoder.fill) < FEWEST_ROWS
        elif scale != "none":
            if scale == "auto" and not encoder.is_private:
                of_cases = ordered if cases is None else _ordered(values[cases])
                if of_cases[0] == of_cases[-1] or is_telling(of_cases):
                    of_cases = ordered
                if tails.has_long_tail(of_cases):
                    encoder.log_unit = pooled_median(tails.positive_part(of_cases))
                if clips:
                    encoder._fit_fences(ordered, of_cases)
                encoder.fill, ordered = pooled_median(of_cases), of_cases
            encoder.centre, sd = tails.mean_and_sd(encoder._tame(ordered))
            encoder.spread = sd if ordered[0] < ordered[-1] and sd else 1.0
        return encoder

    def weighted(self, values: np.ndarray, weights: np.ndarray) -> "NumberEncoder":
        """Centred and scaled by these rows, each counting by its weight."""
        present = values == values
        if self.is_private or not present.any() or np.ptp(values[present]) == 0:
            return self
        centre, sd = tails.weighted_mean_and_sd(self._tame(values[present]), weights[present])
        return replace(self, centre=centre, spread=sd or 1.0)

    def filling_with_mean(self, values: np.ndarray) -> "NumberEncoder":
        """Where many values are filled, a median off the centre would push those rows to one side."""
        if self.fill is None or self.is_private or self.log_unit is not None:
            return self
        return replace(self, fill=float(np.nanmean(self._tame(values))), fills_with_mean=True)

    def _fit_fences(self, ordered: np.ndarray, of_cases: np.ndarray) -> None:
        tamed = self._tame(ordered)
        low, high = tails.fences(tamed if of_cases is ordered else self._tame(of_cases))
        first, end = tamed.searchsorted(low), tamed.searchsorted(high, "right")
        ordinary = ordered[first:end]
        self.clipped = len(ordered) - len(ordinary)
        if first > 0:
            self.wild.append([pooled_value(ordinary, 0), -LARGEST])
        if end < len(ordered):
            self.wild.append([pooled_value(ordinary, len(ordinary) - 1), LARGEST])

    def public(self) -> "NumberEncoder":
        """What may be stored."""
        shown = replace(self, answers={}) if self.has_rare_answers else self
        return shown.refitted(NumberEncoder(self.name, is_private=True)) if self.is_private else shown

    def refitted(self, other: "NumberEncoder") -> "NumberEncoder":
        """With the fitted numbers of another."""
        return replace(
            other,
            unit=self.unit,
            weight=self.weight,
            answers=self.answers,
            has_rare_answers=self.has_rare_answers,
        )

    def keeping_wild(self) -> "NumberEncoder":
        """One that leaves wild values where they are, so that their rows can be found far."""
        return replace(self, wild=[ends for ends in self.wild if abs(ends[1]) < LARGEST])

    def _tame(self, values: np.ndarray) -> np.ndarray:
        for ordinary, wildest in self.wild:
            values = values - np.clip(values, min(ordinary, wildest), max(ordinary, wildest)) + ordinary
        if self.log_unit is None:
            return values
        return np.copysign(np.log1p(np.abs(values) / self.log_unit), values)

    @property
    def feature_names(self) -> list[str]:
        return [self.name]

    def encode(self, values: np.ndarray) -> np.ndarray:
        if self.fill is not None:
            values = np.where(np.isnan(values), self.fill, values)
        return ((self._tame(values) - self.centre) / (self.spread / self.weight))[:, None]

    def describe(self, metric: str, scale: str, missing: int) -> str:
        if metric == "gower":
            return "Divided by its range" + ("; missing values are skipped" if missing else "")
        steps = ["as given" if scale == "none" or metric == "hamming" else "standardised"]
        if self.log_unit is not None:
            steps = ["log scale, because of its long tail, then standardised"]
        if self.clipped:
            steps.append(f"{counted(self.clipped, 'wild value')} pulled in to the edge of the others")
        if missing:
            filling = "mean" if self.fills_with_mean else "median"
            steps.append(f"missing values filled with the {filling}")
        return "; ".join(steps).capitalize()


def _ordered(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    return ordered if len(ordered) else np.zeros(1)


@dataclass
class CategoryEncoder:
    """One code, or one indicator per level. `shares` has an extra entry if rare levels are pooled."""

    name: str
    levels: list[str]
    shares: list[float]
    metric: str
    value_labels: dict[str, str] = field(default_factory=dict)  # what else a new cell may hold, and its level
    rare: list[int] = field(default_factory=list)  # the levels whose names are neither shown nor stored
    as_typed: bool = False  # whether spellings were kept apart
    blank: str | None = None  # the level that an empty cell stands for, as in a tick box

    @classmethod
    def fit(cls, name: str, values: Labeling, metric: str) -> "CategoryEncoder":
        counts = level_counts(values)
        shares = counts / max(1, counts.sum())
        if metric in SET_METRICS and set(values.names) <= {"0", "1"}:
            present = float(shares[-1]) if "1" in values.names else 0.0
            return cls(name, ["0", "1"], [1 - present, present], metric)
        pooled = np.zeros(len(counts), dtype=bool)
        if not (METRICS[metric].codes_categories or METRICS[metric].of_sets):
            few, rare = (counts > 0) & (counts < FEWEST_ROWS), (counts > 0) & (shares < RARE_LEVEL)
            if (few | rare).sum() == 1 or shares[few].sum() <= _MOST_POOLED:
                rare |= few
            pooled = rare if rare.sum() > 1 else rare & few
        kept = np.flatnonzero((counts > 0) & ~pooled)
        return cls(
            name,
            [values.names[code] for code in kept],
            shares[kept].tolist() + ([float(shares[pooled].sum())] if pooled.any() else []),
            metric,
            rare=np.flatnonzero(counts[kept] < FEWEST_ROWS).tolist(),
        )

    @property
    def is_private(self) -> bool:
        return bool(self.rare)

    @property
    def shown_levels(self) -> list[str]:
        stand_ins = {code: rare_name(number) for number, code in enumerate(self.rare, 1)}
        return [stand_ins.get(code, level) for code, level in enumerate(self.levels)]

    def public(self) -> "CategoryEncoder":
        """What may be stored."""
        shown = self.shown_levels
        labels = {code: label for code, label in self.value_labels.items() if label in shown}
        return replace(self, levels=shown, value_labels=labels)

    @property
    def feature_names(self) -> list[str]:
        if METRICS[self.metric].codes_categories:
            return [self.name]
        names = [f"{self.name} = {level}" for level in [*self.shown_levels, OTHER][: len(self.shares)]]
        return names[1:] if len(names) == 2 else names

    def encode(self, values: Labeling) -> np.ndarray:
        unseen, missing = len(self.levels), -1
        known = {level: code for code, level in enumerate(self.levels)}
        if not known.keys() >= set(values.names):
            known = {loose_spelling(level): code for level, code in reversed(known.items())} | known
        codes = [
            known[name] if name in known else known.get(loose_spelling(name), unseen) for name in values.names
        ]
        return self._features_by_code()[[*codes, missing]][values.codes]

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
        # Two different levels lie 1 apart, like one standard deviation of a number.
        return table * (1 if self.metric in SET_METRICS else 0.5 if self.metric == "manhattan" else 0.5**0.5)

    def describe(self, metric: str, scale: str, missing: int) -> str:
        single = len(self.feature_names) == 1
        steps = ["one yes/no indicator" if single else f"{len(self.shares)} yes/no indicators"]
        if METRICS[metric].codes_categories:
            steps = ["compared as same or different"]
        if len(self.shares) > len(self.levels):
            steps.append("rare categories pooled")
        if missing:
            filling = (
                "the commonest value" if metric in ("hamming", *SET_METRICS) else "the categories' shares"
            )
            action = "skipped" if metric == "gower" else f"filled with {filling}"
            steps.append(f"missing values {action}")
        return "; ".join(steps).capitalize()
