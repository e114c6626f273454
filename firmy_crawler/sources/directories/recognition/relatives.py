"""Adds to a list the entries that are built a little differently: with another class, or in another row or tier.

A box is an element with its measurements, and `boxes` has one for each visible element. A card is the box of one entry.
A box's prominence is 1 unless it is marked up as navigation, a side column or a widget.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from ....extraction.reading.document import Element
from ..elements import bare_host, mean, sample, url_folder
from .landmarks import Landmarks
from .outline import WHOLE_PAGE, Box

LONGEST_GAP = 400  # characters of other text between two parts of one list
# The Jaccard similarity of tags that makes an element one more card, beside the known cards and elsewhere.
SIBLING_SIMILARITY, DISTANT_SIMILARITY = 0.55, 0.6


def with_similar_cards(found: list[Box], boxes: dict[Element, Box], landmarks: Landmarks) -> list[Box]:
    """Returns the found cards and the similar ones near them, in document order."""
    cards = _Cards(found, boxes)
    cards.add_siblings()
    topic, is_under_title = landmarks.topic_at(found[0].start), landmarks.is_under_title(found[0].start)
    similar = [
        box
        for box in cards.outside(found[0].tag)
        if cards.resembles(box) and landmarks.is_under_title(box.start) == is_under_title
    ]
    # The nearest box comes first, because each added card brings the next one within reach.
    for box in sorted(similar, key=lambda box: (cards.distance(box), -box.length)):
        if cards.distance(box) < LONGEST_GAP and landmarks.topic_at(box.start) in (topic, "", "companies"):
            cards.add(box)
    cards.add_siblings()
    # Each tier of sponsors tends to have its own markup, so there any link to another site is an entry.
    if "sponsors" in (topic, landmarks.topic):
        for link in [box for box in cards.outside("a") if _is_logo_or_lone_link(box, boxes)]:
            if landmarks.topic_at(link.start) == "sponsors":
                cards.add(cards.card_around(link))
    return sorted(cards.members, key=lambda box: box.order)


def with_other_headings(heads: list[Box], boxes: dict[Element, Box]) -> list[Box]:
    """Returns the headings that begin entries (`heads`), together with their nearby siblings of the same level.

    Those may have been missed because an editor gives some headings a class and others none.
    """
    parents = {head.parent: None for head in heads}
    siblings = (box for parent in parents if parent is not None for box in boxes[parent].children)
    start, end = heads[0].start - LONGEST_GAP, heads[-1].start + 2 * LONGEST_GAP
    return [box for box in siblings if box.tag == heads[0].tag and box.length and start < box.start < end]


class _Cards:
    """The cards of a list while more are added. Candidates are compared with the cards that were found first."""

    def __init__(self, found: list[Box], boxes: dict[Element, Box]) -> None:
        self.members = list(found)
        self._boxes = boxes
        self._elements = {box.element for box in found}
        self._ancestors: set[Element] = set()
        for box in found:
            self._ancestors.update(self._new_ancestors(box))
        self._start, self._end = found[0].start, found[-1].end
        some = sample(found)
        self._model = some[0]
        # A lone odd element among the cards, such as a note, is no pattern to compare others with.
        tag_sets = Counter(map(_tags_in, some))
        self._tag_sets = {tags for tags, cards in tag_sets.items() if cards > 1} or set(tag_sets)
        self._parent_tags = {box.parent.tag for box in found if box.parent is not None}
        self._least_depth = min(map(_depth, some))
        self._most_links = max(map(_link_count, some))
        self._have_contacts = mean([box.has_contacts for box in some]) >= 0.5
        folder, in_folder = Counter(url_folder(box.href or "") for box in some).most_common(1)[0]
        self._folder = folder if in_folder > len(some) / 2 else ""
        self._prominence = min(map(self._lowest_prominence, some))

    def add(self, box: Box) -> None:
        """Makes the box a card, unless it overlaps one."""
        if self._is_free(box):
            self.members.append(box)
            self._elements.add(box.element)
            self._ancestors.update(self._new_ancestors(box))
            self._start, self._end = min(self._start, box.start), max(self._end, box.end)

    def add_siblings(self) -> None:
        """Adds the cards' siblings that are built like them."""
        for parent in {box.parent for box in self.members if box.parent is not None}:
            for box in self._boxes[parent].children:
                if box.element not in self._elements and self._is_sibling_card(box):
                    self.add(box)

    def distance(self, box: Box) -> int:
        """Returns the length of the text between the box and the stretch of the page that the cards cover."""
        return max(0, self._start - box.end, box.start - self._end)

    def outside(self, tag: str) -> Iterator[Box]:
        """Yields the boxes with this tag that overlap no card, except in places less prominent than the cards'."""
        stack = [self._boxes[element] for element in self._ancestors if element.getparent() is None]
        while stack:
            for box in stack.pop().children:
                if box.element in self._ancestors:
                    stack.append(box)
                elif box.length and box.element not in self._elements and box.prominence >= self._prominence:
                    stack.append(box)
                    if box.tag == tag:
                        yield box

    def resembles(self, box: Box) -> bool:
        """Whether a box elsewhere on the page is built like the cards, and has their class, contacts or links."""
        has_their_class = box.pieces > 1 and _class_of(box, self._boxes) == _class_of(self._model, self._boxes) != ()
        has_their_links = self._folder != "" and self._folder == url_folder(box.href or "")
        return (
            (has_their_class or has_their_links or (self._have_contacts and box.has_contacts))
            and box.parent is not None
            and box.parent.tag in self._parent_tags
            and _depth(box) >= self._least_depth - 1
            and _link_count(box) <= self._most_links
            and self._similarity(box) >= DISTANT_SIMILARITY
        )

    def card_around(self, link: Box) -> Box:
        """Returns the largest box around the link that links to only one host and overlaps no card."""
        card = link
        while card.parent is not None and self._is_free(parent := self._boxes[card.parent]):
            if len({bare_host(other.get("href", "")) for other in parent.element.iter("a")} - {""}) > 1:
                break
            card = parent
        return card

    def _is_free(self, box: Box) -> bool:
        """Whether the box is not a card, not inside one and not around one."""
        is_known = box.element in self._elements or box.element in self._ancestors
        return not is_known and self._elements.isdisjoint(self._new_ancestors(box))

    def _is_sibling_card(self, box: Box) -> bool:
        """Whether a sibling of the cards is one more card."""
        model = self._model
        if box.tag == "tr":
            return len(box.children) == len(model.children) > 0 and box.children[-1].tag == "td"
        if box.tag == "li":
            return True
        if model.is_logo:
            return box.is_logo or not box.length
        # Beside cards with contacts, a box with another class and no link or contact is an introduction or a note.
        if self._have_contacts and not box.href and not box.has_contacts and not set(model.classes) & set(box.classes):
            return False
        return self._similarity(box) >= SIBLING_SIMILARITY

    def _similarity(self, box: Box) -> float:
        """Returns the highest Jaccard similarity between the box's tags and a card's."""
        own = _tags_in(box)
        return max(len(own & tags) / len(own | tags) for tags in self._tag_sets)

    def _new_ancestors(self, box: Box) -> list[Element]:
        """Returns the box's ancestors, nearest first, stopping before the first that already holds a card."""
        return list(takewhile(lambda parent: parent not in self._ancestors, box.element.iterancestors()))

    def _lowest_prominence(self, box: Box) -> float:
        """Returns the lowest prominence of the box and its ancestors, except those that wrap the whole page."""
        path = [self._boxes[element] for element in [box.element, *box.element.iterancestors()]]
        return min((step.prominence for step in path if step.length < WHOLE_PAGE * path[-1].length), default=1)


def _is_logo_or_lone_link(link: Box, boxes: dict[Element, Box]) -> bool:
    """Whether the link leads to another site and is a logo or, as minor sponsors are, alone in its parent."""
    is_alone = link.parent is not None and boxes[link.parent].length <= link.length + 2
    return link.has_contacts and "//" in (link.href or "") and (link.is_logo or is_alone)


def _class_of(box: Box, boxes: dict[Element, Box]) -> tuple[str, ...]:
    """Returns the box's classes or, if it has none, its parent's classes with " >" appended to each."""
    return box.classes or tuple(f"{name} >" for name in (() if box.parent is None else boxes[box.parent].classes))


def _depth(box: Box) -> int:
    return sum(1 for _ in box.element.iterancestors())


def _tags_in(box: Box) -> frozenset[object]:
    return frozenset(element.tag for element in box.element.iter())


def _link_count(box: Box) -> int:
    return sum(1 for _ in box.element.iter("a"))
