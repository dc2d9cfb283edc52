"""What a report calls each column: its name or question, cut to what a reader needs."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from clusterreport.errors import InputError, unknown_name
from clusterreport.values.names import find, fold, matching, words
from clusterreport.values.units import SYMBOLS, unit_named

OF_LINES = " (% of lines)"  # ends the name of a category's share in a roll-up
_LONGEST = 80  # letters
_FEWEST_WORDS_OF_A_STEM = 4
_LONGEST_NOUN = 4  # words
_ABBREVIATIONS = {"amt": "amount", "avg": "average", "mnt": "amount", "qty": "quantity", "tot": "total"}
_ABBREVIATIONS |= {"prods": "products"}
_LEADS = {"num": "number of", "nbr": "number of", "mnt": "amount of"}
_WORD_BREAK = re.compile(
    r"_+|(?<=[^\W\d]{2})\.+(?=\w)|(?<=[a-z])(?=[A-Z][a-z]{2})|(?<=[A-Z][a-z])(?=[A-Z][a-z])"
    r"|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[A-Za-z][a-z]{2})(?=\d+$)"
)
_NUMBERING = re.compile(
    r"^(?:(?:Q|Question ?)\d+[a-z]?(?:[._]\d+)*(?:[.):]| [-–:]|(?= .*\?|(?: \S+){4}))"
    r"|\(?\d{1,3}[a-z]?(?:\.\d+)*[.)]|\d+\.\d+(?= .*\?))"
    r" +(?=[^\W\d]|[“\"¿])",
    re.IGNORECASE,
)
_RANGE = r"\d+(?: ?\([^()]*\))? ?(?:to|-|–) ?\d+(?: ?\([^()]*\))?"
_ASKING = r"(?:please )?(?:select|tick|check|choose|mark|pick) (?:all|any|one|only|up to|at most|as many)\b"
_INSTRUCTIONS = re.compile(
    rf"(?:\b(?:on|using) a scale (?:of|from) {_RANGE}|\bon an? {_RANGE} scale|^from {_RANGE}(?=,))"
    r"(?:,? (?:where|with) \d+ .*?\b\d+ [^,?.]*)?[,:]?"
    rf"|[(\[](?:{_ASKING}|(?:where )?\d+ ?(?:=|is |being )|optional\b|required\b|multiple (?:answer|choice))"
    r"[^()\[\]]*[)\]]"
    rf"|(?<=[?.]) (?:{_ASKING}|(?:please )?rate (?:from|on)\b|\d+ ?= )[^?]*$"
    rf"|(?<=\?) \({_RANGE}\)| - Selected Choice| \*$",
    re.IGNORECASE,
)
_GRIDS = [
    re.compile(each) for each in (r"(.+?) ?\[(.+)\]", r"(.+?) [-–] (.+)", r"(.+?(?:[?:…]|\.\.\.)) (.+)")
]
# The frames of English questions, and what is left without them.
_FRAMES = {
    r"what(?: is|'s|’s| are) your (.+)": r"\1",
    r"how old are you": "age",
    r"how many (\w+) do you have": r"number of \1",
    r"how many (\w+(?: \w+)?) (?:do|did) (you .+)": r"number of \1 \2",
    r"how much (?:money )?(?:do|did) you (?:\w+ly )?spend\b(.*)": r"spend\1",
    r"(?:which|what)(?: \w+){0,4} best describes your (.+)": r"\1",
    r"which of (?:these|the following) (\w+(?: \w+)?) do (you .+)": r"\1 \2",
    r"which (?!of )(\w+(?: \w+)?) are you [io]n": r"\1",
    r"(?:which|what) (?!of )(\w+(?: \w+)?) do (you .+)": r"\1 \2",
    r"(when|where|why|how often) do (you .+)": r"\1 \2",
    r"how (?!often|much|many|long|far|well)(\w+(?: \w+)?) are you (.+)": r"\1 \2",
    r"how (\w+ly \w+) are you": r"\1",
    r"(?:please rate|how (?:would|do) you rate) (?:the |your )?(.+)": r"\1",
    r"(?:do you|have you|are you|would you be) (\S+ .+)": r"\1",
}
_HEDGE = re.compile(
    r"^(?:about|approximately|roughly|overall|in general|on average),? (?=how |wh)", re.IGNORECASE
)
_MEASURE = re.compile(
    r"(amount|average|days|mean|median|months|number|share|spend|time|total|years) ", re.IGNORECASE
)
_SAYS_LITTLE = {"about", "below", "extent", "following", "indicate", "please", "these", "thinking", "which"}


@dataclass(frozen=True)
class ColumnLabel:
    """`str` gives it as a table's heading: with its unit, unless that is a symbol, which figures carry."""

    text: str
    unit: str = ""
    is_question: bool = False  # or a statement, or an item of a grid; a sentence quotes it
    option: str = ""  # of a multiple choice

    @property
    def with_unit(self) -> str:
        return f"{self.text} ({self.unit})" if self.unit and not self.text.endswith(OF_LINES) else self.text

    def __str__(self) -> str:
        return self.text if self.unit in SYMBOLS else self.with_unit


def column_labels(
    texts: Mapping[str, str],
    units: Mapping[str, str],
    parts: Mapping[str, str],
    rename: Mapping[str, str],
    unused: Collection[str] = (),
) -> dict[str, ColumnLabel]:
    """A distinct label for each column.

    Parameters
    ----------
    texts, units : mapping
        By column, its question or else its name, and the unit that its cells had.
    parts : mapping
        For each column that is made from another and named after it, such as an option, that other.
    rename : mapping
        The user's own labels, by a column's name, its automatic label or a glob.
    unused : collection
        Other columns that `rename` may name.
    """
    stems = Counter(stem for text in texts.values() for stem in {stem for stem, _ in _as_item(text)})
    # In item_a to item_g, the last is not in grams.
    series = Counter(text[:-1] for text in texts.values())
    choices = {
        name: [*_shortenings(text, units.get(name, ""), stems, series), *_last_resorts(name, text)]
        for name, text in texts.items()
    }
    labels = _distinct(choices)
    automatic = labels | _of_parts(labels, parts)
    given = {}
    for key, text in rename.items():
        for name in _meant(key, automatic, unused):
            own = _split_unit(text)
            given[name] = replace(automatic[name], text=own.text, option="")
            given[name] = replace(given[name], unit=own.unit or given[name].unit)
    labels |= _of_parts(labels | given, parts) | given
    for alike in _namesakes(labels):
        if not given.keys().isdisjoint(alike):
            raise InputError(
                f"With --rename, both '{alike[0]}' and '{alike[1]}' would be called "
                f"'{labels[alike[0]]}'. Give each its own label."
            )
        labels |= {name: ColumnLabel(name) for name in alike}
    return labels


def is_reworded(name: str, label: ColumnLabel) -> bool:
    """Whether a reader needs to be told which column the label stands for."""
    return words(name).replace(" ", "") not in (
        words(each).replace(" ", "") for each in (label.text, str(label))
    )


def is_abridged(text: str, label: str) -> bool:
    """Whether the label lacks words of the text, other than its number."""
    return len(_NUMBERING.sub("", text).split()) > len(label.split())


def _meant(key: str, labels: Mapping[str, ColumnLabel], unused: Collection[str]) -> list[str]:
    names = [*labels, *unused]
    by_label = [name for name, label in labels.items() if fold(key) in (fold(str(label)), fold(label.text))]
    found = by_label if by_label and not find(key, names) else matching([key], names, strict=False)
    if not found:
        raise unknown_name("column", key, [str(labels[name]) if " " in name else name for name in labels])
    return [name for name in found if name in labels]


def _of_parts(labels: Mapping[str, ColumnLabel], parts: Mapping[str, str]) -> dict[str, ColumnLabel]:
    found = {}
    for name, whole in parts.items():
        rest = name.removeprefix(whole)
        option = rest.removeprefix(": ") if rest.startswith(": ") else ""
        found[name] = ColumnLabel(labels[whole].text.rstrip("?:") + rest, option=option)
    return found


def _distinct(choices: dict[str, list[ColumnLabel]]) -> dict[str, ColumnLabel]:
    """Each column's first choice that no other has. The last choices differ, if only in letter case."""
    while True:
        labels = {name: own[0] for name, own in choices.items()}
        clashing = [name for alike in _namesakes(labels) for name in alike if len(choices[name]) > 1]
        if not clashing:
            return labels
        for name in clashing:
            del choices[name][0]


def _namesakes(labels: Mapping[str, ColumnLabel]) -> list[list[str]]:
    by_text = defaultdict(list)
    for name, label in labels.items():
        by_text[fold(str(label))].append(name)
    return [names for names in by_text.values() if len(names) > 1]


def _shortenings(text: str, unit: str, stems: Counter[str], series: Counter[str]) -> Iterator[ColumnLabel]:
    """From the shortest to the whole text."""
    if " " not in text:
        spaced = _spaced(text)
        start, _, last = spaced.rpartition(" ")
        named = unit_named(last) if start and (len(last) > 1 or series[text[:-1]] == 1) else ""
        if named and unit in ("", named) and not start.endswith((" per", " of")):
            yield ColumnLabel(start.removesuffix(" in"), named)
        yield _split_unit(spaced, unit)
    elif grid := next(((stem, item) for stem, item in _as_item(text) if stems[stem] > 1), None):
        stem, item = _without_clutter(grid[0]), _without_clutter(grid[1]).rstrip(".")
        yield ColumnLabel(_cut(item), unit, is_question=True)
        keywords = [word for word in re.findall(r"\w{5,}", stem.lower()) if word not in _SAYS_LITTLE]
        yield from (ColumnLabel(f"{_cut(item)} ({word})", unit, is_question=True) for word in keywords[:4])
    else:
        summary = re.fullmatch(r"(Total|Mean) (\w+)(.*)", text)  # of a roll-up
        plain = _summary(*summary.groups()) if summary else _without_clutter(text)
        short = _split_unit(_without_frame(plain), unit)
        is_short = len(short.text.split()) <= _LONGEST_NOUN or _MEASURE.match(short.text)
        is_noun = is_short and not re.search(r"\b(you|is|are|was)\b|^I |\?", short.text)
        asks_for_a_thing = re.match("wh|how (old|many|much)", _HEDGE.sub("", plain), re.IGNORECASE)
        is_asked = plain.endswith((".", "?")) and not asks_for_a_thing
        is_question = is_asked or not (is_noun or short.unit or plain.endswith(")") or plain.istitle())
        yield replace(short, text=_cut(short.text.removesuffix(".")), is_question=is_question)
        yield ColumnLabel(plain, unit, is_question)
    yield ColumnLabel(text, is_question=len(text.split()) > _LONGEST_NOUN)


def _summary(kind: str, first: str, rest: str) -> str:
    """ "Total Sales" as "Total sales". In a longer name, a capital may be a name's."""
    what = _spaced(first)
    return f"{kind} {what.lower() if not rest and re.fullmatch('[A-Z][a-z]{2}[a-z ]*', what) else what}{rest}"


def _last_resorts(name: str, text: str) -> list[ColumnLabel]:
    return [ColumnLabel(f"{name}: {_cut(text)}", is_question=True)] * (name != text) + [ColumnLabel(name)]


def _spaced(name: str) -> str:
    """ "MonthlyCharges" as "Monthly charges". A code such as Q12_3, NaCl or HbA1c stays as it is."""
    if not re.search(r"[a-z]{3}|[A-Z]{4}_[A-Z]{3}|[A-Z][a-z]{2}", name):
        return name
    first, *rest = [word for word in _WORD_BREAK.split(name) if word]
    if not rest:
        return name
    rest = [word.lower() if re.fullmatch("[A-Z][a-z]+", word) else word for word in rest]
    if rest == ["birth"] and first.lower() in ("year", "date", "month", "place", "country"):
        rest = ["of", "birth"]
    is_counted = rest[0].isalpha() and rest[0] != "of"
    lead = (_LEADS if is_counted else {}).get(first.lower()) or _ABBREVIATIONS.get(first.lower(), first)
    lead = lead[0].upper() + lead[1:] if first[0].isupper() else lead
    return " ".join([lead, *(_ABBREVIATIONS.get(word, word) for word in rest)])


def _split_unit(text: str, unit: str = "") -> ColumnLabel:
    """A unit in closing brackets is told from any other remark there."""
    if text.endswith(OF_LINES):
        return ColumnLabel(text, "%")
    found = re.fullmatch(r"(.+?) ?[(\[](?:in )?([^()\[\]]+)[)\]]\??", text)
    named = unit_named(found[2], in_brackets=True) or (unit if found[2] == unit else "") if found else ""
    return (
        ColumnLabel(found[1], named) if found and named and unit in ("", named) else ColumnLabel(text, unit)
    )


def _as_item(text: str) -> Iterator[tuple[str, str]]:
    """The ways in which a text could be a grid's stem and one of its items."""
    for pattern in _GRIDS if " " in text else []:
        if found := pattern.fullmatch(text):
            stem, item = _NUMBERING.sub("", found[1]), found[2]
            is_stem = "?" in stem or len(stem.split()) >= _FEWEST_WORDS_OF_A_STEM
            is_item = re.search(r"[^\W\d]{2}", _INSTRUCTIONS.sub("", f"? {item}")) and item[0] != "("
            if is_stem and is_item and not unit_named(item, in_brackets=True):
                yield stem, item


def _without_clutter(text: str) -> str:
    plain = " ".join(_INSTRUCTIONS.sub("", _NUMBERING.sub("", text)).split()).strip(" ,:")
    plain = re.sub(r",? (?=[?.]$)", "", plain)
    if not re.search(r"[^\W\d]", plain):
        return text
    return plain if text.startswith(plain[:2]) or not plain.split()[0].islower() else _capital(plain)


def _without_frame(question: str) -> str:
    """Any remark in brackets after the question mark stays."""
    asked, remark = re.split(r"\?(?= \([^()?]+\)$)|$", question, maxsplit=1)
    for frame, rest in _FRAMES.items():
        if found := re.fullmatch(frame, _HEDGE.sub("", asked).rstrip("?."), re.IGNORECASE):
            return question if "?" in found[0] else _capital(found.expand(rest)) + remark
    return question


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _cut(text: str) -> str:
    """A long text keeps its end, where the items of one battery differ."""
    if len(text) <= _LONGEST:
        return text
    start, end = text[: _LONGEST // 3], text[-2 * _LONGEST // 3 :]
    return f"{start.rsplit(' ', 1)[0]} … {end.split(' ', 1)[-1]}"
