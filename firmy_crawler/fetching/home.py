"""Finds a site's home page: over https or http, with or without www, through redirects and forwarding pages.

A redirect to another domain is followed if the firm has moved there, but not to a portal or a hosting provider.
`site` is a site's id, such as `penzion-lipa.cz`. A front page is the home page of the domain that a site redirects to.
A forwarding page is a nearly empty page that redirects by a refresh tag, a frame or a script.
"""

import re
from collections.abc import Container
from contextlib import suppress
from copy import copy
from urllib.parse import parse_qsl, urlsplit

from ..domains import host_of, is_marketplace, is_social, registered_domain, same_domain, site_id
from ..extraction.reading.document import Document
from ..messages import Message, message_of
from ..text import compact
from ..vocabulary import entries, phrase_finder, vocabulary
from .failures import (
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
from .fetcher import Fetcher, as_page, header_text
from .links import SCRIPT_ROUTE, forwarding_url
from .names import MAX_HEADLINE, SHORTEST_NAME, PageClues, host_part, name_of
from .placeholders import FEW_LINKS, reject_placeholder
from .private_addresses import is_private, literal_address
from .resources import SitePages
from .tls import NAMES_HEADER, NO_NAMES

MAX_FORWARDS = 3
# If every address of a site fails, it gets the failure that is first here. A response tells more than silence.
FAILURE_ORDER = [NoWebsite, ForeignCertificate, Unreachable, TooSlow, NoConnection, Ignored]

_MOVES = vocabulary("moves", __package__)
_FRONT_PATH = re.compile(rf"(?:/(?:{'|'.join(entries(_MOVES['front_paths']))}))*(?:\.[a-z]{{3,4}})?/?", re.IGNORECASE)
_IMPRINT = re.compile(r"©|\b(?:s\. ?r\. ?o|a\. ?s)\b")
_find_phrases = phrase_finder(_MOVES["phrases"])


class HomeSearch:
    """The search for one site's home page."""

    def __init__(self, fetcher: Fetcher, pages: SitePages, site: str, forgotten: Container[str]) -> None:
        """Prepares to put the site's home page in `pages`. `forgotten` has the ids of sites that the user erased."""
        self._fetcher = fetcher
        self._pages = pages
        self._site = site
        self._forgotten = forgotten
        self._route: list[str] = []  # The route lists each URL on the way to the home page.
        self._has_nameless_certificate = False  # A certificate that names no host may be a server's default.

    async def find(self, url: str, spellings: int | None = None) -> str:
        """Puts the home page in `pages` and returns its URL, or raises the most informative of the failures.

        It tries `url` over https and http, with and without www. For a guessed domain, `spellings` is how many of those
        forms to try at most, and the first server that answers ends the search.
        """
        if is_social(url) or (is_marketplace(url) and self._site != registered_domain(host_of(url))):
            raise NoWebsite(Message("site.only_profile", host=self._site.partition("/")[0]))
        self._fetcher.checks_certificates, self._fetcher.is_guess = True, bool(spellings)
        addresses = _address_forms(self._site, url)
        if spellings:
            # The last form differs from the first in both scheme and www, so it is the best second try.
            addresses = list(dict.fromkeys([addresses[0], addresses[-1], *addresses]))[:spellings]
        errors: dict[int, FetchError] = {}  # This keeps the first error of each class in FAILURE_ORDER.
        for address in addresses:
            try:
                return await self._try_address(address)
            except OwnTrouble:
                raise
            except (Unreachable, NoWebsite, Ignored) as error:
                kind = next(kind for kind in type(error).__mro__ if kind in FAILURE_ORDER)
                # Another site's certificate ranks low on https, since the site may never have offered https.
                is_weak = kind is ForeignCertificate and address.startswith("https:")
                errors.setdefault(FAILURE_ORDER.index(TooSlow if is_weak else kind), copy(error))
                self._pages.close()
                if kind is TooSlow or (spellings and self._fetcher.answered and kind is not ForeignCertificate):
                    break
        raise errors.pop(min(errors))

    async def _try_address(self, address: str) -> str:
        """Returns the URL of the home page that one address leads to. Raises if that page is not the site's own."""
        try:
            url = await self._follow_forwards(address)
        except ForeignCertificate as error:
            if address.startswith("https:"):
                raise
            url = await self._follow_despite_certificate(address, error)
        if self._has_nameless_certificate and await self._is_default_site(address):
            raise ForeignCertificate(Message("site.foreign_certificate", host=host_of(address)))
        if site_id(url) != self._site:
            _reject_consent_or_hosting_page(PageClues(await self._pages.document(0), self._site))
            if _may_lead_to_portal(self._site, self._route) and not await self._has_moved_to(url):
                raise NoWebsite(Message("site.unproven_move", host=site_id(url)))
        return url

    async def _follow_forwards(self, url: str) -> str:
        """Follows redirects and forwarding pages, keeps the page at their end, and returns its URL."""
        self._route = [url]
        for _ in range(MAX_FORWARDS + 1):
            self._pages.close()
            response = await self._fetcher.get(url, check=self._check_redirect)
            self._route.append(response.url)
            self._has_nameless_certificate = header_text(response, NAMES_HEADER) == NO_NAMES
            page = as_page(response)
            del response
            document = await self._pages.add(page)
            onward = forwarding_url(document, self._fetcher.settings.getbool("METAREFRESH_ENABLED"))
            reject_placeholder(PageClues(document, self._site), is_forwarding=bool(onward))
            del document
            if not onward:
                return page.url
            self._check_redirect(url := onward)
        raise Unreachable(Message("site.forwarding_loop"))

    async def _is_default_site(self, address: str) -> bool:
        """Returns whether the home page from the https `address` is a shared server's default site, not the firm's.

        The test is whether the same address has a different title over http.
        """
        home = PageClues(await self._pages.document(0), self._site)
        title = home.document.title
        if not address.startswith("https:") or is_private(host_of(address)) or home.is_about_site():
            return False
        del home
        try:
            page = as_page(await self._fetcher.get(address.replace("https:", "http:", 1), check=self._check_redirect))
        except OwnTrouble:
            raise
        except FetchError:
            return False
        differs = page.url.startswith("http:") and (await self._pages.add(page)).title != title
        self._pages.truncate(1)
        return differs

    async def _follow_despite_certificate(self, address: str, error: ForeignCertificate) -> str:
        """Fetches the home page from `address` again without checking certificates, and returns its final URL.

        This is for an http site that redirects to an https host with another site's certificate. `error` is raised
        again unless the page is about the firm that this host is named after.
        """
        self._fetcher.checks_certificates = False
        with suppress(RobotsRefusal, Blocked, NoWebsite):  # These errors may be the certificate owner's.
            url = await self._follow_forwards(address)
            redirected_to = site_id(message_of(error).values["host"]) or ""
            if PageClues(await self._pages.document(0), redirected_to).is_about_site():
                return url
        self._fetcher.checks_certificates = True
        self._fetcher.robots.clear()
        raise error

    async def _has_moved_to(self, url: str) -> bool:
        """Returns whether `url`, to which the site redirects on another domain, is on the firm's new site.

        It fetches that domain's front page, which is about the firm after a move, but not if the domain is a portal.
        """
        if _is_front_url(url):
            return _is_same_firm(await self._pages.document(0), self._site, url)
        with suppress(RobotsRefusal, Refused):
            front = await self._fetcher.get("/".join([*url.split("/", 3)[:3], ""]), check=self._check_redirect)
            if front.url == url:
                return True
            if front.status == 200 or front.status >= 500:
                page = as_page(front)
                del front
                is_same = _is_same_firm(await self._pages.add(page), self._site, url)
                self._pages.truncate(1)
                return is_same
        return False

    def _check_redirect(self, target: str) -> None:
        """Records a redirect's target. Raises if that is an erased site, a social network or a marketplace.

        It also raises if the target looks like an offer to sell the site's domain.
        """
        self._route.append(target)  # Unlike the response's URL, the target still has its #fragment.
        other, parts = site_id(target), urlsplit(target.lower())
        if other in self._forgotten:
            raise Refused(Message("site.redirects_to_forgotten"))
        # A page that sells a domain has that domain in its URL.
        values = [value for name, value in parse_qsl(parts.query) if name in _MOVES["domain_parameters"]]
        is_offer = any(value.removeprefix("www.") == self._site for value in [*parts.path.split("/"), *values])
        if other != self._site and (is_offer or is_social(target) or is_marketplace(target)):
            raise NoWebsite(Message("site.redirects_to", host=other))


def _address_forms(site: str, url: str) -> list[str]:
    """Returns the URLs to try for a home page: `url` over both schemes, with and without www, its own form first.

    The root path comes before the path of `url`, which is often a product's or a branch's page.
    """
    parts = urlsplit(url)
    host, hosts = parts.hostname or "", [parts.netloc]
    if host.startswith("www."):
        hosts.append(parts.netloc.removeprefix("www."))
    elif not (is_private(host) or literal_address(host)) and (host.count(".") == 1 or host == registered_domain(host)):
        hosts.append(f"www.{parts.netloc}")
    schemes = ["https", "http"] if parts.scheme == "https" else ["http", "https"]
    listed = url.split("/", 3)[3]
    paths = [listed] if "/" in site or not listed else ["", listed]
    return [f"{scheme}://{name}/{path}" for scheme in schemes for name in hosts for path in paths]


def _is_front_url(url: str) -> bool:
    """Returns whether the URL is a site's home page, in any language and with any tracking parameters."""
    parts = urlsplit(url)
    has_neutral_query = all(
        name.startswith("utm_") or name in _MOVES["idle_parameters"] or (value and _FRONT_PATH.fullmatch(f"/{value}"))
        for name, value in parse_qsl(parts.query.lower(), keep_blank_values=True)
    )
    paths = [parts.path, f"/{parts.fragment.lstrip('!/')}" if SCRIPT_ROUTE.search(url) else ""]
    return has_neutral_query and all(map(_FRONT_PATH.fullmatch, paths))


def _may_lead_to_portal(site: str, route: list[str]) -> bool:
    """Returns whether the site redirects to an inner page of an unrelated domain, such as its profile on a portal.

    `route` lists the URLs of the redirects in order.
    """
    other = site_id(route[-1]) or ""
    host, other_host = host_part(site), host_part(other)
    # A site on a hosting platform's path, or on the site's own subdomain, is no portal.
    if "/" in other or other_host == host or other_host.endswith(f".{host}"):
        return False
    if same_domain(host, other_host):  # A hosting platform redirects a closed site to its own pages.
        return name_of(site) not in _MOVES["own_subdomains"]
    same_names = {compact(name_of(site)) + ending for ending in ["", *entries(_MOVES["name_endings"])]}
    has_name = not same_names.isdisjoint(map(compact, other_host.split(".")[:-1]))
    # Only the first URL on the other domain counts: a portal redirects a dropped page to its own home page.
    return not has_name and not _is_front_url(next(url for url in route if site_id(url) == other))


def _is_same_firm(front: Document, site: str, target: str) -> bool:
    """Returns whether `front`, another domain's home page, names the site's firm or forwards to `target`.

    `target` is the URL on that other domain to which the site redirects.
    """
    page, name = PageClues(front, site), compact(name_of(site))
    if forwarding_url(front, follows_refresh=True) == target:
        return True
    if name in compact(name_of(site_id(front.url) or "")):
        # The site's name is part of the other domain's, so only the firm's e-mail or exact legal name is evidence.
        legal_name = rf"(?m)(?:^|[©|,.\d] *){'[- ]?'.join(name)},? (?:spol|s\. ?r\. ?o|a\. ?s)\b"
        return page.has_mail_at_site() or bool(re.search(legal_name, front.folded))
    footer = (line.text for line in front.lines if line.zone == "footer" and len(line.text) < MAX_HEADLINE)
    has_imprint = len(name) > SHORTEST_NAME and any(_IMPRINT.search(line) and name in compact(line) for line in footer)
    return has_imprint or page.is_about_site()


def _reject_consent_or_hosting_page(page: PageClues) -> None:
    """Raises if the page, to which the site redirects on another domain, only asks for consent or sells hosting."""
    if page.is_about_site():
        return
    other, address = site_id(page.document.url) or "", page.document.url.partition("//")[2].partition("?")[0]
    subjects = dict(_find_phrases(" . ".join(page.headlines)))
    if page.is_short:
        lines = [line.text for line in page.document.lines if line.zone != "footer"]
        consent_length = sum(len(line) for line in lines if "consent" in dict(_find_phrases(line)))
        is_mostly_consent = consent_length > sum(map(len, lines)) / 2 and len(page.own_pages) <= FEW_LINKS
        says_consent = "consent" in subjects or "consent" in dict(_find_phrases(address))
        if is_mostly_consent or (says_consent and len(page.own_pages) <= 2 * FEW_LINKS):
            raise Blocked(Message("site.consent_wall", host=other))
    if "hosting" in subjects and compact(name_of(page.site)) not in compact(other):
        raise NoWebsite(Message("site.redirects_to_hosting", host=other))
