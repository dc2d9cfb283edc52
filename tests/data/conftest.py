import numpy as np
import pandas as pd
import pytest

from clusterreport.options import Options
from clusterreport.preparation import dataset
from clusterreport.reading import table
from clusterreport.values.variables import TEXT


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read():
    return lambda source, **options: table.read_table(source, Options.parse(options))


@pytest.fixture
def load():
    return lambda source, **options: dataset.load(source, Options.parse(options))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def shop(rng):
    """A small mixed table with gaps."""
    n = 40
    frame = pd.DataFrame(
        {
            "town": rng.choice(["Köln", "São Paulo", "Bath, Avon"], n),
            "spend": rng.normal(2000, 1500, n).round(2),
            "visits": rng.integers(1, 5000, n),
            "share": rng.random(n).round(3),
        }
    )
    frame.loc[[3, 17], "spend"] = np.nan
    return frame.astype({"town": TEXT})


@pytest.fixture
def blobs(rng):
    points = rng.normal(size=(60, 2)) + np.repeat([0, 8], 30)[:, None]
    return pd.DataFrame(points, columns=["a", "b"])
