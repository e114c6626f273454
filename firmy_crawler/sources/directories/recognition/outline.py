"""Measures every visible element of a page in one pass, so that lists can be compared without walking it again.

An element's measurements are its box. Its shape is the set of tags and classes inside it. Its prominence is 1 unless
its tag, class or id marks it as navigation, a side column or a widget.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from ....extraction.reading.document import Document, Element
from ....extraction.reading.walk import UNSEEN_TAGS
from ..elements import CONTACT, FILE, HEADINGS, bare_host, pattern

# Prominence multiplies a list's score. It is 1 in the page's main content, and less in these three places.
NAVIGATION, SIDE_COLUMN, WIDGET = 0.1, 0.3, 0.5
TAG_PROMINENCE = dict.fromkeys(["nav", "footer", "header", "menu", "dialog"], NAVIGATION) | {"aside": SIDE_COLUMN}
# The parser leaves a page's content in its head where the `body` tag is left out.
UNMEASURED = UNSEEN_TAGS - {"head"} | {"noscript"}
WHOLE_PAGE = 0.7  # A class such as `has-sidebar` is ignored on an element with this share of the page's text.
LOGO_LENGTH = 16  # A linked logo counts as this many characters of text.
CONTACT_REACH = 120  # A contact is looked for in this many first characters of each text.
MOST_CLASSES = 12  # of one element
SHAPE_BITS = 1024
MAX_DEPTH = 200


@dataclass(slots=True, eq=False)
class Box:
    """An element, with totals over everything inside it."""

    element: Element
    tag: str
    classes: tuple[str, ...]
    prominence: float  # by its own tag, class and id
    start: int  # how much of the page's text precedes it
    children: list["Box"]
    shape: int  # the set of tags and classes in it, as the bits of an integer
    length: int  # of its text
    pieces: int  # the number of texts and images
    headings: int
    has_contacts: bool
    href: str | None  # of the first link
    order: int  # sorts boxes that do not contain each other into document order
    is_logo: bool  # a picture that stands for a company, and no text
    parent: Element | None = None
    index: int = 0  # among its parent's children
    tail: int = 0  # the length of the loose text that follows it

    @property
    def end(self) -> int:
        return self.start + self.length


EntryBoxes = list[Box]


def shape(entry: EntryBoxes) -> int:
    """Returns the set of tags and classes in an entry, as the bits of an integer."""
    bits = 0
    for box in entry:
        bits |= box.shape
    return bits


def jaccard(one: int, other: int) -> float:
    """Returns the Jaccard similarity of two sets, each held as the bits of an integer."""
    return (one & other).bit_count() / (one | other).bit_count()


def outline(document: Document, root: Element) -> dict[Element, Box]:
    """Returns a box for the root and for each visible element inside it."""
    boxes: dict[Element, Box] = {}
    _measure(root, str(root.tag), 0, 0, boxes, {}, bare_host(document.url))
    return boxes


def _measure(
    element: Element, tag: str, start: int, depth: int, boxes: dict[Element, Box], kinds: dict[str, int], own_host: str
) -> Box:
    """Adds boxes for the element and its descendants to `boxes`, and returns the element's own.

    `start` is the length of the text before it, and `kinds` gives each tag and class its bit in a shape. A link to a
    host other than `own_host`, the page's, counts as a contact.
    """
    names = element.get("class"), element.get("id")
    classes, prominence = _read_names(*names) if names != (None, None) else ((), 1.0)
    kind = f"{tag}.{classes[0]}" if classes else tag
    shape = kinds.get(kind) or kinds.setdefault(kind, 1 << len(kinds) % SHAPE_BITS)
    text = element.text
    length = len(text := text.strip()) if text else 0
    pieces, contacts = int(length > 1), _has_contact(text)
    headings, href, is_logo = int(tag in HEADINGS), None, False
    children: list[Box] = []
    for node in element:
        text, name = node.tail, node.tag
        tail = len(text := text.strip()) if text else 0
        if type(name) is str and name not in UNMEASURED and depth < MAX_DEPTH:
            child = _measure(node, name, start + length, depth + 1, boxes, kinds, own_host)
            child.parent, child.index, child.tail = element, len(children), tail
            children.append(child)
            shape |= child.shape
            length += child.length
            pieces += child.pieces
            headings += child.headings
            contacts = contacts or child.has_contacts
            href = href or child.href
            is_logo = is_logo or child.is_logo
        if tail:
            length, pieces, contacts = length + tail, pieces + (tail > 1), contacts or _has_contact(text)
    if tag == "a" and (target := element.get("href")) and not target.startswith(("#", "javascript")):
        href = target
        leaves_site = (
            href.startswith(("http", "//")) and own_host not in href and not pattern("hosts", "not_own").search(href)
        )
        contacts = contacts or leaves_site or href.startswith(("mailto:", "tel:"))
        if not length and not FILE.search(href) and (leaves_site or any(img.get("alt") for img in element.iter("img"))):
            length, pieces, is_logo = LOGO_LENGTH, 1, True
    elif tag == "img":
        pieces = 1
        alt = element.get("alt")
        if alt and pattern("markup", "logo").search(f"{element.get('src')} {names[0]} {alt}"):
            length, is_logo = LOGO_LENGTH, True
    is_logo = is_logo and length == LOGO_LENGTH
    prominence = TAG_PROMINENCE.get(tag, prominence)
    totals = shape, length, pieces, headings, contacts, href
    boxes[element] = Box(element, tag, classes, prominence, start, children, *totals, len(boxes), is_logo)
    return boxes[element]


def _has_contact(text: str | None) -> bool:
    return text is not None and CONTACT.search(text, 0, CONTACT_REACH) is not None


@lru_cache(maxsize=4096)  # a page repeats its class names
def _read_names(classes: str | None, identifier: str | None) -> tuple[tuple[str, ...], float]:
    """Returns the classes and the prominence of an element with these `class` and `id` attributes.

    Digits are removed from the classes, and those that vary between a list's entries, such as `odd`, are left out.
    """
    names = (re.sub(r"\d+", "", name) for name in (classes or "").split()[:MOST_CLASSES])
    shared = tuple(name for name in names if not pattern("markup", "variant").search(name.lower()))
    words = f"{classes or ''} {identifier or ''}".lower().strip()
    if pattern("markup", "navigation").search(words):
        return shared, NAVIGATION
    if pattern("markup", "side_column").search(words):
        return shared, SIDE_COLUMN
    return shared, WIDGET if pattern("markup", "widget").search(words) else 1
