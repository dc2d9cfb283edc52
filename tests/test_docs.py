"""The manual's commands and code run, its tables are current, and its links lead somewhere."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MANUAL = sorted([*ROOT.glob("docs/*.md"), ROOT / "examples" / "README.md"])
RELEASED = sorted(ROOT.glob("tests/released/*.md"))  # the examples of released manuals: never edit them
NEED_THE_MODEL = {"texts", "topics"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def examples():
    """Today's pages, and each released page that has an example which today's manual lacks."""
    for language in ("sh", "python"):
        today = {block for page in MANUAL for block in blocks(page, language)}
        for page in filter(lambda page: blocks(page, language), MANUAL):
            yield pytest.param(page, language, marks=pytest.mark.model if page.stem in NEED_THE_MODEL else ())
        yield from ((page, language) for page in RELEASED if not today.issuperset(blocks(page, language)))


def name(value):
    return getattr(value, "stem", value)


@pytest.mark.slow
@pytest.mark.parametrize(("page", "language"), list(examples()), ids=name)
def test_examples_run(page, language, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    script = "\n".join(blocks(page, language))
    if language == "python":
        exec(script, {"__name__": "__main__"})
    else:
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        done = subprocess.run(["bash", "-euc", script], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def test_generated_tables_are_current():
    refilled = runpy.run_path(str(ROOT / "docs" / "generate.py"))["refilled"]
    stale = [page.name for page in MANUAL if refilled(text := page.read_text("utf-8")) != text]
    assert not stale, "run python docs/generate.py"


@pytest.mark.parametrize("page", [ROOT / "README.md", *MANUAL], ids=name)
def test_links(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme]
