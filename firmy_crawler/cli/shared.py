"""Prints results in a terminal or a pipe."""

import codecs
import gc
import io
import re
import sys
import unicodedata
from collections.abc import Sequence
from typing import Annotated

import typer

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
WIDEST_PADDING = 40


def survive_narrow_encodings() -> None:
    """A pipe on Western Windows has no č or ř. They are printed as c and r."""
    codecs.register_error("plainer", _plainer)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="plainer")


def _plainer(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    plain = unicodedata.normalize("NFKD", error.object[error.start]).encode("ascii", "ignore").decode()
    return plain or "?", error.start + 1


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Aligned columns. Nothing is cut or wrapped, and text from a site cannot send codes to the terminal."""
    lines = [list(header), *([_text(cell) for cell in row] for row in rows)]
    widths = [min(max(map(len, column)), WIDEST_PADDING) for column in zip(*lines, strict=True)]
    aligned = [str.rjust if isinstance(cell, int | float) else str.ljust for cell in (rows[0] if rows else header)]
    head, *body = (
        "  ".join(align(cell, width) for align, cell, width in zip(aligned, line, widths, strict=True)).rstrip()
        for line in lines
    )
    typer.echo("\n".join([typer.style(head, bold=True), *body]))


def print_notes(lines: Sequence[str], *, to_output: bool = False) -> None:
    """To standard error by default, since the records may be going to standard output."""
    typer.echo("\n".join(map(_text, lines)), err=not to_output)


def _text(cell: object) -> str:
    return f"{cell:.3f}" if isinstance(cell, float) else _CONTROL.sub(" ", str(cell))


# Options that several commands take.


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
OwnColumns = Annotated[
    str | None,
    typer.Option(metavar="NAME,NAME|all", help="Your list's columns to keep, besides those that identify the company."),
]
StoreLocation = Annotated[
    str | None, typer.Option("--store", help="A file or a PostgreSQL URL. [default: $FIRMY_STORE or firmy.sqlite]")
]
RunNumber = Annotated[int | None, typer.Option("--run", help="A number from `firmy status`. [default: the latest]")]
Language = Annotated[
    str | None, typer.Option(metavar="cs|en", help="Of the headers and words in a table. [default: en]")
]


# Tunes the garbage collector for commands that go through many records.


def collect_seldom(objects: int = 100_000) -> None:
    """Call it after the imports. A batch is many young objects, and the modules need not be walked for them."""
    gc.freeze()
    gc.set_threshold(objects)
