"""People's names. One may be a sole trader's legal name; the others show which contacts are an employee's."""

import re
from collections.abc import Iterator

from ..candidates import Candidate, in_text
from ..reading.document import Document
from ..text import LOWER, UPPER, fold, squeeze
from ..vocabulary import entries, folded_set, vocabulary

FIRST_NAMES = folded_set(vocabulary("people")["first_names"])
TITLES = folded_set(vocabulary("people")["titles"])
# Words that stand next to a name in the same capitals.
_NOT_SURNAMES = (
    folded_set(vocabulary("addresses")["trailers"])
    | folded_set(vocabulary("addresses")["leads"])
    | folded_set(vocabulary("names")["words"]["leads"])
    | TITLES
    | {"pan", "pani", "slecna"}
)
_WORD = rf"[{UPPER}][{LOWER}{UPPER}]{{1,24}}+"
_RUN = re.compile(rf"{_WORD}(?:[ \x1f-]{_WORD}){{1,5}}")
_TITLE_BEFORE = re.compile(rf"\b(?:{'|'.join(entries(vocabulary('people')['titles']))})\.\s?$", re.I)
# Streets and companies are named after people.
_NOT_A_PERSON = re.compile(r" [0-9]{1,4}(?:/|,|\n| [0-9]{3} ?[0-9]{2} )|,? (?:s\. ?r\. ?o|spol\.|a\. ?s\.)")


def _name_in(run: list[str], titled: bool) -> tuple[int, int] | None:
    """Which words of a run of capitalised ones are a person's name."""
    for index, word in enumerate(run[:-1]):
        if (word in FIRST_NAMES or (titled and index == 0)) and run[index + 1] not in _NOT_SURNAMES:
            third = run[index + 2] if index + 2 < len(run) else ""
            double = (
                (run[index + 1] in FIRST_NAMES or run[index + 1] in ("van", "thi")) and third not in _NOT_SURNAMES
            ) or (
                (word.endswith(("a", "e")) and third.endswith("ova"))
                or (run[index + 1].endswith("ova") and third.endswith(("ska", "cka")))
            )
            return index, index + (3 if third and double else 2)
    if len(run) == 2 and run[1] in FIRST_NAMES and run[0] not in _NOT_SURNAMES:
        return 0, 2
    return None


def _people_in(text: str, folded: str) -> Iterator[tuple[int, int, list[str]]]:
    for match in _RUN.finditer(text):
        start, end = match.span()
        run = folded[start:end].replace("-", " ").split(" ")
        titled = "." in text[max(0, start - 2) : start] and bool(_TITLE_BEFORE.search(text, max(0, start - 10), start))
        if (not titled and FIRST_NAMES.isdisjoint(run)) or not (span := _name_in(run, titled)):
            continue
        start += sum(len(word) + 1 for word in run[: span[0]])
        end = start + len(" ".join(run[span[0] : span[1]]))
        if text[start - 1 : start].isalpha() or _NOT_A_PERSON.match(folded, end):
            continue
        traits = ["titled"] if titled else [] if run[span[0]] in FIRST_NAMES else ["surname_first"]
        yield start, end, ["person", *traits]


def name_in(text: str) -> str | None:
    return next((squeeze(text[start:end]) for start, end, _ in _people_in(text, fold(text))), None)


def find(document: Document) -> Iterator[Candidate]:
    for start, end, traits in _people_in(document.text, document.folded):
        yield in_text(document, "company_name", squeeze(document.text[start:end]), start, end, *traits)
    if name := name_in(document.title):
        yield Candidate("company_name", name, document.title, document, -1, -1, "regex", ("person", "title"), -1)


def surname(name: str) -> str:
    parts = fold(name).replace("-", " ").split()
    return parts[0] if parts[-1] in FIRST_NAMES and parts[0] not in FIRST_NAMES else parts[-1]
