"""The way on from a home page that is only a door: a splash page, or a translation of a Czech site."""

import re
from collections.abc import Iterator

from ...extraction.reading.document import Document, Element
from ...text import words
from ...vocabulary import entries, vocabulary
from .forwarding import SCRIPT

SPLASH_TEXT = 200  # characters
SPLASH_LINKS = 6
CZECH_LETTERS = 0.004  # the least share of ě, ř and ů in Czech text, where they make about 0.03
_CZECH = frozenset(entries(vocabulary("pages", __package__)["czech"]))
_CZECH_URL = re.compile(
    r"(?:^|/)(?:cs|cz|cs-cz|cze)(?:/(?:index\.\w+)?)?$|//c[sz]\.|[?&](?:lang|language|lng|hl|l)=c[sz]\b|[-_.]c[sz]\.(?:html?|php)$",
    re.IGNORECASE,
)


def czech_version(document: Document) -> Iterator[str]:
    """The links to it, the surest first. None on a page that is Czech itself, whatever its `lang` says."""
    sample = document.text[:20_000]
    if sum(map(sample.count, "ěřů")) > CZECH_LETTERS * len(sample):
        return
    links = [element for element in document.root.iter("link", "a", "area") if element.get("href")]
    yield from (link.get("href", "") for link in links if link.get("hreflang", "").lower().partition("-")[0] == "cs")
    anchors = [link for link in links if link.tag != "link"]
    yield from (link.get("href", "") for link in anchors if not _CZECH.isdisjoint(_labels(link)))
    yield from (link.get("href", "") for link in anchors if _CZECH_URL.search(link.get("href", "")))


def splash_links(document: Document) -> list[str]:
    """All the ways on from a page with little more than a logo."""
    if len(document.text) > SPLASH_TEXT:
        return []
    hrefs = [link.href for link in document.links]
    hrefs += [match[1] for code in document.root.xpath("//@onclick") if (match := SCRIPT.search(code))]
    hrefs = list(dict.fromkeys(hrefs))
    return hrefs if len(hrefs) <= SPLASH_LINKS else []


def _labels(link: Element) -> Iterator[str]:
    """Its text, and what its flag is called."""
    texts = ["".join(link.itertext())[:100], link.get("title", ""), link.get("aria-label", ""), link.get("lang", "")]
    for image in link.iter("img"):
        texts += [image.get("alt", ""), image.get("src", "")[-100:].rpartition("/")[2].partition(".")[0]]
    return (" ".join(word for word in words(text) if word != "flag") for text in texts)
