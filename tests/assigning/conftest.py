import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr

ODD = {
    "spend": 'sp"end; DROP TABLE t --',
    "age": "âge 'x' `y` [z] ${x} \\",
    "town": "select",
    "visits": "cr_cell1",
}
TOWNS = ["O'Hare", 'a"b\\', "Ünye", "x'); DROP TABLE t; --", "two\nlines", "100%_ ${x}", "東京"]


@pytest.fixture(scope="session")
def customers():
    """Three segments, with a long tail, a wild value, a missing code, categories, gaps and hostile names."""

    def make(n=300, seed=0):
        rng = np.random.default_rng(seed)
        group = rng.choice(3, n, p=[0.5, 0.3, 0.2])
        frame = pd.DataFrame(
            {
                "spend": rng.lognormal(3 + 0.9 * group, 0.9),
                "age": rng.normal(30 + 14 * group, 5),
                "visits": rng.poisson(3 + 9 * (group == 1)),
                "town": np.array(TOWNS)[(rng.integers(4, size=n) + 2 * group) % 7],
                "member": rng.random(n) < 0.2 + 0.3 * group,
                "region": rng.integers(1, 4, n),
            }
        )
        frame.loc[0, "age"] = 900
        frame.loc[1:6, "visits"] = -999
        for name in ("spend", "town"):
            frame[name] = frame[name].mask(rng.random(n) < 0.05)
        return frame.rename(columns=ODD)

    return make


@pytest.fixture(scope="session")
def study(customers):
    methods = "kmeans,ward,gmm,tied,noisy,latent,bisecting,spectral,hdbscan"
    return cr.analyze(customers(), methods=methods, k=3, missing=-999)


@pytest.fixture(scope="session")
def postgres():
    """A server of its own, which listens only on a socket in a private folder."""
    import pg8000.dbapi

    found = [*filter(None, [shutil.which("initdb")]), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not found or sys.platform == "win32":
        assert not os.environ.get("CI"), "PostgreSQL is not installed"
        pytest.skip("PostgreSQL is not installed")
    home, programs = Path(tempfile.mkdtemp(prefix="pg-", dir="/tmp")), Path(found[0]).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root

    def run(program, *words):
        command = [programs / program, "-D", home / "data", *words]
        subprocess.run(command, user=user, cwd=home, check=True, stdout=subprocess.DEVNULL)

    try:
        if user:
            shutil.chown(home, user)
        run("initdb", "--no-sync", "-A", "trust", "-U", "tester", "-E", "UTF8", "--locale=C")
        run("pg_ctl", "-l", home / "log", "-o", f"-F -k {home} -p 5432 -c listen_addresses=''", "-w", "start")
        try:
            connection = pg8000.dbapi.connect(
                "tester", database="postgres", unix_sock=f"{home}/.s.PGSQL.5432"
            )
            connection.autocommit = True
            yield connection
            connection.close()
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
    finally:
        shutil.rmtree(home)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A local session, which listens only on the loopback address."""
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()
