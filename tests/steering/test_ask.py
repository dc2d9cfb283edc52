"""`ask`, files of answers, and known rows in a bundle."""

import json
import sqlite3

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.bundle.config import override, read_config
from clusterreport.bundle.tables import read_csv
from clusterreport.cli import run_command
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.reading.table import read_table
from clusterreport.user_labels.known_file import cases_to_label

GROUPS = np.array(["Café", "Bäckerei", "Kiosk"])[np.arange(90) % 3]
IDS = {
    "padded": [f"{number:05}" for number in range(7, 97)],
    "handles": [f"@shop{number}" for number in range(90)],
    "long": [str(4000123412340000 + number) for number in range(90)],
    "like dates": [f"{1 + number // 12}-{1 + number % 12}" for number in range(90)],
    "none": None,
}


def shops(ids=IDS["padded"]):
    values = 10 * np.eye(3)[np.arange(90) % 3] + np.random.default_rng(0).normal(size=(90, 3))
    table = pd.DataFrame(values.round(3), columns=["drinks", "bread", "papers"])
    return table if ids is None else table.assign(shop_id=ids)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shops().to_csv("shops.csv", index=False)


def fill_in(path):
    asked = read_csv(path)
    asked["known"] = GROUPS[asked["shop_id"].astype(int) - 7]
    asked.to_csv(path, index=False)
    return asked


@pytest.mark.slow
def test_ask_fill_in_ask_again_and_run(tmp_path, capsys):
    assert run_command(["ask", "shops.csv", "-n", "6", "--out", "ask.csv"]) == 0
    assert list(read_csv("ask.csv")) == ["shop_id", "known", "drinks", "bread", "papers"]
    assert run_command(["run", "shops.csv", "--known", "ask.csv"]) == 2
    assert "No row has a group in 'ask.csv'" in capsys.readouterr().err
    first = fill_in("ask.csv")
    assert run_command(["ask", "shops.csv", "--known", "ask.csv", "--out", "ask.csv"]) == 2
    assert read_csv("ask.csv").equals(first)

    assert run_command(["ask", "shops.csv", "--known", "ask.csv", "-n", "4", "--out", "more.csv"]) == 0
    more = read_csv("more.csv")
    assert more["shop_id"].is_unique and more["known"].tolist() == [""] * 4 + first["known"].tolist()
    assert run_command(["run", "shops.csv", "--known", "more.csv", "--out", "b", "--formats", "html"]) == 0
    assert read_csv("b/labels.csv")["cluster"].tolist() == GROUPS.tolist()
    assert "The analyst put 6 rows into 3 named groups" in (tmp_path / "b/report.html").read_text("utf-8")
    assert list(json.loads((tmp_path / "b/manifest.json").read_bytes())["side_files"]) == ["known_file"]
    assert run_command(["reproduce", "b"]) == 0


@pytest.mark.slow
def test_known_rows_from_python_are_in_the_bundle_and_stay_on_their_table(capsys):
    mine = cr.analyze(shops()).choose(known=pd.Series(GROUPS[:6]))
    bundle = cr.report(mine, out="b", formats="html,xlsx,brief", include_data=True)
    assert read_csv(bundle / "labels.csv")["cluster"].tolist() == GROUPS.tolist()
    assert "known_rows" not in (bundle / "report.html").read_text("utf-8")
    assert run_command(["reproduce", "b"]) == 0

    capsys.readouterr()
    assert run_command(["export", "b", "--sql", "--table", "shops"]) == 0
    database = sqlite3.connect(":memory:")
    shops().to_sql("shops", database)
    assert pd.read_sql(capsys.readouterr().out, database)["cluster"].tolist() == GROUPS.tolist()
    database.close()

    config = read_config(bundle / "config.yaml")
    with pytest.raises(InputError, match="another table"):
        cr.analyze(shops()[::-1], **config)
    assert not Options.parse(override(config, {"known": ""})).known_rows


@pytest.mark.parametrize("kind", IDS)
@pytest.mark.parametrize("saved_as", ["ask.csv", "ask.xlsx"])
def test_answers_survive_a_spreadsheet(kind, saved_as):
    shops(IDS[kind]).to_csv("shops.csv", index=False)
    options, rows = {"id": IDS[kind] and "shop_id"}, np.arange(0, 80, 10)
    table, data = read_table("shops.csv", Options(**options)), load("shops.csv", Options(**options))
    sheet = cases_to_label(table, data.ids, rows, data.known).assign(known=GROUPS[rows]).round(2)[::-1]
    if kind != "none":
        rewritten = {
            "padded": int,
            "handles": "'{}".format,
            "long": lambda _: "4.00012E+15",
        }
        sheet["shop_id"] = sheet["shop_id"].map(rewritten.get(kind, lambda _: "01-Feb"))
    if saved_as == "ask.csv":
        sheet.to_csv(saved_as, index=False, sep=";", decimal=",", encoding="cp1252", lineterminator="\r\n")
    else:
        sheet.to_excel(saved_as, index=False)
    known = load("shops.csv", Options.parse(options | {"known": saved_as})).known
    assert known.to_dict() == dict(zip(rows, GROUPS[rows], strict=True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shop_id,known\n7,a\n555,b\n", "no shop_id '555'"),
        ("shop_id,known\n7,a\n,b\n", "no 'shop_id' in line 3"),
        ("row,known\n1,a\n91,b\n", "no row '91'"),
        ("row,known,drinks,bread\n1,a,55,66\n2,b,77,88\n", "row 1 is not the case"),
        ("shop_id,mine,yours\n7,a,b\n8,b,a\n", "unclear which column"),
        ("known,first,second\na,x,y\nb,z,y\n", "which rows it means"),
    ],
)
def test_a_bad_file_gets_one_message(tmp_path, text, message):
    (tmp_path / "answers.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        load("shops.csv", Options.parse({"known": "answers.csv"}))


def test_any_file_with_ids_and_groups_will_do(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/two.csv").write_text("shop,type\n7,a\n8,b\n")
    (tmp_path / "in/three.csv").write_text("shop_id,mine,yours\n7,x,a\n8,y,b\n")
    for text in ("known: two.csv", "known_file: three.csv\nknown: yours"):
        (tmp_path / "in/c.yaml").write_text(text)
        options = Options.parse(read_config(tmp_path / "in/c.yaml"))
        assert load("shops.csv", options).known.to_dict() == {0: "a", 1: "b"}
    mine = cr.analyze("shops.csv", methods="kmeans").choose(known="in/two.csv")
    assert mine.options.known_rows == {1: "a", 2: "b"} and mine.options.known_file is None
