"""Czech account numbers and IBANs."""

import re
from collections.abc import Iterator

from stdnum import iban
from stdnum.cz import bankaccount

from ..reading.document import Document
from .candidate import Candidate, in_text

_BANK_CODE = re.compile(r"/ ?[0-9]{4}(?![0-9/])")
_NUMBER = re.compile(r"(?<![0-9/.])(?:[0-9]{1,6} ?- ?)?[0-9](?: ?[0-9]){4,9} ?\Z")
_LABEL = re.compile(r"(?:uctu|ucet|c\. ?u|bankovni spojeni)\W*\Z")
_IBAN = re.compile(r"cz ?[0-9]{2}(?: ?[0-9]){20}(?![0-9])")


def find(document: Document) -> Iterator[Candidate]:
    folded = document.folded
    for code in _BANK_CODE.finditer(folded):
        if number := _NUMBER.search(folded, max(0, code.start() - 28), code.start()):
            account = (number[0] + code[0]).replace(" ", "")
            if bankaccount.is_valid(account):
                yield in_text(document, "bank_accounts", account, number.start(), code.end())
            elif _LABEL.search(folded, max(0, number.start() - 25), number.start()):
                yield in_text(document, "bank_accounts", account, number.start(), code.end(), "bad_check_digit")
    for match in _IBAN.finditer(folded):
        if iban.is_valid(match[0], check_country=False):
            yield in_text(document, "bank_accounts", iban.compact(match[0]), *match.span())
