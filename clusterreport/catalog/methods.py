"""The clustering methods. Help, docs and the default choice of methods derive from this list."""

from dataclasses import dataclass
from math import inf
from typing import Literal


@dataclass(frozen=True)
class Method:
    key: str
    name: str
    function: str
    needs: Literal["coordinates", "dissimilarities", "target"]
    description: str
    new_rows: str  # where a new row goes
    source: str
    fits_all_rows: bool = False  # rather than the sample
    default_up_to: float = inf  # the most coordinates for which it runs unasked
    difference: str = ""  # from the source, where there is one
    diagnostics: str = ""  # a function that adds details to its fits, from the sample's space
    in_flows: bool = False  # whether the predictive flow tries it

    @property
    def is_supervised(self) -> bool:
        """It sees the target, so its clusterings are scored but never recommended."""
        return self.needs == "target"


NEAREST_ROW = "the cluster of the nearest clustered row, as an approximation"
_CUT = "Cut by merge order, so that ties and inversions still give k clusters."

# fmt: off
_ALL = (
    Method("kmeans", "k-means", "methods.centroid:kmeans", "coordinates",
           "Minimises the squared distances to the cluster means.", "the nearest centroid",
           "MacQueen (1967)", fits_all_rows=True, diagnostics="methods.gap_statistic:add_gap_statistic",
           in_flows=True),
    Method("pam", "PAM", "methods.centroid:pam", "dissimilarities",
           "Minimises the dissimilarities to one real row per cluster, its medoid.", "the nearest medoid",
           "Kaufman and Rousseeuw (1990)", difference="Uses the FasterPAM search of Schubert and Rousseeuw."),
    Method("ward", "Ward", "methods.linkage:agglomerate", "coordinates",
           "Merges the two clusters that add least to the squared error.",
           "the cluster whose squared error grows least", "Ward (1963)", difference=_CUT),
    Method("average", "Average linkage", "methods.linkage:agglomerate", "dissimilarities",
           "Merges the two clusters that are nearest on average.", "the cluster that is nearest on average",
           "Abbey (2019)", difference=_CUT),
    Method("complete", "Complete linkage", "methods.linkage:agglomerate", "dissimilarities",
           "Merges the two clusters whose farthest rows are nearest.",
           "the cluster whose farthest row is nearest", "Abbey (2019)", difference=_CUT),
    Method("single", "Single linkage", "methods.linkage:agglomerate", "dissimilarities",
           "Merges the two clusters whose closest rows are nearest.", "the cluster of the nearest row",
           "Abbey (2019)", difference=_CUT),
    Method("centroid", "Centroid linkage", "methods.linkage:agglomerate", "coordinates",
           "Merges the two clusters whose means are nearest.", "the nearest centroid", "Abbey (2019)",
           difference=_CUT),
    Method("bisecting", "Bisecting k-means", "methods.divisive:bisecting", "coordinates",
           "Splits the most scattered cluster in two by k-means, again and again.",
           "the leaf it reaches through the splits", "Steinbach, Karypis and Kumar (2000)",
           fits_all_rows=True),
    Method("pddp", "PDDP", "methods.divisive:pddp", "coordinates",
           "Splits the most scattered cluster at its mean, across its first principal direction.",
           "the leaf it reaches through the splits", "Boley (1998)", fits_all_rows=True),
    Method("gmm", "Gaussian mixture", "methods.mixture:gmm", "coordinates",
           "Fits bell-shaped clouds; BIC chooses spherical, diagonal, shared or free covariances.",
           "the most probable component", "Abbey (2019)", in_flows=True,
           difference="Starts from k-means, plain and sphered; has four of mclust's covariance forms."),
    Method("spectral", "Spectral", "methods.spectral:spectral", "dissimilarities",
           "Cuts the graph of nearest neighbours where it is thinnest.", NEAREST_ROW, "von Luxburg (2007)",
           difference="Uses a locally scaled neighbour graph, where the slides use a Gaussian kernel."),
    Method("hdbscan", "HDBSCAN", "methods.hdbscan:hdbscan", "dissimilarities",
           "Finds dense regions of any shape and their number, and calls the rest noise.", NEAREST_ROW,
           "Campello, Moulavi and Sander (2013)"),
    Method("pdfcluster", "pdfCluster", "methods.pdfcluster:pdfcluster", "coordinates",
           "Finds the modes of a kernel density and their number.", NEAREST_ROW,
           "Azzalini and Torelli (2007)", default_up_to=3),
    Method("tree", "Tree rules", "methods.divisive:tree", "target",
           "Takes the leaves of a shallow decision tree on the target; never the recommendation.",
           "the leaf its rules give", "Abbey (2019)", in_flows=True),
)
# fmt: on

METHODS = {method.key: method for method in _ALL}


def method_of(key: str) -> Method:
    """A user's own clusterer is not listed, and goes by its key."""
    return METHODS.get(key) or Method(key, key, "", "coordinates", "", NEAREST_ROW, "")


def method_name(key: str) -> str:
    return method_of(key).name
