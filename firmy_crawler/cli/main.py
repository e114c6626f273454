"""The entry point of the `firmy` command."""

import sys

import typer

from ..errors import FirmyError
from .crawling import crawl, demo, listing, schedule, status
from .extracting import evaluate, explain, extract, train
from .results import changes, export, forget, prune, related, report


def main() -> None:
    app = typer.Typer(
        help="Turn Czech company websites into one clean record per domain.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich would double the time that --help takes
    )
    # In the order that --help lists them. Each module's command is the function of the same name.
    for module in (
        demo,
        crawl,
        extract,
        explain,
        evaluate,
        export,
        report,
        status,
        changes,
        related,
        forget,
        prune,
        schedule,
        listing,
        train,
    ):
        command = getattr(module, module.__name__.rpartition(".")[2])
        app.command(context_settings=getattr(module, "CONTEXT_SETTINGS", None))(command)
    try:
        app()
    except (FirmyError, OSError) as error:
        sys.exit(f"firmy: {error}")
