"""Redirects that stand in a page and not in its headers."""

import re
from collections.abc import Iterator

from ...extraction.reading.document import Document
from ..identity.moves import SCRIPT_ROUTE

EMPTY_PAGE = 400  # characters
SHORT_SCRIPT = 300
REFRESH = re.compile(r"""\s*+\d[\d.]*+\s*+[;,]\s*+(?:url\s*+=\s*+)?["']?([^"']+)""", re.IGNORECASE)
SCRIPT = re.compile(r"""\blocation(?:(?:\.href)? ?=|\.replace\(|\.assign\() ?["']([^"'\s]+)["'](?! ?\+)""")


def forwarding_url(document: Document, follows_refresh: bool) -> str | None:
    """Where an all but empty page sends its visitors: by a refresh tag, a single frame or a script."""
    if len(document.text) > EMPTY_PAGE:
        return None
    for href in _targets(document, follows_refresh):
        if (url := document.resolve(href)) and url != document.url:
            route = SCRIPT_ROUTE.search(href)
            return url + route[0] if route else url
    return None


def frame_sources(document: Document) -> list[str]:
    sources = (frame.get("src") for frame in document.root.iter("frame"))
    return [source for source in sources if source and not source.startswith("about:")]


def _targets(document: Document, follows_refresh: bool) -> Iterator[str]:
    for meta in document.root.iter("meta") if follows_refresh else ():
        match = meta.get("http-equiv", "").lower() == "refresh" and REFRESH.match(meta.get("content", ""))
        if match and next(meta.iterancestors("noscript"), None) is None:
            yield match[1]
    if len(frames := frame_sources(document)) == 1:
        yield frames[0]
    if len(document.links) <= 1:
        for script in document.root.iter("script"):
            code = script.text or ""
            # Only a script that does nothing else: one with a condition is for old browsers or for phones.
            if len(code) < SHORT_SCRIPT and not re.search(r"\bif\b", code) and (match := SCRIPT.search(code)):
                yield match[1]
