"""Candidates from the schema.org data that a site gives about its operator."""

import html
import re
from collections.abc import Iterator
from typing import Any

from ...text import digits, squeeze
from ..reading.document import Document
from ..reading.structured import NOT_ORGANISATION, Node, listed, nodes_in, short_name, structured_data
from . import emails, identifiers, phones, social
from .addresses import postal as addresses
from .candidate import Candidate, in_metadata
from .hours import weekly as hours
from .names import legal as names
from .names import people
from .names import trade as trade_names

# Through these, a node of another type may lead to the operator. An author, brand or organiser is someone else.
_LEADS_ON = ("@graph", "publisher", "provider", "mainEntity", "about", "seller", "worksFor", "copyrightHolder")
_PARTS = ("contactPoint", "department", "location", "hasPOS")
_Found = tuple[str, Any, str, list[str]]  # field, value, text as given, traits


def find_in_metadata(document: Document, seen: set[str]) -> Iterator[Candidate]:
    for node in nodes_in(list(structured_data(document, seen)), _LEADS_ON):
        yield from find_in_node(document, node)


def find_in_node(document: Document, node: Node) -> Iterator[Candidate]:
    """The values of a node that describes an organisation or a person, and of its departments."""
    types = [short_name(name) for name in _texts(node, "@type")]
    document.schema_types += types
    if all(map(NOT_ORGANISATION.search, types)):
        return
    for part in nodes_in(node, _PARTS):
        traits = ["of_person"] * (types == ["Person"]) + ["of_part"] * (part is not node)
        is_address = [short_name(name) for name in _texts(part, "@type")] == ["PostalAddress"]
        for field, value, text, more in _values({"address": part} if is_address else part):
            yield in_metadata(document, field, value, text, *traits, *more)


def _texts(node: Node, *keys: str) -> list[str]:
    values = [
        value.get("@value", value.get("value")) if isinstance(value, dict) else value
        for key in keys
        for value in listed(node.get(key))
    ]
    return [html.unescape(str(value))[:500].strip() for value in values if isinstance(value, str | int)]


def _values(node: Node) -> Iterator[_Found]:
    is_person = "Person" in _texts(node, "@type")
    for text in _texts(node, "legalName"):
        with_form = names.legal_name(text)
        person = None if with_form else people.name_in(text)
        kind = "person" if person else "form" if with_form else "formless"
        yield "company_name", person or squeeze(text), text, ["legal_name", kind]
    for text in _texts(node, "name", "alternateName"):
        if name := names.legal_name(text):
            yield "company_name", name, text, ["form"]
        elif is_person and (person := people.name_in(text)):
            yield "company_name", person, text, ["person"]
        if not is_person and 1 < len(text) < 80:
            yield "trade_name", names.core_name(squeeze(text)), text, trade_names.traits_of(text)
    for text in _texts(node, "taxID", "vatID", "identifier"):
        number = digits(text)
        if text.upper().startswith("CZ") and 8 <= len(number) <= 10:
            yield "vat_id", f"CZ{number}", text, identifiers.dic_traits(number)
        elif identifiers.has_check_digit(number) and len(text) < 16:
            yield "company_in", number, text, identifiers.ico_traits(number)
    for text in _texts(node, "telephone"):
        for number, *_ in phones.numbers_in(text):
            yield "phones", number, text, phones.traits_of(number)
    for text in _texts(node, "email"):
        if email := emails.normalise_email(text):
            yield "emails", email, text, emails.traits_of(email)
    for text in _texts(node, "sameAs"):
        if found := social.profile(text):
            yield *found, text, social.traits_of(found[1])
    for given in listed(node.get("address")):
        if address := _address(given):
            yield "addresses", address, str(address), addresses.traits_of(address)
    text = "\n".join([*_texts(node, "openingHours"), *map(_rule, listed(node.get("openingHoursSpecification")))])
    if week := hours.parse_hours(text):
        yield "opening_hours", week, squeeze(text), hours.traits_of(week)


def _address(given: Any) -> addresses.Address | None:
    if not isinstance(given, dict):
        return addresses.parse_address(given[:300]) if isinstance(given, str) else None
    street, postcode, city, country = (
        next(iter(_texts(given, key)), "")
        for key in ("streetAddress", "postalCode", "addressLocality", "addressCountry")
    )
    if not street or street == city or (country and not re.match(r"cz|[čc]es", country, re.I)):
        return None
    whole = addresses.parse_address(street)
    if whole and whole.postcode:
        return whole
    address = addresses.address_from(street, postcode, city)
    return address if address.postcode or (address.city and re.search(r"\d", street)) else None


def _rule(specification: Any) -> str:
    """An OpeningHoursSpecification as text, so that the one grammar reads it. Those for given dates are exceptions."""
    if not isinstance(specification, dict) or specification.get("validThrough"):
        return ""
    opens, closes = ("".join(_texts(specification, key)[:1])[:5] for key in ("opens", "closes"))
    days = ", ".join(map(short_name, _texts(specification, "dayOfWeek")))
    return f"{days} {opens}-{closes.replace('23:59', '24:00')}" if days and opens != closes else ""
