"""The grammar of weekly opening hours.

    schedule = rule+
    rule     = days (span+ | closed | nonstop) | days (until | since) | pause

A span is an opening and a closing time. One with no days of its own continues the rule above it; "v pátek jen do 14"
moves one end of an earlier rule. A pause is a span within earlier ones, beside a word for a break or for being closed.
A day that comes round again starts the next schedule, such as another season's or branch's. Pending days are those that
the parser has read but not yet given times. `kinds` are the kinds of the current line's tokens.

Pages lay hours out in many ways, so the lines are first brought to one order: days, and then their times.
"""

from dataclasses import dataclass, field
from itertools import chain, pairwise, takewhile

from .tokens import DAY_END, LATEST_NIGHT_CLOSING, Kind, Token

_SATURDAY = 5
_MAX_WORDS_BEFORE_TIMES = 4  # between days and their times

Interval = tuple[int, int]  # the opening and the closing time, in minutes from midnight


@dataclass(slots=True)
class Schedule:
    """One week of opening hours, by day from 0 for Monday, with its start and end in the text."""

    start: int = 0
    end: int = 0
    week: dict[int, list[Interval]] = field(default_factory=dict)  # an empty list is a closed day
    days_from_range: set[int] = field(default_factory=set)  # days that a later, narrower rule may correct
    traits: set[str] = field(default_factory=set)


def schedules_in(lines: list[list[Token]]) -> list[Schedule]:
    """Returns each schedule with at least one open day that the lines of tokens state."""
    parser = _Parser()
    for tokens in _in_rule_order(lines):
        parser.read_line(tokens)
    return [schedule for schedule in parser.schedules if any(schedule.week.values())]


def _in_rule_order(lines: list[list[Token]]) -> list[list[Token]]:
    """Returns the lines rearranged so that each has days first, and then their spans."""
    rows = _pair_days_with_times([_pair_times_into_spans(tokens) for tokens in _join_lone_times(lines)])
    # A dash on a line of its own only keeps a closed day's place in a list.
    return [_days_first(kept) for tokens in rows if (kept := [token for token in tokens if token.note != "dash"])]


def _join_lone_times(lines: list[list[Token]]) -> list[list[Token]]:
    """Returns the lines, with a closing time that stands alone on a line moved up to its opening time."""
    joined: list[list[Token]] = []
    for tokens in filter(None, lines):
        kind_above = joined[-1][-1].kind if joined else None
        if tokens[0].note == "dash" and kind_above == "time":
            continue
        if len(tokens) == 1 and tokens[0].kind in ("time", "until") and kind_above in ("time", "since"):
            joined[-1] = joined[-1] + tokens
        else:
            joined.append(tokens)
    return joined


def _pair_times_into_spans(tokens: list[Token]) -> list[Token]:
    """Returns the tokens with two adjacent times merged into a span, as tables with "from" and "to" columns need."""
    paired: list[Token] = []
    for token in tokens:
        last = paired[-1] if paired else None
        is_pair = last and last.kind in ("time", "since") and token.kind in ("time", "until")
        if last and is_pair and token.start - last.end <= 8 and last.numbers < token.numbers:
            paired[-1] = Token("span", last.numbers + token.numbers, last.start, token.end)
        else:
            paired.append(token)
    return paired


def _days_first(tokens: list[Token]) -> list[Token]:
    """Reorders a line such as "8-16 Po-Pá, 9-12 So" so that days come before their times."""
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


def _pair_days_with_times(lines: list[list[Token]]) -> list[list[Token]]:
    """Returns one line for each day with its times, for a page that prints days and times on separate lines.

    Such a page lists all days and then all times, or puts times above their days. Any other lines are returned
    unchanged. If the list of days and the list of times differ in length, the result is [].
    """
    day_lines = [line for line in lines if _has_token(line, "days")]
    time_lines = [line for line in lines if _has_token(line, "span", "closed")]
    if not day_lines or not time_lines or any(_has_token(line, "days") for line in time_lines):
        return lines
    days = [[token for token in line if token.kind == "days"] for line in day_lines]
    is_days_first = day_lines[-1][0].start < time_lines[0][0].start
    if time_lines[0][0].start < day_lines[0][0].start and len(days) == len(time_lines):
        return [first + second for first, second in zip(days, time_lines, strict=True)]
    if is_days_first and len(days) > 1 and len(time_lines) in (len(days), 2 * len(days)):
        # Twice as many are two spans a day, or a list of mornings and a list of afternoons.
        spans = [[token.numbers for token in line if token.kind == "span"] or [(0, 0)] for line in time_lines[:2]]
        if spans[0][0][1] <= spans[1][0][0] and len(time_lines) > len(days):
            return [[*day, *time_lines[2 * index], *time_lines[2 * index + 1]] for index, day in enumerate(days)]
        return [[*day, *chain.from_iterable(time_lines[index :: len(days)])] for index, day in enumerate(days)]
    each_day = [token for line in days for token in line]
    times = [token for line in time_lines for token in line if token.kind in ("span", "closed")]
    if is_days_first and len(times) == len(each_day) > 2:
        return [[day, time] for day, time in zip(each_day, times, strict=True)]
    # Lists of different lengths cannot be paired, and the last day must not get the first time.
    return [] if is_days_first and len(days) > 2 and len(time_lines) > 1 else lines


def _has_token(line: list[Token], *kinds: str) -> bool:
    """Tells whether the line has a token of any of these kinds."""
    return any(token.kind in kinds for token in line)


def _without_pause(spans: list[Interval], pause: Interval) -> list[Interval]:
    """Returns the spans, with each one that contains the pause split in two around it."""
    parts = []
    for opens, closes in spans:
        holds_pause = opens < pause[0] and pause[1] < closes
        parts += [(opens, pause[0]), (pause[1], closes)] if holds_pause else [(opens, closes)]
    return parts


class _Parser:
    """Takes lines of tokens, and keeps the schedules that they state."""

    def __init__(self) -> None:
        """Starts with one empty schedule, and with no days read."""
        self.schedules = [Schedule()]
        self.pending_days: list[Token] = []  # days that have no times yet
        self.current_days: tuple[int, ...] = ()  # the days of the last rule, which a further span continues
        self.word_count = 0  # the other words since the last days or span
        self.after_pause = False  # the line above announced a pause, but gave no times for it
        self.after_title = False  # a line of words, such as the next season's name, came since the last rule

    def read_line(self, tokens: list[Token]) -> None:
        """Applies one line's tokens to the current schedule, or starts a new schedule with them."""
        kinds = [token.kind for token in tokens]
        if ("days", "date") in pairwise(kinds):  # Po 9. 3. is one day, not every Monday
            self.pending_days, self.current_days = [], ()
            return
        self._note_title(tokens, kinds)
        may_pause = self.after_pause or not {"pause", "closed", "except"}.isdisjoint(kinds)
        # A column of pauses goes on as long as the rows have a second span.
        self.after_pause = ("pause" in kinds and "span" not in kinds) or (self.after_pause and kinds.count("span") == 2)
        days_with_times: tuple[int, ...] = ()  # the days that this line has given times
        closed = False
        for index, token in enumerate(tokens):
            previous = kinds[index - 1] if index else None
            if token.kind == "days" and previous == "except" and kinds[index + 1 :] in ([], ["word"]):
                self.schedules[-1].week.update((day, []) for day in token.numbers)  # Po–Pá 8–16 kromě středy
            elif token.kind == "days":
                # Days with no times on a line of their own, such as "Tuesday: –", are not part of the next line's rule.
                is_listed = self.word_count <= 1 and token is not tokens[0]
                self.pending_days = [*self.pending_days, token] if is_listed else [token]
                self.word_count, closed = 0, False
            elif token.kind == "closed" and self.pending_days and "pause" not in kinds[:1] and "nonstop" not in kinds:
                self._add_rule(token, [])
                closed = True
            elif token.kind == "closed" and previous == "span" and index + 1 == len(tokens) and days_with_times:
                if min(days_with_times) >= _SATURDAY or token.note != "by_appointment":  # So 9–12 po domluvě
                    self.schedules[-1].week.update((day, []) for day in days_with_times if len(days_with_times) <= 2)
            elif token.kind in ("until", "since"):
                self._move_end(token)
            elif token.kind == "nonstop":
                self._add_nonstop(token)
            elif token.kind == "span" and not closed:
                if may_pause and (self._apply_pause(token, days_with_times, kinds) or previous == "pause"):
                    continue
                self._add_span(token, bool(days_with_times) and len(self.current_days) == 1)
                # A line's only pause is meant for all its days.
                days_with_times = self.current_days + (days_with_times if kinds.count("pause") == 1 else ())
            elif token.kind in ("word", "date"):
                self.word_count += 1

    def _note_title(self, tokens: list[Token], kinds: list[Kind]) -> None:
        """Sets `after_title` if the line has words that may be the heading of another schedule, such as "v zimě".

        A known heading word, such as "pohotovost" (emergency service), starts the new schedule at once.
        """
        if "word" in kinds and {"days", "span", "closed", "pause"}.isdisjoint(kinds):
            self.after_title = True
        elif kinds[0] in ("word", "date") and "days" in kinds and "span" in kinds and "pause" not in kinds:
            self.after_title = True  # v zimě: So–Ne 10–16
        leading = takewhile(lambda token: token.kind not in ("days", "span"), tokens)
        if self.schedules[-1].week and "pause" not in kinds and any(token.note == "title" for token in leading):
            self.schedules.append(Schedule(traits={"later_schedule"}))
            self.current_days = ()

    def _add_nonstop(self, token: Token) -> None:
        """Opens the pending days round the clock, or the whole week if no days have been named yet."""
        if not self.pending_days and not self.schedules[-1].week:
            self.pending_days = [Token("days", tuple(range(7)), token.start, token.end)]
            self.schedules[-1].traits.add("no_days_named")
        if self.pending_days:
            self._add_rule(token, [(0, DAY_END)])
            self.schedules[-1].traits.add("nonstop")

    def _apply_pause(self, token: Token, days_with_times: tuple[int, ...], kinds: list[Kind]) -> bool:
        """Treats the token's span as a pause, such as a lunch break, and cuts it out of the hours that contain it.

        The pause applies to the pending days, or else to `days_with_times`, which this line has given times, or else to
        the whole week. Returns False if the span is no pause, so that the caller adds it as opening hours.
        """
        schedule = self.schedules[-1]
        if self.pending_days and "pause" not in kinds:
            return False
        named = [day for days in self.pending_days for day in days.numbers]
        before = dict(schedule.week)
        for day in schedule.week.keys() & (named or days_with_times or schedule.week):
            schedule.week[day] = _without_pause(schedule.week[day], (token.numbers[0], token.numbers[1]))
        if schedule.week == before:
            return "pause" in kinds[:1]
        self.pending_days, schedule.end = [], token.end
        return True

    def _move_end(self, token: Token) -> None:
        """Changes the opening or closing time of the pending days, as in "v pátek jen do 14" (Friday only to 14)."""
        schedule, time = self.schedules[-1], token.numbers[0]
        if not self.pending_days or not self.current_days or self.word_count > 1 or self.after_title:
            return
        is_at_night = time <= LATEST_NIGHT_CLOSING
        for day in {day for days in self.pending_days for day in days.numbers}:
            usual = schedule.week.get(day) or schedule.week[self.current_days[-1]]
            if token.kind == "since" and (spans := [span for span in usual if not span[0] < span[1] <= time]):
                schedule.week[day] = [(time, spans[0][1]), *spans[1:]]
            elif token.kind == "until" and (spans := [span for span in usual if span[0] < time or is_at_night]):
                schedule.week[day] = [*spans[:-1], (spans[-1][0], time)]
        self.pending_days, schedule.end = [], token.end

    def _add_span(self, token: Token, is_one_day: bool) -> None:
        """Gives the span to the pending days, or adds it as a later span to the days of the last rule.

        `is_one_day` says that this line has just given times to a single day, which allows more words between spans.
        """
        interval = (token.numbers[0], token.numbers[1])
        schedule = self.schedules[-1]
        if self.pending_days and self.word_count <= _MAX_WORDS_BEFORE_TIMES:
            self._add_rule(token, [interval])
        elif self.word_count <= (3 if is_one_day else 1):  # a doctor's day: 7–8 odběry krve, 8–12 nemocní
            for day in self.current_days:
                if schedule.week[day] and schedule.week[day][-1][0] < schedule.week[day][-1][1] <= interval[0]:
                    schedule.week[day].append(interval)
                    schedule.end, self.word_count = token.end, 0

    def _add_rule(self, token: Token, spans: list[Interval]) -> None:
        """Sets `spans` as the hours of the pending days, starting a new schedule if those days have conflicting hours.

        `token` is the one that stated the spans. Empty `spans` mean that the days are closed.
        """
        days = tuple(dict.fromkeys(day for pending in self.pending_days for day in pending.numbers))
        schedule = self.schedules[-1]
        repeated = [day for day in days if day in schedule.week]
        later = spans and all(schedule.week[day] and schedule.week[day][-1][1] <= spans[0][0] for day in repeated)
        corrects = schedule.days_from_range.issuperset(repeated) and len(days) <= 2 < len(schedule.days_from_range)
        if repeated and (self.after_title or not (later or corrects)):
            schedule = Schedule(traits={"later_schedule"})
            self.schedules.append(schedule)
        if not schedule.week:
            schedule.start = min(self.pending_days[0].start, token.start)
        for day in days:
            schedule.week[day] = schedule.week.get(day, []) + spans if later else list(spans)
        if len(days) > 2:
            schedule.days_from_range.update(days)
        if token.kind == "span" and token.note != "plain":
            schedule.traits.add("has_minutes_or_unit")
        schedule.end = max(token.end, self.pending_days[-1].end)
        self.pending_days, self.current_days, self.word_count, self.after_title = [], days, 0, False
