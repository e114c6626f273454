"""Reads pages from folders of saved HTML."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from ...decoding import decode_page
from .mappings import PlacedRow

MAX_PAGE_BYTES = 20_000_000  # also bounds what a compressed body may grow to
HEAD_CHARACTERS = 50_000  # how far into a page its own address is looked for
NO_ADDRESS = "https://unknown.invalid/"  # stands in for the site of a saved page that names none

_MARKUP = re.compile(rb"\s*(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body|!--)", re.IGNORECASE)
_HOST = re.compile(r"(?:[\w-]+\.)+[a-z]{2,24}(?::\d+)?", re.IGNORECASE)
# Where browsers, HTTrack, SingleFile and the page itself note its address.
_OWN_ADDRESS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"<!--\s*(?:saved from url=\(\d+\)|Mirrored from |Page saved with SingleFile\s+url: )(\S+)",
        r"""<link(?=[^<>]{0,500}rel=["']?canonical)[^<>]{0,500}href=["']?(https?://[^\s"'>]+)""",
        r"""<meta(?=[^<>]{0,500}og:url)[^<>]{0,500}content=["']?(https?://[^\s"'>]+)""",
    )
]


def is_html(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() in (".html", ".htm", ".xhtml") or looks_like_markup(file.read(1024))


def looks_like_markup(start: bytes) -> bool:
    """Returns whether these first bytes of a file or a response begin as an HTML page does."""
    return bool(_MARKUP.match(start))


def files_in(folder: Path) -> Iterator[Path]:
    """Yields the files in a folder and below it, except hidden ones and those that browsers save beside a page."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and not name.endswith(("_files", "_soubory")))
        yield from (Path(parent, name) for name in sorted(files) if name[0] != ".")


def saved_page(path: Path, root: Path) -> PlacedRow:
    """Reads an HTML file in or below the folder `root`, and returns its path and a mapping with `url` and `content`.

    The URL comes from a folder named after a host, else from the address noted in the page, else from a file name that
    is a host. Failing all three, a URL and a site `id` are made up.
    """
    with path.open("rb") as file:
        content = decode_page(file.read(MAX_PAGE_BYTES))
    parts = [root.resolve().name, *path.relative_to(root).parts]
    # The root is tried last: a name such as export.backup is no host when its folders are.
    host = next((index for index in [*range(1, len(parts) - 1), 0] if _HOST.fullmatch(parts[index])), None)
    noted = next((found[1] for pattern in _OWN_ADDRESS if (found := pattern.search(content, 0, HEAD_CHARACTERS))), None)
    if host is not None:
        page = {"url": f"https://{parts[host]}/{quote('/'.join(parts[host + 1 :]))}"}
    elif noted:
        page = {"url": noted}
    elif _HOST.fullmatch(path.stem):
        page = {"url": f"https://{path.stem}/"}
    else:
        page = _unnamed_page(path, root)
    return str(path), {**page, "content": content}


def _unnamed_page(path: Path, root: Path) -> dict[str, str]:
    """Returns a made-up site id and URL for a page whose address is unknown.

    Its site is the outermost folder with an index.html, or else its own folder. A file in `root` is a site by itself.
    """
    inner = path.relative_to(root)
    folder = next((folder for folder in reversed(inner.parents) if (root / folder / "index.html").exists()), None)
    if folder is None and not inner.parent.name:
        return {"id": path.stem, "url": NO_ADDRESS}
    folder = folder or inner.parent
    site = folder.as_posix() if folder.name else root.resolve().name
    return {"id": site, "url": NO_ADDRESS + quote(inner.relative_to(folder).as_posix())}
