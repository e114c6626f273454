"""Reads what the user asks of the register: trades, a number of staff, and a time of founding."""

import math
import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from ...errors import FirmyError
from ...messages import Message
from ...text import fold, squeeze
from ...vocabulary import vocabulary
from ..geography.areas import COUNTRY, Area
from ..geography.where import areas_of
from ..trade_words import Codes, Trade, TradeWords, trades_in
from .codes import nace_name, nace_names, narrowest_trades, staff_bands, staff_limits

_NACE = re.compile(r"[A-Z]|[A-Z]?(\d{2,5})")
_STAFF = re.compile(r"(\d{1,6})?(\.\.|-|\+)?(\d{1,6})?")
_ISO_DATE = re.compile(r"(?P<year>\d{4})(?:-(?P<month>\d\d?)(?:-(?P<day>\d\d?))?)?")
_CZECH_DATE = re.compile(r"(?:(?:(?P<day>\d\d?)\. ?)?(?P<month>\d\d?)[./] ?)?(?P<year>\d{4})")


@dataclass(frozen=True, slots=True)
class Criteria:
    """What the user asks of the register. An empty criterion selects every subject."""

    nace: Codes
    areas: list[Area]
    staff: tuple[str, ...]  # bands
    founded_from: date | None
    founded_until: date | None
    sole_traders: bool = False
    uncertain: bool = False  # whether to take the firms whose size is unstated or whose code is too short to tell

    @classmethod
    def parse(
        cls,
        *,
        nace: str = "",
        what: str = "",
        where: str = "",
        staff: str = "",
        founded: str = "",
        sole_traders: bool = False,
        uncertain: bool = False,
    ) -> "Criteria":
        """Reads the spider's arguments, and raises a FirmyError for one that is not understood."""
        named = register_trades().parse(what, _as_codes).values() if what.strip() else ()
        codes = dict.fromkeys([*nace_codes(nace), *(code for codes in named for code in codes)])
        areas = areas_of(where.strip() or COUNTRY)
        return cls(tuple(codes), areas, bands_of(staff), *period_of(founded, date.today()), sole_traders, uncertain)


@cache
def register_trades() -> TradeWords:
    """Returns the trades that `-a what=` takes in the register: everyday words first, and then the official names."""
    official = [Trade("CZ-NACE 2025", (name,), (), (code,)) for code, name in nace_names().items()]
    fillers = vocabulary("trades", __package__)["fillers"]
    return TradeWords([*trades_in(__package__), *official], fillers, "firmy register trades")


def suggest_trades(typed: str, language: str | None = None, count: int = 8) -> list[tuple[str, str]]:
    """Returns completions for an unfinished `-a what=`, as pairs of the text to enter and a note to show beside it.

    An everyday word comes with its codes. An official name may hold commas, so its code is the text to enter.
    """
    if (start := typed.replace(".", "").strip()).isdecimal():
        return [(code, name) for code, name in nace_names().items() if code.startswith(start)][:count]
    return [
        (word, f"CZ-NACE {', '.join(trade.codes)}") if trade.english else (trade.codes[0], word)
        for word, trade in register_trades().nearest(typed, language)[:count]
    ]


def nace_codes(text: str) -> Codes:
    """Parses a text such as `25, 28.11; C`: codes of any level, with or without dots, and the letters of sections."""
    codes = []
    for typed in re.findall(r"[^\s,;]+", text):
        match = _NACE.fullmatch(typed.upper().replace(".", ""))
        if not match or not narrowest_trades(code := match[1] or match[0]):
            wider = next((typed[:length] for length in (4, 3, 2) if nace_name(typed[:length])), None)
            hint = Message("search.nearest_nace", wider=wider, name=nace_name(wider)) if wider else ""
            raise FirmyError(Message("search.unknown_nace", text=typed[:40], hint=hint))
        codes.append(code)
    return tuple(codes)


def _as_codes(typed: str) -> Codes:
    """Returns the CZ-NACE codes in a text that looks like codes, and none for words."""
    return nace_codes(typed) if re.fullmatch(r"[A-Z]|[A-Z]?[\d. ]+", typed) else ()


def bands_of(text: str) -> tuple[str, ...]:
    """Returns the register's staff size bands that make up a typed range, such as `10-49`, `50+`, `..9` or `0`.

    An empty text gives none. Raises if a limit of the range falls inside a band.
    """
    if not (typed := re.sub(r"\s", "", text).replace("–", "-")):
        return ()
    match = _STAFF.fullmatch(typed)
    if not match or not (match[1] or match[3]) or (match[3] and match[2] in (None, "+")):
        raise FirmyError(Message("search.bad_staff", text=text))
    least = int(match[1] or 0)
    most = int(match[3]) if match[3] else math.inf if match[2] else least
    if least > most:
        raise FirmyError(Message("search.staff_reversed", text=text))
    limits = {band: staff_limits(band) for band in staff_bands().values()}
    touched = {band: (low, high) for band, (low, high) in limits.items() if low <= most and high >= least}
    if cut := [band for band, (low, high) in touched.items() if low < least or high > most]:
        low, high = min(touched.values())[0], max(touched.values())[1]
        wider = f"{low}+" if high == math.inf else f"{low}-{high}"
        raise FirmyError(Message("search.staff_cuts_band", text=text, band=cut[0], wider=wider, bands=limits.keys()))
    return tuple(touched)


def period_of(text: str, today: date) -> tuple[date | None, date | None]:
    """Returns the first and the last day of a typed period, with None for an open end.

    The forms are `2026-01-01..`, `..2019`, `2020..2022`, `2026-09` and `last month`.
    """
    start, dots, end = re.sub(r"^(\d{4}) ?[-–] ?(\d{4})$", r"\1..\2", text.strip()).partition("..")
    try:
        first = _days_of(start, today)[0] if start else None
        last = _days_of(end if dots else start, today)[1] if (end if dots else start) else None
    except ValueError:
        raise FirmyError(Message("search.bad_period", text=text)) from None
    if first and last and first > last:
        raise FirmyError(Message("search.period_reversed", text=text))
    return first, last


def _days_of(text: str, today: date) -> tuple[date, date]:
    """Returns the first and the last day of a typed year, month or day. `today` is for texts such as `last month`."""
    last_month = f"{today.replace(day=1) - timedelta(days=1):%Y-%m}"
    relative = {
        **dict.fromkeys(["last month", "minuly mesic"], last_month),
        **dict.fromkeys(["this month", "tento mesic"], f"{today:%Y-%m}"),
        **dict.fromkeys(["last year", "loni", "minuly rok"], str(today.year - 1)),
        **dict.fromkeys(["this year", "letos", "tento rok"], str(today.year)),
    }
    text = relative.get(squeeze(re.sub("[-_]", " ", fold(text))), text.strip())
    if not (match := _ISO_DATE.fullmatch(text) or _CZECH_DATE.fullmatch(text)):
        raise ValueError(text)
    year, last = int(match["year"]), int(match["month"] or 12)
    return (
        date(year, int(match["month"] or 1), int(match["day"] or 1)),
        date(year, last, int(match["day"] or monthrange(year, last)[1])),
    )
