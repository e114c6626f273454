"""Imports the register's CSV file into a SQLite file that holds the active subjects, indexed for searches.

A subject is a company, a sole trader or another entity in the register. A seat is its registered place: its district,
municipality, part of the municipality and postcode. The snapshot is the date on which the data were valid.
"""

import csv
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ...errors import FirmyError
from ...messages import Message
from ...vocabulary import vocabulary
from ..downloads import Steps
from ..geography.locating import czech_postcode, municipality_of_place
from ..geography.tables import localities_at, municipalities_named, name_key
from .codes import staff_bands

FORMAT = 1  # a file of another format is imported again
ROWS_PER_INSERT = 20_000
COLUMNS = """
    ICO DDATZAN FIRMA FORMA KATPO NACE2025 NACE DDATVZN
    OKRESLAU OBEC_TEXT COBCE_TEXT PSC ULICE_TEXT TYPCDOM CDOM COR TEXTADR DATPLAT
""".split()  # noqa: SIM905
REGISTRATION_NUMBER = "2"  # the TYPCDOM of a cottage's number (č. ev.), which a house in the village may also have

_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE about (format, origin, snapshot, firms);
    CREATE TABLE seats (id INTEGER PRIMARY KEY, district, town, part, postcode, latitude, longitude);
    CREATE TABLE trades (nace);
    CREATE TABLE firms (
        is_person, nace, seat INTEGER, staff, founded, ico, name, form, nace_2008, street, free_address
    );
"""
# A count reads this index alone, and never the wide rows.
_INDEX = """
    CREATE INDEX search ON firms (is_person, nace, seat, staff, founded);
    INSERT INTO trades SELECT DISTINCT nace FROM firms;
"""
_POSTCODE = re.compile(r"PSČ:? ?(\d{3}) ?(\d\d)")


class DamagedFile(FirmyError):
    """The CSV file is cut, changed or of another kind."""


class About(NamedTuple):
    """The origin, date and size of an imported register."""

    origin: str  # tells one version of the CSV file from another
    snapshot: str  # the day that the register was copied, in ISO form
    firms: int


def opened(path: Path) -> closing[sqlite3.Connection]:
    """Opens an imported register for reading only, for use in a `with` block."""
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True))


def about(path: Path) -> About | None:
    """Describes an imported register, or returns None if the file is not a finished import of the current format."""
    try:
        with opened(path) as database:
            row = database.execute("SELECT origin, snapshot, firms FROM about WHERE format = ?", [FORMAT]).fetchone()
    except sqlite3.Error:
        return None
    return About(*row) if row else None


def check_header(source: Path) -> None:
    """Raises unless the file has the columns of `res_data.csv`."""
    with source.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        _read_header(file, source)


def import_csv(source: Path, path: Path, origin: str) -> Steps:
    """Imports the CSV file `source` into the SQLite file `path`, yielding its progress.

    `path` is replaced only once every row has been read. `origin` is stored to identify this version of the CSV file.
    """
    unfinished = path.with_name(f"{path.name}.part")
    unfinished.unlink(missing_ok=True)
    try:
        with source.open(encoding="utf-8-sig", newline="") as file, closing(sqlite3.connect(unfinished)) as database:
            database.executescript(_TABLES)
            seats: dict[tuple[str, ...], int] = {}
            snapshots = {"": ""}
            firms, count = _read_firms(file, source, seats, snapshots), 0
            while some := list(islice(firms, ROWS_PER_INSERT)):
                database.executemany("INSERT INTO firms VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", some)
                count += len(some)
                yield Message("download.importing", count=count)
            if not count:
                raise DamagedFile(Message("download.register_empty", source=source))
            yield Message("download.indexing")
            rows = ((number, *_seat_row(*seat)) for seat, number in seats.items())
            database.executemany("INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            database.executescript(_INDEX)
            snapshot = max(snapshots.values())
            database.execute("INSERT INTO about VALUES (?, ?, ?, ?)", [FORMAT, origin, snapshot, count])
            database.commit()
        unfinished.replace(path)
    except (UnicodeDecodeError, csv.Error) as error:
        raise DamagedFile(Message("download.register_not_csv", source=source, error=error)) from error
    except sqlite3.Error as error:
        raise FirmyError(Message("download.register_unwritten", path=unfinished, error=error)) from error
    finally:
        unfinished.unlink(missing_ok=True)


def _read_firms(
    file: TextIO, source: Path, seats: dict[tuple[str, ...], int], snapshots: dict[str, str]
) -> Iterator[tuple[Any, ...]]:
    """Yields the CSV file's subjects that have not ended, as rows of the table `firms`. `source` is for messages.

    On the way, each new seat is numbered in `seats`, and each date of validity gets its ISO form in `snapshots`.
    """
    header, separator = _read_header(file, source)
    cells_of = itemgetter(*map(header.index, COLUMNS))
    persons = set(vocabulary("codes", __package__)["natural_persons"])
    bands = staff_bands() | {"000": "", "": ""}
    rows = csv.reader(file, delimiter=separator, strict=True)

    def damaged(problem: str) -> DamagedFile:
        """Returns the error for the row that was read last."""
        return DamagedFile(Message("download.register_damaged", source=source, line=rows.line_num + 1, problem=problem))

    for row in filter(any, rows):
        if len(row) != len(header):
            raise damaged(f"has {len(row)} of {len(header)} cells")
        cells = cells_of(row)
        ico, ended, name, form, staff, nace, nace_2008, founded = cells[:8]
        if ended:
            continue
        district, town, part, postcode, street, kind, house, number, free_address, snapshot = cells[8:]
        # A spreadsheet drops the zeros at the start of codes and rewrites dates, which would give wrong matches.
        if len(ico) != 8 or not ico.isascii() or staff not in bands or (founded and founded[4:5] != "-"):
            raise damaged(f"has the IČO “{ico}”, size “{staff}” and date “{founded}”")
        if snapshot not in snapshots:
            try:
                snapshots[snapshot] = date.fromisoformat(snapshot).isoformat()
            except ValueError:
                raise damaged(f"has the date “{snapshot}”") from None
        if house:
            house = f"{'č. ev. ' * (kind == REGISTRATION_NUMBER)}{house}{'/' * bool(number)}{number}"
            street = f"{street or part.partition(' (')[0] or town} {house}"
        elif not postcode and (stated := _POSTCODE.search(free_address)):
            postcode = stated[1] + stated[2]
        seat = seats.setdefault((district, town, part, postcode), len(seats))
        yield form in persons, nace, seat, bands[staff], founded, ico, name, form, nace_2008, street, free_address


def _read_header(file: TextIO, source: Path) -> tuple[list[str], str]:
    """Returns the file's column names and its separator. Raises if a needed column is missing."""
    line = file.readline(10_000)
    separator = max(",;\t", key=line.count)
    header = [name.strip().strip('"').upper() for name in line.split(separator)]
    if missing := [name for name in COLUMNS if name not in header]:
        raise DamagedFile(Message("download.register_changed", source=source, missing=missing))
    return header, separator


def _seat_row(district_code: str, town: str, part: str, postcode: str) -> tuple[Any, ...]:
    """Returns a row of the table `seats` without its id: district, municipality, part, postcode and coordinates.

    The municipality gets its official name. The coordinates are those of the part, or else of the municipality.
    """
    district, part = vocabulary("codes", __package__)["districts"].get(district_code), part.partition(" (")[0]
    named = [one for one in municipalities_named(name_key(town)) if one.district == district]
    home = named[0] if len(named) == 1 else municipality_of_place(None, town, postcode, None)
    if home and district not in (None, home.district):
        home = None
    parts = (one for one in localities_at(czech_postcode(postcode)) if one.key == name_key(part))
    point = next((one.point for one in parts), home and home.point) or (None, None)
    return district or (home and home.district), home.name if home else town, part, postcode, *point
