"""Whether a page states the company's IČO, and not only that of whoever made the site."""

import re

from ...domains import is_marketplace, is_social, site_id
from ...extraction.reading.document import Document
from ...vocabulary import phrase_finder, vocabulary

# Starts with a letter and not with \b, which lets the search skip ahead.
IDENTIFIER = re.compile(r"i(?<![a-z]i)(?:co?|dentifikacni cislo)(?![a-z])[^0-9]{0,30}[0-9][0-9\s]{5}")
REACH = 160  # characters before an IČO, in which its owner is named
MAX_MATCHES = 50

_find_credit = phrase_finder({"credit": vocabulary("cues", "firmy_crawler.extraction")["credit"]})
_find_other = phrase_finder({"other": vocabulary("pages", __package__)["others"]})


def states_own_identifier(document: Document) -> bool:
    """In doubt it says no, which costs only a few more requests."""
    start = 0
    for _, match in zip(range(MAX_MATCHES), IDENTIFIER.finditer(document.folded), strict=False):
        start = max(start, match.start() - REACH)
        before = document.folded[start : match.start()]
        if not (
            _find_credit(before) or _find_other(before.rpartition("\n")[2]) or _follows_link(document, start, match)
        ):
            return True
        start = match.end()
    return False


def _follows_link(document: Document, start: int, match: re.Match[str]) -> bool:
    """A name that links to another site is that site's owner's."""
    line, site = document.line_at(match.start()), site_id(document.url)
    for link in document.links:
        if link.line == line and link.text and link.text in document.text[start : match.start()]:
            url = document.resolve(link.href)
            if url and site_id(url) != site and not (is_social(url) or is_marketplace(url)):
                return True
    return False
