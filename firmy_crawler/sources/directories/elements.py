"""Helpers for a directory's links and elements, and for telling a name from a contact or a sentence."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TypeVar

from ...domains import registered_domain
from ...extraction.candidates.names.legal import legal_form
from ...extraction.reading.document import Document, Element
from ...text import fold
from ...vocabulary import vocabulary

Card = list[Element]  # what shows one entry of a list: a single element, or a run of siblings
Item = TypeVar("Item")
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
SAMPLE_SIZE = 24  # entries that are looked at to judge a whole list
RARE, SOME, HALF, MOST = 0.15, 0.3, 0.5, 0.75  # shares of a list's entries
LEGAL_FORM_WORDS, LONGEST_NAME_WORDS = 4, 8
LONGEST_NAME, LONGEST_LABEL, LONGEST_ABBREVIATION = 200, 40, 4  # characters
HOST = re.compile(r"//(?:https?://)?(?:www\.)?([^/?#]*)", re.IGNORECASE)


@cache
def pattern(name: str) -> re.Pattern[str]:
    """Returns a regular expression from `data/entries.toml`, given its table and key as in "text.label"."""
    table, _, key = name.partition(".")
    return re.compile(vocabulary("entries", __package__)[table][key])


@lru_cache(maxsize=64)  # each link is asked about several times in a row
def bare_host(url: str) -> str:
    """Returns the URL's host without `www.`, even for an invalid address."""
    return found[1].lower() if (found := HOST.search(url)) else ""


def is_own_url(document: Document, url: str) -> bool:
    """Whether the URL belongs to the directory, that is to the document's own domain or any subdomain of it."""
    one, other = bare_host(document.url), bare_host(url)
    if one == other or one.split(".")[-2:] != other.split(".")[-2:]:
        return one == other
    return registered_domain(one) == registered_domain(other)


def link_url(document: Document, href: str | None) -> str | None:
    """Returns a link's absolute URL, or None if `href` is empty or a `#fragment`, as in a link worked by a script."""
    return document.resolve(href) if href and href.strip()[:1] not in ("", "#") else None


def printed_urls(text: str) -> list[str]:
    """Returns the web addresses that a text prints, each with `//` before its host."""
    return [url if "//" in url else f"//{url}" for url in pattern("contacts.printed_url").findall(text)]


def url_folder(url: str) -> str:
    """Returns a key that one directory's detail pages share: the path with the query's keys, or the parent path."""
    path, _, query = re.sub(r"^[^/]*//[^/]*|#.*", "", url).partition("?")
    return f"{path}?{re.sub('=[^&]*', '', query)}" if query else path.rstrip("/").rpartition("/")[0].lstrip(".")


def class_and_id(element: Element) -> str:
    """Returns the element's `class` and `id` attributes as one string."""
    return f"{element.get('class', '')} {element.get('id', '')}"


def common_ancestor(first: Element, last: Element) -> Element:
    """Returns the nearest element that is an ancestor of both elements."""
    around_last = set(last.iterancestors())
    return next((element for element in first.iterancestors() if element in around_last), first)


def sample(items: list[Item]) -> list[Item]:
    """Returns at most SAMPLE_SIZE consecutive items from the middle of the list."""
    start = max(0, len(items) - SAMPLE_SIZE) // 2
    return items[start : start + SAMPLE_SIZE]


def mean(values: Sequence[float]) -> float:
    """Returns the average, which for truth values is the share that is true. An empty sequence gives 0."""
    return sum(values) / len(values) if values else 0


def has_legal_form(text: str) -> bool:
    """Whether the text has a legal form such as "s.r.o.", or names a public body."""
    return legal_form(text[:LONGEST_NAME])[1] is not None


def is_sentence(text: str) -> bool:
    """Whether the text is a sentence or a part of one, as opposed to a name."""
    words = text.split()
    if len(words) < 3:
        return False
    lower_case = sum(word[0].islower() for word in words)
    ends_like_sentence = text[-1] in "!?" or (text[-1] == "." and len(words[-1]) > LONGEST_ABBREVIATION)
    is_long_prose = len(words) > LONGEST_NAME_WORDS and lower_case > HALF * len(words)
    is_prose = words[0].islower() or (ends_like_sentence and lower_case > 1) or is_long_prose
    return is_prose and not has_legal_form(" ".join(words[-LEGAL_FORM_WORDS:]))


def first_phrase(text: str) -> str:
    """Returns the text up to its first separator, such as a dash or a comma, but keeps ", s.r.o." and the like."""
    for found in pattern("text.separator").finditer(text, 2, LONGEST_NAME):
        following = text[found.end() :].split(",")[0].split()[:LEGAL_FORM_WORDS]
        if found[0] != ", " or not following or legal_form(" ".join(["x", *following]))[0] != "x":
            return text[: found.start()]
    return text


def begins_with_name(line: str) -> bool:
    """Whether a line may begin with a company's name, as opposed to a contact or a description."""
    first = first_phrase(line)
    if pattern("text.label").match(fold(line[:LONGEST_LABEL])) or pattern("text.no_name").search(fold(first)):
        return False
    is_detail = pattern("contacts.at_start").match(line) or line.partition(" ")[0].islower() or is_sentence(first)
    return not is_detail or has_legal_form(first)  # A company's name may be in lower case, or look like a street.
