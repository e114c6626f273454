"""Reads Overture's places from GeoJSON, whole or one feature a line. It needs no extra."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from ...errors import FirmyError
from .place import CLOSED, COUNTRY, LEAST_CONFIDENCE, Place

if TYPE_CHECKING:
    from .reading import Sieve

NEEDED_PROPERTIES = ("names", "websites", "addresses")
LARGEST_WHOLE = 100_000_000  # bytes; it takes ten times as much memory


def read(path: Path, sieve: Sieve) -> Iterator[Place]:
    return (place for place in _places(path) if _passes(place, sieve))


def categories_in(path: Path) -> set[str]:
    return {category for place in _places(path) for category in place.categories or ()}


def _places(path: Path) -> Iterator[Place]:
    stated: set[str] = set()
    try:
        for feature in _features(path):
            stated.update(feature["properties"])
            if place := _place(feature):
                yield place
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise FirmyError(f"{path} is neither GeoParquet nor GeoJSON with Overture's places ({error}).") from error
    # A feature may leave out an empty property, so only the whole file shows that one has been renamed.
    if stated and (missing := [f"`{name}`" for name in NEEDED_PROPERTIES if name not in stated]):
        raise FirmyError(f"{path} does not hold Overture's places in a known form: it lacks {', '.join(missing)}.")


def _features(path: Path) -> Iterator[Any]:
    with path.open(encoding="utf-8-sig") as file:
        first = file.readline(LARGEST_WHOLE)
        file.seek(0)
        if '"Feature"' in first and "FeatureCollection" not in first:
            yield from (orjson.loads(line.lstrip("\x1e")) for line in file if line.strip())
        elif path.stat().st_size > LARGEST_WHOLE:
            raise FirmyError(f"{path} is too large to be read as GeoJSON. Save it as geoparquet or geojsonseq.")
        else:
            yield from orjson.loads(file.read())["features"]


def _place(feature: dict[str, Any]) -> Place | None:
    given = feature["properties"]
    address, taxonomy = (given.get("addresses") or [{}])[0], given.get("taxonomy") or {}
    longitude, latitude, *_ = (feature.get("geometry") or {}).get("coordinates") or (None, None)
    country, confidence = address.get("country"), given.get("confidence")
    is_gone = given.get("operating_status") == CLOSED or (confidence is not None and confidence <= LEAST_CONFIDENCE)
    if is_gone or (country and country.upper() != COUNTRY):
        return None
    lone = taxonomy.get("primary") or given.get("basic_category") or (given.get("categories") or {}).get("primary")
    return Place(
        str(feature.get("id") or given["id"]),
        (given.get("names") or {}).get("primary"),
        taxonomy.get("hierarchy") or ([lone] if lone else None),
        given.get("websites"),
        given.get("phones"),
        given.get("emails"),
        address.get("freeform"),
        address.get("locality"),
        address.get("postcode"),
        country,
        latitude,
        longitude,
        confidence,
    )


def _passes(place: Place, sieve: Sieve) -> bool:
    return (
        (sieve.categories is None or not sieve.categories.isdisjoint(place.categories or ()))
        and (bool(place.websites) or not sieve.needs_website)
        and (sieve.passes is None or sieve.passes(*(getattr(place, name) for name in sieve.fields)))
    )
