"""Reads what a directory's JSON-LD says about one entry."""

import html
import math
from contextlib import suppress

from ....extraction.candidates.names.legal import same_name
from ....extraction.reading.document import Document
from ....extraction.reading.structured import NOT_ORGANISATION, Node, listed, nodes_in, structured_data

LIST_PARTS = ("@graph", "itemListElement", "item", "mainEntity")


def organisations(document: Document) -> list[Node]:
    """An offer and the directory's `WebSite` have blocks too, so a block is chosen by its type."""
    return [
        node
        for node in nodes_in(list(structured_data(document, set())), LIST_PARTS)
        if isinstance(node.get("name"), str) and not NOT_ORGANISATION.search(str(node.get("@type", "Thing")))
    ]


def named(nodes: list[Node], name: str) -> Node:
    return next((node for node in nodes if same_name(html.unescape(node["name"]), name)), {})


def addresses_of(node: Node) -> list[str]:
    """Its web addresses: the entry's page in the directory, its site and its profiles, in any order."""
    return [value for value in [node.get("url"), *listed(node.get("sameAs"))] if isinstance(value, str)]


def position_of(node: Node) -> tuple[float | None, float | None]:
    latitude, longitude = (_number(node, "geo", key) for key in ("latitude", "longitude"))
    return (latitude, longitude) if latitude and longitude else (None, None)


def rating_of(node: Node) -> tuple[float | None, int | None]:
    """On a scale to 5, and the number of votes."""
    value, best, votes, reviews = (
        _number(node, "aggregateRating", key) for key in ("ratingValue", "bestRating", "ratingCount", "reviewCount")
    )
    if value is None or not 0 <= value <= (best or 5):
        return None, None
    return round(5 * value / (best or 5), 2), int(votes or reviews or 0) or None


def _number(node: Node, part: str, key: str) -> float | None:
    with suppress(KeyError, TypeError, ValueError):
        number = float(str(node[part][key]).replace(",", "."))
        return number if math.isfinite(number) and abs(number) < 1e9 else None
    return None
