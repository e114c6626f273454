"""Passes over menus and grids of products or articles, which are most of a CMS's page and hold no value."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from lxml.etree import tostring

from .cloaking import CLOAKING_ATTRIBUTES
from .document import Document, Element, Link, Zone

SHORTEST_MENU, _SHORTEST_GRID = 3, 8
_SAMPLE = 4  # entries of a grid that are read anyway, to tell what the site is about
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_SPACES = b" \t\r\n\xc2\xa0"
_PRICE = "0Kč".encode()
_POSTCODE = re.compile(rb"00000(?<!000000)(?!K\xc4)[A-Z\xc3-\xc5]")
_DATE_OR_COUNT = re.compile(rb"00?\.00?\.(?:0000)?(?![-0])|\(0{1,4}\)")
_CONTACT_LINKS = ("tel:", "mailto:", "callto:", "javascript:l", "javascript:De", "/cdn-cgi/")


def may_hold_a_value(element: Element) -> bool:
    return _sort_of(element) == "value"


def _sort_of(element: Element) -> Literal["value", "product", "words"]:
    """Classifies an element by its text. Beside a price, numbers describe the product, so only a contact counts."""
    text = tostring(element, method="text", encoding="utf-8", with_tail=False).translate(_DIGITS_AS_ZERO, _SPACES)
    if b"@" in text or b"mail" in text or b"00000000" in text:
        return "value"
    if b"0" in text:
        if _PRICE in text or b"0,-" in text:
            return "value" if _POSTCODE.search(text) else "product"
        if b"0" in _DATE_OR_COUNT.sub(b"", text):
            return "value"
    return "value" if b"." in text and (b"r.o" in text or b".s." in text or b".cz" in text) else "words"


def entries_to_read(parent: Element, zone: Zone, document: Document) -> Iterable[Element]:
    """Returns the children that need reading. The links of skipped menu entries are still added to the document."""
    count = len(parent)
    if document.root.tag != "html":  # a part was asked for, and is read whole
        return parent
    if zone == "footer" or count < (_SHORTEST_GRID if zone == "main" else SHORTEST_MENU):
        return parent
    usual = parent[count // 2]
    if usual.tag in ("li", "a", "label") or (zone == "main" and usual.tag in ("div", "article") and usual.get("class")):
        return _entries(parent, usual, zone, document)
    return parent


def _entries(parent: Element, usual: Element, zone: Zone, document: Document) -> Iterator[Element]:
    tag, sample = usual.tag, _SAMPLE if zone == "main" else 0
    name = None if tag in ("li", "a", "label") else usual.get("class", "").split()[:1]
    for entry in parent:
        if entry.tag == tag and (name is None or entry.get("class", "").split()[:1] == name):
            sample -= 1
            if sample < 0 and not (entry.tail or "").strip() and _pass_over(entry, zone, document):
                continue
        yield entry


def _pass_over(entry: Element, zone: Zone, document: Document) -> bool:
    """Skips an entry that is a link or a form's control and can hold no value. Returns False if it must be read."""
    sort = _sort_of(entry)
    if sort != "words":
        return sort == "product" and zone == "main" and next(entry.iter("a"), None) is not None
    links, line = [], len(document.lines)
    for link in entry.iter("a"):
        href = link.get("href", "").strip()
        if href.startswith(_CONTACT_LINKS) or (len(href) < 20 and not CLOAKING_ATTRIBUTES.isdisjoint(link.keys())):
            return False
        text = tostring(link, method="text", encoding="unicode", with_tail=False) if len(link) else link.text or ""
        links.append(Link(href, " ".join(text.split())[:200], zone, line, link))
    document.links += links
    return bool(links) or next(entry.iter("input"), None) is not None
