import csv

import numpy as np
import pandas as pd

from clusterreport.bundle.tables import csv_file, read_csv, side_by_side, write_csv


def test_formulas_are_guarded_and_numbers_are_not(tmp_path):
    texts = ["=1+1", "+49 170", "-x", "@SUM(A1)", "\t=1", "-1", "+2.5e3", "007", "NA", None]
    with csv_file(tmp_path / "t.csv") as file:
        write_csv(pd.DataFrame({"=name": texts, "score": -0.5}), file)
    with (tmp_path / "t.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=name", "score"]
    assert [row[0] for row in rows] == [f"'{text}" for text in texts[:5]] + [*texts[5:-1], ""]
    assert {row[1] for row in rows} == {"-0.5"}


def test_any_text_reads_back_as_it_was(tmp_path):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("'=+-@\t\r\n\",1a é"), rng.integers(5))) for _ in range(3000)]
    table = pd.DataFrame({"'=a": texts, "b": texts[::-1]})
    with csv_file(tmp_path / "t.csv") as file:
        write_csv(table, file)
    assert read_csv(tmp_path / "t.csv").to_dict("list") == table.to_dict("list")


def test_cluster_keeps_its_name_when_an_id_or_a_finalist_shares_it():
    key, first, second = (pd.Series([value], name="cluster") for value in ("id", "recommended", "finalist"))
    table = side_by_side(key, [first, second])
    assert table.iloc[0].tolist() == ["id", "recommended", "finalist"]
    assert table.columns.is_unique and table["cluster"][0] == "recommended"
