"""`firmy schedule`: a run on several machines."""

from typing import Annotated

import typer

from . import crawl

CONTEXT_SETTINGS = crawl.CONTEXT_SETTINGS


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
    crawl.run_scrapy_crawl(context.args, nodes=" ".join(node), shards=shards or 2 * len(node), wait=wait)
