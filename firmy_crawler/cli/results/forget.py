"""`firmy forget`"""

import sys
from typing import Annotated

import typer

from ..printing import print_notes
from ..shared_options import StoreLocation


def forget(
    domains: Annotated[list[str], typer.Argument(help="Domains, URLs or the ids of records.")],
    store: StoreLocation = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let later crawls visit these sites again.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be erased.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="In a terminal, do not ask about other domains.")] = False,
) -> None:
    """Erase a company from the store and keep it out of later crawls."""
    from contextlib import closing

    from ...store.database import Store
    from ...store.erasure.erasing import erase
    from ...store.erasure.scope import scope_of
    from ...store.forgetting import allow_again

    with closing(Store(store)) as opened:
        scope = scope_of(opened, domains)
        if undo:
            count = 0 if dry_run else allow_again(opened, scope.named | scope.pages)
            typer.echo(f"Taken off the list of forgotten sites: {count}.")
            return
        plan = [f"To erase: {', '.join(sorted(scope.named | scope.pages))}."]
        if scope.redirects:
            plan.append(f"Joined to it by a redirect, and so erased too: {', '.join(sorted(scope.redirects))}.")
        plan += [
            f"{site} serves others too, and stays. `firmy forget {site}` erases all of it."
            for site in sorted(scope.spared)
        ]
        print_notes(plan, to_output=True)
        if dry_run:
            return
        if scope.redirects and not yes and sys.stdin.isatty():
            typer.confirm("Erase them all?", abort=True)
        erased = erase(opened, scope)
    typer.echo(
        f"Erased from {opened.name}: {erased.records} records and {erased.leads} rows or directory entries.\n"
        "Later crawls with this store leave them out. Files that were exported, saved or backed up are not changed."
    )
