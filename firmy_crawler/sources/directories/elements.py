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

EntryElements = list[Element]  # one entry: a single element, or a run of siblings
Item = TypeVar("Item")
SAMPLE_SIZE = 24  # entries that are looked at to judge a whole list
HOST = re.compile(r"//(?:https?://)?(?:www\.)?([^/?#]*)", re.IGNORECASE)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
DOMAIN = re.compile(
    r"(?:https?://)?(?:[a-z0-9-]{1,63}\.){1,5}(?!php|htm|asp|jsp)[a-z]{2,24}(?::\d+)?(?:/\S*)?", re.IGNORECASE
)
PRINTED_ADDRESS = re.compile(r"(?<![\w@./-])(?:https?://|www\.)[\w.:-]{3,200}(?:/[^\s,;)]{0,200})?")
FILE = re.compile(r"\.(?:pdf|jpe?g|png|gif|webp|svg|docx?|xlsx?|zip)$", re.IGNORECASE)
POSTCODE = re.compile(r"(?<![\d ] )(?<!\d)\d{3} ?\d\d,? +[^\W\d]")
# Matches an e-mail, a site, a phone, a postcode or a legal form. The leading character class makes the search fast.
CONTACT = re.compile(
    r"[@.H0-9](?:(?<=@)\w|(?<=\d)\d\d ?\d\d(?:\d ?\d\d\d| [A-ZČŘŠÚŽ])"
    r"|(?<=www\.)|(?<=r\.) ?o\b|(?<= [az]\.) ?s\.|(?<=GmbH|Ltd\.|Inc\.))"
)
# Matches what separates a name from the rest of its line.
SEPARATOR = re.compile(r" [-–—|/•](?: |$)|[,;:](?: |$)| \(|\s(?=www\.|https?:|[Tt]el\b)")
# Matches a line that begins with a phone, an e-mail, a site or a street.
CONTACT_FIRST = re.compile(r"[\d+(][\d /()+-]{5}|\S+@\w|www\.|https?:|[^,]{2,40} \d{1,4}[a-z]?(?:/\d+\w?)?(?:, |$)")
LEGAL_FORM_WORDS, LONGEST_NAME_WORDS = 4, 8
LONGEST_NAME, LONGEST_LABEL, LONGEST_ABBREVIATION = 200, 40, 4  # characters
SENTENCE_LOWER_CASE = 0.6  # the share of a sentence's words that begin in lower case
# Captures the domain of an e-mail or of a `www.` address.
CONTACT_DOMAIN = re.compile(r"(?:\w@|www\.)([a-z0-9-]{1,63}(?:\.[a-z]{2,24}){1,2})\b")


def common_ancestor(first: Element, last: Element) -> Element:
    """Returns the nearest element that is an ancestor of both elements."""
    around_last = set(last.iterancestors())
    return next((element for element in first.iterancestors() if element in around_last), first)


@lru_cache(maxsize=64)  # each link is asked about several times in a row
def bare_host(url: str) -> str:
    """Returns the host without `www.`, even for an invalid address."""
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


def class_and_id(element: Element) -> str:
    """Returns the element's class names and id."""
    return f"{element.get('class', '')} {element.get('id', '')}"


@cache
def pattern(table: str, name: str) -> re.Pattern[str]:
    """Returns a regular expression from `data/entries.toml`."""
    return re.compile(vocabulary("entries", __package__)[table][name])


def url_folder(url: str) -> str:
    """Returns a key that one directory's detail pages share: the path with the query's keys, or the parent path.

    The parent path is used for a URL that has no query.
    """
    path, _, query = url.partition("#")[0].partition("?")
    path = "/" + "".join(path.split("/", 3)[3:]) if "//" in path else path
    if query:
        return f"{path}?{sorted(pair.partition('=')[0] for pair in query.split('&'))}"
    return path.rstrip("/").rpartition("/")[0].lstrip(".")


def sample(items: list[Item], size: int = SAMPLE_SIZE) -> list[Item]:
    """Returns at most `size` items, evenly spaced."""
    if len(items) <= size:
        return items
    return [items[(2 * index + 1) * len(items) // (2 * size)] for index in range(size)]


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0


def is_sentence(text: str) -> bool:
    """Whether the text is a sentence or a part of one, as opposed to a name."""
    words = text.split()
    if len(words) < 3 or legal_form(" ".join(words[-LEGAL_FORM_WORDS:]))[1]:
        return False
    lower_case = sum(word[0].islower() for word in words)
    ends_like_sentence = text[-1] in "!?" or (text[-1] == "." and len(words[-1]) > LONGEST_ABBREVIATION)
    is_long_prose = len(words) > LONGEST_NAME_WORDS and lower_case > SENTENCE_LOWER_CASE * len(words)
    return words[0].islower() or (ends_like_sentence and lower_case > 1) or is_long_prose


def first_phrase(text: str) -> str:
    """Returns the text up to its first separator, such as a dash or a comma, but keeps ", s.r.o." and the like."""
    for found in SEPARATOR.finditer(text, 2, LONGEST_NAME):
        following = text[found.end() :].split(",")[0].split()[:LEGAL_FORM_WORDS]
        if found[0] != ", " or not following or legal_form(" ".join(["x", *following]))[0] != "x":
            return text[: found.start()]
    return text


def is_detail(line: str) -> bool:
    """Whether a line is a contact or a description, as opposed to the name of a company."""
    first = first_phrase(line)
    if pattern("text", "label").match(fold(line[:LONGEST_LABEL])) or pattern("text", "no_name").search(fold(first)):
        return True
    if legal_form(first[:LONGEST_NAME])[1]:  # A company's name may begin in lower case, or look like a street.
        return False
    return bool(CONTACT_FIRST.match(line)) or line.split()[0].islower() or is_sentence(first) or line[0] in "-–(,"
