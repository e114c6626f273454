"""`firmy correct`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...errors import FirmyError
from ..collector import collect_seldom
from ..printing import print_notes, print_table
from ..shared_options import Outputs, StoreLocation

if TYPE_CHECKING:
    from ...store.database import Store
    from ...store.decisions import Decision
    from ...store.runs import Run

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
    from contextlib import closing

    from ...store.database import Store
    from ...store.runs import get_run

    lists = listed or log or bool(output or labels) or not (site and (values or undo or confirm or _is_table(site)))
    if undo + confirm + lists > 1 or (lists and values):
        raise FirmyError("Name a site and do one thing at a time: correct, --confirm, --undo or --list.")
    with closing(Store(store)) as opened:
        chosen = get_run(opened, run) if run else None
        if lists or not site:
            _list(opened, site, output or [], labels, log=log)
        elif _is_table(site) and not (values or undo or confirm):
            _take_table(opened, chosen, Path(site).expanduser())
        else:
            _change(opened, chosen, site, values or [], undo=undo, confirm=confirm)


def _is_table(site: str) -> bool:
    return "://" not in site and (site.lower().endswith(TABLE_ENDINGS) or Path(site).is_file())


def _change(store: "Store", run: "Run | None", site: str, values: list[str], *, undo: bool, confirm: bool) -> None:
    from ...export.correcting import records

    pairs = [value.partition("=") for value in values]
    fields = [name for name, _, _ in pairs]
    if undo and site.isdecimal() and not values:
        if not (undone := records.undo_decision(store, int(site[:9]))):
            raise FirmyError(f"There is no standing decision {site}. `firmy correct --log` shows their numbers.")
        _show({"undone": undone})
    elif undo:
        _show({"undone": records.undo(store, run, site, fields)})
    elif confirm and pairs and not any(equals for _, equals, _ in pairs):
        _show({"confirmed": records.confirm(store, run, site, fields)})
    elif confirm:
        raise FirmyError(f"Name the fields that are right, with no values: firmy correct {site} phones --confirm")
    elif bare := [name for name, equals, _ in pairs if not equals]:
        raise FirmyError(f'“{bare[0]}” is no FIELD=VALUE. Quote a value that has spaces: "phones=604 270 318".')
    else:
        texts = {name: "; ".join(text for other, _, text in pairs if other == name) for name in fields}
        _show({"corrected": records.correct(store, run, site, texts)})


def _take_table(store: "Store", run: "Run | None", path: Path) -> None:
    from ...export.correcting.edits import take_edits

    collect_seldom()
    taken = take_edits(store, run, path)
    _show({"corrected": taken.corrected, "confirmed": taken.confirmed, "withdrawn": taken.withdrawn})
    withdrawn = f", {len(taken.withdrawn):,} withdrawn" if taken.withdrawn else ""
    print_notes([*taken.notes, f"{len(taken.corrected):,} corrected, {len(taken.confirmed):,} confirmed{withdrawn}"])


def _show(done: dict[str, list["Decision"]]) -> None:
    from ...export.cells import cell_text

    rows = [[what, one.record_id, one.field, cell_text(one.value)] for what, some in done.items() for one in some]
    if rows:
        print_table(["done", "id", "field", "value"], rows)


def _list(store: "Store", site: str | None, outputs: list[str], labels: Path | None, *, log: bool) -> None:
    from ...export.correcting.listing import HEADER, LOG_HEADER, corrections_table, log_table, write_labels
    from ...export.files import parse_targets, write_table

    targets = parse_targets(outputs, inputs=[store.path])
    if labels:
        print_notes([f"Labels of {write_labels(store, labels, site):,} sites written to {labels}"])
    header, rows = (LOG_HEADER, log_table(store, site)) if log else (HEADER, corrections_table(store, site))
    for target in targets:
        write_table(target, header, rows)
    if not rows:
        print_notes([f"No corrections{f' of {site}' if site else ''}. Make one: firmy correct SITE FIELD=VALUE"])
    elif not (targets or labels):
        print_table(header, rows)
