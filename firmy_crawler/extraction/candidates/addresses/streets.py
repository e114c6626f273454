"""Finds where a street begins and ends.

A span is a (start, end) pair of positions in `text`. A folded word is in lower case without diacritics.
"""

import re
from functools import lru_cache

from ....text import fold
from ....vocabulary import EXTRACTION, folded_set, vocabulary
from ...reading.passage import Span
from ..candidate import last_match_finder
from ..names.people import FIRST_NAMES

WORDS = {name: folded_set(listed) for name, listed in vocabulary("addresses", EXTRACTION).items() if name != "regions"}
MAX_PART_LENGTH = 60  # characters of a street, of a town, or of what stands between two parts
_MAX_NUMBER_LENGTH = 22  # characters of a house number
_MAX_KIND_LENGTH = 8  # characters before its first digit, as in "ev. č. E12"
CONNECTORS = frozenset(["nad", "pod", "u", "v", "ve", "na", "pri", "n", "p"])

_NUMBER = r"(?:(?<= )E)?\d{1,4}(?:(?: bis| ?[A-Ha-h]|[i-z])\b(?![-.:]\w|:| \d))?"
_NUMBER_KIND = r"[čČ]\. ?(?:p|ev|e|or?)?\.? ?|čp\.? ?|ev\. ?č\. ?|No\. ?"
_SECOND_NUMBER = (
    rf"(?: ?/ ?|-(?=\d)| a (?=\d\d?\b)|,? č\. ?or?\. ?)(?:{_NUMBER}|[IVX]{{1,4}}\b(?!\. ?patro)|[A-Ha-h]\b)"
)
HOUSE = rf"(?:{_NUMBER_KIND})?{_NUMBER}(?:{_SECOND_NUMBER}){{0,2}}"
_HOUSE_BEFORE = re.compile(rf"(?=[\dčČeEN])(?<![\d/:+-])(?<!\d[., ])(?:{HOUSE})\Z")
_HOUSE_AFTER = re.compile(rf"(?<=[^\W\d]{{2}})\.? (?:{HOUSE})(?![\d:]|\.\d| \d\d\b|[^\W\d])")
_LINE_END_AND_LABEL = r"\n(?:(?:[Čč]íslo(?: popisné| domu)?|[Čč]\. ?p\.):\s?|[Čč]íslo popisné\t)?"
NUMBER_LABEL = re.compile(rf"{_LINE_END_AND_LABEL}(?=\d|č)")
_LABEL_BEFORE = re.compile(rf"{_LINE_END_AND_LABEL}\Z")
_DIGIT = re.compile("[0-9]")
_NUMBER_ALONE = re.compile(r"[.č] ?p|ev")  # č. p. 17 needs no street
_after_last_edge = last_match_finder(
    r"(?=[A-ZČŘŠŽ][a-zá-ž]{3})(?<=[a-zá-ž]{4})|"  # words glued by a missing space
    r"[^\w .'’&-]|\s-\s|\b(?:s\. ?r\. ?o|a\. ?s|z\. ?[sú]|o\.p\.s|r\. ?o)\b\.?"  # punctuation, or a legal form
    r"|\.(?:cz|com|eu)\b|\d{4,}|(?<=[^\W\d]{6})\. "  # a domain, a long number, or the end of a sentence
)
_TOKEN = re.compile(r"(?:[Uu]l|[Nn]ám|[Tt]ř)\.|\S+")
_ORDINAL = re.compile(r"\d{1,2}\.\D*")
_ADJECTIVE = re.compile(r"(?:ova|ská|cká|ní|ová|ná|ina)$")
_STREET_WORD = re.compile(
    r"\w(?:ova|ská|cká|ní|ová|ná|ina|ho|ých) \d|\d/\d|^(?:U|Na|Pod|Nad|Za|Ke?|Ve?|\d+\.) |(?i:nám|tř|nábř|sídl|ul\.)"
)


def looks_like_a_street(street: str) -> bool:
    """Tells whether a name and a number have the form of a street's, unlike "Sparta 3" or "Model 12"."""
    return bool(_STREET_WORD.search(street))


def street_before(text: str, end: int, loosely: bool = False) -> Span | None:
    """Returns the span of the street name and house number that end at `end`, or None.

    `loosely` also accepts a name in lower case, or one that a comma or a label separates from its number. Callers set
    it where a postcode follows.
    """
    left = max(0, end - _MAX_NUMBER_LENGTH)
    digit = _DIGIT.search(text, end - 6, end) and _DIGIT.search(text, left, end)
    if not digit or not (number := _HOUSE_BEFORE.search(text, max(left, digit.start() - _MAX_KIND_LENGTH), end)):
        return None
    name_end = number.start()
    if text[name_end - 1 : name_end].isalpha() and text[end : end + 1] != ",":
        return None
    if loosely and (label := _LABEL_BEFORE.search(text, max(0, name_end - 18), name_end)):
        name_end = label.start()
    while name_end and text[name_end - 1] in " \x1f":
        name_end -= 1
    # Beside a postcode, "Kovářská, 14" is a street too, but "Kovářská 14, 16" has no street before its 16.
    if text[name_end - 1 : name_end] == "," and (loosely or not number[0][0].isdigit()):
        name_end -= 1
    edge = _after_last_edge(text, max(0, name_end - MAX_PART_LENGTH), name_end)
    offset = _street_start(text[edge:name_end], loosely)
    if offset is None:
        return (number.start(), end) if _NUMBER_ALONE.search(number[0]) else None
    return None if text[edge + offset : name_end].lower() in ("praha", "praze", "prague") else (edge + offset, end)


def street_after(text: str, start: int) -> Span | None:
    """Returns the span of the street name and house number that begin at `start`, or None."""
    if number := _HOUSE_AFTER.search(text, start, start + MAX_PART_LENGTH):
        street = street_before(text, number.end())
        if street and text[start : street[0]].strip().lower() in ("", "ul.", "ulice"):
            return street
    return None


@lru_cache(maxsize=1024)  # a site's pages repeat its address
def _street_start(text: str, loosely: bool) -> int | None:
    """Returns the start of the street name with which the text ends, or None, reading word by word to the left.

    `loosely` also accepts a name of up to three words in lower case.
    """
    tokens = [(match.start(), match[0]) for match in _TOKEN.finditer(text)][-6:]
    folded = fold(text)
    names = [folded[position : position + len(token)].rstrip(".") for position, token in tokens]
    if not names or names[-1] in WORDS["not_streets"] or names[-1][-1:].isdigit() or len(names[-1]) < 2:
        return None
    start = None
    for count, ((position, token), word) in enumerate(zip(reversed(tokens), reversed(names), strict=True)):
        if word in WORDS["introducers"] and not (count == 0 and word in ("ulice", "ul")):
            break
        # An abbreviated title may begin a street, as in "gen. Vrby".
        is_a_title = start is not None and token[-1] == "." and token.islower() and word in WORDS["within_streets"]
        if word in WORDS["street_kinds"] or is_a_title or _ORDINAL.fullmatch(token):
            start = position
        elif token[0].isupper():
            if start is not None and _precedes_the_street(tokens, names, count):
                break
            start = position
            if word in WORDS["prepositions"] and token[-1] != ".":
                break
        elif token[0].isdigit() or (count >= 3 if start is None else word not in WORDS["within_streets"]):
            break
    if start is not None or not loosely:
        return start
    is_in_lower_case = len(names) <= 3 and "".join(names).isalpha() and WORDS["introducers"].isdisjoint(names)
    return tokens[0][0] if is_in_lower_case else None


def _precedes_the_street(tokens: list[tuple[int, str]], names: list[str], count: int) -> bool:
    """Tells whether a capitalised word names a firm, a building or a person, and so is no part of the street after it.

    `tokens` are the words before the house number with their positions, and `names` are the same words folded. The word
    in question stands `count` words before the last.
    """
    token, word, following = tokens[-1 - count][1], names[-1 - count], tokens[-count][1]
    if count + 1 < len(names) and names[-2 - count] in FIRST_NAMES and not names[-2 - count].endswith(("a", "e", "i")):
        return True  # a surname; a street that is named after a person has the name in the genitive
    is_before_an_adjective = count == 2 and _ADJECTIVE.search(tokens[-1][1][:-1] + "á")  # in any grammatical case
    if following in ("v", "ve", "na") and (token.isupper() or is_before_an_adjective):
        return True
    stem = word[:-1] if word[-1] == "a" else ""  # of a first name, which may have lost an e, as in "Pavla"
    is_patron = stem in FIRST_NAMES or f"{stem[:-1]}e{stem[-1:]}" in FIRST_NAMES
    is_genitive = word.endswith(("y", "e", "ho")) or token[-1] == "." or is_patron
    # One adjective, or a surname such as Palackého, is a whole street name.
    is_whole = count == 1 and bool(_ADJECTIVE.search(tokens[-1][1]) or tokens[-1][1].endswith("kého"))
    is_linked = any(word in WORDS[kind] for kind in ("modifiers", "prepositions", "within_streets"))
    return is_whole and not is_genitive and not is_linked
