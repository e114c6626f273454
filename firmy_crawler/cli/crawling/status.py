"""`firmy status`: what became of each run."""

from typing import Annotated

import typer

from ..shared_options import StoreLocation


def status(
    store: StoreLocation = None,
    run: Annotated[int | None, typer.Option(help="Show this run alone.")] = None,
    last: Annotated[int, typer.Option(min=1, help="How many of the latest runs to show.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list, with the latest run last.")] = False,
) -> None:
    """Show each run's state, counts and time left."""
    import json
    from contextlib import closing
    from datetime import datetime

    from ...runs.status import describe, status_as_json
    from ...store.database import Store
    from ...store.runs import get_run, list_runs

    with closing(Store(store)) as opened:
        runs = list_runs(opened)[-last:] if run is None else [get_run(opened, run)]
        if as_json:
            print(json.dumps([status_as_json(opened, each) for each in runs], indent=2, default=datetime.isoformat))
        else:
            print("\n\n".join(describe(opened, each) for each in runs) or f"{opened.name} holds no runs.")
