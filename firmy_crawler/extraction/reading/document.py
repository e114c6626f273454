"""A page as a visitor sees it. Every extractor works on this, and none parses again."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from lxml import etree

from ...text import squeeze
from .cleaning import clean
from .links import resolve_link

if TYPE_CHECKING:
    from .styles import Styles

Element = etree._Element
Zone = Literal["header", "nav", "main", "footer"]

CELL = "\t"  # between the cells of a table row
SEAM = "\x1f"  # a space at the edge of an inline element; `\s` and str.split take it for white space


@dataclass(slots=True)
class Line:
    text: str
    zone: Zone
    block: Element  # the innermost block element around the line
    is_heading: bool
    heading: int  # the index of the last heading above, or -1
    # The depth of the deepest element that holds both this line and the one above. A run of lines with high
    # values is one box on the screen, such as a card or an address block.
    shared_depth: float
    is_bold: bool = False  # wholly bold, or a term, caption or column heading: often a title without a heading's tag
    repeats: int = 0  # how many other pages have this line in the same header, menu or footer


@dataclass(slots=True)
class Link:
    href: str  # as written; Document.resolve gives its URL
    text: str
    zone: Zone
    line: int  # the line that it stands in, or the next one if it has no text
    element: Element


@dataclass(eq=False)
class Document:
    url: str
    base_url: str
    root: Element
    styles: "Styles"
    title: str = ""
    kind: str = "other"  # home, contact, about, terms, privacy or other; set before values are scored
    markup: list[Element] = field(default_factory=list)  # elements that start microdata, RDFa or an h-card
    schema_types: list[str] = field(default_factory=list)  # set by the metadata stage
    declarations: list[Element] = field(default_factory=list)  # meta, link, script and the like, and the body
    lines: list[Line] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    frames: dict[bytes, range] = field(default_factory=dict)  # the lines of each header, menu and footer, by its text
    json_ld: list[Element] = field(default_factory=list)
    unread: str | None = None  # what a limit left out, in words for the record's status_detail
    text: str = ""  # the lines, joined by line ends
    folded: str = ""  # the text in lower case without diacritics, position for position
    starts: list[int] = field(default_factory=list)  # where each line starts in the text, and where one more would

    @cached_property
    def meta(self) -> dict[str, str]:
        """By name or property. Few pages but the home page are asked for it."""
        meta: dict[str, str] = {}
        for element in self.declarations:
            if element.tag == "meta" and (name := element.get("name") or element.get("property")):
                meta.setdefault(name.lower(), element.get("content", ""))
        return {name: squeeze(text if text.isascii() else clean(text)) for name, text in meta.items()}

    def resolve(self, href: str) -> str | None:
        return resolve_link(self.base_url, href)

    def line_at(self, position: int) -> int:
        return bisect_right(self.starts, position) - 1
