"""Finds the name and the detail link in each record of a list, by comparing the records with each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ....extraction.candidates.names.legal import legal_form
from ....extraction.reading.document import Document, Element
from ....extraction.reading.page import read_part, visible_text
from ....extraction.reading.walk import UNSEEN_TAGS
from ....text import fold, squeeze
from ..elements import HEADINGS, link_url, owns, pattern
from .list_scores import mean
from .siblings import EntryElements

Slot = tuple[str, int]  # where a text stands in its record: the path of its block, and its place there
INLINE_TAGS = frozenset({"a", "b", "strong", "span", "em", "i", "font", "small", "u"})
EMPHASIS = dict.fromkeys(HEADINGS, 4.0) | {"dt": 3, "b": 1.5, "strong": 1.5, "th": 1.5}
NOT_A_NAME = re.compile(r"\w@\w|^https?:|^www\.|:$|\d{3} \d{3}|\b\d{3} \d\d\b|\d[./-] ?\d\d?[./-] ?\d")
LONGEST_NAME = 200
MOST_PIECES = 16
SAMPLE = 60


@dataclass(slots=True)
class Entry:
    """One record of a list."""

    elements: EntryElements = field(repr=False)
    name: str
    text: str
    link: str | None = None  # to its page in the directory
    website: str | None = None
    holder: Element | None = field(default=None, repr=False)  # of the name
    selected: dict[str, list[str]] = field(default_factory=dict)  # by the wrapper


@dataclass(slots=True)
class Piece:
    slot: Slot
    text: str
    element: Element
    emphasis: float
    href: str | None


def read_cards(document: Document, spans: list[EntryElements]) -> list[Entry]:
    """Without adverts, and without rows that only divide the list."""
    records = [(span, pieces) for span in spans if (pieces := _pieces(document, span))]
    if len(records) > 2 and _is_header(document, records[0][0], [span for span, _ in records[1:6]]):
        del records[0]
    if not records:
        return []
    ranks = _rank_slots([pieces for _, pieces in records[:SAMPLE]], column_names(document, records[0][0][0]))
    hrefs = [_hrefs(document, span) for span, _ in records]
    users = Counter(href for own in hrefs for href in own)
    is_detailed = mean([len(pieces) > 1 for _, pieces in records]) > 0.6
    entries = []
    for (span, pieces), own in zip(records, hrefs, strict=True):
        likeliest = sorted(pieces, key=lambda piece: -ranks.get(piece.slot, 0))[:3]
        title = max(likeliest, key=lambda piece: ranks.get(piece.slot, 0) * _looks_like_name(piece.text))
        if is_detailed and len(pieces) == 1 and not own and title.element.tag not in HEADINGS:
            continue
        # A link that other records have too is a category's or a town's.
        choices = [title.href] if title.href in own else []
        urls = (link_url(document, href) for href in choices + [href for href in own if users[href] == 1 and own[href]])
        link = next((url for url in urls if url and url != document.url and owns(document, url)), None)
        entries.append(Entry(span, title.text[:LONGEST_NAME], span_text(document, span), link, holder=title.element))
    # A directory may count the clicks on all its entries, or call them all ads. A few so marked are adverts.
    ordinary = [entry for entry in entries if not _is_advert(entry)]
    return ordinary if len(ordinary) > len(entries) / 2 else entries


def span_text(document: Document, span: EntryElements) -> str:
    if len(span) == 1:
        return visible_text(document, span[0])
    return squeeze(f"{read_part(document, *span).text} {span[-1].tail or ''}")


def column_names(document: Document, row: Element) -> list[str]:
    """The headings of the table that a record is a row of."""
    table = next(row.iterancestors("table"), None) if row.tag == "tr" else None
    first = None if table is None else next(table.iter("tr"), None)
    if first is None or first is row or len(first) != len(row):
        return []
    if first.find("th") is None and first.find(".//a[@href]") is not None:
        return []
    names = [visible_text(document, cell) for cell in first.iterchildren("td", "th")]
    return [] if any(re.search(r"\d|@", name) for name in names) else names


def _pieces(document: Document, span: EntryElements) -> list[Piece]:
    pieces: list[Piece] = []
    places: Counter[str] = Counter()

    def add(text: str | None, element: Element, path: str, emphasis: float, href: str | None) -> None:
        if text and not text.isspace() and len(text := squeeze(text)) > 1:
            places[path] += 1
            pieces.append(Piece((path, places[path]), text, element, emphasis, href))

    def visit(element: Element, path: str, emphasis: float, href: str | None, depth: int) -> None:
        tag, classes = str(element.tag), element.get("class", "")
        if tag in UNSEEN_TAGS or len(pieces) >= MOST_PIECES or depth > 50:
            return
        if tag not in INLINE_TAGS:
            column = sum(1 for _ in element.itersiblings("td", "th", preceding=True)) if tag in ("td", "th") else ""
            path = f"{path}/{'td' if tag == 'th' else tag}{column}"
        is_title = element.get("itemprop") == "name" or (classes and pattern("markup", "title").search(classes.lower()))
        emphasis = max(emphasis, EMPHASIS.get(tag, 1), EMPHASIS["dt"] if is_title and depth and len(element) < 3 else 1)
        href = element.get("href", href) if tag == "a" else href
        if (tag in HEADINGS or tag == "a") and _is_one_phrase(element):
            link = next(element.iter("a"), element)
            is_bold = next(element.iter("b", "strong"), None) is not None
            add(
                visible_text(document, element),
                element,
                path,
                max(emphasis, EMPHASIS["b"] * is_bold),
                link.get("href", href),
            )
            return
        add(element.text, element, path, emphasis, href)
        for child in element:
            if isinstance(child.tag, str):
                visit(child, path, emphasis, href, depth + 1)
            add(child.tail, element, path, emphasis, href)

    for element in span:
        visit(element, "", 1, None, 0)
        add(element.tail if len(span) > 1 else None, element, "", 1, None)
    return pieces


def _is_one_phrase(element: Element) -> bool:
    """As opposed to a link around a whole card, or a heading with a badge."""
    return all(node.tag in ("a", "b", "strong", "em", "mark", "img") for node in element.iterdescendants("*"))


def _rank_slots(records: list[list[Piece]], columns: list[str]) -> dict[Slot, float]:
    """A name is there in every record, differs between them, comes early and stands out."""
    slots: defaultdict[Slot, list[tuple[int, Piece]]] = defaultdict(list)
    for pieces in records:
        for place, piece in enumerate(pieces):
            slots[piece.slot].append((place, piece))
    named = [
        f"/tr/td{index}" for index, name in enumerate(columns) if pattern("text", "name_column").search(fold(name))
    ]
    ranks = {}
    for slot, found in slots.items():
        variety = len({piece.text for _, piece in found}) / len(records)
        merit = mean([_merit(piece, place) for place, piece in found[:6]])
        ranks[slot] = (0.05 + variety) * merit * (5 if named and slot[0].startswith(named[0]) else 1)
    return ranks


def _merit(piece: Piece, place: int) -> float:
    has_form = len(piece.text) < 80 and legal_form(piece.text)[1] is not None
    return (
        piece.emphasis * (1.8 if piece.href else 1) * (1 + has_form) * _looks_like_name(piece.text) / (1 + 0.2 * place)
    )


def _looks_like_name(text: str) -> float:
    letters = sum(map(str.isalpha, text[:LONGEST_NAME]))
    if letters < 2 or NOT_A_NAME.search(text[:LONGEST_NAME]):
        return 0.05
    return 0.3 if len(text) > 120 or letters < 0.4 * len(text) else 1


def _hrefs(document: Document, span: EntryElements) -> dict[str, bool]:
    """Each link of a record, and whether it may lead to the record's own page though it is not on the name."""
    found: dict[str, bool] = {}
    for element in span:
        if href := element.get("data-href"):
            found[href] = True
        for link in _links(element):
            href, text = link.get("href", ""), fold(visible_text(document, link)[:40])
            found[href] = found.get(href) or not text or pattern("text", "detail").search(text) is not None
    return found


def _links(element: Element) -> Iterator[Element]:
    around = next(element.iterancestors("a"), None)
    return element.iter("a") if around is None else iter([around])


def _is_header(document: Document, first: EntryElements, others: list[EntryElements]) -> bool:
    """Column headings in a row like any other: words alone, above records that all have numbers or links."""

    def has_values(span: EntryElements) -> bool:
        return bool(re.search(r"\d|@|www", span_text(document, span))) or any(
            True for part in span for _ in part.iter("a")
        )

    return (
        bool(pattern("text", "name_column").search(fold(span_text(document, first))))
        and not has_values(first)
        and all(map(has_values, others))
    )


def _is_advert(entry: Entry) -> bool:
    classes = entry.elements[0].get("class", "").lower()
    return bool(pattern("markup", "advert").search(classes) or pattern("markup", "counter").search(entry.link or ""))
