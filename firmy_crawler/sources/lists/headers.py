"""Recognises what a column of the user's table holds from its header."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal

from ...text import compact, words
from ...vocabulary import entries, vocabulary

BARE_LIST = "input"  # the name of the one column of a list that has no header
MOST_TITLE_ROWS = 30
LONGEST_HEADER = 100

Role = Literal["website", "name", "company_in", "address", "house_number", "town", "postcode", "phone", "email"]
Roles = dict[Role, list[str]]  # the headers of the columns that hold each, best first

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_YEAR = re.compile(r"\b20[2-9][0-9]\b")
_UNNAMED = re.compile(rf"{BARE_LIST}|column \d+")


def header_key(header: str) -> str:
    """`Company name`, `company_name` and `companyName` are one header."""
    return compact(header)


@lru_cache(maxsize=1024)
def names(header: str, kind: str) -> bool:
    """Whether the header has a word of one of the lists in `data/headers.toml`."""
    found, lists = {header_key(header), *words(header)}, vocabulary("headers", __package__)
    return not found.isdisjoint(lists[kind]) and found.isdisjoint(lists["denial"])


def names_only(header: str, kind: str) -> bool:
    return names(header, kind) and all(names(word, kind) for word in words(header))


def is_unnamed(header: str) -> bool:
    return bool(_UNNAMED.fullmatch(header))


def is_about_others(header: str) -> bool:
    """Whether the header names someone other than the row's company, such as its parent or a salesman."""
    return _has_word_of("others", header)


def is_title(text: str) -> bool:
    """Whether the text reads as the title of a list, and not as a company's name."""
    return bool(_YEAR.search(text) or text.rstrip().endswith(":")) or _has_word_of("titles", text)


def _has_word_of(stems: str, text: str) -> bool:
    return any(word.startswith(tuple(listed(stems))) for word in _phrase(text).split())


def label_roles(cells: Sequence[str]) -> set[Role]:
    """What the cells of a row would name, were they headers."""
    labels = tuple(cell for cell in cells if 0 < len(cell) <= LONGEST_HEADER)
    is_website = any(names_only(label, "website") or names_only(label, "link") for label in labels)
    roles = set(header_roles(labels))
    return roles | {"website"} if is_website else roles


@lru_cache(maxsize=256)
def header_roles(headers: tuple[str, ...]) -> Roles:
    """The columns that their headers alone make known. The column of websites is chosen by its cells too."""
    has_surnames = any(_phrase(header) in listed("surnames") for header in headers)
    ranked = sorted((found[:2], place, found[2]) for place, header in enumerate(headers) if (found := _role(header)))
    roles: Roles = {}
    for (_, role), place, phrase in ranked:
        is_person = has_surnames or not set(words(headers[place])).isdisjoint(listed("personal"))
        if not (is_person and phrase in listed("personal_names")):
            roles.setdefault(role, []).append(headers[place])
    # A company has one IČO. Where its cell is empty, a second column may well hold a parent's.
    del roles.get("company_in", [])[1:]
    return roles


def name_keys() -> list[str]:
    """Returns the `header_key` of each usual header of companies' names, the best first."""
    return list(map(header_key, _phrases()["name"]))


def mentioned_role(header: str) -> tuple[Role, list[str]] | None:
    """For a header such as `Telefon obchodníka`: the role that it mentions, and its words that say whose it is."""
    text = f" {_phrase(header)} "
    for role, phrases in reversed(_phrases().items()):
        if role != "name" and any(f" {phrase} " in text for phrase in phrases):
            return role, [word for word in _without(text, phrases).split() if word not in listed("fillers")]
    return None


@lru_cache(maxsize=1024)
def may_be_another_number(header: str) -> bool:
    """Whether the header, such as `Company ID`, names the IČO in some tables and another number in others."""
    found = _role(header)
    return found is not None and found[2] in listed("uncertain")


@lru_cache(maxsize=4096)
def _role(header: str) -> tuple[int, Role, str] | None:
    """The rank, the role and the phrase that gave it."""
    text, found = f" {_phrase(header)} ", []
    for role, phrases in _phrases().items():
        for rank, phrase in enumerate(phrases):
            if f" {phrase} " in text:
                rest = _without(text, phrases).split()  # "Tel./mobil" says one thing twice
                rest = [word for word in rest if word not in _companions(role)]
                if all(word in listed("fillers") for word in rest) and not (role == "name" and _is_number(rest)):
                    found.append((rank, role, phrase))
                    break
    # "Název obce", "Adresa firmy" and "Adresa: PSČ" have a filler that would be a role by itself.
    return min(found, key=lambda match: (match[1] == "name", match[1] == "address"), default=None)


def _companions(role: Role) -> list[str]:
    return entries(vocabulary("headers", __package__)["companions"].get(role, ""))


def _without(text: str, phrases: list[str]) -> str:
    for phrase in sorted(phrases, key=len, reverse=True):
        text = text.replace(f" {phrase} ", " ")
    return text


def _is_number(rest: list[str]) -> bool:
    """`Číslo zákazníka` and `Account number` are no names."""
    return not set(rest).isdisjoint(listed("numbers"))


def _phrase(header: str) -> str:
    return " ".join(word for word in words(_CAMEL_HUMP.sub(" ", header[:LONGEST_HEADER])) if not word.isdigit())


@cache
def _phrases() -> dict[Role, list[str]]:
    return {role: entries(phrases) for role, phrases in vocabulary("headers", __package__)["roles"].items()}


@cache
def listed(name: str) -> list[str]:
    return entries(vocabulary("headers", __package__)["other"][name])
