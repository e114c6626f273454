"""Reads the register's answers, and keeps of each subject (a company or a sole trader) only what a record shows."""

import re
from datetime import date
from typing import Any

from ...extraction.candidates.identifiers import is_birth_number
from ...sources.register.codes import UNKNOWN_TRADES, staff_band
from ...text import squeeze
from ...vocabulary import vocabulary

Subject = dict[str, Any]  # as the store's cache keeps it
# The type of a house number that is printed as `č. ev.`; a village may have a house and a cottage with the same number.
EVIDENCE_NUMBER = "2"


def subject_from(answer: dict[str, Any]) -> Subject:
    """Reads one subject from an answer of ARES itself, in which any key may be absent."""
    code = answer.get("pravniForma") or answer.get("pravniFormaRos")
    other_seats = [seat.get("sidlo") for source in answer.get("dalsiUdaje", []) for seat in source.get("sidlo", [])]
    vat_ids = filter(None, map(answer.get, ("dic", "dicSkDph")))
    return {
        "company_in": answer.get("ico"),
        "name": answer.get("obchodniJmeno"),
        "seat": next(filter(None, map(_address, [answer.get("sidlo"), *other_seats])), None),
        "legal_form": code and vocabulary("legal_forms", __package__).get(code, code),
        "legal_form_code": code,
        "nace": _activities(answer.get("czNace")),  # CZ-NACE 2025, where the same number may mean another trade
        "nace_2008": _activities(answer.get("czNace2008")),
        "vat_id": next((dic for dic in vat_ids if dic.startswith("CZ") and not is_birth_number(dic)), None),
        "founded_on": answer.get("datumVzniku"),
        "ended_on": answer.get("datumZaniku"),
        **({"state": "ended"} if _has_ended(answer.get("seznamRegistraci", {})) else {}),
    }


def statistics_from(answer: dict[str, Any]) -> Subject:
    """Reads the size and the main trade from an answer of the statistical register."""
    record = _primary_record(answer)
    trade = record.get("czNacePrevazujici", "")
    return {
        "company_in": answer["icoId"],
        "staff": staff_band(record.get("statistickeUdaje", {}).get("kategoriePoctuPracovniku")),
        "main_nace": None if trade in UNKNOWN_TRADES else trade,
    }


def directors_from(answer: dict[str, Any]) -> Subject:
    """Reads the current statutory body from an answer of the commercial register.

    The answer also holds birth dates and homes. Only names and roles may leave this function.
    """
    directors = []
    for body in _primary_record(answer).get("statutarniOrgany", []):
        if "datumVymazu" in body or "PROKUR" in body.get("typOrganu", ""):  # a proxy is no member of the body
            continue
        for member in body.get("clenoveOrganu", []):
            function = member.get("clenstvi", {}).get("funkce", {})
            left_on = member.get("clenstvi", {}).get("clenstvi", {}).get("zanikClenstvi") or function.get("zanikFunkce")
            has_left = "datumVymazu" in member or (left_on and left_on <= date.today().isoformat())
            role = squeeze(function.get("nazev") or member.get("nazevAngazma") or "").lower()
            director = {"name": _member_name(member), "role": role or None}
            if director["name"] and not has_left and director not in directors:
                directors.append(director)
    return {"company_in": answer["icoId"], "directors": directors}


def _primary_record(answer: dict[str, Any]) -> dict[str, Any]:
    """Returns the answer's current record, which need not be the first: that can be a deleted one."""
    records = answer.get("zaznamy", [])
    return next((record for record in records if record.get("primarniZaznam", len(records) == 1)), {})


def _member_name(member: dict[str, Any]) -> str:
    """Returns the name of a statutory body's member: a person's with titles, a company's, or "" if it is withheld."""
    if company := member.get("pravnickaOsoba"):
        return squeeze(company.get("obchodniJmeno", ""))
    person = member.get("fyzickaOsoba", {})
    names = [name.title() if name.isupper() else name for key in ("jmeno", "prijmeni") if (name := person.get(key))]
    titled = squeeze(" ".join([person.get("titulPredJmenem", ""), *names]))
    return ", ".join(filter(None, [titled, person.get("titulZaJmenem", "").strip(" ,")])) if names else ""


def _has_ended(states: dict[str, str]) -> bool:
    """Returns whether the subject has ended, by its state in each source register.

    The statistical register holds every living subject, so the others decide only if it does not know this one.
    """
    if states.get("stavZdrojeRes") in ("AKTIVNI", "ZANIKLY"):
        return states["stavZdrojeRes"] == "ZANIKLY"
    others = {states.get(f"stavZdroje{register}") for register in ("Ros", "Vr", "Rzp")}
    return "ZANIKLY" in others and "AKTIVNI" not in others


def _activities(codes: list[str] | None) -> list[str]:
    """Returns the sorted CZ-NACE codes, without `00`, which stands for an unknown trade."""
    return sorted(set(codes or ()) - {"00"})


def _address(seat: dict[str, Any] | None) -> str | None:
    """Returns a regular Czech seat in the form `Street 12/3, 110 00 City`, and any other as ARES prints it."""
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
