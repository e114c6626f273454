"""Parses the values that the user types, works out what their decisions amount to, and applies them to a record.

A decision corrects or confirms one field, and stands until it is withdrawn. It may also dismiss doubts, which are
reasons to check the field. `stated` is the value that the site itself gives.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy
from functools import partial
from typing import Any

from phonenumbers import SUPPORTED_REGIONS
from stdnum import iban
from stdnum.cz import bankaccount

from ..errors import FirmyError
from ..extraction.candidates.addresses.postal import parse_address
from ..extraction.candidates.emails import normalise_email
from ..extraction.candidates.identifiers import dic_traits, ico_traits
from ..extraction.candidates.phones import numbers_in
from ..extraction.candidates.social import NETWORKS, profile
from ..languages import code_for, words_in
from ..messages import Message, joined
from ..record import ANSWER_PREFIX, Company, Evidence, set_value, value_of
from ..sources.lists.companies import ico_in
from ..sources.saved.hours import hours_in, hours_text
from ..store.decisions import Decision, Identity
from ..store.runs import Run
from ..text import compact, digits, fold, squeeze
from .comparison import place_of
from .doubts import BY_USER

LONGEST_VALUE = 5000  # characters of all that is typed for a field
LONGEST_TEXT = 500  # of one value in it
OUTDATED = 0.5  # the confidence of a correction whose field the site has changed since

# People who type `CR` mean ČR, and not Costa Rica.
_NAMES_OF_CZECHIA = {"cr", "cze", "cesko", "ceskarepublika", "czechia", "czechrepublic"}
# The patterns that separate the values of each list. An address has commas of its own.
_SEPARATORS = {"addresses": r"[;\n]", "bank_accounts": r"[;,\n]", "phones": r"[;,\n]", "emails": r"[;,\s]"}


def is_allowed(column: str, allowed: Collection[str]) -> bool:
    """Returns whether the user may edit a column: it is among the `allowed`, or holds the answers to a question."""
    return column in allowed or column.startswith(ANSWER_PREFIX)


def parse_value(field: str, text: str, current: Any = None) -> Any:
    """Parses the text that the user typed for a field, and returns the field's new value.

    Raises FirmyError if the text is not valid for the field. An empty text gives the field's empty value. A value that
    is in `current`, the field's present value, is accepted without a check.
    """
    if len(text) > LONGEST_VALUE:
        raise FirmyError(Message("value.too_long", field=field, limit=LONGEST_VALUE))
    if field.startswith(ANSWER_PREFIX) and code_for("answers", text or "unknown") == "unknown":
        return None
    read, expected = _READERS.get(field) or (
        (_read_yes_or_no, Message("value.yes_or_no")) if current is True else (_read_answer, _TEXT[1])
    )
    held = current if isinstance(current, list) else [current]
    if field in _SEPARATORS:
        pieces = re.split(_SEPARATORS[field], text)
    else:
        pieces = [text.strip().replace("\n", "; " if field == "opening_hours" else " ")]
    values = []
    for piece in filter(None, map(_tidy, pieces)):
        values.append(piece if piece in held else read(piece))
        if values[-1] is None:
            raise FirmyError(Message("value.refused", text=piece[:100], expected=expected))
    if field in _SEPARATORS:
        return list(dict.fromkeys(values))
    return next(iter(values), {} if field == "opening_hours" else None)


def log_of(identities: Iterable[Identity]) -> list[Decision]:
    """Returns all the decisions of these identities (companies as they are known across runs), oldest first."""
    return sorted((decision for identity in identities for decision in identity.decisions), key=lambda one: one.id)


def outcomes(log: Iterable[Decision]) -> dict[str, Decision]:
    """Returns, by field, the decision in force, which is the latest decision in `log` that has not been withdrawn.

    Each returned decision also carries the dismissed doubts of the field's earlier standing decisions. If its value is
    a list, the items that withdrawn decisions added or removed are reverted.
    """
    by_field = defaultdict(list)
    for decision in log:
        by_field[decision.field].append(decision)
    found = {}
    for field, decisions in by_field.items():
        if standing := [one for one in decisions if not one.withdrawn_at]:
            dismissed = [key for one in standing for key in one.dismissed]
            found[field] = standing[-1]._replace(value=_value_after_undos(standing[-1], decisions), dismissed=dismissed)
    return found


def apply_corrections(company: Company, corrections: Mapping[str, Decision], run: Run) -> None:
    """Overwrites the fields of a record from `run` with the values that the user has decided on.

    If the site has changed a field since the correction, the value gets a low confidence, so that it is checked
    again. An emptied field keeps its evidence, so that no directory or register fills it later.
    """
    for field, correction in corrections.items():
        is_asked = field.startswith(ANSWER_PREFIX) and field.removeprefix(ANSWER_PREFIX) in company.answers
        if field not in CORRECTABLE and not is_asked:
            continue  # the decision only dismisses a doubt, or answers a question that this run did not ask
        stated, evidence = value_of(company, field), company.evidence.get(field, [])
        values = as_list(correction.value) or [None]
        if run.crawl >= correction.since_run and _site_has_changed(company, stated, correction):
            new_entry = next((entry for entry in evidence if _facts(entry.value) - _facts(correction.stated)), None)
            page, sentence = (new_entry.page, new_entry.sentence) if new_entry else (company.url or "", "")
            printed = hours_text(stated) if isinstance(stated, dict) else "; ".join(map(str, as_list(stated)))
            company.evidence[field] = [Evidence(value, page, printed, BY_USER, OUTDATED, sentence) for value in values]
        else:
            company.evidence[field] = [_user_evidence(value, evidence) for value in values]
        set_value(company, field, copy(correction.value))
        _update_related_fields(company, field, stated)


def as_list(value: Any) -> list[Any]:
    """Returns a field's value as a list: empty for no value, and of one item for a single value."""
    return value if isinstance(value, list) else [value] if value or value is False else []


def _facts(value: Any) -> set[str]:
    """Returns a field's value as a set of texts, for a comparison that ignores order, case and punctuation."""
    parts = [f"{day} {spans}" for day, spans in value.items()] if isinstance(value, dict) else as_list(value)
    return {compact(str(part)) for part in parts}


def _value_after_undos(last: Decision, decisions: list[Decision]) -> Any:
    """Returns the value of the `last` decision about a list field, with the changes of withdrawn decisions reverted.

    `decisions` are all the decisions about the field. For example, if one decision removed a phone and the last added
    another, then withdrawing the first brings the removed phone back.
    """
    value = last.value
    if not isinstance(value, list) or not any(item in value for item in last.seen or ()):
        return value
    for undone in reversed(decisions):
        if undone.id < last.id and undone.withdrawn_at and undone.withdrawn_at > last.made_at:
            seen = undone.seen or []
            added = [item for item in undone.value if item not in seen]
            if all(item in value for item in added):  # otherwise a later decision has overwritten that change
                value = [item for item in value if item not in added]
                for place, item in enumerate(seen):
                    if item not in undone.value and item not in value:
                        value.insert(place, item)
    return value


def _site_has_changed(company: Company, stated: Any, correction: Decision) -> bool:
    """Returns whether the site now states something else than it did when the user corrected the field.

    A value counts as gone only if the whole site was read. A site that now agrees with the user has not changed.
    """
    now, then = _facts(stated), _facts(correction.stated)
    return now != _facts(correction.value) and (now != then if company.status == "ok" else bool(now - then))


def _user_evidence(value: Any, evidence: list[Evidence]) -> Evidence:
    """Returns evidence that the user chose this value. It cites a page if the site's `evidence` has the same value."""
    same = next((entry for entry in evidence if entry.value == value), None)
    return Evidence(value, same.page if same else "", same.text if same else "", BY_USER, 1.0)


def _with_country(detail: str | None, country: str | None) -> str | None:
    """Returns a record's `status_detail` with its note "foreign organisation" reworded for the corrected `country`.

    For Czechia the note is reworded and not dropped, since it explains why the record lacks Czech details.
    """
    note = Message("record.not_foreign") if country in (None, "CZ") else Message("record.foreign", country=country)
    parts = detail.values.get("parts", [detail]) if isinstance(detail, Message) else [detail]
    return joined(note if isinstance(part, Message) and part.code == "record.foreign" else part for part in parts)


def _update_related_fields(company: Company, field: str, stated: Any) -> None:
    """Updates the fields that depend on a `field` which was just corrected. `stated` is its value before that.

    They are the seat's street, postcode and city, the other addresses, the branches, and the note on a foreign country.
    """
    value = value_of(company, field)
    removed = [old for old in as_list(stated) if old not in as_list(value)]
    if field == "country" and stated not in (None, "CZ", value):
        company.status_detail = _with_country(company.status_detail, value)
    if field == "company_address":
        seat = place_of(value or "")
        company.street, company.postcode, company.city = seat.street, seat.postcode, seat.city
        if "addresses" not in company.evidence or company.evidence["addresses"][0].method != BY_USER:
            company.addresses = [address for address in company.addresses if address != value]
        if value and stated and all(branch.address != value for branch in company.branches):
            for branch in company.branches:
                branch.address = value if branch.address == stated else branch.address
    if field in ("company_address", "addresses"):
        company.branches = [branch for branch in company.branches if branch.address not in removed]
    elif field in ("phones", "emails"):
        for branch in company.branches:
            setattr(branch, field, [contact for contact in getattr(branch, field) if contact not in removed])


def _tidy(text: str) -> str:
    """Returns the text in composed Unicode, with single spaces and no unprintable characters."""
    return "".join(filter(str.isprintable, squeeze(unicodedata.normalize("NFC", text))))


def _read_text(text: str) -> str | None:
    """Returns the typed text, or None if it is too long for a record."""
    return text if len(text) <= LONGEST_TEXT else None


def _read_ico(text: str) -> str | None:
    """Returns a typed IČO as eight digits, or None if it is not a valid IČO."""
    number = ico_in(text)
    return number if number and len(digits(text)) >= 4 and not ico_traits(number) else None


def _read_vat_id(text: str) -> str | None:
    """Returns a typed Czech VAT id with the prefix CZ, or None if it is not valid."""
    found = re.fullmatch(r"(?:CZ)?([0-9]{8,10})", re.sub(r"[ -]", "", text.upper()))
    return f"CZ{found[1]}" if found and not dic_traits(found[1]) else None


def _read_data_box(text: str) -> str | None:
    """Returns a typed id of a data box in lower case, or None if it is not valid."""
    return text.lower() if re.fullmatch(r"[a-km-np-z2-9]{7}", text.lower()) else None


def _read_account(text: str) -> str | None:
    """Returns a typed Czech bank account or IBAN without spaces, or None if it is not valid."""
    account = text.replace(" ", "").upper()
    return account if bankaccount.is_valid(account) or iban.is_valid(account, check_country=False) else None


def _read_address(text: str) -> str | None:
    """Returns a typed address in the record's form, or None if it has neither a town nor a postcode."""
    address = parse_address(text) or parse_address(text.title())
    return str(address) if address and (address.city or address.postcode) else None


def _read_phone(text: str) -> str | None:
    """Returns a typed phone number in E.164 form, or None unless the text's digits are exactly one number."""
    numbers = [number for number, *_ in numbers_in(fold(text))]
    is_whole = len(numbers) == 1 and digits(text).removeprefix("00") in (numbers[0][1:], numbers[0][4:])
    return numbers[0] if is_whole else None


def _read_email(text: str) -> str | None:
    """Returns a typed e-mail address in lower case, or None unless it is valid exactly as typed."""
    typed = text.lower().removeprefix("mailto:").strip("<>")
    return typed if normalise_email(typed) == typed else None


def _read_profile(network: str, text: str) -> str | None:
    """Returns the normalised URL of a profile on this social network, or None for any other text."""
    found = profile(text)
    return found[1] if found and found[0] == network else None


def _read_country(text: str) -> str | None:
    """Returns a typed country as its two-letter code, or None if it is neither such a code nor a name of Czechia."""
    code = "CZ" if compact(text) in _NAMES_OF_CZECHIA else text.upper()
    return code if code in SUPPORTED_REGIONS else None


def _read_yes_or_no(text: str) -> bool | None:
    """Returns True or False for a typed yes or no, in either language or as a spreadsheet writes it, or else None."""
    spreadsheets = {"1": "true", "pravda": "true", "0": "false", "nepravda": "false"}
    code = code_for("is_shop", text) or spreadsheets.get(text.lower())
    return code == "true" if code else None


def _read_answer(text: str) -> bool | str | None:
    """Parses the user's answer to one of their own questions as True or False for yes or no, and otherwise as text.

    A number such as `1` stays a text, since it may be a count. Returns None for a text that is too long.
    """
    answer = None if text.isdecimal() else _read_yes_or_no(text)
    return _read_text(text) if answer is None else answer


_ADDRESS = _read_address, Message("value.address")
_TEXT = _read_text, Message("value.text", limit=LONGEST_TEXT)
# For each field, the reader of one value and the description of a valid one, for the error message.
_READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "company_name": _TEXT,
    "trade_name": _TEXT,
    "company_in": (_read_ico, Message("value.ico")),
    "vat_id": (_read_vat_id, Message("value.vat_id")),
    "data_box": (_read_data_box, Message("value.data_box")),
    "bank_accounts": (_read_account, Message("value.account")),
    "company_address": _ADDRESS,
    "addresses": _ADDRESS,
    "opening_hours": (lambda text: hours_in(text) or None, Message("value.hours")),
    "phones": (_read_phone, Message("value.phone")),
    "emails": (_read_email, Message("value.email")),
    **{network: (partial(_read_profile, network), Message("value.profile", network=network)) for network in NETWORKS},
    "industry": (partial(code_for, "industry"), Message("value.one_of", codes=words_in("en")["values"]["industry"])),
    "org_type": (partial(code_for, "org_type"), Message("value.one_of", codes=words_in("en")["values"]["org_type"])),
    "country": (_read_country, "a country in two letters, such as CZ or SK"),
    "description": _TEXT,
    "cms": (lambda text: _read_text(text.lower()), _TEXT[1]),
    "is_shop": (_read_yes_or_no, Message("value.yes_or_no")),
}

CORRECTABLE = tuple(_READERS)
