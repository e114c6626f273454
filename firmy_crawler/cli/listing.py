"""`firmy listing`: shows what is recognised on saved pages of a directory."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ..errors import FirmyError
from .shared import collect_seldom, print_notes, print_table

SHOWN_ENTRIES = 30


def listing(
    pages: Annotated[Path, typer.Argument(help="A saved HTML page, a folder of them, JSON Lines, CSV or WARC.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", "-O", help="Write a JSON line per page.")] = None,
    url: Annotated[str | None, typer.Option(help="The address of a saved page that does not name its own.")] = None,
    wrapper: Annotated[Path | None, typer.Option(help="Read the pages with this wrapper.")] = None,
    save_wrapper: Annotated[Path | None, typer.Option(help="Save the first list's selectors in this file.")] = None,
) -> None:
    """Show the entries and the pagination that are recognised on a directory's pages."""
    import orjson

    from ..export.staging import staged
    from ..extraction.reading.page import open_page
    from ..sources.directories.list_pages import NO_LIST, NOT_COMPANIES, STALE_KEY, ListReader
    from ..sources.directories.wrapper import load_wrapper, wrapper_text
    from ..sources.saved.pages import read_pages

    if pages.resolve() in (path.resolve() for path in (output, save_wrapper) if path):
        raise FirmyError(f"Writing to {pages} would destroy the pages. Name another file.")
    given, derived = load_wrapper(wrapper) if wrapper else None, None
    collect_seldom(20_000)
    with staged(output) if output else nullcontext() as file:
        for _, page in read_pages(pages):
            reader = ListReader(given)
            listed = reader.read(open_page(url or page.url, page.content))
            found = listed.summary()
            for key in listed.stale:
                print_notes([STALE_KEY.format(key=key, url=listed.document.url)])
            if listed.is_doubtful or not listed.entries:
                print_notes([(NOT_COMPANIES if listed.entries else NO_LIST).format(url=listed.document.url)])
            if save_wrapper and listed.entries and not derived:
                derived = reader.derived_wrapper(listed)
            if file:
                file.write(orjson.dumps(found, option=orjson.OPT_APPEND_NEWLINE))
                continue
            print_notes([f"{listed.document.url}: {len(listed.entries)} entries; next page: {found['next'] or 'none'}"])
            rows = [[entry.name, entry.website or "", entry.link or ""] for entry in listed.entries[:SHOWN_ENTRIES]]
            if rows:
                print_table(["name", "website", "link"], rows)
    if save_wrapper:
        if not derived or not derived.entry:
            raise FirmyError("No list that a selector can describe was found, so no wrapper was saved.")
        with staged(save_wrapper) as saved:
            saved.write(wrapper_text(derived).encode())
