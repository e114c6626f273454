"""What a fetched page turns out to hold: the company's own IČO, only a login form, or a server's error at its end."""

import re
from enum import IntEnum
from itertools import islice
from urllib.parse import urlsplit

from ...domains import is_marketplace, is_social, site_id
from ...extraction.reading.document import Document
from ...text import fold
from ...vocabulary import phrase_finder, vocabulary
from ..identity.names import LABELLED_ICO, headline, signs_as
from ..identity.shapes import PHONE, content_of, has_ico_in_content

OWNER_DISTANCE = 160  # characters before an IČO, in which its owner is named
MAX_ICOS = 50

_find_credit = phrase_finder({"credit": vocabulary("cues", "firmy_crawler.extraction")["credit"]})
_find_other = phrase_finder({"other": vocabulary("pages", __package__)["others"]})

LOGIN_TEXT = 400  # characters of content, which leave room for a form's labels and hints
ERROR_TAIL = 5000  # characters at the end of a page, which leave room for a stack trace

_LOGIN = re.compile(r"(?<![a-z])(?:log[-_ ]?(?:in|on)|sign[-_ ]?in|prihlas(?:eni|it|te)|o?auth2?|sso)(?![a-z])")
_SERVER_ERROR = re.compile(
    r"(?:Fatal|Parse) error(?:</b>)?:|Uncaught \w*(?:Error|Exception)|Microsoft VBScript runtime"
)


class IcoFound(IntEnum):
    """How sure it is that a page states the company's IČO, and not only that of whoever made the site."""

    NONE = 0
    DOUBTFUL = 1  # It stands in a footer under another name, so it may be a web agency's.
    OWN = 2


def stated_ico(document: Document, site: str) -> IcoFound:
    """Returns how surely the page states the company's own IČO, as opposed to that of the site's maker.

    In doubt it gives the lower answer, which costs only a few more requests.
    """
    start, found = 0, IcoFound.NONE
    for match in islice(LABELLED_ICO.finditer(document.folded), MAX_ICOS):
        start = max(start, match.start() - OWNER_DISTANCE)
        before = document.folded[start : match.start()]
        is_others = _find_credit(before) or _find_other(before.rpartition("\n")[2])
        if not is_others and not _follows_outside_link(document, start, match):
            is_in_content = document.lines[document.line_at(match.start())].zone == "main"
            if is_in_content or signs_as(document, match.start(), site):
                return IcoFound.OWN
            found = IcoFound.DOUBTFUL
        start = match.end()
    return found


def is_login_url(url: str) -> bool:
    parts = urlsplit(url.lower())
    return bool(_LOGIN.search(f"{parts.netloc.partition('.')[0]} {parts.path}"))


def is_login_page(document: Document) -> bool:
    """Returns whether a login form is all that the page shows. Many shops have such a form on every page."""
    content = " ".join(content_of(document))
    if len(content) > LOGIN_TEXT or "@" in content or PHONE.search(content) or has_ico_in_content(document):
        return False
    fields = [field for field in document.root.iter("input") if field.get("type", "").lower() == "password"]
    return bool(fields) and bool(_LOGIN.search(fold(" ".join(headline(document)))) or "hesl" in fold(content))


def ends_in_error(html: str) -> bool:
    """Returns whether the server's program died in the middle of the page. After a widget's error the page goes on."""
    tail = html[-ERROR_TAIL:]
    lowered = tail.lower()
    body_end = max(0, lowered.rfind("</body"), lowered.rfind("</html"))
    return "wp-die-message" in tail or bool(_SERVER_ERROR.search(tail, body_end))


def _follows_outside_link(document: Document, start: int, match: re.Match[str]) -> bool:
    """Returns whether the IČO in `match` follows a link to another site, and so belongs to that site's owner.

    The link must be on the same line, after the position `start` in the page's text.
    """
    line, site = document.line_at(match.start()), site_id(document.url)
    for link in document.links:
        if link.line == line and link.text and link.text in document.text[start : match.start()]:
            url = document.resolve(link.href)
            if url and site_id(url) != site and not (is_social(url) or is_marketplace(url)):
                return True
    return False
