"""Splits a line into the tokens of the opening-hours grammar.

A folded text is in lower case without diacritics. A span is an opening and a closing time. Days are abbreviated in
Czech, so "Po–Pá" is Monday to Friday.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ....vocabulary import EXTRACTION, folded_set, vocabulary

Kind = Literal["days", "span", "time", "until", "since", "closed", "pause", "except", "nonstop", "date", "word"]
DAY_END = 24 * 60  # times are minutes from midnight
LATEST_NIGHT_CLOSING = 6 * 60  # a closing time up to this is after midnight
_NOON = 12 * 60

_HOURS = vocabulary("hours", EXTRACTION)
_DAYS = [re.compile(pattern) for pattern in _HOURS["days"]]
_DAY = rf"(?:{'|'.join(_HOURS['days'])})"
_UNIT = r"(?: ?(?:hodiny?|hod|h)\b\.?)"
_CLOCK = r"(?:2[0-4]|[01]?[0-9])(?:(?: ?[.]?: ?|[.,h]| (?=[03]0\b))[0-5][0-9o](?::00)?|[.:]oo|(?<=[0-9])[03]0)?"
_HALF_OF_DAY = r" ?(?:[ap]\.?m|dop(?:oledne)?|odp(?:oledne)?|rano|ranni|vecer(?:ni)?|v noci)\b\.?"
_TO = r"(?:-{1,2}>?|az do|az|do|to|~|\?)"
_NOT_A_TIME = r"[0-9]|\. ?[0-9]{1,2}\.|[ .]?(?:let|rok|kc|%|dn[iuy]|osob|min|k[mgs]|mes|tyd|prac|[xm]\b|cm|tri|roc|lid)"
_SPAN = (
    rf"(?P<between>mezi )?(?P<opens>{_CLOCK}|poledne)\.?{_UNIT}?(?P<opens_half>{_HALF_OF_DAY})?"
    rf"[ \t]*(?(between)(?:a|{_TO})|{_TO})"
    rf"[ \t]*(?:do )?(?P<closes>{_CLOCK}|pulnoci?|poledne|midnight)(?!{_NOT_A_TIME})"
    rf"{_UNIT}?(?P<closes_half>{_HALF_OF_DAY})?"
)
_MONTH_NAME = "(?:led|uno|bre|dub|kve|cer|srp|zar|rij|lis|pro)[a-z]*"
_ONE_END = (
    r"(?P<end>od|do|(?:zavira|otevira|otvira|konci|zacina)me (?:[a-z]{2,5} )?ve?) "
    rf"(?P<at>{_CLOCK}|pulnoci|poledne)(?!{_NOT_A_TIME}|[:.,][0-9]|\. ?{_MONTH_NAME})"
)
_MONTH = rf"(?:1[0-2]|0?[1-9])\.(?: ?20[0-9]{{2}})?(?![0-9])|{_MONTH_NAME}"
# The first kind that matches counts.
_PATTERN_BY_KIND = {
    "date": rf"(?=[0-9])(?:3[01]|[012]?[0-9])\. ?(?:{_MONTH})",
    "nonstop": rf"\b(?:{_HOURS['nonstop']})",
    "span": rf"(?=[0-9mp])(?<![0-9]){_SPAN}",
    "one_end": rf"(?=[odzk])(?!od {_CLOCK}\.?{_UNIT}?(?:{_HALF_OF_DAY})?[ \t]*{_TO}|od poledne do){_ONE_END}",
    "time": r"(?<![0-9])(?:2[0-4]|[01]?[0-9])[:.][0-5][0-9](?![0-9])",
    **{
        kind: rf"(?:{_HOURS[kind]})\b"
        for kind in ("closed", "by_appointment", "every_day", "workdays", "weekend", "pause", "except")
    },
    "days": rf"(?P<first>{_DAY})(?![a-z])\.?(?:[ \t]*{_TO}[ \t]*(?P<last>{_DAY})(?![a-z]))?",
    "word": r"(?:[a-z]{2,}|[0-9]+)",
}
# An empty group names the kind. It stands last, so that `re` can reject a kind by its first letter.
_ANY_KIND = "|".join(f"{pattern}(?P<{kind}>)" for kind, pattern in _PATTERN_BY_KIND.items())
_TOKEN = re.compile(f"(?=[a-z0-9])(?:{_ANY_KIND})")
_DAY_GROUPS = {"every_day": range(7), "workdays": range(5), "weekend": range(5, 7)}
_MINUTES_OR_UNIT = re.compile(r"[:.,h]|[ap]m")
_TITLE = re.compile(_HOURS["titles"])
_NOT_WEEKLY = re.compile(_HOURS["not_weekly"])
_ALSO_OTHER_WORDS = ("po ", "ne ", "tu ", "we ", "so ")  # these are no days if another word follows
_FILLERS = folded_set(_HOURS["fillers"])


@dataclass(slots=True)
class Token:
    """A word or phrase of the hours grammar, with its start and end in the text."""

    kind: Kind
    numbers: tuple[int, ...]  # days from 0 for Monday, or minutes from midnight
    start: int
    end: int
    # `plain` is a span with neither minutes nor a unit, which may be any range of numbers.
    note: Literal["plain", "by_appointment", "dash", "title"] | None = None


def tokens_of(folded: str, start: int, end: int) -> list[Token]:
    """Returns the tokens of the line from `start` to `end` of a folded text, with their positions in that text."""
    tokens = _tokens_of_line(folded[start:end])
    return [Token(token.kind, token.numbers, start + token.start, start + token.end, token.note) for token in tokens]


@lru_cache(maxsize=2048)
def kinds_in(folded_line: str) -> frozenset[Kind]:
    """Returns the kinds of the tokens in one folded line."""
    return frozenset([token.kind for token in _tokens_of_line(folded_line)])


@lru_cache(maxsize=256)
def _day_number(word: str) -> int:
    """Returns 0 for any form of Monday, and so on to 6 for Sunday."""
    return next(index for index, pattern in enumerate(_DAYS) if pattern.fullmatch(word))


@lru_cache(maxsize=256)
def _minutes(clock: str) -> int:
    """Returns the minutes from midnight of a time such as "8", "8:30", "830", "poledne" (noon) or "půlnoci" (24)."""
    parts = re.findall(r"[0-9]+", clock.replace("0o", "00")) or ["12" if clock == "poledne" else "24"]
    if len(parts[0]) > 2:
        parts = [parts[0][:-2], parts[0][-2:]]
    return int(parts[0]) * 60 + (int(parts[1]) if len(parts) > 1 else 0)


def _opening_and_closing(match: re.Match[str]) -> tuple[int, int]:
    """Returns a span's two times in minutes from midnight, on the 24-hour clock.

    Czech "dop." and "odp." may mean am and pm, or repeat what the time already says, or belong to the next span.
    """
    opens, closes = _minutes(match["opens"]), _minutes(match["closes"])
    first, second = (match["opens_half"] or "").strip()[:1], (match["closes_half"] or "").strip()[:1]
    if first in ("p", "o", "v") and opens < _NOON:
        opens += _NOON
    elif first == "a" and _NOON <= opens < _NOON + 60:
        opens -= _NOON
    if second in ("p", "o", "v") and closes < _NOON and "noci" not in match["closes_half"]:
        if not first and opens < min(closes, 6 * 60):  # 1–5 pm
            opens += _NOON
        closes += _NOON * (second == "p" or bool(first) or closes <= opens)
    elif _NOON <= closes < _NOON + 60 and (second == "a" or (second == "d" and first)):
        closes -= _NOON
    return opens, DAY_END if closes == DAY_END - 1 else closes


def _add_days(tokens: list[Token], days: Token) -> None:
    """Appends the token `days` to `tokens`, or merges it with the days before it if one narrows the other.

    So "denně Po–Pá" (daily Monday to Friday) becomes one token for five days.
    """
    kinds = [token.kind for token in tokens[-2:]]
    if kinds == ["days", "except"]:  # "denně kromě pondělí" (daily except Monday)
        tokens[-2].numbers = tuple(day for day in tokens[-2].numbers if day not in days.numbers)
    elif kinds[-1:] == ["days"] and set(tokens[-1].numbers) > set(days.numbers):  # denně Po–Pá
        tokens[-1] = days
    elif not (kinds[-1:] == ["days"] and len(days.numbers) == 7 and days.start - tokens[-1].end < 3):  # Po–Pá denně
        tokens.append(days)


@lru_cache(maxsize=2048)  # lines such as "Pondělí" and "8:00 - 16:00" are the same everywhere
def _tokens_of_line(folded: str) -> list[Token]:
    """Returns the tokens of one folded line. The result is cached, so callers must not change it."""
    if folded and not folded.strip("-x "):
        return [Token("closed", (), 0, len(folded), "dash")]
    if "v mesici" in folded:
        folded = _NOT_WEEKLY.sub(lambda match: "x" * (len(match[0]) - 1) + " ", folded)  # masked as an unknown word
    tokens: list[Token] = []
    for match in _TOKEN.finditer(folded):
        span = match.span()
        match match.lastgroup:
            case "word" if match[0] not in _FILLERS:
                if tokens and tokens[-1].kind == "days" and folded[tokens[-1].start : span[0]] in _ALSO_OTHER_WORDS:
                    tokens.pop()
                tokens.append(Token("word", (), *span, "title" if _TITLE.match(match[0]) else None))
            case "days":
                first = _day_number(match["first"])
                length = (_day_number(match["last"]) - first) % 7 if match["last"] else 0
                _add_days(tokens, Token("days", tuple((first + step) % 7 for step in range(length + 1)), *span))
            case "every_day" | "workdays" | "weekend" as group:
                _add_days(tokens, Token("days", tuple(_DAY_GROUPS[group]), *span))
            case "span":
                opens, closes = _opening_and_closing(match)
                is_plain = not _MINUTES_OR_UNIT.search(match[0])
                latest_closing = 9 * 60 if opens >= 16 * 60 and not is_plain else LATEST_NIGHT_CLOSING  # next day
                if opens == closes == 0:  # templates print 0:00-0:00 for a closed day
                    tokens.append(Token("closed", (), *span))
                elif opens < DAY_END >= closes and (opens < closes or closes <= latest_closing):
                    tokens.append(Token("span", (opens, closes or DAY_END), *span, "plain" if is_plain else None))
            case "one_end":
                is_opening = match["end"].startswith(("o", "zac"))
                tokens.append(Token("since" if is_opening else "until", (_minutes(match["at"]) or DAY_END,), *span))
            case "time":
                tokens.append(Token("time", (_minutes(match[0]),), *span))
            case "closed" | "pause" | "except" | "nonstop" | "date" as kind:
                tokens.append(Token(kind, (), *span))
            case "by_appointment":
                tokens.append(Token("closed", (), *span, "by_appointment"))
    return tokens
