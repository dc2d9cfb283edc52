"""The validation indexes. Tables, help, docs and the invariance tests all derive from this list."""

from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Literal

IndexFamily = Literal["profile", "classic", "external"]
Need = Literal["labels", "dissimilarities", "coordinates", "truth", "graph", "method"]


@dataclass(frozen=True)
class Index:
    key: str
    name: str
    aim: str
    needs: Need
    function: str
    reading: str
    family: IndexFamily
    source: str
    higher_is_better: bool = True
    range: tuple[float, float] = (0.0, 1.0)
    # Abbey's Table 2
    across_k: bool = True
    across_methods: bool = True
    has_units: bool = False
    difference: str = ""  # from the source, where there is one


HENNIG = "Hennig (2013)"
_NAMED = "Named by Hennig (2013)"  # whose slides give no formula for it
_SURVEYED, _STANDARD = "Surveyed by Abbey (2019)", "Standard"
_FPC, _OWN = "After R's fpc", "This project"
_RECONSTRUCTED = (
    "A reconstruction from Abbey's description, since the formulas of the paper were not available. It walks "
    "the symmetrised 10-nearest-neighbour graph of the data; Abbey's co-membership matrix would reduce it "
    "to a conditional entropy."
)

_profile = partial(Index, family="profile", source=_NAMED)
_classic = partial(Index, aim="Classic", family="classic")
_external = partial(Index, aim="Agreement with the truth", needs="truth", family="external", source=_SURVEYED)

# fmt: off
_ALL = (
    _profile("within_distance", "Within distance", "Compactness", "dissimilarities",
             "indexes.compactness:within_distance", "Rows of one cluster are close to each other on average.",
             difference="Weights pairs, which gives the slides' values; fpc's avewithin weights rows."),
    _profile("diameter", "Diameter", "Compactness", "dissimilarities", "indexes.compactness:diameter",
             "Even the two most distant rows of a cluster are close.", source=_FPC),
    _profile("centroid_fit", "Centroid fit", "Compactness", "coordinates", "indexes.compactness:centroid_fit",
             "The share of the variance that the cluster means explain (R squared)."),
    _profile("medoid_fit", "Medoid fit", "Compactness", "dissimilarities", "indexes.compactness:medoid_fit",
             "Each cluster has one row that stands well for all its rows.", source=_FPC),
    _profile("gamma", "Gamma", "Compactness", "dissimilarities", "indexes.compactness:gamma",
             "Distant pairs of rows are in different clusters and close pairs in the same one.",
             difference="The Pearson correlation floored at 0; fpc reports (r + 1) / 2."),
    _profile("separation", "Separation", "Separation", "dissimilarities", "indexes.separation:separation",
             "The tenth of each cluster that lies nearest to another cluster is still far from it.",
             source=HENNIG,
             difference="Gives 0.076 for the slides' pdfCluster geyser result (printed: 0.065) and 0.093 for "
                        "the true vowel classes (printed: 0.069)."),
    _profile("min_separation", "Smallest separation", "Separation", "dissimilarities",
             "indexes.separation:min_separation",
             "The two closest rows of different clusters are far apart."),
    _profile("centroid_separation", "Centroid separation", "Separation", "coordinates",
             "indexes.separation:centroid_separation", "The two closest cluster means are far apart."),
    _profile("density", "Density", "Connectedness", "dissimilarities", "indexes.connectedness:density",
             "Borders between clusters run through sparse regions.", source=HENNIG,
             difference="Capped, because the slide's indicator would give the worst case a 1. The printed "
                        "formula does not give the printed geyser values, though both put PAM last and "
                        "single linkage first; for the true crab classes it gives 0.184 (printed: 0.167)."),
    _profile("gap", "No gaps", "Connectedness", "dissimilarities", "indexes.connectedness:gap",
             "The average cluster has no wide empty stretch inside it."),
    _profile("widest_gap", "No wide gap", "Connectedness", "dissimilarities",
             "indexes.connectedness:widest_gap", "No cluster at all has a wide empty stretch inside it.",
             source=_FPC),
    _profile("evenness", "Evenness", "Shape", "dissimilarities", "indexes.shape:evenness",
             "Rows are about equally dense throughout each cluster."),
    _profile("normality", "Normality", "Shape", "coordinates", "indexes.shape:normality",
             "Each cluster looks like a Gaussian cloud."),
    _profile("uniformity", "Uniformity", "Shape", "coordinates", "indexes.shape:uniformity",
             "Each cluster looks like a uniformly filled region."),
    _profile("entropy", "Equal sizes", "Practicality", "labels", "indexes.practicality:entropy",
             "The clusters are of similar size.",
             difference="Gives 0.032 for the slides' single-linkage geyser result (printed: 0.023)."),
    _profile("parsimony", "Parsimony", "Practicality", "labels", "indexes.practicality:parsimony",
             "There are few clusters.", source=_OWN),
    _profile("coverage", "Coverage", "Practicality", "labels", "indexes.practicality:coverage",
             "Few rows are left out as noise.", source=_OWN),
    _profile("stability", "Stability", "Practicality", "method", "",
             "Refitting on 80% of the rows gives the same clusters (mean ARI of 10 to 20 refits).",
             source="After Hennig (2007)",
             difference="Hennig compares single clusters, by Jaccard overlap; this compares all at once."),

    _classic("sse", "Sum of squared errors", needs="coordinates", function="indexes.classic:sse",
             reading="Squared distance of all rows to their cluster means; it always falls as k grows.",
             source=_SURVEYED, higher_is_better=False, range=(0, inf), across_k=False,
             across_methods=False, has_units=True),
    _classic("silhouette", "Silhouette", needs="dissimilarities", function="indexes.classic:silhouette",
             reading="Rows are nearer to their own cluster than to the next one.",
             source="Kaufman and Rousseeuw (1990)", range=(-1, 1), across_methods=False,
             difference="Divides by the cluster's size less one, and a singleton scores 0; Abbey divides by "
                        "the size."),
    _classic("calinski_harabasz", "Calinski-Harabasz", needs="coordinates",
             function="indexes.classic:calinski_harabasz",
             reading="Variance between clusters against variance within them.",
             source="Calinski and Harabasz (1974)", range=(0, inf), across_methods=False,
             difference="The total sum of squares has the square that Abbey's formula lacks."),
    _classic("davies_bouldin", "Davies-Bouldin", needs="coordinates",
             function="indexes.classic:davies_bouldin",
             reading="How much each cluster's spread overlaps its most similar neighbour's.",
             source="Davies and Bouldin (1979)", higher_is_better=False, range=(0, inf)),
    _classic("dunn", "Dunn", needs="dissimilarities", function="indexes.classic:dunn",
             reading="The smallest separation against the largest diameter.", source="Dunn (1974)",
             range=(0, inf)),
    _classic("dbcv", "DBCV", needs="dissimilarities", function="indexes.dbcv:dbcv",
             reading="The sparsest place inside a cluster is denser than the space between clusters.",
             source="Moulavi et al. (2014)", range=(-1, 1),
             difference="Plain rather than squared distances. Ties in the spanning tree go to the shorter "
                        "distance, so that row order does not matter."),
    _classic("ccc", "Cubic clustering criterion", needs="coordinates", function="indexes.classic:ccc",
             reading="R squared against that of slices of a uniform box; above 2 suggests clusters.",
             source="Sarle (1983)", range=(-inf, inf),
             difference="Computed from the formula, and not compared with SAS output."),

    _external("ari", "Adjusted Rand index", function="indexes.external:ari",
              reading="Agreement on which pairs of rows belong together; chance gives 0.",
              source="Hubert and Arabie (1985)", range=(-1, 1)),
    _external("nmi", "Normalised mutual information", function="indexes.external:nmi",
              reading="Shared information as a share of the two labelings' mean entropy."),
    _external("ami", "Adjusted mutual information", function="indexes.external:ami",
              reading="Normalised mutual information, corrected so that chance gives 0.",
              source="Vinh et al. (2010)", range=(-1, 1)),
    _external("mi", "Mutual information", function="indexes.external:mi",
              reading="Information that the clusters give about the classes, in nats.", range=(0, inf),
              across_k=False),
    _external("vi", "Variation of information", function="indexes.external:vi",
              reading="Information that the clusters and the classes do not share, in nats.",
              higher_is_better=False, range=(0, inf)),
    _external("purity", "Purity", function="indexes.external:purity",
              reading="The share of rows that belong to their cluster's most frequent class.",
              across_k=False),
    _external("misclassification", "Misclassification", function="indexes.external:misclassification",
              reading="The share of rows that are wrong under the best one-to-one matching.",
              source=_STANDARD, higher_is_better=False),
    _external("pair_precision", "Pair precision", function="indexes.external:pair_precision",
              reading="The share of pairs in one cluster that are also in one class.", across_k=False),
    _external("pair_recall", "Pair recall", function="indexes.external:pair_recall",
              reading="The share of pairs in one class that are also in one cluster.", across_k=False),
    _external("pair_f1", "Pair F1", function="indexes.external:pair_f1",
              reading="The harmonic mean of pair precision and pair recall.", across_k=False,
              source=_STANDARD),
    _external("class_precision", "Class precision", function="indexes.external:class_precision",
              reading="With each cluster named after its majority class, the mean precision over classes.",
              across_k=False, source=_STANDARD,
              difference="A cluster with tied majorities is shared equally among them, and a class that no "
                         "cluster takes has precision 0."),
    _external("class_recall", "Class recall", function="indexes.external:class_recall",
              reading="With each cluster named after its majority class, the mean recall over classes.",
              across_k=False, source=_STANDARD),
    _external("rwi", "Random walk index", needs="graph", function="indexes.graph:rwi",
              reading="Variation of information given a neighbour's label; read it beside VI, never alone.",
              source="Hussain and Meila (2014)", higher_is_better=False, range=(0, inf),
              difference=_RECONSTRUCTED),
    _external("vin", "VI with neighbours", needs="graph", function="indexes.graph:vin",
              reading="Variation of information once each label also counts its neighbours' labels.",
              source="Hussain and Meila (2014)", higher_is_better=False, range=(0, inf),
              difference=_RECONSTRUCTED),
)
# fmt: on

INDEXES = {index.key: index for index in _ALL}
PROFILE = tuple(index.key for index in _ALL if index.family == "profile")
CLASSIC = tuple(index.key for index in _ALL if index.family == "classic")


def index_of(column: str) -> Index:
    """Of a column of scores: `ari:species` is `ari` with a further truth."""
    return INDEXES[column.partition(":")[0]]
