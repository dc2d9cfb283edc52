"""Exports of Qualtrics, SurveyMonkey and LimeSurvey: their rows of names, and what in them is no answer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterreport.values.numbers import like
from clusterreport.values.variables import as_text


@dataclass(frozen=True)
class _Layout:
    """Patterns for a tool's column names, in lower case and without spaces or punctuation."""

    marks: str  # an export has at least one of these,
    fewest: int  # and this many of them and the usual ones
    usual: str
    per_question: str = ""  # for the names as they are

    def own_columns(self, names: list[str]) -> list[str]:
        """None unless the table has this layout."""
        if not any(map(re.compile(self.marks).fullmatch, map(_key, names))):
            return []
        own = [name for name in names if re.fullmatch(f"{self.marks}|{self.usual}", _key(name))]
        if len(own) < self.fewest:
            return []
        return [name for name in names if name in own or re.fullmatch(self.per_question, name)]


_QUALTRICS = _Layout(
    marks="responseid|recordeddate",
    fewest=5,
    usual="startdate|enddate|status|responsetype|ipaddress|progress|durationinseconds|finished|responseset"
    "|recipient(lastname|firstname|email)|external(data)?reference|emailaddress"
    "|location(latitude|longitude|accuracy)|distributionchannel|userlanguage|lastmodifieddate"
    "|q(recaptcha|relevantid|totalduration|ballotbox|duplicate|straightlining|unanswered|terminate)[a-z]*"
    "|qdatapolicyviolations|qurl|qlanguage",
    # Page timers, the browser's details, and the order in which choices were shown.
    per_question=r".*_(First[ _]Click|Last[ _]Click|Page[ _]Submit|Click[ _]Count"
    r"|Browser|Version|Operating[ _]System|Resolution|DO|DO_.*)",
)
_SURVEYMONKEY = _Layout(
    marks="collector(id|nm)",
    fewest=3,
    usual="respondentid|(start|end)date|date(created|modified)|(ip|email)address|(first|last)name"
    "|custom(data)?[0-9]*",
)
_LIMESURVEY = _Layout(
    marks="startlanguage",
    fewest=4,
    usual="id|responseid|submitdate|datesubmitted|lastpage|seed|token|startdate|datestarted|datestamp"
    "|datelastaction|ipaddr(ess)?|refurl|referrerurl|interviewtime|totaltime|grouptime.+|questiontime.+",
    per_question=r"\w*\dTime",
)
# The statuses of Qualtrics that mark a preview, a test or spam, as words and as codes.
_NO_RESPONSE = r"(?i)preview|test|spam|^(1|2|8|9|12|17|40)(\.0)?$"
_WHOLE_QUESTION = ("Response", "Open-Ended Response")


class SurveyHeader(NamedTuple):
    names: list[str]
    labels: list[str]
    height: int  # the number of rows that it takes


def survey_header(rows: list[list[str]]) -> SurveyHeader | None:
    """The header that a survey tool wrote in these first rows, if one did."""
    if len(rows) < 3:
        return None
    first, second, third = rows[:3]
    if _is_import_ids(second):
        return SurveyHeader(first, [], 2)
    if _is_import_ids(third):
        return SurveyHeader(first, second, 3)
    if _QUALTRICS.own_columns(second) and first[0] == "V1":  # older exports number the tool's own columns
        pairs = zip(first, second, strict=True)
        names = [text if re.fullmatch(r"V\d+", name) else name for name, text in pairs]
        return SurveyHeader(names, second, 2)
    if _QUALTRICS.own_columns(second) and all(first):
        return SurveyHeader(first, second, 2)
    if _holds_choices(first, second, third):
        return SurveyHeader(_question_and_choice(first, second), [], 2)
    return None


def bookkeeping(names: Iterable[str]) -> list[str]:
    """The columns that a survey tool fills in by itself. None in any other table."""
    names = list(names)
    return _QUALTRICS.own_columns(names) or _SURVEYMONKEY.own_columns(names) or _LIMESURVEY.own_columns(names)


def previews_and_spam(frame: pd.DataFrame) -> tuple[str, np.ndarray]:
    """In a Qualtrics export, the column of statuses and the rows that it marks as no real response."""
    for name in _QUALTRICS.own_columns(list(frame.columns)):
        if _key(name) in ("status", "responsetype"):
            return name, like(as_text(frame[name]), _NO_RESPONSE)
    return "", np.zeros(len(frame), dtype=bool)


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def _is_import_ids(row: list[str]) -> bool:
    return any(re.match(r"""\{["']ImportId["']""", cell) for cell in row)


def _holds_choices(first: list[str], second: list[str], third: list[str]) -> bool:
    """SurveyMonkey names a question once, and below that each of its choices, or just "Response"."""
    if not first[0] or not any(second):
        return False
    whole = [place for place, cell in enumerate(second) if cell in _WHOLE_QUESTION and first[place]]
    if _key(first[0]) in ("responseid", "respondentid") and not second[0] and third[0]:
        return bool(whole) or any(choice and not name for name, choice in zip(first, second, strict=True))
    return len(whole) > 1 and not any(third[place] in _WHOLE_QUESTION for place in whole)


def _question_and_choice(questions: list[str], choices: list[str]) -> list[str]:
    names, question = [], ""
    for given, choice in zip(questions, choices, strict=True):
        question = given or question
        if choice in _WHOLE_QUESTION:
            names.append(question)
        else:
            names.append(f"{question} - {choice}" if choice else given)
    return names
