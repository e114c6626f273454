"""Finds and compares the names of organisations: legal names, and the trade name, which is a site's brand.

A legal name ends in a legal form, such as "s.r.o.", or is an institution's. An institution is a town, school, club or
church, whose name says what it is. A folded text is in lower case without diacritics, with the same positions as the
original. A `Passage` holds a text, its folded form and the positions of its keywords.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from thefuzz import fuzz

from ....stemming import stem
from ....text import LOWER, UPPER, compact, fold, squeeze, words
from ....vocabulary import EXTRACTION, vocabulary
from ...reading.document import Document
from ...reading.passage import Passage
from ..addresses.parts import is_town
from ..candidate import Candidate, in_text, outside_text
from .institutions import institutions_in, kind_of_institution
from .people import name_in
from .start import NAME_WORDS, name_start, start_before_edge

_NAMES = vocabulary("names", EXTRACTION)
_TYPE_OF_EACH_FORM = list(_NAMES["forms"].values())
# An empty group marks which form matched. It stands last, so that `re` can reject a form by its first letter.
_FORMS = "|".join(f"(?:{form.replace(' ', '[. ]{0,2}').replace('_', ' ')})()" for form in _NAMES["forms"])
_ON_THE_NEXT_LINE = r"\n(?=[a-z]\. ?[a-z]\.|spol\.|prispevkova organizace(?! [a-z]))"
_FORM = re.compile(rf"(?:[ ,]|{_ON_THE_NEXT_LINE})(?:{_FORMS})(?![a-z0-9@]|\.[a-z]\b)\.?")
# Trying every form after every space is slow, so the search first looks for what any of them must hold.
_DOT_AND_LETTER = re.compile(r"\.[ \n]?[osupdvir]\b")
_EUROPEAN_COMPANY = re.compile(r"SE(?<= SE)(?=$|[,.\n\t\x1f]| [^A-ZÁ-Ž])")

_LABELLED_NAME = re.compile(
    rf"Název(?: organizace| školy| subjektu)?(?::\s|[\n\t])([{UPPER}]\w+ [^\n\t\x1f:]{{3,140}})(?=\n)"
)
_PLACE = (
    rf"(?!IČ|DIČ|Tel)[{UPPER}][\w-]++(?: (?:(?:nad|pod|u|na) )?(?!IČ|DIČ|Tel)[{UPPER}][\w-]++(?! \d+[,/]|:)){{0,2}}"
)
# What a name may hold after its form: a local unit, a district, a state of affairs.
_AFTER_THE_FORM = re.compile(
    r"(?:,| [-–])? (?:v likvidaci|advokátní kancelář|invalidů|umělecké výroby"
    r"|(?i:odštěpný závod|organizační složka|(?:místní|základní|okresní) (?:organizace|skupina)"
    rf"|pobočný spolek|pionýrská skupina|územní (?:svaz|sdružení)|okres|MO|ZO)(?: {_PLACE})?\b|\w+ého kraje)"
    rf"|(?: ve?)? (?P<town>[{UPPER}][{LOWER}]+)(?=\n)"
)
_FOREIGN_FORM = re.compile("gmbh|ltd|llc|sp\\. ?z")
_LOCAL_UNIT = re.compile(r", (?:středisko|odbor|oddíl|okres|přístav|místní|základní|pobočka)[^\n]*\Z")
# Before "družstvo" these are only its kind or a year, and the name follows.
_NOT_A_NAME = re.compile(
    r"zemedelske(?: obchodni)?|stavebni(?: bytove)?|bytove|vyrobni|spotrebni|(?:\d{4}-)?20[12]\d,?"
)
_MIN_NAME_SIMILARITY = 90  # of 100
_ABBREVIATED = re.compile(r"(?:ZŠ|MŠ|ZUŠ|SDH|Sokol|Farnost)\b")  # seldom the legal name
_DASH = re.compile(" [-–—] ")
_BRANCH = re.compile("odstepny|slozka")
_BEFORE_AN_INSTRUMENTAL = re.compile(
    r"(?:\b(?:mezi|se?|a)|(?:provozov|spravov|zpracovav|poskytov|vydav)an[aeyio]?(?:m|ho)?) \Z"
)
_ADJECTIVE = re.compile(r"(?:[sc]k|ov|[^aeiouyáéěíóúůý]n|[^aeiouy]r|l)ou$")
_TITLE_PARTS = re.compile(r"\s[-–—|•·/»>~]\s|\s?(?:::|\|)\s?|: |, (?=[^\W\d]{4})")
_COPYRIGHT = re.compile(
    r"©[\s\d,–-]{0,16}((?:[^\n\x1f|•·,.–—]|\.(?=\w)){2,50}?)(?:\s\d{4})?(?:[\n\x1f|•·,.–—]\s?|\s-\s|$)"
)
LIQUIDATION = re.compile(r"""[\s,"„-]*v likvidaci["“]?""", re.IGNORECASE)
_TITLE = re.compile(r"\b(?:ing|mgr|bc|mga|bca|[a-z]{2,5}dr|dr|doc|prof|arch|ph\.? ?d|csc|dis|mba|ll\.? ?m)\b\.?")


class _Name(NamedTuple):
    """Where an organisation's name stands in a text, and what the rule noticed about it."""

    start: int
    end: int
    traits: tuple[str, ...]
    nominative: str | None = None  # the nominative, if the text declines the name


def find(document: Document) -> Iterator[Candidate]:
    """Yields the names of organisations in the page's text, and a home page's trade names and the name in its title."""
    host = compact(document.url.partition("//")[2].partition("/")[0].removeprefix("www."))
    for start, end, traits, nominative in _names_in(document.passage):
        if "legal_form" in traits and not nominative:
            start = start_before_edge(document.text, start, host)
        name = squeeze(nominative or document.text[start:end])
        yield in_text(document, "company_name", name, start, end, *traits, *["inflected"] * bool(nominative))
    if document.kind == "home":
        title = _DASH.sub(" | ", document.title[:200])
        for start, end, traits, nominative in islice(_names_in(Passage(title)), 1):
            yield outside_text(
                document, "company_name", nominative or title[start:end], document.title, *traits, "from_title"
            )
        yield from _trade_names(document)


@lru_cache(maxsize=4096)
def legal_form(name: str) -> tuple[str, str | None]:
    """Returns the name folded and without its legal form, and its organisation type, such as "company", or None.

    The type comes from the legal form, or else from a word such as "škola" (school).
    """
    passage = Passage(name)
    if forms := _forms_in(passage):
        return passage.folded[: forms[0][0]].rstrip(" ,"), forms[-1][2]
    return passage.folded, kind_of_institution(passage)


def core_name(name: str) -> str:
    """Returns the name as written, without its legal form."""
    return name[: len(legal_form(name)[0])]


def bare_name(name: str) -> str:
    """Returns the name folded, and without its legal form, academic titles and "v likvidaci" (in liquidation)."""
    return _TITLE.sub("", legal_form(LIQUIDATION.sub("", name))[0])


def core_words(name: str) -> str:
    """Returns the folded letters and digits of a name, less its legal form and titles: "Alfa-B s.r.o." is "alfab"."""
    return compact(bare_name(name))


def form_letters(name: str) -> str:
    """Returns the letters of the name's legal form, such as "sro" however it is spelt, or "" if it has none."""
    name = LIQUIDATION.sub("", name)
    letters = compact(name.removeprefix(core_name(name)))
    return str(_NAMES["long_forms"].get(letters, letters))


def stems(name: str) -> list[str]:
    """Returns the words of a name without its legal form, less the endings that change with the grammatical case."""
    return [stem(word) for word in words(legal_form(name)[0])]


def same_name(first: str, second: str) -> bool:
    """Tells whether two spellings name one company, whatever their case, punctuation, legal form and word order."""
    one, other = stems(first), stems(second)
    similarity = 100 if "".join(one) == "".join(other) else fuzz.token_sort_ratio(" ".join(one), " ".join(other))
    return similarity >= _MIN_NAME_SIMILARITY


def legal_name(text: str) -> str | None:
    """Returns the first name with a Czech legal form in a short text."""
    spans = (text[name.start : name.end] for name in _names_with_forms(Passage(text)) if "legal_form" in name.traits)
    return next(map(squeeze, spans), None)


def institution_name(text: str) -> str | None:
    """Returns the name of the first town, school, club or church in a short text, or None."""
    names = (found.name or text[found.start : found.end] for found in institutions_in(Passage(text)))
    return next(map(squeeze, names), None)


def trade_name_traits(name: str) -> list[str]:
    """Returns tags for scoring: ["generic_title"] for a text such as "Úvod" (Home), ["like_domain_name"], or []."""
    if fold(name) in NAME_WORDS["generic_titles"]:
        return ["generic_title"]
    return ["like_domain_name"] if re.fullmatch(r"[a-z0-9.-]+\.[a-z]+", name) else []


def _trade_names(document: Document) -> Iterator[Candidate]:
    """Yields each short text of a home page that may be the brand, without any legal form."""
    texts = [(part, "from_title") for part in _TITLE_PARTS.split(document.title[:300])]
    texts.append((document.meta.get("og:site_name", ""), "from_og_site_name"))
    texts += [
        (line.text, "from_main_heading") for line in document.lines[:25] if line.is_heading and line.block.tag == "h1"
    ]
    if notice := _COPYRIGHT.match(document.text, max(0, document.text.rfind("©"))):
        texts.append((notice[1], "from_copyright"))
    for text, source in texts:
        if 1 < len(text) <= 50 and (name := core_name(printed := squeeze(text)).strip(" :-")):
            yield outside_text(document, "trade_name", name, printed, source, *trade_name_traits(name))


def _forms_in(passage: Passage) -> list[tuple[int, int, str]]:
    """Returns (start, end, organisation type) for each legal form. The start includes the space or comma before it."""
    text, folded = passage.text, passage.folded
    forms, searched = [], 0
    hints = [match.start() for match in _DOT_AND_LETTER.finditer(folded)]
    for hint in sorted(hints + [start for start, _ in passage.keywords("form")]):
        if hint < searched:
            continue
        form = _FORM.search(folded, max(searched, hint - (22 if folded[hint] != "." else 14)), hint + 50)
        if form and form.start() <= hint:
            searched = form.end()
            forms.append((*form.span(), _TYPE_OF_EACH_FORM[(form.lastindex or 1) - 1]))
    for form in _EUROPEAN_COMPANY.finditer(text):
        if not text[max(0, form.start() - 20) : form.start()].rpartition("\n")[2].isupper():
            forms.append((form.start() - 1, form.end(), "company"))
    return sorted(forms)


def _names_with_forms(passage: Passage) -> Iterator[_Name]:
    """Yields the name before each legal form in the text, with the form and any addition such as "v likvidaci"."""
    text, folded, done = passage.text, passage.folded, 0
    for form_start, end, kind in _forms_in(passage):
        if form_start < done:
            continue
        name_end = form_start - (text[form_start - 1 : form_start] == ",")
        name_end -= 2 * (text[name_end - 2 : name_end] in (" -", " –"))
        if text[end - 1] == "." and text[end - 4 : end - 1].isalpha() and not folded.endswith("spol.", 0, end):
            end -= 1  # the full stop of a sentence, after a form that is written out
        is_local_unit = kind == "non_profit" and _LOCAL_UNIT.search(text, max(0, name_end - 60), name_end)
        found = name_start(text, name_end, end, is_public=kind == "public" or bool(is_local_unit))
        if not found or _NOT_A_NAME.fullmatch(folded, found[0], name_end):
            continue
        if tail := _AFTER_THE_FORM.match(text, end):
            end = tail.end() if not tail["town"] or tail[0].startswith(" v") or is_town(tail["town"]) else end
        done = end
        is_foreign = _FOREIGN_FORM.search(folded, form_start, end) and not _BRANCH.search(folded, form_start, end)
        nominative = _in_nominative(squeeze(text[found[0] : end]), folded[max(0, found[0] - 20) : found[0]])
        yield _Name(
            found[0],
            end,
            ("foreign_legal_form" if is_foreign else "legal_form", kind, f"name_start:{found[1]}"),
            nominative,
        )


def _names_in(passage: Passage) -> Iterator[_Name]:
    """Yields the organisations' names in a text, without overlaps.

    Names with a legal form come first, then those of institutions, then those after the label "Název" (Name).
    """
    taken: set[int] = set()
    for name in _names_with_forms(passage):
        taken.update(range(name.start, name.end))
        yield name
    for start, end, kind, nominative in institutions_in(passage):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            short = ["abbreviated"] * bool(_ABBREVIATED.match(passage.text, start))
            yield _Name(start, end, ("institution_name", kind, *short), nominative)
    for start, _ in passage.keywords("name_label"):
        match = _LABELLED_NAME.match(passage.text, start)
        if match and taken.isdisjoint(range(*match.span(1))) and not name_in(match[1]):
            yield _Name(*match.span(1), ("no_legal_form", "after_name_label"))


def _in_nominative(name: str, folded_before: str) -> str | None:
    """Returns the nominative of a feminine name that is printed in the instrumental case, or None.

    In "provozovaný Pekárnou Alfa s.r.o." (run by …), the result is "Pekárna Alfa s.r.o.". `folded_before` is the text
    before the name, and must end in a word that takes the instrumental.
    """
    words = name.split(" ")
    count = next((index + 1 for index, word in enumerate(words[:3]) if word.rstrip(",").endswith("ou")), 0)
    has_only_adjectives_before = count and all(word.endswith("í") for word in words[: count - 1])
    if not has_only_adjectives_before or not _BEFORE_AN_INSTRUMENTAL.search(folded_before):
        return None
    for index in range(count - 1, len(words)):
        if not words[index].rstrip(",").endswith("ou"):
            break
        is_before_a_noun = re.fullmatch(r"[^\W\d]+(?:ou|í),?", "".join(words[index + 1 : index + 2]))
        ending = "á" if is_before_a_noun and _ADJECTIVE.search(words[index]) else "a"
        words[index] = re.sub(r"ou(?=,?$)", ending, words[index])
    return " ".join(words).replace("příspěvkovou organizací", "příspěvková organizace")
