"""Where a link leads. Crawls, directories and extraction all resolve links here."""

import re
from urllib.parse import urljoin

from w3lib.url import safe_url_string

from ...domains import web_url

# A URL that needs no escaping, which costs a tenth of a request.
_SAFE = re.compile(r"(?:[A-Za-z0-9:/._~=&+,;-]++|%[0-9A-F]{2}|\?(?!$))++")


def resolve_link(base: str, href: str) -> str | None:
    """The http or https URL, escaped and without its fragment, that a link or a redirect leads to."""
    href = href.strip()
    try:
        is_whole = href.startswith(("http://", "https://")) and "/." not in href and href.isprintable()
        url = href if is_whole else urljoin(base, href)
        checked = web_url(url) if url[:6].lower() in ("http:/", "https:") else None
        return checked and (checked if _SAFE.fullmatch(checked) else safe_url_string(checked))
    except ValueError:
        return None
