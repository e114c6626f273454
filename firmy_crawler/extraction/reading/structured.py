"""Reads JSON-LD, microdata, RDFa and microformats through extruct, and gives them all the shape of JSON-LD.

extruct takes half a second to import and many milliseconds a page, so it sees only the elements that describe an
organisation, and only once however many of a site's pages repeat them.

A snippet is one JSON-LD script or one marked-up element, and its source is its JSON or HTML text.
"""

import html
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from lxml import etree

from ...messages import Message
from .document import Document
from .elements import Element, content_kind

Node = dict[str, Any]

logger = logging.getLogger(__name__)

# Types that never describe the site's operator, though an organisation may be nested in them.
NOT_ORGANISATION = re.compile(
    r"Page$|WebSite|WP[A-Z]|Navigation|Breadcrumb|List|Article|Blog|Product|Offer|Review|Rating|Event(?!Venue)|Object$|"
    r"Action$|Question|Answer|Comment|CreativeWork|Recipe|JobPosting|^Course|Book$|Brand|Application|Menu|HowTo|Thing|"
    r"Geo|Area$|Image|Document|Item|Post$|Concept|UserAccount|Value$|^(?:Service|Place|City|Country|State|Festival)$"
)
_MAX_SNIPPET_LENGTH = 500_000
_MAX_PROPERTIES = 150  # extruct's time grows with the square of their nesting
_MAX_SNIPPETS = 60
_MAX_METADATA_ROOTS = 1000
_MAX_CARD_SIZE = 200
# The schema.org name of each h-card property.
_H_CARD_KEYS = {
    "name": "name", "org": "name", "tel": "telephone", "email": "email", "adr": "address", "url": "sameAs",
    "street-address": "streetAddress", "postal-code": "postalCode", "locality": "addressLocality",
}  # fmt: skip
_H_CARD_CONTACT_CLASSES = frozenset(["adr", "p-adr", "h-adr", "tel", "p-tel", "u-tel"])


def short_name(iri: str) -> str:
    """Returns the last part of an IRI: "Organization" for "https://schema.org/Organization"."""
    return re.split(r"[/#:]", iri.rstrip("/"))[-1]


def listed(value: Any) -> list[Any]:
    """Returns a JSON value as a list: itself if it is one, empty for None, and otherwise with that one item."""
    return value if isinstance(value, list) else [] if value is None else [value]


def nodes_in(data: Any, through: Sequence[str], depth: int = 5) -> Iterator[Node]:
    """Yields the objects in JSON-LD data, and those nested in them under the properties named in `through`."""
    for node in listed(data):
        if isinstance(node, dict) and depth:
            yield node
            for key in through:
                if key in node:
                    yield from nodes_in(node[key], through, depth - 1)


def structured_data(document: Document, seen: set[str]) -> Iterator[Any]:
    """Yields the items of each of the page's snippets whose source is not yet in `seen`, and adds the source to it."""
    for number, (read, source, element) in enumerate(_snippets(document)):
        is_too_much = number >= _MAX_SNIPPETS or len(source) > _MAX_SNIPPET_LENGTH
        if read is _read_json_ld and is_too_much and ('"telephone"' in source or '"address"' in source):
            document.unread = Message("record.metadata_cut")  # other markup is also read as the page's text
        if not (
            source in seen or is_too_much or (read is not _read_json_ld and source.count("prop") > _MAX_PROPERTIES)
        ):
            seen.add(source)
            try:
                yield from read(source, element)
            except Exception as error:  # three libraries, each with its own errors; a broken snippet costs only itself
                logger.debug("Skipped a snippet of metadata on %s: %r", document.url, error)


def _snippets(document: Document) -> Iterator[tuple[Callable[[str, Element], list[Any]], str, Element]]:
    """Yields (reading function, source, element) for each snippet that may describe the site's operator.

    Also adds the type of every microdata and RDFa item to the document's `schema_types`.
    """
    for script in document.json_ld:
        yield _read_json_ld, script.text or "", script
    taken: set[Element] = set()
    for element in document.metadata_roots[:_MAX_METADATA_ROOTS]:
        if named := element.get("itemtype") or element.get("typeof"):
            document.schema_types.append(short_name(named))
            if NOT_ORGANISATION.search(short_name(named)) or short_name(named) == "Person":
                continue
            read = _read_microdata if element.get("itemtype") else _read_rdfa
        elif _is_contact_card(element):
            read = _read_h_card
        else:
            continue
        role = element.get("itemprop") or element.get("property")
        if role in (None, "publisher", "mainEntity", "about") and taken.isdisjoint(element.iterancestors()):
            taken.add(element)
            yield read, etree.tostring(element, encoding="unicode", method="html", with_tail=False), element


def _is_contact_card(h_card: Element) -> bool:
    """Tells whether an h-card has an address or a phone, and so is worth the slow microformats parser."""
    classes = " ".join(inner.get("class", "") for inner in islice(h_card.iter(), _MAX_CARD_SIZE + 1))
    # Blogs mark each post's author as a card too, and one that holds hundreds of elements is no card.
    if "author" in classes or classes.count(" ") >= _MAX_CARD_SIZE:
        return False
    return not _H_CARD_CONTACT_CLASSES.isdisjoint(classes.split()) and content_kind(h_card) == "value"


def _read_json_ld(source: str, script: Element) -> list[Any]:
    """Returns the items of a JSON-LD script, repairing its JSON if that is not valid."""
    from extruct.jsonld import JsonLdExtractor

    script.set("type", "application/ld+json")
    try:
        return list(JsonLdExtractor().extract_items(script))
    except ValueError:
        from json_repair import loads

        source = html.unescape(source) if '"' not in source else source
        return [loads(source[source.index("{") :].rstrip("/*]>-; \t\r\n")[:20_000])]


def _read_microdata(source: str, _: Element) -> list[Any]:
    """Returns the microdata items in a piece of HTML, in the shape of JSON-LD."""
    from extruct.w3cmicrodata import MicrodataExtractor

    def as_json_ld(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(as_json_ld, value))
        if isinstance(value, dict):
            properties = {name: as_json_ld(inner) for name, inner in value.get("properties", {}).items()}
            return {"@type": value.get("type"), **properties} if properties else value.get("value")
        return value

    return list(map(as_json_ld, MicrodataExtractor().extract(source, "")))


def _read_rdfa(source: str, _: Element) -> list[Any]:
    """Returns the RDFa items in a piece of HTML, in the shape of JSON-LD."""
    from extruct.rdfa import RDFaExtractor

    nodes = RDFaExtractor().extract(
        f'<html><body vocab="http://schema.org/">{source}</body></html>', "http://page.invalid/"
    )
    by_id = {node.get("@id"): node for node in nodes}

    def as_json_ld(node: Node, depth: int) -> Any:
        if "@value" in node or depth > 2 or (node := by_id.get(node["@id"], node)).keys() == {"@id"}:
            return node.get("@value", node.get("@id"))
        inner = {
            short_name(key): [as_json_ld(value, depth + 1) for value in node[key]] for key in node if key[0] != "@"
        }
        return {"@type": node.get("@type"), **inner}

    return [as_json_ld(node, 0) for node in nodes if "@type" in node]


def _read_h_card(source: str, _: Element) -> list[Any]:
    """Returns the h-cards in a piece of HTML, as JSON-LD organisations."""
    from extruct.microformat import MicroformatExtractor

    def as_json_ld(card: Any) -> Any:
        if not isinstance(card, dict):
            return card
        found = card.get("properties", {})
        return {
            _H_CARD_KEYS[name]: list(map(as_json_ld, values)) for name, values in found.items() if name in _H_CARD_KEYS
        }

    cards = [as_json_ld(card) for card in MicroformatExtractor().extract(source)]
    return [{"@type": "Organization", **card, "address": card.get("address", card)} for card in cards]
