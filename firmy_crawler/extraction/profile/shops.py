"""Tells whether one can order on a site."""

import re

from lxml import etree

from ...text import fold, fold_words
from ...vocabulary import entries, vocabulary
from ..reading.document import Document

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


def sign_of_a_shop(home: Document) -> str | None:
    """The words that show it. Builders put a cart into sites that sell nothing, so a cart needs prices or terms."""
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
