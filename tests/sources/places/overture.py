"""Invented places, in the form of Overture's files."""

import json
import struct
from itertools import count

import pyarrow as pa
import pyarrow.parquet as pq

GARAGE = ["travel_and_transportation", "vehicle_service", "automotive_service", "automotive_repair"]
DENTIST = ["health_care", "outpatient_care_facility", "dental_clinic"]
BRNO = (49.195, 16.608)

_TEXTS = pa.list_(pa.string())
SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "geometry": pa.binary(),
        "bbox": pa.struct(dict.fromkeys(["xmin", "xmax", "ymin", "ymax"], pa.float32())),
        "names": pa.struct({"primary": pa.string(), "common": pa.map_(pa.string(), pa.string())}),
        "taxonomy": pa.struct({"primary": pa.string(), "hierarchy": _TEXTS, "alternates": _TEXTS}),
        "basic_category": pa.string(),
        **dict.fromkeys(["websites", "socials", "emails", "phones"], _TEXTS),
        "addresses": pa.list_(
            pa.struct(dict.fromkeys(["freeform", "locality", "postcode", "region", "country"], pa.string()))
        ),
        "operating_status": pa.string(),
        "confidence": pa.float64(),
    }
)
_numbers = count(1)


def place(name, trade=GARAGE, town="Brno", postcode="602 00", point=BRNO, street=None, country="CZ", **columns):
    number, (north, east) = next(_numbers), point
    street = f"Vzorová {number}" if street is None else street
    return {
        "id": f"00000000-0000-4000-8000-{number:012}",
        "geometry": struct.pack("<BIdd", 1, 1, east, north),
        "bbox": {"xmin": east, "xmax": east, "ymin": north, "ymax": north},
        "names": {"primary": name},
        "taxonomy": trade and {"primary": trade[-1], "hierarchy": trade},
        "addresses": [{"freeform": street, "locality": town, "postcode": postcode, "country": country}],
        "websites": None,
        "confidence": 0.9,
    } | columns


def table(places):
    return pa.Table.from_pylist(places, SCHEMA)


def saved(folder, places, form="parquet"):
    path = folder / f"own.{form}"
    if form == "parquet":
        pq.write_table(table(places), path)
        return path
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [row["bbox"]["xmin"], row["bbox"]["ymin"]]},
            "properties": {key: value for key, value in row.items() if key not in ("geometry", "bbox")},
        }
        for row in places
    ]
    whole = [{"type": "FeatureCollection", "features": features}]
    path.write_text("\n".join(map(json.dumps, features if form == "geojsonseq" else whole)))
    return path


def publish(server, rows, release="2026-12-16.0"):
    """Makes a server of files stand in for Overture's catalogue and bucket. A row group has two places."""
    key, file = f"release/{release}/theme=places/type=place/part-00000.zstd.parquet", pa.BufferOutputStream()
    pq.write_table(table(rows) if isinstance(rows, list) else rows, file, row_group_size=2)
    listing = f"<ListBucketResult xmlns='http://s3.amazonaws.com/doc/2006-03-01/'><Contents><Key>{key}</Key></Contents>"
    server.files = {
        "/catalog.json": json.dumps({"latest": release}).encode(),
        "/": f"{listing}</ListBucketResult>".encode(),
        f"/{key}": file.getvalue().to_pybytes(),
    }
