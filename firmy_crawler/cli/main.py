"""The entry point of the `firmy` command."""

import sys
from typing import Annotated

import typer

from ..errors import FirmyError
from ..version import VERSION
from .correcting import correct, forget, prune
from .crawling import CONTEXT_SETTINGS, crawl, schedule, status
from .demo import demo
from .exporting import changes, export, report, ui
from .extracting import evaluate, explain, extract, train
from .listing import listing
from .open_data import places, register
from .related import related
from .shared import print_notes, transliterate_unprintable_output

# In the order that --help lists them.
COMMANDS = (
    demo,
    ui,
    crawl,
    places,
    register,
    extract,
    explain,
    evaluate,
    export,
    report,
    correct,
    status,
    changes,
    related,
    forget,
    prune,
    schedule,
    listing,
    train,
)


def main() -> None:
    transliterate_unprintable_output()
    app = typer.Typer(
        help="Turn Czech company websites into one clean record per domain.",
        callback=_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich would double the time that --help takes
    )
    for command in COMMANDS:
        if isinstance(command, typer.Typer):
            app.add_typer(command)
        else:
            app.command(context_settings=CONTEXT_SETTINGS if command in (crawl, schedule) else None)(command)
    try:
        app()
    except (FirmyError, OSError) as error:
        print_notes(f"firmy: {error}".split("\n"))
        sys.exit(1)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"firmy-crawler {VERSION}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Typer takes the options that stand before a command from this signature."""
