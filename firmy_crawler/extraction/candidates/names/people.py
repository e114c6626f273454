"""People's names. One may be a sole trader's legal name; the others show which contacts are an employee's."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise

from ....text import UPPER, fold, shape
from ....vocabulary import entries, folded_set
from ...lexicon import lexicon
from ...reading.document import Document
from ..candidate import Candidate, in_text
from .declension import declined_first_names, person_in_nominative

FIRST_NAMES = folded_set(lexicon("people")["first_names"])
TITLES = folded_set(lexicon("people")["titles"])
# Words that stand next to a name in the same capitals.
_NOT_SURNAMES = (
    folded_set(lexicon("addresses")["trailers"])
    | folded_set(lexicon("addresses")["leads"])
    | folded_set(lexicon("names")["words"]["leads"])
    | TITLES
    | {"pan", "pani", "slecna"}
)
_TRADES = folded_set(lexicon("people")["trades"])
_WORD = rf"[{UPPER}]['’]?+[^\W\d_]{{1,24}}+(?:-[{UPPER}][^\W\d_]{{1,24}}+)?+"
_RUN = re.compile(
    r"A'?+[Aa]{1,24}+(?:-A[Aa]{1,24}+)?+(?: A'?+[Aa]{1,24}+(?:-A[Aa]{1,24}+)?+){1,5}"
)  # in the text's shape
_TITLE_BEFORE = re.compile(rf"\b(?:{'|'.join(entries(lexicon('people')['titles']))})\.\s?$", re.I)
_PERSON_LABELS = tuple(folded_set(lexicon("people")["labels"]))
_OF_A_TRADER = re.compile(r"provozov|podnikatel|smlouv|\bpan[aie]|\bic|sidl")
_LIKE_A_NAME = re.compile(r"\w+ (?:\w+(?:ová|enko|[cs]huk|[ijy]uk|skyi|ova)|(?:Van|Thi|Văn|Thị|Duc|Minh|Ngoc) \w+)")
_TRADE = re.compile(r"\w+(?:[íáé]|[aáíe]rna|ka|ce|um|io|on) ")  # Kadeřnictví Nováková
_ICO_NEAR = re.compile(r"\bico?\b")
_FIELD_END = re.compile(r"$|[\n\t,]| IČ")
_CZECH_WORD = re.compile(
    r"[áéíóúůýěščřž]|\b(?:studio|salon|hotel|restaurace|penzion|bar|shop|auto|pizz|caf|servi|design|group|team)", re.I
)
_SURNAMES = [
    re.compile(rf"{lead} ({_WORD})(?![\w.-]|[ \x1f][{UPPER}]| \d+[,/])")
    for lead in (
        r"\.(?:(?<=[UDVh]Dr\.)|(?<=Ing\.|Mgr\.|\Wpí\.)|(?<=p\.)(?<![\w.]p\.)(?<![\d.] p\.))",
        r"pan(?<!\wpan)í?",
    )
]
# Streets and companies are named after people.
_HOUSE_NUMBER = re.compile(r" (?!20[12][0-9](?:\n|, [a-z]+ pr))[0-9]{1,4}(?:/|,|\n| [0-9]{3} ?[0-9]{2} )")
_NOT_A_PERSON = re.compile(rf"{_HOUSE_NUMBER.pattern}|,? (?:s\. ?r\. ?o|spol\.|a\. ?s\.)| boleslav\b(?<=a boleslav)")
_INTRODUCTIONS = ("jmenuji se", "jmeno je")


def _goes_on(first: str, second: str, third: str) -> bool:
    """Whether a name has a middle name or a second surname."""
    if third in _NOT_SURNAMES:
        return False
    is_woman = first.endswith(("a", "e")) or second.endswith("ova")
    return second in FIRST_NAMES or second in ("van", "thi") or (is_woman and third.endswith(("ova", "ska", "cka")))


def _name_in(run: list[str], titled: bool) -> tuple[int, int] | None:
    """Which words of a run of capitalised ones are a person's name."""
    for index, (first, second) in enumerate(pairwise(run)):
        if (first in FIRST_NAMES or (titled and index == 0)) and second not in _NOT_SURNAMES:
            if index + 2 == len(run) or not _goes_on(first, second, run[index + 2]):
                return index, index + 2
            return index, index + (4 if second == "thi" and index + 4 == len(run) else 3)
    is_brand = run[-2] in _TRADES or run[-2].endswith(("stvi", "ctvi", "ctvo")) or run[-2:] == ["mlada", "boleslav"]
    if len(run) <= 4 and run[-1] in FIRST_NAMES and run[-2] not in _NOT_SURNAMES and not is_brand:
        return len(run) - 2, len(run)
    return None


def _people_in(text: str, folded: str) -> Iterator[tuple[str, int, int, list[str]]]:
    """Each name in the nominative, with the given name first, its span and its traits."""
    declined = declined_first_names()
    for match in _RUN.finditer(shape(text)):
        start, end = match.span()
        run = folded[start:end].split(" ")
        if len(run) == 3 and _ends_in_trade_or_street(run, text, folded, end):
            end -= len(run.pop()) + 1
        titled = "." in text[max(0, start - 2) : start] and bool(_TITLE_BEFORE.search(text, max(0, start - 10), start))
        traits = ["person", "titled"] if titled else ["person"]
        is_declined = run[0] in declined and text[start - 1 : start] == " " and run[1] not in _NOT_SURNAMES
        if titled or not FIRST_NAMES.isdisjoint(run):
            span = _name_in(run, titled)
        elif is_declined and _OF_A_TRADER.search(folded, max(0, start - 20), end + 16):
            span = 0, 2
        elif len(run) <= 3 and _is_a_name(text, folded, start, end):
            span = 0, len(run)
            traits.append("unlisted_name")
        else:
            continue
        if not span:
            continue
        start += sum(len(word) + 1 for word in run[: span[0]])
        end = start + len(" ".join(run[span[0] : span[1]]))
        if text[start - 1 : start].isalpha() or _NOT_A_PERSON.match(folded, end):
            continue
        name = text[start:end].split()
        if is_declined and not span[0] and (basic := person_in_nominative(name, run[0] in FIRST_NAMES)):
            name = [basic]
            traits.append("declined")
        elif is_declined and not titled and FIRST_NAMES.isdisjoint(run):
            continue
        elif len(name) == 2 and run[span[0]] not in FIRST_NAMES and _is_reversed(*name):
            name.reverse()
            traits.append("surname_first")
        if name[-1].endswith("ovi"):  # a whole family
            traits.append("surname_only")
        yield " ".join(name), start, end, traits


def _ends_in_trade_or_street(run: list[str], text: str, folded: str, end: int) -> bool:
    """As in "Jiskra Jan Truhlářství" and "Jana Jiskrová Husova 12", but not in the street "Náměstí Jana Husa 12"."""
    if run[-1].endswith(("stvi", "ctvi")):
        return run[0] in FIRST_NAMES or not run[0].endswith("i")
    return text.endswith(("ova", "á", "ní"), 0, end) and bool(_HOUSE_NUMBER.match(folded, end))


def _is_reversed(first: str, second: str) -> bool:
    return fold(second) in FIRST_NAMES or (first.endswith("ová") and second.endswith(("a", "e")))


def _is_a_name(text: str, folded: str, start: int, end: int) -> bool:
    """Whether words with no known first name are a woman's name or a foreign one, after a label or before an IČO."""
    if folded.endswith(_INTRODUCTIONS, 0, start - 1):
        return True
    if not _FIELD_END.match(text, end):
        return False
    name = text[start:end]
    is_after_a_brand = folded[start - 3 : start] == " - " and folded.startswith((", ic", " ic"), end)
    if is_after_a_brand or (
        start and folded.endswith(_PERSON_LABELS, 0, start - 1 - (text[start - 2 : start - 1] == ":"))
    ):
        return name.endswith("ová") or (name.istitle() and not _CZECH_WORD.search(name))
    is_like_a_name = _LIKE_A_NAME.fullmatch(name) and not _TRADE.match(name)
    return bool(is_like_a_name and _ICO_NEAR.search(folded, end, end + 70))


@lru_cache(maxsize=256)
def name_in(text: str) -> str | None:
    return next((name for name, *_ in _people_in(text, fold(text))), None)


def _broken_over_two_lines(document: Document) -> Iterator[Candidate]:
    """A personal site often sets its owner's name as a heading of two lines, near the top of the page."""
    for index, (first, second) in enumerate(pairwise(document.lines[:40])):
        is_pair = first.is_heading and first.block is second.block and " " not in first.text + second.text
        if is_pair and (name := name_in(f"{first.text} {second.text}")):
            start, end = document.starts[index], document.starts[index + 2] - 1
            yield in_text(document, "company_name", name, start, end, "person")


def find(document: Document) -> Iterator[Candidate]:
    for name, start, end, traits in _people_in(document.text, document.folded):
        yield in_text(document, "company_name", name, start, end, *traits)
    for match in chain.from_iterable(pattern.finditer(document.text) for pattern in _SURNAMES):
        if fold(match[1]) not in _NOT_SURNAMES:
            yield in_text(document, "company_name", match[1], *match.span(1), "person", "surname_only")
    yield from _broken_over_two_lines(document)
    if titled := name_in(document.title[:300]):
        yield Candidate("company_name", titled, document.title, document, -1, -1, "regex", ("person", "title"), -1)


def surname(name: str) -> str:
    return fold(name).replace("-", " ").split()[-1]
