"""Finds the numbers that identify a company: its IČO, its DIČ, the ID of its data box, and its bank accounts.

The IČO is the company's registration number, the DIČ is its tax number, and a data box is its official electronic
mailbox. A trait is a tag that scoring takes as a feature. `folded` is a text in lower case without diacritics.
`numbers` are the spans of its long runs of digits.
"""

import re
from collections.abc import Iterator
from itertools import chain

from stdnum import iban
from stdnum.cz import bankaccount, dic

from ...text import digits
from ..reading.document import Document
from ..reading.passage import Span
from .candidate import Candidate, in_text

_GAP = r"[\s:.=/|,()-]{0,6}"
_LABEL = r"i(?<![a-z]i)(?:\.? ?c(?:\.? ?o)?|dentifikacni(?:ho|m)? cisl(?:o|a|em)|d no|n(?=:)|dent\w* (?:number|no|c))"
_ENGLISH_LABEL = r"reg(?:istration|\.)? (?:no|number)|company (?:id(?: no| number)?|no|number)"
# The last alternative is a genitive, as in "IČ farnosti".
_WORD_AFTER_LABEL = "ico?|a dic|dic|je|cz|(?!tel|mob|cisl|uc[et]|izo|ico)[a-z]{3,14}[aeiouy]"
_ICO_DIGITS = re.compile(r"(?P<number>[0-9](?: ?[0-9]){7}|[0-9]{2,3} ?[0-9]{3,4}(?! [0-9]))(?![0-9])")
_ICO = re.compile(
    rf"(?:{_LABEL}|{_ENGLISH_LABEL})(?![a-z])(?:{_GAP}(?:{_WORD_AFTER_LABEL})(?![a-z])){{0,2}}{_GAP}"
    + _ICO_DIGITS.pattern
)
_LONG_NUMBER = re.compile(r"0(?=[0 ]{4})(?: ?0){4,}+")  # in the text's shape
_LABEL_ALONE = re.compile(r"ic(?<![^\n\t]ic)o?:?[\n\t](?![0-9])")
_NUMBER_ALONE = re.compile(r"[\n\t]([0-9]{3} ?[0-9]{2} ?[0-9]{3})(?=$|[\n\t])")
_DIC = re.compile(
    r"(?:cz(?<![a-z.]cz) ?-? ?|dic(?<![a-z]dic)[\s:.]{1,4})"
    r"(?P<number>[0-9]{8,10}|[0-9]{2,3}(?: [0-9]{2,3}){2,3})(?![0-9]| [0-9]{4})"
)
_DATA_BOX_LABEL = re.compile(
    r"d(?:atov\w{1,3} schrank\w{1,2}|at\. ?schr\w*|ata ?box|atovka"
    r"|s(?<![a-z]ds)\b|s(?<=i[sd]ds)\b| schranky(?<=id schranky))"
)
_DATA_BOX = re.compile(
    r"(?:[\s:.()-]|\b(?:id|isds|ds|je|cislo|identifikator|spolecnosti|firmy|obce|skoly|mesta|uradu)\b){1,12}([a-km-np-z2-9]{7})(?![a-z0-9@])"
)
_BANK_CODE = re.compile(r" ?/ ?[0-9]{4}(?![0-9/])")
_ACCOUNT_BEFORE = re.compile(r"(?<![0-9/.])(?:[0-9]{1,6} ?- ?)?[0-9](?: ?[0-9]){4,9}\Z")
_ACCOUNT_LABEL_BEFORE = re.compile(r"(?:uctu|ucet|c\. ?u|bankovni spojeni)\W*\Z")
_LABELLED_CODE = re.compile(r"kod banky[^0-9\n]{0,15}\n?([0-9]{4})(?![0-9/])")
_CODE_IN_BRACKETS = re.compile(r"\((?!19|202)([0-9]{3}0)\)")
_LABELLED_ACCOUNT = re.compile(
    r"(?<!pred)(?:cislo uctu|ucet|c\. ?u\.?|c\. uctu)[^0-9\n]{0,15}\n?((?:[0-9]{1,6}-)?[0-9]{5,10})(?![0-9]| ?/)"
)
_LABELLED_PREFIX = re.compile(r"predcisli[^0-9\n]{0,15}\n?([0-9]{1,6})\b")
_IBAN = re.compile(r"cz ?[0-9]{2}(?: ?[0-9]){20}(?![0-9])")
_IBAN_DIGITS = 22


def find(document: Document) -> Iterator[Candidate]:
    """Yields each bank account, IČO, DIČ and data box ID on the page."""
    if numbers := list(map(re.Match.span, _LONG_NUMBER.finditer(document.passage.shape))):
        yield from _accounts(document, numbers)
        yield from _icos_and_dics(document, numbers)
    yield from _data_boxes(document)


def has_check_digit(number: str) -> bool:
    """Tells whether the number has eight digits and passes the check of an IČO."""
    return len(number) == 8 and dic.calc_check_digit_legal(number[:7]) == number[7]


def normalise_ico(text: str) -> str | None:
    """Returns an IČO as eight digits, with the leading zeros that spreadsheets drop. Its check digit is not tested."""
    number = digits(text)
    return number.zfill(8) if 0 < len(number) <= 8 and int(number) and not re.search(r"[A-Za-z]{4}", text) else None


def ico_traits(number: str) -> list[str]:
    """Returns ["placeholder"] for an IČO such as 12345678, ["bad_check_digit"] for an invalid one, and otherwise []."""
    # A few real companies fail the check digit, so it lowers the score rather than dropping the number.
    if number in ("12345678", "87654321") or len(set(number)) == 1:
        return ["placeholder"]
    return [] if has_check_digit(number) else ["bad_check_digit"]


def dic_traits(number: str) -> list[str]:
    """Returns ["placeholder"] or ["bad_check_digit"] if a DIČ's digits are made up or invalid, and otherwise []."""
    if number.startswith("12345678") or len(set(number)) == 1:
        return ["placeholder"]
    return [] if dic.is_valid(number) else ["bad_check_digit"]


def is_birth_number(vat_id: str) -> bool:
    """Tells whether a DIČ holds a birth number, which is a Czech personal ID and so shows a sole trader.

    It does if it has more digits than an IČO and does not begin with CZ699, as those of VAT groups do.
    """
    return len(vat_id) > 10 and not vat_id.startswith("CZ699")


def is_slovak_dic(number: str) -> bool:
    """Tells whether the digits are a Slovak DIČ: ten digits, of which the first is 1 to 4.

    A Czech DIČ of ten digits starts with a year of birth from 1954 on, so an adult's begins with another digit.
    """
    return len(number) == 10 and number[0] in "1234"


def _icos_and_dics(document: Document, numbers: list[Span]) -> Iterator[Candidate]:
    """Yields each IČO that has a label before it, and then each Czech DIČ."""
    folded = document.folded
    possible_icos = [span for span in numbers if _ICO_DIGITS.match(folded, span[0])]
    for match in _matches_ending_in(_ICO, folded, possible_icos, reach=60):
        number = digits(match["number"])
        if len(number) == 8 or has_check_digit(number.zfill(8)):
            number = number.zfill(8)
            yield in_text(document, "company_in", number, *match.span("number"), *ico_traits(number))
    for label in filter(None, [_LABEL_ALONE.match(folded, start) for start, _ in document.passage.keywords("ico")]):
        # The number may stand some lines after its label, as in a table's column or in two lists side by side.
        for apart in _NUMBER_ALONE.finditer(folded, label.end(), label.end() + 250):
            if has_check_digit(number := digits(apart[1])):
                yield in_text(document, "company_in", number, *apart.span(1), "far_from_label")
                break
    for match in _matches_ending_in(_DIC, folded, [span for span in numbers if span[1] - span[0] >= 8], reach=7):
        number = digits(match["number"])
        if 8 <= len(number) <= 10 and not is_slovak_dic(number):
            yield in_text(document, "vat_id", f"CZ{number}", *match.span(), *dic_traits(number))


def _data_boxes(document: Document) -> Iterator[Candidate]:
    """Yields each ID of a data box that has a label before it."""
    for label in _DATA_BOX_LABEL.finditer(document.folded) if document.passage.keywords("data_box") else ():
        if box := _DATA_BOX.match(document.folded, label.end()):
            printed = document.text[box.start(1) : box.end(1)]
            # Without a digit it may be an ordinary word, unless it is set off as a value.
            if printed.isascii() and (not printed.isalpha() or re.search(r"[:\n\t]", box[0])) and not printed.istitle():
                yield in_text(document, "data_box", box[1], *box.span(1))


def _accounts(document: Document, numbers: list[Span]) -> Iterator[Candidate]:
    """Yields the page's Czech bank account numbers and IBANs.

    A number with a wrong check digit is yielded only if a label says that it is an account.
    """
    folded = document.folded
    for code in filter(None, [_BANK_CODE.match(folded, end) for _, end in numbers]):
        if number := _ACCOUNT_BEFORE.search(folded, max(0, code.start() - 28), code.start()):
            account, start = (number[0] + code[0]).replace(" ", ""), number.start()
            traits = _account_traits(account)
            if not traits or _ACCOUNT_LABEL_BEFORE.search(folded, max(0, start - 25), start):
                yield in_text(document, "bank_accounts", account, start, code.end(), *traits)
    yield from _accounts_in_parts(document)
    possible_ibans = [span for span in numbers if span[1] - span[0] >= _IBAN_DIGITS]
    for match in _matches_ending_in(_IBAN, folded, possible_ibans, reach=3):
        if iban.is_valid(match[0], check_country=False):
            yield in_text(document, "bank_accounts", iban.compact(match[0]), *match.span())


def _accounts_in_parts(document: Document) -> Iterator[Candidate]:
    """Yields each account that is printed in separate parts, as in "Číslo účtu: …, kód banky: …", joined into one."""
    folded = document.folded
    labelled = (_LABELLED_CODE.match(folded, start) for start, _ in document.passage.keywords("bank_code"))
    for code in chain(filter(None, labelled), _CODE_IN_BRACKETS.finditer(folded)):
        left, right = max(0, code.start() - 120), code.end() + 80
        numbers = _LABELLED_ACCOUNT.finditer(folded, left, right)
        if number := min(numbers, key=lambda found: abs(found.end() - code.start()), default=None):
            prefix = _LABELLED_PREFIX.search(folded, left, right)
            account = f"{prefix[1]}-" if prefix and int(prefix[1]) else ""
            account += f"{number[1]}/{code[1]}"
            yield in_text(document, "bank_accounts", account, *number.span(1), *_account_traits(account))


def _account_traits(account: str) -> list[str]:
    """Returns ["bad_check_digit"] for an invalid Czech account number, and otherwise []."""
    return [] if bankaccount.is_valid(account) else ["bad_check_digit"]


def _matches_ending_in(
    pattern: re.Pattern[str], folded: str, numbers: list[Span], reach: int
) -> Iterator[re.Match[str]]:
    """Yields the pattern's matches that end within one of the numbers, which is much faster than searching the page.

    A match may start up to `reach` characters before its number.
    """
    done = 0
    for start, end in numbers:
        if (match := pattern.search(folded, max(done, start - reach), end + 6)) and match.end() <= end:
            done = match.end()
            yield match
