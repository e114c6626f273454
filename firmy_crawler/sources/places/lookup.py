"""Proposes websites for companies from the open places. The matches are loose, since a site must then prove itself."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from ...domains import is_social, site_id
from ...errors import FirmyError
from ...extraction.candidates.addresses.postal import parse_address, same_address
from ...extraction.candidates.names.legal import legal_form
from ...items import Wanted
from ...text import digits, fold, fold_words
from .geography.homes import home_of
from .geography.locating import municipalities_of
from .geography.tables import Municipality
from .place import Place, listing_of, website_of
from .reading import Sieve, places_file, read_places
from .trades import is_trade_word

logger = logging.getLogger(__name__)

MOST_WEBSITES = 4
SHORTEST_WORD = 4
PHONE_DIGITS = 9  # without the country code
_HOUSE = re.compile(r"([a-z]{3,}+)[^a-z0-9]++(?:c\. ?p\. ?)?(\d+)(?:/(\d+))?")
FORM_WORDS = frozenset({"s", "r", "o", "a", "spol", "sro", "as"})  # quicker than `legal_form` for a million signs

Named = tuple[str, str | None]  # a name, and its town if known
Rank = tuple[float, int]  # the lower the likelier
SAME_PHONE: Rank = (-1, 0)
SAME_HOUSE: Rank = (3.5, 0)  # after the matches of a whole name, and before those of one word
MOST_TENANTS = 6  # a house with more sites is an office block or a mall, and says nothing about any of them


def candidate_websites(wanted: Iterable[Wanted], source: str | Path | None = None) -> dict[Wanted, list[str]]:
    """Returns the sites of the places with each company's name, phone or address, the likeliest first.

    It reads the file once. It gives nothing when the file is not there, and never downloads it.
    """
    path = places_file(source)
    companies = set(wanted) if path.is_file() else set()
    names = _Names((name, company.town) for company in companies for name in company.names)
    phones = {phone[-PHONE_DIGITS:] for company in companies for phone in company.phones}
    houses = _Houses(companies)

    def may_match(name: str | None, street: str | None, numbers: list[str | None] | None) -> bool:
        return names.may_match(name) or houses.may_match(street) or not phones.isdisjoint(_phone_keys(numbers))

    # By what a place has in common with a company: its name and town, a phone number or an address.
    found: dict[Named | str, dict[str | None, tuple[Rank, str]]] = defaultdict(dict)
    try:
        sieve = Sieve(fields=("name", "street", "phones"), passes=may_match, needs_website=True)
        for place in read_places(path, sieve) if companies else ():
            if (url := website_of(place)) and not is_social(url):
                for named, rank in names.matches(place):
                    _keep(found[named], rank, url)
                for phone in phones.intersection(_phone_keys(place.phones)):
                    _keep(found[phone], SAME_PHONE, url)
                for address in houses.matches(place):
                    found[address][site_id(url)] = SAME_HOUSE, url
    except FirmyError as error:
        logger.warning("The places file is not searched for websites. %s", error)
    websites = {}
    for company in companies:
        keys: list[Named | str] = [(name, company.town) for name in company.names]
        keys += [phone[-PHONE_DIGITS:] for phone in company.phones]
        if company.address and len(found.get(company.address, ())) <= MOST_TENANTS:
            keys.append(company.address)
        if ranked := sorted(entry for key in keys for entry in found.get(key, {}).values()):
            websites[company] = list(dict.fromkeys(url for _, url in ranked))[:MOST_WEBSITES]
    return websites


def _phone_keys(numbers: Iterable[str | None] | None) -> list[str]:
    return [digits(number)[-PHONE_DIGITS:] for number in numbers or () if number]


class _Houses:
    """The companies' addresses, by the last word of the street's name and each house number."""

    def __init__(self, companies: Iterable[Wanted]) -> None:
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for company in companies:
            if company.address and (address := parse_address(company.address)):
                for key in _house_keys(address.street):
                    self._index[key].add(company.address)

    def may_match(self, street: str | None) -> bool:
        return bool(self._index) and not self._index.keys().isdisjoint(_house_keys(street))

    def matches(self, place: Place) -> list[str]:
        near = {address for key in _house_keys(place.street) for address in self._index.get(key, ())}
        return [address for address in near if same_address(address, listing_of(place).address or "")]


def _house_keys(street: str | None) -> list[tuple[str, str]]:
    house = _HOUSE.search(fold(street or ""))
    return [(house[1], number) for number in house.groups()[1:] if number] if house else []


class _Names:
    """A shop sign is seldom the legal name. In the company's own town, one telling word in common is enough."""

    def __init__(self, wanted: Iterable[Named]) -> None:
        self.words = {company: own for company in wanted if (own := _words(legal_form(company[0])[0]))}
        self._index: dict[str, dict[Municipality | None, list[Named]]] = defaultdict(lambda: defaultdict(list))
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

    def matches(self, place: Place) -> Iterator[tuple[Named, Rank]]:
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
