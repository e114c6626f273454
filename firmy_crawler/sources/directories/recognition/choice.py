"""Scores the repeated structures of a page, and offers them in order of how much they look like a list of companies.

A box is an element with totals of its text, links and contacts. An entry, or card, is one box or a run of siblings. A
group is boxes with the same path of tags and classes. Its prominence is 1 in the main content and less elsewhere.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from lxml.builder import E

from ....extraction.candidates.names.legal import legal_form
from ....extraction.reading.document import Document, Element
from ....text import fold, squeeze
from ..elements import HEADINGS, EntryElements, is_detail, mean, pattern, sample
from .landmarks import Landmarks, Place
from .lines import entries_in_lines
from .outline import Box, EntryBoxes, jaccard, outline, shape
from .relatives import with_other_headings, with_similar_cards
from .repeats import candidate_lists, repeated_groups, spans_from

LEAST_SCORE = 1.0  # A structure with a lower score is no list.
LONGEST_ENTRY = 600  # Characters beyond this add nothing to an entry's score.
LONG_LIST, LONG_LIST_POWER = 30, 0.7  # Entries beyond this number add less and less to a list's score.
WEIGHT_BY_PIECES = (0.1, 0.2, 0.6, 0.9, 1)  # An entry with one text is more often a menu item than a company.
CONTACT_BONUS, TITLE_BONUS = 1.5, 0.5  # for a list whose every entry has a contact, or exactly one heading
REGULARITY_POWER = 1.5
UNLINKED = 0.25  # the weight of a list whose entries have no links and no contacts
COMPOUND_PENALTY = 0.6  # for entries that have several headings or hold a list
NESTED_PENALTY, LEAST_NESTED_WEIGHT = 1.5, 0.2  # a further one for entries that hold a list
NO_SIGN_OF_COMPANIES = 0.2  # the weight of a list with no contacts, no pager and no heading such as "Members"
PLAIN_LINES = 0.5  # the weight of a list of plain lines, so that elements win where both give the same entries
MOST_SECTIONS, LEAST_CARDS_IN_SECTION = 8, 3
FEW_SECTIONS = 3  # So few linked titles, each over a list, are more often categories than companies.
FILLS_PAGE = 0.4  # the share of the page's text that makes a list its main content
SOME, MOST, NEARLY_ALL = 0.3, 0.7, 0.85  # shares of a list's entries
LINE_TAGS = frozenset({"p", "a", "b", "strong", "span", "font", "br"})


@dataclass(slots=True)
class FoundList:
    """A candidate for the page's list, with what its surroundings say about it."""

    entries: list[EntryElements]
    is_announced: bool  # a heading, or the entries' links, say that these are companies
    is_paged: bool
    has_contacts: bool
    holder: Element  # the smallest element around the entries
    may_be_lines: bool = False  # the holder's lines of text may separate the entries better than its elements do


def likely_lists(document: Document, pager: list[Element], among: set[Element] | None) -> Iterator[FoundList]:
    """Yields the page's lists, best first. `pager` holds its paging controls.

    If `among` is given, only lists that include one of its elements count.
    """
    boxes = outline(document, document.root)
    page = _Page(document, boxes, Landmarks(document, boxes, pager))
    scored = [
        (score, found)
        for group, prominence in repeated_groups(boxes[document.root])
        if among is None or any(box.element in among for box in group)
        for score, found in page.scored_lists(group, prominence)
        if score > LEAST_SCORE
    ]
    for _, found in sorted(scored, key=lambda pair: -pair[0]):
        yield found if isinstance(found, FoundList) else page.complete_list(found)


@dataclass(slots=True)
class _Page:
    """A measured page, on which lists are scored and completed."""

    document: Document
    boxes: dict[Element, Box]
    landmarks: Landmarks

    def scored_lists(self, group: list[Box], prominence: float) -> Iterator[tuple[float, list[EntryBoxes] | FoundList]]:
        """Yields each way to cut the group into entries, with its score."""
        if group[0].tag != "br":
            for entries in candidate_lists(group, self.boxes):
                if len(entries) > 1:
                    place = self.landmarks.place(entries[0][0], entries[-1][-1])
                    if weight := self._weight_of_place(entries, place, prominence):
                        yield prominence * weight * _score(entries), entries
            return
        holder, place = self.boxes[self._holder(group)], self.landmarks.place(group[0], group[-1])
        if holder.has_contacts and (lines := entries_in_lines(self.document, holder.element)):
            root = E.div(*lines)
            score = _score([[box] for box in outline(self.document, root)[root].children])
            found = FoundList([[line] for line in lines], place.is_announced, place.is_paged, True, holder.element)
            yield PLAIN_LINES * prominence * score, found

    def complete_list(self, entries: list[EntryBoxes]) -> FoundList:
        """Returns the list with each entry widened to its whole card, and with similar entries nearby added."""
        place = self.landmarks.place(entries[0][0], entries[-1][-1])
        is_announced = place.is_announced or _links_to_companies(entries)
        while cards := _cards_in_sections(entries, self.boxes):
            entries = [[card] for card in cards]
        # An entry that is alone in its parent is widened to the parent, which often holds the card's buttons.
        while len(parents := {entry[0].parent: None for entry in entries}) == len(entries) > 2:
            entries = [[self.boxes[parent]] for parent in parents if parent is not None]
        heads = [entry[0] for entry in entries]
        are_linked_cards = mean([head.tag == "a" and head.pieces > 1 for head in heads]) >= 0.5
        share_parents = len(parents) <= max(1, len(entries) / LEAST_CARDS_IN_SECTION)
        may_be_lines = heads[0].tag in LINE_TAGS and share_parents and not are_linked_cards
        # A few entries with contacts on many lines may be columns or sections of plain lines.
        may_be_lines |= len(entries) <= MOST_SECTIONS and all(map(_has_many_lines, entries))
        if all(len(entry) == 1 for entry in entries):
            elements = [[box.element] for box in with_similar_cards(heads, self.boxes, self.landmarks)]
        elif heads[0].tag in HEADINGS:
            elements = spans_from([head.element for head in with_other_headings(heads, self.boxes)])
        else:
            elements = [[box.element for box in entry] for entry in entries]
        has_contacts = _have_contacts(sample(entries))
        return FoundList(elements, is_announced, place.is_paged, has_contacts, self._holder(heads), may_be_lines)

    def _holder(self, boxes: list[Box]) -> Element:
        """Returns the nearest common ancestor of the first box and the last that is not one of LINE_TAGS."""
        around_last = set(boxes[-1].element.iterancestors())
        shared = (element for element in boxes[0].element.iterancestors() if element in around_last)
        return next((element for element in shared if element.tag not in LINE_TAGS), self.document.root)

    def _weight_of_place(self, entries: list[EntryBoxes], place: Place, prominence: float) -> float:
        """Returns the factor that a list's position gives its score. It is 0 for a widget or a news box."""
        some = sample(entries)
        has_contacts = _have_contacts(some)
        if place.is_off_topic and not place.is_under_title and not has_contacts:
            return 0
        if has_contacts or place.is_paged or _links_to_companies(some):
            return place.weight
        fills_page = entries[-1][-1].end - entries[0][0].start > FILLS_PAGE * self.boxes[self.document.root].length
        if prominence < 1 and not fills_page:
            return 0
        if place.is_announced:
            return place.weight
        return NO_SIGN_OF_COMPANIES * place.weight if place.is_under_title or fills_page else 0


def _score(entries: list[EntryBoxes]) -> float:
    """Scores a list by its entries' number, content and regularity, wherever on the page it stands."""
    some = sample(entries)
    regularity = mean([jaccard(*pair) for pair in pairwise(map(shape, some))])
    with_own_link = len({_first_link(entry) for entry in some} - {""}) / len(some)
    with_contacts = mean([any(box.has_contacts for box in entry) for entry in some])
    headings = [sum(box.headings for box in entry) + (entry[0].tag == "dt") for entry in some]
    # An entry that holds several entries is a row of a grid, or a section of the list.
    holds_list = list(map(_holds_list, some))
    compound = mean([number > 2 or is_list for number, is_list in zip(headings, holds_list, strict=True)])
    factors = (
        mean([_content_weight(entry) for entry in some]),
        _length_weight(len(entries)),
        regularity**REGULARITY_POWER,
        UNLINKED + (1 - UNLINKED) * max(with_own_link, with_contacts),
        1 + CONTACT_BONUS * with_contacts,
        1 + TITLE_BONUS * headings.count(1) / len(some),
        1 - COMPOUND_PENALTY * compound,
        max(LEAST_NESTED_WEIGHT, 1 - NESTED_PENALTY * mean(holds_list)),
    )
    return math.prod(factors)


def _length_weight(entries: int) -> float:
    """Returns the factor for a list's number of entries. Two entries count as one, because pairs are common."""
    return 1 if entries == 2 else min(entries, LONG_LIST * math.pow(entries / LONG_LIST, LONG_LIST_POWER))


def _content_weight(entry: EntryBoxes) -> float:
    """Returns a weight that grows slowly with the entry's text, so many short entries outweigh a few long ones."""
    length, pieces = entry[0].length, entry[0].pieces
    if len(entry) > 1:
        length = sum(box.length + box.tail for box in entry)
        pieces = sum(box.pieces + (box.tail > 1) for box in entry)
    return math.sqrt(min(length, LONGEST_ENTRY)) * WEIGHT_BY_PIECES[min(pieces, len(WEIGHT_BY_PIECES) - 1)]


def _holds_list(entry: EntryBoxes) -> bool:
    """Whether the entry consists mostly of linked parts that are built alike."""
    boxes = entry
    while len(boxes := [box for box in boxes if box.length]) == 1 or _is_heading_over_list(boxes):
        boxes = boxes[-1].children
    # A row's cells are parts of one entry, unless the table is only a grid of logos.
    links = [box for box in boxes if box.href and (box.tag != "td" or box.is_logo)]
    if len(links) < 2:
        return False
    (_, is_card), alike = Counter((box.shape, box.pieces > 1) for box in links).most_common(1)[0]
    return alike >= (max(2, MOST * len(boxes)) if is_card else max(3, NEARLY_ALL * len(boxes)))


def _is_heading_over_list(boxes: list[Box]) -> bool:
    """Whether there are exactly two boxes and the first is or holds a heading."""
    return len(boxes) == 2 and boxes[0].headings > 0


def _cards_in_sections(sections: list[EntryBoxes], boxes: dict[Element, Box]) -> list[Box]:
    """Returns the cards inside the supposed entries if those are really sections of the list, and otherwise [].

    A company's card may hold a list too, of its products or its people. That card differs from a section in having a
    link, a contact or a legal form of its own, outside the inner list.
    """
    if len(sections) > MOST_SECTIONS:
        return []
    has_few_sections = len(sections) <= FEW_SECTIONS
    level = [box for section in sections for box in section]
    if sections[-1][0].tag in HEADINGS:  # The last run was trimmed to the others' length, but a section may be longer.
        following = takewhile(lambda element: element.tag != sections[-1][0].tag, level[-1].element.itersiblings())
        level += [boxes[element] for element in following if element in boxes]
    while level:
        by_kind = defaultdict(list)
        for box in level:
            if box.length and box.tag not in ("td", "dd"):  # A row's cells are parts of one entry.
                by_kind[box.tag, box.classes[:1]].append(box)
        cards = max(by_kind.values(), key=len, default=[])
        if len(cards) >= LEAST_CARDS_IN_SECTION * len(sections) and _are_cards(cards):
            taken = set(cards)
            may_be_categories = has_few_sections and all(card.pieces > 1 for card in cards)
            return [] if any(_names_company(box, may_be_categories) for box in level if box not in taken) else cards
        if any(_names_company(box, has_few_sections) for box in level if box.pieces == 1):
            return []
        level = [child for box in level for child in box.children]
    return []


def _are_cards(boxes: list[Box]) -> bool:
    """Whether the boxes are built alike, are more than plain text, and begin with a name."""
    some = sample(boxes)
    openings = [next(filter(None, map(squeeze, box.element.itertext())), "") for box in some]
    are_named = mean([not text or not is_detail(text) for text in openings]) > NEARLY_ALL
    have_markup = all(box.classes or box.href or box.pieces > 1 for box in some)
    are_alike = mean([jaccard(one.shape, other.shape) for one, other in pairwise(some)]) > MOST
    return are_named and have_markup and are_alike


def _names_company(box: Box, ignore_own_links: bool) -> bool:
    """Whether the box has a contact, a legal form or a link.

    With `ignore_own_links`, a link within the directory does not count, since it may be a category's.
    """
    has_link = box.href and not ignore_own_links
    return bool(has_link or box.has_contacts or legal_form(squeeze("".join(box.element.itertext())))[1])


def _has_many_lines(entry: EntryBoxes) -> bool:
    """Whether the entry has contacts and several line breaks, as a column of plain lines does."""
    return any(box.has_contacts for box in entry) and sum(len(box.element.findall(".//br")) for box in entry) > 2


def _first_link(entry: EntryBoxes) -> str:
    return next((box.href for box in entry if box.href), "")


def _have_contacts(entries: list[EntryBoxes]) -> bool:
    """Whether at least the share SOME of the entries have a contact or a link to another site."""
    return mean([any(box.has_contacts for box in entry) for entry in entries]) >= SOME


def _links_to_companies(entries: list[EntryBoxes]) -> bool:
    """Whether most entries link to an address such as `/firma/12`."""
    company_page = pattern("markup", "company_page")
    return mean([bool(company_page.search(fold(_first_link(entry)))) for entry in sample(entries)]) > MOST
