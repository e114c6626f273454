"""Writes a week of opening hours as one cell in OpenStreetMap's syntax, and reads such a cell back."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import groupby

from ...extraction.candidates.hours.weekly import DAYS, parse_hours
from ...languages import LANGUAGES, words_in
from ...text import fold

ALL_DAY = "00:00-24:00"

_CLOCK = r"(?:[01][0-9]|2[0-4]):[0-5][0-9]"
_RULE = re.compile(rf"([a-z]{{2}})(?:-([a-z]{{2}}))? ({_CLOCK}-{_CLOCK}(?:,{_CLOCK}-{_CLOCK})*)")
_BETWEEN_RULES = re.compile(r"\s*;\s*|(?<=[0-9]), ?(?=[^\W\d]{2}\b)")


def hours_text(hours: Mapping[str, str], language: str = "en") -> str:
    """Returns text such as `Mo-Fr 08:00-12:00,13:00-17:00; Sa 09:00-12:00`, with the days' names in the language."""
    return _week_text(tuple(map(hours.get, DAYS)), language)


@lru_cache(maxsize=4096)
def _week_text(week: tuple[str | None, ...], language: str) -> str:
    """Returns the text for seven days' hours, with consecutive days of equal hours joined."""
    words = words_in(language)
    if set(week) == {ALL_DAY}:
        return str(words["always"])
    rules = []
    for spans, group in groupby(zip(words["days"], week, strict=True), lambda day: day[1]):
        if spans:
            first, *rest = (day for day, _ in group)
            rules.append(f"{first}-{rest[-1]} {spans}" if rest else f"{first} {spans}")
    # In this syntax a rule after `;` would cancel the hours that the night before runs into its day, so `,` is used.
    overnight = any(span[6:] <= span[:5] for spans in week if spans for span in spans.split(","))
    return (", " if overnight else "; ").join(rules)


def hours_in(text: str) -> dict[str, str]:
    """Parses a cell into the opening hours by day. Text not in the form of `hours_text` is parsed as a page's is."""
    lines = [line for line in _BETWEEN_RULES.split(text.strip()) if line]
    if len(lines) == 1 and lines[0].lower() in (words_in(language)["always"] for language in LANGUAGES):
        return dict.fromkeys(DAYS, ALL_DAY)
    week: dict[str, str] = {}
    for rule in map(_RULE.fullmatch, map(fold, lines)):
        first, last = (_day_numbers().get(day) for day in (rule[1], rule[2] or rule[1])) if rule else (None, None)
        if not rule or first is None or last is None or last < first or week.keys() & DAYS[first : last + 1]:
            return parse_hours("\n".join(lines))
        week |= dict.fromkeys(DAYS[first : last + 1], rule[3])
    return {day: week[day] for day in DAYS if day in week}


@cache
def _day_numbers() -> dict[str, int]:
    """Returns a mapping from each day's short name, in every language, to its number: 0 for Monday to 6 for Sunday."""
    return {fold(day): number for language in LANGUAGES for number, day in enumerate(words_in(language)["days"])}
