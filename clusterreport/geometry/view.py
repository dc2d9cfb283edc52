"""One way of seeing a data set: a preparation, and the space that it puts the rows in."""

from dataclasses import dataclass, replace

import numpy as np

from clusterreport.geometry.cached import cached
from clusterreport.geometry.metrics import Metric
from clusterreport.geometry.space import Space, in_float_range
from clusterreport.geometry.sparse import Points, squared_lengths, thinned
from clusterreport.geometry.threads import chunks, thread_map
from clusterreport.preparation.dataset import Dataset
from clusterreport.preparation.preparation import Preparation


def metric_of(preparation: Preparation) -> Metric:
    return Metric(
        preparation.metric, preparation.is_numeric, preparation.region_distances, preparation.metric_weights
    )


@dataclass(frozen=True, eq=False)
class View:
    """Making one costs nothing: rows are encoded when they are first needed."""

    key: str
    title: str  # a few words for the report
    data: Dataset
    preparation: Preparation
    sample: np.ndarray  # the positions in `data.rows` that pairwise work uses, in any order
    sampling_weights: np.ndarray | None = None  # how many rows each sampled one represents, if not one

    @classmethod
    def as_asked(cls, data: Dataset, sample: np.ndarray | None = None) -> "View":
        """In the preparation that the options ask for. Without a sample, all rows take part."""
        sample = np.arange(len(data.rows)) if sample is None else sample
        return cls("prepared", "all columns, as prepared", data, data.preparation.in_fixed_order(), sample)

    def __getstate__(self) -> dict[str, object]:
        """A pickle leaves out what is large and quick to compute again."""
        return {name: value for name, value in vars(self).items() if name not in ("features", "points")}

    def with_sample(self, sample: np.ndarray, sampling_weights: np.ndarray) -> "View":
        view = replace(self, sample=sample, sampling_weights=sampling_weights)
        vars(view)["features"] = self.features
        return view

    @property
    def is_sampled(self) -> bool:
        return len(self.sample) < len(self.data.rows)

    @cached
    def features(self) -> np.ndarray:
        """Of all clustered rows, in the table's order."""
        return self.data.encode(self.preparation)

    @cached
    def is_numeric(self) -> np.ndarray:
        """As the preparation's, for refits, which ask often."""
        return self.preparation.is_numeric

    @cached
    def points(self) -> Points:
        """The same, as a sparse array if the sample has one."""
        return self.features if self.space.sparse is None else thinned(self.features)

    @cached
    def space(self) -> Space:
        """Of the sample, in the sample's order."""
        is_whole = not self.is_sampled and bool((np.diff(self.sample) > 0).all())
        features = self.features if is_whole else self.data.encode(self.preparation, self.sample)
        metric = metric_of(self.preparation)
        return Space(in_float_range(features), metric, self.sample, self.sampling_weights)

    @cached
    def is_mostly_embedding(self) -> bool:
        """Whether texts or their like hold most of the variance. Not for a view of components."""
        if not any(each.is_embedding for each in self.preparation.encoders):
            return False
        variances = np.nanvar(self.features, axis=0)
        is_embedded = self.preparation.by_feature(lambda each: each.is_embedding)
        return bool(variances[is_embedded].sum() > variances.sum() / 2)

    @cached
    def nearest_sampled(self) -> np.ndarray:
        """For each clustered row, the position in the sample of the nearest sampled row."""
        space = self.space
        if space.uses_mds:
            return space.nearest(self.features)[0]
        if space.sparse is not None:
            columns, halves = space.sparse.T.tocsr(), squared_lengths(space.sparse) / 2
            parts = chunks(len(self.features), 256)
            return np.concatenate(
                thread_map(lambda p: (self.points[p] @ columns - halves).argmax(axis=1), parts)
            )
        # Single precision is twice as quick, and can only confuse rows that are about equally near.
        centre, unit = space.features.mean(axis=0), np.abs(space.centred).max()
        features, sampled = self.features, space.centred / unit
        planes = np.vstack([sampled.T, -np.square(sampled).sum(axis=1) / 2]).astype(np.float32)

        def search(rows: slice) -> np.ndarray:
            points = np.ones((rows.stop - rows.start, len(planes)), dtype=np.float32)
            points[:, :-1] = (features[rows] - centre) / unit
            parts = chunks(len(points), 64)
            return np.concatenate([(points[part] @ planes).argmax(axis=1) for part in parts])

        return np.concatenate(thread_map(search, chunks(len(features), 8192)))
