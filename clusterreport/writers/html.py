"""An executed notebook as one HTML file that needs no network and no JavaScript."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from nbconvert.exporters.templateexporter import TemplateExporter
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from clusterreport.assets import TEMPLATES
from clusterreport.bidi import isolated
from clusterreport.exhibits.blocks import Title
from clusterreport.exhibits.html import Fragment, fragments_of, render
from clusterreport.exhibits.table_layout import MOST_LINES_KEPT_TOGETHER
from clusterreport.writers.user_cells import markdown_fragments, output_fragments

_ENOUGH_TO_STAND_ALONE = 240  # letters of the text under a heading
_MOST_PARAGRAPHS_HELD = 3
_LINES_OF_AN_OPENER = 4  # beyond the usual heading and hint
_LONGEST_FOOTNOTE_HELD = 450  # letters


@dataclass(frozen=True)
class Box:
    """Fragments that print on one page ("keep"), do so with room for what follows, or may break ("flow")."""

    fragments: list[Fragment]
    kind: Literal["keep", "with-room", "flow"]


@dataclass(frozen=True)
class Page:
    """`headings` are those that have an anchor, in order."""

    html: str
    headings: Sequence[Fragment] = ()


def write_html(page: Page, path: Path) -> list[str]:
    path.write_text(page.html, encoding="utf-8")
    return []


def to_page(notebook: NotebookNode, title: str) -> Page:
    """Outputs and markdown, without code. A cell tagged `remove-cell` is left out."""
    return page_of(_fragments(notebook), title)


def page_of(content: Iterable[Fragment], title: str, look: Literal["report", "brief"] = "report") -> Page:
    """A brief has no list of contents."""
    fragments = list(content)
    if not any(fragment.kind == "title" for fragment in fragments):
        fragments.insert(0, Fragment(render(Title(title)), "title"))
    exporter = TemplateExporter(
        template_file="report.html.j2",
        extra_template_paths=[str(TEMPLATES)],
        filters={"code_point": ord, "isolated": isolated},
        default_preprocessors=[],
    )
    fragments = list(_anchored(fragments))
    headings = [fragment for fragment in fragments if fragment.anchor]
    resources = {
        "title": title,
        "look": look,
        "boxes": list(_boxes(fragments)),
        "headings": headings,
        "css": "".join((TEMPLATES / name).read_text("utf-8") for name in ("blocks.css", "page.css")),
        "fonts": {
            weight: b64encode((TEMPLATES / "fonts" / f"Inter-{name}.woff").read_bytes()).decode()
            for weight, name in ((400, "Regular"), (600, "SemiBold"))
        },
    }
    return Page(exporter.from_notebook_node(new_notebook(), resources)[0], headings)


def _fragments(notebook: NotebookNode) -> Iterator[Fragment]:
    for cell in notebook.cells:
        if "remove-cell" in cell.metadata.get("tags", []):
            continue
        if cell.cell_type == "markdown":
            yield from markdown_fragments(cell.source, cell.get("attachments"))
        outputs = cell.get("outputs", [])
        has_image = any(kind.startswith("image/") for output in outputs for kind in output.get("data", {}))
        for output in outputs:
            # A cell that draws a figure often ends in a value such as <Axes: >, of no use to a reader.
            if has_image and output.output_type == "execute_result" and list(output.data) == ["text/plain"]:
                continue
            fragments = fragments_of(output)
            yield from output_fragments(output) if fragments is None else fragments


def _anchored(fragments: Iterable[Fragment]) -> Iterator[Fragment]:
    """Give each heading of level 2 or 3 an anchor of its own."""
    taken: set[str] = set()
    for fragment in fragments:
        name = ""
        if fragment.level in (2, 3):
            name = stem = "-".join(re.findall(r"[a-z0-9]+", fragment.text.lower())) or "section"
            while name in taken:
                name = f"{stem}-{len(taken)}" if name == stem else f"{name}-"
            taken.add(name)
        yield replace(fragment, anchor=name)


def _boxes(fragments: Iterable[Fragment]) -> Iterator[Box]:
    """The PDF engine lacks `break-after`, so a heading or hint shares a box with what it introduces."""
    opening: list[Fragment] = []
    for first, *notes in _with_footnotes(fragments):
        texts = [held for held in opening if held.kind in ("body", "hint")]
        is_complete = sum(held.letters for held in texts) > _ENOUGH_TO_STAND_ALONE
        if first.level and opening and opening[-1] in texts and (first.level == 2 or is_complete):
            yield Box(opening, "keep")
            opening, texts = [], []
        is_lead_in = first.kind == "hint" or (opening and first.kind == "body")
        if first.level or first.kind == "legend" or (is_lead_in and len(texts) < _MOST_PARAGRAPHS_HELD):
            opening += [first, *notes]
            continue
        if first.kind == "newpage":
            yield from (Box(opening, "keep"), Box([first], "flow"))
        elif first.lines + _LINES_OF_AN_OPENER * len(opening[2:]) <= MOST_LINES_KEPT_TOGETHER:
            yield Box([*opening, first, *notes], "keep")
        else:
            if opening:
                yield Box(opening, "with-room")
            yield Box([first, *notes], "flow")
        opening = []
    if opening:
        yield Box(opening, "keep")


def _with_footnotes(fragments: Iterable[Fragment]) -> list[list[Fragment]]:
    """Small print stays with what it explains, unless there is so much that both would leave a large gap."""
    groups: list[list[Fragment]] = []
    for fragment in fragments:
        if fragment.kind == "footnote" and fragment.letters <= _LONGEST_FOOTNOTE_HELD and groups:
            groups[-1].append(fragment)
        else:
            groups.append([fragment])
    return groups
