"""`firmy changes`"""

from typing import Annotated

import typer

from ..collector import collect_seldom
from ..printing import print_notes, print_table
from ..shared_options import Outputs, StoreLocation


def changes(
    old: Annotated[int | None, typer.Argument(help="The earlier run. [default: the one before NEW]")] = None,
    new: Annotated[int | None, typer.Argument(help="The later run. [default: the latest finished one]")] = None,
    output: Outputs = None,
    store: StoreLocation = None,
) -> None:
    """List the companies that are new, gone or changed between two runs."""
    from collections import Counter
    from contextlib import closing

    from ...analysis.changes import Change, cautions, changes_between, runs_to_compare
    from ...export.files import parse_targets, write_table
    from ...store.database import Store

    collect_seldom()
    with closing(Store(store)) as opened:
        targets = parse_targets(output or [], inputs=[opened.path])
        runs = runs_to_compare(opened, old, new)
        kinds = ["new", "gone", "changed", "unreachable"]
        found = sorted(changes_between(opened, *runs), key=lambda change: kinds.index(change.change))
    for target in targets:
        write_table(target, Change._fields, found)
    if found and not targets:
        print_table(Change._fields, found)
    sites: Counter[str] = Counter(kind for kind, _ in {(change.change, change.id) for change in found})
    span = " to ".join(f"run {run.id} ({run.started_at:%Y-%m-%d})" for run in runs)
    print_notes([f"From {span}: " + ", ".join(f"{sites[kind]:,} {kind}" for kind in kinds), *cautions(*runs)])
