"""Finds Czech account numbers and IBANs."""

import re
from collections.abc import Iterator
from itertools import chain

from stdnum import iban
from stdnum.cz import bankaccount

from ..reading.document import Document
from .candidate import Candidate, in_text

_BANK_CODE = re.compile(r"/ ?[0-9]{4}(?![0-9/])")
_NUMBER_BEFORE = re.compile(r"(?<![0-9/.])(?:[0-9]{1,6} ?- ?)?[0-9](?: ?[0-9]){4,9} ?\Z")
_LABEL_BEFORE = re.compile(r"(?:uctu|ucet|c\. ?u|bankovni spojeni)\W*\Z")
_LABELLED_CODE = re.compile(r"kod banky[^0-9\n]{0,15}\n?([0-9]{4})(?![0-9/])")
_CODE_IN_BRACKETS = re.compile(r"\((?!19|202)([0-9]{3}0)\)")
_LABELLED_NUMBER = re.compile(
    r"(?<!pred)(?:cislo uctu|ucet|c\. ?u\.?|c\. uctu)[^0-9\n]{0,15}\n?((?:[0-9]{1,6}-)?[0-9]{5,10})(?![0-9]| ?/)"
)
_LABELLED_PREFIX = re.compile(r"predcisli[^0-9\n]{0,15}\n?([0-9]{1,6})\b")
_IBAN = re.compile(r"cz ?[0-9]{2}(?: ?[0-9]){20}(?![0-9])")


def find(document: Document) -> Iterator[Candidate]:
    """Yields the page's accounts. One with a bad check digit counts only if a label says that it is an account."""
    folded = document.folded
    for code in _BANK_CODE.finditer(folded):
        if number := _NUMBER_BEFORE.search(folded, max(0, code.start() - 28), code.start()):
            account = (number[0] + code[0]).replace(" ", "")
            if bankaccount.is_valid(account):
                yield in_text(document, "bank_accounts", account, number.start(), code.end())
            elif _LABEL_BEFORE.search(folded, max(0, number.start() - 25), number.start()):
                yield in_text(document, "bank_accounts", account, number.start(), code.end(), "bad_check_digit")
    yield from _accounts_in_parts(document)
    for match in _IBAN.finditer(folded):
        if iban.is_valid(match[0], check_country=False):
            yield in_text(document, "bank_accounts", iban.compact(match[0]), *match.span())


def _accounts_in_parts(document: Document) -> Iterator[Candidate]:
    """Yields each account that is printed in separate parts, as in "Číslo účtu: …, kód banky: …", joined into one."""
    folded = document.folded
    for code in chain(_LABELLED_CODE.finditer(folded), _CODE_IN_BRACKETS.finditer(folded)):
        left, right = max(0, code.start() - 120), code.end() + 80
        numbers = _LABELLED_NUMBER.finditer(folded, left, right)
        if number := min(numbers, key=lambda found: abs(found.end() - code.start()), default=None):
            prefix = _LABELLED_PREFIX.search(folded, left, right)
            account = f"{prefix[1]}-" if prefix and int(prefix[1]) else ""
            account += f"{number[1]}/{code[1]}"
            traits = [] if bankaccount.is_valid(account) else ["bad_check_digit"]
            yield in_text(document, "bank_accounts", account, *number.span(1), *traits)
