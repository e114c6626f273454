"""What the block classifier and the tagger add to the rules' candidates."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from ...text import LOWER, UPPER, fold
from ..candidates.candidate import Candidate
from ..reading.document import Document
from .blocks import BlockClassifier, blocks_of
from .tagger import Span, Tagger, candidates_from

_TAGGED_FIELDS = ("company_name", "addresses")
_SCORED_FIELDS = ("addresses", "opening_hours")  # the values that ordinary text most often imitates
_CAPITALISED = re.compile(rf"([{UPPER}][{LOWER}{UPPER}]{{2,}}+)(?=\.?(?: [{LOWER}.]+)? [{UPPER}0-9])")
_CONTEXT = 50  # characters of the lines above and below that the tagger sees
_MOST_WINDOWS = 40  # a page


def propose(
    documents: list[Document], candidates: list[Candidate], blocks: BlockClassifier, tagger: Tagger, alone: bool = False
) -> list[Candidate]:
    """The candidates, marked with the kind of their block, and those that the tagger adds.

    With `alone`, only what the models back is kept: tagged names and addresses, and other values in a telling block.
    """
    kind_of, tagged = cache(blocks.kind), cache(tagger.spans)
    shown: dict[Document, list[Candidate]] = {document: [] for document in documents}
    for candidate in candidates:
        if candidate.end > candidate.start:
            shown[candidate.document].append(candidate)
    kept = [] if alone else list(candidates)
    for document, own in shown.items():
        text, spans = document.text, blocks_of(document, own)
        covered = bytearray(len(text) + 2)
        for candidate in own:
            if alone or candidate.field in _SCORED_FIELDS:
                kind = kind_of(text[slice(*spans[candidate.line])])
                candidate.traits += (f"block:{kind}",)
            if not alone and "no_street" not in candidate.traits:
                _cover(covered, candidate)
            elif alone and candidate.field not in _TAGGED_FIELDS and kind != "other":
                candidate.method = "ml"
                kept.append(candidate)
        # A name is easily taken for a heading, so the lines around an IČO are read whatever their kind.
        beside_ico = {found.line + step for found in own if found.field == "company_in" for step in range(-3, 3)}
        details = [
            span
            for index, span in spans.items()
            if (alone or _has_unknown_name(text, span, covered, tagger.common))
            and (index in beside_ico or kind_of(text[slice(*span)]) == "details")
        ]
        for start, end in islice(windows(document, details), _MOST_WINDOWS):
            for candidate in candidates_from(document, start, tagged(text[start:end])):
                if not any(covered[candidate.start : candidate.end]):
                    _cover(covered, candidate)
                    kept.append(candidate)
    return kept


def _cover(covered: bytearray, candidate: Candidate) -> None:
    covered[candidate.start : candidate.end] = b"\x01" * (candidate.end - candidate.start)


def _has_unknown_name(text: str, span: Span, covered: bytearray, common: frozenset[str]) -> bool:
    """Whether the rules left a capitalised word beside another or before a number. Tagging every line is slow."""
    return any(
        not (covered[pair.start()] or covered[pair.end() + 1]) and fold(pair[1]) not in common
        for pair in _CAPITALISED.finditer(text, *span)
    )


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
