"""A conditional random field that tags company names, people and the parts of addresses in a few lines of text."""

import re
from collections.abc import Iterator
from itertools import groupby

import pycrfsuite

from ...text import fold, squeeze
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
