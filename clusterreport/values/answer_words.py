"""What the answers of the common English scales mean."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from clusterreport.values.names import fold
from clusterreport.values.numbers import BLANKS

_OFF_SCALE = re.compile(
    r"(i |im |i am |id |i would )?((dont|do not) (know|remember|recall|use( it| this)?)|dk|not sure|unsure"
    r"|(cant|cannot|can not|hard to|unable to) (say|choose|tell|judge|rate|answer|remember)|no idea"
    r"|(have )?no (opinion|answer|response|experience|basis to judge)|not (applicable|asked|answered|stated)"
    r"|(does not|doesnt) apply|(did not|didnt|have not|havent|never) (use|used|try|tried|answer)( it| this)?"
    r"|(prefer|rather) not( to)? (say|answer)|refused|refusal|declined|skipped|inapplicable|missing|unknown"
    r"|na|n a)"
)
_MIDDLE = re.compile(r"neutral|undecided|indifferent|uncertain|neither( .*)?|(about )?the same|no change")
# A scale's favourable words, and their opposites.
_POLES = {
    "agree": "disagree",
    "satisfied": "dissatisfied|unsatisfied",
    "easy": "difficult|hard",
    "positive": "negative",
    "support|favou?r": "oppose",
    "approve": "disapprove",
    "like": "dislike",
    "true": "false|untrue",
    "better": "worse",
    "well": "badly|poorly",
    "useful": "useless",
    "interested": "uninterested|disinterested",
    "relevant": "irrelevant",
    **{word: f"in{word}" for word in ("accurate", "appropriate", "convenient", "effective")},
    **{
        word: f"un{word}"
        for word in (
            *("acceptable", "appealing", "aware", "clear", "comfortable", "concerned", "confident"),
            *("familiar", "favou?rable", "friendly", "happy", "helpful", "important", "likely", "safe"),
            *("valuable", "willing", "worried"),
        )
    },
}
_DEGREES = {
    "slightly|a little|a bit|mildly": 1,
    "somewhat|tend to|partly|partially|rather": 2,
    "moderately|fairly|mostly": 3,
    "": 4,
    "quite": 5,
    "very|strongly|highly|much|a lot": 6,
    "extremely|very strongly|very much|a great deal": 7,
    "completely|totally|absolutely|entirely|definitely|fully": 8,
}
_DENIALS = {"not (very|so|too|that|really|particularly)": -2, "not": -4, "not at all": -9}
# Scales of fixed phrases, lowest first, with 0 for the middle one.
_LADDERS: dict[str, dict[str, float]] = {
    "frequency": {
        "never|none of the time": -5,
        "almost never|hardly ever|very rarely": -4,
        "rarely|seldom|not often|infrequently|a little of the time": -3,
        "occasionally|once in a while": -1,
        "sometimes|some of the time": 0,
        "about half (of )?the time": 0.5,
        "(fairly |quite )?often|frequently|regularly": 1,
        "usually|most of the time|mostly": 2,
        "very (often|frequently)": 3,
        "(almost|nearly) always": 4,
        "always|all (of )?the time": 5,
    },
    "period": {
        "never": -6,
        "rarely|less (often|frequently)|less than (once a year|yearly)": -5,
        "yearly|annually|once a year": -4,
        "(a few|several|2 3) times a year|every few months|quarterly": -3,
        "less (often )?than (once a month|monthly)": -2,
        "monthly|(about )?once a month": -1,
        "(a few|several|2 3) times a month|once or twice a month|fortnightly|less than once a week": 0,
        "weekly|(about )?once a week": 1,
        "(a few|several|2 3) times a week|once or twice a week": 2,
        "4 6 times a week|most days|almost (daily|every day)": 3,
        "daily|every ?day|once a day": 4,
        "(a few|several|many) times a day|more than once a day": 5,
    },
    "quality": {
        "terrible|awful|extremely (poor|bad)": -5,
        "very (poor|bad)": -4,
        "poor|bad": -3,
        "below average|(somewhat|fairly) (poor|bad)": -2,
        "fair": -1,
        "average|ok|okay|acceptable|adequate|satisfactory|neutral|neither .*": 0,
        "above average|(somewhat|fairly) good": 1,
        "good": 2,
        "very good": 3,
        "excellent|extremely good": 4,
        "outstanding|exceptional": 5,
    },
    "extent": {
        "not at all|none( at all)?": -4,
        "very little|not (very )?much|not (very|really)": -3,
        "a little( bit)?|slightly": -2,
        "somewhat|some|to some extent": -1,
        "moderately|a (moderate|fair) amount|fairly": 0,
        "quite( a (bit|lot))?|mostly": 1,
        "a lot|very|much": 2,
        "very much|a great deal|to a great extent": 3,
        "extremely|completely": 4,
    },
    "certainty": {
        "definitely (not|no|(would|will) not( \\w+)?)": -2,
        "probably (not|no|(would|will) not( \\w+)?)": -1,
        "maybe|possibly|(might or might|may or may) not( \\w+)?": 0,
        "probably( yes| (would|will)( (?!not)\\w+)?)?": 1,
        "definitely( yes| (would|will)( (?!not)\\w+)?)?": 2,
    },
    "height": {"very low": -2, "low": -1, "medium|moderate|average": 0, "high": 1, "very high": 2},
}
_SYNONYMS = {
    "of little importance": "slightly important",
    "of average importance": "moderately important",
    "essential": "completely important",
    "absolutely essential": "completely important",
}
_NUMBER_FIRST = re.compile(r"\(?(?P<number>[-+]?\d{1,2})\)?(\s*[-–=:.]\s*|\s+)\(?(?P<words>[^\W\d].*?)\)?")
_NUMBER_LAST = re.compile(r"(?P<words>[^\W\d].*?)[\s=:(]+([-–]\s+)?(?P<number>[-+]?\d{1,2})\)?")


def _plain(answer: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['’`]", "", fold(answer))))


def is_off_scale(answer: str) -> bool:
    """Whether it is "Don't know" or its like, or several such: "Not sure / No opinion"."""
    parts = re.split(r"\s*(?:[/,]|\bor\b)\s*", re.sub(r"\bn/a\b", "na", fold(answer)))
    return bool(answer) and (fold(answer) in BLANKS or all(_OFF_SCALE.fullmatch(_plain(p)) for p in parts))


def number_and_words(answer: str) -> tuple[float | None, str]:
    """The two parts of "1 - Strongly disagree" or "Poor (1)". An answer may have only one of them."""
    if re.fullmatch(r"[-+]?\d+(\.\d+)?", answer):
        return float(answer), ""
    found = _NUMBER_FIRST.fullmatch(answer) or _NUMBER_LAST.fullmatch(answer)
    return (float(found["number"]), found["words"]) if found else (None, answer)


@lru_cache(maxsize=4096)
def _meanings(answer: str) -> dict[str, float]:
    """Its strength on each scale that has it."""
    text = _SYNONYMS.get(_plain(answer), _plain(answer))
    found: dict[str, float] = dict.fromkeys(_POLES, 0) if _MIDDLE.fullmatch(text) else {}
    for favourable, opposite in _POLES.items():
        for pole, sign, degrees in ((favourable, 1, _DEGREES | _DENIALS), (opposite, -1, _DEGREES)):
            if parts := re.fullmatch(rf"(.*?)\b(?:{pole})\b(.*)", text):
                rest = " ".join(f"{parts[1]} {parts[2]}".split())
                if (degree := _step(degrees, rest)) is not None:
                    found[favourable] = sign * degree
    for scale, steps in _LADDERS.items():
        if (strength := _step(steps, text)) is not None:
            found[scale] = strength
    return found


def _step(steps: Mapping[str, float], text: str) -> float | None:
    return next((strength for words, strength in steps.items() if re.fullmatch(words, text)), None)


def strengths(answers: Iterable[str]) -> dict[str, float]:
    """How favourable each is, with 0 in the middle. Empty unless all belong to one common scale."""
    answers, scales = list(answers), [*_POLES, *_LADDERS]
    for answer in answers:
        if not (scales := [scale for scale in scales if scale in _meanings(answer)]):
            return {}
    return {answer: _meanings(answer)[scales[0]] for answer in answers}
