"""Finds the names of institutions: towns, schools, clubs and churches, whose names need no legal form.

A kind word says what the institution is, such as "škola" (school) or "obec" (municipality). `folded` is `text` in lower
case without diacritics, with the same positions. A `Passage` holds a text, its folded form and the positions of its
keywords.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....text import LOWER, UPPER, fold
from ....vocabulary import EXTRACTION, entries, folded_set, vocabulary
from ...reading.passage import Passage
from .start import INTRODUCERS, JOINERS, NAME_WORDS

_NAMES = vocabulary("names", EXTRACTION)
_KIND_WORDS: dict[str, str] = {
    words: kind for kind, listed in _NAMES["institutions"].items() for words in entries(listed)
}
_TYPE_BY_KIND_WORD = {fold(words): kind for words, kind in _KIND_WORDS.items()}
_ABBREVIATIONS = {fold(words): words for words in _KIND_WORDS if words.isupper()}
_TOWN_KINDS = {fold(words): name for name, listed in _NAMES["towns"].items() for words in entries(listed)}
_STOP_WORDS = (
    (INTRODUCERS - {"organizace", "spolek"})
    | (folded_set(vocabulary("addresses", EXTRACTION)["trailers"]) - {"okres", "okr", "kraj", "cz", "czech"})
    | NAME_WORDS["generic_titles"]
    | NAME_WORDS["not_in_names"]
)
_PLACE_WORD = rf"[{UPPER}](?:[{LOWER}]++(?![{UPPER}][{LOWER}]{{3}} \d)|[{UPPER}]++)"
_TOWN = re.compile(
    rf"[ \x1f](?!Úřad|ÚŘAD)({_PLACE_WORD}"
    rf"(?:(?: (?i:nad|pod|u|na|v|ve|při) | ?[-–] ?| ){_PLACE_WORD}(?! \d+[,/]|:|@)){{0,3}}"
    rf"(?:(?<=Praha) \d\d?\b|-(?:sever|jih|střed|město))?(?:, městsk(?:á část|ý obvod) {_PLACE_WORD}(?:[- ]\w+)?)?)"
)
_RUNS_THE_SITE = re.compile(r"(?:\bje|stranky|web|provozuje|provozovany?|portal|spravce:?|©[ \d-]*) \Z")
_ADJECTIVES = re.compile(rf"(?:\b(?:[{UPPER}]\w+|(?<![\d.] )(?<!\.)\d\d?\.) (?:[{LOWER}]+ ){{0,3}}?)\Z")
_ARE_ADJECTIVES = re.compile(r"(?:(?:\w+(?:[ýáéí]|ov[ao]|ův|ina)|a|\d+\.) )+", re.I)
_OF_A_PLACE = re.compile(r"\w{4,}(?:sk|ck)[ýáé] \w+ \w|\w+ství \w+[sc]ké")
_FIELD_STARTS = re.compile(r"(?:^|[\n\t\x1f:|•·©]|\d{4},?| [-–]) ?\Z")
# A field is text that stands by itself: a line, a cell, or what lies between two separators.
_REST_OF_FIELD = re.compile(
    rf"[ ,\x1f][^@]{{0,160}}?(?=$|[\n\t\x1f|•·©:;!?()]|/(?<!\d/)|(?<=[{LOWER}]{{3}})[{UPPER}][{LOWER}]{{3}}|\s?www\."
    r"|(?P<sentence>(?<![ .]\w)(?<! sv)(?<! okr)(?<! Dr)(?<! nám)\.(?: |\n|$))"
    r"|(?P<identified>,? (?:IČ|se sídlem|sídlem|zapsan|zastoupen))"
    r"|(?:, [^\W\d][\w .]{1,30}?| [^\W\d]+) [\d/]+[a-z]?,? \d{3} ?\d\d\b|,? \d{3} ?\d\d\b)"  # an address
    r"|(?=$|\n|\. Všechna)"
)
_SEAT_IN_THE_NAME = re.compile(rf" se sídlem ve? {_PLACE_WORD}(?: {_PLACE_WORD})?(?=$|[\n\t]| \|)")
_KIND_WITH_COMMAS = re.compile("skola|gymnazium|uciliste|akademie|konzervator|domov|vlastniku|dum deti|ustav")
_WORD = re.compile(r"[^\s,]+")
_VERB = re.compile(r"(?:[aiěyu]l[aoiy]?|uje|ují|ává|ývá|ají|[eíá]me|ízí|ádá|en[aoy]|[^cčkn]e)$")
_LIKE_A_NOUN = re.compile(r"(?:ace|ce|že|še|ře|le|ie|ve|ze|škol[ay]?|kostela|řemesla|divadla|přátel|ženy)$")
_PAGES_OF = re.compile(
    r"(?i:stránk(?:y|ách)|webu?|prezentac[ei]) (?P<adjectives>(?:(?!naš)\w+(?:é|í|ho|ovy|a) |a ){0,3})\Z"
)
_REST_OF_LINE = re.compile(r"[^\n\t!|]{3,100}")
# A year after a name belongs to a copyright notice or a season, unlike the one in "SK Lhota 1921".
_YEAR_AFTER = re.compile(r",? (?:19|20)\d\d(?= ?[-–/] ?\d)|,? 20[2-4]\d\b(?!/)")
_DASH_AFTER_A_NAME = re.compile(rf" [{UPPER}]\w+( [-–] )[{UPPER}]")
_MAX_WORDS = 16


class Institution(NamedTuple):
    """Where an institution's name stands in a text, and its organisation type."""

    start: int
    end: int
    kind: str
    name: str | None = None  # the official name, if the text declines or paraphrases it


def kind_of_institution(name: Passage) -> str | None:
    """Returns the organisation type that a word of the name shows: `public` for "škola", for instance."""
    for _, words in _kind_words_in(name):
        if words in _TYPE_BY_KIND_WORD or fold(_TOWN_KINDS[words]) == words:
            return _TYPE_BY_KIND_WORD.get(words, "public")
    return None


def institutions_in(passage: Passage) -> Iterator[Institution]:
    """Yields each institution that the text names.

    The name is in the nominative, or in the genitive after "the pages of", as in "stránky Základní školy Lhota".
    """
    yield from _institutions_in_nominative(passage)
    for start, end in sorted(passage.keywords("institution_genitive")):
        if found := _owner_of_the_pages(passage.text, start, end):
            yield found


def _kind_words_in(passage: Passage) -> list[tuple[int, str]]:
    """Returns the start and the folded text of each kind word, in text order and the longest first at each position."""
    if not (spans := passage.keywords("institution")):
        return []
    found = [(start, passage.folded[start:end]) for start, end in sorted(spans, key=lambda span: (span[0], -span[1]))]
    return [(start, words) for start, words in found if words in _TYPE_BY_KIND_WORD or words in _TOWN_KINDS]


def _institutions_in_nominative(passage: Passage) -> Iterator[Institution]:
    """Yields each institution whose name is in the nominative, by reading the words around each kind word."""
    done = 0
    for start, words in _kind_words_in(passage):
        read = _town_at if words in _TOWN_KINDS else _institution_at
        found = read(passage, start, words) if start >= done else None
        if found and re.search(_NAMES["only_with"].get(words, ""), passage.folded[found.start : found.end]):
            done = found.end
            yield found


def _owner_of_the_pages(text: str, start: int, end: int) -> Institution | None:
    """Returns the institution that a phrase such as "stránky Základní školy Lhota" (the pages of …) names, or None.

    The kind word, which is in the genitive, runs from `start` to `end`. The result has the name in the nominative.
    """
    pages_of, rest = _PAGES_OF.search(text, max(0, start - 50), start), _REST_OF_LINE.match(text, end)
    if not pages_of or not rest:
        return None
    nominative = _in_nominative(text[pages_of.start("adjectives") : rest.end()])
    nominative = nominative[0].upper() + nominative[1:]
    for found in _institutions_in_nominative(Passage(nominative)):
        cut = len(nominative) - found.end  # characters after the name, the same in both cases
        return Institution(
            pages_of.start("adjectives"), rest.end() - cut, found.kind, nominative[found.start : found.end]
        )
    return None


def _in_nominative(name: str) -> str:
    """Returns the nominative of a genitive: "Římskokatolické farnosti Lhota" gives "Římskokatolická farnost Lhota"."""
    genitives, words = _NAMES["genitives"], name.split(" ")
    first = 0  # the index of the first adjective that belongs to the next noun
    for index, word in enumerate(words):
        if word.lower() in genitives:
            noun, ending = genitives[word.lower()]
            words[index] = word[0] + noun[1:]
            for place in range(first, index):
                words[place] = re.sub(r"é(?:ho)?$", ending, re.sub(r"ovy$", "ova", re.sub(r"ího$", "í", words[place])))
            if words[index + 1 : index + 2] != ["a"]:  # Základní školy a Mateřské školy
                break
            first = index + 2
    return " ".join(words)


def _town_at(passage: Passage, start: int, words: str) -> Institution | None:
    """Returns the town that is named from `start` on, as in "Obec Lhota", or None if no place name follows `words`.

    `words` is the folded kind word at `start`, such as "obec" or "mestsky urad".
    """
    text, folded = passage.text, passage.folded
    if not (town := _TOWN.match(text, start + len(words))):
        return None
    end = town.end()
    for word in _WORD.finditer(folded, town.start(1), end):
        if word[0] in _STOP_WORDS and word[0] not in JOINERS:
            end = len(text[: word.start()].rstrip(" -–"))
            break
    if end <= town.start(1):
        return None
    if text[start].isupper() and fold(_TOWN_KINDS[words]) == words:
        return Institution(start, end, "public")
    if "urad" in words or _RUNS_THE_SITE.search(folded, max(0, start - 16), start):
        return Institution(start, end, "public", f"{_TOWN_KINDS[words]} {text[town.start(1) : end]}")
    return None


def _institution_at(passage: Passage, start: int, words: str) -> Institution | None:
    """Returns the institution whose name holds the kind word at `start`, or None if that word is in no name.

    `words` is the kind word, folded, such as "skola".
    """
    text, folded, kind_end = passage.text, passage.folded, start + len(words)
    if _ABBREVIATIONS.get(words, text[start:kind_end]) != text[start:kind_end]:
        return None
    left = max(0, start - 50)
    line_before = passage.shape[left:start].rpartition("\n")[2]
    adjectives = _ADJECTIVES.search(text, left, start) if "A" in line_before or "0." in line_before else None
    if adjectives and _ARE_ADJECTIVES.fullmatch(adjectives[0]) and fold(adjectives[0].split()[0]) not in _STOP_WORDS:
        start = adjectives.start()
    elif not text[start].isupper():
        return None
    if not (field := _REST_OF_FIELD.match(text, kind_end)):
        return None
    starts_a_field = bool(_FIELD_STARTS.search(text, max(0, start - 7), start))
    # In running text, an institution counts only after a word such as "provozuje" (runs), or before its IČO or seat.
    word_before = folded[max(0, start - 20) : start - 1].rpartition(" ")[2]
    if not (starts_a_field or field["identified"] or (word_before in INTRODUCERS and word_before not in JOINERS)):
        return None
    is_alone = (starts_a_field and not field["sentence"]) or bool(field["identified"])
    year = _YEAR_AFTER.search(text, kind_end, field.end() + 6)
    field_end = min(year.start(), field.end()) if year else field.end()
    proper_end, end = _name_ends(text, folded, kind_end, field_end, is_alone, bool(_KIND_WITH_COMMAS.search(words)))
    if words == "druzstvo" and (seat := _SEAT_IN_THE_NAME.match(text, proper_end)):
        return Institution(start, seat.end(), "company")
    if end > proper_end > kind_end and (dash := _DASH_AFTER_A_NAME.search(text, kind_end, proper_end)):
        return Institution(start, dash.start(1), _TYPE_BY_KIND_WORD[words])  # FBC Lhota - Florbalový klub pro všechny
    if proper_end > kind_end:
        is_whole = is_alone and end and not re.search(r"[-–,\d]", text[proper_end:end])
        return Institution(start, end if is_whole else proper_end, _TYPE_BY_KIND_WORD[words])
    # With no proper noun, only a long title or an adjective of place tells one institution from its kind.
    is_distinctive = is_alone and end and (end - start > 30 or _OF_A_PLACE.match(text, start, end))
    return Institution(start, end, _TYPE_BY_KIND_WORD[words]) if is_distinctive else None


def _name_ends(text: str, folded: str, start: int, field_end: int, is_alone: bool, has_commas: bool) -> tuple[int, int]:
    """Returns two possible ends of an institution's name: after its last proper noun, and after its last word.

    The words from `start`, the end of the kind word, up to `field_end`, the next separator, are read. The second end is
    0 if they turn into a sentence. `is_alone` says that the name stands by itself, and so may hold more lower-case
    words in a row. `has_commas` says that names of this kind, such as schools', may go on after a comma.
    """
    proper_end = end = start
    lower_run = 0
    for count, token in enumerate(_WORD.finditer(text, start, field_end)):
        word, first = folded[token.start() : token.end()], token[0][0]
        if word in JOINERS:
            continue
        is_verb = token[0].islower() and _VERB.search(token[0]) and not _LIKE_A_NOUN.search(token[0])
        is_next_thing = text[end] == "," and not has_commas and not first.islower()
        if is_verb or is_next_thing or word in _STOP_WORDS or lower_run > (5 if is_alone else 2) or count == _MAX_WORDS:
            return proper_end, 0
        if first.islower():
            lower_run = 1 if text[end] == "," else lower_run + 1
        elif not first.isdigit() or (proper_end == token.start() - 1 > start):
            proper_end, lower_run = token.end(), 0
        end = token.end()
    return proper_end, end
