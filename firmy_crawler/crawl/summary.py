"""The closing lines of a crawl: what was found, and where it is."""

from ..output.results import Exported
from ..store.queue import RETRIED
from ..store.tally import by_status

HEADLINE_FIELDS = {
    "company_name": "legal name",
    "company_in": "IČO",
    "company_address": "address",
    "phones": "phone",
    "emails": "e-mail",
    "opening_hours": "opening hours",
}


def summary(exported: Exported, run_id: int, store_name: str) -> list[str]:
    lines = [f"Run {run_id}: {exported.records:,} records ({by_status(exported.statuses) or 'nothing to crawl'})."]
    if exported.records:
        shares = (f"{label} {exported.filled[name] / exported.records:.0%}" for name, label in HEADLINE_FIELDS.items())
        lines.append(f"Found: {', '.join(shares)}.")
    if exported.flags:
        lines.append(f"ARES flagged {by_status(exported.flags)}; see the column register_flags.")
    lines += exported.warnings
    if any(exported.statuses[status] for status in RETRIED):
        lines.append("To try the unreachable and blocked sites again, repeat the command with -a retry=yes.")
    if exported.files:
        return [*lines, f"Written to {', '.join(exported.files)}. The run is kept in {store_name}."]
    return [*lines, f"The run is kept in {store_name}; `firmy export` writes it to a file."]
