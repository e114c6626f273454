"""`firmy report`"""

from pathlib import Path
from typing import Annotated

import typer

from ...errors import FirmyError
from ..printing import print_notes
from ..shared_options import OwnColumns, RunNumber, StoreLocation


def report(
    records: Annotated[Path | None, typer.Argument(help="A file of records, in place of a stored run.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", "-O", help="The file to write.")] = Path("report.html"),
    store: StoreLocation = None,
    run: RunNumber = None,
    own_columns: OwnColumns = None,
) -> None:
    """Write one HTML file with a table to search, filter and download, and each value's evidence."""
    from ...web.report import rows_of_file, write_report

    if output.suffix.lower() not in (".html", ".htm"):
        raise FirmyError(f"The report is a web page, so the name {output} must end with .html.")
    warnings: list[str] = []
    if records and own_columns:
        raise FirmyError("--own-columns needs a stored run. From a file of records, only our columns are read.")
    if records:
        count = write_report(rows_of_file(records), output, records.name)
    else:
        from contextlib import closing

        from ...export.joining import RunExport
        from ...store.database import Store
        from ...store.runs import get_run
        from ...web.titles import report_title

        with closing(Store(store)) as opened:
            export = RunExport(opened, get_run(opened, run))
            warnings = export.exported.warnings
            count = write_report(export.results(), output, report_title(export.run), warnings, own_columns)
    print_notes([f"{count:,} record{'s' * (count != 1)} written to {output}", *warnings])
