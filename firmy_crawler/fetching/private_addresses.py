"""Looks up host names, and keeps links and redirects from the web away from private addresses."""

import asyncio
import ipaddress
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network
from urllib.parse import urlsplit

from scrapy import Request

from ..messages import Message
from .failures import NoNetwork, NoSuchHost, Refused, raise_if_shortage
from .fetcher import Fetcher, fetcher_of, host_key

# There is a thread for every site in progress, or look-ups of dead domains would hold up live ones.
_threads = ThreadPoolExecutor(max_workers=512, thread_name_prefix="dns")

LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
NAT64 = IPv6Network("64:ff9b::/96")


class AddressGuardMiddleware:
    """Gives the handler the IP addresses that a request may go to. Behind a proxy, the proxy looks names up."""

    async def process_request(self, request: Request) -> None:
        """Puts the host's public IP addresses in `request.meta["checked_addresses"]`, or raises if it has none.

        A local site that the user has listed may have private addresses too.
        """
        request.meta.pop("checked_addresses", None)  # A redirect inherits the addresses of the previous host.
        if not (fetcher := fetcher_of(request)):
            return
        name = urlsplit(request.url).hostname or ""
        is_named = host_key(request.url) == fetcher.local_host
        if request.meta.get("proxy") and not (is_named and is_loopback(name)):
            return
        allowed = [address for address in await look_up(fetcher, name) if is_named or not is_private(address)]
        if not allowed:
            raise Refused(Message("site.has_private_address", host=name))
        request.meta["checked_addresses"] = allowed


async def look_up(fetcher: Fetcher, host: str) -> list[str]:
    """Returns the host's IP addresses, or raises NoSuchHost.

    The fetcher keeps the answer, so a name server cannot change it between our check and the connection.
    """
    if host not in fetcher.addresses:
        fetcher.addresses[host] = await _resolve(host, fetcher.settings.getfloat("DNS_TIMEOUT"))
    if not fetcher.addresses[host]:
        raise NoSuchHost(Message("site.no_such_host", host=host))
    return fetcher.addresses[host]


async def _resolve(host: str, seconds: float) -> list[str]:
    """Returns the host's IP addresses with IPv4 first, or [] for an unknown name. Raises NoNetwork after `seconds`."""
    with suppress(ValueError):
        return [str(ipaddress.ip_address(host))]
    if host.endswith(".localhost"):  # RFC 6761 says so, but not every system's resolver follows it.
        return ["127.0.0.1"]
    try:
        async with asyncio.timeout(seconds):
            found = await asyncio.get_running_loop().run_in_executor(_threads, _system_addresses, host)
    except (OSError, UnicodeError) as error:
        raise_if_shortage(error)
        if isinstance(error, TimeoutError) or getattr(error, "errno", None) == socket.EAI_AGAIN:
            raise NoNetwork(Message("site.no_name_server", host=host)) from None
        return []
    return sorted(found, key=lambda address: (":" in address, address))


def _system_addresses(host: str) -> set[str]:
    """Returns the host's IP addresses from the system's resolver, and blocks meanwhile."""
    try:
        return {str(entry[4][0]) for entry in socket.getaddrinfo(host, None, socket.AF_UNSPEC, socket.SOCK_STREAM)}
    except socket.gaierror:
        # The resolver reports a lack of sockets as an unknown name. Opening a socket raises the real error.
        socket.socket().close()
        raise


def literal_address(host: str) -> IPv4Address | IPv6Address | None:
    """Returns the IP address that a host is written as, or None if the host is a name.

    Forms such as `2130706433`, `0x7f.1` and IPv4 inside IPv6 give their IPv4 address.
    """
    if ":" not in host and not host[:1].isdigit():
        return None
    with suppress(ValueError, OSError):
        if ":" in host:
            address = IPv6Address(host)
            embedded = IPv4Address(address.packed[-4:]) if address in NAT64 else address.ipv4_mapped
            return embedded or address.sixtofour or address
        return IPv4Address(socket.inet_aton(host))
    return None


def is_private(host: str) -> bool:
    """Returns whether a host is a non-public IP address or a local name such as `printer.local`, with no look-up."""
    if address := literal_address(host):
        return not address.is_global or address.is_multicast
    return host == "localhost" or host.endswith(LOCAL_SUFFIXES)


def is_loopback(host: str) -> bool:
    """Returns whether the host is this machine, by its address or by a name under `localhost`."""
    address = literal_address(host)
    return address.is_loopback if address else host == "localhost" or host.endswith(".localhost")


def can_be_named(host: str) -> bool:
    """Returns whether the host is private and may still be crawled when the user lists it, as an intranet site may.

    A link-local address never may, because cloud providers serve credentials there.
    """
    address = literal_address(host)
    return is_private(host) and not (address and (address.is_link_local or address.is_multicast))
