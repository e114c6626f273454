"""Python runs this at the start of every process that the tests start, so that no guessed domain is ever looked up."""

import ipaddress
import socket

_look_up = socket.getaddrinfo


def _only_loopback(host, *arguments, **options):
    name = host.decode() if isinstance(host, bytes) else host or "localhost"
    try:
        is_loopback = ipaddress.ip_address(name).is_loopback
    except ValueError:
        is_loopback = name.rpartition(".")[2] == "localhost"
    if not is_loopback:
        raise socket.gaierror(socket.EAI_NONAME, f"tests look up no {name}")
    return _look_up(host, *arguments, **options)


socket.getaddrinfo = _only_loopback
