"""Joins the pieces of text that the walk meets into lines, and works out what icons, images and scripts show.

The walk is the one pass over the element tree, in `walk.py`. A piece is the text of one text node. An edge mark is a
control character that stands between pieces where an inline element, a link or a cell starts or ends. A zone is the
header, a menu, the main part or the footer, and `depth` counts the blocks around a text. A box is a group of lines that
belong together on the screen; a line's `shared_depth` is higher the closer it belongs to the line above.
"""

import re
from collections.abc import Iterable

from .cloaking import email_from_attributes, email_from_href, email_from_script
from .document import CELL, SEAM, Document, Line, Link
from .elements import Element, Zone
from .tables import Box, Cell, LinkedLine

# The walk leaves these marks where an inline element, a link or a table cell starts or ends. A link's mark begins with
# the inline one, because a pattern with a fixed first character is found several times faster.
INLINE_EDGE, LINK_EDGE, CELL_EDGE = "\x01", "\x01\x02", "\x03"

_INVISIBLE_SPACES = "\u200b\ufeff "  # page builders fill empty paragraphs with these
_EDGE_MARKS = re.compile("\x01[\x01\x02 ]*")
# Styles often set inline elements apart, so a lower-case word after one of these starts anew.
_WHOLE_WORD = re.compile(r"(?:mail\w?|adresa|kontakt|web|nám|napište|pište|\.(?:cz|com|eu|sk|net|org|info))$", re.I)
_ICON_FONT = re.compile(r"material-(?:icons|symbols)|google-symbols")
_AT_IMAGE_NAME = re.compile(
    r"zavin[aá][cč]|(?:^|[/_ #-])(?:at|at[_-]?sign)(?:\.(?:gif|png|jpg|svg)|$| )|^\W?@\W?$|alternate_email", re.I
)
_DOT_IMAGE_NAME = re.compile(r"te[cč]ka|(?:^|[/_ -])(?:dot|circle|point)\b|^\.$", re.I)
_DOMAIN_START = re.compile(r" ?(?!www\.)[\w-]++(?:(?:\.[\w-]++)++(?!@)| ?$)")
_REST_AFTER_A_DOT = re.compile(r"(?:cz|com|eu|sk|net|org|info|example)\b|[\w-]+(?:@|$)")
_REST_OF_A_MAILBOX = re.compile(r"[0-9]{1,4}@")
_WHOLE_ADDRESS = re.compile(r"(?:e-?mail:? )?[\w.-]+@[\w.-]+\.(?!png|jpe?g|gif|svg|webp)[a-z]+", re.I)
_TWO_LONG_WORDS = re.compile(r"(?<=[^\W\d]{4})[\x01\x02]+[^\W\d]\w{4,}+(?!\S{0,64}@|\.\w)")


class Collector:
    """Builds a document's lines. `block`, `zone`, `depth` and `is_heading` describe the block around the text."""

    def __init__(self, document: Document) -> None:
        """Starts with an empty line. Finished lines and links are appended to `document`."""
        self.document, self.lines = document, document.lines
        self.pieces: list[str] = []  # of the line being read, with marks for the edges of elements between them
        self.pending_marks = ""  # the edge marks and white space since the last piece
        self.bold_pieces = 0  # how many pieces at the start of the line are bold
        self.heading = -1  # the index of the last heading
        self.shared_depth: float = 0  # what the next line will have as its `shared_depth`

    def add(self, text: str) -> None:
        """Adds a piece of text to the current line."""
        if text.isspace():
            self.pending_marks += " "
        else:
            self.pieces.append(self.pending_marks + text if self.pieces else text)
            self.pending_marks = ""

    def end_line(self, block: Element, zone: Zone, depth: int, is_heading: bool) -> None:
        """Turns the pieces collected so far into a line that stands in `block`, and starts a new line."""
        if text := _join_pieces(self.pieces):
            self.add_line(text, block, zone, depth, is_heading, self.bold_pieces == len(self.pieces))
        self.pieces.clear()
        self.bold_pieces = 0

    def add_line(self, text: str, block: Element, zone: Zone, depth: int, is_heading: bool, is_bold: bool) -> None:
        """Appends a finished line to the document, and notes it if it is a heading."""
        self.lines.append(Line(text, zone, block, is_heading, self.heading, self.shared_depth, is_bold))
        self.shared_depth = depth
        if is_heading:
            self.heading = len(self.lines) - 1

    def add_empty_line(self, depth: int) -> None:
        """Records that an empty line separates the next line from the last one, in a block at this depth.

        No line is added. The next line's `shared_depth` is lowered to at most `depth` - 0.5 instead.
        """
        self.shared_depth = min(self.shared_depth, depth - 0.5)

    def add_link(self, element: Element, zone: Zone, line: int, first_piece: int) -> None:
        """Adds a link element to the document's links, once its text has been collected.

        That text began in the line with the index `line`, at the piece with the index `first_piece`.
        """
        own_line = line + (first_piece > 0)
        if line == len(self.lines) and len(self.pieces) == first_piece + 1:  # the usual link, with one piece of text
            text = self.pieces[-1].lstrip("\x01\x02\x03 ")
        elif own_line < len(self.lines):  # a link around several blocks takes the first one's text
            text = self.lines[own_line].text
        else:
            own = self.pieces[first_piece if line == len(self.lines) else 0 :]
            text = _join_pieces(own) if own else ""
        href = element.get("href", "").strip()
        if len(href) < 2 or href.startswith(("javascript:", "#")) or "email-protection" in href:
            href = f"mailto:{email}" if (email := email_from_attributes(element) or email_from_href(href)) else href
        self.document.links.append(Link(href, " ".join(text.split()), zone, line, element))

    def take_cell(self, cell: Element, first_line: int, first_link: int) -> Cell:
        """Removes a table cell's lines from the document and returns them, for `add_boxes` to add in reading order.

        The cell's lines and links are those from the indexes `first_line` and `first_link` on.
        """
        lines = [LinkedLine(line) for line in self.lines[first_line:]]
        del self.lines[first_line:]
        for link in self.document.links[first_link:] if lines else ():
            lines[min(link.line - first_line, len(lines) - 1)].links.append(link)
        rows, columns = _cell_span(cell.get("rowspan")), _cell_span(cell.get("colspan"))
        return Cell(lines, "\n".join([linked.line.text for linked in lines]), rows, columns)

    def add_boxes(self, boxes: Iterable[Box], depth: int) -> None:
        """Adds the lines of a table, grouped into boxes, to the document. `depth` is the table's own depth.

        Each line's `shared_depth` is set so that it is closer to its own box than to the next.
        """
        for box in boxes:
            for index, linked in enumerate(box):
                line = linked.line
                self.shared_depth = max(line.shared_depth, depth + 1) if index else self.shared_depth
                while linked.links:
                    linked.links.pop().line = len(self.lines)
                self.add_line(line.text, line.block, line.zone, depth, line.is_heading, line.is_bold)


def shown_text(element: Element, tag: object, classes: str | None, text: str | None) -> str | None:
    """Returns what a visitor sees of an element that has no children, or None if there is nothing to read.

    That is its text, or what a script, an image or an icon stands for: an e-mail address, its @ or dot, or "fax".
    `tag`, `classes` and `text` are passed to save reading them from the element again; the last two may be None.
    """
    if text:
        if classes:
            if ("-icons" in classes or "-symbols" in classes) and _ICON_FONT.search(classes):
                return "fax" if text == "fax" else _email_symbol(text, _text_after(element))
            if "-fmail-" in classes:  # a WordPress plug-in's decoy
                return None
        if tag == "sup" and text in ("00", "15", "30", "45"):
            return f":{text}"
        return None if "spambot" in text else text  # Joomla's notice in place of an address
    if tag == "script":
        email = email_from_script(script) if (script := element.text) else ""
        return f" {email} " if email and not element.get("type", "").endswith("json") else None
    if tag == "img" and "@" in (alt := element.get("alt", "")) and _WHOLE_ADDRESS.fullmatch(alt):
        return f" {alt} "
    if classes and "fax" in classes:
        return "fax"
    if not (after := _text_after(element)):
        return None
    if tag == "img":
        return _email_symbol(alt, after) or _email_symbol(element.get("src", "")[-24:], after)
    name = classes or element.get("class", "")
    if tag == "svg" and len(element):
        name += f" {' '.join(element[0].values())[:40]}"
    return _email_symbol(name, after)


def single_spaced(text: str) -> str:
    """Returns the text with one space for each run of white space, and with none at its ends."""
    text = text.strip()
    # Testing for stray white space is much faster than rebuilding the text.
    return " ".join(text.split()).strip(_INVISIBLE_SPACES) if "  " in text or not text.isprintable() else text


def reversed_text(text: str) -> str:
    """Returns the text reversed, which is how a visitor reads it where CSS writes it from right to left.

    Brackets are swapped if reversing leaves a closing one first, since only some authors mirror them.
    """
    text = text.replace(SEAM, "" if "@" in text else " ")[::-1]
    return text.translate(str.maketrans("()[]", ")(][")) if re.match(r"[^(\[]*[)\]]", text) else text


def _text_after(element: Element) -> str:
    """Returns the text that directly follows an element, or "" if there is only white space."""
    if (after := element.tail) is None and (following := element.getnext()) is not None:
        after = following.text
    return after if after and not after.isspace() else ""


def _email_symbol(image_name: str, after: str) -> str | None:
    """Returns "@" or "." if an image or an icon stands for that sign in an e-mail address, and otherwise None.

    `image_name` is its alt text, file name, class or icon name, and `after` is the text that follows it.
    """
    if _DOMAIN_START.match(after) and _AT_IMAGE_NAME.search(image_name):
        return "@"
    is_dot = after[:1].islower() and _REST_AFTER_A_DOT.match(after) and _DOT_IMAGE_NAME.search(image_name)
    return "." if is_dot else None


def _join_pieces(pieces: list[str]) -> str:
    """Joins pieces into the text of a line, with single spaces and with each edge mark made a separator or dropped."""
    text = single_spaced("".join(pieces))
    if CELL_EDGE in text:
        return CELL.join([_resolve_marks(cell) for cell in text.split(CELL_EDGE)]).strip(CELL)
    return _resolve_marks(text) if INLINE_EDGE in text else text


def _resolve_marks(text: str) -> str:
    """Replaces each run of edge marks by a separator, or by nothing where it falls inside a word."""
    text = text.strip(" \x01\x02")
    if INLINE_EDGE in text:
        return _EDGE_MARKS.sub(_separator_for, text.replace(" \x01", "\x01 "))
    return text


def _separator_for(marks: re.Match[str]) -> str:
    """Returns what replaces a run of edge marks: "" inside a word, or else SEAM, a space that marks a tag's edge."""
    text, start = marks.string, marks.start()
    left, right = text[start - 1], text[marks.end()]
    if " " in marks[0]:
        return SEAM
    if right in ".,;:)@" or left in "(@":  # no space is put between punctuation and its word
        return ""
    if LINK_EDGE in marks[0]:
        return SEAM
    if right.islower() and (left.isalpha() or left in ".-_"):  # as a rule, a word or an address with a styled part
        is_in_a_domain = "@" in text[max(0, start - 20) : start].rpartition(" ")[2].rpartition(".")[2]
        is_apart = _WHOLE_WORD.search(text[max(0, start - 8) : start]) or _TWO_LONG_WORDS.match(text, start)
        return SEAM if is_apart and not is_in_a_domain else ""
    if _REST_OF_A_MAILBOX.match(text, marks.end()) and left.isdigit():
        return ""
    is_in_a_time = left == ":" and right.isdigit() and text[start - 2].isdigit()
    return "" if is_in_a_time or right in "-/" or left in "-/+" else SEAM


def _cell_span(given: str | None) -> int:
    """Returns the number in a rowspan or colspan attribute, or 1 if it is missing or not valid."""
    return int(given) or 1 if given and given.isdecimal() and len(given) < 4 else 1
