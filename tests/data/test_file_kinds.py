"""Every format in the manual, and what each can say about its columns.

The fixtures hold SHOP. LibreOffice wrote the .ods and .xls files, with A2:A3 merged and row 4 and column C
hidden; the readstat program wrote the .sas7bdat file.
"""

import gzip
import json
import struct
import zipfile
from datetime import timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

import clusterreport as cr
from clusterreport import InputError
from clusterreport.options import Options
from clusterreport.reading.metadata import Declared
from clusterreport.reading.table import column_names

FIXTURES = Path(__file__).parent / "fixtures"
SHOP = pd.DataFrame(
    {
        "town": ["Köln", "Köln", "Bath", "Lyon", "Bath"],
        "spend": [12.5, None, -3.25, 1040.0, 7.75],
        "visits": [3, 10, 7, 1, 4],
    }
)


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def write_xlsb(frame, path):
    """The fewest records of the binary format, which no open library writes."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    cells = b""
    for number, row in enumerate([frame.columns, *frame.to_numpy()]):
        cells += record(0, struct.pack("<I21x", number))
        for place, value in enumerate(row):
            if isinstance(value, str):
                cells += record(6, struct.pack("<II", place, 0) + text(value))
            elif value == value:
                cells += record(5, struct.pack("<IId", place, 0, value))
    size = record(148, struct.pack("<4I", 0, len(frame), 0, frame.shape[1] - 1))
    sheets = record(143) + record(156, struct.pack("<II", 0, 1) + text("rId1") + text("Shop")) + record(144)
    link = '<Relationship Id="{}" Target="{}" Type="http://schemas.openxmlformats.org/{}"/>'
    links = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
    kind = "officeDocument/2006/relationships/"
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("[Content_Types].xml", "<Types/>")
        book.writestr(
            "_rels/.rels", links.format(link.format("rId1", "xl/workbook.bin", kind + "officeDocument"))
        )
        book.writestr("xl/workbook.bin", record(131) + sheets + record(132))
        book.writestr(
            "xl/_rels/workbook.bin.rels",
            links.format(link.format("rId1", "worksheets/sheet1.bin", kind + "worksheet")),
        )
        book.writestr(
            "xl/worksheets/sheet1.bin", record(129) + size + record(145) + cells + record(146) + record(130)
        )


WRITERS = {
    "csv": lambda path: SHOP.to_csv(path, index=False),
    "tsv": lambda path: SHOP.to_csv(path, index=False, sep="\t"),
    "csv.gz": lambda path: path.write_bytes(gzip.compress(SHOP.to_csv(index=False).encode())),
    "csv.zip": lambda path: SHOP.to_csv(path, index=False),
    "json": SHOP.to_json,
    "lists.json": lambda path: path.write_text(json.dumps(SHOP.to_dict("list"))),
    "records.json": lambda path: SHOP.to_json(path, orient="records", indent=2),
    "index.json": lambda path: SHOP.to_json(path, orient="index"),
    "split.json": lambda path: SHOP.to_json(path, orient="split"),
    "utf16.json": lambda path: path.write_text(SHOP.to_json(), "utf-16"),
    "fenced.jsonl": lambda path: path.write_text(f"```\n{SHOP.to_json(orient='records', lines=True)}```"),
    "jsonl.gz": lambda path: SHOP.to_json(path, orient="records", lines=True),
    "xlsx": lambda path: SHOP.to_excel(path, index=False),
    "xlsb": lambda path: write_xlsb(SHOP, path),
    "parquet": SHOP.to_parquet,
    "xpt": lambda path: pyreadstat.write_xport(SHOP, path, file_format_version=5),
    "v8.xpt": lambda path: pyreadstat.write_xport(SHOP, path, file_format_version=8),
    "sav": lambda path: pyreadstat.write_sav(SHOP, path),
    "zsav": lambda path: pyreadstat.write_sav(SHOP, path, compress=True),
    "dta": lambda path: pyreadstat.write_dta(SHOP, path),
    "old.dta": lambda path: SHOP.to_stata(path, write_index=False, version=114),
}


@pytest.mark.parametrize("suffix", [*WRITERS, "xls", "ods", "sas7bdat"])
def test_each_format_gives_the_same_table(suffix, read, tmp_path):
    path = (tmp_path if suffix in WRITERS else FIXTURES) / f"shop.{suffix}"
    if suffix in WRITERS:
        WRITERS[suffix](path)
    assert_same(read(path).frame, SHOP)
    assert column_names(path, Options()) == list(SHOP)


def test_spss_portable_files(read, tmp_path):
    plain = SHOP.replace("Köln", "Bonn").rename(columns=str.upper)  # all that the format can hold
    pyreadstat.write_por(plain, tmp_path / "shop.por", column_labels={"SPEND": "Spend in May"})
    table = read(tmp_path / "shop.por")
    assert_same(table.frame, plain)
    assert table.about("SPEND").label == "Spend in May"


def test_hidden_cells_are_read_and_the_report_says_so(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "shop.xlsx", engine="openpyxl") as writer:
        writer.book.create_sheet("Cover").row_dimensions[2].hidden = True
        SHOP.to_excel(writer, index=False, sheet_name="Shop & more")
        sheet = writer.book["Shop & more"]
        for hidden in (sheet.row_dimensions[4], sheet.row_dimensions[90], sheet.column_dimensions["C"]):
            hidden.hidden = True
    for path in (tmp_path / "shop.xlsx", FIXTURES / "shop.ods"):
        table = read(path)
        assert_same(table.frame, SHOP)
        assert (
            table.decisions[-1].changes
            and "has 1 hidden row and 1 hidden column," in table.decisions[-1].text
        )


def test_percentages_in_an_ods_sheet_are_read_as_shown(read, tmp_path):
    with zipfile.ZipFile(FIXTURES / "shop.ods") as book, zipfile.ZipFile(tmp_path / "a.ods", "w") as copy:
        for name in book.namelist():
            copy.writestr(name, book.read(name).replace(b'value-type="float"', b'value-type="percentage"'))
    table = read(tmp_path / "a.ods")
    assert list(table.frame.visits) == list(100 * SHOP.visits) and table.about("visits").unit == "%"


def test_cells_with_only_a_format_do_not_count_towards_the_limits(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "shop.xlsx", engine="openpyxl") as writer:
        SHOP.to_excel(writer, index=False)
        writer.book.active["XFD20000"].font = openpyxl.styles.Font(bold=True)
    assert_same(read(tmp_path / "shop.xlsx").frame, SHOP)


@pytest.mark.parametrize("version", [5, 8])
def test_only_the_first_data_set_of_a_transport_file_is_read(version, read, saved, tmp_path):
    pyreadstat.write_xport(SHOP, tmp_path / "one.xpt", file_format_version=version)
    content = (tmp_path / "one.xpt").read_bytes()
    table = read(saved(content + content[240:], "two.xpt"))
    assert_same(table.frame, SHOP)
    assert "2 data sets" in table.decisions[0].text


@pytest.mark.parametrize("encoding", ["latin-1", "latin_1", "ISO-8859-1", "cp1252", "Windows-1252"])
def test_a_transport_file_takes_any_name_of_its_encoding(encoding, read, saved, tmp_path):
    pyreadstat.write_xport(SHOP, tmp_path / "utf8.xpt")
    path = saved((tmp_path / "utf8.xpt").read_bytes().replace("Köln".encode(), b"K\xf6ln "), "latin.xpt")
    with pytest.raises(InputError, match="not valid utf-8.*--encoding, such as cp1252"):
        read(path)
    assert_same(read(path, encoding=encoding).frame, SHOP)


@pytest.mark.parametrize(
    ("write", "display", "stored"),
    [
        (pyreadstat.write_dta, "%tdDD/NN/CCYY", 21_915),
        (pyreadstat.write_dta, "%tm", 720),
        (pyreadstat.write_dta, "%tq", 240),
        (pyreadstat.write_dta, "%tcDDmonCCYY_HH:MM", 21_915 * 86_400_000),
        (pyreadstat.write_sav, "MOYR8", 13_797_216_000),
        (pyreadstat.write_sav, "QYR8", 13_797_216_000),
        (pyreadstat.write_xport, "MONYY7.", 21_915),
        (pyreadstat.write_xport, "NLDATE20.", 21_915),
        (pyreadstat.write_xport, "DATETIME22.3", 21_915 * 86_400),
    ],
)
def test_a_display_format_makes_a_date(write, display, stored, read, tmp_path):
    write(pd.DataFrame({"v": [stored, np.nan], "w": 1.0}), tmp_path / "a", variable_format={"v": display})
    first, second = read(tmp_path / "a").frame.v
    assert first == pd.Timestamp("2020-01-01") and second is pd.NaT


def test_a_format_of_the_users_own_is_no_date(read, tmp_path):
    pyreadstat.write_xport(SHOP, tmp_path / "a.xpt", variable_format={"visits": "DAYGRP."})
    assert_same(read(tmp_path / "a.xpt").frame, SHOP)


def test_durations_are_days_in_every_format(read, tmp_path):
    days = [1.5, 0.25, np.nan, 30]
    frame = pd.DataFrame({"gap": pd.to_timedelta(days, unit="D"), "n": [5, 3, 8, 1]})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_csv(tmp_path / "a.csv", index=False, sep=";")
    seconds = frame.assign(gap=frame.gap.dt.total_seconds())
    pyreadstat.write_sav(seconds, tmp_path / "a.sav", variable_format={"gap": "DTIME11"})
    book = openpyxl.Workbook()
    for row in [("gap", "n"), *((timedelta(each) if each == each else None, 7) for each in days)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    spelt = [["P1DT12H", "PT6H", None, "P30D"], ["36:00:00", "6:00:00", "NA", "720:00:00"]]
    frames = [frame, frame.astype(object), pl.from_pandas(frame), *(frame.assign(gap=text) for text in spelt)]
    for source in (*frames, *tmp_path.iterdir()):
        table = read(source)
        np.testing.assert_array_equal(table.frame.gap, days)
        assert table.about("gap").unit == "days"
    assert read(frame.assign(gap="09:30:00")).frame.gap[0] == "09:30:00"


def test_what_spss_declares_is_kept(read, tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"q1": [1.0, 2, 9], "job": [11.0, 47, 11], "plain": 0.5}),
        tmp_path / "a.sav",
        column_labels={"q1": "How was it?"},
        variable_value_labels={"q1": {2: "good", 1: "poor", 9: "refused"}},
        variable_measure={"q1": "ordinal", "job": "nominal"},
        missing_ranges={"q1": [{"lo": 8, "hi": 9}]},
    )
    table = read(tmp_path / "a.sav")
    labels = {"1": "poor", "2": "good", "9": "refused"}
    assert table.about("q1") == Declared("How was it?", "ordinal", ["poor", "good"], labels, [[8, 9]])
    assert (table.about("job"), table.about("plain")) == (Declared(), Declared())
    assert table.frame.q1.isna().tolist() == [False, False, True]
    table.frame.assign(more=1).to_parquet(tmp_path / "copy.parquet")
    assert read(tmp_path / "copy.parquet").declared == table.declared


@pytest.mark.parametrize("width", [3, 20, 600])
def test_weight_by_is_found_behind_text_of_any_width(width, read, saved, tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"note": ["x" * width], "w": [1.5], "v": [2.0]}), tmp_path / "a.sav")
    content = bytearray((tmp_path / "a.sav").read_bytes())
    assert not any(each.is_weight for each in read(saved(content, "b.sav")).declared.values())
    (words_in_a_row,) = struct.unpack_from("<i", content, 68)
    struct.pack_into("<i", content, 76, words_in_a_row - 1)
    assert [name for name, each in read(saved(content, "b.sav")).declared.items() if each.is_weight] == ["w"]


def test_the_order_of_categories_is_kept(read, tmp_path):
    order = ["low", "mid", "high"]
    frame = pd.DataFrame({"q": pd.Categorical(["high", "low", "mid"], order, ordered=True)})
    frame.to_parquet(tmp_path / "a.parquet")
    for source in (frame, tmp_path / "a.parquet", pl.from_pandas(frame).cast(pl.Enum(order))):
        assert read(source).about("q") == Declared(level="ordinal", order=order)
    assert not frame.attrs


def test_a_parquet_folder_is_one_table_with_its_partitions_as_columns(read, tmp_path):
    frame = SHOP.assign(town=["A/B", "A/B", "Köln", "Köln", None], code=["007"] * 4 + ["010"])
    frame.to_parquet(tmp_path / "shop", partition_cols=["code", "town"])
    (tmp_path / "shop" / "_SUCCESS").touch()
    assert_same(read(tmp_path / "shop").frame[list(frame)], frame)


def test_parts_keep_their_order_and_must_match(read, tmp_path):
    SHOP[:2].to_parquet(tmp_path / "part.9.parquet")
    SHOP[2:].astype({"visits": float}).to_parquet(tmp_path / "part.10.parquet")
    assert_same(read(tmp_path).frame, SHOP)
    SHOP[["town"]].to_parquet(tmp_path / "towns.parquet")
    with pytest.raises(InputError, match="towns.parquet have different columns"):
        read(tmp_path)
    (tmp_path / "towns.parquet").write_bytes(b"")
    with pytest.raises(InputError, match="towns.parquet cannot be read"):
        read(tmp_path)


OTHER_FRAMES = {
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": pa.table,
    "batch": pa.RecordBatch.from_pandas,
    "views": lambda frame: pl.from_pandas(frame).to_arrow(compat_level=pl.CompatLevel.newest()),
    "arrow-backed": lambda frame: OTHER_FRAMES["views"](frame).to_pandas(types_mapper=pd.ArrowDtype),
}


@pytest.mark.parametrize("convert", OTHER_FRAMES.values(), ids=OTHER_FRAMES)
def test_other_frames_give_what_pandas_gives(convert, blobs, load):
    frame = blobs.assign(
        customer_id=np.arange(60) * 7,
        town=["Köln", "Bath", None] * 20,
        size=pd.Categorical(["S", "L"] * 30),
        basket=[[n, n + 1] for n in range(60)],
        tags=[["new"], ["old", "big"]] * 30,
        when=pd.date_range("2024-01-01", periods=60),
    )
    found, expected = load(convert(frame)), load(frame)
    assert found.columns == expected.columns
    np.testing.assert_array_equal(found.encode(), expected.encode())
    scores = [cr.score(each, [0, 1] * 30, indexes="silhouette") for each in (convert(blobs), blobs)]
    assert scores[0].equals(scores[1])


def test_polars_128_bit_integers_are_numbers(read):
    frame = pl.DataFrame({"v": [3, None, 10], "key": [10**30 + n for n in range(3)]}).cast(pl.Int128)
    np.testing.assert_array_equal(read(frame).frame.v, [3, np.nan, 10])
    assert read(frame).frame.key[2] == str(10**30 + 2) and len(read(frame["v"]).frame) == 3


@pytest.mark.parametrize("name", ["customer_id", "account"])
@pytest.mark.parametrize("gap", [[], [None]])
def test_long_ids_keep_every_digit(name, gap, rng, blobs, load, tmp_path):
    ids = [*map(int, rng.integers(10**17, 10**18, 60 - len(gap))), *gap]
    table = pa.table({name: ids, **blobs})
    pa.parquet.write_table(table, tmp_path / "a.parquet")
    pl.from_arrow(table).write_csv(tmp_path / "a.csv")
    pl.from_arrow(table).with_columns(pl.col(name).cast(pl.Decimal(20, 0))).write_parquet(
        tmp_path / "b.parquet"
    )
    for source in (table, pl.from_arrow(table), *tmp_path.iterdir()):
        assert [int(each) for each in load(source).ids.dropna()] == ids[: 60 - len(gap)]
