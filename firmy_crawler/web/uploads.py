"""Keeps copies of the lists of companies that the user uploads to the app, since a repeated run reads its list again.

Each copy has a folder of its own beside the store. The folder is named by a hash, which is the upload's id.
"""

import re
import shutil
import time
import unicodedata
from hashlib import sha256
from pathlib import Path

from ..errors import FirmyError
from ..export.files import ABANDONED_SECONDS, staged
from ..messages import Message
from ..store.database import Store
from ..store.runs import list_runs

LONGEST_NAME = 150  # bytes

_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"|?*]|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))', re.IGNORECASE)


def safe_name(name: str) -> str:
    """Returns an uploaded file's name without any folder or any character that Windows forbids. Diacritics stay."""
    last_part = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    shortened = last_part.encode()[-LONGEST_NAME:].decode(errors="ignore")
    return _FORBIDDEN.sub("_", shortened.strip(". ")) or "list"


def save_upload(store: Store, name: str, content: bytes) -> str:
    """Saves a copy of an uploaded file, and returns its upload id."""
    name = safe_name(name)
    upload = sha256(name.encode() + b"/" + content).hexdigest()[:16]
    with staged(_folder_of(store) / upload / name) as file:
        file.write(content)
    return upload


def upload_path(store: Store, upload: str) -> Path:
    """Returns the path of the copy with this upload id, or raises FirmyError."""
    if not (path := upload_paths(store).get(upload)):
        raise FirmyError(Message("app.list_gone"))
    return path


def remove_unused_uploads(store: Store) -> None:
    """Deletes the copies that are over a day old and that no stored run uses."""
    used = {Path(value).parent.name for run in list_runs(store) for value in run.arguments.values()}
    for upload, path in upload_paths(store).items():
        if upload not in used and time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
            shutil.rmtree(path.parent, ignore_errors=True)


def _folder_of(store: Store) -> Path:
    """Returns the folder beside the store that holds the copies of uploaded lists."""
    return Path(f"{store.path or 'firmy'}-lists").absolute()


def upload_paths(store: Store) -> dict[str, Path]:
    """Returns the path of each copy by its upload id."""
    return {path.parent.name: path for path in _folder_of(store).glob(f"{'[0-9a-f]' * 16}/[!.]*")}
