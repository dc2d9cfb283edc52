"""Units and currencies: one spelling for each, and the same one in training and new rows."""

from clusterreport.errors import InputError

DAYS = "days"

_SPELLINGS = {
    "$": ["USD", "US$"],
    "€": ["EUR"],
    "£": ["GBP"],
    "¥": ["JPY", "￥", "円"],
    "₹": ["INR", "Rs", "Rs."],
    "Kč": ["CZK"],
    "zł": ["PLN"],
    "kr": ["kr."],
    "kg": ["Kg", "KG", "kgs"],
    "lb": ["lbs", "Lb", "Lbs", "LB", "LBS"],
    "ml": ["mL"],
    "l": ["L"],
    "s": ["sec", "secs", "second", "seconds"],
    "min": ["mins", "minute", "minutes"],
    "h": ["hr", "hrs", "hour", "hours"],
    DAYS: ["day", "Day", "Days"],
    "weeks": ["week"],
    "months": ["month"],
    "years": ["year", "yr", "yrs"],
    "miles": ["mile", "mi"],
}
_USUAL = {other: usual for usual, others in _SPELLINGS.items() for other in others}


def usual_spelling(unit: str) -> str:
    return _USUAL.get(unit, unit)


def written_with(number: str, unit: str) -> list[str]:
    """The usual ways to write this number with a unit or currency."""
    spellings = [unit, *_SPELLINGS.get(unit, [])]
    return [text for each in spellings for text in (f"{number} {each}", number + each, each + number)]


def check_unit(column: str, trained: str, given: str) -> None:
    """Refuse new rows in another unit. Bare numbers, on either side, are taken to be in the other's."""
    if trained and given and trained != given:
        raise InputError(
            f"Column '{column}' is in {given} in the new rows, but the clusters were built on {trained}. "
            f"Convert it to {trained}."
        )
    if not trained and given in ("K", "M", "B", "m"):
        raise InputError(
            f"Column '{column}' ends in {given} in the new rows, which could be a unit or a multiple, and "
            "had no unit in training. Write it as plain numbers."
        )
