"""`firmy changes`"""

from typing import Annotated

import typer

from ..collector import collect_seldom
from ..printing import print_notes, print_table
from ..shared_options import Language, Outputs, OwnColumns, StoreLocation


def changes(
    old: Annotated[
        int | None, typer.Argument(help="The earlier run. [default: the same list's run before NEW]")
    ] = None,
    new: Annotated[int | None, typer.Argument(help="The later run. [default: the latest finished one]")] = None,
    output: Outputs = None,
    store: StoreLocation = None,
    own_columns: OwnColumns = None,
    language: Language = None,
) -> None:
    """List the companies that are new, gone or changed between two runs."""
    from collections import Counter
    from contextlib import closing

    from ...analysis.changes import cautions, own_headers, record_changes, runs_to_compare, with_rows
    from ...export.changes import ChangeTable
    from ...export.files import parse_targets, write_table
    from ...languages import language_of
    from ...sources.lists.leads import list_file
    from ...store.database import Store

    language = language_of(language)
    collect_seldom()
    with closing(Store(store)) as opened:
        runs = runs_to_compare(opened, old, new)
        lists = [list_file(argument) for run in runs for argument in run.arguments.values()]
        targets = parse_targets(output or [], inputs=[opened.path, *lists])
        kinds = ["new", "gone", "changed", "unreachable"]
        found = sorted(record_changes(opened, *runs), key=lambda one: kinds.index(one[1].change))
        # A terminal is too narrow for a whole CRM export, so it shows only the columns that are asked for.
        lines = with_rows(opened, *runs, found) if targets or own_columns else [(one, None) for _, one in found]
        table = ChangeTable(own_headers(opened, runs[1], own_columns) if targets or own_columns else [], language)
    rows = [table.row(change, cells) for change, cells in lines]
    for target in targets:
        write_table(target, table.header, rows)
    if rows and not targets:
        print_table(table.header, rows)
    sites: Counter[str] = Counter(kind for kind, _ in {(change.change, record_id) for record_id, change in found})
    span = " to ".join(f"run {run.id} ({run.started_at:%Y-%m-%d})" for run in runs)
    print_notes([f"From {span}: " + ", ".join(f"{sites[kind]:,} {kind}" for kind in kinds), *cautions(*runs)])
