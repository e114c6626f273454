"""Searches the imported register, and counts what matched and what was left out.

A seat is a firm's registered place. A firm is uncertain if it might match, but its number of staff is unstated or its
CZ-NACE code is too short to tell.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import orjson

from ...errors import FirmyError
from ...extraction.candidates.names.legal import LIQUIDATION
from ...items import Lead, Wanted
from ...messages import Message
from ...record import RegisterListing
from ...text import squeeze
from ..geography.areas import Area
from ..places.place import REGISTER_PREFIX
from .codes import UNKNOWN_TRADES, nace_name, narrowest_trades
from .criteria import Criteria
from .database import about, opened

MAX_WITHOUT_CONFIRMATION = 20_000  # a larger selection needs the user's confirmation
FIRMS_PER_HOUR = 12_000  # an estimate: one process looks for 100 firms at once, and each takes half a minute

Fit = Literal["matches", "too_short", "unknown"]  # how a firm's code relates to the trades that were asked for


class Seat(NamedTuple):
    """A firm's registered place. `part` is the part of the municipality."""

    district: str | None
    town: str
    part: str
    postcode: str
    latitude: float | None
    longitude: float | None


@dataclass(frozen=True, slots=True)
class Counts:
    """How many firms match, and how many miss only because their size or their trade is not known well enough."""

    matched: int
    size_unstated: int
    code_too_short: int
    both_uncertain: int
    trade_unknown: int
    selected: int  # with `uncertain`, the three uncertain kinds too

    @property
    def hours(self) -> int:
        """Estimates how long it takes to search for the selected firms' websites."""
        return round(self.selected / FIRMS_PER_HOUR)

    @property
    def needs_confirmation(self) -> bool:
        """Returns whether so many firms are selected that the user must confirm the crawl."""
        return self.selected > MAX_WITHOUT_CONFIRMATION

    def sentences(self) -> list[str]:
        """Returns the counts as lines for the user."""
        reasons = {
            "only because their size is unstated": self.size_unstated,
            "only because their CZ-NACE code is too short to tell": self.code_too_short,
            "for both of these reasons": self.both_uncertain,
        }
        lines = [f"{self.matched:,} firm{' matches' if self.matched == 1 else 's match'}."]
        if self.selected > self.matched:
            lines.append(f"{self.selected - self.matched:,} more are taken, whose size or trade is uncertain.")
        elif left_out := [f"{count:,} {reason}" for reason, count in reasons.items() if count]:
            lines.append(f"Left out: {'; '.join(left_out)}. -a uncertain=yes takes them too.")
        if self.trade_unknown:
            lines.append(f"The register knows no trade of {self.trade_unknown:,} more, which are left out.")
        return lines


class Search:
    """A search of the imported register."""

    def __init__(self, path: Path, criteria: Criteria) -> None:
        """Works out which CZ-NACE codes and seats meet the criteria. Raises if the register is missing or too old."""
        self._path, self._criteria = path, criteria
        if not (imported := about(path)):
            raise FirmyError(Message("search.no_register", path=path))
        self.snapshot = imported.snapshot
        if self.snapshot and criteria.founded_from and criteria.founded_from.isoformat() > self.snapshot:
            raise FirmyError(Message("search.register_too_old", snapshot=self.snapshot, start=criteria.founded_from))
        wanted = frozenset[str]().union(*map(narrowest_trades, criteria.nace))
        codes = (code for (code,) in self._query("SELECT nace FROM trades"))
        self._fits = {code: fit for code in codes if (fit := _code_fit(code, wanted))}
        self._seats = {row[0]: Seat(*row[1:]) for row in self._query("SELECT * FROM seats")}
        self._chosen_seats = [
            number for number, seat in self._seats.items() if any(_lies_in(seat, area) for area in criteria.areas)
        ]

    def outdated_warning(self) -> str | None:
        """Returns a warning if the wanted period of founding ends after the date of the register's data, else None."""
        until = self._criteria.founded_until
        is_cut = self.snapshot and until and until.isoformat() > self.snapshot
        return Message("search.register_ends", snapshot=self.snapshot) if is_cut else None

    def counts(self) -> Counts:
        """Counts the firms that match, and those that are left out only for an uncertain size or trade."""
        tally: Counter[tuple[Fit, bool]] = Counter()  # keyed by `_code_fit` and by whether the size is certain
        where, values = self._sql_conditions(list(self._fits), unstated_size=True)
        query = f"SELECT nace, count(*), sum(staff = '') FROM firms WHERE {where} GROUP BY is_person, nace"
        for code, count, unstated in self._query(query, values):
            uncertain = unstated if self._criteria.staff else 0
            tally[self._fits[code], True] += count - uncertain
            tally[self._fits[code], False] += uncertain
        matched = tally["matches", True]
        doubtful = tally["matches", False], tally["too_short", True], tally["too_short", False]
        return Counts(matched, *doubtful, tally["unknown", True], matched + sum(doubtful) * self._criteria.uncertain)

    def leads(self) -> Iterator[Lead]:
        """Yields the matching firms in the order of their IČOs, and the uncertain ones if the criteria say so."""
        taken = ("matches", "too_short") if self._criteria.uncertain else ("matches",)
        codes = [code for code, fit in self._fits.items() if fit in taken]
        where, values = self._sql_conditions(codes, unstated_size=self._criteria.uncertain)
        for firm in self._query(f"SELECT * FROM firms WHERE {where} ORDER BY ico", values):
            yield _lead_from(firm, self._seats[firm["seat"]], self.snapshot)

    def _sql_conditions(self, codes: list[str], *, unstated_size: bool) -> tuple[str, list[str]]:
        """Returns the WHERE clause and its parameters for the firms that meet the criteria and have one of the `codes`.

        `codes` are of CZ-NACE. With `unstated_size`, a firm with no stated number of staff passes too.
        """
        criteria, among = self._criteria, "IN (SELECT value FROM json_each(?))"
        conditions: dict[str, Any] = {
            f"is_person {among}": [0, 1] if criteria.sole_traders else [0],
            f"nace {among}": codes,
        }
        # A `+` before a column stops SQLite from using the index for it, which would be slower here.
        if len(self._chosen_seats) < len(self._seats):
            conditions[f"+seat {among}"] = self._chosen_seats
        if criteria.staff:
            conditions[f"+staff {among}"] = [*criteria.staff, *[""] * unstated_size]
        if criteria.founded_from or criteria.founded_until:
            conditions["+founded >= ?"] = str(criteria.founded_from or "0")  # "0" leaves out empty, unknown dates
            conditions["+founded <= ?"] = str(criteria.founded_until or "9")
        values = [value if isinstance(value, str) else orjson.dumps(value).decode() for value in conditions.values()]
        return " AND ".join(conditions), values

    def _query(self, query: str, values: Sequence[str] = ()) -> Iterator[sqlite3.Row]:
        """Yields the rows that an SQL query finds in the register. Raises a FirmyError if the file is damaged."""
        try:
            with opened(self._path) as database:
                database.row_factory = sqlite3.Row
                yield from database.execute(query, values)
        except sqlite3.Error as error:
            raise FirmyError(Message("search.register_damaged", path=self._path, error=error)) from error


def _code_fit(code: str, wanted: frozenset[str]) -> Fit | None:
    """Returns how a firm's CZ-NACE code relates to the wanted trades, or None if it is surely another trade.

    `wanted` has their narrowest codes, and if it is empty every code matches. A code may stop at any level, so 56 is
    "too_short" to tell whether the firm is a restaurant, which is 5611. A code that names no trade is "unknown".
    """
    if not wanted:
        return "matches"
    # A code that the table lacks stands for the nearest wider one.
    possible = next(filter(None, (narrowest_trades(code[:length]) for length in range(len(code), 0, -1))), None)
    if code in UNKNOWN_TRADES or not possible:
        return "unknown"
    return "matches" if possible <= wanted else None if possible.isdisjoint(wanted) else "too_short"


def _lies_in(seat: Seat, area: Area) -> bool:
    """Returns whether a firm's seat lies in the area that the user searches in."""
    if area.districts:
        return seat.district in area.districts
    if area.town:
        if (seat.district, seat.town) != (area.town.district, area.town.name):
            return False
        # An area named like this is the whole municipality. A quarter, or a namesake in the district, needs more tests.
        if area.name in (seat.town, f"{seat.town} (okres {seat.district})"):
            return True
    point = (seat.latitude, seat.longitude) if seat.latitude and seat.longitude else None
    return area.holds(None, f"{seat.town}-{seat.part}" if seat.part else seat.town, seat.postcode, point)


def _lead_from(firm: sqlite3.Row, seat: Seat, snapshot: str) -> Lead:
    """Returns a row of the table `firms` as a lead: a company with the register's data, whose website is to be found.

    `snapshot` is the date on which the register's data were valid.
    """
    ico, name = firm["ico"], squeeze(firm["name"]) or None
    postcode = f"{seat.postcode[:3]} {seat.postcode[3:]}".strip() or None
    town = " ".join(filter(None, [postcode, seat.town]))
    address = squeeze(firm["free_address"]) or ", ".join(filter(None, [firm["street"], town])) or None
    main_nace = None if firm["nace"] in UNKNOWN_TRADES else firm["nace"]
    is_liquidated = bool(name and LIQUIDATION.search(name))
    listing = RegisterListing(
        id=REGISTER_PREFIX + ico,
        url=f"https://ares.gov.cz/ekonomicke-subjekty?ico={ico}",
        name=name,
        categories=list(filter(None, [nace_name(main_nace)])),
        address=address,
        company_in=ico,
        seat_parts=(firm["street"] or None, postcode, seat.town or None),
        register={
            "legal_form_code": firm["form"] or None,
            "nace": [main_nace] if main_nace else [],
            "nace_2008": [] if firm["nace_2008"] in UNKNOWN_TRADES else [firm["nace_2008"]],
            "founded_on": firm["founded"] or None,
            "staff": firm["staff"] or None,
            "main_nace": main_nace,
            "state": "in_liquidation" if is_liquidated else "active",
            "checked_at": snapshot or None,
        },
    )
    names = (LIQUIDATION.sub("", name),) if name else ()
    return Lead(None, listing, wanted=Wanted(names, ico, seat.town or None, postcode, address))
