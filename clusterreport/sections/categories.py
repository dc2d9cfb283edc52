"""How the values of categorical columns spread over the featured clusters."""

from typing import Any

import numpy as np

from clusterreport.data.privacy import FEWEST_ROWS
from clusterreport.exhibits.blocks import Heading, Panel, footnote, hint, panel, panels
from clusterreport.exhibits.formats import as_count, percent
from clusterreport.exhibits.guard import guarded
from clusterreport.exhibits.tables import Bar, Cell, table
from clusterreport.exhibits.text import join, muted
from clusterreport.explain.profiles import Categories
from clusterreport.figures.palette import colour
from clusterreport.phrases import counted
from clusterreport.sections.naming import cluster_legend, label, noun, quoted
from clusterreport.study import Study

_MOST_SPREADS = 4
_MOST_LEVELS = 6
_MOST_PURITIES = 120


@guarded("the spread of categories")
def category_spreads(study: Study) -> list[Any]:
    profiles, what = study.description.profiles, noun(study)
    columns = [column for column in profiles.strength.index if column in profiles.categorical]
    if not columns:
        return []
    summaries = {column: profiles.categories(column) for column in columns[:_MOST_PURITIES]}
    spreads = [_spread(label(study, column), summaries[column]) for column in columns[:_MOST_SPREADS]]
    others = [
        f"{quoted(study, column)} {percent(summary.purity)}\u00a0({percent(summary.chance_purity)})"
        for column, summary in list(summaries.items())[_MOST_SPREADS:]
    ]
    has_gaps = any(
        ((summaries[column].counts > 0) & (summaries[column].counts < FEWEST_ROWS)).any()
        for column in columns[:_MOST_SPREADS]
    )
    more = len(columns) - len(summaries)
    rest = f"{', '.join(others)}{f'; {more:,} less telling columns are left out' if more else ''}."
    return [
        Heading(f"How categories spread over the {what}s", 3),
        hint(
            f"Each bar shares out one value’s rows among the {what}s. Purity is the share of rows that have "
            f"their {what}’s most common value; in brackets is what it would be without {what}s."
        ),
        cluster_legend(study),
        panels(spreads, 3 if len(spreads) == 3 else 2),
        footnote(
            f"A bar leaves out any {what} with fewer than {FEWEST_ROWS} of its rows." if has_gaps else None,
            f"Purity of the other categorical columns: {rest}" if others else None,
        ),
    ]


def _spread(column: str, summary: Categories) -> Panel:
    totals = summary.counts.sum(axis=0)
    levels = [level for level in np.argsort(-totals, kind="stable") if totals[level] >= FEWEST_ROWS]
    rows: list[list[Any]] = []
    for level in levels[:_MOST_LEVELS]:
        parts = (
            Bar(summary.weights[code, level] / summary.weights[:, level].sum(), colour(code))
            for code, n in enumerate(summary.counts[:, level])
            if n >= FEWEST_ROWS
        )
        rows.append([summary.levels[level], Cell(stack=tuple(parts)), as_count(totals[level])])
    rarer = len(levels) - len(rows)
    return panel(
        join(column, " ", muted(f"· purity {percent(summary.purity)} ({percent(summary.chance_purity)})")),
        table(["Value", Cell(width=50), "Rows"], rows, density="compact"),
        footnote(f"And {counted(rarer, 'rarer value')}." if rarer else None),
    )
