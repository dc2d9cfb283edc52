"""Descriptions as plain tables, with a row per cluster in the order of their codes."""

import numpy as np
import pandas as pd

from clusterreport.data.labeling import label_text
from clusterreport.explain.profiles import Profiles
from clusterreport.explain.rules import RuleOfThumb


def profile(profiles: Profiles) -> pd.DataFrame:
    """Medians, and the share of each level, with the most telling column first."""
    codes = pd.RangeIndex(profiles.k)
    parts = [pd.DataFrame(index=codes)]
    for column in profiles.strength.index:
        values = profiles.values[column]
        if column in profiles.categorical:
            shares = pd.crosstab(profiles.codes, values.array, normalize="index")
            parts.append(shares.set_axis([f"{column} = {level}" for level in shares], axis="columns"))
        else:
            parts.append(values.groupby(profiles.codes).median().to_frame())
    return pd.concat([part.reindex(codes) for part in parts], axis="columns")


def rules(found: list[RuleOfThumb | None]) -> pd.DataFrame:
    rows = [
        (_as_text(rule), rule.recall, rule.precision) if rule else (None, np.nan, np.nan) for rule in found
    ]
    return pd.DataFrame(rows, columns=["rule", "recall", "precision"]).astype({"rule": "str"})


def _as_text(rule: RuleOfThumb) -> str:
    return " and ".join(f"{each.column} {each.relation} {label_text(each.value)}" for each in rule.conditions)
