"""Tells whether a redirect to another domain is the firm's own move, or leads to a portal, a consent wall or a host."""

import re
from urllib.parse import parse_qsl, urlsplit

from ...domains import same_domain, site_id
from ...extraction.reading.document import Document
from ...messages import Message
from ...text import compact
from ...vocabulary import entries, phrase_finder, vocabulary
from ..failures import Blocked, NoWebsite
from .names import has_imprint_of, has_mail_at, headline, host_part, is_about, link_targets, name_of
from .placeholders import FEW_LINKS, SHORT_PAGE

_MOVES = vocabulary("moves", __package__)
_FRONT_PATH = re.compile(rf"(?:/(?:{'|'.join(entries(_MOVES['front_paths']))}))*(?:\.[a-z]{{3,4}})?/?", re.IGNORECASE)
SCRIPT_ROUTE = re.compile(r"#[!/].+")  # a fragment by which a script chooses the page
_find_phrases = phrase_finder(_MOVES["phrases"])


def offers_domain(url: str, site: str) -> bool:
    """Returns whether another site's URL names this domain, as a page at a registrar or a domain market does."""
    parts = urlsplit(url.lower())
    named = [value for name, value in parse_qsl(parts.query) if name in _MOVES["domain_parameters"]]
    return any(value.removeprefix("www.") == site for value in [*parts.path.split("/"), *named])


def is_front_page(url: str) -> bool:
    """Returns whether the URL is a site's home page, in any language and with any tracking parameters."""
    parts = urlsplit(url)
    has_neutral_query = all(
        name.startswith("utm_") or name in _MOVES["idle_parameters"] or (value and _FRONT_PATH.fullmatch(f"/{value}"))
        for name, value in parse_qsl(parts.query.lower(), keep_blank_values=True)
    )
    paths = [parts.path, f"/{parts.fragment.lstrip('!/')}" if SCRIPT_ROUTE.search(url) else ""]
    return has_neutral_query and all(map(_FRONT_PATH.fullmatch, paths))


def needs_proof(site: str, route: list[str]) -> bool:
    """Returns whether redirects ended on an inner page of an unrelated domain, which may be a portal's.

    `route` holds the URLs that the redirects led through, in order.
    """
    other = site_id(route[-1]) or ""
    host, other_host = host_part(site), host_part(other)
    if "/" in other or other_host == host or other_host.endswith(f".{host}"):  # a platform's tenant, or a subdomain
        return False
    if same_domain(host, other_host):  # A platform sends the visitors of a former tenant to its own site.
        return name_of(site) not in _MOVES["own_subdomains"]
    same_names = {compact(name_of(site)) + ending for ending in ["", *entries(_MOVES["name_endings"])]}
    has_name = not same_names.isdisjoint(map(compact, other_host.split(".")[:-1]))
    # Only the first URL on the other domain counts: a portal redirects a dropped page to its own home page.
    return not has_name and not is_front_page(next(url for url in route if site_id(url) == other))


def is_same_firm(front: Document, site: str) -> bool:
    """Returns whether the home page of the domain that a site redirects to belongs to the site's firm."""
    name, other_name = compact(name_of(site)), compact(name_of(site_id(front.url) or ""))
    if name not in other_name:
        return is_about(front, site) or has_imprint_of(front, site)
    # A portal such as penziony.cz has "penzion" all over it, so only the firm's mail or its exact legal name counts.
    legal_name = re.compile(rf"(?:^|[©|,.\d] *){'[- ]?'.join(name)},? (?:spol|s\. ?r\. ?o|a\. ?s)\b", re.MULTILINE)
    return has_mail_at(front, site) or bool(legal_name.search(front.folded))


def reject_stranger(document: Document, site: str) -> None:
    """Raises if `document`, to which the site redirects on another domain, is a consent wall or a hosting offer."""
    other, address = site_id(document.url) or "", document.url.partition("//")[2].partition("?")[0]
    headline_groups = {group for group, _ in _find_phrases(" . ".join(headline(document)))}
    says_consent = "consent" in headline_groups or any(group == "consent" for group, _ in _find_phrases(address))
    is_short = len(document.text) < SHORT_PAGE
    if not is_short or is_about(document, site):
        is_wall = False
    elif says_consent:
        is_wall = len(link_targets(document).own_pages) <= 2 * FEW_LINKS
    else:  # It is a wall if most of its text is about consent.
        lines = [line.text for line in document.lines if line.zone != "footer"]
        consent_length = sum(len(line) for line in lines if "consent" in dict(_find_phrases(line)))
        is_wall = consent_length > sum(map(len, lines)) / 2 and len(link_targets(document).own_pages) <= FEW_LINKS
    if is_wall:
        raise Blocked(Message("site.consent_wall", host=other))
    if "hosting" in headline_groups and not is_about(document, site) and compact(name_of(site)) not in compact(other):
        raise NoWebsite(Message("site.redirects_to_hosting", host=other))
