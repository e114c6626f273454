"""Works out what the user's decisions amount to, and puts their values in place of a site's."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

from ...messages import Message, joined
from ...record import ANSWER_PREFIX, Company, Evidence, set_value, value_of
from ...sources.saved.hours import hours_text
from ...store.decisions import Decision
from ...store.identities import Identity
from ...store.runs import Run
from ...text import compact
from ..doubts import BY_USER
from ..likeness import place_of
from .values import CORRECTABLE

OUTDATED = 0.5  # the confidence of a correction whose field the site has changed since


def log_of(identities: Iterable[Identity]) -> list[Decision]:
    """Returns all the decisions about a record, oldest first."""
    return sorted((decision for identity in identities for decision in identity.decisions), key=lambda one: one.id)


def outcomes(log: Iterable[Decision]) -> dict[str, Decision]:
    """Returns each field's latest standing decision, with the value and dismissed doubts that its whole log gives."""
    by_field = defaultdict(list)
    for decision in log:
        by_field[decision.field].append(decision)
    found = {}
    for field, decisions in by_field.items():
        if standing := [one for one in decisions if not one.withdrawn_at]:
            dismissed = [key for one in standing for key in one.dismissed]
            found[field] = standing[-1]._replace(value=_value_after_undos(standing[-1], decisions), dismissed=dismissed)
    return found


def _value_after_undos(last: Decision, decisions: list[Decision]) -> Any:
    """Takes out of a list what it inherited from earlier decisions that were withdrawn since.

    If one decision removed a phone and the next added another, undoing the first brings that phone back.
    """
    value = last.value
    if not isinstance(value, list) or not any(item in value for item in last.seen or ()):
        return value
    for undone in reversed(decisions):
        if undone.id < last.id and undone.withdrawn_at and undone.withdrawn_at > last.made_at:
            seen = undone.seen or []
            added = [item for item in undone.value if item not in seen]
            if all(item in value for item in added):  # else a later decision has replaced it already
                value = [item for item in value if item not in added]
                for place, item in enumerate(seen):
                    if item not in undone.value and item not in value:
                        value.insert(place, item)
    return value


def apply_corrections(company: Company, corrections: Mapping[str, Decision], run: Run) -> None:
    """Changes the record as the site alone gave it. An emptied field keeps its evidence, so nothing else fills it."""
    for field, correction in corrections.items():
        is_asked = field.startswith(ANSWER_PREFIX) and field.removeprefix(ANSWER_PREFIX) in company.answers
        if field not in CORRECTABLE and not is_asked:
            continue  # it overrules the register or a directory, or answers another run's question
        stated, cited = value_of(company, field), company.evidence.get(field, [])
        values = _listed(correction.value) or [None]
        if run.crawl >= correction.since_run and _has_changed(company, stated, correction):
            news = next((entry for entry in cited if facts(entry.value) - facts(correction.stated)), None)
            page, sentence = (news.page, news.sentence) if news else (company.url or "", "")
            printed = hours_text(stated) if isinstance(stated, dict) else "; ".join(map(str, _listed(stated)))
            company.evidence[field] = [Evidence(value, page, printed, BY_USER, OUTDATED, sentence) for value in values]
        else:
            company.evidence[field] = [_cited(value, cited) for value in values]
        set_value(company, field, copy(correction.value))
        _carry_through(company, field, stated)


def facts(value: Any) -> set[str]:
    """Returns a value's parts in a form that ignores order, case and punctuation."""
    parts = [f"{day} {spans}" for day, spans in value.items()] if isinstance(value, dict) else _listed(value)
    return {compact(str(part)) for part in parts}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value or value is False else []


def _has_changed(company: Company, stated: Any, correction: Decision) -> bool:
    """A value is gone only if the whole site was read. A site that now agrees with the user is no news."""
    now, then = facts(stated), facts(correction.stated)
    return now != facts(correction.value) and (now != then if company.status == "ok" else bool(now - then))


def _cited(value: Any, cited: list[Evidence]) -> Evidence:
    """A value that the site states too keeps its page."""
    same = next((entry for entry in cited if entry.value == value), None)
    return Evidence(value, same.page if same else "", same.text if same else "", BY_USER, 1.0)


def _with_country(detail: str | None, country: str | None) -> str | None:
    """Rewords the note that the organisation is foreign, which is why the record lacks Czech details."""
    note = Message("record.not_foreign") if country in (None, "CZ") else Message("record.foreign", country=country)
    parts = detail.values.get("parts", [detail]) if isinstance(detail, Message) else [detail]
    return joined(note if isinstance(part, Message) and part.code == "record.foreign" else part for part in parts)


def _carry_through(company: Company, field: str, stated: Any) -> None:
    """Repeats a correction in the other places where the record holds the value."""
    value = value_of(company, field)
    struck = [old for old in _listed(stated) if old not in _listed(value)]
    if field == "country" and stated not in (None, "CZ", value):
        company.status_detail = _with_country(company.status_detail, value)
    if field == "company_address":
        seat = place_of(value or "")
        company.street, company.postcode, company.city = seat.street, seat.postcode, seat.city
        if "addresses" not in company.evidence or company.evidence["addresses"][0].method != BY_USER:
            company.addresses = [address for address in company.addresses if address != value]
        for branch in (
            company.branches if value and stated and all(one.address != value for one in company.branches) else ()
        ):
            branch.address = value if branch.address == stated else branch.address
    if field in ("company_address", "addresses"):
        company.branches = [branch for branch in company.branches if branch.address not in struck]
    elif field in ("phones", "emails"):
        for branch in company.branches:
            setattr(branch, field, [contact for contact in getattr(branch, field) if contact not in struck])
