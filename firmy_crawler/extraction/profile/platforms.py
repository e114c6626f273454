"""Recognises the platform that a site is built on, and whether one can order on the site.

A platform is a CMS, a site builder or a shop system. A trace is a text that it leaves in the HTML of its sites.
"""

import re
from collections.abc import Iterator

from ...text import fold, fold_words
from ...vocabulary import entries, vocabulary
from ..reading.document import Document

_PLATFORMS = vocabulary("platforms", __package__)
# Each platform's name, a place to look, and the text to find there. A credit may be a mere link, so it comes last.
_TRACES = [
    *(
        (name, kind, trace)
        for name, listed in _PLATFORMS.items()
        for kind in ("signs", "assets")
        for trace in listed.get(kind, ())
    ),
    *((name, "credit", f"//{listed['credit']}") for name, listed in _PLATFORMS.items() if "credit" in listed),
]
_GENERATOR_META_NAMES = ("generator", "web_author", "application-name")
_VENDOR = re.compile(r"s\.r\.o|\.c(?:z|om)\b", re.IGNORECASE)  # as an author, unlike a person
_CREDIT_LINKS = 15  # a platform's credit is among so many last links of the page

_WORDS = {
    kind: {" ".join(fold_words(phrase).split()) for phrase in entries(listed)}
    for kind, listed in vocabulary("wording", __package__)["shop"].items()
}
_CART_PATH = re.compile(
    r"[/=](?:nakupni-|shopping-?)?(?:kosik|cart|basket)(?:$|[/?.#&])|^(?:kosik|cart)\b", re.IGNORECASE
)
_PRICE = re.compile(r"\d(?:,-)?\s?(?:kc|czk)\b")
# Most sites have none of these in their links, which then need no closer look.
_SHOP_HINTS = ("shop", "ovy obchod", "online obchod", "kosik", "cart", "basket")
_MAX_LABEL_LENGTH = 25


def platform_of(home: Document) -> tuple[str, str] | None:
    """Returns the name of the site's platform and the trace that shows it, or None.

    The page's text and pictures do not count, as they may be about any platform.
    """
    places = _places_of_traces(home)
    return next(((name, trace) for name, kind, trace in _TRACES if trace in places[kind]), None)


def is_shop_platform(platform: str) -> bool:
    """Tells whether the platform builds nothing but shops."""
    return bool(_PLATFORMS[platform].get("shop"))


def sign_of_a_shop(home: Document) -> str | None:
    """Returns the link or button text, or the cart's URL, that shows that the site is an online shop, or None.

    Site builders add a cart to any site, so a cart counts only if the page also has prices or names its terms of sale.
    """
    cart = None
    links = fold(" ".join([f"{link.text} {link.href}" for link in home.links]))
    for link in home.links if any(hint in links for hint in _SHOP_HINTS) else ():
        label = " ".join(fold_words(link.text).split()) if len(link.text) <= _MAX_LABEL_LENGTH else ""
        if label in _WORDS["section"] and link.zone != "footer":
            return link.text
        if not cart and (label in _WORDS["cart"] or _CART_PATH.search(link.href)):
            cart = link.text or link.href
    if cart and ("obchodni podminky" in home.folded or _PRICE.search(home.folded)):
        return cart
    if "kc" not in home.folded and "czk" not in home.folded:
        return None
    labels = f"{fold(' '.join(_button_texts(home)))} {links}"
    return next((phrase for phrase in sorted(_WORDS["ordering"]) if phrase in labels), None)


def _button_texts(page: Document) -> Iterator[str]:
    """Yields the texts of the page's buttons and submit inputs."""
    for button in page.root.iter("button", "input"):
        if button.tag == "button":
            yield from button.itertext()
        elif button.get("type") == "submit":
            yield button.get("value", "")


def _places_of_traces(home: Document) -> dict[str, str]:
    """Returns the texts to search for traces, by kind.

    "signs" holds the classes of html and body and the generator tags, "assets" the URLs of scripts and link elements,
    and "credit" the URLs of the page's last links.
    """
    signs, assets = [home.root.get("class", "")], []
    for element in home.head_elements:
        if (tag := element.tag) == "body":
            signs.append(element.get("class", ""))
        elif tag in ("link", "script"):
            assets.append(element.get("href") or element.get("src", ""))
        elif tag == "meta":
            name, content = element.get("name", "").lower(), element.get("content", "")
            if name in _GENERATOR_META_NAMES or (name == "author" and _VENDOR.search(content)):
                signs.append(content)
    credit = " ".join([link.href for link in home.links[-_CREDIT_LINKS:]]).replace("//www.", "//")
    return {"signs": " ".join(signs).lower(), "assets": " ".join(assets).lower(), "credit": credit}
