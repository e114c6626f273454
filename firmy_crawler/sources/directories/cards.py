"""Reads each card of a list into an entry, and finds its name and its detail link by comparing the cards.

A card is the element, or run of siblings, that shows one company. A piece is one text or logo in it, and a slot is a
piece's position in the card's markup. The title is the piece with the name. A detail link leads to the company's own
page in the directory.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from ...domains import is_social, site_host
from ...extraction.candidates.names.legal import core_name, legal_name
from ...extraction.reading.document import Document, Element
from ...extraction.reading.page import read_part, visible_text
from ...extraction.reading.walk import UNSEEN_TAGS
from ...text import compact, fold, squeeze
from .elements import (
    HALF,
    HEADINGS,
    LONGEST_LABEL,
    LONGEST_NAME,
    SOME,
    Card,
    bare_host,
    first_phrase,
    has_legal_form,
    is_own_url,
    is_sentence,
    link_url,
    mean,
    pattern,
    printed_urls,
    sample,
)

Slot = tuple[str, int]  # the path of a piece's block in its card, and the piece's place in that block
INLINE_TAGS = frozenset({"a", "b", "strong", "span", "em", "i", "font", "small", "u"})
PHRASE_TAGS = frozenset({"a", "b", "strong", "em", "mark", "wbr"})
# Each of these multiplies a piece's score as its card's title.
EMPHASIS = dict.fromkeys(HEADINGS, 4.0) | {"dt": 3, "summary": 3, "b": 1.5, "strong": 1.5, "th": 1.5}
TITLE_CLASS, BYLINE_CLASS, LINKED, LOGO = 3, 0.1, 1.8, 0.7
LEGAL_FORM, SPELLS_DOMAIN, LABELLED_COMPANY, LABELLED_OTHER = 2, 4, 25, 0.2
NO_NAME, WEB_ADDRESS, SENTENCE = 0.02, 0.1, 0.15
LATER_PIECE = 0.87  # for each piece that stands before it
CONSTANT_SLOT, OTHER_SLOT = 0.05, 0.3  # the weights of a slot whose text never varies, and of one that other cards lack
SCORED_CARDS = 6  # for each slot
MOST_PIECES, MAX_DEPTH = 16, 50  # A name is among the first texts of its card, so the rest are not read.
LONGEST_PLAIN_NAME, SHORTEST_SPELLING = 70, 4  # characters


@dataclass
class Piece:
    slot: Slot
    text: str  # for a logo, the name in its `alt` or title, which may be empty
    element: Element
    emphasis: float
    href: str | None

    @property
    def is_logo(self) -> bool:
        return self.slot[0] == "logo"

    @cached_property
    def name_likeness(self) -> float:
        """Returns 1 if the text looks like a name, and less for a sentence, a web address, a label or a contact."""
        first, start = first_phrase(self.text[:LONGEST_NAME]), fold(self.text[:LONGEST_LABEL])
        if first.startswith(("www.", "http")) or (first.islower() and pattern("contacts.domain").fullmatch(first)):
            return WEB_ADDRESS
        is_label = pattern("text.label").match(start) or pattern("text.no_name").search(start)
        if is_label or sum(map(str.isalpha, first)) < 2 or pattern("contacts.value").search(first):
            return NO_NAME
        is_address = pattern("contacts.at_start").match(self.text) and pattern("contacts.value").search(self.text)
        return SENTENCE if self.emphasis == 1 and not self.href and (is_address or is_sentence(first)) else 1


@dataclass(slots=True)
class Entry:
    """One company in a list."""

    card: Card = field(repr=False)
    name: str
    text: str
    link: str | None = None  # to its page in the directory
    website: str | None = None
    other_hosts: list[str] = field(default_factory=list)  # other sites that the card links to or prints
    pieces: list[Piece] = field(default_factory=list, repr=False)
    title: Piece | None = field(default=None, repr=False)
    selected: dict[str, list[str]] = field(default_factory=dict)  # what the wrapper's selectors matched, by field

    @property
    def has_contacts(self) -> bool:
        """Whether the entry has a contact, a legal form or a link to another site."""
        return bool(self.other_hosts or pattern("contacts.any").search(self.text))


def read_cards(document: Document, found: list[Card]) -> list[Entry]:
    """Returns an entry for each card that has any text or logo."""
    cards = [(card, pieces) for card in found if (pieces := _read_pieces(document, card))]
    if not cards:
        return []
    # The middle card may be the header of a second table, so the next card is tried too.
    columns = max((column_names(document, card[0]) for card, _ in cards[len(cards) // 2 :][:2]), key=len)
    ranks = _rank_slots([pieces for _, pieces in sample(cards)], columns)
    hrefs = [dict.fromkeys(link.get("href", "") for link in links_of(card)) for card, _ in cards]
    cards_with_href = Counter(href for own in hrefs for href in own)
    titles = [_pick_title(pieces, ranks) for _, pieces in cards]
    is_numbered = mean([title.text[:1].isdigit() for title in titles]) > HALF
    entries = []
    for (card, pieces), own, title in zip(cards, hrefs, titles, strict=True):
        # A link that other cards have too, or that has a text of its own, is a category's, a town's or an author's.
        worded = {
            p.href for p in pieces if p.href and not p.is_logo and not pattern("text.detail").search(fold(p.text))
        }
        unique = (href for href in own if cards_with_href[href] == 1 and href not in worded)
        urls = (link_url(document, href) for href in [title.href, card[0].get("data-href"), *unique])
        link = next((url for url in urls if url and url != document.url and is_own_url(document, url)), None)
        text = card_text(document, card)
        addresses = [*own, *(printed_urls(text) if "www." in text or "://" in text else ())]
        foreign = (url for url in addresses if url.startswith(("http", "//")) and not is_own_url(document, url))
        hosts = [host for url in foreign if (host := bare_host(url)) and not pattern("hosts.not_own").search(url)]
        entries.append(Entry(card, _name_in(title, is_numbered), text, link, None, hosts, pieces, title))
    return entries


def links_of(card: Card) -> list[Element]:
    """Returns the links around and inside a card."""
    return [*card[0].iterancestors("a"), *(link for element in card for link in element.iter("a"))]


def card_text(document: Document, card: Card) -> str:
    """Returns the card's visible text, on one line."""
    if len(card) == 1:
        return visible_text(document, card[0])
    return squeeze(f"{read_part(document, *card).text} {card[-1].tail or ''}")


def column_names(document: Document, row: Element) -> list[str]:
    """Returns the headings of the table that the row belongs to, if it has any."""
    table = next(row.iterancestors("table"), None) if row.tag == "tr" else None
    first = None if table is None else next(table.iter("tr"), None)
    if first is None or first is row or len(first) != len(row):
        return []
    names = [visible_text(document, cell) for cell in first.iterchildren("td", "th")]
    has_description = first.find("th") is None and any(len(name) > LONGEST_LABEL for name in names)
    return [] if has_description or any(re.search(r"\d|@", name) for name in names) else names


def _read_pieces(document: Document, card: Card) -> list[Piece]:
    """Returns a card's first texts and logos in order, each with its slot and how much its markup stresses it."""
    pieces: list[Piece] = []
    places: Counter[str] = Counter()

    def add(text: str | None, element: Element, path: str, emphasis: float, href: str | None) -> None:
        """Adds a piece, unless it has no text and is no linked logo."""
        if (text and len(text := squeeze(text)) > 1) or (path == "logo" and href):
            places[path] += 1
            pieces.append(Piece((path, places[path]), text or "", element, emphasis, href))

    def visit(element: Element, path: str, emphasis: float, href: str | None, depth: int) -> None:
        """Adds the pieces inside an element, which inherits its parent's path, emphasis and link."""
        tag = str(element.tag)
        if tag in UNSEEN_TAGS or tag == "noscript" or len(pieces) >= MOST_PIECES or depth > MAX_DEPTH:
            return
        if tag == "img":
            add(_logo_name(element), element, "logo", LOGO, href)
        if tag not in INLINE_TAGS and (depth or len(card) > 1):
            path += f"/td{len(list(element.itersiblings('td', 'th', preceding=True)))}" if tag == "td" else f"/{tag}"
        href = element.get("href", href) if tag == "a" else href
        by_class = _emphasis_by_class(element.get("class", "")) if depth else 1
        emphasis = (
            BYLINE_CLASS if BYLINE_CLASS in (emphasis, by_class) else max(emphasis, EMPHASIS.get(tag, 1), by_class)
        )
        # A heading or a link is one piece, unless it holds a badge or a whole card.
        if (
            len(element)
            and tag in {"a", *HEADINGS}
            and all(node.tag in PHRASE_TAGS for node in element.iterdescendants())
        ):
            emphasis = max(emphasis, EMPHASIS.get(str(element[0].tag), 0))
            add(
                visible_text(document, element),
                element,
                path,
                emphasis,
                next(element.iter("a"), element).get("href", href),
            )
            return
        add(element.text, element, path, emphasis, href)
        for child in element:
            visit(child, path, emphasis, href, depth + 1)
            if child.tail and not child.tail.isspace():
                add(child.tail, element, path, emphasis, href)

    for element in card:
        visit(element, "", 1, None, 0)
        add(element.tail if len(card) > 1 else None, element, "", 1, None)
    return pieces


@lru_cache(maxsize=4096)  # a page repeats its class names
def _emphasis_by_class(classes: str) -> float:
    """Returns the emphasis that class names imply: more for a title, and less for an author's name."""
    if pattern("markup.byline").search(classes.lower()):
        return BYLINE_CLASS
    return TITLE_CLASS if pattern("markup.title").search(classes.lower()) else 1


def _logo_name(image: Element) -> str:
    """Returns the name in a logo's `alt` or title, without the word "logo". A file name or a sentence gives ""."""
    labels = (node.get(name) for node in [image, *image.iterancestors("a")] for name in ("alt", "title", "aria-label"))
    if not (label := squeeze(next(filter(None, labels), ""))):
        return ""
    name = pattern("text.logo_words").sub("", label).strip(" -–:|,")
    is_generic = pattern("text.file_name").search(label) or pattern("text.any_picture").fullmatch(fold(name))
    return "" if is_generic or is_sentence(first_phrase(name)) else name


def _rank_slots(cards: list[list[Piece]], columns: list[str]) -> dict[Slot, float]:
    """Scores each slot as the place of the name, from 0 to 1. `columns` holds the headings if the cards are rows."""
    by_column = {f"td{index}": _label_factor(name) for index, name in enumerate(columns)}
    places = defaultdict(list)
    for pieces in cards:
        for place, piece in enumerate(pieces):
            places[piece.slot].append((pieces, place))
    ranks = {}
    for slot, found in places.items():
        variety = CONSTANT_SLOT + len({pieces[place].text for pieces, place in found}) / len(cards)
        score = mean([_title_score(pieces, place) for pieces, place in found[:SCORED_CARDS]])
        ranks[slot] = variety * score * by_column.get(slot[0][1:].partition("/")[0], 1)
    return {slot: rank / max(ranks.values()) for slot, rank in ranks.items()}


def _pick_title(pieces: list[Piece], ranks: dict[Slot, float]) -> Piece:
    """Returns the card's piece in the best slot or, if the card is built unlike the rest, its best-scored piece."""
    for piece in pieces:
        if ranks.get(piece.slot) == 1 and piece.name_likeness >= (WEB_ADDRESS if piece.href else 1):
            return piece
    scores = [_title_score(pieces, n) * (OTHER_SLOT + ranks.get(piece.slot, 0)) for n, piece in enumerate(pieces)]
    return pieces[scores.index(max(scores))]


def _title_score(pieces: list[Piece], place: int) -> float:
    """Scores `pieces[place]` as its card's title."""
    piece, spelling = pieces[place], compact(pieces[place].text[:LONGEST_PLAIN_NAME])
    score = piece.emphasis * piece.name_likeness * LATER_PIECE**place
    score *= LINKED if piece.href and not piece.is_logo else 1
    score *= LEGAL_FORM if has_legal_form(piece.text) else 1
    if place and pattern("text.name_label").search(fold(label := pieces[place - 1].text[:LONGEST_LABEL])):
        score *= _label_factor(label)
    domains = (
        compact(bare_host(other.href).partition(".")[0]) for other in pieces if other.href and "//" in other.href
    )
    is_spelled = any(len(domain) >= SHORTEST_SPELLING and domain in spelling for domain in domains)
    return score * SPELLS_DOMAIN if is_spelled and piece.name_likeness == 1 else score


def _label_factor(label: str) -> float:
    """Returns a score multiplier: high for a label such as "Company", low for "Author" or "Address", or else 1."""
    if pattern("text.other_column").search(fold(label)):
        return LABELLED_OTHER
    return LABELLED_COMPANY if pattern("text.company_column").search(fold(label)) else 1


def _name_in(title: Piece, is_numbered: bool) -> str:
    """Returns the name that the title is or begins with, or "". `is_numbered` removes a leading "12. "."""
    text = pattern("text.counter").sub("", title.text[:LONGEST_NAME]).lstrip("-–•·»*► ")
    text = re.sub(r"^\d+[.)] ", "", text) if is_numbered else text
    if title.name_likeness == NO_NAME:
        return ""
    if title.emphasis != 1 or title.href:
        return text.rstrip(" ,:;-–|")
    first = first_phrase(text)
    has_more_than_name = len(text) > LONGEST_PLAIN_NAME or pattern("contacts.any").search(text, len(first))
    name = first if has_more_than_name or text[-1:] in ",:-–(|." else text
    return "" if is_sentence(name) else name


def complete_names(entries: list[Entry]) -> None:
    """Gives a name to each entry that lacks one. The name comes from its website, or else from its text or link."""
    are_nameless = [not entry.name or entry.name.startswith("http") for entry in entries]
    is_prose = mean(are_nameless) > SOME
    for entry, is_nameless in zip(entries, are_nameless, strict=True):
        is_phrase = is_prose and mean([word.islower() for word in core_name(entry.name).split()]) > HALF
        if (is_nameless or is_phrase) and entry.website and not is_social(entry.website):
            entry.name = _name_by_host(entry.text, site_host(entry.website))
        last_segment = (entry.website or entry.link or "").rstrip("/").rpartition("/")[2]
        entry.name = entry.name or entry.text[:LONGEST_PLAIN_NAME] or last_segment


def _name_by_host(text: str, host: str) -> str:
    """Returns the words of the text that spell the host's first label, with any legal form, or else the host."""
    letters = r"\W*".join(compact(host.partition(".")[0]))
    if not letters or not (found := re.search(rf"\b{letters}\b(?!\.\w\w)", fold(text))):
        return host
    name, with_form = text[found.start() : found.end()], legal_name(text[found.start() :][:LONGEST_PLAIN_NAME])
    return with_form if with_form and core_name(with_form) == name else name
