"""Reads places from Parquet a batch at a time: Overture's own nested form, or the flat one of the download.

The flat form has one column for each field of `Place`. Batches and columns are pyarrow's record batches and arrays.
"""

import math
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...errors import FirmyError
from ...messages import Message
from ..geography.areas import Area
from ..geography.tables import KM_PER_DEGREE, all_municipalities, localities_of
from .place import CLOSED, COUNTRY, MIN_CONFIDENCE, Place, PlaceFilter

MARGIN_KM = 20  # around the centres of an area's localities
KM_PER_DEGREE_EAST = 69  # at its least, in the north of the country
BATCH_ROWS = 16_384
WKB_HEADER_BYTES, WKB_POINT_BYTES = 5, 21  # the byte order and the type, and then two doubles
BUFFER_BYTES = 1 << 18  # without a buffer, a whole row group is held, and a file may have but one

_TEXT, _TEXTS = pa.string(), pa.list_(pa.string())
FLAT = pa.schema(
    {"id": _TEXT, "name": _TEXT}
    | dict.fromkeys(("categories", "websites", "phones", "emails"), _TEXTS)
    | dict.fromkeys(("street", "locality", "postcode", "country"), _TEXT)
    | dict.fromkeys(("latitude", "longitude", "confidence"), pa.float64())
)
_SINGLE_CATEGORIES = ["taxonomy.primary", "basic_category", "categories.primary"]  # the last is of older releases
_CATEGORY_COLUMNS = ["taxonomy.hierarchy", *_SINGLE_CATEGORIES]
# Without these, a search would find nothing and could not say why.
NEEDED_COLUMNS = [
    *("id", "names.primary", "taxonomy", "websites"),
    *("addresses.freeform", "addresses.locality", "addresses.postcode"),
]
OVERTURE_COLUMNS = [
    *("id", "names.primary", *_CATEGORY_COLUMNS, "websites", "phones", "emails", "addresses"),
    *("bbox.xmin", "bbox.ymin", "operating_status", "confidence"),
]


def parquet_places(path: Path, wanted: PlaceFilter) -> Iterator[Place]:
    """Yields the file's places that pass the filter, except those that are closed for good or abroad."""
    tests = list(map(_nearness_test, wanted.areas))
    with _opened(path) as file:
        is_flat = file.schema_arrow.names == FLAT.names
        columns = OVERTURE_COLUMNS if "bbox" in file.schema_arrow.names else [*OVERTURE_COLUMNS, "geometry"]
        for batch in file.iter_batches(BATCH_ROWS, columns=None if is_flat else columns, use_threads=False):
            if wanted.categories:
                is_wanted = pc.is_in(pc.list_flatten(lists := _categories(batch)), pa.array(wanted.categories, _TEXT))
                batch = batch.take(pc.list_parent_indices(lists).filter(is_wanted).unique())
            flat = batch if is_flat else flattened(batch)
            if wanted.needs_website:
                flat = flat.filter(pc.greater(pc.list_value_length(flat["websites"]), 0))
            if tests:
                flat = flat.filter(reduce(pc.or_, (is_near(flat) for is_near in tests)))
            passed = map(wanted.passes, *(flat[name].to_pylist() for name in wanted.fields))
            flat = flat.filter(pa.array(list(passed), pa.bool_()))
            yield from map(Place, *(column.to_pylist() for column in flat.columns))


def parquet_categories(path: Path) -> set[str]:
    """Returns every category that the places in a Parquet file have."""
    with _opened(path) as file:
        columns = ["categories"] if file.schema_arrow.names == FLAT.names else _CATEGORY_COLUMNS
        batches = file.iter_batches(BATCH_ROWS, columns=columns, use_threads=False)
        return {name for batch in batches for name in pc.list_flatten(_categories(batch)).unique().to_pylist()}


def missing_columns(schema: Any, needed: list[str]) -> str:
    """Returns, as text for a message, the needed columns that a Parquet schema lacks. `a.b` is a field of a struct."""
    paths = [re.sub(r"\.list\.\w+", "", column.path) + "." for column in schema]
    return ", ".join(f"`{name}`" for name in needed if not any(path.startswith(f"{name}.") for path in paths))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """Opens a Parquet file of places. A damaged file, or one with other columns, raises a FirmyError."""
    try:
        with pq.ParquetFile(path, buffer_size=BUFFER_BYTES, pre_buffer=False) as file:
            if file.schema_arrow.names != FLAT.names and (missing := missing_columns(file.schema, NEEDED_COLUMNS)):
                raise FirmyError(f"{path} does not hold Overture's places in a known form: it lacks {missing}.")
            yield file
    except (pa.ArrowException, OSError) as error:
        raise FirmyError(Message("search.places_damaged", path=path, error=error)) from error
    finally:
        pa.default_memory_pool().release_unused()  # the crawl that follows needs the memory


def flattened(batch: Any) -> Any:
    """Converts a batch in Overture's nested form to the columns of Place, without the closed and foreign places."""
    rows = batch.to_struct_array()
    address = _first_items(_field(rows, "addresses"))
    columns = [
        *(_field(rows, "id"), _field(rows, "names.primary"), _categories(batch)),
        *(_field(rows, name) for name in ("websites", "phones", "emails")),
        *(_field(address, name) for name in ("freeform", "locality", "postcode", "country")),
        *(*_coordinates(rows), _field(rows, "confidence")),
    ]
    flat = pa.record_batch([column.cast(kind) for column, kind in zip(columns, FLAT.types, strict=True)], schema=FLAT)
    is_open = pc.not_equal(_field(rows, "operating_status").cast(_TEXT).fill_null(""), CLOSED)
    exists = pc.greater(flat["confidence"].fill_null(1), MIN_CONFIDENCE)
    is_czech = pc.is_in(pc.utf8_upper(flat["country"].fill_null("")), pa.array([COUNTRY, ""]))
    return flat.filter(pc.and_(pc.and_(is_open, exists), pc.and_(is_czech, flat["id"].is_valid())))


def _nearness_test(area: Area) -> Callable[[Any], Any]:
    """Returns a function that takes a flat batch and returns a boolean column: whether each row may be in the area.

    The function is a quick first filter. It passes every row in the area, and some rows outside it.
    """
    towns = [area.town] if area.town else [town for town in all_municipalities() if town.district in area.districts]
    localities = [locality for town in towns for locality in localities_of(town)]
    points = [area.centre] if area.centre and area.radius_km else [locality.point for locality in localities]
    # Coordinates may be missing or wrong, so a postcode or a town of the area is enough too.
    codes = {code for one in localities for code in (one.postcode, f"{one.postcode[:3]} {one.postcode[3:]}")}
    names = {locality.name for locality in localities} | {town.name for town in towns}
    addresses = {"postcode": pa.array(codes, _TEXT), "locality": pa.array(names, _TEXT)}
    bounds = {}
    for axis, (column, km_per_degree) in enumerate([("latitude", KM_PER_DEGREE), ("longitude", KM_PER_DEGREE_EAST)]):
        degrees = [point[axis] for point in points] or [-math.inf, math.inf]
        margin = (area.radius_km or MARGIN_KM) / km_per_degree
        bounds[column] = min(degrees) - margin, max(degrees) + margin

    def is_near(flat: Any) -> Any:
        """Returns a boolean column that is true for the rows in the area's rectangle, or with one of its addresses."""
        outside = (
            pc.or_(pc.less(flat[name], low), pc.greater(flat[name], high)) for name, (low, high) in bounds.items()
        )
        by_address = (pc.is_in(flat[name], values) for name, values in addresses.items())
        return pc.or_(pc.invert(pc.or_(*outside)).fill_null(True), pc.or_(*by_address))

    return is_near


def _categories(batch: Any) -> Any:
    """Returns a column with a list of categories for each place in the batch, from the widest to the narrowest.

    A place with no hierarchy of categories gets a list of its single category.
    """
    if batch.schema.names in (FLAT.names, ["categories"]):  # the flat form has the lists ready
        return batch["categories"]
    rows = batch.to_struct_array()
    hierarchy = _field(rows, "taxonomy.hierarchy").cast(_TEXTS)
    single = pc.coalesce(*(_field(rows, path).cast(_TEXT) for path in _SINGLE_CATEGORIES))
    has_only_single = pc.and_(pc.equal(pc.list_value_length(hierarchy).fill_null(0), 0), single.is_valid())
    if not has_only_single.true_count:
        return hierarchy
    return pc.if_else(has_only_single, pa.FixedSizeListArray.from_arrays(single, 1).cast(_TEXTS), hierarchy)


def _coordinates(rows: Any) -> tuple[Any, Any]:
    """Returns a column of latitudes and one of longitudes, from the rows' `bbox` or else from their `geometry`."""
    if rows.type.get_field_index("bbox") >= 0:
        return _field(rows, "bbox.ymin"), _field(rows, "bbox.xmin")
    points = list(map(_wkb_point, _field(rows, "geometry").to_pylist()))
    return pa.array([point[1] for point in points]), pa.array([point[0] for point in points])


def _wkb_point(geometry: object) -> tuple[float | None, ...]:
    """Returns the longitude and latitude of a point in Well-Known Binary, or two Nones for any other value."""
    if not isinstance(geometry, bytes) or len(geometry) != WKB_POINT_BYTES:
        return None, None
    return struct.unpack_from("<dd" if geometry[0] else ">dd", geometry, WKB_HEADER_BYTES)


def _field(column: Any, path: str) -> Any:
    """Returns a field such as `names.primary` of a column of structs, or a column of nulls if they lack the field."""
    for name in path.split("."):
        if not pa.types.is_struct(column.type) or column.type.get_field_index(name) < 0:
            return pa.nulls(len(column))
        column = pc.struct_field(column, name)
    return column


def _first_items(lists: Any) -> Any:
    """Returns the first item of each list in a column, with a null for an empty list."""
    if not (pa.types.is_list(lists.type) or pa.types.is_large_list(lists.type)):
        return pa.nulls(len(lists))
    return lists.values.take(pc.if_else(pc.greater(pc.list_value_length(lists), 0), lists.offsets[:-1], None))
