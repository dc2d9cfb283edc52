"""Exports of Qualtrics and SurveyMonkey: their rows of names, and the columns that are not answers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_RESPONDENT = {"responseid", "respondentid"}
_QUALTRICS = (
    "startdate|enddate|status|responsetype|ipaddress|progress|duration(inseconds)?|finished|recordeddate"
    "|response(id|set)|recipient(lastname|firstname|email)|external(data)?reference|emailaddress"
    "|location(latitude|longitude|accuracy)|distributionchannel|userlanguage|lastmodifieddate"
    "|q(recaptcha|relevantid|totalduration|ballotbox|duplicate|straightlining|unanswered|terminate)[a-z]*"
    "|qdatapolicyviolations|qurl|qlanguage"
)
_SURVEYMONKEY = "respondentid|collector(id|nm)|date(created|modified)|(first|last)name|custom(data)?[0-9]*"
_BOOKKEEPING = re.compile(f"{_QUALTRICS}|{_SURVEYMONKEY}")
# Page timers, the browser's details, and the order in which choices were shown.
_PER_QUESTION = re.compile(
    r".*_(First[ _]Click|Last[ _]Click|Page[ _]Submit|Click[ _]Count"
    r"|Browser|Version|Operating[ _]System|Resolution|DO|DO_.*)"
)
# Among these, a few show that a survey tool wrote the table. Dates, names and a status are found anywhere.
_TELLING = re.compile(
    "response(id|set)|respondentid|collector(id|nm)|ipaddress|recordeddate|durationinseconds"
    "|distributionchannel|userlanguage|location(latitude|longitude)|recipient[a-z]+"
)
_WHOLE_QUESTION = ("Response", "Open-Ended Response")


@dataclass(frozen=True)
class SurveyHeader:
    """`height` is the number of rows that it takes."""

    names: list[str]
    labels: list[str]
    height: int


def survey_header(rows: list[list[str]]) -> SurveyHeader | None:
    """The header that a survey tool wrote in these first rows, if one did."""
    if len(rows) < 3:
        return None
    first, second, third = rows[:3]
    if _is_import_ids(second):
        return SurveyHeader(first, [], 2)
    if _is_import_ids(third):
        return SurveyHeader(first, second, 3)
    if sum(map(_is_telling, second)) > 1 or bookkeeping(first) and any(map(_is_telling, second)):
        if first[0] == "V1":  # older exports number the tool's own columns, and name them below
            pairs = zip(first, second, strict=True)
            return SurveyHeader(
                [text if re.fullmatch(r"V\d+", name) else name for name, text in pairs], second, 2
            )
        if all(first):
            return SurveyHeader(first, second, 2)
    if _holds_choices(first, second, third):
        return SurveyHeader(_question_and_choice(first, second), [], 2)
    return None


def bookkeeping(names: Iterable[str]) -> list[str]:
    """The columns that a survey tool fills in by itself. None in any other table."""
    names = list(names)
    if sum(map(_is_telling, names)) < 2:
        return []
    return [name for name in names if _BOOKKEEPING.fullmatch(_key(name)) or _PER_QUESTION.fullmatch(name)]


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _is_telling(name: str) -> bool:
    return bool(_TELLING.fullmatch(_key(name)))


def _is_import_ids(row: list[str]) -> bool:
    return any(re.match(r"""\{["']ImportId["']""", cell) for cell in row)


def _holds_choices(first: list[str], second: list[str], third: list[str]) -> bool:
    """SurveyMonkey names a question once, and below that each of its choices, or just "Response"."""
    if not first[0] or not any(second):
        return False
    whole = [place for place, cell in enumerate(second) if cell in _WHOLE_QUESTION and first[place]]
    if _key(first[0]) in _RESPONDENT and not second[0] and third[0]:
        return bool(whole) or any(choice and not name for name, choice in zip(first, second, strict=True))
    return len(whole) > 1 and not any(third[place] in _WHOLE_QUESTION for place in whole)


def _question_and_choice(questions: list[str], choices: list[str]) -> list[str]:
    names, question = [], ""
    for given, choice in zip(questions, choices, strict=True):
        question = given or question
        names.append(
            given if not choice else question if choice in _WHOLE_QUESTION else f"{question} - {choice}"
        )
    return names
