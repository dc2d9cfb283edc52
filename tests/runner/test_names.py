"""Names that were given to one run's clusters never land on other clusters."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.bundle.config import override, read_config
from clusterreport.bundle.inputs import locate
from clusterreport.bundle.tables import read_csv
from clusterreport.runner.batch_plan import make_plan

CENTRES = {"West": (0, 0), "East": (12, 0), "Nørth": (0, 12), "Far": (60, 60)}
NAMES = {1: "West", 2: "East", 3: "Nørth"}
FORMAT_2 = Path(__file__).parent / "format2"


def quarter(seed, **sizes):
    """Rows around the centres, and the name that each deserves."""
    names = np.repeat(list(sizes), list(sizes.values()))
    points = np.array([CENTRES[name] for name in names]) + np.random.default_rng(seed).normal(
        size=(len(names), 2)
    )
    return pd.DataFrame(points, columns=["x", "y"]), list(names)


@pytest.fixture(scope="module", params=["kmeans", "average"])  # a rule without, and one with the data
def bundle(request, tmp_path_factory, write_template):
    folder = tmp_path_factory.mktemp("first")
    quarter(0, West=50, East=35, Nørth=20)[0].to_csv(folder / "q1.csv", index=False)
    options = {"methods": request.param, "k": 3, "names": NAMES, "formats": []}
    return cr.report(folder / "q1.csv", folder / "q1", notebook=write_template(folder / "t.ipynb"), **options)


def analyze(data, config, **flags):
    return cr.analyze(data, **override(read_config(config), flags))


def test_names_follow_their_clusters_into_the_next_bundle_which_stands_alone(bundle, cli, folder):
    rows, deserved = quarter(1, West=20, East=50, Nørth=35)
    rows.to_csv("q2.csv", index=False)
    done = cli("run", "q2.csv", "--config", bundle / "config.yaml", "--out", "q2")
    assert done.status == 0 and "The names went with them" in done.err
    assert list(read_csv(Path("q2/labels.csv"))["cluster"]) == deserved
    assert str(bundle) not in Path("q2/config.yaml").read_text("utf-8") + Path("q2/report.ipynb").read_text(
        "utf-8"
    )
    assert list(analyze("q2.csv", Path(shutil.copy("q2/config.yaml", "."))).chosen.labels) == deserved


def test_a_new_cluster_gets_no_old_name(bundle):
    rows, deserved = quarter(1, Far=60, West=20, East=50, Nørth=35)
    labels = analyze(rows, bundle / "config.yaml", k=4).chosen.labels
    assert list(labels) == ["1" if name == "Far" else name for name in deserved]


def test_a_named_cluster_that_is_gone_stops_the_run(bundle):
    with pytest.raises(cr.InputError, match="matches 'Nørth' of"):
        analyze(quarter(1, West=20, East=50, Far=35)[0], bundle / "config.yaml")


def test_options_that_merge_named_clusters_stop_the_run(bundle):
    with pytest.raises(cr.InputError, match=r"No cluster of \w+-2 matches .*try --choose \w+-3"):
        analyze(bundle.parent / "q1.csv", bundle / "config.yaml", k=2)


def test_a_config_away_from_its_bundle_is_only_good_for_the_same_clusters(bundle, tmp_path):
    config, rows = (
        Path(shutil.copy(bundle / "config.yaml", tmp_path)),
        quarter(1, West=20, East=50, Nørth=35)[0],
    )
    assert list(analyze(bundle.parent / "q1.csv", config).chosen.sizes.index) == list(NAMES.values())
    with pytest.raises(cr.InputError, match="Use the config.yaml in that run's bundle"):
        analyze(rows, config)
    assert list(analyze(rows, config, names="").chosen.sizes.index) == [1, 2, 3]
    assert list(analyze(rows, config, names="1=Big").chosen.sizes.index) == ["Big", "2", "3"]


def test_a_config_in_another_runs_bundle_is_refused(bundle, tmp_path):
    other = Path(shutil.copytree(bundle, tmp_path / "other"))
    shutil.copy(FORMAT_2 / "config.yaml", other)
    with pytest.raises(cr.InputError, match="another run's bundle"):
        analyze(FORMAT_2 / "data" / "shoppers.csv", other / "config.yaml")


def test_the_names_of_a_format_2_config_and_notebook_follow_too(tmp_path, monkeypatch):
    rows, old = pd.read_csv(FORMAT_2 / "data" / "shoppers.csv"), read_csv(FORMAT_2 / "labels.csv")["cluster"]
    kept = ((old != "Casual") | (old.index % 2 == 0)).to_numpy()  # the largest is now the smallest
    labels = analyze(rows[kept], FORMAT_2 / "config.yaml").chosen.labels
    assert labels.value_counts().idxmin() == "Casual"
    assert (labels == old[kept])[old[kept] != "3"].mean() > 0.95
    with pytest.raises(cr.InputError, match="another run"):
        analyze(rows[kept], Path(shutil.copy(FORMAT_2 / "config.yaml", tmp_path)))
    monkeypatch.chdir(FORMAT_2)
    assert locate(rows, {"names": {"1": "Casual"}})[1]["names_from"] == "."


def test_a_batch_shares_names_only_through_their_bundle(bundle):
    sources = [Path("a.csv"), Path("b.csv")]
    jobs = make_plan(sources, read_config(bundle / "config.yaml"), {}).jobs
    assert [job.options.names_from for job in jobs] == [str(bundle)] * 2
    with pytest.raises(cr.InputError, match="cannot share names by number"):
        make_plan(sources, {}, {"names": "1=Loyal"})


def test_csv_files_with_accents_are_marked_for_excel(bundle, cli, folder):
    assert (
        cli(
            "assign",
            bundle,
            bundle.parent / "q1.csv",
            "--data",
            bundle.parent / "q1.csv",
            "--out",
            "a.csv",
            "--no-drift-report",
        ).status
        == 0
    )
    assert Path("a.csv").read_bytes().startswith(b"\xef\xbb\xbfrow,cluster")
    assert (bundle / "labels.csv").read_bytes().startswith(b"\xef\xbb\xbfrow,cluster")
    assert (bundle / "scores.csv").read_bytes().startswith(b"candidate")
