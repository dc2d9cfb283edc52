"""An executed notebook as one HTML file that needs no network and no JavaScript."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from markupsafe import Markup
from nbconvert.exporters.templateexporter import TemplateExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

from clusterreport.assets import TEMPLATES
from clusterreport.sections.blocks import BLOCK_BREAK, SECTION_END, SECTION_START
from clusterreport.sections.tables import column_width, split_columns

_HEADING = re.compile(r"<h([23])\b([^>]*)>(.*?)</h\1>", re.DOTALL)
_CHART = re.compile(r'<img class="chart" alt="([^"]*)" src="data:image/svg\+xml;base64,([^"]*)">')
_TAG = re.compile(r"<[^>]*>")
_FOOTNOTE, _HINT = '<div class="footnote">', '<p class="hint">'
_MOST_LINES_KEPT_TOGETHER = 18
_LETTERS_PER_LINE = 100
_ENOUGH_TO_STAND_ALONE = 250  # characters of a heading and its text


@dataclass(frozen=True)
class Heading:
    level: int
    anchor: str
    text: str


def to_html(notebook: NotebookNode, title: str) -> str:
    """Outputs and markdown, without code. A cell tagged `remove-cell` is left out."""
    exporter = TemplateExporter(
        template_file="report.html.j2",
        extra_template_paths=[str(TEMPLATES)],
        filters={
            "markdown": _markdown,
            "blocks": _blocks,
            "lay_out": _lay_out,
            "headings": headings,
            "code_point": ord,
        },
        default_preprocessors=[],
    )
    resources = {
        "title": title,
        "break": BLOCK_BREAK,
        "css": "".join((TEMPLATES / name).read_text("utf-8") for name in ("blocks.css", "page.css")),
        "fonts": {
            weight: b64encode((TEMPLATES / "fonts" / f"Inter-{name}.woff").read_bytes()).decode()
            for weight, name in ((400, "Regular"), (600, "SemiBold"))
        },
    }
    return exporter.from_notebook_node(notebook, resources)[0]


def headings(html: str) -> list[Heading]:
    """The headings of a laid-out page, in order."""
    return [
        Heading(int(level), anchor[1], Markup(content).striptags())
        for level, attributes, content in _HEADING.findall(html)
        if (anchor := re.search(r'\bid="([^"]*)"', attributes))
    ]


def _markdown(source: str, attachments: dict | None = None) -> str:
    renderer = IPythonRenderer(escape=False, attachments=attachments or {}, exclude_anchor_links=True)
    return _blocks(MarkdownWithMath(renderer=renderer).render(source))


def _blocks(html: str) -> str:
    """An output as blocks. Sections come divided; any other HTML is made whole, static and narrow."""
    if html.startswith(SECTION_START):
        return html.removeprefix(SECTION_START).removesuffix(SECTION_END)
    soup = BeautifulSoup(html, "html.parser")
    for element in soup.find_all(("script", "iframe", "link", "meta", "base")):
        element.decompose()
    for image in soup.find_all("img", src=re.compile("^(?!data:)")):
        image.replace_with(str(image.get("alt", "")))
    for table in soup.find_all("table"):
        parts = []
        for part in _split(table):
            is_short = _lines(part.decode()) <= _MOST_LINES_KEPT_TOGETHER
            parts.append(soup.new_tag("div", attrs={"class": "scroll own" + " keep" * is_short}))
            parts[-1].append(part)
        table.replace_with(*parts)
    return BLOCK_BREAK.join(
        node.output_ready() if isinstance(node, NavigableString) else str(node) for node in soup
    )


def _split(table: Tag) -> Iterator[Tag]:
    """A user's table in parts that fit the page, each with the row labels."""
    rows = table.find_all("tr")
    grid = _grid(rows)
    head = sum(row.find_parent("thead") is not None for row in rows)
    width = max(map(len, grid), default=0)
    texts = [[row[c].get_text().strip() if c in row else "" for row in grid] for c in range(width)]
    labels = min(sum(cell.name == "th" for cell in grid[-1].values()), 3) if len(grid) > head else 0
    parts = split_columns([column_width(column[:head], column[head:]) for column in texts], labels)
    if len(parts) == 1:
        yield copy(table)
        return
    for columns in parts:
        part = Tag(name="table", attrs=table.attrs)
        part.extend([Tag(name="thead"), Tag(name="tbody")])
        for r, row in enumerate(grid):
            line = Tag(name="tr")
            for cell in (copy(row[c]) for c in columns if c in row):
                del cell["colspan"], cell["rowspan"]
                line.append(cell)
            part.find_all(recursive=False)[r >= head].append(line)
        yield part


def _grid(rows: list[Tag]) -> list[dict[int, Tag]]:
    """Each row's cells by column; a cell that spans several places is in all of them."""
    grid: list[dict[int, Tag]] = [{} for _ in rows]
    for r, row in enumerate(rows):
        column = 0
        for cell in row.find_all(("th", "td"), recursive=False):
            while column in grid[r]:
                column += 1
            height, width = (int(str(cell.get(span) or 1)) for span in ("rowspan", "colspan"))
            for covered in grid[r : r + height]:
                covered.update(dict.fromkeys(range(column, column + width), cell))
    return grid


def _lay_out(body: str) -> str:
    body = body.replace(BLOCK_BREAK + _FOOTNOTE, _FOOTNOTE)  # small print stays with what it explains
    blocks = [block.strip() for block in body.split(BLOCK_BREAK) if block.strip()]
    return _CHART.sub(_inline_chart, _anchored("\n".join(_keep_headings_with_text(blocks))))


def _keep_headings_with_text(blocks: list[str]) -> Iterator[str]:
    """The PDF engine lacks `break-after`, so a heading or hint shares a box with what it introduces."""
    opening: list[str] = []
    for block in [*blocks, ""]:
        is_heading = re.match(r"<h[2-6]", block)
        paragraphs = sum(held.startswith("<p") for held in opening)
        has_text = bool(opening) and opening[-1].startswith("<p")
        if is_heading and has_text and (block[2] == "2" or len("".join(opening)) > _ENOUGH_TO_STAND_ALONE):
            yield f'<div class="keep">{"".join(opening)}</div>'
            opening = []
        is_lead_in = block.startswith(_HINT) or (opening and re.match(r"<p[ >]", block))
        if is_heading or (is_lead_in and paragraphs < 3):
            opening.append(block)
            continue
        is_long = _lines(block) > _MOST_LINES_KEPT_TOGETHER and "<figure" not in block
        if opening and is_long:
            yield f'<div class="keep with-room">{"".join(opening)}</div><div class="into-room"></div>{block}'
        elif opening or block:
            yield block if is_long else f'<div class="keep">{"".join(opening)}{block}</div>'
        opening = []


def _lines(block: str) -> int:
    """A rough height. A table row with small print or much text has two lines."""
    rows = sum(
        1 + ("<small" in row or len(_TAG.sub("", row)) > _LETTERS_PER_LINE) for row in block.split("<tr")[1:]
    )
    return rows + 2 * block.count("<li") + (block.count("\n") if "<pre" in block else 0)


def _anchored(body: str) -> str:
    """Give each heading an id, and a link to itself: the PDF has destinations only where links lead."""
    taken: set[str] = set()

    def anchor(match: re.Match[str]) -> str:
        level, _, content = match.groups()
        name = stem = "-".join(re.findall(r"[a-z0-9]+", Markup(content).striptags().lower())) or "section"
        while name in taken:
            name = f"{stem}-{len(taken)}" if name == stem else f"{name}-"
        taken.add(name)
        return f'<h{level} id="{name}"><a class="self" href="#{name}">{content}</a></h{level}>'

    return _HEADING.sub(anchor, body)


def _inline_chart(match: re.Match[str]) -> str:
    """Inside the page, unlike in an image, a chart can use the page's fonts."""
    svg = b64decode(match[2]).decode()
    return svg.replace("<svg", f'<svg class="chart" role="img" aria-label="{match[1]}"', 1)
