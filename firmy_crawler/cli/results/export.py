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
    merged: Annotated[
        bool, typer.Option("--merged", help="Only your own columns, filled in and ready to import.")
    ] = False,
    changed: Annotated[
        bool, typer.Option("--changed", help="As --merged, but only the rows that an import would alter.")
    ] = False,
) -> None:
    """Write a stored run again, in any format."""
    from contextlib import closing

    from ...analysis.merging import merged_list, write_merged
    from ...analysis.news import with_news
    from ...errors import FirmyError
    from ...export.columns import parse_choice
    from ...export.files import parse_targets, write_results
    from ...export.filters import RowFilter
    from ...export.joining import RunExport
    from ...languages import language_of
    from ...messages import Message
    from ...sources.lists.leads import list_file
    from ...store.database import Store
    from ...store.runs import get_run

    language = language_of(language)
    if columns and (merged or changed):
        raise FirmyError(Message("week.merged_with_columns"))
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
        rows = export.results(keep=keep, evidence=bool(keep) or not (merged or changed))
        if keep:
            rows = keep.checked(rows, export.exported.warnings)
        if merged or changed:
            table = merged_list(opened, export.run, rows, language, own_columns, only_changed=changed)
            for target in targets:
                write_merged(target, table)
            written = f"{len(table.rows):,} of your rows written to {', '.join(map(str, targets))}"
            notes = [f"{written}. An import alters {table.altered:,}.", *sorted(export.exported.credits)]
        else:
            if not choice and any(target.exporter.shows_news for target in targets):
                rows = with_news(opened, export.run, rows, is_whole=not keep)
            write_results(rows, targets, choice, language, own_columns)
            export.exported.files = list(map(str, targets))
            notes = export.exported.summary()
    print_notes(notes + export.exported.warnings)
