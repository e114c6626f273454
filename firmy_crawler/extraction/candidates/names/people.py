"""Finds people's names, which may be a sole trader's legal name, or show that a contact is an employee's.

A folded text is in lower case without diacritics, with the same positions as the original. A `run` is a list of
consecutive capitalised words, folded. A trait is a tag that scoring takes as a feature. A `Passage` holds a text, its
folded form and the positions of its keywords. An IČO is a Czech registration number.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

from ....text import UPPER, fold
from ....vocabulary import EXTRACTION, entries, folded_set, vocabulary
from ...reading.document import Document
from ...reading.passage import Passage
from ..candidate import Candidate, in_text, outside_text

_PEOPLE, _ADDRESSES = vocabulary("people", EXTRACTION), vocabulary("addresses", EXTRACTION)
FIRST_NAMES = folded_set(_PEOPLE["first_names"])
TITLES = folded_set(_PEOPLE["titles"])
# Words that stand next to a name in the same capitals.
_NOT_SURNAMES = (
    folded_set(_ADDRESSES["trailers"])
    | folded_set(_ADDRESSES["introducers"])
    | folded_set(vocabulary("names", EXTRACTION)["words"]["introducers"])
    | TITLES
    | {"pan", "pani", "slecna"}
)
_TRADES = folded_set(_PEOPLE["trades"])
_WORD = rf"[{UPPER}]['’]?+[^\W\d_]{{1,24}}+(?:-[{UPPER}][^\W\d_]{{1,24}}+)?+"
_REST_OF_WORD = "'?+[Aa]{1,24}+(?:-A[Aa]{1,24}+)?+"
# Two to six capitalised words in a row, in the text's shape. The lookahead rejects a single word quickly.
_CAPITALISED_RUN = re.compile(rf"A(?=[Aa'-]{{1,52}}+ A){_REST_OF_WORD}(?: A{_REST_OF_WORD}){{1,5}}")
_TITLE_BEFORE = re.compile(rf"\b(?:{'|'.join(entries(_PEOPLE['titles']))})\.\s?$", re.I)
_PERSON_LABELS = tuple(folded_set(_PEOPLE["labels"]))
_SOLE_TRADER_HINT = re.compile(r"provozov|podnikatel|smlouv|\bpan[aie]|\bic|sidl")
_LIKE_A_NAME = re.compile(r"\w+ (?:\w+(?:ová|enko|[cs]huk|[ijy]uk|skyi|ova)|(?:Van|Thi|Văn|Thị|Duc|Minh|Ngoc) \w+)")
_TRADE = re.compile(r"\w+(?:[íáé]|[aáíe]rna|ka|ce|um|io|on) ")  # Kadeřnictví Nováková
_ICO_NEAR = re.compile(r"ic(?<!\wic)o?\b")
_FIELD_END = re.compile(r"$|[\n\t,]| IČ")
_CZECH_WORD = re.compile(
    r"[áéíóúůýěščřž]|\b(?:studio|salon|hotel|restaurace|penzion|bar|shop|auto|pizz|caf|servi|design|group|team)", re.I
)
_LONE_SURNAME = rf" ({_WORD})(?![\w.-]|[ \x1f][{UPPER}]| \d+[,/])"
_SURNAME_AFTER_TITLE = re.compile(
    rf"\.(?<=[rgíp]\.)(?:(?<=[UDVh]Dr\.)|(?<=Ing\.|Mgr\.|\Wpí\.)|(?<=p\.)(?<![\w.]p\.)(?<![\d.] p\.)){_LONE_SURNAME}"
)
_SURNAME_AFTER_MR = re.compile(f"paní?{_LONE_SURNAME}")
# Streets and companies are named after people.
_HOUSE_NUMBER = re.compile(r" (?!20[12][0-9](?:\n|, [a-z]+ pr))[0-9]{1,4}(?:/|,|\n| [0-9]{3} ?[0-9]{2} )")
_NOT_A_PERSON = re.compile(rf"{_HOUSE_NUMBER.pattern}|,? (?:s\. ?r\. ?o|spol\.|a\. ?s\.)| boleslav\b(?<=a boleslav)")
_INTRODUCTIONS = ("jmenuji se", "jmeno je")
# A name with no listed first name follows one of these, or else stands before an IČO.
_BEFORE_AN_UNLISTED_NAME = (".", " -", ":", *_INTRODUCTIONS, *_PERSON_LABELS)
_LOST_E = re.compile(r"(?:(?<=[čšžnřl])k|(?<=[mvdl])c|(?<=[vr])l)$")  # Hrabáček, Němec and Havel lose their e
_DECLINED_SURNAME = re.compile(r"(?:[^v]a|[^o]va|ého|[^i]e)$")  # a man's, in the genitive
_TOP_LINES = 40
_ICO_REACH = 70  # characters after a name


def find(document: Document) -> Iterator[Candidate]:
    """Yields the people in the page's text and title, as candidates for a sole trader's legal name."""
    for name, start, end, traits in _people_in(document.passage):
        yield in_text(document, "company_name", name, start, end, *traits)
    after_mr = [_SURNAME_AFTER_MR.match(document.text, start) for start, _ in document.passage.keywords("mr")]
    for match in [*_SURNAME_AFTER_TITLE.finditer(document.text), *after_mr]:
        if match and fold(match[1]) not in _NOT_SURNAMES:
            yield in_text(document, "company_name", match[1], *match.span(1), "person", "surname_only")
    yield from _names_split_over_two_lines(document)
    if name_in_title := name_in(document.title[:300]):
        yield outside_text(document, "company_name", name_in_title, document.title, "person", "from_title")


@lru_cache(maxsize=256)
def name_in(text: str) -> str | None:
    """Returns the name of the first person in a short text, or None."""
    return next((name for name, *_ in _people_in(Passage(text))), None)


def surname(name: str) -> str:
    """Returns the last word of a name, folded."""
    return fold(name).replace("-", " ").split()[-1]


def _has_third_name(first: str, second: str, third: str) -> bool:
    """Tells whether a person's name goes on to the third of three folded words.

    It does if the second word is a middle name, or if the third is a woman's second surname.
    """
    if third in _NOT_SURNAMES:
        return False
    is_woman = first.endswith(("a", "e")) or second.endswith("ova")
    return second in FIRST_NAMES or second in ("van", "thi") or (is_woman and third.endswith(("ova", "ska", "cka")))


def _name_within_run(run: list[str], titled: bool) -> tuple[int, int] | None:
    """Returns the start and end index of the words in the run that are a person's name, or None.

    `titled` says that an academic title stands before the run.
    """
    for index, (first, second) in enumerate(pairwise(run)):
        if (first in FIRST_NAMES or (titled and index == 0)) and second not in _NOT_SURNAMES:
            if index + 2 == len(run) or not _has_third_name(first, second, run[index + 2]):
                return index, index + 2
            return index, index + (4 if second == "thi" and index + 4 == len(run) else 3)
    is_brand = run[-2] in _TRADES or run[-2].endswith(("stvi", "ctvi", "ctvo")) or run[-2:] == ["mlada", "boleslav"]
    if len(run) <= 4 and run[-1] in FIRST_NAMES and run[-2] not in _NOT_SURNAMES and not is_brand:
        return len(run) - 2, len(run)
    return None


def _people_in(passage: Passage) -> Iterator[tuple[str, int, int, list[str]]]:
    """Yields (name, start, end, traits) for each person. The name is in the nominative, with the first name first."""
    text, folded = passage.text, passage.folded
    declined = _declined_first_names()
    name_words = _name_words()
    for start, end in map(re.Match.span, _CAPITALISED_RUN.finditer(passage.shape)):
        run = folded[start:end].split(" ")
        is_introduced = folded.endswith(_BEFORE_AN_UNLISTED_NAME, 0, start - (folded[start - 1] != "."))
        if name_words.isdisjoint(run) and not is_introduced and not _ICO_NEAR.search(folded, start, end + _ICO_REACH):
            continue  # most runs are headings and products
        if len(run) > 2 and run[0] in _PERSON_LABELS and FIRST_NAMES.isdisjoint(run):  # "Provozuje Ravi Thapar"
            start += len(run.pop(0)) + 1
        if len(run) == 3 and _ends_in_trade_or_street(run, text, folded, end):
            end -= len(run.pop()) + 1
        titled = "." in text[max(0, start - 2) : start] and bool(_TITLE_BEFORE.search(text, max(0, start - 10), start))
        traits = ["person", "academic_title"] if titled else ["person"]
        is_declined = run[0] in declined and text[start - 1 : start] == " " and run[1] not in _NOT_SURNAMES
        # First decide which words of the run are the name, and then bring them to the nominative and the usual order.
        if titled or not FIRST_NAMES.isdisjoint(run):
            span = _name_within_run(run, titled)
        elif is_declined and _SOLE_TRADER_HINT.search(folded, max(0, start - 20), end + 16):
            span = 0, 2
        elif len(run) <= 3 and _is_unlisted_name(text, folded, start, end):
            span = 0, len(run)
            traits.append("unknown_first_name")
        else:
            continue
        if not span:
            continue
        start += sum(len(word) + 1 for word in run[: span[0]])
        end = start + len(" ".join(run[span[0] : span[1]]))
        if text[start - 1 : start].isalpha() or _NOT_A_PERSON.match(folded, end):
            continue
        name = text[start:end].split()
        if is_declined and not span[0] and (nominative := _in_nominative(name)):
            name = [nominative]
            traits.append("inflected")
        elif is_declined and not titled and FIRST_NAMES.isdisjoint(run):
            continue
        elif len(name) == 2 and run[span[0]] not in FIRST_NAMES and _is_surname_first(*name):
            name.reverse()
            traits.append("surname_first")
        if name[-1].endswith("ovi"):  # a family, as in "Novákovi"
            traits.append("surname_only")
        yield " ".join(name), start, end, traits


def _ends_in_trade_or_street(run: list[str], text: str, folded: str, end: int) -> bool:
    """Tells whether the last word of a run is a trade or a street, and so is no part of the name before it.

    Examples are "Jiskra Jan Truhlářství" (joinery) and "Jana Jiskrová Husova 12". `end` is where the run ends.
    """
    if run[-1].endswith(("stvi", "ctvi")):
        return run[0] in FIRST_NAMES or not run[0].endswith("i")
    return text.endswith(("ova", "á", "ní"), 0, end) and bool(_HOUSE_NUMBER.match(folded, end))


def _is_surname_first(first: str, second: str) -> bool:
    """Tells whether two words are a surname and then a first name."""
    return fold(second) in FIRST_NAMES or (first.endswith("ová") and second.endswith(("a", "e")))


def _is_unlisted_name(text: str, folded: str, start: int, end: int) -> bool:
    """Tells whether `text[start:end]`, which has no known first name, is a person's name all the same.

    The signs are a label before it, such as "Majitel" (owner), or a typical surname with an IČO after it.
    """
    if folded.endswith(_INTRODUCTIONS, 0, start - 1):
        return True
    if not _FIELD_END.match(text, end):
        return False
    name = text[start:end]
    is_after_a_brand = folded[start - 3 : start] == " - " and folded.startswith((", ic", " ic"), end)
    is_labelled = start and folded.endswith(_PERSON_LABELS, 0, start - 1 - (text[start - 2 : start - 1] == ":"))
    if is_after_a_brand or is_labelled:
        return name.endswith("ová") or (name.istitle() and not _CZECH_WORD.search(name))
    is_like_a_name = _LIKE_A_NAME.fullmatch(name) and not _TRADE.match(name)
    return bool(is_like_a_name and _ICO_NEAR.search(folded, end, end + _ICO_REACH))


def _names_split_over_two_lines(document: Document) -> Iterator[Candidate]:
    """Yields a name that is set as a heading of two lines near the top of the page, as personal sites often do."""
    top = document.lines[:_TOP_LINES]
    for index in [index for index, line in enumerate(top[:-1]) if line.is_heading and " " not in line.text]:
        first, second = top[index : index + 2]
        if first.block is second.block and " " not in second.text and (name := name_in(f"{first.text} {second.text}")):
            start, end = document.starts[index], document.starts[index + 2] - 1
            yield in_text(document, "company_name", name, start, end, "person")


@cache
def _name_words() -> frozenset[str]:
    """Returns the folded words that hint at a person: first names, also inflected, and labels such as "majitel"."""
    return FIRST_NAMES.union(_declined_first_names(), _PERSON_LABELS)


@cache
def _declined_first_names() -> dict[str, tuple[str, bool]]:
    """Maps each folded genitive and instrumental of a first name to the name, and to whether it is a woman's."""
    forms: dict[str, tuple[str, bool]] = {}
    for name in reversed(entries(_PEOPLE["first_names"])):  # the earlier of Jan and Ján wins
        plain = fold(name)
        if plain.endswith("a"):
            forms |= dict.fromkeys([f"{plain[:-1]}y", f"{plain[:-1]}ou"], (name, True))
        elif plain.endswith("e"):
            forms[f"{plain[:-1]}i"] = name, True
        else:
            stem = re.sub(r"(?<=..)e(?=k$)|(?<=^pav|^kar)e", "", plain)
            endings = ("ho", "m") if plain.endswith("i") else ("em", "e" if name[-1] in "šjřž" else "a")
            forms |= dict.fromkeys([stem + ending for ending in endings], (name, False))
    return forms


def _in_nominative(words: list[str]) -> str | None:
    """Returns the nominative of a name whose first word is an inflected first name: "Jana Nováka" is "Jan Novák".

    Returns None if the surname is not inflected too.
    """
    first, is_woman = _declined_first_names()[fold(words[0])]
    if fold(words[0]) in FIRST_NAMES and not _DECLINED_SURNAME.search(words[-1]):  # Jana is also the genitive of Jan
        return None
    surnames = [re.sub("(?:ou|é)$", "á", word) if is_woman else _male_nominative(word) for word in words[1:]]
    return " ".join([first, *surnames]) if surnames != words[1:] else None


def _male_nominative(word: str) -> str:
    """Returns the nominative of a man's surname that is in the genitive or the instrumental."""
    for ending, nominative in (("ého", "ý"), ("ým", "ý"), ("ího", "í"), ("ím", "í"), ("ou", "a"), ("y", "a")):
        if word.endswith(ending):
            return word.removesuffix(ending) + nominative
    stem = re.sub(r"(?:em|a|e)$", "", word)
    return _LOST_E.sub(lambda last: f"e{last[0]}", stem).replace("ňek", "něk") if stem != word else word
