"""Run the methods: those that were asked for, and the reference ensemble by which all results are rated."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

import numpy as np

from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.limits import MAX_K, MOST_CLUSTERS_UNASKED, USUAL_KS
from clusterreport.catalog.methods import METHODS, Method, method_of
from clusterreport.errors import InputError, Undefined, is_fatal
from clusterreport.geometry.space import STORED_ROWS
from clusterreport.geometry.threads import in_parallel, thread_map
from clusterreport.geometry.view import View
from clusterreport.methods.communities import RESOLUTIONS, communities
from clusterreport.methods.estimator_specs import from_spec
from clusterreport.methods.estimators import fit_estimator
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.linkage import merge_tree
from clusterreport.methods.pool import Fitter
from clusterreport.methods.sphering import on_local_axes
from clusterreport.methods.views import ViewTask, other_views, task_on
from clusterreport.options import Options
from clusterreport.progress import stage
from clusterreport.values.labeling import present_codes

_FEWEST_ROWS_FOR_ENSEMBLE = 20
_ROWS_PER_FURTHER_CLUSTER = 8
_FURTHER_KS = 2
_TOPIC_KS, _ROWS_PER_TOPIC = (12, 15, 19, 24), 15  # topics are often many, and leave no jump
_LASTS = 0.88  # the share of communities that remain at the next coarser resolution
_JUMP = 1.12  # in the height of Ward's tree, that marks a number of clusters as worth trying
_LARGE_JUMP = 1.5  # the same for very many clusters, which are slow to fit


@dataclass(frozen=True, eq=False)
class Trial:
    """One fit that the search made, with the method and the view that it came from."""

    view: View
    view_name: str  # in the catalog
    method: Method
    fitter: Fitter | None
    fit: Fit
    is_offered: bool  # as a candidate
    is_reference: bool  # whether it is in the reference ensemble

    @property
    def k(self) -> int:
        return len(present_codes(self.fit.labels))


@dataclass(eq=False)
class Search:
    tasks: dict[str, ViewTask]  # by the view's name
    ks: list[int]  # that every offered method tried: none exceeds the number of distinct rows
    trials: list[Trial] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)  # the methods and estimators that the user asked for

    @property
    def view(self) -> View:
        return self.tasks["prepared"].view


def search(view: View, options: Options, *, with_ensemble: bool = True) -> Search:
    firsts = (view.space.matrix <= 0).argmax(axis=1)
    most = _most_clusters(firsts)
    usual, asked = (sorted({min(k, most) for k in ks}) for ks in (USUAL_KS, options.k or USUAL_KS))
    prepared = task_on(view, usual, options.seed)
    has_ensemble = with_ensemble and view.space.n >= _FEWEST_ROWS_FOR_ENSEMBLE
    has_views = has_ensemble and view.space.n <= STORED_ROWS  # each has a matrix of its own
    found = Search({"prepared": prepared} | (other_views(prepared) if has_views else {}), asked)
    further = (
        _further_ks(found.tasks.get("selected", prepared), most) if has_ensemble or not options.k else []
    )
    is_default = options.searches_all(bool(view.data.user_labels))
    offered = _offered(found, options, is_default)
    found.named = {*options.named_methods, *(offered.keys() - METHODS.keys())}
    if view.is_mostly_embedding:
        further = sorted({*further, *(k for k in _TOPIC_KS if k * _ROWS_PER_TOPIC <= most)})

    # Each run is a view, a method, and the ks that were asked for; None for the usual ones and beyond.
    offers: list[tuple[str, str, tuple[int, ...] | None]] = [
        (name, key, tuple(asked) if options.k else None)
        for name, task in found.tasks.items()
        for key in offered
        if name == "prepared" or (is_default and options.scale == "auto" and _suits(key, name, task))
    ]
    ensemble = [
        (name, key, None)
        for name, task in found.tasks.items()
        for key, method in METHODS.items()
        if has_ensemble and method.family and _suits(key, name, task)
    ]
    runs = list(dict.fromkeys([*offers, *ensemble]))
    fitters = {key: resolve(method.function) for key, method in METHODS.items()} | offered

    def run(name: str, key: str, ks: tuple[int, ...] | None) -> list[Fit] | str:
        if name == "prepared" and (name, key, ks) in offers:
            stage(f"Fitting {method_of(key).name}")
        extends_k = ks is None and method_of(key).extends_k
        tried = list(ks or usual) + (further if extends_k else [])
        task = replace(found.tasks[name], method=key, ks=tried, open_ended=extends_k)
        try:
            return _fits(fitters[key], task)
        except InputError as error:
            if name == "prepared":
                raise
            return str(error)  # an estimator may need more columns than this view has

    for each, result in zip(runs, thread_map(lambda each: run(*each), runs), strict=True):
        name, key, _ = each
        if isinstance(result, str):
            if name == "prepared" and each in offers:
                found.failures[key] = result
            continue
        source = found.tasks[name].view, name, method_of(key), fitters[key]
        for fit in result:
            # Equal rows belong together, whatever a method makes of ties.
            fit = replace(fit, labels=fit.labels[firsts].astype(np.int16))
            found.trials.append(Trial(*source, fit, each in offers, each in ensemble))
    found.trials = [trial for trial in found.trials if trial.k > 1]
    return found


def _most_clusters(firsts: np.ndarray) -> int:
    """`firsts` holds, for each row, the first that equals it."""
    distinct = np.count_nonzero(firsts == np.arange(len(firsts)))
    if distinct < 2:
        raise InputError(
            "All rows are equal in the columns used, so there is nothing to cluster. Add columns."
        )
    return max(2, min(int(distinct), len(firsts) - 1))


def _further_ks(task: Task, most: int) -> list[int]:
    """Numbers of clusters beyond the usual ones: where Ward's tree jumps, and where communities last."""
    most = min(most - 1, MAX_K, task.space.n // _ROWS_PER_FURTHER_CLUSTER)
    ks = np.arange(USUAL_KS.stop, most + 1)
    if not len(ks):
        return []

    def jumps() -> list[int]:
        heights = task.once(merge_tree, "ward")[::-1, 2]
        ratios = heights[ks - 2] / np.maximum(heights[ks - 1], 1e-12 * heights[0])
        is_jump = ratios > np.where(ks <= MOST_CLUSTERS_UNASKED, _JUMP, _LARGE_JUMP)
        return ks[is_jump][np.argsort(-ratios[is_jump])[:_FURTHER_KS]].tolist()

    def lasting() -> list[int]:
        local = on_local_axes(task)
        found = np.array([local.once(communities, each).max() + 1 for each in RESOLUTIONS])
        lasts = (found[1:] >= _LASTS * found[:-1]) & (found[1:] <= MOST_CLUSTERS_UNASKED)
        return np.intersect1d(found[1:][lasts], ks)[:_FURTHER_KS].tolist()

    return sorted(set().union(*in_parallel(jumps, lasting)))


def _suits(key: str, view_name: str, task: Task) -> bool:
    method = method_of(key)
    has_needs = method.needs != "categories" or bool(task.categories)
    return has_needs and (view_name == "prepared" or view_name in method.views)


def _offered(found: Search, options: Options, is_default: bool) -> dict[str, Fitter]:
    keys, view, task = options.named_methods, found.view, found.tasks["prepared"]
    if is_default:
        for key, method in METHODS.items():
            if key in keys:
                continue
            if (p := view.space.coordinates.shape[1]) > (most := method.default_up_to):
                found.skipped[key] = f"by default it takes {most} coordinates at most, not {p:,}"
            elif not method.is_supervised and _suits(key, "prepared", task):
                keys.append(key)
    if view.data.target is not None and keys:
        keys += [key for key, method in METHODS.items() if method.is_supervised]
    fitters: dict[str, Fitter] = {key: resolve(METHODS[key].function) for key in METHODS if key in keys}
    for estimator in map(from_spec, options.estimators):
        fitters[unique_name(type(estimator).__name__, set(fitters))] = partial(fit_estimator, estimator)
    return fitters


def _fits(fitter: Fitter, task: Task) -> list[Fit] | str:
    """The fits with at least two clusters, or why there are none."""
    try:
        fits = fitter(task)
    except Undefined as reason:
        return str(reason)
    except Exception as error:  # one method's failure must not cost the others
        if is_fatal(error):
            raise
        return f"{type(error).__name__}: {error}"
    found = [len(present_codes(fit.labels)) for fit in fits]
    usable = [fit for fit, k in zip(fits, found, strict=True) if 2 <= k <= MAX_K]
    if usable:
        return usable
    too_many = max(found, default=0) > MAX_K
    return f"it found more than {MAX_K} clusters" if too_many else "it found no two clusters"


def unique_name(name: str, taken: set[str], joint: str = "") -> str:
    """The name, with a letter after it if it is taken."""
    suffixes = ("" if i == 0 else joint + chr(ord("a") + i % 26) * (1 + i // 26) for i in count())
    return next(name + suffix for suffix in suffixes if name + suffix not in taken)
