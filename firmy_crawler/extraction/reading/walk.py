"""One pass over the element tree that collects visible lines and links."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lxml.etree import XPath, tostring

from .cloaking import CLOAKING_ATTRIBUTES, from_attributes, from_pieces
from .collector import CELL_EDGE, EDGE, LINK_EDGE, UNSEEN_EDGES, Collector, shown_instead, turned_round
from .document import Document, Element, Zone
from .lists import SHORTEST_MENU, entries_to_read
from .styles import Look
from .tables import Cell, arrange

# In this order, so that the walk can tell inline elements and blocks by one comparison.
INLINE, BOLD, LINK, BLOCK, BOX, FRAME, TITLE, HEADING, TABLE_CELL, BREAK, DRAWN, UNSEEN = range(12)
KINDS: dict[object, int] = {
    tag: kind
    for kind, tags in {
        BOLD: "b strong",
        LINK: "a area",
        BLOCK: "html body p li dl dd table tbody thead tfoot tr address article main form fieldset "
        "figure figcaption blockquote pre center details dialog ol button label",
        BOX: "div section ul aside",
        FRAME: "header footer nav",
        TITLE: "dt caption summary legend",
        HEADING: "h1 h2 h3 h4 h5 h6",
        TABLE_CELL: "td th",
        BREAK: "br hr",
        DRAWN: "img svg script",
        UNSEEN: "title meta link style select textarea input template iframe object video audio canvas del s strike",
    }.items()
    for tag in tags.split()
}
_ZONE_TAGS: dict[object, Zone] = {"header": "header", "nav": "nav", "footer": "footer"}
_ZONE_NAME = re.compile(
    r" (?:(?:site|page|main|top|global|l|c|s|elementor-location)[-_]{0,2})?"
    r"(?:(?P<footer>foot|patick|pata\b|zapati|copyright)|(?P<header>header|hlavick|masthead)|(?P<nav>nav|menu\b))"
)

# An element with one of these attributes may be hidden, cloaked or marked up, so it takes the slower path.
_SPECIAL_ATTRIBUTES = CLOAKING_ATTRIBUTES | {"style", "hidden", "dir", "itemtype", "typeof"}
_SPECIAL_ATTRIBUTES_OR_ID = _SPECIAL_ATTRIBUTES | {"id"}
BLOCK_TAGS = frozenset(str(tag) for tag, kind in KINDS.items() if BLOCK <= kind <= HEADING)  # those that end a line
UNSEEN_TAGS = frozenset(str(tag) for tag, kind in KINDS.items() if kind == UNSEEN) | {"head", "script", "svg"}
_ROWS = XPath("tr | */tr")
_HAS_STRAYS = XPath("boolean(td | p | div | tbody/td | tbody/p | tbody/div)")  # outside any row
_DEEPEST = 250
_DEEPEST_FRAME = 7  # deeper down, a class such as "header" is a widget's
_MOST_ROWS = 300  # of a table that is laid out as a grid


def _zone_of_frame(frame: Element, around: Zone) -> Zone:
    # A card, quote or article has a header and a footer of its own, which are not the page's.
    parent = frame.getparent()
    is_inner = parent is not None and parent.tag in ("article", "blockquote", "li", "figure")
    return around if is_inner else _ZONE_TAGS[frame.tag]


@lru_cache(maxsize=4096)
def zone_named(names: str) -> Zone | None:
    """The zone that an id or a list of classes names."""
    named = _ZONE_NAME.search(f" {names[:300].lower()}")
    return named and _ZONE_TAGS[named.lastgroup]


def walk(document: Document, elements: Sequence[Element], home: Document | None) -> bool:
    """Fills the document's lines and links. Returns False if elements were nested too deep to be read as laid out."""
    walker = _Walker(document, home, elements[-1])
    walker.visit(elements, None, elements[0], "main", 0, False, _DEEPEST)
    walker.end_line(elements[0], "main", 0, False)
    return not walker.is_too_deep


class _Walker(Collector):
    __slots__ = ("home", "is_too_deep", "last", "loop_locals")

    def __init__(self, document: Document, home: Document | None, last: Element) -> None:
        super().__init__(document)
        self.home, self.last = home, last  # the text after the last element is not read
        self.is_too_deep = False
        styles = document.styles
        self.loop_locals = (
            self.pieces,
            self.lines,
            styles.names,
            styles.inner,
            _SPECIAL_ATTRIBUTES_OR_ID if styles.has_ids else _SPECIAL_ATTRIBUTES,
        )

    def visit(
        self,
        parent: Iterable[Element],
        text: str | None,
        block: Element,
        zone: Zone,
        depth: int,
        is_heading: bool,
        room: int,
    ) -> None:
        """Reads `text` and then the elements in `parent`, going at most `room` levels further down.

        Extraction spends more time here than anywhere else, so the common cases are not methods of their own, and
        children are passed as slices, which lxml makes faster than iterators.
        """
        pieces, lines, known, styled, special = self.loop_locals
        if room <= 0:  # nested deeper than Python can follow, so read as plain text
            self.is_too_deep = True
            self.add(" ".join([text or "", *(f"{' '.join(inner.itertext())} {inner.tail or ''}" for inner in parent)]))
            return
        if text and (pieces or not text.isspace()):
            self.add(text)
        for element in parent:
            tag = element.tag
            kind = KINDS.get(tag, INLINE)
            names = None
            if kind <= TABLE_CELL and (attributes := element.keys()):
                names = element.get(b"class") if "class" in attributes else None
                if (
                    (names and not known.isdisjoint(names.split()))
                    or not special.isdisjoint(attributes)
                    or (styled and element in styled)
                ) and self.visit_special(element, kind, names, block, zone, depth, room - 1):
                    kind = UNSEEN
            elif styled and element in styled and self.visit_special(element, kind, None, block, zone, depth, room - 1):
                kind = UNSEEN
            if kind <= LINK:
                edge = LINK_EDGE if kind == LINK else EDGE
                self.edges += edge
                line, first, text = len(lines), len(pieces), element.text
                if len(element):
                    self.visit(element[:], text, block, zone, depth, is_heading, room - 1)
                elif text := text if kind and text else shown_instead(element, tag, names, text):
                    self.add(text)
                if kind == LINK:
                    self.add_link(element, zone, line, first)
                elif kind and (first == self.bold or line < len(lines)):
                    self.bold = len(pieces)
                self.edges += edge
            elif kind <= HEADING:
                if pieces:
                    self.end_line(block, zone, depth, is_heading)
                inner = zone
                if kind == BOX:
                    if attributes and depth <= _DEEPEST_FRAME and zone != "footer":
                        by_id = "id" in attributes and zone_named(element.get("id", ""))
                        inner = by_id or (names and zone_named(names)) or zone
                elif kind == FRAME and zone != "footer":
                    inner = _zone_of_frame(element, zone)
                count = len(element)
                if inner != "main" == zone:
                    self.visit_frame(element, inner, depth + 1, room - 1)
                elif not count:
                    if (text := element.text) and (text := " ".join(text.split()).strip(UNSEEN_EDGES)):
                        self.add_line(text, element, inner, depth + 1, is_heading or kind == HEADING, kind == TITLE)
                    elif tag == "p" and block.tag == "td":  # an empty line in a column
                        self.shared_depth = min(self.shared_depth, depth - 0.5)
                elif tag != "table" or not self.visit_table(element, zone, depth + 1, room - 1):
                    children = element[:] if count < SHORTEST_MENU else entries_to_read(element, inner, self.document)
                    self.visit(
                        children, element.text, element, inner, depth + 1, is_heading or kind == HEADING, room - 1
                    )
                if pieces:
                    if kind == TITLE:
                        self.bold = len(pieces)
                    self.end_line(element, inner, depth + 1, is_heading or kind == HEADING)
                if self.shared_depth > depth:
                    self.shared_depth = depth
                self.edges = ""
            elif kind == TABLE_CELL:
                self.edges += CELL_EDGE
                self.visit(element, element.text, block, zone, depth, is_heading, room - 1)
            elif kind == BREAK:
                if pieces:
                    self.end_line(block, zone, depth, is_heading)
                else:  # an empty line parts a paragraph in two
                    self.shared_depth = min(self.shared_depth, depth - 0.5)
            elif kind == DRAWN:
                self.edges += EDGE
                if (pieces or tag != "svg") and (text := shown_instead(element, tag, None, None)):
                    self.add(text)
            if (text := element.tail) and (pieces or not text.isspace()) and element is not self.last:
                self.add(text)

    def visit_special(
        self, element: Element, kind: int, classes: str | None, block: Element, zone: Zone, depth: int, room: int
    ) -> bool:
        """Reads an element that styles or cloaking change. False if nothing does, and it is yet to be read."""
        names = classes.split() if classes else []
        if element.get("itemtype") or element.get("typeof") or "vcard" in names or "h-card" in names:
            self.document.markup.append(element)
        if name := element.get("id"):
            names.append(f"#{name}")
        look = self.document.styles.look(element, names)
        if look and look.is_unseen:
            self.edges += CELL_EDGE * (kind == TABLE_CELL)
            return True
        if "cloaked_email" in names:
            text = f" {from_pieces(element)} "
        elif look:
            text = self.styled_text(element, look, room)
        elif kind == LINK or len(element) or "@" in (element.text or "") or not (text := from_attributes(element)):
            return False
        else:
            text = f" {text} "
        if kind > LINK:
            self.end_line(block, zone, depth, False)
        line, first = len(self.lines), len(self.pieces)
        self.add(text or " ")
        if kind == LINK:
            self.add_link(element, zone, line, first)
        elif kind > LINK:
            self.end_line(element, zone, depth + 1, kind == HEADING)
            self.shared_depth = min(self.shared_depth, depth)
        return True

    def styled_text(self, element: Element, look: Look, room: int) -> str:
        part = Document(self.document.url, self.document.base_url, element, self.document.styles)
        walker = _Walker(part, None, element)
        walker.visit(element, element.text, element, "main", 0, False, room - 3)
        walker.end_line(element, "main", 0, False)
        text = " ".join([line.text for line in part.lines])
        text = look.before + text + look.after
        return turned_round(text) if look.is_reversed else text

    def visit_frame(self, frame: Element, zone: Zone, depth: int, room: int) -> None:
        """Reads a header, menu or footer. One that the home page has too is only counted, which saves half a page."""
        key = tostring(frame, method="text", encoding="utf-8", with_tail=False)
        if self.home and (repeated := self.home.frames.get(key)):
            for index in repeated:
                self.home.lines[index].repeats += 1
            return
        first = len(self.lines)
        self.visit(entries_to_read(frame, zone, self.document), frame.text, frame, zone, depth, False, room)
        self.end_line(frame, zone, depth, False)
        self.document.frames[key] = range(first, len(self.lines))

    def visit_table(self, table: Element, zone: Zone, depth: int, room: int) -> bool:
        """Reads a table of data as a grid. False for one that lays the page out, and is read like any other block."""
        if next(table.iterdescendants("table", "form"), None) is not None:
            return False
        if not 0 < len(rows := _ROWS(table)) <= _MOST_ROWS or _HAS_STRAYS(table):
            return False
        self.visit(table.findall("caption"), None, table, zone, depth, False, room)
        heading, shared_depth, first_link = self.heading, self.shared_depth, len(self.document.links)
        looks = [self.document.styles.look(row, row.get("class", "").split()) if row.keys() else None for row in rows]
        cells = [
            [self.read_cell(cell, zone, depth + 2, room) for cell in row]
            for row, look in zip(rows, looks, strict=True)
            if not (look and look.is_unseen)
        ]
        self.heading, self.shared_depth = heading, shared_depth
        self.add_boxes(arrange(cells), depth)
        self.document.links[first_link:] = sorted(self.document.links[first_link:], key=lambda link: link.line)
        return True

    def read_cell(self, cell: Element, zone: Zone, depth: int, room: int) -> Cell:
        first_line, first_link, self.shared_depth = len(self.lines), len(self.document.links), depth
        self.visit([cell], None, cell, zone, depth, False, room)
        self.bold = len(self.pieces) if cell.tag == "th" else self.bold
        self.end_line(cell, zone, depth, False)
        return self.take_cell(cell, first_line, first_link)
