"""Downloads Czechia's places from Overture's public bucket, where they lie in Parquet files of the whole world."""

import io
import os
import shutil
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from lxml import etree

from ...errors import FirmyError
from ...messages import Message
from ..downloads import DownloadError, RemoteFile, Steps, fetch, short_hash, wait_for_lock
from .parquet import FLAT, NEEDED_COLUMNS, OVERTURE_COLUMNS, flattened, missing_columns
from .reading import is_parquet

CATALOGUE_URL = "https://stac.overturemaps.org"
BUCKET_URL = "https://overturemaps-us-west-2.s3.us-west-2.amazonaws.com"
FOOTER_BYTES = 8  # a Parquet file ends with its metadata, their length in four bytes, and "PAR1"
WEST, SOUTH, EAST, NORTH = 12.09, 48.55, 18.86, 51.06  # the rectangle around Czechia


class _PartOfFile(io.BytesIO):
    """Holds a file's bytes from `start` on, and is read at the positions that they have in the whole file."""

    def __init__(self, start: int) -> None:
        """Creates an empty buffer whose first byte is at the position `start` of the whole file."""
        super().__init__()
        self.start = start

    def seek(self, position: int, whence: int = io.SEEK_SET) -> int:
        """Moves to a position in the whole file, and returns it."""
        return super().seek(position - self.start * (whence == io.SEEK_SET), whence) + self.start

    def tell(self) -> int:
        """Returns the current position in the whole file."""
        return super().tell() + self.start


def download(path: Path, *, renew: bool) -> Steps:
    """Downloads the places to `path`, unless it exists and `renew` is false.

    The file is replaced only when the new one is whole. After a failure, the finished parts stay for the next attempt.
    """
    if path.is_file() and path.suffix != ".parquet" and not is_parquet(path):
        raise FirmyError(Message("download.not_our_places", path=path))
    try:
        with (yield from wait_for_lock(path)):
            if renew or not path.is_file():  # another process may just have downloaded the file
                yield from _download(path)
    except (DownloadError, pa.ArrowException) as error:
        kept = Message("download.earlier_stays") if path.is_file() else ""
        raise FirmyError(Message("download.places_failed", cause=error, kept=kept)) from error


def _download(path: Path) -> Steps:
    """Saves the Czech places of each Parquet row group in a file of its own, and joins those files into `path`."""
    yield Message("download.asking_overture")
    urls, groups = _latest_release_urls(), []
    for number, url in enumerate(urls, 1):
        yield Message("download.looking_for_czechia", number=number, total=len(urls))
        remote = RemoteFile.at(url)
        metadata = _read_metadata(remote)
        groups += [(remote, metadata, index) for index in _czech_row_groups(metadata)]
    folder = path.with_name(f"{path.name}.parts")
    folder.mkdir(exist_ok=True)
    parts = []
    for number, (remote, metadata, index) in enumerate(groups, 1):
        # A part's file name is a hash of the remote file's version, so no part of an earlier release is reused.
        parts.append(part := folder / short_hash((remote, index)))
        if not part.is_file():
            progress = Message("download.places_part", number=number, total=len(groups))
            table = yield from _download_row_group(remote, metadata, index, progress)
            pq.write_table(table, folder / "unfinished", compression="zstd")
            (folder / "unfinished").replace(part)
    with pq.ParquetWriter(folder / "unfinished", FLAT, compression="zstd") as writer:
        for table in filter(len, map(pq.read_table, parts)):
            writer.write_table(table)
    if not pq.read_metadata(folder / "unfinished").num_rows:
        raise DownloadError(Message("download.no_czech_places"))
    (folder / "unfinished").replace(path)
    shutil.rmtree(folder)


def _latest_release_urls() -> list[str]:
    """Returns the URLs of the latest release's files. Overture deletes a release after two months."""
    mirror = os.environ.get("FIRMY_OVERTURE_URL", "").rstrip("/")
    bucket = mirror or BUCKET_URL
    try:
        release = orjson.loads(fetch(f"{mirror or CATALOGUE_URL}/catalog.json"))["latest"]
        query = urlencode({"list-type": 2, "prefix": f"release/{release}/theme=places/type=place/"})
        listing = etree.fromstring(fetch(f"{bucket}/?{query}"))
    except (KeyError, TypeError, ValueError, etree.XMLSyntaxError) as error:
        raise DownloadError(Message("download.unknown_catalogue")) from error
    if listing.findtext("{*}IsTruncated") == "true":
        raise DownloadError(Message("download.too_many_files"))
    keys = [key.text or "" for key in listing.iterfind("{*}Contents/{*}Key")]
    return [f"{bucket}/{quote(key)}" for key in keys if key.endswith(".parquet")]


def _read_metadata(remote: RemoteFile) -> Any:
    """Downloads a Parquet file's metadata, and checks that the file has the columns that we need."""
    end = remote.size - FOOTER_BYTES
    length = int.from_bytes(b"".join(remote.chunks(max(0, end), remote.size))[:4], "little")
    if length > end:
        raise DownloadError(Message("download.not_parquet"))
    metadata = pq.read_metadata(io.BytesIO(b"".join(remote.chunks(end - length, remote.size))))
    needed = [*NEEDED_COLUMNS, "taxonomy.hierarchy", "phones", "emails", "operating_status", "bbox.xmin", "bbox.ymin"]
    if missing := missing_columns(metadata.schema, needed):
        raise DownloadError(Message("download.renamed_columns", missing=missing))
    return metadata


def _czech_row_groups(metadata: Any) -> Iterator[int]:
    """Yields the indexes of the row groups whose range of coordinates overlaps the rectangle around Czechia."""
    paths = [column.path for column in metadata.schema]
    for index in range(metadata.num_row_groups):
        for name, least, most in (("bbox.xmin", WEST, EAST), ("bbox.ymin", SOUTH, NORTH)):
            known = metadata.row_group(index).column(paths.index(name)).statistics
            if known and known.has_min_max and (known.max < least or known.min > most):
                break
        else:
            yield index


def _download_row_group(remote: RemoteFile, metadata: Any, index: int, label: str) -> Generator[str, None, Any]:
    """Downloads row group `index`, yielding `label` as its progress, and returns a table of its Czech places.

    The table has one column for each field of `Place`.
    """
    columns = [metadata.row_group(index).column(number) for number in range(metadata.num_columns)]
    starts = [column.dictionary_page_offset or column.data_page_offset for column in columns]
    end = max(start + column.total_compressed_size for start, column in zip(starts, columns, strict=True))
    content = _PartOfFile(min(starts))
    for chunk in remote.chunks(content.start, end):
        content.write(chunk)
        yield label
    file = pq.ParquetFile(content, metadata=metadata, pre_buffer=False)
    rows = file.read_row_group(index, OVERTURE_COLUMNS, use_threads=False)
    flat = pa.Table.from_batches(map(flattened, rows.to_batches()), FLAT)
    north, east = pa.compute.field("latitude"), pa.compute.field("longitude")
    return flat.filter((east >= WEST) & (east <= EAST) & (north >= SOUTH) & (north <= NORTH))
