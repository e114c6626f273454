"""Finds a site's home page: over https or http, with or without www, through redirects and forwarding pages."""

from collections.abc import Container
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from cryptography import x509
from scrapy.http import TextResponse

from ...domains import host_of, is_marketplace, is_social, registered_domain, site_id
from ...extraction.reading.page import read_page
from ...items import Page
from ..downloader.private_addresses import is_private, literal_address
from ..failures import Blocked, FetchError, NoConnection, NoWebsite, Refused, TooSlow, Unreachable
from ..fetcher import Fetcher
from .forwarding import forwarding_url
from .placeholders import reject_placeholder

MAX_FORWARDS = 3
DOMAIN_PARAMETERS = {"domain", "domena", "dom", "dn", "d", "name"}
BLOCKING = {401, 403, 429, 451}
MOST_TELLING = [NoWebsite, Unreachable, TooSlow, NoConnection]  # what a server said, before that another was silent


async def find_home(fetcher: Fetcher, site: str, url: str, forgotten: Container[str]) -> Page:
    def check(target: str) -> None:
        other = site_id(target)
        if other in forgotten:
            raise Refused("redirects to a site that was forgotten at the user's request")
        if other != site and (is_social(target) or is_marketplace(target) or _offers(target, site)):
            raise NoWebsite(f"redirects to {other}")

    async def fetch(url: str, guessed: bool) -> Page:
        for _ in range(MAX_FORWARDS + 1):
            response = await fetcher.get(url, check=check)
            if guessed and response.url == url and _certifies_others(response):
                # Shared hosting answers a name that has no certificate with another customer's site.
                raise NoConnection(f"the certificate of {host_of(url)} is another site's")
            page = as_page(response)
            reject_placeholder(read_page(page))
            if not (url := forwarding_url(read_page(page)) or ""):
                return page
            check(url)
            guessed = False
        raise Unreachable("its pages forward to each other")

    if is_social(url) or (is_marketplace(url) and site != registered_domain(host_of(url))):
        raise NoWebsite(f"only a profile on {site.partition('/')[0]}")
    failures: list[FetchError] = []
    for address in _addresses(site, url):
        try:
            return await fetch(address, guessed=address.startswith("https:") and not is_private(host_of(address)))
        except TooSlow as error:
            failures.append(error)
            break
        except (Unreachable, NoWebsite) as error:
            failures.append(error)
    raise min(failures, key=lambda error: MOST_TELLING.index(type(error)))


def as_page(response: TextResponse) -> Page:
    if response.status in BLOCKING or "cf-mitigated" in response.headers:
        raise Blocked(f"HTTP {response.status}")
    if not 200 <= response.status < 300:
        raise Unreachable(f"HTTP {response.status}")
    if response.body.startswith(b"%PDF") or response.text.count("\0", 0, 1024) > 2:
        raise Refused("not a web page but a binary file")
    return Page(response.url, response.text)


def _addresses(site: str, url: str) -> list[str]:
    """The listed scheme and host first. The listed path is the last resort, since it is often a product or a branch."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    hosts = [parts.netloc]
    if host.startswith("www."):
        hosts.append(parts.netloc.removeprefix("www."))
    elif not (is_private(host) or literal_address(host)) and (host.count(".") == 1 or host == registered_domain(host)):
        hosts.append(f"www.{parts.netloc}")
    schemes = ["https", "http"] if parts.scheme == "https" else ["http", "https"]
    listed = url.split("/", 3)[3]
    paths = [listed] if "/" in site or not listed else ["", listed]
    return [f"{scheme}://{name}/{path}" for scheme in schemes for name in hosts for path in paths]


def _offers(url: str, site: str) -> bool:
    """Whether another site's URL is a page about this domain, as at a registrar or a domain market."""
    parts = urlsplit(url.lower())
    named = [value for name, value in parse_qsl(parts.query) if name in DOMAIN_PARAMETERS]
    return any(value.removeprefix("www.") == site for value in [*parts.path.split("/"), *named])


def _certifies_others(response: TextResponse) -> bool:
    """Whether the certificate names some hosts, and none of the domain that was asked for."""
    with suppress(ValueError, TypeError, x509.ExtensionNotFound, x509.DuplicateExtension, x509.InvalidVersion):
        extensions = x509.load_der_x509_certificate(response.certificate).extensions
        names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value.get_values_for_type(x509.DNSName)
        domain = "." + ".".join(host_of(response.url).split(".")[-2:])
        return bool(names) and not any(f".{name.lower()}".endswith(domain) for name in names)
    return False
