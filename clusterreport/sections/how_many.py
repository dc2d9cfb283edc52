"""Whether there are groups at all, and how many."""

from typing import Any

from markupsafe import Markup

from clusterreport.explain.comparisons import around
from clusterreport.figures.over_k import LINES, curves, split_diagram
from clusterreport.methods.gap_statistic import ROWS as GAP_ROWS
from clusterreport.sections.blocks import (
    Section,
    footnote,
    heading,
    hint,
    join,
    panel,
    panels,
    picture,
    tag,
)
from clusterreport.sections.naming import cluster_legend, method_name, sampled
from clusterreport.sections.scoreboard import CENTROID_NOTE
from clusterreport.sections.tables import Cell, shaded, table
from clusterreport.sections.words import fixed
from clusterreport.study import Study

_CURVES = {
    "silhouette": ("Silhouette†", "Look for a peak"),
    "sse": ("Squared error†", "Always falls; look for an elbow"),
    "ccc": ("Cubic clustering criterion", "Look for a peak above 2"),
    "gap_statistic": ("Gap statistic, k-means", "Look for where it stops rising"),
    "bic": ("BIC, Gaussian mixture", "Look for the lowest point"),
    "pseudo_t2": ("Pseudo t², trees", "Look for a low just after a high"),
    "calinski_harabasz": ("Calinski-Harabasz†", "Look for a peak"),
}
_MOST_CURVES = 6
_MOST_KS = 12
_SIGNS = {"clear": "Clear", "weak": "Weak", "none": "None"}


def how_many_clusters(study: Study) -> Section:
    """The tests for structure, scores over k, and how clusters split as k grows."""
    over_k = study.explanation.over_k
    has_range = bool(over_k) and len(over_k["candidate"]) > 1
    body = [_evidence(study), [_grid(study), _curves(study), _splits(study)] if has_range else []]
    return Section(heading("How many clusters"), body) if any(body) else Section()


def _evidence(study: Study) -> list[Any]:
    structure = study.ranking.structure
    if not structure.evidence:
        return []
    rows = [[Cell(test.name, "nowrap"), _SIGNS[test.level], test.finding] for test in structure.evidence]
    return [
        heading("Are there groups at all?", 3),
        hint(
            "Every method returns clusters, even from noise, so the data itself is tested. The strongest "
            "sign decides."
        ),
        table(["Test", "Sign", "Finding"], rows),
        footnote(f"Each comparison uses {structure.draws} simulated tables of {structure.rows:,} rows."),
    ]


def _grid(study: Study) -> list[Any]:
    explanation, ineligible = study.explanation, study.ranking.ineligible
    every_k = list(explanation.over_k["candidate"].index)
    ks = around(every_k, explanation.featured.k, _MOST_KS)
    names = explanation.over_k["candidate"].loc[ks].dropna(axis=1, how="all")
    overall = study.scores["overall"]
    standing = overall[study.ranking.eligible].rank(pct=True)

    def cell(name: Any) -> Cell:
        if not isinstance(name, str):
            return Cell("", "heat")
        text = fixed(overall[name], 3 if study.ranking.aim.scale == "raw" else 2)
        if name in ineligible or name == study.verdict.recommended:
            return Cell(text, "heat faint" if name in ineligible else "heat best chosen")
        return shaded(text, standing[name] ** 3)

    rows = [[method_name(method), *map(cell, column)] for method, column in names.items()]
    return [
        heading("Overall score by method and number of clusters", 3),
        hint("Darker is better, and the darkest is the recommendation. Grey scores are not eligible."),
        table(["Method", *(f"k\u00a0=\u00a0{k}" for k in ks)], rows, cls="compact"),
        footnote(
            f"These are {len(ks)} of the {len(every_k)} values of k tried."
            if len(ks) < len(every_k)
            else None
        ),
    ]


def _leading_methods(study: Study) -> list[str]:
    """Methods with a curve over k: the finalists' first, then the ones that most people know."""
    names = study.explanation.over_k["candidate"]
    finalists = [
        method for c in study.explanation.shown for method in names if (names[method] == c.name).any()
    ]
    first = [c.method for c in study.explanation.shown]
    ordered = dict.fromkeys([*first[:1], *finalists[:1], "kmeans", "ward", "gmm", *first, *names])
    return [method for method in ordered if method in names and names[method].count() > 1]


def _curves(study: Study) -> list[Any]:
    explanation = study.explanation
    methods = _leading_methods(study)
    lines = dict(zip(methods, LINES, strict=False))
    figures: list[Markup] = []
    for key, (name, reading) in _CURVES.items():
        values = explanation.over_k[key]
        values = values.loc[:, values.count() > 1].dropna(how="all")
        if not values.empty and len(figures) < _MOST_CURVES:
            alt = f"{name} from {values.index[0]} to {values.index[-1]} clusters. {reading}."
            chart = picture(curves(values, lines, explanation.featured.k), alt)
            figures.append(panel(join(name, tag("small", reading)), chart))
    if not figures:
        return []
    keys = [(method_name(method), f"2px {dashes} {shade}") for method, (shade, dashes) in lines.items()]
    keys += [("Other methods", "1px solid #c3cad2")] * (len(methods) > len(lines))
    legend = tag(
        "div", (tag("span", tag("i", style=f"border-top:{line}"), name) for name, line in keys), cls="legend"
    )
    first, *later = panels(figures, 3)
    gap_rows = sampled(study, min(GAP_ROWS, len(study.pool.sample))) if "kmeans" in methods else ""
    return [
        heading("Classic guides to the number of clusters", 3),
        hint(
            "These often disagree, and they do not decide the ranking. The pale band marks k = "
            f"{explanation.featured.k}."
        ),
        join(legend, first),
        later,
        footnote(CENTROID_NOTE, f"The gap statistic uses {gap_rows}." if gap_rows else None),
    ]


def _splits(study: Study) -> list[Any]:
    method = next((method for method in _leading_methods(study) if method != "hdbscan"), None)
    if method is None:
        return []
    ks, splits = study.explanation.splits(method)
    alt = f"How the clusters of {method_name(method)} split from k = {ks[0]} to k = {ks[-1]}."
    chart = picture(split_diagram(splits, ks, study.explanation.featured.k), alt)
    return [
        heading("How clusters split as k grows", 3),
        hint(
            "Each bar is a cluster, and ribbons follow its rows. A ribbon that stays whole is a firm group."
        ),
        panels([panel(method_name(method), cluster_legend(study), chart)], 1),
    ]
