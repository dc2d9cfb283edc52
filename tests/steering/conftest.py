import numpy as np
import pandas as pd
import pytest

import clusterreport as cr


def nested_groups(seed=0, sizes=(70, 60, 100, 80, 50)):
    """Four far groups, of which the largest is two that lie nearer, and each row's group of the five."""
    centres = np.array([[0, 0, 0], [0, 0, 9], [30, 0, 0], [0, 30, 30], [30, 30, 30]])
    groups = np.repeat(np.arange(5), sizes)
    points = centres[groups] + np.random.default_rng(seed).normal(size=(len(groups), 3))
    return pd.DataFrame(points.round(3), columns=["a", "b", "c"]), groups


@pytest.fixture(scope="session")
def nested():
    return nested_groups


@pytest.fixture(scope="session")
def four():
    """Cluster 1 has two groups in it, and 2, 3 and 4 have none."""
    return cr.analyze(nested_groups()[0], methods="kmeans,ward,gmm,average,pam", choose="kmeans-4")
