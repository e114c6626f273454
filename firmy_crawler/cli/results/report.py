"""`firmy report`"""

from pathlib import Path
from typing import Annotated

import typer

from ...errors import FirmyError
from ..printing import print_notes
from ..shared_options import RunNumber, StoreLocation


def report(
    records: Annotated[Path | None, typer.Argument(help="A file of records, in place of a stored run.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", "-O", help="The file to write.")] = Path("report.html"),
    store: StoreLocation = None,
    run: RunNumber = None,
) -> None:
    """Write one HTML file with charts, a searchable table and each value's evidence."""
    from ...web.report import write_report

    if output.suffix.lower() not in (".html", ".htm"):
        raise FirmyError(f"The report is a web page, so the name {output} must end with .html.")
    if records:
        from ...sources.saved.records import read_companies

        totals = write_report(read_companies(records), output, f"Companies in {records.name}")
    else:
        from contextlib import closing

        from ...export.joining import joined_records
        from ...store.database import Store
        from ...store.runs import get_run

        with closing(Store(store)) as opened:
            chosen = get_run(opened, run)
            title = f"Companies of run {chosen.id} ({chosen.spider}, {chosen.started_at:%Y-%m-%d})"
            totals = write_report(joined_records(opened, chosen), output, title)
    print_notes(totals.summary()[:1])
