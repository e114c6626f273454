"""Downloads Czechia's places with Overture's own client."""

import io
from collections.abc import Generator, Iterator
from contextlib import redirect_stdout
from pathlib import Path

from filelock import FileLock

from ....errors import FirmyError
from ....text import squeeze
from .reading import is_parquet, require

CZECHIA = (12.09, 48.55, 18.86, 51.06)  # west, south, east, north
CONNECT_SECONDS = 20
REQUEST_SECONDS = 120


def download(path: Path, *, renew: bool) -> Generator[int, None, None]:
    """Yields the number of places so far. The file is replaced only when the new one is whole."""
    require("overturemaps")
    if path.is_file() and path.suffix != ".parquet" and not is_parquet(path):
        raise FirmyError(f"{path} is no earlier download, so it is not replaced. Unset FIRMY_PLACES.")
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{path.name}.part")
    with FileLock(path.with_name(f"{path.name}.lock")):
        if path.is_file() and not renew:  # another process has just fetched it
            return
        try:
            yield from _write(unfinished)
            unfinished.replace(path)
        except Exception as error:  # the client raises a bare Exception
            kept = "The earlier file stays; try" if path.is_file() else "Try"
            raise FirmyError(
                f"Overture's places could not be downloaded ({squeeze(str(error))[:200]}). {kept} "
                "`firmy places update` when you are online, or name a file of your own with -a source=FILE."
            ) from error
        finally:
            unfinished.unlink(missing_ok=True)


def _write(path: Path) -> Iterator[int]:
    import pyarrow as pa
    import pyarrow.parquet as pq
    from overturemaps import core

    from .parquet import BATCH_ROWS, FLAT, flattened

    yield 0
    with redirect_stdout(io.StringIO()) as printed:  # after some errors it only prints
        reader = core.record_batch_reader(
            "place", CZECHIA, connect_timeout=CONNECT_SECONDS, request_timeout=REQUEST_SECONDS
        )
    if reader is None:
        raise FirmyError(printed.getvalue() or "the client gave no data")
    count, held = 0, FLAT.empty_table()
    with pq.ParquetWriter(path, FLAT, compression="zstd") as writer:
        for batch in map(flattened, reader):
            count, held = count + len(batch), pa.concat_tables([held, pa.table(batch)])
            if len(held) >= 4 * BATCH_ROWS:  # batches may be tiny, and small row groups compress badly
                writer.write_table(held)
                held = FLAT.empty_table()
            yield count
        writer.write_table(held)
    if not count:
        raise FirmyError("the release has no Czech places")
