"""Units and currencies, each in one spelling."""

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
