"""Finds where a street begins and ends.

`folded` is `text` in lower case without diacritics, with the same positions. A span is a (start, end) pair in them.
"""

import re

from ....text import shape
from ....vocabulary import folded_set
from ...lexicon import lexicon
from ..names.people import FIRST_NAMES

Span = tuple[int, int]

WORDS = {name: folded_set(listed) for name, listed in lexicon("addresses").items() if name != "regions"}
CONNECTORS = frozenset(["nad", "pod", "u", "v", "ve", "na", "pri", "n", "p"])

_NUMBER = r"(?:(?<= )E)?\d{1,4}(?:(?: bis| ?[A-Ha-h]|[i-z])\b(?![-.:]\w|:| \d))?"
_NUMBER_KIND = r"[čČ]\. ?(?:p|ev|e|or?)?\.? ?|čp\.? ?|ev\. ?č\. ?|No\. ?"
_SECOND_NUMBER = (
    rf"(?: ?/ ?|-(?=\d)| a (?=\d\d?\b)|,? č\. ?or?\. ?)(?:{_NUMBER}|[IVX]{{1,4}}\b(?!\. ?patro)|[A-Ha-h]\b)"
)
HOUSE = rf"(?:{_NUMBER_KIND})?{_NUMBER}(?:{_SECOND_NUMBER}){{0,2}}"
_HOUSE_BEFORE = re.compile(rf"(?<![\d/:+-])(?<!\d[., ])(?:{HOUSE})\Z")
_HOUSE_AFTER = re.compile(rf"(?<=[^\W\d]{{2}})\.? (?:{HOUSE})(?![\d:]|\.\d| \d\d\b|[^\W\d])")
NUMBER_LABEL = re.compile(r"\n(?:(?:[Čč]íslo(?: popisné| domu)?|[Čč]\. ?p\.):\s?|[Čč]íslo popisné\t)?(?=\d|č)")
_LABEL_BEFORE = re.compile(r"\n(?:(?:[Čč]íslo(?: popisné| domu)?|[Čč]\. ?p\.):\s?|[Čč]íslo popisné\t)?\Z")
_NUMBER_ALONE = re.compile(r"[.č] ?p|ev")  # č. p. 17 needs no street
_STREET_EDGE = re.compile(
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


def street_before(text: str, folded: str, end: int, loosely: bool = False) -> Span | None:
    """Returns the street and house number that end at `end`.

    `loosely` is for a street beside a postcode, which may be in lower case or be set apart from its number.
    """
    near = shape(text)[max(0, end - 22) : end]
    if "0" not in near[-6:] or not (
        number := _HOUSE_BEFORE.search(text, max(0, end - 22, end - len(near) + near.index("0") - 8), end)
    ):
        return None
    name_end = number.start()
    if text[name_end - 1 : name_end].isalpha() and text[end : end + 1] != ",":
        return None
    if (
        loosely
        and "\n" in text[max(0, end - 30) : end]
        and (label := _LABEL_BEFORE.search(text, max(0, name_end - 18), name_end))
    ):
        name_end = label.start()
    while name_end and text[name_end - 1] in " \x1f":
        name_end -= 1
    # Beside a postcode, "Kovářská, 14" is a street too, but "Kovářská 14, 16" has no street before its 16.
    if text[name_end - 1 : name_end] == "," and (loosely or not number[0][0].isdigit()):
        name_end -= 1
    start = _street_start(text, folded, name_end, loosely)
    if start is None:
        return (number.start(), end) if _NUMBER_ALONE.search(number[0]) else None
    return None if folded[start:name_end] in ("praha", "praze", "prague") else (start, end)


def street_after(text: str, folded: str, start: int) -> Span | None:
    """Returns the street and house number that begin at `start`."""
    if number := _HOUSE_AFTER.search(text, start, start + 60):
        street = street_before(text, folded, number.end())
        if street and text[start : street[0]].strip().lower() in ("", "ul.", "ulice"):
            return street
    return None


def _street_start(text: str, folded: str, end: int, loosely: bool) -> int | None:
    """Returns the start of the street name that ends at `end`, or None, reading word by word to the left.

    `loosely` also accepts a name of up to three words in lower case.
    """
    left = max(0, end - 60, text.rfind("\n", max(0, end - 60), end))
    edge = max((match.end() for match in _STREET_EDGE.finditer(text, left, end)), default=left)
    tokens = [(match.start(), match[0]) for match in _TOKEN.finditer(text, edge, end)][-6:]
    names = [folded[position : position + len(token)].rstrip(".") for position, token in tokens]
    if not names or names[-1] in WORDS["not_streets"] or names[-1][-1:].isdigit() or len(names[-1]) < 2:
        return None
    start = None
    for count, ((position, token), word) in enumerate(zip(reversed(tokens), reversed(names), strict=True)):
        if word in WORDS["introducers"] and not (count == 0 and word in ("ulice", "ul")):
            break
        # As in "gen. Vrby".
        is_a_title = start is not None and token[-1] == "." and token.islower() and word in WORDS["within_streets"]
        if word in WORDS["street_kinds"] or is_a_title or _ORDINAL.fullmatch(token):
            start = position
        elif token[0].isupper():
            if start is not None and _precedes_the_street(tokens, names, count):
                break
            start = position
            if word in WORDS["prepositions"] and token[-1] != ".":
                break
        elif (
            token[0].isdigit()
            or (start is not None and word not in WORDS["within_streets"])
            or (start is None and count >= 3)
        ):
            break
    if (
        start is None
        and loosely
        and len(names) <= 3
        and "".join(names).isalpha()
        and WORDS["introducers"].isdisjoint(names)
    ):
        return tokens[0][0]  # written in lower case
    return start


def _precedes_the_street(tokens: list[tuple[int, str]], names: list[str], count: int) -> bool:
    """Tells whether a capitalised word names a firm, a building or a person, and so is no part of the street after it.

    `tokens` are the words before the house number with their positions, and `names` are the same words folded. The word
    in question stands `count` words before the last.
    """
    token, word, following = tokens[-1 - count][1], names[-1 - count], tokens[-count][1]
    if count + 1 < len(names) and names[-2 - count] in FIRST_NAMES and not names[-2 - count].endswith(("a", "e", "i")):
        return True  # a surname: streets have their patrons' names in the genitive
    if following in ("v", "ve", "na") and (
        token.isupper() or (count == 2 and _ADJECTIVE.search(tokens[-1][1][:-1] + "á"))
    ):
        return True
    is_genitive = (
        word.endswith(("y", "e", "ho")) or token[-1] == "." or (word[-1] == "a" and _is_first_name_stem(word[:-1]))
    )
    # One adjective, or a surname such as Palackého, is a whole street name.
    is_whole = count == 1 and bool(_ADJECTIVE.search(tokens[-1][1]) or tokens[-1][1].endswith("kého"))
    is_linked = any(word in WORDS[kind] for kind in ("modifiers", "prepositions", "within_streets"))
    return is_whole and not is_genitive and not is_linked


def _is_first_name_stem(stem: str) -> bool:
    """Tells whether the stem is a first name's, which may have lost an e, as "pavl" of Pavel has."""
    return stem in FIRST_NAMES or f"{stem[:-1]}e{stem[-1:]}" in FIRST_NAMES
