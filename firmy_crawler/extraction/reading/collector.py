"""Collects the pieces of text that the walk meets into lines, and the links that stand in them."""

from collections.abc import Iterable

from .cloaking import from_attributes, from_href
from .document import Document, Element, Line, Link, Zone
from .inline import join_pieces
from .tables import Box, Cell, Printed


def _span(given: str | None) -> int:
    return int(given) or 1 if given and given.isdecimal() and len(given) < 4 else 1


class Collector:
    """Builds a document's lines. `block`, `zone`, `depth` and `is_heading` describe the block around the text."""

    __slots__ = ("bold", "document", "edges", "heading", "lines", "pieces", "shared_depth")

    def __init__(self, document: Document) -> None:
        self.document, self.lines = document, document.lines
        self.pieces: list[str] = []  # of the line being read, with marks for the edges of elements between them
        self.edges = ""  # the marks and white space since the last piece; most are never needed, as the line ends first
        self.bold = 0  # how many pieces at the start of the line are bold
        self.heading = -1
        self.shared_depth: float = 0

    def add(self, text: str) -> None:
        if text.isspace():
            self.edges += " "
        else:
            self.pieces.append(self.edges + text if self.pieces else text)
            self.edges = ""

    def end_line(self, block: Element, zone: Zone, depth: int, is_heading: bool) -> None:
        if text := join_pieces(self.pieces):
            self.add_line(text, block, zone, depth, is_heading, self.bold == len(self.pieces))
        self.pieces.clear()
        self.bold = 0

    def add_line(self, text: str, block: Element, zone: Zone, depth: int, is_heading: bool, is_bold: bool) -> None:
        self.lines.append(Line(text, zone, block, is_heading, self.heading, self.shared_depth, is_bold))
        self.shared_depth = depth
        if is_heading:
            self.heading = len(self.lines) - 1

    def add_link(self, element: Element, zone: Zone, line: int, first_piece: int) -> None:
        own_line = line + (first_piece > 0)
        if line == len(self.lines) and len(self.pieces) == first_piece + 1:  # the usual link, with one piece of text
            text = self.pieces[-1].lstrip("\x01\x02\x03 ")
        elif own_line < len(self.lines):  # a link around blocks is known by the first of them
            text = self.lines[own_line].text
        else:
            own = self.pieces[first_piece if line == len(self.lines) else 0 :]
            text = join_pieces(own) if own else ""
        href = element.get("href", "").strip()
        if len(href) < 2 or href.startswith(("javascript:", "#")) or "email-protection" in href:
            href = f"mailto:{email}" if (email := from_attributes(element) or from_href(href)) else href
        self.document.links.append(Link(href, " ".join(text.split()), zone, line, element))

    def take_cell(self, cell: Element, first_line: int, first_link: int) -> Cell:
        """Removes a table cell's lines from the document, so that `add_boxes` can add them in reading order."""
        lines = [Printed(line) for line in self.lines[first_line:]]
        del self.lines[first_line:]
        for link in self.document.links[first_link:] if lines else ():
            lines[min(link.line - first_line, len(lines) - 1)].links.append(link)
        rows, columns = _span(cell.get("rowspan")), _span(cell.get("colspan"))
        return Cell(lines, "\n".join([printed.line.text for printed in lines]), rows, columns)

    def add_boxes(self, boxes: Iterable[Box], depth: int) -> None:
        for box in boxes:
            for index, printed in enumerate(box):
                line = printed.line
                self.shared_depth = max(line.shared_depth, depth + 1) if index else self.shared_depth
                while printed.links:
                    printed.links.pop().line = len(self.lines)
                self.add_line(line.text, line.block, line.zone, depth, line.is_heading, line.is_bold)
