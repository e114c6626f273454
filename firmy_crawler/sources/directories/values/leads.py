"""Turns what a card and a detail page say into a lead: by selectors, then JSON-LD, then the usual extractors."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from lxml.builder import E

from ....domains import is_social, site_host
from ....extraction.candidates.addresses.postal import parse_address
from ....extraction.candidates.emails import normalise_email
from ....extraction.candidates.identifiers import normalise_ico
from ....extraction.candidates.metadata import find_in_node
from ....extraction.candidates.names.legal import core_name
from ....extraction.candidates.phones import normalise_phone
from ....extraction.reading.document import Document, Element
from ....extraction.reading.page import read_part, visible_text
from ....extraction.reading.structured import Node
from ....extraction.stages import extract_site
from ....items import Lead, Page, Site
from ....messages import Message
from ....record import Listing
from ....text import compact, digits
from ..elements import EntryElements, owns
from ..entries.cards import column_names
from ..entries.entry import Entry
from ..entries.websites import find_websites, listed_website
from . import linked_data
from .boilerplate import erase
from .details import Detail

NORMALISERS: dict[str, Callable[[str], Any]] = {
    "address": lambda text: str(parse_address(text) or text),
    "phones": normalise_phone,
    "emails": normalise_email,
    "company_in": normalise_ico,
    "data_box": lambda text: text.lower() if re.fullmatch(r"\w{7}", text) else None,
    "categories": str,
    "rating": lambda text: float(text.replace(",", ".")) if re.fullmatch(r"[0-4]([.,]\d+)?|5([.,]0+)?", text) else None,
    "rating_count": lambda text: int(digits(text)[:9] or 0),
}


@dataclass(slots=True)
class Statement:
    """What one card or one detail page says about an entry."""

    websites: list[str | None]
    values: defaultdict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))

    def add(self, name: str, values: Iterable[Any]) -> None:
        self.values[name] += filter(None, values)


def from_card(document: Document, entry: Entry, node: Node, foreign: set[str]) -> Statement:
    """`foreign` holds the directory's own contacts."""
    return _statement(
        document, entry.name, [entry.website], entry.selected, node, _fragment(document, entry.elements), foreign
    )


def from_detail(detail: Detail, foreign: set[str]) -> Statement:
    document = detail.document
    websites = [listed_website(document, value) for value in detail.selected.get("website", ())]
    if detail.is_stale or "website" not in detail.selected:
        whole = Entry([detail.scope], detail.name, visible_text(document, detail.scope))
        find_websites(document, [whole], foreign, only_shown=True)
        websites.append(whole.website)
    node = linked_data.named(linked_data.organisations(document), detail.name)
    statement = _statement(document, detail.name, websites, detail.selected, node, detail.scope, foreign)
    statement.values["emails"] = [
        email
        for email in statement.values["emails"]
        if "emails" in detail.selected or not owns(document, f"//{email.partition('@')[2]}")
    ]
    return statement


def _statement(
    document: Document,
    entry_name: str,
    websites: list[str | None],
    selected: dict[str, list[str]],
    node: Node,
    part: Element,
    foreign: set[str],
) -> Statement:
    statement = Statement(websites + [listed_website(document, url) for url in linked_data.addresses_of(node)])
    for name, normalise in NORMALISERS.items():
        statement.add(name, map(normalise, selected.get(name, ())))
    for candidate in find_in_node(document, node) if node else ():
        name = candidate.field
        statement.add(*(("address", [str(candidate.value)]) if name == "addresses" else (name, [candidate.value])))
    numbers = (*linked_data.position_of(node), *linked_data.rating_of(node))
    for name, number in zip(("latitude", "longitude", "rating", "rating_count"), numbers, strict=True):
        statement.add(name, [number])
    erase(part, foreign)
    for link in part.iter("a"):
        # On a company's own site, a name beside a link to another site is a supplier's, and the extractors drop it.
        if not link.get("href", "").strip().lower().startswith(("mailto:", "tel:", "/cdn-cgi/")):
            link.attrib.pop("href", None)
    # The scorer keeps the values of whoever a site's id names, so the id is made of the entry's host and name.
    site_id = f"{site_host(own_site([statement]) or '')}/{compact(core_name(entry_name))}"
    found = extract_site(Site(site_id, [Page(document.url, "", read_part(document, part))]), "regex")
    statement.add("address", [found.company_address, *found.addresses[:1]])
    for name in ("phones", "emails"):
        statement.add(name, [] if statement.values[name] else getattr(found, name))
    for name in ("company_in", "data_box", "opening_hours"):
        statement.add(name, [getattr(found, name)])
    return statement


def _fragment(document: Document, span: EntryElements) -> Element:
    """A copy of a card as a page of its own. A table's cells get their column's heading for a label."""
    if len(span) == 1 and span[0].tag == "tr":
        cells = [deepcopy(cell) for cell in span[0].iterchildren("td", "th")]
        labels = column_names(document, span[0]) or [""] * len(cells)
        for cell, label in zip(cells, labels, strict=False):
            cell.tag, cell.text = "p", f"{label.rstrip(':')}: {cell.text or ''}" if label else cell.text
        return E.div(*cells)
    copies = [deepcopy(element) for element in span]
    copies[-1].tail = copies[-1].tail if len(span) > 1 else None
    for copy in copies:  # a list that a script pages hides all but its first entries
        for name in ("style", "hidden"):
            copy.attrib.pop(name, None)
    return E.div(*copies)


def own_site(statements: Iterable[Statement]) -> str | None:
    return next((url for statement in statements for url in statement.websites if url and not is_social(url)), None)


def make_lead(listing: Listing, statements: list[Statement], problem: str | None) -> Lead:
    """Fills the listing from its statements, of which the first that gives a value is believed."""

    def values(name: str) -> list[Any]:
        return [value for statement in statements for value in statement.values[name]]

    for name in ("phones", "emails", "categories"):
        setattr(listing, name, list(dict.fromkeys(values(name))))
    for name in ("company_in", "data_box", "latitude", "longitude", "rating", "rating_count"):
        setattr(listing, name, next(iter(values(name)), None))
    listing.opening_hours = next(iter(values("opening_hours")), {})
    # A card often prints the address without its postcode.
    listing.address = max(values("address"), key=lambda text: bool(re.search(r"\d{3} \d\d", text)), default=None)
    website = own_site(statements)
    listing.website = website or next((url for statement in statements for url in statement.websites if url), None)
    if website:
        return Lead(website, listing)
    if listing.website:
        return Lead(None, listing, problem=Message("site.only_profile", host=site_host(listing.website)))
    return Lead(None, listing, problem=problem or Message("directory.no_website"))
