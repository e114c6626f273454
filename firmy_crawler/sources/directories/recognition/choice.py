"""Offers a page's lists, the likeliest to be its list of companies first."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from lxml.builder import E

from ....extraction.reading.document import Document, Element
from ....text import fold
from ..elements import HEADINGS, pattern
from .lines import entries_in_lines
from .list_scores import EntryBoxes, ceiling, holds_list, mean, sample, score
from .outline import SIDE_COLUMN, Box, outline
from .places import Landmarks, Place
from .relatives import with_other_heads, with_relatives
from .repeats import readings, repeated_groups
from .siblings import EntryElements, spans_from

LEAST_SCORE = 1.0
NO_SIGN_OF_COMPANIES = 0.2
BY_LINES = 0.5  # where elements give the same entries, they are preferred
MOST_FURNITURE = 5  # boxes that a footer or a side column has of its own
LINE_TAGS = frozenset({"p", "a", "b", "strong", "span", "font", "br"})


@dataclass(slots=True)
class FoundList:
    entries: list[EntryElements]
    is_announced: bool  # the page says that these are companies
    is_paged: bool
    has_contacts: bool
    holder: Element  # the smallest element around the entries
    may_be_lines: bool = False  # the lines of the holder may tell the entries apart better


def likely_lists(document: Document, pager: list[Element], among: set[Element] | None) -> Iterator[FoundList]:
    """`pager` holds the page's paging controls, which stand next to the list. `among` narrows the choice."""
    boxes = outline(document, document.root)
    landmarks = Landmarks(document, boxes, pager)
    page = _Page(document, boxes, landmarks)
    order = count()
    # A group waits under a quick bound on its score, and is scored only when that bound is the highest.
    queue: list[tuple[float, int, list[Box], float, list[EntryBoxes] | FoundList | None]] = [
        (-bound, next(order), group, prominence, None)
        for group, prominence, room in repeated_groups(boxes[document.root])
        if prominence > SIDE_COLUMN or len(group) > MOST_FURNITURE
        if among is None or any(box.element in among for box in group)
        if (bound := prominence * ceiling(group, room) * page.place(group).weight) > LEAST_SCORE
    ]
    heapq.heapify(queue)
    while queue:
        _, _, group, prominence, found = heapq.heappop(queue)
        if found is not None:
            yield found if isinstance(found, FoundList) else page.completed(found)
            continue
        for total, reading in page.scored(group, prominence):
            if total > LEAST_SCORE:
                heapq.heappush(queue, (-total, next(order), group, prominence, reading))


@dataclass(slots=True)
class _Page:
    document: Document
    boxes: dict[Element, Box]
    landmarks: Landmarks

    def place(self, boxes: list[Box]) -> Place:
        return self.landmarks.place(boxes[0].start, boxes[-1].start + boxes[-1].length)

    def scored(self, group: list[Box], prominence: float) -> Iterator[tuple[float, list[EntryBoxes] | FoundList]]:
        if group[0].tag == "br":
            yield from self._scored_lines(group, prominence)
            return
        for entries in readings(group, self.boxes):
            if len(entries) > 1 and not self._is_layout(entries):
                place = self.place([entries[0][0], entries[-1][-1]])
                if standing := self._standing(entries, place, prominence):
                    yield prominence * standing * score(entries), entries

    def completed(self, entries: list[EntryBoxes]) -> FoundList:
        place = self.place([entries[0][0], entries[-1][-1]])
        is_announced = place.is_announced or _links_to_companies(entries)
        while len(parents := {entry[0].parent: None for entry in entries}) == len(entries) > 2:
            # A card's buttons often stand beside its text.
            entries = [[self.boxes[parent]] for parent in parents if parent is not None]
        some = sample(entries, 8)
        is_in_lines = entries[0][0].tag in LINE_TAGS and len(parents) <= max(1, len(entries) / 3)
        is_in_lines &= mean([entry[0].is_logo or (entry[0].tag == "a" and entry[0].pieces > 1) for entry in some]) < 0.5
        holder, may_be_lines = self._holder(entries), is_in_lines or all(map(_holds_many_contacts, some[:2]))
        heads = [entry[0] for entry in entries]
        if all(len(entry) == 1 for entry in entries):
            cards = [[box.element] for box in with_relatives(heads, self.boxes, self.landmarks)]
        elif heads[0].tag in HEADINGS:
            cards = spans_from([head.element for head in with_other_heads(heads, self.boxes)])
        else:
            cards = [[box.element for box in entry] for entry in entries]
        return FoundList(cards, is_announced, place.by_pager > 1, _have_contacts(some), holder, may_be_lines)

    def _scored_lines(self, breaks: list[Box], prominence: float) -> Iterator[tuple[float, FoundList]]:
        holder = self.boxes[self._holder([[box] for box in breaks])]
        place = self.place(breaks)
        is_worth_reading = prominence > SIDE_COLUMN and (holder.has_contacts or place.is_announced)
        if is_worth_reading and (found := entries_in_lines(self.document, holder.element)):
            root = E.div(*found)
            entries = [[box] for box in outline(self.document, root)[root].children]
            total = BY_LINES * prominence * self._standing(entries, place, prominence) * score(entries)
            yield (
                total,
                FoundList(
                    [[element] for element in found],
                    place.is_announced,
                    place.by_pager > 1,
                    holder.has_contacts,
                    holder.element,
                ),
            )

    def _holder(self, entries: list[EntryBoxes]) -> Element:
        around_last = set(entries[-1][0].element.iterancestors())
        shared = (element for element in entries[0][0].element.iterancestors() if element in around_last)
        return next((element for element in shared if element.tag not in LINE_TAGS), self.document.root)

    def _is_layout(self, entries: list[EntryBoxes]) -> bool:
        """The few rows or columns of the page itself: one holds its title, or nearly all of its text."""
        if len(entries) > 6:
            return False
        if len({self.landmarks.is_under_title(entry[0].start) for entry in entries}) > 1 and len(entries) < 4:
            return True
        lengths = [sum(box.length for box in entry) for entry in entries]
        return max(lengths) > 0.5 * self.boxes[self.document.root].length and max(lengths) > 3 * min(lengths)

    def _standing(self, entries: list[EntryBoxes], place: Place, prominence: float) -> float:
        """How much a list counts for where it stands. Nothing, for what a page shows beside its subject."""
        some = sample(entries, 12)
        if prominence <= SIDE_COLUMN and not _outgrows_furniture(entries):
            return 0
        has_contacts = _have_contacts(some)
        if place.is_off_topic and not place.is_under_title and (not has_contacts or len(entries) < 8):
            return 0
        if has_contacts or place.by_pager > 1 or _links_to_companies(some):
            return place.weight
        length = entries[-1][-1].start + entries[-1][-1].length - entries[0][0].start
        is_rich = mean([sum(box.pieces for box in entry) for entry in some]) >= 2
        fills_page = length > 0.4 * self.boxes[self.document.root].length and len(entries) >= (5 if is_rich else 12)
        if prominence < 1 and not fills_page:
            return 0
        if place.is_announced and (self.landmarks.title or fills_page or (is_rich and len(entries) >= 12)):
            return place.weight
        return place.weight * NO_SIGN_OF_COMPANIES if place.is_under_title or fills_page else 0


def _have_contacts(entries: list[EntryBoxes]) -> bool:
    return mean([any(box.has_contacts for box in entry) for entry in entries]) >= 0.3


def _links_to_companies(entries: list[EntryBoxes]) -> bool:
    hrefs = [next((box.href for box in entry if box.href), "") for entry in sample(entries, 12)]
    return mean([pattern("markup", "company_page").search(fold(href)) is not None for href in hrefs]) > 0.7


def _holds_many_contacts(entry: EntryBoxes) -> bool:
    """As a column or a section of the list does."""
    return any(box.has_contacts for box in entry) and sum(len(box.element.findall(".//br")) for box in entry) > 2


def _outgrows_furniture(entries: list[EntryBoxes]) -> bool:
    """Whether this is too much for a menu, a footer or a side column, whatever the element around it is called."""
    some = sample(entries, 5)
    is_rich = all(sum(box.pieces for box in entry) > 2 and not holds_list(entry) for entry in some)
    return (
        len(entries) > MOST_FURNITURE
        and is_rich
        and (len(entries) > 10 or any(entry[0].has_contacts for entry in some))
    )
