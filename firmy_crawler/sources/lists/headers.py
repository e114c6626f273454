"""Recognises from a column's header which role the column has, such as the company's name or its town.

The words are in `data/headers.toml`. A header has a role if it is one of that role's phrases with only filler words
around it.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from ...text import compact, words
from ...vocabulary import entries, vocabulary

BARE_LIST = "input"  # the name of the one column of a list that has no header
MAX_TITLE_ROWS = 30
MAX_HEADER_LENGTH = 100

Role = Literal["website", "name", "company_in", "address", "house_number", "town", "postcode", "phone", "email"]
Roles = dict[Role, list[str]]  # for each role, the headers of the columns that have it, the best first

_VOCABULARY = vocabulary("headers", __package__)
WORDS = {name: entries(listed) for name, listed in _VOCABULARY["other"].items()}  # such as the "fillers"
_PHRASES_BY_ROLE: dict[Role, list[str]] = {role: entries(listed) for role, listed in _VOCABULARY["roles"].items()}
NAME_KEYS = list(map(compact, _PHRASES_BY_ROLE["name"]))  # the `header_key` of each header for names, the best first

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_YEAR = re.compile(r"\b20[2-9][0-9]\b")
_UNNAMED = re.compile(rf"{BARE_LIST}|column \d+")


@lru_cache(maxsize=1024)
def header_key(header: str) -> str:
    """Returns a key that is the same for `Company name`, `company_name` and `companyName`."""
    return compact(header)


@lru_cache(maxsize=1024)
def has_header_word(header: str, kind: str) -> bool:
    """Returns whether the header has a word for this `kind` of column, and no word such as "nemá" that denies it.

    `kind` names a list of words in `data/headers.toml`, such as "website", "link" or "email".
    """
    found = {header_key(header), *words(header)}
    return not found.isdisjoint(_VOCABULARY[kind]) and found.isdisjoint(_VOCABULARY["denial"])


def has_only_header_words(header: str, kind: str) -> bool:
    """Returns whether every word of the header is a word for this `kind` of column, such as "website" or "link".

    With "website", `Web` gives True, and `Starý web` (old website) gives False.
    """
    return has_header_word(header, kind) and all(has_header_word(word, kind) for word in words(header))


def is_unnamed(header: str) -> bool:
    """Returns whether the header is one that we made up for a column that had none."""
    return bool(_UNNAMED.fullmatch(header))


def is_about_others(header: str) -> bool:
    """Returns whether the header names someone other than the row's company, such as its parent or a salesman."""
    return _has_word_of("others", header)


def is_title(text: str) -> bool:
    """Returns whether the text reads as the title of a list, and not as a company's name."""
    return bool(_YEAR.search(text) or text.rstrip().endswith(":")) or _has_word_of("titles", text)


def label_roles(cells: Sequence[str]) -> set[Role]:
    """Returns the roles that a row's cells name when they are read as columns' headers."""
    labels = tuple(cell for cell in cells if 0 < len(cell) <= MAX_HEADER_LENGTH)
    is_website = any(has_only_header_words(label, kind) for label in labels for kind in ("website", "link"))
    roles = set(header_roles(labels))
    return roles | {"website"} if is_website else roles


@lru_cache(maxsize=256)
def header_roles(headers: tuple[str, ...]) -> Roles:
    """Returns the headers grouped by the role that each names, the best first.

    The role "website" is left out, because that column is chosen by its cells too.
    """
    has_surnames = any(_plain_header(header) in WORDS["surnames"] for header in headers)
    ranked = sorted(
        (found[:2], place, found[2]) for place, header in enumerate(headers) if (found := _match_header(header))
    )
    roles: Roles = {}
    for (_, role), place, phrase in ranked:
        is_person = has_surnames or not set(words(headers[place])).isdisjoint(WORDS["personal"])
        if not (is_person and phrase in WORDS["personal_names"]):
            roles.setdefault(role, []).append(headers[place])
    # A company has one IČO. A second column of them may be its parent's, so it is never a fallback.
    del roles.get("company_in", [])[1:]
    return roles


def mentioned_role(header: str) -> tuple[Role, list[str]] | None:
    """Returns the role that a header mentions and its other words, or None if it mentions no role but the name.

    The other words say whose value it is: `Telefon obchodníka` gives "phone" and `["obchodnika"]`.
    """
    text = f" {_plain_header(header)} "
    for role, phrases in reversed(_PHRASES_BY_ROLE.items()):
        if role != "name" and any(f" {phrase} " in text for phrase in phrases):
            return role, [word for word in _without_phrases(text, phrases).split() if word not in WORDS["fillers"]]
    return None


@lru_cache(maxsize=1024)
def may_be_another_number(header: str) -> bool:
    """Returns whether the header, such as `Company ID`, means the IČO in some tables and another number in others."""
    found = _match_header(header)
    return found is not None and found[2] in WORDS["uncertain"]


def _has_word_of(stems: str, text: str) -> bool:
    """Returns whether a word of the text starts with one of the stems in a list of `data/headers.toml`.

    `stems` is the name of that list.
    """
    return any(word.startswith(tuple(WORDS[stems])) for word in _plain_header(text).split())


@lru_cache(maxsize=4096)
def _match_header(header: str) -> tuple[int, Role, str] | None:
    """Returns (rank, role, phrase) for the role's phrase that the header matches, or None if it matches none.

    The rank is the phrase's position in its role's list, where the best comes first.
    """
    text, found = f" {_plain_header(header)} ", []
    for role, phrases in _PHRASES_BY_ROLE.items():
        if match := next(((rank, role, phrase) for rank, phrase in enumerate(phrases) if f" {phrase} " in text), None):
            companions = entries(_VOCABULARY["companions"].get(role, ""))
            rest = set(_without_phrases(text, phrases).split()).difference(companions)
            is_number = role == "name" and not rest.isdisjoint(WORDS["numbers"])  # "Customer number" is no name
            if rest.issubset(WORDS["fillers"]) and not is_number:
                found.append(match)
    # If several roles match, as in "Název obce" (name of town), "name" and "address" give way to the other role.
    return min(found, key=lambda match: (match[1] == "name", match[1] == "address"), default=None)


def _without_phrases(text: str, phrases: list[str]) -> str:
    """Returns the text without any of the phrases. The text must start and end with a space."""
    for phrase in sorted(phrases, key=len, reverse=True):
        text = text.replace(f" {phrase} ", " ")
    return text


def _plain_header(header: str) -> str:
    """Returns the header's words in lower case, without diacritics and numbers, and with camelCase split."""
    return " ".join(word for word in words(_CAMEL_HUMP.sub(" ", header[:MAX_HEADER_LENGTH])) if not word.isdigit())
