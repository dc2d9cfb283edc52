"""A PowerPoint file as a theme: its layouts, known by their placeholders, without its slides."""

import zlib
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from lxml import etree
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER as KIND
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from clusterreport.assets import TEMPLATES
from clusterreport.errors import InputError

_TYPES = "[Content_Types].xml"
_MARGINALS = (KIND.DATE, KIND.FOOTER, KIND.SLIDE_NUMBER)
_TITLES = (KIND.TITLE, KIND.CENTER_TITLE)
# The ends of the types of parts that tell of the template's own slides and author.
_DROPPED = ("/slide", "/thumbnail", "/extended-properties", "/core-properties")
_LEAST_WIDTH, _LEAST_HEIGHT = 0.6, 0.4  # of a slide, for its content
_USUAL_WIDTH, _USUAL_HEIGHT = 720, 540  # points, at 4:3
_FOR_A_WIDE_FONT = 0.86  # such as Verdana
_FOOT = 0.92  # of a slide's height: where content ends on a layout that does not say
_THEME_INK = '<a:schemeClr val="tx1"/>'


class Box(NamedTuple):
    """In points."""

    left: float
    top: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def emu(self) -> list[int]:
        return [Pt(side) for side in self]


@dataclass(frozen=True)
class Template:
    """`layout` is for all slides but the cover. It leaves them `area`, where text has the colour `ink`.

    Slides are laid out as if they had the usual size, and then multiplied by `scale`. Type is
    multiplied by `type_scale` too.
    """

    deck: Any
    cover: Any
    layout: Any
    area: Box
    ink: str
    scale: float
    type_scale: float


def open_template(path: str | Path | None) -> Template:
    """Without a path, the package's own."""
    path = Path(path or TEMPLATES / "deck.potx").expanduser()
    try:
        return _read(path)
    except InputError:
        raise
    except OSError as error:
        raise _unusable(path, f"it cannot be read ({error.strerror})", "Check the path.") from None
    except (BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError, ValueError, AttributeError, RuntimeError):
        remedy = "Save it from PowerPoint as .pptx or .potx, without a password."
        raise _unusable(path, "it is not a whole .pptx or .potx file", remedy) from None


def _read(path: Path) -> Template:
    deck = Presentation(_as_presentation(path))
    if deck.part.content_type != CONTENT_TYPE.PML_PRESENTATION_MAIN:
        raise _unusable(path, "it may hold macros", "Save it from PowerPoint as .pptx or .potx.")
    layouts = [layout for master in deck.slide_masters for layout in master.slide_layouts]
    slide = Box(0, 0, (deck.slide_width or 0) / Pt(1), (deck.slide_height or 0) / Pt(1))
    areas = [(layout, area) for layout in layouts if (area := _area(layout, slide))]
    if not areas:
        remedy = "In PowerPoint, add a layout such as “Title and Content” under View, Slide Master."
        raise _unusable(path, "none of its layouts has a title with room for a table below it", remedy)
    _remove_slides(deck)
    # "Title and Content" says best where content goes.
    kinds = [[each.placeholder_format.type for each in contents(layout)] for layout, _ in areas]
    layout, area = areas[kinds.index([KIND.OBJECT]) if [KIND.OBJECT] in kinds else 0]
    covers = (each for each in layouts if placeholders(each, KIND.CENTER_TITLE, KIND.SUBTITLE))
    cover = next((each for each in covers if placeholders(each, *_TITLES)), layout)
    scale = min(slide.width / _USUAL_WIDTH, slide.height / _USUAL_HEIGHT)
    area = Box(*(side / scale for side in area))
    return Template(deck, cover, layout, area, _ink(layout), scale, _type_scale(layout))


def placeholders(owner: Any, *kinds: KIND) -> list[Any]:
    return [each for each in owner.placeholders if each.placeholder_format.type in kinds]


def contents(owner: Any) -> list[Any]:
    """The placeholders of a layout or slide for anything but its title and footer."""
    return [each for each in owner.placeholders if each.placeholder_format.type not in _TITLES + _MARGINALS]


def box_of(shape: Any) -> Box:
    return Box(*((side or 0) / Pt(1) for side in (shape.left, shape.top, shape.width, shape.height)))


def title_size(layout: Any) -> float:
    """In points."""
    own = placeholders(layout, *_TITLES)[0].element.xpath(".//a:lstStyle/a:lvl1pPr/a:defRPr/@sz")
    inherited = layout.slide_master.element.xpath(".//p:titleStyle/a:lvl1pPr/a:defRPr/@sz")
    return int([*own, *inherited, 4400][0]) / 100


def _unusable(path: Path, cause: str, remedy: str) -> InputError:
    return InputError(f"'{path.name}' cannot be the --deck-template: {cause}. {remedy}")


def _as_presentation(path: Path) -> BytesIO:
    """python-pptx opens no .potx, which differs from a .pptx only in the type that it declares."""
    copy = BytesIO()
    old, new = CONTENT_TYPE.PML_TEMPLATE_MAIN.encode(), CONTENT_TYPE.PML_PRESENTATION_MAIN.encode()
    with ZipFile(path) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            target.writestr(name, part.replace(old, new) if name == _TYPES else part)
    return copy


def _area(layout: Any, slide: Box) -> Box | None:
    """Where content goes: in the layout's largest placeholder, or else below its title and any subtitle."""
    titles = [box_of(each) for each in placeholders(layout, KIND.TITLE)]
    if not titles or layout.element.xpath(".//p:ph[@orient='vert']"):
        return None
    feet = (box_of(each).top for each in placeholders(layout, *_MARGINALS))
    foot = min([slide.height, *(each for each in feet if each > slide.height / 2)])
    below = max(box.bottom for box in [*titles, *map(box_of, contents(layout))])
    bodies = sorted(map(box_of, placeholders(layout, KIND.BODY, KIND.OBJECT)), key=lambda box: -box.height)
    for box in [*bodies, titles[0]._replace(top=below, height=_FOOT * slide.height - below)]:
        top, bottom = max(box.top, titles[0].bottom), min(box.bottom, foot)
        if box.width >= _LEAST_WIDTH * slide.width > 0 and bottom - top >= _LEAST_HEIGHT * slide.height:
            return box._replace(top=top, height=bottom - top)
    return None


def _type_scale(layout: Any) -> float:
    """Text is measured in Arial. Any other font, or the one that stands in for it, may be wider."""
    theme = etree.fromstring(layout.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)
    fonts = {each.get("typeface") for each in theme.iterfind(".//{*}fontScheme/*/{*}latin")}
    return 1 if fonts <= {"Arial", "Helvetica"} else _FOR_A_WIDE_FONT


def marginals(layout: Any) -> list[Any]:
    """The page number and, if the template turns it on for new slides, the footer."""
    has_footer = layout.slide_master.element.xpath("p:hf[not(@ftr='0' or @ftr='false')]")
    return placeholders(layout, KIND.SLIDE_NUMBER, *([KIND.FOOTER] if has_footer else []))


def _ink(layout: Any) -> str:
    """The colour of the layout's body text as XML. On a dark background it may not be the theme's."""
    fill = "a:lvl1pPr/a:defRPr/a:solidFill/*"
    own = [found for each in contents(layout) for found in each.element.xpath(f".//a:lstStyle/{fill}")]
    colours = own + layout.slide_master.element.xpath(f".//p:bodyStyle/{fill}")
    return etree.tostring(colours[0], encoding="unicode") if colours else _THEME_INK


def _remove_slides(deck: Any) -> None:
    """With all that refers to them: sections, custom shows, the outline view, and links on layouts."""
    for element in deck.element.xpath(
        "p:sldIdLst/* | p:custShowLst | .//p:ext[*[local-name()='sectionLst']]"
    ):
        element.getparent().remove(element)
    for master in deck.slide_masters:
        for owner in (master, *master.slide_layouts):
            for key in _dropped(owner.part.rels):
                for link in owner.element.xpath(f".//*[@r:id='{key}']"):
                    link.getparent().remove(link)
                owner.part.rels.pop(key)
    for key in _dropped(deck.part.rels):
        deck.part.rels.pop(key)
    for view in (each.target_part for each in deck.part.rels.values() if each.reltype.endswith("/viewProps")):
        view.blob = f"<p:viewPr {nsdecls('p')}/>".encode()
        for key in _dropped(view.rels):
            view.rels.pop(key)
    package = deck.part.package
    for each in [each for each in package.iter_rels() if each.reltype.endswith(_DROPPED[1:])]:
        package.drop_rel(each.rId)


def _dropped(relationships: Any) -> list[str]:
    return [key for key, each in relationships.items() if each.reltype.endswith(_DROPPED)]
