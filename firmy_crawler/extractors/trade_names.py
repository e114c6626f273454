"""The brand that a site goes by."""

import re
from collections.abc import Iterator

from ..candidates import Candidate
from ..reading.document import Document
from ..text import squeeze
from .names import core_name

_TITLE_PARTS = re.compile(r"\s[-–—|•·/»>~]\s|\s?(?:::|\|)\s?|: |, (?=[^\W\d]{4})")


def find(document: Document) -> Iterator[Candidate]:
    texts = [(part, "title") for part in _TITLE_PARTS.split(document.title[:300])]
    texts.append((document.meta.get("og:site_name", ""), "site_name"))
    texts += [(line.text, "heading") for line in document.lines[:25] if line.is_heading and line.block.tag == "h1"]
    for text, source in texts:
        if 1 < len(text) <= 50:
            name = core_name(squeeze(text)).strip(" :-")
            yield Candidate("trade_name", name, squeeze(text), document, -1, -1, "regex", (source,), -1)
