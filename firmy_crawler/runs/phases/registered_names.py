"""With `ares=yes`, a search for a website also knows the company's registered name and seat."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ...enrichment.register.checks import Question
from ...enrichment.register.lookup import LOOKED_UP_AT_ONCE, ask_for, known_answers
from ...extraction.candidates.addresses.postal import parse_address
from ...items import Wanted
from ...store.database import Store
from ...store.queue.searches import rewrite_searches, searches
from ...store.runs import Run


def add_registered_names(store: Store, run: Run, base_url: str | None) -> Iterator[bool]:
    """Yields after each request, so that the caller can stop. An outage is reported when the records are checked."""
    waiting = [
        (search, wanted, Question("ico", wanted.company_in))
        for search, wanted in searches(store, run, waiting=True)
        if wanted.company_in
    ]
    if waiting:
        yield from ask_for(store, (question for *_, question in waiting), base_url)
    rest = iter(waiting)
    while some := list(islice(rest, LOOKED_UP_AT_ONCE)):
        answers = known_answers(store, (question for *_, question in some))
        changed = {
            search: _with(wanted, subject["name"], subject["seat"])
            for search, wanted, question in some
            if question in answers
            for subject in answers[question].subjects[:1]
        }
        rewrite_searches(store, run, changed)
        yield True


def _with(wanted: Wanted, name: str | None, seat: str | None) -> Wanted:
    wanted = replace(wanted, names=tuple(dict.fromkeys([*wanted.names, *filter(None, [name])])))
    if not (wanted.town or wanted.postcode or wanted.address) and (address := parse_address(seat or "")):
        return replace(wanted, town=address.city, postcode=address.postcode, address=seat)
    return wanted
