"""`firmy export`"""

from typing import Annotated

import typer

from ..collector import collect_seldom
from ..printing import print_notes
from ..shared_options import Columns, Language, Outputs, OwnColumns, RunNumber, StoreLocation


def export(
    output: Outputs = None,
    store: StoreLocation = None,
    run: RunNumber = None,
    columns: Columns = None,
    own_columns: OwnColumns = None,
    language: Language = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=VALUE", help="Only rows that pass. Also != ~ (contains) < <= > >=. May be repeated."
        ),
    ] = None,
    has: Annotated[list[str] | None, typer.Option(metavar="FIELD", help="Only rows where it is filled.")] = None,
    lacks: Annotated[list[str] | None, typer.Option(metavar="FIELD", help="Only rows where it is empty.")] = None,
    ares: Annotated[bool, typer.Option("--ares", help="Check the records against the state register first.")] = False,
) -> None:
    """Write a stored run again, in any format."""
    from contextlib import closing

    from ...export.columns import parse_choice
    from ...export.files import parse_targets, write_results
    from ...export.filters import RowFilter
    from ...export.joining import RunExport
    from ...languages import language_of
    from ...sources.lists.leads import list_file
    from ...store.database import Store
    from ...store.runs import get_run

    language = language_of(language)
    keep = RowFilter(where or [], has or [], lacks or []) if where or has or lacks else None
    collect_seldom()
    with closing(Store(store)) as opened:
        export = RunExport(opened, get_run(opened, run))
        choice = parse_choice(columns, export.run.questions)
        targets = parse_targets(output or ["-"], inputs=[opened.path, *map(list_file, export.run.arguments.values())])
        if not keep:
            export.check_size(target.exporter for target in targets)
        for _ in export.ask_register() if ares else ():
            pass
        rows = export.results(keep=keep)
        write_results(
            keep.checked(rows, export.exported.warnings) if keep else rows, targets, choice, language, own_columns
        )
    export.exported.files = list(map(str, targets))
    print_notes(export.exported.summary() + export.exported.warnings)
