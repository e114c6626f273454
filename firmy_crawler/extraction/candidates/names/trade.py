"""The brand that a site goes by."""

import re
from collections.abc import Iterator

from ....text import fold, squeeze
from ....vocabulary import folded_set
from ...lexicon import lexicon
from ...reading.document import Document
from ..candidate import Candidate
from .legal import core_name

_TITLE_PARTS = re.compile(r"\s[-–—|•·/»>~]\s|\s?(?:::|\|)\s?|: |, (?=[^\W\d]{4})")
_COPYRIGHT = re.compile(
    r"©[\s\d,–-]{0,16}((?:[^\n\x1f|•·,.–—]|\.(?=\w)){2,50}?)(?:\s\d{4})?(?:[\n\x1f|•·,.–—]\s?|\s-\s|$)"
)
_GENERIC = folded_set(lexicon("names")["words"]["generic_titles"])


def traits_of(name: str) -> list[str]:
    return (
        ["generic"]
        if fold(name) in _GENERIC
        else ["like_address"]
        if re.fullmatch(r"[a-z0-9.-]+\.[a-z]+", name)
        else []
    )


def find(document: Document) -> Iterator[Candidate]:
    if document.kind != "home":
        return
    texts = [(part, "title") for part in _TITLE_PARTS.split(document.title[:300])]
    texts.append((document.meta.get("og:site_name", ""), "site_name"))
    texts += [(line.text, "heading") for line in document.lines[:25] if line.is_heading and line.block.tag == "h1"]
    if notice := _COPYRIGHT.match(document.text, max(0, document.text.rfind("©"))):
        texts.append((notice[1], "copyright"))
    for text, source in texts:
        if 1 < len(text) <= 50 and (name := core_name(squeeze(text)).strip(" :-")):
            yield Candidate(
                "trade_name", name, squeeze(text), document, -1, -1, "regex", (source, *traits_of(name)), -1
            )
