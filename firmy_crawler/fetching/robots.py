"""Obeys robots.txt as RFC 9309 describes it."""

import re

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from ..errors import FirmyError
from ..messages import Message, message_of
from ..scrapy_internals import load_object
from .failures import Blocked, NoConnection, Refused, RobotsRefusal, TooManyRedirects, Unreachable
from .fetcher import Fetcher, RedirectCheck, Robots, fetcher_of, header_text, host_key

AGENT = "firmy-crawler"  # the name by which a robots.txt addresses us
MAX_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB
_AGENT_LINE = re.compile(r"^[ \t]*user[ -]?agent[ \t]*:[ \t]*([\w-]+).*", re.IGNORECASE | re.MULTILINE)
_SITEMAP_LINE = re.compile(r"^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)
_PRODUCT_NAME = re.compile(r"^[\w-]+|(?<=compatible; )[\w-]+|(?<=[ ;(])[\w-]+(?=/\d)")
_LOOKS_LIKE_RULES = re.compile(r"//[^/]*/.*(?:robots|\.txt$)")


class RobotsMiddleware:
    async def process_request(self, request: Request) -> None:
        """Refuses a request that robots.txt forbids, and applies the file's Crawl-delay."""
        fetcher, host = fetcher_of(request), host_key(request.url)
        if not fetcher or request.meta.get("dont_obey_robotstxt") or host == fetcher.permitted_host:
            return
        try:
            rules = (await robots_of(fetcher, request.url, request.meta.get("check_redirect"))).rules
        except NoConnection:
            request.meta["dont_retry"] = True  # The request for robots.txt has already been retried.
            raise
        if rules and not rules.allowed(request.url, AGENT):
            fetcher.crawler.stats.inc_value("robotstxt/forbidden")
            raise RobotsRefusal(Message("site.robots", host=host))
        if rules and (delay := rules.crawl_delay(AGENT)):
            if delay > fetcher.seconds_left:
                raise RobotsRefusal(Message("site.robots_delay", host=host, seconds=delay))
            fetcher.slow_down(request.url, delay)


def robots_url(url: str) -> str:
    """Returns the URL of the robots.txt that governs the given URL."""
    return "/".join([*url.split("/", 3)[:3], "robots.txt"])


async def robots_of(fetcher: Fetcher, url: str, check: RedirectCheck | None = None) -> Robots:
    """Returns the robots.txt rules for a URL, which the fetcher downloads only once for each origin.

    `check` is called with a redirect's target. If it raises, the file counts as missing.
    """
    origins = [robots_url(url)]  # After a redirect to https or www, the same rules serve that origin too.

    def check_redirect(target: str) -> None:
        """Raises Refused for a redirect to an already fetched robots.txt, a home page or a URL that `check` refuses."""
        if target == robots_url(target):
            origins.append(target)
        if target in fetcher.robots or not target.split("/", 3)[3]:
            raise Refused(Message("site.robots_elsewhere"))
        if check and not _LOOKS_LIKE_RULES.search(target):
            try:
                check(target)
            except FirmyError as error:
                raise Refused(message_of(error)) from None

    async with fetcher.robots_lock:
        if origins[0] not in fetcher.robots:
            request = Request(origins[0], meta={"dont_obey_robotstxt": True, "check_redirect": check_redirect})
            fetcher.crawler.stats.inc_value("robotstxt/request_count")
            try:
                robots = _parse_robots(fetcher.crawler, request, await fetcher.send(request))
            except (Refused, TooManyRedirects):
                # The file counts as missing. A private address is refused again when the page itself is requested.
                robots = fetcher.robots.get(origins[-1], Robots())
            fetcher.robots.update(dict.fromkeys(origins, robots))
        return fetcher.robots[origins[0]]


def _parse_robots(crawler: Crawler, request: Request, response: Response) -> Robots:
    """Returns the rules in a robots.txt response, and no rules if the file is missing. Raises for a 429 or a 5xx."""
    if response.status == 429:
        raise Blocked(Message("site.robots_too_many", status=response.status))
    if response.status >= 500:
        raise Unreachable(Message("site.robots_error", status=response.status))
    if response.status != 200:
        return Robots()
    text = response.body[:MAX_BYTES].decode("utf-8-sig", "replace").replace("\r", "\n")
    agent = crawler.settings["ROBOTSTXT_USER_AGENT"] or header_text(request, "User-Agent")
    parser = load_object(crawler.settings["ROBOTSTXT_PARSER"])
    rules = parser.from_crawler(crawler, with_our_groups_marked(text, agent).encode())
    crawler.signals.send_catch_log(signals.robots_parsed, robotparser=rules, request=request)
    return Robots(rules, _SITEMAP_LINE.findall(text))


def with_our_groups_marked(text: str, user_agent: str) -> str:
    """Returns the robots.txt `text` with each `User-agent` line rewritten to `firmy-crawler` or to `another`.

    A line gets our name if it names a product in `user_agent` or, when no line does, if it has our name already.
    Scrapy's parsers match prefixes of names, so they would otherwise apply a group for `Firmy` to us.
    """
    named = {name.lower() for name in _AGENT_LINE.findall(text)}
    ours = named & set(_PRODUCT_NAME.findall(user_agent.lower())) - {"mozilla"} or {AGENT}
    return _AGENT_LINE.sub(lambda line: f"User-agent: {AGENT if line[1].lower() in ours else 'another'}", text)
