"""Tests whether a fetched page needs JavaScript, is a login form, ends in an error or states the company's IČO.

An IČO is a Czech company's registration number. `site` is a site's id, such as `penzion-lipa.cz`.
"""

import re
from enum import IntEnum
from itertools import islice
from urllib.parse import urlsplit

from ..domains import is_marketplace, is_social, site_id
from ..extraction.reading.document import Document
from ..text import fold
from ..vocabulary import phrase_finder, vocabulary
from .names import LABELLED_ICO, PHONE, PageClues, follows_name

# Lengths of text, in characters.
EMPTY_TEXT = 200  # leaves room for a notice that JavaScript is needed
FRAMED_TEXT = 1500  # a menu and a footer around an application that has not started
LOADING_TEXT = 100  # a notice that JavaScript must be turned on
LOADING_WORD = 20  # "Loading…"
SCRIPT_START = 300  # in which an inline script shows itself to be a tracker
LOGIN_TEXT = 400  # leaves room for a form's labels and hints
ERROR_TAIL = 5000  # at the end of a page, which leaves room for a stack trace
OWNER_DISTANCE = 160  # before an IČO, in which its owner is named

MAX_ICOS = 50
CONTACT = re.compile(r"@|\d{3} ?\d\d")  # a sign of an e-mail address, a phone number or a postcode
TRACKER = re.compile(r"gtag|googletagmanager|analytics|matomo|toplist|fbevents|hotjar|cookie", re.IGNORECASE)
_MOUNT_POINT = re.compile(r"(?:^|[-_ ])(?:app|root|next|nuxt|gatsby)(?:$|[-_ ])")
_LOGIN = re.compile(r"(?<![a-z])(?:log[-_ ]?(?:in|on)|sign[-_ ]?in|prihlas(?:eni|it|te)|o?auth2?|sso)(?![a-z])")
_CRASH = re.compile(r"(?:Fatal|Parse) error(?:</b>)?:|Uncaught \w*(?:Error|Exception)|Microsoft VBScript runtime")
_find_credit = phrase_finder({"credit": vocabulary("cues", "firmy_crawler.extraction")["credit"]})
_find_other = phrase_finder({"other": vocabulary("pages", __package__)["others"]})


def needs_scripts(document: Document) -> bool:
    """Returns whether the page shows its content only after its scripts have run.

    Such a page has a script, and is nearly empty or has an empty element such as `<div id="app">`.
    """
    if len(document.text) > FRAMED_TEXT or not has_program(document):
        return False
    if len(document.text) < EMPTY_TEXT and not document.links and not CONTACT.search(document.text):
        return True
    main_text = sum(len(line.text) for line in document.lines if line.zone == "main")
    return main_text < EMPTY_TEXT and any(
        not any(map(str.strip, element.itertext())) and _MOUNT_POINT.search(element.get("id") or str(element.tag))
        for element in document.root.iter("div", "main", "app-root")
    )


def is_empty_shell(document: Document, is_contact_page: bool) -> bool:
    """Returns whether an inner page needs its scripts to show content, on a site whose home page does not.

    An inner page may be short without that, so this test asks for more evidence than `needs_scripts`.
    """
    main = [line for line in document.lines if line.zone == "main"]
    content = " ".join(line.text for line in main if not line.is_heading)
    if len(content) > LOADING_TEXT or any(CONTACT.search(line.text) for line in main):
        return False
    if is_contact_page:  # A contact page that needs no scripts would show a contact or a form.
        has_form = document.root.find(".//textarea") is not None
        return sum(len(line.text) for line in main) < EMPTY_TEXT and has_program(document) and not has_form
    return needs_scripts(document) and (len(content) < LOADING_WORD or "javascript" in content.lower())


def has_program(document: Document) -> bool:
    """Returns whether the page has a script that may add content, which is any script but JSON or a tracker."""
    scripts = (script for script in document.root.iter("script") if "json" not in script.get("type", ""))
    return any(not TRACKER.search(script.get("src") or (script.text or "")[:SCRIPT_START]) for script in scripts)


def is_login_url(url: str) -> bool:
    """Returns whether the URL's path or first host label has a word for logging in."""
    parts = urlsplit(url.lower())
    return bool(_LOGIN.search(f"{parts.netloc.partition('.')[0]} {parts.path}"))


def is_login_page(page: PageClues) -> bool:
    """Returns whether a login form is all that the page shows. Many shops have such a form on every page."""
    content = " ".join(page.content)
    if len(content) > LOGIN_TEXT or "@" in content or PHONE.search(content) or page.has_ico_in_content():
        return False
    has_password = any(field.get("type", "").lower() == "password" for field in page.document.root.iter("input"))
    return has_password and bool(_LOGIN.search(fold(" ".join(page.headlines))) or "hesl" in fold(content))


def ends_in_error(html: str) -> bool:
    """Returns whether the HTML ends with a PHP or ASP error message, which shows that the page was cut short."""
    tail = html[-ERROR_TAIL:]
    lowered = tail.lower()
    body_end = max(0, lowered.rfind("</body"), lowered.rfind("</html"))
    return "wp-die-message" in tail or bool(_CRASH.search(tail, body_end))


class IcoFound(IntEnum):
    """How sure it is that a page states the company's IČO, and not only that of whoever made the site."""

    NONE = 0
    DOUBTFUL = 1  # It stands in a footer under another name, so it may be a web agency's.
    OWN = 2


def stated_ico(document: Document, site: str) -> IcoFound:
    """Returns whether the page states the company's own IČO, an IČO that may be a web agency's, or neither."""
    start, found = 0, IcoFound.NONE
    for match in islice(LABELLED_ICO.finditer(document.folded), MAX_ICOS):
        start, line = max(start, match.start() - OWNER_DISTANCE), document.line_at(match.start())
        before = document.folded[start : match.start()]
        is_others = _find_credit(before) or _find_other(before.rpartition("\n")[2])
        if not is_others and not _has_outside_link(document, line, document.text[start : match.start()]):
            if document.lines[line].zone == "main" or follows_name(document, match.start(), site):
                return IcoFound.OWN
            found = IcoFound.DOUBTFUL
        start = match.end()
    return found


def _has_outside_link(document: Document, line: int, text: str) -> bool:
    """Returns whether a link to another firm's site is on line number `line`, and its label is part of `text`."""
    links = (link for link in document.links if link.line == line and link.text and link.text in text)
    urls = filter(None, (document.resolve(link.href) for link in links))
    return any(site_id(url) != site_id(document.url) and not (is_social(url) or is_marketplace(url)) for url in urls)
