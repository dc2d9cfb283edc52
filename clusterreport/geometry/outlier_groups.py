"""Small groups that lie far from all other rows. A sample can miss them, so every row is searched."""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry.metrics import euclidean
from clusterreport.geometry.random import generator, random_rows
from clusterreport.geometry.threads import chunks

LARGEST_SHARE, _FEWEST_ROWS = 0.05, 10
_SAMPLE = 2000
_CENTRES = 10
_OUTLYING = 500  # rows among which the next group is sought
_SEED_ROWS = 8
_MOST_MISSES, _MOST_GROUPS = 4, 20
_GROWTH_STEPS = 8
# In a group's standard deviations: its reach as it grows and at most, and the empty ring around it.
_REACH, _FARTHEST = 3.0, 8.0
_MARGIN_STARTS, _MARGIN_WIDTH = np.array([4.0, 3.5, 3.0, 2.5]), 1.5
_MOST_IN_MARGIN = 0.12  # rows, for each row of the group
_COPIES, _COPY_RADIUS = 30, 0.25  # so few rows, so much tighter than those nearby, are one case repeated
_CHUNK_CELLS = 100_000


class _Outline(NamedTuple):
    members: np.ndarray
    in_margin: int

    def is_outlier_group(self, least: int) -> bool:
        size = len(self.members)
        return size - 3 * self.in_margin >= least and self.in_margin <= _MOST_IN_MARGIN * size


def find_outlier_groups(features: np.ndarray, seed: int) -> list[np.ndarray]:
    """The rows of each group of 10 rows to 5% of all that has next to no rows around it, largest first.

    Time is linear in the rows. Long tails, scattered outliers, the steps of ratings and indicators, heaps
    of one value and copies of one row are not groups. A missing value counts as its column's median.
    """
    n = len(features)
    if LARGEST_SHARE * n < _FEWEST_ROWS or not features.size:
        return []
    features = filled(features)
    sampled = random_rows(n, _SAMPLE, seed)
    sample = features[sampled]
    remoteness = _remoteness(features, sample, generator(seed))
    groups: list[np.ndarray] = []
    taken, misses, count = np.zeros(n, dtype=bool), 0, min(_OUTLYING, n // 5)
    while misses < _MOST_MISSES and len(groups) < _MOST_GROUPS:
        outlying = np.sort(np.argpartition(remoteness, -count)[-count:])
        start = outlying[_most_promising(features[outlying], remoteness[outlying])]
        # Most starts lead nowhere, which a few rows are enough to show.
        few = np.union1d(sampled, outlying)
        outline = _grow(features[few], few.searchsorted(start), sample)
        outline = outline._replace(members=few[outline.members])
        if len(few) < n and outline.is_outlier_group(_SEED_ROWS):
            outline = _grow(features, outline.members, sample)
        members = outline.members
        is_new = outline.is_outlier_group(_FEWEST_ROWS) and not taken[members].any()
        if is_new and len(members) <= LARGEST_SHARE * n and not _is_heap(features[members], sample):
            groups.append(members)
            taken[members] = True
        else:
            misses += 1
        remoteness[members] = remoteness[start] = 0
    return sorted(groups, key=len, reverse=True)


def filled(features: np.ndarray) -> np.ndarray:
    """The features with each missing value replaced by its column's median; themselves if none is."""
    if not np.isnan(features.sum()):
        return features
    features = features.copy()
    for column in features.T:
        missing = np.isnan(column)
        column[missing] = 0 if missing.all() else np.median(column[~missing])
    return features


def _parts(points: np.ndarray) -> list[slice]:
    return chunks(len(points), _CHUNK_CELLS // points.shape[1])


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _remoteness(features: np.ndarray, sample: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's distance to the nearest k-means centre that stands for many rows."""
    centres = sample[rng.choice(len(sample), _CENTRES, replace=False)]
    for _ in range(5):
        nearest = euclidean(centres, sample).argmin(axis=0)
        cells, sizes = np.unique(nearest, return_counts=True)
        centres = (cells[:, None] == nearest) @ sample / sizes[:, None]
    centres = centres[sizes > LARGEST_SHARE * len(sample)]
    return np.concatenate([euclidean(centres, features[p]).min(axis=0) for p in _parts(features)])


def _most_promising(points: np.ndarray, remoteness: np.ndarray) -> np.ndarray:
    """The few rows that are closest together for how far out they lie."""
    distances = euclidean(points, points)
    reach = np.partition(distances, _SEED_ROWS - 1, axis=1)[:, _SEED_ROWS - 1]
    best = np.argmax(remoteness - reach)
    return np.sort(np.argsort(distances[best], kind="stable")[:_SEED_ROWS])


def _nearby(centre: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """The sampled rows that come next after the nearest few, which may be a group's own."""
    skipped = int(LARGEST_SHARE * len(sample))
    return sample[np.argsort(_squares(sample - centre), kind="stable")[skipped : 3 * skipped + 1]]


def _grow(points: np.ndarray, members: np.ndarray, sample: np.ndarray) -> _Outline:
    """Take in the rows within reach of the members, until that changes nothing."""
    steps = _steps(np.vstack([sample[:: 1 + len(sample) // 500], points[members[:_OUTLYING]]]))
    for _ in range(_GROWTH_STEPS):
        away = _deviations(points, members, sample, steps)
        previous, members = members, np.flatnonzero(away <= _REACH)
        if len(members) < 2 or len(members) > len(points) / 3:
            return _Outline(previous, len(points))
        if len(np.setxor1d(members, previous, assume_unique=True)) <= len(members) // 100:
            break
    near = np.sort(away[away <= _FARTHEST])
    counts = near.searchsorted(_MARGIN_STARTS + _MARGIN_WIDTH) - near.searchsorted(_MARGIN_STARTS)
    beyond = np.r_[_MARGIN_STARTS[-1], near[near > _MARGIN_STARTS[-1]], _FARTHEST]
    stretches = np.diff(beyond)[beyond[:-1] <= _FARTHEST - _MARGIN_WIDTH]
    edge = beyond[stretches.argmax()]  # where the widest empty stretch begins
    return _Outline(np.flatnonzero(away <= edge), int(counts.min()))


def _deviations(points: np.ndarray, members: np.ndarray, sample: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """How far each row is from the group, in the group's standard deviations.

    It is the larger of two measures. The line to the rows nearby shows a gap that many irrelevant columns
    would blur, and the plain distance guards every other side.
    """
    centre = points[members].mean(axis=0)
    nearby = _nearby(centre, sample) - centre
    axis = nearby.mean(axis=0)
    if not (length := np.linalg.norm(axis)):
        return np.zeros(len(points))
    axis /= length
    along, distances = np.empty((2, len(points)))
    for part in _parts(points):
        shifted = points[part] - centre
        along[part], distances[part] = shifted @ axis, np.sqrt(_squares(shifted))
    # However tight the group, the margin must be wide for the rows nearby, and wider than a step.
    least = max(0.6 * (nearby @ axis).std(), 0.7 * np.linalg.norm(steps * axis), 1e-3 * length)
    own = distances[members]
    on_axis = np.abs(along) / max(along[members].std(), least)
    return np.maximum(on_axis, (distances - own.mean()) / max(own.std(), least))


def _steps(rows: np.ndarray) -> np.ndarray:
    """Each column's usual distance between values. A common floor or ceiling is one step from the rest."""
    ordered, steps = np.sort(rows.T.copy(), axis=1), np.zeros(rows.shape[1])
    tied = np.flatnonzero((ordered[:, 1:] == ordered[:, :-1]).any(axis=1) & (ordered[:, 0] < ordered[:, -1]))
    ordered = ordered[tied]
    gaps = np.sort(np.diff(ordered), axis=1)
    changes, each = np.count_nonzero(gaps, axis=1), np.arange(len(tied))
    steps[tied] = (gaps[each, -1 - changes // 2] + gaps[each, -1 - (changes - 1) // 2]) / 2  # their median
    for end in (0, -1):
        away = np.abs(ordered - ordered[:, [end]])
        shares = (away == 0).mean(axis=1)
        for at in np.flatnonzero((shares > 0.1) & (shares < 0.9)):
            steps[tied[at]] = max(steps[tied[at]], np.quantile(away[at, away[at] > 0], 0.25))
    return steps


def _is_heap(group: np.ndarray, sample: np.ndarray) -> bool:
    """Whether the rows stand apart by sharing one value, such as a code, or are copies of a few rows."""
    group = group[:_SAMPLE]
    centre = np.median(group, axis=0)
    nearby = _nearby(centre, sample)
    shift = (nearby.mean(axis=0) - centre) ** 2
    if shift[(group == centre).mean(axis=0) > 0.8].sum() > shift.sum() / 2:
        return True
    if len(np.unique(group, axis=0)) < _FEWEST_ROWS:
        return True
    return len(group) < _COPIES and group.var(axis=0).sum() < _COPY_RADIUS**2 * nearby.var(axis=0).sum()
