"""Options that several commands take."""

from typing import Annotated

import typer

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
