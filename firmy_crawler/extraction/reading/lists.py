"""Skips the entries of menus and of product or article grids, which are most of a CMS's page and hold no value.

A value is a company detail, such as a phone or an IČO. A zone is the header, a menu, the main part or the footer.
"""

from collections.abc import Iterable, Iterator

from lxml.etree import tostring

from .cloaking import CLOAKING_ATTRIBUTES
from .document import Document, Link
from .elements import Element, Zone, content_kind

MIN_MENU_ENTRIES = 3
_MIN_GRID_ENTRIES = 8
_GRID_SAMPLE = 4  # entries of a grid that are read anyway, to tell what the site is about
_ENTRY_TAGS = ("li", "a", "label")
_CONTACT_LINKS = ("tel:", "mailto:", "callto:", "javascript:l", "javascript:De", "/cdn-cgi/")


def children_to_read(children: list[Element], zone: Zone, document: Document) -> Iterable[Element]:
    """Returns an element's children without the entries of a menu or a grid that hold no value.

    The links of the menu entries that are left out are still added to the document.
    """
    if zone == "footer" or len(children) < (_MIN_GRID_ENTRIES if zone == "main" else MIN_MENU_ENTRIES):
        return children
    if document.root.tag != "html":  # a caller that asks for a part of a page wants all of it
        return children
    typical = children[len(children) // 2]
    if typical.tag in _ENTRY_TAGS or (zone == "main" and typical.tag in ("div", "article") and typical.get("class")):
        return _unskipped_children(children, typical, zone, document)
    return children


def _unskipped_children(children: list[Element], typical: Element, zone: Zone, document: Document) -> Iterator[Element]:
    """Yields the children, leaving out those that are built like the `typical` entry and hold no value."""
    tag, sample_left = typical.tag, _GRID_SAMPLE if zone == "main" else 0
    first_class = None if tag in _ENTRY_TAGS else typical.get("class", "").split()[:1]
    for entry in children:
        if entry.tag == tag and (first_class is None or entry.get("class", "").split()[:1] == first_class):
            sample_left -= 1
            if sample_left < 0 and not (entry.tail or "").strip() and _skip_entry(entry, zone, document):
                continue
        yield entry


def _skip_entry(entry: Element, zone: Zone, document: Document) -> bool:
    """Tells whether an entry can be skipped: a product with a link, a form's control or a menu entry.

    The links of a skipped menu entry are added to the document.
    """
    kind = content_kind(entry)
    if kind != "words":
        return kind == "product" and zone == "main" and next(entry.iter("a"), None) is not None
    links, line = [], len(document.lines)
    for link in entry.iter("a"):
        href = link.get("href", "").strip()
        if href.startswith(_CONTACT_LINKS) or (len(href) < 20 and not CLOAKING_ATTRIBUTES.isdisjoint(link.keys())):
            return False
        text = tostring(link, method="text", encoding="unicode", with_tail=False) if len(link) else link.text or ""
        links.append(Link(href, " ".join(text.split())[:200], zone, line, link))
    document.links += links
    return bool(links) or next(entry.iter("input"), None) is not None
