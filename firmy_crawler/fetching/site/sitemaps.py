"""The pages that a site's sitemap lists."""

from itertools import islice

from scrapy.http import Response
from scrapy.utils.sitemap import Sitemap

from ..failures import FetchError, OwnTrouble
from .subpages import Subpages

MAX_URLS = 5000


async def sitemap_urls(subpages: Subpages, may_guess: bool) -> list[str]:
    """From the first sitemap, or from the part of an index that lists pages rather than posts or products."""
    fetcher, home = subpages.fetcher, subpages.home_url
    try:
        listed = (await fetcher.robots(home)).sitemaps or ["/sitemap.xml"] * may_guess
        for _ in range(2):
            url = listed and subpages.links.own_url(home, min(listed, key=lambda url: "page" not in url))
            if not url:
                break
            is_index, listed = _entries(await fetcher.get(url, check=subpages.stay_on_site))
            if not is_index:
                return listed
    except OwnTrouble:
        raise
    except (FetchError, SyntaxError, ValueError, StopIteration):
        pass
    return []


def _entries(response: Response) -> tuple[bool, list[str]]:
    if response.status != 200 or b"<loc" not in response.body[:10_000]:
        return False, []
    sitemap = Sitemap(response.body)
    return sitemap.type == "sitemapindex", [entry["loc"] for entry in islice(sitemap, MAX_URLS)]
