"""Finds the numbers by which the state knows a company: its IČO, its DIČ and the ID of its data box.

The IČO is the company's registration number, and the DIČ its tax number. A trait is a tag that scoring takes as a
feature. `folded` is a text in lower case without diacritics.
"""

import re
from collections.abc import Iterator

from stdnum.cz import dic

from ...text import digits, shape
from ..reading.document import Document
from .candidate import Candidate, in_text, keywords_in

_GAP = r"[\s:.=/|,()-]{0,6}"
_LABEL = r"i(?<![a-z]i)(?:\.? ?c(?:\.? ?o)?|dentifikacni(?:ho|m)? cisl(?:o|a|em)|d no|n(?=:)|dent\w* (?:number|no|c))"
_ENGLISH_LABEL = r"reg(?:istration|\.)? (?:no|number)|company (?:id(?: no| number)?|no|number)"
# The last alternative is a genitive, as in "IČ farnosti".
_WORD_AFTER_LABEL = "ico?|a dic|dic|je|cz|(?!tel|mob|cisl|uc[et]|izo|ico)[a-z]{3,14}[aeiouy]"
_ICO = re.compile(
    rf"(?:{_LABEL}|{_ENGLISH_LABEL})(?![a-z])(?:{_GAP}(?:{_WORD_AFTER_LABEL})(?![a-z])){{0,2}}{_GAP}"
    r"(?P<number>[0-9](?: ?[0-9]){7}|[0-9]{2,3} ?[0-9]{3,4}(?! [0-9]))(?![0-9])"
)
_LONG_NUMBER = re.compile(r"0(?: ?0){4,}+")  # in the text's shape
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


def find(document: Document) -> Iterator[Candidate]:
    """Yields each IČO, DIČ and data box ID on the page."""
    folded = document.folded
    numbers = [number.span() for number in _LONG_NUMBER.finditer(shape(document.text))]
    for match in _matches_ending_in(_ICO, folded, numbers):
        number = digits(match["number"])
        if len(number) == 8 or has_check_digit(number.zfill(8)):
            number = number.zfill(8)
            yield in_text(document, "company_in", number, *match.span("number"), *ico_traits(number))
    for match in _LABEL_ALONE.finditer(folded) if numbers else ():
        # Labels and values in lists side by side, or a table's column.
        for apart in _NUMBER_ALONE.finditer(folded, match.end(), match.end() + 250):
            if has_check_digit(number := digits(apart[1])):
                yield in_text(document, "company_in", number, *apart.span(1), "label_apart")
                break
    for match in _matches_ending_in(_DIC, folded, numbers):
        number = digits(match["number"])
        if 8 <= len(number) <= 10 and not is_slovak_dic(number):
            yield in_text(document, "vat_id", f"CZ{number}", *match.span(), *dic_traits(number))
    for label in _DATA_BOX_LABEL.finditer(folded) if keywords_in(document.text, "data_box") else ():
        if box := _DATA_BOX.match(folded, label.end()):
            printed = document.text[box.start(1) : box.end(1)]
            # Without a digit it may be an ordinary word, unless it is set off as a value.
            if printed.isascii() and (not printed.isalpha() or re.search(r"[:\n\t]", box[0])) and not printed.istitle():
                yield in_text(document, "data_box", box[1], *box.span(1))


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
    """Tells whether a DIČ holds a person's birth number: it is longer than an IČO, and not a VAT group's CZ699."""
    return len(vat_id) > 10 and not vat_id.startswith("CZ699")


def is_slovak_dic(number: str) -> bool:
    """Tells whether the digits are a Slovak DIČ. A Czech one of ten digits is a birth number from 1954 on."""
    return len(number) == 10 and number[0] in "1234"


def _matches_ending_in(
    pattern: re.Pattern[str], folded: str, numbers: list[tuple[int, int]]
) -> Iterator[re.Match[str]]:
    """Yields the pattern's matches that end within a long number, which is much faster than searching the page.

    `numbers` holds the start and end of each long run of digits in the text.
    """
    done = 0
    for start, end in numbers:
        if start >= done and (match := pattern.search(folded, max(done, start - 60), end + 6)) and match.end() <= end:
            done = match.end()
            yield match
