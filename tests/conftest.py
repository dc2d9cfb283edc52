import os
import signal
from pathlib import Path

import pytest

import clusterreport as cr

os.environ["CLUSTERREPORT_STRICT"] = "1"
# A shell makes its background jobs ignore Ctrl-C, which several tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)

EXAMPLE_DATA = Path(__file__).parents[1] / "examples" / "data"


@pytest.fixture(scope="session")
def example_data():
    return EXAMPLE_DATA


@pytest.fixture(scope="session")
def penguins_csv():
    return EXAMPLE_DATA / "penguins.csv"


@pytest.fixture(scope="session")
def geyser_csv():
    return EXAMPLE_DATA / "geyser.csv"


@pytest.fixture(scope="session")
def penguins_study(penguins_csv):
    return cr.analyze(penguins_csv)
