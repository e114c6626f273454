"""The closing lines of a crawl: what was found, and where it is."""

from ...export.results import Exported
from ...store.queue.retrying import RETRIED
from ...store.runs import Run


def summary(exported: Exported, run: Run, store_name: str) -> list[str]:
    headline, *counts = exported.summary()
    lines = [f"Run {run.id}: {headline}", *counts, *exported.warnings]
    if run.incomplete and not any(run.incomplete in warning for warning in exported.warnings):
        lines.append(f"The list of companies is incomplete: {run.incomplete}")
    if failed := [status for status in RETRIED if exported.statuses[status]]:
        lines.append(f"To try the {' and '.join(failed)} sites again, repeat the command with -a retry=yes.")
    return [*lines, f"The run is kept in {store_name}. `firmy report` shows it, and `firmy export` writes it again."]
