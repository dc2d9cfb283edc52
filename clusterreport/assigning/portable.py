"""The rule for new rows that needs nothing but the bundle: the clustering's own, or a stand-in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from clusterreport.assigning.short_form import telling_columns
from clusterreport.assigning.stand_in import fit_stand_in
from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.encoders import CategoryEncoder, NumberEncoder
from clusterreport.disclosure.floor import FEWEST_ROWS
from clusterreport.errors import InputError
from clusterreport.geometry.random import generator
from clusterreport.geometry.threads import in_parallel, thread_map
from clusterreport.methods.model import Model
from clusterreport.methods.pool import Candidate
from clusterreport.preparation.dataset import Dataset
from clusterreport.preparation.preparation import Encoder, Preparation
from clusterreport.values.labeling import NOISE, Labeling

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
    lesson = _Lesson.of(candidate, seed, by_column=is_short)
    if short_form is not None and is_short:
        [agreement] = lesson.agreements([short_form], _TESTED_ROWS)
        lesson = lesson.on_columns(lesson.ranked(short_form))
    else:
        [agreement] = lesson.agreements([None], _TESTED_ROWS)
    features, codes = lesson.features[lesson.may_store], lesson.codes[lesson.may_store]
    rule, view = fit_stand_in(features, codes), candidate.view
    stand_in = Model(
        candidate.name, candidate.cluster_names, lesson.preparation, rule, 0.0, held_out_agreement=agreement
    )
    assigned = rule.assign(view.data.encode(lesson.preparation, view.sample))
    return stand_in.with_centres(features, codes).tried_on(candidate, assigned)


def short_forms(candidate: Candidate, seed: int, short_form: int | None = None) -> list[ShortForm]:
    """The cross-validated agreement of stand-ins with 1, 2, 3 and more columns, and with `short_form`."""
    if candidate.view.preparation.pattern is not None:  # a row's pattern needs all its columns
        return []
    lesson = _Lesson.of(candidate, seed, by_column=True)
    names = [encoder.name for encoder in lesson.preparation.encoders]
    counts = [count for count in _CURVE if count < len(names) and count != short_form]
    asked = [short_form] if short_form is not None and short_form < len(names) else []
    curve, ranked = in_parallel(
        lambda: lesson.agreements(counts, _TESTED_ROWS_ON_CURVE),
        lambda: [names[column] for column in lesson.ranked(max(counts + asked, default=0))],
    )
    found = dict(zip(counts, curve, strict=True))
    found |= {count: lesson.agreements([count], _TESTED_ROWS)[0] for count in asked}
    return [ShortForm(ranked[:count], found[count]) for count in sorted(found)]


@dataclass(frozen=True)
class _Lesson:
    """The rows from which a stand-in learns, in random order."""

    preparation: Preparation
    features: np.ndarray
    codes: np.ndarray
    sampling_weights: np.ndarray  # how many rows of the table
    may_store: np.ndarray  # whether a row may have a part in what is stored

    @classmethod
    def of(cls, candidate: Candidate, seed: int, *, by_column: bool) -> "_Lesson":
        data, preparation = candidate.view.data, candidate.view.preparation
        if preparation.is_matrix:
            raise InputError(
                "These clusters were found in a matrix of dissimilarities, so there are no columns for a "
                "portable rule or for SQL. Use assign with the original matrix."
            )
        preparation = _storable(preparation, data)
        preparation = replace(preparation, projection=None) if by_column else preparation
        rows = _chosen_rows(candidate.codes, seed)
        codes = candidate.codes[rows]
        may_store = _storable_rows(codes)
        if not preparation.encoders or preparation.is_private or (codes[may_store] == NOISE).all():
            raise InputError(
                f"A portable rule would give away values of fewer than {FEWEST_ROWS} rows, as the clusters "
                "or categories are so small. Use assign with the original data."
            )
        sampling_weights = np.bincount(candidate.codes + 1)[codes + 1] / np.bincount(codes + 1)[codes + 1]
        return cls(preparation, data.encode(preparation, rows), codes, sampling_weights, may_store)

    @property
    def _owners(self) -> np.ndarray:
        widths = [len(encoder.feature_names) for encoder in self.preparation.encoders]
        return np.repeat(np.arange(len(widths)), widths)

    def ranked(self, most: int, among: np.ndarray | bool = True) -> list[int]:
        rows = self.may_store & among
        return telling_columns(self.features[rows], self._owners, self.codes[rows], most)

    def on_columns(self, columns: list[int]) -> "_Lesson":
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
                assigned = fit_stand_in(features[taught], self.codes[taught]).assign(features[held])
                found.append(self.sampling_weights[held][assigned == self.codes[held]].sum())
            return found

        shares = np.sum(thread_map(hits, range(folds)), axis=0) / self.sampling_weights[fold_of < folds].sum()
        return shares.round(12).tolist()


def _chosen_rows(codes: np.ndarray, seed: int) -> np.ndarray:
    """A random sample with enough of each cluster. It never leaves out just a few of a cluster's rows."""
    order = generator(seed).permutation(len(codes))
    shuffled = codes[order]
    is_taken = np.arange(len(codes)) < _MOST_ROWS
    for code in np.unique(codes):
        places = np.flatnonzero(shuffled == code)
        is_taken[places[:_ROWS_PER_CLUSTER]] = True
        if np.count_nonzero(~is_taken[places]) < FEWEST_ROWS:
            is_taken[places] = True
    return order[is_taken]


def _storable_rows(codes: np.ndarray) -> np.ndarray:
    """Not tiny clusters. Other rows then go too, or the overall mean less the rest would give those away."""
    sizes = np.bincount(codes + 1)
    kept = sizes[codes + 1] >= FEWEST_ROWS
    if not kept.all():
        kept[np.flatnonzero(codes + 1 == sizes.argmax())[:FEWEST_ROWS]] = False
        kept &= np.bincount(codes + 1, kept)[codes + 1] >= FEWEST_ROWS
    return kept


def _storable(preparation: Preparation, data: Dataset) -> Preparation:
    """Like the preparation, but with a number in every feature, and with nothing private."""
    encoders, metric = preparation.encoders, preparation.metric
    if METRICS[metric].codes_categories:
        encoders, metric = [_as_coordinates(each, data) for each in encoders], "euclidean"
    public = [each for each in map(_without_private, encoders) if each is not None]
    plain = replace(preparation, metric=metric, region_distances=None)
    return plain if public == preparation.encoders else _with_encoders(plain, public)


def _with_encoders(preparation: Preparation, encoders: list[Encoder]) -> Preparation:
    return replace(preparation, encoders=encoders, projection=None)


def _as_coordinates(encoder: Encoder, data: Dataset) -> Encoder:
    values = data.variables[encoder.name]
    if isinstance(encoder, NumberEncoder):
        return encoder.refitted(NumberEncoder.fit(encoder.name, np.asarray(values), "euclidean", "standard"))
    assert isinstance(values, Labeling)
    fitted = CategoryEncoder.fit(encoder.name, values, "euclidean")
    return replace(
        encoder, levels=fitted.levels, shares=fitted.shares, metric=fitted.metric, rare=fitted.rare
    )


def _without_private(encoder: Encoder) -> Encoder | None:
    """Rare categories are pooled, and a column that has nothing else to offer is left out."""
    if isinstance(encoder, NumberEncoder) and encoder.has_rare_answers:
        return None
    if not encoder.is_private:
        return encoder
    if isinstance(encoder, NumberEncoder) or len(encoder.levels) == len(encoder.rare):
        return None
    common = [code for code in range(len(encoder.levels)) if code not in encoder.rare]
    levels, shares = [encoder.levels[code] for code in common], [encoder.shares[code] for code in common]
    return replace(encoder, levels=levels, shares=[*shares, 1 - sum(shares)], rare=[]).public()
