"""Measures every visible element of a page in one pass, so that lists can be compared without walking it again."""

import re
from dataclasses import dataclass
from functools import lru_cache

from lxml.html import HtmlElement

from .markup import HEADINGS, UNSEEN_TAGS, Tree, pattern

FURNITURE, ASIDE = 0.1, 0.35  # how much a list counts in a menu or a footer, and in a side column or a slider
TAG_PROMINENCE = dict.fromkeys(["nav", "footer", "header", "menu", "dialog"], FURNITURE) | {"aside": ASIDE}
CONTACT = re.compile(r"\w@\w|www\.|\d{3} \d{3} \d{3}|\b\d{3} \d\d [A-ZČŘŠÚŽ]")
SHAPE_BITS = 1024
MAX_DEPTH = 200


@dataclass(slots=True, eq=False)
class Box:
    """An element with totals over all that is in it."""

    element: HtmlElement
    tag: str
    classes: tuple[str, ...]
    prominence: float  # by its own tag and names
    start: int  # how much of the page's text precedes it
    children: list["Box"]
    shape: int  # a bit for each kind of element in it
    index: int = 0  # among its parent's children
    parent: "Box | None" = None
    length: int = 0
    tail: int = 0  # the length of the loose text that follows it
    linked: int = 0  # the length of the text in links
    pieces: int = 0  # texts and images
    headings: int = 0
    contacts: int = 0
    href: str | None = None  # of the first link


def outline(tree: Tree) -> dict[HtmlElement, Box]:
    """In document order, so the root comes first."""
    boxes: dict[HtmlElement, Box] = {}
    kinds: dict[tuple[str, tuple[str, ...]], int] = {}
    own_host = tree.url.partition("//")[2].partition("/")[0].removeprefix("www.")
    offset = 0

    def add_text(box: Box, text: str | None) -> int:
        nonlocal offset
        if not text or not (text := text.strip()):
            return 0
        offset += len(text)
        box.pieces += len(text) > 1
        box.contacts += len(text) > 8 and CONTACT.search(text, 0, 200) is not None
        return len(text)

    def measure(element: HtmlElement, tag: str, depth: int) -> Box:
        classes, prominence = _read_names(element.get("class"), element.get("id"))
        shape = 1 << kinds.setdefault((tag, classes[:1]), len(kinds) % SHAPE_BITS)
        box = boxes[element] = Box(element, tag, classes, TAG_PROMINENCE.get(tag, prominence), offset, [], shape)
        add_text(box, element.text)
        for node in element:
            name = node.tag
            if isinstance(name, str) and name not in UNSEEN_TAGS and depth < MAX_DEPTH:
                child = measure(node, name, depth + 1)
                child.parent, child.index = box, len(box.children)
                box.children.append(child)
                box.shape |= child.shape
                box.linked += child.linked
                box.pieces += child.pieces
                box.headings += child.headings
                box.contacts += child.contacts
                box.href = box.href or child.href
                child.tail = add_text(box, node.tail)
            else:
                add_text(box, node.tail)
        box.length = offset - box.start
        if tag == "a" and (href := element.get("href")) and not href.startswith(("#", "javascript")):
            box.href, box.linked = href, box.length
            box.contacts += href.startswith(("mailto:", "tel:")) or (href[:4] == "http" and own_host not in href)
        box.pieces += tag == "img"
        box.headings += tag in HEADINGS
        return box

    measure(tree.root, "html", 0)
    return boxes


@lru_cache(maxsize=4096)  # a page repeats its class names
def _read_names(classes: str | None, identifier: str | None) -> tuple[tuple[str, ...], float]:
    """The classes that an element may share with others of its kind, and the prominence that its names give it."""
    names = (re.sub(r"\d+", "", name) for name in (classes or "").split()[:12])
    shared = tuple(name for name in names if not pattern("markup", "variant").search(name.lower()))
    words = f"{classes or ''} {identifier or ''}".lower().strip()
    if pattern("markup", "furniture").search(words):
        return shared, FURNITURE
    return shared, ASIDE if pattern("markup", "aside").search(words) else 1
