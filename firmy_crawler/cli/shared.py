"""What the commands share: common options, the store, and printing to a terminal or a pipe."""

import codecs
import io
import re
import sys
import unicodedata
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..store.database import Store

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDEST_PADDING = 40

Outputs = Annotated[
    list[str] | None,
    typer.Option(
        "--output",
        "-o",
        "-O",
        metavar="FILE",
        help="Ends in .xlsx, .csv, .json, .jsonl or .parquet, or in .csv:excel for Czech Excel. Is replaced. "
        "May be repeated.",
    ),
]
Columns = Annotated[str | None, typer.Option(help="The fields to write, separated by commas.")]
StoreLocation = Annotated[
    str | None, typer.Option("--store", help="A file or a PostgreSQL URL. [default: $FIRMY_STORE or firmy.sqlite]")
]
Language = Annotated[str | None, typer.Option(metavar="cs|en", help="Of a table's headers and words. [default: en]")]


def open_store(location: str | None) -> "closing[Store]":
    """Opens the store at this path or URL, by default $FIRMY_STORE or firmy.sqlite, for use in a `with` block."""
    from ..store.database import Store

    return closing(Store(location))


def transliterate_unprintable_output() -> None:
    """Makes stdout and stderr drop the diacritics that their encoding lacks, as in a pipe on an English Windows."""
    codecs.register_error("without_diacritics", _without_diacritics)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="without_diacritics")


def _without_diacritics(error: UnicodeError) -> tuple[str, int]:
    """Handles an encoding error: returns an ASCII substitute for the character, and the position to go on from."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    plain = unicodedata.normalize("NFKD", error.object[error.start]).encode("ascii", "ignore").decode()
    return plain or "?", error.start + 1


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints the rows in aligned columns, with no cell cut or wrapped. With no rows, it prints nothing."""
    if not rows:
        return
    lines = [list(header), *([_printable(cell) for cell in row] for row in rows)]
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*lines, strict=True)]
    aligned = [str.rjust if isinstance(cell, int | float) else str.ljust for cell in rows[0]]
    head, *body = (
        "  ".join(align(cell, width) for align, cell, width in zip(aligned, line, widths, strict=True)).rstrip()
        for line in lines
    )
    typer.echo("\n".join([typer.style(head, bold=True), *body]))


def print_notes(*lines: str, to_output: bool = False) -> None:
    """Prints the lines to standard error, which keeps them out of piped records, or with `to_output` to stdout."""
    typer.echo("\n".join(map(_printable, lines)), err=not to_output)


def _printable(cell: object) -> str:
    """Returns a cell as text with no control characters, so that a site cannot send codes to the terminal."""
    return f"{cell:.3f}" if isinstance(cell, float) else _CONTROL.sub(" ", str(cell))
