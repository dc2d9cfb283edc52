"""Cells that list several choices: "Bus;Train", "[Action, War]" or "1,3"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

import pyarrow as pa

from clusterreport.values.numbers import first_values, like

# Each separator, and how to split at it. Survey tools put no space after their own commas.
_SPLITS = ((";", ";"), ("|", r"\|"), ("\n", "\n"), (",", r",(?! )"), (",", ","))
MARKS = " \t\r\u00a0[]{}()'\""  # which tell no option from another
_WITHOUT_MARKS = str.maketrans("", "", MARKS)
_BETWEEN_QUOTES = re.compile(r"""(?<=['"])\s+(?=['"])""")  # NumPy prints a list without commas
_NUMBER = re.compile(r"[-+]?[\d.]+")
_MOST_CODES = 99
_LEAST_LISTS = 0.02  # of the cells
_LEAST_COMMON = 0.6  # of all mentions, the share that are of options which recur
_MOVES = 0.05  # of an option's mentions, the share that must be away from its usual place
_LEAST_MOVING = 0.4  # of the mentions
_FEWEST_PAIRS = 3

Lists = Mapping[tuple[str, ...], int]  # how many cells have each list


def without_marks(text: str) -> str:
    return _BETWEEN_QUOTES.sub(",", text).translate(_WITHOUT_MARKS)


def key_of(text: str) -> str:
    return without_marks(text).lower()


def are_code_lists(text: pa.Array) -> bool:
    """Whether cells such as 1,3 list the codes of options, and are no numbers with a decimal comma."""
    first = first_values(text[:10_000])
    if not len(first) or not like(first, r"^\d\d?(,\d\d?)*$").all() or not like(first, ",").any():
        return False
    return _are_codes([tuple(cell.split(",")) for cell in first.unique().to_pylist()])


def _are_codes(lists: list[tuple[str, ...]]) -> bool:
    """Pairs alone could be decimals, so they must rise, and consist of codes that also stand alone."""
    codes = {code for each in lists for code in each}
    if not all(code.isdecimal() and 0 < int(code) <= _MOST_CODES and code[0] != "0" for code in codes):
        return False
    if any(len(set(each)) < len(each) for each in lists):
        return False
    if any(len(each) > 2 for each in lists):
        return True
    pairs, alone = [each for each in lists if len(each) == 2], {each[0] for each in lists if len(each) == 1}
    is_varied = len(pairs) >= _FEWEST_PAIRS and len({second for _, second in pairs}) > 1
    return is_varied and codes == alone and all(int(first) < int(second) for first, second in pairs)


def find_options(cells: Mapping[str, int], fewest: int) -> tuple[str, list[str]] | None:
    """The separator and the options of these counted cells, if they list choices. The commonest is first.

    An option has at least `fewest` mentions.
    """
    for separator, pattern in _SPLITS:
        if not any(separator in key_of(cell) for cell in cells):
            continue
        lists, spellings = _split(cells, pattern)
        lists = _rejoined(lists, separator, spellings, fewest)
        mentions = _mentions(lists)
        options = [key for key, count in mentions.most_common() if count >= fewest]
        if _are_choices(lists, options, separator):
            return separator, [spellings[key] for key in options]
    return None


def _split(cells: Mapping[str, int], pattern: str) -> tuple[Lists, dict[str, str]]:
    """The lists of keys, and for each key its spelling in the commonest cell."""
    lists, spellings = Counter[tuple[str, ...]](), dict[str, str]()
    for cell in sorted(cells, key=lambda cell: (-cells[cell], cell)):
        inner = cell[1:-1] if cell[0] + cell[-1] in ("[]", "{}") or cell.startswith("('") else cell
        parts = [part.strip().strip("'\"") for part in re.split(pattern, _BETWEEN_QUOTES.sub(",", inner))]
        keys = list(map(key_of, parts))
        for key, part in zip(keys, parts, strict=True):
            spellings.setdefault(key, part)
        lists[tuple(filter(None, keys))] += cells[cell]
    return lists, spellings


def _mentions(lists: Lists) -> Counter[str]:
    mentions = Counter[str]()
    for keys, count in lists.items():
        mentions.update(dict.fromkeys(keys, count))
    return mentions


def _rejoined(lists: Lists, separator: str, spellings: dict[str, str], fewest: int) -> Lists:
    """An option may hold the separator. Then its parts come only together: "Yes, at home"."""
    before, after = defaultdict(set), defaultdict(set)
    for keys in lists:
        for first, second in pairwise(("", *keys, "")):
            before[second].add(first)
            after[first].add(second)
    mentions = _mentions(lists)

    def belong_together(first: str, second: str) -> bool:
        is_inside = "" not in after[first] and "" not in before[second]
        is_tied = after[first] == {second} or before[second] == {first}
        return is_inside and is_tied and min(mentions[first], mentions[second]) >= fewest

    joined = Counter[tuple[str, ...]]()
    for keys, count in lists.items():
        whole = list(keys[:1])
        for first, second in pairwise(keys):
            if belong_together(first, second):
                spelling = f"{spellings[whole[-1]]}{separator} {spellings[second]}"
                whole[-1] += separator + second
                spellings[whole[-1]] = spelling
            else:
                whole.append(second)
        joined[tuple(whole)] += count
    return joined


def _are_choices(lists: Lists, options: list[str], separator: str) -> bool:
    mentions, cells = _mentions(lists), sum(lists.values())
    several = sum(count for keys, count in lists.items() if len(keys) > 1)
    repetitive = sum(count for keys, count in lists.items() if len(set(keys)) < len(keys))
    common = sum(mentions[key] for key in options)
    if len(options) < 2 or not repetitive < _LEAST_LISTS * cells <= several:
        return False
    if common < _LEAST_COMMON * mentions.total():
        return False
    if 2 * sum(mentions[key] for key in options if _NUMBER.fullmatch(key)) > common:
        numbers = [keys for keys in lists if all(map(_NUMBER.fullmatch, keys))]
        are_whole = all(key.isdecimal() for keys in numbers for key in keys)
        if not (_are_codes(numbers) if separator == "," else are_whole):
            return False
    moving = _moving(lists) & set(options)
    return 2 * len(moving) >= len(options) and sum(mentions[key] for key in moving) >= _LEAST_MOVING * common


def _moving(lists: Lists) -> set[str]:
    """The keys without a fixed place. In a name or an address each part has one, from the start or end."""
    from_start, from_end = defaultdict[str, Counter[int]](Counter), defaultdict[str, Counter[int]](Counter)
    alone = {keys[0]: count for keys, count in lists.items() if len(keys) == 1}
    for keys, count in lists.items():
        for place, key in enumerate(keys):
            from_start[key][place] += count
            from_end[key][len(keys) - place] += count

    def moves(places: Counter[int]) -> bool:
        return max(places.values()) <= (1 - _MOVES) * places.total()

    anywhere = {key for key in from_start if moves(from_start[key]) and moves(from_end[key])}
    # The first and the last option of a form keep their places, but both of them also stand alone.
    lone = {key for key, count in alone.items() if count >= _MOVES * from_start[key].total()}
    has_lone_ends = any(len(keys) > 1 and lone.issuperset([keys[0], keys[-1]]) for keys in lists)
    return anywhere | lone if has_lone_ends else anywhere


def holders_of(key: str, keys: Iterable[str], separator: str) -> list[str]:
    """The other options that have this one as a part, as "Books, old" has "Books"."""
    part = f"{separator}{key}{separator}"
    return [other for other in keys if other != key and part in f"{separator}{other}{separator}"]
