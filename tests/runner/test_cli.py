import io
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import yaml

import clusterreport as cr
from clusterreport.bundle.config import read_config
from clusterreport.catalog.aims import QUESTIONS
from clusterreport.cli.parser import parse
from clusterreport.options import NAME_ORIGIN, Options, flag
from clusterreport.progress import stage
from clusterreport.terminal import progress

GEYSER_LABELS = "mclust,pam,spectral,average,single,complete,kmeans,pdf3"


@pytest.mark.parametrize("words", [["--help"], ["run", "--help"], ["run", "data.csv", "--metrc", "gower"]])
def test_help_and_misspellings_import_no_numerical_library(words):
    command = [sys.executable, "-X", "importtime", "-m", "clusterreport", *words]
    log = subprocess.run(command, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "clusterreport.options" in imported
    assert not imported & {"numpy", "pandas", "scipy", "numba", "papermill", "jupyter_client"}


def test_every_option_has_a_flag_with_help(capsys):
    with pytest.raises(SystemExit) as stop:
        parse(["run", "--help"])
    text = capsys.readouterr().out
    assert stop.value.code == 0
    missing = {name for name in Options.model_fields if f"  {flag(name)}" not in text}
    assert missing == {"estimators", "answers", "aggregates", "known_rows", "known_checksum", *NAME_ORIGIN}


def test_version(capsys):
    with pytest.raises(SystemExit):
        parse(["--version"])
    assert capsys.readouterr().out == f"clusterreport {cr.__version__}\n"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("rum data.csv", "Did you mean 'run'?"),
        ("run data.csv --lables a", "Did you mean '--labels'?"),
        ("run data.csv --lab=a", "Did you mean '--labels'?"),
        ("run data.csv --methods kmean", "Did you mean 'kmeans'?"),
        ("run data.csv --use xx,y", "Did you mean 'x'?"),
        ("run data.csv --k 9-2", "the smaller first"),
        ("run data.csv --seed one", "--seed cannot be 'one'"),
        ("run data.csv --k", "expected one argument"),
        ("run", "required: DATA"),
        ("run absent.csv", "'absent.csv' does not exist"),
        ("run .", "is not a file"),
        ("run data.csv --config absent.yaml", "cannot be read"),
        ("run data.csv --notebook data.csv", "not a Jupyter notebook"),
        ("run data.csv --out data.csv/x", "is not a folder"),
        ("score data.csv", "nothing to score"),
        ("reproduce .", "not a report bundle"),
        ("assign . data.csv", "required: --out"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(cli, folder, words, expected):
    result = cli(*words.split())
    assert result.status == 2
    assert expected in result.err and result.err.count("\n") == 1
    assert [path.name for path in folder.iterdir()] == ["data.csv"]


def test_repeated_lists_add_up_and_values_may_start_with_a_minus():
    given = parse(
        ["run", "--ignore", "a", "x.csv", "--ignore", "b,c", "--noise-label", "-1", "--no-show-ids"]
    )
    assert given == {
        "command": "run",
        "data": "x.csv",
        "ignore": "a,b,c",
        "noise_label": "-1",
        "show_ids": False,
    }


def test_users_text_cannot_steer_the_terminal(cli, folder):
    assert "'[bold]\\x1b[2J.csv'" in cli("run", "[bold]\x1b[2J.csv").err


def test_stages_are_plain_lines_without_a_terminal_and_a_spinner_with_one(capsys, monkeypatch):
    with progress():
        stage("Fitting [red]x")
    assert capsys.readouterr().err == "Fitting [red]x\n"

    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    with progress():
        stage("Fitting [red]x")
    assert "Fitting [red]x" in terminal.getvalue()
    assert "\x1b[2K" in terminal.getvalue()


def test_score_csv_has_the_values_of_the_python_interface(cli, geyser_csv):
    result = cli("score", geyser_csv, "--labels", GEYSER_LABELS, "--scale", "none", "--csv")
    table = pd.read_csv(io.StringIO(result.out), index_col="candidate")
    geyser = pd.read_csv(geyser_csv)
    expected = cr.score(geyser[["waiting", "duration"]], geyser[GEYSER_LABELS.split(",")])
    assert result.status == 0
    pd.testing.assert_frame_equal(table[expected.columns], expected, check_names=False, check_dtype=False)


def test_score_table_fits_80_columns_and_explains_undefined_values(cli, geyser_csv, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli("score", geyser_csv, "--labels", GEYSER_LABELS).out.splitlines()
    within = [value for line in lines if "within_distance" in line for value in line.split()[1:]]
    assert max(map(len, lines)) <= 80
    assert within == ["0.783", "0.797", "0.792", "0.794", "0.666", "0.779", "0.794", "0.875"]
    assert any(line.startswith("n/a in dbcv of single: ") for line in lines)


def test_init_writes_a_config_that_changes_nothing_until_it_is_edited(cli, folder, blobs):
    blobs().rename(columns={"y": "y\nseed: 5"}).to_csv("odd.csv", index=False)
    assert cli("init", "odd.csv", "--k", "2-4").status == 0
    config = Path("odd.yaml")
    text = config.read_text()
    assert Options.parse(read_config(config)) == Options.parse({"k": "2-4"})
    assert "# id: customer_id" in text
    assert all(question.text in text for question in QUESTIONS.values())

    config.write_text(text.replace("\n# ", "\n").replace("\n  # ", "\n  "))
    edited = Options.parse(read_config(config))
    assert (edited.id, edited.seed, edited.answers) == ("customer_id", 0, dict.fromkeys(QUESTIONS, 1))
    assert yaml.safe_load(config.read_text()).keys() == Options.model_fields.keys() - {
        "estimators",
        "aggregates",
        "known_rows",
        "known_checksum",
        *NAME_ORIGIN,
    }
    config.write_text(config.read_text().replace("names: {}", "names: {1: A}"))
    assert read_config(config).keys() & {"names", *NAME_ORIGIN} == {"names"}  # it is not a bundle's


@pytest.mark.parametrize(
    ("words", "name"), [(["init", "data.csv"], "data.yaml"), (["template"], "template.ipynb")]
)
def test_init_and_template_never_overwrite(cli, folder, words, name):
    Path(name).write_text("mine")
    result = cli(*words)
    assert (result.status, Path(name).read_text()) == (2, "mine")


def test_template_is_the_reports_notebook_without_outputs(cli, folder):
    assert cli("template", "mine.ipynb").status == 0
    cells = nbformat.read("mine.ipynb", as_version=4).cells
    assert any("cr.analyze(data, **options)" in cell.source for cell in cells)
    assert not any(cell.get("outputs") for cell in cells)
