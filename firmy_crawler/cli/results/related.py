"""`firmy related`"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from ...errors import FirmyError
from ..printing import print_notes, print_table
from ..shared_options import StoreLocation

if TYPE_CHECKING:
    from ...store.database import Store


def related(
    query: Annotated[list[str], typer.Argument(help="A company's domain, IČO or legal name, or any words.")],
    stop: Annotated[list[str] | None, typer.Option(help="Leave out passages with this word. May be repeated.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most rows of each table.")] = 20,
    store: StoreLocation = None,
) -> None:
    """Find what a company shares with others, or what occurs near some words."""
    from contextlib import closing

    from ...store.database import Store

    text = " ".join(query)
    with closing(Store(store)) as opened:
        if company := _company(opened, text):
            _print_connections(opened, *company, limit)
        else:
            _print_neighbourhood(opened, text, stop or [], limit)


def _company(store: Store, text: str) -> tuple[str, str | None] | None:
    """The id and name of the company, if the text is its domain, its IČO or its name with the legal form."""
    from ...domains import site_id
    from ...store.search import site_named

    if "." not in text and not text.replace(" ", "").isdigit():
        return None
    site = site_id(text)
    with store.reading() as connection:
        found = site_named(connection, text, site)
    if not found and site:
        raise FirmyError(f"{store.name} holds no data of {site}. To look for it as words, leave out its dots.")
    return found


def _print_connections(store: Store, record_id: str, name: str | None, limit: int) -> None:
    from ...analysis.connections import connections

    found = connections(store, record_id)
    print_notes([f"Companies connected with {name or record_id} ({record_id}): {len(found.companies):,}"])
    if found.companies:
        print_table(["id", "name", "score", "shares"], found.companies[:limit])
    for address, count in found.mass_addresses.items():
        print_notes([f"{address} is a mass address: {count:,} others use it, so on its own it connects none."])


def _print_neighbourhood(store: Store, text: str, stop: list[str], limit: int) -> None:
    from ...analysis.neighbourhood import MOST_SITES, neighbourhood

    found = neighbourhood(store, text, stop, limit)
    tables: dict[tuple[str, ...], Sequence[Sequence[object]]] = {
        ("term", "score", "sites", "occurrences"): found.terms,
        ("site", "company", "passages", "example"): found.sites,
        ("named on", "company", "passages", "example"): found.named,
    }
    for header, rows in tables.items():
        if rows:
            print_table(header, rows)
            typer.echo()
    if not found.sites:
        print_notes([f"No crawled page has a passage with “{text}”."])
    elif found.is_sample:
        print_notes([f"From the {MOST_SITES} sites that match best. More words or --stop narrow the search."])
