"""A subject of the register, cut down to what a record shows."""

import re
from typing import Any

from ...vocabulary import vocabulary

Subject = dict[str, Any]  # as the store's cache keeps it
EVIDENCE_NUMBER = "2"  # a village may have both a house and a cottage with the same number


def subject_from(answer: dict[str, Any]) -> Subject:
    """In ARES every field is optional, and a missing one is an absent key."""
    code = answer.get("pravniForma") or answer.get("pravniFormaRos")
    other_seats = [seat.get("sidlo") for source in answer.get("dalsiUdaje", []) for seat in source.get("sidlo", [])]
    return {
        "company_in": answer.get("ico"),
        "name": answer.get("obchodniJmeno"),
        "seat": next(filter(None, map(_address, [answer.get("sidlo"), *other_seats])), None),
        "legal_form": code and vocabulary("legal_forms", __package__).get(code, code),
        "legal_form_code": code,
        "nace": _activities(answer.get("czNace")),  # CZ-NACE 2025, where the same number may mean another trade
        "nace_2008": _activities(answer.get("czNace2008")),
        "vat_id": next((dic for dic in map(answer.get, ("dic", "dicSkDph")) if dic and dic.startswith("CZ")), None),
        "founded_on": answer.get("datumVzniku"),
        "ended_on": answer.get("datumZaniku"),
    }


def _activities(codes: list[str] | None) -> list[str]:
    return sorted(set(codes or ()) - {"00"})


def _address(seat: dict[str, Any] | None) -> str | None:
    """In the record's form, `Street 12/3, 110 00 City`, where the seat is a regular Czech one."""
    seat = seat or {}
    text: str | None = seat.get("textovaAdresa")
    if not all(key in seat for key in ("cisloDomovni", "psc", "nazevObce")) or seat.get("kodStatu", "CZ") != "CZ":
        return text and re.sub(r"\b(\d{3})(\d\d)\b(?= \w)", r"\1 \2", text)
    street = seat.get("nazevUlice") or seat.get("nazevCastiObce") or seat["nazevObce"]
    kind = "č. ev. " if str(seat.get("typCisloDomovni")) == EVIDENCE_NUMBER else ""
    number = f"{kind}{seat['cisloDomovni']}"
    if "cisloOrientacni" in seat:
        number += f"/{seat['cisloOrientacni']}{seat.get('cisloOrientacniPismeno', '')}"
    postcode = str(seat["psc"]).zfill(5)
    return f"{street} {number}, {postcode[:3]} {postcode[3:]} {seat.get('nazevMestskehoObvodu') or seat['nazevObce']}"
