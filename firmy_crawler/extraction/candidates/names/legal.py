"""Legal names of organisations: those with a legal form after them, and those that begin with their kind."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from thefuzz import fuzz

from ....stemming import stem
from ....text import LOWER, UPPER, compact, fold, squeeze, words
from ...lexicon import lexicon
from ...reading.document import Document
from ..addresses.parts import is_town
from ..candidate import Candidate, in_text, keywords_in
from .bodies import bodies_in, kind_of_body
from .declension import company_in_nominative
from .people import name_in
from .start import name_start, start_before_edge

_NAMES = lexicon("names")
_KINDS = list(_NAMES["forms"].values())
_FORMS = "|".join(f"({form.replace(' ', '[. ]{0,2}').replace('_', ' ')})" for form in _NAMES["forms"])
_ON_THE_NEXT_LINE = r"\n(?=[a-z]\. ?[a-z]\.|spol\.|prispevkova organizace(?! [a-z]))"
_FORM = re.compile(rf"(?:[ ,]|{_ON_THE_NEXT_LINE})(?:{_FORMS})(?![a-z0-9@]|\.[a-z]\b)\.?")
# Trying every form after every space is slow, so the search first looks for what any of them must hold.
_DOT_AND_LETTER = re.compile(r"\.[ \n]?[osupdvir]\b")
_EUROPEAN = re.compile(r"SE(?<= SE)(?=$|[,.\n\t\x1f]| [^A-ZÁ-Ž])")

_LABELLED = re.compile(
    rf"Název(?: organizace| školy| subjektu)?(?::\s|[\n\t])([{UPPER}]\w+ [^\n\t\x1f:]{{3,140}})(?=\n)"
)
_PLACE = (
    rf"(?!IČ|DIČ|Tel)[{UPPER}][\w-]++(?: (?:(?:nad|pod|u|na) )?(?!IČ|DIČ|Tel)[{UPPER}][\w-]++(?! \d+[,/]|:)){{0,2}}"
)
# What a name may hold after its form: a local unit, a district, a state of affairs.
_TAIL = re.compile(
    r"(?:,| [-–])? (?:v likvidaci|advokátní kancelář|invalidů|umělecké výroby"
    r"|(?i:odštěpný závod|organizační složka|(?:místní|základní|okresní) (?:organizace|skupina)"
    rf"|pobočný spolek|pionýrská skupina|územní (?:svaz|sdružení)|okres|MO|ZO)(?: {_PLACE})?\b|\w+ého kraje)"
    rf"|(?: ve?)? (?P<town>[{UPPER}][{LOWER}]+)(?=\n)"
)
_FOREIGN = re.compile("gmbh|ltd|llc|sp\\. ?z")
_LOCAL_UNIT = re.compile(r", (?:středisko|odbor|oddíl|okres|přístav|místní|základní|pobočka)[^\n]*\Z")
_IS_A_KIND = re.compile(
    r"zemedelske(?: obchodni)?|stavebni(?: bytove)?|bytove|vyrobni|spotrebni|(?:\d{4}-)?20[12]\d,?"
)  # the name follows "družstvo"
_ABBREVIATED = re.compile(r"(?:ZŠ|MŠ|ZUŠ|SDH|Sokol|Farnost)\b")  # seldom the legal name
_BRANCH = re.compile("odstepny|slozka")


def _sorted_forms(text: str, folded: str) -> list[tuple[int, int, str]]:
    """Returns the start of each legal form, with the space or comma before it, its end and its organisation type."""
    return sorted(_forms_in(text, folded))


def _forms_in(text: str, folded: str) -> Iterator[tuple[int, int, str]]:
    searched = 0
    hints = [match.start() for match in _DOT_AND_LETTER.finditer(folded)]
    for hint in sorted(hints + [start for start, _ in keywords_in(text, "form")]):
        if hint < searched:
            continue
        form = _FORM.search(folded, max(searched, hint - (22 if folded[hint] != "." else 14)), hint + 50)
        if form and form.start() <= hint:
            searched = form.end()
            yield *form.span(), _KINDS[(form.lastindex or 1) - 1]
    for form in _EUROPEAN.finditer(text):
        if not text[max(0, form.start() - 20) : form.start()].rpartition("\n")[2].isupper():
            yield form.start() - 1, form.end(), "company"


class _Name(NamedTuple):
    start: int
    end: int
    traits: tuple[str, ...]
    basic: str | None = None  # the nominative, if the text declines the name


@lru_cache(maxsize=4096)
def legal_form(name: str) -> tuple[str, str | None]:
    """The name without its legal form, folded, and the kind of organisation that the form or its words show."""
    folded = fold(name)
    if forms := _sorted_forms(name, folded):
        return folded[: forms[0][0]].rstrip(" ,"), forms[-1][2]
    return folded, kind_of_body(folded)


def core_name(name: str) -> str:
    return name[: len(legal_form(name)[0])]


def stems(name: str) -> list[str]:
    """The words of a name without its legal form, less the endings that change with the grammatical case."""
    return [stem(word) for word in words(legal_form(name)[0])]


def same_name(first: str, second: str) -> bool:
    """Whether two spellings name one company, whatever their case, punctuation, legal form and order of words."""
    one, other = stems(first), stems(second)
    return "".join(one) == "".join(other) or fuzz.token_sort_ratio(" ".join(one), " ".join(other)) >= 90


def _with_forms(text: str, folded: str) -> Iterator[_Name]:
    done = 0
    for form_start, end, kind in _sorted_forms(text, folded):
        if form_start < done:
            continue
        name_end = form_start - (text[form_start - 1 : form_start] == ",")
        name_end -= 2 * (text[name_end - 2 : name_end] in (" -", " –"))
        if text[end - 1] == "." and text[end - 4 : end - 1].isalpha() and not folded.endswith("spol.", 0, end):
            end -= 1  # the full stop of a sentence, after a form that is written out
        is_body = kind == "public" or (
            kind == "non_profit" and bool(_LOCAL_UNIT.search(text, max(0, name_end - 60), name_end))
        )
        if not (found := name_start(text, name_end, end, is_body)) or _IS_A_KIND.fullmatch(folded, found[0], name_end):
            continue
        if tail := _TAIL.match(text, end):
            end = tail.end() if not tail["town"] or tail[0].startswith(" v") or is_town(tail["town"]) else end
        done = end
        is_foreign = _FOREIGN.search(folded, form_start, end) and not _BRANCH.search(folded, form_start, end)
        basic = company_in_nominative(squeeze(text[found[0] : end]), folded[max(0, found[0] - 20) : found[0]])
        yield _Name(found[0], end, ("foreign_form" if is_foreign else "form", kind, f"start_{found[1]}"), basic)


def _names_in(text: str, folded: str) -> Iterator[_Name]:
    taken: set[int] = set()
    for name in _with_forms(text, folded):
        taken.update(range(name.start, name.end))
        yield name
    for body in bodies_in(text, folded):
        if taken.isdisjoint(range(body.start, body.end)):
            taken.update(range(body.start, body.end))
            short = ["abbreviated"] * bool(_ABBREVIATED.match(text, body.start))
            yield _Name(body.start, body.end, ("opening", body.kind, *short), body.name)
    for match in _LABELLED.finditer(text):
        if taken.isdisjoint(range(*match.span(1))) and not name_in(match[1]):
            yield _Name(*match.span(1), ("formless", "labelled"))


def legal_name(text: str) -> str | None:
    """The first name with a legal form in a short text."""
    spans = (text[name.start : name.end] for name in _with_forms(text, fold(text)) if "form" in name.traits)
    return next(map(squeeze, spans), None)


def body_name(text: str) -> str | None:
    """The first name of a town, school, club or church in a short text."""
    return next((squeeze(body.name or text[body.start : body.end]) for body in bodies_in(text, fold(text))), None)


def find(document: Document) -> Iterator[Candidate]:
    host = compact(document.url.partition("//")[2].partition("/")[0].removeprefix("www."))
    for start, end, traits, basic in _names_in(document.text, document.folded):
        if "form" in traits and not basic:
            start = start_before_edge(document.text, start, host)
        name = squeeze(basic or document.text[start:end])
        yield in_text(document, "company_name", name, start, end, *traits, *["declined"] * bool(basic))
    if document.kind == "home":
        title = re.sub(r" [-–—] ", " | ", document.title[:200])
        for start, end, traits, basic in islice(_names_in(title, fold(title)), 1):
            yield Candidate(
                "company_name",
                basic or title[start:end],
                document.title,
                document,
                -1,
                -1,
                "regex",
                (*traits, "title"),
                -1,
            )
