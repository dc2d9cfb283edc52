"""The evidence for and against the featured clustering being the real groups, in plain words."""

import math

import pandas as pd

from clusterreport.catalog.methods import OUTLIER_GROUPS
from clusterreport.exhibits.formats import number, percent
from clusterreport.sections.wording.structure import hidden_split
from clusterreport.selection import policy
from clusterreport.study_view import StudyView

# By how much the rows thin out at a border that is clear, and at one that shows at all.
_VALLEY = 0.3
_WELL_APART = 4  # standard deviations; two like clouds then have a valley between them
_FARTHEST = 50  # beyond which the spread is no longer measured


def evidence_sentences(study: StudyView) -> list[str]:
    """Who else finds it, how clear its weakest border is, and whether it hides one."""
    best, expected_ari = study.featured, study.evidence.expected_ari
    if best.method == OUTLIER_GROUPS.key:
        return ["It gives each small group that stands well apart from all other rows a cluster of its own."]
    if expected_ari is None or best.k < 2 or (facts := expected_ari.facts.loc[best.name]).isna().any():
        return [hidden_split(study)]
    support = _support(int(facts["agreeing"]), int(facts["families"]))
    return [support, _border(study, facts), hidden_split(study)]


def _support(agreeing: int, families: int) -> str:
    if 1 < agreeing < families:
        return f"Of {families} kinds of method, {agreeing} find nearly these clusters."
    if agreeing == families:
        return f"All {families} kinds of method find nearly these clusters."
    return f"{'Only one' if agreeing else 'None'} of {families} kinds of method finds nearly these clusters."


def _border(study: StudyView, facts: pd.Series) -> str:
    best, apart, depth = study.featured, facts["apart"], facts["depth"]
    border_share = study.evidence.by_cluster(best.name)["border_share"].max()
    if apart < _WELL_APART and border_share <= policy.MOST_BORDER_ROWS:  # no straight line divides rings
        return "Next to no row has a near neighbour in another cluster."
    distance = f"over {_FARTHEST}" if apart > _FARTHEST else number(apart, 2)
    pair = "two" if best.k == 2 else "closest two"
    lie = f"Where they differ most, the {pair} lie {distance} standard deviations apart"
    if border_share == 0:
        return f"{lie}, and no row has a near neighbour in another cluster."
    if depth >= _VALLEY:
        where = "between them" if best.k == 2 else "at every border"
        thinning = f"the rows thin out by at least {percent(math.floor(20 * depth) / 20)} {where}"
        tests = study.structure.tests
        is_chance = any(test.name.startswith("Valley") and test.level == "none" for test in tests)
        is_doubtful = is_chance and study.verdict.structure != "clear"
        return f"{lie}, and {thinning}{', which chance alone could give' if is_doubtful else ''}."
    where = "between them" if best.k == 2 else "at the weakest border"
    return f"{lie}, {'but' if apart >= _WELL_APART else 'and'} the rows hardly thin out {where}."
