"""Defines what `=`, `~`, `<`, `<=`, `>` and `>=` mean in `--where` for each type of column.

A condition, such as `staff>=15`, compares a row's cell with the value that the user typed. A scale is a parser for one
ordered kind of text, such as amounts or dates. It returns a list of intervals: one for each way to read the text.
"""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial
from math import inf

from ..domains import site_id
from ..errors import FirmyError
from ..languages import code_for, field_names, words_in
from ..sources.geography.areas import meanings_of
from ..sources.geography.locating import locate
from ..sources.geography.tables import REGION_BY_DISTRICT, municipalities_named, name_key
from ..sources.lists.companies import ico_in
from ..text import compact, digits
from .amounts import readings_of

ValueTest = Callable[[str], bool | None]  # takes a cell's text; None if the text does not settle the condition
# Includes both its ends. A number is an interval, and so are a band, a month and the codes that share a prefix.
Interval = tuple[float, float]
# Returns what a text may mean: no interval if it is not on the scale, and two if it is ambiguous.
Scale = Callable[[str], list[Interval]]

# Marks that do not change a text's meaning. Signs do, and so does a point or a comma between digits.
_IGNORED = re.compile(r"""[\s"'„“”‚‘’_\u0300-\u036f]|(?<!\d)[.,]|[.,](?!\d)|(?<=[^\W\d])\s*-\s*(?=[^\W\d])""")
_BAND = re.compile(r"([0-9][0-9 ]{0,20}?) ?(?:[-–] ?([0-9][0-9 ]{0,20})|\+)")
_ISO_PERIOD = re.compile(r"(?P<year>\d{4})(?:-(?P<month>\d\d)(?:-(?P<day>\d\d)(?:[ T]\d.*)?)?)?")
_CZECH_PERIOD = re.compile(r"(?:(?P<day>\d\d?)\. ?)?(?P<month>\d\d?)(?:\. ?|/)(?P<year>\d{4})(?: \d\d?:[\d:]+)?")
_NACE = re.compile(r"(\d{2,5})(?:[-–](\d{2,5}))?")
_NUMBER_OR_DATE = "compared in order only with a number or a date"
_YES_OR_NO = {"yes": "true", "ano": "true", "no": "false", "ne": "false", "unknown": "", "neznamo": ""}


@dataclass(frozen=True, slots=True)
class ValueType:
    """How the values of one type of column are parsed and compared."""

    expected: str = "text"  # what a value must be, for the message that refuses another
    normalise: Callable[[str], str | None] | None = None  # the usual form of a value, or None if it is no such value
    scales: tuple[Scale, ...] = ()  # on which its values have an order
    equals: Callable[[str, str], bool] | None = None  # takes the cell and the value
    is_searchable: bool = True  # with ~
    is_users: bool = False  # its cells may be anything, so a value of another type is compared as text

    def test(self, column: str, operator: str, value: str) -> ValueTest:
        """Returns a function that tells whether a cell's text meets the condition `column operator value`.

        Raises if the operator or the value makes no sense in this column.
        """
        if not value:
            return lambda cell: not cell
        if operator == "~" and self.is_searchable:
            part = text_key(value) or value
            return lambda cell: part in text_key(cell) or value in cell
        if operator == "~" or (operator != "=" and not self.scales):
            taken = ["=", "!=", *["~"] * self.is_searchable, *["<", "<=", ">", ">="] * bool(self.scales)]
            raise FirmyError(f"{column} cannot be tested with {operator}. It takes {' '.join(taken)}.")
        wanted = [(scale, found) for scale in self.scales if (found := _wanted_interval(scale, operator, value))]
        if wanted:
            return partial(_cell_passes, operator, value, wanted)
        normal = self.normalise(value) if self.normalise else None
        if operator != "=" or (not self.is_users and (self.scales or self.normalise) and normal is None):
            raise FirmyError(f"{column} is never “{value}”. It is {self.expected}.")
        if equals := self.equals:
            return lambda cell: text_key(cell) == text_key(value) or equals(cell, value)
        if normal is not None and (normalise := self.normalise):
            return lambda cell: (cell and normalise(cell)) == normal
        return lambda cell: text_key(cell) == text_key(value)


def type_of(column: str) -> ValueType:
    """Returns how a column of the record, such as `phones` or `postcode`, is compared in conditions."""
    if codes := words_in("en")["values"].get(column):
        return ValueType(f"one of: {', '.join(codes)}", partial(code_for, column), is_searchable=False)
    return _TYPES.get(column, ValueType())


def users_type(meaning: str | None) -> ValueType:
    """Returns how a column of the user's input list is compared in conditions.

    `meaning` says what the column holds, such as `town` or `phone`, or is None if that is not known.
    """
    if meaning in ("town", "city"):
        return ValueType(_NUMBER_OR_DATE, scales=_ANY_SCALE, equals=_is_in_town, is_users=True)
    if meaning in ("phone", "company_in", "website", "region", "district"):
        return ValueType(normalise=_TYPES["id" if meaning == "website" else meaning].normalise, is_users=True)
    return ValueType(_NUMBER_OR_DATE, scales=_ANY_SCALE, is_users=True)


@lru_cache(maxsize=4096)
def text_key(text: str) -> str:
    """Returns a key for comparing texts, which ignores case, diacritics, spaces and meaningless punctuation."""
    return _IGNORED.sub("", unicodedata.normalize("NFKD", text.casefold().replace("–", "-").replace("−", "-")))


def _wanted_interval(scale: Scale, operator: str, value: str) -> Interval | None:
    """Returns the interval that the condition's value means on this scale, or None if it is not on the scale.

    After `=`, a value may be a range such as `10..49`, with either end left open.
    """
    low, dots, high = value.partition("..") if operator == "=" else (value, "", "")
    ends = [scale(end.strip()) if end.strip() else [(-inf, inf)] for end in ([low, high] if dots else [value])]
    if any(len(readings) > 1 for readings in ends):
        raise FirmyError(f"“{value}” may be read with a decimal point or in thousands. Write it as 1,5 or as 1500.")
    if not all(ends):
        return None
    if scale is _periods and ":" in value:
        raise FirmyError(f"Dates are compared by the day. Leave the time out of “{value}”.")
    if ends[0][0][0] > ends[-1][0][1]:
        raise FirmyError(f"The range “{value}” ends before it starts.")
    return ends[0][0][0], ends[-1][0][1]


def _cell_passes(operator: str, value: str, wanted: list[tuple[Scale, Interval]], cell: str) -> bool | None:
    """Returns whether `cell operator value` holds, or None if the cell is too coarse or unreadable to tell.

    `wanted` pairs each scale that can parse `value` with the resulting interval. The first of those scales that can
    parse the cell too is used. If no scale can, a plain `=` compares the texts.
    """
    for scale, interval in wanted:
        outcomes = {_interval_passes(reading, operator, interval) for reading in scale(cell)}
        if len(outcomes) > 1:
            raise FirmyError(f"The cell “{cell}” may have a decimal point or thousands, so “{value}” cannot test it.")
        if outcomes == {None} and operator == "=" and scale is _bands and interval[0] == interval[1]:
            return True  # `staff=15` matches the band 10-19
        if outcomes:
            return outcomes.pop()
    if operator == "=" and ".." not in value:
        return text_key(cell) == text_key(value)
    return None if cell else False


def _interval_passes(cell: Interval, operator: str, value: Interval) -> bool | None:
    """Returns True if `x OPERATOR value` holds for every x in the cell's interval, False if for none, else None."""
    low, high = value
    if operator == "=":
        is_within, overlaps = low <= cell[0] and cell[1] <= high, cell[0] <= high and low <= cell[1]
        return None if overlaps and not is_within else is_within
    first, last = ({"<": end < low, "<=": end <= high, ">": end > high, ">=": end >= low}[operator] for end in cell)
    return first if first == last else None


def _amounts(text: str) -> list[Interval]:
    """Returns `[(n, n)]` for the number n in the text, two such intervals if it is ambiguous (`1,500`), or `[]`."""
    return [(number, number) for number in readings_of(text.removeprefix("+"))]


def _bands(text: str) -> list[Interval]:
    """Returns the interval of a size band (`10-19`, `500+`) or of a number, in a list. Other text gives `[]`."""
    if not (band := _BAND.fullmatch(text)):
        return _amounts(text)
    low, high = int(digits(band[1])), int(digits(band[2])) if band[2] else inf
    return [(low, high)] if low <= high else []


def _periods(text: str) -> list[Interval]:
    """Returns `[(first day, last day)]` of a day, a month or a year, as numbers YYYYMMDD. Other text gives `[]`."""
    if period := _ISO_PERIOD.fullmatch(text) or _CZECH_PERIOD.fullmatch(text):
        year, month, day = (period[part] for part in ("year", "month", "day"))
        with suppress(ValueError):
            first = int(date(int(year), int(month or 1), int(day or 1)).strftime("%Y%m%d"))
            return [(first, int(year) * 10_000 + int(month or 12) * 100 + int(day or 31))]
    return []


def _postcodes(text: str) -> list[Interval]:
    """Returns `[(code, code)]` for a five-digit postcode, with or without its space. Other text gives `[]`."""
    code = text.replace(" ", "")
    return _amounts(code) if len(code) == 5 else []


def _trade_codes(text: str) -> list[Interval]:
    """Returns the interval of five-digit CZ-NACE codes that a prefix (`25`) or range (`25-28`) covers, in a list."""
    code = _NACE.fullmatch(text.replace(".", ""))
    return [(int(code[1].ljust(5, "0")), int((code[2] or code[1]).ljust(5, "9")))] if code else []


@lru_cache(maxsize=1024)
def _region(text: str) -> str | None:
    """Returns the official name of the region that the text means, or None."""
    names = (area.name for typed in (text, f"kraj {text}") for area in meanings_of(typed))
    return next((name for name in names if name in REGION_BY_DISTRICT.values()), None)


@lru_cache(maxsize=1024)
def _district(text: str) -> str | None:
    """Returns the official name of the district that the text means, or None."""
    names = (area.name for typed in (f"okres {text}", text) for area in meanings_of(typed))
    return next((name.removeprefix("okres ") for name in names if name.startswith("okres ")), None)


def _municipality(text: str) -> str | None:
    """Returns the normalised name of the Czech municipality that the whole text names, or None if it names none."""
    towns = municipalities_named(name_key(text))
    return name_key(towns[0].name) if towns else None


def _is_in_town(cell: str, value: str) -> bool:
    """Returns whether the cell's place lies in the town that the condition names.

    `Praha 4 - Nusle` is in `Prague` and in `Praha 4`, but `Praha 10` is not in `Praha 1`.
    """
    located, typed = locate(cell).municipality, locate(value).municipality
    if not located or located != typed:
        return False
    # What the value says besides the town's name, such as the number of a district, must stand in the cell too.
    town = name_key(located).split()
    more = [word for word in name_key(value).split() if not any(part.startswith(word) for part in town)]
    return bool(_municipality(value)) or set(more) <= set(name_key(cell).split())


def _phone(text: str) -> str | None:
    """Returns a phone number's digits without the Czech country code, or None if there are too few or too many."""
    number = digits(text).removeprefix("00")
    return number.removeprefix("420") if len(number) == 12 else number if 9 <= len(number) <= 15 else None


def _is_same_answer(cell: str, value: str) -> bool:
    """Returns whether the answer in `cell` is the yes, no or unknown that `value` names. Free text counts as a yes."""
    return _YES_OR_NO.get(compact(value)) == (cell if cell in ("", "false") else "true")


_ANY_SCALE = (_amounts, _periods, _bands)
ANSWER_TYPE = ValueType(_NUMBER_OR_DATE, scales=_ANY_SCALE, equals=_is_same_answer, is_users=True)
_TYPES = {
    column: value_type
    for columns, value_type in {
        "phone phones": ValueType("a whole phone number", _phone),
        "company_in register_company_in": ValueType("an IČO", ico_in),
        "id aliases url": ValueType("a site, such as alfa.cz", lambda text: site_id(text) or text),
        "differs to_check": ValueType(
            "the name of a field", lambda text: field_names().get(compact(text)), is_searchable=False
        ),
        "region": ValueType("a region, such as Praha or Zlínský kraj", _region),
        "district": ValueType("a district, such as Brno-venkov or Zlín", _district),
        "municipality": ValueType("a municipality's whole name; `city` knows parts of towns", _municipality),
        "city": ValueType(equals=_is_in_town),
        "postcode": ValueType("a postcode", scales=(_postcodes,)),
        "listing_rating": ValueType("a number", scales=(_amounts,), is_searchable=False),
        "crawled_at register_founded_on": ValueType("a date, such as 2026-03-01, 1.3.2026 or 2026", scales=(_periods,)),
        "register_staff": ValueType("a number or a band, such as 10-49", scales=(_bands,), is_searchable=False),
        "register_main_nace register_nace register_nace_2008": ValueType(
            "a CZ-NACE code or its start, such as 25 or 25.11", scales=(_trade_codes,)
        ),
    }.items()
    for column in columns.split()
}
