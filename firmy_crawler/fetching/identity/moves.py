"""Whether a redirect to another domain is the firm's own move, or leads to a portal, a wall or a host."""

import re
from urllib.parse import parse_qsl, urlsplit

from ...domains import same_domain, site_id
from ...extraction.reading.document import Document
from ...messages import Message
from ...text import compact
from ...vocabulary import entries, phrase_finder, vocabulary
from ..failures import Blocked, NoWebsite
from .names import has_imprint_of, has_mail_at, headline, host_part, is_about, name_of, reach_of
from .placeholders import FEW_LINKS, SHORT_PAGE

_MOVES = vocabulary("moves", __package__)
_FRONT_PATH = re.compile(rf"(?:/(?:{'|'.join(entries(_MOVES['front_paths']))}))*(?:\.[a-z]{{3,4}})?/?", re.IGNORECASE)
SCRIPT_ROUTE = re.compile(r"#[!/].+")  # a fragment by which a script chooses the page
_find = phrase_finder(_MOVES["phrases"])


def offers_domain(url: str, site: str) -> bool:
    """Whether another site's URL is a page about this domain, as at a registrar or a domain market."""
    parts = urlsplit(url.lower())
    named = [value for name, value in parse_qsl(parts.query) if name in _MOVES["domain_parameters"]]
    return any(value.removeprefix("www.") == site for value in [*parts.path.split("/"), *named])


def is_front_door(url: str) -> bool:
    """Whether it is a site's home page, in any language and with any tracking parameters."""
    parts = urlsplit(url)
    is_idle = all(
        name.startswith("utm_") or name in _MOVES["idle_parameters"] or (value and _FRONT_PATH.fullmatch(f"/{value}"))
        for name, value in parse_qsl(parts.query.lower(), keep_blank_values=True)
    )
    paths = [parts.path, f"/{parts.fragment.lstrip('!/')}" if SCRIPT_ROUTE.search(url) else ""]
    return is_idle and all(map(_FRONT_PATH.fullmatch, paths))


def needs_proof(site: str, route: list[str]) -> bool:
    """`route` is where the redirects led, in order. A redirect into another domain's inner page proves nothing."""
    other = site_id(route[-1]) or ""
    host, other_host = host_part(site), host_part(other)
    if "/" in other or other_host == host or other_host.endswith(f".{host}"):  # a platform's tenant, or a subdomain
        return False
    if same_domain(host, other_host):  # where a platform sends the visitors of a tenant that has left
        return name_of(site) not in _MOVES["own_subdomains"]
    same_names = {compact(name_of(site)) + ending for ending in ["", *entries(_MOVES["name_endings"])]}
    has_name = not same_names.isdisjoint(map(compact, other_host.split(".")[:-1]))
    # Only the way in counts: a portal sends the visitors of a page that it has dropped to its own home page.
    return not has_name and not is_front_door(next(url for url in route if site_id(url) == other))


def is_same_firm(front: Document, site: str) -> bool:
    """Whether the home page of the domain that a site redirects to belongs to the site's firm."""
    name, other_name = compact(name_of(site)), compact(name_of(site_id(front.url) or ""))
    if name not in other_name:
        return is_about(front, site) or has_imprint_of(front, site)
    # A portal such as penziony.cz has "penzion" all over it, so only the firm's mail or its exact legal name counts.
    legal_name = re.compile(rf"(?:^|[©|,.\d] *){'[- ]?'.join(name)},? (?:spol|s\. ?r\. ?o|a\. ?s)\b", re.MULTILINE)
    return has_mail_at(front, site) or bool(legal_name.search(front.folded))


def reject_stranger(document: Document, site: str) -> None:
    """For the page on another domain that a site's redirects have ended at."""
    other, address = site_id(document.url) or "", document.url.partition("//")[2].partition("?")[0]
    heads = {group for group, _ in _find(" . ".join(headline(document)))}
    is_named = "consent" in heads or any(group == "consent" for group, _ in _find(address))
    is_short = len(document.text) < SHORT_PAGE
    if not is_short or is_about(document, site):
        is_wall = False
    elif is_named:
        is_wall = len(reach_of(document).own_pages) <= 2 * FEW_LINKS
    else:  # most of what it says is about consent
        said = [line.text for line in document.lines if line.zone != "footer"]
        asking = sum(len(line) for line in said if "consent" in dict(_find(line)))
        is_wall = asking > sum(map(len, said)) / 2 and len(reach_of(document).own_pages) <= FEW_LINKS
    if is_wall:
        raise Blocked(Message("site.consent_wall", host=other))
    if "hosting" in heads and not is_about(document, site) and compact(name_of(site)) not in compact(other):
        raise NoWebsite(Message("site.redirects_to_hosting", host=other))
