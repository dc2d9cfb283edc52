"""The rule for new rows that needs nothing but the bundle: the clustering's own, or a stand-in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from clusterreport.assigning.short_form import forward_selection
from clusterreport.assigning.stand_in import fit_stand_in
from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.types.base import Encoder
from clusterreport.disclosure.control import Disclosure
from clusterreport.errors import InputError
from clusterreport.geometry.cached import cached
from clusterreport.geometry.random import generator
from clusterreport.geometry.threads import in_parallel, thread_map
from clusterreport.methods.model import Model
from clusterreport.methods.pool import Candidate
from clusterreport.preparation.dataset import Dataset
from clusterreport.preparation.preparation import Preparation
from clusterreport.values.labeling import NOISE

FOLDS = 5
_MOST_ROWS = 4000
_ROWS_PER_CLUSTER = 50  # at least, where it has them
# Folds are tried until they have held out this many rows.
_TESTED_ROWS, _TESTED_ROWS_ON_CURVE = 800, 300
_CURVE = (1, 2, 3, 4, 6, 8, 12)


class ShortForm(NamedTuple):
    columns: list[str]  # the most telling first
    agreement: float


def portable_model(candidate: Candidate, model: Model, seed: int, short_form: int | None = None) -> Model:
    """`model` itself, unless it needs the data or more columns than `short_form`.

    Raises InputError where there can be none.
    """
    is_short = short_form is not None and short_form < len(model.preparation.encoders)
    if not (model.needs_training_rows or is_short):
        return model
    training = _TrainingSet.of(candidate, seed, by_column=is_short)
    if short_form is not None and is_short:
        [agreement] = training.agreements([short_form], _TESTED_ROWS)
        training = training.on_columns(training.ranked(short_form))
    else:
        [agreement] = training.agreements([None], _TESTED_ROWS)
    features, codes = training.features[training.may_store], training.codes[training.may_store]
    rule, view = fit_stand_in(features, codes, training.preparation.disclosure), candidate.view
    stand_in = Model(
        candidate.name, candidate.cluster_names, training.preparation, rule, held_out_agreement=agreement
    )
    assigned = rule.assign(view.data.encode(training.preparation, view.sample))
    return stand_in.with_centres(features, codes).tried_on(candidate, assigned)


def short_forms(candidate: Candidate, seed: int, short_form: int | None = None) -> list[ShortForm]:
    """The cross-validated agreement of stand-ins with 1, 2, 3 and more columns, and with `short_form`."""
    if candidate.view.preparation.pattern is not None:  # a row's pattern needs all its columns
        return []
    training = _TrainingSet.of(candidate, seed, by_column=True)
    names = [encoder.name for encoder in training.preparation.encoders]
    counts = [count for count in _CURVE if count < len(names) and count != short_form]
    asked = [short_form] if short_form is not None and short_form < len(names) else []
    curve, ranked = in_parallel(
        lambda: training.agreements(counts, _TESTED_ROWS_ON_CURVE),
        lambda: [names[column] for column in training.ranked(max(counts + asked, default=0))],
    )
    found = dict(zip(counts, curve, strict=True))
    found |= {count: training.agreements([count], _TESTED_ROWS)[0] for count in asked}
    return [ShortForm(ranked[:count], found[count]) for count in sorted(found)]


@dataclass(frozen=True)
class _TrainingSet:
    """The rows from which a stand-in learns, in random order."""

    preparation: Preparation
    features: np.ndarray
    codes: np.ndarray
    sampling_weights: np.ndarray  # how many rows of the table
    may_store: np.ndarray  # whether a row may have a part in what is stored

    @classmethod
    def of(cls, candidate: Candidate, seed: int, *, by_column: bool) -> "_TrainingSet":
        data, preparation = candidate.view.data, candidate.view.preparation
        if preparation.is_matrix:
            raise InputError(
                "These clusters were found in a matrix of dissimilarities, so there are no columns for a "
                "portable rule or for SQL. Use assign with the original matrix."
            )
        preparation = _storable(preparation, data)
        preparation = replace(preparation, projection=None) if by_column else preparation
        rows = chosen_rows(candidate.codes, seed, preparation.disclosure)
        codes = candidate.codes[rows]
        may_store = _storable_rows(codes, preparation.disclosure)
        if not preparation.encoders or preparation.is_private or (codes[may_store] == NOISE).all():
            raise InputError(
                f"A portable rule would give away values of {preparation.disclosure.too_few()}, as the "
                "clusters or categories are so small. Use assign with the original data."
            )
        sampling_weights = np.bincount(candidate.codes + 1)[codes + 1] / np.bincount(codes + 1)[codes + 1]
        return cls(preparation, data.encode(preparation, rows), codes, sampling_weights, may_store)

    @cached
    def _owners(self) -> np.ndarray:
        widths = [len(encoder.feature_names) for encoder in self.preparation.encoders]
        return np.repeat(np.arange(len(widths)), widths)

    def ranked(self, most: int, among: np.ndarray | bool = True) -> list[int]:
        rows = self.may_store & among
        return forward_selection(self.features[rows], self._owners, self.codes[rows], most)

    def on_columns(self, columns: list[int]) -> "_TrainingSet":
        preparation = _with_encoders(
            self.preparation, [self.preparation.encoders[c] for c in sorted(columns)]
        )
        return replace(
            self, preparation=preparation, features=self.features[:, np.isin(self._owners, columns)]
        )

    def agreements(self, counts: Sequence[int | None], tested: int) -> list[float]:
        """With so many columns each, None being all. Columns are chosen inside the folds too."""
        n = len(self.codes)
        fold_of = np.argsort(np.argsort(self.codes, kind="stable")) % FOLDS
        folds = min(FOLDS, -(-tested * FOLDS // n))

        def hits(fold: int) -> list[float]:
            held = fold_of == fold
            taught = self.may_store & ~held
            most = max(filter(None, counts), default=0)
            ranked, found = self.ranked(most, ~held) if most else [], []
            for count in counts:
                features = self.features if count is None else self.on_columns(ranked[:count]).features
                rule = fit_stand_in(features[taught], self.codes[taught], self.preparation.disclosure)
                assigned = rule.assign(features[held])
                found.append(self.sampling_weights[held][assigned == self.codes[held]].sum())
            return found

        shares = np.sum(thread_map(hits, range(folds)), axis=0) / self.sampling_weights[fold_of < folds].sum()
        return shares.round(12).tolist()


def chosen_rows(codes: np.ndarray, seed: int, disclosure: Disclosure) -> np.ndarray:
    """A random sample with enough of each cluster. It never leaves out just a few of a cluster's rows."""
    order = generator(seed).permutation(len(codes))
    shuffled = codes[order]
    is_taken = np.arange(len(codes)) < _MOST_ROWS
    for code in np.unique(codes):
        places = np.flatnonzero(shuffled == code)
        is_taken[places[: max(_ROWS_PER_CLUSTER, disclosure.min_count)]] = True
        if disclosure.is_few(np.count_nonzero(~is_taken[places])):
            is_taken[places] = True
    return order[is_taken]


def _storable_rows(codes: np.ndarray, disclosure: Disclosure) -> np.ndarray:
    """Not tiny clusters. Other rows then go too, or the overall mean less the rest would give those away."""
    sizes = np.bincount(codes + 1)
    kept = disclosure.allows(sizes[codes + 1])
    if not kept.all():
        kept[np.flatnonzero(codes + 1 == sizes.argmax())[: disclosure.min_count]] = False
        kept &= disclosure.allows(np.bincount(codes + 1, kept)[codes + 1])
    return kept


def _storable(preparation: Preparation, data: Dataset) -> Preparation:
    """Like the preparation, but with a number in every feature, and with nothing private."""
    encoders, metric = preparation.encoders, preparation.metric
    if METRICS[metric].codes_categories:
        metric = "euclidean"
        settings = replace(preparation.settings, metric=metric, scale="standard")
        encoders = [each.fit(data.variables[each.name], settings) for each in encoders]
    public = [portable for each in encoders if (portable := each.portable())]
    plain = replace(preparation, metric=metric, region_distances=None)
    return plain if public == preparation.encoders else _with_encoders(plain, public)


def _with_encoders(preparation: Preparation, encoders: list[Encoder]) -> Preparation:
    return replace(preparation, encoders=encoders, projection=None)
