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
from clusterreport.exhibits.fitting import MOST_LINES_KEPT_TOGETHER
from clusterreport.exhibits.html import Piece, pieces_of, render
from clusterreport.writers.own_cells import markdown_pieces, output_pieces

_ENOUGH_TO_STAND_ALONE = 240  # letters of the text under a heading
_MOST_PARAGRAPHS_HELD = 3
_LINES_OF_AN_OPENER = 4  # beyond the usual heading and hint
_LONGEST_FOOTNOTE_HELD = 450  # letters


@dataclass(frozen=True)
class Box:
    """Pieces that print on one page ("keep"), do so with room for what follows, or may break ("flow")."""

    pieces: list[Piece]
    kind: Literal["keep", "with-room", "flow"]


@dataclass(frozen=True)
class Page:
    """`headings` are those that have an anchor, in order."""

    html: str
    headings: Sequence[Piece] = ()


def write_html(page: Page, path: Path) -> list[str]:
    path.write_text(page.html, encoding="utf-8")
    return []


def to_page(notebook: NotebookNode, title: str) -> Page:
    """Outputs and markdown, without code. A cell tagged `remove-cell` is left out."""
    return page_of(_pieces(notebook), title)


def page_of(content: Iterable[Piece], title: str, look: Literal["report", "brief"] = "report") -> Page:
    """A brief has no list of contents."""
    pieces = list(content)
    if not any(piece.kind == "title" for piece in pieces):
        pieces.insert(0, Piece(render(Title(title)), "title"))
    exporter = TemplateExporter(
        template_file="report.html.j2",
        extra_template_paths=[str(TEMPLATES)],
        filters={"code_point": ord, "isolated": isolated},
        default_preprocessors=[],
    )
    pieces = list(_anchored(pieces))
    headings = [piece for piece in pieces if piece.anchor]
    resources = {
        "title": title,
        "look": look,
        "boxes": list(_boxes(pieces)),
        "headings": headings,
        "css": "".join((TEMPLATES / name).read_text("utf-8") for name in ("blocks.css", "page.css")),
        "fonts": {
            weight: b64encode((TEMPLATES / "fonts" / f"Inter-{name}.woff").read_bytes()).decode()
            for weight, name in ((400, "Regular"), (600, "SemiBold"))
        },
    }
    return Page(exporter.from_notebook_node(new_notebook(), resources)[0], headings)


def _pieces(notebook: NotebookNode) -> Iterator[Piece]:
    for cell in notebook.cells:
        if "remove-cell" in cell.metadata.get("tags", []):
            continue
        if cell.cell_type == "markdown":
            yield from markdown_pieces(cell.source, cell.get("attachments"))
        outputs = cell.get("outputs", [])
        has_image = any(kind.startswith("image/") for output in outputs for kind in output.get("data", {}))
        for output in outputs:
            # A cell that draws a figure often ends in a value such as <Axes: >, of no use to a reader.
            if has_image and output.output_type == "execute_result" and list(output.data) == ["text/plain"]:
                continue
            pieces = pieces_of(output)
            yield from output_pieces(output) if pieces is None else pieces


def _anchored(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Give each heading of level 2 or 3 an anchor of its own."""
    taken: set[str] = set()
    for piece in pieces:
        name = ""
        if piece.level in (2, 3):
            name = stem = "-".join(re.findall(r"[a-z0-9]+", piece.text.lower())) or "section"
            while name in taken:
                name = f"{stem}-{len(taken)}" if name == stem else f"{name}-"
            taken.add(name)
        yield replace(piece, anchor=name)


def _boxes(pieces: Iterable[Piece]) -> Iterator[Box]:
    """The PDF engine lacks `break-after`, so a heading or hint shares a box with what it introduces."""
    opening: list[Piece] = []
    for first, *notes in _with_footnotes(pieces):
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


def _with_footnotes(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Small print stays with what it explains, unless there is so much that both would leave a large gap."""
    groups: list[list[Piece]] = []
    for piece in pieces:
        if piece.kind == "footnote" and piece.letters <= _LONGEST_FOOTNOTE_HELD and groups:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups
