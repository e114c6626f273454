"""Writes to the files that a command names, so that a failure harms no earlier file.

A staged file is written beside its final place, and moved there when it is whole. `choice` has the columns of
`--columns`, or is None for the default ones.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from glob import escape
from pathlib import Path
from pkgutil import resolve_name
from tempfile import gettempdir
from typing import IO, Any, NamedTuple
from zlib import crc32

from ..errors import FirmyError
from ..record import Company
from ..sources.geography.locating import fill_geography
from . import FEED_EXPORTERS
from .exporters import Exporter, Rows
from .results import ExportRow, ExportSummary

ABANDONED_SECONDS = 24 * 3600  # a temporary file of this age was left by a process that was killed
_BUFFER_BYTES = 65_536
_NAME_CHARACTERS = 50  # of the target's name, in that of a temporary file, which must not get too long
_STANDARD_OUTPUT = ("-", "/dev/stdout")

Appender = Callable[[IO[bytes], IO[bytes], Path], None]  # as `Exporter.append`


class Destination(NamedTuple):
    """An output that a command names as `FILE`, `FILE:FORMAT` or `-:FORMAT`, as after Scrapy's -O."""

    path: Path | None  # None is standard output
    exporter: type[Exporter]

    @classmethod
    def parse(cls, text: str) -> "Destination":
        """Returns the output that a text such as `a.xlsx` or `-:csv` names. Raises for an unknown format."""
        name, form = split_destination(text)
        return cls(None if name in _STANDARD_OUTPUT else Path(name), resolve_name(FEED_EXPORTERS[form]))

    def __str__(self) -> str:
        """Returns the file's path, or "standard output", for messages."""
        return str(self.path or "standard output")

    def opened(self) -> AbstractContextManager[IO[bytes]]:
        """Returns a context manager for standard output, or for a file that replaces `path` if the block succeeds."""
        return staged(self.path) if self.path else nullcontext(sys.stdout.buffer)


def split_destination(text: str) -> tuple[str, str]:
    """Returns the name and the format in `FILE:FORMAT`, or in `FILE` by its extension. Raises for an unknown one."""
    name, _, form = text.rpartition(":")
    if not name or form.lower() not in FEED_EXPORTERS:
        name, form = text, "jsonl" if text in _STANDARD_OUTPUT else Path(text).suffix[1:]
    if form.lower() not in FEED_EXPORTERS:
        endings = ".xlsx, .csv, .json, .jsonl or .parquet, or with .csv:excel for Czech Excel"
        raise FirmyError(f"Cannot tell the format of {text}. End its name with {endings}.")
    return name, form.lower()


def parse_targets(texts: Iterable[str], inputs: Sequence[Path | None] = ()) -> list[Destination]:
    """Returns the outputs that these texts name. Raises if one cannot be written, or is one of the `inputs`."""
    targets = [Destination.parse(text) for text in texts]
    for target in targets:
        target.exporter.check_installed()
        if target.path:
            StagedFile(target.path).check(filter(None, inputs))
    return targets


def write_results(
    rows: Iterable[ExportRow],
    targets: Sequence[Destination],
    choice: list[str] | None = None,
    language: str = "en",
    own_columns: str | None = None,
) -> None:
    """Writes the rows to all the targets in one pass. `own_columns` names the input list's columns to copy."""
    options: dict[str, Any] = {"fields_to_export": choice, "language": language, "own_columns": own_columns}
    with ExitStack() as stack:
        exporters = [(target, stack.enter_context(_exporting(target, options))) for target in targets]
        for row in rows:
            for target, exporter in exporters:
                try:
                    if exporter.is_table or not row.repeated:
                        exporter.export_item(row)
                except OSError:
                    with explained(target) if target.path else nullcontext():  # a closed pipe is left to the caller
                        raise


@contextmanager
def _exporting(target: Destination, options: dict[str, Any]) -> Iterator[Exporter]:
    """Yields the target's started exporter, and completes the output if the block ends without an error."""
    with target.opened() as file:
        exporter = target.exporter(file, **options)
        exporter.start_exporting()
        yield exporter
        exporter.finish_exporting()


def write_records(
    companies: Iterable[Company], targets: Sequence[Destination], choice: list[str] | None = None, language: str = "en"
) -> ExportSummary:
    """Writes records that come from no stored run, and returns their counts for the summary."""
    exported = ExportSummary(files=list(map(str, targets)))

    def counted_row(company: Company) -> ExportRow:
        fill_geography(company)
        exported.count(company)
        return ExportRow(company)

    write_results(map(counted_row, companies), targets, choice, language)
    return exported


def write_table(target: Destination, header: Sequence[str], rows: Rows) -> None:
    """Writes a table of something other than records, such as changes or scores."""
    with target.opened() as file:
        target.exporter(file).write_table(header, rows)


class StagedFile:
    """An output that is written to a temporary file. `commit` replaces the target, or adds to it with `append`."""

    def __init__(self, path: Path, append: Appender | None = None) -> None:
        """Notes the target `path`, but opens nothing. With `append`, the output will be added to the existing file."""
        self.path, self._append = path.expanduser(), append
        self._in_place = self.path.exists() and not self.path.is_file()  # a pipe or a device cannot be replaced
        self._target = self.path.resolve()
        self._parts: list[Path] = []  # the temporary files
        self._file: IO[bytes] | None = None

    def check(self, inputs: Iterable[Path] = ()) -> None:
        """Raises if the target cannot be written or is one of the inputs, so that this is known before the work."""
        with explained(self.path):
            if any(_same_file(self.path, path) for path in inputs):
                raise FirmyError(f"{self.path} is the input, so it cannot be used for the output. Name another file.")
            if self.path.is_dir():
                raise FirmyError(f"Cannot write {self.path}: it is a folder.")
            if not self._in_place:
                self._check_unlocked()
                self._new_temporary_path().touch()
                self.discard()

    def open(self) -> IO[bytes]:
        """Opens the temporary file for writing, or the target itself if that is a pipe or a device."""
        with explained(self.path):
            self._file = (self.path if self._in_place else self._new_temporary_path()).open(
                "wb", buffering=_BUFFER_BYTES
            )
        return self._file

    def commit(self) -> None:
        """Puts what was written in the target's place, and removes the temporary files."""
        assert self._file
        with explained(self.path), ExitStack() as stack:
            stack.callback(self.discard)
            self._file.close()
            if self._in_place:
                return
            self._check_unlocked()
            if self._append:
                from filelock import FileLock

                # Shards may finish at the same time and add to one file.
                stack.enter_context(FileLock(Path(gettempdir(), f"firmy-{crc32(bytes(self._target)):x}.lock")))
                if self._target.exists() and self._target.stat().st_size:
                    copy = shutil.copyfile(self._target, self._new_temporary_path())
                    with copy.open("r+b") as old, self._parts[0].open("rb") as new:
                        old.seek(0, os.SEEK_END)
                        self._append(old, new, self.path)
            with self._parts[-1].open("ab") as whole:
                os.fsync(whole.fileno())
            if self._target.exists():
                shutil.copymode(self._target, self._parts[-1])
            self._parts[-1].replace(self._target)

    def discard(self) -> None:
        """Closes and deletes the temporary files, and leaves the target as it is."""
        with suppress(OSError):
            if self._file:
                self._file.close()
        while self._parts:
            self._parts.pop().unlink(missing_ok=True)

    def _new_temporary_path(self) -> Path:
        """Returns the path for a new temporary file beside the target, and deletes those that killed runs left."""
        self._target.parent.mkdir(parents=True, exist_ok=True)
        prefix = f".{self._target.name[:_NAME_CHARACTERS]}."
        for left in self._target.parent.glob(f"{escape(prefix)}*.part"):
            with suppress(OSError):
                if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                    left.unlink()
        self._parts.append(self._target.with_name(f"{prefix}{os.urandom(4).hex()}.part"))
        return self._parts[-1]

    def _check_unlocked(self) -> None:
        """Raises if the target is open in a spreadsheet program, or is not writable."""
        if not self._target.exists():
            return
        name = self._target.name
        for program, lock in [("Excel", f"~${name}"), ("LibreOffice", f".~lock.{name}#")]:
            if self._target.with_name(lock).exists():
                raise FirmyError(f"Cannot write {self.path}: it is open in {program}. Close it (or delete {lock}).")
        self._target.open("r+b").close()


@contextmanager
def staged(path: Path) -> Iterator[IO[bytes]]:
    """Yields a file that replaces `path` only if the block ends without an error."""
    staging = StagedFile(path)
    staging.check()
    try:
        with explained(path):
            yield staging.open()
        staging.commit()
    finally:
        staging.discard()


@contextmanager
def explained(path: object) -> Iterator[None]:
    """Turns an `OSError` in the block into an error that tells the user which file could not be written."""
    try:
        yield
    except OSError as error:
        advice = " Is it open in another program, or read-only?" if isinstance(error, PermissionError) else ""
        raise FirmyError(f"Cannot write {path}: {error.strerror or error}.{advice}") from error


def _same_file(one: Path, other: Path) -> bool:
    """Returns whether two paths are one file, also through a link or in another letter case."""
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
