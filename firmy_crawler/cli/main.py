"""The entry point of the `firmy` command."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from ..api import rare_garbage_collection
from ..errors import FirmyError
from ..version import VERSION
from .correcting import correct, forget, prune
from .crawling import crawl, listing, places, register, schedule, status
from .demo import demo
from .exporting import changes, export, related, report, ui
from .extracting import evaluate, explain, extract, train
from .shared import print_notes, transliterate_unprintable_output

# The options that a command with these settings does not know are passed on to `scrapy crawl`.
_PASSES_OPTIONS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


def main() -> None:
    """Parses the command line and runs its command. An expected error is printed with no traceback and exit code 1."""
    atexit.register(gc.freeze)  # Python would otherwise search every cache and module for garbage as it exits
    transliterate_unprintable_output()
    app = typer.Typer(
        callback=_general_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich would double the time that --help takes
    )
    everyday = (demo, ui, crawl, extract, explain, evaluate, export, report, correct, status, changes, related)
    for command in (*everyday, forget, prune, schedule, listing, train):  # --help lists them in this order.
        app.command(context_settings=_PASSES_OPTIONS_ON if command in (crawl, schedule) else None)(command)
    app.add_typer(places, name="places", no_args_is_help=True)
    app.add_typer(register, name="register", no_args_is_help=True)
    try:
        with rare_garbage_collection():
            app()
    except (FirmyError, OSError) as error:
        print_notes(*f"firmy: {error}".split("\n"))
        sys.exit(1)


def _print_version(asked: bool) -> None:
    """Prints the version and exits, if --version was given."""
    if asked:
        typer.echo(f"firmy-crawler {VERSION}")
        raise typer.Exit


def _general_options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Turn Czech company websites into one clean record per domain."""
    # This function only declares the options that come before a command. Its docstring heads `firmy --help`.
