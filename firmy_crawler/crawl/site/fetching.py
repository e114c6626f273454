"""Fetches one site, from its listed address to the pages that the pipelines read."""

from collections.abc import Container

from ...domains import site_id
from ...items import Site, address_order
from ..browser.chromium import Browser
from ..fetcher import Fetcher
from ..memory import Share
from .home import HomeSearch
from .subpages import Subpages
from .visit import Visit


async def fetch_site(
    fetcher: Fetcher, browser: Browser, share: Share, listed_id: str, url: str, forgotten: Container[str]
) -> Site:
    """Raises a FetchError if there is no home page to be had. `share` must stay open for as long as the pages live."""
    share.close()  # of an earlier try
    home_url = await HomeSearch(fetcher, share, listed_id, forgotten).find(url)
    found = site_id(home_url) or listed_id
    subpages = Subpages(fetcher, browser, share, found, home_url)
    await Visit(subpages).fetch_pages(url)
    home, *others = await share.whole()
    unread = subpages.unread()
    return Site(
        found,
        [home, *sorted(others, key=address_order)],
        home_url,
        aliases=[listed_id] if found != listed_id else [],
        status="partial" if unread else "ok",
        status_detail="; ".join(filter(None, [subpages.missing_browser, *unread])) or None,
    )
