"""The HTML in a real browser, and the PDF."""

import os
import subprocess
import sys
from base64 import b64encode
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from pypdf import PdfReader

from clusterreport.disclosure.control import DEFAULT, EXACT
from clusterreport.exhibits.blocks import Chart, Heading, bullets, hint, panel, panels, paragraph
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.text import strong
from clusterreport.plotting.canvas import THIRD, blank
from clusterreport.plotting.columns import stacked
from clusterreport.plotting.rows import scatter, silhouettes
from clusterreport.profiling.axis_range import AxisRange
from clusterreport.profiling.density import Distribution
from clusterreport.writers.html import Page, to_page
from clusterreport.writers.pdf import write_pdf

WIDE_TABLE = pd.DataFrame(
    np.arange(1000, 1090).reshape(3, 30),
    index=["first", "second", "third"],
    columns=pd.MultiIndex.from_product([["left", "right"], [f"measure_{i}" for i in range(15)]]),
)


def shown(mime, content):
    return new_output("display_data", data={mime: content})


def html_of(*cells):
    return to_page(new_notebook(cells=list(cells)), "A title").html


def printed(html, folder, headings=()):
    warnings = write_pdf(Page(html, headings), folder / "report.pdf")
    return PdfReader(folder / "report.pdf"), warnings


def letters(text):
    return "".join(text.split())


@pytest.fixture(scope="module")
def own_html():
    """What an analyst's own cells may put out."""
    figure, png = Figure((20, 3)), BytesIO()
    figure.add_subplot().plot([1, 3, 2])
    figure.savefig(png, format="png")
    stray_value = new_output("execute_result", data={"text/plain": "<Axes: >"})
    return html_of(
        new_markdown_cell(
            "## My findings\n\nSome *words*, [a neighbour](other/report.html), "
            "![gone](http://localhost:9/a.png)"
        ),
        new_code_cell(
            "my_code()", outputs=[new_output("stream", name="stdout", text="<printed> " + "x" * 300)]
        ),
        new_code_cell(outputs=[new_output("stream", name="stderr", text="a warning")]),
        new_code_cell(
            outputs=[shown("text/html", WIDE_TABLE.to_html() + "<script>document.title = 1</script>")]
        ),
        new_code_cell(outputs=[stray_value, shown("image/png", b64encode(png.getvalue()).decode())]),
        new_markdown_cell("Left out", metadata={"tags": ["remove-cell"]}),
    )


@pytest.fixture(scope="module")
def penguins_pdf(penguins_page, tmp_path_factory):
    reader, warnings = printed(
        penguins_page.html, tmp_path_factory.mktemp("pdf"), penguins_page.page.headings
    )
    assert warnings == []
    return reader, [page.extract_text() for page in reader.pages]


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.slow
def test_pages_make_no_request_and_do_not_overflow(
    browser, width, penguins_page, hostile_page, own_html, tmp_path
):
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "report.html"
    for html in (penguins_page.html, hostile_page.html, own_html):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("script").count() == 0
        for link in page.locator("nav a").all():
            assert page.locator(f'[id="{link.get_attribute("href")[1:]}"]').count() == 1
    assert {url for url in requests if not url.startswith("data:")} == {path.as_uri()}


@pytest.fixture(scope="module")
def crowded_html(cell_of):
    """Small clusters with long names at the edges and on top of each other, and long numbers."""
    rng, codes = np.random.default_rng(0), np.repeat(range(20), 3)
    names = [f"WW{code:04}" for code in range(20)]
    figures = [
        scatter(rng.uniform(size=(20, 2)).round(digits)[codes], codes, np.arange(20), names, EXACT, axes)
        for digits in (0, 1, 2)
        for axes in ((), ("Across", "Up"))
    ]
    top_tick = np.column_stack([codes, np.linspace(0, 4 / 1.06 + 0.001, 60)])
    figures.append(scatter(top_tick, codes, np.arange(20), (), EXACT, ("Across", "Up")))
    many = np.arange(500) % 50
    figures.append(
        silhouettes(rng.uniform(size=500), many, [str(n) for n in range(50)], 0.5, DEFAULT, range(50))
    )
    figures.append(
        stacked(Distribution(AxisRange(0, 91_000), np.arange(2.0), np.ones((2, 2))), THIRD, range(2))
    )
    section = Section(panels([panel("", Chart(figure, "A crowded figure")) for figure in figures]))
    return html_of(cell_of(section))


def test_no_text_of_a_figure_is_cut_off_or_covers_other_text(browser, penguins_page, crowded_html):
    page = browser.new_page()
    page.set_content(penguins_page.html + crowded_html)
    faults = page.evaluate("""async () => {
        await document.fonts.ready;
        return [...document.querySelectorAll("svg.chart")].flatMap(chart => {
            const frame = chart.getBoundingClientRect(), texts = [...chart.querySelectorAll("text")];
            const boxes = texts.map(text => text.getBoundingClientRect()), slack = 3;
            const outside = a => a.left < frame.left - slack || a.right > frame.right + slack
                || a.top < frame.top - slack || a.bottom > frame.bottom + slack;
            const meet = (a, b) => a !== b && a.left + slack < b.right && b.left + slack < a.right
                && a.top + slack < b.bottom && b.top + slack < a.bottom;
            return texts.filter((_, i) => outside(boxes[i]) || boxes.some(other => meet(boxes[i], other)))
                .map(text => `${text.textContent} in ${chart.ariaLabel}`);
        });
    }""")
    assert faults == []


@pytest.mark.slow
def test_no_table_or_row_of_plots_is_cut_by_a_page_break(penguins_page, tmp_path):
    soup = BeautifulSoup(penguins_page.html, "html.parser")
    blocks = soup.select("main table, main .panels")
    for number, block in enumerate(blocks):
        rows = block.find_all("td") or block.find_all("figure")
        rows[0].insert(0, f"@{number}@")
        rows[-1].append(f"@{number}@")
    pages = [letters(page.extract_text()) for page in printed(str(soup), tmp_path)[0].pages]
    counts = [[text.count(f"@{number}@") for text in pages] for number in range(len(blocks))]
    assert len(blocks) > 25 and [max(each) for each in counts] == [2] * len(blocks)
    appendix = next(number for number, text in enumerate(pages) if "Whattheindexesmeasure" in text)
    assert appendix <= 13


def test_own_cells_appear_without_code_or_clutter(own_html, tmp_path):
    reader, warnings = printed(own_html, tmp_path)
    text = letters("".join(page.extract_text() for page in reader.pages))
    assert warnings == []
    assert all(str(value) in text for value in WIDE_TABLE.to_numpy().ravel())
    assert text.count("second") > 1  # each part of the table has the row labels
    assert "<printed>" + "x" * 300 in text
    assert sum(len(page.images) for page in reader.pages) == 1
    assert not any(clutter in own_html for clutter in ("my_code", "a warning", "Axes:", "Left out"))
    actions = [link.get_object().get("/A", {}) for link in reader.pages[0].annotations]
    assert [action["/URI"] for action in actions if "/URI" in action] == ["other/report.html"]


def test_pdf_has_page_numbers_and_a_bookmark_for_every_heading(penguins_page, penguins_pdf):
    reader, pages = penguins_pdf
    assert 10 <= len(pages) <= 17
    assert all(f"{number}of{len(pages)}" in letters(text) for number, text in enumerate(pages, start=1))
    bookmarks = [item for entry in reader.outline for item in (entry if isinstance(entry, list) else [entry])]
    assert [item.title for item in bookmarks] == [each.text for each in penguins_page.page.headings]
    for item in bookmarks:
        assert letters(item.title) in letters(pages[reader.get_destination_page_number(item)])
    assert "How sure this is" in pages[0] and "labels.csv has each row" in pages[0]
    assert not any("\ufffd" in text for text in pages)  # all text can be searched and copied


def test_pdf_links_lead_somewhere_and_figures_stay_vectors(penguins_pdf):
    reader, _ = penguins_pdf
    links = [link.get_object() for link in reader.pages[0].annotations]
    assert len(links) > 8
    assert all(link["/Dest"] in reader.named_destinations for link in links)
    assert not any(page.images for page in reader.pages)


@pytest.mark.parametrize("rows", [5, 60])
def test_a_heading_is_never_left_at_the_foot_of_a_page(rows, tmp_path):
    table = pd.DataFrame({"value": [f"cell{row}" for row in range(rows)]}).to_html()
    for height in range(820, 960, 20):
        filler = new_code_cell(outputs=[shown("text/html", f'<div style="height:{height}px"></div>')])
        html = html_of(
            filler,
            new_markdown_cell("## Results\n\nA lead-in."),
            new_code_cell(outputs=[shown("text/html", table)]),
        )
        pages = [page.extract_text() for page in printed(html, tmp_path)[0].pages]
        assert any("lead-in" in text and "cell1" in text for text in pages)


def test_a_heading_or_hint_shares_a_box_with_what_it_introduces(cell_of):
    text = paragraph("Words. " * 40)
    section = Section(
        Heading("End", 3),
        text,
        Heading("Next"),
        Heading("Part", 3),
        text,
        bullets(["First"]),
        hint("Read so."),
        bullets(["Second"]),
    )
    html = html_of(cell_of(section))
    boxes = BeautifulSoup(html, "html.parser").select(".keep")[1:]  # after the title
    assert [[child.name for child in box] for box in boxes] == [
        ["h3", "p"],
        ["h2", "h3", "p", "ul"],
        ["p", "ul"],
    ]


def test_an_output_wider_than_the_page_does_not_shrink_the_pdf(tmp_path):
    def heading_size(width):
        block = shown("text/html", f'<div style="width:{width}px">Text</div>')
        reader, warnings = printed(html_of(new_code_cell(outputs=[block])), tmp_path)
        sizes = []
        reader.pages[0].extract_text(
            visitor_text=lambda text, cm, tm, font, size: sizes.append(size * tm[0] * cm[0])
        )
        return max(sizes), len(warnings)

    assert heading_size(3000) == (pytest.approx(heading_size(100)[0]), 1)


def test_users_text_stays_text_in_the_pdf(hostile_page, hostile_texts, tmp_path):
    reader, warnings = printed(hostile_page.html, tmp_path)
    text = letters("".join(page.extract_text() for page in reader.pages))
    typed = [
        hostile_texts["title"],
        *(t for kind in ("columns", "levels", "clusters") for t in hostile_texts[kind]),
    ]
    assert [each for each in typed if letters(each) not in text] == []
    assert warnings == []


def test_the_pdf_reads_no_file_that_an_output_names(tmp_path):
    (tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><text y="20">private</text></svg>'
    )
    html = f'<p>Public</p><img src="{(tmp_path / "a.svg").as_uri()}">'
    assert letters(printed(html, tmp_path)[0].pages[0].extract_text()) == "Public"


@pytest.mark.slow
def test_without_system_fonts_text_shows_and_missing_glyphs_are_named(tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    (tmp_path / "page.html").write_text(html_of(new_markdown_cell("Plain `code` Բարեւ 日")), encoding="utf-8")
    script = (
        "from clusterreport.writers.pdf import Page, write_pdf;"
        "print(write_pdf(Page(open('page.html', encoding='utf-8').read()), 'page.pdf'))"
    )
    environment = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf"), "PYTHONUTF8": "1"}
    run = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert "No installed font has 日," in run.stdout
    text = letters(PdfReader(tmp_path / "page.pdf").pages[0].extract_text())
    assert "PlaincodeԲարեւ" in text and "1of1" in text


AS_SEEN = """element => {
    const letters = [], nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode()) for (let i = 0; i < nodes.currentNode.length; i++) {
        const range = new Range();
        range.setStart(nodes.currentNode, i), range.setEnd(nodes.currentNode, i + 1);
        const box = range.getBoundingClientRect();
        if (box.width) letters.push([box.left, range.toString()]);
    }
    return letters.sort((a, b) => a[0] - b[0]).map(letter => letter[1]).join("");
}"""


@pytest.mark.parametrize(("a", "b"), [("גיל", "יתרה"), ("العمر", "رصيد العميل")])
def test_figures_beside_right_to_left_names_read_from_the_left(a, b, browser, tmp_path):
    lines = ["{a} 39–41 · {b} −497", "30 < {a} ≤ 50", "x = {a}, {b} = 7", "High on “{a}, {b}?” 12%"]
    texts = [line.format(a=a, b=b) for line in lines]
    figure = blank(400, 40)
    figure.text(0.1, 0.5, texts[0])
    in_parts = paragraph(a, " ", strong("39–41"), " · ", b, " ", strong("−497"))
    section = Section(*map(paragraph, texts), in_parts, Heading(texts[0]), Chart(figure, "A figure"))
    data, metadata = section._repr_mimebundle_()
    html = html_of(new_code_cell(outputs=[new_output("display_data", data=data, metadata=metadata)]))

    page = browser.new_page()
    page.set_content(html)
    seen = [each.evaluate(AS_SEEN) for each in page.locator("main p, main h2, main text").all()]
    expected = [line.format(a=a[::-1], b=b[::-1]) for line in lines[:3]]
    assert seen == [*expected, f"High on “{f'{a}, {b}?'[::-1]}” 12%", *[expected[0]] * 3]
    in_print = printed(html, tmp_path)[0].pages[0].extract_text()
    assert in_print.count("39–41") == in_print.count("−497") == 4
