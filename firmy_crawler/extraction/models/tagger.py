"""The candidates of `--method ml`, which two models propose in place of the rules.

The block classifier is a linear model that sorts lines into company details, opening hours and other. The tagger is a
conditional random field that marks company names, people and the parts of addresses in the lines of details.

A block is a line of a page, or a part of a long one. A window is a run of close blocks that the tagger reads at once. A
span is a start and an end in the page's text. An IČO is a Czech registration number.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice
from typing import NamedTuple

import pycrfsuite

from ...text import fold, fold_words, squeeze
from ..candidates.addresses.parts import TOWNS, is_foreign
from ..candidates.addresses.postal import address_from, traits_of
from ..candidates.candidate import Candidate, in_text
from ..candidates.names.legal import legal_form
from ..candidates.names.people import FIRST_NAMES, TITLES
from ..reading.document import Document

Span = tuple[int, int]

ADDRESS_TAGS = ("street", "postcode", "town")
OUTSIDE = "O"  # the tag of a token that is no part of a name or an address
BETWEEN = "between"  # the tag between the parts of an address, so that the model remembers them across a comma
BLOCK_STEM_LENGTH = 6  # cutting words short stands in for stemming, at a fraction of its cost

_TAGGED_FIELDS = ("company_name", "addresses")
_MIN_TAG_PROBABILITY = 0.45
_MAX_BLOCK, _SHORT_LINE, _MAX_CONTEXT, _MAX_GAP_IN_ADDRESS = 240, 70, 50, 30  # characters
_MAX_WINDOWS, _MAX_BLOCKS_IN_WINDOW = 40, 8  # the former is for each page
_NEARBY_LINES = range(-3, 3)
_TOKEN = re.compile(r"[\w.+-]{1,40}@[\w.-]+|[^\W\d_]+|[0-9]+|[\n\t\x1f]|\S")
_DIGITS_TO_ZERO = str.maketrans("123456789", "000000000")  # the model learns the shapes of numbers, and no number
_LEGAL_HINT = re.compile(r"\bico?\b|\bsidl|\badres|\bprovoz[uo]|\bspravce|gdpr|\bidentifikacni c")
_HOUSE_NUMBER = re.compile(r"[0-9](?<=[a-z.] [0-9])[^\n]*")


class TaggedSpan(NamedTuple):
    start: int
    end: int
    tag: str


class BlockClassifier:
    """Sorts blocks of text into company details, opening hours and other."""

    def __init__(self, weights: dict[str, dict[str, float]]) -> None:
        """Takes the weights of the terms for `details` and for `hours`, each relative to `other`."""
        self._weights = weights

    def classify(self, text: str) -> str:
        """Returns whether a block of text holds company `details`, opening `hours` or something `other`."""
        terms = block_terms(text)
        details, hours = (sum(self._weights[kind].get(term, 0.0) for term in terms) for kind in ("details", "hours"))
        return "other" if max(details, hours) <= 0 else "details" if details >= hours else "hours"


class Tagger:
    """Marks names and the parts of addresses in a text."""

    def __init__(self, model: bytes, common_words: frozenset[str]) -> None:
        """Opens a CRFsuite model. `common_words` are the only words that its features may spell out."""
        self._model = model  # the library reads this memory, so it must stay alive
        self._common_words = common_words
        self._crf = pycrfsuite.Tagger()
        self._crf.open_inmemory(model)

    def tag(self, text: str, window: Span) -> list[TaggedSpan]:
        """Returns the names and the parts of addresses in a window of the text."""
        tokens = token_spans(text, *window)
        tags = self._crf.tag(token_features([text[start:end] for start, end in tokens], self._common_words))
        found = []
        for tag, group in groupby(range(len(tags)), tags.__getitem__):
            indexes = [index for index in group if not text[tokens[index][0]].isspace()]
            if indexes and tag not in (OUTSIDE, BETWEEN):
                probability = min(self._crf.marginal(tag, index) for index in indexes)
                if probability >= _MIN_TAG_PROBABILITY:
                    found.append(TaggedSpan(tokens[indexes[0]][0], tokens[indexes[-1]][1], tag))
        return found


def tagged_candidates(
    documents: list[Document], candidates: list[Candidate], blocks: BlockClassifier, tagger: Tagger
) -> list[Candidate]:
    """Returns the candidates (mentions of possible values) for `--method ml`, given those that the rules found.

    Names and addresses come from the tagger. The rules' other values are kept if their block holds details or hours.
    """
    proposed = []
    for document in documents:
        printed = [found for found in candidates if found.document is document and found.end > found.start]
        spans = blocks_by_line(document, printed)
        kinds = {line: blocks.classify(document.text[start:end]) for line, (start, end) in spans.items()}
        kept = [found for found in printed if found.field not in _TAGGED_FIELDS and kinds[found.line] != "other"]
        proposed += [replace(found, method="ml") for found in kept]
        # A name is easily taken for a heading, so the lines around an IČO are read whatever their kind.
        near_ico = {found.line + step for found in printed if found.field == "company_in" for step in _NEARBY_LINES}
        details = [span for line, span in spans.items() if line in near_ico or kinds[line] == "details"]
        for window in islice(windows(document, details), _MAX_WINDOWS):
            proposed += _candidates_from_tags(document, tagger.tag(document.text, window))
    return proposed


def blocks_by_line(document: Document, candidates: list[Candidate]) -> dict[int, Span]:
    """Returns the span of each block to classify, by the index of its line.

    A line gives a block if it holds a candidate, is near an IČO, an address or a phone, or is short and may hold a
    house number.
    """
    starts, folded = document.starts, document.folded
    numbered = {document.line_at(match.start()) for match in _HOUSE_NUMBER.finditer(folded)}
    lines = {line for line in numbered if starts[line + 1] - starts[line] < _SHORT_LINE}
    first_value: dict[int, int] = {}  # its position, by line
    for candidate in candidates:
        first_value.setdefault(candidate.line, candidate.start)
        if candidate.field in ("company_in", "addresses", "phones"):
            lines.update(line for step in _NEARBY_LINES if 0 <= (line := candidate.line + step) < len(document.lines))
    spans = {}
    for line in sorted(lines.union(first_value)):
        start, end = starts[line], starts[line + 1] - 1
        if end - start > _MAX_BLOCK:  # of a long line, only the part around a legal term or a value is read
            hint = _LEGAL_HINT.search(folded, start, end)
            if not hint and line not in first_value:
                continue
            middle = hint.start() if hint else first_value[line]
            start, end = max(start, middle - _MAX_BLOCK // 2), min(end, middle + _MAX_BLOCK // 2)
        spans[line] = start, end
    return spans


def block_terms(text: str) -> list[str]:
    """Returns the block classifier's features: the start of each word, and `#…` terms for an @, the length and such."""
    words = fold_words(text).translate(_DIGITS_TO_ZERO).split()
    marks = {"#@": "@" in text, "#Aa": text.istitle(), "#town": not TOWNS.isdisjoint(words)}
    length_mark = f"#{min(len(words).bit_length(), 6)}"
    return [*dict.fromkeys(word[:BLOCK_STEM_LENGTH] for word in words), *filter(marks.get, marks), length_mark]


def windows(document: Document, blocks: list[Span]) -> Iterator[Span]:
    """Yields the stretches that the tagger reads: each run of close blocks, with a short line above and below."""
    runs: list[list[Span]] = []
    for block in blocks:
        if runs and block[0] - runs[-1][-1][1] < _MAX_CONTEXT and len(runs[-1]) < _MAX_BLOCKS_IN_WINDOW:
            runs[-1].append(block)
        else:
            runs.append([block])
    for run in runs:
        start, end = run[0][0], run[-1][1]
        above = document.text.rfind("\n", max(0, start - _MAX_CONTEXT), max(0, start - 1))
        below = document.text.find("\n", end + 1, end + _MAX_CONTEXT)
        yield above + 1 if above >= 0 else start, below if below >= 0 else end


def token_spans(text: str, start: int, end: int) -> list[Span]:
    """Returns the span of each word, number, e-mail address and symbol between two positions of a text."""
    return [match.span() for match in _TOKEN.finditer(text, start, end)]


def token_features(tokens: list[str], common_words: frozenset[str]) -> list[list[str]]:
    """Returns the tagger's features for each token: its own, and those of two neighbours on each side."""
    edge = ("edge",)
    rows = [edge, edge, *(_describe_token(token, common_words) for token in tokens), edge, edge]
    return [
        [
            *this,
            *(f"<{left[0]}|{this[0]}", f">{this[0]}|{right[0]}", f"<{left[-1]}", f">{right[-1]}"),
            *(f"<<{far_left[-1]}", f">>{far_right[-1]}", f"<<{far_left[0]}|{left[0]}", f">>{right[0]}|{far_right[0]}"),
        ]
        for far_left, left, this, right, far_right in zip(rows, rows[1:], rows[2:], rows[3:], rows[4:], strict=False)
    ]


def _describe_token(token: str, common_words: frozenset[str]) -> tuple[str, ...]:
    """Returns a token's features: its shape (case, digits or symbol), then the word itself or its last letters.

    Only `common_words` are given whole, so that the model stores no names.
    """
    if token.isdigit():
        return (f"d{min(len(token), 6)}",)
    if not token.isalpha():
        return ("mail" if len(token) > 1 else repr(token) if token <= "~" or token in "–©•·" else "symbol",)
    word = fold(token)
    case = "a" if token.islower() else "AA" if token.isupper() and len(token) > 1 else "Aa"
    shape = case + "F" * (word in FIRST_NAMES) + "T" * (word in TOWNS) + "D" * (word in TITLES)
    if word in common_words:
        return shape, f"w={word}"
    return shape, f"?{case}{token[-2:].lower()}", f"?{token[-3:].lower()}" if len(token) > 5 else "?short"


def _candidates_from_tags(document: Document, spans: list[TaggedSpan]) -> Iterator[Candidate]:
    """Yields a candidate for each tagged name, and for each run of tagged parts that makes an address."""
    parts: dict[str, TaggedSpan] = {}
    for span in spans:
        is_new_part = span.tag in ADDRESS_TAGS and span.tag not in parts
        if parts and (not is_new_part or span.start - max(parts.values()).end > _MAX_GAP_IN_ADDRESS):
            yield from _address_from_parts(document, parts)
            parts = {}
        printed = document.text[span.start : span.end]
        if span.tag in ADDRESS_TAGS:
            parts[span.tag] = span
        elif "\n" not in printed and len(printed.split()) > 1:
            traits = ["from_tagger", "person" if span.tag == "person" else legal_form(printed)[1] or "no_legal_form"]
            yield in_text(document, "company_name", squeeze(printed), span.start, span.end, *traits, method="ml")
    if parts:
        yield from _address_from_parts(document, parts)


def _address_from_parts(document: Document, parts: dict[str, TaggedSpan]) -> Iterator[Candidate]:
    """Yields the address that tagged parts make, if it is Czech and has a street with a postcode or a town."""
    texts = {tag: document.text[part.start : part.end] for tag, part in parts.items()}
    street, postcode, town = map(texts.get, ADDRESS_TAGS)
    if not street or "\n" in street:
        return
    address = address_from(street, postcode, town)
    start, end = min(parts.values()).start, max(parts.values()).end
    has_number_and_town = town and town[0].isupper() and re.search(r" \d", street)
    if (address.postcode or has_number_and_town) and not is_foreign(document.folded, start, end):
        traits = ["from_tagger", *traits_of(address)]
        yield in_text(document, "addresses", address, start, end, *traits, method="ml")
