"""Checks records against ARES, the Czech state register: what to ask, asking it once, and what an answer means.

A question is a key such as `ico:27000001` or `name:Alfa`, and its answer lists subjects: companies or sole traders.
Answers go into a cache that all runs share, and each run keeps its own copy of those that it used. `cells` is the
company's row in the user's list.
"""

import logging
from collections.abc import Generator, Iterable, Mapping
from datetime import date, timedelta
from typing import Any

from ..extraction.candidates.addresses.postal import Address, same_place
from ..extraction.candidates.names.legal import LIQUIDATION, core_name, form_letters
from ..messages import Message, message_of
from ..record import Company, Evidence
from ..sources.lists.companies import RowCompany
from ..store.caches import Answer, cache_register_answers, copy_answers_to_run, stored_answers
from ..store.database import Store
from ..store.schema import ICO_KEY, NAME_KEY, now
from ..text import words
from .ares import BASE_URL, Ares, Outage, Subject
from .comparison import all_addresses, is_among, name_key, names_agree, place_of, read_row, row_place
from .doubts import name_contradicts_register, seat_contradicts_register

logger = logging.getLogger(__name__)

CONFIDENCE = 0.95  # of an IČO found by name and address
FRESH = timedelta(days=6)  # how long a cached answer is used, so that a weekly crawl asks again
# The further kinds of questions about each subject that was found, and what a warning calls their answers.
_DETAILS = {"statistics": Message("run.ares_sizes"), "directors": Message("run.ares_directors")}

Asking = Generator[bool, None, str | None]  # yields so that the caller can stop, and returns the cause of an outage


def question_about(company: Company, cells: Mapping[str, str] | None) -> str | None:
    """Returns what to ask the register about a record, or None if nothing identifies it.

    That is the site's IČO, else the one in the user's row, else the legal name if there is a place to confirm a match.
    """
    if company.country not in (None, "CZ"):  # a Slovak IČO may be another, Czech company's number too
        return None
    if ico := company.company_in or read_row(cells or {}).company_in:
        return ICO_KEY + ico
    name, places = _name_and_places(company, read_row(cells or {}))
    core = core_name(name)  # without the legal form, which the register may spell another way
    return NAME_KEY + core if places and words(core) else None


def ask_for_run(
    store: Store, run_id: int, questions: Iterable[str], base_url: str | None, directors: bool = False
) -> Asking:
    """Gets the run an answer to each question, and then the size and main trade of each subject that was found.

    With `directors`, it gets the subjects' directors too. This generator yields after each request so that the caller
    can stop it. Its return value is None, or the error message if the register stopped answering.
    """
    distinct = list(dict.fromkeys(questions))
    outage = yield from _complete_run(store, run_id, distinct, base_url, may_ask=True)
    answers = stored_answers(store, distinct, run_id)
    icos = sorted({subject["company_in"] for _, answer in answers for subject in answer.subjects} - {None})
    for kind in _DETAILS if directors else ["statistics"]:
        details = [f"{kind}:{ico}" for ico in icos]
        if cause := (yield from _complete_run(store, run_id, details, base_url, may_ask=not outage)):
            return Message("run.ares_detail", cause=cause, subject=_DETAILS[kind])
    return outage


def ask_for(store: Store, questions: Iterable[str], base_url: str | None) -> Asking:
    """Asks the register the questions that have no fresh answer in the cache, and caches its answers.

    This generator yields after each request or wait so that the caller can stop it. It holds a lock, so one thread must
    drive it. Its return value is None, or the error message if the register stopped answering.
    """
    distinct = list(dict.fromkeys(questions))
    while True:
        with store.lock("register", wait=1) as is_our_turn:  # all processes share ARES's rate limit, so they take turns
            if is_our_turn:
                fresh = {key for key, answer in stored_answers(store, distinct) if now() - answer.asked_at < FRESH}
                logger.info("Asking ARES %d questions", len(distinct) - len(fresh))
                try:
                    for answers in Ares(base_url).answers([key for key in distinct if key not in fresh]):
                        cache_register_answers(store, answers)
                        yield True
                except Outage as outage:
                    return message_of(outage)
                return None
        yield True


def _complete_run(store: Store, run_id: int, questions: list[str], base_url: str | None, may_ask: bool) -> Asking:
    """Copies a fresh cached answer to the run for each question that the run has no answer to yet.

    If `may_ask`, it first asks the register for the answers that the cache lacks. This generator yields after each
    request, and returns None, or the error message if the register stopped answering.
    """
    since = now() - FRESH
    answered = {question for question, _ in stored_answers(store, questions, run_id)}
    unanswered = [question for question in questions if question not in answered]
    outage = (yield from ask_for(store, unanswered, base_url)) if may_ask and unanswered else None
    copy_answers_to_run(store, run_id, unanswered, since)
    return outage


def run_answers(store: Store, run_id: int, questions: Iterable[str]) -> dict[str, Answer]:
    """Returns the run's answers. Each subject also has its size, main trade and directors, where the run got those."""
    answers = dict(stored_answers(store, questions, run_id))
    subjects = [subject for answer in answers.values() for subject in answer.subjects]
    for kind in _DETAILS:
        details = dict(stored_answers(store, {f"{kind}:{subject['company_in']}" for subject in subjects}, run_id))
        for subject in subjects:
            if detail := details.get(f"{kind}:{subject['company_in']}"):
                subject.update(detail.subjects[0])
    return answers


def registered(
    company: Company, cells: Mapping[str, str] | None, question: str, answer: Answer | None
) -> dict[str, Any]:
    """Returns the register's data about the company, with its `state`, from the answer to `question`.

    The state is `unchecked` if there is no answer, and `not_found` for an unknown IČO. The dict is empty if a search by
    name did not prove one subject to be the company.
    """
    if answer is None:
        return {"state": "unchecked"}
    checked_at = answer.asked_at.isoformat(timespec="seconds")
    if question.startswith(NAME_KEY):
        subject = _only_match(*_name_and_places(company, read_row(cells or {})), answer)
    elif answer.subjects:
        subject = answer.subjects[0]
    else:
        return {"company_in": question.removeprefix(ICO_KEY), "state": "not_found", "checked_at": checked_at}
    return {**subject, "state": _state(subject, answer.asked_at.date()), "checked_at": checked_at} if subject else {}


def add_register(company: Company, cells: Mapping[str, str] | None, question: str, answer: Answer | None) -> None:
    """Stores the register's `answer` in `company.register`, with flags such as `name_differs` or `ended`.

    It also fills the record's missing IČO if exactly one subject in the answer has the record's name and address.
    """
    if not (found := registered(company, cells, question, answer)):
        return
    # The `register` spider has filled `company.register` from its own file. ARES overrides only what it knows.
    if question == f"{ICO_KEY}{company.register.get('company_in')}":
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
    # An IČO that the user has emptied leaves evidence behind, and must not be filled again.
    is_open = not company.company_in and "company_in" not in company.evidence
    if is_open and answer and company.company_name and _only_match(company.company_name, _places(company), answer):
        ico = company.company_in = found["company_in"]
        page, text = f"{BASE_URL}/ekonomicke-subjekty/{ico}", f"{name}, {seat}, IČO {ico}"
        company.evidence["company_in"] = [Evidence(ico, page, text, "register", CONFIDENCE)]


def against_rows(company: Company, all_cells: Iterable[Mapping[str, str]]) -> dict[str, Any]:
    """Returns `company.register` with added flags if any of the user's rows has another IČO, name or seat."""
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


def _only_match(name: str, places: list[Address], answer: Answer) -> Subject | None:
    """Returns the answer's subject with exactly this legal name and its seat at one of `places`.

    Returns None if no subject or several match, or if the only match has ended.
    """
    matches = []
    for subject in answer.subjects:
        seat = place_of(subject["seat"] or "")
        is_seated = (
            same_place(place, seat) if place.street else seat.city and is_among(place, [seat]) for place in places
        )
        if name_key(subject["name"] or "") == name_key(name) and any(is_seated):
            matches.append(subject)
    is_proved = len(matches) == 1 and matches[0]["company_in"]
    return matches[0] if is_proved and _state(matches[0], answer.asked_at.date()) != "ended" else None
