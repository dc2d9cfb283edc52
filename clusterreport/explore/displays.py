"""What the panel shows of a study, as HTML. The report's blocks make it, so users' text is escaped."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.catalog.indexes import INDEXES
from clusterreport.disclosure.control import EXACT
from clusterreport.exhibits.blocks import Chart, Heading, footnote, hint, panel, panels, paragraph
from clusterreport.exhibits.formats import as_score
from clusterreport.exhibits.section import Exhibit
from clusterreport.exhibits.tables import Bar, Cell, table
from clusterreport.exhibits.text import badge, join, muted, strong
from clusterreport.phrases import counted
from clusterreport.plotting import contents
from clusterreport.plotting.radar import radar
from clusterreport.plotting.rows import scatter
from clusterreport.sections.page_one.cluster_table import cluster_table
from clusterreport.sections.page_one.steering import steering
from clusterreport.sections.wording.candidates import ineligibility, title_of
from clusterreport.sections.wording.overall_score import overall_of, score_note, score_of
from clusterreport.study_view import StudyView

_LEADERS, _MOST_VALUES, _LONGEST_VALUE = 8, 40, 300
_STRUCTURE = {"clear": "Clear groups", "weak": "Weak groups", "none": "No natural groups"}


def as_html(*blocks: Any) -> str:
    return Exhibit(*blocks)._repr_html_()


def headline(study: StudyView) -> str:
    name = study.featured.name
    is_recommended = name == study.verdict.recommended
    fault = ineligibility(study, name) if study.featured.kind != "derived" else ""
    facts = [
        join(overall_of(study).label, " ", score_of(study, name)),
        f"{_STRUCTURE[study.verdict.structure]} in {counted(len(study.data.rows), 'row')}",
        fault,
    ]
    title = join(strong(title_of(study, name)), " ", badge("recommended") if is_recommended else None)
    return as_html(paragraph(title), hint(join(facts, between=" · ")))


def candidate_lines(study: StudyView) -> list[tuple[str, str]]:
    """A line of plain text for each candidate of the search, and its name. The finalists come first."""
    decimals, lines = overall_of(study).decimals, []
    overall = study.choice.overall
    for name in dict.fromkeys([*study.verdict.finalists, *overall.index]):
        if study.candidates[name].kind != "derived":
            sign = " ★" if name in study.verdict.finalists else " ✗" * (name in study.choice.faults)
            figure = "–" if np.isnan(overall[name]) else f"{overall[name]:.{decimals}f}"
            lines.append((f"{figure}  {title_of(study, name)}{sign}", name))
    return lines


def pictures(study: StudyView) -> str:
    """The map of the rows, and the quality profile."""
    return as_html(panels(filter(None, [_map(study), _radar(study)])))


def _map(study: StudyView) -> Any:
    """With a point for each row, since the panel is for the analyst alone."""
    projections, featured = study.projections, study.featured
    points, labels, note = projections.points, featured.labels, "By their two coordinates"
    if points.shape[1] != 2:
        points, labels = projections.tsne(featured.view).points, labels[projections.plotted]
        note = "t-SNE, which makes islands even out of noise"
    figure = scatter(points, labels, study.styles[featured.name], featured.cluster_names, EXACT)
    return panel("The rows", Chart(figure, "A map of the rows, by cluster."), note=note)


def _radar(study: StudyView) -> Any:
    """Beside the recommendation or, for that one, the next finalist."""
    names = [candidate.name for candidate in study.shown[:2]]
    values = contents.radar_values(study, names)
    if values.shape[1] < contents.FEWEST_SPOKES:
        return None
    scores, *others = values.to_numpy()
    spokes = [INDEXES[key].name for key in values]
    figure = radar(spokes, scores, others[0] if others else None, contents.radar_reach(values))
    note = "Further out is better" + (f"; dashed: {title_of(study, names[1])}" if others else "")
    return panel("Quality profile", Chart(figure, "A radar chart of the indexes."), note=note)


def clusters(study: StudyView) -> str:
    if not study.chosen:
        return as_html(paragraph("No clustering can be recommended. Pick one to see its clusters."))
    return as_html(cluster_table(study), steering(study))


def ranking(study: StudyView, before: StudyView) -> str:
    """The leaders, and how each has moved since the ranking `before`."""
    overall, earlier = study.choice.overall, before.choice.eligible
    names = study.choice.eligible[:_LEADERS]
    low, high = overall[study.choice.eligible].min(), overall[names].max()
    rows: list[list[Any]] = []
    for place, name in enumerate(names):
        rise = earlier.index(name) - place if name in earlier else 0
        moved = muted(f"{'▲' if rise > 0 else '▼'} {abs(rise)}") if rise else ""
        length = (overall[name] - low) / (high - low) if high > low else 1
        title = strong(title_of(study, name)) if name == study.featured.name else title_of(study, name)
        silhouette = as_score(study.scores.at[name, "silhouette"])
        rows.append([str(place + 1), title, moved, Cell(score_of(study, name), bar=Bar(length)), silhouette])
    header = ["", "Clustering", "Moved", overall_of(study).label, "Silhouette"]
    return as_html(Heading("Ranking", 4), table(header, rows), footnote(score_note(study)))


def case_card(study: StudyView, cases: pd.DataFrame, case: Hashable) -> str:
    """One case's values. Of very many columns, the most telling."""
    row = cases.iloc[[cases.index.get_loc(case)]]
    title = [str(cases.index.name or "Case"), str(case)]
    if (ids := study.data.ids) is not None:
        title, row = [str(ids.name), _value(row[ids.name].iloc[0])], row.drop(columns=ids.name)
    telling = list(study.clusters.profiles.strength.index) if len(row.columns) > _MOST_VALUES else []
    columns = [name for name in dict.fromkeys([*telling, *row.columns]) if name in row][:_MOST_VALUES]
    rows: list[list[Any]] = [[study.data.label(name), strong(_value(row[name].iloc[0]))] for name in columns]
    more = len(row.columns) - len(columns)
    return as_html(
        table(title, rows),
        footnote(f"And {counted(more, 'more column')}." if more else None),
    )


def _value(value: Any) -> str:
    if pd.isna(value) is True:
        return "–"
    if isinstance(value, float | np.floating):
        return np.format_float_positional(value, 8, fractional=False, trim="-")
    text = str(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
