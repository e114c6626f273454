"""Picks the text that names each card, by comparing the cards with each other, and makes a name of it.

A card is one company's part of a list, and a piece is one text or logo in it. A slot is a piece's position in the
card's markup, which is the same across cards. A card's title is the piece that holds the company's name.
"""

import re
from collections import defaultdict

from ....domains import is_social, site_host
from ....extraction.candidates.names.legal import core_name, legal_form
from ....text import compact, fold
from ..elements import (
    CONTACT,
    CONTACT_FIRST,
    DOMAIN,
    FILE,
    LEGAL_FORM_WORDS,
    LONGEST_LABEL,
    LONGEST_NAME,
    bare_host,
    first_phrase,
    is_sentence,
    mean,
    pattern,
)
from .entry import BOLD, Entry, Piece, Slot

NOT_A_NAME = re.compile(r"\w@\w|\d{3} \d{3}|\b\d{3} \d\d\b|\d[./-] ?\d\d?[./-] ?\d")
# How much a text looks like a name, where an ordinary one has 1.
NEVER, WEB_ADDRESS, SENTENCE, ODD_TEXT = 0.02, 0.1, 0.15, 0.3
# Each of these multiplies a piece's score as its card's title.
LABELLED_COMPANY, LABELLED_OTHER, SPELLS_DOMAIN, LINKED, LOGO = 25, 0.2, 4, 1.8, 0.7
LATER_PLACE = 0.2  # Each piece before a piece lowers its score by about this share.
UNRANKED_SLOT, CONSTANT_SLOT = 0.3, 0.05  # the weights of a slot that other cards lack, and of one that never varies
COMPARED_CARDS, SCORED_CARDS = 60, 6
NUMBERING = re.compile(r"^\d{1,4}[.)] ")
BULLETS = "-–•·»*► "
COUNTER = re.compile(r" ?[(\[]\d[\d ]*(?:[x×]| [^\W\d]+| ?[x×] \w+)[)\]]$")
# In characters: the longest name with no emphasis, likely name and field label, and the shortest word of a domain.
LONGEST_PLAIN_NAME, LONGEST_LIKELY_NAME, LONGEST_FIELD_LABEL, SHORTEST_SPELLING = 70, 120, 24, 4
LEAST_LETTERS = 0.4  # the share of a name's characters that are letters
PROSE_LIST = 0.3  # A list in which a larger share of the entries have no name is made of sentences.
MOST_WORDS, SEARCHED_WORDS = 6, 200  # of a name that spells a domain, and of the description that it is looked for in


def titles_of(cards: list[list[Piece]], columns: list[str]) -> list[Piece]:
    """Returns the piece that names each card. `columns` holds the table's headings, if the cards are rows."""
    ranks = _rank_slots(cards[:COMPARED_CARDS], columns)
    best = max(ranks, key=ranks.__getitem__)
    return [_title(pieces, ranks, best) for pieces in cards]


def may_be_name(title: Piece) -> bool:
    """Whether the piece could be a name at all, unlike an e-mail, a phone or a field's label."""
    return _name_likeness(title) > NEVER


def _title(pieces: list[Piece], ranks: dict[Slot, float], best: Slot) -> Piece:
    """Returns the card's piece in the slot `best` or, if that is no name, its best-scored piece.

    `ranks` holds the score of each slot, and `best` is the slot with the highest.
    """
    for piece in pieces:
        # In the slot where the other cards have their names, even an odd text is the name.
        if piece.slot == best and _name_likeness(piece) >= (WEB_ADDRESS if piece.href else 1):
            return piece
    # This card is built unlike the rest, so each piece's own score counts as well as its slot's rank.
    scores = [
        _title_score(pieces, place) * (UNRANKED_SLOT + ranks.get(piece.slot, 0) / ranks[best])
        for place, piece in enumerate(pieces)
    ]
    return pieces[scores.index(max(scores))]


def _rank_slots(cards: list[list[Piece]], columns: list[str]) -> dict[Slot, float]:
    """Scores each slot as the place of the name, which is in every card, varies, comes early and stands out.

    `columns` holds the table's headings, if the cards are rows. A heading such as "Company" raises its column's score.
    """
    slots: defaultdict[Slot, list[tuple[list[Piece], int]]] = defaultdict(list)
    for pieces in cards:
        for place, piece in enumerate(pieces):
            slots[piece.slot].append((pieces, place))
    by_column = {f"td{index}": _label_factor(name) for index, name in enumerate(columns)}
    ranks = {}
    for slot, found in slots.items():
        variety = len({pieces[place].text for pieces, place in found}) / len(cards)
        score = mean([_title_score(pieces, place) for pieces, place in found[:SCORED_CARDS]])
        ranks[slot] = (CONSTANT_SLOT + variety) * score * by_column.get(slot[0][1:].partition("/")[0], 1)
    return ranks


def _title_score(pieces: list[Piece], place: int) -> float:
    """Scores `pieces[place]` as its card's title, by its emphasis, link, legal form, preceding label and position."""
    piece = pieces[place]
    if piece.is_logo:
        return LOGO * _name_likeness(piece) * _domain_factor(piece, pieces) / piece.slot[1]
    has_form = legal_form(piece.text[:LONGEST_NAME])[1] is not None
    label = pieces[place - 1].text if place else ""
    by_label = _label_factor(label) if pattern("text", "name_label").search(fold(label)) else 1
    weight = piece.emphasis * (LINKED if piece.href else 1) * (1 + has_form) * by_label * _domain_factor(piece, pieces)
    return weight * _name_likeness(piece) / (1 + LATER_PLACE * place)


def _domain_factor(piece: Piece, pieces: list[Piece]) -> float:
    """Returns a score multiplier: SPELLS_DOMAIN if the piece matches a domain that its card links to, or else 1."""
    if _name_likeness(piece) < 1 or len(spelled := compact(piece.text[:LONGEST_LIKELY_NAME])) < SHORTEST_SPELLING:
        return 1
    labels = (compact(bare_host(other.href).partition(".")[0]) for other in pieces if other.href)
    is_spelled = any(label in spelled or spelled in label for label in labels if len(label) >= SHORTEST_SPELLING)
    return SPELLS_DOMAIN if is_spelled else 1


def _label_factor(label: str) -> float:
    """Returns a score multiplier: high for a label such as "Company", low for "Author" or "Address", or else 1."""
    folded = fold(label)
    if pattern("text", "person_column").search(folded):
        return LABELLED_OTHER
    return LABELLED_COMPANY if pattern("text", "company_column").search(folded) else 1


def _name_likeness(piece: Piece) -> float:
    """Returns how much the piece looks like a name, from NEVER to 1."""
    if not piece.name_likeness:
        if piece.is_logo:
            piece.name_likeness = 1 if logo_name(piece.text) else NEVER
        else:
            piece.name_likeness = _text_likeness(piece.text[:LONGEST_NAME], piece.emphasis > 1 or bool(piece.href))
    return piece.name_likeness


def _text_likeness(text: str, stands_out: bool) -> float:
    """Returns how much a text looks like a name. `stands_out` says that it is emphasised or linked."""
    first = first_phrase(text)
    letters = sum(map(str.isalpha, first))
    is_label = text.endswith(":") and len(text) <= LONGEST_FIELD_LABEL and not stands_out
    if letters < 2 or "@" in first[1:] or is_label or pattern("text", "no_name").search(fold(text[:LONGEST_LABEL])):
        return NEVER
    if first.startswith(("www.", "http")) or (first.islower() and DOMAIN.fullmatch(first)):
        return WEB_ADDRESS
    if NOT_A_NAME.search(first) or pattern("text", "label").match(fold(text[:LONGEST_LABEL])):
        return NEVER
    if not stands_out and (is_sentence(first) or (CONTACT_FIRST.match(text) and NOT_A_NAME.search(text))):
        return SENTENCE
    return ODD_TEXT if len(first) > LONGEST_LIKELY_NAME or letters < LEAST_LETTERS * len(first) else 1


def name_in(title: Piece, is_numbered: bool) -> str:
    """Returns the name that the title is or begins with, or an empty string.

    `is_numbered` says that the list numbers its titles, so a leading "12. " is removed.
    """
    if title.is_logo:
        return logo_name(title.text)
    text = COUNTER.sub("", NUMBERING.sub("", title.text) if is_numbered else title.text).lstrip(BULLETS)
    if title.emphasis > 1 or title.href:
        return text.rstrip(" ,:;-–|")[:LONGEST_NAME]
    first = first_phrase(text)
    ends_mid_line = text.endswith((",", ":", "-", "–", "(", "|"))
    has_more_than_name = len(text) > LONGEST_PLAIN_NAME or CONTACT.search(text, len(first)) or ends_mid_line
    name = first if has_more_than_name or text.endswith(".") else text
    return "" if is_sentence(name) else name[:LONGEST_NAME]


def logo_name(label: str) -> str:
    """Returns the name in a logo's `alt` or title, without the word "logo".

    The result is empty for a file name, a generic word or a sentence.
    """
    name = pattern("text", "logo_words").sub("", label).strip(" -–:|,")
    is_file = FILE.search(label) or (" " not in label and re.search(r"_|\d{3}|-logo|logo-", label.lower()))
    is_generic = pattern("text", "any_picture").fullmatch(fold(name)) or pattern("text", "no_name").search(fold(name))
    return "" if is_file or is_generic or is_sentence(first_phrase(name)) else name[:LONGEST_NAME]


def complete_names(entries: list[Entry]) -> None:
    """Gives a name to each entry that has only a sentence or a picture.

    The name comes from its website's domain if it has one. An entry that is still nameless gets the start of its text,
    or the end of its URL.
    """
    is_prose = sum(not _is_named(entry) for entry in entries) > PROSE_LIST * len(entries)
    for entry in entries:
        is_unmarked = is_prose and entry.title is not None and entry.title.emphasis <= BOLD
        is_missing = not _is_named(entry) or (is_unmarked and not _is_capitalised(entry.name))
        if entry.website and not is_social(entry.website) and is_missing:
            entry.name = _name_by_site(entry.text, entry.website) or site_host(entry.website)
        entry.name = (
            entry.name
            or entry.text[:LONGEST_PLAIN_NAME]
            or (entry.website or entry.link or "").rstrip("/").rpartition("/")[2]
        )


def _is_named(entry: Entry) -> bool:
    """Whether the entry's name is neither empty, nor a URL, nor a phrase in lower case."""
    return bool(entry.name) and not entry.name.startswith("http") and not (entry.name.islower() and " " in entry.name)


def _is_capitalised(name: str) -> bool:
    """Whether at least half of the name's words have a capital letter or are numbers."""
    words = core_name(name).split()
    return 2 * sum(not word.islower() for word in words) >= max(1, len(words))


def _name_by_site(text: str, website: str) -> str:
    """Returns the words of `text` that spell the website's domain, with any legal form after them, or ""."""
    label = compact(site_host(website).partition(".")[0])
    words = text.split()[:SEARCHED_WORDS]
    spelled = list(map(compact, words))
    for start in range(len(words)):
        if not spelled[start] or not label.startswith(spelled[start]):
            continue
        for end in range(start + 1, min(start + MOST_WORDS, len(words)) + 1):
            if "".join(spelled[start:end]) == label:
                longer = (" ".join(words[start : end + more]).rstrip(",") for more in range(1, LEGAL_FORM_WORDS + 1))
                with_form = (name for name in longer if legal_form(name)[1] and compact(core_name(name)) == label)
                return next(with_form, " ".join(words[start:end]).rstrip(",.:;!"))
    return ""
