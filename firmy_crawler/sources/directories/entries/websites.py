"""Picks an entry's own website from the links and text of its card or detail page.

An entry is one company in a directory, and its card is the elements that show it in the list. An address is "shown as
the website" if it is printed, is linked from the company's name, or has a label such as "Web".
"""

import re
from collections import Counter
from collections.abc import Container, Iterator
from urllib.parse import parse_qsl, urljoin, urlsplit

from ....domains import host_of, is_marketplace, is_social, site_id, web_url
from ....extraction.reading.document import Document
from ....extraction.reading.page import visible_text
from ....text import compact, fold
from ....vocabulary import vocabulary
from ..elements import (
    DOMAIN,
    FILE,
    LONGEST_LABEL,
    PRINTED_ADDRESS,
    bare_host,
    class_and_id,
    is_own_url,
    link_url,
    pattern,
)
from .entry import Entry

LABELLED_DOMAIN = re.compile(
    r"(?:[Ww]eb|WEB|www|WWW|tránky): ((?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,24})(?![\w@:]|\.[\w.]|…)"
)
LONGEST_HOME_PATH = 16  # characters; a longer path leads deep into a site
LEAST_SHARING = 3  # A host that this many entries link deep into is a newspaper or a register.


def listed_website(document: Document, text: str, name: str = "") -> str | None:
    """Returns the website or social profile in `text`, an `href` or a printed address, without `utm_` parameters.

    Returns None for the directory's own pages, files, share buttons, and marketplaces or similar services. A service's
    home page does count if the entry's `name` contains the service's name.
    """
    url = web_url(text) if DOMAIN.fullmatch(text) else link_url(document, text)
    if url and is_own_url(document, url):  # The directory's click counter may name its target in the query.
        targets = (value for _, value in parse_qsl(urlsplit(url).query) if value.startswith(("http", "www.")))
        url = web_url(next(targets, ""))
    if not url or is_own_url(document, url):
        return None
    address, _, query = url.partition("?")
    services = vocabulary("entries", "firmy_crawler.sources.directories")["hosts"]["services"]
    is_service = is_marketplace(url) or f".{host_of(url)}".endswith(tuple(f".{host}" for host in services))
    # A service's home page counts only for the entry that is the service's own company.
    if FILE.search(address) or (is_service and (_is_deep(url) or not _is_named_after(url, name))):
        return None
    if re.search("share|intent", urlsplit(url).path) and is_social(url):
        return None
    kept = "&".join(pair for pair in query.split("&") if not pair.startswith("utm_"))
    return f"{address}?{kept}" if kept else address


def find_websites(document: Document, entries: list[Entry], ignored: Container[str], only_shown: bool) -> None:
    """Sets each entry's website: the one shown as such, or else the only other site it links to, or a social profile.

    Addresses in `ignored` are the directory's own. With `only_shown`, a link to another site must be shown as the
    website.
    """
    found = [list(_websites(document, entry, ignored)) for entry in entries]
    entries_by_host = Counter(site for urls in found for site in {bare_host(url) for url, _ in urls})
    for entry, urls in zip(entries, found, strict=True):
        profiles = [url for url, _ in urls if is_social(url)]
        own = [(url, is_shown) for url, is_shown in urls if url not in profiles]
        shown = [url for url, is_shown in own if is_shown]
        others = [] if shown or only_shown else [url for url, _ in own]
        others = [url for url in others if not _is_deep(url) or entries_by_host[bare_host(url)] < LEAST_SHARING]
        if len(others) > 1 and len(set(map(site_id, others))) > 1:
            homes = [url for url in others if not _is_deep(url)]
            others = homes if len(set(map(site_id, homes))) == 1 else []
        entry.website = next(iter(shown or others or profiles), None)


def _is_deep(url: str) -> bool:
    """Whether the URL's path is too long for a home page."""
    return len(url.removeprefix(urljoin(url, "/"))) >= LONGEST_HOME_PATH


def _is_named_after(url: str, name: str) -> bool:
    """Whether the company name contains the first label of the URL's domain, ignoring case and punctuation."""
    label = compact((site_id(url) or "").partition(".")[0])
    return len(label) > 2 and label in compact(name)


def _websites(document: Document, entry: Entry, ignored: Container[str]) -> Iterator[tuple[str, bool]]:
    """Yields the card's URLs that can be a company's site, and whether each is shown as its website.

    Addresses in `ignored`, the directory's own, are skipped.
    """
    for address, is_shown in _addresses(document, entry):
        if address not in ignored and (url := listed_website(document, address, entry.name)):
            yield url, is_shown


def _addresses(document: Document, entry: Entry) -> Iterator[tuple[str, bool]]:
    """Yields each web address that the card links to or prints, and whether it is shown as the website."""
    around = list(entry.elements[0].iterancestors("a"))
    printed = []
    for link in around + [link for element in entry.elements for link in element.iter("a")]:
        href = link.get("href", "").strip()
        may_leave = "//" in href or "www." in href or "http" in href
        text = visible_text(document, link)
        is_on_name = entry.title is not None and entry.title.href == link.get("href")
        cues = fold(f"{text[:LONGEST_LABEL]} {link.get('title')} {class_and_id(link)}")
        is_shown = is_on_name or bool(DOMAIN.fullmatch(text) or pattern("text", "website").search(cues))
        if may_leave and (is_shown or not pattern("text", "article").search(fold(text))):
            yield href, is_shown
        if text != entry.name and _is_bare_domain(text) and not href.startswith(("http", "mailto")):
            printed.append(text)
    printed += [
        address.rstrip(".") for address in PRINTED_ADDRESS.findall(entry.text) if not address.endswith(("...", "…"))
    ]
    printed += LABELLED_DOMAIN.findall(entry.text)
    plain = (piece for piece in entry.pieces if piece is not entry.title and not piece.href and not piece.is_logo)
    printed += [piece.text for piece in plain if _is_bare_domain(piece.text) and f"@{piece.text}" not in entry.text]
    yield from ((address, True) for address in printed)


def _is_bare_domain(text: str) -> bool:
    """Whether the whole text is a web address in lower case, such as `firma.cz`, and not a file name."""
    return text.islower() and DOMAIN.fullmatch(text) is not None and not FILE.search(text)
