"""`firmy export`"""

from typing import Annotated

import typer

from ..printing import print_notes
from ..shared_options import Columns, Outputs, RunNumber, StoreLocation


def export(
    output: Outputs = None,
    store: StoreLocation = None,
    run: RunNumber = None,
    columns: Columns = None,
    ares: Annotated[bool, typer.Option("--ares", help="Check the records against the state register first.")] = False,
) -> None:
    """Write a stored run again, in any format."""
    from contextlib import closing

    from ...export.columns import parse_choice
    from ...export.files import parse_targets, write_results
    from ...export.joining import RunExport
    from ...store.database import Store
    from ...store.runs import get_run

    with closing(Store(store)) as opened:
        targets, choice = parse_targets(output or ["-"], inputs=[opened.path]), parse_choice(columns)
        export = RunExport(opened, get_run(opened, run))
        export.check_size(target.exporter for target in targets)
        for _ in export.ask_register() if ares else ():
            pass
        write_results(export.results(), targets, choice)
    export.exported.files = list(map(str, targets))
    print_notes(export.exported.summary() + export.exported.warnings)
