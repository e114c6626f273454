"""Recognises the platform that a site is built on, and whether one can order on the site."""

import re

from lxml import etree

from ...text import fold, fold_words
from ...vocabulary import entries, vocabulary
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

_WORDS = {
    kind: {" ".join(fold_words(phrase).split()) for phrase in entries(listed)}
    for kind, listed in vocabulary("wording", __package__)["shop"].items()
}
_CART_PATH = re.compile(
    r"[/=](?:nakupni-|shopping-?)?(?:kosik|cart|basket)(?:$|[/?.#&])|^(?:kosik|cart)\b", re.IGNORECASE
)
_PRICE = re.compile(r"\d(?:,-)?\s?(?:kc|czk)\b")
_BUTTON_TEXTS = etree.XPath(
    "/descendant::button/descendant::text() | /descendant::input[@type='submit']/@value", smart_strings=False
)
_HINTS = ("shop", "ovy obchod", "online obchod", "kosik", "cart", "basket")  # most sites have none, and are done with
_LONGEST_LABEL = 25


def platform_of(home: Document) -> tuple[str, str] | None:
    """Returns the platform's name and its trace. Text and pictures do not count, as they may be about any platform."""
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


def sign_of_a_shop(home: Document) -> str | None:
    """Returns the words that show a shop. Builders add a cart to any site, so a cart counts with prices or terms."""
    cart = None
    links = fold(" ".join([f"{link.text} {link.href}" for link in home.links]))
    for link in home.links if any(hint in links for hint in _HINTS) else ():
        label = " ".join(fold_words(link.text).split()) if len(link.text) <= _LONGEST_LABEL else ""
        if label in _WORDS["section"] and link.zone != "footer":
            return link.text
        if not cart and (label in _WORDS["cart"] or _CART_PATH.search(link.href)):
            cart = link.text or link.href
    if cart and ("obchodni podminky" in home.folded or _PRICE.search(home.folded)):
        return cart
    if "kc" not in home.folded and "czk" not in home.folded:
        return None
    labels = f"{fold(' '.join(_BUTTON_TEXTS(home.root)))} {links}"
    return next((phrase for phrase in sorted(_WORDS["ordering"]) if phrase in labels), None)
