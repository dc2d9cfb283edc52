"""Numbers, errors, dates, headers and encodings as programs and people write them."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from clusterreport import InputError


def roles(data):
    return {column.name: column.role for column in data.columns}


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["17K", "950", "1.1k", "2.5M", "3B"], [17e3, 950, 1100, 2.5e6, 3e9], ""),
        (["€1.2M", "€500K", "€0", "-€3m", "€2bn"], [1.2e6, 5e5, 0, -3e6, 2e9], "€"),
        (["1,5 Mio. €", "800 Tsd. €", "12,- €"], [1.5e6, 8e5, 12], "€"),
        (["950 K", "1.2 M"], [950e3, 1.2e6], ""),
        (["900k", "1.5m"], [900e3, 1.5e6], ""),
        (["300 K", "273.5 K"], [300, 273.5], "K"),
        (["3m", "1.5 m"], [3, 1.5], "m"),
        (["120kWh", "80 kWh"], [120, 80], "kWh"),
        (["16GB", "8GB"], [16, 8], "GB"),
        (["Rs. 1,20,000", "₹5"], [120_000, 5], "₹"),
        (["5km", "7 km"], [5, 7], "km"),
        (["5 kr", "70 kr."], [5, 70], "kr"),
        (["1 lb", "7 lbs"], [1, 7], "lb"),
        (["1 day", "7 days"], [1, 7], "days"),
        (["$5", "7 USD"], [5, 7], "$"),
        (["1.5D+03", "-2.5d-1", "0.1D1"], [1500, -0.25, 1], ""),
    ],
)
def test_numbers_with_suffixes(cells, values, unit, read):
    table = read(pd.DataFrame({"v": cells}))
    assert list(table.frame.v) == values and table.about("v").unit == unit


@pytest.mark.parametrize(
    "cells", [["1B", "2B", "3B"], ["12A", "12B", "3K"], ["25M", "30F", "41F"], ["3D4", "1D2"]]
)
def test_codes_that_end_in_a_letter_stay_text(cells, read):
    assert list(read(pd.DataFrame({"v": cells})).frame.v) == cells


@pytest.mark.parametrize(
    "error",
    ["#VALEUR!", "#WERT!", "#¡DIV/0!", "#¿NOMBRE?", "#N/D", "#Н/Д", "#ЗНАЧ!", "#SPILL!", "Err:502", "#####"],
)
def test_a_spreadsheets_errors_are_missing_in_any_language(error, read, saved):
    frame = read(saved(f"a;b;tag\n{error};1,5;#fun!\n2;{error};{error}\n3;2,5;#FFAA00\n4;1;x\n")).frame
    assert frame.isna().to_numpy().nonzero()[1].tolist() == [0, 1, 2] and frame.b.sum() == 5


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp932", "東京 大阪 さっぽろ"),
        ("gb18030", "北京 上海 广州"),
        ("cp949", "서울 부산 인천"),
        ("cp1254", "İzmir Muğla Eskişehir"),
        ("cp1251", "Київ Львів Одеса"),
        ("cp1251", "Самара Омск Тула"),
        ("cp1253", "Αθήνα Πάτρα Βόλος"),
        ("cp1250", "Łódź Kraków Gdańsk"),
        ("cp1250", "Brno Třebíč Zlín Přerov Ústí Havířov"),
        ("cp1252", "m² Municipalità"),
        ("cp1252", "José"),
        ("cp1252", "Århus Cantù München"),
    ],
)
def test_encodings_are_found(encoding, towns, blobs, read, saved):
    frame = blobs.round(2).assign(town=np.resize(towns.split(), 60))
    assert list(read(saved(frame.to_csv(index=False).encode(encoding))).frame.town) == list(frame.town)


def test_the_advice_on_other_encodings_works(read, saved):
    encoding, town = "cp1250", "Łódź"
    path = saved(f"a,town\n1,{town}\n2,{town}\n".encode(encoding))
    with pytest.raises(InputError, match=f"such as cp1252.*{encoding}"):
        read(path, encoding="UTF8")
    assert read(path, encoding=encoding).frame.town[0] == town


@pytest.mark.parametrize("index", [range(40), range(400, 0, -10), [[1] * 20 + [2] * 20, [*range(20)] * 2]])
def test_text_columns_beside_saved_row_numbers_keep_their_names(index, rng, read, saved):
    frame = pd.DataFrame(
        rng.choice(["Agree", "Neutral", "price"], (40, 3)), index, ["price", "speed", "taste"]
    )
    found = read(saved(frame.to_csv())).frame
    assert list(found)[-3:] == list(frame) and len(found) == 40


def test_tick_boxes_that_repeat_their_names_have_a_header(read, saved):
    assert list(read(saved("Bus,Car,Van\nBus,,Van\n,Car,\nBus,Car,\n,,Van\n")).frame) == ["Bus", "Car", "Van"]


@pytest.mark.parametrize(
    ("name", "low", "high", "role"),
    [
        ("signup", 43_000, 45_500, "ignored"),
        ("Dt_Customer", 41_000, 42_000, "ignored"),
        ("last purchase", 44_000, 45_500, "numeric"),
        ("DOB", 9_000, 36_000, "ignored"),
        ("created_at", 1_600_000_000, 1_700_000_000, "ignored"),
        ("income", 43_000, 45_500, "numeric"),
        ("start salary", 43_000, 45_500, "numeric"),
        ("sales to date", 11_000, 90_000, "numeric"),
        ("last purchase", 5, 45_500, "numeric"),
        ("population", 19_000_101, 20_991_231, "numeric"),
    ],
)
def test_dates_saved_as_numbers_are_not_measurements(name, low, high, role, rng, blobs, load):
    assert roles(load(blobs.assign(**{name: rng.integers(low, high, 60)})))[name] == role


def test_dates_of_eight_digits_need_no_telling_name(blobs, load):
    days = pd.date_range("2023-01-01", periods=60, freq="5D").strftime("%Y%m%d").astype(int)
    assert roles(load(blobs.assign(v=days)))["v"] == "ignored"


TOOL = {
    "StartDate": "Start Date",
    "IPAddress": "IP Address",
    "Progress": "Progress",
    "Duration (in seconds)": "Duration (in seconds)",
    "ResponseId": "Response ID",
    "LocationLatitude": "Location Latitude",
    "Q3_Page Submit": "Timing - Page Submit",
}
QUESTIONS = {"Q1": "How was\nthe food?", "Q2": "2024"}


@pytest.fixture
def responses(rng):
    return [
        ["2024-03-01", f"192.0.2.{n}", *rng.integers(50, 99, 2), f"R_{n}", *rng.normal(size=2), n % 5, n % 7]
        for n in range(40)
    ]


@pytest.mark.parametrize("form", ["csv", "xlsx", "without ids", "numbered"])
def test_qualtrics_headers(form, responses, read, saved, tmp_path):
    names, texts = list(TOOL | QUESTIONS), list((TOOL | QUESTIONS).values())
    header = [names, texts, [json.dumps({"ImportId": name}) for name in names]][: 3 if form == "csv" else 2]
    if form == "numbered":
        header = [[f"V{n}" for n in range(1, 8)] + names[7:], names[:7] + texts[7:]]
    path = saved(as_csv(header + responses))
    if form == "xlsx":
        pd.DataFrame(header + responses).to_excel(path := tmp_path / "a.xlsx", index=False, header=False)
    table = read(path)
    assert list(table.frame) == names and list(table.frame.Q1) == [n % 5 for n in range(40)]
    assert table.about("Q1").label == "How was the food?"
    assert [name for name in names if table.about(name).is_bookkeeping] == list(TOOL)


def test_surveymonkey_names_come_from_both_rows(read, saved):
    header = [
        ["Respondent ID", "Collector ID", "Start Date", "In town?", "You use?", "", "Rate", "", "Why?"],
        ["", "", "", "Response", "Bus", "Car", "1", "2", "Open-Ended Response"],
    ]
    rows = [[900 + n, 7, "2024-03-01", "Yes", "Bus" * (n % 2), "", n, 3, ""] for n in range(9)]
    table = read(saved(as_csv(header + rows)))
    answers = ["In town?", "You use? - Bus", "You use? - Car", "Rate - 1", "Rate - 2", "Why?"]
    assert [name for name in table.frame if not table.about(name).is_bookkeeping] == answers
    assert table.frame.shape == (9, 9)


def test_an_ordinary_table_is_no_survey_export(read, saved):
    table = read(saved("Trial,2024,\nStatus,Response,Progress\n1,2.5,3\n2,3.5,9\n1,1.5,4\n"))
    assert list(table.frame) == ["Status", "Response", "Progress"] and not table.declared
