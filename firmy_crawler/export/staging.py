"""Writes a file beside its final place and moves it there when it is whole, so that a failure harms no earlier one."""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from glob import escape
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from tempfile import gettempdir
from typing import IO

from ..errors import FirmyError

ABANDONED_SECONDS = 24 * 3600  # a temporary file of this age was left by a process that was killed
_BUFFER_BYTES = 65_536
_NAME_CHARACTERS = 50  # of the target's name, in that of a temporary file, which must not get too long

Appender = Callable[[IO[bytes], IO[bytes], Path], None]


class StagedFile:
    """An output that is written to a temporary file. `commit` replaces the target, or adds to it with `append`."""

    def __init__(self, path: Path, append: Appender | None = None) -> None:
        """Opens nothing yet. `append`, if given, is the function that adds the new content to a copy of the file."""
        self.path = path.expanduser()
        self._append = append
        self._in_place = self.path.exists() and not self.path.is_file()  # a pipe or a device cannot be replaced
        self._target = self.path if self._in_place else self.path.resolve()
        self._parts: list[Path] = []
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
                self._new_part().touch()
                self.discard()

    def open(self) -> IO[bytes]:
        """Opens the temporary file for writing, or the target itself if that is a pipe or a device."""
        with explained(self.path):
            self._file = (self.path if self._in_place else self._new_part()).open("wb", buffering=_BUFFER_BYTES)
        return self._file

    def commit(self) -> None:
        """Puts what was written in the target's place, and removes the temporary files."""
        assert self._file
        try:
            with explained(self.path):
                self._file.close()
                if self._in_place:
                    return
                self._check_unlocked()
                if self._append:
                    self._add_to_target(self._append)
                else:
                    self._replace_target()
        finally:
            self.discard()

    def discard(self) -> None:
        """Closes and deletes the temporary files, and leaves the target as it is."""
        with suppress(OSError):
            if self._file:
                self._file.close()
        while self._parts:
            self._parts.pop().unlink(missing_ok=True)

    def _new_part(self) -> Path:
        """Returns the path of a new temporary file beside the target, and deletes abandoned ones."""
        self._target.parent.mkdir(parents=True, exist_ok=True)
        prefix = f".{self._target.name[:_NAME_CHARACTERS]}."
        for left in self._target.parent.glob(f"{escape(prefix)}*.part"):
            with suppress(OSError):
                if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                    left.unlink()
        self._parts.append(self._target.with_name(f"{prefix}{token_hex(4)}.part"))
        return self._parts[-1]

    def _add_to_target(self, append: Appender) -> None:
        """Appends the new content to a copy of the target, and then replaces the target with that copy."""
        from filelock import FileLock

        # Shards may finish at the same time and add to one file.
        with FileLock(Path(gettempdir(), f"firmy-{sha256(bytes(self._target)).hexdigest()[:16]}.lock")):
            if self._target.exists() and self._target.stat().st_size:
                with (
                    self._parts[0].open("rb") as new,
                    shutil.copyfile(self._target, self._new_part()).open("r+b") as old,
                ):
                    old.seek(0, os.SEEK_END)
                    append(old, new, self.path)
            self._replace_target()

    def _replace_target(self) -> None:
        """Flushes the latest temporary file to disk, and renames it to the target, whose permissions it keeps."""
        with self._parts[-1].open("ab") as file:
            os.fsync(file.fileno())
        if self._target.exists():
            shutil.copymode(self._target, self._parts[-1])
        self._parts[-1].replace(self._target)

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
    except PermissionError as error:
        advice = "Is it open in another program, or read-only?"
        raise FirmyError(f"Cannot write {path}: {error.strerror}. {advice}") from error
    except OSError as error:
        raise FirmyError(f"Cannot write {path}: {error.strerror or error}.") from error


def _same_file(one: Path, other: Path) -> bool:
    """Returns whether two paths are one file, also through a link or in another letter case."""
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
