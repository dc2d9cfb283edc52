"""Text as DrawingML, and the room that it takes. A slide does not reflow, so all is measured beforehand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from unicodedata import east_asian_width
from xml.sax.saxutils import escape

from pptx.oxml.ns import nsdecls

from clusterreport.bidi import is_mixed, isolated
from clusterreport.exhibits.text import Span, Text

_LINE = 1.2  # times the font's size
# In ems, and a little wider than Arial's, to allow for a template's own font.
_WIDTHS = {" \u00a0.,:;!'|iljtfrI()[]-/": 0.34, "mwMW%@": 0.92, "●▲■◆▼★◀↑↓≈<>×": 0.85}
_CAPITAL, _OTHER, _WIDE, _BOLDER = 0.72, 0.57, 1.0, 1.06
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_MUTED = '<a:alpha val="68000"/>'


@dataclass(frozen=True)
class Line:
    """A paragraph. Sizes are in points, and without a `colour` it has the template's."""

    text: Text
    size: float
    is_bold: bool = False
    is_muted: bool = False
    colour: str = ""
    align: str = "l"
    space_before: float = 0

    def width(self, *, of_a_word: bool = False) -> float:
        """Without any break or, for its longest word, with all of them."""
        text = cleaned(str(self.text))
        return max(map(self._width, text.split(" ") if of_a_word else [text]))

    def height(self, width: float) -> float:
        lines, used, space = 1, 0.0, self._width(" ")
        for word in map(self._width, cleaned(str(self.text)).split(" ")):
            if used and used + word > width + 0.01:
                lines, used = lines + 1, 0
            broken = int((word - 0.01) // width) if word else 0
            lines, used = lines + broken, used + word - broken * width + space
        return self.space_before + lines * _LINE * self.size

    def xml(self, ink: str) -> str:
        runs = "".join(style._run(text, ink) for text, style in self._parts(self.text))
        spacing = f'<a:spcBef><a:spcPts val="{round(100 * self.space_before)}"/></a:spcBef>'
        end = f'<a:endParaRPr sz="{round(100 * self.size)}"/>'
        return f'<a:p><a:pPr algn="{self.align}">{spacing}</a:pPr>{runs}{end}</a:p>'

    def _width(self, text: str) -> float:
        is_bold = self.is_bold or (isinstance(self.text, Span) and self.text.style == "strong")
        return _ems(text) * self.size * (_BOLDER if is_bold else 1)

    def _parts(self, text: Text) -> Iterator[tuple[str, "Line"]]:
        if not isinstance(text, Span):
            yield str(text), self
            return
        style = replace(
            self,
            is_bold=self.is_bold or text.style == "strong",
            is_muted=text.style == "muted" or (self.is_muted and not text.colour),
            colour=text.colour or self.colour,
        )
        for part in text.parts:
            yield from style._parts(part)

    def _run(self, text: str, ink: str) -> str:
        colour = rgb(self.colour) if self.colour else ink
        if self.is_muted:
            colour = re.sub(r"<(a:\w+)([^>]*?)/?>.*", rf"<\1\2>{_MUTED}</\1>", colour, flags=re.DOTALL)
        look = f'sz="{round(100 * self.size)}" b="{self.is_bold:d}"'
        text = escape(cleaned(isolated(text) if is_mixed(str(self.text)) else text))
        return f"<a:r><a:rPr {look}><a:solidFill>{colour}</a:solidFill></a:rPr><a:t>{text}</a:t></a:r>"


def height_of(lines: Sequence[Line], width: float) -> float:
    return sum(line.height(width) for line in lines)


def rgb(colour: str, opacity: float = 1) -> str:
    alpha = f'<a:alpha val="{round(opacity * 100_000)}"/>' if opacity < 1 else ""
    return f'<a:srgbClr {nsdecls("a")} val="{colour.removeprefix("#").upper()}">{alpha}</a:srgbClr>'


def cleaned(text: str) -> str:
    """On one line, and without the characters that XML cannot hold."""
    return _NOT_IN_XML.sub(" ", text)


@cache
def _ems(text: str) -> float:
    if len(text) != 1:
        return sum(map(_ems, text))
    usual = _WIDE if east_asian_width(text) in "WF" else _CAPITAL if text.isupper() else _OTHER
    return next((width for letters, width in _WIDTHS.items() if text in letters), usual)
