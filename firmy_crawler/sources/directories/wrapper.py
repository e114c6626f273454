"""A wrapper: a small TOML file of selectors for one directory. Whatever it leaves out is recognised."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import tomli_w
from lxml.builder import E

from ...errors import FirmyError
from ...extraction.reading.document import Document, Element
from ...extraction.reading.page import visible_text
from .cards import Entry, links_of
from .elements import MOST, Card, link_url, pattern, sample
from .outline import spans_from
from .websites import listed_website

Selectors = dict[str, list[str]]  # by field; the first selector that matches counts

CONTACT_FIELDS = {"website", "address", "phones", "emails", "company_in", "data_box"}
ENTRY_FIELDS = CONTACT_FIELDS | {"name", "categories", "rating", "rating_count"}
FIELDS = {"card": ENTRY_FIELDS | {"link"}, "detail": ENTRY_FIELDS | {"scope"}}
URL_FIELDS = ("link", "website", "next")
PATTERNS = ("entry_url", "total", "wall_url", "wall_text")
KINDS = {str: "text in quotes", int: "a whole number", dict: "a table"}
STABLE_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*")  # A class or id with a digit varies between entries or releases.
MOST_STEPS = 8  # in a derived selector
HEADER = """# Selectors for one directory, for `-a wrapper=FILE`. Each is CSS or XPath, or a list to try in order.
# Whatever is left out is recognised. The tables [card] and [detail] also take:
# {fields}
"""


@dataclass(frozen=True, slots=True)
class Wrapper:
    entry: str = ""  # selects each entry, or its first element
    span: int = 0  # the usual number of elements in an entry that is a run of siblings
    next: str = ""  # selects the link to the next page
    page_parameter: str = ""  # the query parameter that counts pages from 1
    directory: str = ""  # the prefix of the id of an entry with no site
    entry_url: str = ""  # a pattern for a detail page's path, with a group for the entry's number
    total: str = ""  # a pattern for the announced number of entries, with a group for the number
    wall_url: str = ""  # patterns for a consent wall's URL and text
    wall_text: str = ""
    card: Selectors = field(default_factory=dict)
    detail: Selectors = field(default_factory=dict)

    def entry_number(self, url: str) -> str | None:
        """Returns the entry's number in the URL of a detail page, or None for any other URL."""
        found = self.entry_url and re.search(self.entry_url, urlsplit(url)._replace(scheme="", netloc="").geturl())
        return found[1] if found else None


def load_wrapper(path: Path) -> Wrapper:
    """Reads and validates a wrapper's TOML file."""
    try:
        return wrapper_from(tomllib.loads(path.expanduser().read_text(encoding="utf-8-sig")), str(path))
    except (OSError, ValueError) as error:
        raise FirmyError(f"Cannot read the wrapper {path}, which should be TOML in UTF-8: {error}") from error


def wrapper_from(data: dict[str, Any], source: str) -> Wrapper:
    """Validates parsed TOML and returns it as a wrapper. `source` names the file in error messages."""

    def check(is_right: object, problem: str) -> None:
        """Raises an error that names the file and the `problem`, unless `is_right` is true."""
        if not is_right:
            raise FirmyError(f"In the wrapper {source}, {problem}.")

    values = dict(data)
    for key, value in data.items():
        keys = [known.name for known in fields(Wrapper)]
        check(key in keys, f"`{key}` is not one of the keys {', '.join(keys)}")
        kind = type(getattr(Wrapper(), key))
        check(isinstance(value, kind), f"`{key}` must be {KINDS[kind]}")
        if key in FIELDS:
            values[key] = {name: given if isinstance(given, list) else [given] for name, given in value.items()}
            for name, selectors in values[key].items():
                check(name in FIELDS[key], f"`{name}` in [{key}] is not one of {', '.join(sorted(FIELDS[key]))}")
                for selector in selectors:
                    check(_is_selector(selector), f"{selector!r} for `{name}` is neither CSS nor XPath")
        elif key in PATTERNS:
            groups = _groups_in(value)
            check(groups is not None, f"`{key}` is not a regular expression")
            check(groups or key.startswith("wall") or not value, f"`{key}` needs a group in brackets around the number")
        elif key in ("entry", "next") and value:
            check(_is_selector(value), f"{value!r} for `{key}` is neither CSS nor XPath")
    return Wrapper(**values)


def wrapper_text(wrapper: Wrapper) -> str:
    """Returns the wrapper as the text of a TOML file."""
    values = {key.name: value for key in fields(Wrapper) if (value := getattr(wrapper, key.name))}
    for key in FIELDS.keys() & values.keys():
        values[key] = {name: given[0] if len(given) == 1 else given for name, given in values[key].items()}
    return HEADER.format(fields=", ".join(sorted(ENTRY_FIELDS))) + tomli_w.dumps(values)


def select(element: Element, selector: str) -> list[Any]:
    """Returns what a CSS or XPath selector matches: elements, or strings for text and attributes."""
    from parsel import Selector  # slow to import, and most lists are read with no wrapper

    scope = Selector(root=element, type="html")
    is_xpath = selector.startswith(("/", "./", "(", "@")) or selector == "."
    return [match.root for match in (scope.xpath(selector) if is_xpath else scope.css(selector))]


def select_elements(element: Element, selector: str) -> list[Element]:
    """Returns the elements that a selector matches, without any texts and attributes."""
    return [match for match in select(element, selector) if isinstance(match, Element)]


def select_values(document: Document, card: Card, name: str, selectors: list[str]) -> list[str]:
    """Returns the distinct values that the first matching selector finds in the elements of `card`.

    `name` is the field that is being read. For one of URL_FIELDS, a link gives its `href` instead of its text.
    """
    for selector in selectors:
        matches = (match for element in card for match in select(element, selector))
        if values := [value for match in matches if (value := _match_as_text(document, match, name in URL_FIELDS))]:
            return list(dict.fromkeys(values))
    return []


def _match_as_text(document: Document, match: object, is_url: bool) -> str:
    """Returns a match as a string. An element gives its text, or its link's `href` if the field is a URL."""
    if not isinstance(match, Element):
        return " ".join(str(match).split())
    link = next(match.iter("a"), match) if is_url else None
    return (link is not None and link.get("href")) or visible_text(document, match)


def _is_selector(selector: object) -> bool:
    """Whether the value is a string of valid CSS or XPath."""
    from cssselect import SelectorError

    try:
        return isinstance(selector, str) and select(E.p(), selector) is not None
    except (SelectorError, ValueError):
        return False


def _groups_in(expression: str) -> int | None:
    """Returns the number of groups in a regular expression, or None if it is invalid."""
    try:
        return re.compile(expression).groups
    except re.error:
        return None


def selected_cards(document: Document, entry: str, span: int) -> list[Card]:
    """Returns the elements of each entry that a wrapper's `entry` and `span` select."""
    heads = select_elements(document.root, entry) if entry else []
    return spans_from(heads, span) if span > 1 else [[head] for head in heads]


def entry_selector(document: Document, cards: list[Card]) -> str:
    """Returns a CSS selector that matches the first element of every entry and few other elements, or ""."""
    heads = level = [card[0] for card in cards]
    steps: list[str] = []
    matches = {}
    while level and len(steps) < MOST_STEPS:
        steps.insert(0, _selector_step(level))
        # A path of bare tags would match other things on other pages.
        if re.search(r"[.#]|^(body|main|table|dl)\b", path := " > ".join(steps)):
            for selector in (path, *(f"{path}:has({_selector_step([inner])})" for inner in heads[0].xpath(".//*")[:3])):
                if set(heads) <= set(found := select_elements(document.root, selector)):
                    matches[selector] = len(found)
                if found == heads:
                    return selector
        level = list({parent: None for element in level if (parent := element.getparent()) is not None})
    best = min(matches, key=matches.__getitem__, default="")
    return best if best and len(heads) + 1 >= MOST * matches[best] else ""


def card_selectors(document: Document, entries: list[Entry]) -> Selectors:
    """Returns a selector for the name, the link and the website, each only if it gives the recognised values."""
    selectors: Selectors = {}
    entries = sample(entries)
    readers: dict[str, Callable[[Document, str], str | None]] = {
        "name": lambda _, text: text,
        "link": link_url,
        "website": listed_website,
    }
    for name, read in readers.items():
        wanted = [getattr(entry, name) for entry in entries]
        first = next((entry for entry in entries if getattr(entry, name)), None)
        for element in (
            dict.fromkeys([*(piece.element for piece in first.pieces), *links_of(first.card)]) if first else ()
        ):
            step = _selector_step([element])
            for selector in (step, *(f"{_selector_step([parent])} > {step}" for parent in element.xpath("parent::*"))):
                values = (select_values(document, entry.card, name, [selector]) for entry in entries)
                if [read(document, found[0]) if found else None for found in values] == wanted:
                    selectors.setdefault(name, [selector])
    return selectors


def _selector_step(elements: list[Element]) -> str:
    """Returns one step of a selector: the elements' tag, with an id or a class that all of them have."""
    first = elements[0]
    tag = str(first.tag) if str(first.tag).isalnum() else "*"
    if len(elements) == 1 and STABLE_NAME.fullmatch(first.get("id", "")):
        return f"{tag}#{first.get('id')}"
    for name in first.get("class", "").split():
        is_stable = STABLE_NAME.fullmatch(name) and not pattern("markup.variant").search(name.lower())
        if is_stable and all(name in element.get("class", "").split() for element in elements):
            return f"{tag}.{name}"
    return tag
