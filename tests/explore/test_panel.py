"""The widgets, driven from Python."""

import sys

import ipywidgets as widgets
import numpy as np
import pandas as pd
import pytest

import clusterreport as cr

MARKUP = "<img src=x onerror=alert(1)>"


def opened(panel, title):
    panel.tabs.selected_index = panel.tabs.titles.index(title)
    return panel.tabs.children[panel.tabs.selected_index]


def all_html(widget):
    own = widget.value if isinstance(widget, widgets.HTML) else ""
    return own + "".join(map(all_html, getattr(widget, "children", [])))


def test_without_ipywidgets_one_message_names_the_extra(study, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    with pytest.raises(cr.InputError, match=r"clusterreport\[lab\]"):
        study.explore()


def test_picking_and_weighing_change_the_study_and_what_is_shown(study):
    panel = study.explore()
    assert panel.study is study and not panel.message.value
    pictures = panel.pictures.value
    opened(panel, "Pick").candidates.value = "kmeans-3"
    assert panel.study.chosen.name == "kmeans-3" and panel.pictures.value != pictures
    weigh = opened(panel, "Weigh")
    weigh.sliders["parsimony"].value = 1
    assert (panel.study.chosen.k, weigh.aim.value) == (2, "custom")
    assert "Ranking" in panel.details.value and "▲" in panel.details.value
    weigh.aim.value = "compact"
    assert (panel.code, weigh.sliders["entropy"].value) == ("mine = study.choose(aim='compact')", 0.5)
    panel.undo.click()
    assert weigh.sliders["entropy"].value == 0


def test_bad_input_shows_its_message_and_changes_nothing(study):
    panel = study.choose("kmeans-4").explore()
    edit = opened(panel, "Edit")
    edit.merge.click()
    assert "Tick two or more" in panel.message.value
    first, second, *_ = edit.rows.children
    first.name.value = "Loyal"
    assert not panel.message.value
    named = panel.study
    second.name.value = "Loyal"
    assert "cr-error" in panel.message.value and "Loyal" in panel.message.value
    assert (panel.study, second.name.value) == (named, "2")
    first.split.click()
    assert "cr-notice" in panel.message.value and panel.study.chosen.k > 4  # it has no groups inside
    opened(panel, "Pick").candidates.value = "kmeans-2"
    assert "Undo brings them back" in panel.message.value


def test_a_repeating_index_gets_one_message(shop):
    panel = cr.analyze(shop[0].set_axis(np.arange(240) // 2), methods="kmeans", k=2).explore()
    opened(panel, "Label").new.value = "Young"
    assert panel.message.value.count("reset_index") == 1


def test_a_second_click_answers_for_the_same_case(study):
    panel = study.explore()
    label = opened(panel, "Label")
    label.new.value = "Young"
    young, skip = label.answers.children
    young.click()
    young.click()
    assert len(panel.exploration.answers) == 2
    skip.click()
    assert len(panel.exploration.answers) == 1


def test_users_text_stays_text(shop):
    frame = (
        shop[0].rename(columns={"age": MARKUP}, index=lambda name: MARKUP + name).rename_axis(MARKUP + "i")
    )
    frame["kind"] = np.resize([MARKUP, "plain"], len(frame))
    panel = cr.analyze(frame, methods="kmeans", k=4, labels={MARKUP + "l": np.arange(240) % 2}).explore()
    opened(panel, "Pick").candidates.value = MARKUP + "l"
    shown = all_html(panel)
    for group in (MARKUP, "plain"):
        opened(panel, "Label").new.value = group
    for row in opened(panel, "Edit").rows.children:
        row.name.value = MARKUP + "2"
    assert "cr-error" in panel.message.value
    for title in panel.tabs.titles:
        shown += all_html(panel)
        opened(panel, title)
    assert "&lt;img src=x" in shown and "<img src=x" not in shown


@pytest.mark.parametrize("kind", ["one column", "matrix", "categories", "tiny"])
def test_every_tab_shows_on_unusual_tables(kind, shop):
    frame, options = shop[0].iloc[:60], {"methods": "pam", "k": "2-3"}
    if kind == "matrix":
        options["metric"] = "precomputed"
    table = {
        "one column": frame[["age"]],
        "matrix": np.abs(frame[["age"]].to_numpy() - frame["age"].to_numpy()),
        "categories": frame.apply(pd.cut, bins=3, labels=["x", "y", "z"]).astype(str),
        "tiny": frame.iloc[:8],
    }[kind]
    panel = cr.analyze(table, **options).explore()
    for title in panel.tabs.titles:
        opened(panel, title)
        assert "cr-error" not in panel.message.value and "failed" not in panel.details.value
        assert "<img" in panel.pictures.value
