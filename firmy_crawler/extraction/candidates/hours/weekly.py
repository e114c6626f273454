"""Finds regular weekly opening hours in tables, lists and prose.

A span is an opening and a closing time. The record's form of a week is {"Mo": "08:00-12:00,13:00-17:00", ...}. A hint
is a place in the text that looks like a range of times, and an extent is the start and the end of a line.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from ....text import fold, spaced_words
from ....vocabulary import EXTRACTION, folded_set, vocabulary
from ...reading.document import Document
from ..candidate import Candidate, in_text
from .grammar import Interval, Schedule, schedules_in
from .tokens import Kind, kinds_in, tokens_of

DAYS = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su")
# Only lines with one of these, and their neighbours, are split into tokens.
_TIME_RANGE_HINT = re.compile(
    r"[0-9](?<![0-9]{4})(?<![0-9]{4}-[0-9]{2})"  # not in a date
    r"(?:\.?(?:oo)?(?: ?h\w{0,5}\.?)?(?: ?[ap]\.?m\.?| (?:dop|odp|rano)\w*\.?)?"
    r"[ \t]*(?:[-~?]|az?|do|to)[ \t>-]*(?:do )?(?:[0-9]{1,2}(?:[03]0)?(?![0-9])|p[ou]l|mid)"
    r"|(?:\t|(?<=:[0-9]{2})\n(?:-\n)?)[0-9]{1,2}[:.]| ?/ ?7| h(?:od(?:in)?)?\.?(?: denne|(?<=no 24 hodin)))"
)

_LAST_DIGIT = re.compile(r"0(?!0)(?<!0000)(?=\.?(?: ?[-~?/Aa]|\t|\n[-0]))")  # in the text's shape
_CLOCK_OR_DAY = re.compile(r"[0-9](?:[:.][0-5][05]\b| ?h\b| ?hod| ?/ ?7)|non[ -]?stop|po ?- ?[pncs]")
# The first four letters of each word that hints at hours. A shorter word must match whole.
_DAY_WORD_STARTS = sorted(f"{start} "[:4] for start in folded_set(vocabulary("hours", EXTRACTION)["signs"]))
_DAY_WORD = re.compile(f" (?:{'|'.join(_DAY_WORD_STARTS)})")
_Extent = tuple[int, int]
_MAX_LINES_BETWEEN = 2
_MAX_LINE_LENGTH = 1000  # characters that are split into tokens


def find(document: Document) -> Iterator[Candidate]:
    """Yields each weekly schedule on the page."""
    for lines in _blocks_of_hours(document):
        first = lines[0][0]
        spans = tuple([(start - first, end - first) for start, end in lines])
        for hours, start, end, traits in _hours_in_block(document.folded[first : lines[-1][1]], spans):
            yield in_text(document, "opening_hours", dict(hours), first + start, first + end, *traits)


def parse_hours(text: str) -> dict[str, str]:
    """Returns the first schedule in a Czech or schema.org text, in the record's form."""
    found = schedules_in([tokens_of(line, 0, len(line)) for line in fold(text).split("\n")])
    return _by_day(found[0]) if found else {}


def traits_of(hours: dict[str, str]) -> list[str]:
    """Returns tags for scoring: "one_day", "few_days" or "many_days", by the number of open days.

    "short_hours" is added if the place is never open for more than two hours at a time.
    """
    longest = max(
        (int(span[6:8]) - int(span[:2])) % 24 or 24 * (span[:5] == "00:00")
        for day in set(hours.values())
        for span in day.split(",")
    )
    traits = ["one_day" if len(hours) == 1 else "few_days" if len(hours) < 4 else "many_days"]
    return [*traits, "short_hours"] if longest <= 2 else traits


@lru_cache(maxsize=64)  # a site's pages repeat its hours
def _hours_in_block(folded: str, lines: tuple[_Extent, ...]) -> list[tuple[dict[str, str], int, int, list[str]]]:
    """Returns (hours in the record's form, start, end, tags for scoring) for each schedule in a block of lines.

    `folded` is the block's text in lower case without diacritics, and `lines` are the extents of its lines in it.
    """
    found = []
    for schedule in schedules_in([tokens_of(folded, start, end) for start, end in lines]):
        hours = _by_day(schedule)
        found.append((hours, schedule.start, schedule.end, [*sorted(schedule.traits), *traits_of(hours)]))
    return found


@lru_cache(maxsize=256)  # most days of a week have the same hours
def _spans_as_text(*spans: Interval) -> str:
    """Returns one day's spans as "08:00-12:00,13:00-17:00". Spans that touch, as 8-12 and 12-16 do, are merged."""
    merged = [spans[0]]
    for opens, closes in spans[1:]:
        merged.append((merged.pop()[0] if merged[-1][1] == opens else opens, closes))
    return ",".join("-".join(f"{time // 60:02}:{time % 60:02}" for time in span) for span in merged)


def _by_day(schedule: Schedule) -> dict[str, str]:
    """Returns the schedule in the record's form, such as {"Mo": "08:00-12:00,13:00-17:00"}, without closed days."""
    return {DAYS[day]: _spans_as_text(*spans) for day, spans in sorted(schedule.week.items()) if spans}


def _blocks_of_hours(document: Document) -> Iterator[list[_Extent]]:
    """Yields the extents of each run of lines that may be one table of hours.

    A run starts from a line that looks like a range of times, and takes in the neighbours that hold days or times.
    """
    folded, starts, lines = document.folded, document.starts, document.lines
    last_digits = map(re.Match.start, _LAST_DIGIT.finditer(document.passage.shape))
    places = [place for place in last_digits if _TIME_RANGE_HINT.match(folded, place)]
    places += [start for start, _ in document.passage.keywords("hours")]
    if not (hints := {document.line_at(place): place for place in sorted(places)}):  # the last place in each line
        return

    def extent(index: int) -> _Extent:
        """Returns the extent of a line to read. It is empty for a long line with no hint, and cut for a huge line."""
        start, end = starts[index], starts[index + 1] - 1
        if index not in hints:
            return start, end if end - start < 60 else start
        if end - start > _MAX_LINE_LENGTH and hints[index] - start > _MAX_LINE_LENGTH - 100:
            start = folded.find(" ", hints[index] - _MAX_LINE_LENGTH + 100, hints[index]) + 1 or start
        return start, min(end, start + _MAX_LINE_LENGTH)

    def has_token(index: int, *kinds: Kind) -> bool:
        """Tells whether the line at this index has a token of any of these kinds."""
        return not kinds_in(folded[slice(*extent(index))]).isdisjoint(kinds)

    def may_hold_times(index: int) -> bool:
        """Tells whether a day or a clock time stands near. Legal texts are full of ranges such as "15 to 22"."""
        start, end = extent(index)
        if end - start >= 120 and not _CLOCK_OR_DAY.search(folded, start, end):
            return False
        left, right = max(starts[max(0, index - 2)], start - 80), min(starts[min(index + 2, len(lines))], end + 40)
        return bool(_DAY_WORD.search(f" {spaced_words(folded[left:right])} "))

    done = -1
    for hint in hints:
        if hint <= done or not may_hold_times(hint) or not has_token(hint, "span", "time", "nonstop"):
            continue
        first = last = hint
        while first - 1 > done and has_token(first - 1, "days", "closed", "pause"):
            first -= 1
        index = hint + 1
        while index < len(lines) and index - last <= _MAX_LINES_BETWEEN and lines[index].zone == lines[hint].zone:
            if has_token(index, "days", "span", "time", "closed", "pause"):
                last = index
            elif lines[index].is_heading:
                break
            index += 1
        done = last
        yield [extent(index) for index in range(first, last + 1)]
