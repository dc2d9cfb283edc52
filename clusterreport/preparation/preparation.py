"""The fitted preparation: one object that turns the training rows, and any new rows, into features."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.cases.roll_up import RollUp
from clusterreport.catalog.column_types import COLUMN_TYPES
from clusterreport.catalog.limits import MAX_CELLS, MIN_COUNT
from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.split_ballots import USUAL_SHARE
from clusterreport.columns.types.base import Encoder, FitSettings
from clusterreport.disclosure.control import Disclosure
from clusterreport.errors import InputError
from clusterreport.phrases import counted, listed
from clusterreport.preparation.matrix import distances_to_training_rows
from clusterreport.preparation.row_patterns import RowPattern
from clusterreport.reading.metadata import attached
from clusterreport.values.names import distinct_names, find
from clusterreport.values.variables import Variable, fewest_values, select, take, usable_rows

_CELLS_AT_ONCE = 2**22
_ARRAYS = ("region_distances", "projection")


@dataclass
class Preparation:
    """`scale` is the one in force: "auto" only where long tails and wild values are tamed."""

    metric: str
    scale: str
    encoders: list[Encoder]
    region_distances: np.ndarray | None = None
    row_digests: list[str] = field(default_factory=list)  # precomputed: the matrix's columns, unnamed
    projection: np.ndarray | None = None  # from the encoders' features to components, which take their place
    array_columns: list[str] = field(default_factory=list)  # in the table's order, if the encoders are not
    pattern: RowPattern | None = None
    least_share: float = USUAL_SHARE  # of the columns, that a row needs in order to get a cluster
    min_count: int = MIN_COUNT
    headers: dict[str, str] = field(default_factory=dict)  # as `Table.headers`, for SQL
    roll_up: RollUp | None = None  # from new lines to the cases that it reads

    @classmethod
    def fit(
        cls, encoders: list[Encoder], variables: Mapping[str, Variable], settings: FitSettings
    ) -> "Preparation":
        fitted = [each.fit(variables[each.name], settings) for each in encoders]
        return cls(settings.metric, settings.scale, fitted, min_count=settings.disclosure.min_count)

    @property
    def disclosure(self) -> Disclosure:
        return Disclosure(self.min_count)

    @property
    def settings(self) -> FitSettings:
        return FitSettings(self.metric, self.scale, self.disclosure)

    @property
    def value_counts(self) -> list[int]:
        return [each.n_values for each in self.encoders]

    @property
    def fewest_values(self) -> int:
        """That a row needs in order to get a cluster."""
        return fewest_values(self.least_share, sum(self.value_counts))

    @property
    def readers(self) -> list[Encoder]:
        """All that new rows need. A pattern may need more columns than are encoded."""
        own = {each.name for each in self.encoders}
        patterned = self.pattern.columns if self.pattern else []
        return [*self.encoders, *(each for each in patterned if each.name not in own)]

    @property
    def columns(self) -> list[str]:
        """Of the table, that new rows need."""
        return [column for each in self.readers for column in each.columns]

    @property
    def text_columns(self) -> list[str]:
        """Those that a reader must not turn into numbers."""
        return [column for each in self.readers if each.reads_text for column in each.columns]

    @property
    def is_matrix(self) -> bool:
        """Whether the features are given dissimilarities, and not columns."""
        return METRICS[self.metric].is_given

    @property
    def note(self) -> str:
        """The space in one sentence."""
        if self.is_matrix:
            return "Clusters are found and judged on the dissimilarities as given."
        metric, numbers = METRICS[self.metric], sum(each.is_amount for each in self.encoders)
        how = "as given" if self.scale == "none" or metric.key == "hamming" else "standardised"
        if metric.key == "gower":
            how = "divided by range"
        if logged := sum(each.is_logged for each in self.encoders):
            how += f", {logged:,} on a log scale"
        if self.pattern:
            how = f"{'shares of each row' if self.pattern.kind == 'shares' else 'centred by row'}, {how}"
        parts = [f"{counted(numbers, 'numeric column')} ({how})"] if numbers else []
        if categories := sum(not each.is_numeric for each in self.encoders):
            parts.append(counted(categories, "yes/no column" if metric.of_sets else "categorical column"))
        others = Counter(each.tag for each in self.encoders if each.is_numeric and not each.is_amount)
        parts += [counted(count, COLUMN_TYPES[tag].name.lower()) for tag, count in others.items()]
        return f"Clusters are found and judged by {metric.name} distance on {' and '.join(parts)}."

    def in_fixed_order(self) -> "Preparation":
        """With the columns ordered by what was fitted, so that the table's order changes no feature."""
        encoders = sorted(self.encoders, key=lambda each: (not each.is_numeric, each.sort_key, each.name))
        ordered = replace(self, encoders=encoders, array_columns=self.array_columns or self.columns)
        if self.region_distances is not None:
            places = [self.feature_names.index(name) for name in ordered.feature_names]
            ordered.region_distances = self.region_distances[np.ix_(places, places)]
        return ordered

    @property
    def feature_names(self) -> list[str]:
        if self.projection is not None:
            return [f"component {number + 1}" for number in range(self.projection.shape[1])]
        return [name for encoder in self.encoders for name in encoder.feature_names]

    @property
    def feature_columns(self) -> list[str]:
        if self.projection is not None:
            return self.feature_names
        return [encoder.name for encoder in self.encoders for _ in encoder.feature_names]

    @property
    def feature_variables(self) -> list[str]:
        if self.projection is not None:
            return self.feature_names
        return [name for encoder in self.encoders for name in encoder.feature_variables]

    def by_feature(self, of_encoder: Callable[[Encoder], Any]) -> np.ndarray:
        """Something of each encoder, repeated for each feature of its block."""
        return np.array([of_encoder(each) for each in self.encoders for _ in each.feature_names])

    @property
    def is_numeric(self) -> np.ndarray:
        """For each feature: False for indicators and category codes."""
        if self.projection is not None:
            return np.ones(self.projection.shape[1], dtype=bool)
        return self.by_feature(lambda each: each.is_numeric).astype(bool)

    def factor_of(self, encoder: Encoder) -> float:
        """Under Euclid's metric, which adds squares, this makes a column count `weight` times."""
        return encoder.weight**0.5 if self.metric == "euclidean" else 1.0

    @property
    def metric_weights(self) -> np.ndarray | None:
        """How many times any other metric counts each feature."""
        if self.metric == "euclidean":
            return None
        # Codes count as one column for each block, while each indicator is an item of a set.
        is_shared = METRICS[self.metric].codes_categories
        weights = self.by_feature(lambda each: each.weight / (len(each.feature_names) if is_shared else 1))
        return None if (weights == 1).all() else weights

    @property
    def has_weights(self) -> bool:
        """Whether some columns count more than others."""
        return len({each.weight for each in self.encoders}) > 1

    def unweighted(self) -> "Preparation":
        return replace(self, encoders=[replace(each, weight=1.0) for each in self.encoders])

    def check_size(self, n_rows: int) -> None:
        width = len(self.feature_columns)
        if n_rows * width > MAX_CELLS:
            raise InputError(
                f"The categories expand to {width:,} features for {n_rows:,} rows, past the limit of "
                f"{MAX_CELLS:,} cells. Leave columns out with --ignore, or use fewer rows."
            )

    def read(self, frame: pd.DataFrame) -> dict[str, Variable]:
        """New rows' columns, as `Dataset.variables` holds those of the training rows."""
        units = {name: declared.unit for name, declared in attached(frame).items()}
        frame = _named(frame)
        sources = self._sources(frame)
        variables = {}
        for each in self.readers:
            names = [sources[column] for column in each.columns]
            cells = [each.in_own_unit(frame[name], units.get(name, "")) for name in names]
            variables[each.name] = each.read(cells)
        return self.pattern.apply(variables) if self.pattern else variables

    def _sources(self, frame: pd.DataFrame) -> dict[str, str]:
        """What the new rows call each column that is needed."""
        sources = {name: found for name in self.columns if (found := find(name, frame.columns))}
        in_order = self.array_columns or self.columns
        unnamed = [f"x{place + 1}" for place in range(len(in_order))]
        if not sources and list(frame.columns) == unnamed:  # an array
            sources = dict(zip(in_order, unnamed, strict=True))
        if absent := [name for name in self.columns if name not in sources]:
            raise InputError(
                f"The new rows lack {listed(absent)}, which the clusters were built on. "
                "Add each as a column; leave a cell empty where its value is unknown."
            )
        return sources

    def plain_columns(self, variables: Mapping[str, Variable]) -> dict[str, Variable]:
        """The numbers and categories that stand for these values in profiles and in drift."""
        found = (each.plain_columns(variables[each.name]) for each in self.encoders)
        return {name: values for columns in found for name, values in columns.items()}

    def usable(self, variables: Mapping[str, Variable]) -> tuple[dict[str, Variable], np.ndarray]:
        """The rows that have enough values, and their positions."""
        rows = usable_rows(
            [variables[each.name] for each in self.encoders], self.value_counts, self.least_share
        )
        return {name: take(values, rows) for name, values in variables.items()}, rows

    def encode(self, variables: Mapping[str, Variable], n_rows: int) -> np.ndarray:
        """The features of variables that are typed as the fitted ones were."""
        self.check_size(n_rows)
        if self.projection is not None:
            plain, step = replace(self, projection=None), max(1, _CELLS_AT_ONCE // len(self.projection))
            components = np.empty((n_rows, self.projection.shape[1]))
            for rows in np.split(np.arange(n_rows), range(step, n_rows, step)):
                part = {each.name: select(variables[each.name], rows) for each in self.encoders}
                components[rows] = plain.encode(part, len(rows)) @ self.projection
            return components
        features, start = np.empty((n_rows, len(self.feature_columns))), 0
        for encoder in self.encoders:
            block = encoder.encode(variables[encoder.name])
            np.multiply(block, self.factor_of(encoder), out=features[:, start : start + block.shape[1]])
            start += block.shape[1]
        return features

    def transform(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The features of the new rows that have enough values, and those rows' positions."""
        if self.is_matrix:
            return self.features(frame), np.arange(len(frame))
        variables, rows = self.usable(self.read(frame))
        return self.encode(variables, len(rows)), rows

    def features(self, frame: pd.DataFrame) -> np.ndarray:
        """Of all these rows, however many values they lack."""
        if self.is_matrix:
            return distances_to_training_rows(_named(frame), self.row_digests)
        return self.encode(self.read(frame), len(frame))

    def keeping_wild(self) -> "Preparation":
        """One that leaves wild values where they are."""
        kept = [each.keeping_wild() for each in self.encoders]
        return self if kept == self.encoders else replace(self, encoders=kept)

    @property
    def is_private(self) -> bool:
        """Whether it holds a value or category that comes from too few rows to be stored."""
        return any(each.is_private for each in self.readers)

    def public(self) -> "Preparation":
        """Without what is private. `restored` undoes this."""
        return self._with_each(lambda each: each.public())

    def _with_each(self, change: Callable[[Encoder], Encoder]) -> "Preparation":
        pattern = self.pattern and replace(self.pattern, columns=list(map(change, self.pattern.columns)))
        return replace(self, encoders=list(map(change, self.encoders)), pattern=pattern)

    def restored(self, training: pd.DataFrame, rows: np.ndarray) -> "Preparation":
        """The whole preparation again, given the table and the rows that it was fitted on."""
        named = self._with_each(
            lambda each: each.with_names(training, rows, self.settings) if each.has_private_names else each
        )
        if not any(each.has_private_numbers for each in named.encoders):
            return named
        variables = named.read(training.iloc[rows])
        return named._with_each(
            lambda each: each.fit(variables[each.name], self.settings) if each.has_private_numbers else each
        )

    def to_dict(self) -> dict[str, Any]:
        arrays = {name: each.tolist() for name in _ARRAYS if (each := getattr(self, name)) is not None}
        pattern = self.pattern and {"kind": self.pattern.kind, "columns": _stored(self.pattern.columns)}
        roll_up = self.roll_up and asdict(self.roll_up)
        return (
            vars(self) | arrays | {"encoders": _stored(self.encoders), "pattern": pattern, "roll_up": roll_up}
        )

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Preparation":
        arrays = {name: np.array(stored[name]) for name in _ARRAYS if stored.get(name) is not None}
        if pattern := stored.get("pattern"):
            pattern = RowPattern(pattern["kind"], list(map(Encoder.from_dict, pattern["columns"])))
        encoders = list(map(Encoder.from_dict, stored["encoders"]))
        roll_up = stored.get("roll_up") and RollUp.from_dict(stored["roll_up"])
        return cls(**{**stored, **arrays, "encoders": encoders, "pattern": pattern, "roll_up": roll_up})


def _stored(encoders: list[Encoder]) -> list[dict[str, Any]]:
    return [each.to_dict() for each in encoders]


def _named(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(distinct_names(frame.columns)[0], axis="columns")
