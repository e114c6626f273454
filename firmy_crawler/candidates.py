"""What extractors propose: one mention of a value, and where it stands."""

from dataclasses import dataclass
from typing import Any, Literal

from .reading.document import Document

Method = Literal["metadata", "regex", "ml"]


@dataclass(slots=True, eq=False)
class Candidate:
    field: str  # of the record; the seat and other addresses are all proposed as `addresses`
    value: Any  # normalised; equal values have an equal str()
    text: str  # as printed
    document: Document
    start: int  # in document.text; -1 for metadata, which has no place on the screen
    end: int
    method: Method
    traits: tuple[str, ...]  # what the extractor noticed, for scoring
    line: int


def in_text(
    document: Document, field: str, value: Any, start: int, end: int, *traits: str, method: Method = "regex"
) -> Candidate:
    printed = " ".join(document.text[start:end].split())
    return Candidate(field, value, printed, document, start, end, method, traits, document.line_at(start))


def in_link(document: Document, field: str, value: Any, href: str, line: int, *traits: str) -> Candidate:
    """A value that only a link's address gives. It counts as standing at the end of the link's line."""
    if not document.lines:
        return Candidate(field, value, href, document, -1, -1, "regex", ("link", *traits), -1)
    line = min(line, len(document.lines) - 1)
    end = document.starts[line + 1] - 1
    return Candidate(field, value, href, document, end, end, "regex", ("link", *traits), line)


def in_metadata(document: Document, field: str, value: Any, text: str, *traits: str) -> Candidate:
    return Candidate(field, value, text, document, -1, -1, "metadata", ("metadata", *traits), -1)
