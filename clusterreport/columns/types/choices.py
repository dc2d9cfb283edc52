"""A column whose cells list the options that were chosen, which becomes a yes or no for each option."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from clusterreport.catalog.limits import RARE_LEVEL
from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.missing_codes import without_codes
from clusterreport.columns.screening import MOST_MISSING
from clusterreport.columns.tick_boxes import NO, YES
from clusterreport.columns.types.base import Encoder, FitSettings
from clusterreport.disclosure.control import Disclosure
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.values.choice_lists import find_options, holders_of, key_of, without_marks
from clusterreport.values.labeling import Labeling, label_text
from clusterreport.values.names import fold
from clusterreport.values.numbers import BLANKS, like
from clusterreport.values.variables import TEXT, Variable, as_text

if TYPE_CHECKING:
    from clusterreport.sql.steps import QuerySteps, Read
    from clusterreport.sql.terms import Name, Term

_CELLS_READ = 5000
_MOST_OPTIONS = 100
_LONGEST_OPTION = 20  # words, on average; longer parts are sentences
_SEPARATED = r"""[;|,\n]|['"]\s+['"]"""


@dataclass
class ChoicesEncoder(Encoder):
    """A value has a 0 or 1 for each option. A blank cell is missing, and an empty list chose nothing."""

    tag, flag, is_numeric, can_describe = "choices", "--categorical", False, True

    separator: str = ","
    options: list[str] = field(default_factory=list)  # only those of enough rows, so none is private
    fills: list[float] = field(default_factory=list)  # by option; empty where gaps stay

    @classmethod
    def recognise(cls, frame: pd.DataFrame, options: Options) -> Iterator[tuple[Self, str]]:
        disclosure = Disclosure(options.min_count).fitting
        for name in (name for name, dtype in frame.dtypes.items() if dtype.kind in "OUS"):
            if not like(as_text(frame[name].dropna().iloc[:_CELLS_READ]), _SEPARATED).any():
                continue
            is_named = options.use or options.describe or len(frame.columns) == 1
            if frame[name].isna().mean() > MOST_MISSING and not is_named:
                continue
            counts = pd.Series(as_text(frame[name]), dtype=TEXT).value_counts().sort_index()
            sampled = counts.iloc[:: 1 + len(counts) // _CELLS_READ].items()
            cells = {cell: count for cell, count in sampled if fold(cell) not in BLANKS}
            fewest = max(disclosure.min_count, int(RARE_LEVEL * sum(cells.values())))
            if not (found := find_options(cells, fewest)):
                continue
            encoder = cls(name, separator=found[0], options=found[1][:_MOST_OPTIONS])
            ticks = encoder.read([frame[name]])
            is_kept = disclosure.allows(np.minimum((ticks == 1).sum(axis=0), (ticks == 0).sum(axis=0)))
            kept = sorted(np.array(encoder.options)[is_kept].tolist(), key=lambda each: each.zfill(3))
            if len(kept) > 1 and len(" ".join(kept).split()) <= _LONGEST_OPTION * len(kept):
                yield replace(encoder, options=kept), f"Cells list any of {counted(len(kept), 'option')}"

    def _searches(self) -> Iterator[tuple[str, list[str]]]:
        """For each option: the text to find in a cell's key, and the longer ones to take out of it first."""
        keys = list(map(key_of, self.options))
        for key in keys:
            yield self._enclosed(key), list(map(self._enclosed, holders_of(key, keys, self.separator)))

    def _enclosed(self, key: str) -> str:
        return f"{self.separator}{key}{self.separator}"

    def read(self, cells: Sequence[pd.Series]) -> np.ndarray:
        column = without_codes(cells[0], self.missing_codes)
        codes, distinct = pd.factorize(column if column.dtype.kind in "iuf" else as_text(column).to_pandas())
        texts = list(map(label_text, distinct))
        keys = pd.Series([self._enclosed(key_of(text)) for text in texts], dtype=TEXT)
        ticks = np.full((len(texts) + 1, len(self.options)), np.nan)
        for place, (wanted, longer) in enumerate(self._searches()):
            rest = keys
            for other in longer:
                rest = rest.str.replace(other, self.separator)
            ticks[:-1, place] = rest.str.contains(wanted, regex=False)
        ticks[[row for row, text in enumerate(texts) if fold(text) in BLANKS]] = np.nan
        return ticks[codes]

    def fit(self, values: np.ndarray, settings: FitSettings) -> Self:
        shares = np.nansum(values, axis=0) / np.maximum(1, (values == values).sum(axis=0))
        fills = shares.round() if METRICS[settings.metric].counts_columns else shares
        return replace(self, fills=[] if settings.metric == "gower" else fills.tolist())

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name}: {option}" for option in self.options]

    @property
    def feature_variables(self) -> list[str]:
        return self.feature_names

    def encode(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), self.fills, values) if self.fills else values

    def describe(self, settings: FitSettings, missing: int) -> str:
        text = f"A yes or no for each of {counted(len(self.options), 'option')}; rarer ones are not used"
        if not missing:
            return text
        if not self.fills:
            return f"{text}; blanks are skipped"
        filling = "commoner answer" if METRICS[settings.metric].counts_columns else "options’ shares"
        return f"{text}; blanks filled with the {filling}"

    def plain_columns(self, values: Variable) -> dict[str, Variable]:
        codes = np.nan_to_num(np.asarray(values), nan=-1).astype(np.int32)
        return {name: Labeling(own, (NO, YES)) for name, own in zip(self.feature_names, codes.T, strict=True)}

    def sql_read(self, steps: "QuerySteps") -> "Read":
        from clusterreport.sql import terms as sql
        from clusterreport.sql.cells import list_key
        from clusterreport.sql.steps import Read

        key = list_key(steps, self.name, self.separator, self.missing_codes)
        ticks = []
        for option, (wanted, longer) in zip(self.options, self._searches(), strict=True):
            rest: Term = key
            for other in longer:
                rest = sql.replaced(rest, other, self.separator)
            rest = steps.let("list", rest)
            # Some databases know the letter case only of A to Z.
            plain = self._enclosed(without_marks(option).encode().lower().decode())
            found = [(sql.contains(rest, each), 1.0) for each in sorted({wanted, plain})]
            ticks.append(steps.let("tick", sql.case([(sql.is_null(key), None), *found], 0.0)))
        return Read(ticks, sql.is_null(key))

    def sql_encode(self, steps: "QuerySteps", values: "list[Name]") -> "list[Term]":
        from clusterreport.sql.terms import or_else

        return [or_else(value, fill) for value, fill in zip(values, self.fills, strict=True)]
