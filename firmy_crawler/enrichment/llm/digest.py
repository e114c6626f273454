"""Builds the digest of a site: an excerpt of at most 6,000 characters, which is sent to a language model.

A segment is a line of a page, or a part of a long line. A passage is a few lines with a priority, which go into the
digest together. An option is one distinct value that our parsers found, and its mentions are the places where it
occurs. The scorer is our own model, which gives each option a probability.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any, NamedTuple

from ...errors import FirmyError
from ...extraction.aggregation.redaction import without_contacts
from ...extraction.candidates.candidate import Candidate
from ...extraction.candidates.social import NETWORKS
from ...extraction.questions.question import Question
from ...extraction.reading.document import Document
from ...extraction.scoring.options import Option
from ...extraction.stages import read
from ...items import Site
from ...stemming import stem
from ...text import squeeze, words

MAX_CHARACTERS = 6000
CONTACTS = ("phones", "emails")
HIDDEN = "(hidden)"
# A contact that our scorer gives a lower chance is an employee's, a fax or a third party's, and is never sent.
MIN_CONTACT_PROBABILITY = 0.05
MIN_STAND_IN_PROBABILITY = 0.01  # where the record has no phone or no e-mail, and a manager's may stand in

_FIELDS = {"company_name", "company_in", "vat_id", "addresses", "opening_hours", *CONTACTS, *NETWORKS}
_GAP = "..."
_MAX_MENTIONS = 6  # of one value
_MAX_MATCHES = 20  # of one pattern on one page
_MAX_SEGMENTS_OF_A_VALUE = 24  # enough for a week with each day and each span on a line of its own
_MAX_BACKGROUND_LINES = 300  # of one footer or contact page
_HOME_LINES = 8  # from the top of the home page, which say what kind of organisation it is
# A line, or a part of a long line that ends after a sentence if it can.
_SEGMENT = re.compile(r"[^\n]{1,240}(?=\n|\Z)|[^\n]{60,240}[a-zá-ž]{4}[.!?] |[^\n]{1,240} |[^\n]{1,240}")
# Contacts that our parsers may have passed over: foreign numbers, spaced Czech ones and e-mail addresses.
_CONTACT = re.compile(
    r"\+ ?(?!420)\d{2,3}(?:[ -]?\d){8,}|\b[2-9]\d\d \d{3} \d{3}\b|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
)
# Text that may state a value that the parsers have missed. It is matched without case and diacritics.
_SIGNS_OF_VALUE = re.compile(
    r"\b(?:ico?\b|sidl[oe]|se sidlem|fakturacn|provozovatel|provozuje|provozovn|prodavajicim? je|spravcem? "
    r"(?:osobnich|vasich|je)|adresa\b|pobock|najdete nas|ordinacni|(?:otevira?ci|provozni|pracovni|prodejni|uredni) "
    r"(?:dob|hod)|otevreno|non-? ?stop|po ?- ?(?:pa|ne|so|ct)\b|[1-7]\d\d \d\d [a-z]{3}|\d[:.][03]0 ?(?:-|do|az) ?\d)|©"
)


class Choice(NamedTuple):
    """A value that our parsers found and that the digest shows."""

    field: str  # every address is under `addresses`
    value: Any
    probability: float  # our scorer's, that it belongs in the record
    start: int  # of the line that shows it, in the digest's text
    end: int


@dataclass(slots=True)
class Digest:
    """The excerpt that the language model reads, with the pages and the parsed values that it contains."""

    text: str = ""
    pages: list[tuple[int, str]] = field(default_factory=list)  # where each page starts in the text, and its URL
    choices: list[Choice] = field(default_factory=list)
    questions: dict[str, str] = field(default_factory=dict)  # the user's own in plain words, by name

    def page_at(self, position: int) -> str:
        """Returns the URL of the page that a position in the text comes from."""
        return next(url for start, url in reversed(self.pages) if start <= position)


class _Line(NamedTuple):
    """A line of the digest. Lines sort in the order in which they are shown."""

    page: int
    segment: int  # for a link, the segment that it stands in; -1 for metadata
    is_markup: bool  # it comes from a link's target or from metadata, and visitors do not see it
    text: str


Passage = tuple[float, list[_Line]]  # its priority, from 0 to 1, and its lines


class _Page:
    """A page's text in segments, with the contacts hidden that must not be sent."""

    def __init__(self, number: int, document: Document, contacts: list[Candidate], sendable: set[str]) -> None:
        """Splits the page with the index `number` into segments, and masks every phone and e-mail not in `sendable`.

        `contacts` are the phones and e-mails that our parsers found on the whole site.
        """
        self.number, self.document = number, document
        self.title = without_contacts(document.title[:300], set())[:100]
        self._spans = [match.span() for match in _SEGMENT.finditer(document.text)]
        self._starts = [start for start, _ in self._spans]
        characters = list(document.text)
        printed = [found for found in contacts if found.document is document and found.start < found.end]
        hidden = [(found.start, found.end) for found in printed if found.value not in sendable]
        for start, end in [*hidden, *(match.span() for match in _CONTACT.finditer(document.text))]:
            characters[start:end] = "\0" * (end - start)
        for found in printed:
            if found.value in sendable:
                characters[found.start : found.end] = document.text[found.start : found.end]
        self._text = "".join(characters)

    def segment_at(self, position: int) -> int:
        """Returns the index of the segment that holds a position of the page's text."""
        return max(0, bisect_right(self._starts, position) - 1)

    def lines(self, first: int, last: int) -> list[_Line]:
        """Returns the segments from `first` to `last` as lines of the digest, with a mark for each hidden contact."""
        indexes = range(max(0, first), min(last + 1, len(self._spans)))
        texts = {index: self._text[slice(*self._spans[index])] for index in indexes}
        shown = {index: squeeze(re.sub("\0+", HIDDEN, text).replace("\t", " | ")) for index, text in texts.items()}
        return [_Line(self.number, index, False, text) for index, text in shown.items()]

    def lines_around(self, start: int, end: int, above: int = 0, below: int = 0) -> list[_Line]:
        """Returns the lines that hold the text from `start` to `end`, with `above` more before and `below` more after.

        If `above` is not 0, the heading that the text stands under comes first.
        """
        first = self.segment_at(start)
        last = min(self.segment_at(max(start, end - 1)), first + _MAX_SEGMENTS_OF_A_VALUE)
        lines = self.lines(first - above, last + below)
        if lines and above:
            document = self.document
            heading = document.lines[min(document.line_at(start), len(document.lines) - 1)].heading
            if heading >= 0 and (index := self.segment_at(document.starts[heading])) < first - above:
                lines = self.lines(index, index) + lines
        return lines

    def line_of(self, mention: Candidate) -> _Line:
        """Returns the digest's line for one mention of a value.

        A value from a link's target or from metadata is not in the page's text, and gets a line such as `[link] value`.
        """
        if mention.start < mention.end:
            return self.lines(segment := self.segment_at(mention.start), segment)[0]
        if mention.start >= 0:
            return _Line(self.number, self.segment_at(mention.start), True, f"[link] {mention.value}"[:300])
        shown = mention.text if mention.field == "opening_hours" else mention.value
        return _Line(self.number, -1, True, squeeze(f"[metadata] {mention.field}: {shown}")[:300])

    def zone_of(self, line: _Line) -> str:
        """Returns the part of the page that a line comes from: header, nav, main or footer."""
        if line.segment < 0 or not self._starts:
            return "main"
        return self.document.lines[self.document.line_at(self._starts[line.segment])].zone


def refuse_plain_questions(questions: Iterable[Question]) -> None:
    """Raises FirmyError if any of the user's questions is in plain words, which only a language model can answer.

    A command that names no model would leave that question's column empty.
    """
    if name := next((question.name for question in questions if question.question), None):
        raise FirmyError(f"The question “{name}” is in plain words, so it needs -a llm=MODEL or --llm MODEL.")


def digest_of(site: Site) -> Digest:
    """Builds the digest of a site whose record has already been extracted."""
    questions = {question.name: question.question for question in site.questions if question.question}
    filled = {option.chosen for option in site.options or ()}
    options = [option for option in site.options or () if option.field in _FIELDS and _may_be_sent(option, filled)]
    sendable = {mention.value for option in options if option.field in CONTACTS for mention in option.mentions}
    contacts = [found for found in site.candidates if found.field in CONTACTS]
    pages = {document: _Page(number, document, contacts, sendable) for number, document in enumerate(read(site))}
    passages = [passage for option in options for passage in _passages_about_value(option, pages)]
    for page in pages.values():
        passages += _background_passages(page)
    for question in questions.values():
        passages += _passages_about_question(question, list(pages.values()))
    digest, positions = _fit_into_limit(passages, list(pages.values()))
    digest.questions = questions
    for option in options:
        for mention in _best_mentions(option):
            if (line := pages[mention.document].line_of(mention)) in positions:
                value = str(mention.value) if option.field == "addresses" else mention.value
                start = positions[line]
                digest.choices.append(Choice(option.field, value, option.probability, start, start + len(line.text)))
    return digest


def _may_be_sent(option: Option, filled_fields: set[str]) -> bool:
    """Returns whether the language model may see a value. A phone or e-mail that is very likely private is withheld.

    Fewer are withheld if the record has no phone or no e-mail, as `filled_fields` shows, since a manager's is then
    used.
    """
    least = MIN_CONTACT_PROBABILITY if option.field in filled_fields else MIN_STAND_IN_PROBABILITY
    return option.field not in CONTACTS or bool(option.chosen) or option.probability >= least


def _best_mentions(option: Option) -> list[Candidate]:
    """Returns the first few mentions of a value, starting with the one that the record would quote."""
    return list(dict.fromkeys([option.cited, *option.mentions]))[:_MAX_MENTIONS]


def _passages_about_value(option: Option, pages: dict[Document, _Page]) -> Iterator[Passage]:
    """Yields passages for each mention of a value: its own line, then ever more context at ever lower priority.

    A likelier value has a higher priority, and each further mention a lower one.
    """
    # People's names get a lower priority, since a site may name hundreds.
    floor = 0.3 if "person" in option.mentions[0].traits else 0.6
    priority = 1.0 if option.chosen else floor + (0.95 - floor) * option.probability**0.25
    for index, mention in enumerate(_best_mentions(option)):
        page, weight = pages[mention.document], priority * (0.75 - 0.05 * index if index else 1)
        own = [] if mention.start < mention.end else [page.line_of(mention)]
        if mention.start < 0:
            yield weight, own
            continue
        if option.chosen and not index:
            yield weight, own or page.lines_around(mention.start, mention.end)
        if option.field in NETWORKS:
            yield weight * 0.9, own + page.lines_around(mention.start, mention.end)
        else:
            yield weight * 0.9, own + page.lines_around(mention.start, mention.end, above=2, below=1)
            yield weight * 0.6, own + page.lines_around(mention.start, mention.end, above=4, below=3)


def _background_passages(page: _Page) -> Iterator[Passage]:
    """Yields passages that may hold a value which no parser found, and the top of the home page.

    Such a value may stand in the lines around words such as "sídlo", in the footer or on a contact page.
    """
    document = page.document
    is_legal_text = document.kind in ("terms", "privacy")
    for cue in islice(_SIGNS_OF_VALUE.finditer(document.folded), _MAX_MATCHES):
        yield 0.4 if is_legal_text else 0.58, page.lines_around(*cue.span(), above=1, below=2)
    lines = list(zip(document.starts, document.lines, strict=False))
    zones = ("footer", "main") if document.kind == "contact" else ("footer",)
    for start, line in islice(((start, line) for start, line in lines if line.zone in zones), _MAX_BACKGROUND_LINES):
        yield 0.25 if len(line.text) < 100 else 0.1, page.lines_around(start, start)
    if not page.number:
        for index, start in enumerate(islice((start for start, line in lines if line.zone == "main"), _HOME_LINES)):
            yield 0.5 if index < 3 else 0.2, page.lines_around(start, start)


def _passages_about_question(question: str, pages: list[_Page]) -> Iterator[Passage]:
    """Yields the lines that share the most and the rarest words with a user's question."""
    stems = {stem(word)[:6] for word in words(question) if len(word) > 2}
    weights: dict[tuple[_Page, int], float] = {}
    for beginning in sorted(stems):
        found = [(page, match) for page in pages for match in re.finditer(rf"\b{beginning}", page.document.folded)]
        places = dict.fromkeys((page, page.segment_at(match.start())) for page, match in found)
        for place in places:
            weights[place] = weights.get(place, 0) + 1 / len(places) ** 0.5
    for rank, (page, segment) in enumerate(sorted(weights, key=lambda place: -weights[place])[:8]):
        yield 0.92 - 0.08 * rank, page.lines(segment, segment)
        yield 0.6 - 0.08 * rank, page.lines(segment - 1, segment + 1)


def _fit_into_limit(passages: list[Passage], pages: list[_Page]) -> tuple[Digest, dict[_Line, int]]:
    """Builds a digest from the passages with the highest priority that fit in MAX_CHARACTERS.

    Returns the digest and the position of each line in its text. A passage that only repeats another page is left out.
    """
    chosen: dict[_Line, None] = {}  # the most useful first
    first_pages: dict[str, int] = {}  # by the text of a chosen line
    room = MAX_CHARACTERS
    for _, lines in sorted(passages, key=lambda passage: -passage[0]):
        new = [line for line in lines if line not in chosen]
        is_repeated = all(first_pages.get(line.text, line.page) != line.page for line in new)
        if not is_repeated and (size := sum(len(line.text) + 1 for line in new)) <= room:
            room -= size
            for line in new:
                chosen[line] = None
                first_pages.setdefault(line.text, line.page)
    # Titles and separators need room too, so the least useful lines are dropped until the text fits.
    while True:
        digest, positions = _lay_out(sorted(chosen), pages)
        if (excess := len(digest.text) - MAX_CHARACTERS) <= 0:
            return digest, positions
        while excess > 0 and chosen:
            excess -= len(chosen.popitem()[0].text) + len(_GAP) + 2


def _lay_out(lines: list[_Line], pages: list[_Page]) -> tuple[Digest, dict[_Line, int]]:
    """Returns the digest of these lines, with marks for pages, zones and gaps, and where each line starts in it."""
    digest, positions = Digest(), {}
    for number, own in groupby(lines, key=lambda line: line.page):
        page, previous, zone = pages[number], -1, "main"
        digest.pages.append((len(digest.text), page.document.url))
        digest.text += f"=== {page.document.url[:100]} {page.title}\n"
        for line in own:
            if line.segment > previous + 1:
                digest.text += f"{_GAP}\n"
            if zone != (zone := page.zone_of(line)):
                digest.text += f"[{zone}]\n"
            positions[line], previous = len(digest.text), line.segment
            digest.text += f"{line.text}\n"
    return digest, positions
