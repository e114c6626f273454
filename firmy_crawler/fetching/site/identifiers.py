"""Whether a page states the company's IČO, and not only that of whoever made the site."""

import re
from enum import IntEnum

from ...domains import is_marketplace, is_social, site_id
from ...extraction.reading.document import Document
from ...vocabulary import phrase_finder, vocabulary
from ..identity.names import IDENTIFIER, signs_as

REACH = 160  # characters before an IČO, in which its owner is named
MAX_MATCHES = 50

_find_credit = phrase_finder({"credit": vocabulary("cues", "firmy_crawler.extraction")["credit"]})
_find_other = phrase_finder({"other": vocabulary("pages", __package__)["others"]})


class Identifier(IntEnum):
    NONE = 0
    DOUBTFUL = 1  # in a footer and under another name, as an agency's is in whatever words it takes credit
    OWN = 2


def stated_identifier(document: Document, site: str) -> Identifier:
    """In doubt it says less, which costs only a few more requests."""
    start, found = 0, Identifier.NONE
    for _, match in zip(range(MAX_MATCHES), IDENTIFIER.finditer(document.folded), strict=False):
        start = max(start, match.start() - REACH)
        before = document.folded[start : match.start()]
        if not (
            _find_credit(before) or _find_other(before.rpartition("\n")[2]) or _follows_link(document, start, match)
        ):
            if document.lines[document.line_at(match.start())].zone == "main" or signs_as(
                document, match.start(), site
            ):
                return Identifier.OWN
            found = Identifier.DOUBTFUL
        start = match.end()
    return found


def _follows_link(document: Document, start: int, match: re.Match[str]) -> bool:
    """A name that links to another site is that site's owner's."""
    line, site = document.line_at(match.start()), site_id(document.url)
    for link in document.links:
        if link.line == line and link.text and link.text in document.text[start : match.start()]:
            url = document.resolve(link.href)
            if url and site_id(url) != site and not (is_social(url) or is_marketplace(url)):
                return True
    return False
