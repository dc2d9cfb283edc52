"""A clustering from the groups of a few known rows, and how far it can be trusted."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from clusterreport.analysis import Analysis
from clusterreport.catalog.limits import MAX_K
from clusterreport.catalog.methods import KNOWN_ROWS
from clusterreport.errors import InputError
from clusterreport.geometry.cached import cached
from clusterreport.geometry.random import generator, random_rows
from clusterreport.geometry.threads import computing
from clusterreport.geometry.view import View
from clusterreport.methods.assignment_rules import Classes, NearestRow, Rule
from clusterreport.methods.pool import codes_of_all_rows
from clusterreport.options import Options
from clusterreport.selection.stability import SHARE
from clusterreport.steering.answers import answers_of
from clusterreport.steering.asking import most_telling
from clusterreport.steering.step import Step, derive
from clusterreport.steering.voting import Known, Vote, Voters
from clusterreport.values.labeling import NOISE, encode_classes

MOST_ASKED = 500
MOST_LEFT_OUT_SINGLY, FOLDS = 40, 10
_MOST_VOTING_ROWS = 1000
_VOTERS_IN_A_REFIT = 5


@dataclass(frozen=True, eq=False)
class KnownRows(Step):
    answers: pd.Series  # names, on the positions of the input rows
    clustered: int  # how many of those have a cluster
    rows: np.ndarray  # those that vote, as positions among the clustered rows
    known: Known
    voters: Voters
    vote: Vote

    @cached
    def checks(self) -> pd.DataFrame:
        """For each known row, on its input position: what the others say when its own group is hidden."""
        known, count = self.known, len(self.rows)
        folds = np.arange(count)
        if count > MOST_LEFT_OUT_SINGLY:
            folds[np.lexsort((known.places, known.codes))] = np.arange(count) % FOLDS
        codes = np.empty(count, dtype=int)
        with computing(self.evidence.options.jobs):
            for fold in np.unique(folds):
                hidden = folds == fold
                codes[hidden] = self.voters.vote(known.take(~hidden)).codes[known.places[hidden]]
        names = np.array([*self.candidate.cluster_names[: known.k], None])
        is_alone = np.bincount(known.codes)[known.codes] == 1
        is_other = (codes != known.codes) & (codes < known.k) & ~is_alone
        columns = {
            "group": names[known.codes],
            "predicted": names[np.minimum(codes, known.k)],
            "right": np.where(is_alone, codes >= known.k, codes == known.codes),
            "contradicted": is_other & (self.vote.codes[known.places] != known.codes),
        }
        return pd.DataFrame(columns, self.evidence.pool.data.rows[self.rows])


def known_among(steps: list[Step]) -> KnownRows | None:
    return next((step for step in steps if isinstance(step, KnownRows)), None)


def known_step(analysis: Analysis, options: Options) -> KnownRows | None:
    has_source = bool(options.known or options.known_file)
    if not (has_source or options.known_rows):
        return None
    key = ("known", has_source, options.known_checksum, *options.known_rows.items())
    return analysis.once(key, partial(_steered, analysis, options))


def check_count(count: int) -> None:
    if not isinstance(count, int | np.integer) or not 1 <= count <= MOST_ASKED:
        raise InputError(f"The number of cases to label cannot be {count!r}. Give 1 to {MOST_ASKED}.")


def rows_to_label(analysis: Analysis, answers: pd.Series, count: int) -> np.ndarray:
    """Positions of input rows, in the table's order, that have no answer yet."""
    check_count(count)
    evidence, view = analysis.evidence, analysis.evidence.pool.view
    sampled = view.data.rows[view.sample]
    free = np.flatnonzero(~np.isin(sampled, answers.index))
    usable = answers[answers.index.isin(view.data.rows)]
    with computing(evidence.options.jobs):
        known = _in_sample(view, usable, evidence.options.seed)[1] if len(usable) else None
        return np.sort(sampled[most_telling(_voters(analysis), count, free, known)])


def _voters(analysis: Analysis) -> Voters:
    return analysis.once("voters", partial(Voters.of, analysis.evidence))


def _steered(analysis: Analysis, options: Options) -> KnownRows:
    view, answers = analysis.evidence.pool.view, answers_of(analysis, options)
    usable = answers[answers.index.isin(view.data.rows)]
    groups = encode_classes(usable)
    _check_groups(groups.names, has_unclustered=len(usable) < len(answers))
    rows, known = _in_sample(view, usable, options.seed)
    voters = _voters(analysis)
    vote = voters.vote(known)
    rule = _rule(view, vote)
    codes = codes_of_all_rows(view, vote.codes, rule)
    codes[view.data.rows.searchsorted(usable.index)] = groups.codes
    present, codes = np.unique(codes, return_inverse=True)  # known rows may have emptied an unnamed group
    evidence = derive(
        analysis.evidence,
        name=KNOWN_ROWS.key,
        source=KNOWN_ROWS.name,
        view=view,
        codes=codes,
        cluster_names=_with_unnamed(groups.names, len(present)),
        rule=rule.renumbered(present),
        refit=partial(_refit, voters, known, vote.weights),
    )
    return KnownRows(evidence, answers, len(usable), rows, known, voters, vote)


def _check_groups(names: tuple[str, ...], *, has_unclustered: bool) -> None:
    which = "known rows that have enough values to be clustered" if has_unclustered else "known rows"
    if not names:
        raise InputError(f"There are no {which}. Label some others.")
    if len(names) == 1:
        raise InputError(
            f"All {which} are in the one group '{names[0]}', which tells no two rows apart. "
            "Label a few rows of another group too."
        )
    if len(names) > MAX_K:
        raise InputError(
            f"The known rows have {len(names):,} different groups, and a report takes at most {MAX_K}. "
            "Check that it is the right column."
        )
    if str(NOISE) in names and set(names) != {"-1", "1"}:
        raise InputError("A known group cannot be called -1, which marks noise. Rename or blank it.")


def _in_sample(view: View, answers: pd.Series, seed: int) -> tuple[np.ndarray, Known]:
    """The known rows that vote. For one outside the sample, the nearest sampled row stands in."""
    groups = encode_classes(answers)
    voting = random_rows(len(answers), _MOST_VOTING_ROWS, seed, [groups.codes])
    rows = view.data.rows.searchsorted(answers.index[voting])
    places = pd.Index(view.sample).get_indexer(rows)
    if (outside := places < 0).any():
        places[outside] = view.space.nearest(view.features[rows[outside]])[0]
    return rows, Known(places, groups.codes[voting], len(groups.names))


def _rule(view: View, vote: Vote) -> Rule:
    """The discriminant, unless a row's nearest neighbour tells its group better."""
    space, codes = view.space, vote.codes
    if space.uses_mds:
        return NearestRow()
    constants, on_points = vote.discriminant[:, 0], vote.discriminant[:, 1:]
    slopes = on_points @ space.axes[:, : on_points.shape[1]].T
    linear = Classes(space.centre, constants, slopes, np.zeros_like(slopes))
    by_neighbour = codes[space.neighbours(1)[0][:, 0]]
    is_as_good = (linear.assign(space.features) == codes).sum() >= (by_neighbour == codes).sum()
    return linear if is_as_good else NearestRow()


def _with_unnamed(names: tuple[str, ...], k: int) -> tuple[str, ...]:
    """An earlier round's "Unnamed 1" may have come back as an answer."""
    unnamed = [name for number in range(1, k + 1) if (name := f"Unnamed {number}") not in names]
    return (*names, *unnamed)[:k]


def _refit(voters: Voters, known: Known, weights: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    """A vote on these rows, without some of the known ones, by a few partitions drawn by their weight."""
    rng = generator(seed, 1)
    drawn = np.unique(rng.choice(len(weights), _VOTERS_IN_A_REFIT, p=weights))
    kept = known.take(rng.permutation(len(known.places))[: max(2, round(SHARE * len(known.places)))])
    taken, places = np.unique(np.append(rows, kept.places), return_inverse=True)
    vote = voters.resampled(taken, drawn).vote(kept._replace(places=places[len(rows) :]))
    return vote.codes[places[: len(rows)]]
