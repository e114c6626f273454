"""What becomes of the run when a part of a directory is missed: it fails, or says that it is incomplete."""

import logging

from ....errors import FirmyError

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

    def unread_page(self, url: str, why: str, pages_before: int | None) -> None:
        """Raises, unless the user has asked for what there is. `pages_before` is given where `pages=` stops here."""
        problem = f"Could not read the directory's page {url}: {why}."
        if self._passes_unread_pages:
            self.warn(problem)
            return
        limit = f"-a pages={pages_before} to stop before this page, or " if pages_before else ""
        raise FirmyError(
            f"{problem} The list would be cut short, so nothing was written. The same command tries the page again.\n"
            f"  To take what there is, add {limit}-a partial=yes to pass over what cannot be read."
        )
