import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.selection.stakes import explained_stakes
from clusterreport.selection.wording import rule_text

OPTIONS = {"aim": "segments", "methods": "kmeans", "k": [3, 6]}


def shoppers(size_column, seed=0):
    """Three clear kinds of product mix, and a size that has nothing to do with them."""
    rng = np.random.default_rng(seed)
    mixes = np.repeat(np.eye(3), 100, axis=0) @ rng.normal(size=(3, 6)) + rng.normal(size=(300, 6)) / 8
    return pd.DataFrame(mixes).add_prefix("taste ").assign(**{size_column: rng.uniform(10, 500, 300)})


@pytest.fixture(scope="module")
def with_target():
    table = shoppers("distance")
    return cr.analyze(
        table.assign(left=np.where(table["distance"] > 300, "yes", "no")), target="left", **OPTIONS
    )


def test_segments_differ_in_spend_and_not_only_in_the_mix():
    table = shoppers("spend")
    study = cr.analyze(table, **OPTIONS)
    means = table["spend"].groupby(study.chosen.labels, observed=True).transform("mean")
    assert study.chosen.k == 6 and means.max() > 2 * means.min()
    assert "differ in value" in rule_text(study.evidence, study.choice)
    kept = table["spend"].clip(*table["spend"].quantile([0.01, 0.99]))
    between = kept.groupby(study.chosen.labels, observed=True).transform("mean").var() / kept.var()
    shares = explained_stakes(study.evidence, study.choice.eligible)["value"]
    assert shares[study.chosen.name] == pytest.approx(between)


def test_a_target_counts_unless_only_chance_ties_it_to_the_segments(with_target):
    assert (with_target.chosen.k, with_target.choice.stakes) == (6, ["“left”"])
    unrelated = shoppers("distance").assign(left=np.random.default_rng(1).normal(size=300))
    study = cr.analyze(unrelated, target="left", **OPTIONS)
    assert (study.chosen.k, study.choice.stakes) == (3, [])


def test_segments_that_the_target_helped_to_choose_stay_out_of_the_predictive_flow(with_target):
    def has_own_flow(study):
        return study.prediction.flows.index.str.endswith("as in this report").any()

    assert not has_own_flow(with_target)
    natural = with_target.choose(aim="natural")
    assert natural.chosen.k == 3 and has_own_flow(natural)
