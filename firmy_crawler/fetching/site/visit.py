"""Fetches one site: its home page, and the few other pages that are most likely to hold the company's details.

A page's kind is its purpose, such as "contact". When a company's website is searched for, a screen is a quick test of a
candidate site's first pages, which decides whether the others are worth fetching.
"""

from collections.abc import Callable, Container, Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy.http import Response
from scrapy.utils.sitemap import Sitemap

from ...domains import site_id
from ...extraction.questions.phrases import NamedLinks
from ...extraction.questions.question import Question
from ...extraction.reading.document import Document
from ...items import Site, address_order
from ...messages import joined
from ...text import fold
from ..browser.chromium import Browser
from ..downloader.robots import robots_of
from ..failures import FetchError, OtherCompany, OwnTrouble
from ..fetcher import Fetcher
from ..memory import SitePages
from .entrances import czech_version, frame_sources, splash_links
from .home import HomeSearch
from .links import USUAL_PATHS
from .page_checks import IcoFound
from .subpages import PageRole, Subpages

MAX_SITEMAP_URLS = 5000
SITEMAP_START = 10_000  # bytes, within which a sitemap has its first URL

# The kinds of page to fetch, in order: from the home page's links, and then from the other pages' links.
FIRST_CHOICES = ("contact", "legal", "terms", "privacy", "about", "branches")
SECOND_CHOICES = ("legal", "contact", "terms", "privacy", "about")
MAX_FRAMES = 3
MORE_BRANCHES = 2
MENU_LINKS = 4  # A home page with links to this many pages has a menu.
MAX_SPLASH_LINKS = 2

# Takes the folded text of the pages so far, and whether they state the operator's IČO. Says whether to fetch more.
Screen = Callable[[str, bool], bool]


class Effort(NamedTuple):
    """Limits the requests to a site that is only a candidate for a company's. By default there is no limit."""

    spellings: int | None = None  # how many forms of its address to try while nothing answers
    screen: Screen | None = None


async def fetch_site(
    fetcher: Fetcher,
    browser: Browser,
    pages: SitePages,
    listed_id: str,
    url: str,
    forgotten: Container[str],
    effort: Effort,
    questions: Sequence[Question] = (),
) -> Site:
    """Returns the site with its pages, or raises a FetchError if it has no home page.

    `pages` must stay open for as long as the site is in use. A redirect to one of the `forgotten` sites is refused.
    """
    pages.close()  # drops the pages of an earlier try
    home_url = await HomeSearch(fetcher, pages, listed_id, forgotten).find(url, effort.spellings)
    found = site_id(home_url) or listed_id
    subpages = Subpages(fetcher, browser, pages, found, home_url)
    await _PageChooser(subpages, effort.screen).fetch_pages(url)
    if any(question.pages for question in questions):
        await _fetch_named_pages(subpages, NamedLinks(questions))
    home, *others = await pages.take_all()
    unread = subpages.unread()
    return Site(
        found,
        [home, *sorted(others, key=address_order)],
        home_url,
        aliases=[listed_id] if found != listed_id else [],
        status="partial" if unread else "ok",
        status_detail=joined([subpages.missing_browser, *unread]),
        followed=subpages.followed,
    )


class _PageChooser:
    """Decides which of a site's inner pages to fetch, and in what order."""

    def __init__(self, subpages: Subpages, screen: Screen | None = None) -> None:
        self._screen = screen
        self._subpages = subpages
        self._links = subpages.links
        self._fetched_kinds: set[str] = set()
        self._pages_read = 0

    async def fetch_pages(self, listed_url: str) -> None:
        """Fetches the best page of each kind, and looks further as long as no page has stated the company's IČO."""
        await self._subpages.start()
        await self._reach_menu()
        for kind in FIRST_CHOICES:
            if not await self._fetch_best(kind) and kind == "contact":
                await self._fetch_best(kind)  # the one page that is worth a second link
            if self._fetched_kinds - {"entrance"}:
                await self._stop_at_other_company()
        await self._stop_at_other_company()
        if urlsplit(listed_url).path != "/":  # the user or the directory chose that page
            await self._subpages.fetch(self._links.own_url(listed_url, listed_url))
        if self._subpages.ico_found < IcoFound.OWN:
            await self._follow_inner_links()
        if not self._subpages.ico_found:
            await self._fetch_unlinked_pages()
        for _ in range(MORE_BRANCHES):  # a menu may name each of them
            await self._fetch_best("branches")

    async def _stop_at_other_company(self) -> None:
        """Raises OtherCompany if the pages so far fail the screen. It does nothing if any page could not be read."""
        if not self._screen or self._subpages.unread():
            return
        pages = self._subpages.pages
        text = "\n".join([_all_text(await pages.document(index)) for index in range(len(pages))])
        states_own_ico = self._subpages.ico_found == IcoFound.OWN
        if not self._screen(text, states_own_ico):
            raise OtherCompany(text, states_own_ico)

    async def _reach_menu(self) -> None:
        """Gets from the home page to the page with the menu, through frames, a language switch or a splash page."""
        frames, czech, splash_urls = self._entrances(await self._subpages.pages.document(0))
        for url in frames:
            await self._subpages.fetch(url, PageRole.CONTACT)
        await self._read_links()
        if czech and await self._subpages.fetch(czech[0], PageRole.CONTACT):
            self._links.demote_all()
            await self._read_links()
        elif not self._links.best("contact") and await self._fetch_best("entrance"):
            await self._read_links()
        for url in splash_urls:
            if not self._links.best("contact") and await self._subpages.fetch(url, PageRole.CONTACT):
                await self._read_links()

    def _entrances(self, home: Document) -> list[list[str]]:
        """Ranks the home page's links, and returns three lists of URLs: its frames, Czech version and splash links.

        Splash links are those of a home page that has little more than a logo.
        """
        self._links.add_page(home)
        self._pages_read = 1
        groups = (frame_sources(home), MAX_FRAMES), (czech_version(home), 1), (splash_links(home), MAX_SPLASH_LINKS)
        return [self._links.new_pages(home.base_url, hrefs, limit) for hrefs, limit in groups]

    async def _follow_inner_links(self) -> None:
        """Fetches the best links of the inner pages, until one of them states the company's IČO."""
        await self._read_links()
        for kind in SECOND_CHOICES:
            if (
                kind not in self._fetched_kinds or kind in ("legal", "contact")
            ) and self._subpages.ico_found < IcoFound.OWN:
                await self._fetch_best(kind)

    async def _fetch_unlinked_pages(self) -> None:
        """Tries the sitemap, or else the usual paths, for pages that no link names, as in a menu made by a script."""
        missing = [kind for kind in SECOND_CHOICES if kind not in self._fetched_kinds]
        if not self._subpages.has_room() or not USUAL_PATHS.keys() & missing:
            return
        # A site whose robots.txt names no sitemap seldom has one, and one with a menu has shown what it would list.
        may_guess = "contact" not in self._fetched_kinds and not await self._has_menu()
        has_sitemap = self._links.add_urls(await _sitemap_urls(self._subpages, may_guess))
        for kind in missing:
            if self._subpages.ico_found or await self._fetch_best(kind) or has_sitemap:
                continue
            for path in USUAL_PATHS.get(kind, []):
                if await self._subpages.fetch(self._links.own_url(self._subpages.home_url, path), PageRole.GUESS):
                    break

    async def _has_menu(self) -> bool:
        """Returns whether the home page links to at least MENU_LINKS pages of the site that have not been requested."""
        home = await self._subpages.pages.document(0)
        hrefs = (link.href for link in home.links if not link.href.startswith(("#", "mailto:", "tel:")))
        return len(self._links.new_pages(home.base_url, hrefs, MENU_LINKS)) == MENU_LINKS

    async def _fetch_best(self, kind: str) -> bool:
        """Fetches the best remaining link of a kind. Returns whether that gave a new page."""
        role = PageRole.CONTACT if kind in ("contact", "entrance") else PageRole.LINK
        if not await self._subpages.fetch(self._links.best(kind), role):
            return False
        self._fetched_kinds.add(kind)
        return True

    async def _read_links(self) -> None:
        """Ranks the links of the pages that have been fetched since the last call."""
        pages = self._subpages.pages
        for index in range(self._pages_read, len(pages)):
            self._links.add_page(await pages.document(index))
        self._pages_read = len(pages)


async def _sitemap_urls(subpages: Subpages, may_guess: bool) -> list[str]:
    """Returns the URLs in the site's sitemap. From an index, it takes the sitemap of pages before posts or products.

    With `may_guess`, it tries /sitemap.xml if robots.txt names none.
    """
    fetcher, home = subpages.fetcher, subpages.home_url
    try:
        listed = (await robots_of(fetcher, home)).sitemaps or ["/sitemap.xml"] * may_guess
        for _ in ("an index", "its sitemap"):
            url = listed and subpages.links.own_url(home, min(listed, key=lambda url: "page" not in url))
            if not url:
                break
            is_index, listed = _parse_sitemap(await fetcher.get(url, check=subpages.stay_on_site))
            if not is_index:
                return listed
    except OwnTrouble:
        raise
    except (FetchError, SyntaxError, ValueError, StopIteration):
        pass
    return []


def _parse_sitemap(response: Response) -> tuple[bool, list[str]]:
    """Returns whether the response is an index of sitemaps, and the URLs that it lists."""
    if response.status != 200 or b"<loc" not in response.body[:SITEMAP_START]:
        return False, []
    sitemap = Sitemap(response.body)
    return sitemap.type == "sitemapindex", [entry["loc"] for entry in islice(sitemap, MAX_SITEMAP_URLS)]


def _all_text(document: Document) -> str:
    """Returns the page's title, text and JSON-LD, in lower case and without diacritics."""
    return "\n".join([fold(document.title), document.folded, *(fold(script.text or "") for script in document.json_ld)])


async def _fetch_named_pages(subpages: Subpages, named: NamedLinks) -> None:
    """Fetches the pages that the user's questions name, by the best link to each.

    It repeats this while new pages arrive, since one of them may hold a better link.
    """
    subpages.allow_more(subpages.fetcher.settings.getint("FIRMY_QUESTION_PAGES"))
    pages_seen = 0
    while pages_seen < len(subpages.pages) and subpages.has_room():
        for index in range(pages_seen, pages_seen := len(subpages.pages)):
            named.add_page(await subpages.pages.document(index), is_home=index == 0)
        for url in named.urls():
            for own_url in subpages.links.new_pages(url, [url], 1):
                await subpages.fetch(own_url, PageRole.QUESTION)
