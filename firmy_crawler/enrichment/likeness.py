"""Tells whether two names or two addresses, from different sources, mean the same."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..extraction.candidates.addresses.postal import Address, address_from, parse_address, same_place
from ..extraction.candidates.names.legal import LIQUIDATION, bare_name, core_words, form_letters, legal_form, same_name
from ..sources.geography.locating import locate
from ..text import compact, digits, words

_COMPANY_FORMS = {"sro", "as", "vos", "ks"}
_RECORD_FORM = re.compile(r"([^,]+ [0-9][0-9/]*[a-z]?), (?:([0-9]{3} [0-9]{2}) ([^,]+)|([^,0-9]+))")
_TOWN_PART = re.compile(r"(?:(?P<postcode>\d{3} ?\d\d) ?)?(?P<town>\D.*)?")


def name_words(name: str) -> set[str]:
    """Returns the words of a name without its legal form, in lower case and without diacritics."""
    return set(words(bare_name(name)))


def name_key(name: str) -> tuple[str, str]:
    """Returns a name's core and its legal form, both without case, punctuation, titles or differences of spelling."""
    return core_words(name), form_letters(name)


def names_agree(one: str, other: str) -> bool:
    """Returns whether two names are one company's, whatever their spelling.

    Names with different company forms, such as `s.r.o.` and `a.s.`, never agree.
    """
    if one == other or compact(one) == compact(other):
        return True
    one, other = LIQUIDATION.sub("", one), LIQUIDATION.sub("", other)
    if len({form_letters(one), form_letters(other)} & _COMPANY_FORMS) > 1:
        return False
    if core_words(one) == core_words(other) or (same_name(one, other) and digits(one) == digits(other)):
        return True
    # A sole trader or a school is often printed with more or fewer words than it is registered with. A company is not.
    shorter, longer = sorted(map(name_words, (one, other)), key=len)
    both_companies = legal_form(one)[1] == legal_form(other)[1] == "company"
    return len(shorter) > 1 and shorter <= longer and not both_companies


@lru_cache(maxsize=4096)
def place_of(text: str) -> Address:
    """Splits a text into street, postcode and town.

    It also takes what would not pass for an address on a page, such as a street alone or one with no number.
    """
    if parts := _RECORD_FORM.fullmatch(text):  # an address in the record's own form needs no parser
        return Address(parts[1], parts[2], parts[3] or parts[4])
    if address := parse_address(text):
        return address
    street, _, last = text.rpartition(", ")
    if (town := _TOWN_PART.fullmatch(last)) and (street or town["postcode"]):
        return address_from(street, town["postcode"], town["town"])
    return address_from(text, None, None)


def is_among(place: Address, others: Iterable[Address]) -> bool:
    """Returns whether the place may be one of the others. Where either side gives no street, the towns decide."""
    return any(_same_street(place, other) and same_town(place, other) for other in others)


def same_town(one: Address, other: Address) -> bool:
    """Returns True unless the towns are known to differ: `Praha 4` is in `Praha`, and `Brno-Židenice` in `Brno`."""
    if one.postcode and one.postcode == other.postcode:
        return True
    if one.postcode and other.postcode and one.postcode[0] != other.postcode[0]:
        return False
    if not one.city or not other.city or compact(one.city) == compact(other.city):
        return True
    first, second = (locate(place.city, place.postcode, str(place)) for place in (one, other))
    if first.municipality and first.municipality == second.municipality:
        return True
    # An address may name the village in place of a street, or the town that has its post office.
    if any(
        f" {' '.join(words(a.city or ''))} " in f" {' '.join(words(str(b)))} " for a, b in [(one, other), (other, one)]
    ):
        return True
    return not (first.municipality and second.municipality) and words(one.city)[:1] == words(other.city)[:1]


def _same_street(one: Address, other: Address) -> bool:
    """Returns True unless both addresses name a street, and the streets or house numbers differ."""
    if one.street == other.street or not (_has_street(one) and _has_street(other)):
        return True
    return same_place(Address(one.street, None, None), Address(other.street, None, None))


def _has_street(place: Address) -> bool:
    """Returns whether the street part holds a real word, and not only a number or an abbreviation."""
    return any(len(word) > 2 and word.isalpha() for word in words(place.street or ""))
