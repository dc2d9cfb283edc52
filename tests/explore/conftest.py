import numpy as np
import pandas as pd
import pytest

import clusterreport as cr


@pytest.fixture(scope="session")
def shop():
    """Four groups of customers, in two pairs. The index has their IDs."""
    rng = np.random.default_rng(0)
    group = np.arange(240) % 4
    centres = np.array([[30, 20, 4], [38, 26, 9], [60, 70, 4], [68, 76, 9]])
    values = (centres[group] + rng.normal(size=(240, 3)) * [2.5, 3, 0.6]).round(1)
    frame = pd.DataFrame(values, [f"c{number}" for number in range(240)], ["age", "spend", "visits"])
    return frame, pd.Series(np.array(["Young", "Young", "Old", "Old"])[group], frame.index)


@pytest.fixture(scope="session")
def study(shop):
    return cr.analyze(shop[0], methods="kmeans,ward", k="2-6")
