"""Turns a list's entries into leads, and fetches their detail pages where needed.

An entry is one company in a directory's list, and its card is the elements that show it there. A lead is a company to
crawl: its website, if known, and its listing, which holds what the directory says about it.
"""

from collections import Counter
from urllib.parse import urlsplit

from ...errors import FirmyError
from ...extraction.reading.document import Document
from ...fetching.failures import Blocked
from ...items import Lead
from ...messages import Message, message_of
from ...record import Listing
from ...text import words
from .boilerplate import Boilerplate, Detail, contacts_in, read_detail
from .cards import Entry
from .elements import is_own_url, link_url
from .list_pages import ListPage
from .pages import ConsentWall, DirectoryPages, LeftDirectory, PageGone
from .values import Values, make_lead, organisations_in, own_site, urls_of, values_in_card, values_in_detail
from .websites import listed_website

ATTEMPTS = 2  # requests for a detail page that arrives without its entry
LEAST_DETAILS = 2  # detail pages that must share a contact before it is taken for the directory's
BATCH = 15  # detail pages that are compared with each other before their values are read


class LeadReader:
    def __init__(self, pages: DirectoryPages, all_details: bool) -> None:
        """Without `all_details`, a detail page is fetched only for an entry whose card names no website."""
        self.notes: Counter[str] = Counter()  # what went wrong with detail pages, and how often
        self._pages, self._wrapper, self._all_details = pages, pages.wrapper, all_details
        self._boilerplate = Boilerplate(LEAST_DETAILS)
        self._block: str | None = None  # why the directory refuses requests, once it does
        self._ids: Counter[str] = Counter()

    async def leads(self, page: ListPage, entries: list[Entry]) -> list[Lead]:
        """Returns a lead for each of `entries`, which are some of the page's, and fetches detail pages as needed."""
        document, shared = page.document, self._pages.reader.boilerplate.contacts()
        nodes = {link_url(document, url): node for node in organisations_in(document) for url in urls_of(node)}
        around = contacts_in(document.root, skipped={element for entry in page.entries for element in entry.card})
        links = {entry.link for entry in page.entries if entry.link}
        leads = []
        for start in range(0, len(entries), BATCH):
            batch = []
            for entry in entries[start : start + BATCH]:
                card = values_in_card(document, entry, nodes.get(entry.link or "", {}), shared)
                is_wanted = (
                    entry.link and is_own_url(document, entry.link) and (self._all_details or not own_site(card))
                )
                batch.append(
                    (entry, card, await self._fetch_detail(document, entry, card, links) if is_wanted else None)
                )
            directory_contacts = shared | around | self._boilerplate.contacts()
            for entry, card, detail in batch:
                sources = [values_in_detail(detail, directory_contacts), card] if isinstance(detail, Detail) else [card]
                problem = Message("directory.detail_unread", cause=detail) if isinstance(detail, str) else None
                leads.append(make_lead(self._new_listing(document, entry), sources, problem))
        return leads

    def lead_of_detail_page(self, document: Document) -> Lead:
        """Returns the one lead of a start URL or a search that goes straight to a detail page."""
        if not (detail := read_detail(document, "", self._wrapper, set())):
            self._pages.raise_on_wall_text(document)
            raise FirmyError(Message("directory.detail_empty", url=document.url))
        listing = self._new_listing(document, Entry([], detail.name, "", document.url))
        return make_lead(listing, [values_in_detail(detail, set())], None)

    async def _fetch_detail(
        self, document: Document, entry: Entry, card: Values, links: set[str]
    ) -> Detail | str | None:
        """Returns the entry's detail page, or why it was not read. `links` are the detail links on `document`.

        If the link redirects out of the directory, its destination is added to `card`, and the result is None.
        """
        is_removed = False
        try:
            for _ in range(0 if self._block else ATTEMPTS):
                fetched = await self._pages.detail(entry.link or "", stay_on=document)
                if detail := read_detail(fetched, entry.name, self._wrapper, links):
                    self._boilerplate.learn(entry.name, [detail.scope])
                    self.notes["no longer match the wrapper, so recognition read them"] += detail.is_stale
                    return detail
                self._pages.raise_on_wall_text(fetched)
            problem = self._block or Message("directory.entry_not_shown")
        except LeftDirectory as redirect:
            card["website"].append(listed_website(document, str(redirect)))
            return None
        except ConsentWall:
            raise
        except Blocked as error:
            self._block = problem = message_of(error)  # No more detail pages are requested after a block.
        except FirmyError as error:
            problem, is_removed = message_of(error), isinstance(error, PageGone)
        # The unread page may name the entry's site, and a comparison of runs would take that site for gone.
        if not is_removed and not own_site(card):
            self._pages.report_gap(Message("directory.entry_unread", link=entry.link, cause=problem), warn=False)
        self.notes[f"were not read ({problem})"] += 1
        return problem

    def _new_listing(self, document: Document, entry: Entry) -> Listing:
        """Returns a listing with only the entry's name, URL and a unique id, made of its number, path or name."""
        directory = self._wrapper.directory or urlsplit(document.url).netloc.removeprefix("www.")
        if entry.link:
            own = self._wrapper.entry_number(entry.link) or entry.link.split("/", 3)[-1].strip("/")
        else:
            own = "-".join(words(entry.name)) or "entry"
        self._ids[own] += 1
        repeat = f"-{self._ids[own]}" if self._ids[own] > 1 else ""
        return Listing(f"{directory}/{own}{repeat}", entry.link or document.url, entry.name)
