"""The candidates of `--method ml`, which the block classifier and the tagger propose in place of the rules."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ..candidates.candidate import Candidate
from ..reading.document import Document
from .blocks import BlockClassifier, blocks_of
from .tagger import Span, Tagger, candidates_from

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
