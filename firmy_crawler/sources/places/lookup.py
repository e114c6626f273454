"""Proposes websites for companies from Overture's places. The matches are loose, since each site is verified later.

A wanted company is one whose website is looked for. The index maps a key, such as a word of a name or a phone number,
to the wanted companies that have it.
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
MAX_SITES_PER_HOUSE = 6  # a house with more sites is an office block or a mall, and says nothing about any of them
LEGAL_FORM_WORDS = frozenset({"s", "r", "o", "a", "spol", "sro", "as"})  # faster than `legal_form`

_HOUSE = re.compile(r"([a-z]{3,}+)[^a-z0-9]++(?:c\. ?p\. ?)?(\d+)(?:/(\d+))?")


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
Index = dict[str, dict[Municipality | None, list[Wanted]]]  # by a key, and by the town where it counts, or None for any


def candidate_websites(wanted: Iterable[Wanted], source: str | Path | None = None) -> dict[Wanted, list[str]]:
    """Returns for each company the websites of the places that share its name, phone or address, the likeliest first.

    It reads the file of places once: `source`, or else the download. It gives nothing when the download is not there,
    and never fetches it.
    """
    path = places_file(source)
    index = _index_companies(set(wanted) if path.is_file() else set())
    # Maps a company, or a company's address, to the sites found for it. Each site has its best match's rank and URL.
    found: dict[Wanted | str | None, dict[str | None, tuple[Rank, str]]] = defaultdict(dict)
    shares_a_key = PlaceFilter(
        ("name", "street", "phones"), lambda *values: not index.keys().isdisjoint(_keys(*values)), needs_website=True
    )
    companies: set[Wanted] = set()
    try:
        for place in read_places(path, shares_a_key) if index else ():
            if (url := website_of(place)) and not is_social(url):
                for company, rank in _matches(place, index):
                    companies.add(company)
                    sites, site = found[company.address if rank[0] is Match.ADDRESS else company], site_id(url)
                    sites[site] = min(sites.get(site, (rank, url)), (rank, url))
                    if len(sites) > MAX_SITES_PER_HOUSE + 1:
                        del sites[max(sites, key=sites.__getitem__)]
    except FirmyError as error:
        logger.warning("The places file is not searched for websites. %s", error)
    websites = {}
    for company in companies:
        in_house = found[company.address] if len(found[company.address]) <= MAX_SITES_PER_HOUSE else {}
        if ranked := sorted([*found[company].values(), *in_house.values()]):
            websites[company] = list(dict.fromkeys(url for _, url in ranked))[:MAX_WEBSITES]
    return websites


def _index_companies(companies: Collection[Wanted]) -> Index:
    """Builds the index that maps a key to the companies that a place with that key may be.

    A company's keys are its phones, its street and house number, each whole name, and each name's rarest word. A place
    seldom goes by its legal name, so in the company's own town any distinctive word of a name is a key too.
    """
    index: Index = defaultdict(lambda: defaultdict(list))
    counts = Counter(word for company in companies for name in company.names for word in _legal_name_words(name))
    for company in companies:
        address = parse_address(company.address) if company.address else None
        for key in _keys(None, address.street if address else None, company.phones):
            index[key][None].append(company)
        for own in filter(None, map(_legal_name_words, company.names)):
            for key in {"".join(own), min(own, key=lambda word: (counts[word], -len(word)))}:
                index[key][None].append(company)
            for town in municipalities_of(company.town or "")[0]:
                for word in set(own).difference(town.key.split()):
                    if len(word) >= MIN_WORD_LENGTH and not is_trade_word(word):
                        index[word][town].append(company)
    return index


def _matches(place: Place, index: Index) -> Iterator[tuple[Wanted, Rank]]:
    """Yields (company, rank) for each indexed company that has the place's phone, address or a similar name.

    A company is yielded once for each such match. A lower rank is a stronger match.
    """
    home = municipality_of_place(place.street, place.locality, place.postcode, place.point)
    indexed = [index[key] for key in _keys(place.name, place.street, place.phones) if key in index]
    neighbours = {company for by_town in indexed for company in by_town.get(home, ()) if home}
    theirs, phones, houses = _name_words(place.name or ""), set(_keys(phones=place.phones)), _keys(street=place.street)
    housemates = {company for key in houses if key in index for company in index[key][None]}
    address = listing_of(place).address or "" if housemates else ""
    same_houses = {own for own in {company.address for company in housemates} if own and same_address(own, address)}
    for company in neighbours.union(*(by_town.get(None, ()) for by_town in indexed)):
        if any(phone[-PHONE_DIGITS:] in phones for phone in company.phones):
            yield company, (Match.PHONE, 0)
        if company.address in same_houses:
            yield company, (Match.ADDRESS, 0)
        is_near = home in municipalities_of(company.town or "")[0]
        for own in filter(None, map(_legal_name_words, company.names)):
            missing, added = len(set(own) - set(theirs)), len(set(theirs) - set(own))
            if "".join(own) == "".join(theirs):
                yield company, (Match.NAME_IN_TOWN if is_near else Match.NAME, 0)
            elif not missing and (is_near or len(own) > 1):
                yield company, (Match.ALL_WORDS_IN_TOWN if is_near else Match.ALL_WORDS, added)
            elif company in neighbours:
                yield company, (Match.ONE_WORD_IN_TOWN, missing + added)


def _keys(name: str | None = None, street: str | None = None, phones: Iterable[str | None] | None = None) -> list[str]:
    """Returns the index's keys for these values: the name's words, the whole name, the house and the phone numbers.

    A house is the street's last word with one house number, so `Dlouhá 345/12` gives two keys.
    """
    name_words = _name_words(name or "")
    house = _HOUSE.search(fold(street or ""))
    houses = [f"{house[1]} {number}" for number in house.groups()[1:] if number] if house else []
    numbers = [digits(phone)[-PHONE_DIGITS:] for phone in phones or () if phone]
    return list(filter(None, [*name_words, "".join(name_words), *houses, *numbers]))


@lru_cache(maxsize=100_000)
def _legal_name_words(name: str) -> list[str]:
    """Returns the words of a company's name, without any legal form."""
    return _name_words(legal_form(name)[0])


def _name_words(name: str) -> list[str]:
    """Returns a name's words in lower case, without diacritics and the commonest legal forms."""
    return [word for word in fold_words(name).split() if word not in LEGAL_FORM_WORDS]
