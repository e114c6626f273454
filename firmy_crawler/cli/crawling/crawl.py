"""`firmy crawl`: `scrapy crawl` from any folder."""

import os
from typing import Annotated

import typer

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
