import numpy as np
import pandas as pd
import pytest

from clusterreport.cases.reading import read_cases
from clusterreport.options import Options


@pytest.fixture(scope="session")
def orders_csv(example_data):
    return example_data / "orders.csv"


@pytest.fixture
def orders(orders_csv):
    return pd.read_csv(orders_csv, parse_dates=["Date"])


@pytest.fixture
def read():
    return lambda source, **options: read_cases(source, Options.parse(options))


@pytest.fixture
def cases(read):
    """The table of cases, on their IDs."""

    def make(source, **options):
        table = read(source, **options).table
        return table.frame.iloc[:, 1:].set_axis(table.index)

    return make


@pytest.fixture
def said(read):
    """What page one is told."""
    return lambda source, **options: " ".join(
        each.text for each in read(source, **options).table.decisions if each.changes and each.flag
    )


@pytest.fixture(scope="session")
def visits():
    """A long table of 90 patients, whose scores rise, stay or fall."""

    def make(seed=0, *, uneven=False):
        rng = np.random.default_rng(seed)
        parts = []
        for patient in range(90):
            weeks = (
                np.sort(rng.uniform(0, 10, rng.integers(6, 14))).round(2) if uneven else np.arange(0, 12, 2)
            )
            scores = 50 + (patient % 3 - 1) * 3 * (weeks - 5) + rng.normal(0, 1.5, len(weeks))
            parts.append(
                pd.DataFrame({"patient_id": 1000 + patient, "week": weeks, "score": scores.round(1)})
            )
        return pd.concat(parts, ignore_index=True)

    return make
