"""Measures every visible element of a page, and finds the page's repeated structures.

A box is an element with totals of what is inside it. A group is boxes with the same path of tags and classes. A shape
is the set of tags and classes in a box, held as the bits of an integer. A topic is what the heading above a box
announces, such as "companies". A head is the first element of a list's entry.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise
from statistics import median_low
from zlib import crc32

from ...extraction.reading.document import Document, Element
from ...extraction.reading.walk import UNSEEN_TAGS
from ...text import fold, squeeze
from .elements import HEADINGS, Card, bare_host, mean, pattern, sample

UNMEASURED = UNSEEN_TAGS - {"head"} | {"noscript"}  # A page with no `body` tag may have its content in `head`.
NAVIGATION_TAGS = frozenset({"nav", "footer", "header", "menu", "dialog"})
TOPICS = ("other", "sponsors", "companies")  # The first that matches a heading counts.
WHOLE_PAGE = 0.7  # A class such as `has-sidebar` is ignored on an element with this share of the page's text.
LOGO_LENGTH, LONGEST_HEADING, CONTACT_REACH = 16, 80, 120  # characters
MOST_LAYOUT_BOXES, LEAST_LAYOUT_PIECES, LAYOUT_SIMILARITY = 8, 8, 0.4
MOST_TITLE_PIECES = 4  # A heading with an introduction in a box of their own still announces what follows the box.
LONGEST_SPAN = 30  # sibling elements in one entry
MAX_DEPTH = 200
TAG_BITS, CLASS_BITS = 251, 509  # A shape has a bit for each tag and, above those, for each tag with its first class.


@dataclass(slots=True, eq=False, repr=False)
class Box:
    element: Element
    tag: str
    classes: tuple[str, ...]
    is_aside: bool  # its tag, class or id marks a menu, a footer or a side column
    topic: str  # what the heading above announces: "companies", "sponsors", "other", "title" (the page's own) or ""
    start: int  # the number of characters of the page's text before it
    children: list["Box"]
    shape: int  # the set of tags and classes in it, as the bits of an integer
    length: int = 0  # of its text, where a logo counts as LOGO_LENGTH
    pieces: int = 0  # the number of texts and images
    headings: int = 0
    has_contacts: bool = False  # a link to another site counts as a contact
    href: str = ""  # of its first link
    parent: "Box | None" = None


def outline(document: Document) -> dict[Element, Box]:
    """Returns the box of each visible element of the page, in document order."""
    boxes: dict[Element, Box] = {}
    own_host, title, find_contact = bare_host(document.url), fold(document.title), pattern("contacts.any").search

    def measure(element: Element, tag: str, start: int, topic: str, depth: int) -> Box:
        """Adds boxes for the element and its descendants to `boxes`. `start` and `topic` are those of its box."""
        classes, is_aside, shape = _read_tag_and_classes(tag, element.get("class"), element.get("id"))
        box = boxes[element] = Box(element, tag, classes, is_aside, topic, start, [], shape)
        # Most of recognition's time is spent here, so the totals are kept in local variables.
        text = ((element.tail if tag == "br" else element.text) or "").strip()  # A `br` owns the text after it.
        length, pieces, headings, href = len(text), int(len(text) > 1), int(tag in HEADINGS), ""
        has_contacts: object = length > 1 and find_contact(text, 0, CONTACT_REACH)
        for node in element:
            if type(name := node.tag) is str and name not in UNMEASURED and depth < MAX_DEPTH:
                box.children.append(child := measure(node, name, start + length, topic, depth + 1))
                child.parent = box
                shape, length, pieces = shape | child.shape, length + child.length, pieces + child.pieces
                headings, href = headings + child.headings, href or child.href
                has_contacts = has_contacts or child.has_contacts
                if child.headings and child.pieces <= MOST_TITLE_PIECES and node.getnext() is not None:
                    topic = _topic_after(child, topic, title)
            if (text := node.tail or "") and (text := text.strip()) and name != "br":
                length, pieces = length + len(text), pieces + (len(text) > 1)
                has_contacts = has_contacts or find_contact(text, 0, CONTACT_REACH)
        box.shape, box.length, box.pieces = shape, length, pieces
        box.headings, box.href, box.has_contacts = headings, href, bool(has_contacts)
        if tag in ("a", "img"):
            _measure_link_or_image(box, own_host)
        return box

    # A page with no main heading takes its topic from its `title` element.
    headings = document.root.iter("h1", "h2")
    has_title = any(each.tag == "h1" or fold(squeeze("".join(each.itertext()))) in title for each in headings)
    measure(document.root, "html", 0, "" if has_title else _topic_of(title).replace("sponsors", "companies"), 0)
    return boxes


def _measure_link_or_image(box: Box, own_host: str) -> None:
    """Sets the box's link, and counts it as text if it is a logo. `own_host` is the host of the page."""
    if box.tag == "img":
        box.pieces, alt = 1, box.element.get("alt")
        is_logo = alt and pattern("markup.logo").search(f"{box.element.get('src')} {box.classes} {alt}")
        box.length = LOGO_LENGTH if is_logo else 0
    elif (href := box.element.get("href")) and not href.startswith(("#", "javascript")):
        leaves = href.startswith(("http", "//")) and own_host not in href and not pattern("hosts.not_own").search(href)
        box.href, box.has_contacts = href, box.has_contacts or leaves or href.startswith(("mailto:", "tel:"))
        is_picture = not box.length and not pattern("markup.file").search(href)
        if is_picture and (leaves or any(image.get("alt") for image in box.element.iter("img"))):
            box.length, box.pieces = LOGO_LENGTH, 1


@lru_cache(maxsize=4096)  # a page repeats its class names
def _read_tag_and_classes(tag: str, classes: str | None, identifier: str | None) -> tuple[tuple[str, ...], bool, int]:
    """Returns an element's classes, whether it is a menu, footer or side column, and its shape.

    The classes lose their digits, and variants such as `odd` are left out. `identifier` is the element's `id`.
    """
    words = f"{classes or ''} {identifier or ''}".lower().strip()
    is_marked = pattern("markup.navigation").search(words) or pattern("markup.side_column").search(words)
    is_aside = bool(is_marked) or tag == "aside" or tag in NAVIGATION_TAGS
    names = [n for n in re.sub(r"\d+", "", (classes or "").lower()).split() if not pattern("markup.variant").search(n)]
    shape = 1 << crc32(tag.encode()) % TAG_BITS | 1 << TAG_BITS + crc32(f"{tag}{names[:1]}".encode()) % CLASS_BITS
    return tuple(names), is_aside, shape


def _topic_after(box: Box, topic: str, page_title: str) -> str:
    """Returns the topic of what follows a box with a heading, given the `topic` before it."""
    heading = next(box.element.iter(*HEADINGS))
    text = fold(squeeze(" ".join(heading.itertext())))
    own = _topic_of(text) if len(text) < LONGEST_HEADING else ""
    if box.href and pattern("markup.home").search(
        box.href
    ):  # A heading that links to the home page is the site's name.
        return topic
    if box.pieces > 1 and "other" in (own, topic):  # This may be an article's card, or that of a company named "News".
        return topic
    is_title = heading.tag == "h1" or (text and text in page_title)
    return own or ("title" if is_title else box.parent.topic if topic == "other" and box.parent else topic)


def _topic_of(text: str) -> str:
    """Returns "other", "sponsors" or "companies" if a title's words announce such a list, and otherwise ""."""
    return next((topic for topic in TOPICS if pattern(f"headings.{topic}").search(text)), "")


def jaccard(one: int, other: int) -> float:
    """Returns the Jaccard similarity of two sets, each held as the bits of an integer."""
    return (one & other).bit_count() / (one | other).bit_count()


def content_groups(root: Box) -> Iterator[list[Box]]:
    """Yields the groups outside menus, footers and side columns. A group may span the rows of a grid."""
    stack = [[root]]
    while stack:
        by_tag = defaultdict(list)
        for parent in (parents := stack.pop()):
            for child in parent.children:
                if child.length:
                    by_tag[child.tag].append(child)
        for group in (group for boxes in by_tag.values() for group in _by_class(boxes)):
            for part in [[box] for box in group] if len(parents) == 1 and _is_page_layout(group) else [group]:
                is_aside = part[0].is_aside and part[-1].is_aside
                if not is_aside or sum(box.length for box in part) >= WHOLE_PAGE * root.length:
                    stack.append(part)
                    yield part


def _by_class(boxes: list[Box]) -> list[list[Box]]:
    """Divides the boxes by class. A box with several classes goes by the one that most boxes have."""
    if all(box.classes == boxes[0].classes for box in boxes):
        return [boxes]
    counts = Counter(name for box in boxes for name in box.classes)
    groups = defaultdict(list)
    for box in boxes:
        groups[max(box.classes, key=lambda name: (counts[name], name), default="")].append(box)
    return list(groups.values())


def _is_page_layout(group: list[Box]) -> bool:
    """Whether the boxes are a page's header, columns and footer, which share a tag but have own ids or structures."""
    if len(group) > MOST_LAYOUT_BOXES or max(box.pieces for box in group) < LEAST_LAYOUT_PIECES:
        return False
    have_own_ids = all(box.element.get("id", "").replace("-", "").isalpha() for box in group)
    similarity = mean([jaccard(one.shape, other.shape) for one, other in pairwise(group)])
    return similarity < LAYOUT_SIMILARITY * (1 + have_own_ids)


def spans_from(heads: list[Element], usual_length: int = LONGEST_SPAN) -> list[Card]:
    """Returns each head with the siblings that belong to it, such as a `dt` with its `dd` elements.

    `usual_length` limits an entry that cannot be compared with others.
    """
    spans, closed = _cut_at(heads)
    # What stands before the first head and the second, but is missing after the last, opens each entry, as a logo does.
    while closed and (kind := _kind(heads[0].getprevious())) == _kind(spans[0][-1]) and spans[0][-1] is not heads[0]:
        if [*map(_kind, spans[-1])].count(kind) >= [*map(_kind, spans[0])].count(kind) or kind[0] in ("br", "hr"):
            break
        heads = [
            before if (before := head.getprevious()) is not None and _kind(before) == kind else head for head in heads
        ]
        spans, closed = _cut_at(heads)
    if not closed:
        return [span[:usual_length] for span in spans]
    # What follows a section's last entry is often the directory's own note, with the directory's own contacts.
    tallies, whole = [Counter(map(_kind, span)) for span in sample(closed)], {span[0] for span in closed}
    usual = {kind: median_low(tally[kind] for tally in tallies if kind in tally) for tally in tallies for kind in tally}
    for span in (span for span in spans if span[0] not in whole):
        kinds = list(map(_kind, span))
        extra = (end for end in range(1, len(span)) if kinds[: end + 1].count(kinds[end]) > usual.get(kinds[end], 0))
        del span[next(extra, len(span)) :]
    return spans


def _cut_at(heads: list[Element]) -> tuple[list[Card], list[Card]]:
    """Splits siblings into runs, one from each head. Returns all the runs, and the runs that another head follows."""
    starts, spans, closed = set(heads), [], []
    for head in heads:
        span = [head]
        for element in islice(head.itersiblings("*"), LONGEST_SPAN):
            if element in starts:
                closed.append(span)
            if element in starts or (element.tag in HEADINGS and head.tag in HEADINGS and element.tag <= head.tag):
                break
            span.append(element)
        spans.append(span)
    return spans, closed


def _kind(element: Element | None) -> tuple[object, ...]:
    """Returns the element's tag and class, and whether it holds an image."""
    return (None,) if element is None else (element.tag, element.get("class"), element.find(".//img") is not None)
