"""What a reader of page one should keep in mind."""

from collections.abc import Iterator
from typing import Any

from clusterreport.catalog.methods import METHODS, method_name
from clusterreport.decisions import Decision, by_effect, flags, shortened, worded
from clusterreport.exhibits.blocks import Heading, bullets, footnote
from clusterreport.exhibits.text import Text, code, join, strong
from clusterreport.phrases import listing
from clusterreport.profiling.levels import rows_to_try
from clusterreport.sections.method.section import decisions_table
from clusterreport.sections.wording.cluster_names import noun, sampled, stability_grade
from clusterreport.sections.wording.overall_score import is_weighted
from clusterreport.sections.wording.values import quoted
from clusterreport.selection.wording import notes
from clusterreport.steering.known_rows import known_among
from clusterreport.study_view import StudyView

_POOR_MATCH = 0.25  # in expected ARI
_LETTERS, _LETTERS_PER_CLUSTER = 1900, 200  # the room on page one for decisions, and what each cluster takes
_MOST_CLUSTERS = 7  # that fit on page one, where three lines of decisions take the room of one
_DONE = "What was done to the data"


def cautions(study: StudyView) -> list[Any]:
    doubts = by_effect(each for each in study.data.changes if each.changes == "result")
    about_the_data = [_with_flags(worded(alike, 3, 5), alike) for alike in doubts]
    items = [*_about_the_result(study), *about_the_data, *_about_the_run(study)]
    return [[Heading("Keep in mind", 3), bullets(items)] if items else None, _what_was_done(study)]


def is_crowded(study: StudyView) -> bool:
    """Whether the clusters and the decisions fit on page one only if both are brief."""
    lines = len(_changes(study))
    return lines >= 3 and study.featured.k + lines / 3 > _MOST_CLUSTERS


def _changes(study: StudyView) -> list[list[Decision]]:
    return by_effect(each for each in study.data.changes if each.changes != "result")


def _with_flags(sentence: str, alike: list[Decision]) -> Text:
    return join(sentence[:-1], " (", code(flags(alike)), ").") if flags(alike) else sentence


def _what_was_done(study: StudyView) -> Any:
    groups = _changes(study)
    lines = shortened(groups, _LETTERS - _LETTERS_PER_CLUSTER * min(study.featured.k, _MOST_CLUSTERS))
    heading = _DONE if lines == list(map(worded, groups)) else f"{_DONE} (in full under “Data and method”)"
    if is_crowded(study):
        return footnote(strong(f"{heading}."), *map(_with_flags, lines, groups))
    return decisions_table(heading, zip(lines, map(flags, groups), strict=True)) if groups else None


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
    if study.choice.basis == "expected_ari" and score < _POOR_MATCH and not known_among(study.steps):
        yield f"These {what}s probably have little to do with the real groups."
    stability = study.stability
    is_unstable = stability is not None and stability_grade(stability.ari) == "Low"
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
