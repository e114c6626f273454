"""Keeps links and redirects from the web away from private addresses."""

import asyncio
import ipaddress
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network

from aiohttp.abc import AbstractResolver, ResolveResult

from ..failures import FetchError, NoConnection, Refused

LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
NAT64 = IPv6Network("64:ff9b::/96")

# As many threads as there may be sites in progress, or look-ups of dead domains would hold up live ones.
_threads = ThreadPoolExecutor(max_workers=512, thread_name_prefix="dns")


def literal_address(host: str) -> IPv4Address | IPv6Address | None:
    """The address that a host spells, also as `2130706433`, `0x7f.1` or IPv4 inside IPv6."""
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
    """Whether a host is plainly not on the public web. No name is looked up."""
    if address := literal_address(host):
        return not address.is_global or address.is_multicast
    return host == "localhost" or host.endswith(LOCAL_SUFFIXES)


def is_loopback(host: str) -> bool:
    address = literal_address(host)
    return address.is_loopback if address else host == "localhost" or host.endswith(".localhost")


def can_be_named(host: str) -> bool:
    """A private host that a user may list on purpose. Link-local addresses hold clouds' secrets, and no sites."""
    address = literal_address(host)
    return is_private(host) and not (address and (address.is_link_local or address.is_multicast))


class Resolver(AbstractResolver):
    """Looks each host up once, so that the address that was checked is the one that is connected to."""

    def __init__(self, trusted: set[str]) -> None:
        self.trusted = trusted
        self._known: dict[str, list[str] | FetchError] = {}

    async def addresses(self, host: str) -> list[str]:
        if host not in self._known:
            try:
                self._known[host] = self._checked(host, await _look_up(host))
            except FetchError as error:
                self._known[host] = error
        known = self._known[host]
        if isinstance(known, FetchError):
            raise known
        return known

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await self.addresses(host)
        ]

    async def close(self) -> None:
        self._known.clear()

    def _checked(self, host: str, addresses: list[str]) -> list[str]:
        allowed = [address for address in addresses if host in self.trusted or not is_private(address)]
        if not allowed:
            raise Refused(f"{host} has a private address")
        return allowed


async def _look_up(host: str) -> list[str]:
    with suppress(ValueError):
        return [str(ipaddress.ip_address(host))]
    if host.endswith(".localhost"):  # RFC 6761, which not every system follows
        return ["127.0.0.1"]
    try:
        found = await asyncio.get_running_loop().run_in_executor(
            _threads, socket.getaddrinfo, host, None, socket.AF_UNSPEC, socket.SOCK_STREAM
        )
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == socket.EAI_AGAIN:
            raise NoConnection(f"the name server gave no answer for {host}", ours=True) from None
        raise NoConnection(f"the name {host} does not exist") from None
    return sorted({str(entry[4][0]) for entry in found}, key=lambda address: (":" in address, address))
