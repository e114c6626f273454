"""Legal names of organisations: those with a legal form after them, and those that begin with their kind."""

import re
from collections.abc import Iterator

from thefuzz import fuzz

from ....stemming import stem
from ....text import LOWER, UPPER, fold, squeeze, words
from ....vocabulary import entries
from ...lexicon import lexicon
from ...reading.document import Document
from ..addresses.parts import is_town
from ..candidate import Candidate, in_text
from .people import name_in
from .start import name_start

_NAMES = lexicon("names")
_FORM_KINDS = list(_NAMES["forms"].values())
_FORMS = "|".join(f"({form.replace(' ', '[. ]{0,2}')})" for form in _NAMES["forms"])
_FORM = re.compile(
    rf"(?:[ ,]|\n(?=[a-z]\. ?[a-z]\.|spol\.|prispevkova organizace(?! [a-z])))(?:{_FORMS})(?![a-z0-9@]|\.[a-z]\b)\.?"
)
# Trying every form after every space is slow, so the search first looks for what any of them must hold.
_FORM_HINTS = list(map(re.compile, _NAMES["form_hints"]))
_EUROPEAN = re.compile(r" SE(?=$|[,.\n\t\x1f]| [^A-ZÁ-Ž])")
_OPENINGS = {fold(opening): kind for kind, listed in _NAMES["openings"].items() for opening in entries(listed)}
_FOLDED_OPENING = re.compile(f"(?:{'|'.join(map(re.escape, _OPENINGS))})(?=[ ,])")
_NAME_WORD = rf"(?!I[ČC]O?\b|DIČ|Tel\b|E-mail|Všechna|\d{{3}})[„\"]?[{UPPER}0-9][\w.&'“\"-]*+"
_LONGEST_FIRST = sorted(entries(",".join(_NAMES["openings"].values())), key=len, reverse=True)
_OPENING = re.compile(
    f"(?P<opening>{'|'.join(map(re.escape, _LONGEST_FIRST))}),?(?: (?:[{LOWER}-]{{1,15}} ){{0,3}}{_NAME_WORD}){{1,5}}"
)
_LABELLED = re.compile(
    rf"Název(?: organizace| školy| subjektu)?(?::\s|[\n\t])([{UPPER}]\w+ [^\n\t\x1f:]{{3,140}})(?=\n)"
)
_TAIL = re.compile(
    rf",? (?:v likvidaci|advokátní kancelář|odštěpný závod|invalidů)|(?: ve?)? (?P<town>[{UPPER}][{LOWER}]+)(?=\n)"
)
_FOREIGN = re.compile("gmbh|ltd|llc|sp\\. ?z")


def legal_form(name: str) -> tuple[str, str | None]:
    """The name without its legal form, folded, and the kind of organisation that the form or first words show."""
    folded = fold(name)
    if forms := list(_FORM.finditer(folded)):
        return folded[: forms[0].start()].rstrip(" ,"), _FORM_KINDS[(forms[-1].lastindex or 1) - 1]
    if name.endswith(" SE"):
        return folded[:-3].rstrip(","), "company"
    opening = _FOLDED_OPENING.match(folded)
    return folded, _OPENINGS[opening[0]] if opening else None


def core_name(name: str) -> str:
    return name[: len(legal_form(name)[0])]


def stems(name: str) -> list[str]:
    """The words of a name without its legal form, less the endings that change with the grammatical case."""
    return [stem(word) for word in words(legal_form(name)[0])]


def same_name(first: str, second: str) -> bool:
    """Whether two spellings name one company, whatever their case, punctuation, legal form and order of words."""
    one, other = stems(first), stems(second)
    return "".join(one) == "".join(other) or fuzz.token_sort_ratio(" ".join(one), " ".join(other)) >= 90


def _forms_in(text: str, folded: str) -> Iterator[tuple[int, int, str]]:
    searched = 0
    for hint in sorted((hint for pattern in _FORM_HINTS for hint in pattern.finditer(folded)), key=re.Match.start):
        if hint.end() <= searched:
            continue
        form = _FORM.search(folded, max(searched, hint.start() - 16), hint.end() + 40)
        if form and form.start() <= hint.start():
            searched = form.end()
            yield *form.span(), _FORM_KINDS[(form.lastindex or 1) - 1]
    for form in _EUROPEAN.finditer(text):
        if not text[max(0, form.start() - 20) : form.start()].rpartition("\n")[2].isupper():
            yield *form.span(), "company"


def _names_in(text: str, folded: str) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    taken: set[int] = set()
    for form_start, end, kind in _forms_in(text, folded):
        name_end = form_start - (text[form_start - 1 : form_start] == ",")
        if text[end - 1] == "." and text[end - 4 : end - 1].isalpha():
            end -= 1  # the full stop of a sentence, after a form that is written out
        found = name_start(text, name_end, end, kind == "public")
        if found and not ((opening := _OPENING.match(text, found[0])) and opening.end("opening") == end):
            if tail := _TAIL.match(text, end):
                end = tail.end() if not tail["town"] or tail[0].startswith(" v") or is_town(tail["town"]) else end
            taken.update(range(found[0], end))
            form = "foreign_form" if _FOREIGN.search(folded, form_start, end) else "form"
            yield found[0], end, (form, kind, f"start_{found[1]}")
    for match in _OPENING.finditer(text):
        start, end = match.start(), match.start() + len(match[0].rstrip(".,-"))
        if start not in taken and end - 1 not in taken and not text[start - 1 : start].isalpha():
            taken.update(range(start, end))
            yield start, end, ("opening", _OPENINGS[fold(match["opening"])])
    for match in _LABELLED.finditer(text):
        if taken.isdisjoint(range(*match.span(1))) and not name_in(match[1]):
            yield *match.span(1), ("formless", "labelled")


def legal_name(text: str) -> str | None:
    """The first name with a legal form in a short text."""
    spans = (text[start:end] for start, end, traits in _names_in(text, fold(text)) if "form" in traits)
    return next(map(squeeze, spans), None)


def find(document: Document) -> Iterator[Candidate]:
    for start, end, traits in _names_in(document.text, document.folded):
        yield in_text(document, "company_name", squeeze(document.text[start:end]), start, end, *traits)
