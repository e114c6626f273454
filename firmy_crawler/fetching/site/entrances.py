"""Finds the way on from a page that is only an entrance: a forwarding page, frames, a splash page or a translation."""

import re
from collections.abc import Iterator

from ...extraction.reading.document import Document, Element
from ...text import words
from ...vocabulary import entries, vocabulary
from ..identity.moves import SCRIPT_ROUTE

EMPTY_PAGE = 400  # characters
SHORT_SCRIPT = 300
_REFRESH_URL = re.compile(r"""\s*+\d[\d.]*+\s*+[;,]\s*+(?:url\s*+=\s*+)?["']?([^"']+)""", re.IGNORECASE)
_SCRIPT_URL = re.compile(r"""\blocation(?:(?:\.href)? ?=|\.replace\(|\.assign\() ?["']([^"'\s]+)["'](?! ?\+)""")

SPLASH_TEXT = 200  # characters
SPLASH_LINKS = 6
MAX_LABEL = 100  # characters
LANGUAGE_SAMPLE = 20_000  # characters
CZECH_LETTERS = 0.004  # the least share of ě, ř and ů in Czech text, where they make about 0.03
_CZECH = frozenset(entries(vocabulary("pages", __package__)["czech"]))
_CZECH_URL = re.compile(
    r"(?:^|/)(?:cs|cz|cs-cz|cze)(?:/(?:index\.\w+)?)?$|//c[sz]\.|[?&](?:lang|language|lng|hl|l)=c[sz]\b|[-_.]c[sz]\.(?:html?|php)$",
    re.IGNORECASE,
)


def forwarding_url(document: Document, follows_refresh: bool) -> str | None:
    """Returns where a nearly empty page sends its visitors, by a refresh tag, a single frame or a script.

    A `<meta>` refresh tag counts only with `follows_refresh`.
    """
    if len(document.text) > EMPTY_PAGE:
        return None
    for href in _forwarding_targets(document, follows_refresh):
        if (url := document.resolve(href)) and url != document.url:
            route = SCRIPT_ROUTE.search(href)
            return url + route[0] if route else url
    return None


def frame_sources(document: Document) -> list[str]:
    sources = (frame.get("src") for frame in document.root.iter("frame"))
    return [source for source in sources if source and not source.startswith("about:")]


def czech_version(document: Document) -> Iterator[str]:
    """Yields the links to the page's Czech version, the surest first, unless its own text is Czech."""
    sample = document.text[:LANGUAGE_SAMPLE]
    if sum(map(sample.count, "ěřů")) > CZECH_LETTERS * len(sample):
        return
    links = [element for element in document.root.iter("link", "a", "area") if element.get("href")]
    yield from (link.get("href", "") for link in links if link.get("hreflang", "").lower().partition("-")[0] == "cs")
    anchors = [link for link in links if link.tag != "link"]
    yield from (link.get("href", "") for link in anchors if not _CZECH.isdisjoint(_link_labels(link)))
    yield from (link.get("href", "") for link in anchors if _CZECH_URL.search(link.get("href", "")))


def splash_links(document: Document) -> list[str]:
    """Returns all the links of a page that has little more than a logo, and none for any other page."""
    if len(document.text) > SPLASH_TEXT:
        return []
    hrefs = [link.href for link in document.links]
    hrefs += [match[1] for code in document.root.xpath("//@onclick") if (match := _SCRIPT_URL.search(code))]
    hrefs = list(dict.fromkeys(hrefs))
    return hrefs if len(hrefs) <= SPLASH_LINKS else []


def _forwarding_targets(document: Document, follows_refresh: bool) -> Iterator[str]:
    """Yields the addresses in the page's refresh tags, its only frame, and its scripts that only redirect."""
    for meta in document.root.iter("meta") if follows_refresh else ():
        match = meta.get("http-equiv", "").lower() == "refresh" and _REFRESH_URL.match(meta.get("content", ""))
        if match and next(meta.iterancestors("noscript"), None) is None:
            yield match[1]
    if len(frames := frame_sources(document)) == 1:
        yield frames[0]
    if len(document.links) <= 1:
        for script in document.root.iter("script"):
            code = script.text or ""
            # Only a script that does nothing else: one with a condition is for old browsers or for phones.
            if len(code) < SHORT_SCRIPT and not re.search(r"\bif\b", code) and (match := _SCRIPT_URL.search(code)):
                yield match[1]


def _link_labels(link: Element) -> Iterator[str]:
    """Yields the link's text, `title`, `aria-label`, `lang` and its images' `alt` and file names, without "flag"."""
    texts = [
        "".join(link.itertext())[:MAX_LABEL],
        link.get("title", ""),
        link.get("aria-label", ""),
        link.get("lang", ""),
    ]
    for image in link.iter("img"):
        texts += [image.get("alt", ""), image.get("src", "")[-MAX_LABEL:].rpartition("/")[2].partition(".")[0]]
    return (" ".join(word for word in words(text) if word != "flag") for text in texts)
