"""Picks an entry's own website from the links and text of its card or detail page.

A card is the elements that show one company in a list. An address is "shown as the website" if it is printed, is linked
from the company's name, or has a label such as "Web".
"""

import re
from collections import Counter
from collections.abc import Container, Iterator
from urllib.parse import parse_qsl, urlsplit

from ...domains import is_marketplace, is_social, site_id, web_url
from ...extraction.reading.document import Document
from ...extraction.reading.page import visible_text
from ...text import compact, fold
from .cards import Entry, links_of
from .elements import LONGEST_LABEL, bare_host, class_and_id, is_own_url, link_url, pattern

LONGEST_HOME_PATH = 16  # characters; a longer path leads deep into a site
LEAST_SHARING = 3  # A host that this many entries link deep into is a newspaper or a register.


def listed_website(document: Document, text: str, name: str = "") -> str | None:
    """Returns the website or social profile in `text`, an `href` or a printed address, without `utm_` parameters.

    Returns None for the directory's own pages, files, share buttons and services such as marketplaces, except the
    home page of a service that is called `name`.
    """
    url = web_url(text) if pattern("contacts.domain").fullmatch(text) else link_url(document, text)
    if url and is_own_url(document, url):  # The directory's click counter may name its target in the query.
        targets = (value for _, value in parse_qsl(urlsplit(url).query) if value.startswith(("http", "www.")))
        url = web_url(next(targets, ""))
    if not url or is_own_url(document, url):
        return None
    address, _, query = url.partition("?")
    is_service = is_marketplace(url) or pattern("hosts.services").search(bare_host(url))
    if is_service and (_is_deep(url) or compact(bare_host(url).partition(".")[0]) not in compact(name)):
        return None
    if pattern("markup.file").search(address) or (re.search("share|intent", address) and is_social(url)):
        return None
    kept = "&".join(pair for pair in query.split("&") if not pair.startswith("utm_"))
    return f"{address}?{kept}" if kept else address


def find_websites(document: Document, entries: list[Entry], ignored: Container[str], only_shown: bool) -> None:
    """Sets each entry's website: the one shown as such, or else the only other site it links to, or a social profile.

    Addresses in `ignored` are the directory's own. With `only_shown`, other links to sites do not count.
    """
    found = [list(_websites(document, entry, ignored)) for entry in entries]
    entries_by_host = Counter(host for urls in found for host in {bare_host(url) for url, _ in urls})
    for entry, urls in zip(entries, found, strict=True):
        profiles = [url for url, _ in urls if is_social(url)]
        shown = [url for url, is_shown in urls if is_shown and url not in profiles]
        others = [] if shown or only_shown else [url for url, _ in urls if url not in profiles]
        others = [url for url in others if not _is_deep(url) or entries_by_host[bare_host(url)] < LEAST_SHARING]
        choices = (
            urls for urls in (others, [url for url in others if not _is_deep(url)]) if len(set(map(site_id, urls))) == 1
        )
        entry.website = next(iter(shown or next(choices, profiles)), None)


def _is_deep(url: str) -> bool:
    """Whether the URL's path is too long for a home page."""
    return len(url.split("/", 3)[-1]) >= LONGEST_HOME_PATH


def _websites(document: Document, entry: Entry, ignored: Container[str]) -> Iterator[tuple[str, bool]]:
    """Yields each possible website that the card links to or prints, and whether it is shown as the website."""
    addresses = []
    for link in links_of(entry.card):
        if re.search(r"//|www\.|http", href := link.get("href", "").strip()):
            text = visible_text(document, link)
            is_labelled = pattern("text.website").search(
                fold(f"{text[:LONGEST_LABEL]} {link.get('title')} {class_and_id(link)}")
            )
            is_on_name = entry.title and entry.title.href == link.get("href")
            is_shown = bool(is_on_name or is_labelled or pattern("contacts.domain").fullmatch(text))
            addresses += [(href, is_shown)] if is_shown or not pattern("text.article").search(fold(text)) else []
    printed = [
        url for kind in ("printed_url", "labelled_domain") for url in pattern(f"contacts.{kind}").findall(entry.text)
    ]
    for piece in entry.pieces:
        is_domain = piece.text.islower() and pattern("contacts.domain").fullmatch(piece.text)
        if is_domain and piece is not entry.title and not piece.is_logo and f"@{piece.text}" not in entry.text:
            printed.append(piece.text)
    addresses += [(text.rstrip("."), True) for text in printed if not text.endswith(("...", "…"))]
    for address, is_shown in addresses:
        if address not in ignored and (url := listed_website(document, address, entry.name)):
            yield url, is_shown
