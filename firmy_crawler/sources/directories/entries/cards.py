"""Finds the name and the detail link in each card of a list.

A card is the element, or run of siblings, that shows one company. Its detail link leads to the company's own page in
the directory. A piece is one text or logo of a card.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ....extraction.reading.document import Document, Element
from ....extraction.reading.page import read_part, visible_text
from ....text import fold, squeeze
from ..elements import LONGEST_LABEL, PRINTED_ADDRESS, EntryElements, bare_host, is_own_url, link_url, pattern
from .entry import MOST_PIECES, Entry, Piece, read_pieces
from .names import may_be_name, name_in, titles_of


def read_cards(document: Document, found: list[EntryElements]) -> list[Entry]:
    """Returns an entry for each card that has any text or logo. A first card of column headings is dropped."""
    cards = [(card, pieces) for card in found if (pieces := read_pieces(document, card))]
    if len(cards) > 2 and _is_header(document, cards[0][0], cards[1][0]):
        del cards[0]
    if not cards:
        return []
    titles = titles_of([pieces for _, pieces in cards], column_names(document, cards[len(cards) // 2][0][0]))
    hrefs = [_hrefs(card, pieces) for card, pieces in cards]
    cards_with_link = Counter(href for own in hrefs for href in own)
    is_numbered = sum(title.text[:1].isdigit() for title in titles) > len(titles) / 2
    entries = []
    for (card, pieces), title, own in zip(cards, titles, hrefs, strict=True):
        # A link that other cards have too is a category's or a town's.
        choices = ([title.href] if title.href in own else []) + [
            href for href in own if cards_with_link[href] == 1 and own[href]
        ]
        urls = (link_url(document, href) for href in choices)
        link = next((url for url in urls if url and url != document.url and is_own_url(document, url)), None)
        text = card_text(document, card)
        name = name_in(title, is_numbered) if may_be_name(title) else ""
        entries.append(Entry(card, name, text, link, None, _other_hosts(document, own, text), pieces, title))
    return entries


def card_text(document: Document, card: EntryElements) -> str:
    """Returns the card's visible text."""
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
    return [] if any(re.search(r"\d|@", name) for name in names) else names


def _hrefs(card: EntryElements, pieces: list[Piece]) -> dict[str, bool]:
    """Maps each `href` in a card to whether it looks like a detail link: a logo, an icon or a word like "detail"."""
    found = {link.get("href", ""): False for element in card for link in _links(element)}
    with_text = set()
    for piece in pieces:
        if piece.href in found and not found[piece.href]:
            with_text.add(piece.href)
            found[piece.href] = (
                piece.is_logo or pattern("text", "detail").search(fold(piece.text[:LONGEST_LABEL])) is not None
            )
    found |= {href: True for href in found if href not in with_text and len(pieces) < MOST_PIECES}  # an icon
    return {href: True for element in card if (href := element.get("data-href"))} | found


def _other_hosts(document: Document, hrefs: Iterable[str], text: str) -> list[str]:
    """Returns the hosts of the other sites that a card links to or prints, except maps and social networks."""
    printed = [f"//{address}" for address in PRINTED_ADDRESS.findall(text)] if "www." in text else []
    addresses = (href for href in [*hrefs, *printed] if href.startswith(("http", "//")))
    foreign = (
        href for href in addresses if not is_own_url(document, href) and not pattern("hosts", "not_own").search(href)
    )
    return list(map(bare_host, foreign))


def _links(element: Element) -> Iterator[Element]:
    """Yields the link around the element or, if there is none, the links inside it."""
    around = next(element.iterancestors("a"), None)
    return element.iter("a") if around is None else iter([around])


def _is_header(document: Document, first: EntryElements, second: EntryElements) -> bool:
    """Whether the first card holds column headings: it has no numbers or links, and the second card has some."""

    def has_values(card: EntryElements) -> bool:
        has_link = any(True for part in card for _ in part.iter("a"))
        return has_link or bool(re.search(r"\d|@|www", card_text(document, card)))

    names_a_column = pattern("text", "name_column").search(fold(card_text(document, first)))
    return bool(names_a_column) and not has_values(first) and has_values(second)
