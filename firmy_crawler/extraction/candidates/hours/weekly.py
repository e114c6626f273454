"""Finds regular weekly opening hours in tables, lists and prose.

A span is an opening and a closing time. The record's form of a week is {"Mo": "08:00-12:00,13:00-17:00", ...}.
"""

import re
from collections.abc import Iterator

from ....text import fold, fold_words, shape
from ....vocabulary import folded_set
from ...lexicon import lexicon
from ...reading.document import Document
from ..candidate import Candidate, in_text, keywords_in
from .grammar import Interval, Schedule, schedules_in
from .tokens import Token, tokens_of

DAYS = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su")
# Only lines with one of these, and their neighbours, are split into tokens.
_TIME_RANGE_HINT = re.compile(
    r"[0-9](?<![0-9]{4})(?<![0-9]{4}-[0-9]{2})"  # not in a date
    r"(?:\.?(?:oo)?(?: ?h\w{0,5}\.?)?(?: ?[ap]\.?m\.?| (?:dop|odp|rano)\w*\.?)?"
    r"[ \t]*(?:[-~?]|az?|do|to)[ \t>-]*(?:do )?(?:[0-9]{1,2}(?:[03]0)?(?![0-9])|p[ou]l|mid)"
    r"|(?:\t|(?<=:[0-9]{2})\n(?:-\n)?)[0-9]{1,2}[:.]| ?/ ?7| h(?:od(?:in)?)?\.?(?: denne|(?<=no 24 hodin)))"
)

_LAST_DIGIT = re.compile(r"0(?<!0000)(?=\.?(?: ?[-~?/Aa]|\t|\n[-0]))")  # in the text's shape
_CLOCK_OR_DAY = re.compile(r"[0-9](?:[:.][0-5][05]\b| ?h\b| ?hod| ?/ ?7)|non[ -]?stop|po ?- ?[pncs]")
_DAY_WORD_STARTS = folded_set(lexicon("hours")["signs"])
_MAX_LINES_BETWEEN = 2
_MAX_LINE_LENGTH = 1000  # characters that are split into tokens


def find(document: Document) -> Iterator[Candidate]:
    """Yields each weekly schedule on the page."""
    for block in _blocks_of_hours(document):
        for schedule in schedules_in(block):
            hours = _by_day(schedule)
            traits = [*sorted(schedule.traits), *traits_of(hours)]
            yield in_text(document, "opening_hours", hours, schedule.start, schedule.end, *traits)


def parse_hours(text: str) -> dict[str, str]:
    """Returns the first schedule in a Czech or schema.org text, in the record's form."""
    found = schedules_in([tokens_of(line, 0, len(line)) for line in fold(text).split("\n")])
    return _by_day(found[0]) if found else {}


def traits_of(hours: dict[str, str]) -> list[str]:
    """Returns tags for scoring: "one_day", "few_days" or "many_days", and "short_spans" if none is over two hours."""
    longest = max(
        (int(span[6:8]) - int(span[:2])) % 24 or 24 * (span[:5] == "00:00")
        for day in hours.values()
        for span in day.split(",")
    )
    traits = ["one_day" if len(hours) == 1 else "few_days" if len(hours) < 4 else "many_days"]
    return [*traits, "short_spans"] if longest <= 2 else traits


def _merge_adjacent(spans: list[Interval]) -> list[Interval]:
    """Returns the spans with those that touch merged, so that 8-12 and 12-16 become 8-16."""
    merged = spans[:1]
    for opens, closes in spans[1:]:
        merged.append((merged.pop()[0] if merged[-1][1] == opens else opens, closes))
    return merged


def _by_day(schedule: Schedule) -> dict[str, str]:
    """Returns the schedule in the record's form, such as {"Mo": "08:00-12:00,13:00-17:00"}, without closed days."""
    return {
        DAYS[day]: ",".join(
            "-".join(f"{time // 60:02}:{time % 60:02}" for time in span) for span in _merge_adjacent(spans)
        )
        for day, spans in sorted(schedule.week.items())
        if spans
    }


def _blocks_of_hours(document: Document) -> Iterator[list[list[Token]]]:
    """Yields the tokens of each run of lines that may be one table of hours.

    A run starts from a line that looks like a range of times, and takes in the neighbours that hold days or times.
    """
    folded, starts, lines = document.folded, document.starts, document.lines
    places = [
        digit.start()
        for digit in _LAST_DIGIT.finditer(shape(document.text))
        if _TIME_RANGE_HINT.match(folded, digit.start())
    ]
    places += [start for start, _ in keywords_in(document.text, "hours")]
    if not (hints := {document.line_at(place): place for place in sorted(places)}):  # the last place in each line
        return
    known: dict[int, list[Token]] = {}

    def extent(index: int) -> tuple[int, int]:
        """Returns a line's start and end. Of a very long line, returns only the part that holds its last times."""
        start, end = starts[index], starts[index + 1] - 1
        if end - start > _MAX_LINE_LENGTH and hints.get(index, start) - start > _MAX_LINE_LENGTH - 100:
            start = folded.find(" ", hints[index] - _MAX_LINE_LENGTH + 100, hints[index]) + 1 or start
        return start, min(end, start + _MAX_LINE_LENGTH)

    def tokens(index: int) -> list[Token]:
        """Returns a line's tokens. A long line with no hint of times is taken to have none."""
        if index not in known:
            start, end = extent(index)
            known[index] = tokens_of(folded, start, end) if index in hints or end - start < 60 else []
        return known[index]

    def has_token(index: int, *kinds: str) -> bool:
        return any(token.kind in kinds for token in tokens(index))

    def may_hold_times(index: int) -> bool:
        """Tells whether a day or a clock time stands near. Legal texts are full of ranges such as "15 to 22"."""
        start, end = extent(index)
        if end - start >= 120 and not _CLOCK_OR_DAY.search(folded, start, end):
            return False
        near = document.text[
            max(starts[max(0, index - 2)], start - 80) : min(starts[min(index + 2, len(lines))], end + 40)
        ]
        return not _DAY_WORD_STARTS.isdisjoint([word[:4] for word in fold_words(near).split()])

    done = -1
    for hint in sorted(hints):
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
        yield [tokens(index) for index in range(first, last + 1)]
