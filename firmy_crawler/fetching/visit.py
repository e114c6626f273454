"""Fetches one site: its home page, and the few other pages that are most likely to hold the company's details.

A page's kind is its purpose, such as "contact". An IČO is a Czech company's registration number. When a company's
website is searched for, a screen is a quick test of a candidate site's first pages, which decides whether the others
are worth fetching. A question is one that the user asks about every site, and may name pages to read.
"""

import re
from collections.abc import Callable, Container, Sequence
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ..domains import host_of, site_id
from ..errors import FirmyError
from ..extraction.questions.phrases import NamedLinks
from ..extraction.questions.question import Question
from ..extraction.reading.document import Document
from ..items import Page, Site, address_order
from ..messages import Message, joined, message_of
from ..scrapy_internals import read_sitemap
from ..text import fold
from .browser import Browser
from .failures import (
    Blocked,
    FetchError,
    ForeignCertificate,
    Ignored,
    NoSuchHost,
    NotFound,
    NoWebsite,
    OtherCompany,
    OwnTrouble,
    Refused,
    RobotsRefusal,
    TooLarge,
    Unreachable,
)
from .fetcher import Fetcher, as_page
from .home import HomeSearch
from .links import USUAL_PATHS, Links, czech_version, forwarding_url, frame_sources, splash_links
from .names import MAX_HEADLINE, PHONE, PageClues
from .page_checks import (
    CONTACT,
    IcoFound,
    ends_in_error,
    is_empty_shell,
    is_login_page,
    is_login_url,
    needs_scripts,
    stated_ico,
)
from .placeholders import is_strangers_page, reject_failed_page
from .resources import SitePages
from .robots import robots_of

# The kinds of page to fetch, in order: from the home page's links, and then from the other pages' links.
FIRST_CHOICES = ("contact", "legal", "terms", "privacy", "about", "branches")
SECOND_CHOICES = ("legal", "contact", "terms", "privacy", "about")
MAX_FRAMES = 3
MAX_SPLASH_LINKS = 2
MORE_BRANCHES = 2
MENU_LINKS = 4  # A home page with links to this many pages has a menu.
MAX_SITEMAP_URLS = 5000
MAX_NAMED = 3  # unread pages in a record's status_detail
SPARE_TRIES = 3  # requests beyond the limit on pages, since a few links may be dead
STOP_STATUSES = (429, 503)  # A site that blocks with one of these gets no more requests.
STALE_LINK_ERRORS = (NotFound, NoWebsite, ForeignCertificate, NoSuchHost)
_FAILED_STATUS = re.compile(r"40[138]|429|451|5..")  # any other error says that the link is stale

# Takes the folded text of the pages so far, and whether they state the operator's IČO. Says whether to fetch more.
Screen = Callable[[str, bool], bool]


class Effort(NamedTuple):
    """Limits the requests to a site that is only a candidate for a company's. By default there is no limit."""

    spellings: int | None = None  # how many forms of its address to try while nothing answers
    screen: Screen | None = None


class PageRole(Enum):
    """Why a page is fetched, which decides what its failure means."""

    CONTACT = auto()  # the home page, the contact page, or a page on the way to it
    LINK = auto()  # any other page that the site links to
    GUESS = auto()  # a usual path, which may well not exist
    QUESTION = auto()  # a page for a user's question, whose failure only leaves the answer unknown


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
    """Returns the site at `url` with its pages, or raises a FetchError if it has no home page.

    `listed_id` is the site's id before any redirect. `pages` holds the pages, and must stay open while the site is in
    use. A redirect to a site that the user has erased (`forgotten`) is refused. `effort` limits the requests to a
    candidate site.
    """
    pages.close()  # This drops the pages of an earlier try.
    home_url = await HomeSearch(fetcher, pages, listed_id, forgotten).find(url, effort.spellings)
    found = site_id(home_url) or listed_id
    inner = _InnerPages(fetcher, browser, pages, found, home_url)
    await inner.fetch_details(url, effort.screen)
    if any(question.pages for question in questions):
        await inner.fetch_for_questions(NamedLinks(questions))
    home, *others = await pages.take_all()
    return Site(
        found,
        [home, *sorted(others, key=address_order)],
        home_url,
        aliases=[listed_id] if found != listed_id else [],
        status="partial" if inner.unread() else "ok",
        status_detail=joined([inner.missing_browser, *inner.unread()]),
        followed=inner.followed,
    )


class _InnerPages:
    """Chooses and fetches a site's pages after the home page, within its limits, and notes those that failed."""

    def __init__(self, fetcher: Fetcher, browser: Browser, pages: SitePages, site: str, home_url: str) -> None:
        """Starts from the home page at `home_url`, which `pages` already holds."""
        self.missing_browser: str | None = None
        self.followed: list[str] = []  # These URLs led to a page that was read.
        self._fetcher = fetcher
        self._browser = browser
        self._pages = pages
        self._site = site
        self._home_url = home_url
        self._home_title = ""
        self._links = Links(site, home_url)
        self._pages_ranked = 0  # The links of this many pages are in `_links`.
        self._max_pages = fetcher.settings.getint("FIRMY_SITE_PAGES")
        self._tries_left = self._max_pages + SPARE_TRIES
        self._must_stop = False
        self._known: set[str | int] = set()  # The kept pages' URLs and content hashes reveal duplicates.
        self._fetched_kinds: set[str] = set()
        self._ico_found = IcoFound.NONE  # An IČO shows that the legal details have been found.
        self._has_phone = False
        self._is_application = False  # A site is an application if scripts draw its home page.
        self._rendering_error: str | None = None  # After an error, the browser is not tried again for this site.
        self._failed: list[str] = []  # Each page that could not be read gets a message.
        self._withheld: list[str] = []  # So does each contact page that robots.txt or a middleware forbids.

    async def fetch_details(self, listed_url: str, screen: Screen | None) -> None:
        """Fetches the best page of each kind, and looks further as long as no page has stated the company's IČO.

        `listed_url` is the URL from the user's list or the directory. OtherCompany is raised if the pages fail
        `screen`.
        """
        await self._accept_home()
        await self._reach_menu()
        for kind in FIRST_CHOICES:
            if not await self._fetch_best(kind) and kind == "contact":
                await self._fetch_best(kind)  # Only the contact page is worth trying a second link.
            if screen and (self._fetched_kinds - {"entrance"} or kind == FIRST_CHOICES[-1]):
                await self._stop_at_other_company(screen)
        if urlsplit(listed_url).path != "/":  # The list names an inner page, so that page is read too.
            await self._fetch(self._links.own_url(listed_url, listed_url), PageRole.LINK)
        if self._ico_found < IcoFound.OWN:
            await self._rank_new_links()
        for kind in SECOND_CHOICES:
            if self._ico_found < IcoFound.OWN and (kind not in self._fetched_kinds or kind in ("legal", "contact")):
                await self._fetch_best(kind)
        if not self._ico_found:
            await self._fetch_unlinked()
        for _ in range(MORE_BRANCHES):  # A menu may link to each branch separately.
            await self._fetch_best("branches")

    async def fetch_for_questions(self, named: NamedLinks) -> None:
        """Fetches the pages that the user's questions ask for, such as a price list.

        `named` finds the best links to those pages, and is shown each new page in case that has a better link.
        """
        self._tries_left = self._fetcher.settings.getint("FIRMY_QUESTION_PAGES")
        self._max_pages, pages_seen = len(self._pages) + self._tries_left, 0
        while pages_seen < len(self._pages) and self._has_room():
            for index in range(pages_seen, pages_seen := len(self._pages)):
                named.add_page(await self._pages.document(index), is_home=index == 0)
            for url in named.urls():
                for own_url in self._links.new_pages(url, [url], 1):
                    await self._fetch(own_url, PageRole.QUESTION)

    def unread(self) -> list[str]:
        """Returns the messages about the pages that could not be read.

        A contact page that robots.txt or the user forbids is left out if other pages gave an IČO and a phone number.
        """
        named = self._failed + ([] if self._ico_found and self._has_phone else self._withheld)
        more = [Message("site.more_unread", count=len(named) - MAX_NAMED)] if len(named) > MAX_NAMED else []
        return named[:MAX_NAMED] + more

    async def _accept_home(self) -> None:
        """Keeps the home page, after rendering it in the browser if it needs its scripts."""
        home = await self._pages.document(0)
        self._is_application, shows_contacts = needs_scripts(home), CONTACT.search(home.text)
        del home
        if self._is_application and self._browser.missing and not shows_contacts:
            self.missing_browser = self._browser.missing  # The record will have no data, and must say why.
        elif self._is_application:
            await self._render_last(PageRole.CONTACT)
        home = await self._pages.document(0)
        self._home_title = home.title[:MAX_HEADLINE]
        self._keep(home, PageRole.CONTACT)

    async def _reach_menu(self) -> None:
        """Fetches the page with the site's menu, if the home page is a frameset, a translation or a splash page."""
        await self._rank_new_links()
        home = await self._pages.document(0)
        frames = self._links.new_pages(home.base_url, frame_sources(home), MAX_FRAMES)
        czech = self._links.new_pages(home.base_url, czech_version(home), 1)
        splash_urls = self._links.new_pages(home.base_url, splash_links(home), MAX_SPLASH_LINKS)
        del home
        for url in frames:
            await self._fetch(url, PageRole.CONTACT)
        await self._rank_new_links()
        if czech and await self._fetch(czech[0], PageRole.CONTACT):
            self._links.demote_all()
        elif not self._links.best("contact"):
            await self._fetch_best("entrance")
        await self._rank_new_links()
        for url in splash_urls:
            if not self._links.best("contact") and await self._fetch(url, PageRole.CONTACT):
                await self._rank_new_links()

    async def _rank_new_links(self) -> None:
        """Ranks the links of the pages that have been fetched since the last call."""
        for index in range(self._pages_ranked, len(self._pages)):
            self._links.add_page(await self._pages.document(index))
        self._pages_ranked = len(self._pages)

    async def _stop_at_other_company(self, screen: Screen) -> None:
        """Raises OtherCompany if `screen` rejects the text of the pages so far, unless a page could not be read."""
        if not self.unread():
            text = "\n".join([_all_text(await self._pages.document(index)) for index in range(len(self._pages))])
            if not screen(text, self._ico_found == IcoFound.OWN):
                raise OtherCompany(text, self._ico_found == IcoFound.OWN)

    async def _fetch_unlinked(self) -> None:
        """Fetches missing kinds of page that no link leads to, from the sitemap or at usual paths such as /kontakt."""
        missing = [kind for kind in SECOND_CHOICES if kind not in self._fetched_kinds]
        if not self._has_room() or not USUAL_PATHS.keys() & missing:
            return
        # /sitemap.xml is guessed only for a site with no menu, since a menu already shows what a sitemap would list.
        listed = await self._sitemap_urls(may_guess="contact" in missing and not await self._has_menu())
        self._links.add_urls(listed)
        for kind in missing:
            if self._ico_found or await self._fetch_best(kind) or listed:
                continue
            for path in USUAL_PATHS.get(kind, []):
                if await self._fetch(self._links.own_url(self._home_url, path), PageRole.GUESS):
                    break

    async def _has_menu(self) -> bool:
        """Returns whether the home page links to at least MENU_LINKS pages of the site that have not been requested."""
        home = await self._pages.document(0)
        hrefs = (link.href for link in home.links if not link.href.startswith(("#", "mailto:", "tel:")))
        return len(self._links.new_pages(home.base_url, hrefs, MENU_LINKS)) == MENU_LINKS

    async def _sitemap_urls(self, may_guess: bool) -> list[str]:
        """Returns the URLs in the site's sitemap, or [] if none can be read.

        Among several sitemaps, it prefers one with "page" in its URL. With `may_guess`, it tries /sitemap.xml if
        robots.txt names no sitemap.
        """
        try:
            listed = (await robots_of(self._fetcher, self._home_url)).sitemaps or ["/sitemap.xml"] * may_guess
            for _ in ("an index", "its sitemap"):
                best = min(listed, key=lambda url: "page" not in url, default=None)
                url = best and self._links.own_url(self._home_url, best)
                if not url or (response := await self._fetcher.get(url, check=self._stay_on_site)).status != 200:
                    break
                is_index, listed = read_sitemap(response.body, MAX_SITEMAP_URLS)
                if not is_index:
                    return listed
        except OwnTrouble:
            raise
        except FetchError:
            pass
        return []

    def _has_room(self) -> bool:
        """Returns whether the site's limits allow another page, and its server has not told us to stop."""
        return self._tries_left > 0 and len(self._pages) < self._max_pages and not self._must_stop

    async def _fetch_best(self, kind: str) -> bool:
        """Fetches the best remaining link of a kind. Returns whether that gave a new page."""
        role = PageRole.CONTACT if kind in ("contact", "entrance") else PageRole.LINK
        if is_new := await self._fetch(self._links.best(kind), role):
            self._fetched_kinds.add(kind)
        return is_new

    async def _fetch(self, url: str | None, role: PageRole) -> bool:
        """Fetches a page unless it is known or the limit is reached. Returns whether that gave a new page."""
        if not url or not self._has_room() or not self._links.mark_requested(url):
            return False
        self._tries_left -= 1
        count = len(self._pages)
        try:
            if await self._fetch_and_keep(url, role):
                self.followed.append(url)
                return True
        except OwnTrouble:
            raise
        except FetchError as error:
            self._note_failure(url, role, error)
        self._pages.truncate(count)
        return False

    async def _fetch_and_keep(self, url: str, role: PageRole) -> bool:
        """Fetches a page, following a forwarding page or rendering it if need be. Returns whether it is kept.

        It raises a FetchError for a login form or an error notice. The caller drops a page that is not kept.
        """
        page = await self._download(url)
        if page and page.url in self._known:
            self.followed.append(url)
        # Many sites answer an unknown path with their home page.
        if not page or page.url in self._known or hash(page.content) in self._known:
            return False
        self._links.mark_requested(page.url)
        clues = PageClues(await self._pages.add(page), self._site)
        onward = forwarding_url(clues.document, self._fetcher.settings.getbool("METAREFRESH_ENABLED"))
        if onward and not CONTACT.search(clues.document.text):
            del clues, page
            self._pages.truncate(len(self._pages) - 1)
            self._stay_on_site(onward)
            return await self._fetch(onward.partition("#")[0], role)
        if is_login_page(clues):
            raise Blocked(Message("site.login"))
        is_contact, is_guess = role is PageRole.CONTACT, role is PageRole.GUESS
        if (self._is_application and needs_scripts(clues.document)) or is_empty_shell(clues.document, is_contact):
            del clues
            if not await self._render_last(role):
                if not is_guess:
                    self._keep(await self._pages.document(-1), role)  # Its header and footer may still help.
                return not is_guess
            if hash(self._pages.page(-1).content) in self._known:
                return False
            clues = PageClues(await self._pages.document(-1), self._site)
            if is_contact and not clues.content and not CONTACT.search(clues.document.text):
                raise Unreachable(Message("site.scripts_draw_nothing"))
        reject_failed_page(clues)
        if is_strangers_page(clues, self._home_title, is_guess):
            return False
        self._keep(clues.document, role)
        return True

    async def _download(self, url: str) -> Page | None:
        """Returns the page, or None for a status such as 404 that means a dead link. Raises for other errors."""
        response = await self._fetcher.get(url, check=self._stay_on_site)
        return as_page(response) if response.status == 200 or _FAILED_STATUS.fullmatch(str(response.status)) else None

    def _stay_on_site(self, url: str) -> None:
        """Raises a FetchError if `url`, the target of a redirect, is a login page or is on another site."""
        if is_login_url(url):
            raise Blocked(Message("site.leads_to_login"))
        if not self._links.owns(site_id(url) or ""):
            # A login or consent page on another site has our site in its query, as the address to return to.
            if f"//{host_of(self._home_url)}" in unquote(urlsplit(url).query):
                raise Blocked(Message("site.wall", host=host_of(url)))
            raise Refused(Message("site.redirects_away"))

    def _keep(self, document: Document, role: PageRole) -> None:
        """Marks the newest page as known, and notes whether it has a phone number or an IČO, or ends in an error."""
        html = self._pages.page(-1).content
        self._known |= {document.url, hash(html)}
        if ends_in_error(html):
            self._note_failure(document.url, role, Unreachable(Message("site.ends_in_error")))
        self._has_phone = self._has_phone or bool(PHONE.search(document.text))
        if self._ico_found < IcoFound.OWN:
            self._ico_found = max(self._ico_found, stated_ico(document, self._site))

    def _note_failure(self, url: str, role: PageRole, error: FetchError) -> None:
        """Records a page's failure if it makes the site's record partial, which depends on the page's `role`.

        It also ends the fetching if the server has asked us to come back later or the site has used up its bytes.
        """
        is_told_to_stop = isinstance(error, Blocked) and message_of(error).values.get("status") in STOP_STATUSES
        is_stale = isinstance(error, STALE_LINK_ERRORS) or type(error) is Refused
        problem = Message("site.unread_page", url=url, cause=error)
        if isinstance(error, RobotsRefusal | Ignored):
            self._withheld += [problem] * (role is PageRole.CONTACT)
        elif role is not PageRole.QUESTION and (is_told_to_stop or (role is not PageRole.GUESS and not is_stale)):
            self._failed.append(problem)
        self._must_stop |= is_told_to_stop or (isinstance(error, TooLarge) and self._fetcher.bytes_left <= 0)

    async def _render_last(self, role: PageRole) -> bool:
        """Replaces the newest page with its rendered HTML. If that fails, notes it as unread and returns False."""
        problem = self._browser.missing or self._rendering_error
        if not problem:
            try:
                async with self._browser.tab_limit:  # The page is read into memory only once a tab is free.
                    page = await self._browser.render(self._pages.page(-1), self._fetcher.download)
            except OwnTrouble:
                raise
            except FirmyError as error:
                problem = self._rendering_error = message_of(error)
            else:
                self._pages.truncate(len(self._pages) - 1)
                await self._pages.add(page)
                return True
        if not self.missing_browser:
            self._note_failure(self._pages.page(-1).url, role, Unreachable(problem))
        return False


def _all_text(document: Document) -> str:
    """Returns the page's title, text and JSON-LD, in lower case and without diacritics."""
    return "\n".join([fold(document.title), document.folded, *(fold(script.text or "") for script in document.json_ld)])
