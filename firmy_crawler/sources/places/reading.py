"""Finds the file of places, and reads it in whichever form it has."""

from collections.abc import Iterator
from datetime import date
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ...errors import FirmyError
from ...messages import Message
from ..downloads import cache_path
from . import geojson
from .place import Place, PlaceFilter


def cached_file() -> Path:
    """Returns the path of the downloaded places, which may not exist yet."""
    return cache_path("FIRMY_PLACES", "places.parquet")


def places_file(source: str | Path | None) -> Path:
    """Returns the path of the user's file `source`, which must exist, or else that of the download, which need not."""
    if not source:
        return cached_file()
    if not (path := Path(source).expanduser()).is_file():
        raise FirmyError(Message("general.missing_file", path=path))
    return path


def age_of(path: Path) -> str:
    """Returns the file's date and age as text, such as `2026-03-01, 12 days old`."""
    saved = date.fromtimestamp(path.stat().st_mtime)
    days = (date.today() - saved).days
    return f"{saved}, {days} day{'s' * (days != 1)} old"


def require_pyarrow() -> None:
    try:
        import_module("pyarrow")
    except ImportError:
        raise FirmyError(Message("search.no_places_support")) from None


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def read_places(path: Path, wanted: PlaceFilter) -> Iterator[Place]:
    """Yields the places that pass the filter, except those that are closed or abroad."""
    places: Iterator[Place] = _reader(path).read(path, wanted)
    return places


def categories_in(path: Path) -> set[str]:
    """Returns every category that the file's places have, or none if there is no file."""
    return set(_reader(path).categories_in(path)) if path.is_file() else set()


def _reader(path: Path) -> ModuleType:
    """Returns the module that reads the file's format. The Parquet one is imported late, as pyarrow is optional."""
    if not is_parquet(path):
        return geojson
    require_pyarrow()
    from . import parquet

    return parquet
