"""What the analyst decided, and what was decided for them."""

from collections.abc import Iterator
from typing import Any

from clusterreport.decisions import Decision, by_effect, flags, shortened, worded
from clusterreport.exhibits.blocks import Heading, footnote
from clusterreport.exhibits.text import Text, code, join
from clusterreport.sections.method.section import decisions_table
from clusterreport.sections.page_one.steering import steering
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.sections.wording.values import relabelled
from clusterreport.sections.wording.views import choice_of_columns
from clusterreport.study_view import StudyView

_LETTERS, _LETTERS_PER_CLUSTER = 1600, 200  # the room on page one for decisions, and what each cluster takes
_MOST_CLUSTERS = 5  # that fit on page one, where three lines of decisions take the room of one
_MOST_COLUMNS_NAMED = 6
_OWN_MODEL = "a trained model of clusterreport’s own"
_RANKED = {
    "expected_ari": f"by {_OWN_MODEL}",
    "segments": f"by how widely the segments differ, and by {_OWN_MODEL}",
    "slices": "by how compact and few the {what}s are",
    "bic": "by how well bell-shaped clouds fit them",
}


def decided(study: StudyView) -> list[Any]:
    groups = _changes(study)
    texts = shortened(groups, _LETTERS - _LETTERS_PER_CLUSTER * min(study.featured.k, _MOST_CLUSTERS))
    lines = [*zip(texts, map(flags, groups), strict=True), *_of_the_search(study)]
    rest = None if texts == list(map(worded, groups)) else "“Data and method” names the other columns."
    if is_crowded(study):
        listed = [footnote(*(with_flags(*line) for line in lines), rest)]
    else:
        listed = [decisions_table("Decided automatically", lines), footnote(rest)]
    blocks = [*steering(study), *(listed if lines else [])]
    return [Heading("What was decided", 3), blocks] if blocks else []


def is_crowded(study: StudyView) -> bool:
    """Whether the clusters and the decisions fit on page one only if both are brief."""
    lines = len(_changes(study))
    return lines >= 3 and study.featured.k + lines / 3 > _MOST_CLUSTERS


def with_flags(sentence: str, flags: str) -> Text:
    return join(sentence[:-1], " (", code(flags), ").") if flags else sentence


def _changes(study: StudyView) -> list[list[Decision]]:
    return by_effect(each for each in relabelled(study, study.data.changes) if each.changes != "result")


def _of_the_search(study: StudyView) -> Iterator[tuple[str, str]]:
    if not study.chosen:
        return
    if columns := choice_of_columns(study, study.featured.view, _MOST_COLUMNS_NAMED, "This clustering"):
        yield columns, "--choose"
    compared, choice = len(study.contenders), study.choice
    if compared < 2:
        return
    aim = "by your own weights" if choice.aim.key == "custom" else f"for this aim: {choice.aim.purpose}"
    how = _RANKED.get(choice.basis, aim).format(what=noun(study))
    text = f"{compared:,} ways to divide the rows were ranked {how}."
    if choice.basis in ("expected_ari", "segments"):
        yield f"{text} Hennig’s published weights can rank them instead.", "--aim hennig2013"
    else:
        yield text, "--aim"
