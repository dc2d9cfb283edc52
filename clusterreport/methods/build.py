"""Name the fits, and gather the distinct partitions into a pool."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.limits import MAX_K
from clusterreport.errors import InputError
from clusterreport.geometry.threads import thread_map
from clusterreport.geometry.view import View
from clusterreport.methods.assignment_rules import NearestRow
from clusterreport.methods.fit import Fit
from clusterreport.methods.pool import Candidate, CurvePoint, Kind, Pool, estimated_sizes
from clusterreport.methods.search import Search, Trial, unique_name
from clusterreport.phrases import counted
from clusterreport.values.labeling import NOISE, Labeling


def given_candidates(view: View) -> dict[str, Candidate]:
    """The user's own clusterings, and then the known classes."""
    data = view.data
    given = {name: _given(view, name, labeling, "user") for name, labeling in data.user_labels.items()}
    for name, labeling in data.truths.items():
        if len(labeling.names) <= MAX_K and name not in given and (labeling.codes != NOISE).any():
            given[name] = _given(view, name, labeling, "truth")
    return given


def build_pool(search: Search, trials: Iterable[Trial], given: dict[str, Candidate]) -> Pool:
    """Of identical partitions, the first gives the candidate its name."""
    user_labels = {name: candidate for name, candidate in given.items() if candidate.competes}
    seed = search.tasks["prepared"].seed
    pool = Pool(
        search.view,
        search.ks,
        seed,
        user_labels,
        failures=search.failures,
        skipped=search.skipped,
        named=search.named,
    )
    partitions = {_partition(c.labels): c.name for c in reversed(user_labels.values())}
    trials, taken = list(trials), set(given)
    for trial, fit in zip(trials, thread_map(_on_all_rows, trials), strict=True):
        _add_fit(pool, replace(trial, fit=fit), partitions, taken)
    if not pool.candidates:
        causes = "; ".join(f"{method}: {cause}" for method, cause in pool.failures.items())
        raise InputError(f"No method gave a clustering ({causes}). Try others with --methods.")
    pool.candidates |= given
    return pool


def _on_all_rows(trial: Trial) -> Fit:
    view = trial.view
    is_refined = trial.method.refine and trial.view_name == "prepared" and view.is_sampled
    if not is_refined or view.space.uses_mds:
        return trial.fit
    return resolve(trial.method.refine)(trial.fit, view.points, view.data.weights)


def _given(view: View, name: str, labeling: Labeling, kind: Kind) -> Candidate:
    labeling = view.data.disclosure.rare_unnamed(labeling)
    codes = labeling.codes
    present = np.bincount(codes[codes != NOISE], minlength=len(labeling.names)) > 0
    if present.sum() > MAX_K:
        raise InputError(
            f"'{name}' has {present.sum():,} different labels, and a report takes at most {MAX_K}. "
            "Check that it is the right column, or use `clusterreport score`."
        )
    if not present.any():
        raise InputError(f"'{name}' holds only blanks or noise. Give --labels a column of cluster labels.")
    codes = np.r_[np.cumsum(present) - 1, NOISE].astype(np.int16)[codes]
    names = tuple(label for label, used in zip(labeling.names, present, strict=True) if used)
    title = f"{name} (known classes)" if kind == "truth" else f"{name}, {counted(len(names), 'cluster')}"
    method = "truth" if kind == "truth" else "brought"  # as scores.csv calls it
    return Candidate(name, title, method, kind, view, codes[view.sample], names, [name], all_labels=codes)


def _add_fit(pool: Pool, trial: Trial, partitions: dict[bytes, str], taken: set[str]) -> None:
    """Number the clusters by falling size, and merge the fit into an identical partition if there is one."""
    view, method, fit = trial.view, trial.method, trial.fit
    on_all_rows = len(fit.labels) > len(view.sample)
    sizes = estimated_sizes(view, fit.labels, fit.labels.max() + 1, on_all_rows=on_all_rows)
    order = np.argsort(-sizes, kind="stable")
    k = int(np.count_nonzero(sizes))
    recode = np.r_[np.where(sizes > 0, np.argsort(order), NOISE), NOISE].astype(np.int16)
    codes = recode[fit.labels]
    labels = codes[view.sample] if on_all_rows else codes
    details, is_prepared = dict(fit.details), trial.view_name == "prepared"
    if (tree := details.pop("tree", None)) is not None and is_prepared:
        pool.trees[method.key] = tree
    if "memberships" in details:  # users read these, so their rows are in the table's order
        details["memberships"] = details["memberships"][np.ix_(np.argsort(view.sample), order[:k])]

    duplicate = None if method.is_supervised else partitions.get(_partition(labels))
    if any(point.method == method.key and point.candidate == duplicate for point in pool.fits):
        return
    stem = f"{method.key}-{k}"
    if not is_prepared:
        stem += f"-{view.key}"
    name = unique_name(stem, taken, "" if is_prepared else "-")
    taken.add(name)
    pool.fits.append(CurvePoint(method.key, k, duplicate or name, details, is_prepared))
    if duplicate:
        pool.candidates[duplicate].found_by.append(name)
        return
    through_mds = view.space.uses_mds and not fit.rule.needs_rows
    rule = NearestRow() if through_mds else fit.rule.renumbered(order[:k])
    remarks = ", ".join(filter(None, ["" if is_prepared else view.key, name.removeprefix(stem).lstrip("-")]))
    if source := details.get("made_from"):
        remarks = "from one cluster" if source.k == 1 else f"from {source.method.name} with {source.k}"
        remarks += "" if source.view_name == "prepared" else f", {source.view.key}"
    title = f"{method.name}, {counted(k, 'cluster')}" + (f" ({remarks})" if remarks else "")
    kind: Kind = "supervised" if method.is_supervised else "fitted"
    numbers = tuple(str(number) for number in range(1, k + 1))
    candidate = Candidate(name, title, method.key, kind, view, labels, numbers, [name], details, rule)
    all_labels = codes if on_all_rows else None
    pool.candidates[name] = replace(
        candidate, all_labels=all_labels, fitter=trial.fitter, settings=fit.settings
    )
    if not method.is_supervised:
        partitions[_partition(labels)] = name


def _partition(labels: np.ndarray) -> bytes:
    """Equal for clusterings that differ only in their names."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.where(labels == NOISE, NOISE, firsts[inverse]).tobytes()
