"""Finds the file of places, and reads it in whichever form it has."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ...errors import FirmyError
from ...messages import Message
from ..downloads import cache_path
from . import geojson
from .geography.areas import Vicinity
from .place import Place


@dataclass(frozen=True, slots=True)
class Sieve:
    """Which places to read. Only those that pass are made into objects."""

    categories: frozenset[str] | None = None
    fields: tuple[str, ...] = ()  # of Place, which `passes` takes
    passes: Callable[..., bool] | None = None
    needs_website: bool = False
    vicinities: tuple[Vicinity, ...] = ()  # only a short cut: no place outside all of them passes


def cached_file() -> Path:
    return cache_path("FIRMY_PLACES", "places.parquet")


def places_file(source: str | Path | None) -> Path:
    """The user's own file, which must be there, or else the download, which may not be yet."""
    if not source:
        return cached_file()
    if not (path := Path(source).expanduser()).is_file():
        raise FirmyError(Message("general.missing_file", path=path))
    return path


def age_of(path: Path) -> str:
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


def read_places(path: Path, sieve: Sieve) -> Iterator[Place]:
    """Without those that are closed, or whose address is abroad."""
    places: Iterator[Place] = _reader(path).read(path, sieve)
    return places


def categories_in(path: Path) -> set[str]:
    return set(_reader(path).categories_in(path)) if path.is_file() else set()


def _reader(path: Path) -> ModuleType:
    if not is_parquet(path):
        return geojson
    require_pyarrow()
    from . import parquet

    return parquet
