"""Chooses the few pages of a site that are most likely to hold the company's details."""

from collections.abc import Callable
from urllib.parse import urlsplit

from ...extraction.reading.document import Document
from ...text import fold
from ..failures import OtherCompany
from .entrances import czech_version, splash_links
from .forwarding import frame_sources
from .identifiers import Identifier
from .links import USUAL_PATHS
from .sitemaps import sitemap_urls
from .subpages import Lead, Subpages

FIRST_CHOICES = ("contact", "legal", "terms", "privacy", "about", "branches")
SECOND_CHOICES = ("legal", "contact", "terms", "privacy", "about")
MAX_FRAMES = 3
MORE_BRANCHES = 2
MENU_LINKS = 4
MAX_DOORS = 2  # of a splash page

# Takes the folded text of the pages so far, and whether they state the operator's IČO. Says whether to fetch more.
Screen = Callable[[str, bool], bool]


class Visit:
    def __init__(self, subpages: Subpages, screen: Screen | None = None) -> None:
        self._screen = screen
        self._pages = subpages
        self._links = subpages.links
        self._found: set[str] = set()
        self._pages_read = 0

    async def fetch_pages(self, listed_url: str) -> None:
        await self._pages.start()
        await self._enter()
        for kind in FIRST_CHOICES:
            if not await self._fetch_best(kind) and kind == "contact":
                await self._fetch_best(kind)  # the one page that is worth a second link
            if self._found - {"entrance"}:
                await self._stop_at_other_company()
        await self._stop_at_other_company()
        if urlsplit(listed_url).path != "/":  # the user or the directory chose that page
            await self._pages.fetch(self._links.own_url(listed_url, listed_url))
        if self._pages.identifier < Identifier.OWN:
            await self._second_level()
        if not self._pages.identifier:
            await self._last_resort()
        for _ in range(MORE_BRANCHES):  # a menu may name each of them
            await self._fetch_best("branches")

    async def _stop_at_other_company(self) -> None:
        """A page that could not be read may have named the wanted company, so such a site is not screened."""
        if not self._screen or self._pages.unread():
            return
        share = self._pages.share
        text = "\n".join([_all_text(await share.document(index)) for index in range(len(share))])
        states_own_ico = self._pages.identifier == Identifier.OWN
        if not self._screen(text, states_own_ico):
            raise OtherCompany(text, states_own_ico)

    async def _enter(self) -> None:
        """Gets from the home page to the one with the menu, if that is another."""
        frames, czech, doors = self._ways_in(await self._pages.share.document(0))
        for url in frames:
            await self._pages.fetch(url, Lead.CONTACT)
        await self._read_links()
        if czech and await self._pages.fetch(czech[0], Lead.CONTACT):
            self._links.demote_all()
            await self._read_links()
        elif not self._links.best("contact") and await self._fetch_best("entrance"):
            await self._read_links()
        for url in doors:
            if not self._links.best("contact") and await self._pages.fetch(url, Lead.CONTACT):
                await self._read_links()

    def _ways_in(self, home: Document) -> list[list[str]]:
        """Its frames, its Czech version and the doors of a splash page."""
        self._links.add_page(home)
        self._pages_read = 1
        groups = (frame_sources(home), MAX_FRAMES), (czech_version(home), 1), (splash_links(home), MAX_DOORS)
        return [self._links.new_pages(home.base_url, hrefs, most) for hrefs, most in groups]

    async def _second_level(self) -> None:
        """Follows the links of the pages that were fetched."""
        await self._read_links()
        for kind in SECOND_CHOICES:
            if (kind not in self._found or kind in ("legal", "contact")) and self._pages.identifier < Identifier.OWN:
                await self._fetch_best(kind)

    async def _last_resort(self) -> None:
        """For pages that no link names, as when a script writes the menu."""
        missing = [kind for kind in SECOND_CHOICES if kind not in self._found]
        if not self._pages.has_room() or not USUAL_PATHS.keys() & missing:
            return
        # A site whose robots.txt names no sitemap seldom has one, and one with a menu has shown what it would list.
        may_guess = "contact" not in self._found and not await self._has_menu()
        has_sitemap = self._links.add_urls(await sitemap_urls(self._pages, may_guess))
        for kind in missing:
            if self._pages.identifier or await self._fetch_best(kind) or has_sitemap:
                continue
            for path in USUAL_PATHS.get(kind, []):
                if await self._pages.fetch(self._links.own_url(self._pages.home_url, path), Lead.GUESS):
                    break

    async def _has_menu(self) -> bool:
        home = await self._pages.share.document(0)
        hrefs = (link.href for link in home.links if not link.href.startswith(("#", "mailto:", "tel:")))
        return len(self._links.new_pages(home.base_url, hrefs, MENU_LINKS)) == MENU_LINKS

    async def _fetch_best(self, kind: str) -> bool:
        lead = Lead.CONTACT if kind in ("contact", "entrance") else Lead.LINK
        if not await self._pages.fetch(self._links.best(kind), lead):
            return False
        self._found.add(kind)
        return True

    async def _read_links(self) -> None:
        share = self._pages.share
        for index in range(self._pages_read, len(share)):
            self._links.add_page(await share.document(index))
        self._pages_read = len(share)


def _all_text(document: Document) -> str:
    return "\n".join([fold(document.title), document.folded, *(fold(script.text or "") for script in document.json_ld)])
