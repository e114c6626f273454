"""How a card looks, whoever it is of: its title, its links, and the list that it is in."""

import re
from bisect import bisect
from collections.abc import Iterator
from operator import attrgetter

from ....text import words
from ...candidates.addresses.parts import TOWNS
from ...candidates.candidate import Candidate
from ...reading.document import Document
from ..likeness import Likeness
from ..options import bucket
from .splitting import Card

_NEAR = 30  # lines within which other companies make a list of strangers
_CROWD = 40  # values in one card
_DATE = re.compile(r"[0-9]\. ?(?:[0-9]{1,2}\.|(?:led|úno|bře|dub|kvě|čer|srp|zář|říj|lis|pro)\w+ 20)")
_NO_PARTY = re.compile(r"google|goo\.gl|mapy\.|waze|facebook|instagram|youtu|linkedin|twitter|wa\.me|justice|firmy\.cz")
_OWN_TITLES = {"general", "department", "premises", "contact", "seat", "visit"}
_PLATFORM = re.compile(r"portal|katalog|server|platform|sluzb")
_LINE = attrgetter("line")


def appearance(card: Card, likeness: Likeness, strangers: list[int]) -> Iterator[str]:
    """`strangers` has the lines of its page that name other companies."""
    first, last = card.spots[0], card.spots[-1].last
    document, index = first.mention.document, first.mention.line
    yield f"siblings:{bucket(len(card.siblings))}"
    if card.siblings and card.siblings[0] is card:
        yield "first_sibling"
    if not first.is_titled and all(spot.lead.is_label and spot.above.is_label for spot in card.spots[:6]):
        yield "plain_card"
    if len(card.spots) > _CROWD and len({spot.option for spot in card.spots}) > _CROWD:
        yield "crowded"
    if len(card.held) == 1:
        yield "lone"
    if first.is_titled and not _OWN_TITLES.isdisjoint(first.above.cues):
        yield "title:own"
    elif first.is_titled or (0 < first.above.count < 7 and not first.above.cues and first.lead.is_label):
        yield f"title:{_title(document.lines[first.top].text, likeness)}"
    if names := [name for spot in card.spots[:3] for name in spot.lead.names if name not in TOWNS]:
        yield "names_site" if any(map(likeness.is_site_word, names)) else "names_other"
    if "operator" in first.lead.cues and _is_of_platform(
        document.folded[first.left : first.mention.start], likeness.host
    ):
        yield "of_platform"
    if document.lines[index].zone != "main":
        return
    if _DATE.search(document.text, max(document.starts[first.top], first.left - 400), first.mention.start):
        yield "dated"
    if any(True for _ in _outward_links(document, first.top, last + 1, likeness.host)):
        yield "card_links_out"
    if strangers:
        count = bisect(strangers, index + _NEAR) - bisect(strangers, index - _NEAR)
        if count > 2:
            yield f"strangers:{bucket(count)}"


def _is_of_platform(lead: str, host: str) -> bool:
    """Whether the words say who runs the portal that the site is a subdomain of."""
    *tenant, parent, _ = ["", "", *host.split(".")]
    return any(tenant) and parent in lead and bool(_PLATFORM.search(lead))


def _title(text: str, likeness: Likeness) -> str:
    parts = words(text[:100])
    if len(parts) > 7:
        return "sentence"
    if any(map(likeness.is_site_word, parts)):
        return "site"
    return "town" if parts and (parts[0] in TOWNS or " ".join(parts[:2]) in TOWNS) else "other"


def _outward_links(document: Document, top: int, last: int, host: str) -> Iterator[str]:
    first = bisect(document.links, top - 1, key=_LINE)
    for link in document.links[first : first + 8]:
        if link.line > last:
            return
        if link.href.startswith("http") and host not in link.href and not _NO_PARTY.search(link.href):
            yield link.text


def links_out(name: Candidate, host: str) -> bool:
    """Whether a name is the text of a link to another site, as an agency's or a partner's is."""
    return any(name.text[:5] in text for text in _outward_links(name.document, name.line, name.line, host))
