"""An entry of a list, and the pieces of text that its card consists of."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

from ....extraction.reading.document import Document, Element
from ....extraction.reading.page import visible_text
from ....extraction.reading.walk import UNSEEN_TAGS
from ....text import squeeze
from ..elements import HEADINGS, EntryElements, pattern

Slot = tuple[str, int]  # where a text stands in its card: the path of its block, and its place there
INLINE_TAGS = frozenset({"a", "b", "strong", "span", "em", "i", "font", "small", "u"})
BYLINE, BOLD, TITLE, HEADING = 0.1, 1.5, 3.0, 4.0  # the emphasis of a text; plain text has 1
EMPHASIS = dict.fromkeys(HEADINGS, HEADING) | {"dt": TITLE, "summary": TITLE, "b": BOLD, "strong": BOLD, "th": BOLD}
PHRASE_TAGS = frozenset({"a", "b", "strong", "em", "mark", "wbr"})
LOGO_LABELS = ("alt", "title", "aria-label")
MOST_PIECES = 16  # A name is among the first texts of its card, so the rest are not read.
MAX_DEPTH = 50


@dataclass(slots=True)
class Piece:
    """One text or logo of a card."""

    slot: Slot
    text: str
    element: Element
    emphasis: float
    href: str | None
    is_logo: bool = False  # the text is an image's `alt` or title, and may be empty
    name_likeness: float = 0  # is computed on first use


@dataclass(slots=True)
class Entry:
    """One company in a list. Its elements on the page are called its card."""

    elements: EntryElements = field(repr=False)
    name: str
    text: str
    link: str | None = None  # to its page in the directory
    website: str | None = None
    other_hosts: list[str] = field(default_factory=list)  # other sites that the card links to or prints
    pieces: list[Piece] = field(default_factory=list, repr=False)
    title: Piece | None = field(default=None, repr=False)  # the piece that holds the name
    selected: dict[str, list[str]] = field(default_factory=dict)  # what the wrapper's selectors matched


def read_pieces(document: Document, card: EntryElements) -> list[Piece]:
    """Returns a card's first texts and logos in order, each with its position and how much its markup stresses it."""
    pieces: list[Piece] = []
    places: Counter[str] = Counter()

    def add(text: str | None, element: Element, path: str, emphasis: float, href: str | None) -> None:
        if text and len(text := squeeze(text)) > 1:
            places[path] += 1
            pieces.append(Piece((path, places[path]), text, element, emphasis, href))

    def add_logo(element: Element, href: str | None) -> None:
        labels = (node.get(name) for node in [element, *element.iterancestors("a")] for name in LOGO_LABELS)
        text = squeeze(next(filter(None, labels), ""))
        if text or href:
            places["logo"] += 1
            pieces.append(Piece(("logo", places["logo"]), text, element, 1, href, is_logo=True))

    def visit(element: Element, path: str, emphasis: float, href: str | None, depth: int) -> None:
        tag = str(element.tag)
        if tag == "img":
            add_logo(element, href)
        if tag in UNSEEN_TAGS or tag == "noscript" or len(pieces) >= MOST_PIECES or depth > MAX_DEPTH:
            return
        if tag not in INLINE_TAGS and (depth or len(card) > 1):
            column = sum(1 for _ in element.itersiblings("td", "th", preceding=True)) if tag == "td" else ""
            path = f"{path}/{tag}{column}"
        href = element.get("href", href) if tag == "a" else href
        by_class = _emphasis_by_class(element.get("class", "")) if depth else 1
        emphasis = BYLINE if BYLINE in (emphasis, by_class) else max(emphasis, EMPHASIS.get(tag, 1), by_class)
        if len(element) and (tag in HEADINGS or tag == "a") and _is_one_phrase(element):
            is_bold = next(element.iter("b", "strong"), None) is not None
            href = next(element.iter("a"), element).get("href", href)
            add(visible_text(document, element), element, path, max(emphasis, BOLD * is_bold), href)
            return
        add(element.text, element, path, emphasis, href)
        for child in element:
            visit(child, path, emphasis, href, depth + 1)
            add(child.tail, element, path, emphasis, href)

    for element in card:
        visit(element, "", 1, None, 0)
        add(element.tail if len(card) > 1 else None, element, "", 1, None)
    return pieces


@lru_cache(maxsize=4096)  # a page repeats its class names
def _emphasis_by_class(classes: str) -> float:
    """Returns the emphasis that class names imply: more for a title, and less for an author's name."""
    if pattern("markup", "byline").search(classes.lower()):
        return BYLINE
    return TITLE if pattern("markup", "title").search(classes.lower()) else 1


def _is_one_phrase(element: Element) -> bool:
    """Whether the element holds one phrase, unlike a link around a whole card or a heading with a badge."""
    return all(node.tag in PHRASE_TAGS for node in element.iterdescendants())
