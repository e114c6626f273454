"""Fetches the few pages of a site that are most likely to hold the company's details."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import urlsplit

from scrapy.utils.sitemap import Sitemap

from ...domains import site_id
from ...errors import FirmyError
from ...extraction.reading.document import Document
from ...extraction.reading.page import read_page
from ...items import Page, Site, address_order
from ..browser.chromium import Browser
from ..browser.script_pages import needs_scripts
from ..failures import Blocked, FetchError, Refused, TooSlow
from ..fetcher import Fetcher
from .forwarding import frame_sources
from .home import as_page
from .links import USUAL_PATHS, Links

FIRST_CHOICES = ("contact", "legal", "terms", "privacy", "about", "branches")
SECOND_CHOICES = ("legal", "contact", "terms", "privacy", "about")
MAX_FRAMES = 3
MAX_SITEMAP_URLS = 5000
# Starts with a letter and not with \b, which lets the search skip ahead.
IDENTIFIER = re.compile(r"i(?<![a-z]i)(?:co?|dentifikacni cislo)(?![a-z])[^0-9]{0,30}[0-9][0-9\s]{5}")


class Visit:
    def __init__(self, site: Site, fetcher: Fetcher, browser: Browser, max_pages: int) -> None:
        """`site` holds its home page."""
        self._site = site
        self._home = site.pages[0]
        self._fetcher = fetcher
        self._browser = browser
        self._links = Links(site.id, self._home.url)
        self._max_pages = max_pages
        self._tries_left = max_pages + 3  # a few links may be dead
        self._found: set[str] = set()
        self._pages_read = 0
        self._needs_browser = needs_scripts(read_page(self._home))

    async def fetch_pages(self, listed_url: str) -> None:
        """A failure after the home page costs only the pages that are left."""
        with suppress(Blocked, TooSlow):
            self._home = self._site.pages[0] = await self._rendered(self._home)
            await self._first_level(listed_url)
            for search in (self._second_level, self._last_resort):
                if not self._has_identifier():
                    await search()
        self._site.pages[1:] = sorted(self._site.pages[1:], key=address_order)

    async def _first_level(self, listed_url: str) -> None:
        home = read_page(self._home)
        for source in frame_sources(home)[:MAX_FRAMES]:
            await self._fetch(self._links.own_url(home.base_url, source))
        self._read_links()
        if not self._links.best("contact") and await self._fetch_best("entrance"):
            self._read_links()
        for kind in FIRST_CHOICES:
            if not await self._fetch_best(kind) and kind == "contact":
                await self._fetch_best(kind)  # the one page that is worth a second link
        if urlsplit(listed_url).path != "/":  # the user or the directory chose that page
            await self._fetch(self._links.own_url(listed_url, listed_url))

    async def _second_level(self) -> None:
        """Follows the links of the pages that were fetched."""
        self._read_links()
        for kind in SECOND_CHOICES:
            if (kind not in self._found or kind in ("legal", "contact")) and not self._has_identifier():
                await self._fetch_best(kind)

    async def _last_resort(self) -> None:
        """For pages that no link names, as when a script writes the menu."""
        missing = [kind for kind in SECOND_CHOICES if kind not in self._found]
        if not self._has_room() or not USUAL_PATHS.keys() & missing:
            return
        listed = await self._sitemap_urls()
        self._links.add_urls(listed)
        for kind in missing:
            guesses = [] if listed else USUAL_PATHS.get(kind, [])
            for url in [self._links.best(kind), *(self._links.own_url(self._home.url, path) for path in guesses)]:
                if self._has_identifier() or await self._fetch(url):
                    break

    async def _fetch_best(self, kind: str) -> bool:
        if not await self._fetch(self._links.best(kind)):
            return False
        self._found.add(kind)
        return True

    async def _fetch(self, url: str | None) -> bool:
        if not url or not self._has_room() or not self._links.take(url):
            return False
        self._tries_left -= 1
        try:
            response = await self._fetcher.get(url, check=self._stay_on_site)
            if response.status != 200:
                return False
            page = await self._rendered(as_page(response))
        except (Blocked, TooSlow):
            raise
        except FetchError:
            return False
        self._links.take(page.url)
        # Many sites answer an unknown path with their home page.
        if any(page.url == known.url or page.content == known.content for known in self._site.pages):
            return False
        self._site.pages.append(page)
        return True

    async def _rendered(self, page: Page) -> Page:
        if not self._needs_browser or not needs_scripts(read_page(page)):
            return page
        try:
            if self._browser.missing:
                raise FirmyError(self._browser.missing)
            return await self._browser.render(page, self._fetcher.download)
        except FirmyError as error:
            self._site.status_detail = str(error)
            self._needs_browser = False
            return page

    async def _sitemap_urls(self) -> list[str]:
        """From the first sitemap, or from the part of an index that lists pages rather than posts or products."""
        with suppress(FetchError, SyntaxError, ValueError, StopIteration):
            # A site whose robots.txt names none seldom has one, so only a missing contact page is worth a guess.
            guess = [] if "contact" in self._found else ["/sitemap.xml"]
            listed = (await self._fetcher.robots(self._home.url)).sitemaps or guess
            for _ in range(2 if listed else 0):
                url = self._links.own_url(self._home.url, min(listed, key=lambda url: "page" not in url))
                response = await self._fetcher.get(url, check=self._stay_on_site) if url else None
                if not response or response.status != 200 or b"<loc" not in response.body[:10_000]:
                    break
                sitemap = Sitemap(response.body)
                listed = [entry["loc"] for entry in islice(sitemap, MAX_SITEMAP_URLS)]
                if sitemap.type != "sitemapindex":
                    return listed
        return []

    def _stay_on_site(self, url: str) -> None:
        if not self._links.owns(site_id(url) or ""):
            raise Refused("redirects to another site")

    def _read_links(self) -> None:
        for document in islice(self._documents(), self._pages_read, None):
            self._links.add_page(document)
        self._pages_read = len(self._site.pages)

    def _has_identifier(self) -> bool:
        """An IČO is the sign that the legal details have been found."""
        return any(IDENTIFIER.search(document.folded) for document in self._documents())

    def _documents(self) -> Iterator[Document]:
        """Parsed only when asked for: a parsed page takes ten times the memory, and this site may yet have to wait."""
        home = read_page(self._home)
        return (read_page(page, home) for page in self._site.pages)

    def _has_room(self) -> bool:
        return self._tries_left > 0 and len(self._site.pages) < self._max_pages
