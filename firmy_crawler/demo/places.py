"""Invented places, in the GeoJSON that Overture's client writes."""

from pathlib import Path
from typing import Any
from uuid import UUID

import orjson

from ..sources.places.geography.tables import tables
from ..text import digits
from ..vocabulary import vocabulary


def write_places(path: Path) -> None:
    own = vocabulary("places", __package__)
    listed = [
        entry | {"trades": [own["trades"][entry["category"]]]}
        for entry in vocabulary("directory", __package__)["entries"]
    ]
    features = [_feature(number, place) for number, place in enumerate([*own["places"], *listed], 1)]
    content = b"".join(orjson.dumps(feature) + b"\n" for feature in features)
    if not path.is_file() or path.read_bytes() != content:  # a changed file would start an unfinished run afresh
        path.write_bytes(content)


def _feature(number: int, place: dict[str, Any]) -> dict[str, Any]:
    nearby = tables().by_postcode[digits(place["postcode"])]
    latitude, longitude = next((one for one in nearby if one.name in place["town"]), nearby[0]).point
    address = {"freeform": place["street"], "locality": place["town"], "postcode": place["postcode"], "country": "CZ"}
    return {
        "type": "Feature",
        "id": str(UUID(int=number, version=4)),
        "geometry": {"type": "Point", "coordinates": [longitude, latitude]},
        "properties": {
            "names": {"primary": place["name"]},
            "taxonomy": {"hierarchy": place.get("trades", ["automotive_repair"])},
            "addresses": [address],
            "websites": [place["website"]] if "website" in place else None,
            "phones": [place["phone"]] if "phone" in place else None,
            "operating_status": place.get("status", "open"),
            "confidence": 0.9 if "phone" in place else 0.6,
        },
    }
