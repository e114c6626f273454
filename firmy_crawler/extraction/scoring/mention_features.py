"""The features that a mention has by itself: its label, the headings above it, and the look of its card.

The name of a cue's feature says where the cue stands:
    label    in the words that introduce the value      near      anywhere before the value in its card
    after    just after the value                       far       in a long sentence above the card
    heading  in the last heading above                  section   in the heading above that one
    topic    in the page's title or URL                 owner, place, desk   the nearest cue of such a group
"""

import re
from bisect import bisect
from collections.abc import Iterator
from operator import attrgetter

from ...text import LOWER, UPPER, words
from ..candidates.addresses.parts import TOWNS
from ..candidates.candidate import Candidate
from ..reading.document import CELL, Document
from .cards import Card, Spot
from .cues import CUES, THIRD_PARTY_CUES, read_words
from .likeness import Likeness

# Of each of these groups, only the cue that stands nearest before a value counts.
_CUE_GROUPS = {
    **dict.fromkeys([*THIRD_PARTY_CUES, "weak_credit", "bank", "job", "operator", "copyright", "contact"], "owner"),
    **dict.fromkeys(["seat", "premises", "visit", "former"], "place"),
    **dict.fromkeys(["general", "department", "boss", "staff", "team"], "desk"),
}
_PLACES = ("label", "near", "far", "after", "heading", "section", "topic", "owner", "place", "desk")
_NAMED = {place: {cue: f"{place}:{cue}" for cue in CUES}.__getitem__ for place in _PLACES}
_OWN_TITLES = {"general", "department", "premises", "contact", "seat", "visit"}
_LEVELS: dict[object, int] = {f"h{level}": level for level in range(1, 7)}
_LONGEST_LABEL, _LONGEST_HEADING = 60, 120  # characters
_FURTHEST_HEADING, _NEAR_COMPANIES = 60, 30  # lines
_MOST_HEADINGS = 40  # that are passed in search of the section's heading
_CROWD = 40  # values in one card

_NO_PART_OF_LABEL = re.compile(rf"[0-9]{{3}} ?[0-9]{{3}}|[{LOWER}]{{2}}\. (?=[{UPPER}][{LOWER}]+ [{LOWER}])")
_DATE = re.compile(r"[0-9]\. ?(?:[0-9]{1,2}\.|(?:led|úno|bře|dub|kvě|čer|srp|zář|říj|lis|pro)\w+ 20)")
_NEUTRAL_LINK = re.compile(
    r"google|goo\.gl|mapy\.|waze|facebook|instagram|youtu|linkedin|twitter|wa\.me|justice|firmy\.cz"
)
_PLATFORM = re.compile(r"portal|katalog|server|platform|sluzb")


def bucket(count: int) -> str:
    """Returns the range that a count is in, for use in a feature."""
    return "1" if count <= 1 else "2" if count == 2 else "3-5" if count <= 5 else "6-12" if count <= 12 else "many"


def word_features(spot: Spot) -> list[str]:
    mention, spots = spot.mention, spot.card.spots
    document, position = mention.document, spots.index(spot)
    line = document.lines[mention.line]
    label = _label(spot, position)
    near = [*spot.before.cues, *spot.above.cues]
    for other in spots[max(0, position - 6) : position][::-1]:
        near += other.before.cues + other.above.cues
    features = [f"zone:{line.zone}", f"page:{document.kind}", *(spot.before.stems or spot.above.stems)]
    features += map(_NAMED["label"], label)
    features += map(_NAMED["near"], near)
    features += _nearest_of_each_group([*label, *near], spot.before.cues + spots[0].before.cues)
    if line.zone == "footer" and "owner:weak_credit" in features:
        features.append("credit_in_footer")
    top = spots[0].first_line
    if line.zone == "main" and top and len(sentence := document.lines[top - 1].text) > _LONGEST_LABEL:
        features.append("below_prose")
        features += map(_NAMED["far"], THIRD_PARTY_CUES.intersection(read_words(sentence[-_LONGEST_HEADING:]).cues))
    if position and not spot.before.stems:
        features += spots[0].before.stems or spots[0].above.stems
    if spot.right - mention.end > 3:
        features += _following_cues(spot)
    if "label:fax" in features and ("phone" not in label or not (spot.before.length or spot.first_line < mention.line)):
        features.append("only_fax")
    if mention.field == "phones" and "number" in label and "phone" not in label:
        features.append("only_number")
    if mention.field == "opening_hours" and ("other_hours" in label or "exception" in label):
        features.append("not_opening_hours")
    rest = document.starts[spot.last_line + 1] - document.starts[mention.line] - (mention.end - mention.start)
    features.append("alone" if rest < 5 else "short_line" if rest < 100 else "prose")
    if spot.before.length > 3:
        features.append("in_sentence")
    if line.is_heading:
        features.append("is_main_heading" if line.block.tag == "h1" else "is_heading")
    elif line.is_bold:
        features.append("is_bold")
    return features


def _following_cues(spot: Spot) -> Iterator[str]:
    end, text = spot.mention.end, spot.mention.document.text
    following = text[end : min(spot.right, end + _LONGEST_LABEL)]
    is_bracketed = following.startswith((" (", "("))
    # In "Alfa s.r.o. (dříve Beta s.r.o.)" the word in brackets introduces the next value, and says nothing of this one.
    introduces_next = spot.right < end + 20 and text[spot.right : spot.right + 1] not in "\n" and ")" not in following
    if not (introduces_next and (is_bracketed or following.startswith(", dří"))):
        yield from map(_NAMED["after"], read_words(following).cues)
        if is_bracketed:
            yield from map(_NAMED["label"], read_words(following.partition(")")[0]).cues)


def _nearest_of_each_group(cues: list[str], in_line: tuple[str, ...]) -> Iterator[str]:
    nearest = {_CUE_GROUPS[cue]: cue for cue in reversed(cues) if cue in _CUE_GROUPS}
    # The operator of a payment gateway does not operate the site, so a third party's cue in the same line wins.
    if (owner := nearest.get("owner")) in ("operator", "contact"):
        nearest["owner"] = next((cue for cue in in_line if cue in THIRD_PARTY_CUES), owner or "")
    return (_NAMED[group](cue) for group, cue in nearest.items())


def _label(spot: Spot, position: int) -> tuple[str, ...]:
    """Returns the cues in the words that introduce a value. Values in a row share the label of the first."""
    spots, field = spot.card.spots, spot.mention.field
    while position and spots[position - 1].mention.field == field and not spot.before.length:
        if spot.above.length:
            break
        if spots[position - 1].last_line < spot.mention.line:
            return ("phone",) if field == "phones" else ()  # the next number in a column of phones
        position -= 1
        spot = spots[position]
    mention, document = spot.mention, spot.mention.document
    if spot.before.length:
        text = document.text[max(spot.left, mention.start - _LONGEST_LABEL) : mention.start]
        text = _NO_PART_OF_LABEL.split(text)[-1] if len(text) > 8 else text
        if CELL not in text:
            return read_words(text).cues
        return read_words(text.rpartition(CELL)[2]).cues or _column_label(spot) or read_words(text).cues
    if CELL in document.lines[mention.line].text and (cues := _column_label(spot)):
        return cues
    if spot.first_line < mention.line and spot.left == document.starts[mention.line]:
        previous = document.lines[mention.line - 1].text
        if len(previous) < 45 or previous.endswith(":"):
            return read_words(previous[-_LONGEST_LABEL:]).cues
    return ()


def _column_label(spot: Spot) -> tuple[str, ...]:
    """Returns the cues in the heading of a table's column."""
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


def card_features(card: Card, likeness: Likeness, company_lines: list[int]) -> Iterator[str]:
    """Yields what all mentions in a card share. `company_lines` are the lines of its page that name other companies."""
    yield from _heading_features(card)
    first = card.spots[0]
    document, index = first.mention.document, first.mention.line
    yield f"siblings:{bucket(len(card.siblings))}"
    if card.siblings and card.siblings[0] is card:
        yield "first_sibling"
    if not first.is_titled and all(spot.before.is_label and spot.above.is_label for spot in card.spots[:6]):
        yield "plain_card"
    if len(card.spots) > _CROWD and len({spot.option for spot in card.spots}) > _CROWD:
        yield "crowded"
    if len(card.values) == 1:
        yield "lone"
    if first.is_titled and not _OWN_TITLES.isdisjoint(first.above.cues):
        yield "title:own"
    elif first.is_titled or (0 < first.above.length < 7 and not first.above.cues and first.before.is_label):
        yield f"title:{_kind_of_title(document.lines[first.first_line].text, likeness)}"
    if names := [name for spot in card.spots[:3] for name in spot.before.names if name not in TOWNS]:
        yield "names_site" if any(map(likeness.is_site_word, names)) else "names_other"
    if "operator" in first.before.cues and _names_platform(first, likeness.host):
        yield "of_platform"
    if document.lines[index].zone != "main":
        return
    if _DATE.search(document.text, max(document.starts[first.first_line], first.left - 400), first.mention.start):
        yield "dated"
    if _outward_links(document, first.first_line, card.spots[-1].last_line + 1, likeness.host):
        yield "card_links_out"
    if (count := bisect(company_lines, index + _NEAR_COMPANIES) - bisect(company_lines, index - _NEAR_COMPANIES)) > 2:
        yield f"strangers:{bucket(count)}"


def _names_platform(spot: Spot, host: str) -> bool:
    """Whether the words before a value say who runs the portal that the site is a subdomain of."""
    *tenant, parent, _ = ["", "", *host.split(".")]
    text = spot.mention.document.folded[spot.left : spot.mention.start]
    return any(tenant) and parent in text and bool(_PLATFORM.search(text))


def _kind_of_title(text: str, likeness: Likeness) -> str:
    parts = words(text[:100])
    if len(parts) > 7:
        return "sentence"
    if any(map(likeness.is_site_word, parts)):
        return "site"
    return "town" if parts and (parts[0] in TOWNS or " ".join(parts[:2]) in TOWNS) else "other"


def _outward_links(document: Document, first_line: int, last_line: int, host: str) -> list[str]:
    """Returns the texts of the links in some lines that lead to other organisations' sites."""
    first = bisect(document.links, first_line - 1, key=attrgetter("line"))
    links = [link for link in document.links[first : first + 8] if link.line <= last_line and host not in link.href]
    return [link.text for link in links if link.href.startswith("http") and not _NEUTRAL_LINK.search(link.href)]


def links_out(name: Candidate, host: str) -> bool:
    """Whether a name is the text of a link to another site, as an agency's or a partner's is."""
    return any(name.text[:5] in text for text in _outward_links(name.document, name.line, name.line, host))


def _heading_features(card: Card) -> Iterator[str]:
    """Yields the cues of the nearest heading, of the heading above that one, and of the page's title and URL."""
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
        if opener.first_line < opener.mention.line and (intro.is_bold or intro.text.endswith(":")):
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
