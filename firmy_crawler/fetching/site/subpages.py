"""Fetches a site's pages after the home page, within its limits, and notes those that could not be read."""

import re
from enum import Enum, auto
from urllib.parse import unquote, urlsplit

from ...domains import host_of, site_id
from ...errors import FirmyError
from ...extraction.reading.document import Document
from ...items import Page
from ...messages import Message, message_of
from ..browser.chromium import Browser
from ..browser.script_pages import CONTACT, is_empty_shell, needs_scripts
from ..failures import (
    Blocked,
    FetchError,
    ForeignCertificate,
    Ignored,
    NoSuchHost,
    NoWebsite,
    OwnTrouble,
    Refused,
    RobotsRefusal,
    TooLarge,
    Unreachable,
)
from ..fetcher import Fetcher
from ..identity.names import MAX_HEADLINE
from ..identity.placeholders import NotFound, is_strangers_page, reject_failed_page
from ..identity.shapes import PHONE, content_of
from ..memory import SitePages
from .entrances import forwarding_url
from .home import as_page
from .links import Links
from .page_checks import IcoFound, ends_in_error, is_login_page, is_login_url, stated_ico

MAX_NAMED = 3  # unread pages in a record's status_detail
SPARE_TRIES = 3  # requests beyond the limit on pages, since a few links may be dead
STOP_STATUSES = (429, 503)  # A site that blocks with one of these gets no more requests.
_FAILED_STATUS = re.compile(r"40[138]|429|451|5..")  # any other error says that the link is stale


class PageRole(Enum):
    """Why a page is fetched, which decides what its failure means."""

    CONTACT = auto()  # the home page, the contact page, or a page on the way to it
    LINK = auto()  # any other page that the site links to
    GUESS = auto()  # a usual path, which may well not exist
    QUESTION = auto()  # a page for a user's question, whose failure only leaves the answer unknown


class Subpages:
    """Fetches the inner pages that it is asked for, and keeps those that are the site's own."""

    def __init__(self, fetcher: Fetcher, browser: Browser, pages: SitePages, site: str, home_url: str) -> None:
        """`pages` already holds the home page."""
        self.fetcher = fetcher
        self.pages = pages
        self.home_url = home_url
        self.links = Links(site, home_url)
        self.ico_found = IcoFound.NONE  # an IČO is the sign that the legal details have been found
        self.missing_browser: str | None = None
        self.followed: list[str] = []  # the links that led to a page that was read
        self._site = site
        self._browser = browser
        self._max_pages = fetcher.settings.getint("FIRMY_SITE_PAGES")
        self._tries_left = self._max_pages + SPARE_TRIES
        self._known: set[str | int] = set()  # the URLs and the hashes of the pages that are kept
        self._title = ""
        self._must_stop = False
        self._is_application = False  # whether the home page is drawn by scripts
        self._rendering_error: str | None = None  # after one, the browser is not tried again for this site
        self._has_phone = False
        self._failed: list[str] = []  # a message for each page that could not be read
        self._withheld: list[str] = []  # the same for contact pages that robots.txt or the user forbids

    async def start(self) -> None:
        """Takes in the home page, after rendering it in the browser if it needs its scripts."""
        home = await self.pages.document(0)
        self._is_application, shows_contacts = needs_scripts(home), CONTACT.search(home.text)
        del home
        if self._is_application and self._browser.missing and not shows_contacts:
            self.missing_browser = self._browser.missing  # the record has no data, and this says why
        elif self._is_application:
            await self._render_last(PageRole.CONTACT)
        home = await self.pages.document(0)
        self._title = home.title[:MAX_HEADLINE]
        self._keep(home, PageRole.CONTACT)

    def has_room(self) -> bool:
        """Returns whether the site's limits allow another page."""
        return self._tries_left > 0 and len(self.pages) < self._max_pages

    def allow_more(self, requests: int) -> None:
        """Allows `requests` more pages in place of what is left of the limit, unless the site has told us to stop."""
        self._max_pages, self._tries_left = len(self.pages) + requests, 0 if self._must_stop else requests

    def unread(self) -> list[str]:
        """Returns the messages about the pages that could not be read.

        A contact page that robots.txt or the user forbids is left out if other pages gave an IČO and a phone number.
        """
        named = self._failed + ([] if self.ico_found and self._has_phone else self._withheld)
        more = [Message("site.more_unread", count=len(named) - MAX_NAMED)] if len(named) > MAX_NAMED else []
        return named[:MAX_NAMED] + more

    async def fetch(self, url: str | None, role: PageRole = PageRole.LINK) -> bool:
        """Fetches a page unless it is known or the limit is reached. Returns whether that gave a new page."""
        if not url or not self.has_room() or not self.links.take(url):
            return False
        self._tries_left -= 1
        count = len(self.pages)
        try:
            if await self._fetch_and_keep(url, role):
                self.followed.append(url)
                return True
        except OwnTrouble:
            raise
        except FetchError as error:
            self._note_failure(url, role, error)
        if len(self.pages) > count:
            self.pages.drop_last()
        return False

    def stay_on_site(self, url: str) -> None:
        """Refuses a redirect to a login or to another site."""
        if is_login_url(url):
            raise Blocked(Message("site.leads_to_login"))
        if not self.links.owns(site_id(url) or ""):
            if f"//{host_of(self.home_url)}" in unquote(urlsplit(url).query):  # where to go back to
                raise Blocked(Message("site.wall", host=host_of(url)))
            raise Refused(Message("site.redirects_away"))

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
        self.links.take(page.url)
        document = await self.pages.add(page)
        onward = forwarding_url(document, self.fetcher.settings.getbool("METAREFRESH_ENABLED"))
        if onward and not CONTACT.search(document.text):
            del document
            self.pages.drop_last()
            self.stay_on_site(onward)
            return await self.fetch(onward.partition("#")[0], role)
        if is_login_page(document):
            raise Blocked(Message("site.login"))
        if (self._is_application and needs_scripts(document)) or is_empty_shell(document, role is PageRole.CONTACT):
            del document
            if not await self._render_last(role):
                if role is not PageRole.GUESS:
                    self._keep(await self.pages.document(-1), role)  # its header and footer may state something
                return role is not PageRole.GUESS
            if hash(self.pages.page(-1).content) in self._known:
                return False
            document = await self.pages.document(-1)
            if role is PageRole.CONTACT and not content_of(document) and not CONTACT.search(document.text):
                raise Unreachable(Message("site.scripts_draw_nothing"))
        reject_failed_page(document, self._site)
        if is_strangers_page(document, self._site, self._title, is_guess=role is PageRole.GUESS):
            return False
        self._keep(document, role)
        return True

    async def _download(self, url: str) -> Page | None:
        """Returns the page, or None if its status says that the link is stale. Raises for any other error status."""
        response = await self.fetcher.get(url, check=self.stay_on_site)
        return as_page(response) if response.status == 200 or _FAILED_STATUS.fullmatch(str(response.status)) else None

    def _keep(self, document: Document, role: PageRole) -> None:
        """Accepts the last page, and notes whether it has a phone number and an IČO, and whether it is cut short."""
        html = self.pages.page(-1).content
        self._known |= {document.url, hash(html)}
        if ends_in_error(html):
            self._note_failure(document.url, role, Unreachable(Message("site.ends_in_error")))
        self._has_phone = self._has_phone or bool(PHONE.search(document.text))
        if self.ico_found < IcoFound.OWN:
            self.ico_found = max(self.ico_found, stated_ico(document, self._site))

    def _note_failure(self, url: str, role: PageRole, error: FetchError) -> None:
        """Records a failure that makes the site partial, and ends the fetching if the site has told us to stop."""
        is_told_to_stop = isinstance(error, Blocked) and message_of(error).values.get("status") in STOP_STATUSES
        is_stale = isinstance(error, NotFound | NoWebsite | ForeignCertificate | NoSuchHost) or type(error) is Refused
        problem = Message("site.unread_page", url=url, cause=error)
        if isinstance(error, RobotsRefusal | Ignored):
            self._withheld += [problem] * (role is PageRole.CONTACT)
        elif role is not PageRole.QUESTION and (is_told_to_stop or (role is not PageRole.GUESS and not is_stale)):
            self._failed.append(problem)
        if is_told_to_stop or (isinstance(error, TooLarge) and self.fetcher.bytes_left <= 0):
            self._tries_left, self._must_stop = 0, True

    async def _render_last(self, role: PageRole) -> bool:
        """Replaces the last page with what the browser draws. If that fails, notes it as unread and returns False."""
        problem = self._browser.missing or self._rendering_error
        if not problem:
            try:
                async with self._browser.queue:  # so that only the pages that are being rendered are in memory
                    page = await self._browser.render(self.pages.page(-1), self.fetcher.download)
            except OwnTrouble:
                raise
            except FirmyError as error:
                problem = self._rendering_error = message_of(error)
            else:
                self.pages.drop_last()
                await self.pages.add(page)
                return True
        if not self.missing_browser:
            self._note_failure(self.pages.page(-1).url, role, Unreachable(problem))
        return False
