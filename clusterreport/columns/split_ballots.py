"""Split ballots, in which each row was asked only some of the questions."""

from collections.abc import Iterable, Mapping

import numpy as np

from clusterreport.values.variables import Variable, is_missing, values_per_row

USUAL_SHARE = 0.5  # of the columns, that a row needs
PARTLY_ASKED = 0.25  # the share of rows that lack such a question
_FEWEST_QUESTIONS = 4
_MOST_FORMS = 6
_FEWEST_IN_A_CORE = 3
_ROWS_COMPARED = 5000
_TELLS_FORMS = 0.1  # the share of the gaps' variance that lies between clusters


def is_split_ballot(variables: Mapping[str, Variable]) -> bool:
    """Whether most columns have large gaps, nearly all rows have some of them, and they are needed.

    With a few fixed forms, filled gaps would tell the forms apart. So a core that all rows have comes first.
    """
    gaps = [marks for marks in map(is_missing, variables.values()) if marks.mean() > PARTLY_ASKED]
    core = len(variables) - len(gaps)
    if len(gaps) < _FEWEST_QUESTIONS or len(gaps) <= core:
        return False
    lacking = np.column_stack([marks[:: 1 + len(marks) // _ROWS_COMPARED] for marks in gaps])
    sizes = np.sort(np.unique(lacking, axis=0, return_counts=True)[1])
    has_forms = sizes[-_MOST_FORMS:].sum() >= 0.7 * len(lacking)
    return bool(((~lacking).sum(axis=1) >= 2).mean() >= 0.9 and not (has_forms and core >= _FEWEST_IN_A_CORE))


def are_linked(variables: Iterable[Variable]) -> bool:
    """Whether shared questions connect all forms, without which their rows cannot be compared."""
    from scipy.sparse.csgraph import connected_components

    asked = np.array([~marks[:: 1 + len(marks) // _ROWS_COMPARED] for marks in map(is_missing, variables)])
    asked = asked[asked.any(axis=1)].astype(np.float32)
    return bool(connected_components(asked @ asked.T)[0] == 1)


def follows_forms(gaps: np.ndarray, labels: np.ndarray) -> bool:
    """Whether clusters tell which questions a row was asked. `gaps` has a column for each question."""
    members = (labels == np.unique(labels)[:, None]).astype(float)
    centred = gaps - gaps.mean(axis=0)
    between = (np.square(members @ centred) / members.sum(axis=1, keepdims=True)).sum()
    by_chance = (len(members) - 1) / len(labels)
    return bool(between > (_TELLS_FORMS + by_chance) * np.square(centred).sum())


def least_share(variables: list[Variable], counts: list[int]) -> float:
    """The share of the columns that a row needs: half, or half of a usual row's if all rows have gaps."""
    usual = float(np.quantile(values_per_row(variables, counts), 0.75, method="lower")) / sum(counts)
    is_split = len(variables) >= _FEWEST_QUESTIONS and 0 < usual < 1 - PARTLY_ASKED
    return USUAL_SHARE * usual if is_split else USUAL_SHARE
