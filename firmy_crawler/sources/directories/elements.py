"""What every part of this package asks about a directory's page and its elements."""

import re
from functools import cache, lru_cache

from ...domains import registered_domain
from ...extraction.reading.document import Document, Element
from ...vocabulary import vocabulary

HOST = re.compile(r"//(?:https?://)?(?:www\.)?([^/?#]*)", re.IGNORECASE)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


def clickables(document: Document) -> list[Element]:
    return list(document.root.iter("a", "button"))


@lru_cache(maxsize=64)  # each link is asked about several times in a row
def bare_host(url: str) -> str:
    """Without `www.`. The address need not be a valid one."""
    return found[1].lower() if (found := HOST.search(url)) else ""


def owns(document: Document, url: str) -> bool:
    """Whether an address is the directory's, on any of its subdomains."""
    one, other = bare_host(document.url), bare_host(url)
    if one == other or one.split(".")[-2:] != other.split(".")[-2:]:
        return one == other
    return registered_domain(one) == registered_domain(other)


def link_url(document: Document, href: str | None) -> str | None:
    """Where a link leads. An anchor or an empty address is a handle for a script, and leads nowhere."""
    return document.resolve(href) if href and href.strip()[:1] not in ("", "#") else None


def names_of(element: Element) -> str:
    """What the page's author calls an element."""
    return f"{element.get('class', '')} {element.get('id', '')}"


@cache
def pattern(table: str, name: str) -> re.Pattern[str]:
    return re.compile(vocabulary("entries", __package__)[table][name])


def url_folder(url: str) -> str:
    """What the pages of a directory's entries share: all but the query's values, or all but the last segment."""
    path, _, query = url.partition("#")[0].partition("?")
    path = "/" + "".join(path.split("/", 3)[3:]) if "//" in path else path
    if query:
        return f"{path}?{sorted(pair.partition('=')[0] for pair in query.split('&'))}"
    return path.rstrip("/").rpartition("/")[0].lstrip(".")
