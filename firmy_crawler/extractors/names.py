"""Legal names of organisations: those with a legal form after them, and those that begin with their kind."""

import re
from collections.abc import Iterator

from thefuzz import fuzz

from ..candidates import Candidate, in_text
from ..reading.document import SEAM, Document
from ..text import LOWER, UPPER, fold, squeeze, words
from ..vocabulary import entries, folded_set, vocabulary

_NAMES = vocabulary("names")
_LEADS, _JOINERS, _KINDS = (folded_set(_NAMES["words"][name]) for name in ("leads", "joiners", "kinds"))
_FORM_KINDS = list(_NAMES["forms"].values())
_FORMS = "|".join(f"({form.replace(' ', '[. ]{0,2}')})" for form in _NAMES["forms"])
_FORM = re.compile(rf"[ ,](?:{_FORMS})(?![a-z0-9@]|\.[a-z]\b)\.?")
# Trying every form after every space is slow, so the search first looks for what any of them must hold.
_FORM_HINT = re.compile(
    r"\. ?[osupdvir]\b|r o\b| sro\b|druzstvo|spolecnost s r|akc|prisp|statni podnik|zapsany|pobocny|obecne prosp|nadacni"
)
_EUROPEAN = re.compile(r" SE(?=$|[,.\n\t\x1f]| [^A-ZÁ-Ž])")
_OPENINGS = {fold(opening): kind for kind, listed in _NAMES["openings"].items() for opening in entries(listed)}
_NAME_WORD = rf"[{UPPER}0-9][\w.&'-]*+"
_OPENING = re.compile(
    "(?P<opening>"
    + "|".join(
        sorted(
            (re.escape(opening) for listed in _NAMES["openings"].values() for opening in entries(listed)),
            key=len,
            reverse=True,
        )
    )
    + rf")(?P<rest>,?(?: (?:[{LOWER}-]{{1,15}} ){{0,3}}(?!I[ČC]O?\b|DIČ|Tel\b|E-mail|Všechna|\d{{3}}){_NAME_WORD}){{1,5}})"
)
_BOUNDARY = re.compile(
    r"[\n\t:;|•·©®„“”\"()\[\]»«›>!?…*]|\b(?:19|20)\d\d\b[,.]?(?= \S)(?!.{0,2}$)|(?<=[^\W\d_]{4})\. (?=\S)|\s/\s|[^\x00-\u024f–—’´]"
)
_SET_OFF = re.compile(r"(?:^|[\n\t\x1f:©|]) ?$")
_ENDS_THERE = re.compile(r".{0,20}(?:$|[\n\t\x1f|]|IČ|se sídlem)")
_MOST_WORDS = 9


def legal_form(name: str) -> tuple[str, str | None]:
    """The name without its legal form, folded, and the kind of organisation that the form or first words show."""
    folded = fold(name)
    if forms := list(_FORM.finditer(folded)):
        return folded[: forms[0].start()].rstrip(" ,"), _FORM_KINDS[(forms[-1].lastindex or 1) - 1]
    if name.endswith(" SE"):
        return folded[:-3].rstrip(","), "company"
    return folded, next((kind for opening, kind in _OPENINGS.items() if folded.startswith(f"{opening} ")), None)


def core_name(name: str) -> str:
    return name[: len(legal_form(name)[0])]


def same_name(first: str, second: str) -> bool:
    """Whether two spellings name one company, whatever their case, punctuation, legal form and order of words."""
    one, other = (words(legal_form(name)[0]) for name in (first, second))
    return "".join(one) == "".join(other) or fuzz.token_sort_ratio(" ".join(one), " ".join(other)) >= 90


def _name_start(text: str, end: int, is_public: bool) -> tuple[int, str] | None:
    """Where the name that ends at `end` begins, and what shows it: the `edge` of a line or label, a `lead` or a `guess`."""
    left = max(0, end - 130)
    edge = max((match.end() for match in _BOUNDARY.finditer(text, left, end)), default=left)
    tokens = list(re.finditer(r"\S+", text[edge:end]))
    start, lower_run = None, 0
    for count, index in enumerate(reversed(range(len(tokens)))):
        token, position = tokens[index][0], edge + tokens[index].start()
        word = fold(token).strip(",.")
        capital = not token.islower() and any(map(str.isalnum, token))
        in_name = word == "spolecnost" and index > 0 and fold(tokens[index - 1][0]) in _KINDS and start is not None
        in_name = in_name and tokens[index - 1][0].istitle()
        if word in _LEADS and not in_name and not (count == 0 and capital) and not (word in _JOINERS and start is None):
            if word in _JOINERS and index == 1 and tokens[0][0].istitle() and fold(tokens[0][0]) not in _LEADS:
                continue  # Centrum pro rodinu
            if count == 0 and word == "spolecnost":
                continue
            if start is None and count == 1:
                return edge + tokens[-1].start(), "lead"
            return (start, "lead") if start is not None else None
        if not is_public and (count >= _MOST_WORDS or (count and token.endswith(",") and start is not None)):
            break
        if capital:
            # The first word of a sentence has a capital too, so far from the rest it is no part of the name.
            if start is not None and lower_run > 1 and not is_public and not _is_whole_line(text, position, end):
                break
            start, lower_run = position, 0
        elif word not in _JOINERS:
            lower_run += 1
            if lower_run > 3 and not is_public:
                break
        if (
            start is not None
            and start == position
            and text[position - 1 : position] == SEAM
            and count + 1 < len(tokens)
        ):
            return start, "edge"
    else:
        if start is None and 0 < len(tokens) <= 2 and not set(fold(text[edge:end]).split()) & _JOINERS:
            return edge + tokens[0].start(), "lower_case"
        if start is not None and start == edge + tokens[0].start():
            return start, "edge"
    return (start, "guess") if start is not None else None


def _is_whole_line(text: str, start: int, end: int) -> bool:
    return bool(_SET_OFF.search(text[max(0, start - 3) : start])) and bool(_ENDS_THERE.match(text, end))


def _forms_in(text: str, folded: str) -> Iterator[tuple[int, int, str]]:
    searched = 0
    for hint in _FORM_HINT.finditer(folded):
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
        if found := _name_start(text, name_end, kind == "public"):
            taken.update(range(found[0], end))
            yield found[0], end, ("form", kind, f"start_{found[1]}")
    for match in _OPENING.finditer(text):
        start, end = match.start(), match.start() + len(match[0].rstrip(".,-"))
        if start not in taken and end - 1 not in taken and not text[start - 1 : start].isalpha():
            yield start, end, ("opening", _OPENINGS[fold(match["opening"])])


def legal_name(text: str) -> str | None:
    """The first name with a legal form in a short text."""
    spans = (text[start:end] for start, end, traits in _names_in(text, fold(text)) if "form" in traits)
    return next(map(squeeze, spans), None)


def find(document: Document) -> Iterator[Candidate]:
    for start, end, traits in _names_in(document.text, document.folded):
        yield in_text(document, "company_name", squeeze(document.text[start:end]), start, end, *traits)
