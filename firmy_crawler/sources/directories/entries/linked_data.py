"""Reads what a directory's JSON-LD says about one entry."""

import html
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from ....extraction.candidates.candidate import Candidate
from ....extraction.candidates.metadata import find_in_metadata
from ....extraction.candidates.names.legal import same_name
from ....extraction.reading.page import read_page
from ....extraction.reading.structured import NOT_ORGANISATION, Node, structured_data
from ....items import Page
from ..markup import Tree

SCRIPT = '<script type="application/ld+json">{}</script>'


def organisations(tree: Tree) -> list[Node]:
    """An offer and the directory's `WebSite` have blocks too, so a block is chosen by its type."""
    sources = (script.text or "" for script in tree.root.iter("script") if "ld+json" in script.get("type", ""))
    blocks = [
        block
        for source in sources
        for block in structured_data(read_page(Page(tree.url, SCRIPT.format(source))), set())
    ]
    return list(_organisations(blocks, 0))


def _organisations(data: Any, depth: int) -> Iterator[Node]:
    for node in data if isinstance(data, list) else [data]:
        if isinstance(node, dict) and depth < 4:
            if isinstance(node.get("name"), str) and not NOT_ORGANISATION.search(str(node.get("@type", "Thing"))):
                yield node
            for key in ("@graph", "itemListElement", "item", "mainEntity"):
                yield from _organisations(node.get(key), depth + 1)


def named(nodes: list[Node], name: str) -> Node:
    return next((node for node in nodes if same_name(html.unescape(node["name"]), name)), {})


def addresses_of(node: Node) -> list[str]:
    """Its web addresses: the entry's page in the directory, its site and its profiles, in any order."""
    values = [node.get("url"), *(same if isinstance(same := node.get("sameAs"), list) else [same])]
    return [value for value in values if isinstance(value, str)]


def contacts_of(node: Node) -> list[Candidate]:
    if not node:
        return []
    source = orjson.dumps(node).decode().replace("<", "\\u003c")
    return list(find_in_metadata(read_page(Page("", SCRIPT.format(source))), set()))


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
