"""The finalists seen in two dimensions: canonical plots and the t-SNE map."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from clusterreport.exhibits.blocks import Chart, Heading, Panels, Paragraph, footnote, hint, panel, panels
from clusterreport.exhibits.formats import fixed
from clusterreport.exhibits.text import strong
from clusterreport.plotting import contents
from clusterreport.plotting.rows import MOST_POINTS
from clusterreport.profiling.density import HELD
from clusterreport.sections.wording.candidates import candidate_label, title_of
from clusterreport.sections.wording.cluster_names import noun, sampled
from clusterreport.sections.wording.values import quoted
from clusterreport.sections.wording.views import other_views
from clusterreport.study_view import StudyView

_LOADINGS_LINE = 60  # characters
_CANONICAL_HINT = (
    "A canonical plot sets the groups’ means farthest apart: look for space between colours. Each row is "
    "placed by axes that were fitted without it, so a gap that chance made closes."
)


def on_regions(study: StudyView) -> str:
    """How to read a picture of the rows in a plane."""
    if study.data.disclosure.is_exact:
        return f"Each point is a row, up to {MOST_POINTS:,} at random."
    outer, inner = HELD
    return f"An outline holds about {outer:.0%} of a {noun(study)}’s rows, and the darker part {inner:.0%}."


def overview(study: StudyView) -> list[Any]:
    """The featured clustering in one picture: the rows as they lie if they are flat, else the t-SNE map."""
    points, name = study.projections.points, study.featured.name
    if points.shape[1] == 2:
        chart = _chart(study, name, "Map", contents.rows_figure(study, name, points))
        text = "by their two coordinates"
    elif study.verdict.structure == "none":
        return []  # the map's islands would contradict the verdict
    else:
        chart = _map(study, name)
        text = "near those that resemble them (a t-SNE map)"
    lead = hint(f"The rows are placed {text}.", on_regions(study))
    return [lead, Panels([panel("", chart)], is_centred=True)]


def _chart(study: StudyView, name: str, kind: str, figure: Figure) -> Chart:
    return Chart(figure, f"{kind}, coloured by {title_of(study, name)}.")


def _shares_a_row(study: StudyView) -> bool:
    """With one finalist, its canonical plot and its map stand side by side."""
    return len(study.shown) == 1 and bool(study.canonical)


def _two_views(study: StudyView) -> list[Any]:
    name = study.featured.name
    both = [
        panel("Canonical discriminant plot", _canonical(study, name)),
        panel("t-SNE map", _map(study, name)),
    ]
    return [
        Heading("Two views", 3),
        hint(_CANONICAL_HINT, on_regions(study), _map_hint(study)),
        panels(both),
        _canonical_notes(study),
    ]


def maps(study: StudyView) -> list[Any]:
    if _shares_a_row(study):
        return []
    figures = (panel(candidate_label(study, c.name), _map(study, c.name)) for c in study.shown)
    notes = None if study.canonical else footnote(_on_points(study))
    return [Heading("t-SNE map", 3), hint(_map_hint(study), on_regions(study)), panels(figures), notes]


def _on_points(study: StudyView) -> list[str | None]:
    """What holds for the canonical plots and the map alike."""
    shown, what = study.shown, noun(study)
    rows, disclosure = sampled(study, study.pool.space.n), study.data.disclosure
    mapped = sampled(study, len(study.projections.plotted))
    sizes = np.concatenate([np.bincount(c.labels[c.labels >= 0]) for c in shown])
    return [
        f"A {what} keeps its colour in the finalists that have one like it, but not its number."
        if len(shown) > 1
        else None,
        f"The canonical plots show {rows}." if rows and study.canonical else None,
        f"The map shows {mapped}." if mapped else None,
        f"A {what} of {disclosure.too_few()} has no outline." if disclosure.is_few(sizes).any() else None,
        f"The canonical plots use the prepared columns, and the map {study.featured.view.title}, so {what}s "
        "from another view may look mixed."
        if other_views(study, [candidate.name for candidate in shown])
        else None,
        f"Grey is for rows that fit no {what}." if any((c.labels < 0).any() for c in shown) else None,
    ]


def _map(study: StudyView, name: str) -> Chart:
    return _chart(study, name, "t-SNE map", contents.map_figure(study, name))


def _map_hint(study: StudyView) -> str:
    perplexity = study.projections.tsne(study.featured.view).perplexity
    return (
        f"The map (perplexity {perplexity}) shows the space that was clustered, and keeps similar rows "
        "together without seeing the clusters. Categories and ratings are spread, lest each value be an "
        "island. The sizes of islands and their distances mean little."
    )


def canonical_plots(study: StudyView) -> list[Any]:
    if _shares_a_row(study):
        return _two_views(study)
    names = study.canonical
    if not names:
        return []
    return [
        Heading("Canonical discriminant plots", 3),
        hint(_CANONICAL_HINT, on_regions(study)),
        panels(panel(candidate_label(study, name), _canonical(study, name)) for name in names),
        _canonical_notes(study),
    ]


def _canonical(study: StudyView, name: str) -> list[Any]:
    lines, by_axis = [], study.projections.loadings(study.canonical[name])
    for direction, loadings in zip(("Across:", "Up:"), by_axis, strict=False):
        listed = [
            f"{quoted(study, each)}\u00a0({fixed(r, sign='+')})" for each, r in loadings.head(3).items()
        ]
        while len(listed) > 1 and len(", ".join(listed)) > _LOADINGS_LINE:
            listed.pop()
        if listed:
            lines.append(footnote(strong(direction), ", ".join(listed)))
    return [_chart(study, name, "Canonical discriminant plot", contents.canonical_figure(study, name)), lines]


def _canonical_notes(study: StudyView) -> Paragraph | None:
    projections, space = study.projections, study.pool.space
    wilks_lambda = next(iter(study.canonical.values())).wilks_lambda
    wilks = fixed(wilks_lambda, 3) if wilks_lambda >= 0.001 else "under 0.001"
    return footnote(
        _on_points(study),
        f"r is the correlation of an axis with the {noun(study)}s, in the held-out rows.",
        f"Wilks’ lambda is {wilks} for the first plot, with no row held out: 0 if the means lie far "
        "apart, and 1 if they coincide. Clustering itself makes it small, so it is no test.",
        "Where r is 1.00, a category alone may part them, and their rows then fall on one point."
        if any(round(each.held_out_correlations[0], 2) == 1 for each in study.canonical.values())
        else None,
        "Under a plot are its loadings: the columns that correlate most with each axis."
        if study.clusters.profiles.features
        else None,
        "The coordinates come from classical MDS of the dissimilarities." if space.uses_mds else None,
        "With this many coordinates, the plot uses only the "
        f"{projections.points.shape[1]} leading principal components."
        if projections.points.shape[1] < space.coordinates.shape[1]
        else None,
    )
