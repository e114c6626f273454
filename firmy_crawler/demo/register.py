"""An invented register of firms: the statistical office's CSV file, and the answers of ARES, the register's API."""

import csv
import io
from pathlib import Path
from typing import Any, NamedTuple

from ..sources.places.geography.locating import locate
from ..sources.register.database import COLUMNS, import_csv
from ..text import fold
from ..vocabulary import vocabulary

EXAMPLE = {"what": "kovovýroba", "where": "Zlínský kraj", "staff": "10-49"}  # a search that finds three firms
SNAPSHOT = "2026-12-15"
DIRECTORS = [("JAN", "VZOROVÝ"), ("EVA", "UKÁZKOVÁ"), ("PETR", "SMYŠLENÝ")]
COMPANY_FORMS = ("111", "112", "121")  # the legal forms that the register of companies holds


class Subject(NamedTuple):
    """A firm of the invented register."""

    ico: str
    name: str
    form: str
    seat: str
    nace: str
    staff: str

    @property
    def founded(self) -> str:
        """An invented date of founding in ISO format, derived from the company number."""
        return f"20{int(self.ico[2:4]) % 25:02}-03-01"


def write_register(source: Path, imported: Path) -> None:
    """Writes the invented firms to `source` as the statistical office's CSV, and imports that into `imported`."""
    codes = {name: code for code, name in vocabulary("codes", "firmy_crawler.sources.register")["districts"].items()}
    writer = csv.DictWriter(text := io.StringIO(), COLUMNS)
    writer.writeheader()
    for firm in _subjects():
        street, _, post = firm.seat.partition(", ")
        (street, _, house), (postcode, _, town) = street.rpartition(" "), post.partition(" ")
        writer.writerow(
            {"ICO": firm.ico, "FIRMA": firm.name, "FORMA": firm.form, "KATPO": firm.staff, "NACE2025": firm.nace}
            | {"OKRESLAU": codes.get(locate(town, postcode).district), "OBEC_TEXT": town, "PSC": postcode}
            | {"ULICE_TEXT": street, "CDOM": house, "DDATVZN": firm.founded, "DATPLAT": SNAPSHOT}
        )
    source.write_text(text.getvalue(), encoding="utf-8", newline="")
    for _ in import_csv(source, imported, "demo"):
        pass


def search_answer(path: str, query: dict[str, Any]) -> dict[str, Any]:
    """Returns ARES's JSON answer to a `query` by company numbers (`ico`) or by name (`obchodniJmeno`).

    The URL's `path` picks the register: the statistical one (`-res`), that of companies (`-vr`) or the basic one.
    """
    found = [
        firm
        for firm in _subjects()
        if (firm.ico in query["ico"] if "ico" in query else fold(query["obchodniJmeno"]) in fold(firm.name))
    ]
    if "-res/" in path:
        answers = [_wrapped_record(firm, _statistics(firm)) for firm in found]
    elif "-vr/" in path:
        answers = [_wrapped_record(firm, _statutory_body(firm)) for firm in found if firm.form in COMPANY_FORMS]
    else:
        answers = list(map(_basic_record, found))
    return {"pocetCelkem": len(answers), "ekonomickeSubjekty": answers}


def _subjects() -> list[Subject]:
    return [Subject(ico, *values) for ico, values in vocabulary("register", __package__).items()]


def _basic_record(firm: Subject) -> dict[str, Any]:
    """Returns the firm as ARES's basic register describes it."""
    return {
        "ico": firm.ico,
        "obchodniJmeno": firm.name,
        "pravniForma": firm.form,
        "sidlo": {"textovaAdresa": firm.seat},
        "datumVzniku": firm.founded,
    }


def _wrapped_record(firm: Subject, values: dict[str, Any]) -> dict[str, Any]:
    """Returns the values in the envelope that the statistical register and the register of companies use."""
    return {"icoId": firm.ico, "zaznamy": [{"primarniZaznam": True, **values}]}


def _statistics(firm: Subject) -> dict[str, Any]:
    """Returns the firm's main activity code and staff category, under ARES's keys."""
    return {"czNacePrevazujici": firm.nace, "statistickeUdaje": {"kategoriePoctuPracovniku": firm.staff}}


def _statutory_body(firm: Subject) -> dict[str, Any]:
    """Returns one invented director of the firm, in the form of ARES."""
    first_name, surname = DIRECTORS[int(firm.ico) % len(DIRECTORS)]
    role = "člen představenstva" if firm.form == "121" else "jednatel"
    member = {"clenstvi": {"funkce": {"nazev": role}}, "fyzickaOsoba": {"jmeno": first_name, "prijmeni": surname}}
    return {"statutarniOrgany": [{"typOrganu": "STATUTARNI_ORGAN", "clenoveOrganu": [member]}]}
