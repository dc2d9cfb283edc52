"""Whether there are groups at all, and how many."""

from typing import Any

from clusterreport.catalog.methods import method_name, method_of
from clusterreport.exhibits.blocks import (
    Chart,
    Heading,
    Key,
    Legend,
    Panel,
    footnote,
    hint,
    panel,
    panels,
    paragraph,
)
from clusterreport.exhibits.formats import as_score
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import Text, muted, strong
from clusterreport.methods.diagnostics import GAP_ROWS
from clusterreport.phrases import listing
from clusterreport.plotting import contents
from clusterreport.plotting.over_k import curves, split_diagram
from clusterreport.profiling.comparisons import around
from clusterreport.sections.how_many.mixtures import criteria
from clusterreport.sections.wording.cluster_names import cluster_legend, sampled
from clusterreport.sections.wording.index_tables import CENTROID_NOTE
from clusterreport.sections.wording.overall_score import overall_of, score_note, score_of
from clusterreport.sections.wording.structure import chance_borders
from clusterreport.sections.wording.views import other_views
from clusterreport.study_view import StudyView

_CURVES = {
    "silhouette": ("Silhouette†", "Look for a peak"),
    "sse": ("Squared error†", "Look for an elbow"),
    "ccc": ("Cubic clustering criterion", "Look for a peak above 2"),
    "gap_statistic": ("Gap statistic, k-means", "Look for where it stops rising"),
    "bic": ("BIC, Gaussian mixture", "Look for the lowest point"),
    "pseudo_t2": ("Pseudo t², trees", "Look for a low just after a high"),
    "calinski_harabasz": ("Calinski-Harabasz†", "Look for a peak"),
}
_MOST_CURVES = 6
_MOST_KS = 12


def how_many_section(study: StudyView) -> Section:
    """The tests for structure, scores over k, and how clusters split as k grows."""
    return Section(
        Heading("How many clusters"), of=study, tests=_tests, scores=_grid, guides=_curves, splits=_splits
    )


def _has_range(study: StudyView) -> bool:
    return bool(study.pool.fits) and len(study.pool.ks) > 1


def _tests(study: StudyView) -> list[Any]:
    structure = study.structure
    if not structure.tests:
        return []
    rows: list[list[Text]] = []
    for test in structure.tests:
        sign = muted("None") if test.level == "none" else strong(test.level.capitalize())
        rows.append([test.name, test.finding, as_score(test.z, 1), sign])
    overruled = chance_borders(study)
    if structure.continuum:
        overruled = f"{structure.reason} A bend gives such signs without any groups, so they do not count."
    return [
        Heading("Are there groups at all?", 3),
        hint(
            "Every method returns clusters, even from noise, so the data itself is tested. The strongest "
            "sign decides."
        ),
        table(["Test", "Finding", "z", "Sign"], rows),
        paragraph(overruled) if overruled else None,
        footnote(
            f"Chance is {structure.draws} simulated tables of {structure.rows:,} rows with the same values "
            "and correlations but no groups. They keep any gap in one column, so that has a test of its own.",
            "z counts standard errors beyond chance; each test has its own threshold. Tightness alone is at "
            "most a weak sign.",
        ),
    ]


def _grid(study: StudyView) -> list[Any]:
    if study.choice.basis == "bic":  # only mixtures have a score
        return [criteria(study)]
    if not _has_range(study):
        return []
    names = study.over_k["candidate"]
    is_eligible = names.isin(study.choice.eligible)
    if not is_eligible.any(axis=None):
        return []
    every_k = [k for k in names.index if k in study.pool.ks or is_eligible.loc[k].any()]
    ks = around(every_k, study.featured.k, _MOST_KS)
    standing = study.choice.overall[study.choice.eligible].rank(pct=True)

    def cell(name: Any) -> Cell:
        if name not in standing:
            return Cell("×" if isinstance(name, str) else "", shade=0, emphasis="faint")
        score = score_of(study, name)
        if name == study.verdict.recommended:
            return Cell(score, shade=0, emphasis="chosen")
        return Cell(score, shade=standing[name] ** 3)

    rows: list[list[Any]] = [
        [method_name(m), *map(cell, names.loc[ks, m])] for m in names if is_eligible.loc[ks, m].any()
    ]
    has_blanks = names.loc[ks].isna().any(axis=None)
    without = [method_name(method) for method in names if not is_eligible[method].any()]
    return [
        Heading(f"{overall_of(study).label} by method and number of clusters", 3),
        hint(
            "Darker is better. White type marks the recommendation, wherever it was found; × is not eligible."
        ),
        table(["Method", *(f"k\u00a0=\u00a0{k}" for k in ks)], rows, density="grid"),
        footnote(
            score_note(study),
            "Each cell has the method’s best in any view." if other_views(study, study.candidates) else None,
            "A blank was not fitted, or not promising enough to keep." if has_blanks else None,
            f"These are {len(ks)} of the {len(every_k)} values of k tried." if ks != every_k else None,
            f"{listing(without, 12)} gave no eligible clustering." if without else None,
        ),
    ]


def _curves(study: StudyView) -> list[Any]:
    if not _has_range(study):
        return []
    lines = contents.method_lines(study)
    figures: list[Panel] = []
    for key, (name, reading) in _CURVES.items():
        values = contents.curve_values(study, key)
        is_shown_above = key == study.choice.basis
        if not (values.empty or is_shown_above) and len(figures) < _MOST_CURVES:
            alt = f"{name} from {values.index[0]} to {values.index[-1]} clusters. {reading}."
            chart = Chart(curves(values, lines, study.featured.k), alt)
            figures.append(panel(name, chart, note=reading))
    if not figures:
        return []
    keys = [Key(method_name(method), f"2px {dashes} {shade}") for method, (shade, dashes) in lines.items()]
    if contents.curve_values(study, "silhouette").shape[1] > len(lines):
        keys.append(Key("Other methods", "1px solid #c3cad2"))
    has_gap = not contents.curve_values(study, "gap_statistic").empty
    gap_rows = sampled(study, min(GAP_ROWS, len(study.pool.sample))) if has_gap else ""
    return [
        Heading("Classic guides to the number of clusters", 3),
        hint(
            "These use the prepared columns, often disagree, and do not decide the ranking. The pale band "
            f"marks k = {study.featured.k}."
        ),
        Legend(keys),
        panels(figures, 3),
        footnote(CENTROID_NOTE, f"The gap statistic uses {gap_rows}." if gap_rows else None),
    ]


def _splits(study: StudyView) -> list[Any]:
    if not _has_range(study):
        return []
    method = next((each for each in contents.leading_methods(study) if method_of(each).shows_splits), None)
    if method is None:
        return []
    ks, splits = study.splits(method)
    alt = f"How the clusters of {method_name(method)} split from k = {ks[0]} to k = {ks[-1]}."
    chart = Chart(split_diagram(splits, ks, study.featured.styles), alt)
    return [
        Heading("How clusters split as k grows", 3),
        hint("Each bar is a cluster, and ribbons follow its rows. Where they tangle, the borders move."),
        panels([panel(method_name(method), cluster_legend(study), chart)], 1),
    ]
