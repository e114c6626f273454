"""The grammar of weekly opening hours.

    schedule = rule+
    rule     = days (span+ | closed | nonstop) | span+ days | pause

A span with no days of its own continues the rule above it. A pause is a span within earlier ones, beside a word for a
break or for being closed. A day that comes round again starts the next schedule, such as another season's or branch's.
"""

from dataclasses import dataclass, field
from itertools import pairwise

from .tokens import DAY_END, Kind, Token

_MOST_WORDS_BETWEEN = 4  # days and their times

Interval = tuple[int, int]


@dataclass(slots=True)
class Schedule:
    start: int = 0
    end: int = 0
    week: dict[int, list[Interval]] = field(default_factory=dict)  # an empty list is a closed day
    from_range: set[int] = field(default_factory=set)  # days that a later, narrower rule may correct
    traits: set[str] = field(default_factory=set)


def _without(spans: list[Interval], pause: Interval) -> list[Interval]:
    parts = []
    for opens, closes in spans:
        parts += (
            [(opens, pause[0]), (pause[1], closes)] if opens < pause[0] and pause[1] < closes else [(opens, closes)]
        )
    return parts


class _Parser:
    """Takes lines of tokens, and keeps the schedules that they state."""

    def __init__(self) -> None:
        self.schedules = [Schedule()]
        self.waiting: list[Token] = []  # days that have no times yet
        self.current: tuple[int, ...] = ()  # the days of the last rule, which a further span continues
        self.words = 0  # since the last days or span
        self.after_pause = False  # the line above only announced one

    def line(self, tokens: list[Token]) -> None:
        tokens = _days_first(_paired_times(tokens))
        kinds = [token.kind for token in tokens]
        if ("days", "date") in pairwise(kinds):  # Po 9. 3. is one day, not every Monday
            self.waiting, self.current = [], ()
            return
        if kinds.count("word") > 1 and {"days", "span", "closed"}.isdisjoint(kinds):
            self.schedules[-1].from_range.clear()  # a subheading, such as the next season's
        may_pause = self.after_pause or not {"pause", "closed", "except"}.isdisjoint(kinds)
        self.after_pause = "pause" in kinds and "span" not in kinds
        ruled: tuple[int, ...] = ()  # the days that this line has given times
        closed = False
        for token in tokens:
            if token.kind == "days":
                # Days with no times on a line of their own, such as "Tuesday: –", are not part of the next line's rule.
                is_listed = self.words <= 1 and token is not tokens[0]
                self.waiting = [*self.waiting, token] if is_listed else [token]
                self.words, closed = 0, False
            elif token.kind == "closed" and self.waiting and "pause" not in kinds[:1]:
                self._rule(token, [])
                closed = True
            elif token.kind == "nonstop":
                if not self.waiting and not self.schedules[-1].week:
                    self.waiting = [Token("days", tuple(range(7)), token.start, token.end)]
                if self.waiting:
                    self._rule(token, [(0, DAY_END)])
                    self.schedules[-1].traits.add("nonstop")
            elif token.kind == "span" and not closed and not (may_pause and self._pause(token, ruled, kinds)):
                self._span(token)
                ruled = self.current
            elif token.kind in ("word", "date"):
                self.words += 1

    def _pause(self, token: Token, ruled: tuple[int, ...], kinds: list[Kind]) -> bool:
        """Cuts the span out of the days that it lies within, and tells whether there were any."""
        schedule = self.schedules[-1]
        if self.waiting and "pause" not in kinds:
            return False
        named = [day for days in self.waiting for day in days.numbers]
        before = dict(schedule.week)
        for day in schedule.week.keys() & (named or ruled or schedule.week):
            schedule.week[day] = _without(schedule.week[day], (token.numbers[0], token.numbers[1]))
        if schedule.week == before:
            return "pause" in kinds[:1]
        self.waiting, schedule.end = [], token.end
        return True

    def _span(self, token: Token) -> None:
        interval = (token.numbers[0], token.numbers[1])
        schedule = self.schedules[-1]
        if self.waiting and self.words <= _MOST_WORDS_BETWEEN:
            self._rule(token, [interval])
        elif self.words <= 1:
            for day in self.current:
                if schedule.week[day] and schedule.week[day][-1][0] < schedule.week[day][-1][1] <= interval[0]:
                    schedule.week[day].append(interval)
                    schedule.end = token.end

    def _rule(self, token: Token, spans: list[Interval]) -> None:
        days = tuple(dict.fromkeys(day for waiting in self.waiting for day in waiting.numbers))
        schedule = self.schedules[-1]
        repeated = [day for day in days if day in schedule.week]
        later = spans and all(schedule.week[day] and schedule.week[day][-1][1] <= spans[0][0] for day in repeated)
        corrects = schedule.from_range.issuperset(repeated) and len(days) <= 2 < len(schedule.from_range)
        if repeated and not later and not corrects:
            schedule = Schedule(traits={"later_schedule"})
            self.schedules.append(schedule)
        if not schedule.week:
            schedule.start = min(self.waiting[0].start, token.start)
        for day in days:
            schedule.week[day] = schedule.week.get(day, []) + spans if later else list(spans)
        if len(days) > 2:
            schedule.from_range.update(days)
        if token.kind == "span" and not token.plain:
            schedule.traits.add("clock")
        schedule.end = max(token.end, self.waiting[-1].end)
        self.waiting, self.current, self.words = [], days, 0


def _paired_times(tokens: list[Token]) -> list[Token]:
    """Tables with "from" and "to" columns give two times and no dash."""
    paired: list[Token] = []
    for token in tokens:
        last = paired[-1] if paired else None
        if last and last.kind == token.kind == "time" and token.start - last.end <= 3 and last.numbers < token.numbers:
            paired[-1] = Token("span", last.numbers + token.numbers, last.start, token.end)
        else:
            paired.append(token)
    return paired


def _days_first(tokens: list[Token]) -> list[Token]:
    """Turns "8-16 Po-Pá, 9-12 So" round."""
    kinds = [token.kind for token in tokens if token.kind in ("days", "span", "nonstop")]
    if not kinds or kinds[0] == "days" or kinds[-1] != "days":
        return tokens
    last_span = max(index for index, token in enumerate(tokens) if token.kind in ("span", "nonstop"))
    if tokens[last_span + 1].kind != "days" or tokens[-1].kind == "word":
        return tokens
    ordered: list[Token] = []
    times: list[Token] = []
    for token in tokens:
        if token.kind in ("span", "nonstop"):
            if ordered and ordered[-1].kind == "days":
                ordered, times = ordered + times, []
            times.append(token)
        elif token.kind == "days":
            ordered.append(token)
    return ordered + times


def _by_rows(lines: list[list[Token]]) -> list[list[Token]]:
    """Where all the days come first and all the times after, in a row or a column, pairs them up."""
    relevant = [token for line in lines for token in line if token.kind in ("days", "span", "closed")]
    count = next((index for index, token in enumerate(relevant) if token.kind != "days"), 0)
    days, times = relevant[:count], relevant[count:]
    if count < 2 or any(token.kind == "days" for token in times):
        return lines
    day_lines = [line for line in lines if any(token.kind == "days" for token in line)]
    time_lines = [line for line in lines if any(token.kind in ("span", "closed") for token in line)]
    if len(day_lines) == len(time_lines) > 1:
        return [
            [token for token in first if token.kind == "days"] + [token for token in second if token.kind != "days"]
            for first, second in zip(day_lines, time_lines, strict=True)
        ]
    if len(times) == count > 2 and day_lines[0] is not time_lines[0]:
        return [[day, time] for day, time in zip(days, times, strict=True)]
    return lines


def schedules_in(lines: list[list[Token]]) -> list[Schedule]:
    parser = _Parser()
    for tokens in _by_rows(lines):
        parser.line(tokens)
    return [schedule for schedule in parser.schedules if any(schedule.week.values())]
