"""Resolves links to absolute URLs, for crawls, directories and extraction alike."""

import re
from urllib.parse import urljoin

from w3lib.url import safe_url_string

from ...domains import web_url

# Escaping a URL is slow, and most need none.
_NEEDS_NO_ESCAPING = re.compile(r"(?:[A-Za-z0-9:/._~=&+,;-]++|%[0-9A-F]{2}|\?(?!$))++")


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
