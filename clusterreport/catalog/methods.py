"""The clustering methods. Help, docs and the default choice of methods derive from this list."""

from dataclasses import dataclass
from math import inf
from typing import Literal


@dataclass(frozen=True)
class Method:
    key: str
    name: str
    function: str
    needs: Literal["coordinates", "dissimilarities", "categories", "target"]
    description: str
    new_rows: str  # where a new row goes
    source: str
    refine: str = ""  # a function by which a fit of the sample follows all rows
    default_up_to: float = inf  # the most coordinates for which it runs unasked
    difference: str = ""  # from the source, where there is one
    diagnostics: str = ""  # a function that gives further curves over k
    takes_weights: bool = False  # of the rows
    shows_splits: bool = True  # whether its fits over k can make the diagram of how clusters split
    in_flows: bool = False  # whether the predictive flow tries it
    # Methods with a family always run, as the reference ensemble by which all candidates are rated.
    family: str = ""
    views: tuple[str, ...] = ()  # in which it runs unasked, besides the prepared columns
    extends_k: bool = False  # whether it follows the evidence beyond the usual numbers of clusters
    keeps_all_fits: bool = True  # whether all its fits are candidates, and not only the promising ones

    @property
    def is_supervised(self) -> bool:
        """It sees the target, so its clusterings are scored but never recommended."""
        return self.needs == "target"


NEAREST_ROW = "the cluster of the nearest clustered row, as an approximation"
_CUT = "Cut by merge order, so that ties and inversions still give k clusters."
_SURVEYED = "Surveyed by Abbey (2019)"
_PROBABLE = "the most probable component"
_EVERY_VIEW = ("selected", "components", "rescaled", "shape")
_LINKAGE, _TREE_CURVES = "methods.linkage:agglomerate", "methods.diagnostics:pseudo_t2"

# fmt: off
_ALL = (
    Method("kmeans", "k-means", "methods.centroid:kmeans", "coordinates",
           "Minimises the squared distances to the cluster means.", "the nearest centroid",
           "MacQueen (1967)", takes_weights=True, refine="methods.centroid:refine_on_all_rows",
           diagnostics="methods.diagnostics:gap_statistic", in_flows=True,
           family="kmeans", views=_EVERY_VIEW, extends_k=True),
    Method("pam", "PAM", "methods.centroid:pam", "dissimilarities",
           "Minimises the dissimilarities to one real row per cluster, its medoid.", "the nearest medoid",
           "Kaufman and Rousseeuw (1990)",
           difference="Uses the FasterPAM search of Schubert and Rousseeuw, on at most 1,000 rows; "
           "each medoid then moves to the most central row of its cluster."),
    Method("ward", "Ward", _LINKAGE, "coordinates",
           "Merges the two clusters that add least to the squared error.",
           "the cluster whose squared error grows least", "Ward (1963)", difference=_CUT,
           diagnostics=_TREE_CURVES, family="ward", views=_EVERY_VIEW, extends_k=True),
    Method("average", "Average linkage", _LINKAGE, "dissimilarities",
           "Merges the two clusters that are nearest on average.", "the cluster that is nearest on average",
           _SURVEYED, difference=_CUT, diagnostics=_TREE_CURVES, family="linkage"),
    Method("complete", "Complete linkage", _LINKAGE, "dissimilarities",
           "Merges the two clusters whose farthest rows are nearest.",
           "the cluster whose farthest row is nearest", _SURVEYED, difference=_CUT,
           diagnostics=_TREE_CURVES),
    Method("single", "Single linkage", _LINKAGE, "dissimilarities",
           "Merges the two clusters whose closest rows are nearest.", "the cluster of the nearest row",
           _SURVEYED, difference=_CUT, diagnostics=_TREE_CURVES, family="linkage"),
    Method("centroid", "Centroid linkage", _LINKAGE, "coordinates",
           "Merges the two clusters whose means are nearest.", "the nearest centroid", _SURVEYED,
           difference=_CUT, diagnostics=_TREE_CURVES),
    Method("bisecting", "Bisecting k-means", "methods.divisive:bisecting", "coordinates",
           "Splits the most scattered cluster in two by k-means, again and again.",
           "the leaf it reaches through the splits", "Steinbach, Karypis and Kumar (2000)"),
    Method("pddp", "PDDP", "methods.divisive:pddp", "coordinates",
           "Splits the most scattered cluster at its mean, across its first principal direction.",
           "the leaf it reaches through the splits", "Boley (1998)"),
    Method("gmm", "Gaussian mixture", "methods.mixture:gmm", "coordinates",
           "Fits bell-shaped clouds; BIC chooses spherical, diagonal, shared or free covariances.",
           _PROBABLE, "Celeux and Govaert (1995)", in_flows=True, family="gmm", takes_weights=True,
           extends_k=True, difference="Has four of their covariance forms, and several starts."),
    Method("tied", "Same-shape mixture", "methods.mixture:tied", "coordinates",
           "Fits bell-shaped clouds that share one covariance.", _PROBABLE, "Celeux and Govaert (1995)",
           family="tied", takes_weights=True, views=("selected",), extends_k=True, keeps_all_fits=False),
    Method("shrunken", "Shrunken mixture", "methods.mixture:shrunken", "coordinates",
           "Fits bell-shaped clouds whose covariances are drawn towards their mean.", _PROBABLE,
           "After Friedman (1989)", takes_weights=True,
           difference="Friedman shrinks the covariances of known classes; here that is done in each EM step.",
           family="shrunken", views=("selected",), extends_k=True, keeps_all_fits=False),
    Method("noisy", "Mixture with noise", "methods.mixture:noisy", "coordinates",
           "Adds a uniform component to the shrunken mixture, for rows that belong to no cloud.",
           "the most probable component, or noise", "Banfield and Raftery (1993)", default_up_to=10,
           extends_k=True, takes_weights=True, keeps_all_fits=False),
    Method("latent", "Latent classes", "methods.latent:latent", "categories",
           "Fits classes inside which all columns, categories too, are independent.",
           "the most probable class", "Lazarsfeld and Henry (1968)",
           family="latent", takes_weights=True, views=("selected",), extends_k=True, keeps_all_fits=False),
    Method("spectral", "Spectral", "methods.spectral:spectral", "dissimilarities",
           "Cuts the graph of nearest neighbours where it is thinnest.", NEAREST_ROW, "von Luxburg (2007)",
           difference="Scales the neighbour graph locally, after Zelnik-Manor and Perona (2004).",
           family="spectral", views=_EVERY_VIEW),
    Method("louvain", "Communities", "methods.communities:louvain", "dissimilarities",
           "Finds groups of rows that share their neighbours, and their number.", NEAREST_ROW,
           "Blondel and others (2008)", family="louvain", views=_EVERY_VIEW, keeps_all_fits=False),
    Method("genie", "Genie", "methods.genie:genie", "dissimilarities",
           "Single linkage that merges a smallest cluster whenever the sizes grow uneven.",
           "the cluster of the nearest row", "Gagolewski, Bartoszuk and Cena (2016)",
           family="genie", views=_EVERY_VIEW, extends_k=True, keeps_all_fits=False),
    Method("hdbscan", "HDBSCAN", "methods.hdbscan:hdbscan", "dissimilarities",
           "Finds dense regions of any shape and their number, and calls the rest noise.", NEAREST_ROW,
           "Campello, Moulavi and Sander (2013)", family="hdbscan", views=("selected", "rescaled"),
           shows_splits=False),
    Method("pdfcluster", "pdfCluster", "methods.pdfcluster:pdfcluster", "coordinates",
           "Finds the modes of a kernel density and their number.", NEAREST_ROW,
           "Azzalini and Torelli (2007)", default_up_to=3),
    Method("tree", "Tree rules", "methods.divisive:tree", "target",
           "Takes the leaves of a shallow decision tree on the target; never the recommendation.",
           "the leaf its rules give", _SURVEYED, in_flows=True),
)
# fmt: on

METHODS = {method.key: method for method in _ALL}
DEFAULT_SEARCH = "all"  # in --methods
# Not a method to ask for: a leading fit, or all other rows, with the small outlier groups taken out.
OUTLIER_GROUPS = Method(
    "detached",
    "Detached groups",
    "",
    "dissimilarities",
    "Gives each small group that stands well apart a cluster, beside those of a leading fit or one for all "
    "other rows. It cannot be refitted, so it has no stability.",
    "the cluster of the nearest row",
    "",
)
KNOWN_ROWS = Method(
    "known",
    "Known rows",
    "",
    "dissimilarities",
    "The partitions of the search vote on each row's group, by how well they fit the known rows.",
    "the cluster that a linear discriminant finds likeliest",
    "",
)
FAMILIES = list(dict.fromkeys(method.family for method in _ALL if method.family))


def method_of(key: str) -> Method:
    """A user's own clusterer is not listed, and goes by its key."""
    known = METHODS | {method.key: method for method in (OUTLIER_GROUPS, KNOWN_ROWS)}
    return known.get(key) or Method(key, key, "", "coordinates", "", NEAREST_ROW, "", views=_EVERY_VIEW)


def method_name(key: str) -> str:
    return method_of(key).name
