"""Builds the features that one mention of a value has by itself: its label, its headings, and the look of its card.

A feature is a string that the model weighs. A cue is a group of phrases with one meaning, such as `seat`. A card is a
group of values that a visitor sees as one entry, and `position` is an occurrence's index in its card.

The name of a cue's feature says where the cue stands:
    label    in the words that introduce the value      near      anywhere before the value in its card
    heading  in the last heading above                  section   in the heading above that one
    after    just after the value
    owner, place, answered_by    the nearest cue that says whose the value is, what place it is, or who answers
"""

import re
from bisect import bisect
from collections.abc import Iterator
from operator import attrgetter

from ...text import LOWER, UPPER, words
from ..candidates.addresses.parts import TOWNS
from ..candidates.candidate import Candidate
from ..reading.document import CELL, Document
from .cues import THIRD_PARTY_CUES, read_words
from .options import Card, Occurrence
from .similarity import SiteSimilarity

# Of each of these groups, only the cue that stands nearest before a value counts.
_CUE_GROUPS = {
    **dict.fromkeys([*THIRD_PARTY_CUES, "weak_credit", "bank", "job", "operator", "copyright", "contact"], "owner"),
    **dict.fromkeys(["seat", "premises", "visit", "former"], "place"),
    **dict.fromkeys(["general", "department", "boss", "staff", "team"], "answered_by"),
}
_OPERATORS_TITLE_CUES = {"general", "department", "premises", "contact", "seat", "visit"}
_HEADING_LEVELS: dict[object, int] = {f"h{level}": level for level in range(1, 7)}
_LOWEST_LEVEL = 7  # of a line that only looks like a heading
_MAX_LABEL, _MAX_HEADING, _MAX_TABLE_ROW = 60, 120, 1000  # characters
_MAX_LINES_TO_HEADING, _MAX_LINES_TO_COMPANY, _MAX_TABLE_ROWS = 60, 30, 30
_MAX_HEADINGS_SEARCHED = 40
_MAX_TITLE_WORDS = 7
_CROWDED_CARD = 40  # values

# A label begins after an earlier number, or after the end of an earlier sentence.
_BEFORE_LABEL = re.compile(rf"[0-9]{{3}} ?[0-9]{{3}}|[{LOWER}]{{2}}\. (?=[{UPPER}][{LOWER}]+ [{LOWER}])")
_MAP_OR_NETWORK_LINK = re.compile(
    r"google|goo\.gl|mapy\.|waze|facebook|instagram|youtu|linkedin|twitter|wa\.me|justice|firmy\.cz"
)
_PLATFORM = re.compile(r"portal|katalog|server|platform|sluzb")


def bucket(count: int) -> str:
    """Returns the name of the range that a count is in, for use in a feature: 1, 2, 3-5, 6-12 or many."""
    return "1" if count <= 1 else "2" if count == 2 else "3-5" if count <= 5 else "6-12" if count <= 12 else "many"


def context_features(occurrence: Occurrence) -> list[str]:
    """Returns the features of the words around a value, and of the line and the page that it stands in."""
    mention, before, opener = occurrence.mention, occurrence.before, occurrence.card.occurrences[0]
    document, position = mention.document, occurrence.card.occurrences.index(occurrence)
    line = document.lines[mention.line]
    label, near = _label_cues(occurrence, position), _earlier_cues(occurrence, position)
    features = [f"zone:{line.zone}", f"page:{document.kind}", *(before.word_features or occurrence.above.word_features)]
    if position and not before.word_features:
        features += opener.before.word_features or opener.above.word_features
    if label or near:
        features += [f"label:{cue}" for cue in label] + [f"near:{cue}" for cue in near]
        features += _nearest_cue_of_each_group([*label, *near], before.cues + opener.before.cues)
    if line.zone == "footer" and "owner:weak_credit" in features:
        features.append("credit_in_footer")
    if occurrence.right - mention.end > 3:
        features += _cues_after(occurrence)
    has_own_label = before.length or occurrence.first_line < mention.line
    if "label:fax" in features and ("phone" not in label or not has_own_label):
        features.append("only_fax")
    if mention.field == "phones" and "number" in label and "phone" not in label:
        features.append("only_number")
    if mention.field == "opening_hours" and ("other_hours" in label or "exception" in label):
        features.append("not_opening_hours")
    line_length = document.starts[occurrence.last_line + 1] - document.starts[mention.line]
    other_characters = line_length - (mention.end - mention.start)
    features.append("alone" if other_characters < 5 else "short_line" if other_characters < 100 else "prose")
    if before.length > 3:
        features.append("in_sentence")
    if line.is_heading:
        features.append("is_main_heading" if line.block.tag == "h1" else "is_heading")
    elif line.is_bold:
        features.append("is_bold")
    return features


def card_features(card: Card, similarity: SiteSimilarity, company_lines: list[int]) -> Iterator[str]:
    """Yields the features that all mentions in a card share: its headings, its title, its size and its neighbours.

    `company_lines` are the sorted indexes of the lines on its page that name unrelated companies.
    """
    yield from _heading_features(card)
    in_card, first = card.occurrences, card.occurrences[0]
    yield f"siblings:{bucket(len(card.siblings))}"
    if card.siblings and card.siblings[0] is card:
        yield "first_sibling"
    if not first.has_title and all(one.before.is_label and one.above.is_label for one in in_card[:6]):
        yield "plain_card"
    if len(in_card) > _CROWDED_CARD and len({one.option for one in in_card}) > _CROWDED_CARD:
        yield "crowded"
    if len(card.values) == 1:
        yield "alone_in_card"
    has_plain_title = 0 < first.above.length < _MAX_TITLE_WORDS and not first.above.cues and first.before.is_label
    if first.has_title and not _OPERATORS_TITLE_CUES.isdisjoint(first.above.cues):
        yield "title:own"
    elif first.has_title or has_plain_title:
        yield f"title:{_kind_of_title(first.mention.document.lines[first.first_line].text, similarity)}"
    if "operator" in first.before.cues and _introduces_hosting_portal(first, similarity.host):
        yield "of_platform"
    if company_lines and first.zone == "main":
        top, bottom = first.mention.line - _MAX_LINES_TO_COMPANY, first.mention.line + _MAX_LINES_TO_COMPANY
        if (count := bisect(company_lines, bottom) - bisect(company_lines, top)) > 2:
            yield f"other_companies:{bucket(count)}"


def links_to_other_site(name: Candidate, host: str) -> bool:
    """Returns whether a name is the text of a link to another site, as an agency's or a partner's is."""
    first = bisect(name.document.links, name.line - 1, key=attrgetter("line"))
    return any(
        link.href.startswith("http") and host not in link.href and not _MAP_OR_NETWORK_LINK.search(link.href)
        for link in name.document.links[first : first + 8]
        if link.line == name.line and name.text[:5] in link.text
    )


def _label_cues(occurrence: Occurrence, position: int) -> tuple[str, ...]:
    """Returns the cues in the words that introduce a value. Values listed in one line share the label of the first."""
    in_card, field = occurrence.card.occurrences, occurrence.mention.field
    while position and in_card[position - 1].mention.field == field:
        if occurrence.before.length or occurrence.above.length:
            break
        if in_card[position - 1].last_line < occurrence.mention.line:
            return ("phone",) if field == "phones" else ()  # the next number in a column of phones
        position -= 1
        occurrence = in_card[position]
    mention, document = occurrence.mention, occurrence.mention.document
    if occurrence.before.length:
        text = document.text[max(occurrence.left, mention.start - _MAX_LABEL) : mention.start]
        text = _BEFORE_LABEL.split(text)[-1] if len(text) > 8 else text
        if CELL not in text:
            return read_words(text).cues
        return read_words(text.rpartition(CELL)[2]).cues or _column_cues(mention) or read_words(text).cues
    if CELL in document.lines[mention.line].text and (cues := _column_cues(mention)):
        return cues
    if occurrence.first_line < mention.line and occurrence.left == document.starts[mention.line]:
        line_above = document.lines[mention.line - 1].text
        if len(line_above) < 45 or line_above.endswith(":"):
            return read_words(line_above[-_MAX_LABEL:]).cues
    return ()


def _column_cues(mention: Candidate) -> tuple[str, ...]:
    """Returns the cues in the heading of the table column that a value stands in."""
    document, lines, top = mention.document, mention.document.lines, mention.line
    if len(lines[top].text) > _MAX_TABLE_ROW:
        return ()
    cells = lines[top].text.count(CELL)
    while top > max(0, mention.line - _MAX_TABLE_ROWS) and lines[top - 1].text.count(CELL, 0, _MAX_TABLE_ROW) == cells:
        top -= 1
    headings = [read_words(cell).cues for cell in lines[top].text[:_MAX_TABLE_ROW].split(CELL)]
    if top == mention.line or any(map(str.isdigit, lines[top].text)) or sum(map(bool, headings)) < 2:
        return ()
    return headings[min(len(headings) - 1, document.text.count(CELL, document.starts[mention.line], mention.start))]


def _earlier_cues(occurrence: Occurrence, position: int) -> list[str]:
    """Returns the cues before a value and before the earlier values of its card, nearest first."""
    card = occurrence.card
    earlier = card.occurrences[max(0, position - 6) : position + 1][::-1]
    # In "Web vytvořili A | B" each name has a card of its own, and the words at the start speak of both.
    for _ in range(3):
        opener = card.occurrences[0]
        if not (card.previous and opener.closeness and opener.closeness.is_same_line) or opener.before.length:
            break
        card = card.previous
        earlier.append(card.occurrences[0])
    return [cue for other in earlier for cue in other.before.cues + other.above.cues]


def _nearest_cue_of_each_group(cues: list[str], cues_in_line: tuple[str, ...]) -> list[str]:
    """Returns the features `owner:CUE`, `place:CUE` and `answered_by:CUE`, each for its first cue in `cues`.

    The groups say whose details follow, what kind of place it is, and who in the firm answers. `cues` are listed
    nearest first. `cues_in_line` precede the value, or its card's first value, in the same line.
    """
    nearest = {_CUE_GROUPS[cue]: cue for cue in reversed(cues) if cue in _CUE_GROUPS}
    # The operator of a payment gateway does not operate the site, so a third party's cue in the same line wins.
    if nearest.get("owner") in ("operator", "contact"):
        nearest["owner"] = next((cue for cue in cues_in_line if cue in THIRD_PARTY_CUES), nearest["owner"])
    return [f"{group}:{cue}" for group, cue in nearest.items()]


def _cues_after(occurrence: Occurrence) -> Iterator[str]:
    """Yields the features of the cues that follow a value in its line. Those in brackets also count as its label."""
    end, right, text = occurrence.mention.end, occurrence.right, occurrence.mention.document.text
    following = text[end : min(right, end + _MAX_LABEL)]
    is_bracketed = following.startswith((" (", "("))
    # In "Alfa s.r.o. (dříve Beta s.r.o.)" the word in brackets introduces the next value, and says nothing of this one.
    introduces_next = right < end + 20 and text[right : right + 1] not in "\n" and ")" not in following
    if not (introduces_next and (is_bracketed or following.startswith(", dří"))):
        yield from [f"after:{cue}" for cue in read_words(following).cues]
        if is_bracketed:
            yield from [f"label:{cue}" for cue in read_words(following.partition(")")[0]).cues]


def _introduces_hosting_portal(occurrence: Occurrence, host: str) -> bool:
    """Returns whether the words before a value say who runs the portal that the site is a subdomain of."""
    *subdomains, portal, _ = ["", "", *host.split(".")]
    text = occurrence.mention.document.folded[occurrence.left : occurrence.mention.start]
    return any(subdomains) and portal in text and bool(_PLATFORM.search(text))


def _kind_of_title(text: str, similarity: SiteSimilarity) -> str:
    """Returns whether a card's title is a `sentence`, names the `site` or a `town`, or is something `other`."""
    parts = words(text[:100])
    if len(parts) > _MAX_TITLE_WORDS:
        return "sentence"
    if any(map(similarity.is_word_of_domain, parts)):
        return "site"
    return "town" if parts and (parts[0] in TOWNS or " ".join(parts[:2]) in TOWNS) else "other"


def _heading_features(card: Card) -> Iterator[str]:
    """Yields the cues of the heading that a card stands under, and of the heading or introduction above that one."""
    first = card.occurrences[0]
    lines, index = first.mention.document.lines, first.mention.line
    nearest = index if lines[index].is_heading else lines[index].heading
    if nearest >= 0 and index - nearest < _MAX_LINES_TO_HEADING and lines[nearest].zone == lines[index].zone:
        if nearest != index:
            yield from [f"heading:{cue}" for cue in read_words(lines[nearest].text[:_MAX_HEADING]).cues]
        if parent := _parent_heading(first.mention.document, nearest):
            yield from [f"section:{cue}" for cue in read_words(parent[:_MAX_HEADING]).cues]
    if card.siblings and not first.has_title and (opener := card.siblings[0].occurrences[0]) is not first:
        introduction = lines[opener.mention.line - 1]  # the words before a list speak of all its entries
        if opener.first_line < opener.mention.line and (introduction.is_bold or introduction.text.endswith(":")):
            yield from [f"section:{cue}" for cue in opener.above.cues]


def _parent_heading(document: Document, index: int) -> str | None:
    """Returns the text of the heading that the heading in line `index` comes under, such as the h2 above an h3."""
    lines = document.lines
    level, zone = _HEADING_LEVELS.get(lines[index].block.tag, _LOWEST_LEVEL), lines[index].zone
    for _ in range(_MAX_HEADINGS_SEARCHED if level > 1 else 0):
        index = lines[index].heading
        if index < 0 or lines[index].zone != zone:
            break
        if _HEADING_LEVELS.get(lines[index].block.tag, _LOWEST_LEVEL) < level:
            return lines[index].text
    return None
