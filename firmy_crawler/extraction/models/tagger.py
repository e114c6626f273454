"""A conditional random field that tags company names, people and the parts of addresses in a few lines of text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice, repeat

import pycrfsuite

from ...text import fold, fold_words, squeeze
from ..candidates.addresses import postal as addresses
from ..candidates.addresses.parts import TOWNS, is_foreign
from ..candidates.candidate import Candidate, in_text
from ..candidates.names.legal import legal_form
from ..candidates.names.people import FIRST_NAMES, TITLES
from ..reading.document import Document

OUTSIDE = "O"
BETWEEN = "between"  # the parts of an address, so that after a comma the model still knows what came before
_TOKEN = re.compile(r"[\w.+-]{1,40}@[\w.-]+|[^\W\d_]+|[0-9]+|[\n\t\x1f]|\S")
_SURE = 0.45
PARTS = ("street", "postcode", "town")

Span = tuple[int, int]


def token_spans(text: str, start: int, end: int) -> list[Span]:
    return [match.span() for match in _TOKEN.finditer(text, start, end)]


def _described(token: str, common: frozenset[str]) -> tuple[str, ...]:
    """A token's kind, then its other features. Only common words appear as themselves, so the model holds no names."""
    if token.isdigit():
        return (f"d{min(len(token), 6)}",)
    if not token.isalpha():
        return ("mail" if len(token) > 1 else repr(token) if token <= "~" or token in "–©•·" else "symbol",)
    word = fold(token)
    case = "a" if token.islower() else "AA" if token.isupper() and len(token) > 1 else "Aa"
    lists = "F" * (word in FIRST_NAMES) + "T" * (word in TOWNS) + "D" * (word in TITLES)
    if word in common:
        return case + lists, f"w={word}"
    return case + lists, f"?{case}{token[-2:].lower()}", f"?{token[-3:].lower()}" if len(token) > 5 else "?short"


def features_of(tokens: list[str], common: frozenset[str]) -> list[list[str]]:
    edge = ("edge",)
    rows = [edge, edge, *(_described(token, common) for token in tokens), edge, edge]
    return [
        [
            *this,
            f"<{before[0]}|{this[0]}",
            f">{this[0]}|{after[0]}",
            f"<{before[-1]}",
            f">{after[-1]}",
            f"<<{second[-1]}",
            f">>{far[-1]}",
            f"<<{second[0]}|{before[0]}",
            f">>{after[0]}|{far[0]}",
        ]
        for second, before, this, after, far in zip(rows, rows[1:], rows[2:], rows[3:], rows[4:], strict=False)
    ]


class Tagger:
    def __init__(self, model: bytes, common: frozenset[str]) -> None:
        self.model = model  # the tagger reads this memory, so it must stay alive
        self.common = common
        self.crf = pycrfsuite.Tagger()
        self.crf.open_inmemory(model)

    def spans(self, text: str) -> list[tuple[str, int, int, bool]]:
        """Each tagged stretch: its tag, start and end, and whether the model is all but certain."""
        places = token_spans(text, 0, len(text))
        tags = self.crf.tag(features_of([text[start:end] for start, end in places], self.common))
        found = []
        for tag, group in groupby(range(len(tags)), tags.__getitem__):
            indexes = [index for index in group if not text[places[index][0]].isspace()]
            if (
                tag not in (OUTSIDE, BETWEEN)
                and indexes
                and (least := min(self.crf.marginal(tag, index) for index in indexes)) >= _SURE
            ):
                found.append((tag, places[indexes[0]][0], places[indexes[-1]][1], least > 0.9))
        return found


def candidates_from(document: Document, offset: int, spans: list[tuple[str, int, int, bool]]) -> Iterator[Candidate]:
    parts: dict[str, tuple[int, int, bool]] = {}
    for tag, start, end, certain in [*spans, ("end", 0, 0, False)]:
        start, end = start + offset, end + offset
        if parts and (tag not in PARTS or tag in parts or start - max(parts.values())[1] > 30):
            yield from _address(document, parts)
            parts = {}
        printed = document.text[start:end]
        traits = ["tagged", "certain"] if certain else ["tagged"]
        if tag in PARTS:
            parts[tag] = start, end, certain
        elif "\n" not in printed and len(printed.split()) > 1:
            traits.append("person" if tag == "person" else legal_form(printed)[1] or "formless")
            yield in_text(document, "company_name", squeeze(printed), start, end, *traits, method="ml")


def _address(document: Document, parts: dict[str, tuple[int, int, bool]]) -> Iterator[Candidate]:
    street, postcode, town = (document.text[slice(*parts[tag][:2])] if tag in parts else None for tag in PARTS)
    address = addresses.address_from(street, postcode, town)
    start, end = min(parts.values())[0], max(parts.values())[1]
    is_whole = (
        street
        and "\n" not in street
        and (address.postcode or (town and town[0].isupper() and re.search(r" \d", street)))
    )
    if is_whole and not is_foreign(document.folded, start, end):
        traits = ["tagged", *addresses.traits_of(address)]
        if all(certain for *_, certain in parts.values()):
            traits.append("certain")
        yield in_text(document, "addresses", address, start, end, *traits, method="ml")


# Sorts lines of text into company details, opening hours and other, with a linear model over their words.


KINDS = ("details", "hours", "other")
_SHAPES = str.maketrans("123456789", "000000000")  # so that the model learns the shapes of numbers, and no number
_LONGEST = 240
_LEGAL_HINT = re.compile(r"\bico?\b|\bsidl|\badres|\bprovoz[uo]|\bspravce|gdpr|\bidentifikacni c")
_HOUSE_NUMBER = re.compile(r"[0-9](?<=[a-z.] [0-9])[^\n]*")


def terms(text: str) -> list[str]:
    found = fold_words(text).translate(_SHAPES).split()
    # Cutting words short stands in for stemming, at a fraction of its cost.
    marks = ["#@"] * ("@" in text) + ["#Aa"] * text.istitle() + ["#town"] * (not TOWNS.isdisjoint(found))
    return [*{word[:6]: None for word in found}, *marks, f"#{min(len(found).bit_length(), 6)}"]


def blocks_of(document: Document, candidates: list[Candidate]) -> dict[int, tuple[int, int]]:
    """The span to classify in each line that may matter: near a value, or short and with a possible house number."""
    starts, folded = document.starts, document.folded
    at: dict[int, int] = {}
    wanted = {document.line_at(match.start()) for match in _HOUSE_NUMBER.finditer(folded)}
    wanted = {index for index in wanted if starts[index + 1] - starts[index] < 70}
    for candidate in candidates:
        at.setdefault(candidate.line, candidate.start)
        if candidate.field in ("company_in", "addresses", "phones"):
            wanted.update(range(max(0, candidate.line - 3), min(len(document.lines), candidate.line + 3)))
    spans = {}
    for index in sorted(wanted.union(at)):
        start, end = starts[index], starts[index + 1] - 1
        if end - start > _LONGEST:
            hint = _LEGAL_HINT.search(folded, start, end)
            if not hint and index not in at:
                continue
            middle = hint.start() if hint else at[index]
            start, end = max(start, middle - _LONGEST // 2), min(end, middle + _LONGEST // 2)
        spans[index] = start, end
    return spans


class BlockClassifier:
    def __init__(self, weights: dict[str, dict[str, float]]) -> None:
        """The weights of details and of hours, each relative to other."""
        self.details, self.hours = weights["details"].get, weights["hours"].get

    def kind(self, text: str) -> str:
        found = terms(text)
        details, hours = sum(map(self.details, found, repeat(0.0))), sum(map(self.hours, found, repeat(0.0)))
        return "other" if max(details, hours) <= 0 else "details" if details >= hours else "hours"


# The candidates of `--method ml`, which the block classifier and the tagger propose in place of the rules.


_TAGGED_FIELDS = ("company_name", "addresses")
_CONTEXT = 50  # characters of the lines above and below that the tagger sees
_MOST_WINDOWS = 40  # a page


def propose(
    documents: list[Document], candidates: list[Candidate], blocks: BlockClassifier, tagger: Tagger
) -> list[Candidate]:
    """Returns only what the models back: tagged names and addresses, and the rules' other values in a telling block."""
    kept = []
    for document in documents:
        own = [found for found in candidates if found.document is document and found.end > found.start]
        spans = blocks_of(document, own)
        kinds = {index: blocks.kind(document.text[start:end]) for index, (start, end) in spans.items()}
        kept += [
            replace(found, method="ml")
            for found in own
            if found.field not in _TAGGED_FIELDS and kinds[found.line] != "other"
        ]
        # A name is easily taken for a heading, so the lines around an IČO are read whatever their kind.
        beside_ico = {found.line + step for found in own if found.field == "company_in" for step in range(-3, 3)}
        details = [span for index, span in spans.items() if index in beside_ico or kinds[index] == "details"]
        for start, end in islice(windows(document, details), _MOST_WINDOWS):
            kept += candidates_from(document, start, tagger.spans(document.text[start:end]))
    return kept


def windows(document: Document, spans: list[Span]) -> Iterator[Span]:
    """The text that the tagger reads: each run of blocks, with a short line above and below."""
    runs: list[list[Span]] = []
    for span in spans:
        if runs and span[0] - runs[-1][-1][1] < _CONTEXT and len(runs[-1]) < 8:
            runs[-1].append(span)
        else:
            runs.append([span])
    for run in runs:
        start, end = run[0][0], run[-1][1]
        above = document.text.rfind("\n", max(0, start - _CONTEXT), max(0, start - 1))
        below = document.text.find("\n", end + 1, end + _CONTEXT)
        yield above + 1 if above >= 0 else start, below if below >= 0 else end
