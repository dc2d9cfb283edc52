"""Native bar charts. Their data is what the slide shows, and no more exact."""

import math
import re
from io import BytesIO
from typing import Any

from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt
from xlsxwriter import Workbook

from clusterreport.exhibits.formats import Number
from clusterreport.exhibits.slides import Bars
from clusterreport.plotting.palette import FAINT
from clusterreport.writers.deck.template import Box
from clusterreport.writers.deck.text import Line, cleaned
from clusterreport.writers.xlsx import write_text

_FIGURES = re.compile(r"(\D*)([\d,]+\.?(\d*)(?:e[+−]?\d+)?)(.*)")
_THICKEST = 34  # points
_LABEL_GAP = 10


class _Data(CategoryChartData):
    @property
    def xlsx_blob(self) -> bytes:
        """In python-pptx's own workbook, a name that starts with = would be a formula."""
        blob, [series] = BytesIO(), self
        with Workbook(blob, {"in_memory": True}) as book:
            sheet, text = book.add_worksheet(), book.add_format()
            write_text(sheet, 0, 1, series.name, text)
            for line, category in enumerate(self.categories, 1):
                write_text(sheet, line, 0, category.label, text)
            sheet.write_column(1, 1, series.values, book.add_format({"num_format": self.number_format}))
            sheet.set_column(0, 1, 30)
        return blob.getvalue()


def add_chart(slide: Any, bars: Bars, names: list[str], box: Box, size: float, ink: str) -> None:
    """The plot fills `box`, so that each bar lies beside its row of the table."""
    values, formats = zip(*map(_as_shown, bars.values), strict=True)
    usual = max(formats, key=lambda each: (bool(each), formats.count(each))) or "General"
    data = _Data(number_format=usual)
    data.categories = [cleaned(name) for name in names]
    name = cleaned(str(bars.heading.content))
    data.add_series(name, values)
    shape = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box.emu, data)
    shape.name, chart = "Chart", shape.chart
    shape.element.xpath(".//p:cNvPr")[0].set("descr", f"Bar chart: {name}")
    chart.has_legend = chart.has_title = False
    chart.font.size = Pt(size)
    chart.element.xpath("c:txPr//a:defRPr")[0].insert(0, _fill(ink))
    _set_axes(chart, *_limits(bars, box.width, size))
    plot, pitch = chart.plots[0], box.height / len(names)
    plot.vary_by_categories, plot.gap_width = False, min(500, max(55, round(100 * (pitch / _THICKEST - 1))))
    [series] = plot.series
    series.invert_if_negative = False
    is_plain = len(set(bars.colours)) == 1
    for owner, colour in zip([series] if is_plain else series.points, bars.colours, strict=False):
        owner.format.fill.solid()
        owner.format.fill.fore_color.rgb = RGBColor.from_string(colour.removeprefix("#"))
    for point in chart.element.xpath(".//c:dPt"):  # PowerPoint would draw a negative bar white
        point.insert(1, parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
    if bars.shows_values:
        labels = series.data_labels
        labels.show_value, labels.position = True, XL_LABEL_POSITION.OUTSIDE_END
        labels.number_format, labels.number_format_is_linked = usual, False
        for point, number, own in zip(series.points, bars.values, formats, strict=True):
            if own != usual and not math.isnan(number.value):
                point.data_label.text_frame.text = str(number)
                point.data_label.text_frame.word_wrap = False
                point.data_label.position = XL_LABEL_POSITION.OUTSIDE_END


def _as_shown(number: Number) -> tuple[float | None, str]:
    """The rounded value, and the format that writes it. There is none for a bound or an odd unit."""
    if not (found := _FIGURES.fullmatch(str(number))):
        return None, ""
    before, figures, decimals, after = found.groups()
    value = math.copysign(float(figures.replace(",", "").replace("−", "-")), number.value)
    digits = ("#,##0" if number.format.grouped else "0") + ("." + "0" * len(decimals) if decimals else "")
    if number.format.kind == "percent":
        return round(value / 100, 6), "" if before else f"{digits.removeprefix('#,##')}%"
    before = before.removeprefix("−")
    if re.search('[<>≈"&]', before + after) or "e" in figures:
        return value, ""
    return value, f'"{before}"{digits}"{after}"'.replace('""', "")


def _limits(bars: Bars, width: float, size: float) -> tuple[float, float]:
    """With room for the values at the bars' ends."""
    assert bars.span
    low, high = bars.span
    widest = max(Line(each, size).width() for each in [*map(str, bars.values), "≈00%"])
    label = widest + _LABEL_GAP if bars.shows_values else _LABEL_GAP
    ends = (low < 0) + (high > 0)
    room = ((high - low) or 1) * label / max(width - ends * label, width / 4)
    return low - room * (low < 0), high + room * (high > 0 or not ends)


def _set_axes(chart: Any, low: float, high: float) -> None:
    values, names = chart.value_axis, chart.category_axis
    values.visible = values.has_major_gridlines = False
    values.minimum_scale, values.maximum_scale = float(f"{low:.2g}"), float(f"{high:.3g}")
    names.reverse_order = True
    names.tick_label_position, names.major_tick_mark = XL_TICK_LABEL_POSITION.NONE, XL_TICK_MARK.NONE
    names.has_major_gridlines = True  # which go on from the table's lines
    for line in (names.format.line, names.major_gridlines.format.line):
        line.color.rgb, line.width = RGBColor.from_string(FAINT.removeprefix("#")), Pt(0.5)
    for each in chart.element.xpath(".//c:axId | .//c:crossAx"):  # python-pptx's break the schema
        each.set("val", each.get("val").removeprefix("-"))
    [area] = chart.element.xpath(".//c:plotArea")
    for old in area.xpath("c:layout"):
        area.remove(old)
    settings = {
        "layoutTarget": "inner",
        "xMode": "edge",
        "yMode": "edge",
        "x": 0,
        "y": 0,
        "w": 1,
        "h": 1,
    }
    place = "".join(f'<c:{name} val="{value}"/>' for name, value in settings.items())
    area.insert(0, parse_xml(f"<c:layout {nsdecls('c')}><c:manualLayout>{place}</c:manualLayout></c:layout>"))


def _fill(colour: str) -> Any:
    return parse_xml(f"<a:solidFill {nsdecls('a')}>{colour}</a:solidFill>")
