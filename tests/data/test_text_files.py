"""Text files as people save them give the clean table, or a message that names the cause."""

import gzip
import hashlib

import numpy as np
import pandas as pd
import pytest

from clusterreport import InputError
from clusterreport.options import Options
from clusterreport.reading.formats import fields
from clusterreport.reading.table import read_new_rows
from clusterreport.values.variables import TEXT


def csv(frame, **how):
    return frame.to_csv(index=False, lineterminator="\n", **how)


def insert(text, position, line):
    lines = text.splitlines()
    return "\n".join([*lines[:position], line, *lines[position:]]) + "\n"


def written(frame, pattern):
    return frame.assign(spend=frame.spend.map(pattern, na_action="ignore"))


def sums(frame):
    return f"{frame.spend.sum():.2f},{frame.visits.sum()},{frame.share.sum():.3f}"


def means(frame):
    return f"{frame.spend.mean():.2f},{frame.visits.mean():.0f},{frame.share.mean():.3f}"


SAVED_AS = {
    "semicolons": lambda f: csv(f, sep=";"),
    "tabs": lambda f: csv(f, sep="\t"),
    "bars": lambda f: csv(f, sep="|"),
    "spaces": lambda f: csv(f, sep=" ", na_rep="NA"),
    "decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "all quoted": lambda f: csv(f, quoting=1),
    "single quotes": lambda f: csv(f, quoting=1, quotechar="'"),
    "padding": lambda f: csv(f, quoting=1).replace('","', '" ,  "'),
    "crlf": lambda f: csv(f).replace("\n", "\r\n"),
    "cr": lambda f: csv(f).replace("\n", "\r"),
    "no last line end": lambda f: csv(f).rstrip(),
    "ctrl-z": lambda f: csv(f).rstrip() + "\x1a\n",
    "ctrl-z on its own": lambda f: csv(f) + "\x1a",
    "many ctrl-z": lambda f: csv(f).replace("\n", "\x1a\x1a\n"),
    "lf, then crlf": lambda f: csv(f, quoting=1).replace("\n", "\r\n").replace("\r", "", 1),
    "bom": lambda f: csv(f).encode("utf-8-sig"),
    "utf-16": lambda f: csv(f, sep="\t").encode("utf-16"),
    "cp1252": lambda f: csv(f).encode("cp1252"),
    "gzip": lambda f: gzip.compress(csv(f).encode()),
    "title": lambda f: "Customers, by town\n\n" + csv(f),
    "padded title": lambda f: "Customers,,,\nExported:,2024,,\n,,,\n" + csv(f),
    "comments": lambda f: "# one, two, three, four\n# five\n" + insert(csv(f), 9, "# checked"),
    "sep line": lambda f: "sep=;\n" + csv(f, sep=";"),
    "group names": lambda f: ",Money,Use,\n" + csv(f),
    "units": lambda f: insert(csv(f), 1, ",EUR,per year,%"),
    "blank lines": lambda f: insert(csv(f), 5, "") + "\n \n,,,\n",
    "repeated header": lambda f: insert(csv(f), 20, "town,spend,visits,share"),
    "total": lambda f: csv(f) + f"Total,{sums(f)}\n",
    "mean": lambda f: csv(f) + f"Average,{means(f)}\n",
    "unnamed mean": lambda f: csv(f) + f",{means(f)}\n",
    "worded mean": lambda f: csv(f) + f"Average of all towns,{means(f)}\n",
    "total with a rate": lambda f: csv(f) + f'\nTotal,,"{f.visits.sum():,}",0.9\n',
    "several statistics": lambda f: csv(f) + f"Total,{sums(f)}\n,,,\nMean,{means(f)}\nN,38,40,40\n",
    "ruled line": lambda f: insert(csv(f, sep="|"), 1, "-----+-----+-----+-----"),
    "unnamed total": lambda f: csv(f) + f",{sums(f)}\n",
    "subtotal": lambda f: insert(csv(f), 11, f"North total,{sums(f[:10])}"),
    "footer": lambda f: csv(f) + "\nSource: survey, second wave\n(40 rows)\n",
    "padded footer": lambda f: csv(f) + "Source: survey,,,\n",
    "trailing delimiter": lambda f: csv(f).replace("\n", ",\n"),
    "empty first column": lambda f: "".join(f",{line}\n" for line in csv(f).splitlines()),
    "spaced names": lambda f: csv(f.rename(columns=" {} ".format)),
    "missing as words": lambda f: csv(f, na_rep="#N/A"),
    "missing as a space": lambda f: csv(f, na_rep=" "),
    "thousands": lambda f: csv(written(f, "{:,.2f}".format)),
    "swiss thousands": lambda f: csv(written(f, lambda x: f"{x:,.2f}".replace(",", "’"))),
    "dollars": lambda f: csv(written(f, lambda x: f"${x:,.2f}" if x > 0 else f"(${-x:,.2f})")),
    "euros": lambda f: csv(
        written(f, lambda x: f"{x:,.2f}\xa0€".translate({44: ".", 46: ",", 45: "−"})), sep=";", decimal=","
    ),
    "percent": lambda f: csv(written(f, "{}%".format)),
    "unit in cells": lambda f: csv(written(f, "{} kg".format)),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_saved_file_gives_the_clean_table(how, shop, saved, read):
    pd.testing.assert_frame_equal(read(saved(SAVED_AS[how](shop))).frame, shop)


@pytest.mark.parametrize("how", ["semicolons", "crlf", "bom", "utf-16", "cp1252", "gzip", "title", "footer"])
def test_large_files_read_like_small_ones(how, shop, saved, read):
    large = pd.concat([shop] * 150, ignore_index=True)
    pd.testing.assert_frame_equal(read(saved(SAVED_AS[how](large))).frame, large)


@pytest.mark.parametrize("block", range(100, 200, 20))
def test_blocks_may_end_anywhere_even_inside_quotes(block, shop, saved, read, monkeypatch):
    monkeypatch.setattr(fields, "_BLOCK", block)
    monkeypatch.setattr(fields, "_SMALL_BLOCK", 0)
    shop["note"] = pd.array(["plain", "plain", "plain", "two\nlines"] * 10, TEXT)
    table = read(saved("Title\n\n" + csv(shop) + "\nSource: survey"))
    pd.testing.assert_frame_equal(table.frame, shop)
    assert table.lines.tolist() == [4 + row + row // 4 for row in range(40)]


def test_new_rows_keep_every_empty_row_and_the_layout_of_a_like_file(saved):
    options, path = Options(decimal=","), saved("a;b\n;\n1.500;2\n3;4\n;\n")
    np.testing.assert_array_equal(read_new_rows(path, options, "old.csv").frame.a, [np.nan, 1500, 3, np.nan])
    with pytest.raises(InputError, match="--decimal"):
        read_new_rows(path, options, "old.xlsx")


def test_the_table_records_its_file_and_how_it_was_read(shop, saved, read):
    content = ("Title\n" + csv(shop, sep=";", decimal=",")).encode("cp1252")
    table = read(saved(content))
    assert (table.name, table.sha256) == ("data.csv", hashlib.sha256(content).hexdigest())
    assert [note.flag for note in table.decisions] == ["--encoding, --delimiter", "--header", "--decimal"]
    assert "Windows-1252 text, with semicolons" in table.decisions[0].text
    assert table.place(0) == "line 3"


def test_options_override_what_is_detected(saved, read):
    path = saved("x:y\nгород:b\nМосква:3.750\nКиев:950\n".encode("cp1251"))
    frame = read(path, encoding="cp1251", delimiter=":", decimal=",", header=2).frame
    assert frame.to_dict("list") == {"город": ["Москва", "Киев"], "b": [3750, 950]}


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("5.1,3.5,setosa\n4.9,3,setosa\n6,2.2,other\n", ["x1", "x2", "x3"], 3),
        ("1 2\n3   4\n 5 6\n", ["x1", "x2"], 3),
        ("0,1\n0.5,0.25\n1.5,2\n", ["0", "1"], 2),
        ("land,2019,2020,2021\nA,5,3,4\nB,1,9,2\nC,2,2,2\n", ["land", "2019", "2020", "2021"], 3),
        ("400,402,404,406,408\n.3,.1,.2,.5,.1\n.4,.2,.2,.1,.3\n", ["400", "402", "404", "406", "408"], 2),
        (",a,b\nx,1,2\ny,3,4\n", ["row name", "a", "b"], 2),
        ('"a" "b"\n"x" 1 2\n"y" 3 4\n', ["row name", "a", "b"], 2),
        ("a,a,a (2),\n1,2,3,4\n", ["a", "a (3)", "a (2)", "column 4"], 1),
        ("a,note,b\n1,one\rtwo,3\n2,three,4\n", ["a", "note", "b"], 2),
        ("weight\n1,5\n2,25\n3\n", ["weight"], 3),
        ("segment\nbig spender\nsmall spender\nbig spender\n", ["segment"], 3),
        ('label\n1\n\n""\n2\n', ["label"], 4),
        ('a,note\n1,"two\nlines"\n2,5" disk\n', ["a", "note"], 2),
        ("Survey\nhue,size\nred,S\nblue,M\nred,M\n", ["hue", "size"], 3),
        ("kind,n\nGood,1\nAverage,5\nPoor,2\nGood,4\nAverage,3\n", ["kind", "n"], 5),
        ("firm,a,b\nShell,1,2\nBP,5,3\nTotal,2,9\nEni,4,4\nOMV,3,3\nMol,1,1\n", ["firm", "a", "b"], 6),
        ("brand,a,b\nTrix,12,2\nKix,5,3\nLife,6,9\nPops,4,4\nTotal,14.7,3.9\n", ["brand", "a", "b"], 5),
        ("grade,a,b\nPoor,12,2\nFair,5,3\nGood,6,9\nAverage,1,1\n", ["grade", "a", "b"], 4),
        (
            "T1,2020,V0,V1,V2\ncode,town,01 fruit,figs,kiwis\nA,Ely,7,8,1\nB,Rye,3,4,2\n",
            ["T1", "2020", "V0", "V1", "V2"],
            2,
        ),
        ("a,b\n<0.5,<0.2\n3,4\n5,1\n2,2\n", ["a", "b"], 4),
        ("who,a\nAnn,1\nBo,5\nCy,2\nMax,4\n", ["who", "a"], 4),
        ("who,a\nAnn,1\nBo,5\nCy,2\nDi,4\nMean,3\nMax,5\n", ["who", "a"], 4),
        ("low\nhigh\nlow\nhigh\n", ["x1"], 4),
        ("red,S\nblue,S\nred,M\nred,S\n", ["x1", "x2"], 4),
        ("1.5,,,\n3,2,5,4\n9,2,7,1\n", ["x1", "x2", "x3", "x4"], 3),
        ("5 mg,10 mg\n0.3,0.4\n0.5,0.1\n", ["5 mg", "10 mg"], 2),
        ("# a,b\n0.3,0.4\n0.5,0.1\n", ["a", "b"], 2),
        ("Year,2024\nWave,3\na,b\n0.3,0.4\n0.5,0.1\n1,2\n3,4\n", ["a", "b"], 4),
        ("state,a,b\nOhio,1,2\nUtah,5,3\nIowa,2,9\nNew York,,\n", ["state", "a", "b"], 4),
    ],
)
def test_header_and_rows(text, names, rows, saved, read):
    frame = read(saved(text)).frame
    assert (list(frame.columns), len(frame)) == (names, rows)


def test_a_case_with_no_values_keeps_its_place_among_cases_with_gaps(shop, saved, read):
    assert len(read(saved(insert(csv(shop), 5, ",,,"))).frame) == 41
    assert len(read(saved(insert(csv(shop.dropna()), 5, ",,,"))).frame) == 38


def test_long_quoted_texts_do_not_hide_the_delimiter(saved, read):
    frame = pd.DataFrame({"a": range(30), "note": "- one thing\n- a second\n- a third\n- and so on"})
    pd.testing.assert_frame_equal(read(saved(csv(frame))).frame, frame, check_dtype=False)


def test_numbers_that_are_taken_for_names_are_on_page_one(saved, read):
    path = saved("2019,2020,2021\n5,3,4\n1,9,2\n")
    assert [each.flag for each in read(path).decisions if each.changes] == ["--header"]
    assert len(read(path, header=0).frame) == 3


def test_codes_keep_their_digits(saved, read):
    frame = read(saved("a,b\n007,90071992547409931\n010,90071992547409932\n")).frame
    assert frame.to_dict("list") == {"a": ["007", "010"], "b": ["90071992547409931", "90071992547409932"]}


def test_lines_without_their_empty_ends_are_padded(saved, read):
    table = read(saved("a,b,c\n1,2,3\n4,5\n6,7,8\n9,1,2\n"))
    assert np.isnan(table.frame.c[1]) and "line 3" in table.decisions[-1].text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        (",,\n,,\n", "is empty"),
        ("a,b\n", "no rows of data"),
        ("a,b\n1,2\n", "only 1 row"),
        (bytes(range(256)) * 4, "binary"),
        ("<html><table></table></html>", "HTML"),
        ('[{"a": 1}, {"a": 2', "JSON.*cut off"),
        ('{"a": 1, "b": "x"}', "neither a list of records"),
        ("@relation r\n@attribute a string\n@data\nx\n", "dense ARFF"),
        (gzip.compress(b"a,b\n1,2\n" * 99)[:-9], "cut-off gzip"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8,9\n1,2", "line 5.*cut off"),
        ("a,b,c\n1,2,\n4,5\n7,8,9\n1,2,3\n", "2 fields in line 3"),
        ("a,b\nx,2\ny,z,4\nx,5\ny,6\n", "3 fields in line 3"),
        ('a,b\nx,2\n"y,4\nx,5\ny,6\n', "quote in line 3"),
        ('a,b\n"x,2\ny,4\n"x",5\ny,6\n', "quote in line 2"),
        ("a;b\n1;950\n2;3.750\n3;4.200\n", r"'3\.750' in column 'b', line 3.*--decimal"),
        ('a,b\n1,950\n2,"3,750"\n3,12\n', "'3,750' in column 'b', line 3.*--decimal"),
        ("a;b\n" + "1,5;2,5\n" * 30 + "2,5;3.25\n", r"decimal comma\), but line 32 has '3\.25'"),
        ("a,b\n" + "".join(f"{i % 7},{i}.5\n" for i in range(30)) + "1,<0.5\n", "line 32 has '<0.5'"),
        ("a,b\n" + "".join(f"{i % 7},${i}\n" for i in range(30)) + "1,€3\n", "line 32 has '€3'"),
        ("a,b\n" + "".join(f"{i % 7},{i}%\n" for i in range(30)) + "1,0.3\n", "line 32 has '0.3'"),
        ("a;b;c\n" + "".join(f"{i},5;{i},1;{i}.5\n" for i in range(30)), "'c'.*line 2 has '0.5'"),
        ("a,b,c\n<5,<5,1\n" + "".join(f"{i},{i},2\n" for i in range(30)), "more in 'b'. If .* --header 2"),
        ("a,b\n" + "".join(f"{i % 7},{i}\n" for i in range(30)) + "1,12a\n", "line 32 has '12a'"),
        ("who,code\nAnn,fine\nBo,so\nCy,late\nDi,never\n", "No column is left"),
    ],
)
def test_bad_files_get_one_message(content, message, saved, load):
    with pytest.raises(InputError, match=message):
        load(saved(content))


def test_wrong_paths_and_reading_options(saved, read, tmp_path):
    path = saved("a,b\né,2\n".encode("cp1252"))
    for source, options, message in [
        (tmp_path / "none.csv", {}, "not there"),
        (tmp_path, {}, "not a regular file"),
        (path, {"encoding": "utf-8"}, "not valid utf-8"),
        (path, {"encoding": "klingon"}, "no --encoding"),
        (path, {"delimiter": "::"}, "one character"),
        (path, {"header": 9}, "line 9"),
    ]:
        with pytest.raises(InputError, match=message):
            read(source, **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("first", ["inf", "nan", "7"])
def test_a_last_row_is_not_taken_for_means_that_cannot_be_checked(first, saved, read):
    rows = "".join(f"{town},{first},{first}\n" for town in "abcde")
    assert len(read(saved(f"town,x,y\n{rows},7,7\n")).frame) == 6


@pytest.mark.parametrize(
    "line", ["Total,{sums}", ",{sums}", "Source: the shop,,,", "town,spend,visits,share", "# checked"]
)
def test_a_skipped_line_names_the_flag_that_keeps_it(shop, saved, read, line):
    path = saved(csv(shop.dropna()) + line.format(sums=sums(shop.dropna())) + "\n")
    [skipped] = [each for each in read(path).decisions if each.changes == "row"]
    assert skipped.flag == "--keep-lines"
    assert len(read(path, keep_lines=True).frame) == len(read(path).frame) + 1


def test_a_row_that_looks_like_units_can_be_kept(shop, saved, read):
    path = saved(insert(csv(shop), 1, ",EUR,count,%"))
    assert (len(read(path).frame), len(read(path, keep_lines=True).frame)) == (40, 41)
