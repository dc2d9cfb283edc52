"""What a reader of page one should keep in mind."""

from collections.abc import Iterator
from typing import Any

from clusterreport.catalog.methods import METHODS, method_name
from clusterreport.decisions import Decision, by_effect, flags, shortened, worded
from clusterreport.exhibits.blocks import Heading, bullets
from clusterreport.exhibits.text import code, join
from clusterreport.phrases import listing
from clusterreport.profiling.levels import rows_to_try
from clusterreport.sections.method.section import decisions_table
from clusterreport.sections.wording.cluster_names import firmness, noun, sampled
from clusterreport.sections.wording.overall_score import is_weighted
from clusterreport.sections.wording.values import quoted
from clusterreport.selection.wording import notes
from clusterreport.study_view import StudyView

_POOR_MATCH = 0.25  # in expected ARI
_LETTERS, _LETTERS_PER_CLUSTER = 1900, 200  # the room on page one for decisions, and what each cluster takes


def cautions(study: StudyView) -> list[Any]:
    changes = [each for each in study.data.changes if each.changes != "result"]
    about_the_data = by_effect(each for each in study.data.changes if each.changes == "result")
    doubts = (
        join(worded(alike, 3, 5)[:-1], [" (", code(flags(alike)), ")"] if flags(alike) else None, ".")
        for alike in about_the_data
    )
    items = [*_about_the_result(study), *doubts, *_about_the_run(study)]
    return [
        [Heading("Keep in mind", 3), bullets(items)] if items else None,
        _changes(changes, study.featured.k),
    ]


def _changes(decisions: list[Decision], k: int) -> list[Any]:
    groups = by_effect(decisions)
    lines = shortened(groups, _LETTERS - _LETTERS_PER_CLUSTER * min(k, 6))
    is_whole = lines == [worded(alike) for alike in groups]
    heading = "What was done to the data" + ("" if is_whole else " (in full under “Data and method”)")
    return [decisions_table(heading, zip(lines, map(flags, groups), strict=True))] if groups else []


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
    if study.choice.basis == "expected_ari" and score < _POOR_MATCH:
        yield f"These {what}s probably have little to do with the real groups."
    stability = study.stability
    is_unstable = stability is not None and firmness(stability.ari) == "Low"
    if is_unstable:
        yield f"Refitting changes these {what}s a lot, so another sample may be divided differently."
    ks = study.pool.ks
    is_at_the_limit = len(ks) > 1 and best.k == ks[-1] == (study.options.k or [0])[-1]
    if is_at_the_limit and best.kind == "fitted" and what != "slice" and not (is_unstable or study.overrules):
        yield join(f"{best.k} is the most clusters that were tried; more may fit better (", code("--k"), ").")
    yield from notes(study.evidence, study.choice)


def _about_the_run(study: StudyView) -> Iterator[str]:
    pool = study.pool
    if sample := sampled(study, len(pool.sample)):
        yield f"Scores, stability and agreement come from {sample}. Sizes count all rows."
    if pool.space.uses_mds:
        yield (
            "Methods, indexes and pictures that need coordinates use an approximation of the distances "
            "between the rows (classical multidimensional scaling, MDS)."
        )
    if failed := [method_name(m) for m in pool.failures if m in study.options.methods or m not in METHODS]:
        yield f"{listing(failed)} gave no result; the reason is under “Data and method”."
