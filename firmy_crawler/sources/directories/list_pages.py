"""Reads one page of a list: by the wrapper as far as it matches, and by recognition for the rest.

A wrapper is a set of selectors for one directory. Recognition finds the list from the page's structure, with no
selectors. A card is the element, or run of siblings, that shows one entry.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from statistics import median_high

from ...domains import is_social, site_host
from ...extraction.reading.document import Document
from .boilerplate import Boilerplate
from .cards import Entry, card_text, complete_names, read_cards
from .company_list import recognise, shows_companies, without_false_entries
from .elements import Card, is_own_url, link_url
from .pagination import Pagination, find_pagination
from .websites import find_websites, listed_website
from .wrapper import Wrapper, card_selectors, entry_selector, select_values, selected_cards

LEAST_CARDS = 3  # cards that must share a contact before it is taken for the directory's
STALE_KEY = "The wrapper's `{key}` no longer matches {url}, so recognition takes its place."
NO_LIST = "No list of entries was found at {url}."
NOT_COMPANIES = "The list at {url} does not look like one of companies. Check the entries, or give a wrapper."


@dataclass(slots=True)
class ListPage:
    document: Document
    pagination: Pagination
    entries: list[Entry] = field(default_factory=list)
    is_doubtful: bool = False  # the entries show no sign of being companies
    stale: list[str] = field(default_factory=list)  # the wrapper's keys that no longer match

    def summary(self) -> dict[str, object]:
        """Returns the page's URL, its entries and its pagination links, as the command `firmy listing` writes them."""
        records = [{"name": e.name, "text": e.text, "link": e.link, "website": e.website} for e in self.entries]
        pager = self.pagination
        return {
            "url": self.document.url,
            "next": pager.next,
            "pages": pager.pages,
            "records": records,
            "links": pager.labels,
        }


class ListReader:
    """Reads the pages of one directory, and looks on later pages for the list that it found on the first."""

    def __init__(self, wrapper: Wrapper | None = None) -> None:
        self.wrapper = wrapper or Wrapper()
        self.boilerplate = Boilerplate(LEAST_CARDS)
        # The `entry` and `span` that select the first page's entries, and the texts of the false entries among them.
        self.learnt: tuple[str, int, list[str]] | None = None

    def read(self, document: Document) -> ListPage:
        """Returns the page's entries, with their names and websites, and its pagination."""
        page = ListPage(document, find_pagination(document))
        page.entries = self._entries(page, selected_cards(document, self.wrapper.entry, self.wrapper.span))
        if not page.entries:
            self._recognise_entries(page)
            page.stale += ["entry"] if self.wrapper.entry and page.entries else []
        self._read_websites(page)
        complete_names(page.entries)
        if self.wrapper.next:
            hrefs = select_values(document, [document.root], "next", [self.wrapper.next])
            if hrefs and (following := link_url(document, hrefs[0])):
                page.pagination.next, page.pagination.is_next_sure = following, True
            elif page.pagination.next:
                page.stale.append("next")
        return page

    def learn(self, page: ListPage) -> None:
        """Derives a selector for the page's entries unless one is known, so that a last page with one entry is read."""
        if not (self.learnt and self.learnt[0]) and (not self.wrapper.entry or "entry" in page.stale):
            cards = [entry.card for entry in page.entries]
            selector, span = entry_selector(page.document, cards), median_high(map(len, cards))
            heads = {card[0] for card in cards}
            others = (card for card in selected_cards(page.document, selector, span) if card[0] not in heads)
            self.learnt = selector, span if span > 1 else 0, [card_text(page.document, card) for card in others]
        self.learnt = self.learnt or ("", 0, [])

    def derived_wrapper(self, page: ListPage) -> Wrapper:
        """Returns the reader's wrapper with selectors derived from the page for its missing or outdated ones."""
        if page.entries:
            self.learn(page)
        entry, span, _ = self.learnt if self.learnt and self.learnt[0] else (self.wrapper.entry, self.wrapper.span, [])
        card = {name: selectors for name, selectors in self.wrapper.card.items() if name not in page.stale}
        return replace(self.wrapper, entry=entry, span=span, card=card_selectors(page.document, page.entries) | card)

    def _recognise_entries(self, page: ListPage) -> None:
        """Sets the page's entries without the wrapper: by the selector from `learn`, or else by recognition."""
        document, (selector, span, false_texts) = page.document, self.learnt or ("", 0, [])
        among = None
        if self.wrapper.entry_url:
            links = [link for link in document.root.iter("a") if self._is_detail_url(document, link.get("href"))]
            among = {element for link in links for element in [link, *link.iterancestors()]}
        found, are_companies = recognise(document, page.pagination.controls, among, partial(self._entries, page))
        learnt = [e for e in self._entries(page, selected_cards(document, selector, span)) if e.text not in false_texts]
        # A single entry with no link or contact is a notice such as "No results" in the list's place.
        if len(learnt) > 1 or any(entry.link or entry.has_contacts for entry in learnt):
            # This page may have cards with another class, which the first page's selector misses.
            is_fuller = {entry.card[0] for entry in learnt} < {entry.card[0] for entry in found}
            page.entries = [entry for entry in found if entry.text not in false_texts] if is_fuller else learnt
        # On a later page whose list is empty, recognition finds the news or a menu instead.
        elif not self.learnt or shows_companies(found) or (are_companies and not selector):
            page.entries, page.is_doubtful = found, bool(found) and not are_companies and among is None

    def _entries(self, page: ListPage, cards: list[Card]) -> list[Entry]:
        """Reads the cards into entries, applies the wrapper's `[card]` selectors and drops false entries."""
        entries = read_cards(page.document, cards)
        for name, selectors in self.wrapper.card.items():
            for entry in entries:
                entry.selected[name] = select_values(page.document, entry.card, name, selectors)
            if name in ("name", "link") and any(entry.selected[name] for entry in entries):
                for entry in entries:
                    value = next(iter(entry.selected[name]), None)
                    setattr(entry, name, link_url(page.document, value) if name == "link" else value or entry.name)
            elif name in ("name", "link") and name not in page.stale and any(getattr(entry, name) for entry in entries):
                page.stale.append(name)
        entries = without_false_entries(page.document, entries, page.pagination.controls)
        return [e for e in entries if not self.wrapper.entry_url or self._is_detail_url(page.document, e.link)]

    def _is_detail_url(self, document: Document, href: str | None) -> bool:
        """Whether a link leads to a detail page of this directory, by the wrapper's `entry_url`."""
        if not (url := link_url(document, href)) or not self.wrapper.entry_number(url):
            return False
        return is_own_url(document, url) or site_host(url) == self.wrapper.directory

    def _read_websites(self, page: ListPage) -> None:
        """Sets each entry's website, by the wrapper's selector or else by recognition."""
        for entry in page.entries:
            self.boilerplate.learn(entry.name, entry.card)
            urls = (listed_website(page.document, value) for value in entry.selected.get("website", ()))
            entry.website = next(filter(None, urls), None)
        if not any(entry.selected.get("website") for entry in page.entries):
            # If the wrapper has a selector for the website, only a link that is shown as one may replace it.
            has_selector = "website" in self.wrapper.card
            find_websites(page.document, page.entries, self.boilerplate.contacts(), only_shown=has_selector)
            if has_selector and any(entry.website and not is_social(entry.website) for entry in page.entries):
                page.stale.append("website")
