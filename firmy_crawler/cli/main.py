"""The entry point of the `firmy` command."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from ..errors import FirmyError

# Each is a function in the module of the same name, in the order that --help lists them.
COMMANDS = [
    "demo", "crawl", "extract", "explain", "evaluate", "export", "report", "status",
    "changes", "related", "forget", "prune", "schedule", "listing", "train",
]  # fmt: skip


def main() -> None:
    app = typer.Typer(
        help="Turn Czech company websites into one clean record per domain.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich would double the time that --help takes
    )
    app.callback()(lambda: None)
    for name in COMMANDS:
        if find_spec(f"{__package__}.{name}"):
            module = import_module(f"{__package__}.{name}")
            app.command(context_settings=getattr(module, "CONTEXT_SETTINGS", None))(getattr(module, name))
    try:
        app()
    except (FirmyError, OSError) as error:
        sys.exit(f"firmy: {error}")
