"""Numbers, errors, dates, headers and encodings as programs and people write them."""

import csv
import io
import json
from datetime import date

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


@pytest.mark.parametrize(
    "names",
    [
        "location_latitude location_longitude",
        "duration ip_address user_language status start_date progress",
        "response_id duration seed",
    ],
)
def test_a_few_of_a_survey_tools_names_are_not_its_layout(names, read):
    assert not read(pd.DataFrame(np.eye(len(names.split())), columns=names.split())).declared


@pytest.mark.parametrize(
    "own",
    [
        "id,submitdate,lastpage,startlanguage,seed,datestamp,interviewtime,groupTime11,G01Q01Time",
        "Response ID,Date submitted,Last page,Start language,Seed,Total time,Group time: About you",
    ],
)
def test_limesurveys_own_columns(own, read):
    names = [*own.split(","), "G01Q01[SQ001]", "commuteTime", "duration"]
    assert list(read(pd.DataFrame(np.eye(len(names)), columns=names)).declared) == own.split(",")


@pytest.mark.parametrize("statuses", [["IP Address", "Survey Preview", "Spam", "Imported"], [0, 1, 8, 4]])
def test_previews_and_spam_get_no_cluster(statuses, responses, load):
    frame = pd.DataFrame(responses, columns=[*TOOL, *QUESTIONS]).assign(Status=statuses * 10)
    data = load(frame)
    assert data.n_rows == 40 and list(data.rows) == [n for n in range(40) if n % 4 in (0, 3)]
    assert any("20 rows that 'Status'" in each.text and each.flag == "--describe" for each in data.changes)
    assert len(load(frame, describe="Status").rows) == len(load(frame[[*QUESTIONS, "Status"]]).rows) == 40


@pytest.mark.parametrize(
    "codes",
    [
        [*map(str, range(100, 128)), "207a", "207b"] * 2,
        [*map(str, range(98101, 98159)), "98115-4820", "98112-4729"],
        [*map(str, range(1000, 1057)), "c118", "c168", "c203"],
        pd.date_range("1939-01", periods=60, freq="MS").strftime("%Y %b"),
    ],
)
def test_codes_that_are_mostly_digits_are_text_and_not_refused(codes, blobs, read, load):
    frame = blobs.assign(v=codes)
    assert list(read(frame).frame.v) == list(codes) and roles(load(frame))["v"] != "numeric"


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["4:33:24", "2:43:18", "11:00:00"], [273.4, 163.3, 660], "min"),
        (["45:30", "1:02:15", None], [45.5, 62.25, np.nan], "min"),
        (["11:01.5", "9:59,4"], [11.025, 9.99], "min"),
        (["1h 23m", "45m", "2 hr 5 min"], [83, 45, 125], "min"),
        (["1d 12h", "6h"], [1.5, 0.25], "days"),
        (["9:15:00", "14:20:00", "17:45:10"], None, ""),
        (["23:15:00", "0:20:00", "1:45:10"], None, ""),
        (["4:30", "16:10", "4:30"], None, ""),
        (["2.87° N", "1,25°S", "n/a"], [2.87, -1.25, np.nan], "°"),
        (["W 64.5°", "E 3°"], [-64.5, 3], "°"),
        (["2°52'12\"S", "10° 30′ N"], [-2.87, 10.5], "°"),
        (["2.5N", "3.25S"], [2.5, -3.25], "°"),
        (["2.5 W", "3.25 W"], [2.5, 3.25], "W"),
        (["12N", "14S"], None, ""),
    ],
)
def test_durations_and_degrees(cells, values, unit, read):
    table = read(pd.DataFrame({"v": cells}))
    assert table.about("v").unit == unit
    if values:
        np.testing.assert_allclose(table.frame.v, values)
    else:
        assert list(table.frame.v) == cells


def test_a_word_among_durations_is_refused_like_one_among_numbers(blobs, load):
    frame = blobs.assign(v=["DNF", *(f"3:{minutes:02}:00" for minutes in range(59))])
    with pytest.raises(InputError, match="row 1 has 'DNF'.*--numeric"):
        load(frame)
    assert load(frame, numeric="v").values.v.tolist()[1:] == list(range(180, 239))


def test_numeric_reads_what_could_be_times_of_day_as_durations(read):
    assert list(read(pd.DataFrame({"v": ["9:15:00", "14:20:00"]}), numeric="v").frame.v) == [555, 860]


@pytest.mark.parametrize(
    "dates",
    [["5.Haz", "7.Mar"], ["05. Mär", "Jun 75"], ["5.III", "6.V"], ["5-May", "6-Jul"], [date(2024, 3, 5)] * 2],
)
def test_decimals_that_a_spreadsheet_made_dates_are_refused(dates, blobs, load):
    frame = blobs.assign(rate=[*dates, 8] * 20)
    with pytest.raises(InputError, match="turned numbers in column 'rate' into dates"):
        load(frame)
    assert list(load(frame, ignore="rate").variables) == list(load(frame, use="a,b").variables) == ["a", "b"]


def test_a_code_for_no_date_does_not_make_dates_numbers(blobs, load):
    assert len(load(blobs.assign(left=[*["2024-03-05", "2023-11-20"] * 29, 0, 0])).rows) == 60
