"""Collects the pieces of text that the walk meets into lines, and the links that stand in them."""

import re
from collections.abc import Iterable

from .cloaking import from_attributes, from_href, from_script
from .document import CELL, SEAM, Document, Element, Line, Link, Zone
from .tables import Box, Cell, Printed

# What inline elements show, and how their pieces join into a line.


# Marks that the walk leaves between pieces of text.
EDGE, LINK_EDGE, CELL_EDGE = "\x01", "\x02", "\x03"

UNSEEN_EDGES = "\u200b\ufeff "  # builders fill empty paragraphs with these
_MARKS = re.compile("[\x01\x02][\x01\x02 ]*")
# Styles often set inline elements apart, so a lower-case word after one of these starts anew.
_WHOLE_WORD = re.compile(r"(?:mail\w?|adresa|kontakt|web|nám|napište|pište|\.(?:cz|com|eu|sk|net|org|info))$", re.I)
_ICON_FONT = re.compile(r"material-(?:icons|symbols)|google-symbols")
_AT_PICTURE = re.compile(
    r"zavin[aá][cč]|(?:^|[/_ #-])(?:at|at[_-]?sign)(?:\.(?:gif|png|jpg|svg)|$| )|^\W?@\W?$|alternate_email", re.I
)
_DOT_PICTURE = re.compile(r"te[cč]ka|(?:^|[/_ -])(?:dot|circle|point)\b|^\.$", re.I)
_BEFORE_A_DOMAIN = re.compile(r" ?(?!www\.)[\w-]++(?:(?:\.[\w-]++)++(?!@)| ?$)")
_BEFORE_AN_ENDING = re.compile(r"(?:cz|com|eu|sk|net|org|info|example)\b|[\w-]+(?:@|$)")
_REST_OF_A_MAILBOX = re.compile(r"[0-9]{1,4}@")
_WHOLE_ADDRESS = re.compile(r"(?:e-?mail:? )?[\w.-]+@[\w.-]+\.(?!png|jpe?g|gif|svg|webp)[a-z]+", re.I)
_TWO_WORDS = re.compile(r"(?<=[^\W\d]{4})[\x01\x02]+[^\W\d]\w{4,}+(?!\S{0,64}@|\.\w)")


def shown_instead(element: Element, tag: object, classes: str | None, text: str | None) -> str | None:
    """What a visitor sees of an element with no children: its text, or what a script, a picture or an icon shows."""
    if text:
        if classes:
            if ("-icons" in classes or "-symbols" in classes) and _ICON_FONT.search(classes):
                return "fax" if text == "fax" else _sign(element, text)
            if "-fmail-" in classes:  # a WordPress plug-in's decoy
                return None
        if tag == "sup" and text in ("00", "15", "30", "45"):
            return f":{text}"
        return None if "spambot" in text else text  # Joomla's notice in place of an address
    if tag == "script":
        email = from_script(script) if (script := element.text) else ""
        return f" {email} " if email and not element.get("type", "").endswith("json") else None
    if tag == "img":
        if "@" in (alt := element.get("alt", "")) and _WHOLE_ADDRESS.fullmatch(alt):
            return f" {alt} "
        return _sign(element, alt) or _sign(element, element.get("src", "")[-24:])
    if tag == "svg" and len(element):
        return _sign(element, f"{element.get('class', '')} {' '.join(element[0].values())[:40]}")
    if classes and "fax" in classes:
        return "fax"
    return _sign(element, classes or element.get("class", ""))


def _sign(element: Element, name: str) -> str | None:
    """The @ or the dot that a picture stands for. The same picture may be a mere label before a whole address."""
    if (after := element.tail) is None:
        following = element.getnext()
        after = None if following is None else following.text
    if not after or not name or after.isspace():
        return None
    if _BEFORE_A_DOMAIN.match(after) and _AT_PICTURE.search(name):
        return "@"
    return "." if after[0].islower() and _BEFORE_AN_ENDING.match(after) and _DOT_PICTURE.search(name) else None


def turned_round(text: str) -> str:
    """Text that styles write from right to left. Its author may or may not have mirrored the brackets."""
    text = text.replace(SEAM, "" if "@" in text else " ")[::-1]
    return text.translate(str.maketrans("()[]", ")(][")) if re.match(r"[^(\[]*[)\]]", text) else text


def join_pieces(pieces: list[str]) -> str:
    text = "".join(pieces).strip()
    # Testing for stray white space is much faster than rebuilding the text.
    if "  " in text or not text.isprintable():
        text = " ".join(text.split()).strip(UNSEEN_EDGES)
    if CELL_EDGE in text:
        return CELL.join([_close_seams(cell) for cell in text.split(CELL_EDGE)]).strip(CELL)
    return _close_seams(text) if EDGE in text or LINK_EDGE in text else text


def _close_seams(text: str) -> str:
    text = text.strip(" \x01\x02")
    if EDGE in text or LINK_EDGE in text:
        return _MARKS.sub(_seam, text.replace(" \x01", "\x01 ").replace(" \x02", "\x02 "))
    return text


def _seam(marks: re.Match[str]) -> str:
    """Decides whether the text on the two sides of an element's edge is one word or two."""
    text, start = marks.string, marks.start()
    left, right = text[start - 1], text[marks.end()]
    if " " in marks[0]:
        return SEAM
    if right in ".,;:)@" or left in "(@":
        return ""
    if LINK_EDGE in marks[0]:
        return SEAM
    if right.islower() and (left.isalpha() or left in ".-_"):
        is_in_a_domain = "@" in text[max(0, start - 20) : start].rpartition(" ")[2].rpartition(".")[2]
        is_apart = _WHOLE_WORD.search(text[max(0, start - 8) : start]) or _TWO_WORDS.match(text, start)
        return SEAM if is_apart and not is_in_a_domain else ""
    if _REST_OF_A_MAILBOX.match(text, marks.end()) and left.isdigit():
        return ""
    if (left == ":" and right.isdigit() and text[start - 2].isdigit()) or right in "-/" or left in "-/+":
        return ""
    return SEAM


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
