"""Fills what a site does not state from its listings: the directory or register entries that led to it.

A place is a business as a directory lists it. The seat is the registered office, and premises are the record's other
`addresses`. The register is the Czech state register of companies. The parameter `name` is the name of a record's
field.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import fields
from operator import eq
from typing import Any
from urllib.parse import urlsplit

from ..domains import site_id, web_url
from ..extraction.candidates.addresses.postal import parse_address, same_address
from ..extraction.candidates.names.legal import legal_form, same_name
from ..messages import Message, joined
from ..record import Company, Evidence, Listing, RegisterListing
from ..sources.places.ownership import has_another_owner
from ..sources.places.place import REGISTER_PREFIX
from ..text import words
from ..vocabulary import vocabulary

DIRECTORY_CONFIDENCE = 0.7
REGISTER_CONFIDENCE = 0.95
LOST_SITE_CONFIDENCE = 0.3  # that a site which shows nothing of a listed place still belongs to it
MOST_CONTACTS = 5  # a chain's entries may give hundreds

_TITLE_PARTS = re.compile(r"\s[-–—|]\s|\s*[()]\s*|(?<=\.),\s")
_AFTER_THE_NAME = re.compile(r"(?:,|\s[-–—])\s\w{2,}(?![\w.])")  # where a branch's town or street stands


def separate_lost_places(site: Company) -> list[Company]:
    """Handles directory entries that link to this `site` although another company owns it now.

    It removes those entries from the site's record, and returns a new record without a website for each. If no entry is
    left, the site's record gets the status `no_website` and a warning for the user to check.
    """
    lost = [listing for listing in site.listings if has_another_owner(site, listing)]
    site.listings = [listing for listing in site.listings if listing not in lost]
    if lost and not site.listings:
        place = ", ".join(filter(None, [lost[0].name, lost[0].address, *lost[0].phones[:1]]))
        site.status = "no_website"
        site.status_detail = joined([site.status_detail, Message("record.new_owner", place=place)])
        site.evidence["listings"] = [Evidence(lost[0].name, lost[0].url, place, "directory", LOST_SITE_CONFIDENCE)]
    detail = Message("record.lost_site", site=site.id)
    return [Company(listing.id, status="no_website", status_detail=detail, listings=[listing]) for listing in lost]


def fill_from_listings(company: Company) -> None:
    """Fills the record's empty fields from its listings, and notes each value's source in the evidence."""
    if selected := [listing for listing in company.listings if isinstance(listing, RegisterListing)]:
        _fill_from_register(company, selected)
    elif company.listings and not company.listings[0].id.startswith(REGISTER_PREFIX):
        _fill_from_directory(company)


def _fill_from_register(company: Company, selected: list[RegisterListing]) -> None:
    """Sets the record's `register`, and fills a missing name, IČO or seat from the state register's entry.

    `selected` are the record's listings from the register. The listing with the record's IČO is used, or else the
    first. Filling is safe, because either the site has proved to be the firm's or there is no site.
    """
    firm = next((one for one in selected if one.company_in == company.company_in), selected[0])
    code, state = firm.register["legal_form_code"], firm.register["state"]
    company.register = {
        "company_in": firm.company_in,
        "name": firm.name,
        "seat": firm.address,
        "legal_form": code and vocabulary("legal_forms", __package__).get(code, code),
        **firm.register,
        "flags": [] if state == "active" else [state],
    }
    company.listings = [Listing(*(getattr(one, field.name) for field in fields(Listing))) for one in selected]
    if company.company_in not in (None, firm.company_in):
        return  # the user has corrected the IČO
    stated = {"company_name": firm.name, "company_in": firm.company_in, "company_address": firm.address}
    for name, value in stated.items():
        if value and not _is_settled(company, name):
            setattr(company, name, value)
            company.evidence[name] = [Evidence(value, firm.url, value, "register", REGISTER_CONFIDENCE)]
            if name == "company_address":
                company.street, company.postcode, company.city = firm.seat_parts


def _fill_from_directory(company: Company) -> None:
    """Fills the empty fields on which the company's directory entries agree, and adds their commonest contacts."""
    # An entry of another firm, such as a franchisee, says nothing about who runs the site.
    own = [listing for listing in company.listings if not _is_another_firm(company, listing)]
    if len({listing.company_in for listing in own} - {None}) <= 1:
        _fill_if_agreed(company, own, "company_name", _legal_name, same_name)
        if company.company_name or not any(map(_legal_name, own)):
            _fill_if_agreed(company, own, "company_in", lambda listing: listing.company_in)
            _fill_if_agreed(company, own, "data_box", lambda listing: listing.data_box)
    _fill_if_agreed(company, own, "trade_name", lambda listing: None if _legal_name(listing) else listing.name)
    if len(own) == 1 or all(listing.opening_hours for listing in own):
        _fill_if_agreed(company, own, "opening_hours", lambda listing: listing.opening_hours)
    for name in ("phones", "emails"):
        counts = Counter(value for listing in own if not _is_settled(company, name) for value in getattr(listing, name))
        for value, _ in counts.most_common(MOST_CONTACTS):
            _add_value(company, name, value, next(listing for listing in own if value in getattr(listing, name)))
    _fill_addresses(company, own)


def _is_settled(company: Company, name: str) -> bool:
    """Returns whether the field has a value, or was emptied by the user, which leaves evidence with no value."""
    return bool(getattr(company, name)) or name in company.evidence


def _legal_name(listing: Listing) -> str | None:
    """Returns the part of an entry's title that has a legal form: `Alfa s.r.o.` of `Alfa s.r.o. - pobočka Brno`."""
    return next((part for part in _TITLE_PARTS.split(listing.name or "") if legal_form(part)[1]), None)


def _is_another_firm(company: Company, listing: Listing) -> bool:
    """Returns whether the entry has another IČO than the site or, if either has none, another legal name."""
    if company.company_in and listing.company_in:
        return company.company_in != listing.company_in
    name = _legal_name(listing)
    return bool(name and company.company_name and not same_name(name, company.company_name))


def _fill_if_agreed(
    company: Company,
    listings: list[Listing],
    name: str,
    read: Callable[[Listing], Any],
    same: Callable[[Any, Any], bool] = eq,
) -> None:
    """Fills the empty field `name` from the listings, if all the listings that have a value for it agree.

    `read` returns a listing's value, and `same` tells whether two values agree.
    """
    if _is_settled(company, name):
        return
    stated = [(value, listing) for listing in listings if (value := read(listing))]
    if stated and all(same(value, stated[0][0]) for value, _ in stated[1:]):
        _add_value(company, name, *stated[0])


def _fill_addresses(company: Company, listings: list[Listing]) -> None:
    """Adds the listings' addresses to the record, unless the site itself names premises.

    If all the listings have one address and none looks like a branch, that address fills an empty seat. Otherwise the
    addresses are added as premises.
    """
    if _is_settled(company, "addresses"):
        return  # the site names its premises, so an entry's address is most likely one of them
    places = {listing.address: listing for listing in reversed(listings) if listing.address}
    if not places:
        return
    address, listing = next(reversed(places.items()))
    only_place = all(same_address(address, other) for other in places if other != address)
    is_chain = not only_place or len(listings) < len(company.listings) or any(map(_is_branch, listings))
    if not _is_settled(company, "company_address") and not is_chain:
        if parts := parse_address(address):
            company.street, company.postcode, company.city = parts.street, parts.postcode, parts.city
        _add_value(company, "company_address", address, listing)
        return
    for premises in [address] if only_place else reversed(places):
        if not (company.company_address and same_address(premises, company.company_address)):
            _add_value(company, "addresses", premises, places[premises])


def _is_branch(listing: Listing) -> bool:
    """Returns whether the entry's title or link shows that it is one branch of a chain.

    A crawl of one region may meet only a single entry of a chain.
    """
    cues = vocabulary("branches", __package__)
    url = web_url(listing.website or "") or ""
    inner_page = "/" not in (site_id(url) or "/") and set(words(urlsplit(url).path)) - set(cues["home_page_words"])
    titled = set(words(listing.name or "")) & set(cues["title_words"])
    suffix = _AFTER_THE_NAME.search(listing.name or "")
    placed = suffix and set(words(suffix[0])) & set(words(listing.address or ""))
    return bool(inner_page or titled or placed or _legal_name(listing) not in (None, listing.name))


def _add_value(company: Company, name: str, value: Any, listing: Listing) -> None:
    """Puts a directory entry's value into the record's field, or adds it to a list, with the entry as evidence."""
    held = getattr(company, name)
    setattr(company, name, [*held, value] if isinstance(held, list) else value)
    text = value if isinstance(value, str) else ""
    company.evidence.setdefault(name, []).append(Evidence(value, listing.url, text, "directory", DIRECTORY_CONFIDENCE))
