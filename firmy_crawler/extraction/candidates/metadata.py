"""Proposes candidates from the schema.org data that a site gives about its operator, whose site it is.

A node is one JSON-LD object, and a block is one script or marked-up element. A trait is a tag that scoring takes as a
feature.
"""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ...text import digits, fold, squeeze
from ..reading.cleaning import clean
from ..reading.document import Document
from ..reading.structured import NOT_ORGANISATION, Node, listed, nodes_in, short_name, structured_data
from . import emails, identifiers, phones, social
from .addresses import postal as addresses
from .candidate import Candidate, outside_text
from .hours import weekly as hours
from .names import legal as names
from .names import people

# The properties by which a node refers to others. An author, a brand or an organiser is not the operator.
_TO_OPERATOR = ("@graph", "publisher", "provider", "mainEntity", "about", "seller", "worksFor", "copyrightHolder")
_TO_DEPARTMENTS = ("contactPoint", "department", "location", "hasPOS")
_TO_OTHERS = ("author", "brand", "manufacturer", "organizer", "performer", "parentOrganization", "sponsor", "creator")
_REFERENCE_KEYS = frozenset([*_TO_OPERATOR[1:], *_TO_DEPARTMENTS, *_TO_OTHERS, "address", "openingHoursSpecification"])
_TIME = re.compile(r"(?<![\d-])(\d\d?(?:[:.]\d\d)?)(?![\d-]{3}\d\d-)(?::\d\d)?( ?[AaPp]\.?[Mm])?")
_OWN_ID = re.compile(r"#/?(?:schema/)?(?:organization|localbusiness)", re.I)
_MAX_NODES = 300
_Found = tuple[str, Any, str, Sequence[str]]  # field, value, text as given, traits


def find_in_metadata(document: Document, seen: set[str]) -> Iterator[Candidate]:
    """Yields the candidates from the page's metadata, skipping blocks whose source text is in `seen`.

    Adds the other blocks to `seen`, so that a block which a site's pages repeat is read once.
    """
    blocks = list(structured_data(document, seen))
    for node in nodes_in(_with_references_resolved(blocks), _TO_OPERATOR) if blocks else ():
        yield from find_in_node(document, node)


def find_in_node(document: Document, node: Node) -> Iterator[Candidate]:
    """Yields a candidate for each value of an organisation's or a person's node, and of its departments."""
    types = [short_name(name) for name in _texts(node, "@type")]
    document.schema_types += types
    if all(map(NOT_ORGANISATION.search, types)):
        return
    for part in islice(nodes_in(node, _TO_DEPARTMENTS), _MAX_NODES):
        traits = ["person_metadata"] * (types == ["Person"]) + ["department_metadata"] * (part is not node)
        is_address = [short_name(name) for name in _texts(part, "@type")] == ["PostalAddress"]
        # A PostalAddress is a contact point too, and may hold the phone and the e-mail address.
        contacts = [
            {key: address.get(key) for key in ("telephone", "email")}
            for address in ([part] if is_address else listed(part.get("address")))
            if isinstance(address, dict) and ("telephone" in address or "email" in address)
        ]
        for described in [{"address": part} if is_address else part, *contacts]:
            for field, value, text, more in _values(described):
                yield outside_text(document, field, value, text, "metadata", *traits, *more, method="metadata")


def _with_references_resolved(blocks: list[Any]) -> list[Node]:
    """Returns the top-level nodes of the blocks, with each @id reference replaced by the node that it refers to.

    A node that thus becomes part of another, such as an address or an author, is left out of the returned list, unless
    it may be the site's operator.
    """
    nodes = list(islice(nodes_in(blocks, ["@graph"]), _MAX_NODES))
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str) and len(node) > 2}
    moved: set[str | None] = set()
    operators: set[str | None] = set()
    for node in nodes if by_id else ():
        for key in node.keys() & _REFERENCE_KEYS:
            given = listed(node[key])
            names = [value.get("@id") if isinstance(value, dict) and len(value) <= 2 else value for value in given]
            names = [name if isinstance(name, str) and name in by_id else None for name in names]
            (operators if key in _TO_OPERATOR else moved).update(names)
            if key not in _TO_OPERATOR and any(names):
                node[key] = [by_id[name] if name else value for name, value in zip(names, given, strict=True)]
    # A site's own organisation may also be the author of its articles and the brand of its goods.
    gone = {id(by_id[name]) for name in moved - operators if name and not _OWN_ID.search(name)}
    return [{**node, "@graph": None} for node in nodes if id(node) not in gone]


def _texts(node: Node, *keys: str) -> list[str]:
    """Returns the values of the node's given properties as clean texts. A nested node gives its value, name or @id."""
    texts = []
    for key in keys:
        for value in listed(node[key]) if key in node else ():
            if isinstance(value, dict):
                value = value.get("@value") or value.get("value") or value.get("name") or value.get("@id") or None
            if isinstance(value, str | int):
                texts.append(clean(html.unescape(str(value)[:500])).strip())
    return texts


def _values(node: Node) -> Iterator[_Found]:
    """Yields (field of the record, normalised value, text as given, traits) for each value that a node states."""
    is_person = "Person" in _texts(node, "@type")
    for text in _texts(node, "legalName"):
        with_form = names.legal_name(text)
        person = None if with_form else people.name_in(text)
        kind = "person" if person else "legal_form" if with_form else "no_legal_form"
        yield "company_name", person or squeeze(text), text, ["legal_name", kind]
    for text in _texts(node, "name", "alternateName"):
        if name := names.legal_name(text):
            yield "company_name", name, text, ["legal_form"]
        elif not is_person and (name := names.institution_name(text)):
            yield "company_name", name, text, ["institution_name", names.legal_form(name)[1] or "no_legal_form"]
        elif is_person and (person := people.name_in(text)):
            yield "company_name", person, text, ["person"]
        if not is_person and 1 < len(text) < 80:
            yield "trade_name", names.core_name(squeeze(text)), text, names.trade_name_traits(text)
    for text in _texts(node, "taxID", "vatID", "identifier"):
        number = digits(text)
        if text.upper().startswith("CZ") and 8 <= len(number) <= 10:
            yield "vat_id", f"CZ{number}", text, identifiers.dic_traits(number)
        elif identifiers.has_check_digit(number) and len(text) < 16:
            yield "company_in", number, text, identifiers.ico_traits(number)
    for text in _texts(node, "telephone"):
        for number, *_ in phones.numbers_in(fold(text)):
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
    # Days with no times are open round the clock, says schema.org.
    rules = [f"{rule} 0:00-24:00" if rule.lower() == "mo-su" else rule for rule in _texts(node, "openingHours")]
    text = "\n".join([*rules, *map(_hours_as_text, listed(node.get("openingHoursSpecification"))[:50])])
    if text and (week := hours.parse_hours(text)):
        # Plug-ins write 9 to 17 on every day by default.
        is_default = len(week) == 7 and set(week.values()) == {"09:00-17:00"}
        yield "opening_hours", week, squeeze(text), [*hours.traits_of(week), *["placeholder"] * is_default]


def _address(given: Any) -> addresses.Address | None:
    """Returns the Czech address in a PostalAddress node or a text, or None if it is foreign or incomplete."""
    if not isinstance(given, dict):
        return addresses.parse_address(squeeze(given[:300].replace("\n", ", "))) if isinstance(given, str) else None
    keys = ("streetAddress", "postalCode", "addressLocality", "addressCountry")
    street, postcode, city, country = (next(iter(_texts(given, key)), "") for key in keys)
    if not street or street == city or (country and not re.match(r"cz|[čc]es", country, re.I)):
        return None
    whole = addresses.parse_address(street)
    if whole and whole.postcode:
        return whole
    address = addresses.address_from(street, postcode, city)
    return address if address.postcode or (address.city and re.search(r"\d", street)) else None


def _hours_as_text(specification: Any) -> str:
    """Returns an OpeningHoursSpecification as text for the hours grammar, or "" if it is only for certain dates."""
    if not isinstance(specification, dict) or specification.get("validThrough"):
        return ""
    opens, closes = (_TIME.search("".join(_texts(specification, key)[:1])) for key in ("opens", "closes"))
    days = ", ".join(map(short_name, _texts(specification, "dayOfWeek")))
    return f"{days} {''.join(opens.groups(''))}-{''.join(closes.groups(''))}" if days and opens and closes else ""
