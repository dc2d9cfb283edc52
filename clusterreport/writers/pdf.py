"""The HTML report as a PDF, with page numbers and bookmarks."""

import re
import unicodedata
from base64 import b64encode
from functools import cache
from io import BytesIO
from pathlib import Path

import matplotlib
import plutoprint
from pypdf import PdfReader, PdfWriter
from pypdf.generic import Fit, NameObject, TextStringObject

from clusterreport.writers.html import Page

# Internal links need a base. Nothing is ever fetched from it.
_BASE_URL = "https://report.invalid/"
_FALLBACK_FONTS = {
    "DejaVuSans.ttf": 'font-family: "Report Fallback"',
    "DejaVuSans-Bold.ttf": 'font-family: "Report Fallback"; font-weight: 600',
    "DejaVuSansMono.ttf": 'font-family: "Report Mono"',
}
# Anything wider than the page would shrink every page, so it is made to wrap.
_SQUEEZE = """
main * {max-width: 100% !important; min-width: 0 !important}
main td, main th, main div, main p, main span {white-space: normal !important}
main td, main th {overflow-wrap: anywhere}
main {overflow: hidden}
"""
_SMALLER_TYPE = (93, 86, 79, 72)  # percent
_MOST_GLYPHS_LISTED = 8
_LETTER = r"(?>&#?\w+;|[^< \n])"
_MARKUP_OR_LONG_WORD = re.compile(rf"(<(svg|style|title)\b.*?</\2>|<[^>]*>)|{_LETTER}{{23,}}", re.DOTALL)
_SYLLABLE = re.compile(rf"{_LETTER}{{1,22}}?(?:[_/\xa0]|$)|{_LETTER}{{1,11}}")


class _FetchNothing(plutoprint.ResourceFetcher):
    """The default fetcher would read files and addresses that an output names."""

    def fetch_url(self, url: str) -> plutoprint.ResourceData:
        return plutoprint.ResourceData(b"")


@cache
def _fallback_faces() -> str:
    """matplotlib's DejaVu, so that text shows with no system font.

    They are data URLs because plutoprint crashes at exit if it still holds a font that a fetcher gave it.
    """
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    fonts = {face: b64encode((folder / name).read_bytes()).decode() for name, face in _FALLBACK_FONTS.items()}
    return "".join(f"@font-face {{{face}; src: url(data:font/ttf;base64,{fonts[face]})}}" for face in fonts)


def write_pdf(page: Page, path: Path, pages: int | None = None) -> list[str]:
    """Write the PDF, in smaller type if it would exceed `pages`. Returns warnings on what it cannot show."""
    warnings = []
    html = _MARKUP_OR_LONG_WORD.sub(_breakable, page.html)
    book, style = _typeset(html), ""
    if book.get_document_width() > book.get_viewport_width() + 1:
        book, style = _typeset(html, _SQUEEZE), _SQUEEZE
        warnings.append("An output is wider than the page. The PDF wraps it; the HTML has it as it is.")
    for size in _SMALLER_TYPE:
        if pages is not None and book.get_page_count() > pages:
            book = _typeset(html, f"{style} main {{font-size: {size}% !important}}")
    reader = PdfReader(_pdf(book))
    writer = PdfWriter(reader, incremental=True)
    _add_bookmarks(writer, reader, page)
    _make_links_relative(writer)
    writer.write(path)
    return warnings + _missing_glyphs(html)


def _breakable(match: re.Match[str]) -> str:
    """Give an overlong word places to wrap. plutoprint's `overflow-wrap` would break ordinary words too."""
    return match[1] or "<wbr>".join(_SYLLABLE.findall(match[0]))


def _typeset(html: str, style: str = "") -> plutoprint.Book:
    book = plutoprint.Book(plutoprint.PAGE_SIZE_A4)
    book.custom_resource_fetcher = _FetchNothing()
    book.load_html(html, user_style=_fallback_faces() + style, base_url=_BASE_URL)
    return book


def _pdf(book: plutoprint.Book) -> BytesIO:
    stream = BytesIO()
    book.write_to_pdf_stream(stream)
    return stream


def _add_bookmarks(writer: PdfWriter, reader: PdfReader, page: Page) -> None:
    destinations = reader.named_destinations
    section = None
    for heading in page.headings:
        if (place := destinations.get(heading.anchor)) is not None:
            item = writer.add_outline_item(
                title=heading.text,
                page_number=reader.get_destination_page_number(place),
                parent=section if heading.level > 2 else None,
                fit=Fit.xyz(top=place.top),
            )
            section = item if heading.level == 2 else section
    writer.page_mode = "/UseOutlines"


def _make_links_relative(writer: PdfWriter) -> None:
    """So that a link to a neighbouring file leads there from the PDF too."""
    for page in writer.pages:
        for annotation in page.annotations or ():
            action = annotation.get_object().get("/A", {})
            if action.get("/URI", "").startswith(_BASE_URL):
                action[NameObject("/URI")] = TextStringObject(action["/URI"].removeprefix(_BASE_URL))


def _missing_glyphs(html: str) -> list[str]:
    """Set each unusual character in a trial PDF. One that no font has reads back as U+FFFD."""
    unusual = sorted(c for c in set(html) - {"\ufffd"} if c > "\xff" and unicodedata.category(c)[0] in "LNS")
    trial = " | ".join(unusual)
    pages = PdfReader(_pdf(_typeset(f"<p style=\"font-family: 'Report Fallback'\">{trial}"))).pages
    read_back = "".join(page.extract_text() for page in pages).split("|")
    missing = [letter for letter, seen in zip(unusual, read_back, strict=False) if "\ufffd" in seen]
    if not missing:
        return []
    shown = " ".join(missing[:_MOST_GLYPHS_LISTED])
    return [f"No installed font has {shown}, so the PDF cannot show them. Install a font such as Noto Sans."]
