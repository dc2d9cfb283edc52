"""Descriptions as plain tables, with a row per cluster in the order of their codes."""

import numpy as np
import pandas as pd

from clusterreport.profiling.keywords import Keyword
from clusterreport.profiling.profiles import Profiles
from clusterreport.profiling.rules_of_thumb import find_rule
from clusterreport.values.labeling import label_text
from clusterreport.values.variables import TEXT


def profile(profiles: Profiles) -> pd.DataFrame:
    """Medians, and the share of each level, with the most telling column first."""
    columns: list[pd.DataFrame] = [pd.DataFrame(index=pd.RangeIndex(profiles.k))]
    for name in profiles.strength.index:
        if name in profiles.categorical:
            summary = profiles.categories(name)
            shares = pd.DataFrame(summary.shares[:-1], columns=summary.levels).add_prefix(f"{name} = ")
            columns.append(shares.loc[:, shares.any()])
        else:
            columns.append(pd.DataFrame({name: profiles.numbers(name).quartiles[:-1, 1]}))
    return pd.concat(columns, axis="columns")


def rules(profiles: Profiles) -> pd.DataFrame:
    table = pd.DataFrame({"rule": None, "recall": np.nan, "precision": np.nan}, range(profiles.k))
    for code in table.index:
        if rule := find_rule(profiles, code):
            tests = (f"{each.column} {each.relation} {label_text(each.value)}" for each in rule.conditions)
            table.loc[code] = " and ".join(tests), rule.recall, rule.precision
    return table.astype({"rule": TEXT})


def words(keywords: dict[str, list[list[Keyword]]]) -> pd.DataFrame:
    """With a row for each word, under its cluster's code."""
    rows = [
        (code, column, word.text, word.share, word.others)
        for column, by_cluster in keywords.items()
        for code, found in enumerate(by_cluster)
        for word in found
    ]
    table = pd.DataFrame(rows, columns=["code", "column", "word", "share", "others"])
    return table.astype({"code": int}).set_index("code")
