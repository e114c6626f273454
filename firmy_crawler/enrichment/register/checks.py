"""Decides what to ask the register about a record, and what its answer means for the record."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Literal, NamedTuple

from ...extraction.candidates.addresses.postal import same_address
from ...extraction.candidates.identifiers import normalise_ico
from ...extraction.candidates.names.legal import core_name, legal_form, same_name
from ...record import Company, Evidence
from ...sources.lists.headers import names
from ...store.register_cache import Answer
from ...text import compact, words
from .client import BASE_URL
from .subjects import Subject

CONFIDENCE = 0.95  # of an IČO found by name and address

_LIQUIDATION = re.compile(r"""[\s,"„-]*v likvidaci["“]?""", re.IGNORECASE)
_TITLE = re.compile(r"\b(?:ing|mgr|bc|mga|bca|[a-z]{2,5}dr|dr|doc|prof|arch|ph\.? ?d|csc|dis|mba|ll\.? ?m)\b\.?")
_LONG_FORMS = {"spolsro": "sro", "spolecnostsro": "sro", "spolecnostsrucenimomezenym": "sro", "akciovaspolecnost": "as"}


class Question(NamedTuple):
    kind: Literal["ico", "name"]
    value: str

    def __str__(self) -> str:
        return f"{self.kind}:{self.value}"


def question_about(company: Company, cells: Mapping[str, str] | None) -> Question | None:
    """The site's IČO; else the one in the user's row; else the legal name, if an address can confirm a match."""
    if ico := company.company_in or _ico_in(cells or {}):
        return Question("ico", ico)
    if company.company_name and (company.company_address or company.addresses):
        # Without the legal form, which the register may spell another way.
        core = core_name(company.company_name)
        return Question("name", core) if words(core) else None
    return None


def add_register(company: Company, question: Question, answer: Answer | None) -> None:
    if answer is None:
        company.register = {"state": "unchecked", "matches": None, "flags": []}
        return
    subjects = answer.subjects if question.kind == "ico" else _only_match(company, answer.subjects)
    checked_at = answer.asked_at.isoformat(timespec="seconds")
    if not subjects:
        if question.kind == "ico":
            found = {"company_in": question.value, "state": "not_found", "checked_at": checked_at}
            company.register = {**found, "matches": False, "flags": ["not_found"]}
        return
    subject = subjects[0]
    state = _state(subject)
    agrees = _names_agree(company.company_name, subject["name"]) if company.company_name and subject["name"] else None
    flags = (["name_differs"] if agrees is False else []) + ([state] if state != "active" else [])
    company.register = {**subject, "state": state, "checked_at": checked_at, "matches": agrees, "flags": flags}
    # An IČO from the user's row is proved by the same test as one from a search.
    if not company.company_in and _only_match(company, subjects):
        ico = company.company_in = subject["company_in"]
        page, text = f"{BASE_URL}/ekonomicke-subjekty/{ico}", f"{subject['name']}, {subject['seat']}, IČO {ico}"
        company.evidence["company_in"] = [Evidence(ico, page, text, "register", CONFIDENCE)]


def against_rows(company: Company, rows: Iterable[Mapping[str, str]]) -> dict[str, Any]:
    """The record's `register`, with a flag if one of the user's rows has another IČO."""
    if company.register and company.company_in and set(map(_ico_in, rows)) - {None, company.company_in}:
        return {**company.register, "flags": [*company.register["flags"], "row_ico_differs"]}
    return company.register


def core_words(name: str) -> str:
    """A name without its legal form, academic titles, case and punctuation."""
    return compact(_TITLE.sub("", legal_form(_LIQUIDATION.sub("", name))[0]))


def _ico_in(cells: Mapping[str, str]) -> str | None:
    # A column that passed through a float has ".0" after each number.
    found = (normalise_ico(re.sub(r"[.,]0+$", "", cell)) for name, cell in cells.items() if names(name, "company_in"))
    return next(filter(None, found), None)


def _state(subject: Subject) -> str:
    if subject["ended_on"] and subject["ended_on"] <= date.today().isoformat():
        return "ended"
    return "in_liquidation" if _LIQUIDATION.search(subject["name"] or "") else "active"


def _names_agree(printed: str, registered: str) -> bool:
    registered = _LIQUIDATION.sub("", registered)
    if same_name(printed, registered) or core_words(printed) == core_words(registered):
        return True
    # A sole trader or a school is often printed with more or fewer words than it is registered with. A company is not.
    shorter, longer = sorted((set(words(_TITLE.sub("", legal_form(n)[0]))) for n in (printed, registered)), key=len)
    both_companies = legal_form(printed)[1] == legal_form(registered)[1] == "company"
    return len(shorter) > 1 and shorter <= longer and not both_companies


def _only_match(company: Company, subjects: list[Subject]) -> list[Subject]:
    """The one living subject with exactly the record's legal name and its seat at one of the record's addresses."""
    name, places = company.company_name or "", list(filter(None, [company.company_address, *company.addresses]))
    matches = [
        subject
        for subject in subjects
        if (core_words(subject["name"] or ""), _form(subject["name"] or "")) == (core_words(name), _form(name))
        and any(same_address(place, subject["seat"] or "") for place in places)
    ]
    return matches if len(matches) == 1 and matches[0]["company_in"] and _state(matches[0]) != "ended" else []


def _form(name: str) -> str:
    name = _LIQUIDATION.sub("", name)
    letters = compact(name.removeprefix(core_name(name)))
    return _LONG_FORMS.get(letters, letters)
