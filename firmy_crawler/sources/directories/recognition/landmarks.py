"""Locates a list relative to the page's pager, title and headings, which hint at whether it is the main list.

A box is an element with its position in the page's text. A heading's topic is what its words say that the list below it
holds: "companies", "sponsors", "other" (such as news), or "" if they do not say.
"""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

from ....extraction.reading.document import Document, Element
from ....text import fold, squeeze
from ..elements import HEADINGS, class_and_id, pattern
from .outline import Box

Topic = Literal["sponsors", "companies", "other", ""]
TOPICS: tuple[Topic, ...] = ("other", "sponsors", "companies")
COMPANY_TOPICS = ("sponsors", "companies")
# Each of these multiplies the score of a list that stands in such a place.
ABOVE_PAGER, BELOW_PAGER, UNDER_TITLE, ANNOUNCED = 2.5, 1.5, 1.6, 1.4
# A pager belongs to a list if at most this many characters of text lie between them.
PAGER_INSIDE, PAGER_AFTER, PAGER_BEFORE = 100, 200, 120
LONGEST_HEADING, DECORATION, SECTION_MARGIN = 80, 2, 20  # characters
HEADINGS_ABOVE = 4  # that are asked for the topic of a position
TITLE_CANDIDATES = 40  # The title is one of the first headings.


@dataclass(slots=True)
class Place:
    """Where a list stands on its page."""

    by_pager: float  # ABOVE_PAGER, BELOW_PAGER or 1
    is_under_title: bool
    is_announced: bool  # a heading says that these are companies
    is_off_topic: bool  # a heading says that this is news, links or the like

    @property
    def weight(self) -> float:
        """The factor by which this place multiplies a list's score."""
        return self.by_pager * (UNDER_TITLE if self.is_under_title else 1) * (ANNOUNCED if self.is_announced else 1)

    @property
    def is_paged(self) -> bool:
        """Whether a pager stands just above or below the list."""
        return self.by_pager > 1


class Landmarks:
    """The pager, title and headings of a page. A position is the number of characters of text before it."""

    def __init__(self, document: Document, boxes: dict[Element, Box], pager: list[Element]) -> None:
        """`boxes` has the box of each visible element, and `pager` holds the page's paging controls."""
        self._boxes = boxes
        self._controls = [
            next(boxes[element] for element in [control, *control.iterancestors()] if element in boxes).start
            for control in pager[:2] + pager[-2:]
        ]
        self._headings = [box for tag in document.root.iter(*HEADINGS) if (box := boxes.get(tag)) and box.length]
        self._starts = [box.start for box in self._headings]
        self._topics: dict[Box, Topic] = {}
        self.title = self._find_title(fold(document.title))
        self._title_section = range(self.title.start, self._section_of(self.title).end) if self.title else range(0)
        self.topic = self._topic(self.title) if self.title else _topic_of(document.title)

    def place(self, first: Box, last: Box) -> Place:
        """Returns the place of the list that runs from the first box to the last."""
        start, end = first.start, last.end
        is_above = any(-PAGER_INSIDE < control - end < PAGER_AFTER for control in self._controls)
        is_below = any(0 <= start - control < PAGER_BEFORE for control in self._controls)
        is_under_title = self.is_under_title(start)
        topic = self.topic_at(start)
        is_announced = topic in COMPANY_TOPICS or (self.topic in COMPANY_TOPICS and (is_under_title or not self.title))
        by_pager = ABOVE_PAGER if is_above else BELOW_PAGER if is_below else 1
        return Place(by_pager, is_under_title, is_announced, topic == "other" and not is_above)

    def is_under_title(self, position: int) -> bool:
        """Whether the position lies in the section that the page's title begins."""
        return position in self._title_section

    def topic_at(self, position: int) -> Topic:
        """Returns the topic of the nearest heading above the position or, if it has none, of a higher-level one."""
        index = bisect_right(self._starts, position - 1)
        level = "h7"
        for heading in reversed(self._headings[max(0, index - HEADINGS_ABOVE) : index]):
            if heading.tag < level:
                level = heading.tag
                if topic := self._topic(heading):
                    return topic if position < self._section_of(heading).end + SECTION_MARGIN else ""
        return ""

    def _topic(self, heading: Box) -> Topic:
        """Returns the heading's topic, and caches it. A long heading has none."""
        if heading not in self._topics:
            self._topics[heading] = _topic_of(_text(heading)) if heading.length < LONGEST_HEADING else ""
        return self._topics[heading]

    def _find_title(self, page_title: str) -> Box | None:
        """Returns the heading whose text is in `page_title`, or else the first `h1` that is not the site's logo.

        `page_title` is the text of the `title` element, in lower case without diacritics.
        """
        headings = [
            box for box in self._headings[:TITLE_CANDIDATES] if box.tag <= "h2" and not _links_to_home_page(box)
        ]
        first = [box for box in headings if box.tag == "h1"]
        repeated = (box for box in first + headings if box.length > 3 and fold(_text(box)) in page_title)
        return next(repeated, first[0] if first else None)

    def _section_of(self, heading: Box) -> Box:
        """Returns a heading's section: its nearest ancestor that holds more than the heading and its decoration."""
        box = heading
        while box.parent is not None and (
            box.length <= heading.length + DECORATION
            or pattern("markup", "title_box").search(f"{box.tag} {class_and_id(box.element)}")
        ):
            box = self._boxes[box.parent]
        return box


def _topic_of(text: str) -> Topic:
    """Returns what a heading's words say about the list below it."""
    folded = fold(text)
    return next((topic for topic in TOPICS if pattern("headings", topic).search(folded)), "")


def _text(heading: Box) -> str:
    return squeeze(" ".join(heading.element.itertext()))


def _links_to_home_page(heading: Box) -> bool:
    return heading.href is not None and pattern("markup", "home").search(heading.href) is not None
