"""The model of a page as a visitor sees it. Every extractor works on this, and none parses the HTML again."""

from bisect import bisect_right
from dataclasses import dataclass, field

from ...domains import resolve_link
from ...text import squeeze
from .cleaning import clean
from .elements import Element as Element
from .elements import Zone as Zone
from .passage import Passage
from .styles import Styles

CELL = "\t"  # between the cells of a table row
SEAM = "\x1f"  # a space at the edge of an inline element; `\s` and str.split take it for white space
_META_NAMES = ("description", "keywords", "og:description", "og:site_name")
_NO_TEXT = Passage("")


@dataclass(slots=True)
class Line:
    """One line of visible text."""

    text: str
    zone: Zone
    block: Element  # the innermost block element around the line
    is_heading: bool
    heading: int  # the index of the last heading above, or -1
    # The depth of the deepest element that holds both this line and the one above. A run of lines with high
    # values is one box on the screen, such as a card or an address block. An empty line between the two takes off 0.5.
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


@dataclass(slots=True, eq=False)
class Document:
    """One page, or a part of one: its element tree, its visible lines and links, and their text."""

    url: str
    base_url: str
    root: Element
    styles: Styles
    title: str = ""
    kind: str = "other"  # home, contact, about, terms, privacy or other; set before values are scored
    metadata_roots: list[Element] = field(default_factory=list)  # elements that start microdata, RDFa or an h-card
    schema_types: list[str] = field(default_factory=list)  # set by the metadata stage
    head_elements: list[Element] = field(default_factory=list)  # meta, link, script and the like, and body
    lines: list[Line] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    zone_lines: dict[bytes, range] = field(default_factory=dict)  # of each header, menu and footer, by its text
    json_ld: list[Element] = field(default_factory=list)
    unread: str | None = None  # says what a size limit left out, for the record's status_detail
    text: str = ""  # the lines, joined by line ends
    folded: str = ""  # the text in lower case without diacritics, position for position
    starts: list[int] = field(default_factory=list)  # each line's start in the text, and one past the last line
    passage: Passage = _NO_TEXT  # the text, prepared for the rules' searches
    _meta: dict[str, str] | None = None

    @property
    def meta(self) -> dict[str, str]:
        """Returns the content of the meta elements that describe the site, by their lower-case name or property."""
        if self._meta is None:
            self._meta = {}
            for element in self.head_elements:
                name = element.tag == "meta" and (element.get("name") or element.get("property", "")).lower()
                if name in _META_NAMES:
                    self._meta.setdefault(name, squeeze(clean(element.get("content", ""))))
        return self._meta

    def resolve(self, href: str) -> str | None:
        """Returns the absolute URL that a link on this page leads to, or None if it is no web address."""
        return resolve_link(self.base_url, href)

    def line_at(self, position: int) -> int:
        """Returns the index of the line that holds a position in `text`."""
        return bisect_right(self.starts, position) - 1
