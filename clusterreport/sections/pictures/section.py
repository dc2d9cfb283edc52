"""The finalists seen in two dimensions, the trees, and each row's silhouette."""

from typing import Any

import numpy as np

from clusterreport.catalog.methods import method_name
from clusterreport.exhibits.blocks import Chart, Heading, footnote, hint, panel, panels
from clusterreport.exhibits.formats import fixed
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.text import join, muted
from clusterreport.methods.diagnostics import cophenetic_correlation
from clusterreport.phrases import counted
from clusterreport.plotting import contents
from clusterreport.plotting.canvas import FULL, HALF
from clusterreport.sections.pictures.scatters import canonical_plots, maps
from clusterreport.sections.wording.candidates import candidate_label, title_of
from clusterreport.sections.wording.cluster_names import cluster_legend, noun, sampled
from clusterreport.study_view import StudyView


def pictures_section(study: StudyView) -> Section:
    """Canonical plots and one t-SNE map for each finalist, dendrograms, and the silhouette plot."""
    return Section(
        Heading("Pictures"),
        of=study,
        canonical=canonical_plots,
        tsne=maps,
        dendrograms=_dendrograms,
        silhouettes=_silhouettes,
    )


def _dendrograms(study: StudyView) -> list[Any]:
    pool = study.pool
    methods = contents.tree_methods(study)[:2]
    if not methods:
        return []
    with_ids = study.options.show_ids and study.data.ids is not None
    k = study.featured.k
    is_wide = with_ids or len(methods) == 1 or k > contents.LEAVES / 2
    leaves, width = (contents.LEAVES_WHEN_WIDE, FULL) if is_wide else (contents.LEAVES, HALF)
    is_cut_short = pool.space.n > leaves
    trees = {method: contents.tree_of(study, method, leaves) for method in methods}
    has_cut = any(tree.cut is not None for tree in trees.values())
    figures = []
    for method, tree in trees.items():
        figure = contents.tree_figure(study, tree, width, with_ids=with_ids)
        cophenetic = cophenetic_correlation(pool, method)
        caption = join(method_name(method), " ", muted(f"· cophenetic correlation {fixed(cophenetic)}"))
        drawn = counted(min(leaves, pool.space.n), "leaf", "leaves")
        alt = f"Dendrogram of {method_name(method)} with {drawn}."
        figures.append(panel(caption, Chart(figure, alt, is_wide)))
    rows, is_exact = sampled(study, pool.space.n), study.data.disclosure.is_exact
    return [
        Heading("Dendrograms", 3),
        hint(
            "Similar rows join low down, so a long upright marks a distinct group.",
            f"A dashed line cuts the tree into {k} parts." if has_cut else None,
        ),
        cluster_legend(study),
        panels(figures, 1 if is_wide else 2),
        footnote(
            "Only the top branches are drawn, with their numbers of rows." if is_cut_short else None,
            f"A branch has the colour of the described {noun(study)} that holds nine tenths of its rows.",
            None if is_exact else "Heights are rounded, most of all for small branches.",
            "The cophenetic correlation is 1 if the tree keeps all distances.",
            f"The trees hold {rows}." if rows else None,
        ),
    ]


def _silhouettes(study: StudyView) -> list[Any]:
    best = study.featured
    mean = study.scores.at[best.name, "silhouette"]
    if np.isnan(mean):
        return []
    figure = contents.silhouette_figure(study)
    alt = f"Silhouette plot of {title_of(study, best.name)}, with a mean of {fixed(mean)}."
    rows = sampled(study, study.pool.space.n)
    return [
        Heading("Silhouette plot", 3),
        hint(
            f"The rows from best placed to worst: near 1 they sit deep in their {noun(study)}, near 0 on a "
            "border, and below 0 nearer to another."
        ),
        panels([panel(candidate_label(study, best.name), Chart(figure, alt))], 1),
        footnote(
            f"The dashed line is the mean, {fixed(mean)}.",
            "The silhouette favours round clusters: a long or curved one can score low yet stand apart.",
            f"It is computed on {rows}." if rows else None,
        ),
    ]
