"""Finds the file of places and reads it. GeoJSON is read here, and Parquet by a module that needs pyarrow."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import orjson

from ...errors import FirmyError
from ...messages import Message
from ..downloads import cache_path, own_file
from .place import CLOSED, COUNTRY, MIN_CONFIDENCE, Place, PlaceFilter

NEEDED_PROPERTIES = ("names", "websites", "addresses")
MAX_COLLECTION_BYTES = 100_000_000  # a FeatureCollection is parsed whole, in ten times as much memory


def cached_file() -> Path:
    """Returns the path of the downloaded places, which may not exist yet."""
    return cache_path("FIRMY_PLACES", "places.parquet")


def places_file(source: str | Path | None) -> Path:
    """Returns the path of the user's file `source`, which must exist, or else that of the download, which need not."""
    return own_file(source) or cached_file()


def require_pyarrow() -> None:
    """Raises an error that says what to install if the library pyarrow is missing."""
    try:
        import_module("pyarrow")
    except ImportError:
        raise FirmyError(Message("search.no_places_support")) from None


def is_parquet(path: Path) -> bool:
    """Returns whether the file starts as a Parquet file does."""
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def read_places(path: Path, wanted: PlaceFilter) -> Iterator[Place]:
    """Yields the places that pass the filter, except those that are closed or abroad."""
    if is_parquet(path):
        require_pyarrow()
        from .parquet import parquet_places

        yield from parquet_places(path, wanted)
        return
    for place in _geojson_places(path):
        is_of_trade = not wanted.categories or not wanted.categories.isdisjoint(place.categories or ())
        if is_of_trade and wanted.passes(*(getattr(place, name) for name in wanted.fields)):
            yield place


def categories_in(path: Path) -> set[str]:
    """Returns every category that the file's places have, or an empty set if there is no file."""
    if not path.is_file():
        return set()
    if not is_parquet(path):
        return {category for place in _geojson_places(path) for category in place.categories or ()}
    require_pyarrow()
    from .parquet import parquet_categories

    return parquet_categories(path)


def _geojson_places(path: Path) -> Iterator[Place]:
    """Yields a GeoJSON file's places, except closed and foreign ones. Raises if it lacks Overture's properties."""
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
    """Yields the features of a FeatureCollection, or of a file with one feature a line."""
    with path.open(encoding="utf-8-sig") as file:
        first = file.readline(MAX_COLLECTION_BYTES)
        file.seek(0)
        if '"Feature"' in first and "FeatureCollection" not in first:
            yield from (orjson.loads(line.lstrip("\x1e")) for line in file if line.strip())
        elif path.stat().st_size > MAX_COLLECTION_BYTES:
            raise FirmyError(f"{path} is too large to be read as GeoJSON. Save it as geoparquet or geojsonseq.")
        else:
            yield from orjson.loads(file.read())["features"]


def _place(feature: dict[str, Any]) -> Place | None:
    """Returns a GeoJSON feature as a place, or None if it is closed or abroad."""
    properties = feature["properties"]
    address, taxonomy = (properties.get("addresses") or [{}])[0], properties.get("taxonomy") or {}
    longitude, latitude, *_ = (feature.get("geometry") or {}).get("coordinates") or (None, None)
    country, confidence = address.get("country"), properties.get("confidence")
    is_gone = properties.get("operating_status") == CLOSED or (confidence is not None and confidence <= MIN_CONFIDENCE)
    if is_gone or (country and country.upper() != COUNTRY):
        return None
    older = properties.get("categories") or {}  # older releases have this in place of `taxonomy`
    category = taxonomy.get("primary") or properties.get("basic_category") or older.get("primary")
    return Place(
        str(feature.get("id") or properties["id"]),
        (properties.get("names") or {}).get("primary"),
        taxonomy.get("hierarchy") or ([category] if category else None),
        properties.get("websites"),
        properties.get("phones"),
        properties.get("emails"),
        address.get("freeform"),
        address.get("locality"),
        address.get("postcode"),
        country,
        latitude,
        longitude,
        confidence,
    )
