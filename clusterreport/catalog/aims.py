"""Aims: what a good clustering means, mostly as named weights on the quality profile."""

from dataclasses import dataclass
from typing import Literal

# Raw index values, or z-scores among random and real clusterings at the same k or over all k.
IndexScale = Literal["raw", "same_k", "all_k"]


@dataclass(frozen=True)
class Aim:
    key: str
    purpose: str
    weights: dict[str, float]
    scale: IndexScale
    offers_finalist: bool = True  # whether its winner is shown as an alternative under other aims
    # The expected ARI, the mixtures' BIC or the score of segments take the weights' place, if they exist.
    follows: Literal["weights", "expected_ari", "bic", "segments"] = "weights"


# fmt: off
_ALL = (
    Aim("natural", "the clustering most likely to match real groups", {}, "all_k", follows="expected_ari"),
    Aim("segments", "three to eight stable segments of usable size that differ on many columns", {}, "all_k",
        offers_finalist=False, follows="segments"),
    Aim("balanced", "groups of any shape that are tight, in one piece, and have sparse borders",
        {"density": 2, "within_distance": 1, "widest_gap": 1, "entropy": 1, "parsimony": 0.75, "gap": 0.5,
         "min_separation": 0.25}, "all_k"),
    Aim("compact", "segments of similar rows that their averages describe well",
        {"within_distance": 1, "centroid_fit": 1, "gamma": 1, "entropy": 0.5, "parsimony": 1}, "all_k"),
    Aim("separated", "groups with empty space between them",
        {"separation": 1, "min_separation": 1, "density": 1, "entropy": 1}, "all_k"),
    Aim("connected", "groups of any shape with no gaps inside",
        {"gap": 1, "widest_gap": 1, "density": 2, "entropy": 1, "parsimony": 0.5}, "all_k"),
    Aim("gaussian", "groups that each look like one bell-shaped cloud",
        {"normality": 2, "within_distance": 1, "parsimony": 0.5}, "all_k", follows="bic"),
    Aim("hennig2013", "the weighted mean of Hennig's 2013 slides",
        {"within_distance": 1, "separation": 1, "entropy": 0.8, "evenness": 0.5, "gap": 0.5,
         "min_separation": 0.5, "density": 0.5, "gamma": 0.5, "normality": 0.5, "uniformity": 0.5}, "raw",
        offers_finalist=False),
)
# fmt: on

AIMS = {aim.key: aim for aim in _ALL}


@dataclass(frozen=True)
class Question:
    """One item of the slides' questionnaire. Its answer is a weight, shared among `indexes`."""

    key: str
    text: str
    indexes: tuple[str, ...]


_QUESTIONS = (
    Question("similar_sizes", "Should the clusters be of similar size?", ("entropy",)),
    Question(
        "similar_rows", "Should all rows of a cluster resemble each other?", ("within_distance", "diameter")
    ),
    Question(
        "typical_centre", "Should one typical row stand for each cluster?", ("centroid_fit", "medoid_fit")
    ),
    Question("no_gaps", "Should a cluster be in one piece, with no gap inside?", ("gap", "widest_gap")),
    Question("bell_shaped", "Should each cluster look like one Gaussian cloud?", ("normality",)),
    Question("evenly_filled", "Should each cluster be equally dense throughout?", ("evenness", "uniformity")),
    Question("empty_space", "Should empty space lie between clusters?", ("separation", "min_separation")),
    Question("sparse_borders", "Should borders run through sparse regions?", ("density",)),
    Question("distant_centres", "Should the clusters' centres be far apart?", ("centroid_separation",)),
    Question("mirrors_distances", "Should rows be apart exactly when they are dissimilar?", ("gamma",)),
    Question("few_clusters", "Are fewer clusters better?", ("parsimony",)),
    Question("every_row", "Should every row belong to a cluster?", ("coverage",)),
    Question("repeatable", "Should a resample give the same clusters? (slower)", ("stability",)),
)

QUESTIONS = {question.key: question for question in _QUESTIONS}
