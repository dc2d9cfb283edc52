"""The blocks that exhibits are made of. Each kind has a partial of the same name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from clusterreport.exhibits.tables import TableBlock
from clusterreport.exhibits.text import Text, flatten, join

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Title:
    text: str
    subtitle: str = ""


@dataclass(frozen=True)
class Heading:
    """Levels 2 and 3 appear in the navigation and the PDF's bookmarks."""

    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    """A hint tells how to read what follows, and a footnote is small print on what came before."""

    text: Text
    role: Literal["body", "hint", "footnote", "failed"] = "body"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Answer:
    """The finding in large type, one sentence a line. `level` is the strength of the structure."""

    lines: Sequence[str]
    reason: Text
    level: str


@dataclass(frozen=True)
class Fact:
    label: str
    value: str
    detail: str


@dataclass(frozen=True)
class Facts:
    items: Sequence[Fact]


@dataclass(frozen=True)
class Chart:
    """A figure, and the text that stands for it in a screen reader. A wide one scrolls on a phone."""

    figure: "Figure"
    alt: str
    is_wide: bool = False


@dataclass(frozen=True)
class Key:
    """An entry of a legend. `line` is the CSS border of a sample line before the text."""

    text: Text
    line: str = ""


@dataclass(frozen=True)
class Legend:
    keys: Sequence[Key]


@dataclass(frozen=True)
class Panel:
    """Blocks under a caption, which may have a line of small print."""

    caption: Text
    blocks: Sequence["Block"]
    note: str = ""


@dataclass(frozen=True)
class Panels:
    """One row of panels, with room for `per_row` of them."""

    items: Sequence[Panel]
    per_row: int = 2
    is_centred: bool = False


@dataclass(frozen=True)
class NewPage:
    """In print, what follows starts a page."""


@dataclass(frozen=True)
class Stylesheet:
    """The report's look, for Jupyter. The HTML and PDF bring their own."""


Block = (
    Title
    | Heading
    | Paragraph
    | Bullets
    | Answer
    | Facts
    | TableBlock
    | Chart
    | Legend
    | Panels
    | NewPage
    | Stylesheet
)


def paragraph(*parts: Any) -> Paragraph:
    return Paragraph(join(parts))


def hint(*sentences: Any) -> Paragraph | None:
    """How to read the table or figure that follows; nothing if every sentence is empty."""
    text = join(sentences, between=" ")
    return Paragraph(text, "hint") if text.parts else None


def footnote(*sentences: Any) -> Paragraph | None:
    """Small print under a table or figure; nothing if every sentence is empty."""
    text = join(sentences, between=" ")
    return Paragraph(text, "footnote") if text.parts else None


def bullets(items: Iterable[Text]) -> Bullets | None:
    listed = list(items)
    return Bullets(listed) if listed else None


def panel(caption: Text, *blocks: Any, note: str = "") -> Panel:
    return Panel(caption, list(flatten(blocks)), note)


def panels(items: Iterable[Panel], per_row: int = 2) -> list[Panels]:
    """Panels side by side. Each row is a block, so that a page can break between rows."""
    listed = list(items)
    return [Panels(listed[start : start + per_row], per_row) for start in range(0, len(listed), per_row)]
