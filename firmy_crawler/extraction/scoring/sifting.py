"""Drops the candidates that are not worth scoring, or must not be taken whatever their score."""

from ..candidates.candidate import Candidate
from ..garbling import is_garbled, may_be_garbled
from ..reading.document import Document
from .options import Option

_PRINTED_TEXT = ("company_name", "trade_name", "addresses")
_REACH = 20  # characters
_FIRST_PEOPLE = 8  # mentions on a page
_LINES_AROUND = range(-3, 7)
_MOST_OPTIONS = 120  # of one kind; a page with more is a directory, and its first entries show that well enough


def without_garbled(candidates: list[Candidate]) -> list[Candidate]:
    return [found for found in candidates if found.field not in _PRINTED_TEXT or not _is_damaged(found)]


def _is_damaged(mention: Candidate) -> bool:
    # A garbled word before a value may have been its start, which leaves only a part.
    page = mention.document.text
    if mention.line < 0:
        return is_garbled(mention.text, page)
    start, end = max(0, mention.start - _REACH), mention.end + 2
    return bool(may_be_garbled(page, start, end)) and is_garbled(page[start:end], page)


def without_bystanders(candidates: list[Candidate]) -> list[Candidate]:
    """Leaves out people far from any value, such as the authors in a bookshop, but for the first few of a page."""
    people = [found for found in candidates if "person" in found.traits and found.line >= 0]
    if len(people) <= _FIRST_PEOPLE:
        return candidates
    busy = {(found.document, found.line) for found in candidates if found.field != "company_name"}
    counts: dict[Document, int] = {}
    idle = set()
    for person in people:
        document, line = person.document, person.line
        counts[document] = counts.get(document, 0) + 1
        is_far = counts[document] > _FIRST_PEOPLE and document.lines[line].zone == "main"
        if is_far and busy.isdisjoint([(document, line + step) for step in _LINES_AROUND]):
            idle.add(person)
    return [found for found in candidates if found not in idle]


def not_too_many(options: list[Option]) -> list[Option]:
    """Keeps the first and the last of a kind, where the header's and the footer's are, and any that is repeated."""
    if len(options) <= _MOST_OPTIONS:
        return options
    by_kind: dict[str, list[Option]] = {}
    for option in options:
        if not option.is_person:  # without them, their contacts would pass for general ones
            by_kind.setdefault(option.kind, []).append(option)
    half = _MOST_OPTIONS // 2
    middle = {option for listed in by_kind.values() for option in listed[half:-half] if len(option.mentions) < 3}
    return [option for option in options if option not in middle]
