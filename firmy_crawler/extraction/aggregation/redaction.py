"""Takes whatever looks like a phone number or an e-mail address out of a text, in any spelling or country.

`kept` is the set of contacts and numbers that may stay, as `public_values` returns it. An IČO is a Czech registration
number, and a DIČ a tax number.
"""

import re
from collections.abc import Iterable, Iterator

from ...items import Site
from ...record import Branch, Company
from ...text import DASHES, digits, words
from ..reading.document import Document
from ..reading.page import read_page

GAP = "…"
_NATIONAL_DIGITS = 9
_MAX_PART_LENGTH = 100  # of an e-mail address, on either side of its @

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
    """Returns the record's e-mails, the last nine digits of its phones, and the digits of its IČO, DIČ and accounts."""
    places: list[Company | Branch] = [company, *company.branches]
    numbers = [company.company_in, company.vat_id, *company.bank_accounts]
    return {
        *(phone[-_NATIONAL_DIGITS:] for place in places for phone in place.phones),
        *(email for place in places for email in place.emails),
        *(digits(number) for number in numbers if number),
    }


def without_contacts(text: str, kept: set[str], also: Iterable[tuple[int, int]] = ()) -> str:
    """Returns the text with an ellipsis for each phone number or e-mail address that is not in `kept`.

    `also` lists further (start, end) ranges of the text to replace.
    """
    pieces, position = [], 0
    for start, end in sorted([*_private_numbers(text, kept), *_private_emails(text, kept), *also]):
        if start >= position:
            pieces += [text[position:start], GAP]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def public_text(site: Site) -> list[str]:
    """Returns each page's text as it may be stored and searched.

    It lacks the lines that an earlier page had, and any phone, e-mail or person's name that the record does not hold.
    """
    company = site.company or Company(site.id)
    kept, own_name = public_values(company), set(words(f"{company.company_name or ''} {company.trade_name or ''}"))
    # The rules also know contacts that have no usual shape, such as the shortened second number of a pair.
    private: dict[Document, list[tuple[int, int]]] = {}
    for found in site.candidates:
        is_other_contact = found.field in ("phones", "emails") and found.value.removeprefix("+420") not in kept
        is_other_person = "person" in found.traits and not own_name.issuperset(words(found.value))
        if found.start < found.end and (is_other_contact or is_other_person):
            private.setdefault(found.document, []).append((found.start, found.end))
    seen: set[str] = set()
    texts = []
    for document in map(read_page, site.pages):
        lines = without_contacts(document.text.replace("\x1f", " "), kept, private.get(document, ())).split("\n")
        texts.append("\n".join([line for line in lines if line not in seen]))
        seen.update(lines)
    return texts


def _private_numbers(text: str, kept: set[str]) -> Iterator[tuple[int, int]]:
    """Yields the span of each number that is long enough to be a phone and is not among the `kept`."""
    for match in _NUMBER.finditer(text):
        number = digits(match[0])
        if number not in kept and number.removeprefix("00").removeprefix("420") not in kept:
            yield match.span()


def _private_emails(text: str, kept: set[str]) -> Iterator[tuple[int, int]]:
    """Yields the span of each e-mail address, however it is disguised, that is not among the `kept`."""
    for sign in _AT_SIGN.finditer(text):
        # A mailbox has few words, and searching a short text from each of them stays cheap.
        mailbox = _MAILBOX.search(text, max(0, sign.start() - _MAX_PART_LENGTH), sign.start())
        domain = _DOMAIN.match(text, sign.end(), sign.end() + _MAX_PART_LENGTH)
        start, end = mailbox.start() if mailbox else sign.start(), domain.end() if domain else sign.end()
        if text[start:end].lower() not in kept:
            yield start, end
