"""The top of page one: whether there are groups, and what to use."""

from typing import Any

from clusterreport.exhibits.blocks import Answer, paragraph
from clusterreport.exhibits.text import join, strong
from clusterreport.phrases import counted
from clusterreport.sections.findings import finding as headline_finding
from clusterreport.sections.findings import summed
from clusterreport.sections.how_many.mixtures import one_cloud_is_best
from clusterreport.sections.reasons.why import passed_over
from clusterreport.sections.wording.candidates import objection
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.sections.wording.structure import finding, reason
from clusterreport.steering.known_rows import known_among
from clusterreport.study_view import StudyView

_FEW_ROWS = 100


def answer(study: StudyView) -> list[Any]:
    found = headline_finding(study) if study.chosen else None
    lead = strong(f"{found.text}.") if found and found.kind != "traits" else None  # the table has the traits
    sums = summed(study) if found and found.kind == "value" else []
    why = join(lead, *sums, reason(study), _caveat(study), between=" ")
    box = Answer([finding(study), _advice(study)], why, study.verdict.structure)
    return [box, None if study.chosen else paragraph(_why_none(study))]


def headline(study: StudyView) -> str:
    """The verdict as plain text."""
    return f"{finding(study)} {_advice(study)}"


def _advice(study: StudyView) -> str:
    best = study.featured
    parts, is_own = counted(best.k, noun(study)), best.kind == "user"
    if (known := known_among(study.steps)) and not study.options.edit:
        return f"Guided by {len(known.answers):,} known rows, it divides into {parts}."
    if study.overrules:
        if study.is_as_earlier:
            return f"Following the earlier wave, it is divided into {parts}."
        return f"The analyst chose to divide it into {parts}."
    is_alone = len(study.contenders) < 2
    if study.verdict.recommended is None:
        if is_alone:
            return "The only clustering found cannot be recommended."
        return "None of the clusterings tried can be recommended."
    if one_cloud_is_best(study):
        return f"A single bell-shaped cloud fits it best. If it has to be divided, use {parts}."
    if study.choice.basis == "bic" and study.choice.overall[best.name] > 0:
        return f"As bell-shaped clouds, it is best described by {parts}."
    if not study.has_rivals:
        return f"Your clustering “{best.name}” divides it into {parts}."
    if is_alone and len(study.pool.fits) > 1:
        return f"Everything that was tried gives the same {parts}."
    if is_alone:
        return f"The one clustering that was tried divides it into {parts}."
    if not study.pool.fits:  # nothing was tried beyond the user's labels
        standing = "is recommended" if passed_over(study) else "scores best"
        return f"Of your clusterings, “{best.name}” ({parts}) {standing}."
    if study.pool.ks == [best.k] and best.kind == "fitted" and study.verdict.structure != "none":
        return f"It is divided into the {parts} asked for."
    opening = {
        "clear": "It is best described by",
        "weak": "It is most usefully divided into",
        "none": "If it has to be divided, use",
    }
    # Only the search for real groups can claim to describe them.
    is_useful = study.verdict.structure == "clear" and study.choice.basis in ("segments", "slices")
    whose = f" (your “{best.name}”)" if is_own else ""
    return f"{opening['weak' if is_useful else study.verdict.structure]} {parts}{whose}."


def _caveat(study: StudyView) -> list[str]:
    structure = study.structure
    if structure.chance_borders:
        return []
    if structure.level != "none":
        return [f"The {noun(study)}s may shade into each other."] if structure.level == "weak" else []
    rows = "rows" if structure.rows == len(study.data.rows) else "distinct cases"
    is_small = structure.tests and structure.rows < _FEW_ROWS
    return [
        f"With only {structure.rows} {rows}, faint groups could go unseen." if is_small else "",
        "Treat any slices, even stable ones, as a convenience and not as groups that exist.",
    ]


def _why_none(study: StudyView) -> str:
    which = "that scores best" if len(study.contenders) > 1 else "found"
    return (
        "A clustering is recommended only if no cluster is tiny, none holds nearly all the rows, and few "
        f"rows are left over. The one {which} is out because {objection(study, study.featured.name)}. "
        "The following pages describe it only to show what was found."
    )
