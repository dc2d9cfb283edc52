"""What an analyst's own cells hold, made whole, static and narrow enough for the page."""

import re
from base64 import b64encode
from collections.abc import Iterator
from copy import copy

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from markupsafe import Markup
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

from clusterreport.exhibits.html import Fragment
from clusterreport.exhibits.table_layout import (
    MOST_LINES_KEPT_TOGETHER,
    column_width,
    row_lines,
    split_columns,
)

_IMAGES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif")
_HEADING = re.compile("h[2-6]")


def markdown_fragments(source: str, attachments: dict | None = None) -> list[Fragment]:
    renderer = IPythonRenderer(escape=False, attachments=attachments or {}, exclude_anchor_links=True)
    return _html_fragments(MarkdownWithMath(renderer=renderer).render(source))


def output_fragments(output: NotebookNode) -> list[Fragment]:
    """The richest form of an output that a static page can show. Warnings are left out."""
    data = output.get("data", {})
    if "text/html" in data:
        return _html_fragments(data["text/html"])
    if "text/markdown" in data:
        return markdown_fragments(data["text/markdown"])
    if kind := next((kind for kind in _IMAGES if kind in data), None):
        return [_image(kind, data[kind], output.metadata | output.metadata.get(kind, {}))]
    if output.output_type == "error":
        text = f"{output.ename}: {output.evalue}"
    else:
        text = strip_ansi(output.text if output.get("name") == "stdout" else data.get("text/plain", ""))
    return [Fragment(Markup("<pre>{}</pre>").format(text), lines=text.count("\n"))] if text else []


def _image(kind: str, content: str, details: dict) -> Fragment:
    source = b64encode(content.encode()).decode() if kind == "image/svg+xml" else content.replace("\n", "")
    width = Markup(' width="{}"').format(details["width"]) if "width" in details else ""
    image = Markup('<img class="own" alt="{}"{} src="data:{};base64,{}">')
    return Fragment(image.format(details.get("alt", "Figure"), width, kind, source))


def _html_fragments(html: str) -> list[Fragment]:
    soup = BeautifulSoup(html, "html.parser")
    for element in soup.find_all(("script", "iframe", "link", "meta", "base")):
        element.decompose()
    for image in soup.find_all("img", src=re.compile("^(?!data:)")):
        image.replace_with(str(image.get("alt", "")))
    for table in soup.find_all("table"):
        parts = []
        for part in _split(table):
            is_short = _lines(part) <= MOST_LINES_KEPT_TOGETHER
            classes = "scroll own keep" if is_short else "scroll own"
            parts.append(soup.new_tag("div", attrs={"class": classes}))
            parts[-1].append(part)
        table.replace_with(*parts)
    return [fragment for node in soup for fragment in _fragments(node)]


def _fragments(node: object) -> Iterator[Fragment]:
    if isinstance(node, NavigableString) and node.strip():
        yield Fragment(node.output_ready())
    elif isinstance(node, Tag):
        text = node.get_text().strip()
        if _HEADING.fullmatch(node.name):
            yield Fragment(str(node), "heading", level=int(node.name[1]), text=text)
        elif node.name == "p":
            yield Fragment(str(node), "body", letters=len(text))
        else:
            yield Fragment(str(node), "title" if node.name == "h1" or node.h1 else "", _lines(node))


def _lines(node: Tag) -> int:
    """A rough height."""
    rows = sum(row_lines([row.get_text().strip()]) for row in node.find_all("tr"))
    printed = node.get_text().count("\n") if node.name == "pre" or node.pre else 0
    return rows + 2 * len(node.find_all("li")) + printed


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
