"""Tells whether the website that a place lists is still the place's. Domains lapse, and others take them."""

from ...extraction.candidates.addresses.postal import parse_address
from ...extraction.candidates.names.legal import legal_form
from ...record import Company, Listing
from ...text import compact, words
from .credit import credit_for
from .geography.locating import locate
from .trades import is_trade_word

SHORTEST_WORD = 3


def is_someone_elses(site: Company, place: Listing) -> bool:
    """Whether the site says who runs it, and shares no contact, no telling word of its name and no town with the place.

    `site` holds what the site itself states, before anything is filled in.
    """
    if not credit_for(place) or not (site.company_name or site.company_in or site.company_address or site.phones):
        return False
    phones = {*site.phones, *(phone for branch in site.branches for phone in branch.phones)}
    emails = {*site.emails, *(email for branch in site.branches for email in branch.emails)}
    if not (phones.isdisjoint(place.phones) and emails.isdisjoint(place.emails)) or _shares_a_name(site, place):
        return False
    addresses = [site.company_address, *site.addresses, *(branch.address for branch in site.branches)]
    towns = set(map(_town, addresses)) - {None}
    if _town(place.address) in towns:
        return False
    return bool(site.company_name or (towns and place.address) or (site.phones and place.phones))


def _shares_a_name(site: Company, place: Listing) -> bool:
    """The domain is no evidence: it is the one thing that a new owner keeps."""
    sign = legal_form(place.name or "")[0]
    names = [legal_form(name)[0] for name in (site.company_name, site.trade_name) if name]
    stated = {word for name in (*names, site.description or "") for word in words(name)}
    shared = (word for word in words(sign) if len(word) >= SHORTEST_WORD and word in stated)
    is_whole = any(compact(name) == compact(sign) for name in names)
    return is_whole or any(not is_trade_word(word) and word not in words(place.address or "") for word in shared)


def _town(address: str | None) -> str | None:
    """Praha is too large to show anything, so there the postcode must agree."""
    parts = parse_address(address) if address else None
    town = locate(parts.city, parts.postcode, address).municipality if parts else None
    return parts.postcode if parts and town == "Praha" else town
