"""Finds a site's home page: over https or http, with or without www, through redirects and forwarding pages."""

from collections.abc import Container
from contextlib import suppress
from urllib.parse import urlsplit

from scrapy.http import Response

from ...decoding import decode_page
from ...domains import host_of, is_marketplace, is_social, registered_domain, site_id
from ...extraction.reading.document import Document
from ...items import Page
from ...messages import Message, message_of
from ..downloader.certificates import has_nameless_certificate
from ..downloader.private_addresses import is_private, literal_address
from ..failures import (
    Blocked,
    FetchError,
    ForeignCertificate,
    Ignored,
    NoConnection,
    NoWebsite,
    OwnTrouble,
    Refused,
    RobotsRefusal,
    TooSlow,
    Unreachable,
)
from ..fetcher import Fetcher
from ..identity.moves import is_front_page, is_same_firm, needs_proof, offers_domain, reject_stranger
from ..identity.names import is_about
from ..identity.placeholders import reject_placeholder
from ..memory import SitePages
from .entrances import forwarding_url

MAX_FORWARDS = 3
# A response with more null characters than this in its start is a binary file.
MAX_NULLS = 2
BINARY_SAMPLE = 1024
BLOCKING_STATUSES = {401, 403, 429, 451}
# If every address of a site fails, it gets the failure that is first here. A response tells more than silence.
MOST_TELLING = [NoWebsite, ForeignCertificate, Unreachable, TooSlow, NoConnection, Ignored]


class HomeSearch:
    """The search for one site's home page."""

    def __init__(self, fetcher: Fetcher, pages: SitePages, site: str, forgotten: Container[str]) -> None:
        self._fetcher = fetcher
        self._pages = pages
        self._site = site
        self._forgotten = forgotten
        self._route: list[str] = []  # each URL on the way to the home page
        self._has_nameless_certificate = False  # whether the last page came under a certificate that names nobody

    async def find(self, url: str, spellings: int | None = None) -> str:
        """Puts the home page in `pages` and returns its URL, or raises the most informative of the failures.

        It tries `url` over https and http, with and without www. `spellings` limits how many of these forms are tried,
        for a guessed domain. Each is then tried only once, until a server answers.
        """
        site = self._site
        if is_social(url) or (is_marketplace(url) and site != registered_domain(host_of(url))):
            raise NoWebsite(Message("site.only_profile", host=site.partition("/")[0]))
        self._fetcher.checks_certificates = True
        failures: list[tuple[int, type[FetchError], str]] = []
        addresses = _address_forms(site, url)
        if spellings:
            self._fetcher.is_guess = True
            # The last form has both the other scheme and the other host, so it finds most of what the first misses.
            addresses = list(dict.fromkeys([addresses[0], addresses[-1], *addresses]))[:spellings]
        for address in addresses:
            try:
                return await self._try_address(address)
            except OwnTrouble:
                raise
            except (Unreachable, NoWebsite, Ignored) as error:
                kind = next(kind for kind in type(error).__mro__ if kind in MOST_TELLING)
                # Only the message is kept, since the error's traceback holds the page. A foreign certificate tells
                # little at an https address that we chose ourselves.
                is_weak = kind is ForeignCertificate and address.startswith("https:")
                failures.append((MOST_TELLING.index(TooSlow if is_weak else kind), kind, message_of(error)))
                self._pages.close()
                if kind is TooSlow or (spellings and self._fetcher.answered and kind is not ForeignCertificate):
                    break
        _, kind, detail = min(failures, key=lambda failure: failure[0])
        raise (Unreachable if kind is ForeignCertificate else kind)(detail)

    async def _try_address(self, address: str) -> str:
        """Returns the URL of the home page that one address leads to. Raises if that page is not the site's own."""
        try:
            url = await self._follow_forwards(address)
        except ForeignCertificate as error:
            if address.startswith("https:"):
                raise
            url = await self._follow_despite_certificate(address, error)
        if self._has_nameless_certificate and await self._is_default_site(address):
            raise ForeignCertificate(host_of(address))
        if site_id(url) != self._site:
            reject_stranger(await self._pages.document(0), self._site)
            if needs_proof(self._site, self._route):
                await self._prove_move(url)
        return url

    async def _follow_forwards(self, url: str) -> str:
        """Follows redirects and forwarding pages, keeps the page at their end, and returns its URL."""
        self._route = [url]
        follows_refresh = self._fetcher.settings.getbool("METAREFRESH_ENABLED")
        for _ in range(MAX_FORWARDS + 1):
            self._pages.close()
            page = await self._download(url)
            document = await self._pages.add(page)
            onward = forwarding_url(document, follows_refresh)
            reject_placeholder(document, self._site, is_forwarding=bool(onward))
            del document
            if not onward:
                return page.url
            self._check_redirect(url := onward)
        raise Unreachable(Message("site.forwarding_loop"))

    async def _download(self, url: str) -> Page:
        """Downloads a page, adds its final URL to `_route`, and notes whether its certificate names no host."""
        response = await self._fetcher.get(url, check=self._check_redirect)
        self._route.append(response.url)
        self._has_nameless_certificate = has_nameless_certificate(response)
        return as_page(response)

    async def _is_default_site(self, address: str) -> bool:
        """Returns whether https gave the server's default site, which shows in a different title over http."""
        home = await self._pages.document(0)
        title = home.title
        if not address.startswith("https:") or is_private(host_of(address)) or is_about(home, self._site):
            return False
        del home
        try:
            page = as_page(await self._fetcher.get(address.replace("https:", "http:", 1), check=self._check_redirect))
        except OwnTrouble:
            raise
        except FetchError:
            return False
        differs = page.url.startswith("http:") and (await self._pages.add(page)).title != title
        if len(self._pages) > 1:
            self._pages.drop_last()
        return differs

    async def _follow_despite_certificate(self, address: str, error: ForeignCertificate) -> str:
        """Follows `address` again without checking certificates, and returns the URL at which it ends.

        This is for a site that itself redirects to a host with another site's certificate. It raises `error` again
        unless the page is about that host's firm.
        """
        self._fetcher.checks_certificates = False
        with suppress(RobotsRefusal, Blocked, NoWebsite):  # Any of these may come from the other site.
            url = await self._follow_forwards(address)
            if is_about(await self._pages.document(0), site_id(f"https://{error.host}/") or ""):
                return url
        self._fetcher.checks_certificates = True
        self._fetcher.robots.clear()
        raise error

    async def _prove_move(self, url: str) -> None:
        """Raises NoWebsite unless `url`, to which the site redirects on another domain, is on the firm's new site.

        After a move, that domain's front page is the firm's too. For a firm's page on a portal, it is the portal's.
        """
        other = site_id(url) or ""
        if not is_front_page(url):
            with suppress(RobotsRefusal, Refused):
                front = await self._fetcher.get("/".join([*url.split("/", 3)[:3], ""]), check=self._check_redirect)
                if front.url == url:
                    return
                if front.status == 200 or front.status >= 500:
                    page = as_page(front)
                    del front
                    is_same = self._is_same_firm(await self._pages.add(page), url)
                    self._pages.drop_last()
                    if is_same:
                        return
        elif self._is_same_firm(await self._pages.document(0), url):
            return
        raise NoWebsite(Message("site.unproven_move", host=other))

    def _is_same_firm(self, front: Document, url: str) -> bool:
        """Returns whether the other domain's front page names this site's firm, or forwards to `url`."""
        return is_same_firm(front, self._site) or forwarding_url(front, True) == url

    def _check_redirect(self, target: str) -> None:
        """Notes a redirect, and refuses one to a forgotten site, a social network, a marketplace or a domain market."""
        self._route.append(target)  # It has its fragment here, which the response's URL lacks.
        other = site_id(target)
        if other in self._forgotten:
            raise Refused(Message("site.redirects_to_forgotten"))
        if other != self._site and (is_social(target) or is_marketplace(target) or offers_domain(target, self._site)):
            raise NoWebsite(Message("site.redirects_to", host=other))


def as_page(response: Response) -> Page:
    """Returns the response as a decoded page. Raises a FetchError for an error status, a block or a binary file."""
    if response.status in BLOCKING_STATUSES or "cf-mitigated" in response.headers:
        raise Blocked(Message("site.http", status=response.status))
    if not 200 <= response.status < 300:
        raise Unreachable(Message("site.http", status=response.status))
    text = decode_page(response.body, (response.headers.get("Content-Type") or b"").decode("latin-1"))
    if text.startswith("%PDF") or text.count("\0", 0, BINARY_SAMPLE) > MAX_NULLS:
        raise Refused(Message("site.binary"))
    return Page(response.url, text)


def _address_forms(site: str, url: str) -> list[str]:
    """Returns the URLs to try for a home page: with both schemes, with and without www, and the listed form first.

    The root comes before the listed path, which is often a product or a branch.
    """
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
