"""Reads an entry's contacts and other values: by the wrapper's selectors, then JSON-LD, then the extractors.

An entry is one company in a directory, and its card is the elements that show it in the list. The wrapper is the
directory's set of selectors. The extractors are those that read companies' own sites.
"""

import html
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from lxml.builder import E

from ....domains import is_social, site_host
from ....extraction.candidates.addresses.postal import parse_address
from ....extraction.candidates.emails import normalise_email
from ....extraction.candidates.identifiers import normalise_ico
from ....extraction.candidates.metadata import find_in_node
from ....extraction.candidates.names.legal import core_name, same_name
from ....extraction.candidates.phones import normalise_phone
from ....extraction.reading.document import Document, Element
from ....extraction.reading.page import read_part, visible_text
from ....extraction.reading.structured import NOT_ORGANISATION, Node, listed, nodes_in, structured_data
from ....extraction.stages import extract_site
from ....items import Lead, Page, Site
from ....messages import Message
from ....record import Listing
from ....text import compact, digits
from ..elements import EntryElements, is_own_url
from .boilerplate import erase
from .cards import column_names
from .details import Detail
from .entry import Entry
from .websites import find_websites, listed_website

LIST_PARTS = ("@graph", "itemListElement", "item", "mainEntity")  # the JSON-LD keys that hold a list's entries
BEST_RATING = 5
LARGEST_NUMBER = 1e9  # A larger rating, vote count or coordinate is nonsense.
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
class EntryValues:
    """The websites, and the other values by field, that one card or one detail page gives for an entry."""

    websites: list[str | None]
    values: defaultdict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))

    def add(self, name: str, values: Iterable[Any]) -> None:
        """Appends the non-empty values to the field `name`."""
        self.values[name] += filter(None, values)


def values_in_card(document: Document, entry: Entry, node: Node, directory_contacts: set[str]) -> EntryValues:
    """Returns the values in an entry's card and in its JSON-LD `node`, without the directory's own contacts."""
    return _collect_values(
        document,
        entry.name,
        [entry.website],
        entry.selected,
        node,
        _card_as_page(document, entry.elements),
        directory_contacts,
    )


def values_in_detail(detail: Detail, directory_contacts: set[str]) -> EntryValues:
    """Returns the values on an entry's detail page, without the directory's own contacts."""
    document = detail.document
    websites = [listed_website(document, value) for value in detail.selected.get("website", ())]
    if detail.is_stale or "website" not in detail.selected:
        whole = Entry([detail.scope], detail.name, visible_text(document, detail.scope))
        find_websites(document, [whole], directory_contacts, only_shown=True)
        websites.append(whole.website)
    node = next(
        (one for one in json_ld_organisations(document) if same_name(html.unescape(one["name"]), detail.name)), {}
    )
    stated = _collect_values(document, detail.name, websites, detail.selected, node, detail.scope, directory_contacts)
    stated.values["emails"] = [
        email
        for email in stated.values["emails"]
        if "emails" in detail.selected or not is_own_url(document, f"//{email.partition('@')[2]}")
    ]
    return stated


def _collect_values(
    document: Document,
    entry_name: str,
    websites: list[str | None],
    selected: dict[str, list[str]],
    node: Node,
    part: Element,
    directory_contacts: set[str],
) -> EntryValues:
    """Gathers the values that selectors matched, those in the JSON-LD `node` and those extracted from `part`.

    `websites` are those found so far, and `selected` holds the selectors' matches by field. `part` is a copy of the
    card or detail page. It is changed in place: `directory_contacts` and the targets of web links are removed.
    """
    stated = EntryValues(websites + [listed_website(document, url) for url in urls_of(node)])
    for name, normalise in NORMALISERS.items():
        stated.add(name, map(normalise, selected.get(name, ())))
    for candidate in find_in_node(document, node) if node else ():
        name = candidate.field
        stated.add(*(("address", [str(candidate.value)]) if name == "addresses" else (name, [candidate.value])))
    numbers = (*_coordinates(node), *_rating(node))
    for name, number in zip(("latitude", "longitude", "rating", "rating_count"), numbers, strict=True):
        stated.add(name, [number])
    erase(part, directory_contacts)
    for link in part.iter("a"):
        # On a company's own site, a name beside a link to another site is a supplier's, and the extractors drop it.
        if not link.get("href", "").strip().lower().startswith(("mailto:", "tel:", "/cdn-cgi/")):
            link.attrib.pop("href", None)
    # The scorer keeps the values of whoever a site's id names, so the id is made of the entry's host and name.
    site_id = f"{site_host(own_site([stated]) or '')}/{compact(core_name(entry_name))}"
    found = extract_site(Site(site_id, [Page(document.url, "", read_part(document, part))]), "regex")
    stated.add("address", [found.company_address, *found.addresses[:1]])
    for name in ("phones", "emails"):
        stated.add(name, [] if stated.values[name] else getattr(found, name))
    for name in ("company_in", "data_box", "opening_hours"):
        stated.add(name, [getattr(found, name)])
    return stated


def _card_as_page(document: Document, span: EntryElements) -> Element:
    """Returns a copy of a card to extract from. Each cell of a table row is labelled with its column's heading."""
    if len(span) == 1 and span[0].tag == "tr":
        cells = [deepcopy(cell) for cell in span[0].iterchildren("td", "th")]
        labels = column_names(document, span[0]) or [""] * len(cells)
        for cell, label in zip(cells, labels, strict=False):
            cell.tag, cell.text = "p", f"{label.rstrip(':')}: {cell.text or ''}" if label else cell.text
        return E.div(*cells)
    copies = [deepcopy(element) for element in span]
    copies[-1].tail = copies[-1].tail if len(span) > 1 else None
    for copy in copies:  # A list that is paged by a script hides all but its first entries.
        for name in ("style", "hidden"):
            copy.attrib.pop(name, None)
    return E.div(*copies)


def own_site(sources: Iterable[EntryValues]) -> str | None:
    """Returns the first website that is not a social profile."""
    return next((url for stated in sources for url in stated.websites if url and not is_social(url)), None)


def make_lead(listing: Listing, sources: list[EntryValues], problem: str | None) -> Lead:
    """Fills the listing from the sources, where an earlier source wins, and returns it as a company to crawl.

    `problem` is why the detail page was not read. It is reported only if the entry is left with no website.
    """

    def values(name: str) -> list[Any]:
        return [value for stated in sources for value in stated.values[name]]

    for name in ("phones", "emails", "categories"):
        setattr(listing, name, list(dict.fromkeys(values(name))))
    for name in ("company_in", "data_box", "latitude", "longitude", "rating", "rating_count"):
        setattr(listing, name, next(iter(values(name)), None))
    listing.opening_hours = next(iter(values("opening_hours")), {})
    # A card often prints the address without its postcode.
    listing.address = max(values("address"), key=lambda text: bool(re.search(r"\d{3} \d\d", text)), default=None)
    website = own_site(sources)
    listing.website = website or next((url for stated in sources for url in stated.websites if url), None)
    if website:
        return Lead(website, listing)
    if listing.website:
        return Lead(None, listing, problem=Message("site.only_profile", host=site_host(listing.website)))
    return Lead(None, listing, problem=problem or Message("directory.no_website"))


def json_ld_organisations(document: Document) -> list[Node]:
    """Returns the page's named JSON-LD nodes, except those of a type such as `Offer` or `WebSite`."""
    return [
        node
        for node in nodes_in(list(structured_data(document, set())), LIST_PARTS)
        if isinstance(node.get("name"), str) and not NOT_ORGANISATION.search(str(node.get("@type", "Thing")))
    ]


def urls_of(node: Node) -> list[str]:
    """Returns a node's URLs, which may be the entry's detail page, its site and its profiles, in any order."""
    return [value for value in [node.get("url"), *listed(node.get("sameAs"))] if isinstance(value, str)]


def _coordinates(node: Node) -> tuple[float | None, float | None]:
    """Returns the node's latitude and longitude, or neither."""
    latitude, longitude = (_number(node, "geo", key) for key in ("latitude", "longitude"))
    return (latitude, longitude) if latitude and longitude else (None, None)


def _rating(node: Node) -> tuple[float | None, int | None]:
    """Returns the node's rating on a scale of 0 to 5, and its number of votes."""
    value, best, votes, reviews = (
        _number(node, "aggregateRating", key) for key in ("ratingValue", "bestRating", "ratingCount", "reviewCount")
    )
    if value is None or not 0 <= value <= (best or BEST_RATING):
        return None, None
    return round(BEST_RATING * value / (best or BEST_RATING), 2), int(votes or reviews or 0) or None


def _number(node: Node, part: str, key: str) -> float | None:
    """Returns `node[part][key]` as a number, or None if it is missing or is no sensible number."""
    with suppress(KeyError, TypeError, ValueError):
        number = float(str(node[part][key]).replace(",", "."))
        return number if math.isfinite(number) and abs(number) < LARGEST_NUMBER else None
    return None
