"""Sorts lines of text into company details, opening hours and other, with a linear model over their words."""

import re
from itertools import repeat

from ...text import fold_words
from ..candidates.addresses.parts import TOWNS
from ..candidates.candidate import Candidate
from ..reading.document import Document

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
