"""What the overall score is, which depends on the aim and on whether there are groups."""

from typing import NamedTuple

from clusterreport.exhibits.formats import Number, as_score
from clusterreport.study_view import StudyView


class Overall(NamedTuple):
    label: str  # of a column
    scale: str  # in brackets after a value
    decimals: int
    meaning: str  # follows the label in a sentence


_OUT_OF_ONE = "out of\u00a01"
_RAW = Overall("Overall score", _OUT_OF_ONE, 3, "is the weighted mean of the indexes.")
_CALIBRATED = Overall(
    "Overall score", "0\u00a0is typical", 2, "is the weighted mean of calibrated indexes, so 0 is typical."
)
_BY_BASIS = {
    "expected_ari": Overall(
        "Ranking score",
        _OUT_OF_ONE,
        2,
        "is the mean agreement (ARI) with the clusterings that the trained model favours.",
    ),
    "slices": Overall(
        "Overall score",
        _OUT_OF_ONE,
        3,
        "rises with the explained variance for each slice, and with stability.",
    ),
    "bic": Overall("Gain in BIC", "gain in BIC", 1, "is how far its BIC lies below that of a single cloud."),
    "segments": Overall(
        "Overall score",
        _OUT_OF_ONE,
        2,
        "rises with how widely the segments differ, also in any value or target, "
        "and with the trained model’s score.",
    ),
}


def overall_of(study: StudyView) -> Overall:
    return _BY_BASIS.get(study.choice.basis) or (_RAW if study.choice.aim.scale == "raw" else _CALIBRATED)


def score_of(study: StudyView, name: str) -> Number:
    return as_score(study.choice.overall[name], overall_of(study).decimals)


def score_note(study: StudyView) -> str:
    overall = overall_of(study)
    return f"{overall.label} {overall.meaning}"


def is_weighted(study: StudyView) -> bool:
    """Whether the indexes decide the ranking."""
    return not study.choice.weights.empty
