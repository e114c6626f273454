"""Turns a list's entries into leads, and fetches their detail pages where needed.

An entry is one company in a directory's list, and its card is the elements that show it there. A lead is a company to
crawl: its website, if known, and its listing, which holds what the directory says about it.
"""

from collections import Counter
from urllib.parse import urlsplit

from ....errors import FirmyError
from ....extraction.reading.document import Document
from ....fetching.failures import Blocked
from ....items import Lead
from ....messages import Message, message_of
from ....record import Listing
from ....text import words
from ..elements import is_own_url, link_url
from ..entries.boilerplate import Boilerplate, contacts_around
from ..entries.details import Detail, read_detail
from ..entries.entry import Entry
from ..entries.values import (
    EntryValues,
    json_ld_organisations,
    make_lead,
    own_site,
    urls_of,
    values_in_card,
    values_in_detail,
)
from ..entries.websites import listed_website
from ..list_pages import ListPage
from .pages import ConsentWall, DirectoryPages, LeftDirectory, PageGone
from .progress import Cards, Gaps

ATTEMPTS = 2  # requests for a detail page that arrives without its entry
LEAST_DETAILS = 2  # detail pages that must share a contact before it is taken for the directory's
BATCH = 15  # detail pages that are compared with each other before their values are read


class DirectoryEntries:
    def __init__(self, pages: DirectoryPages, all_details: bool, gaps: Gaps) -> None:
        """Without `all_details`, a detail page is fetched only for an entry whose card names no website.

        `gaps` records the unread pages that make the run incomplete.
        """
        self.notes: Counter[str] = Counter()  # what went wrong with detail pages, and how often
        self._pages = pages
        self._reader = pages.reader
        self._wrapper = pages.reader.wrapper
        self._all_details = all_details
        self._boilerplate = Boilerplate(LEAST_DETAILS)
        self._gaps = gaps
        # After a click on "load more" the page repeats its cards, whose values need not be read again.
        self._cards: dict[tuple[str | None, str], EntryValues] = {}
        self._block: str | None = None  # why the directory refuses requests, once it does
        self._ids: Counter[str] = Counter()

    def cards(self, page: ListPage) -> Cards:
        """Returns each entry of the page with the values in its card."""
        organisations = json_ld_organisations(page.document)
        nodes = {link_url(page.document, url): node for node in organisations for url in urls_of(node)}
        shared = self._reader.boilerplate.contacts()
        cards = []
        for entry in page.entries:
            known = self._cards.get((entry.link, entry.text))
            cards.append(
                (entry, known or values_in_card(page.document, entry, nodes.get(entry.link or "", {}), shared))
            )
        self._cards = {(entry.link, entry.text): card for entry, card in cards if page.pagination.button}
        return cards

    async def leads(self, page: ListPage, cards: Cards) -> list[Lead]:
        """Returns a lead for each of `cards`, the page's entries not seen before, fetching detail pages as needed."""
        shared = self._reader.boilerplate.contacts()
        around = contacts_around(page.document, [entry.elements for entry in page.entries])
        links = {entry.link for entry in page.entries if entry.link}
        leads = []
        for start in range(0, len(cards), BATCH):
            batch = []
            for entry, card in cards[start : start + BATCH]:
                has_page = entry.link and is_own_url(page.document, entry.link)
                is_wanted = has_page and (self._all_details or not own_site([card]))
                detail = await self._detail(page.document, entry, card, links) if is_wanted else None
                batch.append((entry, card, detail))
            directory_contacts = shared | around | self._boilerplate.contacts()
            for entry, card, detail in batch:
                sources = [values_in_detail(detail, directory_contacts), card] if isinstance(detail, Detail) else [card]
                problem = Message("directory.detail_unread", cause=detail) if isinstance(detail, str) else None
                leads.append(make_lead(self._listing(page.document, entry), sources, problem))
        return leads

    def lead_of_detail_page(self, document: Document) -> Lead:
        """Returns the one lead of a start URL or a search that goes straight to a detail page."""
        entry = Entry([], "", "", document.url)
        if not (detail := read_detail(document, entry, self._wrapper, set())):
            self._pages.raise_on_wall_text(document)
            raise FirmyError(Message("directory.detail_empty", url=document.url))
        entry.name = detail.name
        return make_lead(self._listing(document, entry), [values_in_detail(detail, set())], None)

    async def _detail(
        self, list_document: Document, entry: Entry, card: EntryValues, links: set[str]
    ) -> Detail | str | None:
        """Fetches the entry's detail page and returns its part about the entry, or the reason why it was not read.

        If the link redirects out of the directory, its destination is added to `card.websites` and None is returned.
        `links` holds the detail links of all entries on `list_document`.
        """
        is_removed = False
        try:
            for _ in range(0 if self._block else ATTEMPTS):
                document = await self._pages.detail(entry.link or "", stay_on=list_document)
                if detail := read_detail(document, entry, self._wrapper, links):
                    self._boilerplate.learn(entry.name, [detail.scope])
                    self.notes["no longer match the wrapper, so recognition read them"] += detail.is_stale
                    return detail
                self._pages.raise_on_wall_text(document)
            problem = self._block or Message("directory.entry_not_shown")
        except LeftDirectory as redirect:  # The link was a click counter that leads to the entry's site.
            card.websites.append(listed_website(list_document, redirect.url))
            return None
        except ConsentWall:
            raise
        except Blocked as error:
            self._block = problem = message_of(error)  # No more detail pages are requested after a block.
        except FirmyError as error:
            problem, is_removed = message_of(error), isinstance(error, PageGone)
        # The unread page may name the entry's site, and a comparison of runs would take that site for gone.
        if not is_removed and not own_site([card]):
            self._gaps.note(Message("directory.entry_unread", link=entry.link, cause=problem))
        self.notes[f"were not read ({problem})"] += 1
        return problem

    def _listing(self, document: Document, entry: Entry) -> Listing:
        """Returns a listing with only the entry's name, URL and a unique id, made of its number, path or name."""
        directory = self._wrapper.directory or urlsplit(document.url).netloc.removeprefix("www.")
        if entry.link:
            own = self._wrapper.entry_number(entry.link) or entry.link.split("/", 3)[-1].strip("/")
        else:
            own = "-".join(words(entry.name)) or "entry"
        self._ids[own] += 1
        repeat = f"-{self._ids[own]}" if self._ids[own] > 1 else ""
        return Listing(f"{directory}/{own}{repeat}", entry.link or document.url, entry.name)
