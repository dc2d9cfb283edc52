"""Latitudes and longitudes as signed degrees: 2.87° S, S 2.87 or 2°52'12"S."""

import numpy as np
import pandas as pd
import pyarrow as pa

from clusterreport.values.numbers import Parsed, first_values, like, no_number
from clusterreport.values.variables import TEXT

_AMOUNT = r"\d{1,3}(?:[.,]\d+)?"
_ANGLE = (
    rf"^(?P<before>[-NSEW]?) ?(?P<degrees>{_AMOUNT}) ?[°º˚]? ?(?:(?P<minutes>{_AMOUNT}) ?['′’] ?)?"
    rf"""(?:(?P<seconds>{_AMOUNT}) ?(?:["″”]|'') ?)?(?P<after>[NSEW]?)$"""
)


def written_degrees(text: pa.Array) -> Parsed | None:
    """None for any other text. Without a degree sign, 3.5 N may be a force, so an S must occur too."""
    first = first_values(text[:10_000])
    if not like(first, "[NSEW°º˚]").any() or like(first, _ANGLE).mean() < 0.5:
        return None
    parts = pd.Series(text, dtype=TEXT).str.extract(_ANGLE)
    sides = parts["before"] + parts["after"]
    has_sign = like(first, r"[°º˚].*[NSEW'′’]|[NSEW].*[°º˚]").any()
    has_both_sides = set(sides.dropna()) in ({"N", "S"}, {"E", "W"}) and like(first, r"\d[.,]\d").any()
    if not (has_sign or has_both_sides):
        return None
    degrees, minutes, seconds = (
        parts[name].str.replace(",", ".").astype(float) for name in ("degrees", "minutes", "seconds")
    )
    size = (degrees + minutes.fillna(0) / 60 + seconds.fillna(0) / 3600).to_numpy()
    values = np.where(sides.isin(["S", "W", "-"]), -size, size)
    return Parsed(values, np.isnan(values) & ~no_number(text), "°")
