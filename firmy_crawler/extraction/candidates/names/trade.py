"""Finds the brand that a site goes by, in its home page's title, metadata, main heading and copyright notice."""

import re
from collections.abc import Iterator

from ....text import fold, squeeze
from ....vocabulary import folded_set
from ...lexicon import lexicon
from ...reading.document import Document
from ..candidate import Candidate, in_head
from .legal import core_name

_TITLE_PARTS = re.compile(r"\s[-–—|•·/»>~]\s|\s?(?:::|\|)\s?|: |, (?=[^\W\d]{4})")
_COPYRIGHT = re.compile(
    r"©[\s\d,–-]{0,16}((?:[^\n\x1f|•·,.–—]|\.(?=\w)){2,50}?)(?:\s\d{4})?(?:[\n\x1f|•·,.–—]\s?|\s-\s|$)"
)
_GENERIC = folded_set(lexicon("names")["words"]["generic_titles"])


def find(document: Document) -> Iterator[Candidate]:
    """Yields each short text of a home page that may be the brand, without any legal form."""
    if document.kind != "home":
        return
    texts = [(part, "title") for part in _TITLE_PARTS.split(document.title[:300])]
    texts.append((document.meta.get("og:site_name", ""), "site_name"))
    texts += [(line.text, "heading") for line in document.lines[:25] if line.is_heading and line.block.tag == "h1"]
    if notice := _COPYRIGHT.match(document.text, max(0, document.text.rfind("©"))):
        texts.append((notice[1], "copyright"))
    for text, source in texts:
        if 1 < len(text) <= 50 and (name := core_name(squeeze(text)).strip(" :-")):
            yield in_head(document, "trade_name", name, squeeze(text), source, *traits_of(name))


def traits_of(name: str) -> list[str]:
    """Returns tags for scoring: ["generic"] for a title such as "Úvod", ["like_address"] for a domain name, or []."""
    if fold(name) in _GENERIC:
        return ["generic"]
    return ["like_address"] if re.fullmatch(r"[a-z0-9.-]+\.[a-z]+", name) else []
