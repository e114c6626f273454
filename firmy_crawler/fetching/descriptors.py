"""Keeps a crawl within the process's limit on open files, which is 256 on macOS."""

import errno
import socket
import sys
from contextlib import suppress

from ..messages import Message
from .failures import OwnTrouble

PER_SITE = 4  # connections over http and https, with and without www; or fewer, and a temporary file
RESERVED = 56  # the store, the outputs, the browser and Python itself
WINDOWS_SOCKETS = 512  # what its select() can watch
SHORTAGES = {errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.ENOSPC}


def sites_that_fit(wanted: int) -> int:
    """How many sites may be in progress, once the limit has been raised as far as they need and the system lets it."""
    return max(1, min(wanted, (_raise_limit(RESERVED + 2 * PER_SITE * wanted) - RESERVED) // PER_SITE))


def _raise_limit(wanted: int) -> int:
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


def shortage(error: BaseException) -> OwnTrouble | None:
    if isinstance(error, OSError) and error.errno in SHORTAGES:
        return OwnTrouble(Message("site.out_of_resources", error=errno.errorcode[error.errno]))
    return None


def present_shortage() -> OwnTrouble | None:
    """For the system's resolver, which says that a name does not exist when it cannot open a socket."""
    try:
        socket.socket().close()
    except OSError as error:
        return shortage(error)
    return None
