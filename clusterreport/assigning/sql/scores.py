"""From features to the code of a cluster, as each portable rule of `methods.assignment_rules` does it."""

import numpy as np
from sqlglot import exp

from clusterreport.methods.assignment_rules import TIE, Centroids, Classes, Landmarks, Mixture, Rule, Splits
from clusterreport.methods.edited_rules import Merged, Subdivided
from clusterreport.sql.steps import QuerySteps
from clusterreport.sql.terms import (
    Name,
    Term,
    above,
    at_least,
    both,
    call,
    dot,
    equal,
    greatest,
    minus,
    one_if,
    over,
    plus,
    squared,
    squared_distance,
    times,
    total,
)


def winner(steps: QuerySteps, rule: Rule, features: list[Name]) -> list[tuple[Term, int]]:
    """Conditions with their codes. The first that holds is the row's."""
    if isinstance(rule, Merged):
        return [(test, int(rule.codes[code])) for test, code in winner(steps, rule.earlier, features)]
    if isinstance(rule, Subdivided):
        return _subdivided(steps, rule, features)
    if isinstance(rule, Splits):
        return _leaves(steps, rule, features)
    scores = steps.add("score", _scores(steps, rule, features))
    best = steps.let("best", greatest(scores, steps.dialect.greatest))
    enough = steps.let("enough", minus(best, times(TIE, call(exp.Abs, best))))
    return [
        (at_least(score, enough), code) for score, code in zip(scores, rule.outcomes().tolist(), strict=True)
    ]


def _subdivided(steps: QuerySteps, rule: Subdivided, features: list[Name]) -> list[tuple[Term, int]]:
    parts = winner(steps, rule.among_parts, features)
    found: list[tuple[Term, int]] = []
    for test, code in winner(steps, rule.earlier, features[: rule.width]):
        if code == rule.cluster:
            found += [
                (both(test, in_part), int(rule.codes_of_parts(np.array(part)))) for in_part, part in parts
            ]
        else:
            found.append((test, code))
    return found


def _scores(steps: QuerySteps, rule: Rule, features: list[Name]) -> list[Term]:
    if isinstance(rule, Centroids):
        factors = np.broadcast_to(rule.factors, len(rule.centres)).astype(float)
        return [
            times(call(exp.Sqrt, squared_distance(features, centre)), -factor)
            for centre, factor in zip(rule.centres, factors, strict=True)
        ]
    if isinstance(rule, Mixture):
        return _log_densities(steps, rule, features)
    assert isinstance(rule, Classes | Landmarks)
    centred = steps.add("centred", map(minus, features, rule.centre))
    if isinstance(rule, Classes):
        terms = centred + steps.add("square", map(squared, centred))
        weights = np.column_stack([rule.constants, rule.slopes, rule.curvatures])
    else:
        axes = np.asarray(rule.axes)
        turned = (
            [dot(centred, axis) for axis in axes.T] if axes.ndim else [times(x, float(axes)) for x in centred]
        )
        places = steps.add("place", turned)
        nearness = (
            over(1.0, squared(plus(1.0, times(squared_distance(places, landmark), sharpness))))
            for landmark, sharpness in zip(rule.landmarks, rule.sharpness, strict=True)
        )
        terms, weights = places + steps.add("near", nearness), rule.weights.T
    return [plus(row[0], dot(terms, row[1:])) for row in weights]


def _log_densities(steps: QuerySteps, rule: Mixture, features: list[Name]) -> list[Term]:
    points = (
        features if rule.axes is None else steps.add("axis", (dot(features, axis) for axis in rule.axes.T))
    )
    logs: list[Term] = []
    for peak, mean, root in zip(rule.peaks, rule.means, rule.roots, strict=True):
        white = (
            total(times(minus(x, at), f) for x, at, f in zip(points, mean, factors, strict=True) if f)
            for factors in (root.T if root.ndim == 2 else np.diag(root))
        )
        logs.append(minus(peak, times(0.5, total(map(squared, white)))))
    return logs if rule.noise is None else [*logs, float(rule.noise)]


def _leaves(steps: QuerySteps, rule: Splits, features: list[Name]) -> list[tuple[Term, int]]:
    """A row is in the leaf for which every split on the way has the right answer."""
    sizes = steps.add("size", (call(exp.Abs, feature) for feature in features))
    planes = zip(rule.normals, rule.offsets, strict=True)
    tests = (
        above(dot(features, normal), plus(offset, dot(sizes, TIE * np.abs(normal))))
        for normal, offset in planes
    )
    beyond = steps.add("beyond", map(one_if, tests))
    codes = np.arange(len(beyond) + 1) if rule.codes is None else rule.codes
    ways: list[list[tuple[Name, int]]] = [[]]
    for answer, parent in zip(beyond, rule.parents, strict=True):
        ways.append([*ways[parent], (answer, 1)])
        ways[parent].append((answer, 0))
    return [
        (
            equal(total(answer if is_beyond else minus(1, answer) for answer, is_beyond in way), len(way)),
            int(code),
        )
        for way, code in zip(ways, codes, strict=True)
    ]
