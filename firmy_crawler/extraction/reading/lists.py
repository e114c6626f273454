"""Passes over menus and grids of products or articles, which are most of a CMS's page and hold no value."""

from collections.abc import Iterable, Iterator

from lxml.etree import tostring

from .cloaking import CLOAKING_ATTRIBUTES
from .document import Document, Element, Link, Zone

SHORTEST_MENU, _SHORTEST_GRID = 3, 8
_SAMPLE = 4  # entries of a grid that are read anyway, to tell what the site is about
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_SPACES = b" \t\r\n\xc2\xa0"
_PRICE = "0Kč".encode()
_CONTACT_LINKS = ("tel:", "mailto:", "callto:", "javascript:l", "javascript:De", "/cdn-cgi/")


def may_hold_a_value(element: Element) -> bool:
    """A quick test of the text, in lxml's C code. Of a product, only a contact counts, as its numbers are its own."""
    text = tostring(element, method="text", encoding="utf-8", with_tail=False).translate(_DIGITS_AS_ZERO, _SPACES)
    if b"@" in text or b"mail" in text:
        return True
    if b"0" not in text:
        return b"." in text and (b"r.o" in text or b".s." in text or b".cz" in text)
    return b"00000000" in text or not (_PRICE in text or b"0,-" in text)


def entries_to_read(parent: Element, zone: Zone, document: Document) -> Iterable[Element]:
    """The children that need reading. Of the others, only the links are noted."""
    count = len(parent)
    if zone == "footer" or count < (_SHORTEST_GRID if zone == "main" else SHORTEST_MENU):
        return parent
    usual = parent[count // 2]
    if usual.tag in ("li", "a") or (zone == "main" and usual.tag in ("div", "article") and usual.get("class")):
        return _entries(parent, usual, zone, document)
    return parent


def _entries(parent: Element, usual: Element, zone: Zone, document: Document) -> Iterator[Element]:
    tag, sample = usual.tag, _SAMPLE if zone == "main" else 0
    name = None if tag in ("li", "a") else usual.get("class", "").split()[:1]
    for entry in parent:
        if entry.tag == tag and (name is None or entry.get("class", "").split()[:1] == name):
            sample -= 1
            if (
                sample < 0
                and not (entry.tail or "").strip()
                and (links := _only_links(entry, zone, len(document.lines)))
            ):
                document.links += links
                continue
        yield entry


def _only_links(entry: Element, zone: Zone, line: int) -> list[Link]:
    """Empty if the entry has none, or more than links."""
    if may_hold_a_value(entry):
        return []
    links = []
    for link in entry.iter("a"):
        href = link.get("href", "").strip()
        if href.startswith(_CONTACT_LINKS) or not CLOAKING_ATTRIBUTES.isdisjoint(link.keys()):
            return []
        text = tostring(link, method="text", encoding="unicode", with_tail=False) if len(link) else link.text or ""
        links.append(Link(href, " ".join(text[:400].split()), zone, line, link))
    return links
