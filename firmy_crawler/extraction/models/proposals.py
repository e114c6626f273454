"""What the block classifier and the tagger add to the rules' candidates."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ...text import LOWER, UPPER
from ..candidates.candidate import Candidate
from ..reading.document import Document
from .blocks import BlockClassifier, blocks_of
from .tagger import Span, Tagger, candidates_from

_TAGGED_FIELDS = ("company_name", "addresses")
_NAMES_OPERATOR = re.compile(r"provoz(?:ovatel|uje|ovan)|pr(?:odavajici|avcem? (?:os|va|je|udaj))|vydavatel")
_CAPITALISED = re.compile(rf"[{UPPER}][{LOWER}{UPPER}.]++,? (?:[{LOWER}.]++ ){{0,2}}[{UPPER}0-9]")
_HOUSE = re.compile(rf"[{UPPER}][{LOWER}]{{2}}[{LOWER} .]{{0,20}} [0-9]{{1,4}}(?! ?[0-9]{{3}} ?[0-9]{{3}})")
_CONTEXT = 50  # characters of the lines above and below that the tagger sees
_REACH = 130  # characters between a name and the IČO or the word that says whose it is
_MOST_WINDOWS = 40  # a page
_MOST_DOUBTS = 4  # a site, of each kind

Shown = dict[Document, list[Candidate]]


def propose(
    documents: list[Document], candidates: list[Candidate], blocks: BlockClassifier, tagger: Tagger
) -> list[Candidate]:
    """The candidates, and those that the tagger adds. It is slow, so it reads only where the rules left a gap."""
    shown = _by_document(documents, candidates)
    gaps = [*islice(_name_gaps(shown), _MOST_DOUBTS), *islice(_address_gaps(shown, blocks), _MOST_DOUBTS)]
    added: list[Candidate] = []
    for document, (start, end) in dict.fromkeys(gaps):
        for candidate in candidates_from(document, start, tagger.spans(document.text[start:end])):
            if not any(_overlap(candidate, other) for other in shown[document]):
                shown[document].append(candidate)
                added.append(candidate)
    return candidates + added


def propose_alone(
    documents: list[Document], candidates: list[Candidate], blocks: BlockClassifier, tagger: Tagger
) -> list[Candidate]:
    """Only what the models back: tagged names and addresses, and the rules' other values in a telling block."""
    kept = []
    for document, own in _by_document(documents, candidates).items():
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


def _by_document(documents: list[Document], candidates: list[Candidate]) -> Shown:
    shown: Shown = {document: [] for document in documents}
    for candidate in candidates:
        if candidate.end > candidate.start:
            shown[candidate.document].append(candidate)
    return shown


def _overlap(one: Candidate, other: Candidate) -> bool:
    return one.start < other.end and other.start < one.end and "no_street" not in other.traits


def _name_gaps(shown: Shown) -> Iterator[tuple[Document, Span]]:
    """The text around an IČO with no name, and after a word such as "provozovatel" with none."""
    unnamed: dict[str, tuple[Document, Span]] = {}
    named = set()
    for document, own in shown.items():
        for ico in [found for found in own if found.field == "company_in"][:20]:
            start, end = ico.start - _REACH, ico.end + _REACH // 2
            if _has_name(own, start, end):
                named.add(ico.value)
            else:
                unnamed.setdefault(ico.value, (document, _whole_words(document, start, end)))
    yield from (gap for ico, gap in unnamed.items() if ico not in named)
    for document, own in shown.items() if not named else ():
        for word in islice(_NAMES_OPERATOR.finditer(document.folded), _MOST_DOUBTS):
            start, end = word.end(), word.end() + _REACH
            if _CAPITALISED.search(document.text, start, end) and not _has_name(own, start, end):
                yield document, _whole_words(document, word.start() - 20, end + 30)


def _has_name(own: list[Candidate], start: int, end: int) -> bool:
    return any(start < found.end and found.start < end for found in own if found.field == "company_name")


def _whole_words(document: Document, start: int, end: int) -> Span:
    folded = document.folded
    left = max(folded.rfind(gap, max(0, start - 30), max(0, start)) for gap in " \n") + 1
    right = min((place for gap in " \n" if (place := folded.find(gap, end, end + 30)) > 0), default=end)
    return left if left or start < 30 else start, min(right, len(folded))


def _address_gaps(shown: Shown, blocks: BlockClassifier) -> Iterator[tuple[Document, Span]]:
    """On a site with no address, the lines of company details with a capital before a word or a number."""
    if any(found.field == "addresses" and found.value.street for own in shown.values() for found in own):
        return
    for document in sorted(shown, key=lambda document: document.kind != "contact")[:2]:
        text, spans = document.text, blocks_of(document, shown[document]).values()
        details = [
            span for span in spans if _HOUSE.search(text, *span) and blocks.kind(text[slice(*span)]) == "details"
        ]
        yield from ((document, window) for window in windows(document, details))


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
