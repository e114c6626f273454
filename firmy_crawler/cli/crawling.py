"""`firmy crawl`: `scrapy crawl` from any folder."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import FirmyError
from .shared import StoreLocation, collect_seldom, print_notes, print_table

if TYPE_CHECKING:
    from ..record import Company

CONTEXT_SETTINGS = {"allow_extra_args": True, "ignore_unknown_options": True}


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
      -O FILE              write the records as .xlsx, .csv, .json or .jsonl
      -a store=PATH|URL    where the run is kept (firmy.sqlite)
      -a ares=yes          check the records against the state register
      -a exclude=FILE      leave out the companies of another list
      -a language=cs       give the table Czech headers
      -a save_pages=FILE   keep the pages for `firmy extract`
      -a retry=yes         crawl the last run's failed and partial sites again
      -a fresh=yes         start anew instead of continuing an unfinished run
      -s NAME=VALUE        change one of Scrapy's settings
    """
    run_scrapy_crawl(context.args, **({"jobs": jobs} if jobs > 1 else {}))


def run_scrapy_crawl(arguments: list[str], **spider_arguments: object) -> None:
    from scrapy.cmdline import execute

    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "firmy_crawler.settings")
    execute(["scrapy", "crawl", *arguments, *(f"-a{name}={value}" for name, value in spider_arguments.items())])


# `firmy schedule`: a run on several machines.


def schedule(
    context: typer.Context,
    node: Annotated[list[str], typer.Option(metavar="URL", help="A scrapyd node. Repeat it for each one.")],
    shards: Annotated[int | None, typer.Option(min=1, help="How many jobs to make. [default: 2 a node]")] = None,
    wait: Annotated[bool, typer.Option(help="Stay to restart lost shards and to write the output.")] = True,
) -> None:
    """Spread a crawl over scrapyd nodes that share one store.

    It takes the spider and options of `firmy crawl`, finds the sites here, and gives the nodes a shard a job:

    \b
    firmy schedule sites -a urls=FILE -a store=postgresql://USER@HOST/DATABASE \\
        --node http://HOST:6800 --node http://OTHER:6800 -O companies.csv
    """
    run_scrapy_crawl(context.args, nodes=" ".join(node), shards=shards or 2 * len(node), wait=wait)


# `firmy status`: what became of each run.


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

    from ..runs.status import describe, status_as_json
    from ..store.database import Store
    from ..store.runs import get_run, list_runs

    with closing(Store(store)) as opened:
        runs = list_runs(opened)[-last:] if run is None else [get_run(opened, run)]
        if as_json:
            print(json.dumps([status_as_json(opened, each) for each in runs], indent=2, default=datetime.isoformat))
        else:
            print("\n\n".join(describe(opened, each) for each in runs) or f"{opened.name} holds no runs.")


# `firmy listing`


SHOWN_ENTRIES = 30


def listing(
    pages: Annotated[Path, typer.Argument(help="A saved HTML page, a folder of them, JSON Lines, CSV or WARC.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", "-O", help="Write a JSON line per page.")] = None,
    url: Annotated[str | None, typer.Option(help="The address of a saved page that does not name its own.")] = None,
    wrapper: Annotated[Path | None, typer.Option(help="Read the pages with this wrapper.")] = None,
    save_wrapper: Annotated[Path | None, typer.Option(help="Save the first list's selectors in this file.")] = None,
) -> None:
    """Show the entries and the pagination that are recognised on a directory's pages."""
    from contextlib import nullcontext

    import orjson

    from ..export.staging import staged
    from ..extraction.reading.page import open_page
    from ..sources.directories.list_pages import NO_LIST, NOT_COMPANIES, ListReader
    from ..sources.directories.wrappers.wrapper import load_wrapper, wrapper_text
    from ..sources.saved.pages import read_pages

    if pages.resolve() in (path.resolve() for path in (output, save_wrapper) if path):
        raise FirmyError(f"Writing to {pages} would destroy the pages. Name another file.")
    given, derived = load_wrapper(wrapper) if wrapper else None, None
    collect_seldom(20_000)
    with staged(output) if output else nullcontext() as file:
        for _, page in read_pages(pages):
            reader = ListReader(given)
            listed = reader.read(open_page(url or page.url, page.content))
            found = listed.summary()
            for key in listed.stale:
                print_notes(
                    [f"The wrapper's `{key}` no longer matches {listed.document.url}, so recognition takes its place."]
                )
            if listed.is_doubtful or not listed.entries:
                print_notes([(NOT_COMPANIES if listed.entries else NO_LIST).format(url=listed.document.url)])
            if save_wrapper and listed.entries and not derived:
                derived = reader.derived_wrapper(listed)
            if file:
                file.write(orjson.dumps(found, option=orjson.OPT_APPEND_NEWLINE))
                continue
            print_notes([f"{listed.document.url}: {len(listed.entries)} entries; next page: {found['next'] or 'none'}"])
            rows = [[entry.name, entry.website or "", entry.link or ""] for entry in listed.entries[:SHOWN_ENTRIES]]
            if rows:
                print_table(["name", "website", "link"], rows)
    if save_wrapper:
        if not derived or not derived.entry:
            raise FirmyError("No list that a selector can describe was found, so no wrapper was saved.")
        with staged(save_wrapper) as saved:
            saved.write(wrapper_text(derived).encode())


# `firmy demo`


STORE = "demo.sqlite"


def demo(out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("firmy-demo")) -> None:
    """Show the ways in on invented companies, on this machine: places, your list, a directory, the register."""
    from ..demo.register import EXAMPLE
    from ..demo.server import CATEGORY
    from ..demo.world import crawl_demo, demo_world
    from ..sources.saved.records import read_companies
    from ..web.report import write_report

    def show(title: str, spider: str, arguments: dict[str, str], name: str) -> list[Company]:
        typed = " ".join(
            f'-a {key}="{value}"' if " " in value else f"-a {key}={value}" for key, value in arguments.items()
        )
        print_notes(["", f"{title}: firmy crawl {spider} {typed} -O {name}.xlsx"], to_output=True)
        crawl_demo(world, out, spider, arguments | {"store": STORE}, [f"{name}.xlsx", f"{name}.jsonl"])
        companies = list(read_companies(out / f"{name}.jsonl"))
        _print_companies(companies)
        _print_answers(companies)
        return companies

    print_notes(["Every company here is invented, and no request leaves this machine."])
    with demo_world(out) as world:
        show("1. By trade and town", "places", {"what": world.what, "where": world.where}, "garages")
        show("2. Your list, with few websites", "sites", {"urls": world.sample_list.name, "ares": "yes"}, "customers")
        asking = {"category": CATEGORY, "ask": f"{world.questions.name},hiring"}
        companies = show("3. A directory, with your own questions", "firmy", asking, "demo")
        show("4. The state's register", "register", EXAMPLE, "prospects")
    write_report(companies, report := out / "demo.html", "Invented companies")
    print_notes(
        [
            "",
            f"Every field is in garages.xlsx, customers.xlsx, demo.xlsx and prospects.xlsx in {out}.",
            f"Open the report: {report.resolve().as_uri()}",
        ]
    )


def _print_companies(companies: list[Company]) -> None:
    notes = [_note(company) for company in companies]
    rows = [
        [
            company.id if len(company.id) <= 40 else f"{company.id[:20]}…",
            company.status,
            company.company_name or company.trade_name or company.register.get("name") or "",
            company.company_in or company.register.get("company_in") or "",
            company.city or "",
            "".join(company.phones[:1]),
        ]
        for company in companies
    ]
    print_table(["id", "status", "name", "IČO", "city", "phone"], rows)
    if any(notes):
        print_notes([f"  {one.id}: {note}" for one, note in zip(companies, notes, strict=True) if note], to_output=True)


def _print_answers(companies: list[Company]) -> None:
    """Those that rest on a sentence. The others are a plain no, or unknown."""
    from ..record import ANSWER_PREFIX

    rows = [
        [name, company.id, {True: "yes", False: "no"}.get(entry.value, entry.value), entry.sentence]
        for company in companies
        for name in company.answers
        for entry in company.evidence.get(ANSWER_PREFIX + name, ())
        if entry.sentence
    ]
    if rows:
        typer.echo()
        print_table(["question", "id", "answer", "sentence"], sorted(rows))


def _note(company: Company) -> str | None:
    if company.found_by:
        return f"found by {company.found_by}"
    return company.status_detail if company.status == "ok" else None
