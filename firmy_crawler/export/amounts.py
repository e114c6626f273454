"""Turns the amounts and dates in the user's input list from text back into values that a workbook can sum and sort."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from ..sources.lists.headers import has_header_word, header_roles

_AMOUNT = re.compile(
    r"(?P<sign>[-−]?)"
    r"(?:(?P<plain>0|[1-9][0-9]{0,14})"
    r"|(?P<grouped>[1-9][0-9]{0,2}(?P<gap>[ \xa0\u202f.])[0-9]{3}(?:(?P=gap)[0-9]{3}){0,3}))"
    r"(?:(?P<point>[.,])(?:(?P<decimals>[0-9]{1,15})|[-–]))?\s?(?P<unit>Kč|CZK|€|EUR|%)?"
)
_TIME = r"(?:[ T]([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?)?"
_ISO_DATE = re.compile(rf"((?:19|20)[0-9]{{2}})-([0-9]{{2}})-([0-9]{{2}}){_TIME}")
_CZECH_DATE = re.compile(rf"([0-9]{{1,2}})\.\s?([0-9]{{1,2}})\.\s?((?:19|20)[0-9]{{2}}){_TIME}")
_SMALLEST_PHONE, _TOO_LARGE_FOR_AN_AMOUNT, _ROUND = 10**8, 10**11, 10**4


class Formatted(NamedTuple):
    """A number or a date, with the spreadsheet format that shows it."""

    value: float | date
    format: str


Value = str | float | Formatted


class CellParser:
    """Turns the texts of the user's cells into values. Codes stay text, and so does an ambiguous number like 1.500."""

    def __init__(self, headers: Sequence[str]) -> None:
        """Notes from the headers which columns hold codes, such as an IČO or a postcode, and so never amounts."""
        known = {header for named in header_roles(tuple(headers)).values() for header in named}
        self._is_code = [header in known or has_header_word(header, "code") for header in headers]
        self._has_amounts = [False] * len(headers)

    def parse_row(self, texts: Sequence[str]) -> list[Value]:
        """Returns a row's texts with each amount turned into a number, and each date into a date."""
        return [
            self._parse_cell(column, text) if text[:1].isdigit() or text.startswith(("-", "−")) else text
            for column, text in enumerate(texts)
        ]

    def _parse_cell(self, column: int, text: str) -> Value:
        """Returns a date or an amount with a format that shows it as the user wrote it, or else the text."""
        if day := date_in(text):
            return day
        found = None if self._is_code[column] else _AMOUNT.fullmatch(text)
        if not found or _is_ambiguous(found):
            return text
        number, decimals = _number(found), found["decimals"] or ""
        # A long bare number is a phone, an account or a bar code, unless it is round or its column has had amounts.
        if abs(number) >= _SMALLEST_PHONE and not (found["point"] or found["unit"]):
            is_like_amount = number % _ROUND == 0 or self._has_amounts[column]
            if abs(number) >= _TOO_LARGE_FOR_AN_AMOUNT or not is_like_amount:
                return text
        self._has_amounts[column] = True
        if not (found["grouped"] or found["unit"] or decimals.endswith("0")):
            return number
        shape = ("#,##0" if found["grouped"] else "0") + f".{'0' * len(decimals)}" * bool(decimals)
        if found["unit"] == "%":
            return Formatted(round(number / 100, 15), f"{shape} %")
        return Formatted(number, f'{shape} "{found["unit"]}"' if found["unit"] else shape)


def readings_of(text: str) -> list[float]:
    """Returns the numbers that a text may mean: none if it is no number, and both 1.5 and 1500 for `1.500`."""
    found = _AMOUNT.fullmatch(text)
    if not found or (found["gap"] == "." and _is_ambiguous(found)):
        return []
    return [_number(found), round(_number(found) * 1000)] if _is_ambiguous(found) else [_number(found)]


def date_in(text: str) -> Formatted | None:
    """Returns the date or time that the whole text gives in ISO or Czech form, with its cell format, or None."""
    if found := _ISO_DATE.fullmatch(text):
        year, month, day, *time = found.groups()
    elif found := _CZECH_DATE.fullmatch(text):
        day, month, year, *time = found.groups()
    else:
        return None
    with suppress(ValueError):
        if not time[0]:
            return Formatted(date(int(year), int(month), int(day)), "d.m.yyyy")
        hour, minute, second = (int(part or 0) for part in time)
        return Formatted(datetime(int(year), int(month), int(day), hour, minute, second), "d.m.yyyy h:mm")
    return None


def _number(found: re.Match[str]) -> float:
    """Returns the number that a match of the pattern `_AMOUNT` spells, such as 1500.5 for `1 500,50 Kč`."""
    whole = found["plain"] or found["grouped"].replace(found["gap"], "")
    return float(f"{'-' * bool(found['sign'])}{whole}.{found['decimals'] or ''}")


def _is_ambiguous(found: re.Match[str]) -> bool:
    """Returns whether a matched amount is unclear, as `1.500` is 1500 in one country and 1.5 in another."""
    if found["gap"] == ".":
        is_address = found["grouped"].count(".") == 3 and not (found["point"] or found["unit"])  # an IP address
        return found["point"] == "." or is_address
    whole, decimals = found["plain"] or "", found["decimals"] or ""
    return 0 < len(whole) <= 3 and whole != "0" and len(decimals) == 3 and bool(decimals[-1] == "0" or found["unit"])
