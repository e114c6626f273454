"""Finds where a street or a town begins and ends. Each function takes a text, its folded twin and a position."""

import re
from itertools import accumulate

from ....text import LOWER, UPPER, fold, words
from ....vocabulary import entries, folded_set
from ...lexicon import lexicon
from ..names.people import FIRST_NAMES

Span = tuple[int, int]

_WORDS = {name: folded_set(listed) for name, listed in lexicon("addresses").items()}
TOWNS = frozenset(" ".join(words(town)) for town in entries(lexicon("towns")["towns"])) | {"prague", "pilsen"}
TOWN_STARTS = frozenset(town.partition(" ")[0] for town in TOWNS)

_NUMBER = r"\d{1,4}(?: ?[A-Ha-h]\b(?![-.:]\w|:))?"
_NUMBER_KIND = r"[čČ]\. ?(?:p|ev|e|or?)?\.? ?|čp\.? ?|ev\. ?č\. ?|No\. ?"
HOUSE = rf"(?:{_NUMBER_KIND})?{_NUMBER}(?:(?: ?/ ?|-(?=\d))(?:{_NUMBER}|[IVX]{{1,4}}\b|[A-Ha-h]\b))?"
# What may stand between two parts.
SEPARATOR = (
    r"[\s,|•·–—-]|\([^()\n]{1,45}\)"  # punctuation, or a note in brackets
    r"|\d\. ?(?:patro|NP|podlaží|poschodí)|přízemí|(?:[Bb]udova|[Hh]ala|[Vv]chod|P\. ?O\. ?B(?:ox|OX)) \w{1,3}\b"
    r"|(?:PSČ|Město|Obec|Ulice)(?::|(?=[\t\n\x1f]))|(?<=\d )(?:p\.|pošta)"  # the next part's label
)
_HOUSE_BEFORE = re.compile(rf"(?<![\d/:+-])(?<!\d[., ])(?:{HOUSE})\Z")
_HOUSE_AFTER = re.compile(rf"(?<=[^\W\d]{{2}})\.? (?:{HOUSE})(?![\d:]|\.\d| \d\d\b|[^\W\d])")
_STREET_EDGE = re.compile(
    r"[^\w .'’&-]|\s-\s|\b(?:s\. ?r\. ?o|a\. ?s|z\. ?[sú]|o\.p\.s|r\. ?o)\b\.?"  # punctuation, or a legal form
    r"|\.(?:cz|com|eu)\b|\d{4,}|(?<=[^\W\d]{6})\. "  # a domain, a long number, or the end of a sentence
)
_ADJECTIVE = re.compile(r"(?:ova|ská|cká|ní|ová|ná|ina)$")
_NAME_WORD = re.compile(rf"(?<![\w.])[{UPPER}][{LOWER}{UPPER}]*+")
_TOWN_WORD = re.compile(
    rf"(?P<gap>,? ?[-–—] ?|\.? |\.|)(?P<word>[{UPPER}{LOWER}]++|\d{{1,2}}(?![\d/:]|\.\d|\. ?[a-z]| \d(?!\d\d ?\d\d\b)))"
)
_PLACE_EDGE = re.compile(r"[^\w .–—-]|\d{3,}\w?|\d+/\d+\w?|(?<=[^\W\d]{4})\. ")
_CONNECTORS = frozenset(["nad", "pod", "u", "v", "ve", "na", "pri", "n", "p"])
_TOWN_ENDS = re.compile(rf"$|[^\w ]| [^{LOWER}]| (?:{'|'.join(_CONNECTORS)})\b")
_LETTERS = re.compile(r"[a-z]+")
_FOREIGN = re.compile(rf"\b(?:{'|'.join(sorted(_WORDS['foreign']))})\b(?! \d{{1,4}}[,/\n])|stra(?:~|ss)e\b")


def is_town(text: str) -> bool:
    """Whether the text is a known town, perhaps with its district or quarter after it."""
    parts = _LETTERS.findall(fold(text))
    return not TOWNS.isdisjoint(accumulate(parts[:5], "{} {}".format))


def is_foreign(folded: str, start: int, end: int) -> bool:
    """Whether a foreign town or country is named in the address, or just after it."""
    return bool(_FOREIGN.search(folded, start, end)) or bool(_FOREIGN.match(folded[end : end + 40].lstrip(" ,\n-")))


def street_before(text: str, folded: str, end: int) -> Span | None:
    """The street and house number that end at `end`."""
    if not (number := _HOUSE_BEFORE.search(text, max(0, end - 22), end)):
        return None
    name_end = number.start()
    if text[name_end - 1 : name_end].isalpha() and text[end : end + 1] != ",":
        return None
    while name_end and text[name_end - 1] in " \x1f":
        name_end -= 1
    if text[name_end - 1 : name_end] == "," and not number[0][0].isdigit():
        name_end -= 1
    start = _street_start(text, folded, name_end)
    if start is None:
        return (number.start(), end) if "p" in number[0] or "ev" in number[0] else None  # č. p. 17
    return None if folded[start:name_end] in ("praha", "prague") else (start, end)


def _street_start(text: str, folded: str, end: int) -> int | None:
    left = max(0, end - 60)
    edge = max((match.end() for match in _STREET_EDGE.finditer(text, left, end)), default=left)
    tokens = [(edge + match.start(), match[0]) for match in re.finditer(r"(?:[Uu]l\.)|\S+", text[edge:end])][-5:]
    start = None
    for count, (position, token) in enumerate(reversed(tokens)):
        word = folded[position : position + len(token)].rstrip(".")
        if count == 0 and (word in _WORDS["not_streets"] or word[-1:].isdigit() or len(word) < 2):
            return None
        if word in _WORDS["leads"] and not (count == 0 and word in ("ulice", "ul")):
            break
        if word in _WORDS["street_kinds"] or re.fullmatch(r"\d{1,2}\.\D*", token):
            start = position
        elif token[0].isupper():
            last = tokens[-1][1]
            # One adjective is a whole street name, so a capitalised word before it is the firm's or the building's.
            if count == 1 and start is not None and _ADJECTIVE.search(last) and not _may_precede(word, token):
                break
            start = position
            if word in _WORDS["prepositions"] and token[-1] != ".":
                break
        elif (
            token[0].isdigit()
            or (
                start is not None and word not in _CONNECTORS and word not in ("z", "ze", "a", "sv", "gen", "kpt", "dr")
            )
            or (start is None and count >= 2)
        ):
            break
    return start


def _may_precede(word: str, token: str) -> bool:
    is_genitive = word.endswith(("y", "e")) or token.endswith(".")
    return (
        is_genitive
        or word in _WORDS["modifiers"]
        or word in _WORDS["prepositions"]
        or word in ("jana", "karla", "petra", "pavla", "josefa")
    )


def street_after(text: str, folded: str, start: int) -> Span | None:
    """The street and house number that begin at `start`."""
    if number := _HOUSE_AFTER.search(text, start, start + 60):
        street = street_before(text, folded, number.end())
        if street and text[start : street[0]].strip().lower() in ("", "ul.", "ulice"):
            return street
    return None


def town_after(text: str, folded: str, start: int) -> Span | None:
    """The town that begins at `start`, with its district and quarter."""
    end, position, previous = None, start, ""
    for _ in range(9):
        if not (match := _TOWN_WORD.match(text, position)):
            break
        token, gap = match["word"], match["gap"]
        word = folded[match.start("word") : match.end()]
        if _is_trailer(word, folded, match.end()) and previous not in _CONNECTORS:
            break
        if "." in gap and not 0 < len(previous) <= 3:
            break
        if token.isdigit():
            if end is None or int(token) > 22 or previous.isdigit() or not is_town(text[start:end]):
                break
        elif token[0].islower():
            if end is None or not (word in _CONNECTORS or word in _WORDS["town_words"]):
                break
        elif (
            gap == " "
            and end is not None
            and previous not in _CONNECTORS
            and not _continues(text, start, match.start("word"), match.end())
        ):
            break
        position, previous = match.end(), word
        if word not in _CONNECTORS or end is None:
            end = position + (
                len(word) == 1 and token.isalpha() and text[position : position + 1] == "." and token not in "IVX"
            )
    return (start, end) if end is not None and end - start > 1 else None


def _is_trailer(word: str, folded: str, end: int) -> bool:
    return word in _WORDS["trailers"] or folded.startswith((" rep", " kraj", ":", "@", ".cz"), end)


def _continues(text: str, start: int, word_start: int, word_end: int) -> bool:
    """Whether a capitalised word after a plain space still belongs to the town, and begins no name or sentence."""
    word = fold(text[word_start:word_end])
    if word in TOWNS or word in _WORDS["modifiers"] or " ".join(words(text[start:word_end])) in TOWNS:
        return True
    return word not in FIRST_NAMES and bool(_TOWN_ENDS.match(text, word_end))


def place_before(text: str, folded: str, end: int) -> Span | None:
    """The town or quarter that ends at `end`."""
    left = max(0, end - 60)
    edge = max((match.end() for match in _PLACE_EDGE.finditer(text, left, end)), default=left)
    found = None
    for word in _NAME_WORD.finditer(text, edge, end):
        town = town_after(text, folded, word.start())
        if not town or town[1] < end:
            continue
        lead = text[edge : word.start()].rstrip()
        if street_before(text, folded, edge + len(lead)):
            return word.start(), end  # some streets are named like a town
        if not found and (
            not lead.strip() or lead.strip().lower() in _WORDS["leads"] or is_town(text[word.start() : end])
        ):
            found = word.start(), end
    return found
