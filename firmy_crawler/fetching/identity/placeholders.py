"""Recognises pages that stand in the place of a site or of one of its pages. Any details on them are someone else's.

A host is a hosting provider. A notice is a message that replaces a page's content, such as an error or a word about
maintenance. `site` is a site's id, such as `penzion-lipa.cz`.
"""

import re

from ...extraction.reading.document import Document
from ...messages import Message
from ...text import fold, words
from ...vocabulary import phrase_finder, vocabulary
from ..browser.script_pages import needs_scripts
from ..failures import Blocked, FetchError, NoWebsite, Unreachable
from .names import SHORTEST_NAME, headline, is_signed_by, link_targets
from .shapes import (
    PHONE,
    content_of,
    has_ico_in_content,
    is_bare_placeholder,
    is_headed_as_offer,
    is_hosts_page,
    is_offer,
    is_signed_by_outsider,
    sells_nothing_else,
)

SHORT_PAGE = 2500  # characters; a longer page may well talk about domains for sale
SHORT_CONTENT = 600  # characters; a page with more content may well talk about an outage
FEW_LINKS = 3
NOTICE_LINES = 3  # at the top of the content
_WEBSITE_WORD = re.compile(r"\b(?:webu?|stránk\w+|e-?shopu?|serveru?|(?:web)?site)\b", re.IGNORECASE)
_OWN_HEADING = re.compile(r"\b(?:kontakt|contact|podmink|udaj|gdpr|o nas\b)")
_KINDS = vocabulary("placeholders", __package__)
_TITLES = {title: kind for kind, entry in _KINDS.items() for title in entry.get("titles", ())}
_find_phrases = phrase_finder({kind: entry["phrases"] for kind, entry in _KINDS.items() if "phrases" in entry})
_find_hint = phrase_finder({kind: entry["hints"] for kind, entry in _KINDS.items() if "hints" in entry})
_find_excuse = phrase_finder({kind: entry["excuses"] for kind, entry in _KINDS.items() if "excuses" in entry})


class NotFound(Unreachable):
    """A page that says that there is no such page."""


# Each kind of placeholder, with the failure that it means and the code of that failure's message.
_FAILURES: dict[str, tuple[type[FetchError], str]] = {
    "parked": (NoWebsite, "site.parked"),
    "empty": (NoWebsite, "site.hosting_page"),
    "stranger": (NoWebsite, "site.strangers_page"),
    "challenge": (Blocked, "site.robot_check"),
    "maintenance": (Unreachable, "site.maintenance"),
    "error": (Unreachable, "site.error_page"),
    "blank": (Unreachable, "site.blank_page"),
    "missing": (NotFound, "site.missing_page"),
}


def reject_placeholder(document: Document, site: str, is_forwarding: bool = False) -> None:
    """Raises if the page that a site's address leads to is parked, a host's, a check for robots or an error notice.

    With `is_forwarding`, the page only sends its visitors on. It is then nearly empty by nature, so it is judged by
    known phrases alone.
    """
    title, heading = headline(document)
    found = _find_phrases(f"{title} . {document.text if len(document.text) < SHORT_PAGE else heading}")
    kind = next((kind for kind, _ in found if kind in ("parked", "empty", "challenge")), None)
    if not kind and not is_forwarding:
        is_short = len(document.text) < SHORT_PAGE
        if is_headed_as_offer(document, site) or (
            is_short and (is_offer(document, site) or sells_nothing_else(document, site))
        ):
            kind = "parked"
        elif is_short and is_hosts_page(document, site):
            kind = "empty"
        else:
            kind = _notice_kind(document) or ("stranger" if is_bare_placeholder(document, site) else None)
    if kind:
        raise _error_for(kind)


def reject_failed_page(document: Document, site: str) -> None:
    """Raises if an inner page is only an error notice or the host's default page."""
    if kind := _notice_kind(document):
        raise _error_for(kind)
    if len(document.text) < SHORT_PAGE and is_hosts_page(document, site):
        raise NotFound(Message("site.hosting_page"))


def _error_for(kind: str) -> FetchError:
    """Returns the error that a kind of placeholder means."""
    failure, code = _FAILURES[kind]
    return failure(Message(code))


def is_strangers_page(document: Document, site: str, home_title: str, is_guess: bool) -> bool:
    """Returns whether an inner page has nothing in common with its site, like a host's "not found" page.

    `is_guess` says that we guessed the page's URL. If the site linked to it instead, the result is True only if the
    page also names another firm as its owner.
    """
    if not is_guess and len(document.text) > SHORT_CONTENT:
        return False
    if any(len(word) >= SHORTEST_NAME for word in set(words(home_title)) & set(words(document.title))):
        return False
    targets, headlines = link_targets(document), headline(document)
    if (
        targets.own_pages
        or targets.has_own_mail
        or _OWN_HEADING.search(fold(" ".join(headlines)))
        or is_signed_by(document, site)
    ):
        return False
    if is_guess:
        return bool(targets.other_hosts or targets.mail_hosts or all(headlines))
    return all(headlines) and is_signed_by_outsider(document, targets)


def _notice_kind(document: Document) -> str | None:
    """Returns the kind of placeholder, a key of `_FAILURES`, if the page's whole content is a notice."""
    headlines = headline(document)
    content = content_of(document)
    is_short = sum(map(len, content)) < SHORT_CONTENT
    titled_kind = next(filter(None, (_TITLES.get(" ".join(words(head))) for head in headlines)), None)
    if not is_short:
        # A server's or a firewall's own page may explain at length, but says what it is in its title.
        in_title = titled_kind or next((kind for kind, _ in _find_phrases(headlines[0]) if kind != "parked"), None)
        is_bare = in_title and len(document.text) < SHORT_PAGE and len(link_targets(document).own_pages) <= FEW_LINKS
        return in_title if is_bare else None
    if not document.text and all(element.tag in ("html", "head", "body") for element in document.root.iter()):
        return "blank"
    # A page that gives a firm's details as its content has more on it than a notice.
    has_ico = has_ico_in_content(document)
    if titled_kind and not (has_ico and titled_kind == "maintenance"):
        return titled_kind
    if found := _find_phrases(" . ".join(headlines)):
        return found[0][0]
    # Below a heading of its own, or beside a menu, a notice may be just one of the things that a page says.
    text = " . ".join([headlines[0], *content])
    is_only_message = (len(content) <= NOTICE_LINES and not has_ico) or _find_hint(" . ".join(headlines))
    found = _find_phrases(text) or _find_hint(
        text if is_only_message else " . ".join(filter(_WEBSITE_WORD.search, content))
    )
    if found and len(link_targets(document).own_pages) <= FEW_LINKS and not _is_far_down(content, found[0][1]):
        return found[0][0]
    return None if has_ico else _apology_kind(document, headlines, content)


def _apology_kind(document: Document, headlines: list[str], content: list[str]) -> str | None:
    """Returns the kind of placeholder if the page apologises or asks for patience, and offers no contact or links."""
    text = " . ".join([*headlines, *content])
    found = _find_excuse(text)
    if not found or "@" in text or PHONE.search(text):
        return None
    if needs_scripts(document) or document.root.find(".//frame") is not None:
        return None
    return found[0][0] if _find_excuse(headlines[1]) or not link_targets(document).own_pages else None


def _is_far_down(content: list[str], phrase: str) -> bool:
    """Returns whether a notice's phrase is missing from the first lines of the content.

    Further down, such a phrase belongs to a broken widget or to news.
    """
    return not any(
        phrase in (found for _, found in _find_phrases(line) + _find_hint(line)) for line in content[:NOTICE_LINES]
    )
