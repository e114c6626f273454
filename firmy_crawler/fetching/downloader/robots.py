"""Obeys robots.txt as RFC 9309 describes it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.robotstxt import RobotParser
from scrapy.utils.misc import build_from_crawler, load_object

from ...errors import FirmyError
from ...messages import Message, message_of
from ..failures import Blocked, Refused, RobotsRefusal, TooManyRedirects, Unreachable
from .session import SiteSession, host_key, session_of

AGENT = "firmy-crawler"
MAX_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB
_AGENT_LINE = re.compile(r"^[ \t]*user[ -]?agent[ \t]*:[ \t]*([\w-]+).*", re.IGNORECASE | re.MULTILINE)
_SITEMAP_LINE = re.compile(r"^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)
_PRODUCT = re.compile(r"^[\w-]+|(?<=compatible; )[\w-]+|(?<=[ ;(])[\w-]+(?=/\d)")
_LOOKS_LIKE_RULES = re.compile(r"//[^/]*/.*(?:robots|\.txt$)")


@dataclass(frozen=True, slots=True)
class Robots:
    rules: RobotParser | None = None
    sitemaps: list[str] = field(default_factory=list)

    def allows(self, url: str) -> bool:
        return not self.rules or self.rules.allowed(url, AGENT)

    @property
    def delay(self) -> float:
        return (self.rules and self.rules.crawl_delay(AGENT)) or 0


class RobotsMiddleware:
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
    return "/".join([*url.split("/", 3)[:3], "robots.txt"])


async def robots_of(session: SiteSession, url: str, check: Callable[[str], None] | None = None) -> Robots:
    """`check` refuses the places that the page's own redirects may not lead to."""
    url = robots_url(url)
    async with session.robots_lock:
        if url not in session.robots:
            await _fetch(session, url, check)
        return session.robots[url]


async def _fetch(session: SiteSession, url: str, check: Callable[[str], None] | None) -> None:
    origins = [url]  # a redirect to https or www fetches that origin's file too

    def follow(target: str) -> None:
        if target == robots_url(target):
            origins.append(target)
        if target in session.robots or not target.split("/", 3)[3]:
            raise Refused(Message("site.robots_elsewhere"))
        if check and not _LOOKS_LIKE_RULES.search(target):
            try:
                check(target)
            except FirmyError as error:
                raise Refused(message_of(error)) from None

    request = Request(url, meta={"dont_obey_robotstxt": True, "check_redirect": follow})
    session.crawler.stats.inc_value("robotstxt/request_count")
    try:
        robots = _read(session.crawler, request, await session.download(request))
    except (Refused, TooManyRedirects):  # as good as missing; a private address is refused again for the page itself
        robots = session.robots.get(origins[-1], Robots())
    session.robots.update(dict.fromkeys(origins, robots))


def _read(crawler: Crawler, request: Request, response: Response) -> Robots:
    if response.status == 429:
        raise Blocked(Message("site.robots_too_many"))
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
    """Renames the groups for `user_agent`, or else those for AGENT, to AGENT, and all others to something else.

    The parsers take any start of a name for the name, and so a group for `Firmy` for ours.
    """
    named = {name.lower() for name in _AGENT_LINE.findall(text)}
    ours = named & set(_PRODUCT.findall(user_agent.lower())) - {"mozilla"} or {AGENT}
    return _AGENT_LINE.sub(lambda line: f"User-agent: {AGENT if line[1].lower() in ours else 'another'}", text)
