"""Asks ARES, the Czech register of economic subjects, and reads its answers."""

import os
import re
import time
from collections.abc import Sequence
from datetime import date
from http.client import HTTPException
from typing import Any, Literal
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import orjson
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from ..extraction.candidates.identifiers import is_birth_number
from ..messages import Message
from ..sources.register.codes import UNKNOWN_TRADES, staff_band
from ..text import squeeze
from ..version import VERSION
from ..vocabulary import vocabulary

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


BASE_URL = "https://ares.gov.cz/ekonomicke-subjekty-v-be/rest"
BATCH = 100  # the most IČOs that it takes in one request
PAUSE_SECONDS = 0.15  # one request at a time, and at most 400 of the 500 a minute that are allowed
RETRY_SECONDS = (1.0, 4.0)
LONGEST_WAIT_SECONDS = 60
TIMEOUT_SECONDS = 30
MOST_MATCHES = 1000  # of a name
INCOMPLETE = Message("run.ares_incomplete")

# The ending of an endpoint's name: none for ARES itself, then the statistical and the commercial register.
Register = Literal["", "-res", "-vr"]
_READERS = {"": subject_from, "-res": statistics_from, "-vr": directors_from}


class Outage(Exception):
    """The register gave no usable answer. That says nothing about the subjects that were asked for."""

    def __init__(self, cause: str, retry_after: float | None = 0) -> None:
        """`retry_after` is the wait in seconds that the server asked for, or None if asking again is of no use."""
        super().__init__(cause)
        self.retry_after = retry_after or 0
        self.is_temporary = retry_after is not None and retry_after <= LONGEST_WAIT_SECONDS


class Ares:
    """A client that paces its requests and repeats those that fail for a passing reason."""

    def __init__(self, base_url: str | None = None) -> None:
        """Uses the API at `base_url`, else at `FIRMY_ARES_URL` from the environment, else the public one."""
        base_url = base_url or os.environ.get("FIRMY_ARES_URL") or BASE_URL
        self._base_url = base_url.rstrip("/")
        self._headers = {
            "Content-Type": "application/json",
            "Accept": "application/json",
            "User-Agent": f"firmy-crawler/{VERSION}",
        }
        on_this_machine = urlsplit(base_url).hostname in ("localhost", "127.0.0.1", "::1")  # where no proxy can reach
        self._opener = build_opener(ProxyHandler({} if on_this_machine else None))
        self._last_request = 0.0
        self._retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, Outage) and error.is_temporary),
            stop=stop_after_attempt(len(RETRY_SECONDS) + 1),
            wait=_seconds_before_retry,
            reraise=True,
        )

    def by_ico(self, icos: Sequence[str], register: Register = "") -> list[Subject]:
        """Returns the subjects with these IČOs, without the unknown and deleted ones.

        If an answer has fewer subjects than it counts, the rest are asked for again.
        """
        found: list[Subject] = []
        while missing := sorted(set(icos) - {subject["company_in"] for subject in found}):
            subjects, total = self._retrying(
                self._request, register, {"ico": missing, "start": 0, "pocet": len(missing)}
            )
            found += subjects
            if len(subjects) >= (total or 0):
                break
            if not any(subject["company_in"] in missing for subject in subjects):
                raise Outage(INCOMPLETE)
        return found

    def by_name(self, name: str) -> list[Subject]:
        """Returns the subjects on all pages of a search by name. A name with over 1,000 matches gives none.

        ARES refuses such a search. Raises `Outage` if the pages cannot all be read.
        """
        found: list[Subject] = []
        while True:
            subjects, total = self._retrying(
                self._request, "", {"obchodniJmeno": name, "start": len(found), "pocet": BATCH}
            )
            is_repeated = bool(subjects) and found[-len(subjects) :] == subjects
            found += [] if is_repeated else subjects
            if len(subjects) < BATCH if total is None else len(found) >= total:
                return found
            if is_repeated or not subjects or len(found) > MOST_MATCHES:
                raise Outage(INCOMPLETE)

    def _request(self, register: Register, query: dict[str, Any]) -> tuple[list[Subject], int | None]:
        """Returns one page of subjects, and how many there are in all if the answer says so.

        Raises `Outage` on failure.
        """
        time.sleep(max(0, self._last_request + PAUSE_SECONDS - time.monotonic()))
        self._last_request = time.monotonic()
        url = f"{self._base_url}/ekonomicke-subjekty{register}/vyhledat"
        try:
            request = Request(url, orjson.dumps(query), self._headers)
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                answer = orjson.loads(response.read())
            if "pocetCelkem" not in answer:  # either key may be absent, but not both
                return list(map(_READERS[register], answer["ekonomickeSubjekty"])), None
            return list(map(_READERS[register], answer.get("ekonomickeSubjekty") or [])), int(answer["pocetCelkem"])
        except HTTPError as error:
            with error:
                if _means_no_match(error, query):
                    return [], 0
            temporary = error.code == 429 or error.code >= 500
            raise Outage(Message("site.http", status=error.code), _retry_after(error) if temporary else None) from None
        except (OSError, HTTPException) as error:
            raise Outage(Message("download.no_connection", error=str(getattr(error, "reason", error)))) from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Outage(Message("run.ares_malformed")) from None


def _seconds_before_retry(state: RetryCallState) -> float:
    """Returns the usual wait for this attempt, or the server's if that is longer."""
    outage = state.outcome.exception() if state.outcome else None
    usual = RETRY_SECONDS[: state.attempt_number][-1]
    return max(usual, outage.retry_after) if isinstance(outage, Outage) else usual


def _retry_after(error: HTTPError) -> float:
    """Returns the seconds that the Retry-After header asks to wait, or 0 if it is missing or invalid."""
    try:
        return Retry().parse_retry_after(error.headers.get("Retry-After", "0"))
    except (InvalidHeader, ValueError, OverflowError):
        return 0


def _means_no_match(error: HTTPError, query: dict[str, Any]) -> bool:
    """Returns whether the error is the register's way to say that it has no subject.

    A 404 without the register's own code is about the endpoint, not the company.
    """
    try:
        code = orjson.loads(error.read())["kod"]
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        return False
    # A name is refused as input when over 1,000 subjects match it.
    return bool(code == "NENALEZENO" or (code == "CHYBA_VSTUPU" and "obchodniJmeno" in query))
