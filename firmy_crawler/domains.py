"""Normalises web addresses, and tells which of them are the same site and which are no firm's own.

A platform is a host that keeps many owners' sites. `data/hosts.toml` lists the hosts that are not one firm's own.
"""

import re
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, parse_qs, urljoin, urlsplit

from w3lib.url import safe_url_string

from .vocabulary import vocabulary

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_URL_LENGTH = 2000

_DOMAIN_NAME = r"(?:[a-z0-9_-]{1,63}+\.){1,20}[a-z0-9-]{1,63}"
_INDEX_FILE = re.compile(r"(?:/index)?(?:\.(?:html?|php|aspx?))?/?$")
_HOST = re.compile(rf"{_DOMAIN_NAME}|localhost|\[[0-9a-f:.]+\]")
_PLAIN_URL = re.compile(rf"(https?://)?({_DOMAIN_NAME})(/[\w./~%-]*)?")
_SCHEME = re.compile(r"[A-Za-z]+://")
# Escaping a URL is slow, and most need none.
_NEEDS_NO_ESCAPING = re.compile(r"(?:[A-Za-z0-9:/._~=&+,;-]++|%[0-9A-F]{2}|\?(?!$))++")


def web_url(text: str) -> str | None:
    """Returns a URL or a bare host name as an absolute http(s) URL without credentials or fragment.

    It returns None if the text is no web address.
    """
    text = text.strip()
    if len(text) > MAX_URL_LENGTH:
        return None
    if plain := _PLAIN_URL.fullmatch(text):  # This matches nearly every address, five times as fast as urlsplit.
        return f"{plain[1] or 'https://'}{plain[2]}{plain[3] or '/'}"
    is_bare = not _SCHEME.match(text)
    try:
        parts = urlsplit(f"https://{text.removeprefix('//')}" if is_bare else text)
        host = (parts.hostname or "").rstrip(".").encode("idna").decode()
        port = parts.port
    except ValueError:
        return None
    host = f"[{host}]" if ":" in host else host
    if parts.scheme not in ("http", "https") or not _HOST.fullmatch(host) or (is_bare and parts.username):
        return None
    netloc = host if port in (None, 443 if parts.scheme == "https" else 80) else f"{host}:{port}"
    return SplitResult(parts.scheme, netloc, parts.path or "/", parts.query, "").geturl()


def resolve_link(base: str, href: str) -> str | None:
    """Returns the http or https URL, escaped and without its fragment, that a link or a redirect leads to."""
    href = href.strip()
    try:
        is_absolute = href.startswith(("http://", "https://")) and "/." not in href and href.isprintable()
        url = href if is_absolute else urljoin(base, href)
        checked = web_url(url) if url[:6].lower() in ("http:/", "https:") else None
        return checked and (checked if _NEEDS_NO_ESCAPING.fullmatch(checked) else safe_url_string(checked))
    except ValueError:
        return None


def site_id(url_or_host: str) -> str | None:
    """Returns the key that identifies a site, or None if the text is no web address.

    The key is the host in lower case without `www.`, and on a shared host also the path that names the site.
    """
    url = web_url(url_or_host)
    if url is None:
        return None
    _, _, netloc, path = url.split("/", 3)
    host = netloc.removeprefix("www.") if netloc.count(".") > 1 else netloc
    if not path:
        return host
    path, _, query = path.partition("?")
    segments = [segment for segment in path.lower().split("/") if segment]
    if depth := vocabulary("hosts")["platforms"].get(host):
        segments = segments[:depth]
    elif network := _listed_parent(host, "social"):
        host = network
        if segments == ["profile.php"]:
            segments = parse_qs(query).get("id", segments)[:1]
        segments = segments[: vocabulary("hosts")["profile_paths"].get("".join(segments[:1]), 1)]
    elif not _listed_parent(host, "marketplaces"):
        segments = segments[:1] if path.startswith("~") else []
    return "/".join([host, *segments])


def host_of(url: str) -> str:
    """Returns the host of a URL that `web_url` gave, without its port or brackets."""
    netloc = url.split("/", 3)[2]
    return (urlsplit(url).hostname or "") if ":" in netloc else netloc


def is_social(url: str) -> bool:
    """Returns whether the address is on a social network."""
    return _listed_parent(site_host(url), "social") is not None


def is_marketplace(url: str) -> bool:
    """Returns whether the address is a directory's, a marketplace's or a parking service's, and so no firm's own."""
    host = site_host(url)
    return host not in vocabulary("hosts")["platforms"] and (
        host in _hosts_of_kind("parking") or _listed_parent(host, "marketplaces") is not None
    )


def registered_domain(host: str) -> str:
    """Returns the domain under the public suffix: `alfa.cz` for `shop.alfa.cz`."""
    return _suffix_list()(host).top_domain_under_public_suffix or host


def same_domain(host: str, other: str) -> bool:
    """Returns whether two hosts have one owner, as `alfa.cz` and `shop.alfa.cz` do but tenants of a platform do not."""
    host, other = host.removeprefix("www."), other.removeprefix("www.")
    return host == other or (
        host.split(".")[-2:] == other.split(".")[-2:] and _owning_domain(host) == _owning_domain(other)
    )


def site_host(url: str) -> str:
    """Returns the host part of the URL's `site_id`, or "" if the text is no web address."""
    return (site_id(url) or "").partition("/")[0]


def without_index_file(path: str) -> str:
    """Returns the path without a final slash, `/index` or an extension such as `.html`, which name the same page."""
    return _INDEX_FILE.sub("", path, count=1)


def page_key(url: str) -> str:
    """Returns a key for comparing pages: the URL without its scheme, `www.` and what `without_index_file` drops."""
    address, _, query = url.partition("://")[2].removeprefix("www.").partition("?")
    return f"{without_index_file(address)}?{query}"


def _owning_domain(host: str) -> str:
    """Returns the registered domain, or the last two labels of a host whose suffix is not public."""
    return _suffix_list()(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:])


def _listed_parent(host: str, kind: str) -> str | None:
    """Returns the host or its nearest parent domain that `data/hosts.toml` lists under `kind`, such as "social"."""
    while host and host not in _hosts_of_kind(kind):
        host = host.partition(".")[2]
    return host or None


@cache
def _hosts_of_kind(kind: str) -> frozenset[str]:
    """Returns the hosts that `data/hosts.toml` lists under `kind`, such as "social"."""
    return frozenset(vocabulary("hosts")[kind])


@cache
def _suffix_list() -> "TLDExtract":
    """Returns the public suffix list that ships with tldextract, which is never downloaded."""
    from tldextract import TLDExtract  # The import is slow, so it waits for the first use.

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
