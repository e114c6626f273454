"""Fetches a site's pages after the home page, within its limits, and notes those that could not be read."""

import re
from enum import Enum, IntEnum, auto
from urllib.parse import unquote, urlsplit

from ...domains import host_of, is_marketplace, is_social, site_id
from ...errors import FirmyError
from ...extraction.reading.document import Document
from ...items import Page
from ...messages import Message, message_of
from ...text import fold
from ...vocabulary import phrase_finder, vocabulary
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
from ..identity.names import IDENTIFIER, headline, signs_as
from ..identity.placeholders import NotFound, is_strangers_page, reject_failed_page
from ..identity.shapes import PHONE, content_of, has_details
from ..memory import Share
from .forwarding import forwarding_url
from .home import as_page
from .links import Links

# Whether a page states the company's IČO, and not only that of whoever made the site.


REACH = 160  # characters before an IČO, in which its owner is named
MAX_MATCHES = 50

_find_credit = phrase_finder({"credit": vocabulary("cues", "firmy_crawler.extraction")["credit"]})
_find_other = phrase_finder({"other": vocabulary("pages", __package__)["others"]})


class Identifier(IntEnum):
    NONE = 0
    DOUBTFUL = 1  # in a footer and under another name, as an agency's is in whatever words it takes credit
    OWN = 2


def stated_identifier(document: Document, site: str) -> Identifier:
    """In doubt it says less, which costs only a few more requests."""
    start, found = 0, Identifier.NONE
    for _, match in zip(range(MAX_MATCHES), IDENTIFIER.finditer(document.folded), strict=False):
        start = max(start, match.start() - REACH)
        before = document.folded[start : match.start()]
        if not (
            _find_credit(before) or _find_other(before.rpartition("\n")[2]) or _follows_link(document, start, match)
        ):
            if document.lines[document.line_at(match.start())].zone == "main" or signs_as(
                document, match.start(), site
            ):
                return Identifier.OWN
            found = Identifier.DOUBTFUL
        start = match.end()
    return found


def _follows_link(document: Document, start: int, match: re.Match[str]) -> bool:
    """A name that links to another site is that site's owner's."""
    line, site = document.line_at(match.start()), site_id(document.url)
    for link in document.links:
        if link.line == line and link.text and link.text in document.text[start : match.start()]:
            url = document.resolve(link.href)
            if url and site_id(url) != site and not (is_social(url) or is_marketplace(url)):
                return True
    return False


# Recognises a page that answers with 200 and yet withholds its content: it breaks off, or asks for a login.


LOGIN_TEXT = 400  # characters of content, which leave room for a form's labels and hints
ERROR_TAIL = 5000  # characters at the end of a page, which leave room for a stack trace

_LOGIN = re.compile(r"(?<![a-z])(?:log[-_ ]?(?:in|on)|sign[-_ ]?in|prihlas(?:eni|it|te)|o?auth2?|sso)(?![a-z])")
_SERVER_ERROR = re.compile(
    r"(?:Fatal|Parse) error(?:</b>)?:|Uncaught \w*(?:Error|Exception)|wp-die-message|Microsoft VBScript runtime"
)
_CLOSES_BODY = re.compile("</(?:body|html)", re.IGNORECASE)


def is_login_url(url: str) -> bool:
    parts = urlsplit(url.lower())
    return bool(_LOGIN.search(f"{parts.netloc.partition('.')[0]} {parts.path}"))


def is_login_page(document: Document) -> bool:
    """Many shops have a login form on every page, so the form must be all that the page has to show."""
    content = " ".join(content_of(document))
    if len(content) > LOGIN_TEXT or "@" in content or PHONE.search(content) or has_details(document):
        return False
    fields = [field for field in document.root.iter("input") if field.get("type", "").lower() == "password"]
    return bool(fields) and bool(_LOGIN.search(fold(" ".join(headline(document)))) or "hesl" in fold(content))


def ends_in_error(html: str) -> bool:
    """Whether the server's program died in the middle of the page. After a widget's error the page goes on."""
    tail = html[-ERROR_TAIL:]
    error = _SERVER_ERROR.search(tail)
    return bool(error and (error[0] == "wp-die-message" or not _CLOSES_BODY.search(tail, error.end())))


MAX_NAMED = 3
SPARE_TRIES = 3  # a few links may be dead
_FAILED_STATUS = re.compile(r"40[138]|429|451|5..")  # any other error says that the link is stale


class Lead(Enum):
    """How a page is known, which decides what its failure means."""

    CONTACT = auto()
    LINK = auto()
    GUESS = auto()
    QUESTION = auto()  # its failure leaves an answer unknown, and the rest of the record whole


class Subpages:
    def __init__(self, fetcher: Fetcher, browser: Browser, share: Share, site: str, home_url: str) -> None:
        """`share` holds the home page."""
        self.fetcher = fetcher
        self.share = share
        self.home_url = home_url
        self.links = Links(site, home_url)
        self.identifier = Identifier.NONE  # an IČO is the sign that the legal details have been found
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
        self._failed: list[str] = []
        self._withheld: list[str] = []

    async def start(self) -> None:
        home = await self.share.document(0)
        self._is_application, shows_contacts = needs_scripts(home), CONTACT.search(home.text)
        del home
        if self._is_application and self._browser.missing and not shows_contacts:
            self.missing_browser = self._browser.missing  # the record has no data, and this says why
        elif self._is_application:
            await self._render_last(Lead.CONTACT)
        home = await self.share.document(0)
        self._title = home.title[:300]
        self._keep(home, Lead.CONTACT)

    def has_room(self) -> bool:
        return self._tries_left > 0 and len(self.share) < self._max_pages

    def allow_more(self, requests: int) -> None:
        """Replaces what is left of the limit on pages, unless the site has told us to stop."""
        self._max_pages, self._tries_left = len(self.share) + requests, 0 if self._must_stop else requests

    def unread(self) -> list[str]:
        """A contact page that robots.txt or the user withholds counts unless the others gave an IČO and a phone."""
        named = self._failed + ([] if self.identifier and self._has_phone else self._withheld)
        more = [Message("site.more_unread", count=len(named) - MAX_NAMED)] if len(named) > MAX_NAMED else []
        return named[:MAX_NAMED] + more

    async def fetch(self, url: str | None, lead: Lead = Lead.LINK) -> bool:
        """Whether it gave a new page."""
        if not url or not self.has_room() or not self.links.take(url):
            return False
        self._tries_left -= 1
        count = len(self.share)
        try:
            if await self._add(url, lead):
                self.followed.append(url)
                return True
        except OwnTrouble:
            raise
        except FetchError as error:
            self._note(url, lead, error)
        if len(self.share) > count:
            self.share.drop_last()
        return False

    def stay_on_site(self, url: str) -> None:
        if is_login_url(url):
            raise Blocked(Message("site.leads_to_login"))
        if not self.links.owns(site_id(url) or ""):
            if f"//{host_of(self.home_url)}" in unquote(urlsplit(url).query):  # where to go back to
                raise Blocked(Message("site.wall", host=host_of(url)))
            raise Refused(Message("site.redirects_away"))

    async def _add(self, url: str, lead: Lead) -> bool:
        page = await self._page(url)
        if page and page.url in self._known:
            self.followed.append(url)
        # Many sites answer an unknown path with their home page.
        if not page or page.url in self._known or hash(page.content) in self._known:
            return False
        self.links.take(page.url)
        document = await self.share.add(page)
        onward = forwarding_url(document, self.fetcher.settings.getbool("METAREFRESH_ENABLED"))
        if onward and not CONTACT.search(document.text):
            del document
            self.share.drop_last()
            self.stay_on_site(onward)
            return await self.fetch(onward.partition("#")[0], lead)
        if is_login_page(document):
            raise Blocked(Message("site.login"))
        if (self._is_application and needs_scripts(document)) or is_empty_shell(document, lead is Lead.CONTACT):
            del document
            if not await self._render_last(lead):
                if lead is not Lead.GUESS:
                    self._keep(await self.share.document(-1), lead)  # its header and footer may state something
                return lead is not Lead.GUESS
            if hash(self.share.page(-1).content) in self._known:
                return False
            document = await self.share.document(-1)
            if lead is Lead.CONTACT and not content_of(document) and not CONTACT.search(document.text):
                raise Unreachable(Message("site.scripts_draw_nothing"))
        reject_failed_page(document, self._site)
        if is_strangers_page(document, self._site, self._title, is_guess=lead is Lead.GUESS):
            return False
        self._keep(document, lead)
        return True

    async def _page(self, url: str) -> Page | None:
        response = await self.fetcher.get(url, check=self.stay_on_site)
        return as_page(response) if response.status == 200 or _FAILED_STATUS.fullmatch(str(response.status)) else None

    def _keep(self, document: Document, lead: Lead) -> None:
        html = self.share.page(-1).content
        self._known |= {document.url, hash(html)}
        if ends_in_error(html):
            self._note(document.url, lead, Unreachable(Message("site.ends_in_error")))
        self._has_phone = self._has_phone or bool(PHONE.search(document.text))
        if self.identifier < Identifier.OWN:
            self.identifier = max(self.identifier, stated_identifier(document, self._site))

    def _note(self, url: str, lead: Lead, error: FetchError) -> None:
        is_told_to_stop = isinstance(error, Blocked) and str(error).startswith(("HTTP 429", "HTTP 503"))
        is_stale = isinstance(error, NotFound | NoWebsite | ForeignCertificate | NoSuchHost) or type(error) is Refused
        problem = Message("site.unread_page", url=url, cause=error)
        if isinstance(error, RobotsRefusal | Ignored):
            self._withheld += [problem] * (lead is Lead.CONTACT)
        elif lead is not Lead.QUESTION and (is_told_to_stop or (lead is not Lead.GUESS and not is_stale)):
            self._failed.append(problem)
        if is_told_to_stop or (isinstance(error, TooLarge) and self.fetcher.session.bytes_left <= 0):
            self._tries_left, self._must_stop = 0, True

    async def _render_last(self, lead: Lead) -> bool:
        """Replaces the last page with what the browser draws. If it cannot, the page is noted as unread."""
        problem = self._browser.missing or self._rendering_error
        if not problem:
            try:
                async with self._browser.queue:  # so that only the pages that are being rendered are in memory
                    page = await self._browser.render(self.share.page(-1), self.fetcher.download)
            except OwnTrouble:
                raise
            except FirmyError as error:
                problem = self._rendering_error = message_of(error)
            else:
                self.share.drop_last()
                await self.share.add(page)
                return True
        if not self.missing_browser:
            self._note(self.share.page(-1).url, lead, Unreachable(problem))
        return False
