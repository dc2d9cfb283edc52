"""Descriptions as plain tables, with a row per cluster in the order of their codes."""

import numpy as np
import pandas as pd

from clusterreport.profiling.profiles import Profiles
from clusterreport.profiling.rules_of_thumb import RuleOfThumb
from clusterreport.profiling.weighted import median
from clusterreport.values.labeling import label_text


def profile(profiles: Profiles) -> pd.DataFrame:
    """Medians, and the share of each level, with the most telling column first."""
    codes = pd.RangeIndex(profiles.k)
    parts = [pd.DataFrame(index=codes)]
    for column in profiles.strength.index:
        if column in profiles.categorical:
            weights = pd.DataFrame(profiles.crossed(column, profiles.weights))
            shares = weights.set_axis(
                [f"{column} = {level}" for level in profiles.categories(column).levels], axis=1
            )
            parts.append(shares.div(shares.sum(axis=1), axis=0).loc[:, shares.any()])
        else:
            members = (profiles.codes == code for code in codes)
            values = profiles.arrays[column]
            parts.append(
                pd.DataFrame({column: [median(values[rows], profiles.weights[rows]) for rows in members]})
            )
    return pd.concat(parts, axis="columns")


def rules(found: list[RuleOfThumb | None]) -> pd.DataFrame:
    rows = [
        (_as_text(rule), rule.recall, rule.precision) if rule else (None, np.nan, np.nan) for rule in found
    ]
    return pd.DataFrame(rows, columns=["rule", "recall", "precision"]).astype({"rule": "str"})


def _as_text(rule: RuleOfThumb) -> str:
    return " and ".join(f"{each.column} {each.relation} {label_text(each.value)}" for each in rule.conditions)
