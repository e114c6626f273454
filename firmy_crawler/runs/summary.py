"""The closing lines of a crawl: what was found, and where it is."""

from ..export.results import Exported
from ..store.queue.sites import RETRIED


def summary(exported: Exported, run_id: int, store_name: str) -> list[str]:
    headline, *counts = exported.summary()
    lines = [f"Run {run_id}: {headline}", *counts, *exported.warnings]
    if any(exported.statuses[status] for status in RETRIED):
        lines.append(f"To try the {' and '.join(RETRIED)} sites again, repeat the command with -a retry=yes.")
    return [*lines, f"The run is kept in {store_name}. `firmy report` shows it, and `firmy export` writes it again."]
