"""The commands that change the store: `firmy correct`, `forget` and `prune`.

A decision is the user's correction or confirmation of one field of a record.
"""

import logging
import sys
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import FirmyError
from ..text import counted
from .shared import Outputs, StoreLocation, open_store, print_notes, print_table

if TYPE_CHECKING:
    from ..store.database import Store
    from ..store.decisions import Decision
    from ..store.erasing import Scope
    from ..store.runs import Run

MOST_DIGITS = 9  # of a decision's number; a longer one would overflow the database's integer
TABLE_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods", ".csv", ".tsv", ".txt")


def correct(
    site: Annotated[
        str | None, typer.Argument(help="A site, a workbook that you have edited, or a decision's number.")
    ] = None,
    values: Annotated[
        list[str] | None, typer.Argument(metavar="[FIELD=VALUE]...", help="FIELD= empties it; `;` parts a list.")
    ] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Withdraw the site's decisions, those on named fields, or the numbered one.")
    ] = False,
    confirm: Annotated[bool, typer.Option("--confirm", help="The named fields are right as they are.")] = False,
    listed: Annotated[bool, typer.Option("--list", help="Show the corrections; -o writes them.")] = False,
    log: Annotated[bool, typer.Option("--log", help="Show every decision, with its number; -o writes them.")] = False,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the corrections as JSON Lines for `firmy train`.")
    ] = None,
    output: Outputs = None,
    store: StoreLocation = None,
    run: Annotated[int | None, typer.Option("--run", help="The run that you looked at. [default: found out]")] = None,
) -> None:
    """Correct a record's values, for this and every later export."""
    from ..store.runs import get_run

    is_deciding = bool(values or undo or confirm)
    is_listing = listed or log or bool(output or labels) or not (site and (is_deciding or _is_table(site)))
    if undo + confirm + is_listing > 1 or (is_listing and values):
        raise FirmyError("Name a site and do one thing at a time: correct, --confirm, --undo or --list.")
    with open_store(store) as opened:
        chosen = get_run(opened, run) if run else None
        if is_listing or not site:
            _list_decisions(opened, site, output or [], labels, log=log)
        elif is_deciding:
            _decide(opened, chosen, site, values or [], undo=undo, confirm=confirm)
        else:
            _import_edits(opened, chosen, Path(site).expanduser())


def forget(
    companies: Annotated[list[str], typer.Argument(help="Domains, URLs, IČOs or the ids of records.")],
    store: StoreLocation = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let later crawls take these companies in again.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be erased.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="In a terminal, do not ask about other domains.")] = False,
) -> None:
    """Erase a company from the store and keep it out of later crawls."""
    from ..enrichment.forgetting import scopes_of
    from ..store.erasing import erase
    from ..store.forgetting import undo_forgetting
    from ..web.forgetting import forget_in_uploads

    with open_store(store) as opened:
        scopes = scopes_of(opened, companies)
        if undo:
            count = 0 if dry_run else undo_forgetting(opened, [scope.company for scope in scopes])
            typer.echo(f"Taken off the list of forgotten sites: {count}.")
            return
        logging.disable(logging.WARNING)  # Reading the app's lists would repeat the warnings that their crawls gave.
        plan = [line for typed, scope in zip(companies, scopes, strict=True) for line in _erasure_plan(typed, scope)]
        if dry_run:
            print_notes(*plan, *forget_in_uploads(opened, scopes, dry_run=True), to_output=True)
            return
        print_notes(*plan, to_output=True)
        has_more = any(scope.redirects or scope.named - {scope.company} for scope in scopes)
        if has_more and not yes and sys.stdin.isatty():
            typer.confirm("Erase them all?", abort=True)
        # The lists are changed first, because only the unerased store can tell which rows are the company's.
        if lines := forget_in_uploads(opened, scopes, dry_run=False):
            print_notes(*lines, to_output=True)
        erased = erase(opened, scopes)
    typer.echo(
        f"Erased from {opened.name}: {erased.records} records and {erased.leads} rows or directory entries.\n"
        "Later crawls with this store leave them out. Files that were exported, saved or backed up are not changed."
    )
    if (cache := Path(".scrapy", "httpcache")).is_dir():
        typer.echo(f"Scrapy's HTTP cache is not changed either. Delete the folder {cache} to erase its pages.")


def prune(
    keep: Annotated[int, typer.Option(min=0, help="How many finished runs of each list to keep.")],
    store: StoreLocation = None,
    older_than: Annotated[int, typer.Option(min=0, max=100_000, metavar="DAYS", help="Also keep younger runs.")] = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only name the runs that would go.")] = False,
) -> None:
    """Delete old runs from the store."""
    from ..enrichment.same_list import old_runs
    from ..store.runs import delete_runs

    with open_store(store) as opened:
        ids = [run.id for run in old_runs(opened, keep, timedelta(days=older_than))]
        if ids and not dry_run:
            delete_runs(opened, ids)
    done, noun = "Would delete" if dry_run else "Deleted", "run" if len(ids) == 1 else "runs"
    print(f"{done} {noun} {', '.join(map(str, ids))}." if ids else "No run is old enough.")


def _is_table(site: str) -> bool:
    """Returns whether the first argument of `firmy correct` names an edited table's file, and not a site."""
    return "://" not in site and (site.lower().endswith(TABLE_ENDINGS) or Path(site).is_file())


def _decide(store: "Store", run: "Run | None", site: str, values: list[str], *, undo: bool, confirm: bool) -> None:
    """Corrects, confirms or undoes the fields that are named on the command line, and prints what was done."""
    from ..export.correcting import records

    pairs = [value.partition("=") for value in values]
    fields = [name for name, _, _ in pairs]
    if undo and site.isdecimal() and not values:
        if not (undone := records.undo_decision(store, int(site[:MOST_DIGITS]))):
            raise FirmyError(f"There is no standing decision {site}. `firmy correct --log` shows their numbers.")
        _print_decisions({"undone": undone})
    elif undo:
        _print_decisions({"undone": records.undo(store, run, site, fields)})
    elif confirm and pairs and not any(equals for _, equals, _ in pairs):
        _print_decisions({"confirmed": records.confirm(store, run, site, fields)})
    elif confirm:
        raise FirmyError(f"Name the fields that are right, with no values: firmy correct {site} phones --confirm")
    elif bare := [name for name, equals, _ in pairs if not equals]:
        raise FirmyError(f'“{bare[0]}” is no FIELD=VALUE. Quote a value that has spaces: "phones=604 270 318".')
    else:
        texts = {name: "; ".join(text for other, _, text in pairs if other == name) for name in fields}
        _print_decisions({"corrected": records.correct(store, run, site, texts)})


def _import_edits(store: "Store", run: "Run | None", path: Path) -> None:
    """Stores each cell that the user edited in an exported table as a decision. Prints those, and any refused edit."""
    from ..export.correcting.edits import take_edits

    taken = take_edits(store, run, path)
    _print_decisions({"corrected": taken.corrected, "confirmed": taken.confirmed, "withdrawn": taken.withdrawn})
    withdrawn = f", {len(taken.withdrawn):,} withdrawn" if taken.withdrawn else ""
    print_notes(*taken.notes, f"{len(taken.corrected):,} corrected, {len(taken.confirmed):,} confirmed{withdrawn}")


def _print_decisions(done: dict[str, list["Decision"]]) -> None:
    """Prints a table of decisions. `done` groups them by outcome, such as `corrected` or `undone`."""
    from ..export.cells import cell_text

    rows = [[what, one.record_id, one.field, cell_text(one.value)] for what, some in done.items() for one in some]
    print_table(["done", "id", "field", "value"], rows)


def _list_decisions(store: "Store", site: str | None, outputs: list[str], labels: Path | None, *, log: bool) -> None:
    """Prints the corrections (with `log`, all decisions) of one site or of all, or writes them to the `outputs`.

    If `labels` names a file, the corrections are also written there as training data for `firmy train`.
    """
    from ..export.correcting.records import decisions_table, write_labels
    from ..export.files import parse_targets, write_table

    targets = parse_targets(outputs, inputs=[store.path])
    if labels:
        print_notes(f"Labels of {counted(write_labels(store, labels, site), 'site')} written to {labels}")
    header, rows = decisions_table(store, site, log=log)
    for target in targets:
        write_table(target, header, rows)
    if not rows:
        print_notes(f"No corrections{f' of {site}' if site else ''}. Make one: firmy correct SITE FIELD=VALUE")
    elif not (targets or labels):
        print_table(header, rows)


def _erasure_plan(typed: str, scope: "Scope") -> list[str]:
    """Returns the lines that tell the user what `firmy forget` will erase and keep for one `typed` company."""
    named = sorted(scope.named | scope.pages)
    plan = [f"To erase: {', '.join(named if scope.company in named else [typed, *named])}."]
    if icos := sorted(key.removeprefix("ico:") for key in scope.keys - {scope.company} if key.startswith("ico:")):
        plan.append(f"Rows with IČO {', '.join(icos)} that name no other site are erased too.")
    if scope.company.startswith("name:"):
        plan.append(f"It has no IČO or site to name it by later, so the undo is: firmy forget {scope.company} --undo")
    if scope.redirects:
        plan.append(f"The same company's other domains, and so erased too: {', '.join(sorted(scope.redirects))}.")
    for site in sorted(scope.spared):
        plan.append(f"{site} serves others too, and stays. `firmy forget {site}` erases all of it.")
    return plan
