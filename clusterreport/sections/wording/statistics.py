"""The figures of a breakdown as words and cells, the same in the report, the brief and the workbook."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np

from clusterreport.disclosure.control import OTHER
from clusterreport.disclosure.counts import ABOUT
from clusterreport.exhibits.formats import Format, Number, as_count, as_score
from clusterreport.exhibits.tables import ARROWS, Cell, TableBlock
from clusterreport.exhibits.text import Span, Text, join
from clusterreport.phrases import listing
from clusterreport.profiling.breakdown import Statistic
from clusterreport.profiling.significance import ALPHA
from clusterreport.profiling.weighted import effective_rows
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.sections.wording.traits import is_yes, with_level
from clusterreport.sections.wording.values import is_reversed, quoted, symbol, unit_of
from clusterreport.study_view import StudyView
from clusterreport.values.amounts import are_years

_NAMES = {
    "rows": "Rows with a value",
    "mean": "Mean",
    "total": "Share of the total",
    "shares": "Mean share of the row’s own total",
    "centred": "Mean less the row’s own mean",
}
_RARE = 0.1  # shares that all stay below this need a decimal to differ
_LARGEST_RATIO = 20
_MOST_REPEATS_NOTED = 4
_LONGEST_ANSWER = 20  # letters
_FULL_SHADE = 1.5  # standard deviations


def name_of(study: StudyView, statistic: Statistic, *, is_brief: bool = False) -> str:
    """What is measured, without its column."""
    scale = study.data.scales.get(statistic.column)
    if statistic.kind == "top":
        return "Top two" if is_brief else f"Top two: {_top_answers(study, statistic.column)}"
    if scale and statistic.kind == "mean":
        low, high = (f"{point:g}" for point in (scale.points[0], scale.points[-1]))
        reversal = f", {low} is highest" if is_reversed(study, statistic.column) else ""
        return f"Mean ({low} to {high}{reversal})"
    if statistic.kind == "mean" and statistic.column in study.data.cycles:
        return "Circular mean"
    if statistic.kind == "off":
        return f"{statistic.level} (of all answers)"
    return _NAMES.get(statistic.kind, f"Value {level}" if (level := statistic.level).isdigit() else level)


def _top_answers(study: StudyView, column: str) -> str:
    scale = study.data.scales[column]
    return listing((scale.levels[scale.points.index(point)] for point in scale.top), last="or")


def value_of(study: StudyView, statistic: Statistic, code: int) -> Number:
    """The code after the last cluster's stands for all rows."""
    value, bound = float(statistic.values[code]), str(statistic.bounds[code])
    if statistic.kind == "rows":
        return as_count(value)
    if statistic.kind == "centred":
        return Number(value, Format(bound=bound))
    if statistic.kind != "mean":
        has_decimal = bound in ("", ABOUT) and not (statistic.values >= _RARE).any()
        return Number(value, Format("percent", most_decimals=1 if has_decimal else None, bound=bound))
    if statistic.column in study.data.scales:
        return as_score(value)
    unit = symbol(unit_of(study, statistic.column))
    is_made_of_means = code in (-1, len(statistic.values) - 1) and value % 1  # and so as exact as they are
    if bound and not is_made_of_means:
        return Number(value, Format(bound=bound, grouped=not are_years(statistic.values), unit=unit))
    known = statistic.values[~np.isnan(statistic.values)]
    largest = np.abs(known).max(initial=0)
    if not 1e-3 <= largest < 1e9:
        return Number(value, Format(bound=bound, unit=unit))
    # Two or three digits of the largest, and enough to tell the means apart.
    decimals = max(0, (2 if largest >= 1 else 1) - math.floor(math.log10(largest)))
    if 0 < np.ptp(known) < largest / 1000:
        decimals = max(decimals, min(6, 1 - math.floor(math.log10(np.ptp(known)))))
    return Number(value, Format("fixed", decimals, grouped=not are_years(known), bound=bound, unit=unit))


def cell_of(study: StudyView, statistic: Statistic, code: int, note: Text = "") -> Cell:
    """The value, shaded by its difference from all rows, with an arrow if that is significant."""
    return Cell(
        value_of(study, statistic, code),
        note,
        shade=np.nan if statistic.column in study.data.cycles else statistic.effect[code] / _FULL_SHADE,
        sign=study.clusters.breakdown.direction(statistic, code),
    )


def times(ratio: float) -> Text:
    """Such as "2.4×". Nothing if there is no ratio, or one side is so near zero that it tells nothing."""
    if not 1 / _LARGEST_RATIO <= ratio <= _LARGEST_RATIO:
        return ""
    return join(as_score(ratio, 2 if ratio < 0.1 else 1 if ratio < 10 else 0), "×")


def headline_of(study: StudyView, column: str, code: int | None = None) -> Statistic | None:
    """The one figure that best shows how a column differs, in one cluster or over all.

    There is none where it would only repeat another column's.
    """
    found = [
        each
        for each in study.clusters.breakdown.of(column)
        if each.kind in ("mean", "top", "share")
        and each.level != OTHER
        and not np.isnan(each.values[-1 if code is None else code])
    ]
    for kind in ("top", "mean"):
        if summary := next((each for each in found if each.kind == kind), None):
            return summary
    new = [each for each in found if not is_repeat(study, each)]
    if not new or (code is not None and _most_telling(found, code) not in new):
        return None
    if len(found) == 2 or (len(new) == 2 and is_yes(study, column, new[1].level)):
        return new[-1]
    if code is None:
        shares = study.clusters.shares[:-1]
        return max(new, key=lambda each: shares @ np.nan_to_num(each.effect[:-1]) ** 2)
    return _most_telling(new, code)


def _most_telling(shares: list[Statistic], code: int) -> Statistic:
    return max(shares, key=lambda each: abs(each.effect[code]) * (1 if each.effect[code] > 0 else 0.5))


def is_repeat(study: StudyView, statistic: Statistic) -> bool:
    """Whether another column's line marks the same rows, or nearly. An outcome's always stands."""
    is_outcome = any(each.encoder.name == statistic.column for each in study.data.outcomes)
    return (statistic.column, statistic.level) in study.clusters.profiles.repeats and not is_outcome


def on_repeats(study: StudyView, columns: Collection[str]) -> str | None:
    """Which lines stand for those of these columns that are left out."""
    repeating = defaultdict(list)
    for (column, _), first in study.clusters.profiles.repeats.items():
        if column in columns:
            repeating[first].append(quoted(study, column))
    # Of two columns that are alike throughout, one level tells it.
    once = {(first[0], tuple(others)): first for first, others in repeating.items()}
    notes = [
        f"“{with_level(study, *first)}” stands also for lines of {listing(others, 6)}, which mark the same "
        "rows or nearly."
        for (_, others), first in once.items()
    ]
    return " ".join(notes[:_MOST_REPEATS_NOTED]) or None


def on_significance(study: StudyView) -> str:
    return (
        f"{ARROWS[1]} and {ARROWS[-1]} mark a {noun(study)} that is significantly higher or lower than the "
        f"others, at the {ALPHA:.0%} level for all comparisons together."
    )


def on_tests(study: StudyView) -> str:
    return (
        f"{on_significance(study)} Means have t-tests and shares z-tests, with Holm’s correction. "
        "Clustered columns differ by construction, and are not tested."
    )


def top_answer(study: StudyView, column: str) -> str:
    """The second highest answer of a rating, if it is in a few words: "very important", or "agree"."""
    scale = study.data.scales[column]
    if re.search("agree|accurate", " ".join(scale.levels), re.IGNORECASE):
        return "agree"
    answer = scale.levels[scale.points.index((max if is_reversed(study, column) else min)(scale.top))]
    return answer.lower() if len(answer) <= _LONGEST_ANSWER and not re.search(r"\d", answer) else ""


def on_ratings(study: StudyView, shown: Iterable[Statistic | None], lead: str = "“Top two”") -> str | None:
    tops = list({_top_answers(study, each.column) for each in shown if each and each.kind == "top"})
    answers = f": {tops[0]}" if len(tops) == 1 else ""
    return f"{lead} is the share who gave one of the two highest answers{answers}." if tops else None


def on_marks(study: StudyView, *tables: TableBlock | None, rows: str = "rows") -> str | None:
    """What the marks of blurred figures mean, if these tables have any."""
    cells = (cell for each in tables if each for row in each.rows for cell in row)
    if not any(_has_bound(cell.content) or _has_bound(cell.note) for cell in cells):
        return None
    too_few = study.data.disclosure.too_few(rows)
    return f"<, > and ≈ blur a figure by a few {rows}, to hide any count of {too_few}."


def _has_bound(text: Text) -> bool:
    if isinstance(text, Span):
        return any(map(_has_bound, text.parts))
    return isinstance(text, Number) and bool(text.format.bound) and not math.isnan(text.value)


def on_overlap(study: StudyView) -> str:
    return f"Overlap is how much of a {noun(study)} comes back in repeats on part of the rows."


def on_weights(study: StudyView) -> str | None:
    if study.data.weights is None:
        return None
    column = listing(each.name for each in study.data.columns if each.role == "weight")
    return (
        f"Shares and averages are weighted by the column “{column}”, and counts are not. "
        f"The effective sample size is {effective_rows(study.data.weights):,.0f}."
    )
