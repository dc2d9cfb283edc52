"""The panel in a real JupyterLab. CLUSTERREPORT_SCREENSHOTS names a folder for a picture of each tab."""

import json
import os
import re
import secrets
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.lab

OPEN = """import clusterreport as cr, pandas as pd
study = cr.analyze(pd.read_pickle("shop.pkl"))
panel = study.explore()
panel"""
CHECK = """exec(panel.code)
print("Same:", mine.chosen.labels.equals(panel.study.chosen.labels), sorted(set(mine.chosen.labels)))"""
MARKUP = "<b>$5 to $9</b>"
PATIENCE = 120  # seconds


@pytest.fixture
def notebook_url(tmp_path, shop):
    """On a server of its own, which listens on loopback and reads none of the user's settings."""
    shop[0].to_pickle(tmp_path / "shop.pkl")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in (OPEN, CHECK)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "explore.ipynb")
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = os.environ | {name: str(tmp_path / name) for name in folders}
    environment["JUPYTER_TOKEN"] = token = secrets.token_hex()
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *flags, *offline]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while not (started := list(tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*-open.html"))):
                assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
                time.sleep(0.2)
            about = json.loads(Path(str(started[0]).replace("-open.html", ".json")).read_text())
            yield f"http://127.0.0.1:{about['port']}/lab/tree/explore.ipynb?token={token}"
        finally:
            server.terminate()


def test_pick_weigh_label_and_edit(browser, notebook_url, shop):
    expect.set_options(timeout=1000 * PATIENCE)
    page = browser.new_page(viewport={"width": 1400, "height": 1300})
    page.set_default_timeout(1000 * PATIENCE)
    page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
    page.goto(notebook_url)
    page.get_by_text("| Idle").wait_for()
    panel = page.locator(".cr-panel")
    code, headline = panel.locator(".cr-code pre"), panel.locator(".cr-headline")

    def run_cell(place):
        page.locator(".jp-Cell .jp-InputPrompt").nth(place).click()
        page.evaluate("jupyterapp.commands.execute('notebook:run-cell')")  # returns when it has run

    def look(name):
        expect(page.locator(".cr-busy")).to_have_count(0)
        assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")
        if folder := os.environ.get("CLUSTERREPORT_SCREENSHOTS"):
            panel.screenshot(path=Path(folder) / f"{name}.png")

    page.evaluate("jupyterapp.commands.execute('application:toggle-left-area')")
    run_cell(0)
    expect(headline).to_contain_text("recommended")
    panel.get_by_role("option", name=re.compile(r"Ward,\s5")).first.click()
    expect(headline).to_contain_text("Ward, 5 clusters")
    look("pick")

    panel.get_by_role("tab", name="Weigh").click()
    panel.locator(".widget-hslider", has_text="Parsimony").locator(".noUi-base").click()
    expect(code).to_contain_text("weights={'parsimony': 2.")
    expect(panel.locator(".cr-details")).to_contain_text("▲")
    look("weigh")

    panel.get_by_role("tab", name="Label").click()
    named = set()
    for count in range(1, 7):
        group = shop[1][panel.locator(".cr-case th").nth(1).inner_text().strip()]
        if group in named:
            panel.get_by_role("button", name=group).click()
        else:
            panel.get_by_placeholder("Name a group").fill(group)
            page.keyboard.press("Enter")
        named.add(group)
        expect(panel.locator(".cr-tabs")).to_contain_text(f"{count} case")
        expect(page.locator(".cr-busy")).to_have_count(0)
    expect(code).to_contain_text("choose(known=")
    look("label")

    panel.get_by_role("tab", name="Edit").click()
    rows = panel.locator(".cr-cluster")
    for count in (3, 4):
        rows.nth(count - 3).get_by_role("button", name="Split").click()
        expect(rows).to_have_count(count)
    look("edit")
    panel.get_by_role("button", name="Merge").click()
    expect(panel.get_by_role("alert")).to_contain_text("Tick two or more")
    look("message")
    for place in (0, 2):
        rows.nth(place).get_by_role("checkbox").check()
    panel.get_by_role("button", name="Merge").click()
    expect(rows).to_have_count(3)
    rows.first.get_by_role("textbox").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(panel.locator(".cr-details")).to_contain_text(MARKUP)
    expect(code).to_contain_text(MARKUP)
    look("named")

    run_cell(1)
    expect(page.locator(".jp-OutputArea-output").last).to_contain_text(f"Same: True ['{MARKUP}'")
