"""Reads an entry's contacts and other values: by the wrapper's selectors, then JSON-LD, then the extractors.

An entry is one company in a directory, and its card is the elements that show it in the list. The extractors are those
that read companies' own sites.
"""

import html
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any

from lxml.builder import E

from ...domains import is_social, site_host
from ...extraction.candidates.addresses.postal import parse_address
from ...extraction.candidates.emails import normalise_email
from ...extraction.candidates.identifiers import normalise_ico
from ...extraction.candidates.metadata import find_in_node
from ...extraction.candidates.names.legal import core_name, same_name
from ...extraction.candidates.phones import normalise_phone
from ...extraction.reading.document import Document, Element
from ...extraction.reading.page import read_part, visible_text
from ...extraction.reading.structured import NOT_ORGANISATION, Node, listed, nodes_in, structured_data
from ...extraction.stages import extract_site
from ...items import Lead, Page, Site
from ...messages import Message
from ...record import Listing
from ...text import compact, digits, squeeze
from .boilerplate import Detail
from .cards import Entry, column_names
from .elements import is_own_url
from .websites import find_websites, listed_website

Values = defaultdict[str, list[Any]]  # by the field of a listing, the best first; some may be empty or None
LIST_PARTS = ("@graph", "itemListElement", "item", "mainEntity")  # the JSON-LD keys that hold a list's entries
BEST_RATING, LARGEST_NUMBER = 5, 1e9  # A larger vote count or coordinate is nonsense.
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


def values_in_card(document: Document, entry: Entry, node: Node, directory_contacts: set[str]) -> Values:
    """Returns the values in an entry's card and in its JSON-LD `node`, without the directory's own contacts."""
    copies = [deepcopy(element) for element in entry.card]
    if len(copies) == 1:
        copies[0].tail = None
    if len(copies) == 1 and copies[0].tag == "tr":  # Each cell becomes a line, labelled with its column's heading.
        copies, labels = list(copies[0].iterchildren("td", "th")), iter(column_names(document, entry.card[0]))
        for cell in copies:
            label = next(labels, "").rstrip(":")
            cell.tag, cell.text = "p", f"{label}: {cell.text or ''}" if label else cell.text
    for copy in copies:  # A list that is paged by a script hides all but its first entries.
        copy.attrib.pop("style", None)
        copy.attrib.pop("hidden", None)
    return _collect_values(document, entry, node, E.div(*copies), directory_contacts)


def values_in_detail(detail: Detail, directory_contacts: set[str]) -> Values:
    """Returns the values on an entry's detail page, without the directory's own contacts."""
    document, selected = detail.document, detail.selected
    entry = Entry([detail.scope], detail.name, visible_text(document, detail.scope), selected=selected)
    if detail.is_stale or "website" not in selected:
        find_websites(document, [entry], directory_contacts, only_shown=True)
    node = next((one for one in organisations_in(document) if same_name(html.unescape(one["name"]), entry.name)), {})
    values = _collect_values(document, entry, node, detail.scope, directory_contacts)
    if "emails" not in selected:
        values["emails"] = [e for e in values["emails"] if not is_own_url(document, f"//{e.partition('@')[2]}")]
    return values


def _collect_values(
    document: Document, entry: Entry, node: Node, part: Element, directory_contacts: set[str]
) -> Values:
    """Gathers what the entry's selectors matched, what its JSON-LD `node` says and what is extracted from `part`.

    `part` is a copy of the card or detail page. `directory_contacts` and the targets of web links are removed from it.
    """
    values: Values = defaultdict(list)
    values["website"] = [listed_website(document, text) for text in entry.selected.get("website", ())]
    values["website"] += [entry.website, *(listed_website(document, url) for url in urls_of(node))]
    for name, normalise in NORMALISERS.items():
        values[name] += filter(None, map(normalise, entry.selected.get(name, ())))
    for found in find_in_node(document, node) if node else ():
        values[found.field].append(found.value)
    values["address"] += map(str, values["addresses"])
    for name, number in _position_and_rating(node).items():
        values[name].append(number)
    for element in part.iter():
        element.text, element.tail = (
            "" if squeeze(text or "") in directory_contacts else text for text in (element.text, element.tail)
        )
        # On a company's own site, a name beside a link to another site is a supplier's, and the extractors drop it.
        href = element.get("href", "").strip()
        if href in directory_contacts or not href.lower().startswith(("mailto:", "tel:", "/cdn-cgi/")):
            element.attrib.pop("href", None)
    # The scorer keeps the values of whoever a site's id names, so the id is made of the entry's host and name.
    site_id = f"{site_host(own_site(values) or '')}/{compact(core_name(entry.name))}"
    company = extract_site(Site(site_id, [Page(document.url, "", read_part(document, part))]), "regex")
    values["address"] += [company.company_address, *company.addresses[:1]]
    values["phones"], values["emails"] = values["phones"] or company.phones, values["emails"] or company.emails
    for name in ("company_in", "data_box", "opening_hours"):
        values[name].append(getattr(company, name))
    return values


def own_site(*sources: Values) -> str | None:
    """Returns the first website that is not a social profile."""
    return next((url for values in sources for url in values["website"] if url and not is_social(url)), None)


def make_lead(listing: Listing, sources: list[Values], problem: str | None) -> Lead:
    """Fills the listing from the sources, of which the first wins. `problem` is why the detail page was not read."""

    def all_of(name: str) -> list[Any]:
        """Returns the field's values from all sources, without the empty ones."""
        return [value for values in sources for value in values[name] if value]

    for name in ("phones", "emails", "categories"):
        setattr(listing, name, list(dict.fromkeys(all_of(name))))
    for name in (
        "website",
        "company_in",
        "data_box",
        "opening_hours",
        "latitude",
        "longitude",
        "rating",
        "rating_count",
    ):
        setattr(listing, name, next(iter(all_of(name)), getattr(listing, name)))
    # A card often prints the address without its postcode.
    listing.address = max(all_of("address"), key=lambda text: bool(re.search(r"\d{3} \d\d", text)), default=None)
    if website := own_site(*sources):
        listing.website = website
        return Lead(website, listing)
    problem = Message("site.only_profile", host=site_host(listing.website)) if listing.website else problem
    return Lead(None, listing, problem=problem or Message("directory.no_website"))


def organisations_in(document: Document) -> list[Node]:
    """Returns the page's named JSON-LD nodes, except those of a type such as `Offer` or `WebSite`."""
    named = (n for n in nodes_in(list(structured_data(document, set())), LIST_PARTS) if isinstance(n.get("name"), str))
    return [node for node in named if not NOT_ORGANISATION.search(str(node.get("@type", "Thing")))]


def urls_of(node: Node) -> list[str]:
    """Returns a node's URLs, which may be the entry's detail page, its site and its profiles, in any order."""
    return [value for value in [node.get("url"), *listed(node.get("sameAs"))] if isinstance(value, str)]


def _position_and_rating(node: Node) -> dict[str, float]:
    """Returns a node's `latitude` and `longitude`, and its `rating` from 0 to 5 with `rating_count`, if it has any."""
    position = {key: _number(node, "geo", key) for key in ("latitude", "longitude")}
    rating, best, votes, reviews = (
        _number(node, "aggregateRating", key) for key in ("ratingValue", "bestRating", "ratingCount", "reviewCount")
    )
    found = position if all(position.values()) else {}
    if 0 < rating <= (best := best or BEST_RATING):
        found |= {"rating": round(BEST_RATING * rating / best, 2), "rating_count": int(votes or reviews)}
    return found


def _number(node: Node, part: str, key: str) -> float:
    """Returns `node[part][key]` as a number, or 0 if it is missing or is no sensible number."""
    with suppress(KeyError, TypeError, ValueError):
        number = float(str(node[part][key]).replace(",", "."))
        return number if abs(number) < LARGEST_NUMBER else 0
    return 0
