"""`firmy forget`"""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ..printing import print_notes
from ..shared_options import StoreLocation

if TYPE_CHECKING:
    from ...store.erasure.scope import Scope


def forget(
    companies: Annotated[list[str], typer.Argument(help="Domains, URLs, IČOs or the ids of records.")],
    store: StoreLocation = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let later crawls take these companies in again.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be erased.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="In a terminal, do not ask about other domains.")] = False,
) -> None:
    """Erase a company from the store and keep it out of later crawls."""
    from contextlib import closing

    from ...enrichment.identity.forgetting import scopes_of
    from ...store.database import Store
    from ...store.erasure.erasing import erase
    from ...store.forgetting import allow_again

    with closing(Store(store)) as opened:
        scopes = scopes_of(opened, companies)
        if undo:
            count = 0 if dry_run else allow_again(opened, [scope.company for scope in scopes])
            typer.echo(f"Taken off the list of forgotten sites: {count}.")
            return
        print_notes([line for pair in zip(companies, scopes, strict=True) for line in _plan(*pair)], to_output=True)
        if dry_run:
            return
        has_more = any(scope.redirects or scope.named - {scope.company} for scope in scopes)
        if has_more and not yes and sys.stdin.isatty():
            typer.confirm("Erase them all?", abort=True)
        erased = erase(opened, scopes)
    typer.echo(
        f"Erased from {opened.name}: {erased.records} records and {erased.leads} rows or directory entries.\n"
        "Later crawls with this store leave them out. Files that were exported, saved or backed up are not changed."
    )


def _plan(typed: str, scope: "Scope") -> list[str]:
    named = sorted(scope.named | scope.pages)
    plan = [f"To erase: {', '.join(named if scope.company in named else [typed, *named])}."]
    if icos := sorted(key.removeprefix("ico:") for key in scope.keys - {scope.company} if key.startswith("ico:")):
        plan.append(f"Rows with IČO {', '.join(icos)} that name no other site are erased too.")
    if scope.company.startswith("name:"):
        plan.append(f"It has no IČO or site to name it by later, so the undo is: firmy forget {scope.company} --undo")
    if scope.redirects:
        plan.append(f"The same company's other domains, and so erased too: {', '.join(sorted(scope.redirects))}.")
    return plan + [
        f"{site} serves others too, and stays. `firmy forget {site}` erases all of it." for site in sorted(scope.spared)
    ]
