"""Classifies single HTML elements: which zone of the page one starts, and whether its text may hold a value.

A zone is the header, a menu, the main part or the footer. A value is a company detail, such as a phone or an IČO.
"""

import re
from typing import Literal

from lxml import etree

Element = etree._Element
Zone = Literal["header", "nav", "main", "footer"]

_ZONE_BY_TAG: dict[object, Zone] = {"header": "header", "nav": "nav", "footer": "footer"}
_ZONE_IN_NAME = re.compile(
    r" (?:(?:site|page|main|top|global|l|c|s|elementor-location)[-_]{0,2})?"
    r"(?:(?P<footer>foot|patick|pata\b|zapati|copyright)|(?P<header>header|hlavick|masthead)|(?P<nav>nav|menu\b))"
)

# The patterns below match UTF-8 bytes from which white space is removed, and in which every digit is 0.
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_SPACES = b" \t\r\n\xc2\xa0"
_PRICE = "0Kč".encode()
_POSTCODE = re.compile(rb"00000(?<!000000)(?!K\xc4)[A-Z\xc3-\xc5]")
_DATE_OR_COUNT = re.compile(rb"00?\.00?\.(?:0000)?(?![-0])|\(0{1,4}\)")


def zone_from_tag(element: Element, outer_zone: Zone) -> Zone:
    """Returns the zone that a header, nav or footer element starts. `outer_zone` is the zone around the element.

    An element inside an article, a quote, a list item or a figure is not the page's own, so it stays in `outer_zone`.
    """
    parent = element.getparent()
    is_inside_a_card = parent is not None and parent.tag in ("article", "blockquote", "li", "figure")
    return outer_zone if is_inside_a_card else _ZONE_BY_TAG[element.tag]


def zone_from_name(id_or_classes: str) -> Zone | None:
    """Returns the zone that an id or a list of classes names, such as the footer for "site-footer"."""
    match = _ZONE_IN_NAME.search(f" {id_or_classes[:300].lower()}")
    return match and _ZONE_BY_TAG[match.lastgroup]


def content_kind(element: Element) -> Literal["value", "product", "words"]:
    """Returns "value" if an element's text may hold a value, "product" if it has a price, and otherwise "words".

    The test is quick and rough. Beside a price, only an e-mail address, a phone or a postcode counts as a value.
    """
    text = etree.tostring(element, method="text", encoding="utf-8", with_tail=False).translate(_DIGITS_AS_ZERO, _SPACES)
    if b"@" in text or b"mail" in text or b"00000000" in text:
        return "value"
    if b"0" in text:
        if _PRICE in text or b"0,-" in text:
            return "value" if _POSTCODE.search(text) else "product"
        if b"0" in _DATE_OR_COUNT.sub(b"", text):
            return "value"
    has_legal_form_or_domain = b"." in text and (b"r.o" in text or b".s." in text or b".cz" in text)
    return "value" if has_legal_form_or_domain else "words"
