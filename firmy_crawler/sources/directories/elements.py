"""What every part of this package asks about a directory's page and its elements."""

import re
from functools import cache
from urllib.parse import urlsplit

from ...domains import registered_domain
from ...extraction.reading.document import Document, Element
from ...vocabulary import vocabulary

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


def clickables(document: Document) -> list[Element]:
    return list(document.root.iter("a", "button"))


def owns(document: Document, url: str) -> bool:
    """Whether an address is the directory's, on any of its subdomains."""
    one, other = (urlsplit(address).netloc.lower().removeprefix("www.") for address in (document.url, url))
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
