"""Brings the ways in which hours are laid out to one order: days first, and then their times."""

from .tokens import Token


def in_order(lines: list[list[Token]]) -> list[list[Token]]:
    rows = _by_rows([_paired_times(tokens) for tokens in _times_together(lines)])
    # A dash on a line of its own only keeps a closed day's place in a list.
    return [_days_first(kept) for tokens in rows if (kept := [token for token in tokens if token.note != "dash"])]


def _times_together(lines: list[list[Token]]) -> list[list[Token]]:
    """Joins an opening and a closing time that each have a line of their own."""
    joined: list[list[Token]] = []
    for tokens in filter(None, lines):
        if tokens[0].note == "dash" and joined and joined[-1][-1].kind == "time":
            continue
        if (
            joined
            and len(tokens) == 1
            and tokens[0].kind in ("time", "until")
            and joined[-1][-1].kind in ("time", "since")
        ):
            joined[-1] = joined[-1] + tokens
        else:
            joined.append(tokens)
    return joined


def _paired_times(tokens: list[Token]) -> list[Token]:
    """Tables with "from" and "to" columns give two times and no dash."""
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
    """Pairs up days and times that stand in lists of their own, and times that stand above their days."""
    day_lines = [line for line in lines if _holds(line, "days")]
    time_lines = [line for line in lines if _holds(line, "span", "closed")]
    if not day_lines or not time_lines or any(_holds(line, "days") for line in time_lines):
        return lines
    days = [[token for token in line if token.kind == "days"] for line in day_lines]
    is_days_first = day_lines[-1][0].start < time_lines[0][0].start
    if time_lines[0][0].start < day_lines[0][0].start and len(days) == len(time_lines):
        return [first + second for first, second in zip(days, time_lines, strict=True)]
    if is_days_first and len(days) > 1 and len(time_lines) in (len(days), 2 * len(days)):
        # Twice as many are two spans a day, or a list of mornings and a list of afternoons.
        first, second = (
            next((token.numbers for token in line if token.kind == "span"), (0, 0)) for line in time_lines[:2]
        )
        if first[1] <= second[0] and len(time_lines) > len(days):
            return [[*day, *time_lines[2 * index], *time_lines[2 * index + 1]] for index, day in enumerate(days)]
        return [
            day + [token for line in time_lines[index :: len(days)] for token in line] for index, day in enumerate(days)
        ]
    each_day = [token for line in days for token in line]
    times = [token for line in time_lines for token in line if token.kind in ("span", "closed")]
    if is_days_first and len(times) == len(each_day) > 2:
        return [[day, time] for day, time in zip(each_day, times, strict=True)]
    # Lists of different lengths cannot be paired, and the last day must not get the first time.
    return [] if is_days_first and len(days) > 2 and len(time_lines) > 1 else lines


def _holds(line: list[Token], *kinds: str) -> bool:
    return any(token.kind in kinds for token in line)
