"""What the clusters mean for a column that was held out: its rate or its median in each."""

from dataclasses import dataclass

import numpy as np

from clusterreport.data.privacy import OTHER
from clusterreport.exhibits.blocks import Fact
from clusterreport.exhibits.formats import Number, as_share
from clusterreport.sections.naming import measure, noun
from clusterreport.study import Study

# With a lower ARI, the clusters do not stand for the classes, and rates say more.
PARTIAL_MATCH = 0.4
_MOST_LEVELS = 5
_MOST_OUTCOMES = 2


@dataclass(frozen=True)
class Outcome:
    column: str
    label: str
    by_cluster: list[Number]
    overall: Number


def outcomes(study: Study) -> list[Outcome]:
    """Of the target and the truths, unless they are many classes or classes that the clusters match."""
    values = study.description.profiles.values
    held_out = [c.name for c in study.data.columns if c.role in ("truth", "target") and c.name in values]
    return [outcome for column in held_out if (outcome := _outcome(study, column))][:_MOST_OUTCOMES]


def _outcome(study: Study, column: str) -> Outcome | None:
    profiles = study.description.profiles
    if column not in profiles.categorical:
        numbers = profiles.numbers(column)
        label, values = f"Median {column}", [measure(numbers, median) for median in numbers.quartiles[:, 1]]
    else:
        summary = profiles.categories(column)
        named = [place for place, level in enumerate(summary.levels) if level != OTHER]
        if len(named) == 2:
            level = named[1]
        elif 2 < len(named) <= _MOST_LEVELS and not match_with(study, column) >= PARTIAL_MATCH:
            level = summary.highest(
                profiles.sizes @ np.nan_to_num(summary.shares[:-1] - summary.shares[-1]) ** 2
            )
        else:
            return None
        label, values = f"{column} = {summary.levels[level]}", list(map(as_share, summary.shares[:, level]))
    *by_cluster, overall = values
    return (
        None
        if np.isnan([each.value for each in by_cluster]).all()
        else Outcome(column, label, by_cluster, overall)
    )


def match_with(study: Study, column: str) -> float:
    """The described clustering's ARI with a column of known classes; NaN for any other column."""
    key = "ari" if column == next(iter(study.data.truths), None) else f"ari:{column}"
    return study.scores.at[study.explanation.featured.name, key] if key in study.scores else np.nan


def as_fact(study: Study, outcome: Outcome) -> Fact:
    known = sorted(
        (each for each in outcome.by_cluster if not np.isnan(each.value)), key=lambda each: each.value
    )
    ends = " to ".join(dict.fromkeys(map(str, (known[0], known[-1]))))
    return Fact(outcome.label, ends, f"By {noun(study)}; {outcome.overall} overall")
