"""What was decided about the data without being asked, and how a list of such decisions is worded."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from clusterreport.phrases import counted, listed

# What a decision left out or changed. "result" is for one that leaves the data alone but bears on the result.
Change = Literal["column", "row", "value", "result"]
_DETAIL = [(12, 12), (8, 6), (8, 3), (8, 1), (4, 1), (2, 1), (1, 1)]  # how many reasons, and names for each


@dataclass(frozen=True)
class Decision:
    """Reads "effect: columns (evidence)". Those with the same effect are told together, so keep it general.

    Page one shows every decision that `changes` something, and "Data and method" shows all.
    """

    effect: str  # "Left out"
    evidence: str = ""  # "dates or times"; those with equal evidence share it
    flag: str | None = None  # the option that overrules it
    columns: list[str] = field(default_factory=list)
    changes: Change | None = None

    @property
    def text(self) -> str:
        return worded([self])


def by_effect(decisions: Iterable[Decision]) -> list[list[Decision]]:
    groups = defaultdict(list)
    for decision in decisions:
        groups[decision.effect].append(decision)
    return list(groups.values())


def flags(decisions: Iterable[Decision]) -> str:
    each_flag = (flag for each in decisions if each.flag for flag in each.flag.split(", "))
    return ", ".join(dict.fromkeys(each_flag))


def worded(alike: list[Decision], most_reasons: int = 100, most_names: int = 100) -> str:
    """One sentence for decisions with the same effect. What is past the limits is counted."""
    by_evidence: dict[str, list[str]] = defaultdict(list)
    for decision in alike:
        by_evidence[decision.evidence] += decision.columns
    reasons = sorted(by_evidence.items(), key=lambda reason: -len(reason[1]))
    parts = [_detail(evidence, names, most_names) for evidence, names in reasons[:most_reasons]]
    if rest := reasons[most_reasons:]:
        columns = {name for _, names in rest for name in names}
        parts.append(f"and {counted(len(columns), 'more column') if columns else f'{len(rest)} more'}")
    details = "; ".join(filter(None, parts))
    return f"{alike[0].effect}: {details}." if details else f"{alike[0].effect}."


def shortened(groups: list[list[Decision]], letters: int) -> list[str]:
    """A sentence for each group. The longest name fewer columns, until all have about this many letters."""
    choices = [[worded(alike, *limits) for limits in _DETAIL] for alike in groups]
    while sum(len(each[0]) for each in choices) > letters:
        longest = max(choices, key=lambda each: (len(each) > 1, len(each[0])))
        if len(longest) == 1:
            break
        longest.pop(0)
    return [each[0] for each in choices]


def _detail(evidence: str, columns: list[str], most_names: int) -> str:
    names = listed(list(dict.fromkeys(columns)), most_names)
    return f"{names} ({evidence})" if names and evidence else names or evidence
