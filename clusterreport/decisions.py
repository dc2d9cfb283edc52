"""What was decided about the data without being asked, and how a list of such decisions is worded."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from clusterreport.phrases import counted, listed

# What a decision left out or changed. "result" is for one that leaves the data alone but bears on the result.
Change = Literal["column", "row", "value", "result"]


@dataclass(frozen=True)
class Decision:
    """Reads "effect: columns (evidence)". Those with the same effect are told together, so keep it general.

    Page one shows every decision that `changes` something, and "Data and method" shows all.
    """

    effect: str  # "Left out"
    evidence: str = ""  # "missing in 60% of the rows"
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


def flags(decisions: Iterable[Decision]) -> list[str]:
    return list(dict.fromkeys(flag for each in decisions if each.flag for flag in each.flag.split(", ")))


def worded(alike: list[Decision], most_reasons: int = 40, most_names: int = 24) -> str:
    """One sentence for decisions with the same effect. What is past the limits is counted."""
    by_evidence: dict[str, list[str]] = defaultdict(list)
    for decision in alike:
        by_evidence[decision.evidence] += decision.columns
    reasons = list(by_evidence.items())
    parts = [_detail(evidence, names, most_names) for evidence, names in reasons[:most_reasons]]
    if rest := reasons[most_reasons:]:
        columns = {name for _, names in rest for name in names}
        parts.append(f"and {counted(len(columns), 'more column') if columns else f'{len(rest)} more'}")
    details = "; ".join(filter(None, parts))
    return f"{alike[0].effect}: {details}." if details else f"{alike[0].effect}."


def _detail(evidence: str, columns: list[str], most_names: int) -> str:
    names = listed(list(dict.fromkeys(columns)), most_names)
    return f"{names} ({evidence})" if names and evidence else names or evidence
