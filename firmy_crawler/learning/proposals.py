"""What the block classifier and the tagger add to the rules' candidates."""

import re
from collections.abc import Iterator
from functools import cache

from ..candidates import Candidate
from ..reading.document import Document
from ..text import LOWER, UPPER, fold
from .blocks import BlockClassifier, blocks_of
from .tagger import Span, Tagger, candidates_from

_TAGGED_FIELDS = ("company_name", "addresses")
_CAPITALISED = re.compile(rf"[{UPPER}][{LOWER}{UPPER}]{{2,}}")
_CONTEXT = 50  # characters of the lines above and below that the tagger sees
_MOST_WINDOWS = 40  # a page


def propose(
    documents: list[Document], candidates: list[Candidate], blocks: BlockClassifier, tagger: Tagger, alone: bool = False
) -> list[Candidate]:
    """The candidates, marked with the kind of their block, and those that the tagger adds.

    With `alone`, only what the models stand behind is kept: tagged names and addresses, and other values in the right block.
    """
    kind_of, tagged = cache(blocks.kind), cache(tagger.spans)  # a site repeats its header and footer
    shown: dict[Document, list[Candidate]] = {document: [] for document in documents}
    for candidate in candidates:
        if candidate.end > candidate.start:
            shown[candidate.document].append(candidate)
    kept = [] if alone else list(candidates)
    for document, own in shown.items():
        spans = blocks_of(document, own)
        kinds = {index: kind_of(document.text[start:end]) for index, (start, end) in spans.items()}
        covered: set[int] = set()
        for candidate in own:
            candidate.traits += (f"block:{kinds[candidate.line]}",)
            if alone and candidate.field not in _TAGGED_FIELDS and kinds[candidate.line] != "other":
                candidate.method = "ml"
                kept.append(candidate)
            elif not alone and "no_street" not in candidate.traits:
                covered.update(range(candidate.start, candidate.end))
        # A name is easily taken for a heading, so the lines around an IČO are read whatever their kind.
        beside_ico = {
            candidate.line + step for candidate in own if candidate.field == "company_in" for step in range(-3, 3)
        }
        details = [span for index, span in spans.items() if kinds[index] == "details" or index in beside_ico]
        unexplained = [span for span in details if alone or _has_unknown_name(document, span, covered, tagger.common)]
        for start, end in list(windows(document, unexplained))[:_MOST_WINDOWS]:
            for candidate in candidates_from(document, start, tagged(document.text[start:end])):
                if covered.isdisjoint(range(candidate.start, candidate.end)):
                    covered.update(range(candidate.start, candidate.end))
                    kept.append(candidate)
    return kept


def _has_unknown_name(document: Document, span: Span, covered: set[int], common: frozenset[str]) -> bool:
    words = _CAPITALISED.finditer(document.text, *span)
    return any(word.start() not in covered and fold(word[0]) not in common for word in words)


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
