"""Reads one page of a list: by the wrapper as far as it matches, and by recognition for the rest.

A wrapper is a set of selectors for one directory. Recognition finds the list from the page's structure, with no
selectors. A card is the element, or run of siblings, that shows one entry.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from statistics import median_high
from typing import Any

from ...domains import is_social, site_host
from ...extraction.reading.document import Document, Element
from .elements import EntryElements, is_own_url, link_url
from .entries.boilerplate import Boilerplate
from .entries.cards import card_text, read_cards
from .entries.company_list import recognise, shows_companies
from .entries.entry import Entry
from .entries.names import complete_names
from .entries.strays import without_strays
from .entries.websites import find_websites, listed_website
from .induction import card_selectors, entry_selector
from .pagination import Pagination, find_pagination
from .recognition.repeats import spans_from
from .wrapper import Wrapper, select_elements, select_values

LEAST_CARDS = 3  # cards that must share a contact before it is taken for the directory's
STALE_KEY = "The wrapper's `{key}` no longer matches {url}, so recognition takes its place."
NO_LIST = "No list of entries was found at {url}."
NOT_COMPANIES = "The list at {url} does not look like one of companies. Check the entries, or give a wrapper."


@dataclass(slots=True)
class ListPage:
    """A page of a list, with its entries and its pagination."""

    document: Document
    pagination: Pagination
    entries: list[Entry] = field(default_factory=list)
    is_doubtful: bool = False  # the entries show no sign of being companies
    stale: list[str] = field(default_factory=list)  # the wrapper's keys that no longer match

    def summary(self) -> dict[str, object]:
        """Returns the page as `firmy listing` writes it."""
        return {
            "url": self.document.url,
            "next": self.pagination.next,
            "pages": self.pagination.pages,
            "records": [
                {"name": entry.name, "text": entry.text, "link": entry.link, "website": entry.website}
                for entry in self.entries
            ],
            "links": self.pagination.labels,
        }


class ListReader:
    """Reads the pages of one directory, and looks on later pages for the list that it found on the first."""

    def __init__(self, wrapper: Wrapper | None = None) -> None:
        self.wrapper = wrapper or Wrapper()
        self.boilerplate = Boilerplate(LEAST_CARDS)
        self._learnt = Wrapper()  # selects the entries as they were recognised on the first page
        self._strays: set[str] = set()  # the texts of the other elements that the learnt selector matches
        self._knows_list = False

    def read(self, document: Document) -> ListPage:
        """Returns the page's entries, with their names and websites, and its pagination."""
        page = ListPage(document, find_pagination(document))
        self._read_entries(page)
        self._read_websites(page)
        complete_names(page.entries)
        if self.wrapper.next:
            hrefs = select_values(document, [document.root], "next", [self.wrapper.next])
            following = link_url(document, hrefs[0]) if hrefs else None
            page.stale += ["next"] if page.pagination.next and not following else []
            page.pagination.next = following or page.pagination.next
            page.pagination.is_next_sure |= bool(following)
        return page

    def learn(self, page: ListPage) -> None:
        """Derives and keeps a selector for the page's entries, so that a last page with one entry is still read.

        No selector is derived if one is already kept, or if the wrapper's own `entry` still matches.
        """
        self._knows_list = True
        if not self._learnt.entry and (not self.wrapper.entry or "entry" in page.stale):
            cards = [entry.elements for entry in page.entries]
            length = median_high(map(len, cards))
            self._learnt = Wrapper(entry_selector(page.document, cards) or "", length if length > 1 else 0)
            heads = {card[0] for card in cards}
            self._strays = {
                card_text(page.document, card)
                for card in _selected_cards(page.document, self._learnt)
                if card[0] not in heads
            }

    def memory(self) -> list[Any] | None:
        """Returns what `learn` has kept, as JSON values, for the process that resumes a run."""
        return [self._learnt.entry, self._learnt.span, sorted(self._strays)] if self._knows_list else None

    def recall(self, memory: list[Any] | None) -> None:
        """Restores what `memory` returned."""
        if memory:
            self._knows_list, self._learnt, self._strays = True, Wrapper(*memory[:2]), set(memory[2])

    def derived_wrapper(self, page: ListPage) -> Wrapper:
        """Returns the reader's wrapper with selectors derived from the page for its missing or outdated ones."""
        if not page.entries:
            return self.wrapper
        self.learn(page)
        card = {name: selectors for name, selectors in self.wrapper.card.items() if name not in page.stale}
        found = self._learnt if self._learnt.entry else self.wrapper
        return replace(
            self.wrapper, entry=found.entry, span=found.span, card=card_selectors(page.document, page.entries) | card
        )

    def _read_entries(self, page: ListPage) -> None:
        """Sets the page's entries: by the wrapper, or else by the selector from `learn` and by recognition."""
        page.entries = self._entries(page, _selected_cards(page.document, self.wrapper))
        if page.entries:
            return
        learnt = self._entries(page, _selected_cards(page.document, self._learnt))
        page.entries = [entry for entry in learnt if entry.text not in self._strays]
        if len(page.entries) == 1 and not page.entries[0].link and not shows_companies(page.entries):
            page.entries = []  # This is a notice such as "No results" in the list's place.
        found, are_companies = recognise(
            page.document, page.pagination.controls, self._entry_holders(page), partial(self._entries, page)
        )
        if page.entries:
            # This page may have cards with another class, which the first page's selector misses.
            is_fuller = {entry.elements[0] for entry in page.entries} < {entry.elements[0] for entry in found}
            page.entries = [entry for entry in found if entry.text not in self._strays] if is_fuller else page.entries
        else:
            # On a later page whose list is empty, recognition finds the news or a menu instead.
            is_alike = shows_companies(found) or (are_companies and not self._learnt.entry)
            page.entries = found if not self._knows_list or is_alike else []
            page.is_doubtful = bool(page.entries) and not are_companies and not self.wrapper.entry_url
        page.stale += ["entry"] if self.wrapper.entry and page.entries else []

    def _entry_holders(self, page: ListPage) -> set[Element] | None:
        """Returns the links to detail pages and their ancestors, or None if the wrapper has no `entry_url`."""
        if not self.wrapper.entry_url:
            return None
        links = [link for link in page.document.root.iter("a") if self._is_detail_url(page.document, link.get("href"))]
        return {element for link in links for element in [link, *link.iterancestors()]}

    def _entries(self, page: ListPage, cards: list[EntryElements]) -> list[Entry]:
        """Reads the cards into entries, applies the wrapper's `[card]` selectors and drops false entries."""
        entries = read_cards(page.document, cards)
        for entry in entries:
            for name, selectors in self.wrapper.card.items():
                entry.selected[name] = select_values(page.document, entry.elements, name, selectors)
        matched = {name for entry in entries for name, values in entry.selected.items() if values}
        for name in ("name", "link"):
            is_missed = name in self.wrapper.card and name not in matched and name not in page.stale
            page.stale += [name] if is_missed and any(getattr(entry, name) for entry in entries) else []
        for entry in entries:
            entry.name = next(iter(entry.selected.get("name", ())), entry.name)
            if "link" in matched:
                entry.link = link_url(page.document, next(iter(entry.selected["link"]), None))
        entries = without_strays(page.document, entries, page.pagination.controls)
        return [
            entry for entry in entries if not self.wrapper.entry_url or self._is_detail_url(page.document, entry.link)
        ]

    def _is_detail_url(self, document: Document, href: str | None) -> bool:
        """Whether a link leads to a detail page of this directory, by the wrapper's `entry_url`."""
        url = link_url(document, href)
        if not url or not self.wrapper.entry_number(url):
            return False
        return is_own_url(document, url) or site_host(url) == self.wrapper.directory

    def _read_websites(self, page: ListPage) -> None:
        """Sets each entry's website, by the wrapper's selector or else by recognition."""
        for entry in page.entries:
            self.boilerplate.learn(entry.name, entry.elements)
        shared = self.boilerplate.contacts()
        is_selected = any(entry.selected.get("website") for entry in page.entries)
        if is_selected:
            for entry in page.entries:
                urls = (listed_website(page.document, value) for value in entry.selected["website"])
                entry.website = next(filter(None, urls), None)
        else:
            # If the wrapper has a selector for the website, only a link that is shown as one may replace it.
            find_websites(page.document, page.entries, shared, only_shown="website" in self.wrapper.card)
        has_sites = any(entry.website and not is_social(entry.website) for entry in page.entries)
        if "website" in self.wrapper.card and not is_selected and has_sites:
            page.stale.append("website")


def _selected_cards(document: Document, wrapper: Wrapper) -> list[EntryElements]:
    """Returns the cards that the wrapper's `entry` and `span` select."""
    heads = select_elements(document.root, wrapper.entry) if wrapper.entry else []
    return spans_from(heads, wrapper.span) if wrapper.span > 1 else [[head] for head in heads]
