"""Chooses the few pages of a site that are most likely to hold the company's details."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy.http import Response
from scrapy.utils.sitemap import Sitemap

from ...domains import site_id
from ...extraction.questions.phrases import NamedLinks
from ...extraction.questions.question import Question
from ...extraction.reading.document import Document, Element
from ...items import Site, address_order
from ...messages import joined
from ...text import fold, words
from ...vocabulary import entries, vocabulary
from ..browser.chromium import Browser
from ..failures import FetchError, OtherCompany, OwnTrouble
from ..fetcher import Fetcher
from ..memory import Share
from .forwarding import SCRIPT, frame_sources
from .home import HomeSearch
from .links import USUAL_PATHS
from .subpages import Identifier, Lead, Subpages

# The way on from a home page that is only a door: a splash page, or a translation of a Czech site.


SPLASH_TEXT = 200  # characters
SPLASH_LINKS = 6
CZECH_LETTERS = 0.004  # the least share of ě, ř and ů in Czech text, where they make about 0.03
_CZECH = frozenset(entries(vocabulary("pages", __package__)["czech"]))
_CZECH_URL = re.compile(
    r"(?:^|/)(?:cs|cz|cs-cz|cze)(?:/(?:index\.\w+)?)?$|//c[sz]\.|[?&](?:lang|language|lng|hl|l)=c[sz]\b|[-_.]c[sz]\.(?:html?|php)$",
    re.IGNORECASE,
)


def czech_version(document: Document) -> Iterator[str]:
    """The links to it, the surest first. None on a page that is Czech itself, whatever its `lang` says."""
    sample = document.text[:20_000]
    if sum(map(sample.count, "ěřů")) > CZECH_LETTERS * len(sample):
        return
    links = [element for element in document.root.iter("link", "a", "area") if element.get("href")]
    yield from (link.get("href", "") for link in links if link.get("hreflang", "").lower().partition("-")[0] == "cs")
    anchors = [link for link in links if link.tag != "link"]
    yield from (link.get("href", "") for link in anchors if not _CZECH.isdisjoint(_labels(link)))
    yield from (link.get("href", "") for link in anchors if _CZECH_URL.search(link.get("href", "")))


def splash_links(document: Document) -> list[str]:
    """All the ways on from a page with little more than a logo."""
    if len(document.text) > SPLASH_TEXT:
        return []
    hrefs = [link.href for link in document.links]
    hrefs += [match[1] for code in document.root.xpath("//@onclick") if (match := SCRIPT.search(code))]
    hrefs = list(dict.fromkeys(hrefs))
    return hrefs if len(hrefs) <= SPLASH_LINKS else []


def _labels(link: Element) -> Iterator[str]:
    """Its text, and what its flag is called."""
    texts = ["".join(link.itertext())[:100], link.get("title", ""), link.get("aria-label", ""), link.get("lang", "")]
    for image in link.iter("img"):
        texts += [image.get("alt", ""), image.get("src", "")[-100:].rpartition("/")[2].partition(".")[0]]
    return (" ".join(word for word in words(text) if word != "flag") for text in texts)


# The pages that a site's sitemap lists.


MAX_URLS = 5000


async def sitemap_urls(subpages: Subpages, may_guess: bool) -> list[str]:
    """From the first sitemap, or from the part of an index that lists pages rather than posts or products."""
    fetcher, home = subpages.fetcher, subpages.home_url
    try:
        listed = (await fetcher.robots(home)).sitemaps or ["/sitemap.xml"] * may_guess
        for _ in range(2):
            url = listed and subpages.links.own_url(home, min(listed, key=lambda url: "page" not in url))
            if not url:
                break
            is_index, listed = _entries(await fetcher.get(url, check=subpages.stay_on_site))
            if not is_index:
                return listed
    except OwnTrouble:
        raise
    except (FetchError, SyntaxError, ValueError, StopIteration):
        pass
    return []


def _entries(response: Response) -> tuple[bool, list[str]]:
    if response.status != 200 or b"<loc" not in response.body[:10_000]:
        return False, []
    sitemap = Sitemap(response.body)
    return sitemap.type == "sitemapindex", [entry["loc"] for entry in islice(sitemap, MAX_URLS)]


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


# Fetches one site, from its listed address to the pages that the pipelines read.


class Effort(NamedTuple):
    """How far to go with a site that may not be the wanted one. By default there is no limit."""

    spellings: int | None = None  # how many forms of its address to try while nothing answers
    screen: Screen | None = None


async def fetch_site(
    fetcher: Fetcher,
    browser: Browser,
    share: Share,
    listed_id: str,
    url: str,
    forgotten: Container[str],
    effort: Effort,
    questions: Sequence[Question] = (),
) -> Site:
    """Raises a FetchError if there is no home page to be had. `share` must stay open for as long as the pages live."""
    share.close()  # of an earlier try
    home_url = await HomeSearch(fetcher, share, listed_id, forgotten).find(url, effort.spellings)
    found = site_id(home_url) or listed_id
    subpages = Subpages(fetcher, browser, share, found, home_url)
    await Visit(subpages, effort.screen).fetch_pages(url)
    if any(question.pages for question in questions):
        await _fetch_named_pages(subpages, NamedLinks(questions))
    home, *others = await share.whole()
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


async def _fetch_named_pages(subpages: Subpages, named: NamedLinks) -> None:
    """Follows the best link to each page that a question names. A page that is fetched may hold a better link."""
    subpages.allow_more(subpages.fetcher.settings.getint("FIRMY_QUESTION_PAGES"))
    pages_seen = 0
    while pages_seen < len(subpages.share) and subpages.has_room():
        for index in range(pages_seen, pages_seen := len(subpages.share)):
            named.add_page(await subpages.share.document(index), is_home=index == 0)
        for url in named.urls():
            for own_url in subpages.links.new_pages(url, [url], 1):
                await subpages.fetch(own_url, Lead.QUESTION)
