"""A candidate that is derived after the search is measured as one of the search's own would be."""

import pickle

import numpy as np
import pandas as pd
import pytest

from clusterreport.catalog.aims import AIMS
from clusterreport.selection.choice import choose
from clusterreport.steering.step import derive


@pytest.fixture(scope="module")
def twin(penguins_study):
    """The evidence with a copy of ward-4."""
    base = penguins_study.evidence
    ward = base.pool.candidates["ward-4"]
    return derive(
        base, name="twin", source="Twin", view=ward.view, codes=ward.codes, cluster_names=ward.cluster_names
    )


def test_a_copy_gets_the_figures_of_its_original(twin):
    tables = [twin.scores.drop(columns="method"), twin.calibration.all_k, twin.calibration.same_k]
    for table in [*tables, twin.explained, twin.expected_ari.agreements]:
        np.testing.assert_allclose(table.loc["twin"], table.loc["ward-4"], atol=1e-9)
    pd.testing.assert_frame_equal(twin.by_cluster("twin"), twin.by_cluster("ward-4"))
    assert twin.agreement("twin", "ward-4") == 1


@pytest.mark.parametrize("aim", ["natural", "compact", "segments"])
def test_it_is_scored_under_an_aim_and_changes_no_other(twin, aim):
    before = choose(twin.base, AIMS[aim])
    after = twin.added_to(before)
    assert after.overall["twin"] == pytest.approx(before.overall["ward-4"])
    pd.testing.assert_series_equal(after.overall.drop("twin"), before.overall, check_names=False)
    assert (after.finalists, after.eligible) == (before.finalists, before.eligible)
    assert "twin" not in twin.base.pool.candidates and "twin" not in twin.base.scores.index


def test_it_pickles(twin):
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(twin)).scores, twin.scores)
