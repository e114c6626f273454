"""Asks ARES, the Czech register of economic subjects, within the limits that its ministry sets, and reads its answers.

A subject is a company or a sole trader, of which only what a record shows is kept. A question is of one of four kinds:
`ico` and `name` ask ARES itself, and `statistics` and `directors` ask the registers behind it about an IČO.
"""

import math
import os
import re
import time
from collections.abc import Iterator
from datetime import date
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import orjson
from tenacity import RetryCallState, retry, retry_if_exception, stop_after_attempt
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from ..extraction.candidates.identifiers import is_birth_number
from ..extraction.candidates.names.legal import core_words
from ..messages import Message
from ..sources.register.codes import UNKNOWN_TRADES, staff_band
from ..store.database import batches
from ..text import squeeze
from ..version import VERSION
from ..vocabulary import vocabulary

BASE_URL = "https://ares.gov.cz/ekonomicke-subjekty-v-be/rest"
PAGE_SIZE = 100  # the most subjects in one request
DIRECTORS_PAGE_SIZE = 20  # one company's history in the commercial register can have 150 kB
MOST_MATCHES = 1000  # of a name
PAUSE_SECONDS = 0.15  # one request at a time, and at most 400 of the 500 a minute that are allowed
RETRY_SECONDS = (1.0, 4.0)
LONGEST_WAIT_SECONDS = 60
TIMEOUT_SECONDS = 30
# The type of a house number that is printed as `č. ev.`; a village may have a house and a cottage with the same number.
EVIDENCE_NUMBER = "2"
_HEADERS = {"Content-Type": "application/json", "Accept": "application/json", "User-Agent": f"firmy-crawler/{VERSION}"}

Subject = dict[str, Any]  # as the store's cache keeps it


class Outage(Exception):
    """The register gave no usable answer. That says nothing about the subjects that were asked for."""

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        """Stores the `cause` as the message, and the seconds that the server asked to wait before a retry.

        `retry_after` is infinity if a retry is of no use.
        """
        super().__init__(cause)
        self.retry_after = retry_after


def _seconds_before_retry(state: RetryCallState) -> float:
    """Returns the usual wait after this failed attempt, or the wait that the server asked for if that is longer."""
    outage = state.outcome and state.outcome.exception()
    return max(RETRY_SECONDS[: state.attempt_number][-1], outage.retry_after if isinstance(outage, Outage) else 0)


class Ares:
    """A client of ARES that paces its requests, and retries those that fail temporarily."""

    def __init__(self, base_url: str | None = None) -> None:
        """Uses the API at `base_url`, else at `FIRMY_ARES_URL` from the environment, else the public one."""
        self._base_url = (base_url or os.environ.get("FIRMY_ARES_URL") or BASE_URL).rstrip("/")
        on_this_machine = urlsplit(self._base_url).hostname in ("localhost", "127.0.0.1", "::1")
        self._opener = build_opener(ProxyHandler({} if on_this_machine else None))  # a proxy cannot reach loopback
        self._last_request = 0.0

    def answers(self, questions: list[str]) -> Iterator[dict[str, list[Subject]]]:
        """Asks ARES the questions, such as `ico:27000001`, and yields each batch as a dict of question to subjects.

        Raises `Outage` if the register stops answering.
        """
        for kind, (_, size, read) in _SOURCES.items():
            values = [question.partition(":")[2] for question in questions if question.startswith(f"{kind}:")]
            for some in batches(values, size):
                if kind == "name":
                    yield {f"name:{name}": self._named(name) for name in some}
                    continue
                # A company that the statistical or commercial register lacks gets an answer with empty values.
                found = {ico: [] if kind == "ico" else [read({"icoId": ico})] for ico in some}
                found |= {subject["company_in"]: [subject] for subject in self._with_icos(kind, some)}
                yield {f"{kind}:{ico}": found[ico] for ico in some}

    def _with_icos(self, kind: str, icos: list[str]) -> list[Subject]:
        """Asks this `kind` of question about the IČOs, and returns the subjects that the register knows.

        If a reply holds fewer subjects than the total that it reports, the missing IČOs are asked for again.
        """
        found: list[Subject] = []
        while missing := sorted(set(icos) - {subject["company_in"] for subject in found}):
            subjects, total = self._search(kind, {"ico": missing, "start": 0, "pocet": len(missing)})
            found += subjects
            if len(subjects) >= (total or 0):
                break
            if not any(subject["company_in"] in missing for subject in subjects):
                raise Outage(Message("run.ares_incomplete"))
        return found

    def _named(self, name: str) -> list[Subject]:
        """Searches ARES by name, reads all pages of results, and returns the subjects with exactly this name."""
        found: list[Subject] = []
        while True:
            subjects, total = self._search("name", {"obchodniJmeno": name, "start": len(found), "pocet": PAGE_SIZE})
            is_repeated = bool(subjects) and found[-len(subjects) :] == subjects
            found += [] if is_repeated else subjects
            if len(subjects) < PAGE_SIZE if total is None else len(found) >= total:
                return [subject for subject in found if core_words(subject["name"] or "") == core_words(name)]
            if is_repeated or not subjects or len(found) > MOST_MATCHES:
                raise Outage(Message("run.ares_incomplete"))

    @retry(
        retry=retry_if_exception(lambda error: isinstance(error, Outage) and error.retry_after <= LONGEST_WAIT_SECONDS),
        stop=stop_after_attempt(len(RETRY_SECONDS) + 1),
        wait=_seconds_before_retry,
        reraise=True,
    )
    def _search(self, kind: str, query: dict[str, Any]) -> tuple[list[Subject], int | None]:
        """Posts the `query` to the endpoint for this `kind` of question, and returns one page of subjects.

        The second result is the total number of matches, or None if the reply omits it. Raises `Outage` on failure.
        """
        time.sleep(max(0, self._last_request + PAUSE_SECONDS - time.monotonic()))
        self._last_request = time.monotonic()
        endpoint, _, read = _SOURCES[kind]
        try:
            request = Request(f"{self._base_url}/{endpoint}/vyhledat", orjson.dumps(query), _HEADERS)
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                answer = orjson.loads(response.read())
            if "pocetCelkem" not in answer:  # either key may be absent, but not both
                return list(map(read, answer["ekonomickeSubjekty"])), None
            return list(map(read, answer.get("ekonomickeSubjekty") or [])), int(answer["pocetCelkem"])
        except HTTPError as error:
            with error:
                code = _error_code(error)
            # These codes mean no match and too many matches. Any other error, even a plain 404, is an outage.
            if code == "NENALEZENO" or (code, kind) == ("CHYBA_VSTUPU", "name"):
                return [], 0
            raise Outage(Message("site.http", status=error.code), _retry_after(error)) from None
        except (OSError, HTTPException) as error:
            raise Outage(Message("download.no_connection", error=str(getattr(error, "reason", error)))) from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Outage(Message("run.ares_malformed")) from None


def _retry_after(error: HTTPError) -> float:
    """Returns the seconds that the Retry-After header asks to wait, or 0, or infinity if the error is permanent."""
    if error.code != 429 and error.code < 500:
        return math.inf
    try:
        return Retry().parse_retry_after(error.headers.get("Retry-After", "0"))
    except (InvalidHeader, ValueError, OverflowError):
        return 0


def _error_code(error: HTTPError) -> object:
    """Returns the code in the body of an error from ARES, such as `NENALEZENO`, or None if the body has none."""
    try:
        return orjson.loads(error.read())["kod"]
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        return None


def subject_from(answer: dict[str, Any]) -> Subject:
    """Converts ARES's JSON about one subject to the stored dict of its IČO, name, seat, form, trades and dates."""
    code = answer.get("pravniForma") or answer.get("pravniFormaRos")
    other_seats = [seat.get("sidlo") for source in answer.get("dalsiUdaje", []) for seat in source.get("sidlo", [])]
    vat_ids = filter(None, map(answer.get, ("dic", "dicSkDph")))
    return {
        "company_in": answer.get("ico"),
        "name": answer.get("obchodniJmeno"),
        "seat": next(filter(None, map(_address, [answer.get("sidlo"), *other_seats])), None),
        "legal_form": code and vocabulary("legal_forms", __package__).get(code, code),
        "legal_form_code": code,
        # A number may mean another trade in CZ-NACE 2025 than in 2008. In both, `00` stands for an unknown trade.
        "nace": sorted(set(answer.get("czNace") or ()) - {"00"}),
        "nace_2008": sorted(set(answer.get("czNace2008") or ()) - {"00"}),
        "vat_id": next((dic for dic in vat_ids if dic.startswith("CZ") and not is_birth_number(dic)), None),
        "founded_on": answer.get("datumVzniku"),
        "ended_on": answer.get("datumZaniku"),
        **({"state": "ended"} if _has_ended(answer.get("seznamRegistraci", {})) else {}),
    }


def statistics_from(answer: dict[str, Any]) -> Subject:
    """Converts the statistical register's JSON about one subject to a dict of its IČO, staff band and main trade."""
    record = _primary_record(answer)
    trade = record.get("czNacePrevazujici", "")
    return {
        "company_in": answer["icoId"],
        "staff": staff_band(record.get("statistickeUdaje", {}).get("kategoriePoctuPracovniku")),
        "main_nace": None if trade in UNKNOWN_TRADES else trade,
    }


def directors_from(answer: dict[str, Any]) -> Subject:
    """Converts the commercial register's JSON about one company to a dict of its IČO and current directors.

    The JSON also holds the directors' birth dates and home addresses, which must never be returned.
    """
    directors = []
    for body in _primary_record(answer).get("statutarniOrgany", []):
        if "datumVymazu" in body or "PROKUR" in body.get("typOrganu", ""):  # a prokurista is not a director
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
    """Returns the current one of the records (`zaznamy`) in a register's JSON about a subject, or an empty dict."""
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
    """Returns whether the subject has ceased to exist, given its `states` in the registers that ARES draws on.

    The statistical register lists every existing subject, so the others decide only if it has no state for this one.
    """
    if states.get("stavZdrojeRes") in ("AKTIVNI", "ZANIKLY"):
        return states["stavZdrojeRes"] == "ZANIKLY"
    others = {states.get(f"stavZdroje{register}") for register in ("Ros", "Vr", "Rzp")}
    return "ZANIKLY" in others and "AKTIVNI" not in others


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


# For each kind of question: its endpoint, how many questions one request asks, and the reader of one subject.
_SOURCES = {
    "ico": ("ekonomicke-subjekty", PAGE_SIZE, subject_from),
    "name": ("ekonomicke-subjekty", 1, subject_from),
    "statistics": ("ekonomicke-subjekty-res", PAGE_SIZE, statistics_from),
    "directors": ("ekonomicke-subjekty-vr", DIRECTORS_PAGE_SIZE, directors_from),
}
