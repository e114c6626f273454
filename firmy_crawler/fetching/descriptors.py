"""Keeps a crawl within the process's limit on open files, which is 256 on macOS."""

import errno
import socket
import sys
from contextlib import suppress

from ..messages import Message
from .failures import OwnTrouble

FILES_PER_SITE = 4  # for http and https, with and without www; or fewer connections and a temporary file
RESERVED_FILES = 56  # for the store, the outputs, the browser and Python itself
WINDOWS_SOCKETS = 512  # as many as select() can watch there
SHORTAGES = {errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.ENOSPC}


def sites_that_fit(wanted: int) -> int:
    """Raises the limit on open files for `wanted` sites in progress, and returns how many of them it then allows."""
    limit = _raise_limit(RESERVED_FILES + 2 * FILES_PER_SITE * wanted)
    return max(1, min(wanted, (limit - RESERVED_FILES) // FILES_PER_SITE))


def _raise_limit(wanted: int) -> int:
    """Raises the limit on open files towards `wanted`, as far as the system permits, and returns the new limit."""
    if sys.platform == "win32":
        return WINDOWS_SOCKETS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return wanted
    with suppress(ValueError, OSError):
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def as_shortage(error: BaseException) -> OwnTrouble | None:
    """Returns the error to raise in this one's place if it means that the machine is out of files, memory or space."""
    if isinstance(error, OSError) and error.errno in SHORTAGES:
        return OwnTrouble(Message("site.out_of_resources", error=errno.errorcode[error.errno]))
    return None


def socket_shortage() -> OwnTrouble | None:
    """Returns an OwnTrouble if the machine lacks the files or memory to open a socket now, or else None.

    The system's resolver reports such a shortage as an unknown name.
    """
    try:
        socket.socket().close()
    except OSError as error:
        return as_shortage(error)
    return None
