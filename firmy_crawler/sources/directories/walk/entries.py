"""Completes a list's entries, from their detail pages where needed, and gives each as a lead."""

from collections import Counter
from urllib.parse import urlsplit

from ....errors import FirmyError
from ....extraction.reading.document import Document
from ....fetching.failures import Blocked
from ....items import Lead
from ....messages import Message, message_of
from ....record import Listing
from ....text import words
from ..elements import link_url, owns
from ..entries.entry import Entry
from ..entries.websites import listed_website
from ..list_pages import ListPage
from ..values import linked_data
from ..values.boilerplate import Boilerplate, contacts_around
from ..values.details import Detail, read_detail
from ..values.leads import Statement, from_card, from_detail, make_lead, own_site
from .gaps import Gaps
from .pages import ConsentWall, DirectoryPages, LeftDirectory, PageGone

Cards = list[tuple[Entry, Statement]]

ATTEMPTS = 2  # for a page that arrives empty
LEAST_DETAILS = 2  # that must share a contact before it is taken for the directory's
BATCH = 15  # detail pages held at once, to be compared


class DirectoryEntries:
    def __init__(self, pages: DirectoryPages, all_details: bool, gaps: Gaps) -> None:
        self.notes: Counter[str] = Counter()  # what went wrong with detail pages, and how often
        self._pages = pages
        self._reader = pages.reader
        self._wrapper = pages.reader.wrapper
        self._all_details = all_details
        self._boilerplate = Boilerplate(LEAST_DETAILS)
        self._gaps = gaps
        self._cards: dict[tuple[str | None, str], Statement] = {}  # of the last page, which "load more" shows again
        self._block: str | None = None
        self._ids: Counter[str] = Counter()

    def cards(self, page: ListPage) -> Cards:
        """Each entry of a page, with what its card says."""
        organisations = linked_data.organisations(page.document)
        nodes = {link_url(page.document, url): node for node in organisations for url in linked_data.addresses_of(node)}
        shared = self._reader.boilerplate.contacts()
        cards = [
            (
                entry,
                self._cards.get((entry.link, entry.text))
                or from_card(page.document, entry, nodes.get(entry.link or "", {}), shared),
            )
            for entry in page.entries
        ]
        self._cards = {(entry.link, entry.text): card for entry, card in cards if page.pagination.button}
        return cards

    async def leads(self, page: ListPage, cards: Cards) -> list[Lead]:
        """`cards` are those of the page that are new."""
        shared = self._reader.boilerplate.contacts()
        around = contacts_around(page.document, [entry.elements for entry in page.entries])
        links = {entry.link for entry in page.entries if entry.link}
        leads = []
        for start in range(0, len(cards), BATCH):
            batch = []
            for entry, card in cards[start : start + BATCH]:
                is_wanted = (
                    entry.link and owns(page.document, entry.link) and (self._all_details or not own_site([card]))
                )
                batch.append(
                    (entry, card, await self._detail(page.document, entry, card, links) if is_wanted else None)
                )
            foreign = shared | around | self._boilerplate.contacts()
            for entry, card, detail in batch:
                statements = [from_detail(detail, foreign), card] if isinstance(detail, Detail) else [card]
                problem = Message("directory.detail_unread", cause=detail) if isinstance(detail, str) else None
                leads.append(make_lead(self._listing(page.document, entry), statements, problem))
        return leads

    def lone_lead(self, document: Document) -> Lead:
        """For a start URL, or a search, that leads straight to one entry's page."""
        entry = Entry([], "", "", document.url)
        if not (detail := read_detail(document, entry, self._wrapper, set())):
            self._pages.refuse_wall_text(document)
            raise FirmyError(Message("directory.detail_empty", url=document.url))
        entry.name = detail.name
        return make_lead(self._listing(document, entry), [from_detail(detail, set())], None)

    async def _detail(
        self, list_document: Document, entry: Entry, card: Statement, links: set[str]
    ) -> Detail | str | None:
        """The entry's page, or why it could not be had."""
        is_removed = False
        try:
            for _ in range(0 if self._block else ATTEMPTS):
                document = await self._pages.detail(entry.link or "", stay_on=list_document)
                if detail := read_detail(document, entry, self._wrapper, links):
                    self._boilerplate.learn(entry.name, [detail.scope])
                    self.notes["no longer match the wrapper, so recognition read them"] += detail.is_stale
                    return detail
                self._pages.refuse_wall_text(document)
            problem = self._block or Message("directory.entry_not_shown")
        except LeftDirectory as redirect:  # the link was a click counter for the entry's own site
            card.websites.append(listed_website(list_document, redirect.url))
            return None
        except ConsentWall:
            raise
        except Blocked as error:
            self._block = problem = message_of(error)  # asking again for each entry would be rude
        except FirmyError as error:
            problem, is_removed = message_of(error), isinstance(error, PageGone)
        if not is_removed and not own_site([card]):  # the site that the page may name would seem to be gone
            self._gaps.note(Message("directory.entry_unread", link=entry.link, cause=problem))
        self.notes[f"were not read ({problem})"] += 1
        return problem

    def _listing(self, document: Document, entry: Entry) -> Listing:
        directory = self._wrapper.directory or urlsplit(document.url).netloc.removeprefix("www.")
        if entry.link:
            own = self._wrapper.entry_number(entry.link) or entry.link.split("/", 3)[-1].strip("/")
        else:
            own = "-".join(words(entry.name)) or "entry"
        self._ids[own] += 1
        repeat = f"-{self._ids[own]}" if self._ids[own] > 1 else ""
        return Listing(f"{directory}/{own}{repeat}", entry.link or document.url, entry.name)
