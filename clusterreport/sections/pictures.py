"""The finalists seen in two dimensions, the trees, and each row's silhouette."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from clusterreport.explain.trees import cut_height
from clusterreport.figures.canvas import FULL, HALF
from clusterreport.figures.dendrogram import dendrogram
from clusterreport.figures.rows import scatter, silhouettes
from clusterreport.geometry.chance import generator
from clusterreport.methods.pool import Candidate
from clusterreport.sections.blocks import (
    Section,
    footnote,
    heading,
    hint,
    join,
    muted,
    panel,
    panels,
    picture,
    strong,
    tag,
)
from clusterreport.sections.guard import guarded
from clusterreport.sections.naming import candidate_label, legend, noun, sampled, title_of
from clusterreport.sections.words import count, fixed, method_name
from clusterreport.study import Study

_LOADINGS_LINE = 52  # characters
_LONGEST_LABEL = 6  # longer names would hide the points, so they go in a legend
_LEAVES = 28
_LEAVES_WHEN_WIDE = 64


def the_pictures(study: Study) -> Section:
    """Canonical plots and one t-SNE map for each finalist, dendrograms, and the silhouette plot."""
    explanation = study.explanation
    rows = sampled(study, len(explanation.views.plotted))
    has_noise = any((candidate.labels < 0).any() for candidate in explanation.shown)
    notes = [
        f"A {noun(study)} keeps its colour and marker in the finalists that have one like it, but each "
        "finalist has its own numbers." * (len(explanation.shown) > 1),
        f"The points are {rows}." * bool(rows),
        "Grey crosses are rows that fit no cluster." * has_noise,
    ]
    return Section(
        heading("Pictures"),
        hint(" ".join(filter(None, notes))) if any(notes) else None,
        _canonical_plots(study),
        _maps(study),
        _dendrograms(study),
        _silhouettes(study),
    )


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
        panels([tag("figure", _scatter(study, best, points, "Map", FULL))], 1),
    ]


def _scatter(
    study: Study, candidate: Candidate, points: np.ndarray, kind: str, width: float, axes: Sequence[str] = ()
) -> Markup:
    explanation = study.explanation
    codes, styles = candidate.labels[explanation.views.plotted], explanation.styles[candidate.name]
    alt = f"{kind} of {len(codes):,} rows, coloured by {title_of(study, candidate.name)}."
    names = candidate.cluster_names
    if max(map(len, names)) > _LONGEST_LABEL:
        return join(picture(scatter(points, codes, styles, (), width, axes), alt), legend(names, styles))
    return picture(scatter(points, codes, styles, names, width, axes), alt)


def _layout(plots: int) -> tuple[int, float]:
    """How many plots go in a row, and their width."""
    return (1, FULL) if plots == 1 else (2, HALF)


@guarded("the t-SNE map")
def _maps(study: Study) -> list[Any]:
    tsne, shown = study.explanation.views.tsne, study.explanation.shown
    per_row, width = _layout(len(shown))
    return [
        heading("t-SNE map", 3),
        hint(
            f"The map (perplexity {tsne.perplexity}) is made without any clustering and keeps similar rows "
            "together. It makes islands even out of noise, and their sizes and distances mean little."
        ),
        panels(
            [
                panel(candidate_label(study, c.name), _scatter(study, c, tsne.points, "t-SNE map", width))
                for c in shown
            ],
            per_row,
        ),
    ]


@guarded("the canonical discriminant plots")
def _canonical_plots(study: Study) -> list[Any]:
    views, space, what = study.explanation.views, study.pool.space, noun(study)
    if not views.canonical:
        return []
    per_row, width = _layout(len(views.canonical))
    wilks_lambda = next(iter(views.canonical.values())).wilks_lambda
    return [
        heading("Canonical discriminant plots", 3),
        hint(f"The flat view that sets the {what}s’ means farthest apart: look for space between colours."),
        panels([_canonical(study, name, width) for name in views.canonical], per_row),
        footnote(
            f"r is the canonical correlation of an axis with the {what}s.",
            f"Wilks’ lambda is {fixed(wilks_lambda, 3)} in the first plot: 0 if the means lie far apart, "
            "and 1 if they coincide. Clustering itself makes it small, so it is no test.",
            "Under a plot are its loadings: the columns that correlate most with each axis."
            if study.explanation.profiles.features
            else None,
            "The coordinates come from classical MDS of the dissimilarities." if space.uses_mds else None,
            "With this many coordinates any clusters would look separate, so the plot uses only the "
            f"{views.points.shape[1]} leading principal components."
            if views.points.shape[1] < space.coordinates.shape[1]
            else None,
        ),
    ]


def _canonical(study: Study, name: str, width: float) -> Markup:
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
        listed = [f"{feature}\u00a0{fixed(r, sign='+')}" for feature, r in loadings.iloc[:3].items()]
        if listed:
            fits = len(", ".join(listed)) <= _LOADINGS_LINE
            lines.append(tag("div", strong(direction), ", ".join(listed if fits else listed[:2])))
    chart = _scatter(
        study, study.pool.candidates[name], points, "Canonical discriminant plot", width, axes[:2]
    )
    return panel(candidate_label(study, name), chart, footnote(lines))


@guarded("the dendrograms")
def _dendrograms(study: Study) -> list[Any]:
    explanation, pool = study.explanation, study.pool
    names = [candidate.name for candidate in explanation.shown]
    finalists = [fit.method for name in names for fit in pool.fits if fit.candidate == name]
    methods = [m for m in dict.fromkeys([*finalists, "ward", "average", *pool.trees]) if m in pool.trees][:2]
    if not methods:
        return []
    ids = study.data.ids if study.options.show_ids else None
    k = explanation.featured.k
    is_wide = ids is not None or len(methods) == 1 or k > _LEAVES / 2
    leaves, width = (_LEAVES_WHEN_WIDE, FULL) if is_wide else (_LEAVES, HALF)
    is_cut_short = pool.space.n > leaves
    has_cut = 1 < k < min(leaves, pool.space.n)
    figures = []
    for method in methods:
        tree = explanation.treetop(method, leaves)
        labels = [f"{size:,}" if is_cut_short else "" for size in tree.sizes]
        if ids is not None:
            labels = [
                f"({size:,})" if row is None else str(ids.iloc[study.data.rows[pool.sample[row]]])
                for size, row in zip(tree.sizes, tree.rows, strict=True)
            ]
        cut = cut_height(pool.trees[method], k) if has_cut else None
        fit = next(fit for fit in pool.fits if fit.method == method)
        caption = join(
            method_name(method), " ", muted(f"· cophenetic correlation {fixed(fit.details['cophenetic'])}")
        )
        alt = f"Dendrogram of {method_name(method)} with {count(len(labels), 'leaf', 'leaves')}."
        chart = picture(dendrogram(tree, labels, cut, width), alt)
        figures.append(panel(caption, tag("div", chart, cls="scroll") if is_wide else chart))
    rows = sampled(study, pool.space.n)
    return [
        heading("Dendrograms", 3),
        hint(
            "Similar rows join low down, so a long upright marks a distinct group.",
            f" A dashed line cuts the tree into {k} parts." * has_cut,
        ),
        panels(figures, 1 if is_wide else 2),
        footnote(
            "Only the top branches are drawn, with their numbers of rows." if is_cut_short else None,
            f"A branch has the colour of the described {noun(study)} that holds nine tenths of its rows.",
            "The cophenetic correlation is 1 if the tree keeps all distances.",
            f"The trees hold {rows}." if rows else None,
        ),
    ]


@guarded("the silhouette plot")
def _silhouettes(study: Study) -> list[Any]:
    best = study.explanation.featured
    mean = study.scores.at[best.name, "silhouette"]
    if np.isnan(mean):
        return []
    values = study.ranking.rows(best.name)["silhouette"].to_numpy()
    figure = silhouettes(values, best.labels, study.explanation.styles[best.name], best.cluster_names, mean)
    alt = f"Silhouette plot of {title_of(study, best.name)}, with a mean of {fixed(mean)}."
    rows = sampled(study, len(values))
    return [
        heading("Silhouette plot", 3),
        hint(
            f"One sliver per row: near 1 it sits deep in its {noun(study)}, near 0 on a border, and below 0 "
            f"nearer to another. The dashed line is the mean, {fixed(mean)}."
        ),
        panels([panel(candidate_label(study, best.name), picture(figure, alt))], 1),
        footnote(
            "The silhouette favours round clusters: a long or curved one can score low yet stand apart.",
            f"It is computed on {rows}." if rows else None,
        ),
    ]
