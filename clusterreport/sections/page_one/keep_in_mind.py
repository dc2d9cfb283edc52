"""What a reader of page one should keep in mind."""

from collections.abc import Iterator
from typing import Any

from clusterreport.catalog.methods import METHODS
from clusterreport.decisions import by_effect, flags, worded
from clusterreport.exhibits.text import Text, code, join
from clusterreport.phrases import listing
from clusterreport.profiling.levels import rows_to_try
from clusterreport.sections.page_one.decided import with_flags
from clusterreport.sections.wording.cluster_names import noun, sampled, stability_grade
from clusterreport.sections.wording.overall_score import is_weighted
from clusterreport.sections.wording.values import quoted, relabelled
from clusterreport.selection.wording import notes
from clusterreport.study_view import StudyView

_POOR_MATCH = 0.1


def cautions(study: StudyView) -> list[Text]:
    doubts = by_effect(each for each in relabelled(study, study.data.changes) if each.changes == "result")
    about_the_data = [with_flags(worded(alike, 3, 5), flags(alike)) for alike in doubts]
    return [*_about_the_result(study), *about_the_data, *_about_the_run(study)]


def _about_the_result(study: StudyView) -> Iterator[Any]:
    best, what = study.featured, noun(study)
    if column := study.clusters.profiles.restated_column():
        text = f"These {what}s only restate the column {quoted(study, column)}."
        yield join(text, " To look for other groups, leave it out (", code("--ignore"), ").")
    if rows := rows_to_try(study.pool, best):
        other = "mix" if rows == "shares" else "pattern of answers"
        text = f"These {what}s differ largely in overall level. To group the rows by their {other} instead"
        yield join(text, ", give ", code(f"--rows {rows}"), ".")
    score = study.choice.overall[best.name]
    if is_weighted(study) and study.choice.aim.scale != "raw" and score < 0:
        yield f"These {what}s score lower than a typical clustering, even with random ones counted in."
    match = study.match if study.choice.basis == "expected_ari" else None
    if match and match.mean < _POOR_MATCH:
        yield f"These {what}s probably have little to do with the real groups."
    stability = study.stability
    is_unstable = stability is not None and stability_grade(stability.ari) == "Low"
    if is_unstable:
        yield f"Another sample of rows may well give other {what}s."
    ks = study.pool.ks
    is_at_the_limit = len(ks) > 1 and best.k == ks[-1] == (study.options.k or [0])[-1]
    if is_at_the_limit and best.kind == "fitted" and what != "slice" and not (is_unstable or study.overrules):
        yield join(f"{best.k} is the most clusters that were tried; more may fit better (", code("--k"), ").")
    yield from notes(study.evidence, study.choice)


def _about_the_run(study: StudyView) -> Iterator[str]:
    pool = study.pool
    if sample := sampled(study, len(pool.sample)):
        yield f"The {noun(study)}s were compared and tested on {sample}. Sizes count all rows."
    if pool.space.uses_mds:
        yield "The pictures, and some methods, use an approximation of the distances between the rows."
    if failed := [m for m in pool.failures if m in study.options.methods or m not in METHODS]:
        yield f"Of the methods asked for, {listing(failed)} gave no result; “Data and method” says why."
