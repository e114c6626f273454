"""Recognises the platform that a site is built on."""

import re

from ...vocabulary import vocabulary
from ..reading.document import Document

_PLATFORMS = vocabulary("platforms", __package__)
# A credit may also be a mere link, so all other traces come before it.
_MARKS = [
    *(
        (name, kind, mark)
        for name, its in _PLATFORMS.items()
        for kind in ("signs", "assets")
        for mark in its.get(kind, ())
    ),
    *((name, "credit", f"//{its['credit']}") for name, its in _PLATFORMS.items() if "credit" in its),
]
_SIGNED = ("generator", "web_author", "application-name")
_VENDOR = re.compile(r"s\.r\.o|\.c(?:z|om)\b", re.IGNORECASE)  # as an author, unlike a person
_LAST_LINKS = 15  # where a credit stands


def platform_of(home: Document) -> tuple[str, str] | None:
    """Its name, and the words that show it. Text and pictures do not count, as they may be about any platform."""
    traces = _traces(home)
    return next(((name, mark) for name, kind, mark in _MARKS if mark in traces[kind]), None)


def only_sells(platform: str) -> bool:
    return bool(_PLATFORMS[platform].get("shop"))


def _traces(home: Document) -> dict[str, str]:
    signs, assets = [home.root.get("class", "")], []
    for element in home.declarations:
        if (tag := element.tag) == "body":
            signs.append(element.get("class", ""))
        elif tag in ("link", "script"):
            assets.append(element.get("href") or element.get("src", ""))
        elif tag == "meta":
            name, content = element.get("name", "").lower(), element.get("content", "")
            if name in _SIGNED or (name == "author" and _VENDOR.search(content)):
                signs.append(content)
    credit = " ".join([link.href for link in home.links[-_LAST_LINKS:]]).replace("//www.", "//")
    return {"signs": " ".join(signs).lower(), "assets": " ".join(assets).lower(), "credit": credit}
