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

ABANDONED_SECONDS = 24 * 3600

Appender = Callable[[IO[bytes], IO[bytes], Path], None]


class StagedFile:
    def __init__(self, path: Path, append: Appender | None = None) -> None:
        self.path = path.expanduser()
        self._append = append
        self._in_place = self.path.exists() and not self.path.is_file()  # a pipe or a device cannot be replaced
        self._target = self.path if self._in_place else self.path.resolve()
        self._parts: list[Path] = []
        self._file: IO[bytes] | None = None

    def check(self, inputs: Iterable[Path] = ()) -> None:
        """Raises now what would otherwise be found out when the work is done."""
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
        with explained(self.path):
            self._file = (self.path if self._in_place else self._new_part()).open("wb", buffering=1 << 16)
        return self._file

    def commit(self) -> None:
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
        with suppress(OSError):
            if self._file:
                self._file.close()
        while self._parts:
            self._parts.pop().unlink(missing_ok=True)

    def _new_part(self) -> Path:
        self._target.parent.mkdir(parents=True, exist_ok=True)
        prefix = f".{self._target.name[:50]}."
        for left in self._target.parent.glob(f"{escape(prefix)}*.part"):  # by a process that was killed
            with suppress(OSError):
                if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                    left.unlink()
        self._parts.append(self._target.with_name(f"{prefix}{token_hex(4)}.part"))
        return self._parts[-1]

    def _add_to_target(self, append: Appender) -> None:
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
        with self._parts[-1].open("ab") as file:
            os.fsync(file.fileno())
        if self._target.exists():
            shutil.copymode(self._target, self._parts[-1])
        self._parts[-1].replace(self._target)

    def _check_unlocked(self) -> None:
        if not self._target.exists():
            return
        name = self._target.name
        for program, lock in [("Excel", f"~${name}"), ("LibreOffice", f".~lock.{name}#")]:
            if self._target.with_name(lock).exists():
                raise FirmyError(f"Cannot write {self.path}: it is open in {program}. Close it (or delete {lock}).")
        self._target.open("r+b").close()


def _same_file(one: Path, other: Path) -> bool:
    """Also through links, and in another letter case where the file system ignores it."""
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


@contextmanager
def explained(path: object) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        advice = "Is it open in another program, or read-only?"
        raise FirmyError(f"Cannot write {path}: {error.strerror}. {advice}") from error
    except OSError as error:
        raise FirmyError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def staged(path: Path) -> Iterator[IO[bytes]]:
    staging = StagedFile(path)
    staging.check()
    try:
        with explained(path):
            yield staging.open()
        staging.commit()
    finally:
        staging.discard()
