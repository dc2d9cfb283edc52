"""Run the methods and gather the distinct partitions."""

from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.limits import MAX_K
from clusterreport.catalog.methods import METHODS, Method, method_of
from clusterreport.data.dataset import Dataset
from clusterreport.data.labeling import NOISE, Labeling, present_codes
from clusterreport.data.names import counted
from clusterreport.errors import InputError, Undefined, is_fatal
from clusterreport.geometry.sample import DEFAULT_SAMPLE, draw_sample
from clusterreport.geometry.space import Space
from clusterreport.geometry.threads import thread_map
from clusterreport.geometry.view import View
from clusterreport.methods.external import fit_estimator, from_spec
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.pool import Candidate, CurvePoint, Fitter, Kind, Pool
from clusterreport.methods.rules import NearestRow
from clusterreport.options import Options
from clusterreport.progress import stage


def build_pool(data: Dataset, options: Options) -> Pool:
    view = View.as_asked(data, draw_sample(data, options.sample or DEFAULT_SAMPLE, options.seed))
    pool = Pool(view, _possible_ks(view.space, options.k))
    for name, labeling in data.brought.items():
        _add_given(pool, name, labeling, is_truth=False)
    fitters = _fitters(pool, options)
    results = thread_map(lambda key: _run(view, method_of(key), fitters[key], pool.ks, options.seed), fitters)
    partitions = {_partition(c.labels): c.name for c in reversed(pool.candidates.values())}
    for (method, fitter), result in zip(fitters.items(), results, strict=True):
        if isinstance(result, str):
            pool.failures[method] = result
        else:
            for fit in result:
                _add_fit(pool, view, method_of(method), fitter, fit, partitions)
    for name, labeling in data.truths.items():
        if len(labeling.names) <= MAX_K and name not in pool.candidates:
            _add_given(pool, name, labeling, is_truth=True)
    if all(candidate.kind == "truth" for candidate in pool.candidates.values()):
        causes = "; ".join(f"{method}: {cause}" for method, cause in pool.failures.items())
        raise InputError(f"No method gave a clustering ({causes}). Try others with --methods.")
    return pool


def _possible_ks(space: Space, ks: list[int]) -> list[int]:
    distinct = np.count_nonzero((space.matrix <= 0).argmax(axis=1) == np.arange(space.n))
    if distinct < 2:
        raise InputError(
            "All rows are equal in the columns used, so there is nothing to cluster. Add columns."
        )
    most = max(2, min(int(distinct), space.n - 1))
    return sorted({min(k, most) for k in ks})


def _fitters(pool: Pool, options: Options) -> dict[str, Fitter]:
    keys = list(options.methods)
    if not (keys or options.estimators or pool.data.brought):
        for key, method in METHODS.items():
            if (p := pool.space.coordinates.shape[1]) > method.default_up_to:
                pool.skipped[key] = (
                    f"by default it takes {method.default_up_to} coordinates at most, not {p:,}"
                )
            elif not method.is_supervised:
                keys.append(key)
    if pool.data.target is not None and keys:
        keys += [key for key, method in METHODS.items() if method.is_supervised]
    fitters: dict[str, Fitter] = {key: resolve(METHODS[key].function) for key in METHODS if key in keys}
    for estimator in map(from_spec, options.estimators):
        fitters[_unused(type(estimator).__name__, set(fitters))] = partial(fit_estimator, estimator)
    return fitters


def _run(view: View, method: Method, fitter: Fitter, ks: list[int], seed: int) -> list[Fit] | str:
    """The fits with at least two clusters, or why there are none."""
    stage(f"Fitting {method.name}")
    target = None if view.data.target is None else view.data.target.iloc[view.sample]
    on_all_rows = method.fits_all_rows and view.is_sampled and not view.space.uses_mds
    try:
        fits = fitter(Task(method.key, Space(view.features) if on_all_rows else view.space, ks, seed, target))
        if method.diagnostics:
            resolve(method.diagnostics)(fits, view.space.coordinates, ks, seed)
    except Undefined as reason:
        return str(reason)
    except Exception as error:  # one method's failure must not cost the others
        if is_fatal(error):
            raise
        return f"{type(error).__name__}: {error}"
    found = [len(present_codes(fit.labels)) for fit in fits]
    usable = [
        replace(fit, labels=fit.labels.astype(np.int16))
        for fit, k in zip(fits, found, strict=True)
        if 2 <= k <= MAX_K
    ]
    return usable or (
        f"it found more than {MAX_K} clusters" if max(found) > MAX_K else "it found no two clusters"
    )


def _add_given(pool: Pool, name: str, labeling: Labeling, *, is_truth: bool) -> None:
    codes = labeling.codes
    present = np.bincount(codes[codes != NOISE], minlength=len(labeling.names)) > 0
    if present.sum() > MAX_K:
        raise InputError(
            f"'{name}' has {present.sum():,} different labels, and a report takes at most {MAX_K}. "
            "Check that it is the right column, or use `clusterreport score`."
        )
    if not present.any():
        if is_truth:
            return
        raise InputError(f"'{name}' holds only blanks or noise. Give --labels a column of cluster labels.")
    codes = np.r_[np.cumsum(present) - 1, NOISE].astype(np.int16)[codes]
    names = tuple(label for label, used in zip(labeling.names, present, strict=True) if used)
    title = f"{name} (known classes)" if is_truth else f"{name}, {counted(len(names), 'cluster')}"
    kind: Kind = "truth" if is_truth else "brought"
    pool.candidates[name] = Candidate(
        name, title, kind, kind, pool.view, codes[pool.sample], names, [name], all_labels=codes
    )


def _add_fit(
    pool: Pool, view: View, method: Method, fitter: Fitter, fit: Fit, partitions: dict[bytes, str]
) -> None:
    """Number the clusters by falling size, and merge the fit into an identical partition if there is one."""
    sizes = np.bincount(fit.labels[fit.labels != NOISE])
    order = np.argsort(-sizes, kind="stable")
    k = int(np.count_nonzero(sizes))
    recode = np.r_[np.where(sizes > 0, np.argsort(order), NOISE), NOISE].astype(np.int16)
    codes = recode[fit.labels]
    on_all_rows = len(codes) > len(view.sample)
    labels = codes[view.sample] if on_all_rows else codes
    details = dict(fit.details)
    if "tree" in details:
        pool.trees[method.key] = details.pop("tree")
    if "memberships" in details:  # users read these, so their rows are in the table's order
        details["memberships"] = details["memberships"][np.ix_(np.argsort(view.sample), order[:k])]

    twin = None if method.is_supervised else partitions.get(_partition(labels))
    if any(point.method == method.key and point.candidate == twin for point in pool.fits):
        return
    taken = {name for candidate in pool.candidates.values() for name in candidate.found_by} | set(
        pool.data.truths
    )
    name = _unused(f"{method.key}-{k}", taken)
    pool.fits.append(CurvePoint(method.key, k, twin or name, details))
    if twin:
        pool.candidates[twin].found_by.append(name)
        return
    through_mds = view.space.uses_mds and not fit.rule.needs_rows
    rule = NearestRow() if through_mds else fit.rule.renumbered(order[:k])
    variant = name.removeprefix(f"{method.key}-{k}")
    pool.candidates[name] = Candidate(
        name,
        f"{method.name}, {counted(k, 'cluster')}" + (f" ({variant})" if variant else ""),
        method.key,
        "supervised" if method.is_supervised else "fitted",
        view,
        labels,
        tuple(str(number) for number in range(1, k + 1)),
        [name],
        details,
        rule,
        all_labels=codes if on_all_rows else None,
        fitter=fitter,
        settings=fit.settings,
    )
    if not method.is_supervised:
        partitions[_partition(labels)] = name


def _partition(labels: np.ndarray) -> bytes:
    """Equal for clusterings that differ only in their names."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.where(labels == NOISE, NOISE, firsts[inverse]).tobytes()


def _unused(name: str, taken: set[str]) -> str:
    suffixes = ("" if i == 0 else chr(ord("a") + i % 26) * (1 + i // 26) for i in count())
    return next(name + suffix for suffix in suffixes if name + suffix not in taken)
