"""Finds Czech telephone numbers.

A folded text is in lower case without diacritics, with the same positions as the original.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from urllib.parse import unquote

from phonenumbers import PhoneMetadata, PhoneNumberDesc

from ...text import digits, fold, shape
from ..reading.document import CELL, Document, Element, Line
from .candidate import Candidate, first_mentions, in_link, in_text, links_starting_with

_DIGIT_RUN = re.compile(r"0[0 ()./-]{8,}+")  # in the text's shape
_NUMBER = re.compile(
    r"(?<![0-9])(?P<prefix>(?:\(?(?:\+ ?|00? ?)?\(?|\+\()420\)?[ /.-]{0,3}(?:\(0\) ?)?)?"
    r"(?:(?<![0-9] )0(?=[67][0-9]{2}[ /]))?"  # a mobile as dialled before 2002; other such numbers are Slovak
    r"(?P<national>[2-9](?: ?[0-9]){8}|[2-9][0-9]{2} ?[/-] ?[0-9]{2}[ -][0-9]{2}[ -][0-9]{2}|"
    r"\(?[2-9][0-9]{2}\)? ?[./-]? ?[0-9]{3} ?[.-]? ?[0-9]{3})(?![0-9])"
)
# Another country's code, the start of a longer number, or part of an address on the web.
_NO_PHONE_BEFORE = re.compile(
    r"(?=[+0-9=_#c])(?:\+ ?\(?[0-9]{1,3}\)?[ -]*(?:\(?0\)? ?)?|(?<![0-9] )(?<![0-9])00 ?[0-9]{2,3} ?"
    r"|[=_#]|(?<![0-9]{2})[0-9][,.]|(?<![.a-z])cz ?)\Z"
)
_NO_PHONE_AFTER = re.compile(
    r" ?/ ?[0-9]{4}(?![0-9]| [0-9])| ?(?:kc|czk|eur|,-|km|m2|kg|ks)\b|,-|_|[a-z]{1,3}[0-9]|\.(?:jpg|png|pdf|html)"
)
_FOREIGN_CODE = re.compile(r"\+(?!420|[2-9][0-9]{2} ?[0-9]{3} ?[0-9]{3}(?! ?[0-9]))")
_LETTER_AND_SEPARATOR = re.compile("[a-z][/-]")
_MORE_DIGITS = re.compile(r" [0-9]{3,4}(?![0-9:.,]| ?[0-9])")
_LAST_DIGITS = re.compile(
    r"(?:, ?-?| ?[/-] ?| (?:nebo|a) | \(-?)(?:\.\.\.)?((?:[0-9]{3} )?[0-9]{1,3})"
    r"(?=$|[\n\t;)]|[,/.](?![0-9]{4}| ?[0-9]{1,2}[.:])| (?:[(|/]|nebo|e-?mail|fax|mob|tel))"
)
_OTHER_COLUMN_HEADING = re.compile(
    r"fax|\b(?:katalog|kat\. ?c|kod|ean|sku|isbn|artikl|obj(?:\.|ednaci)|vyrobni c|seriov|"
    r"cislo (?:dil|zboz|prod|pol|uct)|ucet|ico?\b|izo\b|cena\b)"
)
_PHONE_COLUMN_HEADING = re.compile(r"\btel(?!efax)|mobil|phone")
_PLACEHOLDER = re.compile(r"123456|(\d)\1{8}|000000$|987654|111222|^.{3}(?:111111|222333|999999)")


def find(document: Document) -> Iterator[Candidate]:
    """Yields the numbers in the page's text, and then those that only a tel link gives."""
    links = links_starting_with(document, "tel:", "call")
    dialled = {digits(link.href)[-9:] for link in links}
    known = set()
    headings: dict[Element | None, list[str]] = {}
    printed = numbers_in(document.folded, document.passage.shape)
    for number, start, end, has_code in first_mentions(document, printed):
        known.add(number[4:])
        heading = _column_heading(document, start, headings)
        if heading and _OTHER_COLUMN_HEADING.search(heading) and not _PHONE_COLUMN_HEADING.search(heading):
            continue
        traits = traits_of(number)
        if number[4:] in dialled:
            traits.append("has_tel_link")
        elif not has_code:
            traits.append("unspaced_digits" if end - start == 9 else "no_calling_code")
        yield in_text(document, "phones", number, start, end, *traits)
        for further, first, last in islice(_shortened_numbers(document.folded, number, end), 4):
            yield in_text(document, "phones", further, first, last, *traits_of(further), "last_digits_only")
    for link in links:
        # If the link's text is a number, only that one counts, because the href is often out of date.
        if len(digits(link.text)) < 9 and (target := normalise_phone(unquote(link.href))) and target[4:] not in known:
            known.add(target[4:])
            yield in_link(document, "phones", target, link, *traits_of(target))


def normalise_phone(text: str) -> str | None:
    """Returns the first Czech number in the text, in E.164."""
    return next((number for number, *_ in numbers_in(fold(text))), None)


def numbers_in(folded: str, shaped: str = "") -> Iterator[tuple[str, int, int, bool]]:
    """Yields each Czech number in E.164, with its start, its end and whether the country code is printed.

    `shaped` is the result of `shape(folded)`, a copy with 0 for each digit. It is computed if the caller has none.
    """
    for run in _DIGIT_RUN.finditer(shaped or shape(folded)):
        if run[0].count("0") < 9 or _FOREIGN_CODE.match(folded, max(0, run.start() - 1)):
            continue
        end = max(0, run.start() - 3)
        while end + 9 <= run.end() and (match := _NUMBER.search(folded, end, run.end())):
            start, first, end = match.start(), end <= run.start(), match.end()
            national = digits(match["national"])
            if not match["prefix"] and (
                _NO_PHONE_BEFORE.search(folded[max(0, start - 12) : start])
                or (first and _is_tail_of_longer_number(folded, run.start(), start))
                or _MORE_DIGITS.match(folded, end)
            ):
                break
            if not _NO_PHONE_AFTER.match(folded, end) and _numbering_plan().fullmatch(national):
                yield f"+420{national}", start, end, bool(match["prefix"])


def traits_of(number: str) -> list[str]:
    """Returns tags for scoring: "mobile", "landline" or "service_number", and "placeholder" for a made-up number."""
    kind = "mobile" if number[4] in "67" else "landline" if number[4] < "6" else "service_number"
    return [kind, "placeholder"] if _PLACEHOLDER.search(number[4:]) else [kind]


@cache
def _numbering_plan() -> re.Pattern[str]:
    """Returns a pattern that matches the valid Czech numbers, far faster than `phonenumbers.is_valid_number`."""
    plan = PhoneMetadata.metadata_for_region("CZ")
    # Each kind of number, such as mobile or toll-free, has an example. The general description has none.
    kinds = [kind for kind in vars(plan).values() if isinstance(kind, PhoneNumberDesc) and kind.example_number]
    return re.compile("|".join(str(kind.national_number_pattern) for kind in kinds))


def _shortened_numbers(folded: str, number: str, end: int) -> Iterator[tuple[str, int, int]]:
    """Yields each further number of which only the last digits are printed: 548 217 361, 362 or 548 217 361-2.

    `number` is the full number, which ends at `end`. Each result is in E.164, with the start and end of its digits.
    """
    while (match := _LAST_DIGITS.match(folded, end)) and not _NUMBER.match(folded, match.start(1)):
        ending, end = digits(match[1]), match.end(1)
        step = int(ending) - int(number[-len(ending) :])
        if len(ending) < 3 and (not 0 < step < 10 or not re.match(r"/|[ ,(]*-", match[0])):
            return
        number = number[: -len(ending)] + ending
        yield number, *match.span(1)


def _is_tail_of_longer_number(folded: str, run_start: int, start: int) -> bool:
    """Tells whether the digits at `start` only end something longer, such as an IBAN, a date or a file name.

    `run_start` is the start of the whole run of digits and separators that holds them.
    """
    before = folded[run_start:start]
    if not before:
        is_after_a_word = _LETTER_AND_SEPARATOR.match(folded, max(0, start - 2), start)
        return bool(is_after_a_word) and "/" in folded[max(0, start - 60) : start].rpartition(" ")[2]
    return not re.fullmatch(r"(?:[0-9]{8}|[0-9]{1,2}|[0-9/]+ [/-]) |[0-9/]+\) ", before)


def _column_heading(document: Document, position: int, headings: dict[Element | None, list[str]]) -> str:
    """Returns the folded heading of the table column at a position, or "". `headings` caches each table's first row."""
    index = document.line_at(position)
    line = document.lines[index]
    if CELL not in line.text:
        return ""
    if not headings:
        for row in document.lines:
            if CELL in row.text and (table := _table_of(row)) not in headings:
                headings[table] = [] if re.search(r"\d{3}", row.text) else fold(row.text).split(CELL)
    first_row = headings[_table_of(line)]
    column = document.text.count(CELL, document.starts[index], position)
    return first_row[column] if column < len(first_row) and len(first_row[column]) < 30 else ""


def _table_of(line: Line) -> Element | None:
    """Returns the innermost table element that holds the line, or None."""
    return next(line.block.iterancestors("table"), None)
