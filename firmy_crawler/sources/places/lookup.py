"""Proposes websites for companies known by name. The matches are loose, since a site must then prove itself."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from ...domains import is_social, site_id
from ...errors import FirmyError
from ...extraction.candidates.names.legal import legal_form
from ...text import fold_words
from .files.reading import Sieve, places_file, read_places
from .geography.homes import home_of
from .geography.locating import municipalities_of
from .geography.tables import Municipality
from .place import Place, website_of

logger = logging.getLogger(__name__)

MOST_WEBSITES = 4
MOST_KEPT = 200  # matches of one name, which may be as common as "Autoservis"
FORM_WORDS = frozenset({"s", "r", "o", "a", "spol", "sro", "as"})

Wanted = tuple[str, str | None]  # a name, and its town if known


def candidate_websites(wanted: Iterable[Wanted], source: str | Path | None = None) -> dict[Wanted, list[str]]:
    """The likeliest first, from one pass over the file. Gives nothing when it is not there, and never downloads it."""
    path, by_word = places_file(source), defaultdict(list)
    for company in dict.fromkeys(wanted) if path.is_file() else ():
        if own := _words(legal_form(company[0])[0]):
            for word in {max(own, key=len), "".join(own)}:
                by_word[word].append((company, own))
    found: dict[Wanted, list[tuple[int, str]]] = defaultdict(list)

    def shares_a_word(name: str | None) -> bool:
        signed = _words(name or "")
        return not by_word.keys().isdisjoint((*signed, "".join(signed)))

    try:
        sieve = Sieve(fields=("name",), passes=shares_a_word, needs_website=True)
        for place in read_places(path, sieve) if by_word else ():
            signed = _words(place.name or "")
            for company, own in (pair for word in {*signed, "".join(signed)} for pair in by_word.get(word, ())):
                rank = _rank(own, signed, company[1], place)
                is_kept = rank is not None and (rank < 2 or len(found[company]) < MOST_KEPT)
                if rank is not None and is_kept and (url := website_of(place)) and not is_social(url):
                    found[company].append((rank, url))
    except FirmyError as error:
        logger.warning("The places file is not searched for websites. %s", error)
    return {company: _best(matches) for company, matches in found.items() if matches}


def _rank(own: list[str], signed: list[str], town: str | None, place: Place) -> int | None:
    """A shop sign may add words to the name, but then the town must agree. A firm may work far from its seat."""
    is_same = "".join(own) == "".join(signed)
    if not is_same and not set(own) <= set(signed):
        return None
    if town and home_of(place.street, place.locality, place.postcode, place.point) in _towns(town):
        return 0 if is_same else 1
    return 2 if is_same else 3 if len(own) > 1 else None


def _best(matches: list[tuple[int, str]]) -> list[str]:
    sites: dict[str | None, str] = {}
    for _, url in sorted(matches):
        sites.setdefault(site_id(url), url)
    return list(sites.values())[:MOST_WEBSITES]


@lru_cache(maxsize=10_000)
def _towns(town: str) -> list[Municipality]:
    return municipalities_of(town, "")[0]


def _words(name: str) -> list[str]:
    return [word for word in fold_words(name).split() if word not in FORM_WORDS]
