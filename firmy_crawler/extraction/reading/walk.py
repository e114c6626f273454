"""Walks the element tree once, and collects the lines of text and the links that a visitor sees.

A zone is the header, a menu, the main part or the footer. `block` is the innermost block element around a text. `home`
is the site's home page, whose header, menus and footer are not read again on another page.
"""

from collections.abc import Iterable, Sequence

from lxml.etree import XPath, tostring

from .cloaking import CLOAKING_ATTRIBUTES, email_from_attributes, email_from_nested_spans
from .collector import CELL_EDGE, INLINE_EDGE, LINK_EDGE, Collector, reversed_text, shown_text, single_spaced
from .document import Document
from .elements import Element, Zone, zone_from_name, zone_from_tag
from .lists import MIN_MENU_ENTRIES, children_to_read
from .styles import Appearance, may_affect_text
from .tables import Cell, boxes_in_reading_order

# The kinds of elements. Inline ones end with LINK and blocks with HEADING, so one comparison tells them apart.
INLINE, BOLD, LINK, BLOCK, CONTAINER, ZONE, TITLE, HEADING, TABLE_CELL, BREAK, IMAGE_OR_SCRIPT, UNSEEN = range(12)
_KIND_BY_TAG: dict[object, int] = {
    tag: kind
    for kind, tags in {
        BOLD: "b strong",
        LINK: "a area",
        BLOCK: "html body p li dl dd table tbody thead tfoot tr address article main form fieldset "
        "figure figcaption blockquote pre center details dialog ol button label",
        CONTAINER: "div section ul aside",
        ZONE: "header footer nav",
        TITLE: "dt caption summary legend",
        HEADING: "h1 h2 h3 h4 h5 h6",
        TABLE_CELL: "td th",
        BREAK: "br hr",
        IMAGE_OR_SCRIPT: "img svg script",
        UNSEEN: "title meta link style select textarea input template iframe object video audio canvas del s strike",
    }.items()
    for tag in tags.split()
}
UNSEEN_TAGS = frozenset(str(tag) for tag, kind in _KIND_BY_TAG.items() if kind == UNSEEN) | {"head", "script", "svg"}

# An element with one of these attributes may be hidden, hold a cloaked e-mail address or start metadata.
_SPECIAL_ATTRIBUTES = CLOAKING_ATTRIBUTES | {"hidden", "dir", "itemtype", "typeof"}
_SPECIAL_ATTRIBUTES_AND_ID = _SPECIAL_ATTRIBUTES | {"id"}
_ONLY_CLASS = ["class"]  # the attributes of most elements
_ROWS = XPath("tr | */tr")
_HAS_CONTENT_OUTSIDE_ROWS = XPath("boolean(td | p | div | tbody/td | tbody/p | tbody/div)")
_MAX_LEVELS = 250  # of nested elements, which keeps the walk within Python's recursion limit
_MAX_ZONE_DEPTH = 7  # deeper down, a class such as "header" is a widget's and not the page's
_MAX_TABLE_ROWS = 300  # a longer table is read like any other block


def walk(document: Document, elements: Sequence[Element], home: Document | None) -> bool:
    """Reads the elements into the document's lines and links. Returns False if they were nested too deep.

    What lies too deep is then read as plain text, without its layout.
    """
    walker = _Walker(document, home, elements[-1])
    walker.visit(elements, None, elements[0], "main", 0, False, _MAX_LEVELS)
    walker.end_line(elements[0], "main", 0, False)
    return not walker.is_too_deep


class _Walker(Collector):
    """Visits elements recursively. `depth` counts the blocks around an element, and `levels_left` limits recursion."""

    def __init__(self, document: Document, home: Document | None, last_element: Element) -> None:
        """Prepares to read into `document`, up to the end of `last_element`."""
        super().__init__(document)
        self.home, self.styles = home, document.styles
        self.last_element = last_element  # the text after it is not read
        self.is_too_deep = False
        self.special_attributes = _SPECIAL_ATTRIBUTES_AND_ID if self.styles.has_id_rules else _SPECIAL_ATTRIBUTES

    def visit(
        self,
        elements: Iterable[Element],
        text: str | None,
        block: Element,
        zone: Zone,
        depth: int,
        is_heading: bool,
        levels_left: int,
    ) -> None:
        """Adds `text` to the current line, and then reads each of the elements and the text after it.

        Extraction spends more time here than anywhere else, so the common cases are not methods of their own, and
        children are passed as slices, which lxml makes faster than iterators.
        """
        if levels_left <= 0:  # nested deeper than Python can follow, so read as plain text
            self.is_too_deep = True
            self.add(" ".join([text or "", *(f"{' '.join(one.itertext())} {one.tail or ''}" for one in elements)]))
            return
        levels_left -= 1
        pieces, pending_rules = self.pieces, self.styles.pending_rules
        if text and (pieces or not text.isspace()):
            self.add(text)
        for element in elements:
            tag = element.tag
            kind = _KIND_BY_TAG.get(tag, INLINE)
            classes, is_special = None, pending_rules and element in pending_rules
            if kind <= TABLE_CELL and (attributes := element.keys()):
                if "class" in attributes and (classes := element.get(b"class")):
                    is_special = is_special or not self.styles.special_names.isdisjoint(classes.split())
                if attributes != _ONLY_CLASS:
                    is_special = is_special or not self.special_attributes.isdisjoint(attributes)
                    is_special = is_special or ("style" in attributes and may_affect_text(element.get("style", "")))
            if is_special and self.visit_special(element, kind, classes, block, zone, depth, levels_left):
                kind = UNSEEN

            if kind <= LINK:  # an inline element continues the line
                edge = LINK_EDGE if kind == LINK else INLINE_EDGE
                self.pending_marks += edge
                line, first_piece, text = len(self.lines), len(pieces), element.text
                if len(element):
                    self.visit(element[:], text, block, zone, depth, is_heading, levels_left)
                elif text := text if kind != INLINE and text else shown_text(element, tag, classes, text):
                    self.add(text)
                if kind == LINK:
                    self.add_link(element, zone, line, first_piece)
                elif kind == BOLD and (first_piece == self.bold_pieces or line < len(self.lines)):
                    self.bold_pieces = len(pieces)
                self.pending_marks += edge
            elif kind <= HEADING:  # a block has lines of its own
                if pieces:
                    self.end_line(block, zone, depth, is_heading)
                own_zone, is_own_heading = zone, is_heading or kind == HEADING
                if kind == CONTAINER:
                    if attributes and depth <= _MAX_ZONE_DEPTH and zone != "footer":
                        by_id = "id" in attributes and zone_from_name(element.get("id", ""))
                        own_zone = by_id or (classes and zone_from_name(classes)) or zone
                elif kind == ZONE and zone != "footer":
                    own_zone = zone_from_tag(element, zone)
                if zone == "main" and own_zone != "main":
                    self.visit_zone(element, own_zone, depth + 1, levels_left)
                elif not (children := element[:]):
                    if (text := element.text) and (text := single_spaced(text)):
                        self.add_line(text, element, own_zone, depth + 1, is_own_heading, kind == TITLE)
                    elif tag == "p" and block.tag == "td":
                        self.add_empty_line(depth)
                elif tag != "table" or not self.visit_table(element, zone, depth + 1, levels_left):
                    is_short = len(children) < MIN_MENU_ENTRIES
                    wanted = children if is_short else children_to_read(children, own_zone, self.document)
                    self.visit(wanted, element.text, element, own_zone, depth + 1, is_own_heading, levels_left)
                if pieces:
                    if kind == TITLE:
                        self.bold_pieces = len(pieces)
                    self.end_line(element, own_zone, depth + 1, is_own_heading)
                if self.shared_depth > depth:
                    self.shared_depth = depth
                self.pending_marks = ""
            elif kind == TABLE_CELL:
                self.pending_marks += CELL_EDGE
                self.visit(element[:], element.text, block, zone, depth, is_heading, levels_left)
            elif kind == BREAK:
                if pieces:
                    self.end_line(block, zone, depth, is_heading)
                else:
                    self.add_empty_line(depth)
            elif kind == IMAGE_OR_SCRIPT:
                self.pending_marks += INLINE_EDGE
                if (pieces or tag != "svg") and (text := shown_text(element, tag, None, None)):
                    self.add(text)

            if (text := element.tail) and (pieces or not text.isspace()) and element is not self.last_element:
                self.add(text)

    def visit_special(
        self, element: Element, kind: int, classes: str | None, block: Element, zone: Zone, depth: int, levels_left: int
    ) -> bool:
        """Reads an element that CSS hides or changes, or that encodes an e-mail address, and returns True.

        Returns False for any other element, which the caller must then read as usual. In both cases, an element that
        starts microdata, RDFa or an h-card is added to the document's `metadata_roots`. `kind` is the class of the
        element's tag, such as INLINE or LINK.
        """
        names = classes.split() if classes else []
        attributes = dict(element.items())
        if attributes.get("itemtype") or attributes.get("typeof") or "vcard" in names or "h-card" in names:
            self.document.metadata_roots.append(element)
        appearance = self.styles.appearance(element, attributes)
        if appearance and appearance.is_unseen:
            self.pending_marks += CELL_EDGE * (kind == TABLE_CELL)
            return True
        if "cloaked_email" in names:
            text = f" {email_from_nested_spans(element)} "
        elif appearance:
            text = self.styled_text(element, appearance, levels_left)
        elif (
            kind == LINK or len(element) or not (email := email_from_attributes(element)) or "@" in (element.text or "")
        ):
            return False
        else:
            text = f" {email} "
        if kind > LINK:
            self.end_line(block, zone, depth, False)
        line, first_piece = len(self.lines), len(self.pieces)
        self.add(text or " ")
        if kind == LINK:
            self.add_link(element, zone, line, first_piece)
        elif kind > LINK:
            self.end_line(element, zone, depth + 1, kind == HEADING)
            self.shared_depth = min(self.shared_depth, depth)
        return True

    def styled_text(self, element: Element, appearance: Appearance, levels_left: int) -> str:
        """Returns an element's text with what CSS adds before and after it, reversed if CSS writes it backwards."""
        part = Document(self.document.url, self.document.base_url, element, self.styles)
        walker = _Walker(part, None, element)
        walker.visit(element, element.text, element, "main", 0, False, levels_left - 3)
        walker.end_line(element, "main", 0, False)
        text = appearance.before + " ".join([line.text for line in part.lines]) + appearance.after
        return reversed_text(text) if appearance.is_reversed else text

    def visit_zone(self, element: Element, zone: Zone, depth: int, levels_left: int) -> None:
        """Reads a header, menu or footer, unless the home page has one with the same text.

        In that case it adds 1 to `repeats`, the count of other pages, on each of those lines of the home page.
        """
        text = tostring(element, method="text", encoding="utf-8", with_tail=False)
        if self.home and (repeated := self.home.zone_lines.get(text)):
            for index in repeated:
                self.home.lines[index].repeats += 1
            return
        first = len(self.lines)
        children = children_to_read(element[:], zone, self.document)
        self.visit(children, element.text, element, zone, depth, False, levels_left)
        self.end_line(element, zone, depth, False)
        self.document.zone_lines[text] = range(first, len(self.lines))

    def visit_table(self, table: Element, zone: Zone, depth: int, levels_left: int) -> bool:
        """Reads a table of data in reading order. Returns False for a layout table, which is read like any block."""
        if next(table.iterdescendants("table", "form"), None) is not None:
            return False
        if not 0 < len(rows := _ROWS(table)) <= _MAX_TABLE_ROWS or _HAS_CONTENT_OUTSIDE_ROWS(table):
            return False
        self.visit(table.findall("caption"), None, table, zone, depth, False, levels_left)
        heading, shared_depth, first_link = self.heading, self.shared_depth, len(self.document.links)
        shown_rows = [row for row in rows if not self.is_hidden_row(row)]
        cells = [[self.read_cell(cell, zone, depth + 2, levels_left) for cell in row] for row in shown_rows]
        self.heading, self.shared_depth = heading, shared_depth
        self.add_boxes(boxes_in_reading_order(cells), depth)
        self.document.links[first_link:] = sorted(self.document.links[first_link:], key=lambda link: link.line)
        return True

    def is_hidden_row(self, row: Element) -> bool:
        """Tells whether CSS hides a table row so that no visitor can open it."""
        attributes = dict(row.items())
        appearance = attributes and self.styles.appearance(row, attributes)
        return bool(appearance and appearance.is_unseen)

    def read_cell(self, cell: Element, zone: Zone, depth: int, levels_left: int) -> Cell:
        """Reads a table cell, and returns its lines without leaving them in the document."""
        first_line, first_link, self.shared_depth = len(self.lines), len(self.document.links), depth
        self.visit([cell], None, cell, zone, depth, False, levels_left)
        if cell.tag == "th":
            self.bold_pieces = len(self.pieces)
        self.end_line(cell, zone, depth, False)
        return self.take_cell(cell, first_line, first_link)
