"""Looks a name up once for a site, so that the address that was checked is the one that is connected to."""

import asyncio
import ipaddress
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ...messages import Message
from ..descriptors import present_shortage, shortage
from ..failures import NoConnection, NoSuchHost
from .session import SiteSession

# As many threads as there may be sites in progress, or look-ups of dead domains would hold up live ones.
_threads = ThreadPoolExecutor(max_workers=512, thread_name_prefix="dns")


async def look_up(session: SiteSession, host: str) -> list[str]:
    """IPv4 first."""
    if host not in session.addresses:
        session.addresses[host] = await _addresses(host, session.crawler.settings.getfloat("DNS_TIMEOUT"))
    if not session.addresses[host]:
        raise NoSuchHost(Message("site.no_such_host", host=host))
    return session.addresses[host]


async def _addresses(host: str, seconds: float) -> list[str]:
    with suppress(ValueError):
        return [str(ipaddress.ip_address(host))]
    if host.endswith(".localhost"):  # RFC 6761, which not every system follows
        return ["127.0.0.1"]
    try:
        async with asyncio.timeout(seconds):
            found = await asyncio.get_running_loop().run_in_executor(_threads, _ask_the_system, host)
    except (OSError, UnicodeError) as error:
        if isinstance(error, TimeoutError) or getattr(error, "errno", None) == socket.EAI_AGAIN:
            raise NoConnection(Message("site.no_name_server", host=host), ours=True) from None
        return []
    return sorted(found, key=lambda address: (":" in address, address))


def _ask_the_system(host: str) -> set[str]:
    try:
        return {str(entry[4][0]) for entry in socket.getaddrinfo(host, None, socket.AF_UNSPEC, socket.SOCK_STREAM)}
    except OSError as error:
        raise shortage(error) or present_shortage() or error from None
