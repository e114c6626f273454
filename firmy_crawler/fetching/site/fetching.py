"""Fetches one site, from its listed address to the pages that the pipelines read."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from ...domains import site_id
from ...extraction.questions.pages import NamedLinks
from ...extraction.questions.question import Question
from ...items import Site, address_order
from ...messages import joined
from ..browser.chromium import Browser
from ..fetcher import Fetcher
from ..memory import Share
from .home import HomeSearch
from .subpages import Lead, Subpages
from .visit import Screen, Visit


class Effort(NamedTuple):
    """How far to go with a site that may not be the wanted one. By default there is no limit."""

    spellings: int | None = None  # how many forms of its address to try while nothing answers
    screen: Screen | None = None


async def fetch_site(
    fetcher: Fetcher,
    browser: Browser,
    share: Share,
    listed_id: str,
    url: str,
    forgotten: Container[str],
    effort: Effort,
    questions: Sequence[Question] = (),
) -> Site:
    """Raises a FetchError if there is no home page to be had. `share` must stay open for as long as the pages live."""
    share.close()  # of an earlier try
    home_url = await HomeSearch(fetcher, share, listed_id, forgotten).find(url, effort.spellings)
    found = site_id(home_url) or listed_id
    subpages = Subpages(fetcher, browser, share, found, home_url)
    await Visit(subpages, effort.screen).fetch_pages(url)
    if any(question.pages for question in questions):
        await _fetch_named_pages(subpages, NamedLinks(questions))
    home, *others = await share.whole()
    unread = subpages.unread()
    return Site(
        found,
        [home, *sorted(others, key=address_order)],
        home_url,
        aliases=[listed_id] if found != listed_id else [],
        status="partial" if unread else "ok",
        status_detail=joined([subpages.missing_browser, *unread]),
        followed=subpages.followed,
    )


async def _fetch_named_pages(subpages: Subpages, named: NamedLinks) -> None:
    """Follows the best link to each page that a question names. A page that is fetched may hold a better link."""
    subpages.allow_more(subpages.fetcher.settings.getint("FIRMY_QUESTION_PAGES"))
    pages_seen = 0
    while pages_seen < len(subpages.share) and subpages.has_room():
        for index in range(pages_seen, pages_seen := len(subpages.share)):
            named.add_page(await subpages.share.document(index), is_home=index == 0)
        for url in named.urls():
            for own_url in subpages.links.new_pages(url, [url], 1):
                await subpages.fetch(own_url, Lead.QUESTION)
