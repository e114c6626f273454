"""The words around a value, for a person who checks it. They hold no contact that the record leaves out."""

import re

from ...text import squeeze
from ..garbling import is_garbled
from ..scoring.cards import Spot, spots_after, spots_before
from ..scoring.options import CONTACTS, Option
from .contact_shapes import without_contacts

_BEFORE, _AFTER = 70, 50  # characters
_ENOUGH = 12  # characters beside the value; with fewer, a line above that holds no value is shown too
_MAY_HOLD_CONTACT = re.compile(r"[0-9@＠(\[{<_]|zavin|\bat\b", re.I).search
_MARGIN = 60  # so that a contact that the edge of the quote would cut is still seen whole


def sentence(option: Option, public: set[str]) -> str:
    """`public` has the record's own contacts and numbers. A value that no page shows is quoted as its source has it."""
    best = option.cited
    spots = (
        spot for spot in option.spots if spot.mention is best or (best.line < 0 and spot.mention.value == best.value)
    )
    spot = next(spots, None)
    text = _around(spot, public) if spot else without_contacts(best.text[:200], public)
    return "" if is_garbled(text, best.document.text) else text


def _around(spot: Spot, public: set[str]) -> str:
    mention, document = spot.mention, spot.mention.document
    start, end = document.starts[mention.line], document.starts[spot.last_line + 1] - 1
    if end - start - (mention.end - mention.start) < _ENOUGH and spot.first_line < mention.line:
        start = document.starts[mention.line - 1]
    head = _masked(spot, max(start, mention.start - _BEFORE - _MARGIN), mention.start, public)
    tail = _masked(spot, mention.end, min(end, mention.end + _AFTER + _MARGIN), public)
    if len(head) > _BEFORE:
        head = head[-_BEFORE:].partition(" ")[2]
    if len(tail) > _AFTER:
        tail = tail[:_AFTER].rpartition(" ")[0]
    quote = head + document.text[mention.start : mention.end][:200] + tail
    return squeeze(quote.replace("\n", " · ").replace("\t", " · "))


def _masked(spot: Spot, start: int, end: int, public: set[str]) -> str:
    text = spot.mention.document.text[start:end]
    if not _MAY_HOLD_CONTACT(text):
        return text
    others = spots_before(spot) if end == spot.mention.start else spots_after(spot)
    left_out = [other.mention for other in others if other.option.kind in CONTACTS and not other.option.chosen]
    spans = [(max(0, one.start - start), one.end - start) for one in left_out if start < one.end > one.start < end]
    return without_contacts(text, public, spans)
