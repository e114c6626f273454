"""The commands that show stored runs: `firmy export`, `report`, `ui`, `changes` and `related`."""

from __future__ import annotations

import signal
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import FirmyError
from ..text import counted
from .shared import Columns, Language, Outputs, StoreLocation, open_store, print_notes, print_table

if TYPE_CHECKING:
    from ..export.files import Destination
    from ..store.database import Store

DEMO_STORE = Path("firmy-demo/app.sqlite")

OwnColumns = Annotated[
    str | None,
    typer.Option(metavar="NAME,NAME|all", help="Your list's columns to keep, besides those that identify the company."),
]
RunNumber = Annotated[int | None, typer.Option("--run", help="A number from `firmy status`. [default: the latest]")]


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
    from ..analysis.merging import merged_list, write_merged
    from ..analysis.news import with_news
    from ..export.columns import parse_choice
    from ..export.files import parse_targets, write_results
    from ..export.filters import RowFilter
    from ..export.joining import RunExport
    from ..languages import language_of
    from ..messages import Message
    from ..sources.lists.leads import list_file
    from ..store.runs import get_run

    language = language_of(language)
    if columns and (merged or changed):
        raise FirmyError(Message("week.merged_with_columns"))
    keep = RowFilter(where or [], has or [], lacks or []) if where or has or lacks else None
    with open_store(store) as opened:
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
    print_notes(*notes, *export.exported.warnings)


def report(
    records: Annotated[Path | None, typer.Argument(help="A file of records, in place of a stored run.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", "-O", help="The file to write.")] = Path("report.html"),
    store: StoreLocation = None,
    run: RunNumber = None,
    own_columns: OwnColumns = None,
) -> None:
    """Write one HTML file with a table to search, filter and download, and each value's evidence."""
    from ..export.joining import RunExport
    from ..store.runs import get_run
    from ..web.page import report_title
    from ..web.report import rows_of_file, write_report

    if output.suffix.lower() not in (".html", ".htm"):
        raise FirmyError(f"The report is a web page, so the name {output} must end with .html.")
    if records and own_columns:
        raise FirmyError("--own-columns needs a stored run. From a file of records, only our columns are read.")
    warnings: list[str] = []
    if records:
        count = write_report(rows_of_file(records), output, records.name)
    else:
        with open_store(store) as opened:
            export = RunExport(opened, get_run(opened, run))
            warnings = export.exported.warnings
            count = write_report(export.results(), output, report_title(export.run), warnings, own_columns)
    print_notes(f"{counted(count, 'record')} written to {output}", *warnings)


def ui(
    demo: Annotated[bool, typer.Option("--demo", help="Use invented companies, and a store of their own.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the link in the browser.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65535, show_default="any free one")] = 0,
    store: StoreLocation = None,
) -> None:
    """Crawl, check and download companies in the browser."""
    import webbrowser

    from ..demo.world import demo_world
    from ..web.server import opened_app

    if demo and store:
        raise FirmyError(f"The demo keeps its own store in {DEMO_STORE.parent}, so --demo cannot go with --store.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # SIGTERM then stops the crawls, as Ctrl-C does.
    with (
        demo_world(DEMO_STORE.parent) if demo else nullcontext() as world,
        opened_app(str(DEMO_STORE) if demo else store, port, world) as (link, serve),
    ):
        typer.echo(link)
        print_notes("The app is at this link. Ctrl-C ends it and stops its crawls, which can be continued later.")
        if browser:
            # With some browsers, `webbrowser.open` blocks until the browser is closed.
            Thread(target=webbrowser.open, args=[link], daemon=True).start()
        serve()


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
    from ..analysis.changes import cautions, own_headers, record_changes, runs_to_compare, with_rows
    from ..export.files import parse_targets, write_table
    from ..export.tables import ChangeTable
    from ..languages import language_of
    from ..sources.lists.leads import list_file

    language = language_of(language)
    with open_store(store) as opened:
        runs = runs_to_compare(opened, old, new)
        lists = [list_file(argument) for run in runs for argument in run.arguments.values()]
        targets = parse_targets(output or [], inputs=[opened.path, *lists])
        kinds = ["new", "gone", "changed", "unreachable"]
        found = sorted(record_changes(opened, *runs), key=lambda one: kinds.index(one[1].change))
        # A terminal is too narrow for a whole CRM export, so it shows only the columns that are asked for.
        shows_own = bool(targets or own_columns)
        lines = with_rows(opened, *runs, found) if shows_own else [(change, None) for _, change in found]
        table = ChangeTable(own_headers(opened, runs[1], own_columns) if shows_own else [], language)
    rows = [table.row(change, cells) for change, cells in lines]
    for target in targets:
        write_table(target, table.header, rows)
    if not targets:
        print_table(table.header, rows)
    sites: Counter[str] = Counter(kind for kind, _ in {(change.change, record_id) for record_id, change in found})
    span = " to ".join(f"run {run.id} ({run.started_at:%Y-%m-%d})" for run in runs)
    print_notes(f"From {span}: " + ", ".join(f"{sites[kind]:,} {kind}" for kind in kinds), *cautions(*runs))


def related(
    query: Annotated[list[str], typer.Argument(help="A company's domain, IČO or legal name, or any words.")],
    stop: Annotated[list[str] | None, typer.Option(help="Leave out passages with this word. May be repeated.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most rows of each printed table.")] = 20,
    output: Outputs = None,
    store: StoreLocation = None,
) -> None:
    """List the companies that share an IČO, contact or address with a company, or search the sites' text for words."""
    from ..export.files import parse_targets

    text = " ".join(query)
    with open_store(store) as opened:
        targets = parse_targets(output or [], inputs=[opened.path])
        if company := _find_company(opened, text):
            _show_connections(opened, *company, limit, targets)
        elif targets:
            _write_sites(opened, text, stop or [], targets)
        else:
            _print_neighbourhood(opened, text, stop or [], limit)


def _find_company(store: Store, text: str) -> tuple[str, str | None] | None:
    """Returns the company's id and name if the text is its domain, IČO or legal name, and None for other words."""
    from ..domains import site_id
    from ..store.full_text import site_named

    if "." not in text and not text.replace(" ", "").isdigit():
        return None
    site = site_id(text)
    found = site_named(store, text, site)
    if not found and site:
        raise FirmyError(f"{store.name} holds no data of {site}. To look for it as words, leave out its dots.")
    return found


def _show_connections(store: Store, record_id: str, name: str | None, limit: int, targets: list[Destination]) -> None:
    """Prints or writes the companies that share an identifier, a contact or an address with the given company."""
    from ..analysis.related import connections
    from ..export.files import write_table

    found = connections(store, record_id)
    print_notes(f"Companies connected with {name or record_id} ({record_id}): {len(found.companies):,}")
    header = ["id", "name", "score", "shares"]
    for target in targets:
        write_table(target, header, [company._replace(score=round(company.score, 3)) for company in found.companies])
    if not targets:
        print_table(header, found.companies[:limit])
    for address, count in found.mass_addresses.items():
        print_notes(f"{address} is a mass address: {count:,} others use it, so on its own it connects none.")


def _write_sites(store: Store, text: str, stop: list[str], targets: list[Destination]) -> None:
    """Writes a table of the sites with a passage that has the words of `text` and none of the `stop` words."""
    from ..analysis.related import all_sites_near
    from ..export.files import write_table

    sites = all_sites_near(store, text, stop)
    for target in targets:
        write_table(target, ["site", "company", "passages", "example"], sites)
    print_notes(f"Sites with a passage with “{text}”: {len(sites):,}, written to {', '.join(map(str, targets))}")


def _print_neighbourhood(store: Store, text: str, stop: list[str], limit: int) -> None:
    """Searches the crawled pages for `text`, and prints the matching sites and the terms and company names near it.

    Passages with a `stop` word are left out, and each table has at most `limit` rows.
    """
    from ..analysis.related import MOST_SITES, neighbourhood

    found = neighbourhood(store, text, stop, limit)
    tables: dict[tuple[str, ...], Sequence[Sequence[object]]] = {
        ("site", "company", "passages", "example"): found.sites,
        ("term", "score", "sites", "occurrences"): found.terms,
        ("named on", "company", "passages", "example"): found.named,
    }
    for header, rows in tables.items():
        if rows:
            print_table(header, rows)
            typer.echo()
    if found.is_sample:
        sample = f"The tables come from the {MOST_SITES} that match best; -o FILE lists every site with a passage."
        print_notes(f"Sites with the words “{text}”: {found.total:,}. {sample}")
    elif found.sites:
        more = " -o FILE lists them all." * (found.total > limit)
        print_notes(f"Sites with a passage with “{text}”: {found.total:,}.{more}")
    else:
        print_notes(f"No crawled page has a passage with “{text}”.")
