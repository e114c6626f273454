"""Splits a page's values into cards. A card is what a visitor sees as one entry: a party and the details given for it.

A party is a company or a person. An option is one distinct value, and an occurrence is one place where a page shows it.
Neighbouring values are joined from the innermost box of the page outwards, until a card would hold two parties or two
places. A separate card may still continue the one before it, as a firm's shop follows its seat. An IČO is a Czech
registration number.
"""

from itertools import pairwise

from ..candidates.candidate import Candidate
from ..reading.document import Document
from .cues import LABEL_CUES, THIRD_PARTY_CUES, read_words
from .options import CONTACTS, NAMES, Card, Closeness, Occurrence, Option

_ONE_PER_CARD = frozenset({*NAMES, "company_in", "addresses", "opening_hours"})
_NAME_KINDS = frozenset(NAMES)
_IDENTITY_KINDS = frozenset({*NAMES, "company_in", "vat_id"})
_MAX_LINES_ABOVE, _MAX_LINES_BETWEEN, _MAX_NEIGHBOURS = 5, 6, 7
_MAX_GAP, _MAX_INTRODUCTION, _MAX_TITLE = 260, 150, 70  # characters
# A heading that has only these cues continues the party above it.
_CONTINUING_CUES = LABEL_CUES | {"contact", "seat", "visit", "registry", "follow"}
_SAME_LINE = Closeness(True, 0, True)


def split_into_cards(options: list[Option]) -> None:
    """Fills in each option's `occurrences` from its visible mentions, and groups each page's occurrences into cards."""
    by_page: dict[Document, list[tuple[Candidate, Option]]] = {}
    for option in options:
        for mention in option.mentions:
            if mention.line >= 0:
                by_page.setdefault(mention.document, []).append((mention, option))
    for document, mentions in by_page.items():
        _join_cards(_place_mentions(document, mentions))


def neighbours_before(occurrence: Occurrence) -> list[Occurrence]:
    """Returns a few occurrences before this one, nearest first, from its card and the cards that it continues."""
    in_card, card = occurrence.card.occurrences, occurrence.card.previous
    found = in_card[: in_card.index(occurrence)][::-1]
    while card and len(found) < _MAX_NEIGHBOURS:
        found += card.occurrences[: -_MAX_NEIGHBOURS - 1 : -1]
        card = card.previous
    return found[:_MAX_NEIGHBOURS]


def neighbours_after(occurrence: Occurrence) -> list[Occurrence]:
    """Returns a few occurrences after this one, nearest first, from its card and the cards that continue it."""
    in_card, card = occurrence.card.occurrences, occurrence.card.following
    found = in_card[in_card.index(occurrence) + 1 :]
    while card and len(found) < _MAX_NEIGHBOURS:
        found += card.occurrences[:_MAX_NEIGHBOURS]
        card = card.following
    return found[:_MAX_NEIGHBOURS]


def names_printed_with(ico: Option) -> set[Option]:
    """Returns the names in an IČO's cards and, where a card names no company, the nearest company before the IČO."""
    names = set()
    for occurrence in ico.occurrences[:8]:
        values = occurrence.card.values
        names.update([values[kind] for kind in NAMES if kind in values])
        if "company" not in values:
            earlier = [other.option for other in neighbours_before(occurrence)[:4] if other.option.kind == "company"]
            names.update(earlier[:1])
    return names


def person_of(contact: Occurrence) -> Occurrence | None:
    """Returns the person whose phone or e-mail this is, unless a company or an IČO stands between the two."""
    if "person" not in contact.card.values:
        return None
    in_card = contact.card.occurrences
    person = next(other for other in in_card if other.option.kind == "person")
    for between in in_card[in_card.index(person) + 1 : in_card.index(contact)]:
        kind = between.option.kind
        if kind == "company_in" or (kind == "company" and between.last_line != contact.mention.line - 1):
            return None
    return person


def release_cards(options: list[Option]) -> None:
    """Breaks the reference cycles of options, occurrences and cards, so that a site's pages are freed at once."""
    for option in options:
        for occurrence in option.occurrences:
            card = occurrence.card
            card.occurrences, card.values, card.siblings, card.previous, card.following = [], {}, [], None, None
        option.occurrences = []


def _place_mentions(document: Document, mentions: list[tuple[Candidate, Option]]) -> list[Occurrence]:
    """Returns an occurrence for each mention on a page, in reading order, and each in a card of its own."""
    text, starts, lines = document.text, document.starts, document.lines
    placed: list[Occurrence] = []
    previous_line, previous_end = -1, 0
    for mention, option in sorted(mentions, key=lambda pair: pair[0].start):
        index, start = mention.line, mention.start
        last = index if mention.end < starts[index + 1] else min(document.line_at(mention.end), len(lines) - 1)
        left = max(previous_end, starts[index], start - _MAX_INTRODUCTION)
        card = Card([], {option.kind: option})
        occurrence = Occurrence(mention, option, card, index, last, left, starts[last + 1] - 1)
        card.occurrences.append(occurrence)
        option.occurrences.append(occurrence)
        if start - left > 1:
            occurrence.before = read_words(text[left:start])
        if index <= previous_line:
            placed[-1].right, occurrence.closeness = start, _SAME_LINE
        else:
            top = max(previous_line + 1, index - _MAX_LINES_ABOVE)
            if (
                placed
                and index - previous_line <= _MAX_LINES_BETWEEN
                and lines[previous_line].zone == lines[index].zone
            ):
                # The widest gap in the layout between two values sets their closeness. The words that introduce the
                # second value start at that gap.
                between = lines[previous_line + 1 : index + 1]
                gaps = [(line.shared_depth, not (line.is_heading or line.is_bold)) for line in between]
                widest = min(gaps)
                occurrence.closeness = Closeness(False, *widest)
                top = max(top, previous_line + 1 + gaps.index(widest))
            if top < index:
                _read_lines_above(document, occurrence, top)
        if start - previous_end > _MAX_GAP:
            occurrence.closeness = None
        placed.append(occurrence)
        previous_line, previous_end = max(previous_line, last), max(previous_end, mention.end)
    return placed


def _read_lines_above(document: Document, occurrence: Occurrence, top: int) -> None:
    """Sets an occurrence's `first_line`, `above` and `has_title` from the lines above it that introduce it.

    Reading goes up no further than the line with the index `top`, a heading or bold title, or a long finished sentence.
    """
    lines, starts, index = document.lines, document.starts, occurrence.mention.line
    first, zone = index, lines[index].zone
    while first > top and lines[first - 1].zone == zone and starts[index] - starts[first] < _MAX_INTRODUCTION:
        line = lines[first - 1]
        if len(line.text) > _MAX_TITLE and line.text.endswith((".", "!", "?")):
            break  # a finished sentence introduces nothing
        first -= 1
        if (line.is_heading or line.is_bold) and not (title := read_words(line.text[:_MAX_INTRODUCTION])).is_label:
            occurrence.has_title = not title.cues or not _CONTINUING_CUES.issuperset(title.cues)
            break
    if first < index:
        start = max(starts[first], starts[index] - 2 * _MAX_INTRODUCTION)
        occurrence.first_line, occurrence.above = first, read_words(document.text[start : starts[index] - 1])


def _join_cards(occurrences: list[Occurrence]) -> None:
    """Joins the cards of a page's neighbouring values, the closest pair first, and links the cards that remain."""
    pairs = [(later.closeness, earlier, later) for earlier, later in pairwise(occurrences) if later.closeness]
    for closeness, earlier, later in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        left, right = earlier.card, later.card
        if _belong_together(left, right):
            left.values = right.values | left.values
            left.occurrences += right.occurrences
            left.gap_after = right.gap_after
            for moved in right.occurrences:
                moved.card = left
        else:
            left.gap_after = right.gap_before = closeness
    for left, right in pairwise([first.card for first in occurrences if first.card.occurrences[0] is first]):
        _link_cards(left, right)


def _belong_together(left: Card, right: Card) -> bool:
    """Returns whether two neighbouring cards are parts of one entry."""
    first, left_kinds, right_kinds = right.occurrences[0], left.values.keys(), right.values.keys()
    # A title starts a new entry, unless it only gives the role of the lone person above it.
    if first.has_title and (left_kinds != {"person"} or not right_kinds.isdisjoint(NAMES)):
        return False
    if _changes_party(left, first):
        return False
    if _leaves_list(left.gap_before, first.closeness) or _leaves_list(right.gap_after, first.closeness):
        return False
    for kind in left_kinds & right_kinds:
        if left.values[kind] is right.values[kind]:
            continue
        if kind in _ONE_PER_CARD:
            return False
        # A card may hold several phones or e-mails, unless the second has words of its own or repeats a whole pattern.
        is_repeat = len(left_kinds) > 1 < len(right_kinds) and (left_kinds >= right_kinds or first.option.kind != kind)
        if kind in CONTACTS and (is_repeat or not (first.before.is_label and first.above.is_label)):
            return False
    is_new_name = first.option.kind in NAMES and first.option is not left.values.get(first.option.kind)
    if is_new_name and not left_kinds <= _NAME_KINDS:
        # A name usually begins a card. It may end one if it has no details of its own: "603 418 275 (Jan Novák)".
        is_just_below = first.first_line == first.mention.line and left_kinds.isdisjoint(CONTACTS)
        is_signature = first.closeness is _SAME_LINE or (right_kinds <= _IDENTITY_KINDS and is_just_below)
        return left_kinds.isdisjoint(NAMES) and is_signature
    return True


def _link_cards(left: Card, right: Card) -> None:
    """Records how two neighbouring cards relate.

    They become `siblings` if they are entries of one list, and each other's `previous` and `following` if the second
    continues the first.
    """
    first = right.occurrences[0]
    is_near = first.mention.line - left.occurrences[-1].last_line <= 2 * _MAX_LINES_BETWEEN
    if is_near and len(left.values.keys() & right.values.keys()) * 2 > max(len(left.values), len(right.values)):
        right.siblings = left.siblings = left.siblings or [left]
        right.siblings.append(right)
    ends_list = left.siblings and left.siblings is not right.siblings and _leaves_list(left.gap_before, first.closeness)
    if first.closeness and not (first.has_title or ends_list or _changes_party(left, first)):
        right.previous, left.following = left, right


def _changes_party(left: Card, following: Occurrence) -> bool:
    """Returns whether the value that follows the card `left` is introduced as another party's.

    Either its words name a third party, such as a web agency, or they say "we" after a third party's card.
    """
    says_we = "we" in following.before.cues and following.closeness is not _SAME_LINE
    return _has_third_party_cue(following) or (says_we and _has_third_party_cue(left.occurrences[0]))


def _has_third_party_cue(occurrence: Occurrence) -> bool:
    """Returns whether the words before or above a value introduce a third party, such as a web agency."""
    return not THIRD_PARTY_CUES.isdisjoint(occurrence.before.cues + occurrence.above.cues)


def _leaves_list(gap: Closeness | None, step: Closeness | None) -> bool:
    """Returns whether a list of cards ends between two neighbouring values.

    `gap` is the closeness of two cards within the list, and `step` is that of the two values. A closeness has the depth
    of the deepest element that holds both sides, so the list ends if `step` is at least one level shallower.
    """
    return bool(gap and step and not step.is_same_line and gap.depth >= step.depth + 1)
