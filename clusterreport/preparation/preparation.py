"""The fitted preparation: one object that turns the training rows, and any new rows, into features."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.catalog.limits import MAX_CELLS
from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.answer_scales import find_scale
from clusterreport.columns.encoders import CategoryEncoder, NumberEncoder
from clusterreport.columns.facts import ColumnFacts
from clusterreport.columns.missing_codes import without_codes
from clusterreport.columns.new_cells import has_worded_numbers, other_names, read_like
from clusterreport.columns.screening import sparse_columns
from clusterreport.columns.split_ballots import PARTLY_ASKED, USUAL_SHARE
from clusterreport.columns.tick_boxes import as_ticks
from clusterreport.errors import InputError
from clusterreport.phrases import counted, listed
from clusterreport.preparation.matrix import distances_to_training_rows
from clusterreport.preparation.row_patterns import RowPattern
from clusterreport.reading.metadata import Declared, attached
from clusterreport.values.labeling import Labeling
from clusterreport.values.names import distinct_names, find
from clusterreport.values.units import check_unit
from clusterreport.values.variables import (
    Variable,
    fewest_values,
    take,
    usable_rows,
    with_labels,
)

Encoder = NumberEncoder | CategoryEncoder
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
    missing_codes: dict[str, list[str]] = field(default_factory=dict)  # by column
    projection: np.ndarray | None = None  # from the encoders' features to components, which take their place
    array_columns: list[str] = field(default_factory=list)  # in the table's order, if the encoders are not
    pattern: RowPattern | None = None
    least_share: float = USUAL_SHARE  # of the columns, that a row needs in order to get a cluster

    @classmethod
    def fit(
        cls, variables: Mapping[str, Variable], metric: str, scale: str, cases: np.ndarray | None = None
    ) -> "Preparation":
        """`cases` has the position of one row for each case, if rows repeat."""
        numbers = {name: values for name, values in variables.items() if isinstance(values, np.ndarray)}
        sparse = sparse_columns(numbers, len(variables))
        encoders: list[Encoder] = [
            CategoryEncoder.fit(name, values, metric)
            if isinstance(values, Labeling)
            else NumberEncoder.fit(name, values, metric, scale, cases, clips=not sparse)
            for name, values in variables.items()
        ]
        return cls(metric, scale, encoders)

    def weighted(self, variables: Mapping[str, Variable], weights: np.ndarray, rows: Any) -> "Preparation":
        """With numbers centred and scaled by these rows and their weights, where they are standardised."""
        if self.scale == "none" or METRICS[self.metric].codes_categories:
            return self
        encoders = [
            each.weighted(np.asarray(variables[each.name])[rows], weights[rows])
            if isinstance(each, NumberEncoder)
            else each
            for each in self.encoders
        ]
        return replace(self, encoders=encoders)

    def for_split_ballot(self, variables: Mapping[str, Variable], least_share: float) -> "Preparation":
        """With large gaps filled by the mean, and fewer values asked of a row."""
        if self.metric == "hamming":
            return replace(self, least_share=least_share)
        encoders = [
            each.filling_with_mean(values)
            if isinstance(each, NumberEncoder)
            and np.isnan(values := np.asarray(variables[each.name])).mean() > PARTLY_ASKED
            else each
            for each in self.encoders
        ]
        return replace(self, encoders=encoders, least_share=least_share)

    @property
    def fewest_values(self) -> int:
        """That a row needs in order to get a cluster."""
        return fewest_values(self.least_share, len(self.encoders))

    @property
    def readers(self) -> list[Encoder]:
        """One for each column that new rows need. A pattern may need more columns than are encoded."""
        own = {each.name for each in self.encoders}
        return [
            *self.encoders,
            *(each for each in (self.pattern.columns if self.pattern else []) if each.name not in own),
        ]

    @property
    def worded_columns(self) -> list[str]:
        """Those with a category or answer such as "1 year", which a reader must not turn into a number."""
        return [each.name for each in self.readers if has_worded_numbers(each)]

    @property
    def is_matrix(self) -> bool:
        """Whether the features are given dissimilarities, and not columns."""
        return METRICS[self.metric].is_given

    @property
    def note(self) -> str:
        """The space in one sentence."""
        if self.is_matrix:
            return "Clusters are found and judged on the dissimilarities as given."
        metric = METRICS[self.metric]
        numbers = [encoder for encoder in self.encoders if isinstance(encoder, NumberEncoder)]
        untouched = self.scale == "none" or metric.key == "hamming"
        how = "divided by range" if metric.key == "gower" else "as given" if untouched else "standardised"
        if logged := sum(encoder.log_unit is not None for encoder in numbers):
            how += f", {logged:,} on a log scale"
        if self.pattern:
            how = f"{'shares of each row' if self.pattern.kind == 'shares' else 'centred by row'}, {how}"
        parts = [f"{counted(len(numbers), 'numeric column')} ({how})"] if numbers else []
        if others := len(self.encoders) - len(numbers):
            parts.append(counted(others, "yes/no column" if metric.of_sets else "categorical column"))
        return f"Clusters are found and judged by {metric.name} distance on {' and '.join(parts)}."

    def in_fixed_order(self) -> "Preparation":
        """With the columns ordered by what was fitted, so that the table's order changes no feature."""
        ordered = replace(self, encoders=sorted(self.encoders, key=_fitted_numbers))
        ordered.array_columns = self.array_columns or [encoder.name for encoder in self.encoders]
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
    def is_numeric(self) -> np.ndarray:
        """For each feature: False for indicators and category codes."""
        if self.projection is not None:
            return np.ones(self.projection.shape[1], dtype=bool)
        numeric = [isinstance(each, NumberEncoder) for each in self.encoders for _ in each.feature_names]
        return np.array(numeric, dtype=bool)

    def check_size(self, n_rows: int) -> None:
        width = len(self.feature_columns)
        if n_rows * width > MAX_CELLS:
            raise InputError(
                f"The categories expand to {width:,} features for {n_rows:,} rows, past the limit of "
                f"{MAX_CELLS:,} cells. Leave columns out with --ignore, or use fewer rows."
            )

    def encode(self, variables: Mapping[str, Any], n_rows: int) -> np.ndarray:
        """The features of variables that are typed as the fitted ones were."""
        self.check_size(n_rows)
        if self.projection is not None:
            plain, step = replace(self, projection=None), max(1, _CELLS_AT_ONCE // len(self.projection))
            components = np.empty((n_rows, self.projection.shape[1]))
            for rows in np.split(np.arange(n_rows), range(step, n_rows, step)):
                part = {each.name: variables[each.name].take(rows) for each in self.encoders}
                components[rows] = plain.encode(part, len(rows)) @ self.projection
            return components
        features, start = np.empty((n_rows, len(self.feature_columns))), 0
        for encoder in self.encoders:
            block = encoder.encode(variables[encoder.name])
            features[:, start : start + block.shape[1]] = block
            start += block.shape[1]
        return features

    def transform(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The features of the new rows that have enough values, and those rows' positions."""
        if self.is_matrix:
            return self.features(frame), np.arange(len(frame))
        variables = self.read(frame)
        rows = usable_rows([variables[each.name] for each in self.encoders], self.least_share)
        return self.encode({name: take(values, rows) for name, values in variables.items()}, len(rows)), rows

    def features(self, frame: pd.DataFrame) -> np.ndarray:
        """Of all these rows, however many values they lack."""
        if self.is_matrix:
            return distances_to_training_rows(_named(frame), self.row_digests)
        return self.encode(self.read(frame), len(frame))

    def read(self, frame: pd.DataFrame) -> dict[str, Variable]:
        """New rows' columns, as `Dataset.variables` holds those of the training rows."""
        units = {name: declared.unit for name, declared in attached(frame).items()}
        frame = _named(frame)
        sources = {encoder.name: find(encoder.name, frame.columns) for encoder in self.readers}
        in_order = self.array_columns or list(sources)
        unnamed = [f"x{place + 1}" for place in range(len(in_order))]
        if list(frame.columns) == unnamed and not any(sources.values()):  # an array
            sources = dict(zip(in_order, unnamed, strict=True))
        if absent := [name for name, source in sources.items() if source is None]:
            raise InputError(
                f"The new rows lack {listed(absent)}, which the clusters were built on. "
                "Add each as a column; leave a cell empty where its value is unknown."
            )
        for each in self.readers:
            if isinstance(each, NumberEncoder) and each.unit is not None:
                check_unit(each.name, each.unit, units.get(str(sources[each.name]), ""))
        variables = {
            each.name: read_like(each, self._cells(each, frame[sources[each.name]])) for each in self.readers
        }
        return self.pattern.apply(variables) if self.pattern else variables

    def _cells(self, encoder: Encoder, column: pd.Series, decimal: str | None = None) -> pd.Series:
        return without_codes(column, self.missing_codes.get(encoder.name, []), decimal)

    def keeping_wild(self) -> "Preparation":
        """One that leaves wild values where they are."""
        kept = [each.keeping_wild() if isinstance(each, NumberEncoder) else each for each in self.encoders]
        return self if kept == self.encoders else replace(self, encoders=kept)

    @property
    def is_private(self) -> bool:
        """Whether it holds a value or category that comes from too few rows to be stored."""
        return any(each.is_private or _has_rare_answers(each) for each in self.readers)

    def public(self) -> "Preparation":
        """Without what is private. `restored` undoes this."""
        return self._with_each(lambda encoder: encoder.public())

    def _with_each(self, change: Callable[[Any], Any]) -> "Preparation":
        pattern = self.pattern and replace(self.pattern, columns=list(map(change, self.pattern.columns)))
        return replace(self, encoders=list(map(change, self.encoders)), pattern=pattern)

    def restored(self, training: pd.DataFrame, rows: np.ndarray) -> "Preparation":
        """The whole preparation again, given the table and the rows that it was fitted on."""
        whole = self._with_each(
            lambda each: self._with_answers(each, training) if _has_rare_answers(each) else each
        )
        patterned = whole.read(training) if self.pattern else {}
        return whole._with_each(
            lambda each: self._refitted(each, training, rows, patterned) if each.is_private else each
        )

    def _with_answers(self, encoder: NumberEncoder, training: pd.DataFrame) -> NumberEncoder:
        facts = ColumnFacts(encoder.name, self._cells(encoder, training[encoder.name], "."), as_typed=False)
        reading = find_scale(facts, attached(training).get(encoder.name, Declared()), order=[])
        return replace(encoder, answers=reading.numbers if reading else {})

    def _refitted(
        self, encoder: Encoder, training: pd.DataFrame, rows: np.ndarray, patterned: Mapping[str, Variable]
    ) -> Encoder:
        name = encoder.name
        cells = self._cells(encoder, training[name], ".")
        if isinstance(encoder, NumberEncoder):
            numbers = np.asarray(patterned[name] if patterned else read_like(encoder, cells))[rows]
            return encoder.refitted(NumberEncoder.fit(name, numbers, self.metric, self.scale))
        about = attached(training).get(name, Declared())
        categories = with_labels(
            ColumnFacts(name, cells, as_typed=encoder.as_typed).categories, about.value_labels
        )
        if encoder.blank:
            categories = as_ticks(categories)
        levels = CategoryEncoder.fit(name, categories.take(rows), self.metric).levels
        labels = encoder.value_labels if encoder.blank else other_names(levels, about)
        return replace(encoder, levels=levels, value_labels=labels)

    def to_dict(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        return asdict(self) | {name: None if each is None else each.tolist() for name, each in arrays.items()}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Preparation":
        encoders = [
            (CategoryEncoder if "levels" in each else NumberEncoder)(**each) for each in stored["encoders"]
        ]
        arrays = {name: np.array(stored[name]) for name in _ARRAYS if stored.get(name) is not None}
        if pattern := stored.get("pattern"):
            pattern = RowPattern(pattern["kind"], [NumberEncoder(**each) for each in pattern["columns"]])
        return cls(**{**stored, **arrays, "encoders": encoders, "pattern": pattern})


def _has_rare_answers(encoder: Encoder) -> bool:
    return isinstance(encoder, NumberEncoder) and encoder.has_rare_answers


def _fitted_numbers(encoder: Encoder) -> tuple[bool, list[float], str]:
    if isinstance(encoder, CategoryEncoder):
        return True, encoder.shares, encoder.name
    return False, [encoder.centre, encoder.spread, encoder.fill or 0.0], encoder.name


def _named(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(distinct_names(frame.columns)[0], axis="columns")
