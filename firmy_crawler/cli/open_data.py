"""`firmy places` and `firmy register`, which renew the open data and list its trades."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import FirmyError
from .shared import print_notes

if TYPE_CHECKING:
    from ..sources.downloads import Steps
    from ..sources.trade_words import TradeWords


LOG_SECONDS = 10  # between two lines of progress outside a terminal

Word = Annotated[list[str] | None, typer.Argument(help="Show only the trades like it.")]

places = typer.Typer(
    name="places",
    help="Renew the open data that `firmy crawl places` searches, or list its trades.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

register = typer.Typer(
    name="register",
    help="Renew the state's register that `firmy crawl register` searches, or list its trades.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@places.command("update")
def update_places() -> None:
    """Download Czechia's places from Overture again. The old file stays until the new one is whole."""
    from ..sources.places.place import OVERTURE
    from ..sources.places.reading import cached_file, require_pyarrow

    require_pyarrow()
    from pyarrow.parquet import read_metadata

    from ..sources.places.download import download

    path = cached_file()
    print_notes(["Downloading Czechia's places from Overture."])
    _show_progress(download(path, renew=True))
    size = f"{path.stat().st_size / 1e6:,.0f} MB"
    print_notes([f"{read_metadata(path).num_rows:,} places are in {path} ({size}).", OVERTURE], to_output=True)


@places.command("trades")
def list_place_trades(word: Word = None) -> None:
    """List the trades that `-a what=` takes: a line each, with its Czech and its English words."""
    from ..sources.places.trades import place_trades

    _print_trades(place_trades(), " ".join(word or ()))


@register.command("update")
def update_register() -> None:
    """Download the statistical office's register, if it has a newer one. The old stays until the new one is whole."""
    from ..sources.places.place import REGISTER
    from ..sources.register.database import about
    from ..sources.register.download import RegisterFile

    file = RegisterFile.of()
    print_notes(["Updating the register from the Czech Statistical Office. After Ctrl-C, this command goes on."])
    _show_progress(file.prepare(renew=True))
    if imported := about(file.path):
        summary = f"{imported.firms:,} living subjects as of {imported.snapshot} are in {file.path}."
        print_notes([summary, REGISTER], to_output=True)


@register.command("trades")
def list_register_trades(word: Word = None) -> None:
    """List the trades that `-a what=` takes, with the CZ-NACE 2025 codes that `-a nace=` takes."""
    from ..sources.register.criteria import register_trades

    _print_trades(register_trades(), " ".join(word or ()), with_codes=True)


def _show_progress(steps: Steps) -> None:
    """Shows a live line in a terminal, and prints a line now and then elsewhere."""
    from rich.console import Console

    console, printed_at = Console(stderr=True, markup=False), time.monotonic()
    with console.status("Connecting") as status:
        for message in steps:
            status.update(message)
            if not console.is_terminal and time.monotonic() - printed_at >= LOG_SECONDS:
                printed_at = time.monotonic()
                print_notes([message])


def _print_trades(known: TradeWords, typed: str, *, with_codes: bool = False) -> None:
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
    print_notes(lines if typed else lines[1:], to_output=True)
