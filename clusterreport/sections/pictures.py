"""The finalists seen in two dimensions, the trees, and each row's silhouette."""

from typing import Any

import numpy as np
from markupsafe import Markup

from clusterreport.explain.trees import cut_height
from clusterreport.figures.canvas import FULL, HALF
from clusterreport.figures.dendrogram import dendrogram
from clusterreport.figures.rows import scatter, silhouettes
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
from clusterreport.sections.naming import candidate_label, method_name, noun, sampled, title_of
from clusterreport.sections.words import count, fixed
from clusterreport.study import Study

_LOADINGS_LISTED = 3
_LEAVES = 28
_LEAVES_WITH_IDS = 64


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
        _canonical(study),
        _tsne(study),
        _dendrograms(study),
        _silhouettes(study),
    )


def _scatter(study: Study, candidate: Candidate, points: np.ndarray, kind: str, axes: Any = None) -> Markup:
    explanation = study.explanation
    codes, styles = candidate.labels[explanation.plotted], explanation.styles[candidate.name]
    alt = f"{kind} of {len(codes):,} rows, coloured by {title_of(study, candidate.name)}."
    return picture(scatter(points, codes, styles, candidate.cluster_names, axes), alt)


def _canonical(study: Study) -> list[Any]:
    explanation = study.explanation
    figures = []
    for candidate in explanation.shown:
        result = explanation.canonical.get(candidate.name)
        if result is None or not len(result.correlations):
            continue
        points = result.scores[explanation.plotted]
        axes = [f"Axis {i} (r = {fixed(r)})" for i, r in enumerate(result.correlations[:2], start=1)]
        if points.shape[1] == 1:
            points = np.column_stack([points, np.random.default_rng(0).uniform(size=len(points))])
            axes.append("Random, to spread the rows out")
        axes.append("Main direction of what is left")
        lines = [
            tag(
                "div",
                strong("Across: " if axis == 0 else "Up: "),
                ", ".join(
                    f"{name}\u00a0{fixed(r, sign='+')}" for name, r in loadings[:_LOADINGS_LISTED].items()
                ),
            )
            for axis, loadings in enumerate(explanation.loadings[candidate.name])
            if len(loadings)
        ]
        chart = _scatter(study, candidate, points, "Canonical discriminant plot", tuple(axes[:2]))
        figures.append(panel(candidate_label(study, candidate.name), chart, footnote(lines)))
    if not figures:
        return []
    space = study.pool.space
    is_reduced = explanation.directions < space.coordinates.shape[1]
    return [
        heading("Canonical discriminant plots", 3),
        hint(
            f"The flat view that separates the {noun(study)}s most. Look for empty space between colours, not just borders."
        ),
        panels(figures),
        footnote(
            "r is the canonical correlation of an axis with the clusters.",
            "Under each plot are the loadings: the columns that correlate most with each axis."
            if any(explanation.loadings.values())
            else None,
            "The coordinates come from classical MDS of the dissimilarities." if space.uses_mds else None,
            f"With this many coordinates any clusters would look separate, so only the {explanation.directions} "
            "leading principal components are used."
            if is_reduced
            else None,
        ),
    ]


def _tsne(study: Study) -> list[Any]:
    tsne = study.explanation.tsne
    return [
        heading("t-SNE map", 3),
        hint(
            f"One map, made without any clustering, that keeps similar rows together (perplexity {tsne.perplexity}). "
            "The sizes of islands and the distances between them mean little."
        ),
        panels(
            panel(candidate_label(study, c.name), _scatter(study, c, tsne.points, "t-SNE map"))
            for c in study.explanation.shown
        ),
    ]


def _dendrograms(study: Study) -> list[Any]:
    explanation, pool = study.explanation, study.pool
    names = [candidate.name for candidate in explanation.shown]
    finalists = [fit.method for name in names for fit in pool.fits if fit.candidate == name]
    methods = [m for m in dict.fromkeys([*finalists, "ward", "average", *pool.trees]) if m in pool.trees][:2]
    if not methods:
        return []
    ids = study.data.ids if study.options.show_ids else None
    leaves, width = (_LEAVES, HALF) if ids is None else (_LEAVES_WITH_IDS, FULL)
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
        figures.append(panel(caption, picture(dendrogram(tree, labels, cut, width), alt)))
    rows = sampled(study, pool.space.n)
    return [
        heading("Dendrograms", 3),
        hint(
            "Similar rows join low down, so a long upright marks a distinct group. A dashed line cuts the tree "
            f"into {count(explanation.featured.k, 'part')}."
        ),
        panels(figures, 2 if ids is None else 1),
        footnote(
            f"Only the top {leaves} branches are drawn, with their numbers of rows."
            if is_cut_short
            else None,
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
            f"One sliver per row: near 1 it sits deep in its {noun(study)}, near 0 on a border, and below 0 nearer "
            f"to another. The dashed line is the mean, {fixed(mean)}."
        ),
        panels([panel(candidate_label(study, best.name), picture(figure, alt))], 1),
    ]
