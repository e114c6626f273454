"""Picks an entry's own website from the links and text of its card or detail page."""

import re
from collections.abc import Container, Iterator
from urllib.parse import parse_qsl, urlsplit

from ....domains import is_marketplace, is_social, site_id, web_url
from ....extraction.reading.document import Document, Element
from ....extraction.reading.page import visible_text
from ....text import fold
from ....vocabulary import vocabulary
from ..elements import link_url, names_of, owns, pattern
from .siblings import EntryElements

DOMAIN = re.compile(
    r"(?:https?://)?(?:[a-z0-9-]{1,63}\.){1,5}(?!php|htm|asp|jsp)[a-z]{2,24}(?::\d+)?(?:/\S*)?", re.IGNORECASE
)
PRINTED_ADDRESS = re.compile(r"(?<![\w@./-])(?:https?://|www\.)[\w.:-]{3,200}(?:/[^\s,;)]{0,200})?")
LONGEST_HOME_PATH = 16
FILE = re.compile(r"\.(?:pdf|jpe?g|png|gif|webp|docx?|xlsx?|zip)$", re.IGNORECASE)


def listed_website(document: Document, text: str) -> str | None:
    """The site that a link or a printed address names, without the directory's tracking. A profile counts as one."""
    url = web_url(text) if DOMAIN.fullmatch(text) else link_url(document, text)
    if url and owns(document, url):  # a counter may carry its target along
        targets = (value for _, value in parse_qsl(urlsplit(url).query) if value.startswith(("http", "www.")))
        url = next(targets, None)
    if not url or not (url := web_url(url)) or owns(document, url) or is_marketplace(url):
        return None
    parts = urlsplit(url)
    services = vocabulary("entries", "firmy_crawler.sources.directories")["hosts"]["services"]
    if FILE.search(parts.path) or any(f".{parts.hostname}".endswith(f".{host}") for host in services):
        return None
    if is_social(url) and re.search("share|intent", parts.path):
        return None
    kept = [pair for pair in parts.query.split("&") if not pair.startswith("utm_")]
    return parts._replace(query="&".join(kept)).geturl()


def find_website(
    document: Document, span: EntryElements, name: str, ignored: Container[str], only_shown: bool
) -> str | None:
    """A link that is shown as the website, or else the only one that leaves the directory."""
    shown: list[str] = []
    unexplained: list[str] = []
    profiles: list[str] = []
    for address, is_shown in _addresses(document, span, name, "/".join(document.url.split("/")[:3]) + "/"):
        if address not in ignored and (url := listed_website(document, address)):
            (profiles if is_social(url) else shown if is_shown else unexplained).append(url)
    # A link deep into a site is more often an article about the company.
    unexplained = [url for url in unexplained if len(urlsplit(url).path) < LONGEST_HOME_PATH]
    is_clear = not only_shown and len(set(map(site_id, unexplained))) == 1
    return next(iter(shown or (unexplained if is_clear else profiles)), None)


def _addresses(document: Document, span: EntryElements, name: str, origin: str) -> Iterator[tuple[str, bool]]:
    printed = []
    for element in span:
        for link in element.iter("a"):
            href, text = link.get("href", "").strip(), visible_text(document, link)
            # Most links are the directory's own, and only one with a query can carry a site's address.
            if ("//" in href or "www." in href or "http" in href) and ("=" in href or not href.startswith(origin)):
                yield href, text == name or bool(DOMAIN.fullmatch(text)) or _is_called_website(link, text)
            is_address = text.islower() and DOMAIN.fullmatch(text) and not FILE.search(text)
            if is_address and text != name and not href.startswith(("http", "mailto")):
                printed.append(text)
        text = f"{visible_text(document, element)} {element.tail or '' if len(span) > 1 else ''}"
        printed += [found.rstrip(".") for found in PRINTED_ADDRESS.findall(text) if not found.endswith(("...", "…"))]
    yield from ((address, True) for address in printed)


def _is_called_website(link: Element, text: str) -> bool:
    previous, parent = link.getprevious(), link.getparent()
    before = previous.tail if previous is not None else parent.text if parent is not None else ""
    cues = f"{(before or '')[-20:]} {text[:30]} {link.get('title')} {names_of(link)}"
    return pattern("text", "website").search(fold(cues)) is not None
