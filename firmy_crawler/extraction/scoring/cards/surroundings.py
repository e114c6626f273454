"""What the words around one mention say: its label, its card's title, and the headings above."""

import re
from collections.abc import Iterator

from ....text import LOWER, UPPER
from ...reading.document import CELL, Document
from .cues import CUES, STRANGERS, read_words
from .splitting import Card, Spot

_NO_PART_OF_LABEL = re.compile(rf"[0-9]{{3}} ?[0-9]{{3}}|[{LOWER}]{{2}}\. (?=[{UPPER}][{LOWER}]+ [{LOWER}])")
# Of each of these sets, the cue that stands nearest before a value decides.
_DECIDING = {
    **dict.fromkeys([*STRANGERS, "weak_credit", "bank", "job", "operator", "copyright", "contact"], "owner"),
    **dict.fromkeys(["seat", "premises", "visit", "former"], "place"),
    **dict.fromkeys(["general", "department", "boss", "staff", "team"], "desk"),
}
_PLACES = ("label", "near", "far", "after", "heading", "section", "topic", "owner", "place", "desk")
_NAMED = {place: {cue: f"{place}:{cue}" for cue in CUES}.__getitem__ for place in _PLACES}
_LEVELS: dict[object, int] = {f"h{level}": level for level in range(1, 7)}
_LONGEST_LABEL, _LONGEST_HEADING = 60, 120
_FURTHEST_HEADING, _MOST_HEADINGS = 60, 40  # lines, and headings that are passed on the way up


def word_features(spot: Spot) -> list[str]:
    mention, spots = spot.mention, spot.card.spots
    document, position = mention.document, spots.index(spot)
    line = document.lines[mention.line]
    label = _label(spot, position)
    near = [*spot.lead.cues, *spot.above.cues]
    for other in spots[max(0, position - 6) : position][::-1]:
        near += other.lead.cues + other.above.cues
    features = [f"zone:{line.zone}", f"page:{document.kind}", *(spot.lead.stems or spot.above.stems)]
    features += map(_NAMED["label"], label)
    features += map(_NAMED["near"], near)
    features += _deciding([*label, *near], spot.lead.cues + spots[0].lead.cues)
    if line.zone == "main" and (top := spots[0].top) and len(sentence := document.lines[top - 1].text) > _LONGEST_LABEL:
        features.append("below_prose")
        features += [_NAMED["far"](cue) for cue in read_words(sentence[-_LONGEST_HEADING:]).cues if cue in STRANGERS]
    if position and not spot.lead.stems:
        features += spots[0].lead.stems or spots[0].above.stems
    if spot.right - mention.end > 3:
        following = document.text[mention.end : min(spot.right, mention.end + _LONGEST_LABEL)]
        features += map(_NAMED["after"], read_words(following).cues)
        if following.startswith((" (", "(")):
            features += map(_NAMED["label"], read_words(following.partition(")")[0]).cues)
    if "label:fax" in features and ("phone" not in label or (not spot.lead.count and spot.top == mention.line)):
        features.append("only_fax")
    rest = document.starts[spot.last + 1] - document.starts[mention.line] - (mention.end - mention.start)
    features.append("alone" if rest < 5 else "short_line" if rest < 100 else "prose")
    if spot.lead.count > 3:
        features.append("in_sentence")
    if line.is_heading:
        features.append("is_main_heading" if line.block.tag == "h1" else "is_heading")
    elif line.is_bold:
        features.append("is_bold")
    return features


def _deciding(cues: list[str], in_line: tuple[str, ...]) -> Iterator[str]:
    nearest = {_DECIDING[cue]: cue for cue in reversed(cues) if cue in _DECIDING}
    # Whoever operates the payment gateway does not operate the site, and "call" in an advert is not its call.
    if (owner := nearest.get("owner")) in ("operator", "contact"):
        nearest["owner"] = next((cue for cue in in_line if cue in STRANGERS), owner or "")
    return (_NAMED[kind](cue) for kind, cue in nearest.items())


def _label(spot: Spot, position: int) -> tuple[str, ...]:
    """The cues in the words that introduce a value. Values in a row share the label of the first."""
    spots, field = spot.card.spots, spot.mention.field
    while position and spots[position - 1].mention.field == field and not spot.lead.count:
        if spot.above.count:
            break
        if spots[position - 1].last < spot.mention.line:
            return ("phone",) if field == "phones" else ()  # the next number in a column of phones
        position -= 1
        spot = spots[position]
    mention, document = spot.mention, spot.mention.document
    if spot.lead.count:
        text = document.text[max(spot.left, mention.start - _LONGEST_LABEL) : mention.start]
        text = _NO_PART_OF_LABEL.split(text)[-1] if len(text) > 8 else text
        if CELL not in text:
            return read_words(text).cues
        return read_words(text.rpartition(CELL)[2]).cues or _column_label(spot) or read_words(text).cues
    if CELL in document.lines[mention.line].text and (cues := _column_label(spot)):
        return cues
    if spot.top < mention.line and spot.left == document.starts[mention.line]:
        previous = document.lines[mention.line - 1].text
        if len(previous) < 45 or previous.endswith(":"):
            return read_words(previous[-_LONGEST_LABEL:]).cues
    return ()


def _column_label(spot: Spot) -> tuple[str, ...]:
    """The cues in the heading of a table's column."""
    mention, document = spot.mention, spot.mention.document
    lines, top = document.lines, mention.line
    if len(lines[top].text) > 1000:
        return ()
    cells = lines[top].text.count(CELL)
    while top > max(0, mention.line - 30) and lines[top - 1].text.count(CELL, 0, 1000) == cells:
        top -= 1
    headings = [read_words(cell).cues for cell in lines[top].text[:1000].split(CELL)]
    if top == mention.line or any(map(str.isdigit, lines[top].text)) or sum(map(bool, headings)) < 2:
        return ()
    return headings[min(len(headings) - 1, document.text.count(CELL, document.starts[mention.line], mention.start))]


def heading_features(card: Card) -> Iterator[str]:
    """What the nearest heading says, what the section's does, and what the page is about."""
    first = card.spots[0]
    document, index = first.mention.document, first.mention.line
    line = document.lines[index]
    nearest = index if line.is_heading else line.heading
    if nearest >= 0 and index - nearest < _FURTHEST_HEADING and document.lines[nearest].zone == line.zone:
        if nearest != index:
            words = read_words(document.lines[nearest].text[:_LONGEST_HEADING])
            yield from map(_NAMED["heading"], words.cues)
            yield from (f"h{stem}" for stem in words.stems[:4])
        if (outer := _outer_heading(document, nearest)) >= 0:
            words = read_words(document.lines[outer].text[:_LONGEST_HEADING])
            yield from map(_NAMED["section"], words.cues)
            yield from (f"h{stem}" for stem in words.stems[:4])
    if card.siblings and not first.is_titled and (opener := card.siblings[0].spots[0]) is not first:
        intro = document.lines[opener.mention.line - 1]  # the words before a list speak of all its entries
        if opener.top < opener.mention.line and (intro.is_bold or intro.text.endswith(":")):
            yield from map(_NAMED["section"], opener.above.cues)
    if document.kind == "other" and line.zone == "main":
        yield from map(
            _NAMED["topic"], read_words(f"{document.url.split('/', 3)[-1][-60:]} {document.title[:25]}").cues
        )


def _outer_heading(document: Document, index: int) -> int:
    lines = document.lines
    level, zone = _LEVELS.get(lines[index].block.tag, 7), lines[index].zone
    for _ in range(_MOST_HEADINGS if level > 1 else 0):
        index = lines[index].heading
        if index < 0 or lines[index].zone != zone:
            break
        if _LEVELS.get(lines[index].block.tag, 7) < level:
            return index
    return -1
