"""The finalists seen in two dimensions: canonical plots and the t-SNE map."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from clusterreport.figures.rows import scatter
from clusterreport.geometry.chance import generator
from clusterreport.sections.blocks import (
    footnote,
    heading,
    hint,
    join,
    panel,
    panels,
    picture,
    strong,
    tag,
)
from clusterreport.sections.guard import guarded
from clusterreport.sections.naming import candidate_label, legend, noun, sampled, title_of
from clusterreport.sections.words import fixed
from clusterreport.study import Study

_LOADINGS_LINE = 56  # characters
_LONGEST_LABEL = 6  # longer names would hide the points, so they go in a legend
_CANONICAL_HINT = "A canonical plot sets the groups’ means farthest apart: look for space between colours."


def views_of_finalists(study: Study) -> list[Any]:
    return [_canonical_plots(study), _maps(study)] if len(study.explanation.shown) > 1 else _two_views(study)


def overview(study: Study) -> list[Any]:
    """The featured clustering in one picture: the rows as they lie if they are flat, else the t-SNE map."""
    views, best = study.explanation.views, study.explanation.featured
    if views.points.shape[1] == 2:
        points, text = views.points[views.plotted], "placed by its two coordinates"
    elif study.verdict.structure == "none":
        return []  # the map's islands would contradict the verdict
    else:
        points, text = views.tsne.points, "placed near the rows that resemble it (a t-SNE map)"
    rows = sampled(study, len(views.plotted))
    return [
        hint(f"Each point is a row, {text}.", f" They are {rows}." * bool(rows)),
        tag("div", tag("figure", _scatter(study, best.name, points, "Map")), cls="panels of-2 centred"),
    ]


def _scatter(study: Study, name: str, points: np.ndarray, kind: str, axes: Sequence[str] = ()) -> Markup:
    explanation, candidate = study.explanation, study.pool.candidates[name]
    codes, styles = candidate.labels[explanation.views.plotted], explanation.styles[name]
    alt = f"{kind} of {len(codes):,} rows, coloured by {title_of(study, name)}."
    names = candidate.cluster_names
    if max(map(len, names)) > _LONGEST_LABEL:
        return join(picture(scatter(points, codes, styles, (), axes), alt), legend(names, styles))
    return picture(scatter(points, codes, styles, names, axes), alt)


@guarded("the two views")
def _two_views(study: Study) -> list[Any]:
    """With one finalist, its canonical plot and its map share a row."""
    name = study.explanation.featured.name
    if name not in study.explanation.views.canonical:
        return _maps(study)
    both = [
        panel("Canonical discriminant plot", _canonical(study, name)),
        panel("t-SNE map", _map(study, name)),
    ]
    return [
        heading("Two views", 3),
        hint(_CANONICAL_HINT, " ", _map_hint(study)),
        panels(both),
        _canonical_notes(study),
    ]


@guarded("the t-SNE map")
def _maps(study: Study) -> list[Any]:
    maps = (panel(candidate_label(study, c.name), _map(study, c.name)) for c in study.explanation.shown)
    return [heading("t-SNE map", 3), hint(_map_hint(study)), panels(maps)]


def _map(study: Study, name: str) -> Markup:
    return _scatter(study, name, study.explanation.views.tsne.points, "t-SNE map")


def _map_hint(study: Study) -> str:
    return (
        f"The map (perplexity {study.explanation.views.tsne.perplexity}) is made without any clustering and "
        "keeps similar rows together. It makes islands even out of noise, and their sizes and distances "
        "mean little."
    )


@guarded("the canonical discriminant plots")
def _canonical_plots(study: Study) -> list[Any]:
    names = study.explanation.views.canonical
    if not names:
        return []
    return [
        heading("Canonical discriminant plots", 3),
        hint(_CANONICAL_HINT),
        panels(panel(candidate_label(study, name), _canonical(study, name)) for name in names),
        _canonical_notes(study),
    ]


def _canonical(study: Study, name: str) -> Markup:
    views = study.explanation.views
    result = views.canonical[name]
    points = result.scores[views.plotted]
    axes = [f"Axis {i} (r = {fixed(r)})" for i, r in enumerate(result.correlations[:2], start=1)]
    if points.shape[1] == 1:
        points = np.column_stack([points, generator(0).uniform(size=len(points))])
        axes.append("Random, to spread the rows out")
    axes.append("Main direction of what is left")
    lines = []
    for direction, loadings in zip(("Across: ", "Up: "), views.loadings(name), strict=False):
        listed = [f"{feature}\u00a0({fixed(r, sign='+')})" for feature, r in loadings.iloc[:3].items()]
        if listed:
            fits = len(", ".join(listed)) <= _LOADINGS_LINE
            lines.append(tag("div", strong(direction), ", ".join(listed if fits else listed[:2])))
    return join(_scatter(study, name, points, "Canonical discriminant plot", axes[:2]), footnote(lines))


def _canonical_notes(study: Study) -> Markup | None:
    views, space = study.explanation.views, study.pool.space
    wilks_lambda = next(iter(views.canonical.values())).wilks_lambda
    return footnote(
        f"r is the canonical correlation of an axis with the {noun(study)}s.",
        f"Wilks’ lambda is {fixed(wilks_lambda, 3)} in the first plot: 0 if the means lie far apart, and 1 "
        "if they coincide. Clustering itself makes it small, so it is no test.",
        "Under a plot are its loadings: the columns that correlate most with each axis."
        if study.explanation.profiles.features
        else None,
        "The coordinates come from classical MDS of the dissimilarities." if space.uses_mds else None,
        "With this many coordinates any clusters would look separate, so the plot uses only the "
        f"{views.points.shape[1]} leading principal components."
        if views.points.shape[1] < space.coordinates.shape[1]
        else None,
    )
