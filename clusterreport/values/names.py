"""Column names: finding the ones that options mean, and what a name says about its column."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TypeVar
from unicodedata import normalize

from clusterreport.catalog.limits import MAX_COLUMNS
from clusterreport.errors import unknown_name

Setting = TypeVar("Setting")
ROW_NAMES = "row name"
SAS_CLUSTER = "_cluster_id_"

_COUNTED = (
    "account|case|client|cust|customer|emp|employee|invoice|item|member|order|participant|passenger|patient"
    "|person|phone|product|record|respondent|row|sample|serial|sl|sr|student|subj|subject|transaction|user"
)
_CODED = (
    "category|channel|city|country|county|department|district|ethnicity|gender|group|industry|marital"
    "|marital status|occupation|origin|province|race|region|religion|sector|sex|site|state|store|type|zone"
)
_ENTITIES = (
    "account|animal|client|company|country|county|customer|employee|firm|hospital|household|nation|participant"
    "|patient|person|player|province|respondent|school|state|station|store|student|subj|subject|ticker|user"
)
_CUSTOMERS = (
    "account|buyer|card|client|cust|customer|donor|guest|household|member|shopper|subscriber|user|visitor"
)
_ORDERS = "basket|bill|booking|invoice|order|purchase|receipt|session|ticket|transaction|txn"
_ROW = r"row ?names?|unnamed 0( \d)?"
_WEIGHT = "(weights?|weighting|wei?ght|wgh?t|wt)"
_SURVEY_WEIGHT = (
    rf"(.* )?(survey|svy|sampling|rak(ing|ed)|post ?strat\w*) ?{_WEIGHT}( .*)?"
    r"|[pd]weight|anweight|pspwght|fnlwgt|wtssall|(per|hh|final)wt|wt(int|mec)\dyr|weighting factor"
)
# A name only suggests: each guess that asks `suggests` also needs evidence from the values.
_PATTERNS = {
    "id": rf"(.* )?(id|uuid|guid)|id .*|({_COUNTED}) ?(id|no|nr|num|number|key)|{_ROW}|seqn",
    "row": _ROW,
    "serial": rf"(.* )?(no|nr|number|key|code)|{_COUNTED}|index|idx|obs|name",
    "code": rf"{_CODED}|(.* )?(zip|zipcode|postcode|code|fips|sku)",
    "class": r"class|label|species|cluster|segment|target",
    "kind": r"species|cluster|segment",
    "outcome": r"y|churn|response|outcome",
    "rank": r"(.* )?(rank|rk|ranking|rang)|pos|position|place|platz",
    "date": r"(.* )?((?<!to )date|datetime|timestamp|dob|birthday|sign ?up|\w+ed (at|on))|(date|dt) .*",
    "weight": rf"((final|sample|case|person|household|hh|pop|design|rim|respondent) ?)?{_WEIGHT}"
    r"( ?(final|factor|var|variable|\d+))?|" + _SURVEY_WEIGHT,
    "survey weight": _SURVEY_WEIGHT,
    "entity": rf"({_ENTITIES})( name| code)?|iso ?\d?",
    "time": r"(.* )?(year|yr|wave|visit|time|timepoint|period|month|quarter|week|day|round|session|trial)",
    "axis": r"t|x|age|step|occasion|wave ?(length|number)|frequency"
    r"|(time |age )?(in )?(sec(ond)?|min(ute)?|hour|day|week|month|year)s?( since .*)?",
    "series": r"series|curve|sensor|device|sample|unit",
    "customer": rf"({_CUSTOMERS}) ?(id|no|nr|num|number|key|code|name)?|id ({_CUSTOMERS})",
    "person": r"(.* )?(employee|participant|patient|person|player|respondent|student|subject)( id| name)?",
    "order": rf"({_ORDERS}) ?(id|no|nr|num|number|key|code|ref)?|id ({_ORDERS})",
    "amount": rf"((line|net|gross|total|{_ORDERS}|sales?) )*(amount|amt|sales|revenue|spen[dt]|paid)"
    rf"( \w{{3}})?|((line|{_ORDERS}) |sub ?)?total( price| value)?|({_ORDERS}|sales|payment) value",
    "quantity": r"(order |item |product )?(quantity|qty|units)( ordered| sold)?",
    "price": r"(unit |item |product |selling )?price( each| per unit| \w{3})?",
    "additive": r"(?!unit |.* per )(.* )?(profit|costs?|tax|fees?|amount|duration|clicks|views|items)",
    "prose": r"(.* )?(comments?|notes?|text|description|remarks?|feedback|review|message|address)",
    "personal": r"(.* )?(ssn|e ?mail|(tele)?phone|passport|iban|(first|last|full|sur|user) ?name)|name",
    "direction": r"(.* )?(direction|dir|bearing|heading|azimuth|aspect|compass|wind ?dir|wdir|wd|wind deg)"
    r"( .*|\d.*)?",
    "place": r"(.* )?(continent|country|iso|market|region|territory)( .*)?",
}
_KINDS = {kind: re.compile(pattern) for kind, pattern in _PATTERNS.items()}
_SAS_EXTRA = re.compile(r"_(\w*distance\w*|dist\d*|impute\w*|warn|segment_label)_", re.IGNORECASE)


def fold(text: str) -> str:
    """Text without the differences of letter case, spacing and Unicode form."""
    return " ".join(normalize("NFKC", text).split()).casefold()


@lru_cache(maxsize=MAX_COLUMNS)
def suggests(name: str) -> frozenset[str]:
    """The kinds of column that this name is typical of: "CustomerID" gives "id"."""
    plain = words(name)
    return frozenset(kind for kind, pattern in _KINDS.items() if pattern.fullmatch(plain))


def words(name: str) -> str:
    """A name as plain words: "CustomerID" and "customer_id" give "customer id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def is_sas_extra(name: str) -> bool:
    """Whether SAS writes this column beside its cluster numbers."""
    return bool(_SAS_EXTRA.fullmatch(name))


def find(name: str, columns: Sequence[str]) -> str | None:
    """The column of this name; letter case and spacing count only where they tell columns apart."""
    if name in columns:
        return name
    folded = fold(name)
    return next((column for column in columns if fold(column) == folded), None)


def matching(patterns: Iterable[str], columns: Sequence[str], *, strict: bool = True) -> list[str]:
    """The columns that these names or globs mean. One that means none is an error, if `strict`."""
    found: list[str] = []
    for pattern in patterns:
        named = find(pattern, columns)
        matches = [named] if named else [name for name in columns if fnmatchcase(fold(name), fold(pattern))]
        if strict and not matches:
            raise unknown_name("column", pattern, columns)
        found += matches
    return list(dict.fromkeys(found))


def by_column(by_pattern: Mapping[str, Setting], columns: Sequence[str]) -> dict[str, Setting]:
    """What an option says of each column that its names or globs mean. An own name outranks a glob."""
    patterns = sorted(by_pattern, key=lambda pattern: find(pattern, columns) is not None)
    return {name: by_pattern[pattern] for pattern in patterns for name in matching([pattern], columns)}


def distinct_names(header: Iterable[object]) -> tuple[list[str], list[str]]:
    """A usable name for each column, and the names that the header repeats."""
    given = [" ".join(str(name).split()) for name in header]
    wanted = [name or (f"column {place + 1}" if place else ROW_NAMES) for place, name in enumerate(given)]
    taken, uses, names = set(wanted), Counter[str](), []
    for name in wanted:
        uses[name] += 1
        while uses[name] > 1 and f"{name} ({uses[name]})" in taken:
            uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names, [name for name, count in uses.items() if count > 1]


def as_written(header: Sequence[str]) -> dict[str, str]:
    """By usable name, the header's own text, where that differs and names just one column."""
    uses, pairs = Counter(header), zip(distinct_names(header)[0], header, strict=True)
    return {name: text for name, text in pairs if text != name and text.strip() and uses[text] == 1}
