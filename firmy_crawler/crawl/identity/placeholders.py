"""Recognises pages that stand in the place of a site or of one of its pages. Their details are someone else's."""

import re

from ...extraction.reading.document import Document
from ...text import words
from ...vocabulary import phrase_finder, vocabulary
from ..failures import Blocked, FetchError, NoWebsite, Unreachable
from .names import headline, reach_of
from .shapes import is_hosts_page, is_offer

SHORT_PAGE = 2500  # characters; a longer page may well talk about domains for sale
SHORT_CONTENT = 600  # and one with more content than this, about an outage
FEW_LINKS = 3
_WEB = re.compile(r"\b(?:webu?|stránk\w+|e-?shopu?|serveru?|(?:web)?site)\b", re.IGNORECASE)


class NotFound(Unreachable):
    """A page that says that there is no such page."""


_FAILURES: dict[str, type[FetchError]] = {
    "parked": NoWebsite,
    "empty": NoWebsite,
    "challenge": Blocked,
    "maintenance": Unreachable,
    "error": Unreachable,
    "missing": NotFound,
}
_KINDS = vocabulary("placeholders", __package__)
_TITLES = {title: kind for kind, entry in _KINDS.items() for title in entry.get("titles", ())}
_find = phrase_finder({kind: entry["phrases"] for kind, entry in _KINDS.items()})
_find_hint = phrase_finder({kind: entry["hints"] for kind, entry in _KINDS.items() if "hints" in entry})


def reject_placeholder(document: Document, site: str, is_forwarding: bool = False) -> None:
    """For the page that a site's address leads to. One that sends its visitors on has no shape to judge by."""
    title, heading = headline(document)
    found = _find(f"{title} . {document.text if len(document.text) < SHORT_PAGE else heading}")
    kind = next((kind for kind, _ in found if kind in ("parked", "empty", "challenge")), None)
    if not kind and not is_forwarding:
        is_short = len(document.text) < SHORT_PAGE
        if is_short and is_offer(document, site):
            kind = "parked"
        elif is_short and is_hosts_page(document, site):
            kind = "empty"
        else:
            kind = _notice(document)
    if kind:
        raise _FAILURES[kind](_KINDS[kind]["detail"])


def reject_failed_page(document: Document, site: str) -> None:
    """For any other page of a site."""
    if kind := _notice(document):
        raise _FAILURES[kind](_KINDS[kind]["detail"])
    if len(document.text) < SHORT_PAGE and is_hosts_page(document, site):
        raise NotFound(_KINDS["empty"]["detail"])


def is_strangers_page(document: Document, home_title: str) -> bool:
    """Whether a page at a guessed path has nothing in common with the site, and leads only elsewhere."""
    if any(len(word) > 3 for word in set(words(home_title)) & set(words(document.title))):
        return False
    reach = reach_of(document)
    is_contact = any(word.startswith(("kontakt", "contact", "podmink")) for word in words(" ".join(headline(document))))
    return not (reach.own_pages or reach.has_own_mail or is_contact) and bool(reach.other_hosts or reach.mail_hosts)


def _notice(document: Document) -> str | None:
    """The kind of a page whose whole content is a notice."""
    heads = headline(document)
    content = [line.text for line in document.lines if line.zone == "main"]
    is_short = sum(map(len, content)) < SHORT_CONTENT
    named = next(filter(None, (_TITLES.get(" ".join(words(head))) for head in heads)), None)
    if not is_short:
        # A server's or a firewall's own page may explain at length, but says what it is in its title.
        in_title = named or next((kind for kind, _ in _find(heads[0]) if kind != "parked"), None)
        is_bare = in_title and len(document.text) < SHORT_PAGE and len(reach_of(document).own_pages) <= FEW_LINKS
        return in_title if is_bare else None
    if named:
        return named
    if found := _find(" . ".join(heads)):
        return found[0][0]
    # Below a heading of its own, or beside a menu, a notice may be just one of the things that a page says.
    text = " . ".join([heads[0], *content])
    is_all = len(content) <= 3 or _find_hint(" . ".join(heads))
    found = _find(text) or _find_hint(text if is_all else " . ".join(filter(_WEB.search, content)))
    if found and len(reach_of(document).own_pages) <= FEW_LINKS and not _is_far_down(content, found[0][1]):
        return found[0][0]
    return None


def _is_far_down(content: list[str], phrase: str) -> bool:
    """A notice stands at the top. Further down, it is a broken widget or news."""
    return not any(phrase in (found for _, found in _find(line) + _find_hint(line)) for line in content[:3])
