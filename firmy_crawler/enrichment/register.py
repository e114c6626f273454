"""Checks records against ARES, the Czech state register."""

import logging
from collections.abc import Generator, Iterable, Iterator, Mapping
from datetime import date, timedelta
from typing import Any, Literal, NamedTuple

from ..extraction.candidates.addresses.postal import Address, same_place
from ..extraction.candidates.names.legal import LIQUIDATION, core_name, core_words, form_letters
from ..messages import Message, message_of
from ..record import Company, Evidence
from ..sources.lists.companies import RowCompany
from ..store.caches import Answer, answers_of_run, cache_register_answers, cached_register_answers, copy_answers_to_run
from ..store.database import Store, batches
from ..store.schema import now
from ..text import words
from .ares import BASE_URL, BATCH, Ares, Outage, Register, Subject
from .comparison import all_addresses, name_contradicts_register, read_row, row_place, seat_contradicts_register
from .likeness import is_among, names_agree, place_of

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


logger = logging.getLogger(__name__)

FRESH = timedelta(days=6)  # so that a weekly crawl asks again
LOOKED_UP_AT_ONCE = 1000


class Detail(NamedTuple):
    """Values that ARES gives only from one of its source registers."""

    subject: str  # what a message calls these values
    register: Register
    batch: int
    empty: Subject  # the values for a company that this register does not hold


DETAILS: dict[Kind, Detail] = {
    "statistics": Detail(Message("run.ares_sizes"), "-res", BATCH, {"staff": None, "main_nace": None}),
    # One company's history in the commercial register can have 150 kB.
    "directors": Detail(Message("run.ares_directors"), "-vr", 20, {"directors": []}),
}


def known_answers(store: Store, questions: Iterable[Question]) -> dict[Question, Answer]:
    """Returns the cached answers to these questions, however old they are."""
    by_key = {str(question): question for question in questions}
    return {by_key[key]: answer for key, answer in cached_register_answers(store, by_key).items()}


def run_answers(store: Store, run_id: int, questions: Iterable[Question]) -> dict[Question, Answer]:
    """Returns the run's answers. Each subject also has its size, main trade and directors, where the run got those."""
    answers = _answers_of_run(store, run_id, questions)
    subjects = [subject for answer in answers.values() for subject in answer.subjects]
    for kind in DETAILS:
        details = _answers_of_run(store, run_id, (Question(kind, ico) for ico in _icos(subjects)))
        for subject in subjects:
            if detail := details.get(Question(kind, subject["company_in"])):
                subject.update({key: detail.subjects[0][key] for key in DETAILS[kind].empty})
    return answers


def ask_for_run(
    store: Store, run_id: int, questions: Iterable[Question], base_url: str | None, directors: bool = False
) -> Generator[bool, None, str | None]:
    """Gets the run an answer to each question, and then the size and main trade of each subject found.

    With `directors` it gets those too. Like `ask_for`, it yields after each request, and returns the cause of an outage
    or None.
    """
    distinct = list(dict.fromkeys(questions))
    outage = yield from _complete_run(store, run_id, distinct, base_url)
    answers = (
        answer
        for some in batches(distinct, LOOKED_UP_AT_ONCE)
        for answer in _answers_of_run(store, run_id, some).values()
    )
    icos = _icos(subject for answer in answers for subject in answer.subjects)
    for kind in DETAILS:
        details = [Question(kind, ico) for ico in icos if directors or kind != "directors"]
        if cause := (yield from _complete_run(store, run_id, details, base_url, may_ask=not outage)):
            return Message("run.ares_detail", cause=cause, subject=DETAILS[kind].subject)
    return outage


def ask_for(store: Store, questions: Iterable[Question], base_url: str | None) -> Generator[bool, None, str | None]:
    """Asks the questions that have no fresh answer in the cache.

    Returns the cause if the register stopped answering. It yields after each request or wait so that the caller can
    stop, and must be resumed in one thread, which holds the lock.
    """
    distinct = list(dict.fromkeys(questions))
    while True:
        with store.lock("register", wait=1) as is_our_turn:  # the limit is per user, so the shards of a run take turns
            if is_our_turn:
                try:
                    yield from _ask_and_cache(store, Ares(base_url), _without_fresh_answer(store, distinct))
                except Outage as outage:
                    return message_of(outage)
                return None
        yield True


def _complete_run(
    store: Store, run_id: int, questions: list[Question], base_url: str | None, may_ask: bool = True
) -> Generator[bool, None, str | None]:
    """Copies a fresh cached answer to the run for each question that the run has no answer to yet.

    If `may_ask`, it first asks the register for those that the cache lacks, yielding and returning as `ask_for` does.
    """
    since = now() - FRESH
    unanswered: list[Question] = []
    for some in batches(questions, LOOKED_UP_AT_ONCE):
        answered = _answers_of_run(store, run_id, some)
        unanswered += [question for question in some if question not in answered]
    outage = (yield from ask_for(store, unanswered, base_url)) if may_ask and unanswered else None
    for some in batches(unanswered, LOOKED_UP_AT_ONCE):
        copy_answers_to_run(store, run_id, list(map(str, some)), since)
    return outage


def _answers_of_run(store: Store, run_id: int, questions: Iterable[Question]) -> dict[Question, Answer]:
    """Returns the answers that the run has kept to these questions."""
    by_key = {str(question): question for question in questions}
    return {by_key[key]: answer for key, answer in answers_of_run(store, run_id, by_key).items()}


def _icos(subjects: Iterable[Subject]) -> list[str]:
    """Returns the subjects' distinct IČOs, sorted."""
    return sorted({subject["company_in"] for subject in subjects if subject["company_in"]})


def _ask_and_cache(store: Store, ares: Ares, questions: list[Question]) -> Iterator[bool]:
    """Asks the register, in batches where it takes them, and caches the answers. Yields after each request."""
    logger.info("Asking ARES %d questions", len(questions))
    for icos in batches([value for kind, value in questions if kind == "ico"], BATCH):
        found = {subject["company_in"]: [subject] for subject in ares.by_ico(icos)}
        cache_register_answers(store, {str(Question("ico", ico)): found.get(ico, []) for ico in icos})
        yield True
    for question in questions:
        if question.kind == "name":
            cache_register_answers(store, {str(question): _namesakes(ares, question.value)})
            yield True
    for kind, detail in DETAILS.items():
        for icos in batches([question.value for question in questions if question.kind == kind], detail.batch):
            given = {subject["company_in"]: subject for subject in ares.by_ico(icos, detail.register)}
            cache_register_answers(store, {str(Question(kind, ico)): [given.get(ico, detail.empty)] for ico in icos})
            yield True


def _without_fresh_answer(store: Store, questions: list[Question]) -> list[Question]:
    """Returns the questions that have no cached answer, or one older than `FRESH`."""
    due = []
    for some in batches(questions, LOOKED_UP_AT_ONCE):
        fresh = {question for question, known in known_answers(store, some).items() if now() - known.asked_at < FRESH}
        due += [question for question in some if question not in fresh]
    return due


def _namesakes(ares: Ares, name: str) -> list[Subject]:
    """Returns the subjects with exactly this name. The register also sends those that merely contain its words."""
    return [subject for subject in ares.by_name(name) if core_words(subject["name"] or "") == core_words(name)]
