"""Tells whether the website that a place lists is still the place's. Domains lapse, and others take them."""

import re

from ...extraction.candidates.addresses.postal import parse_address, same_address
from ...extraction.candidates.names.legal import legal_form
from ...record import Company, Listing
from ...text import compact, words
from ...vocabulary import folded_set, vocabulary
from ..geography.locating import locate
from .place import PLACE_PREFIX
from .trades import industries_of, is_trade_word

MIN_WORD_LENGTH = 3

_DOMAIN = re.compile(r"[\w-]+\.(?:cz|com|eu|net|org|info)\b", re.IGNORECASE)


def has_another_owner(site: Company, place: Listing) -> bool:
    """Returns whether the website that a place lists now seems to belong to a different company.

    That is so if the site describes a company whose name, address and contacts all differ from the place's. `site` is
    the record extracted from the website alone. A shared town is no match, and neither is the domain, which a new owner
    keeps. A listing that is not from Overture's places always gives False.
    """
    if not place.id.startswith(PLACE_PREFIX):
        return False
    phones = {*site.phones, *(phone for branch in site.branches for phone in branch.phones)}
    emails = {*site.emails, *(email for branch in site.branches for email in branch.emails)}
    addresses = list(filter(None, [site.company_address, *site.addresses, *(one.address for one in site.branches)]))
    if not (phones.isdisjoint(place.phones) and emails.isdisjoint(place.emails)):
        return False
    if place.address and any(same_address(place.address, address) for address in addresses):
        return False
    industries = industries_of(place.categories)
    is_other_trade = bool(site.industry and industries and site.industry not in industries)
    if _shares_a_name(site, place, is_other_trade=is_other_trade):
        return False
    if site.industry in industries:
        # A site in the place's industry may be the place under another name, so only other contacts show a new owner.
        towns = set(map(_town_key, addresses)) - {None}
        is_elsewhere = bool(towns and _town_key(place.address) not in {*towns, None})
        return is_elsewhere or bool(addresses and place.address and phones and place.phones)
    profiles = compact(
        " ".join(filter(None, [site.facebook, site.instagram, site.twitter, site.linkedin, site.youtube]))
    )
    has_other_profiles = profiles and not any(word in profiles for word in _distinctive_words(place))
    is_described = site.company_name or site.company_in or addresses or phones or emails or has_other_profiles
    return is_other_trade or bool(is_described)


def _shares_a_name(site: Company, place: Listing, *, is_other_trade: bool) -> bool:
    """Returns whether the site uses the place's whole name, or a distinctive word of it.

    `is_other_trade` says that the site's industry does not fit the place. Then only the site's own names are searched,
    and not its description and e-mail addresses too.
    """
    place_name, distinctive = legal_form(place.name or "")[0], _distinctive_words(place)
    texts = [site.company_name, site.trade_name]
    if not is_other_trade:
        texts += [site.description, *(email.partition("@")[0] for email in site.emails)]
    elif any(word in compact(site.id) for word in distinctive):
        texts = [site.company_name]  # a new owner often makes a brand of the old domain
    stated = [legal_form(text)[0] for text in texts if text]
    is_whole = bool(compact(place_name)) and compact(place_name) in map(compact, stated)
    return is_whole or any(distinctive.intersection(words(_DOMAIN.sub("", text))) for text in stated)


def _distinctive_words(place: Listing) -> set[str]:
    """Returns the words of the place's name that are neither a trade, a common word nor a part of its address."""
    common = folded_set(vocabulary("trades", __package__)["common_words"]).union(words(place.address or ""))
    named = set(words(legal_form(place.name or "")[0])) - common
    return {word for word in named if len(word) >= MIN_WORD_LENGTH and not is_trade_word(word)}


def _town_key(address: str | None) -> str | None:
    """Returns a key for comparing the towns of two addresses: the municipality's name, or None if it is unknown.

    In Praha the key is the postcode, because two firms in so large a city have little in common.
    """
    parts = parse_address(address) if address else None
    town = locate(parts.city, parts.postcode, address).municipality if parts else None
    return parts.postcode if parts and town == "Praha" else town
