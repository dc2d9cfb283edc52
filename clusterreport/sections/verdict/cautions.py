"""What a reader of page one should keep in mind."""

from collections.abc import Iterator
from typing import Any

from clusterreport.catalog.methods import METHODS, method_name
from clusterreport.decisions import Decision, by_effect, flags, worded
from clusterreport.exhibits.blocks import Heading, bullets
from clusterreport.exhibits.text import Text, code, join
from clusterreport.phrases import listing
from clusterreport.profiling.levels import rows_to_try
from clusterreport.sections.wording.cluster_names import firmness, noun, sampled
from clusterreport.sections.wording.overall_score import is_weighted
from clusterreport.sections.wording.values import quoted
from clusterreport.selection.wording import notes
from clusterreport.study_view import StudyView

_POOR_MATCH = 0.25  # in expected ARI
_DETAIL = [(8, 6), (5, 3), (3, 2), (2, 1), (1, 1)]  # how many reasons a line gives, and names for each
_MOST_LETTERS = 700


def cautions(study: StudyView) -> list[Any]:
    items = [*_about_the_result(study), *_about_the_data(study.data.changes), *_about_the_run(study)]
    return [Heading("Keep in mind", 3), bullets(items)] if items else []


def _about_the_data(decisions: list[Decision]) -> Iterator[Text]:
    """A line for each effect. The more there is to say, the fewer columns are named."""
    groups = by_effect(decisions)
    for most_reasons, most_names in _DETAIL:
        lines = [worded(alike, most_reasons, most_names) for alike in groups]
        if sum(map(len, lines)) <= _MOST_LETTERS:
            break
    for line, alike in zip(lines, groups, strict=True):
        remedy = join(" (", join(map(code, flags(alike)), between=", "), ")") if flags(alike) else ""
        yield join(line.removesuffix("."), remedy, ".")
    if lines != [worded(alike) for alike in groups]:
        yield join("“Data and method” names the other columns.")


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
    is_at_the_limit = (
        best.kind == "fitted" and len(ks) > 1 and best.k == ks[-1] == (study.options.k or [0])[-1]
    )
    if is_at_the_limit and what != "slice" and not (is_unstable or study.overrules):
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
