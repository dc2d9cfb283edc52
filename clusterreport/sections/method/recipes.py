"""One fit with all its settings, in words that a reader can refit it from."""

from functools import partial
from typing import Any

from clusterreport.catalog.methods import OUTLIER_GROUPS, method_of
from clusterreport.geometry.view import View
from clusterreport.methods.estimators import pipeline_steps
from clusterreport.methods.mixture import FORMS
from clusterreport.methods.pool import Candidate, Fitter
from clusterreport.methods.search import Trial
from clusterreport.phrases import counted, listing

_CUT = ", cut at k = {k} by merge order"
_LINKAGE = "agglomerative clustering with {method} linkage (as surveyed by Abbey 2019)" + _CUT
_EM = (
    ". EM started from {start}, and stopped after 30 steps or once the mean log-likelihood gained under "
    "0.0003 (more with many columns). To each variance we added a twelfth of the squared step between its "
    "column’s values, or more for categories and heaps of equal values"
)
_SHRUNKEN = (
    "a mixture of {k} Gaussians on {free}, each of whose covariances was averaged with the pooled one, which "
    "counted as {prior} rows (after Friedman 1989)"
)
RECIPES = {
    "kmeans": "k-means (MacQueen 1967) with k = {k}: Lloyd’s algorithm, from the best of {starts} on up to "
    "40 principal components",
    "pam": "PAM (Kaufman and Rousseeuw 1990) with k = {k}, by BUILD and FasterPAM (Schubert and Rousseeuw "
    "2021){medoids}",
    "ward": "Ward’s agglomerative clustering (Ward 1963)" + _CUT,
    **dict.fromkeys(("average", "complete", "single", "centroid"), _LINKAGE),
    "bisecting": "bisecting k-means (Steinbach, Karypis and Kumar 2000), which split the cluster with the "
    "largest sum of squares by the best of 3 starts of 2-means, until k = {k}",
    "pddp": "principal direction divisive partitioning (Boley 1998), which split the cluster with the "
    "largest sum of squares at its mean, until k = {k}",
    "gmm": "a mixture of {k} Gaussians (Celeux and Govaert 1995) with {form}, which had the lowest BIC of "
    "the spherical, diagonal, shared and free forms" + _EM,
    "tied": "a mixture of {k} Gaussians with one shared covariance (Celeux and Govaert 1995) on {shared}"
    + _EM,
    "shrunken": _SHRUNKEN + _EM,
    "noisy": _SHRUNKEN + ", and a uniform component for noise over the rows’ box (Banfield and Raftery "
    "1993), which began with the tenth of the rows that lie farthest from their tenth neighbour" + _EM,
    "latent": "a model of {k} latent classes (Lazarsfeld and Henry 1968) with independent columns: Gaussian "
    "numbers, and categories whose shares had a prior of 2 rows" + _EM,
    "spectral": "spectral clustering (von Luxburg 2007) of the graph of 10 nearest neighbours and the "
    "minimum spanning tree, with Gaussian weights scaled by each row’s mean distance to those neighbours "
    "(after Zelnik-Manor and Perona 2004). The rows of the normalised Laplacian’s first {k} eigenvectors "
    "were scaled to length 1, and divided by the best of 3 starts of k-means with k = {k}",
    "louvain": "Louvain communities (Blondel and others 2008) at resolution {resolution}, starting from "
    "those at 3, on the graph of {neighbours} nearest neighbours, weighted by the Jaccard overlap of their "
    "neighbourhoods",
    "genie": "Genie (Gagolewski, Bartoszuk and Cena 2016) with a Gini threshold of 0.3" + _CUT,
    "hdbscan": "HDBSCAN (Campello, Moulavi and Sander 2013) with min_cluster_size = {smallest} and "
    "min_samples = {samples}, the row itself included, and clusters selected by excess of mass",
    "pdfcluster": "the modes of a Gaussian kernel density (Azzalini and Torelli 2007), with 0.75 times the "
    "normal reference bandwidth, a Delaunay graph, and 5 stages of allocation",
    "tree": "the {k} leaves of a decision tree on the target (as surveyed by Abbey 2019), grown best split "
    "first with at least 3% of the rows in a leaf",
}
_STARTS = {
    "kmeans": "k-means",
    "ward": "Ward’s clusters",
    "sphered": "k-means on up to 10 whitened principal components",
    "local": "k-means on locally sphered principal components",
    "core": "k-means without the first noise",
}
_FIXED_START = (
    "Its starts did not follow the seed, but used seed 0 on up to 3,000 rows picked by their values."
)
_VIEWS = {
    "components": "principal components, sphered by the differences between each row and its 10 neighbours",
    "ranged": "the numbers divided by their range",
    "unscaled": "the numbers as given",
}


def recipe(candidate: Candidate, prepared: View) -> str:
    """What follows "The clusters came from", for a fitted candidate. `prepared` is the view that judges."""
    if candidate.method != OUTLIER_GROUPS.key:
        own = candidate.method, candidate.k, candidate.settings, candidate.fitter
        text = _fit(*own, candidate.view, prepared)
        return f"{text} {_FIXED_START}" if "slice_score" in candidate.details else text
    trial: Trial = candidate.details["made_from"]
    rest = "one cluster of all rows."
    if trial.method is not OUTLIER_GROUPS:
        rest = _fit(trial.method.key, trial.k, trial.fit.settings, trial.fitter, trial.view, prepared)
    return f"{rest} Each small group that stood well apart was then taken out as a cluster of its own."


def _fit(
    key: str, k: int, settings: dict[str, Any], fitter: Fitter | None, view: View, prepared: View
) -> str:
    if isinstance(fitter, partial):
        steps = " then ".join(map(_with_parameters, pipeline_steps(fitter.args[0])))
        text = f"{steps}, with any unset number of clusters at {k}, and any unset random_state at the seed"
    else:
        template = RECIPES.get(key, "{name} with k = {k}")
        text = template.format(method=key, name=method_of(key).name, k=k, **_values(k, settings, view))
    return " ".join([f"{text}.", *_where(key, view, prepared)])


def _with_parameters(estimator: Any) -> str:
    parameters = estimator.get_params(deep=False) if hasattr(estimator, "get_params") else {}
    given = (
        f"{name}={getattr(value, '__name__', None) or repr(value)}" for name, value in parameters.items()
    )
    return f"{type(estimator).__name__}({', '.join(given)})"


def _values(k: int, settings: dict[str, Any], view: View) -> dict[str, Any]:
    """For the recipes. Most follow from the numbers of rows and axes."""
    n, resolution = view.space.n, settings.get("resolution")
    shared, free = (min(most, max(2, n // 5), view.space.axes.shape[1]) for most in (30, 15))
    on_shared, on_free = (counted(axes, "leading principal component") for axes in (shared, free))
    form = settings.get("covariance", "")
    share, neighbour = resolution if isinstance(resolution, tuple) else (0, 0)
    smallest = max(2, min(5, n // 3), round(share * n))
    greedy = "greedy k-means++ starts (Arthur and Vassilvitskii 2007)"
    return {
        "starts": f"10 {greedy}" if k <= 10 else f"Ward’s clusters and 2 {greedy}",
        "medoids": " on 1,000 random rows. Each medoid then moved to its cluster’s most central row"
        if n > 1000
        else "",
        "shared": on_shared,
        "free": on_free,
        "prior": free + 2,
        "form": FORMS.get(form, "") + {"tied": f" on {on_shared}", "full": f" on {on_free}"}.get(form, ""),
        "start": _start(settings.get("start", ""), k),
        "resolution": resolution,
        "neighbours": min(15, max(2, round(n**0.5))),
        "smallest": smallest,
        "samples": min(neighbour, smallest),
    }


def _start(name: str, k: int) -> str:
    first, *merges = name.split(", ")
    start = _STARTS.get(first) or f"Louvain communities at resolution {first.rpartition(' ')[2]}"
    if merges:
        return f"{start} with k = {k + len(merges)}, whose closest components were merged down to {k}"
    return start


def _where(key: str, view: View, prepared: View) -> list[str]:
    """Which columns, rows and weights the fit saw."""
    method, names, sentences = method_of(key), [each.name for each in view.preparation.encoders], []
    is_selected = len(names) < len(prepared.preparation.encoders)
    if view.key not in ("prepared", "selected"):
        sentences.append(f"It was fitted on {_VIEWS.get(view.key, view.title)}.")
    if is_selected:
        sentences.append(
            f"It used only {listing(names, 30)}, since the other columns showed no sign of groups."
        )
    if view.space.uses_mds and method.needs == "coordinates":
        axes = counted(view.space.coordinates.shape[1], "axis", "axes")
        sentences.append(f"Its coordinates were {axes} of classical multidimensional scaling.")
    if view.is_sampled:
        is_refined = method.refine and view.key == "prepared" and not view.space.uses_mds
        rest = "and then run on all rows" if is_refined else "and extended to the others by its rule or the "
        rest += "" if is_refined else "nearest sampled row"
        sentences.append(f"It was fitted on a sample of {view.space.n:,} rows, {rest}.")
    if view.data.weights is not None:
        sentences.append(f"The fit {'used' if method.takes_weights else 'did not use'} the row weights.")
    return sentences
