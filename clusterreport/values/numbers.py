"""Numbers as people write them: 1.234,5 or $1,234.50 or (12) or 45% or 17K."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clusterreport.errors import InputError
from clusterreport.values.units import usual_spelling

# In lower case. The first set means "missing" anywhere; the second only among numbers.
BLANKS = frozenset(
    ["", ".", "-", "?", "na", "n/a", "n.a.", "<na>", "nan", "null", "(null)", "\\n", "#n/a", "#na", "#nv"]
    + ["#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "--", "–", "—"]
)
_NO_NUMBER = pa.array(
    [None, *BLANKS, "none", "nil", "missing", "unknown", "n.d.", "nd", "k.a.", "..", "...", "*"]
)

# What spreadsheets show for a failed formula, in any language: #VALEUR!, #¿NOMBRE?, #Н/Д, Err:502.
_ERROR = (
    r"^(#[¡¿]?\p{Lu}[\p{Lu}\d/._ ]*[!?]|#\p{Lu}[/.]\p{Lu}\.?|#(NV|YOK|HIÁNYZIK|NENÍ_K_DISPOZICI|NEDOSTUPNÝ)"
    r"|#{3,}|Err:\d{3})$"
)
DASHES = ["-", "--", "–", "—"]
ACCOUNTING_DASH = "-   "  # how a spreadsheet saves 0 in its Accounting format
EXACT_INTEGERS = 2**53  # from here on, a float cannot hold every whole number

_CURRENCY = (
    r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|NZD|INR|SEK|NOK|DKK|PLN|CZK|HUF|CNY|BRL|MXN|ZAR"
    r"|kr\.?|Rs\.?|zł|Kč|руб\.?|円|元)"
)
# After a space any short word is a unit. Without one only these are, since 12A or 90s is a code.
_UNIT = (
    r"(?:[%‰]|[mck]m|[mk]?g|ml|lbs?|oz|ft|°[CF]?|ms|sec|min|hrs?|h|[kM]Wh?|hp|cc|mph|kcal|[kKMGT]B|[kMG]?Hz"
    r"|km/h|m[2²³]| m2| sq\.? ?ft| [%‰]| minutes| seconds| [\pL°][\pL/²³]{0,5})"
)
_POWERS = {
    "e3": ("k", "K", "thousand", "Tsd"),
    "e6": ("M", "MM", "mn", "Mn", "mln", "million", "Million", "Mio"),
    "e9": ("B", "bn", "Bn", "billion", "Billion", "Mrd"),
}
_MONEY_POWERS = {"m": "e6", "b": "e9", "T": "e12"}  # without a currency, 3 m is a length
_EXPONENTS = {word: power for power, words in _POWERS.items() for word in words} | _MONEY_POWERS
_NUMBER = (
    rf"^'?(?P<open>\(?)(?P<sign>[-+−–]?) ?(?P<before>{_CURRENCY}?) ?(?P<inner>[-+−–(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?\.?(?:[eE][-+]?\d+)?|(?i:inf|infinity))(?:[,.][-–]{1,2})??"
    rf"(?P<trailing>-?)(?:(?:(?P<power> ?(?:{'|'.join(_EXPONENTS)}))\.?)?(?: ?(?P<after>{_CURRENCY}))?"
    rf"|(?P<unit>{_UNIT}))(?P<close>\)?)$"
)
# A quick test that spares most words the slow one above: no currency has over three letters.
_MAY_BE_NUMBER = r"^([^a-zA-Z]*[a-zA-Z]{0,3}[^a-zA-Z]*[\d０-９]|.?[iI]nf)"
_FORTRAN = r"^([-+]?\d*\.\d*)[dD]([-+]?\d+)$"
_CODE = r"^\d+[BbT]$"  # seat 12B is no billion, unless other cells are numbers
_MONTH = r"(?i) (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(ch|il|[ety]|ust)?$"  # and no unit
_ACCOUNTING_ZERO = rf"^({ACCOUNTING_DASH}|{_CURRENCY}\pZ*[-–]|[-–]\pZ*{_CURRENCY})$"
_AMBIGUOUS = r"^[1-9]\d{0,2}[.,]\d{3}$"
_FIRST_CELLS, _FIRST_COLUMNS = 200, 100


def _grammar(mark: str) -> str:
    group = "[" + (",'’ " if mark == "." else ".'’ ") + "]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    return rf"^(?:(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))$"


def flags(mask: pa.Array) -> np.ndarray:
    """An Arrow mask for NumPy, with null as False."""
    return (mask.fill_null(False) if mask.null_count else mask).to_numpy(zero_copy_only=False)


def like(text: pa.Array, pattern: str) -> np.ndarray:
    """The cells in which the pattern is found."""
    return flags(pc.match_substring_regex(text, pattern))


def among(text: pa.Array, words: Iterable[str]) -> np.ndarray:
    """The cells that are one of these words, which are in lower case."""
    return flags(pc.is_in(pc.utf8_lower(text), pa.array(words, pa.string())))


def blanked(text: pa.Array, where: np.ndarray) -> pa.Array:
    """With null in these cells. Not by `if_else`, which garbles a slice before pyarrow 24."""
    return text.take(pa.array(np.arange(len(text)), mask=where)) if where.any() else text


def no_number(text: pa.Array) -> np.ndarray:
    """The cells that stand for a missing number."""
    return flags(_is_blank(text)) | _is_error(text)


def _is_blank(text: pa.Array) -> pa.Array:
    return pc.is_in(pc.utf8_lower(text), _NO_NUMBER)


def without_errors(text: pa.Array) -> pa.Array:
    """With a spreadsheet's error values as missing."""
    return blanked(text, _is_error(text))


def _is_error(text: pa.Array) -> np.ndarray:
    found = flags(pc.or_(pc.starts_with(text, "#"), pc.starts_with(text, "Err:"))).copy()
    if found.any():
        found[found] = like(text.filter(found), _ERROR)
    return found


def _parts(text: pa.Array) -> pa.StructArray:
    pattern = _NUMBER.replace(r"\pL", "a-zA-Z")  # a class of all letters is slow to compile
    if not pc.all(pc.string_is_ascii(text)).as_py():
        pattern = _NUMBER
        full_width = pc.match_substring_regex(text, "[０-９]")
        text = pc.if_else(full_width, pc.utf8_normalize(text, "NFKC"), text)
        text = pc.replace_substring_regex(text, r"\pZ+", " ")
    if like(text, "[dD]").any():
        text = pc.replace_substring_regex(text, _FORTRAN, r"\1e\2")
    return pc.extract_regex(pc.replace_substring(text, "  ", " "), pattern)


def looks_numeric(text: pa.Array) -> np.ndarray:
    """The cells that are a number under either decimal mark."""
    found = like(text, r"^-?\d+[.,]?\d*$").copy()
    others = like(text, _MAY_BE_NUMBER) & ~found & ~like(text, f"{_CODE}|{_MONTH}")
    if others.any():
        digits = pc.struct_field(_parts(text.filter(others)), "digits")
        found[others] = like(digits, f"{_grammar('.')}|{_grammar(',')}")
    return found | is_accounting_zero(text)


def is_accounting_zero(text: pa.Array) -> np.ndarray:
    """The cells with a dash that is padded, or beside a currency."""
    found = like(text, r"^\D*[-–]\D*$").copy()
    if found.any():
        found[found] = like(text.filter(found), _ACCOUNTING_ZERO)
    return found


def _plain_numbers(text: pa.Array, mark: str = ".") -> np.ndarray | None:
    """The quick way, for a column written as programs write numbers. None for any other."""
    if mark == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    try:
        if len(text) > _FIRST_CELLS:  # a failing cast is slow, so fail early
            text[:_FIRST_CELLS].cast(pa.float64())
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def starts_with_plain_numbers(text: pa.Array) -> bool:
    """A quick test that spares most numeric columns a closer look."""
    first = text[:_FIRST_CELLS]
    if not first.null_count and (values := _plain_numbers(first)) is not None and np.isfinite(values).all():
        return len(values) > 0
    given = first.filter(pc.invert(_is_blank(first)))
    return len(given) > len(first) / 2 and _plain_numbers(given) is not None


def is_padded(text: pa.Array) -> bool:
    """Whether these are codes such as 007, whose zeros matter."""
    zero_first = text.filter(pc.and_(pc.starts_with(text, "0"), pc.not_equal(text, "0")))
    return bool(pc.any(pc.utf8_is_decimal(zero_first)).as_py())


def first_values(text: pa.Array) -> pa.Array:
    """The first few cells that do not stand for a missing number."""
    given = text.drop_null()
    if no_number(given[:_FIRST_CELLS]).any():
        given = given[: 50 * _FIRST_CELLS]
        given = given.filter(~no_number(given))
    return given[:_FIRST_CELLS]


def mostly_numbers(text: pa.Array) -> bool:
    """Whether at least half of the first values that are not missing are numbers."""
    first = first_values(text)
    return len(first) > 0 and (_plain_numbers(first) is not None or looks_numeric(first).mean() >= 0.5)


@dataclass(frozen=True)
class Parsed:
    """`values` is NaN where a cell is missing or `stray`, that is, neither missing nor a number."""

    values: np.ndarray
    stray: np.ndarray
    unit: str = ""


def parse_numbers(text: pa.Array, mark: str) -> Parsed:
    """Read trimmed text as numbers. A sign or unit that differs from the rest of its column is stray."""
    values = _plain_numbers(text, mark)
    if values is None:
        values = _plain_numbers(blanked(text, flags(_is_blank(text))), mark)
    if values is not None:
        return Parsed(values, np.zeros(len(text), dtype=bool))

    coded = text.dictionary_encode(null_encoding="encode")  # the pattern is slow, and values often repeat
    cells, places = coded.dictionary, coded.indices.to_numpy()
    missing, counts = no_number(cells), np.bincount(places)
    parts = _parts(pc.if_else(is_accounting_zero(cells), "0", cells))
    digits = pc.struct_field(parts, "digits")
    valid, nothing = like(digits, _grammar(mark)), pa.scalar("", text.type)

    def joined(*fields: str) -> pa.Array:
        pieces = [pc.struct_field(parts, name) for name in fields]
        return pc.utf8_trim_whitespace(pc.binary_join_element_wise(*pieces, nothing))

    currencies = _mapped(joined("before", "after"), usual_spelling)
    currency = _commonest(currencies, counts * like(currencies, "."))
    powers = pc.struct_field(parts, "power")
    as_units = _units_among(powers, missing, is_money=bool(currency))
    exponents = _mapped(powers, lambda word: "" if word in as_units else _EXPONENTS.get(word.strip(), ""))
    units = pc.if_else(pc.is_in(powers, pa.array(as_units, text.type)), joined("power"), joined("unit"))
    units = _mapped(units, usual_spelling)
    valid = valid & ~(like(digits, "[eEiI]") & like(exponents, "e"))

    separators = "[,'’ ]" if mark == "." else "[.'’ ]"
    bare = pc.replace_substring_regex(blanked(digits, ~valid), separators, "")
    bare = pc.binary_join_element_wise(pc.replace_substring(bare, ",", "."), exponents, nothing)
    values = bare.cast(pa.float64()).to_numpy(zero_copy_only=False)
    signs = joined("open", "sign", "inner", "trailing", "close")
    negative = flags(pc.is_in(signs, pa.array(["-", "−", "–", "()"])))
    valid = valid & (negative | flags(pc.is_in(signs, pa.array(["", "+"]))))
    unit = _commonest(units, counts * (valid & (values != 0)))
    valid &= flags(pc.is_in(currencies, pa.array(["", currency])))
    valid &= flags(pc.equal(units, unit)) | (values == 0)
    values = np.where(valid, np.where(negative, -values, values), np.nan)
    return Parsed(values[places], (~valid & ~missing)[places], currency or unit)


def _units_among(powers: pa.Array, missing: np.ndarray, *, is_money: bool) -> list[str]:
    """The suffixes that are units here: 3 m, or 300 K throughout a column."""
    found = powers.filter(~missing).drop_null().unique().to_pylist()
    if is_money:
        return []
    if found in ([" K"], [" M"], [" B"]):
        return found
    has_thousands = any(word.strip() in _POWERS["e3"] for word in found)
    return [] if has_thousands else [word for word in found if word.strip() in _MONEY_POWERS]


def _mapped(text: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """For text with few different values."""
    coded = text.dictionary_encode()
    return pa.array(map(change, coded.dictionary.to_pylist()), text.type).take(coded.indices)


def _commonest(text: pa.Array, counts: np.ndarray) -> str:
    coded = text.filter(counts > 0).dictionary_encode()
    totals = np.bincount(coded.indices, counts[counts > 0])
    return coded.dictionary[totals.argmax()].as_py() if len(totals) else ""


def decimal_mark(columns: Mapping[str, pa.Array], place: Callable[[int], str], *, points_usual: bool) -> str:
    """The one decimal mark of these columns: the one that most of their first telling values need.

    With no telling value, 3.750 is refused unless `points_usual`, and 3,750 always is.
    """
    doubt = None
    for rows in (_FIRST_CELLS, None):
        for most in (_FIRST_COLUMNS, None):
            cells = pa.chunked_array(
                [text[:rows] for text in islice(columns.values(), most)], pa.large_string()
            )
            marked = cells.filter(pc.or_(pc.match_substring(cells, "."), pc.match_substring(cells, ",")))
            if len(columns) <= _FIRST_COLUMNS or (rows and len(marked) >= 5 * rows):
                break
        if not len(marked):
            continue
        digits = pc.struct_field(_parts(marked[: rows and 5 * rows]), "digits")
        point, comma = (like(digits, _grammar(mark)) for mark in ".,")
        if (point != comma).any():
            return "." if point.sum() >= comma.sum() else ","
        doubt = point.any()
    for name, text in columns.items() if doubt else ():
        digits = pc.struct_field(_parts(text), "digits")
        unsure = like(digits, _AMBIGUOUS)
        all_points = flags(pc.match_substring(digits, ".")).sum() >= 0.9 * (len(digits) - digits.null_count)
        if unsure.any() and not (points_usual and all_points):
            row = int(unsure.argmax())
            written = digits[row].as_py()
            mark, other = (".", ",") if "." in written else (",", ".")
            raise InputError(
                f"'{text[row]}' in column '{name}', {place(row)}, could be {written.replace(mark, '')} or "
                f"about {float(written.replace(',', '.')):.1f}, and no other value settles it. "
                f"Give --decimal '{other}' for the first or --decimal '{mark}' for the second."
            )
    return "."
