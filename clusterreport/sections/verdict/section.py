"""Page one: the answer."""

import math
from collections.abc import Iterator
from typing import Any

from clusterreport.catalog.methods import OUTLIER_GROUPS, method_name
from clusterreport.exhibits.blocks import (
    Answer,
    Fact,
    Facts,
    Heading,
    Paragraph,
    Title,
    footnote,
    hint,
    paragraph,
)
from clusterreport.exhibits.formats import as_score, fixed
from clusterreport.exhibits.section import Exhibit, Section, stylesheet
from clusterreport.exhibits.tables import table
from clusterreport.exhibits.text import code, join, muted, strong
from clusterreport.phrases import counted, listing
from clusterreport.sections.how_many.mixtures import one_cloud_is_best
from clusterreport.sections.prediction import finding
from clusterreport.sections.verdict.alternatives import readings
from clusterreport.sections.verdict.cautions import cautions
from clusterreport.sections.verdict.evidence import confidence
from clusterreport.sections.verdict.outcomes import (
    PARTIAL_MATCH,
    as_fact,
    differences_remain,
    match_with,
    outcomes,
)
from clusterreport.sections.verdict.portraits import at_a_glance, cluster_table
from clusterreport.sections.verdict.reasons import passed_over, reasons
from clusterreport.sections.wording.candidates import (
    candidate_label,
    ineligibility,
    mention,
    objection,
    source_name,
    title_of,
)
from clusterreport.sections.wording.cluster_names import firmness, noun
from clusterreport.sections.wording.overall_score import overall_of, score_of
from clusterreport.sections.wording.words import grade
from clusterreport.study_view import StudyView

_MOST_USER_LABELS_LISTED = 12
_FEW_ROWS = 100
_FINDINGS = {
    "clear": "The data has clear groups.",
    "weak": "The data shows only weak signs of groups.",
    "none": "The data shows no natural groups.",
}


def headline(study: StudyView) -> str:
    """The verdict as plain text."""
    return f"{_finding(study)} {_advice(study)}"


def _finding(study: StudyView) -> str:
    if study.verdict.structure == "none" and not study.structure.tests:
        return "The data is too small to show natural groups."
    return _FINDINGS[study.verdict.structure]


def _advice(study: StudyView) -> str:
    if study.overrules:
        chosen = study.featured
        parts = counted(chosen.k, noun(study))
        return f"The analyst chose to divide it into {parts} ({source_name(chosen)})."
    is_alone = len(study.contenders) < 2
    if study.verdict.recommended is None:
        if is_alone:
            return "The only clustering found cannot be recommended."
        return "None of the clusterings tried can be recommended."
    best = study.candidates[study.verdict.recommended]
    parts, source = counted(best.k, noun(study)), source_name(best)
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


def verdict_section(study: StudyView) -> Section:
    """Whether there are groups, which clustering to use, what its clusters are, and how sure that is."""
    data = study.data
    about = [data.name if study.options.title else None, counted(data.n_rows, "row")]
    if data.variables:
        about.append(f"{counted(len(data.variables), 'column')} clustered")
    return Section(
        Title(study.title, " · ".join(filter(None, about))),
        Heading("Verdict"),
        of=study,
        answer=_answer,
        clusters=cluster_table,
        reasons=_reasons,
        prediction=_prediction,
        your_clusterings=_user_labels,
        cautions=cautions,
        at_a_glance=at_a_glance,
        readings=readings,
    )


def in_short(study: StudyView) -> Exhibit:
    """What a study shows of itself in Jupyter: the answer, the clusters and the finalists' names."""
    verdict = verdict_section(study)
    rows: list[list[Any]] = [
        [code(name), candidate_label(study, name), score_of(study, name)]
        for name in dict.fromkeys([study.featured.name, *study.verdict.finalists])
    ]
    return Exhibit(
        stylesheet().blocks,
        [verdict[name].blocks for name in ("answer", "clusters", "reasons", "cautions")],
        Heading("Candidates", 3),
        table(["Name", "Clustering", overall_of(study).label], rows, density="compact"),
        footnote(join(code("study[name]"), " opens one, and ", code("study.scores"), " lists all.")),
    )


def _answer(study: StudyView) -> list[Any]:
    reason = join(study.structure.reason, _caveat(study), between=" ")
    return [
        Answer([_finding(study), _advice(study)], reason, study.verdict.structure),
        Facts(list(_facts(study))) if study.chosen else None,
    ]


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


def _reasons(study: StudyView) -> list[Any]:
    return reasons(study) if study.chosen else _no_recommendation(study)


def _facts(study: StudyView) -> Iterator[Fact]:
    best = study.featured
    twins = dict.fromkeys(method_name(f.method) for f in study.pool.fits if f.candidate == best.name)
    twins.pop(source_name(best), None)
    compared = len(study.contenders)
    standing = f"Chosen from {compared:,} candidates" if compared > 1 else "It has no rival"
    found = f"Also found by {listing(twins, 2)}" if twins else standing
    role = "Recommended" if study.has_rivals else "Judged"
    yield Fact("Chosen" if study.overrules else role, title_of(study, best.name), found)
    if stability := study.stability:
        yield Fact("Stability", firmness(stability.ari), f"Agreement of refits: {fixed(stability.ari)}")
    elif best.method == OUTLIER_GROUPS.key:
        yield Fact("Stability", "Not measured", "There is no method to refit")
    if study.overrules and (recommended := study.verdict.recommended):
        agreement = fixed(study.agreement(recommended, best.name))
        yield Fact("Recommended", title_of(study, recommended), f"Agreement with the chosen: {agreement}")
    yield confidence(study)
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


def _prediction(study: StudyView) -> Paragraph | None:
    if not study.prediction:
        return None
    return paragraph(
        strong("Prediction. "), join(finding(study.prediction), differences_remain(study), between=" ")
    )


def _no_recommendation(study: StudyView) -> list[Any]:
    name = study.featured.name
    which = "that scores best" if len(study.contenders) > 1 else "found"
    return [
        paragraph(
            "A clustering is recommended only if no cluster is tiny, none holds nearly all the rows, and few "
            f"rows are left as noise. The one {which} is {mention(study, name)}, but "
            f"{objection(study, name)}. The following pages describe it only to show what was found."
        ),
        paragraph(
            "Try other columns (",
            code("--use"),
            ") or methods (",
            code("--methods"),
            "). A few unusual rows can also be the cause.",
        ),
    ]


def _user_labels(study: StudyView) -> list[Any]:
    names = [name for name in study.scores.index if study.candidates[name].kind == "user"]
    if not names:
        return []
    note = study.pool.view.preparation.note
    space = f"{note} A clustering made on other columns or scales is at a disadvantage."
    if not study.has_rivals:
        return [paragraph(space)]
    best, scores = study.featured.name, study.scores
    names = list(dict.fromkeys([best, *names]))
    rows = [
        [
            candidate_label(study, name),
            score_of(study, name),
            as_score(scores.at[name, "silhouette"]),
            as_score(study.agreement(name, best)),
            muted(remark) if (remark := ineligibility(study, name)) else "",
        ]
        for name in names[:_MOST_USER_LABELS_LISTED]
    ]
    more = len(names) - len(rows)
    return [
        Heading("Your clusterings", 3),
        hint(space),
        table(
            [
                "Clustering",
                overall_of(study).label,
                "Silhouette",
                "Agreement with the chosen" if study.overrules else "Agreement with the recommended",
                "",
            ],
            rows,
            density="compact",
        ),
        footnote(f"scores.csv has {more:,} more." if more else None),
    ]
