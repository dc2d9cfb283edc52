"""How the values of categorical columns spread over the featured clusters."""

from typing import Any

import numpy as np

from clusterreport.disclosure.counts import ABOUT, FEW
from clusterreport.exhibits.blocks import Heading, Panel, footnote, hint, panel, panels
from clusterreport.exhibits.formats import as_count, as_share, percent
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import join, muted
from clusterreport.phrases import counted, listing
from clusterreport.profiling.profiles import Categories
from clusterreport.sections.wording.cluster_names import cluster_legend, noun, stacked_bar
from clusterreport.sections.wording.values import label, quoted
from clusterreport.study_view import StudyView

_MOST_SPREADS = 4
_MOST_LEVELS = 6
_MOST_PURITIES = 120


def category_spreads(study: StudyView) -> list[Any]:
    """Known classes are left to the section on agreement."""
    profiles, what = study.clusters.profiles, noun(study)
    columns = [c for c in profiles.strength.index if c in profiles.categorical and c not in study.data.truths]
    columns = [column for column in columns if not profiles.only_repeats(column)]
    summaries = {column: profiles.categories(column) for column in columns[:_MOST_PURITIES]}
    summaries = {column: each for column, each in summaries.items() if each.tally.is_common.any()}
    if not summaries:
        return []
    drawn, rest = list(summaries)[:_MOST_SPREADS], list(summaries)[_MOST_SPREADS:]
    spreads = [_spread(study, column, summaries[column]) for column in drawn]
    has_gaps = any((summaries[column].tally.marks == FEW).any() for column in drawn)
    purer = [c for c in rest if percent(summaries[c].purity) != percent(summaries[c].chance_purity)]
    others = ", ".join(f"{quoted(study, column)} {_purity(summaries[column])}" for column in purer)
    alike = listing(quoted(study, column) for column in rest if column not in purer)
    more = len(columns[_MOST_PURITIES:])
    return [
        Heading(f"How categories spread over the {what}s", 3),
        hint(
            f"Each bar shares out one value’s rows among the {what}s. Purity is the share of rows that have "
            f"their {what}’s most common value; in brackets is what it would be without {what}s."
        ),
        cluster_legend(study),
        panels(spreads, 3 if len(spreads) == 3 else 2),
        footnote(
            None if study.data.weights is None else "Bars and purity are weighted, and rows are not.",
            f"A bar leaves out any {what} with {profiles.disclosure.too_few()} in it, and ≈ marks the "
            "figures that would give those away."
            if has_gaps
            else None,
            f"Purity of other columns: {others}." if others else None,
            f"The {what}s do not raise the purity of {alike}." if alike else None,
            f"Left out: {counted(more, 'less telling column')}." if more else None,
        ),
    ]


def _purity(summary: Categories) -> str:
    mark = ABOUT if (summary.tally.marks != "").any() else ""
    return f"{as_share(summary.purity, mark)}\u00a0({as_share(summary.chance_purity, mark)})"


def _spread(study: StudyView, column: str, summary: Categories) -> Panel:
    tally, repeats = summary.tally, study.clusters.profiles.repeats
    totals = tally.rows[-1]
    levels = [level for level in np.argsort(-totals, kind="stable") if tally.is_common[level]]
    levels = [level for level in levels if (column, summary.levels[level]) not in repeats]
    rows: list[list[Any]] = []
    for level in levels[:_MOST_LEVELS]:
        shares = tally.weights[:-1, level] / tally.weights[-1, level]
        drawn = np.flatnonzero((shares > 0) & (tally.marks[:-1, level] != FEW))
        parts = tuple(stacked_bar(study.featured, code, shares[code]) for code in drawn.tolist())
        total = as_count(totals[level], ABOUT if tally.marks[-1, level] else "")
        rows.append([summary.levels[level], Cell(stack=parts), total])
    rarer = len(levels) - len(rows)
    return panel(
        join(label(study, column), " ", muted(f"· purity {_purity(summary)}")),
        table(["Value", Cell(width=50), "Rows"], rows, density="compact"),
        footnote(f"And {counted(rarer, 'rarer value')}." if rarer else None),
    )
