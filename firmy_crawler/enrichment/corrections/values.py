"""Brings a value that a person typed to the record's form, with the checks that extracted values pass."""

import re
import unicodedata
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from phonenumbers import SUPPORTED_REGIONS
from stdnum import iban
from stdnum.cz import bankaccount

from ...errors import FirmyError
from ...extraction.candidates.addresses.postal import parse_address
from ...extraction.candidates.emails import normalise_email
from ...extraction.candidates.identifiers import dic_traits, ico_traits
from ...extraction.candidates.phones import numbers_in
from ...extraction.candidates.social import NETWORKS, profile
from ...languages import code_for, words_in
from ...messages import Message
from ...record import ANSWER_PREFIX, Company
from ...sources.lists.companies import ico_in
from ...sources.saved.hours import hours_in
from ...text import compact, digits, fold, squeeze

LONGEST_VALUE = 5000
LONGEST_TEXT = 500

_BLANK = Company("")
# People who type `CR` mean ČR, and not Costa Rica.
_NAMES_OF_CZECHIA = {"cr", "cze", "cesko", "ceskarepublika", "czechia", "czechrepublic"}


def _text(text: str) -> str | None:
    return text if len(text) <= LONGEST_TEXT else None


def _ico(text: str) -> str | None:
    number = ico_in(text)
    return number if number and len(digits(text)) >= 4 and not ico_traits(number) else None


def _vat_id(text: str) -> str | None:
    found = re.fullmatch(r"(?:CZ)?([0-9]{8,10})", re.sub(r"[ -]", "", text.upper()))
    return f"CZ{found[1]}" if found and not dic_traits(found[1]) else None


def _data_box(text: str) -> str | None:
    return text.lower() if re.fullmatch(r"[a-km-np-z2-9]{7}", text.lower()) else None


def _account(text: str) -> str | None:
    account = text.replace(" ", "").upper()
    return account if bankaccount.is_valid(account) or iban.is_valid(account, check_country=False) else None


def _address(text: str) -> str | None:
    address = parse_address(text) or parse_address(text.title())
    return str(address) if address and (address.city or address.postcode) else None


def _phone(text: str) -> str | None:
    numbers = [number for number, *_ in numbers_in(fold(text))]
    is_whole = len(numbers) == 1 and digits(text).removeprefix("00") in (numbers[0][1:], numbers[0][4:])
    return numbers[0] if is_whole else None


def _email(text: str) -> str | None:
    """Not one that would be found only by changing or dropping some of what was typed."""
    typed = text.lower().removeprefix("mailto:").strip("<>")
    return typed if normalise_email(typed) == typed else None


def _profile(network: str, text: str) -> str | None:
    found = profile(text)
    return found[1] if found and found[0] == network else None


def _country(text: str) -> str | None:
    code = "CZ" if compact(text) in _NAMES_OF_CZECHIA else text.upper()
    return code if code in SUPPORTED_REGIONS else None


def _yes_or_no(text: str) -> bool | None:
    spreadsheets = {"1": "true", "pravda": "true", "0": "false", "nepravda": "false"}
    code = code_for("is_shop", text) or spreadsheets.get(text.lower())
    return code == "true" if code else None


def _answer(text: str) -> bool | str | None:
    """A digit stays a text, since a pattern may have captured it."""
    answer = None if text.isdecimal() else _yes_or_no(text)
    return _text(text) if answer is None else answer


def _coded(field: str) -> tuple[Callable[[str], Any], str]:
    return partial(code_for, field), Message("value.one_of", codes=words_in("en")["values"][field])


_ADDRESS = _address, Message("value.address")
_TEXT = _text, Message("value.text", limit=LONGEST_TEXT)
# What reads one value of each field, and what such a value is.
_READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "company_name": _TEXT,
    "trade_name": _TEXT,
    "company_in": (_ico, Message("value.ico")),
    "vat_id": (_vat_id, Message("value.vat_id")),
    "data_box": (_data_box, Message("value.data_box")),
    "bank_accounts": (_account, Message("value.account")),
    "company_address": _ADDRESS,
    "addresses": _ADDRESS,
    "opening_hours": (lambda text: hours_in(text) or None, Message("value.hours")),
    "phones": (_phone, Message("value.phone")),
    "emails": (_email, Message("value.email")),
    **{network: (partial(_profile, network), Message("value.profile", network=network)) for network in NETWORKS},
    "industry": _coded("industry"),
    "org_type": _coded("org_type"),
    "country": (_country, "a country in two letters, such as CZ or SK"),
    "description": _TEXT,
    "cms": (lambda text: _text(text.lower()), _TEXT[1]),
    "is_shop": (_yes_or_no, Message("value.yes_or_no")),
}
# What parts the values of a list. An address has commas of its own.
_SEPARATORS = {"addresses": r"[;\n]", "bank_accounts": r"[;,\n]", "phones": r"[;,\n]", "emails": r"[;,\s]"}

CORRECTABLE = tuple(_READERS)


def is_among(column: str, allowed: Collection[str]) -> bool:
    """Whatever may be done to the record's own fields may also be done to any answer to the user's questions."""
    return column in allowed or column.startswith(ANSWER_PREFIX)


def parse_value(field: str, text: str, current: Any = None) -> Any:
    """No text empties the field. What the record holds already, `current`, passes unchecked."""
    if len(text) > LONGEST_VALUE:
        raise FirmyError(Message("value.too_long", field=field, limit=LONGEST_VALUE))
    if field.startswith(ANSWER_PREFIX) and code_for("answers", text or "unknown") == "unknown":
        return None
    read, expected = _READERS.get(field) or (
        (_yes_or_no, Message("value.yes_or_no")) if current is True else (_answer, _TEXT[1])
    )
    held = current if isinstance(current, list) else [current]

    def one(piece: str) -> Any:
        value = piece if piece in held else read(piece)
        if value is None:
            raise FirmyError(Message("value.refused", text=piece[:100], expected=expected))
        return value

    if field in _SEPARATORS:
        return list(dict.fromkeys(map(one, filter(None, map(_tidy, re.split(_SEPARATORS[field], text))))))
    tidy = _tidy(text.strip().replace("\n", "; " if field == "opening_hours" else " "))
    return one(tidy) if tidy else {} if isinstance(getattr(_BLANK, field, None), dict) else None


def _tidy(text: str) -> str:
    return "".join(filter(str.isprintable, squeeze(unicodedata.normalize("NFC", text))))
