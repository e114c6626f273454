"""Finds addresses without a postcode: a house number beside a known town, after a label, or before a district."""

import re
from collections.abc import Iterator

from ....text import fold, fold_words, shape
from .grammar import Parts, declined_before
from .parts import TOWN_STARTS, declined_town, is_town, place_before, skip, skip_back, town_after
from .streets import WORDS, Span, looks_like_a_street, street_after, street_before

# A number that follows a word, and what comes after it.
_NUMBER = re.compile(
    r" (?<=[^\W\d]{2} |.\. )[0-9]{1,4}+(?:[/-][0-9]{1,4}+)?+(?<!24/7)(?<! 20[0-9]{2}/[12][0-9])[a-zA-Z]?+"
    r"(?=(?: \([^()\n]{1,45}\))?"
    r"(?:(?P<gap>,\s?|[\n\t\x1f]|\s[-–|·•]\s| ve? | )(?P<word>[A-ZÁ-Ž][^\W\d]+|okr(?:es|\.))|[\n\t,.]|$))"
)
_DIGIT_AFTER_A_WORD = re.compile(r"0(?<=[Aa.] 0)")
_SIGNS = TOWN_STARTS - WORDS["prepositions"] | {
    "okr.",
    "okres",
    "adresa",
    "adrese",
    "sidlo",
    "sidlem",
    "provozovna",
    "ulici",
    "praze",
    "brne",
}
_LABEL = re.compile(r"(?:adresa|sidlo|sidlem|provozovna)(?: [a-z]+)?(?::\s|[\n\t])\Z|(?:na adrese|se sidlem) \Z")
_TOWN_LEADS = re.compile(r"(?:, | [-–|·•] |: |\t)(?=[A-ZÁ-Ž0-9n])")
_LIKE_A_VILLAGE = re.compile(r"(?:ice|ov|ín|any|ky|ec|ná|ní|vá|ká|Lhota|Újezd|ves)$")
_MAY_BE_A_POSTCODE = re.compile(r",?\s\d{3} ?\d\d\s[A-ZÁ-Ž]")  # a foreign one, as a Czech one would have been found
_FIELD_ENDS = re.compile(r"$|[\n\t,.]| [|•(]")


def without_postcode(text: str, folded: str, covered: set[int]) -> Iterator[Parts]:
    for digit in _DIGIT_AFTER_A_WORD.finditer(shape(text)):
        number = None if digit.start() in covered else _NUMBER.match(text, digit.start() - 1)
        if number and _has_a_sign(text, folded, number) and (parts := _around_number(text, folded, number, covered)):
            yield parts


def _has_a_sign(text: str, folded: str, number: re.Match[str]) -> bool:
    """Most numbers are no house's, and reading a street is slow: is there a town, a district or a label near?"""
    start = number.start()
    before = shape(text)[max(0, start - 30) : start].rpartition("\n")[2]
    if "A" not in before and "0." not in before:
        return False
    word, gap = number["word"], number["gap"]
    if word and (" v" in gap or folded[slice(*number.span("word"))] in _SIGNS or _names_a_village(word, gap)):
        return True
    return not _SIGNS.isdisjoint(fold_words(text[max(0, start - 60) : start]).split()[:-1])


def _around_number(text: str, folded: str, number: re.Match[str], covered: set[int]) -> Parts | None:
    if not (street := street_before(text, folded, number.end())) or street[0] in covered:
        return None
    word, gap, after = number["word"], number["gap"], number.start("word")
    before = _town_before(text, folded, street, covered)
    if word and after not in covered:
        if word.startswith("okr"):
            return Parts(street, None, before)
        if gap.strip() in ("v", "ve") and (declined := declined_town(text, folded, after)):
            return Parts(street, None, declined[0], town_name=declined[1])
        town = town_after(text, folded, after) if fold(word) in TOWN_STARTS else None
        # In a list that gives each town first, the town after a street is the next entry's.
        if town and is_town(text[slice(*town)]) and not (before and _leads_a_street(text, folded, before, town)):
            return Parts(street, None, town)
    if before and (
        text[before[1] : street[0]].strip() in (",", "-", "–", "|", "·", "•")
        or looks_like_a_street(text[slice(*street)])
    ):
        return Parts(street, None, before) if gap != " " else None
    if gap == " ":
        return None
    if declined := declined_before(text, folded, street[0]):
        return Parts(street, None, declined[0], town_name=declined[1])
    is_labelled = _LABEL.search(folded, max(0, street[0] - 24), street[0])
    is_in_a_village = word and _names_a_village(word, gap) and looks_like_a_street(text[slice(*street)])
    if not (is_labelled or is_in_a_village) or _MAY_BE_A_POSTCODE.match(text, number.end()):
        return None
    town = town_after(text, folded, after) if word and (gap != "\n" or _LIKE_A_VILLAGE.search(word)) else None
    if town and _FIELD_ENDS.match(text, town[1]) and not street_after(text, folded, after):
        return Parts(street, None, town)
    return Parts(street, None, None) if is_labelled else None


def _names_a_village(word: str, gap: str) -> bool:
    """Most villages are in no list of towns, but end as few other words do."""
    return gap == ", " and word.endswith(("ice", "ov", "ín", "any", "Lhota", "Újezd"))


def _town_before(text: str, folded: str, street: Span, covered: set[int]) -> Span | None:
    end = skip_back(text, street[0])
    end -= text[end - 1 : end] == ":"
    if not text[end : street[0]].strip(" ") or end - 1 in covered or text[end : street[0]].count("\n") > 1:
        return None
    town = place_before(text, folded, end)
    return town if town and is_town(text[slice(*town)]) else None


def _leads_a_street(text: str, folded: str, before: Span, town: Span) -> bool:
    if folded[before[0] : before[0] + 4] == folded[town[0] : town[0] + 4]:
        return False  # a heading that names the same town
    lead = _TOWN_LEADS.match(text, town[1])
    return bool(street_after(text, folded, lead.end() if lead else skip(text, town[1]))) or (
        text[town[1] - 1].isdigit() and "–" in text[slice(*town)]
    )
