"""Numbers as a reader expects them. A `Number` keeps its unrounded value beside its format."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from clusterreport.values.units import CURRENCY_SYMBOLS

BLANK = "–"


def _typeset(text: str) -> str:
    """With a real minus sign, and none on a zero."""
    return text.replace("-", "−") if text.strip("-+0.") else text.lstrip("-+")


def number(value: float, digits: int = 3) -> str:
    """`digits` significant digits at least, and every digit before the point: 0.0312, 47.3, 5,050."""
    if math.isnan(value):
        return BLANK
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value and not 1e-5 <= abs(value) < 1e15:
        return _typeset(f"{value:.{digits}g}")
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value)))) if value else 0
    text = f"{value:,.{decimals}f}"
    return _typeset(text.rstrip("0").rstrip(".") if decimals else text)


def fixed(value: float, decimals: int = 2, sign: str = "") -> str:
    """For a column of scores, whose points should line up."""
    return _typeset(f"{value:{sign},.{decimals}f}") if abs(value) < 1e9 else number(value)


def decimals_for(size: float, most: int) -> int:
    """For a column of numbers of about this size."""
    if size >= 1000:
        return 0
    return 1 if size >= 100 else most


def percent(share: float) -> str:
    """Never 0% or 100% unless it is exactly so."""
    if math.isnan(share):
        return BLANK
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}"


@dataclass(frozen=True)
class Format:
    """How to write a number.

    Attributes
    ----------
    kind : {"significant", "fixed", "percent"}
    digits : int
        Significant digits, or decimals if `kind` is "fixed".
    most_decimals : int, optional
        Where significant digits end at the latest. For a percentage, its decimals if it is under 10%.
    signed : bool
        Whether a fixed number shows a plus sign.
    grouped : bool
        Whether thousands are separated.
    bound : str
        "<", ">" or "≈" if the true value is withheld, and is so related to the one shown.
    unit : str
        A currency or a unit of measurement.
    """

    kind: Literal["significant", "fixed", "percent"] = "significant"
    digits: int = 3
    most_decimals: int | None = None
    signed: bool = False
    grouped: bool = True
    bound: str = ""
    unit: str = ""

    def write(self, value: float) -> str:
        if math.isnan(value):
            return BLANK
        figures = self._figures(value)
        if self.unit in CURRENCY_SYMBOLS:
            cents = "0" if re.search(r"\.\d$", figures) else ""
            figures = re.sub("^−?", rf"\g<0>{self.unit}", figures) + cents
        elif self.unit:
            figures += self.unit if self.unit == "%" else f"\u00a0{self.unit}"
        return figures if figures.startswith(("<", ">")) else self.bound + figures

    def _figures(self, value: float) -> str:
        if self.kind == "percent" and self.most_decimals and 0.001 <= value < 0.1:
            return f"{value:.{self.most_decimals}%}"
        if self.kind == "percent":
            return percent(value)
        if self.kind == "fixed":
            text = fixed(value, self.digits, "+" if self.signed else "")
        else:
            rounded = value if self.most_decimals is None else round(float(value), self.most_decimals)
            text = number(rounded, self.digits)
        return text if self.grouped else text.replace(",", "")


@dataclass(frozen=True)
class Number:
    """An unrounded value and its format. NaN is written as a dash."""

    value: float
    format: Format = Format()

    def __str__(self) -> str:
        return self.format.write(self.value)


def as_count(value: float, bound: str = "") -> Number:
    return Number(value, Format("fixed", 0, bound=str(bound)))


def as_score(value: float, decimals: int = 2, *, signed: bool = False) -> Number:
    return Number(value, Format("fixed", decimals, signed=signed))


def as_share(value: float, bound: str = "") -> Number:
    return Number(value, Format("percent", bound=str(bound)))
