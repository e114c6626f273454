"""Measures every visible element of a page in one pass, so that lists can be compared without walking it again."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ....extraction.reading.document import Document, Element
from ....extraction.reading.walk import UNSEEN_TAGS
from ....text import squeeze
from ..elements import HEADINGS, bare_host, pattern
from ..wording import CONTACT, FILE

# How much a list counts in a menu or a footer, in a side column, and in a slider or another widget.
FURNITURE, SIDE_COLUMN, WIDGET = 0.1, 0.3, 0.5
TAG_PROMINENCE = dict.fromkeys(["nav", "footer", "header", "menu", "dialog"], FURNITURE) | {"aside": SIDE_COLUMN}
# The parser leaves a page's content in its head where the `body` tag is left out.
UNMEASURED = UNSEEN_TAGS - {"head"} | {"noscript"}
WHOLE_PAGE = 0.7  # of its text; a class such as `has-sidebar` on that much says nothing about a list in it
LOGO_LENGTH = 16  # as much text as a linked logo stands for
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
    order: int  # in the page
    is_logo: bool  # a picture that stands for a company, and no text
    parent: Element | None = None
    index: int = 0  # among its parent's children
    tail: int = 0  # the length of the loose text that follows it


def outline(document: Document, root: Element) -> dict[Element, Box]:
    own_host = bare_host(document.url)
    boxes: dict[Element, Box] = {}
    _measure(root, str(root.tag), 0, 0, boxes, {}, own_host)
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
    text = element.text
    length = len(text := text.strip()) if text else 0
    pieces, contacts = int(length > 1), length > 8 and _has_contact(text)
    headings, href, is_logo = int(tag in HEADINGS), None, False
    children: list[Box] = []
    is_menu = (tag == "nav" or (prominence == FURNITURE and tag == "ul")) and _is_bare(element)
    if is_menu:  # often half of a page's elements, and never its list
        length = len(squeeze("".join(element.itertext())))
    for node in element if len(element) and not is_menu else ():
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
            length, pieces, contacts = length + tail, pieces + (tail > 1), contacts or (tail > 8 and _has_contact(text))
    if tag == "a" and (target := element.get("href")) and not target.startswith(("#", "javascript")):
        href = target
        leaves = (
            href.startswith(("http", "//")) and own_host not in href and not pattern("hosts", "not_own").search(href)
        )
        contacts = contacts or leaves or href.startswith(("mailto:", "tel:"))
        if not length and not FILE.search(href) and _shows_logo(element, leaves):
            length, pieces, is_logo = LOGO_LENGTH, 1, True
    elif tag == "img":
        pieces = 1
        if element.get("alt") and pattern("markup", "logo").search(
            f"{element.get('src')} {names[0]} {element.get('alt')}"
        ):
            length, is_logo = LOGO_LENGTH, True
    is_logo = is_logo and length == LOGO_LENGTH
    prominence = TAG_PROMINENCE.get(tag, prominence)
    box = boxes[element] = Box(
        element,
        tag,
        classes,
        prominence,
        start,
        children,
        shape,
        length,
        pieces,
        headings,
        contacts,
        href,
        len(boxes),
        is_logo,
    )
    return box


def _is_bare(menu: Element) -> bool:
    return next(menu.iter("main", "table", "address", "p", *HEADINGS), None) is None


def _shows_logo(link: Element, leaves_site: bool) -> bool:
    picture = next(link.iter("img", "svg"), None)
    if picture is None:
        return leaves_site and bool(link.get("title") or link.get("aria-label"))
    return leaves_site or bool(picture.get("alt"))


def _has_contact(text: str | None) -> bool:
    return CONTACT.search(text or "", 0, 120) is not None


@lru_cache(maxsize=4096)  # a page repeats its class names
def _read_names(classes: str | None, identifier: str | None) -> tuple[tuple[str, ...], float]:
    """The classes that an element may share with others of its kind, and the prominence that its names give it."""
    names = (re.sub(r"\d+", "", name) for name in (classes or "").split()[:12])
    shared = tuple(name for name in names if not pattern("markup", "variant").search(name.lower()))
    words = f"{classes or ''} {identifier or ''}".lower().strip()
    if pattern("markup", "furniture").search(words):
        return shared, FURNITURE
    if pattern("markup", "side_column").search(words):
        return shared, SIDE_COLUMN
    return shared, WIDGET if pattern("markup", "widget").search(words) else 1
