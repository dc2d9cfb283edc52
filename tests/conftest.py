import json
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr

os.environ["CLUSTERREPORT_STRICT"] = "1"
# A shell makes its background jobs ignore Ctrl-C, which several tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)

EXAMPLE_DATA = Path(__file__).parents[1] / "examples" / "data"
TOPICS = [
    "parcel courier delivery tracking late shipment depot van",
    "password login account locked reset username browser pin",
    "refund invoice payment card charged bank receipt price",
]
FILLERS = "the my a is was please again still very also then only and for with about"


@pytest.fixture(scope="session")
def example_data():
    return EXAMPLE_DATA


@pytest.fixture(scope="session")
def penguins_csv():
    return EXAMPLE_DATA / "penguins.csv"


@pytest.fixture(scope="session")
def geyser_csv():
    return EXAMPLE_DATA / "geyser.csv"


@pytest.fixture(scope="session")
def penguins_study(penguins_csv):
    return cr.analyze(penguins_csv)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["CLUSTERREPORT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def text_model(tmp_path_factory):
    """A folder with a tiny sentence model, in which the words of each of `TOPICS` lie together."""
    import onnx
    from onnx import TensorProto, helper, numpy_helper

    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("model")
    words = ["[UNK]", "[CLS]", "[SEP]", *" ".join([FILLERS, *TOPICS]).split()]
    table = rng.normal(size=(len(words), 48))
    table[-8 * len(TOPICS) :] += 1.5 * rng.normal(size=(len(TOPICS), 48)).repeat(8, axis=0)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["texts", "tokens", 48])],
        [numpy_helper.from_array(table.astype(np.float32), "table")],
    )
    (folder / "onnx").mkdir()
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    onnx.save(model, folder / "onnx" / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {w: i for i, w in enumerate(words)}},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return str(folder)


@pytest.fixture(scope="session")
def write_texts():
    """A text that the tiny model can read, for each of these topics."""

    def write(topics, seed=0):
        rng = np.random.default_rng(seed)
        words = (
            [*rng.choice(TOPICS[topic].split(), 4, replace=False), *rng.choice(FILLERS.split(), 4)]
            for topic in topics
        )
        return [" ".join(rng.permutation(each)) for each in words]

    return write


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium is installed.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def typed_rows():
    """Two groups, in a multiple choice, a direction, a place and a curve."""

    def make(rows=120, seed=0, reach=40):
        rng, group = np.random.default_rng(seed), np.arange(rows) % 2
        options = [["Bus", "Tram, or train", "Überland"], ["Car", "Dad's taxi", "Bus"]]
        level = np.exp(rng.normal(size=rows))
        columns = {
            "travel": [", ".join(rng.choice(options[g], rng.integers(1, 4), replace=False)) for g in group],
            "wind_dir": rng.normal(170 * group, 25).round() % 360,
            "lat": rng.normal(reach * group / 2),
            "lon": rng.normal(180 - reach * group) % 360 - 180,
        }
        use = {f"use_day_{day}": level * rng.normal(9 + day * group, 0.5) for day in range(6)}
        return pd.DataFrame(columns | use)

    return make
