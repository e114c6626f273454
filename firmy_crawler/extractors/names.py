"""Legal names of organisations: those with a legal form after them, and those that begin with their kind."""

import re
from collections.abc import Iterator

from thefuzz import fuzz

from ..candidates import Candidate, in_text
from ..reading.document import SEAM, Document
from ..text import LOWER, UPPER, fold, squeeze, words
from ..vocabulary import entries, folded_set, vocabulary
from .address_parts import is_town

_NAMES = vocabulary("names")
_LEADS, _JOINERS, _KINDS = (folded_set(_NAMES["words"][name]) for name in ("leads", "joiners", "kinds"))
_FORM_KINDS = list(_NAMES["forms"].values())
_FORMS = "|".join(f"({form.replace(' ', '[. ]{0,2}')})" for form in _NAMES["forms"])
_FORM = re.compile(rf"(?:[ ,]|\n(?=s\. ?r\.|a\. ?s\.|spol\.|prisp))(?:{_FORMS})(?![a-z0-9@]|\.[a-z]\b)\.?")
# Trying every form after every space is slow, so the search first looks for what any of them must hold.
_FORM_HINTS = [
    re.compile(pattern)
    for pattern in (
        r"\. ?[osupdvir]\b",
        r"r ?o\b(?<=[ .]sro|[ .]r o)",
        "druzstvo",
        "gmbh",
        "l(?:td|lc)",
        r"spole(?:k\b|cnost(?: s r|(?<=[vn]a spolecnost)))",
        "prisp",
        "podnik\\b",
        "ustav\\b",
        "fond\\b",
        "akc\\.",
    )
]
_EUROPEAN = re.compile(r" SE(?=$|[,.\n\t\x1f]| [^A-ZÁ-Ž])")
_OPENINGS = {fold(opening): kind for kind, listed in _NAMES["openings"].items() for opening in entries(listed)}
_FOLDED_OPENING = re.compile(f"(?:{'|'.join(map(re.escape, _OPENINGS))})(?=[ ,])")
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
    r"[\n\t:;|•·©®„“”\"()\[\]»«›>!?…*]|\b(?:19|20)\d\d\b[,.]?(?= \S)(?!.{0,2}$)|(?<=[^\W\d_]{4})(?<!Dr)\. (?=\S)|\s/\s|[^\x00-\u024f–—’´\ufffd]"
)
_SET_OFF = re.compile(r"(?:^|[\n\t\x1f:©|]) ?$")
_ENDS_THERE = re.compile(r".{0,20}(?:$|[\n\t\x1f|]|IČ|se sídlem)")
_TAIL = re.compile(rf",? (?:v likvidaci|advokátní kancelář|odštěpný závod)| (?P<town>[{UPPER}][{LOWER}]+)(?=\n)")
_NAME_ENDINGS = ("webdesign", "realizace", "správce", "kontakt")  # leads that may also end a name
_FOREIGN = re.compile("gmbh|ltd|llc|sp\\. ?z")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ou|em|ym|eho|emu|im|iho|[aeiouy])$")
_VERB = re.compile(r"(?:uje|ují|ává|ají|eme|íme|áme|írá|ízí|ádí|ěly?|ila|yla)$")
_PARTNERS = re.compile(r"(?:&| a) (?:partne|spol|syn)", re.I)
_MOST_WORDS = 9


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
    return [_ENDING.sub("", word) for word in words(legal_form(name)[0])]


def same_name(first: str, second: str) -> bool:
    """Whether two spellings name one company, whatever their case, punctuation, legal form and order of words."""
    one, other = stems(first), stems(second)
    return "".join(one) == "".join(other) or fuzz.token_sort_ratio(" ".join(one), " ".join(other)) >= 90


def _is_lead(tokens: list[str], index: int) -> bool:
    """Whether a word introduces the name that follows it."""
    word, before = fold(tokens[index]).strip(",."), tokens[index - 1] if index else ""
    if word == "spolecnost" and before.istitle() and fold(before) in _KINDS:
        return False  # Stavební společnost Alfa
    if word in _JOINERS:  # Centrum pro rodinu, but not: smlouva mezi námi a Alfou
        after = "".join(tokens[index + 1 : index + 2])
        return (
            word.isalpha()
            and not after.islower()
            and (not before.istitle() or fold(before) in _LEADS)
            and not before.isupper()
            and (index > 0 or tokens[0].islower() or word in _LEADS)
        )
    return word in _LEADS or (tokens[index].islower() and bool(_VERB.search(tokens[index])))


def _name_start(text: str, end: int, is_public: bool) -> tuple[int, str] | None:
    """Where the name that ends at `end` begins, and what shows it: the `edge` of a line or label, a `lead` or a `guess`."""
    left = max(0, end - 130)
    edge = max((match.end() for match in _BOUNDARY.finditer(text, left, end)), default=left)
    matches = list(re.finditer(r"\S+", text[edge:end]))
    tokens, places = [match[0] for match in matches], [edge + match.start() for match in matches]
    first, lower_run = None, 0  # the leftmost capitalised word so far, and the lower-case words before it
    for index in reversed(range(len(tokens))):
        token, count = tokens[index], len(tokens) - index
        is_capital = not token.islower() and any(map(str.isalnum, token))
        if not (count == 1 and (is_capital or token in _NAME_ENDINGS)) and not is_public and _is_lead(tokens, index):
            if first is None and count == 2:
                return places[-1], "lead"
            return None if first is None else (places[first], "lead")
        is_listed = token.endswith(",") and first is not None and not _PARTNERS.search(text, places[index], end)
        if not is_public and (count > _MOST_WORDS or is_listed or lower_run > 3):
            break
        if is_capital:
            # The first word of a sentence has a capital too, so far from the rest it is no part of the name.
            if first is not None and lower_run > 1 and not is_public and not _is_whole_line(text, places[index], end):
                break
            first, lower_run = index, 0
            if index == 0 or text[places[index] - 1] == SEAM:
                return places[index], "edge"
        elif fold(token) not in _JOINERS:
            lower_run += 1
    if first is None and 0 < len(tokens) <= 2 and _JOINERS.isdisjoint(map(fold, tokens)):
        return places[0], "lower_case"
    return None if first is None else (places[first], "guess")


def _is_whole_line(text: str, start: int, end: int) -> bool:
    return bool(_SET_OFF.search(text[max(0, start - 3) : start])) and bool(_ENDS_THERE.match(text, end))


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
        found = _name_start(text, name_end, kind == "public")
        if found and not ((opening := _OPENING.match(text, found[0])) and opening.end("opening") == end):
            if tail := _TAIL.match(text, end):
                end = tail.end() if not tail["town"] or is_town(tail["town"]) else end
            taken.update(range(found[0], end))
            yield (
                found[0],
                end,
                ("foreign_form" if _FOREIGN.search(folded, form_start, end) else "form", kind, f"start_{found[1]}"),
            )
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
