"""Rolled-up cases through the report, the brief, assign, drift, SQL, the predictive flow and reproduce."""

import re
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml

import clusterreport as cr
from clusterreport.bundle.config import bundle_options, read_config
from clusterreport.cli import run_command
from clusterreport.errors import InputError

KEY, QUICK = "Customer ID", {"methods": "kmeans", "k": 4}


@pytest.fixture(scope="module")
def study(orders_csv):
    return cr.analyze(orders_csv, **QUICK)


@pytest.fixture(scope="module")
def bundle(study, tmp_path_factory):
    return cr.report(study, out=tmp_path_factory.mktemp("log") / "bundle", formats="html,brief,xlsx")


@pytest.fixture
def cli(capsys):
    def run(*words):
        status = run_command([str(word) for word in words])
        out, err = capsys.readouterr()
        assert status == 0, err
        return out, err

    return run


def text_of(path):
    if path.suffix == ".pdf":
        return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout
    if path.suffix == ".xlsx":
        return "".join(
            sheet.to_csv() for sheet in pd.read_excel(path, sheet_name=None, engine="openpyxl").values()
        )
    return path.read_text("utf-8")


def test_the_bundle_has_a_label_for_each_customer_and_their_ids_nowhere_else(bundle, study, orders):
    labels = pd.read_csv(bundle / "labels.csv", index_col=0)
    assert labels.index.name == KEY and labels.cluster.to_dict() == study.chosen.labels.to_dict()
    assert set(labels.index) == set(orders[KEY]) and study.verdict.structure == "clear"
    files = [path for path in bundle.iterdir() if path.suffix != ".pdf" or shutil.which("pdftotext")]
    texts = {path.name: " ".join(text_of(path).split()) for path in files if path.name != "labels.csv"}
    ids = {*labels.index, *orders["Order ID"]}
    assert not {
        name: found for name, text in texts.items() if (found := ids & set(re.findall(r"[\w+/]+", text)))
    }
    assert "4,000 lines were rolled up" in texts["report.html"]
    assert "brief.pdf" not in texts or "200 customers" in texts["brief.pdf"]
    assert "brief.pdf" not in texts or "rolled up for each Customer ID" in texts["brief.pdf"]


@pytest.mark.slow
def test_reproduce(bundle, orders_csv, cli):
    assert "Reproduced" in cli("reproduce", bundle, "--data", orders_csv)[0]


def test_a_customers_lines_may_be_spread_over_the_parts_of_a_file(bundle, orders, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("clusterreport.assigning.pipeline._MOST_ROWS_PER_PART", 70)
    (tmp_path / "log").mkdir()
    log = pd.concat([orders, orders[:3].assign(**{KEY: None})]).sample(frac=1, random_state=0)
    for part in range(3):
        log[part::3].to_parquet(tmp_path / "log" / f"{part}.parquet", index=False)
    out, err = cli("assign", bundle, tmp_path / "log", "--out", tmp_path / "new.csv", "--no-drift-report")
    assigned, labels = pd.read_csv(tmp_path / "new.csv"), pd.read_csv(bundle / "labels.csv")
    pd.testing.assert_frame_equal(assigned[[KEY, "cluster"]], labels[[KEY, "cluster"]])
    assert "No drift" in out and "3 lines without" in err
    assert f"counted back from {orders.Date.max().date()}" in err


def test_recency_in_a_new_log_has_a_stated_reference(bundle, study, orders, cli, tmp_path, caplog):
    labels = study.chosen.labels
    lapsed = orders.groupby(KEY).Date.max().idxmin()
    assert study.assign(orders[orders[KEY] == lapsed]).cluster.to_dict() == {lapsed: labels[lapsed]}
    assert "the original log's last day" in caplog.text and "may not be comparable" not in caplog.text
    later = orders.assign(Date=orders.Date + pd.Timedelta(days=365))
    assert study.assign(later).cluster.equals(labels.rename("cluster"))
    assert "the new log's last day" in caplog.text and "Drift" not in caplog.text
    study.assign(orders[orders.Date > "2024-10-01"], as_of="2024-12-31")
    assert "may not be comparable" in caplog.text
    later.to_csv(tmp_path / "later.csv", index=False)
    out, err = cli(
        "assign", bundle, tmp_path / "later.csv", "--out", tmp_path / "new.csv", "--as-of", "2026-12-31"
    )
    assert "from 2026-12-31" in err and "Days since last order" in out
    assert "Days since last order" in (tmp_path / "new.drift.html").read_text("utf-8")


def test_new_rows_may_be_cases_but_not_lack_a_column_of_the_lines(study, orders, cases):
    assert study.assign(cases(orders)).cluster.tolist() == study.chosen.labels.tolist()
    with pytest.raises(InputError, match="new lines lack 'Category'"):
        study.assign(orders.drop(columns="Category"))


def test_sql_takes_the_rolled_up_table_and_says_so(bundle, study, orders, cases, cli):
    query, note = cli("export", bundle, "--sql")
    assert "takes the rolled-up table" in note
    database = sqlite3.connect(":memory:")
    cases(orders).to_sql("orders_cases", database)
    found = pd.read_sql(query, database, index_col=KEY).cluster
    database.close()
    assert found.to_dict() == study.chosen.labels.to_dict()


@pytest.mark.slow
def test_a_rule_that_needs_the_original_rows_rolls_them_up_again(orders_csv, cli, tmp_path):
    folder = cr.report(orders_csv, methods="average", k=4, out=tmp_path / "bundle", formats=[])
    cli(
        "assign", folder, orders_csv, "--data", orders_csv, "--out", tmp_path / "new.csv", "--no-drift-report"
    )
    assert pd.read_csv(tmp_path / "new.csv").cluster.equals(pd.read_csv(folder / "labels.csv").cluster)


def test_the_predictive_flow_has_a_row_for_each_customer_and_never_sees_the_outcome(orders):
    noise = orders.Price.sample(frac=1, random_state=0).to_numpy() - orders.Price.mean()
    prediction = cr.analyze(
        orders.assign(Sales=noise), target="Sales", use="Category,Date", **QUICK
    ).prediction
    assert prediction.n_train + prediction.n_holdout == 200 and prediction.r_squared < 0.2


@pytest.mark.parametrize("name", ["format1", "format2"])
def test_earlier_configs_keep_their_rows(name, bundle):
    earlier = Path(__file__).parents[1] / "runner" / name
    assert "per" not in yaml.safe_load((earlier / "config.yaml").read_text("utf-8"))
    assert bundle_options(earlier).per == read_config(earlier / "config.yaml")["per"] == "none"
    assert bundle_options(bundle).per is None and read_config(bundle / "config.yaml")["per"] is None


def test_a_config_from_init_rolls_up_unless_an_earlier_version_wrote_it(orders_csv, cli, tmp_path):
    config = tmp_path / "orders.yaml"
    cli("init", orders_csv, "--out", config)
    text = config.read_text("utf-8")
    assert "Days since last order" in text and "per" not in read_config(config)
    config.write_text(re.sub(r"# (per|transpose):.*", "", text), "utf-8")
    assert read_config(config)["per"] == "none"


def test_known_customers_steer_from_python_a_file_or_a_column(study, orders, orders_csv, cli, tmp_path):
    assert study.cases.index.name == KEY and len(study.cases) == 200
    asked = study.to_label(12)
    answers = pd.Series("small", asked.index).mask(asked["Total amount"] > 500, "big")
    steered = study.choose(known=answers).chosen.labels
    assert steered[answers.index].tolist() == answers.tolist()
    cli("ask", orders_csv, "--methods", "kmeans", "--k", 4, "-n", 12, "--out", tmp_path / "ask.csv")
    sheet = pd.read_csv(tmp_path / "ask.csv")
    sheet.assign(known=sheet[KEY].map(answers)).to_csv(tmp_path / "ask.csv", index=False)
    assert cr.analyze(orders_csv, known=tmp_path / "ask.csv", **QUICK).chosen.labels.equals(steered)
    marked = orders.assign(group=orders.drop_duplicates(KEY)[KEY].map(answers))
    assert cr.analyze(marked, known="group", **QUICK).chosen.labels.equals(steered)


def test_a_later_log_follows_the_earlier_clusters(bundle, study, orders):
    later = orders[orders[KEY] > "C1019"].assign(Date=orders.Date + pd.Timedelta(days=365))
    labels = cr.analyze(later, like=bundle, **QUICK).chosen.labels
    assert len(labels) == 180 and (labels == study.chosen.labels[labels.index]).mean() > 0.95


def test_one_log_as_of_another_day_is_other_data(bundle, study, orders_csv):
    earlier = cr.analyze(orders_csv, like=bundle, as_of="2025-06-30", methods="kmeans", k=3).analysis.earlier
    assert not earlier.is_same_data and earlier.distances.any()


@pytest.mark.slow
def test_a_transposed_table_through_the_bundle(example_data, cli, tmp_path):
    flipped = pd.read_csv(example_data / "crabs.csv").select_dtypes("number")[::4].T.add_prefix("crab ")
    flipped.to_csv(tmp_path / "t.csv", index_label="measure")
    folder = cr.report(
        tmp_path / "t.csv", transpose=True, choose="kmeans-4", out=tmp_path / "b", formats=[], **QUICK
    )
    cli("assign", folder, tmp_path / "t.csv", "--out", tmp_path / "new.csv", "--no-drift-report")
    labels, assigned = (
        pd.read_csv(path, index_col="case") for path in (folder / "labels.csv", tmp_path / "new.csv")
    )
    assert list(labels.index) == list(flipped) and assigned.cluster.equals(labels.cluster)


@pytest.mark.slow
def test_a_long_table_through_the_bundle(visits, cli, tmp_path):
    data = tmp_path / "visits.csv"
    visits(uneven=True).to_csv(data, index=False)
    folder = cr.report(data, methods="kmeans", k=3, out=tmp_path / "bundle", formats="brief")
    cli("assign", folder, data, "--out", tmp_path / "new.csv", "--no-drift-report")
    labels, assigned = pd.read_csv(folder / "labels.csv"), pd.read_csv(tmp_path / "new.csv")
    pd.testing.assert_frame_equal(assigned[["patient_id", "cluster"]], labels[["patient_id", "cluster"]])
    assert len(labels) == 90 and "Reproduced" in cli("reproduce", folder, "--data", data)[0]
