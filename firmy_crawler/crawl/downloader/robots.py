"""What a server asks of crawlers: its robots.txt and its Retry-After header."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from protego import Protego
from scrapy.http import Response

from ..failures import Blocked, Unreachable

AGENT = "firmy-crawler"
MAX_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB


@dataclass(frozen=True, slots=True)
class Robots:
    rules: Protego | None = None

    @classmethod
    def from_response(cls, response: Response) -> "Robots":
        if response.status == 429:
            raise Blocked("HTTP 429 on robots.txt: too many requests")
        if response.status >= 500:
            raise Unreachable(f"HTTP {response.status} on robots.txt, which means not now")
        if response.status != 200:
            return cls()
        return cls(Protego.parse(response.body[:MAX_BYTES].decode("utf-8-sig", "replace")))

    def allows(self, url: str) -> bool:
        return not self.rules or self.rules.can_fetch(url, AGENT)

    @property
    def delay(self) -> float:
        return (self.rules and self.rules.crawl_delay(AGENT)) or 0

    @property
    def sitemaps(self) -> list[str]:
        return list(self.rules.sitemaps) if self.rules else []


def retry_after(response: Response) -> float | None:
    """The seconds to wait, from a number or a date."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(value)
        return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return None
