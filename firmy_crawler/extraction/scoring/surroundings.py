"""What stands around one mention: its label, the box that it is in, and who is named there."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain

from ...vocabulary import phrase_finder
from ..candidates.candidate import Candidate
from ..lexicon import lexicon
from ..reading.document import CELL, Document, Line

_find_cues = phrase_finder(lexicon("cues"))
_OTHER_NUMBER = re.compile(r"[0-9]{3} ?[0-9]{3}")
_HAS_WORD = re.compile(r"[^\W\d_]").search

# Of each of these sets, the cue that stands nearest before a value decides.
_STRANGER_CUES = {"credit", "weak_credit", "authority", "processor", "officer", "bank", "reference", "event", "job"}
_OWNER_CUES = _STRANGER_CUES | {"operator", "copyright", "contact"}
_PLACE_CUES = {"seat", "premises", "visit", "former"}
_DESK_CUES = {"general", "department", "boss", "staff", "team"}
CONTACTS = ("phones", "emails")
_LINES_ABOVE = 7
_CHARACTERS_BEFORE = 220
_NAMED = {place: {cue: f"{place}:{cue}" for cue in lexicon("cues")} for place in ("label", "near", "after", "heading")}


@dataclass(slots=True)
class Surroundings:
    features: list[str]
    before: list[Candidate]  # other values in the same box, nearest first
    after: list[Candidate]


def _deciding(cues: list[str], in_line: list[str]) -> Iterator[str]:
    for name, kind in (("owner", _OWNER_CUES), ("place", _PLACE_CUES), ("desk", _DESK_CUES)):
        if not kind.isdisjoint(cues):
            nearest, *further = [cue for cue in cues if cue in kind]
            # Whoever operates the payment gateway does not operate the site.
            is_of_other = nearest == "operator" and further[:1] in (["processor"], ["credit"]) and further[0] in in_line
            yield f"{name}:{further[0] if is_of_other else nearest}"


def is_company(mention: Candidate) -> bool:
    return mention.field == "company_name" and "person" not in mention.traits


def _masked(document: Document, lines: dict[int, list[Candidate]]) -> str:
    """The text with names, addresses and e-mails blanked, since a word in one of them is no cue."""
    parts: list[str] = []
    position = 0
    for mention in chain.from_iterable(lines.values()):
        if mention.field in ("company_name", "addresses", "emails") and mention.start >= position:
            parts += document.text[position : mention.start], " " * (mention.end - mention.start)
            position = mention.end
    return "".join([*parts, document.text[position:]])


class Reader:
    """Reads the surroundings of one site's mentions."""

    def __init__(self, candidates: Iterable[Candidate]) -> None:
        self.on_line: dict[Document, dict[int, list[Candidate]]] = defaultdict(dict)
        self.place: dict[Candidate, int] = {}
        for candidate in sorted(candidates, key=lambda candidate: candidate.start):
            if candidate.line >= 0:
                line = self.on_line[candidate.document].setdefault(candidate.line, [])
                self.place[candidate] = len(line)
                line.append(candidate)
        self.texts = {document: _masked(document, lines) for document, lines in self.on_line.items()}
        self.cues = cache(lambda text: [group for group, _ in reversed(_find_cues(text))])  # nearest first

    def read(self, mention: Candidate) -> Surroundings:
        if mention.line < 0:
            return Surroundings([], [], [])
        document, index = mention.document, mention.line
        text, line, on_line = self.texts[document], document.lines[index], self.on_line[document]
        line_start, last = document.starts[index], document.line_at(mention.end)
        line_end = document.starts[last + 1] - 1
        left = max(line_start, mention.start - _CHARACTERS_BEFORE)
        place = self.place[mention]
        before = [other for other in reversed(on_line[index][max(0, place - 8) : place]) if other.end >= left]
        after = [other for other in on_line[index][place + 1 : place + 5] if other.start - mention.end < 140]
        if last != index:
            after += on_line.get(last, [])[:4]

        above = self._lines_above(mention) if left == line_start else []
        label = self._label(mention, before, left, above)
        in_line = self.cues(text[left : mention.start])
        in_box = [
            cue
            for other in self._same_entry(mention, before, above)
            for cue in self.cues(self._line_end(document, other))
        ]
        following = text[mention.end : min(after[0].start if after else line_end, mention.end + 50)]

        near = in_line + in_box
        features = [f"zone:{line.zone}", f"page:{document.kind}"]
        features += map(_NAMED["label"].__getitem__, label)
        features += map(_NAMED["near"].__getitem__, near)
        if following:
            features += map(_NAMED["after"].__getitem__, self.cues(following))
        if line.heading >= 0 and index - line.heading < 60 and document.lines[line.heading].zone == line.zone:
            features += map(_NAMED["heading"].__getitem__, self.cues(self._line_end(document, line.heading)))
        if label or near:
            features += _deciding(label + near, in_line)
        if following.startswith((" (", "(")):
            features += [f"label:{cue}" for cue in self.cues(following.partition(")")[0])]
        if "label:fax" in features and "phone" not in label:
            features.append("only_fax")
        rest = line_end - line_start - (mention.end - mention.start)
        features.append("alone" if rest < 4 else "short_line" if rest < 100 else "prose")
        if line.is_heading:
            features.append("is_heading")

        for other in above:
            if other in on_line:
                before += on_line[other][:-5:-1]
        if line_end - mention.end < 140:
            after += self._values_below(mention, last)
        return Surroundings(features, before, after)

    def _line_end(self, document: Document, index: int) -> str:
        end = document.starts[index + 1] - 1
        return self.texts[document][max(document.starts[index], end - 160) : end]

    def _label(self, mention: Candidate, before: list[Candidate], left: int, above: list[int]) -> list[str]:
        """The cues in the words that introduce a value. Values in a row share the label of the first."""
        document, end = mention.document, mention.start
        for other in before:
            if other.field != mention.field or _HAS_WORD(document.text[other.end : end].replace("nebo", "")):
                left = other.end
                break
            end = other.start
        text = _OTHER_NUMBER.split(self.texts[document][max(left, end - 60) : end])[-1]
        if _HAS_WORD(text) or "©" in text:
            return self.cues(text.rpartition(CELL)[2]) or self._column_label(mention) or self.cues(text)
        if cues := self._column_label(mention):
            return cues
        if not above and mention.line and left == document.starts[mention.line]:
            above = [mention.line - 1] if mention.line - 1 in self.on_line[document] else []
        if above and left == document.starts[mention.line]:
            previous = document.lines[above[0]].text
            if above[0] in self.on_line[document]:  # the next number in a column of phones
                return ["phone"] if self.on_line[document][above[0]][-1].field == mention.field == "phones" else []
            if len(previous) < 45 or previous.endswith(":"):
                return self.cues(previous[-60:])
        return []

    def _column_label(self, mention: Candidate) -> list[str]:
        """The cues in the heading of a table's column."""
        document, lines = mention.document, mention.document.lines
        text, top = lines[mention.line].text, mention.line
        if len(text) > 1000 or CELL not in text:
            return []
        while top > max(0, mention.line - 30) and lines[top - 1].text.count(CELL, 0, 1000) == text.count(CELL):
            top -= 1
        if top in self.on_line[document] or any(map(str.isdigit, lines[top].text)) or not self._is_header(lines[top]):
            return []
        return self.cues(
            lines[top].text.split(CELL)[document.text.count(CELL, document.starts[mention.line], mention.start)]
        )

    def _is_header(self, row: Line) -> bool:
        return sum(bool(self.cues(cell)) for cell in row.text.split(CELL)[:12]) > 1

    def _lines_above(self, mention: Candidate) -> list[int]:
        """The lines above a mention that speak of it, nearest first, leaving out boxes that hold a rival value."""
        lines, on_line = mention.document.lines, self.on_line[mention.document]
        rivals = CONTACTS if mention.field in CONTACTS else (mention.field,)
        kept: list[int] = []
        index, shared_depth = mention.line - 1, lines[mention.line].shared_depth
        lowest = max(0, mention.line - _LINES_ABOVE)
        while index >= lowest and lines[index].zone == lines[mention.line].zone:
            top = index
            while top > max(0, lowest - _LINES_ABOVE) and lines[top].shared_depth > shared_depth:
                top -= 1
            fields = {other.field for line in range(top, index + 1) if line in on_line for other in on_line[line][:8]}
            if top == index and mention.field in fields:
                if kept and mention.field != "company_name" and any(line not in on_line for line in kept):
                    break  # a flat list, in which the words in between began a new entry
            elif top == index or fields.isdisjoint(rivals):
                for line in range(index, max(top, lowest) - 1, -1):
                    kept.append(line)
                    if lines[line].is_heading and not self._is_mere_label(lines[line].text):
                        return kept
            shared_depth = min(shared_depth, lines[top].shared_depth)
            index = top - 1
        return kept

    def _same_entry(self, mention: Candidate, before: list[Candidate], above: list[int]) -> Iterator[int]:
        """A company's name begins an entry, so what is said of the values above it is not said of this one."""
        named, on_line = any(map(is_company, [mention, *before])), self.on_line[mention.document]
        for index in above:
            if index in on_line:
                if named and not all("person" in value.traits for value in on_line[index][:8]):
                    return
                named = named or any(map(is_company, on_line[index][:8]))
            yield index

    def _is_mere_label(self, text: str) -> bool:
        return len(text) < 14 and not {"phone", "email", "address", "identity"}.isdisjoint(self.cues(text))

    def _values_below(self, mention: Candidate, last: int) -> list[Candidate]:
        lines, on_line = mention.document.lines, self.on_line[mention.document]
        found: list[Candidate] = []
        for index in range(last + 1, min(last + 6, len(lines))):
            if lines[index].zone != lines[last].zone or len(lines[index].text) > 250:
                break
            if lines[index].is_heading and mention.field in CONTACTS and not self._is_mere_label(lines[index].text):
                break
            if index in on_line:
                found += on_line[index][:4]
        return found
