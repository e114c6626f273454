"""Takes whatever looks like a phone number or an e-mail address out of a text, in any spelling or country."""

import re
from collections.abc import Iterable, Iterator

from ...record import Branch, Company
from ...text import DASHES, digits

GAP = "…"
_NATIONAL_DIGITS = 9
_LONGEST_PART = 100  # of an e-mail address, on either side of its @

_NUMBER = re.compile(rf"\d(?:[ ./()·•_\xa0{re.escape(DASHES)}]{{0,3}}\d){{6,}}")  # seven digits or more
_DOT = r"(?:\.| \. | ?[\[({<] ?(?:dot|te[cč]ka|\.) ?[\])}>] ?|[ _-](?:dot|te[cč]ka)[ _-])"
_PART = rf"[\w+-]+(?:{_DOT}[\w+-]+)*"
# Each branch starts with a literal, so that the search skips over ordinary text in C.
_AT_SIGN = re.compile(
    r"@|＠|\[ ?(?i:at?) ?\]|\( ?(?i:at?) ?\)(?=[\w-]+\.| [\w-]+(?:\.\w| ?[\[(]| dot| te[cč]ka))|\{ ?(?i:at?) ?\}|<at>"
    r"|zavin[aá][cč]|Zavin[aá][cč]|ZAVIN[AÁ][CČ]"
    rf"|at(?<=[ _-]at)(?=[ _-][\w-]+{_DOT}[a-z]{{2}})|AT(?<=[ _-]AT)(?=[ _-])"
)
_AROUND_THE_SIGN = r"[ \t\[\](){}<>*\"„“'_-]{0,3}"
_MAILBOX = re.compile(rf"(?<![\w+-]){_PART}{_AROUND_THE_SIGN}$", re.IGNORECASE)
_DOMAIN = re.compile(rf"{_AROUND_THE_SIGN}{_PART}", re.IGNORECASE)


def public_values(company: Company) -> set[str]:
    """The record's own contacts and numbers, in the form that `without_contacts` keeps."""
    places: list[Company | Branch] = [company, *company.branches]
    numbers = [company.company_in, company.vat_id, *company.bank_accounts]
    return {
        *(phone[-_NATIONAL_DIGITS:] for place in places for phone in place.phones),
        *(email for place in places for email in place.emails),
        *(digits(number) for number in numbers if number),
    }


def without_contacts(text: str, kept: set[str], also: Iterable[tuple[int, int]] = ()) -> str:
    """`also` gives further spans to take out."""
    pieces, position = [], 0
    for start, end in sorted([*_numbers(text, kept), *_mailboxes(text, kept), *also]):
        if start >= position:
            pieces += [text[position:start], GAP]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _numbers(text: str, kept: set[str]) -> Iterator[tuple[int, int]]:
    for match in _NUMBER.finditer(text):
        number = digits(match[0])
        if number not in kept and number.removeprefix("00").removeprefix("420") not in kept:
            yield match.span()


def _mailboxes(text: str, kept: set[str]) -> Iterator[tuple[int, int]]:
    for sign in _AT_SIGN.finditer(text):
        # A mailbox has few words, and searching a short text from each of them stays cheap.
        mailbox = _MAILBOX.search(text, max(0, sign.start() - _LONGEST_PART), sign.start())
        domain = _DOMAIN.match(text, sign.end(), sign.end() + _LONGEST_PART)
        start, end = mailbox.start() if mailbox else sign.start(), domain.end() if domain else sign.end()
        if text[start:end].lower() not in kept:
            yield start, end
