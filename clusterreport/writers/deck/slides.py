"""Each part of a slide in its place."""

import re
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER as KIND
from pptx.enum.text import MSO_AUTO_SIZE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from clusterreport.bidi import is_mixed, isolated
from clusterreport.exhibits.blocks import Title
from clusterreport.exhibits.slides import Bars, Slide, on_one_scale
from clusterreport.exhibits.tables import TableBlock, plain
from clusterreport.sections.deck import the_deck
from clusterreport.study_view import StudyView
from clusterreport.writers.deck.charts import add_chart
from clusterreport.writers.deck.tables import Grid, add_table, fitted, natural_width
from clusterreport.writers.deck.template import (
    Box,
    Template,
    box_of,
    contents,
    marginals,
    open_template,
    placeholders,
    title_size,
)
from clusterreport.writers.deck.text import Line, cleaned, height_of, rgb

# In points.
_LARGEST_TITLE, _LARGEST_SUBTITLE, _SMALLEST = 26, 20, 8
_TABLE, _LEAD, _REFERENCE, _NOTE, _FACT = 18, 16, 12, 10, 28
_TINT = 0.1
_GAP, _INSET = 12, 7.2
_LENGTHS = ("x", "y", "cx", "cy", "w", "h", "marL", "marR", "marT", "marB", "lIns", "rIns", "tIns", "bIns")
# Shares of the width, or of the height.
_FACTS, _LEAST_FOR_CHARTS, _MOST_LEAD, _MOST_NOTE = 0.23, (0.28, 0.5, 0.6), 0.15, 0.12


def write_deck(study: StudyView, path: Path) -> list[str]:
    template = open_template(study.options.deck_template)
    title, slides = the_deck(study)
    _add_cover(template, title)
    for slide in slides:
        _add(template, slide)
    about = template.deck.core_properties
    about.title, about.last_modified_by = cleaned(title.text)[:255], ""
    template.deck.save(str(path))
    return []


def _add_cover(template: Template, title: Title) -> None:
    page = template.deck.slides.add_slide(template.cover)
    _fill(template, page.shapes.title, title.text, title_size(template.cover))
    below = (placeholders(page, KIND.SUBTITLE) + placeholders(page, KIND.BODY, KIND.OBJECT))[:1]
    for shape in below:
        _fill(template, shape, title.subtitle, _LARGEST_SUBTITLE * template.scale)
    _remove([each for each in contents(page) if each not in below])


def _add(template: Template, slide: Slide, continued_in: float | None = None) -> None:
    """A table is `continued_in` the size of type that it began in."""
    page = template.deck.slides.add_slide(template.layout)
    title = slide.title + (" (continued)" if continued_in else "")
    _fill(
        template, page.shapes.title, title, min(_LARGEST_TITLE * template.scale, title_size(template.layout))
    )
    _remove(contents(page))
    box = _add_texts(page, slide, template.area, template.ink)
    size = _REFERENCE if slide.is_reference else _TABLE if slide.bars and not slide.facts else _LEAD
    grid = slide.table and _add_figures(page, slide, slide.table, box, continued_in or size, template.ink)
    if (template.scale, template.type_scale) != (1, 1):
        _resize(page, template)
    for each in marginals(template.layout):
        _add_marginal(page, each)
    if slide.table and grid and not slide.is_ranked and slide.table.rows[(shown := len(grid.table.rows)) :]:
        bars = [_part_of(each, slice(shown, None)) for each in slide.bars]
        table = replace(slide.table, rows=slide.table.rows[shown:])
        _add(template, replace(slide, table=table, bars=bars), grid.size)


def _add_texts(page: Any, slide: Slide, area: Box, ink: str) -> Box:
    """Returns the room that they leave."""
    left, top, width, height = area
    if str(slide.lead):
        lines = _shrunk([Line(slide.lead, _LEAD)], width, _MOST_LEAD * area.height)
        used = height_of(lines, width)
        _add_text(page, "Lead", lines, Box(left, top, width, used), ink)
        top, height = top + used + _GAP, height - used - _GAP
    if str(slide.note):
        lines = _shrunk([Line(slide.note, _NOTE, is_muted=True)], width, _MOST_NOTE * area.height)
        used = height_of(lines, width)
        _add_text(page, "Note", lines, Box(left, area.bottom - used, width, used), ink)
        height -= used + _GAP
    if slide.facts:
        _add_facts(page, slide, Box(left, top, _FACTS * width - 1.5 * _GAP, height), ink)
        left, width = left + _FACTS * width, (1 - _FACTS) * width
    return Box(left, top, width, height)


def _add_facts(page: Any, slide: Slide, box: Box, ink: str) -> None:
    lines = [
        line
        for place, fact in enumerate(slide.facts)
        for line in (
            Line(fact.label, 13, is_bold=True, space_before=18 if place else 0),
            Line(fact.value, _FACT, is_bold=True),
            Line(fact.detail, 12, is_muted=True),
        )
    ]
    lines = _shrunk(lines, box.width - 2 * _GAP, box.height - 2 * _GAP)
    shape = _add_text(page, "Key figures", lines, box, ink, margin=_GAP)
    shape.fill.solid()
    shape.element.xpath("p:spPr/a:solidFill")[0].append(parse_xml(rgb(slide.colour, _TINT)))


def _add_figures(page: Any, slide: Slide, table: TableBlock, box: Box, largest: float, ink: str) -> Grid:
    """The table and, to its right, each chart under a heading. Returns what found room."""
    if not slide.bars:
        grid = fitted(table, box, None, largest, is_split=not slide.is_ranked)
        add_table(page, grid, box.left, box.top, ink).name = "Table"
        return grid
    count = len(slide.bars)
    width = min((1 - _LEAST_FOR_CHARTS[count - 1]) * box.width, natural_width(table, largest) + 2 * _GAP)
    if not slide.bars[0].shows_values:
        width = (1 - _LEAST_FOR_CHARTS[0]) * box.width
    each_width = (box.width - width) / count
    headings = Grid(TableBlock([bars.heading for bars in slide.bars], []), 0, [each_width] * count, [])
    grid = fitted(table, box._replace(width=width), headings, largest, is_split=not slide.is_ranked)
    shown, (head, *body) = len(grid.table.rows), grid.heights
    add_table(page, grid, box.left, box.top, ink).name = "Table"
    headings = replace(
        headings, size=grid.size, heights=[head], align="l" if slide.bars[0].shows_values else "ctr"
    )
    add_table(page, headings, box.left + width, box.top, ink).name = "Chart headings"
    names = [plain(row[0].content).strip() for row in grid.table.rows]
    for place, bars in enumerate(slide.bars):
        plot = Box(box.left + width + place * each_width, box.top + head, each_width, sum(body))
        add_chart(page, _part_of(bars, slice(shown)), names, plot, grid.size, ink)
    return grid


def _part_of(bars: Bars, rows: slice) -> Bars:
    """On the scale of the whole."""
    [whole] = [bars] if bars.span else on_one_scale(bars)
    return replace(whole, values=bars.values[rows], colours=bars.colours[rows])


def _shrunk(lines: list[Line], width: float, height: float) -> list[Line]:
    """In type that is small enough for the room, and breaks no word, if any that can be read is."""
    while (size := max(line.size for line in lines) - 1) >= _SMALLEST:
        if height_of(lines, width) <= height and all(each.width(of_a_word=True) <= width for each in lines):
            break
        lines = [
            replace(
                each,
                size=max(_SMALLEST, round(each.size * size / (size + 1), 1)),
                space_before=0.9 * each.space_before,
            )
            for each in lines
        ]
    return lines


def _fill(template: Template, placeholder: Any, text: str, size: float) -> None:
    """In the template's own look, but for the size."""
    box, text = box_of(placeholder), re.sub(r" (?=\d+$)", "\u00a0", text)  # no number alone on a line
    width = (box.width - 2 * _INSET) * template.type_scale
    [line] = _shrunk([Line(text, size, is_bold=True)], width, box.height - _INSET)
    placeholder.text_frame.text = cleaned(isolated(text) if is_mixed(text) else text)
    for run in placeholder.text_frame.paragraphs[0].runs:
        run.font.size = Pt(line.size)


def _add_text(page: Any, name: str, lines: list[Line], box: Box, ink: str, margin: float = 0) -> Any:
    shape = page.shapes.add_textbox(*box.emu)
    frame, shape.name = shape.text_frame, name
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = Pt(margin)
    _replace_text(
        shape, parse_xml(f"<a:txBody {nsdecls('a')}>{''.join(line.xml(ink) for line in lines)}</a:txBody>")
    )
    return shape


def _replace_text(shape: Any, source: Any) -> None:
    shape.text_frame.clear()
    [empty] = shape.element.xpath(".//a:p")
    empty.getparent().extend(list(source.iter(qn("a:p"))))
    empty.getparent().remove(empty)


def _add_marginal(page: Any, placeholder: Any) -> None:
    """A layout's footer and page number show only on the slides that repeat them."""
    if placeholder.text_frame.text and not placeholder.element.xpath(".//@r:id"):
        page.shapes.clone_placeholder(placeholder)
        _replace_text(list(page.shapes)[-1], deepcopy(placeholder.element))


def _resize(page: Any, template: Template) -> None:
    lengths = " | ".join([".//a:spcPts/@val", *(f".//@{name}" for name in _LENGTHS)])
    for shape in (each for each in page.shapes if not each.is_placeholder):
        for root in [shape.element, *([shape.chart.element] if shape.has_chart else [])]:
            for found in root.xpath(f"{lengths} | .//@sz"):
                scale = template.scale * (template.type_scale if found.attrname == "sz" else 1)
                found.getparent().set(found.attrname, str(round(int(found) * scale)))


def _remove(shapes: list[Any]) -> None:
    for shape in shapes:
        shape.element.getparent().remove(shape.element)
