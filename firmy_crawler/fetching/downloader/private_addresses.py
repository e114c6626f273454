"""Keeps links and redirects from the web away from private addresses."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network

from scrapy import Request
from scrapy.utils.httpobj import urlparse_cached

from ...messages import Message
from ..failures import Refused
from .look_ups import look_up
from .session import host_key, session_of

LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
NAT64 = IPv6Network("64:ff9b::/96")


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


class AddressGuardMiddleware:
    """Gives the handler the addresses that a request may go to. Behind a proxy, the proxy looks names up."""

    async def process_request(self, request: Request) -> None:
        request.meta.pop("checked_addresses", None)  # of the request that redirected here
        if not (session := session_of(request)):
            return
        name = urlparse_cached(request).hostname or ""
        is_named = session.is_local and host_key(request.url) == session.own_host
        if request.meta.get("proxy") and not (is_named and is_loopback(name)):
            return
        allowed = [address for address in await look_up(session, name) if is_named or not is_private(address)]
        if not allowed:
            raise Refused(Message("site.has_private_address", host=name))
        request.meta["checked_addresses"] = allowed
