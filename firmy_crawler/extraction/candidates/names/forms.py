"""Legal forms, such as s.r.o., and what they say of an organisation's kind."""

import re
from collections.abc import Iterator

from ...lexicon import lexicon
from ..keywords import keywords_in

_NAMES = lexicon("names")
_KINDS = list(_NAMES["forms"].values())
_FORMS = "|".join(f"({form.replace(' ', '[. ]{0,2}').replace('_', ' ')})" for form in _NAMES["forms"])
_ON_THE_NEXT_LINE = r"\n(?=[a-z]\. ?[a-z]\.|spol\.|prispevkova organizace(?! [a-z]))"
_FORM = re.compile(rf"(?:[ ,]|{_ON_THE_NEXT_LINE})(?:{_FORMS})(?![a-z0-9@]|\.[a-z]\b)\.?")
# Trying every form after every space is slow, so the search first looks for what any of them must hold.
_DOT_AND_LETTER = re.compile(r"\.[ \n]?[osupdvir]\b")
_EUROPEAN = re.compile(r"SE(?<= SE)(?=$|[,.\n\t\x1f]| [^A-ZÁ-Ž])")


def forms_in(text: str, folded: str) -> list[tuple[int, int, str]]:
    """Each form's start, with the space or comma before it, its end, and the kind of organisation."""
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
