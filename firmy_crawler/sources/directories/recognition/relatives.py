"""Adds to a list the entries that are built a little differently: with another class, in another row or tier."""

from collections import Counter
from collections.abc import Iterator

from ....extraction.reading.document import Element
from ..elements import HEADINGS, bare_host, url_folder
from .list_scores import mean, sample
from .outline import WHOLE_PAGE, Box
from .places import Landmarks

NEAR = 400  # characters of other text that may part two pieces of one list
LONGEST_LOGO_CARD = 900


def with_relatives(found: list[Box], boxes: dict[Element, Box], landmarks: Landmarks) -> list[Box]:
    family = _Family(found, boxes)
    family.adopt_siblings()
    topic = landmarks.topic_at(found[0].start)
    is_under_title = landmarks.is_under_title(found[0].start)
    strangers = [
        box
        for box in family.outsiders(found[0].tag)
        if family.resembles(box) and landmarks.is_under_title(box.start) == is_under_title
    ]
    # Outwards from the list, so that each one adopted brings the next within reach.
    for box in sorted(strangers, key=lambda box: (family.distance(box), -box.length)):
        own_topic = landmarks.topic_at(box.start)
        if family.distance(box) < NEAR and (own_topic in (topic, "", "companies") or own_topic == landmarks.topic):
            family.adopt(box)
    family.adopt_siblings()
    if "sponsors" in (topic, landmarks.topic) or mean([box.is_logo for box in found]) > 0.5:
        for logo in [box for box in family.outsiders("a") if _stands_for_a_site(box, boxes)]:
            if _is_among_sponsors(logo, found[0], landmarks) and family.is_free(logo):
                family.adopt(_card_around(logo, family, landmarks))
    return sorted(family.members, key=lambda box: box.order)


def with_other_heads(heads: list[Box], boxes: dict[Element, Box]) -> list[Box]:
    """For entries that run on from a heading. An editor gives some headings a class, and others none."""
    known, found = set(heads), []
    for parent in {head.parent: None for head in heads if head.parent is not None}:
        children = boxes[parent].children
        for box, following in zip(children, [*children[1:], None], strict=True):
            is_head = box.tag == heads[0].tag and box.length and following and following.tag not in HEADINGS
            if box in known or (is_head and heads[0].start - NEAR < box.start < heads[-1].start + 2 * NEAR):
                found.append(box)
    return found


class _Family:
    def __init__(self, found: list[Box], boxes: dict[Element, Box]) -> None:
        self.members = list(found)
        self.boxes = boxes
        self._elements = {box.element for box in found}
        self._above = {parent for element in self._elements for parent in _ancestors(element, set())}
        self._start, self._end = found[0].start, found[-1].start + found[-1].length
        self._some = some = sample(found, 12)
        self._tags = {_tags_in(box) for box in some}
        self._parent_tags = {box.parent.tag for box in found if box.parent is not None}
        self._depths = {_depth(box) for box in some}
        self._most_links = max(_link_count(box) for box in some)
        self._most_headings = max(box.headings for box in some)
        self._longest = max(box.length for box in some)
        self._has_contacts = mean([box.has_contacts for box in some]) >= 0.5
        folder, count = Counter(url_folder(box.href or "") for box in some).most_common(1)[0]
        self._folder = folder if count > len(some) / 2 else ""
        self._prominence = min(self._lowest_prominence(box) for box in some)

    def adopt(self, box: Box) -> None:
        if self.is_free(box):
            self.members.append(box)
            self._elements.add(box.element)
            self._above.update(_ancestors(box.element, self._above))
            self._start, self._end = min(self._start, box.start), max(self._end, box.start + box.length)

    def is_free(self, box: Box) -> bool:
        """Neither an entry, nor in one, nor around one."""
        if box.element in self._elements or box.element in self._above:
            return False
        return self._elements.isdisjoint(_ancestors(box.element, self._above))

    def distance(self, box: Box) -> int:
        return max(0, self._start - box.start - box.length, box.start - self._end)

    def adopt_siblings(self) -> None:
        for parent in {box.parent for box in self.members if box.parent is not None}:
            for box in self.boxes[parent].children:
                if box.element not in self._elements and box.pieces and self._is_sibling_entry(box):
                    self.adopt(box)

    def outsiders(self, tag: str) -> Iterator[Box]:
        """Elements outside the list, but not in a menu or a side column."""
        stack = [self.boxes[element] for element in self._above if element.getparent() is None]
        while stack:
            for box in stack.pop().children:
                if box.element in self._above:
                    stack.append(box)
                elif box.length and box.element not in self._elements and box.prominence >= self._prominence:
                    stack.append(box)
                    if box.tag == tag:
                        yield box

    def resembles(self, box: Box) -> bool:
        if not (self._has_contacts and box.has_contacts) and not (self._folder == url_folder(box.href or "") != ""):
            return False
        if box.parent is None or box.parent.tag not in self._parent_tags or _depth(box) < min(self._depths) - 1:
            return False
        is_one = box.headings <= self._most_headings and box.length < 3 * self._longest + 100
        return is_one and _link_count(box) <= self._most_links and self._likeness(box) >= 0.6

    def _is_sibling_entry(self, box: Box) -> bool:
        model = self._some[0]
        if box.headings > self._most_headings + 1 or _link_count(box) > 2 * self._most_links + 2:
            return False
        if box.tag == "tr":
            return model.tag == "tr" and len(box.children) == len(model.children) and box.children[-1].tag == "td"
        if box.tag == "li" or (model.classes and set(model.classes) <= set(box.classes)):
            return True
        if model.is_logo:
            return not box.headings and (box.is_logo or not box.length)
        return box.tag != "p" and box.prominence >= self._prominence and self._likeness(box) >= 0.55

    def _likeness(self, box: Box) -> float:
        own = _tags_in(box)
        return max(len(own & tags) / len(own | tags) for tags in self._tags)

    def _lowest_prominence(self, box: Box) -> float:
        lineage = [self.boxes[element] for element in [box.element, *box.element.iterancestors()]]
        return min((box.prominence for box in lineage if box.length < WHOLE_PAGE * lineage[-1].length), default=1)


def _stands_for_a_site(link: Box, boxes: dict[Element, Box]) -> bool:
    """A logo or, as the lowest tier often has it, a name that is alone in its block."""
    is_alone = link.parent is not None and boxes[link.parent].length <= link.length + 2
    return link.has_contacts and "//" in (link.href or "") and (link.is_logo or is_alone)


def _is_among_sponsors(logo: Box, first: Box, landmarks: Landmarks) -> bool:
    heading = landmarks.heading_at(logo.start)
    return (
        landmarks.topic_at(logo.start) == "sponsors"
        or (heading is not None and heading is landmarks.heading_at(first.start))
        or (landmarks.topic == "sponsors" and landmarks.is_under_title(logo.start))
    )


def _card_around(logo: Box, family: _Family, landmarks: Landmarks) -> Box:
    """The largest element that is about this logo alone. A tier's heading is not."""
    card = logo
    while card.parent is not None and family.is_free(parent := family.boxes[card.parent]):
        hosts = {
            bare_host(box.href or "")
            for link in parent.element.iter("a")
            if (box := family.boxes.get(link)) and box.has_contacts
        } - {""}
        has_tier = (
            parent.headings > card.headings and landmarks.topic_at(parent.start + parent.length - 1) == "sponsors"
        )
        if len(hosts) > 1 or has_tier or parent.length > LONGEST_LOGO_CARD:
            break
        card = parent
    return card


def _ancestors(element: Element, known: set[Element]) -> Iterator[Element]:
    for parent in element.iterancestors():
        if parent in known:
            return
        yield parent


def _depth(box: Box) -> int:
    return sum(1 for _ in box.element.iterancestors())


def _tags_in(box: Box) -> frozenset[object]:
    return frozenset(element.tag for element in box.element.iter())


def _link_count(box: Box) -> int:
    return sum(1 for _ in box.element.iter("a"))
