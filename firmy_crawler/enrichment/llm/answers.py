"""Checks a language model's answer, and accepts only values that the site's text states and our parsers can read.

The digest is the excerpt of a site that the language model was sent, and its choices are the values in it that our
parsers found. A `name` is that of a field of the record. `Quoted` is an accepted value with its span in the digest.
"""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import json_repair

from ...extraction.aggregation.redaction import without_contacts
from ...extraction.candidates.addresses.postal import parse_address, same_address
from ...extraction.candidates.emails import normalise_email
from ...extraction.candidates.hours.tokens import DAY_END, tokens_of
from ...extraction.candidates.hours.weekly import DAYS, parse_hours
from ...extraction.candidates.identifiers import has_check_digit, normalise_ico
from ...extraction.candidates.names.legal import institution_name, legal_name
from ...extraction.candidates.names.people import name_in
from ...extraction.candidates.phones import normalise_phone
from ...extraction.candidates.social import NETWORKS, profile
from ...stemming import stem
from ...text import compact, digits, fold, squeeze, words
from .digest import CONTACTS, HIDDEN, Digest

LIST_FIELDS = ("addresses", *CONTACTS)
MAX_ANSWER_CHARACTERS = 20_000
_MAX_VALUE_CHARACTERS = 300
_MAX_QUOTE_CHARACTERS = 1000
_MIN_QUOTE_LETTERS = 4
_STREET_TO_TOWN = 120  # the most characters between a street and its town


class Quoted(NamedTuple):
    """A value, and the part of the digest that states it."""

    value: Any
    start: int
    end: int


@dataclass(slots=True)
class Reading:
    """The parts of a model's answer that passed the checks."""

    # A field has an empty list if the model says that the site lacks it, and no entry if the model gave no valid view.
    fields: dict[str, list[Quoted]] = field(default_factory=dict)
    answers: dict[str, Quoted] = field(default_factory=dict)  # to the user's questions
    rejected: int = 0  # how many fields hold a value that the digest does not state, or our parsers do not accept

    def to_json(self, digest: Digest) -> dict[str, Any]:
        """Returns the reading as JSON for the cache. Phones and e-mails are hashed, since they may be an employee's."""
        fields = {
            name: [[_salted_hash(value, digest) if name in CONTACTS else value, *span] for value, *span in values]
            for name, values in self.fields.items()
        }
        answers = {name: list(answer) for name, answer in self.answers.items()}
        return {"fields": fields, "answers": answers, "rejected": self.rejected}

    @classmethod
    def from_json(cls, stored: dict[str, Any], digest: Digest) -> "Reading":
        """Rebuilds a reading from the result of `to_json`, and looks up each hashed phone or e-mail in the digest."""
        fields = {name: [Quoted(*value) for value in values] for name, values in stored["fields"].items()}
        contacts = {_salted_hash(choice.value, digest): choice.value for choice in digest.choices}
        for name in fields.keys() & CONTACTS:
            fields[name] = [one._replace(value=contacts[one.value]) for one in fields[name] if one.value in contacts]
        answers = {name: Quoted(*answer) for name, answer in stored["answers"].items()}
        return cls(fields, answers, stored["rejected"])


def read_answer(text: str, digest: Digest) -> Reading | None:
    """Parses and checks a model's reply. Returns None if it holds no JSON object in the form that was asked for."""
    text = text.rpartition("</think>")[2]  # some servers leave a model's reasoning before its answer
    try:
        given = json_repair.loads(text[text.find("{") : text.rfind("}") + 1][:MAX_ANSWER_CHARACTERS])
    except (ValueError, RecursionError):
        return None
    if not isinstance(given, dict) or given.keys().isdisjoint([*FIELDS, "answers"]):
        return None
    reading = Reading()
    for name in (name for name in FIELDS if name in given):
        stated = _as_list(name, given[name])
        checked = [_check_value(name, value, digest) for value in stated]
        # One rejected value rejects the whole field, since the remaining values would be an incomplete list.
        if None in checked:
            reading.rejected += 1
        else:
            reading.fields[name] = list({str(one.value): one for one in checked if one}.values())
    if (others := reading.fields.get("addresses")) and (seat := reading.fields.get("company_address")):
        others[:] = [place for place in others if not same_address(place.value, seat[0].value)]
    if isinstance(answers := given.get("answers"), dict):
        checked_answers = {name: _check_question_answer(answers.get(name), digest) for name in digest.questions}
        reading.answers = {name: answer for name, answer in checked_answers.items() if answer}
    return reading


def _salted_hash(value: Any, digest: Digest) -> str:
    """Returns a hash of a phone or e-mail, salted with the digest's text.

    The digest is stored nowhere, so trying every phone number does not reveal the value.
    """
    return hashlib.sha256(f"{value}\n{digest.text}".encode()).hexdigest()[:16]


def _as_list(name: str, given: Any) -> list[Any]:
    """Returns the values that the model gave for a field, without empty ones and the mark for a hidden contact."""
    if name == "opening_hours" and isinstance(given, dict) and not given.get("week", given):
        return []
    values = given if name in LIST_FIELDS and isinstance(given, list) else [given]
    return [value for value in values if value and value != HIDDEN]


def _check_value(name: str, value: Any, digest: Digest) -> Quoted | None:
    """Returns one value of a field with its place in the digest, or None if the digest does not state it."""
    if name == "opening_hours":
        return _check_hours(value, digest) if isinstance(value, dict) else None
    if not isinstance(value, str | int) or len(text := squeeze(str(value))) > _MAX_VALUE_CHARACTERS:
        return None
    return _CHECKS[name](text, digest)


def _find_choice(name: str, value: Any, digest: Digest, form: Callable[[Any], Any] = str) -> Quoted | None:
    """Returns the digest's choice for a field that equals a value, or None. Both are normalised with `form` first."""
    for choice in digest.choices if value else ():
        if choice.field == name and form(choice.value) == form(value):
            return Quoted(choice.value, choice.start, choice.end)
    return None


def _find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """Returns the start and end of the quote in the text, ignoring case, diacritics and punctuation, or None."""
    parts = words(quote)
    pattern = rf"(?<![a-z0-9]){'[^a-z0-9]*'.join(parts)}(?![a-z0-9])"
    match = re.search(pattern, fold(text)) if parts else None
    return match.span() if match else None


def _check_name(text: str, digest: Digest) -> Quoted | None:
    """Returns the model's company name if our parsers found it too, or if it is well formed and in the digest.

    Otherwise it returns None.
    """
    if known := _find_choice("company_name", text, digest, compact):
        return known
    name = legal_name(text) or institution_name(text) or name_in(text)
    if not name or not (span := _find_quote(name, digest.text)):
        return None
    return Quoted(squeeze(digest.text[slice(*span)]) + "." * name.endswith("."), *span)


def _check_ico(text: str, digest: Digest) -> Quoted | None:
    """Returns the model's IČO if our parsers found it too, or if it is valid and in the digest, and otherwise None."""
    number = normalise_ico(text)
    if known := _find_choice("company_in", number, digest):
        return known
    span = _find_quote(" ".join(number), digest.text) if number and has_check_digit(number) else None
    return Quoted(number, *span) if span else None


def _check_address(text: str, digest: Digest) -> Quoted | None:
    """Returns the model's address if the digest has all its words near its street, and otherwise None."""
    if known := _find_choice("addresses", text, digest, compact):
        return known
    if not (address := parse_address(text)):
        return None
    if not address.street and "," in text:  # our parser needs a label to take a street with no number
        address = replace(address, street=text.partition(",")[0])
    # The site may print the address several times, once with the postcode and once with the district.
    printings = [one for one in digest.choices if one.field == "addresses" and same_address(one.value, str(address))]
    quoted = _find_quote(address.street or str(address), digest.text)
    if not (spans := [*filter(None, [quoted]), *((one.start, one.end) for one in printings)]):
        return None
    near = [digest.text[max(0, start - _STREET_TO_TOWN) : end + _STREET_TO_TOWN] for start, end in spans]
    stated = _address_words(" ".join([*near, *(one.value for one in printings)]))
    return Quoted(str(address), *spans[0]) if _address_words(str(address)) <= stated else None


def _address_words(text: str) -> set[str]:
    """Returns the stems of a text's words, with each postcode as one word."""
    return set(map(stem, words(re.sub(r"\b(\d{3}) (?=\d\d\b)", r"\1", text))))


def _check_hours(given: dict[str, Any], digest: Digest) -> Quoted | None:
    """Returns the model's opening hours if the digest supports them, and otherwise None.

    The digest does if our parsers found the same hours, or if all their days and times occur in the text that the model
    quotes. So the model may pair days with times where our parser could not, but it cannot invent either.
    """
    listed, quote = given.get("week", given), given.get("quote")
    if not isinstance(listed, dict):
        return None
    week: dict[str, str] = {}
    for day in (day for day in DAYS if listed.get(day)):
        if not (spans := parse_hours(f"{day} {str(listed[day])[:_MAX_VALUE_CHARACTERS]}").get(day)):
            return None
        week[day] = spans
    if known := _find_choice("opening_hours", week, digest):
        return known
    if not week or not isinstance(quote, str) or len(quote) > _MAX_QUOTE_CHARACTERS:
        return None
    lines = [line for line in re.split(r"\n|\.\.\.|;", quote) if words(line)]
    places = [place for line in lines if (place := _find_quote(line, digest.text))]
    folded = fold(" ".join(lines))
    tokens = tokens_of(folded, 0, len(folded))
    days = {DAYS[number] for token in tokens if token.kind == "days" for number in token.numbers}
    times = {number for token in tokens if token.kind != "days" for number in token.numbers}
    if any(token.kind == "nonstop" for token in tokens):
        days, times = days or set(DAYS), times | {0, DAY_END}
    used = {60 * int(hour) + int(minute) for hour, minute in re.findall(r"(\d\d):(\d\d)", " ".join(week.values()))}
    if len(places) < len(lines) or not (week.keys() <= days and used <= times):
        return None
    return Quoted(week, *(_find_quote(quote, digest.text) or places[0]))


def _check_profile(text: str, digest: Digest, network: str) -> Quoted | None:
    """Returns the model's URL of a profile on this social network if our parsers found it too, and otherwise None."""
    found = profile(text)
    return _find_choice(network, found[1], digest, str.lower) if found else None


def _check_question_answer(given: Any, digest: Digest) -> Quoted | None:
    """Returns the model's answer to one of the user's own questions if the digest supports it, and otherwise None.

    `given` holds the answer and a quote, which must be in the digest. An answer other than yes or no must be part of
    that quote.
    """
    if not isinstance(given, dict) or not isinstance(quote := given.get("quote"), str):
        return None
    answer, span = given.get("answer"), _find_quote(quote[:_MAX_QUOTE_CHARACTERS], digest.text)
    if not span or len(compact(quote)) < _MIN_QUOTE_LETTERS or not isinstance(answer, str | int | float):
        return None
    if isinstance(answer, bool):
        return Quoted(answer, *span)
    quoted = digest.text[slice(*span)]
    if not (part := _find_quote(str(answer)[:_MAX_VALUE_CHARACTERS], quoted)):
        return None
    text = squeeze(quoted[slice(*part)])
    return Quoted(text, *span) if without_contacts(text, set()) == text and HIDDEN[1:-1] not in text else None


# The check for each field whose value is a text. It comes last because it names the functions above.
_CHECKS: dict[str, Callable[[str, Digest], Quoted | None]] = {
    "company_name": _check_name,
    "company_in": _check_ico,
    "vat_id": lambda text, digest: _find_choice("vat_id", text, digest, digits),
    "company_address": _check_address,
    "addresses": _check_address,
    "phones": lambda text, digest: _find_choice("phones", normalise_phone(text), digest),
    "emails": lambda text, digest: _find_choice("emails", normalise_email(text), digest),
    **{network: partial(_check_profile, network=network) for network in NETWORKS},
}
FIELDS = (*_CHECKS, "opening_hours")
