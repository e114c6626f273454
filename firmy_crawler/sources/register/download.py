"""Downloads the statistical office's file, or takes the user's own, and imports it to be searched."""

import os
from dataclasses import dataclass
from pathlib import Path

from ...errors import FirmyError
from ...messages import Message
from ..downloads import (
    DownloadError,
    FileChanged,
    RemoteFile,
    Steps,
    cache_path,
    file_version,
    own_file,
    short_hash,
    wait_for_lock,
)
from .database import DamagedFile, about, check_header, import_csv

URL = "https://opendata.csu.gov.cz/soubory/od/od_org03/res_data.csv"


@dataclass(frozen=True, slots=True)
class RegisterFile:
    """The imported register, and the CSV file that it is made from."""

    path: Path  # of the imported register, which may not be there yet
    source: Path | None = None  # the user's own CSV file, in place of the download

    @classmethod
    def of(cls, source: str | Path | None = None) -> "RegisterFile":
        """Returns the register made from the user's CSV file or, without one, from the download."""
        path = cache_path("FIRMY_REGISTER", "register.sqlite")
        if not (own := own_file(source)):
            return cls(path)
        check_header(own)
        return cls(path.with_name(f"{path.stem}-{short_hash(own.resolve())}.sqlite"), own)

    def is_ready(self) -> bool:
        """Returns whether the register has been imported, and from the current version of the user's file."""
        imported = about(self.path)
        return imported is not None and (not self.source or imported.origin == file_version(self.source))

    def prepare(self, *, renew: bool = False) -> Steps:
        """Downloads and imports the register unless it is ready, yielding its progress.

        With `renew`, a download is replaced if the server has another version, and the user's own file is imported
        again. The old import stays until the new one is whole.
        """
        if self.path.is_file() and self.path.suffix != ".sqlite" and not about(self.path):
            raise FirmyError(Message("download.not_our_register", path=self.path))
        try:
            with (yield from wait_for_lock(self.path)):
                if renew or not self.is_ready():  # another process may just have imported the register
                    yield from self._import()
        except DownloadError as error:
            kept = Message("download.earlier_stays") if self.is_ready() else ""
            raise FirmyError(Message("download.register_failed", cause=error, kept=kept)) from error

    def _import(self) -> Steps:
        """Imports the user's file or the download. A download starts over once if the server replaces the file."""
        if self.source:
            yield from import_csv(self.source, self.path, file_version(self.source))
            return
        try:
            yield from self._download()
        except FileChanged:  # the office replaces the file twice a month
            yield from self._download()

    def _download(self) -> Steps:
        """Downloads the CSV file, or the rest of it, and imports it, unless this version is imported already."""
        yield Message("download.asking_office")
        remote = RemoteFile.at(os.environ.get("FIRMY_REGISTER_URL") or URL)
        # The file name has a hash of the remote version, so a partial download of another version is never continued.
        part = self.path.with_name(f"{self.path.name}.{short_hash(remote)}.csv")
        for earlier in set(self.path.parent.glob(f"{self.path.name}.*.csv")) - {part}:
            earlier.unlink()
        if remote.modified and (imported := about(self.path)) and imported.origin == repr(remote):
            return
        with part.open("ab", buffering=0) as file:
            for chunk in remote.chunks(file.tell(), remote.size):
                file.write(chunk)
                yield Message("download.register_part", done=file.tell() / 1e6, total=remote.size / 1e6)
        if part.stat().st_size != remote.size:
            part.unlink()
            raise DownloadError(Message("download.wrong_length"))
        try:
            yield from import_csv(part, self.path, repr(remote))
        except DamagedFile:
            part.unlink()
            raise
        part.unlink()  # the CSV file is not kept, as it also names people who have ended their business
