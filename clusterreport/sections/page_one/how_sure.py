"""How far the clusters can be trusted."""

import math
from collections.abc import Iterator
from typing import Any

from clusterreport.catalog.methods import OUTLIER_GROUPS
from clusterreport.exhibits.blocks import Fact, Facts, Heading, bullets, paragraph
from clusterreport.exhibits.formats import fixed
from clusterreport.phrases import counted, listing
from clusterreport.sections.page_one.keep_in_mind import cautions
from clusterreport.sections.page_one.outcomes import PARTIAL_MATCH, as_fact, match_with, outcomes
from clusterreport.sections.steering import known_rows
from clusterreport.sections.wording.cluster_names import noun, stability_grade
from clusterreport.sections.wording.sentences import grade
from clusterreport.steering.known_rows import known_among
from clusterreport.study_view import StudyView

_CONFIDENCE = {
    "high": "Likely close to the real groups",
    "medium": "Likely right in part",
    "low": "One reading among several",
}
_SCALE = "from 0 (unrelated) to 1 (identical)"
_MOST_OWN_NAMED = 3


def how_sure(study: StudyView) -> list[Any]:
    doubts = bullets(cautions(study))
    if not study.chosen:
        return [Heading("Keep in mind", 3), doubts] if doubts else []
    texts = [match_sentence(study) or f"A match runs {_SCALE}.", _own_clusterings(study)]
    text = paragraph(" ".join(filter(None, texts)))
    return [Heading("How sure this is", 3), Facts(list(_facts(study))), text, doubts]


def match_sentence(study: StudyView) -> str | None:
    if (match := study.match) is None:
        return None
    has_groups = study.evidence.structure.level == "clear"
    real = "the real groups" if has_groups else "real groups, if there are any,"
    lead = "Judged by the clustered columns alone, and on" if study.data.truths else "On"
    return (
        f"{lead} a scale {_SCALE}, expect these {noun(study)}s to match {real} at {match.low:g} to "
        f"{match.high:g}. Such a range holds 8 times in 10."
    )


def _facts(study: StudyView) -> Iterator[Fact]:
    if known := known_among(study.steps):
        yield known_rows.accuracy(known)
    if fact := confidence(study):
        yield fact
    if stability := study.stability:
        ari = stability.ari
        yield Fact("Stability", stability_grade(ari), f"Repeats on fewer rows match at {fixed(ari)}")
    elif study.featured.method == OUTLIER_GROUPS.key:
        yield Fact("Stability", "Not measured", "There is no method to repeat")
    yield from _held_out(study)


def confidence(study: StudyView) -> Fact | None:
    if (level := study.confidence) is None:
        return None
    meaning = "No sign of groups to match" if study.verdict.structure == "none" else _CONFIDENCE[level]
    return Fact("Confidence", level.capitalize(), meaning)


def _held_out(study: StudyView) -> Iterator[Fact]:
    """The match with known classes or, where the clusters do not stand for them, how an outcome varies."""
    truth = next(iter(study.data.truths), "")
    ari, found = match_with(study, truth), outcomes(study)
    if found and not ari >= PARTIAL_MATCH:
        yield as_fact(study, found[0])
    elif not math.isnan(ari):
        match = grade(ari, {0.8: "Close", PARTIAL_MATCH: "Partial", 0.1: "Slight"}, "Little or none")
        yield Fact(f"Match with {study.data.label(truth)}", match, f"{fixed(ari)}, with that column hidden")


def _own_clusterings(study: StudyView) -> str | None:
    best = study.featured.name
    names = [name for name in study.scores.index if study.candidates[name].kind == "user" and name != best]
    if not names:
        return None
    matches = [f"“{name}” at {fixed(study.agreement(name, best))}" for name in names[:_MOST_OWN_NAMED]]
    more = f" “Your clusterings” has {counted(len(names[_MOST_OWN_NAMED:]), 'other')}."
    text = f"These {noun(study)}s match your {listing(matches)}."
    return text + more if len(names) > _MOST_OWN_NAMED else text
