"""The fitted preparation: one object that turns the training rows, and any new rows, into features."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.catalog.limits import MAX_CELLS
from clusterreport.catalog.metrics import METRICS
from clusterreport.data.encoders import CategoryEncoder, NumberEncoder
from clusterreport.data.labeling import Labeling
from clusterreport.data.matrix import distances_to_training_rows
from clusterreport.data.missing import without_codes
from clusterreport.data.names import counted, distinct_names, find, fold, listed
from clusterreport.data.numbers import BLANKS, decimal_mark, parse_numbers
from clusterreport.data.profile import Profile
from clusterreport.data.table import Table
from clusterreport.data.variables import (
    Variable,
    as_categories,
    as_numbers,
    as_text,
    is_number,
    renamed,
    take,
    usable_rows,
    with_labels,
)
from clusterreport.errors import InputError

Encoder = NumberEncoder | CategoryEncoder


@dataclass
class Preparation:
    """`scale` is the one in force: "auto" only where long tails and wild values are tamed."""

    metric: str
    scale: str
    encoders: list[Encoder]
    region_distances: np.ndarray | None = None
    row_digests: list[str] = field(default_factory=list)  # precomputed: the matrix's columns, unnamed
    missing_codes: dict[str, list[str]] = field(default_factory=dict)  # by column

    @classmethod
    def fit(
        cls, variables: Mapping[str, Variable], metric: str, scale: str, cases: np.ndarray | None = None
    ) -> "Preparation":
        """`cases` has the position of one row for each case, if rows repeat."""
        encoders: list[Encoder] = [
            CategoryEncoder.fit(name, values, metric)
            if isinstance(values, Labeling)
            else NumberEncoder.fit(name, values, metric, scale, cases)
            for name, values in variables.items()
        ]
        return cls(metric, scale, encoders)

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
        parts = [f"{counted(len(numbers), 'numeric column')} ({how})"] if numbers else []
        if others := len(self.encoders) - len(numbers):
            parts.append(counted(others, "yes/no column" if metric.of_sets else "categorical column"))
        return f"Clusters are found and judged by {metric.name} distance on {' and '.join(parts)}."

    @property
    def feature_names(self) -> list[str]:
        return [name for encoder in self.encoders for name in encoder.feature_names]

    @property
    def feature_columns(self) -> list[str]:
        return [encoder.name for encoder in self.encoders for _ in encoder.feature_names]

    @property
    def is_numeric(self) -> np.ndarray:
        """For each feature: False for indicators and category codes."""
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
        features, start = np.empty((n_rows, len(self.feature_columns))), 0
        for encoder in self.encoders:
            block = encoder.encode(variables[encoder.name])
            features[:, start : start + block.shape[1]] = block
            start += block.shape[1]
        return features

    def transform(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The features of the new rows that have at least half of the columns, and those rows' positions."""
        frame = frame.set_axis(distinct_names(frame.columns)[0], axis="columns")
        if self.is_matrix:
            return distances_to_training_rows(frame, self.row_digests), np.arange(len(frame))
        sources = {encoder.name: find(encoder.name, frame.columns) for encoder in self.encoders}
        unnamed = [f"x{place + 1}" for place in range(len(sources))]
        if list(frame.columns) == unnamed and not any(
            sources.values()
        ):  # an array: take its columns in order
            sources = dict(zip(sources, unnamed, strict=True))
        if absent := [name for name, source in sources.items() if source is None]:
            raise InputError(
                f"The new rows lack {listed(absent)}, which the clusters were built on. "
                "Add each as a column; leave a cell empty where its value is unknown."
            )
        variables = {
            each.name: _read_like(each, self._cells(each, frame[sources[each.name]]))
            for each in self.encoders
        }
        rows = usable_rows(list(variables.values()))
        return self.encode({name: take(values, rows) for name, values in variables.items()}, len(rows)), rows

    def _cells(self, encoder: Encoder, column: pd.Series, decimal: str | None = None) -> pd.Series:
        return without_codes(column, self.missing_codes.get(encoder.name, []), decimal)

    def keeping_wild(self) -> "Preparation":
        """One that leaves wild values where they are."""
        kept = [each.keeping_wild() if isinstance(each, NumberEncoder) else each for each in self.encoders]
        return replace(self, encoders=kept)

    @property
    def is_private(self) -> bool:
        """Whether it holds a value or category that comes from too few rows to be stored."""
        return any(encoder.is_private for encoder in self.encoders)

    def public(self) -> "Preparation":
        """Without what is private. `restored` undoes this."""
        return replace(self, encoders=[encoder.public() for encoder in self.encoders])

    def restored(self, training: Table, rows: np.ndarray) -> tuple["Preparation", dict[str, Variable]]:
        """The whole preparation and the variables, given the table and the rows that it was fitted on."""
        encoders, variables = [], {}
        for encoder in self.encoders:
            name = encoder.name
            cells = self._cells(encoder, training.frame[name], training.decimal)
            if isinstance(encoder, NumberEncoder):
                variables[name] = numbers = _read_like(encoder, cells).take(rows)
                if encoder.is_private:
                    fitted = NumberEncoder.fit(name, np.asarray(numbers), self.metric, self.scale)
                    encoder = replace(fitted, unit=encoder.unit)
            else:
                labels = training.value_labels.get(name, {})
                found = Profile(name, cells, as_typed=encoder.as_typed).categories
                variables[name] = categories = with_labels(found, labels).take(rows)
                if encoder.is_private:
                    levels = CategoryEncoder.fit(name, categories, self.metric).levels
                    encoder = replace(encoder, levels=levels, value_labels=labels)
            encoders.append(encoder)
        return replace(self, encoders=encoders), variables

    def to_dict(self) -> dict[str, Any]:
        regions = None if self.region_distances is None else self.region_distances.tolist()
        return asdict(self) | {"region_distances": regions}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Preparation":
        encoders = [
            (CategoryEncoder if "levels" in each else NumberEncoder)(**each) for each in stored["encoders"]
        ]
        regions = None if stored["region_distances"] is None else np.array(stored["region_distances"])
        return cls(
            stored["metric"],
            stored["scale"],
            encoders,
            regions,
            stored["row_digests"],
            stored.get("missing_codes", {}),
        )


def _read_like(encoder: Encoder, column: pd.Series) -> Variable:
    """A new column as the type that it had in training, whatever type its own few rows suggest."""
    if isinstance(encoder, CategoryEncoder):
        found, _ = as_categories(column, as_typed=True)
        blanks = BLANKS - {fold(level) for level in encoder.levels}
        return renamed(found, ["" if fold(name) in blanks else name for name in found.names])
    if is_number(column) or column.dtype.kind == "b":
        return as_numbers(column)
    text = as_text(column)
    mark = decimal_mark({encoder.name: text}, lambda row: f"new row {row + 1:,}", points_usual=True)
    parsed = parse_numbers(text, mark)
    if parsed.stray.any():
        row = int(parsed.stray.argmax())
        raise InputError(
            f"Column '{encoder.name}' must hold numbers, but new row {row + 1:,} has '{text[row]}'. "
            "Correct that cell or empty it."
        )
    return as_numbers(pd.Series(parsed.values))
