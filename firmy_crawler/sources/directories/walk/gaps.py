"""What becomes of the run when a part of a directory is missed: it fails, or says that it is incomplete."""

import logging

from ....errors import FirmyError
from ....messages import Message

logger = logging.getLogger(__name__)


class Gaps:
    def __init__(self, passes_unread_pages: bool) -> None:
        self._passes_unread_pages = passes_unread_pages
        self.first: str | None = None  # why the run is incomplete

    def note(self, reason: str) -> None:
        self.first = self.first or reason

    def warn(self, reason: str) -> None:
        logger.warning("%s", reason)
        self.note(reason)

    def unread_page(self, url: str, why: object, pages_before: int | None) -> None:
        """Raises, unless the user has asked for what there is. `pages_before` is given where `pages=` stops here."""
        problem = Message("directory.unread_page", url=url, cause=why)
        if self._passes_unread_pages:
            self.warn(problem)
            return
        limit = Message("directory.or_limit", pages=pages_before) if pages_before else ""
        raise FirmyError(Message("directory.cut_short", problem=problem, limit=limit))
