"""Measures every visible element of a page in one pass, so that lists can be compared without walking it again."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ....extraction.reading.document import Document, Element
from ....extraction.reading.walk import UNSEEN_TAGS
from ..elements import HEADINGS, pattern

FURNITURE, ASIDE = 0.1, 0.35  # how much a list counts in a menu or a footer, and in a side column or a slider
TAG_PROMINENCE = dict.fromkeys(["nav", "footer", "header", "menu", "dialog"], FURNITURE) | {"aside": ASIDE}
# An e-mail, a site, a phone, a postcode or a legal form.
CONTACT = re.compile(r"@\w|www\.|\d\d\d \d\d(?:\d \d\d\d| [A-ZČŘŠÚŽ])|r\. ?o\b| [az]\. ?s\.")
SHAPE_BITS = 1024
MAX_DEPTH = 200


@dataclass(slots=True, eq=False)
class Box:
    """An element with totals over all that is in it."""

    element: Element
    tag: str
    classes: tuple[str, ...]
    prominence: float  # by its own tag and names
    start: int  # how much of the page's text precedes it
    children: list["Box"]
    shape: int  # a bit for each kind of element in it
    length: int  # of its text
    pieces: int  # texts and images
    headings: int
    has_contacts: bool
    href: str | None  # of the first link
    parent: Element | None = None
    index: int = 0  # among its parent's children
    tail: int = 0  # the length of the loose text that follows it


def outline(document: Document) -> dict[Element, Box]:
    own_host = document.url.partition("//")[2].partition("/")[0].removeprefix("www.")
    boxes: dict[Element, Box] = {}
    _measure(document.root, "html", 0, 0, boxes, {}, own_host)
    return boxes


def _measure(
    element: Element,
    tag: str,
    start: int,
    depth: int,
    boxes: dict[Element, Box],
    kinds: dict[str, int],
    own_host: str,
) -> Box:
    """Most of recognition's time is spent here, so the totals are kept in local variables."""
    names = element.get("class"), element.get("id")
    classes, prominence = _read_names(*names) if names != (None, None) else ((), 1.0)
    kind = f"{tag}.{classes[0]}" if classes else tag
    shape = kinds.get(kind) or kinds.setdefault(kind, 1 << len(kinds) % SHAPE_BITS)
    length, pieces, contacts = _measure_text(element.text)
    headings, href = int(tag in HEADINGS), None
    children: list[Box] = []
    for node in element:
        tail, tail_pieces, tail_contacts = _measure_text(node.tail)
        name = node.tag
        if type(name) is str and name not in UNSEEN_TAGS and depth < MAX_DEPTH:
            child = _measure(node, name, start + length, depth + 1, boxes, kinds, own_host)
            child.parent, child.index, child.tail = element, len(children), tail
            children.append(child)
            shape |= child.shape
            length += child.length
            pieces += child.pieces
            headings += child.headings
            contacts = contacts or child.has_contacts
            href = href or child.href
        if tail:
            length, pieces, contacts = length + tail, pieces + tail_pieces, contacts or tail_contacts
    if tag == "a" and (target := element.get("href")) and not target.startswith(("#", "javascript")):
        href = target
        contacts = contacts or href.startswith(("mailto:", "tel:")) or (href[:4] == "http" and own_host not in href)
    pieces += tag == "img"
    prominence = TAG_PROMINENCE.get(tag, prominence)
    box = boxes[element] = Box(
        element, tag, classes, prominence, start, children, shape, length, pieces, headings, contacts, href
    )
    return box


def _measure_text(text: str | None) -> tuple[int, int, bool]:
    """Its length, whether it counts as a piece, and whether it holds a contact."""
    if not text or text.isspace():
        return 0, 0, False
    length = len(text := text.strip())
    return length, length > 1, length > 8 and CONTACT.search(text, 0, 120) is not None


@lru_cache(maxsize=4096)  # a page repeats its class names
def _read_names(classes: str | None, identifier: str | None) -> tuple[tuple[str, ...], float]:
    """The classes that an element may share with others of its kind, and the prominence that its names give it."""
    names = (re.sub(r"\d+", "", name) for name in (classes or "").split()[:12])
    shared = tuple(name for name in names if not pattern("markup", "variant").search(name.lower()))
    words = f"{classes or ''} {identifier or ''}".lower().strip()
    if pattern("markup", "furniture").search(words):
        return shared, FURNITURE
    return shared, ASIDE if pattern("markup", "aside").search(words) else 1
