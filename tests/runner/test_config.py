from pathlib import Path

import pytest

from clusterreport.bundle.config import override, read_config, write_config
from clusterreport.errors import InputError
from clusterreport.options import Options


def parsed(path, text):
    path.write_text(text)
    return Options.parse(read_config(path))


def test_names_stay_as_typed(tmp_path):
    options = parsed(tmp_path / "c.yaml", "ignore: [no, 007, 1.50, 2024-01-01]\nshow-ids: yes\nk: 3\nid: on")
    assert options.ignore == ["no", "007", "1.50", "2024-01-01"]
    assert (options.show_ids, options.k, options.id) == (True, [3], "on")


def test_paths_are_relative_to_the_config(tmp_path):
    options = parsed(tmp_path / "c.yaml", "out: here\nlabels_file: sub/l.csv")
    assert (Path(options.out), Path(options.labels_file)) == (tmp_path / "here", tmp_path / "sub" / "l.csv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("seeed: 1", "Did you mean 'seed'"),
        ("ignore: a\nignore: b", "'ignore' comes again in line 2"),
        ("use: *_mm", "in quotes"),
        ("- a\n- b", "'option: value' lines"),
        ("title: !!python/name:os.getcwd ''", "cannot be read"),
        ("\0", "not YAML text"),
    ],
)
def test_a_bad_config_gets_a_message(tmp_path, text, expected):
    with pytest.raises(InputError, match=expected):
        parsed(tmp_path / "c.yaml", text)


def test_flags_override_the_config_and_an_aim_overrides_its_weights():
    config = {"seed": "1", "k": "3", "weights": {"entropy": "1"}}
    assert override(config, {"seed": "2"}) == config | {"seed": "2"}
    assert override(config, {"aim": "compact"}) == {"seed": "1", "k": "3", "aim": "compact"}


def test_a_written_config_reads_back_the_same(tmp_path):
    options = Options.parse(
        {
            "title": 'Ü: "a" #1\n{x}, [y]',
            "ignore": ["null", "a,b", "*", " padded ", "007"],
            "delimiter": "\t",
            "noise_label": "~",
            "weights": "separation=1e-7",
            "estimators": [{"name": "DBSCAN", "params": {"eps": 1e-05, "min_samples": 3, "p": None}}],
        }
    )
    write_config(options, tmp_path / "config.yaml")
    assert Options.parse(read_config(tmp_path / "config.yaml")) == options
