"""How one column becomes features. An encoder holds a few fitted numbers, all of JSON types."""

from dataclasses import dataclass, field

import numpy as np

from clusterreport.catalog.metrics import SET_METRICS
from clusterreport.data import tails
from clusterreport.data.labeling import Labeling
from clusterreport.data.names import counted
from clusterreport.data.variables import level_counts, spelling

RARE_LEVEL = 0.02
OTHER = "(other)"
CODED_METRICS = ("gower", "hamming")


@dataclass
class NumberEncoder:
    """Fill, clip, take the log, centre and divide, in this order. `fill` None keeps missing values."""

    name: str
    fill: float | None = None
    centre: float = 0.0
    spread: float = 1.0
    log_unit: float | None = None
    wild: list[list[float]] = field(default_factory=list)  # each: the last ordinary value, the wildest
    clipped: int = 0

    @classmethod
    def fit(cls, name: str, values: np.ndarray, metric: str, scale: str) -> "NumberEncoder":
        ordered = np.sort(values)
        ordered = ordered[: ordered.searchsorted(np.nan)]
        if not len(ordered):
            ordered = np.zeros(1)
        if metric == "gower":
            return cls(name, centre=float(ordered[0]), spread=float(ordered[-1] - ordered[0]) or 1.0)
        encoder = cls(name, fill=tails.median(ordered))
        if metric == "hamming":
            encoder.fill = float(ordered[len(ordered) // 2])
        elif scale != "none":
            if scale == "auto":
                encoder._fit_tails(ordered)
            encoder.centre, sd = tails.mean_and_sd(encoder._tame(ordered))
            encoder.spread = sd if ordered[0] < ordered[-1] and sd else 1.0
        return encoder

    def _fit_tails(self, ordered: np.ndarray) -> None:
        self.log_unit = tails.log_unit(ordered)
        first, last = tails.ordinary_range(self._tame(ordered))
        self.clipped = len(ordered) - (last - first + 1)
        ends = [(ordered[first], ordered[0]), (ordered[last], ordered[-1])]
        self.wild = [[float(ordinary), float(wildest)] for ordinary, wildest in ends if ordinary != wildest]

    def _tame(self, values: np.ndarray) -> np.ndarray:
        for ordinary, wildest in self.wild:
            # A new row that is wilder still keeps its excess, so that it can be flagged as far.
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
        return ((self._tame(values) - self.centre) / self.spread)[:, None]

    def describe(self, metric: str, scale: str, missing: int) -> str:
        if metric == "gower":
            return "Divided by its range" + ("; missing values are skipped" if missing else "")
        steps = ["as given" if scale == "none" or metric == "hamming" else "standardised"]
        if self.log_unit is not None:
            steps = ["log scale, because of its long tail, then standardised"]
        if self.clipped:
            steps.append(f"{counted(self.clipped, 'wild value')} pulled in to the nearest ordinary one")
        if missing:
            steps.append(f"{counted(missing, 'missing value')} filled with the median")
        return "; ".join(steps).capitalize()


@dataclass
class CategoryEncoder:
    """One code, or one indicator per level. `shares` has an extra entry if rare levels are pooled."""

    name: str
    levels: list[str]
    shares: list[float]
    metric: str
    value_labels: dict[str, str] = field(default_factory=dict)

    @classmethod
    def fit(cls, name: str, values: Labeling, metric: str) -> "CategoryEncoder":
        counts = level_counts(values)
        shares = counts / max(1, counts.sum())
        if metric in SET_METRICS and set(values.names) <= {"0", "1"}:
            present = float(shares[-1]) if "1" in values.names else 0.0
            return cls(name, ["0", "1"], [1 - present, present], metric)
        rare = (shares < RARE_LEVEL) & (counts > 0) & (metric not in CODED_METRICS + SET_METRICS)
        pooled = [float(shares[rare].sum())] if rare.sum() > 1 else []
        kept = np.flatnonzero((counts > 0) & ~(rare & bool(pooled)))
        return cls(name, [values.names[code] for code in kept], shares[kept].tolist() + pooled, metric)

    @property
    def feature_names(self) -> list[str]:
        if self.metric in CODED_METRICS:
            return [self.name]
        names = [f"{self.name} = {level}" for level in [*self.levels, OTHER][: len(self.shares)]]
        return names[1:] if len(names) == 2 else names

    def encode(self, values: Labeling) -> np.ndarray:
        unseen, missing = len(self.levels), -1
        known = {level: code for code, level in enumerate(self.levels)}
        if not known.keys() >= set(values.names):
            known = {_loose(level): code for level, code in reversed(known.items())} | known
        names = [name if name in known else self.value_labels.get(name, name) for name in values.names]
        codes = [known[name] if name in known else known.get(_loose(name), unseen) for name in names]
        return self._features_by_code()[[*codes, missing]][values.codes]

    def _features_by_code(self) -> np.ndarray:
        """A row for each level, then one for any other level, then one for a missing value."""
        count, width = len(self.levels), len(self.shares)
        commonest = int(np.argmax(self.shares or [0]))
        if self.metric in CODED_METRICS:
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
        if metric in CODED_METRICS:
            steps = ["compared as same or different"]
        if len(self.shares) > len(self.levels):
            steps.append(f"categories under {RARE_LEVEL:.0%} of the rows pooled")
        if missing:
            filling = (
                "the commonest value" if metric in ("hamming", *SET_METRICS) else "the categories' shares"
            )
            action = "skipped" if metric == "gower" else f"filled with {filling}"
            steps.append(f"{counted(missing, 'missing value')} {action}")
        return "; ".join(steps).capitalize()


def _loose(level: str) -> str:
    """What a level still shares with itself in a file that was typed or read another way: 07 and 7.0."""
    try:
        return repr(float(level))
    except ValueError:
        return {"true": "1.0", "false": "0.0"}.get(spelling(level), spelling(level))
