"""The traits of curves and places as phrases: "rising", "late peak" and "near 17°S 178°E"."""

import math

from clusterreport.columns.types.curve import CurveEncoder
from clusterreport.columns.types.place import PlaceEncoder
from clusterreport.profiling.traits import Trait
from clusterreport.sections.wording.values import measure, quoted
from clusterreport.study_view import StudyView


def shape_phrase(study: StudyView, code: int, trait: Trait) -> str | None:
    """None for any other column, and for a trait that only compares."""
    if trait.than is not None or trait.degree or trait.kind == "extreme":
        return None
    encoders = [each.encoder for each in study.data.typed]
    curves = [each.name for each in encoders if isinstance(each, CurveEncoder)]
    for name in curves:
        subject = quoted(study, name)
        peak = "peak" if len(curves) == 1 else f"peak in {subject}"
        if trait.column == f"{name} trend":
            return _trend(study, code, trait) + f" {subject}"
        by_column = {
            f"{name} level": {"high": f"high {subject}", "low": f"low {subject}"},
            f"{name} peak": {"high": f"high {peak}", "low": f"low {peak}"},
            f"{name} peak position": {
                "high": f"late {peak}",
                "low": f"early {peak}",
                "middle": f"central {peak}",
            },
        }
        if trait.column in by_column:
            return by_column[trait.column].get(trait.kind)
    places = (each for each in encoders if isinstance(each, PlaceEncoder) and trait.column in each.columns)
    return next((_near(study, code, place) for place in places), None)


def _trend(study: StudyView, code: int, trait: Trait) -> str:
    """A curve rises if three in four do."""
    low, _, high = study.clusters.profiles.numbers(trait.column).quartiles[code]
    if low > 0:
        return "rising" if trait.kind == "high" else "slowly rising"
    if high < 0:
        return "falling" if trait.kind == "low" else "slowly falling"
    return "no common trend in"


def _near(study: StudyView, code: int, place: PlaceEncoder) -> str | None:
    """Only for a cluster that both coordinates set apart."""
    if not {each.column for each in study.clusters.traits[code] if each.kind != "extreme"} >= set(
        place.columns
    ):
        return None
    parts = []
    for column, sides in ((place.latitude, "NS"), (place.longitude, "EW")):
        numbers = study.clusters.profiles.numbers(column)
        degrees = math.remainder(numbers.quartiles[code, 1], 360)
        parts.append(f"{measure(numbers, abs(degrees))}°{sides[int(degrees < 0)]}")
    return f"near {' '.join(parts)}"
