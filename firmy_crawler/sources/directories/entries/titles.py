"""Picks the text that names each card, by comparing the cards with each other."""

import re
from collections import defaultdict

from ....extraction.candidates.names.legal import legal_form
from ....text import compact, fold
from ..elements import bare_host, pattern
from ..recognition.list_scores import mean
from ..wording import CONTACT_FIRST, DOMAIN, is_sentence, opening
from .names import logo_name
from .pieces import Piece, Slot

NOT_A_NAME = re.compile(r"\w@\w|\d{3} \d{3}|\b\d{3} \d\d\b|\d[./-] ?\d\d?[./-] ?\d")
NEVER, WEB_ADDRESS, SENTENCE = 0.02, 0.1, 0.15
LABELLED, SPELLS_DOMAIN, LOGO = 5, 4, 0.7
SAMPLE = 60


def titles_of(cards: list[list[Piece]], columns: list[str]) -> list[Piece]:
    """`columns` are the headings of the table that the cards are rows of."""
    ranks = _rank_slots(cards[:SAMPLE], columns)
    best = max(ranks, key=ranks.__getitem__)
    return [_title(pieces, ranks, best) for pieces in cards]


def may_be_name(title: Piece) -> bool:
    return _likeness(title) > NEVER


def _title(pieces: list[Piece], ranks: dict[Slot, float], best: Slot) -> Piece:
    for piece in pieces:
        # Where names stand, even an odd one is the name, rather than its author's or its town's beside it.
        if piece.slot == best and _likeness(piece) >= (WEB_ADDRESS if piece.href or piece.emphasis > 1 else 1):
            return piece
    # A card that is built unlike the rest has slots that say little, so its own looks count too.
    merits = [
        _merit(pieces, place) * (0.3 + ranks.get(piece.slot, 0) / ranks[best]) for place, piece in enumerate(pieces)
    ]
    return pieces[merits.index(max(merits))]


def _rank_slots(cards: list[list[Piece]], columns: list[str]) -> dict[Slot, float]:
    """A name is there in every card, differs between them, comes early and stands out."""
    slots: defaultdict[Slot, list[tuple[list[Piece], int]]] = defaultdict(list)
    for pieces in cards:
        for place, piece in enumerate(pieces):
            slots[piece.slot].append((pieces, place))
    by_column = {f"td{index}": _by_label(name) for index, name in enumerate(columns)}
    ranks = {}
    for slot, found in slots.items():
        variety = len({pieces[place].text for pieces, place in found}) / len(cards)
        merit = mean([_merit(pieces, place) for pieces, place in found[:6]])
        ranks[slot] = (0.05 + variety) * merit * by_column.get(slot[0][1:].partition("/")[0], 1)
    return ranks


def _merit(pieces: list[Piece], place: int) -> float:
    piece = pieces[place]
    if piece.is_logo:
        return LOGO * _likeness(piece) * _by_domain(piece, pieces) / piece.slot[1]
    has_form = len(piece.text) < 80 and legal_form(piece.text)[1] is not None
    label = pieces[place - 1].text if place else ""
    by_label = _by_label(label) if len(label) < 25 and pattern("text", "name_label").search(fold(label)) else 1
    is_profile = piece.href and pattern("markup", "profile").search(piece.href)
    by_link = 0.3 if is_profile else 1.8 if piece.href else 1
    return (
        piece.emphasis
        * by_link
        * (1 + has_form)
        * by_label
        * _by_domain(piece, pieces)
        * _likeness(piece)
        / (1 + 0.2 * place)
    )


def _by_domain(piece: Piece, pieces: list[Piece]) -> float:
    """A text that spells the domain which its card links to is likelier the name than a heading beside it."""
    if _likeness(piece) < 1 or len(spelled := compact(piece.text[:80])) < 4:
        return 1
    labels = (compact(bare_host(other.href).partition(".")[0]) for other in pieces if other.href)
    return SPELLS_DOMAIN if any(len(label) > 3 and (label in spelled or spelled in label) for label in labels) else 1


def _by_label(label: str) -> float:
    folded = fold(label)
    if pattern("text", "person_column").search(folded):
        return 1 / LABELLED
    if pattern("text", "company_column").search(folded):
        return LABELLED**2
    return LABELLED if pattern("text", "name_column").search(folded) else 1


def _likeness(piece: Piece) -> float:
    """To a name."""
    if not piece.likeness:
        if piece.is_logo:
            piece.likeness = 1 if logo_name(piece.text) else NEVER
        else:
            piece.likeness = _text_likeness(piece.text[:200], piece.emphasis > 1 or bool(piece.href))
    return piece.likeness


def _text_likeness(text: str, stands_out: bool) -> float:
    first = opening(text)
    letters = sum(map(str.isalpha, first))
    is_label = text.endswith(":") and len(text) < 25 and not stands_out
    if letters < 2 or "@" in first[1:] or is_label or pattern("text", "no_name").search(fold(text[:40])):
        return NEVER
    if first.startswith(("www.", "http")) or (first.islower() and DOMAIN.fullmatch(first)):
        return WEB_ADDRESS
    if NOT_A_NAME.search(first) or pattern("text", "label").match(fold(text[:40])):
        return NEVER
    if not stands_out and (
        is_sentence(first) or (first != text and CONTACT_FIRST.match(text) and NOT_A_NAME.search(text))
    ):
        return SENTENCE
    return 0.3 if len(first) > 120 or letters < 0.4 * len(first) else 1
