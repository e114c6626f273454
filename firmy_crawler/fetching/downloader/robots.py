"""Obeys robots.txt as RFC 9309 describes it."""

import re
from collections.abc import Callable
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler, load_object

from ...errors import FirmyError
from ...messages import Message, message_of
from ..failures import Blocked, Refused, RobotsRefusal, TooManyRedirects, Unreachable
from .session import AGENT, Robots, SiteSession, host_key, session_of

MAX_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB
_AGENT_LINE = re.compile(r"^[ \t]*user[ -]?agent[ \t]*:[ \t]*([\w-]+).*", re.IGNORECASE | re.MULTILINE)
_SITEMAP_LINE = re.compile(r"^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)
_PRODUCT_NAME = re.compile(r"^[\w-]+|(?<=compatible; )[\w-]+|(?<=[ ;(])[\w-]+(?=/\d)")
_LOOKS_LIKE_RULES = re.compile(r"//[^/]*/.*(?:robots|\.txt$)")


class RobotsMiddleware:
    """Refuses the requests that robots.txt forbids, and applies its Crawl-delay."""

    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        session, host = session_of(request), host_key(request.url)
        if not session or request.meta.get("dont_obey_robotstxt") or (session.permitted and host == session.own_host):
            return
        robots = await robots_of(session, request.url, request.meta.get("check_redirect"))
        if not robots.allows(request.url):
            self._stats.inc_value("robotstxt/forbidden")
            raise RobotsRefusal(Message("site.robots", host=host))
        if robots.delay > session.seconds_left:
            raise RobotsRefusal(Message("site.robots_delay", host=host, seconds=robots.delay))
        session.slow_down(request.url, robots.delay)


def robots_url(url: str) -> str:
    """Returns the URL of the robots.txt that governs the given URL."""
    return "/".join([*url.split("/", 3)[:3], "robots.txt"])


async def robots_of(session: SiteSession, url: str, check: Callable[[str], None] | None = None) -> Robots:
    """Returns the rules for a URL, which are fetched once. `check` raises for a redirect that must not be followed."""
    url = robots_url(url)
    async with session.robots_lock:
        if url not in session.robots:
            await _fetch_rules(session, url, check)
        return session.robots[url]


async def _fetch_rules(session: SiteSession, url: str, check: Callable[[str], None] | None) -> None:
    """Fetches the robots.txt at `url`, and puts its rules in the session."""
    origins = [url]  # After a redirect to https or www, the same rules serve that origin too.

    def check_redirect(target: str) -> None:
        """Refuses a redirect to a file that is known, to a home page, or to a page that `check` refuses."""
        if target == robots_url(target):
            origins.append(target)
        if target in session.robots or not target.split("/", 3)[3]:
            raise Refused(Message("site.robots_elsewhere"))
        if check and not _LOOKS_LIKE_RULES.search(target):
            try:
                check(target)
            except FirmyError as error:
                raise Refused(message_of(error)) from None

    request = Request(url, meta={"dont_obey_robotstxt": True, "check_redirect": check_redirect})
    session.crawler.stats.inc_value("robotstxt/request_count")
    try:
        robots = _parse_rules(session.crawler, request, await session.send(request))
    except (Refused, TooManyRedirects):
        # The file counts as missing. A private address is refused again when the page itself is requested.
        robots = session.robots.get(origins[-1], Robots())
    session.robots.update(dict.fromkeys(origins, robots))


def _parse_rules(crawler: Crawler, request: Request, response: Response) -> Robots:
    """Returns the rules in a response. A missing file allows everything, and a server's error allows nothing."""
    if response.status == 429:
        raise Blocked(Message("site.robots_too_many", status=response.status))
    if response.status >= 500:
        raise Unreachable(Message("site.robots_error", status=response.status))
    if response.status != 200:
        return Robots()
    text = response.body[:MAX_BYTES].decode("utf-8-sig", "replace").replace("\r", "\n")
    agent = crawler.settings["ROBOTSTXT_USER_AGENT"] or (request.headers.get("User-Agent") or b"").decode("latin-1")
    parser = load_object(crawler.settings["ROBOTSTXT_PARSER"])
    rules = build_from_crawler(parser, crawler, with_our_groups_marked(text, agent).encode())
    crawler.signals.send_catch_log(signals.robots_parsed, robotparser=rules, request=request)
    return Robots(rules, _SITEMAP_LINE.findall(text))


def with_our_groups_marked(text: str, user_agent: str) -> str:
    """Returns a robots.txt in which the `User-agent` lines that mean us say AGENT, and all others say `another`.

    A line means us if it names a product in `user_agent` or, when no line does, if it names AGENT. The parsers match a
    prefix of the name, so they would otherwise take a group for `Firmy` to be ours.
    """
    named = {name.lower() for name in _AGENT_LINE.findall(text)}
    ours = named & set(_PRODUCT_NAME.findall(user_agent.lower())) - {"mozilla"} or {AGENT}
    return _AGENT_LINE.sub(lambda line: f"User-agent: {AGENT if line[1].lower() in ours else 'another'}", text)
