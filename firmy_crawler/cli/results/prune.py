"""`firmy prune`: deletes old runs."""

from typing import Annotated

import typer

from ..shared_options import StoreLocation


def prune(
    keep: Annotated[int, typer.Option(min=0, help="How many finished runs of each list to keep.")],
    store: StoreLocation = None,
    older_than: Annotated[int, typer.Option(min=0, max=100_000, metavar="DAYS", help="Also keep younger runs.")] = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only name the runs that would go.")] = False,
) -> None:
    """Delete old runs from the store."""
    from contextlib import closing
    from datetime import timedelta

    from ...enrichment.identity.lists import old_runs
    from ...store.database import Store
    from ...store.runs import delete_runs

    with closing(Store(store)) as opened:
        ids = [run.id for run in old_runs(opened, keep, timedelta(days=older_than))]
        if ids and not dry_run:
            delete_runs(opened, ids)
    done = "Would delete" if dry_run else "Deleted"
    print(
        f"{done} {'run' if len(ids) == 1 else 'runs'} {', '.join(map(str, ids))}." if ids else "No run is old enough."
    )
