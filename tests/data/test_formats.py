"""Workbooks, Parquet, statistical formats, and tables in memory."""

import json
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import scipy.sparse

from clusterreport import InputError
from clusterreport.options import Options
from clusterreport.reading.table import column_names

WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "parquet": pd.DataFrame.to_parquet,
    "xpt": pyreadstat.write_xport,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_is_read_and_refused_when_cut_off(suffix, shop, read, tmp_path):
    path = tmp_path / f"shop.{suffix}"
    WRITERS[suffix](shop, path)
    pd.testing.assert_frame_equal(read(path).frame, shop, check_dtype=False)
    assert column_names(path, Options()) == list(shop.columns)
    path.write_bytes(path.read_bytes()[:-333])
    with pytest.raises(InputError, match="cut off"):
        read(path)


def test_the_first_sheet_with_a_table_is_used_and_named(shop, read, tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Made in May"]}).to_excel(book, sheet_name="Cover", index=False)
        shop.to_excel(book, sheet_name="Shop", index=False)
        shop[:12].to_excel(book, sheet_name="Few", index=False)
    table = read(path)
    assert len(table.frame) == 40 and "'Shop' was used" in table.decisions[0].text
    assert len(read(path, sheet="few").frame) == len(read(path, sheet=3).frame) == 12
    with pytest.raises(InputError, match="Did you mean 'Shop'"):
        read(path, sheet="Shops")


def test_stored_numbers_are_safe_beside_typed_decimal_commas(read, tmp_path):
    pd.DataFrame({"a": [3.751, 4.125], "b": ["1,5", "2,25"]}).to_excel(tmp_path / "a.xlsx", index=False)
    assert read(tmp_path / "a.xlsx").frame.to_dict("list") == {"a": [3.751, 4.125], "b": [1.5, 2.25]}


def test_value_labels_mark_codes_only_if_they_cover_every_value(blobs, load, tmp_path):
    frame = blobs.assign(q1=[1.0, 2, 3] * 20, q2=[1.0, 2, 3] * 20)
    labels = {"q1": {1: "bus", 2: "car", 3: "foot"}, "q2": {1: "poor", 3: "good"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    data = load(tmp_path / "a.sav")
    assert data.preparation.feature_names == ["a", "b", "q1 = bus", "q1 = car", "q1 = foot", "q2"]
    np.testing.assert_array_equal(data.preparation.transform(frame)[0], data.encode())


def test_arrays_rows_and_sparse_matrices(read):
    points = np.arange(6.0).reshape(3, 2)
    for source in (points, points.tolist(), scipy.sparse.csr_array(points)):
        assert read(source).frame.to_dict("list") == {"x1": [0, 2, 4], "x2": [1, 3, 5]}
    assert list(read([{"a": 1}, {"a": 2}]).frame.a) == [1, 2]
    for source in (np.zeros((2, 2, 2)), 5):
        with pytest.raises(InputError, match="Pass a file's path"):
            read(source)


def test_an_index_of_names_is_the_id_and_any_index_is_remembered(blobs, read, load):
    named = blobs.set_axis([f"case {i}" for i in range(60)])
    assert list(load(named).ids) == list(named.index)
    assert list(read(blobs[::2]).frame.columns) == ["a", "b"]
    assert read(blobs[::2]).index.equals(blobs.index[::2])


def test_pandas_types(load):
    frame = pd.DataFrame(
        {
            "nullable": pd.array([10, None, 30, 70, 20, 90], dtype="Int64"),
            "decimal": [Decimal(text) for text in ["1.5", "2", "3", "9", "4", "1"]],
            "mixed": [1, "2.5", None, 4.0, "n/a", 7],
            "yes": pd.array([True, False, None, True, False, True], dtype="boolean"),
            "coded": pd.Categorical([1, 2, 3, 1, 2, 3]),
            "when": pd.date_range("2024-01-01", periods=6),
            "lists": [[i] for i in range(6)],
            "blobs": [bytes([200 + i]) for i in range(6)],
        }
    )
    roles = [column.role for column in load(frame).columns]
    assert roles == ["numeric"] * 3 + ["categorical"] * 2 + ["ignored"] * 3


def test_the_hash_of_a_frame_follows_its_content(shop, read):
    assert read(shop).sha256 == read(shop.copy()).sha256
    assert read(shop).sha256 not in (read(shop[::-1]).sha256, read(shop.add_suffix("_")).sha256)


@pytest.mark.parametrize("options", [{}, {"scale": "none"}, {"metric": "gower"}])
def test_the_users_array_is_neither_written_to_nor_shared(options, rng, load):
    points = rng.lognormal(size=(50, 3))
    points[0, 0], points[1, 1] = np.nan, np.inf
    points.flags.writeable = False
    data = load(points, **options)
    assert not np.shares_memory(data.encode(), points)
    assert np.isinf(points[1, 1]) and np.isnan(data.values.iloc[1, 1])


def test_a_cell_merged_down_a_column_counts_for_each_row(shop, read, tmp_path):
    shop = shop.sort_values("town", ignore_index=True)[["town", "visits", "share"]]
    shop.set_index(["town", "visits"]).to_excel(tmp_path / "merged.xlsx", startrow=2, startcol=1)
    pd.testing.assert_frame_equal(read(tmp_path / "merged.xlsx").frame, shop)


def test_a_zip_archive_must_hold_one_table(shop, read, tmp_path):
    shop.to_excel(tmp_path / "shop.xlsx", index=False)
    with zipfile.ZipFile(path := tmp_path / "shop.zip", "w") as archive:
        archive.write(tmp_path / "shop.xlsx", "export/shop.xlsx")
        archive.writestr("__MACOSX/export/._shop.xlsx", "")
        archive.writestr("README.txt", "Sales")
    pd.testing.assert_frame_equal(read(path).frame, shop)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("more.csv", "a\n1\n")
    with pytest.raises(InputError, match="'more.csv', not of one table"):
        read(path)


def test_json_records_may_be_wrapped_and_nested(read, saved):
    records = [{"key": 2**60 + 1, "home": {"town": "Bath"}}, {"key": None, "home": {"town": "Lyon"}}]
    frame = read(saved(json.dumps({"count": 2, "results": records}))).frame
    assert int(frame.key[0]) == 2**60 + 1 and list(frame["home.town"]) == ["Bath", "Lyon"]
    table = read(saved(json.dumps({"x": [1, 2], "y": [3, 4], "k": 2})))
    assert list(table.frame) == ["x", "y"] and table.decisions[0].columns == ["k"]


def test_arff_keeps_names_gaps_and_nominal_codes(load, saved):
    head = "% A note\n\n@RELATION r\n@attribute 'petal length' real\n@attribute kind {1,2,3}\n@data\n"
    data = load(saved(head + "1.5,1\n?,2\n2.5,3\n4,?\n" * 9))
    found = [(column.name, column.role, column.missing) for column in data.columns]
    assert found == [("petal length", "numeric", 9), ("kind", "categorical", 9)]


def test_no_option_changes_the_hash_of_a_dataframe(blobs, read):
    frame = blobs.assign(code=list(map(str, range(60))))
    assert read(frame, id="code").sha256 == read(frame).sha256 != read(frame[::-1]).sha256
