"""The commands that find and crawl companies: `firmy crawl`, `schedule`, `status`, `places`, `register`, `listing`."""

import json
import os
import time
from contextlib import nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import FirmyError
from .shared import StoreLocation, open_store, print_notes, print_table

if TYPE_CHECKING:
    from ..sources.downloads import Steps
    from ..sources.trade_words import TradeWords

LOG_SECONDS = 10  # between two lines of progress outside a terminal
SHOWN_ENTRIES = 30

Word = Annotated[list[str] | None, typer.Argument(help="Show only the trades like it.")]

places = typer.Typer(help="Renew the open data that `firmy crawl places` searches, or list its trades.")
register = typer.Typer(help="Renew the state's register that `firmy crawl register` searches, or list its trades.")


def crawl(
    context: typer.Context,
    jobs: Annotated[int, typer.Option(min=1, help="How many processes crawl at once.")] = 1,
) -> None:
    """Crawl with the spider sites, places, register, directory or firmy.

    \b
    firmy crawl sites -a urls=FILE|alfa.cz,beta.cz [-a read_as=COLUMN=KIND] [-a sheet=NAME] [-a find=no]
    firmy crawl places -a what=TRADE -a where=TOWN
    firmy crawl register [-a what=TRADE] [-a nace=25,2811] [-a where=PLACE] [-a staff=10-49]
                         [-a founded=2026-01-01..] [-a sole_traders=yes] [-a uncertain=yes]
    firmy crawl firmy [-a category=NAME] [-a region=NAME] [-a query=TEXT]
    firmy crawl directory -a start=URL

    \b
    With any of them:
      -O FILE              write the records as .xlsx, .csv, .json, .jsonl or .parquet
      -a store=PATH|URL    where the run is kept (firmy.sqlite)
      -a ares=yes          check the records against the state register
      -a exclude=FILE      leave out the companies of another list
      -a list=NAME         name the list, so that its runs are compared with each other
      -a reuse=DAYS        take sites that were read within that time from the store
      -a ask=FILE|NAME     answer your own questions, or ready-made ones such as hiring
      -a llm=MODEL         use a language model at $FIRMY_LLM_URL as a second reader
      -a directors=yes     add the statutory body from the state register
      -a language=cs       give the table Czech headers
      -a save_pages=FILE   keep the pages for `firmy extract`
      -a retry=yes         crawl the last run's failed and partial sites again
      -a fresh=yes         start anew instead of continuing an unfinished run
      -s NAME=VALUE        change one of Scrapy's settings
    """
    _run_scrapy_crawl(context.args, **({"jobs": jobs} if jobs > 1 else {}))


def schedule(
    context: typer.Context,
    node: Annotated[list[str], typer.Option(metavar="URL", help="A scrapyd node. Repeat it for each one.")],
    shards: Annotated[int | None, typer.Option(min=1, help="How many jobs to make. [default: 2 a node]")] = None,
    wait: Annotated[bool, typer.Option(help="Stay to restart lost shards and to write the output.")] = True,
) -> None:
    """Spread a crawl over scrapyd nodes that share one store.

    It takes the spider and options of `firmy crawl`, finds the sites here, and sends each share of them as a job:

    \b
    firmy schedule sites -a urls=FILE -a store=postgresql://USER@HOST/DATABASE \\
        --node http://HOST:6800 --node http://OTHER:6800 -O companies.csv
    """
    _run_scrapy_crawl(context.args, nodes=" ".join(node), shards=shards or 2 * len(node), wait=wait)


def status(
    store: StoreLocation = None,
    run: Annotated[int | None, typer.Option(help="Show this run alone.")] = None,
    last: Annotated[int, typer.Option(min=1, help="How many of the latest runs to show.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list, with the latest run last.")] = False,
) -> None:
    """Show each run's state, counts and time left."""
    from ..runs.status import describe, status_as_json
    from ..store.runs import get_run, list_runs

    with open_store(store) as opened:
        runs = list_runs(opened)[-last:] if run is None else [get_run(opened, run)]
        if as_json:
            print(json.dumps([status_as_json(opened, each) for each in runs], indent=2, default=datetime.isoformat))
        else:
            print("\n\n".join(describe(opened, each) for each in runs) or f"{opened.name} holds no runs.")


def listing(
    pages: Annotated[Path, typer.Argument(help="A saved HTML page, a folder of them, JSON Lines, CSV or WARC.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", "-O", help="Write a JSON line per page.")] = None,
    url: Annotated[str | None, typer.Option(help="The address of a saved page that does not name its own.")] = None,
    wrapper: Annotated[
        Path | None, typer.Option(help="Read the pages with the selectors that --save-wrapper saved.")
    ] = None,
    save_wrapper: Annotated[Path | None, typer.Option(help="Save the first list's selectors in this file.")] = None,
) -> None:
    """Show the entries and the pagination that are recognised on a directory's pages."""
    import orjson

    from ..export.files import staged
    from ..extraction.reading.page import open_page
    from ..sources.directories.list_pages import NO_LIST, NOT_COMPANIES, STALE_KEY, ListReader
    from ..sources.directories.wrapper import load_wrapper, wrapper_text
    from ..sources.saved.pages import read_pages

    if pages.resolve() in (path.resolve() for path in (output, save_wrapper) if path):
        raise FirmyError(f"Writing to {pages} would destroy the pages. Name another file.")
    given, derived = load_wrapper(wrapper) if wrapper else None, None
    with staged(output) if output else nullcontext() as file:
        for _, page in read_pages(pages):
            reader = ListReader(given)
            listed = reader.read(open_page(url or page.url, page.content))
            found = listed.summary()
            for key in listed.stale:
                print_notes(STALE_KEY.format(key=key, url=listed.document.url))
            if listed.is_doubtful or not listed.entries:
                print_notes((NOT_COMPANIES if listed.entries else NO_LIST).format(url=listed.document.url))
            if save_wrapper and listed.entries and not derived:
                derived = reader.derived_wrapper(listed)
            if file:
                file.write(orjson.dumps(found, option=orjson.OPT_APPEND_NEWLINE))
                continue
            print_notes(f"{listed.document.url}: {len(listed.entries)} entries; next page: {found['next'] or 'none'}")
            rows = [[entry.name, entry.website or "", entry.link or ""] for entry in listed.entries[:SHOWN_ENTRIES]]
            print_table(["name", "website", "link"], rows)
    if save_wrapper:
        if not derived or not derived.entry:
            raise FirmyError("No list that a selector can describe was found, so no wrapper was saved.")
        with staged(save_wrapper) as saved:
            saved.write(wrapper_text(derived).encode())


@places.command("update")
def update_places() -> None:
    """Download Czechia's businesses from Overture Maps again. The old file stays until the download is complete."""
    from ..sources.places.place import OVERTURE
    from ..sources.places.reading import cached_file, require_pyarrow

    require_pyarrow()
    from pyarrow.parquet import read_metadata

    from ..sources.places.download import download

    path = cached_file()
    print_notes("Downloading Czechia's places from Overture.")
    _show_progress(download(path, renew=True))
    size = f"{path.stat().st_size / 1e6:,.0f} MB"
    print_notes(f"{read_metadata(path).num_rows:,} places are in {path} ({size}).", OVERTURE, to_output=True)


@places.command("trades")
def list_place_trades(word: Word = None) -> None:
    """List the trades that `-a what=` takes: a line each, with its Czech and its English words."""
    from ..sources.places.trades import place_trades

    _print_trades(place_trades(), " ".join(word or ()))


@register.command("update")
def update_register() -> None:
    """Download the state's register of firms, if it has changed. The old file stays until the download is complete."""
    from ..sources.places.place import REGISTER
    from ..sources.register.database import about
    from ..sources.register.download import RegisterFile

    file = RegisterFile.of()
    print_notes("Updating the register from the Czech Statistical Office. After Ctrl-C, this command goes on.")
    _show_progress(file.prepare(renew=True))
    if imported := about(file.path):
        summary = f"{imported.firms:,} living subjects as of {imported.snapshot} are in {file.path}."
        print_notes(summary, REGISTER, to_output=True)


@register.command("trades")
def list_register_trades(word: Word = None) -> None:
    """List the trades that `-a what=` takes, with the CZ-NACE 2025 codes that `-a nace=` takes."""
    from ..sources.register.criteria import register_trades

    _print_trades(register_trades(), " ".join(word or ()), with_codes=True)


def _run_scrapy_crawl(arguments: list[str], **spider_arguments: object) -> None:
    """Runs `scrapy crawl` with the project's settings, even outside the checkout, and exits with its exit code."""
    from scrapy.cmdline import execute

    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "firmy_crawler.settings")
    execute(["scrapy", "crawl", *arguments, *(f"-a{name}={value}" for name, value in spider_arguments.items())])


def _show_progress(steps: "Steps") -> None:
    """Runs a download and shows the progress messages that `steps` yields.

    A terminal gets one line that is updated in place. A pipe or a file gets a new line every LOG_SECONDS.
    """
    from rich.console import Console

    console, printed_at = Console(stderr=True, markup=False), time.monotonic()
    with console.status("Connecting") as status:
        for message in steps:
            status.update(message)
            if not console.is_terminal and time.monotonic() - printed_at >= LOG_SECONDS:
                printed_at = time.monotonic()
                print_notes(message)


def _print_trades(known: "TradeWords", typed: str, *, with_codes: bool = False) -> None:
    """Prints the trades that resemble the typed words or code or, if nothing was typed, all of them by group."""
    code = typed.replace(".", "")
    if code.isdecimal():
        found = [trade for trade in known.trades if any(one.startswith(code) for one in trade.codes)]
    else:
        found = [trade for _, trade in known.nearest(typed)] if typed else known.trades
    if not found:
        raise FirmyError(f"No trade is like “{typed}”. `{known.command}` lists them all.")
    lines, group = [], None
    for trade in found:
        if not typed and trade.group != group:
            lines += ["", group := trade.group]
        codes = f"{','.join(trade.codes)}  " if with_codes else ""
        names = " | ".join(", ".join(names) for names in (trade.czech, trade.english) if names)
        lines.append(f"{'' if typed else '  '}{codes}{names}")
    print_notes(*(lines if typed else lines[1:]), to_output=True)
