"""The finalists seen in two dimensions, the trees, and each row's silhouette."""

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
    paragraph,
    picture,
    strong,
    tag,
)
from clusterreport.sections.naming import candidate_label, legend, method_name, noun, sampled, title_of
from clusterreport.sections.words import count, fixed
from clusterreport.study import Study

_LOADINGS_LINE = 58  # characters
_LONGEST_LABEL = 6  # longer names would hide the points, so they go in a legend
_LEAVES = 28
_LEAVES_WHEN_WIDE = 64


def the_pictures(study: Study) -> Section:
    """Canonical plots and one t-SNE map for each finalist, dendrograms, and the silhouette plot."""
    explanation = study.explanation
    rows = sampled(study, len(explanation.plotted))
    has_noise = any((candidate.labels < 0).any() for candidate in explanation.shown)
    notes = [
        f"A {noun(study)} keeps its colour and marker in the finalists that have one like it."
        * (len(explanation.shown) > 1),
        f"The points are {rows}." * bool(rows),
        "Grey crosses are rows that fit no cluster." * has_noise,
    ]
    return Section(
        heading("Pictures"),
        paragraph(" ".join(filter(None, notes))) if any(notes) else None,
        _views(study),
        _dendrograms(study),
        _silhouettes(study),
    )


def _scatter(study: Study, candidate: Candidate, points: np.ndarray, kind: str, axes: Any = None) -> Markup:
    explanation = study.explanation
    codes, styles = candidate.labels[explanation.plotted], explanation.styles[candidate.name]
    alt = f"{kind} of {len(codes):,} rows, coloured by {title_of(study, candidate.name)}."
    names = candidate.cluster_names
    if max(map(len, names)) > _LONGEST_LABEL:
        return join(picture(scatter(points, codes, styles, (), axes), alt), legend(names, styles))
    return picture(scatter(points, codes, styles, names, axes), alt)


def _views(study: Study) -> list[Any]:
    """With one finalist, its two views share a row."""
    explanation = study.explanation
    shown, perplexity = explanation.shown, explanation.tsne.perplexity
    canonical = {c.name: plot for c in shown if (plot := _canonical(study, c))}
    maps = {c.name: _scatter(study, c, explanation.tsne.points, "t-SNE map") for c in shown}
    canonical_hint = (
        f"The canonical plot is the flat view that separates the {noun(study)}s most: look for empty space "
        "between colours."
    )
    map_hint = (
        f"The t-SNE map (perplexity {perplexity}) is made without any clustering and keeps similar rows "
        "together; the sizes of its islands and the distances between them mean little."
    )
    if len(shown) == 1 and canonical:
        both = [panel("Canonical discriminant plot", *canonical.values()), panel("t-SNE map", *maps.values())]
        return [
            heading("Two views", 3),
            hint(canonical_hint, " ", map_hint),
            panels(both),
            _canonical_notes(study),
        ]

    def by_finalist(plots: dict[str, Markup]) -> list[Markup]:
        return panels(panel(candidate_label(study, name), plot) for name, plot in plots.items())

    blocks = [heading("t-SNE map", 3), hint(map_hint), by_finalist(maps)]
    if not canonical:
        return blocks
    plots = [by_finalist(canonical), _canonical_notes(study)]
    return [heading("Canonical discriminant plots", 3), hint(canonical_hint), plots, blocks]


def _canonical(study: Study, candidate: Candidate) -> Markup | None:
    explanation = study.explanation
    result = explanation.canonical.get(candidate.name)
    if result is None or not len(result.correlations):
        return None
    points = result.scores[explanation.plotted]
    axes = [f"Axis {i} (r = {fixed(r)})" for i, r in enumerate(result.correlations[:2], start=1)]
    if points.shape[1] == 1:
        points = np.column_stack([points, generator(0).uniform(size=len(points))])
        axes.append("Random, to spread the rows out")
    axes.append("Main direction of what is left")
    lines = []
    for direction, loadings in zip(("Across: ", "Up: "), explanation.loadings[candidate.name], strict=False):
        listed = [f"{name}\u00a0{fixed(r, sign='+')}" for name, r in loadings.iloc[:3].items()]
        if listed:
            fits = len(", ".join(listed)) <= _LOADINGS_LINE
            lines.append(tag("div", strong(direction), ", ".join(listed if fits else listed[:2])))
    return join(
        _scatter(study, candidate, points, "Canonical discriminant plot", tuple(axes[:2])), footnote(lines)
    )


def _canonical_notes(study: Study) -> Markup | None:
    explanation, space = study.explanation, study.pool.space
    first = next(iter(explanation.canonical.values()))
    return footnote(
        "r is the canonical correlation of an axis with the clusters.",
        f"Wilks’ lambda, which is 0 for perfect separation, is {fixed(first.wilks_lambda, 3)} in the first "
        "plot.",
        "Under the plot are its loadings: the columns that correlate most with each axis."
        if any(explanation.loadings.values())
        else None,
        "The coordinates come from classical MDS of the dissimilarities." if space.uses_mds else None,
        "With this many coordinates any clusters would look separate, so the plot uses only the "
        f"{explanation.directions} leading principal components."
        if explanation.directions < space.coordinates.shape[1]
        else None,
    )


def _dendrograms(study: Study) -> list[Any]:
    explanation, pool = study.explanation, study.pool
    names = [candidate.name for candidate in explanation.shown]
    finalists = [fit.method for name in names for fit in pool.fits if fit.candidate == name]
    methods = [m for m in dict.fromkeys([*finalists, "ward", "average", *pool.trees]) if m in pool.trees][:2]
    if not methods:
        return []
    ids = study.data.ids if study.options.show_ids else None
    is_wide = ids is not None or len(methods) == 1
    leaves, width = (_LEAVES_WHEN_WIDE, FULL) if is_wide else (_LEAVES, HALF)
    is_cut_short = pool.space.n > leaves
    figures = []
    for method in methods:
        tree = explanation.treetop(method, leaves)
        labels = [f"{size:,}" if is_cut_short else "" for size in tree.sizes]
        if ids is not None:
            labels = [
                f"({size:,})" if row is None else str(ids.iloc[study.data.rows[pool.sample[row]]])
                for size, row in zip(tree.sizes, tree.rows, strict=True)
            ]
        cut = cut_height(pool.trees[method], k) if 1 < (k := explanation.featured.k) < pool.space.n else None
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
            "Similar rows join low down, so a long upright marks a distinct group. A dashed line cuts the "
            f"tree into {count(explanation.featured.k, 'part')}."
        ),
        panels(figures, 1 if is_wide else 2),
        footnote(
            "Only the top branches are drawn, with their numbers of rows." if is_cut_short else None,
            f"A branch has the colour of the described {noun(study)} that holds nine tenths of its rows.",
            "The cophenetic correlation is 1 if the tree keeps all distances.",
            f"The trees hold {rows}." if rows else None,
        ),
    ]


def _silhouettes(study: Study) -> list[Any]:
    best = study.explanation.featured
    mean = study.scores.at[best.name, "silhouette"]
    if np.isnan(mean):
        return []
    values = study.ranking.rows(best.name)["silhouette"].to_numpy()
    figure = silhouettes(values, best.labels, study.explanation.styles[best.name], best.cluster_names, mean)
    alt = f"Silhouette plot of {title_of(study, best.name)}, with a mean of {fixed(mean)}."
    return [
        heading("Silhouette plot", 3),
        hint(
            f"One sliver per row: near 1 it sits deep in its {noun(study)}, near 0 on a border, and below 0 "
            f"nearer to another. The dashed line is the mean, {fixed(mean)}."
        ),
        panels([panel(candidate_label(study, best.name), picture(figure, alt))], 1),
    ]
