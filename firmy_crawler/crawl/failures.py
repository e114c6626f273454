"""Why a page could not be had. Each kind is a record's `status`, and its message the `status_detail`."""

from ..errors import FirmyError
from ..record import Status


class FetchError(FirmyError):
    status: Status = "unreachable"


class Unreachable(FetchError):
    """An error page, a redirect loop or an answer that never ends."""


class NoConnection(Unreachable):
    """Nothing answered. That may be the site's fault or our network's."""

    def __init__(self, detail: str, ours: bool = False) -> None:
        super().__init__(detail)
        self.ours = ours  # the error points at this machine's network, its name server or its proxy


class TooSlow(NoConnection):
    """The server took the connection, and then too long."""


class NoWebsite(FetchError):
    status: Status = "no_website"


class Blocked(FetchError):
    status: Status = "blocked"


class RobotsRefusal(FetchError):
    status: Status = "robots"


class Refused(FetchError):
    """Refused by this crawler: a private address, a file that is no page, or something past a limit."""

    status: Status = "refused"
