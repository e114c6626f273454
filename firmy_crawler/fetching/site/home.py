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
from ..downloader.certificates import is_nameless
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
from ..identity.moves import is_front_door, is_same_firm, needs_proof, offers_domain, reject_stranger
from ..identity.names import is_about
from ..identity.placeholders import reject_placeholder
from ..memory import Share
from .forwarding import forwarding_url

MAX_FORWARDS = 3
BLOCKING = {401, 403, 429, 451}
# What a server said, before that another was silent.
MOST_TELLING = [NoWebsite, ForeignCertificate, Unreachable, TooSlow, NoConnection, Ignored]


class HomeSearch:
    def __init__(self, fetcher: Fetcher, share: Share, site: str, forgotten: Container[str]) -> None:
        self._fetcher = fetcher
        self._share = share
        self._site = site
        self._forgotten = forgotten
        self._route: list[str] = []  # each URL on the way to the home page
        self._is_nameless = False  # whether the last page came under a certificate that names nobody

    async def find(self, url: str, spellings: int | None = None) -> str:
        """Leaves the home page in the share, and gives its URL.

        With `spellings`, at most that many forms of the address are tried, once each, until a server answers.
        """
        site = self._site
        if is_social(url) or (is_marketplace(url) and site != registered_domain(host_of(url))):
            raise NoWebsite(Message("site.only_profile", host=site.partition("/")[0]))
        self._fetcher.session.checks_certificates = True
        failures: list[tuple[int, type[FetchError], str]] = []
        addresses = _addresses(site, url)
        if spellings:
            self._fetcher.session.is_guess = True
            # The last form has both the other scheme and the other host, so it finds most of what the first misses.
            addresses = list(dict.fromkeys([addresses[0], addresses[-1], *addresses]))[:spellings]
        for address in addresses:
            try:
                return await self._try(address)
            except OwnTrouble:
                raise
            except (Unreachable, NoWebsite, Ignored) as error:
                kind = next(kind for kind in type(error).__mro__ if kind in MOST_TELLING)
                # Not the error itself, whose traceback holds the page.
                is_guess = kind is ForeignCertificate and address.startswith("https:")
                failures.append((MOST_TELLING.index(TooSlow if is_guess else kind), kind, message_of(error)))
                self._share.close()
                if kind is TooSlow or (spellings and self._fetcher.answered and kind is not ForeignCertificate):
                    break
        _, kind, detail = min(failures, key=lambda failure: failure[0])
        raise (Unreachable if kind is ForeignCertificate else kind)(detail)

    async def _try(self, address: str) -> str:
        try:
            url = await self._follow(address)
        except ForeignCertificate as error:
            if address.startswith("https:"):
                raise
            url = await self._despite_certificate(address, error)
        if self._is_nameless and await self._is_default_site(address):
            raise ForeignCertificate(host_of(address))
        if site_id(url) != self._site:
            reject_stranger(await self._share.document(0), self._site)
            if needs_proof(self._site, self._route):
                await self._prove_move(url)
        return url

    async def _follow(self, url: str) -> str:
        self._route = [url]
        follows_refresh = self._fetcher.settings.getbool("METAREFRESH_ENABLED")
        for _ in range(MAX_FORWARDS + 1):
            self._share.close()
            page = await self._page(url)
            document = await self._share.add(page)
            onward = forwarding_url(document, follows_refresh)
            reject_placeholder(document, self._site, is_forwarding=bool(onward))
            del document
            if not onward:
                return page.url
            self._check(url := onward)
        raise Unreachable(Message("site.forwarding_loop"))

    async def _page(self, url: str) -> Page:
        response = await self._fetcher.get(url, check=self._check)
        self._route.append(response.url)
        self._is_nameless = is_nameless(response)
        return as_page(response)

    async def _is_default_site(self, address: str) -> bool:
        """A server's default certificate comes with its default site. Over http it then shows the right one."""
        home = await self._share.document(0)
        title = home.title
        if not address.startswith("https:") or is_private(host_of(address)) or is_about(home, self._site):
            return False
        del home
        try:
            page = as_page(await self._fetcher.get(address.replace("https:", "http:", 1), check=self._check))
        except OwnTrouble:
            raise
        except FetchError:
            return False
        differs = page.url.startswith("http:") and (await self._share.add(page)).title != title
        if len(self._share) > 1:
            self._share.drop_last()
        return differs

    async def _despite_certificate(self, address: str, error: ForeignCertificate) -> str:
        """The site itself sends its visitors there. It may live there too, if the page says that it is this site."""
        self._fetcher.session.checks_certificates = False
        with suppress(RobotsRefusal, Blocked, NoWebsite):  # all of which may be the other site's
            url = await self._follow(address)
            if is_about(await self._share.document(0), site_id(f"https://{error.host}/") or ""):
                return url
        self._fetcher.session.checks_certificates = True
        self._fetcher.session.robots.clear()
        raise error

    async def _prove_move(self, url: str) -> None:
        """A firm that has moved owns the other domain's front page too. A portal's tenant does not."""
        other = site_id(url) or ""
        if not is_front_door(url):
            with suppress(RobotsRefusal, Refused):
                front = await self._fetcher.get("/".join([*url.split("/", 3)[:3], ""]), check=self._check)
                if front.url == url:
                    return
                if front.status == 200 or front.status >= 500:
                    page = as_page(front)
                    del front
                    is_same = self._is_same_firm(await self._share.add(page), url)
                    self._share.drop_last()
                    if is_same:
                        return
        elif self._is_same_firm(await self._share.document(0), url):
            return
        raise NoWebsite(Message("site.unproven_move", host=other))

    def _is_same_firm(self, front: Document, url: str) -> bool:
        return is_same_firm(front, self._site) or forwarding_url(front, True) == url

    def _check(self, target: str) -> None:
        self._route.append(target)  # with its fragment, which the answer's URL lacks
        other = site_id(target)
        if other in self._forgotten:
            raise Refused(Message("site.redirects_to_forgotten"))
        if other != self._site and (is_social(target) or is_marketplace(target) or offers_domain(target, self._site)):
            raise NoWebsite(Message("site.redirects_to", host=other))


def as_page(response: Response) -> Page:
    if response.status in BLOCKING or "cf-mitigated" in response.headers:
        raise Blocked(Message("site.http", status=response.status))
    if not 200 <= response.status < 300:
        raise Unreachable(Message("site.http", status=response.status))
    text = decode_page(response.body, (response.headers.get("Content-Type") or b"").decode("latin-1"))
    if text.startswith("%PDF") or text.count("\0", 0, 1024) > 2:
        raise Refused(Message("site.binary"))
    return Page(response.url, text)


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
