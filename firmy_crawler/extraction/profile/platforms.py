"""Recognises the platform that a site is built on."""

import re

from lxml import etree

from ...vocabulary import vocabulary
from ..reading.document import Document

_PLATFORMS = vocabulary("platforms", __package__)
_SIGNED = ("generator", "web_author", "application-name")
_VENDOR = re.compile(r"s\.r\.o|\.c(?:z|om)\b", re.IGNORECASE)  # as an author, unlike a person
_LAST_LINKS = 15  # where a credit stands


def platform_of(home: Document) -> tuple[str, str] | None:
    """Its name, and the words that show it. Text and pictures do not count, as they may be about any platform."""
    signs, assets = _traces(home.root)
    for name, platform in _PLATFORMS.items():
        for kind, text in (("signs", signs), ("assets", assets)):
            if mark := next((mark for mark in platform.get(kind, ()) if mark in text), None):
                return name, mark
    credits = " ".join([link.href for link in home.links[-_LAST_LINKS:]]).replace("//www.", "//")
    for name, platform in _PLATFORMS.items():
        if (host := platform.get("credit")) and f"//{host}" in credits:
            return name, host
    return None


def only_sells(platform: str) -> bool:
    return bool(_PLATFORMS[platform].get("shop"))


def _traces(root: etree._Element) -> tuple[str, str]:
    signs, assets = [root.get("class", "")], []
    for element in root.iter("meta", "link", "script", "body"):
        if element.tag == "body":
            signs.append(element.get("class", ""))
        elif element.tag != "meta":
            assets.append(element.get("href") or element.get("src", ""))
        else:
            name, content = element.get("name", "").lower(), element.get("content", "")
            if name in _SIGNED or (name == "author" and _VENDOR.search(content)):
                signs.append(content)
    return " ".join(signs).lower(), " ".join(assets).lower()
