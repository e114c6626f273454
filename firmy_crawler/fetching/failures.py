"""The errors that say why a page could not be fetched. Each gives a record's `status`, and its `status_detail`.

The errors that the download handler raises are Scrapy's exceptions too, so that middlewares know them.
"""

import errno

from scrapy.exceptions import CannotResolveHostError, DownloadCancelledError, DownloadFailedError, DownloadTimeoutError

from ..errors import FirmyError
from ..messages import Message
from ..record import Status

SHORTAGES = {errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.ENOSPC}


class FetchError(FirmyError):
    status: Status = "unreachable"


class Unreachable(FetchError):
    """The site gave an error page or a response that cannot be read."""


class NotFound(Unreachable):
    """The page came with the status 200, but says that it does not exist."""


class TooManyRedirects(Unreachable):
    """The redirects form a loop, or exceed REDIRECT_MAX_TIMES."""


class ForeignCertificate(Unreachable):
    """The certificate is another site's. Shared hosting then shows that other site's pages."""


class NoConnection(Unreachable, DownloadFailedError):
    """Nothing answered. That may be the site's fault or our network's."""

    ours = False  # whether the error points at this machine's network, its name server or its proxy


class NoSuchHost(NoConnection, CannotResolveHostError):
    """The name server says that the host does not exist."""


class TooSlow(NoConnection, DownloadTimeoutError):
    """The server accepted the connection, and then took too long."""


class NoNetwork(NoConnection):
    """This machine has no route to the server, or its name server is silent."""

    ours = True


class OwnTrouble(NoNetwork):
    """This machine or its proxy has a fault, such as a full disk. It is never stored as a site's status."""


class NoWebsite(FetchError):
    """The address leads to no site of its own, but to a parked domain, a hosting provider's page or a portal."""

    status: Status = "no_website"


class OtherCompany(NoWebsite):
    """The first pages of a candidate for a company's site show no sign of that company."""

    def __init__(self, text: str, states_own_ico: bool) -> None:
        """Keeps the text of those pages, and whether they state the IČO (registration number) of the site's owner."""
        super().__init__(Message("site.other_company"))
        self.first_pages = text, states_own_ico


class Blocked(FetchError):
    """The site turns robots away, or asks for a login or a consent."""

    status: Status = "blocked"


class RobotsRefusal(FetchError):
    status: Status = "robots"


class Refused(FetchError):
    """This crawler refused a private address, a file that is no page, or something past a limit."""

    status: Status = "refused"


class TooLarge(Refused, DownloadCancelledError):
    """A page or a site exceeds its limit on size."""


class Ignored(Refused):
    """One of the user's middlewares dropped the request."""


def raise_if_shortage(error: BaseException) -> None:
    """Raises OwnTrouble (a fault of this machine) if `error` reports a lack of open files, memory or disk space."""
    if isinstance(error, OSError) and error.errno in SHORTAGES:
        raise OwnTrouble(Message("site.out_of_resources", error=errno.errorcode[error.errno])) from None
