"""The words around a value, for a person who checks it. They hold no contact that the record leaves out."""

import re
from collections.abc import Iterable

from ...text import squeeze
from ..candidates.candidate import Candidate
from ..reading.document import Document
from ..scoring.options import Option

_BEFORE, _AFTER = 70, 50  # characters
_ENOUGH = 12  # characters beside the value; with fewer, the line above is shown too
_MARGIN = 60  # so that a contact that the edge of the quote would cut is still seen whole
# Wider than what the extractors accept: a foreign number or an odd spelling is someone's contact too.
_LIKE_CONTACT = re.compile(
    r"\+?\(?[0-9](?:[ ()./-]{0,3}[0-9]){8,}"
    r"|(?<![\w.+-])[\w.+-]++ ?(?:@|[(\[{<_] ?(?:at|a|@|zav\w*\.?) ?[)\]}>_]|zavin[aá][cč]) ?[\w.-]+",
    re.I,
)
_MAY_HOLD_CONTACT = re.compile(r"[@(\[{<_]|zavin|[0-9]{3}").search

Span = tuple[int, int]


class Quoter:
    def __init__(self, options: Iterable[Option]) -> None:
        """Takes a site's options once the record's values are chosen among them."""
        self.spans: dict[tuple[Document, bool], list[Span]] = {}
        for option in options:
            if option.chosen or option.field in ("phones", "emails"):
                for found in option.mentions:
                    self.spans.setdefault((found.document, option.chosen), []).append((found.start, found.end))

    def sentence(self, mention: Candidate) -> str:
        if mention.line < 0:
            return ""
        document, text = mention.document, mention.document.text
        start, end = _window(mention)
        parts, position = [], start
        for left, right in sorted(self._private(document, start, end)):
            parts += text[position : max(position, left)], " … " * (right > position)
            position = max(position, right)
        return squeeze("".join([*parts, text[position:end]]).replace("\n", " · ").replace("\t", " · "))[:300]

    def _private(self, document: Document, start: int, end: int) -> list[Span]:
        spans = list(self.spans.get((document, False), ()))
        if _MAY_HOLD_CONTACT(document.text, start, end):
            public = self.spans.get((document, True), ())
            for match in _LIKE_CONTACT.finditer(document.text, max(0, start - _MARGIN), end + _MARGIN):
                if not any(left <= match.start() + 1 and match.end() <= right for left, right in public):
                    spans += _less(match.span(), public)
        return [(left, right) for left, right in spans if left < end and right > max(start, left)]


def _less(span: Span, others: Iterable[Span]) -> list[Span]:
    """What is left of a run of digits without the record's own values, such as the first of two phones."""
    (position, end), pieces = span, []
    for left, right in sorted(other for other in others if other[0] < end and other[1] > position):
        pieces.append((position, left))
        position = max(position, right)
    return [(left, right) for left, right in [*pieces, (position, end)] if right - left > 3]


def _window(mention: Candidate) -> Span:
    document, text = mention.document, mention.document.text
    last = min(document.line_at(mention.end), len(document.lines) - 1)
    first, end = document.starts[mention.line], document.starts[last + 1] - 1
    if end - first - (mention.end - mention.start) < _ENOUGH and mention.line:
        first = document.starts[mention.line - 1]
    if mention.start - first > _BEFORE:
        first = text.find(" ", mention.start - _BEFORE, mention.start) + 1 or mention.start
    if end - mention.end > _AFTER:
        end = max(mention.end, text.rfind(" ", mention.end, mention.end + _AFTER))
    return first, end
