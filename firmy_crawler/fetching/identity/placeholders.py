"""Recognises pages that stand in the place of a site or of one of its pages. Their details are someone else's."""

import re

from ...extraction.reading.document import Document
from ...messages import Message
from ...text import fold, words
from ...vocabulary import phrase_finder, vocabulary
from ..browser.script_pages import needs_scripts
from ..failures import Blocked, FetchError, NoWebsite, Unreachable
from .names import headline, is_signed_by, reach_of
from .shapes import (
    PHONE,
    content_of,
    has_details,
    is_bare_stand_in,
    is_headed_as_offer,
    is_hosts_page,
    is_offer,
    is_signed_by_outsider,
    sells_nothing_else,
)

SHORT_PAGE = 2500  # characters; a longer page may well talk about domains for sale
SHORT_CONTENT = 600  # and one with more content than this, about an outage
FEW_LINKS = 3
_WEB = re.compile(r"\b(?:webu?|stránk\w+|e-?shopu?|serveru?|(?:web)?site)\b", re.IGNORECASE)
_OWN_HEADING = re.compile(r"\b(?:kontakt|contact|podmink|udaj|gdpr|o nas\b)")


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
_KINDS = vocabulary("placeholders", __package__)
_TITLES = {title: kind for kind, entry in _KINDS.items() for title in entry.get("titles", ())}
_find = phrase_finder({kind: entry["phrases"] for kind, entry in _KINDS.items() if "phrases" in entry})
_find_hint = phrase_finder({kind: entry["hints"] for kind, entry in _KINDS.items() if "hints" in entry})
_find_excuse = phrase_finder({kind: entry["excuses"] for kind, entry in _KINDS.items() if "excuses" in entry})


def reject_placeholder(document: Document, site: str, is_forwarding: bool = False) -> None:
    """For the page that a site's address leads to. One that sends its visitors on has no shape to judge by."""
    title, heading = headline(document)
    found = _find(f"{title} . {document.text if len(document.text) < SHORT_PAGE else heading}")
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
            kind = _notice(document) or ("stranger" if is_bare_stand_in(document, site) else None)
    if kind:
        raise _failure(kind)


def reject_failed_page(document: Document, site: str) -> None:
    """For any other page of a site."""
    if kind := _notice(document):
        raise _failure(kind)
    if len(document.text) < SHORT_PAGE and is_hosts_page(document, site):
        raise NotFound(Message("site.hosting_page"))


def _failure(kind: str) -> FetchError:
    failure, code = _FAILURES[kind]
    return failure(Message(code))


def is_strangers_page(document: Document, site: str, home_title: str, is_guess: bool) -> bool:
    """Whether a page has nothing in common with the site. One that the site links to must also be signed by another."""
    if not is_guess and len(document.text) > SHORT_CONTENT:
        return False
    if any(len(word) > 3 for word in set(words(home_title)) & set(words(document.title))):
        return False
    reach, heads = reach_of(document), headline(document)
    if (
        reach.own_pages
        or reach.has_own_mail
        or _OWN_HEADING.search(fold(" ".join(heads)))
        or is_signed_by(document, site)
    ):
        return False
    if is_guess:
        return bool(reach.other_hosts or reach.mail_hosts or all(heads))
    return all(heads) and is_signed_by_outsider(document, reach)


def _notice(document: Document) -> str | None:
    """The kind of a page whose whole content is a notice."""
    heads = headline(document)
    content = content_of(document)
    is_short = sum(map(len, content)) < SHORT_CONTENT
    named = next(filter(None, (_TITLES.get(" ".join(words(head))) for head in heads)), None)
    if not is_short:
        # A server's or a firewall's own page may explain at length, but says what it is in its title.
        in_title = named or next((kind for kind, _ in _find(heads[0]) if kind != "parked"), None)
        is_bare = in_title and len(document.text) < SHORT_PAGE and len(reach_of(document).own_pages) <= FEW_LINKS
        return in_title if is_bare else None
    if not document.text and all(element.tag in ("html", "head", "body") for element in document.root.iter()):
        return "blank"
    # A page that gives a firm's details as its content has more on it than a notice.
    is_firms = has_details(document)
    if named and not (is_firms and named == "maintenance"):
        return named
    if found := _find(" . ".join(heads)):
        return found[0][0]
    # Below a heading of its own, or beside a menu, a notice may be just one of the things that a page says.
    text = " . ".join([heads[0], *content])
    is_all = (len(content) <= 3 and not is_firms) or _find_hint(" . ".join(heads))
    found = _find(text) or _find_hint(text if is_all else " . ".join(filter(_WEB.search, content)))
    if found and len(reach_of(document).own_pages) <= FEW_LINKS and not _is_far_down(content, found[0][1]):
        return found[0][0]
    return None if is_firms else _excuse(document, heads, content)


def _excuse(document: Document, heads: list[str], content: list[str]) -> str | None:
    """The kind of a page that apologises or asks for patience, and offers no contact and no way on."""
    text = " . ".join([*heads, *content])
    found = _find_excuse(text)
    if not found or "@" in text or PHONE.search(text):
        return None
    if needs_scripts(document) or document.root.find(".//frame") is not None:
        return None
    return found[0][0] if _find_excuse(heads[1]) or not reach_of(document).own_pages else None


def _is_far_down(content: list[str], phrase: str) -> bool:
    """A notice stands at the top. Further down, it is a broken widget or news."""
    return not any(phrase in (found for _, found in _find(line) + _find_hint(line)) for line in content[:3])
