"""Finds the town in an address, skips what stands between its parts, and tells whether it is abroad.

`folded` is `text` in lower case without diacritics, with the same positions. A span is a (start, end) pair in them.
Separators are what may stand between two parts: punctuation, labels, regions, and notes such as a floor.
"""

import re
import sys
from functools import cache, lru_cache
from itertools import accumulate

from ....stemming import stem
from ....text import LOWER, UPPER, fold, words
from ....vocabulary import EXTRACTION, entries, vocabulary
from ...reading.passage import Span
from ..candidate import last_match_finder
from ..names.people import FIRST_NAMES, TITLES
from .streets import CONNECTORS, MAX_PART_LENGTH, WORDS, street_before

_ADDRESSES = vocabulary("addresses", EXTRACTION)
BOX = r"(?i:P\. ?O\.? ?Box|PO ?Box|poštovní přihrádka|pošt\. ?přihrádka|p\. ?p\.)(?: č\.)? ?\w{1,4}\b"
REGION = rf"(?i:\b(?:{_ADDRESSES['regions']})(?!\w))"
# What may stand between two parts of an address: punctuation, labels, regions, and notes such as a floor.
_SEPARATOR = (
    r"[\s,;|•·●▪–—-]|(?<=\s)/|/(?=I+\. ?patro)|\([^()\n]{1,45}\)|\($"  # punctuation, or a note in brackets
    rf"|(?:\d|I+V?)\. ?(?:patro|NP|podlaží|poschodí)|přízemí|(?:[Bb]udova|[Hh]ala|[Vv]chod) \w{{1,3}}\b|{BOX}"
    r"|(?:PSČ(?:(?: a|,|/) ?(?:[Mm]ěsto|[Oo]bec))?|(?:Město|Obec)(?:(?: a|,|/) ?PSČ)?|Ulice|Adresa)"
    r"(?::|(?=[\t\n\x1f]))"  # the next part's label
    rf"|(?:(?<=\d )|(?<=\d, ))(?:p\.|pošta)|(?=[A-ZČÚk]){REGION}(?! \d{{1,4}}[,/\n])"
    r"|okr(?:es|\.) [\w -]{3,25}?(?=, (?:PSČ|\d{3} ?\d\d)|,? $|,?$)"
)
_MAY_START_A_SEPARATOR = "(?![ac-gijlmnq-uw-záčéěířšůýž])"  # spares most letters from trying every alternative
_SEPARATORS = re.compile(rf"(?:{_MAY_START_A_SEPARATOR}(?:{_SEPARATOR}))*")
# The ends of the separators. Searching backwards is slow, so it is done only after one of these.
_SEPARATOR_ENDINGS = "Č|R|patro|NP|ží|dí|mí|sto|Sto|bec|lice|šta|resa|lika|lic|raj|sko|hia|čina|o Praha|orava|chy|ký"
_ENDINGS_BEFORE_A_NUMBER = "ova|ala|hod|ox|OX|dka"
_REVERSED_SEPARATOR_HINT = re.compile(
    rf"[^\w:]|:?(?:{_SEPARATOR_ENDINGS[::-1]})|\w{{1,4}} ?(?:{_ENDINGS_BEFORE_A_NUMBER[::-1]}|\.[čp])"
)
_SEPARATORS_BEFORE = re.compile(rf"{_MAY_START_A_SEPARATOR}(?:(?<=\d)\.(?=\s))?(?:{_SEPARATOR})*$")
_NOTE = re.compile(rf"(?:{'|'.join(entries(_ADDRESSES['notes']))})\b", re.I)

_FOLDED_TOWNS = {town: " ".join(words(town)) for town in entries(vocabulary("towns", EXTRACTION)["towns"])}
TOWNS = frozenset([*_FOLDED_TOWNS.values(), "prague", "pilsen"])
TOWN_STARTS = frozenset(town.partition(" ")[0] for town in TOWNS)
_PLACE_STEMS = frozenset(vocabulary("place_words", EXTRACTION)["stems"].split())
_LARGE_CITIES = ("praha", "prague", "brno", "ostrava", "plzen")  # their quarters also have names that no list holds
_REGION = re.compile(REGION)
_ROMAN_NUMERAL = re.compile(r"[IVX]+")
MAX_DISTRICT = 22  # Praha 22
_MAX_TOWN_WORDS = 9

_CAPITALISED_WORD = re.compile(rf"(?<![\w.])[{UPPER}][{LOWER}{UPPER}]*+")
_TOWN_WORD = re.compile(
    rf"(?P<gap>,? ?[-–—] ?|\.? |\.|)(?P<word>[{UPPER}{LOWER}]++|\d{{1,2}}(?![\d/:]|\.\d|\. ?[a-z]| \d(?!\d\d ?\d\d\b)))"
)
_after_last_edge = last_match_finder(r"/(?<=\d/)(?<!\d{3}/)\d+\w?|[^\w .–—-]|\d{3,}\w?|\. (?<=[^\W\d]{4}\. )")
# All that a town's name can hold, and the two characters after it, which tell where the name ends.
_TOWN_AND_CONTEXT = re.compile(r"(?:[\w \x1f./–—-]{1,100}+|, ?[-–—]){0,4}+.{0,2}", re.DOTALL)
_TOWN_ENDS = re.compile(rf"$|[^\w ]| [^{LOWER}]| (?:{'|'.join(CONNECTORS)})\b")
_SUFFIX = re.compile(r" [np]/[A-ZČŠŽ]\w*\.?| a Přívoz")  # Brandýs n/L
_BETWEEN_POSTCODE_AND_COLON = re.compile(r"(?<=\d\d )\w+:")
_AFTER_NO_TOWN = (" rep", ":", "@", ".cz")  # what follows a country, a label, a mailbox or a domain
_LINE_ENDS = re.compile(r"$|[\n\t,]")
_LETTERS = re.compile(r"[a-z]+")
_UP_TO_FOUR_WORDS = re.compile(r"[a-z]+(?:[ -][a-z]+){0,3}")
_DISTRICT = re.compile(r" \d\d?(?![\d/:]|\.\d)")
_FOREIGN = "|".join(sorted(WORDS["foreign"]))
_FOREIGN_WITHIN = re.compile(
    rf"\b(?:{_FOREIGN})\b(?! \d{{1,4}}[,/\n])|(?:stra(?:~|ss)e|weg|platz|gasse|allee|gatan|vagen)\b"
    r"|\b(?:via|rue|avenue|calle) "
    r"|\b[089]\d\d ?\d\d\b"  # a Slovak postcode
)
_FOREIGN_NAMESAKE = re.compile("|".join(rf"{name}(?<!\w{name})\b" for name in WORDS["foreign_namesakes"]))
_CZECH_POSTCODE = re.compile(r"\b[1-7]\d\d ?\d\d\b")
_FOREIGN_AFTER = re.compile(rf"(?: [a-z]+){{0,2}}[ ,\n(|-]+(?:{_FOREIGN})\b(?! \d|, [a-z ]+ \d)")


def skip_separators_back(text: str, end: int) -> int:
    """Returns the start of the separators that end at `end`."""
    left = max(0, end - MAX_PART_LENGTH)
    plain = left + len(text[left:end].rstrip(" ,\n\t\x1f"))
    if not _REVERSED_SEPARATOR_HINT.match(text[max(0, plain - 12) : plain][::-1]) and "okr" not in text[left:plain]:
        return plain
    gap = _SEPARATORS_BEFORE.search(text, left, end)
    return gap.start() if gap else end


def skip_separators(text: str, start: int) -> int:
    """Returns the end of the separators that begin at `start`."""
    gap = _SEPARATORS.match(text, start, start + MAX_PART_LENGTH)
    return gap.end() if gap else start


def is_note(text: str, start: int) -> bool:
    """Tells whether the text at `start` says how to find the door, such as "areál ZD", and so names no quarter."""
    return bool(_NOTE.match(text, start))


def is_foreign(folded: str, start: int, end: int) -> bool:
    """Tells whether a foreign street, town or country is named in the address, or just after it."""
    if _FOREIGN_NAMESAKE.search(folded, start, end + 12) and not _CZECH_POSTCODE.search(folded, start, end):
        return True
    return _names_a_foreign_place(folded[start:end]) or bool(_FOREIGN_AFTER.match(folded, end, end + 50))


@lru_cache(maxsize=256)  # reading one address asks several times
def is_town(text: str) -> bool:
    """Tells whether the text is a known town, perhaps with its district or quarter after it."""
    parts = _LETTERS.findall(fold(text))
    return not TOWNS.isdisjoint(accumulate(parts[:5], "{} {}".format))


@lru_cache(maxsize=256)
def is_place(text: str) -> bool:
    """Tells whether every word of the text occurs in the name of some Czech town, village or quarter."""
    return all(len(word) < 3 or stem(word) in _PLACE_STEMS for word in _LETTERS.findall(fold(text)))


def declined_town(text: str, folded: str, start: int) -> tuple[Span, str] | None:
    """Returns the span and the nominative of a known town that begins at `start` in any grammatical case."""
    if not text[start : start + 1].isupper() or not (run := _UP_TO_FOUR_WORDS.match(folded, start)):
        return None
    parts = _LETTERS.findall(run[0])
    for count in range(len(parts), 0, -1):
        if name := _towns_by_stems(parts[0][:2]).get(" ".join(map(stem, parts[:count]))):
            end = start + len(" ".join(parts[:count]))
            district = _DISTRICT.match(text, end) if name == "Praha" else None
            return ((start, district.end()), name + district[0]) if district else ((start, end), name)
    return None


def lower_case_town(folded: str, start: int) -> Span | None:
    """Returns the span of the longest known town that begins at `start`, with its district, whatever its capitals."""
    run = _UP_TO_FOUR_WORDS.match(folded, start)
    known = [name for name in accumulate(_LETTERS.findall(run[0] if run else ""), "{} {}".format) if name in TOWNS]
    if not known:
        return None
    district = _DISTRICT.match(folded, start + len(known[-1]))
    return start, district.end() if district else start + len(known[-1])


def town_after(text: str, start: int, limit: int = sys.maxsize) -> Span | None:
    """Returns the span of the town that begins at `start`, with its district and quarter, or None.

    A word is no part of the town if a colon, an "@" or ".cz" follows it before the position `limit`.
    """
    near = match[0] if (match := _TOWN_AND_CONTEXT.match(text, start)) else ""
    length = _town_end(near, min(limit - start, len(near)), bool(_BETWEEN_POSTCODE_AND_COLON.match(text, start)))
    return (start, start + length) if length else None


def place_before(text: str, end: int) -> Span | None:
    """Returns the span of the town or quarter whose name ends at the position `end`, or None."""
    edge = _after_last_edge(text, max(0, end - MAX_PART_LENGTH), end)
    found = None
    for word in _CAPITALISED_WORD.finditer(text, edge, end):
        town = town_after(text, word.start(), end)
        if not town or town[1] < end:
            continue
        words_before = text[edge : word.start()].rstrip()
        if street_before(text, edge + len(words_before)):
            return word.start(), end  # some streets are named like a town
        before = words_before.strip().lower()
        if not found and (not before or before in WORDS["introducers"] or is_town(text[word.start() : end])):
            found = word.start(), end
    return found


@lru_cache(maxsize=256)
def _names_a_foreign_place(folded: str) -> bool:
    """Tells whether a folded address has a foreign country, city, kind of street or postcode."""
    return bool(_FOREIGN_WITHIN.search(folded))


@lru_cache(maxsize=1024)  # a site's pages repeat its address
def _town_end(text: str, limit: int, is_after_postcode: bool) -> int | None:
    """Returns the end of the town with which the text begins, or None, taking words until one cannot belong to it.

    A word that a colon, an "@" or ".cz" follows before the position `limit` is a label, a mailbox or a domain, and so
    is left out. `is_after_postcode` says that a postcode precedes the text, so its first word is kept even then.
    """
    folded = fold(text)
    end, position, previous = None, 0, ""
    for _ in range(_MAX_TOWN_WORDS):
        if not (match := _TOWN_WORD.match(text, position)):
            break
        if end and (suffix := _SUFFIX.match(text, end)):
            return suffix.end()
        token, position = match["word"], match.end()
        word = folded[match.start("word") : position]
        # A word before a colon is a label, unless it comes right after a postcode.
        is_label = folded.startswith(_AFTER_NO_TOWN, position, limit) and not (end is None and is_after_postcode)
        if (is_label or word in WORDS["trailers"] or word in TITLES) and previous not in CONNECTORS:
            break
        if not _fits_the_town(text, end, match, word, previous):
            break
        previous, following = word, text[position : position + 2]
        is_roman_five = token == "V" and not following[1:].isalpha()  # "V" is also a preposition
        if word not in CONNECTORS or end is None or is_roman_five:
            is_initial = len(word) == 1 and token.isalpha() and following[:1] == "." and token not in "IVX"
            end = position + 1 if is_initial else position
    return end if end and end > 1 else None


@cache
def _towns_by_stems(start: str) -> dict[str, str]:
    """Returns the name of each town that begins with the folded letters `start`, by the stems of its words.

    A stem is a word without its case ending, so an inflected name finds its town too.
    """
    towns = [town for town, folded in reversed(_FOLDED_TOWNS.items()) if folded.startswith(start)]
    return {" ".join(map(stem, words(town))): town for town in towns} | {"praz": "Praha"}


def _fits_the_town(text: str, end: int | None, match: re.Match[str], word: str, previous: str) -> bool:
    """Tells whether the word in `match` can be added to the town's name, which so far is `text[:end]`.

    `word` is that word folded, and `previous` is the word before it. `end` is None if no word has been taken yet.
    """
    token, gap = match["word"], match["gap"]
    if "." in gap and not (len(previous) <= 3 and previous.isalpha()):  # a full stop that ends a sentence
        return False
    if end is None:
        return not token.isdigit() and not token[0].islower()
    if token.isdigit():
        is_district = int(token) <= MAX_DISTRICT or (int(token) <= 50 and bool(_LINE_ENDS.match(text, match.end())))
        return is_district and not previous.isdigit() and is_town(text[:end])
    if token[0].islower():
        return word in CONNECTORS or word in WORDS["town_words"]
    if _is_past_the_town(text, end, match):
        return False
    return gap != " " or previous in CONNECTORS or _continues_the_town(text, match.start("word"), match.end())


def _is_past_the_town(text: str, end: int, match: re.Match[str]) -> bool:
    """Tells whether the word in `match` is no longer part of the town's name, which so far is `text[:end]`.

    That is so if the word is a region, or if it names no place and the town's name is already complete.
    """
    token, word_start = match["word"], match.start("word")
    if not token[0].isupper() or _ROMAN_NUMERAL.fullmatch(token):
        return False
    town = words(text[:end])
    if " ".join([*town, *words(text[end : match.end()])]) in TOWNS or town[-1] in WORDS["modifiers"]:
        return False
    if _REGION.match(text, word_start):
        return True
    if not (is_town(text[:end]) or (is_place(text[:end]) and not text.endswith(tuple("áéíý"), 0, end))):
        return False
    if match.start() > end:  # after a preposition: "Lhota u Vsetína" goes on, and "Vsetín v OC Jiskra" does not
        return not is_place(token) or (len(token) == 2 and token.isupper())
    return not is_place(token) and not (town[0] in _LARGE_CITIES and match["gap"].strip(" ."))


def _continues_the_town(text: str, word_start: int, word_end: int) -> bool:
    """Tells whether a capitalised word after a plain space belongs to the town, and begins no name or sentence."""
    word = fold(text[word_start:word_end])
    if word in TOWNS or word in WORDS["modifiers"] or " ".join(words(text[:word_end])) in TOWNS:
        return True
    is_after_adjective = text.endswith(("é ", "á ", "ý ", "í ", "ovo "), 0, word_start) and is_place(word)
    return word not in FIRST_NAMES and (is_after_adjective or bool(_TOWN_ENDS.match(text, word_end)))
