"""The commands that start crawls and show their state: `firmy crawl`, `schedule` and `status`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Annotated

import typer

from .shared import StoreLocation

if TYPE_CHECKING:
    pass

# Options that these commands do not know are passed on to `scrapy crawl`.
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
    run_scrapy_crawl(context.args, **({"jobs": jobs} if jobs > 1 else {}))


def run_scrapy_crawl(arguments: list[str], **spider_arguments: object) -> None:
    """Runs `scrapy crawl` with our settings, in whatever folder, and exits with its exit code."""
    from scrapy.cmdline import execute

    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "firmy_crawler.settings")
    execute(["scrapy", "crawl", *arguments, *(f"-a{name}={value}" for name, value in spider_arguments.items())])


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
