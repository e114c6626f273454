"""Proposes websites for companies known by name. The matches are loose, since a site must then prove itself."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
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
from .trades import is_trade_word

logger = logging.getLogger(__name__)

MOST_WEBSITES = 4
SHORTEST_WORD = 4
FORM_WORDS = frozenset({"s", "r", "o", "a", "spol", "sro", "as"})  # quicker than `legal_form` for a million signs

Wanted = tuple[str, str | None]  # a name, and its town if known
Rank = tuple[int, int]  # the lower the likelier


def candidate_websites(wanted: Iterable[Wanted], source: str | Path | None = None) -> dict[Wanted, list[str]]:
    """The likeliest first, from one pass over the file. Gives nothing when it is not there, and never downloads it."""
    path = places_file(source)
    names = _Names(wanted if path.is_file() else ())
    found: dict[Wanted, dict[str | None, tuple[Rank, str]]] = defaultdict(dict)
    try:
        sieve = Sieve(fields=("name",), passes=names.may_match, needs_website=True)
        for place in read_places(path, sieve) if names.words else ():
            matches = list(names.matches(place))
            if matches and (url := website_of(place)) and not is_social(url):
                for company, rank in matches:
                    _keep(found[company], rank, url)
    except FirmyError as error:
        logger.warning("The places file is not searched for websites. %s", error)
    return {company: [url for _, url in sorted(sites.values())] for company, sites in found.items()}


class _Names:
    """A shop sign is seldom the legal name. In the company's own town, one telling word in common is enough."""

    def __init__(self, wanted: Iterable[Wanted]) -> None:
        self.words = {company: own for company in wanted if (own := _words(legal_form(company[0])[0]))}
        self._index: dict[str, dict[Municipality | None, list[Wanted]]] = defaultdict(lambda: defaultdict(list))
        counts = Counter(word for own in self.words.values() for word in own)
        for company, own in self.words.items():
            for word in {"".join(own), min(own, key=lambda word: (counts[word], -len(word)))}:
                self._index[word][None].append(company)
            for town in _towns(company[1]):
                for word in set(own) - set(_words(town.name)):
                    if len(word) >= SHORTEST_WORD and not is_trade_word(word):
                        self._index[word][town].append(company)

    def may_match(self, name: str | None) -> bool:
        signed = _words(name or "")
        return not self._index.keys().isdisjoint((*signed, "".join(signed)))

    def matches(self, place: Place) -> Iterator[tuple[Wanted, Rank]]:
        signed, home = _words(place.name or ""), home_of(place.street, place.locality, place.postcode, place.point)
        indexed = [self._index[word] for word in {*signed, "".join(signed)} if word in self._index]
        neighbours = {company for by_town in indexed for company in by_town.get(home, ()) if home}
        for company in neighbours.union(*(by_town.get(None, ()) for by_town in indexed)):
            own, is_near = self.words[company], home in _towns(company[1])
            missing, added = len(set(own) - set(signed)), len(set(signed) - set(own))
            if "".join(own) == "".join(signed):
                yield company, (0 if is_near else 2, 0)
            elif not missing and (is_near or len(own) > 1):
                yield company, (1 if is_near else 3, added)
            elif company in neighbours:
                yield company, (4, missing + added)


def _keep(sites: dict[str | None, tuple[Rank, str]], rank: Rank, url: str) -> None:
    site = site_id(url)
    sites[site] = min(sites.get(site, (rank, url)), (rank, url))
    if len(sites) > MOST_WEBSITES:
        del sites[max(sites, key=sites.__getitem__)]


@lru_cache(maxsize=10_000)
def _towns(town: str | None) -> Collection[Municipality]:
    return municipalities_of(town, "")[0] if town else ()


def _words(name: str) -> list[str]:
    return [word for word in fold_words(name).split() if word not in FORM_WORDS]
