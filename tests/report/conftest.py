from functools import cached_property

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_notebook, new_output

import clusterreport as cr
from clusterreport import sections
from clusterreport.assets import NOTEBOOKS
from clusterreport.writers.html import to_page


def displayed(content):
    """The output of a cell that ends in `content`."""
    data, metadata = content._repr_mimebundle_()
    return new_output("display_data", data=data, metadata=metadata)


class Page:
    """The report notebook's cells for one study, run without a kernel when they are first needed."""

    def __init__(self, study):
        self.study = study

    def only(self, *names):
        """A page of these sections alone, which is much quicker than the whole."""
        page = Page(self.study)
        outputs = [displayed(getattr(sections, name)(self.study)) for name in names]
        page.notebook = new_notebook(cells=[new_code_cell(outputs=outputs)])
        return page

    @cached_property
    def notebook(self):
        notebook = nbformat.read(NOTEBOOKS / "report.ipynb", 4)
        names = {"sections": sections, "study": self.study}
        for cell in notebook.cells:
            if cell.cell_type == "code" and not cell.metadata.get("tags"):
                statements, _, last = cell.source.rpartition("\n")
                exec(statements, names)
                cell.outputs = [displayed(eval(last, names))]
        return notebook

    @cached_property
    def page(self):
        return to_page(self.notebook, self.study.options.title or "A report")

    @property
    def html(self):
        return self.page.html

    @cached_property
    def main(self):
        return BeautifulSoup(self.html, "html.parser").main

    @cached_property
    def text(self):
        return self.main.get_text(" ").replace("\u00a0", " ")

    @property
    def words(self):
        return " ".join(self.text.split())

    @cached_property
    def first_page(self):
        return self._verdict("answer", "clusters", "prediction", "cautions", "next_steps")

    @cached_property
    def reasons(self):
        return self._verdict("reasons", "your_clusterings", "readings")

    def _verdict(self, *names):
        verdict, page = sections.the_verdict(self.study), Page(self.study)
        page.notebook = new_notebook(cells=[new_code_cell(outputs=[displayed(verdict[n]) for n in names])])
        return page.words

    def table_after(self, heading):
        """The rows of the first table under a heading, as lists of cells."""
        table = self.main.find(["h2", "h3"], string=heading).find_next("table")
        return [row.find_all(["td", "th"]) for row in table.find_all("tr")]


@pytest.fixture(scope="session")
def cell_of():
    return lambda content: new_code_cell(outputs=[displayed(content)])


@pytest.fixture(scope="session")
def page_of():
    return lambda data, **options: Page(cr.analyze(data, **{"methods": "kmeans,ward", "k": "2-4"} | options))


@pytest.fixture(scope="session")
def blobs():
    def make(rows=90, columns=3, k=3):
        rng = np.random.default_rng(0)
        points = rng.normal(size=(rows, columns)) + 12 * rng.normal(size=(k, columns))[np.arange(rows) % k]
        return pd.DataFrame(points).add_prefix("x")

    return make


@pytest.fixture(scope="session")
def penguins_page(penguins_study):
    return Page(penguins_study)


@pytest.fixture(scope="session")
def hostile_texts():
    return {
        "columns": [
            "<script>alert(1)</script>",
            "$5 to $9",
            "*a* {x} $$",
            "Привет & \"q\" 'p'",
            "long_" * 20,
        ],
        "levels": ["<none>", "_other", "</td><!-- block -->"],
        "clusters": ["<b>", "$a$", "&amp;"],
        "title": '</style><img src="x"> "Q3" {{ 1 }}',
    }


@pytest.fixture(scope="session")
def hostile_page(page_of, blobs, hostile_texts):
    frame = blobs(columns=5).set_axis(hostile_texts["columns"], axis=1)
    frame["kind"], frame["mine"] = hostile_texts["levels"] * 30, hostile_texts["clusters"] * 30
    frame["id"] = [f"<i>${row}$" for row in range(90)]
    return page_of(frame.head(60), labels="mine", id="id", show_ids=True, title=hostile_texts["title"])
