"""Levels and traits as phrases: "no partner" and "many orders", where a filter says "Partner = No"."""

import re
from collections import defaultdict

from clusterreport.phrases import listing
from clusterreport.profiling.traits import Trait
from clusterreport.sections.wording.sentences import in_lower_case, starting
from clusterreport.sections.wording.shapes import shape_phrase
from clusterreport.sections.wording.values import answer, in_unit, is_reversed, label, quoted
from clusterreport.study_view import StudyView
from clusterreport.values.column_labels import OF_LINES
from clusterreport.values.names import fold, suggests, words

_YES, _NO = {"yes", "y", "true"}, {"no", "n", "false"}
_NAMED_BY_LEVEL = re.compile(
    r"sex|gender|marital( status)?|occupation|job|species|country|city|month|weekday"
)
_STATE = re.compile(
    r"is .+|\w{3,}ed\b.*|(.* )?(active|citizen|customer|member|owner|private|smoker|student|user)"
)
_DEEDS = {"attrition": "leave", "exited": "leave", "response": "respond", "churned": "churn"}
_DEEDS |= {verb: verb for verb in ("churn", "complain", "default", "survived", "converted", "subscribed")}
_NEARLY_ALL = 2 / 3  # of a cluster; a level that fewer have is "mostly" so
_LARGEST_COUNT = 20  # a median; larger whole numbers are amounts
# What is said of the high and the low side.
_PLAIN, _COMPARED = ("high", "low"), ("higher", "lower")
_BY_ANSWERS = {
    "agree|accurate": ("agree with", "disagree with"),
    "important": ("value", "care little for"),
}


def is_yes(study: StudyView, column: str, level: str) -> bool | None:
    """Whether a level says yes or no to its column's label; None for any other, and for a code's 0 or 1."""
    name = study.data.label(column)
    if not re.search(r"[^\W\d]{3}", name):
        return None
    if fold(level) in _YES | _NO:
        is_letter = len(level) == 1 and not set(map(fold, _levels(study, column))) <= _YES | _NO
        return None if is_letter else fold(level) in _YES
    is_flag = set(_levels(study, column)) == {"0", "1"} and not suggests(name) & {"code", "class"}
    return level == "1" if is_flag else None


def _levels(study: StudyView, column: str) -> list[str]:
    profiles = study.clusters.profiles
    return profiles.categories(column).levels if column in profiles.categorical else []


def _is_bare_outcome(study: StudyView, column: str) -> bool:
    """Whether it is called only y, which means nothing to a client, and no other column is the outcome."""
    names = [fold(label(study, each.encoder.name)) for each in study.data.outcomes]
    return fold(label(study, column)) == "y" and names == ["y"]


def with_level(study: StudyView, column: str, level: str) -> str:
    """What a table calls the share of one level: "Contract: Two year", or "Partner" for a yes."""
    name = "Outcome" if _is_bare_outcome(study, column) else label(study, column)
    return name if not level or is_yes(study, column, level) else f"{name.rstrip('?:')}: {level}"


def level_phrase(study: StudyView, column: str, level: str, *, is_brief: bool = False) -> str:
    """Inside a sentence: "two year contract". In brief, an option of a multiple choice stands alone."""
    own, subject = study.clusters.profiles.label(column), quoted(study, column)
    if is_brief and own.option:
        subject = _in_sentence(own.option)
    if (says_yes := is_yes(study, column, level)) is not None:
        subject = re.sub("^has ", "", subject)
        is_state = own.is_question or own.option or _STATE.fullmatch(subject)
        return ("" if says_yes else "not " if is_state else "no ") + subject.removeprefix("is ")
    if not re.search(r"[^\W\d]{3}", own.text):
        return f"{subject} is {level}"
    if own.is_question:
        return f"{subject}: {level}"
    if re.search(r"\d", level) or len(level) == 1:
        return f"{subject} {level}"
    speaks_for_itself = _NAMED_BY_LEVEL.fullmatch(words(own.text)) and not re.match("unk|oth", fold(level))
    if speaks_for_itself or f" {words(own.text)} " in f" {words(level)} " or fold(level).startswith("no "):
        return _in_sentence(level)
    return f"{_in_sentence(level)} {subject}"


def those_with(study: StudyView, column: str, level: str) -> str:
    """To follow "57% of": "those who churn", or "those with two year contract"."""
    subject, says_yes = quoted(study, column), is_yes(study, column, level)
    own = study.clusters.profiles.label(column)
    if _is_bare_outcome(study, column):
        return f"those with the outcome “{level}”"
    if says_yes and subject in _DEEDS:
        return f"those who {_DEEDS[subject]}"
    if says_yes and own.option:
        return f"those who choose “{own.option}”"
    if own.is_question:
        given = f"answer “{level}”" if says_yes is None else f"say {'yes' if says_yes else 'no'}"
        return f"those who {given} to {subject}"
    return (
        f"those with {level_phrase(study, column, level)}"
        if says_yes
        else f"those whose {subject} is {level}"
    )


def _in_sentence(level: str) -> str:
    """ "Fiber optic" has a capital only for coming first. "Biscoe" and "New York" may be names."""
    level = re.sub(r"(?<=[a-z]{2})_(?=[A-Za-z]{2})", " ", level)
    return level[0].lower() + level[1:] if re.fullmatch(r"[A-Z][a-z]+([ -][a-z]+)+", level) else level


def name_of_traits(study: StudyView, code: int, traits: list[Trait], endings: dict[Trait, str]) -> str:
    """Such as "High income and spend, two year contract". A trait with an ending stands on its own."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for trait in traits:
        shape, ending = shape_phrase(study, code, trait), endings.get(trait, "")
        lead, subject = ("", shape) if shape else _worded(study, trait)
        if subject not in (group := groups[lead, ending if lead else subject]):
            group.append(subject + ending)
    return starting(", ".join(f"{lead} {_listed(each)}".lstrip() for (lead, _), each in groups.items()))


def _listed(subjects: list[str]) -> str:
    """Words that all start or end with are said once: "amount of meat and fish products"."""
    start = re.match(r"(\w+ of|total|mean) ", subjects[0])
    if start and all(subject.startswith(start[0]) for subject in subjects):
        return start[0] + _listed([subject.removeprefix(start[0]) for subject in subjects])
    *firsts, last = sorted(subjects, key=lambda subject: " of " in subject)
    end = re.fullmatch(r"[a-z]+( [a-z]+)", last)
    if end and all(re.fullmatch(f"[a-z]+{end[1]}", subject) for subject in firsts):
        firsts = [subject.removesuffix(end[1]) for subject in firsts]
    return listing([*firsts, last])


def _worded(study: StudyView, trait: Trait) -> tuple[str, str]:
    """The words that several traits may share, and the rest."""
    column, own = trait.column, study.clusters.profiles.label(trait.column)
    subject = quoted(study, column, with_unit=False)
    if trait.kind == "level":
        how_often = "" if trait.value >= _NEARLY_ALL else "mostly" if trait.is_typical else "more often"
        return how_often, level_phrase(study, column, trait.level, is_brief=True)
    if trait.kind == "around":
        return "", f"{subject} around {in_unit(study, column, answer(study, column, trait.value))}"
    if own.text.endswith(OF_LINES):
        subject = f"share of {own.text.removesuffix(OF_LINES)}"
    on = " on" if own.is_question else ""
    if trait.is_spread:
        return ("mid-range" if trait.kind == "middle" else "widely spread") + on, subject
    side = int((trait.kind == "low") != is_reversed(study, column))
    is_compared = trait.than is not None or trait.degree == "slightly" or not trait.is_typical
    lead, subject = _idiom(study, trait, subject, side, is_compared) or (
        (_COMPARED if is_compared else _PLAIN)[side] + on,
        subject,
    )
    degree = trait.degree if trait.is_typical else "sometimes"
    return (f"{degree} {lead}".strip(), subject) if lead else ("", f"{degree} {subject}".strip())


def _idiom(
    study: StudyView, trait: Trait, subject: str, side: int, is_compared: bool
) -> tuple[str, str] | None:
    """Where "high" and "low" are not what people say. `side` is 0 for high, and 1 for low."""
    scale, numbers = study.data.scales.get(trait.column), study.clusters.profiles.numbers(trait.column)
    if re.fullmatch("age( group| band| range)?", subject):
        return "", (("old", "young") if trait.degree == "very" else ("older", "younger"))[side]
    if scale:
        ends = (scale.points[-2:], scale.points[:2])[trait.kind == "low"]
        if is_compared or trait.degree or not scale.top or not ends[0] <= trait.value <= ends[-1]:
            return None
        if habit := re.fullmatch("“How often you (.+)”", subject):
            return ("often", "rarely")[side], habit[1]
        found = (leads for key, leads in _BY_ANSWERS.items() if re.search(key, fold(" ".join(scale.levels))))
        leads = next(found, None)
        is_thing = leads == _BY_ANSWERS["important"] and not re.search(r"\?|\b(I|[Ii]mportant)\b", subject)
        return leads and (leads[side], in_lower_case(subject.strip("“”")) if is_thing else subject)
    if numbers.could_be_years and "year" in words(subject):
        return (("later", "earlier") if is_compared else ("late", "early"))[side], subject
    if event := re.fullmatch(r"(?:days|weeks|months|years|time) since (.+)", subject):
        leads = ("longer since", "more recent") if is_compared else ("long since", "recent")
        return leads[side], event[1]
    if side and trait.value == numbers.ordered[0] == 0 and not (is_compared or trait.degree):
        return "no", re.sub("^(number|amount|share) of ", "", subject)
    is_small = numbers.ordered[0] >= 0 and numbers.quartiles[-1, 1] <= _LARGEST_COUNT
    is_plural = re.fullmatch(r"[a-z ]*([^isu]s|children)", subject) and " of " not in subject
    is_count = is_plural and is_small and not (numbers.ordered % 1).any()
    if not (is_count or re.match("(number of|hours|days|weeks|months|years) ", subject)):
        return None
    leads = ("more", "fewer") if is_compared else ("many", "few")
    return leads[side], subject.removeprefix("number of ")
