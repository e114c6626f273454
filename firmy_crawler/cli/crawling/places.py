"""`firmy places`"""

from typing import Annotated

import typer

from ...errors import FirmyError
from ..printing import print_notes

places = typer.Typer(
    help="Renew the open data that `firmy crawl places` searches, or list its trades.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@places.command()
def update() -> None:
    """Download Czechia's places from Overture again. The old file stays until the new one is whole."""
    from rich.console import Console

    from ...sources.places.credit import CREDIT
    from ...sources.places.files.download import download
    from ...sources.places.files.reading import cached_file, require

    require("overturemaps")
    path, count = cached_file(), 0
    print_notes(["Downloading Czechia's places from Overture."])
    with Console(stderr=True).status("Connecting") as status:
        for count in download(path, renew=True):
            status.update(f"{count:,} places so far")
    print_notes([f"{count:,} places are in {path} ({path.stat().st_size / 1e6:,.0f} MB).", CREDIT], to_output=True)


@places.command()
def trades(word: Annotated[list[str] | None, typer.Argument(help="Show only the trades like it.")] = None) -> None:
    """List the trades that `-a what=` takes: a line each, with its Czech and its English words."""
    from ...sources.places import trades as vocabulary

    typed = " ".join(word or ())
    found = [trade for _, trade in vocabulary.nearest_trades(typed)] if typed else vocabulary.trades()
    if not found:
        raise FirmyError(f"No trade is like “{typed}”. `firmy places trades` lists them all.")
    lines, group = [], None
    for trade in found:
        if not typed and trade.group != group:
            lines += ["", group := trade.group]
        lines.append(f"{'' if typed else '  '}{', '.join(trade.czech)} | {', '.join(trade.english)}")
    print_notes(lines if typed else lines[1:], to_output=True)
