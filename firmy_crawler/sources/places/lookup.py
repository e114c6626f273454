"""Proposes websites for companies from Overture's places. The matches are loose, since each site is verified later.

A wanted company is one whose website is looked for.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum, auto
from functools import lru_cache
from pathlib import Path

from ...domains import is_social, site_id
from ...errors import FirmyError
from ...extraction.candidates.addresses.postal import parse_address, same_address
from ...extraction.candidates.names.legal import legal_form
from ...items import Wanted
from ...text import digits, fold, fold_words
from ..geography.locating import municipalities_of, municipality_of_place
from ..geography.tables import Municipality
from ..lists.companies import PHONE_DIGITS
from .place import Place, PlaceFilter, listing_of, website_of
from .reading import places_file, read_places
from .trades import is_trade_word

logger = logging.getLogger(__name__)

MAX_WEBSITES = 4
MIN_WORD_LENGTH = 4
_HOUSE = re.compile(r"([a-z]{3,}+)[^a-z0-9]++(?:c\. ?p\. ?)?(\d+)(?:/(\d+))?")
LEGAL_FORM_WORDS = frozenset({"s", "r", "o", "a", "spol", "sro", "as"})  # faster than `legal_form`

NameAndTown = tuple[str, str | None]  # a name, and its town if known
MAX_SITES_PER_HOUSE = 6  # a house with more sites is an office block or a mall, and says nothing about any of them


class Match(IntEnum):
    """What a place has in common with a company, from the strongest sign to the weakest."""

    PHONE = auto()
    NAME_IN_TOWN = auto()
    ALL_WORDS_IN_TOWN = auto()  # the place's name has further words
    NAME = auto()
    ALL_WORDS = auto()
    ADDRESS = auto()
    ONE_WORD_IN_TOWN = auto()


Rank = tuple[Match, int]  # with the number of words in which the names differ; the lowest is the likeliest


class _AddressIndex:
    """The wanted companies' addresses, indexed by the last word of the street's name and each house number."""

    def __init__(self, companies: Iterable[Wanted]) -> None:
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for company in companies:
            if company.address and (address := parse_address(company.address)):
                for key in _house_keys(address.street):
                    self._index[key].add(company.address)

    def may_match(self, street: str | None) -> bool:
        """Returns whether the street is worth comparing with `matches`. It is a quick test that misses no match."""
        return bool(self._index) and not self._index.keys().isdisjoint(_house_keys(street))

    def matches(self, place: Place) -> list[str]:
        """Returns those of the wanted companies' addresses that are the same as the place's address."""
        near = {address for key in _house_keys(place.street) for address in self._index.get(key, ())}
        return [address for address in near if same_address(address, listing_of(place).address or "")]


class _NameIndex:
    """The wanted companies' names, indexed by their words.

    A place seldom goes by its legal name, so in the company's own town one distinctive word in common is a match.
    """

    def __init__(self, wanted: Iterable[NameAndTown]) -> None:
        self.words = {company: own for company in wanted if (own := _name_words(legal_form(company[0])[0]))}
        self._index: dict[str, dict[Municipality | None, list[NameAndTown]]] = defaultdict(lambda: defaultdict(list))
        counts = Counter(word for own in self.words.values() for word in own)
        for company, own in self.words.items():
            for word in {"".join(own), min(own, key=lambda word: (counts[word], -len(word)))}:
                self._index[word][None].append(company)
            for town in _towns(company[1]):
                for word in set(own) - set(_name_words(town.name)):
                    if len(word) >= MIN_WORD_LENGTH and not is_trade_word(word):
                        self._index[word][town].append(company)

    def may_match(self, name: str | None) -> bool:
        """Returns whether the name is worth comparing with `matches`. It is a quick test that misses no match."""
        place_words = _name_words(name or "")
        return not self._index.keys().isdisjoint((*place_words, "".join(place_words)))

    def matches(self, place: Place) -> Iterator[tuple[NameAndTown, Rank]]:
        """Yields each wanted name that resembles the place's, with the rank of the match."""
        place_words, home = (
            _name_words(place.name or ""),
            municipality_of_place(place.street, place.locality, place.postcode, place.point),
        )
        indexed = [self._index[word] for word in {*place_words, "".join(place_words)} if word in self._index]
        neighbours = {company for by_town in indexed for company in by_town.get(home, ()) if home}
        for company in neighbours.union(*(by_town.get(None, ()) for by_town in indexed)):
            own, is_near = self.words[company], home in _towns(company[1])
            missing, added = len(set(own) - set(place_words)), len(set(place_words) - set(own))
            if "".join(own) == "".join(place_words):
                yield company, (Match.NAME_IN_TOWN if is_near else Match.NAME, 0)
            elif not missing and (is_near or len(own) > 1):
                yield company, (Match.ALL_WORDS_IN_TOWN if is_near else Match.ALL_WORDS, added)
            elif company in neighbours:
                yield company, (Match.ONE_WORD_IN_TOWN, missing + added)


def candidate_websites(wanted: Iterable[Wanted], source: str | Path | None = None) -> dict[Wanted, list[str]]:
    """Returns for each company the websites of the places that share its name, phone or address, the likeliest first.

    It reads the file of places once: `source`, or else the download. It gives nothing when the download is not there,
    and never fetches it.
    """
    path = places_file(source)
    companies = set(wanted) if path.is_file() else set()
    names = _NameIndex((name, company.town) for company in companies for name in company.names)
    phones = {phone[-PHONE_DIGITS:] for company in companies for phone in company.phones}
    houses = _AddressIndex(companies)

    def may_match(name: str | None, street: str | None, numbers: list[str | None] | None) -> bool:
        return names.may_match(name) or houses.may_match(street) or not phones.isdisjoint(_phone_keys(numbers))

    # By what a place has in common with a company: its name and town, a phone number or an address.
    found: dict[NameAndTown | str, dict[str | None, tuple[Rank, str]]] = defaultdict(dict)
    try:
        place_filter = PlaceFilter(fields=("name", "street", "phones"), passes=may_match, needs_website=True)
        for place in read_places(path, place_filter) if companies else ():
            if (url := website_of(place)) and not is_social(url):
                for named, rank in names.matches(place):
                    _keep_best(found[named], rank, url)
                for phone in phones.intersection(_phone_keys(place.phones)):
                    _keep_best(found[phone], (Match.PHONE, 0), url)
                for address in houses.matches(place):
                    found[address][site_id(url)] = (Match.ADDRESS, 0), url
    except FirmyError as error:
        logger.warning("The places file is not searched for websites. %s", error)
    websites = {}
    for company in companies:
        keys: list[NameAndTown | str] = [(name, company.town) for name in company.names]
        keys += [phone[-PHONE_DIGITS:] for phone in company.phones]
        if company.address and len(found.get(company.address, ())) <= MAX_SITES_PER_HOUSE:
            keys.append(company.address)
        if ranked := sorted(entry for key in keys for entry in found.get(key, {}).values()):
            websites[company] = list(dict.fromkeys(url for _, url in ranked))[:MAX_WEBSITES]
    return websites


def _phone_keys(numbers: Iterable[str | None] | None) -> list[str]:
    """Returns the phone numbers' digits without their country codes."""
    return [digits(number)[-PHONE_DIGITS:] for number in numbers or () if number]


def _house_keys(street: str | None) -> list[tuple[str, str]]:
    """Returns the street's last word with each of its house numbers: two keys for `Dlouhá 345/12`."""
    house = _HOUSE.search(fold(street or ""))
    return [(house[1], number) for number in house.groups()[1:] if number] if house else []


def _keep_best(sites: dict[str | None, tuple[Rank, str]], rank: Rank, url: str) -> None:
    """Records the URL and its rank under its site's id in `sites`, unless the site has a better (lower) rank there.

    Only the MAX_WEBSITES best sites are kept.
    """
    site = site_id(url)
    sites[site] = min(sites.get(site, (rank, url)), (rank, url))
    if len(sites) > MAX_WEBSITES:
        del sites[max(sites, key=sites.__getitem__)]


@lru_cache(maxsize=10_000)
def _towns(town: str | None) -> Collection[Municipality]:
    """Returns the municipalities that a town's name may mean."""
    return municipalities_of(town, "")[0] if town else ()


def _name_words(name: str) -> list[str]:
    """Returns a name's words in lower case, without diacritics and the commonest legal forms."""
    return [word for word in fold_words(name).split() if word not in LEGAL_FORM_WORDS]
