"""Recognises what a column of the user's table holds from its header."""

import re
from functools import cache, lru_cache
from typing import Literal

from ...text import compact, words
from ...vocabulary import entries, vocabulary

BARE_LIST = "input"  # the name of the one column of a list that has no header

Role = Literal["website", "name", "company_in", "address", "house_number", "town", "postcode", "phone", "email"]

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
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


@lru_cache(maxsize=256)
def header_roles(headers: tuple[str, ...]) -> dict[Role, list[str]]:
    """The headers that tell of the row's company, by what they tell, best first. Websites are found by content too."""
    has_surnames = any(_phrase(header) in listed("surnames") for header in headers)
    ranked = sorted((found[:2], place, found[2]) for place, header in enumerate(headers) if (found := _role(header)))
    roles: dict[Role, list[str]] = {}
    for (_, role), place, phrase in ranked:
        is_person = has_surnames or not set(words(headers[place])).isdisjoint(listed("personal"))
        if not (is_person and phrase in listed("personal_names")):
            roles.setdefault(role, []).append(headers[place])
    return roles


@lru_cache(maxsize=1024)
def may_be_another_number(header: str) -> bool:
    """Whether the header, such as `Company ID`, names the IČO in some tables and another number in others."""
    found = _role(header)
    return found is not None and found[2] in listed("uncertain")


def _role(header: str) -> tuple[int, Role, str] | None:
    """The rank, the role and the phrase that gave it."""
    text, found = f" {_phrase(header)} ", []
    for role, phrases in _phrases().items():
        for rank, phrase in enumerate(phrases):
            if f" {phrase} " in text:
                rest = _without(text, phrases).split()  # "Tel./mobil" says one thing twice
                rest = [word for word in rest if role != "address" or word not in listed("house_numbers")]
                if all(word in listed("fillers") for word in rest) and not (role == "name" and _is_number(rest)):
                    found.append((rank, role, phrase))
                    break
    # "Název obce", "Adresa firmy" and "Adresa: PSČ" have a filler that would be a role by itself.
    best = min(found, key=lambda match: (match[1] == "name", match[1] == "address"), default=None)
    if best is None and names(header, "company_in") and len(header.split()) <= 3:
        return len(_phrases()["company_in"]), "company_in", "ico"  # such as "IČO/RČ"
    return best


def _without(text: str, phrases: list[str]) -> str:
    for phrase in sorted(phrases, key=len, reverse=True):
        text = text.replace(f" {phrase} ", " ")
    return text


def _is_number(rest: list[str]) -> bool:
    """`Číslo zákazníka` and `Account number` are no names."""
    return not set(rest).isdisjoint(listed("numbers"))


def _phrase(header: str) -> str:
    return " ".join(word for word in words(_CAMEL_HUMP.sub(" ", header[:100])) if not word.isdigit())


@cache
def _phrases() -> dict[Role, list[str]]:
    return {role: entries(phrases) for role, phrases in vocabulary("headers", __package__)["roles"].items()}


@cache
def listed(name: str) -> list[str]:
    return entries(vocabulary("headers", __package__)["other"][name])
