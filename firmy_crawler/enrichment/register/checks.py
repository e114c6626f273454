"""Decides what to ask the register about a record, and what its answer means for the record.

A subject is a company or a sole trader in the register. `cells` is the company's row in the user's input list.
"""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Literal, NamedTuple

from ...extraction.candidates.addresses.postal import Address, same_place
from ...extraction.candidates.names.comparing import LIQUIDATION, core_words, form_letters
from ...extraction.candidates.names.legal import core_name
from ...record import Company, Evidence
from ...sources.lists.companies import RowCompany
from ...store.caches import Answer
from ...text import words
from ..comparison import all_addresses, name_contradicts_register, read_row, row_place, seat_contradicts_register
from ..likeness import is_among, names_agree, place_of
from .client import BASE_URL
from .subjects import Subject

CONFIDENCE = 0.95  # of an IČO found by name and address


Kind = Literal["ico", "name", "statistics", "directors"]  # the last two are about an IČO too


class Question(NamedTuple):
    """One look-up in the register. As text, it is the key under which the store keeps the answer."""

    kind: Kind
    value: str

    def __str__(self) -> str:
        return f"{self.kind}:{self.value}"


def question_about(company: Company, cells: Mapping[str, str] | None) -> Question | None:
    """Returns what to ask the register about a record, or None if nothing identifies it.

    That is the site's IČO, else the one in the user's row, else the legal name if there is a place to confirm a match.
    """
    if company.country not in (None, "CZ"):  # a Slovak IČO may be another, Czech company's number too
        return None
    if company.company_in:
        return Question("ico", company.company_in)
    row = read_row(cells or {})
    if row.company_in:
        return Question("ico", row.company_in)
    name, places = _name_and_places(company, row)
    # Without the legal form, which the register may spell another way.
    core = core_name(name)
    return Question("name", core) if places and words(core) else None


def registered(
    company: Company, cells: Mapping[str, str] | None, question: Question, answer: Answer | None
) -> dict[str, Any]:
    """Returns the register's data about the company, with its `state`, from the answer to `question`.

    The state is `unchecked` if there is no answer, and `not_found` for an unknown IČO. The dict is empty if a search by
    name did not prove one subject to be the company.
    """
    if answer is None:
        return {"state": "unchecked"}
    subjects = answer.subjects
    if question.kind == "name":
        subjects = _only_match(*_name_and_places(company, read_row(cells or {})), answer)
    checked_at = answer.asked_at.isoformat(timespec="seconds")
    if subjects:
        return {**subjects[0], "state": _state(subjects[0], answer.asked_at.date()), "checked_at": checked_at}
    missing = {"company_in": question.value, "state": "not_found", "checked_at": checked_at}
    return missing if question.kind == "ico" else {}


def add_register(company: Company, cells: Mapping[str, str] | None, question: Question, answer: Answer | None) -> None:
    """Sets the record's `register` with flags for what differs, and fills a missing IČO that the answer proves."""
    if not (found := registered(company, cells, question, answer)):
        return
    # A row of the register spider has the downloaded file's values. They stay wherever ARES gives none.
    if question.kind == "ico" and company.register.get("company_in") == question.value:
        given = {key: value for key, value in found.items() if value or key not in company.register}
        found = company.register | (given if answer else {})
    name, seat, state = found.get("name"), found.get("seat"), found["state"]
    agrees = names_agree(company.company_name, name) if company.company_name and name else None
    addresses = all_addresses(company) if company.company_address else []
    raised = {
        "name_differs": agrees is False,
        "seat_differs": seat and addresses and seat not in addresses and not is_among(place_of(seat), _places(company)),
        state: state not in ("active", "unchecked"),
    }
    flags = [flag for flag, is_raised in raised.items() if is_raised]
    company.register = {**found, "matches": state != "not_found" and agrees, "flags": flags}
    # An IČO from the user's row is proved by the same test as one from a search. One that the user emptied stays so.
    is_open = not company.company_in and "company_in" not in company.evidence
    if is_open and answer and company.company_name and _only_match(company.company_name, _places(company), answer):
        ico = company.company_in = found["company_in"]
        page, text = f"{BASE_URL}/ekonomicke-subjekty/{ico}", f"{name}, {seat}, IČO {ico}"
        company.evidence["company_in"] = [Evidence(ico, page, text, "register", CONFIDENCE)]


def against_rows(company: Company, all_cells: Iterable[Mapping[str, str]]) -> dict[str, Any]:
    """Returns the record's `register`, with flags added if a user's row has another IČO, name or seat."""
    if not company.register:
        return company.register
    rows = list(map(read_row, all_cells))
    raised = {
        "row_ico_differs": company.company_in and {row.company_in for row in rows} - {None, company.company_in},
        "row_name_differs": any(name_contradicts_register(company, row) for row in rows),
        "row_seat_differs": any(seat_contradicts_register(company, row) for row in rows),
    }
    flags = [flag for flag, is_raised in raised.items() if is_raised]
    return {**company.register, "flags": [*company.register["flags"], *flags]}


def _places(company: Company) -> list[Address]:
    """Returns the record's seat and other addresses, each split into street, postcode and town."""
    return list(map(place_of, all_addresses(company)))


def _name_and_places(company: Company, row: RowCompany) -> tuple[str, list[Address]]:
    """Returns the name to look for and the addresses that can confirm a match: the site's, or else the row's.

    A row's town with no street is enough only if the name has a legal form, since no two companies may share a name
    while two people may.
    """
    if company.company_name or not row.name:
        return company.company_name or "", [place for place in _places(company) if place.street]
    place = row_place(row)
    return row.name, [place] if place and (place.street or form_letters(row.name)) else []


def _state(subject: Subject, day: date) -> str:
    """Returns whether the subject was `active`, `in_liquidation` or `ended` on that day."""
    has_ended = subject["ended_on"] <= day.isoformat() if subject["ended_on"] else subject.get("state") == "ended"
    if has_ended:
        return "ended"
    return "in_liquidation" if LIQUIDATION.search(subject["name"] or "") else "active"


def _only_match(name: str, places: list[Address], answer: Answer) -> list[Subject]:
    """Returns a list of the answer's one subject with exactly this legal name and its seat at one of `places`.

    The list is empty if no subject or several match, or if the one has ended.
    """

    def is_seated(seat: Address) -> bool:
        return any(
            same_place(place, seat) if place.street else seat.city and is_among(place, [seat]) for place in places
        )

    matches = [
        subject
        for subject in answer.subjects
        if (core_words(subject["name"] or ""), form_letters(subject["name"] or ""))
        == (core_words(name), form_letters(name))
        and is_seated(place_of(subject["seat"] or ""))
    ]
    is_proved = len(matches) == 1 and matches[0]["company_in"]
    return matches if is_proved and _state(matches[0], answer.asked_at.date()) != "ended" else []
