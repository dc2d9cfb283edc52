"""The top of page one: whether there are groups, what to use, and the key figures."""

import math
from collections.abc import Iterator
from typing import Any

from clusterreport.catalog.methods import OUTLIER_GROUPS, method_name
from clusterreport.exhibits.blocks import Answer, Fact, Facts
from clusterreport.exhibits.formats import fixed
from clusterreport.exhibits.text import join
from clusterreport.phrases import counted, listing
from clusterreport.sections.how_many.mixtures import one_cloud_is_best
from clusterreport.sections.page_one.evidence import confidence
from clusterreport.sections.page_one.outcomes import PARTIAL_MATCH, as_fact, match_with, outcomes
from clusterreport.sections.page_one.reasons import passed_over
from clusterreport.sections.steering import known_rows
from clusterreport.sections.wording.candidates import mention, title_of
from clusterreport.sections.wording.cluster_names import noun, stability_grade
from clusterreport.sections.wording.sentences import grade
from clusterreport.steering.known_rows import known_among
from clusterreport.study_view import StudyView

_FEW_ROWS = 100
_FINDINGS = {
    "clear": "The data has clear groups.",
    "weak": "The data shows only weak signs of groups.",
    "none": "The data shows no natural groups.",
}


def answer(study: StudyView) -> list[Any]:
    reason = join(study.structure.reason, _caveat(study), between=" ")
    return [
        Answer([_finding(study), _advice(study)], reason, study.verdict.structure),
        Facts(list(_facts(study))) if study.chosen else None,
    ]


def headline(study: StudyView) -> str:
    """The verdict as plain text."""
    return f"{_finding(study)} {_advice(study)}"


def _finding(study: StudyView) -> str:
    if study.verdict.structure == "none" and not study.structure.tests:
        return "The data is too small to show natural groups."
    return _FINDINGS[study.verdict.structure]


def _advice(study: StudyView) -> str:
    if (known := known_among(study.steps)) and not study.options.edit:
        parts = counted(study.featured.k, noun(study))
        return f"Guided by {len(known.answers):,} known rows, it divides into {parts}."
    if study.overrules:
        chosen = study.featured
        parts = counted(chosen.k, noun(study))
        if study.is_as_earlier:
            return f"Following the earlier wave, it is divided into {parts}."
        return f"The analyst chose to divide it into {parts} ({chosen.source})."
    is_alone = len(study.contenders) < 2
    if study.verdict.recommended is None:
        if is_alone:
            return "The only clustering found cannot be recommended."
        return "None of the clusterings tried can be recommended."
    best = study.candidates[study.verdict.recommended]
    parts, source = counted(best.k, noun(study)), best.source
    if one_cloud_is_best(study):
        return f"A single Gaussian cloud fits it best. If it has to be divided, use {parts}."
    if study.choice.basis == "bic" and study.choice.overall[best.name] > 0:
        return f"By BIC, use {parts} (Gaussian mixture)."
    if not study.has_rivals:
        return f"Your clustering “{source}” divides it into {parts}."
    if is_alone and len(study.pool.fits) > 1:
        return f"Everything that was tried gives the same {parts} ({source})."
    if is_alone:
        return f"The one clustering that was tried divides it into {parts} ({source})."
    standing = "is recommended" if passed_over(study) else "scores best"
    if not study.pool.fits:  # nothing was tried beyond what the user brought
        return f"Of your clusterings, {mention(study, best.name)} {standing}."
    if study.pool.ks == [best.k] and best.kind == "fitted" and study.verdict.structure != "none":
        return f"For the {parts} asked for, {source} {standing}."
    opening = {
        "clear": "It is best described by",
        "weak": "It is most usefully divided into",
        "none": "If it has to be divided, use",
    }
    # Only the search for real groups can claim to describe them.
    is_useful = study.verdict.structure == "clear" and study.choice.basis in ("segments", "slices")
    return f"{opening['weak' if is_useful else study.verdict.structure]} {parts} ({source})."


def _caveat(study: StudyView) -> list[str]:
    structure = study.structure
    if structure.level != "none":
        return [f"The {noun(study)}s may shade into each other."] if structure.level == "weak" else []
    rows = "rows" if structure.rows == len(study.data.rows) else "distinct cases"
    is_small = structure.tests and structure.rows < _FEW_ROWS
    return [
        f"With only {structure.rows} {rows}, faint groups could go unseen." if is_small else "",
        "Treat any slices, even stable ones, as a convenience and not as groups that exist.",
    ]


def _facts(study: StudyView) -> Iterator[Fact]:
    best, known = study.featured, known_among(study.steps)
    twins = dict.fromkeys(method_name(f.method) for f in study.pool.fits if f.candidate == best.name)
    twins.pop(best.source, None)
    compared = len(study.contenders)
    standing = f"Chosen from {compared:,} candidates" if compared > 1 else "It has no rival"
    found = f"Also found by {listing(twins, 2)}" if twins else standing
    if study.options.edit:
        found = f"After {counted(len(study.options.edit), 'edit')}"
    elif known:
        found = "Steered by the analyst"
    elif study.is_as_earlier and study.overrules:
        found = "As in the earlier wave"
    role = "Recommended" if study.has_rivals else "Judged"
    yield Fact("Chosen" if study.overrules else role, title_of(study, best.name), found)
    if stability := study.stability:
        ari = stability.ari
        yield Fact("Stability", stability_grade(ari), f"Agreement of refits: {fixed(ari)}")
    elif best.method == OUTLIER_GROUPS.key:
        yield Fact("Stability", "Not measured", "There is no method to refit")
    if study.overrules and (recommended := study.verdict.recommended):
        agreement = fixed(study.agreement(recommended, best.name))
        yield Fact("Recommended", title_of(study, recommended), f"Agreement with the chosen: {agreement}")
    # The selector's confidence knows nothing of the labels.
    yield known_rows.accuracy(known) if known else confidence(study)
    yield from _held_out(study)


def _held_out(study: StudyView) -> Iterator[Fact]:
    """The match with known classes or, where the clusters do not stand for them, how an outcome varies."""
    truth = next(iter(study.data.truths), "")
    ari, found = match_with(study, truth), outcomes(study)
    if found and not ari >= PARTIAL_MATCH:
        yield as_fact(study, found[0])
    elif not math.isnan(ari):
        match = grade(ari, {0.8: "Close", PARTIAL_MATCH: "Partial", 0.1: "Slight"}, "Little or none")
        yield Fact(f"Match with {truth}", match, f"Agreement: {fixed(ari)}")
