"""Why a page could not be fetched. Each kind gives a record's `status`, and its message the `status_detail`.

Those that the download handler raises are Scrapy's exceptions too, so that middlewares know them.
"""

from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadFailedError,
    DownloadTimeoutError,
)

from ..errors import FirmyError
from ..messages import Message
from ..record import Status


class FetchError(FirmyError):
    status: Status = "unreachable"


class Unreachable(FetchError):
    """An error page, a redirect loop or an answer that never ends."""


class TooManyRedirects(Unreachable):
    pass


class ForeignCertificate(Unreachable):
    """Shared hosting answers a name that has no certificate with another customer's site."""

    def __init__(self, host: str) -> None:
        super().__init__(Message("site.foreign_certificate", host=host))
        self.host = host


class NoConnection(Unreachable, DownloadFailedError):
    """Nothing answered. That may be the site's fault or our network's."""

    def __init__(self, detail: str, ours: bool = False) -> None:
        """`ours` says that the error points at this machine's network, its name server or its proxy."""
        super().__init__(detail)
        self.ours = ours  # whether the error points at this machine's network, its name server or its proxy


class NoSuchHost(NoConnection, CannotResolveHostError):
    pass


class TooSlow(NoConnection, DownloadTimeoutError):
    """The server accepted the connection, and then took too long."""


class OwnTrouble(NoConnection):
    """A fault of this machine or its proxy, such as a full disk. It is never stored as a site's status."""

    def __init__(self, detail: str) -> None:
        super().__init__(detail, ours=True)


class NoWebsite(FetchError):
    """The address leads to no site of its own, but to a parked domain, a host's page or a portal."""

    status: Status = "no_website"


class OtherCompany(NoWebsite):
    """The first pages of a candidate for a company's site show no sign of that company."""

    def __init__(self, text: str, states_own_ico: bool) -> None:
        """`text` is the text of those pages, and `states_own_ico` whether they give their operator's IČO."""
        super().__init__(Message("site.other_company"))
        self.first_pages = text, states_own_ico


class Blocked(FetchError):
    """The site turns robots away, or asks for a login or a consent."""

    status: Status = "blocked"


class RobotsRefusal(FetchError):
    status: Status = "robots"


class Refused(FetchError):
    """Refused by this crawler: a private address, a file that is no page, or something past a limit."""

    status: Status = "refused"


class TooLarge(Refused, DownloadCancelledError):
    @classmethod
    def page(cls, limit: int) -> "TooLarge":
        """Returns the error for a page of more than `limit` bytes."""
        return cls(Message("site.too_large", megabytes=limit / 1e6))


class Ignored(Refused):
    """One of the user's middlewares dropped the request."""
