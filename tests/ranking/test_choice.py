import numpy as np
import pandas as pd
import pytest

from clusterreport.catalog.aims import AIMS
from clusterreport.data.dataset import load
from clusterreport.methods.build import build_pool
from clusterreport.options import Options
from clusterreport.ranking.choice import choose
from clusterreport.ranking.evidence import Evidence
from clusterreport.ranking.ranking import Ranking

OPTIONS = Options.parse({"methods": "kmeans,single,ward", "k": "2-4", "scale": "none"})


@pytest.fixture(scope="module")
def pool():
    rng = np.random.default_rng(0)
    points = np.r_[rng.normal(size=(60, 2)), rng.normal(7, size=(60, 2)), [[30, -30]]]
    return build_pool(load(points, OPTIONS), OPTIONS)


def test_a_choice_does_not_depend_on_earlier_ones(pool):
    used, fresh = Evidence(pool, OPTIONS), Evidence(pool, OPTIONS)
    choose(used, AIMS["separated"])
    used.stability(pool.candidates)
    first, second = (
        Ranking(evidence, choose(evidence, AIMS["compact"]), pool, pd.RangeIndex(121))
        for evidence in (used, fresh)
    )
    pd.testing.assert_frame_equal(first.scores, second.scores)
    assert (first.choice.finalists, first.undefined) == (second.choice.finalists, second.undefined)


def test_scores_and_eligibility_need_no_calibration(pool):
    evidence = Evidence(pool, OPTIONS)
    assert set(evidence.eligible) < set(evidence.scores.index)
    assert not {"calibration", "structure"} & set(vars(evidence))


def test_every_higher_score_has_its_reason(pool):
    choice = choose(Evidence(pool, OPTIONS), AIMS["hennig2013"])
    higher = choice.overall[choice.overall > choice.overall[choice.recommended]]
    assert list(choice.passed_over) == list(higher.sort_values(ascending=False).index) != []
    assert {fault.kind for fault in choice.passed_over.values()} <= {"small", "dominant"}
