import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles

import clusterreport as cr
from clusterreport.data.dataset import load
from clusterreport.options import Options
from clusterreport.ranking.null_model import Copula
from clusterreport.ranking.structure import structure_of


def level(table):
    data = load(table, Options())
    return structure_of(data.encode(), data.preparation.is_numeric, data.feature_columns, 0).level


def correlated(rng, n=300, p=4):
    return 0.75 * rng.normal(size=(n, 1)) + 0.65 * rng.normal(size=(n, p))


STRUCTURELESS = {
    "uniform": lambda rng: rng.uniform(size=(300, 3)),
    "Gaussian": correlated,
    "log-normal": lambda rng: np.exp(correlated(rng)),
    "rounded": lambda rng: np.round(2 * correlated(rng)),
    "ratings": lambda rng: np.clip(np.round(3 + 1.3 * correlated(rng)), 1, 5),
    "zeros": lambda rng: rng.normal(50, 5, (300, 3)) * (rng.uniform(size=(300, 3)) < 0.6),
    "digit preference": lambda rng: np.where(
        rng.uniform(size=(600, 2)) < 0.5, *((x := rng.normal(50, 12, (600, 2))).round(-1), x.round())
    ),
    "categories": lambda rng: pd.DataFrame(
        {"x": rng.normal(size=300), "a": rng.choice(list("pq"), 300), "b": rng.choice(list("rst"), 300)}
    ),
    "wide": lambda rng: rng.normal(size=(60, 200)),
}


@pytest.mark.parametrize("kind", STRUCTURELESS)
def test_tables_without_groups(kind):
    levels = [level(STRUCTURELESS[kind](np.random.default_rng(seed))) for seed in range(5)]
    assert "clear" not in levels
    assert levels.count("none") >= 4


def test_geyser_and_rings_are_clear(geyser_csv):
    assert level(pd.read_csv(geyser_csv)[["waiting", "duration"]]) == "clear"
    assert level(make_circles(400, noise=0.05, factor=0.5, random_state=0)[0]) == "clear"


def test_groups_that_no_single_column_shows_are_clear():
    rng = np.random.default_rng(0)
    assert level(rng.normal(size=(300, 12)) + 1.6 * rng.integers(2, size=(300, 1))) == "clear"


def test_latent_classes_in_categories_are_found():
    rng = np.random.default_rng(0)
    answers = rng.integers(3, size=(3, 12))[rng.integers(3, size=400)]
    answers = np.where(rng.uniform(size=answers.shape) < 0.15, rng.integers(3, size=answers.shape), answers)
    assert level(pd.DataFrame(np.array(list("xyz"))[answers])) == "clear"


@pytest.mark.parametrize("seed", range(2))
def test_groups_apart_in_one_of_five_columns(seed):
    X = np.random.default_rng(seed).normal(size=(300, 5))
    X[:150, 2] += 6
    study = cr.analyze(X, methods="kmeans,gmm", k="2-4")
    assert study.verdict.structure == "clear"
    assert pd.crosstab(np.arange(300) < 150, study.labels[study.verdict.recommended]).max(axis=1).min() > 145


def test_null_draws_keep_each_columns_values_and_the_correlations():
    rng = np.random.default_rng(0)
    table = np.c_[correlated(rng, 1000, 3).round(), rng.exponential(size=1000)]
    table[:, 1] = table[:, 1] > 0
    draw = np.take_along_axis(table, Copula.fit(table, rng).draw(rng), axis=0)
    np.testing.assert_array_equal(np.sort(draw, axis=0), np.sort(table, axis=0))
    np.testing.assert_allclose(np.corrcoef(draw.T), np.corrcoef(table.T), atol=0.05)
    assert (draw != table).mean() > 0.5
