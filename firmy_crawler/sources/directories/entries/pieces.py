"""Breaks a card into its texts, each with where it stands and how much it stands out."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from ....extraction.reading.document import Document, Element
from ....extraction.reading.page import visible_text
from ....extraction.reading.walk import UNSEEN_TAGS
from ....text import squeeze
from ..elements import HEADINGS, pattern
from ..recognition.siblings import EntryElements

Slot = tuple[str, int]  # where a text stands in its card: the path of its block, and its place there
INLINE_TAGS = frozenset({"a", "b", "strong", "span", "em", "i", "font", "small", "u"})
BOLD, TITLE, BYLINE = 1.5, 3.0, 0.1
EMPHASIS = dict.fromkeys(HEADINGS, 4.0) | {"dt": TITLE, "summary": TITLE, "b": BOLD, "strong": BOLD, "th": BOLD}
PHRASE_TAGS = frozenset({"a", "b", "strong", "em", "mark", "wbr"})
LOGO_LABELS = ("alt", "title", "aria-label")
MOST_PIECES = 16


@dataclass(slots=True)
class Piece:
    slot: Slot
    text: str
    element: Element
    emphasis: float
    href: str | None
    is_logo: bool = False  # the text is what a picture says instead of being seen, and may be empty
    likeness: float = 0  # to a name, once that has been judged


def read_pieces(document: Document, card: EntryElements) -> list[Piece]:
    pieces: list[Piece] = []
    places: Counter[str] = Counter()

    def add(text: str | None, element: Element, path: str, emphasis: float, href: str | None) -> None:
        if text and not text.isspace() and len(text := squeeze(text)) > 1:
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
        if tag == "img" or (tag == "svg" and href):
            add_logo(element, href)
        if tag in UNSEEN_TAGS or tag == "noscript" or len(pieces) >= MOST_PIECES or depth > 50:
            return
        if tag not in INLINE_TAGS and (depth or len(card) > 1):
            column = sum(1 for _ in element.itersiblings("td", "th", preceding=True)) if tag in ("td", "th") else ""
            path = f"{path}/{'td' if tag == 'th' else tag}{column}"
        href = element.get("href", href) if tag == "a" else href
        named = _named_emphasis(element.get("class"), element.get("itemprop"), element.get("rel")) if depth else 1
        if emphasis == BYLINE or (named == BYLINE and len(element) < 4):
            emphasis = BYLINE
        else:
            emphasis = max(emphasis, EMPHASIS.get(tag, 1), named if len(element) < 3 else 1)
        if len(element) and (tag in HEADINGS or tag == "a") and _is_one_phrase(element):
            is_bold = emphasis != BYLINE and next(element.iter("b", "strong"), None) is not None
            href = next(element.iter("a"), element).get("href", href)
            add(visible_text(document, element), element, path, max(emphasis, BOLD * is_bold), href)
            return
        count = len(pieces)
        add(element.text, element, path, emphasis, href)
        for child in element:
            visit(child, path, emphasis, href, depth + 1)
            add(child.tail, element, path, emphasis, href)
        if tag == "a" and len(pieces) == count and not depth:  # a logo that a style sheet draws
            add_logo(element, href)

    for element in card:
        visit(element, "", 1, None, 0)
        add(element.tail if len(card) > 1 else None, element, "", 1, None)
    return pieces


@lru_cache(maxsize=4096)  # a page repeats its class names
def _named_emphasis(classes: str | None, itemprop: str | None, rel: str | None) -> float:
    names = f"{classes or ''} {itemprop or ''} {rel or ''}".lower()
    if pattern("markup", "byline").search(names):
        return BYLINE
    return TITLE if pattern("markup", "title").search(names) else 1


def _is_one_phrase(element: Element) -> bool:
    """As opposed to a link around a whole card or a logo, or a heading with a badge."""
    return all(node.tag in PHRASE_TAGS for node in element.iterdescendants())
