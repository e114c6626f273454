"""The command `firmy related`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import FirmyError
from .shared import Outputs, StoreLocation, print_notes, print_table

if TYPE_CHECKING:
    from ..export.files import Destination
    from ..store.database import Store


def related(
    query: Annotated[list[str], typer.Argument(help="A company's domain, IČO or legal name, or any words.")],
    stop: Annotated[list[str] | None, typer.Option(help="Leave out passages with this word. May be repeated.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most rows of each printed table.")] = 20,
    output: Outputs = None,
    store: StoreLocation = None,
) -> None:
    """Find what a company shares with others, or what occurs near some words."""
    from contextlib import closing

    from ..export.files import parse_targets
    from ..store.database import Store

    text = " ".join(query)
    with closing(Store(store)) as opened:
        targets = parse_targets(output or [], inputs=[opened.path])
        if company := _find_company(opened, text):
            _show_connections(opened, *company, limit, targets)
        elif targets:
            _write_sites(opened, text, stop or [], targets)
        else:
            _print_neighbourhood(opened, text, stop or [], limit)


def _find_company(store: Store, text: str) -> tuple[str, str | None] | None:
    """Returns the company's id and name if the text is its domain, IČO or legal name, and None for other words."""
    from ..domains import site_id
    from ..store.full_text import site_named

    if "." not in text and not text.replace(" ", "").isdigit():
        return None
    site = site_id(text)
    with store.reading() as connection:
        found = site_named(connection, text, site)
    if not found and site:
        raise FirmyError(f"{store.name} holds no data of {site}. To look for it as words, leave out its dots.")
    return found


def _show_connections(store: Store, record_id: str, name: str | None, limit: int, targets: list[Destination]) -> None:
    """Prints or writes the companies that share an identifier, a contact or an address with this one."""
    from ..analysis.related import connections
    from ..export.files import write_table

    found = connections(store, record_id)
    print_notes([f"Companies connected with {name or record_id} ({record_id}): {len(found.companies):,}"])
    header = ["id", "name", "score", "shares"]
    for target in targets:
        write_table(target, header, [company._replace(score=round(company.score, 3)) for company in found.companies])
    if found.companies and not targets:
        print_table(header, found.companies[:limit])
    for address, count in found.mass_addresses.items():
        print_notes([f"{address} is a mass address: {count:,} others use it, so on its own it connects none."])


def _write_sites(store: Store, text: str, stop: list[str], targets: list[Destination]) -> None:
    """Writes every site that has a passage with these words."""
    from ..analysis.related import all_sites_near
    from ..export.files import write_table

    sites = all_sites_near(store, text, stop)
    for target in targets:
        write_table(target, ["site", "company", "passages", "example"], sites)
    print_notes([f"Sites with a passage with “{text}”: {len(sites):,}, written to {', '.join(map(str, targets))}"])


def _print_neighbourhood(store: Store, text: str, stop: list[str], limit: int) -> None:
    """Prints the sites, terms and company names that occur near these words."""
    from ..analysis.related import MOST_SITES, neighbourhood

    found = neighbourhood(store, text, stop, limit)
    tables: dict[tuple[str, ...], Sequence[Sequence[object]]] = {
        ("site", "company", "passages", "example"): found.sites,
        ("term", "score", "sites", "occurrences"): found.terms,
        ("named on", "company", "passages", "example"): found.named,
    }
    for header, rows in tables.items():
        if rows:
            print_table(header, rows)
            typer.echo()
    if found.is_sample:
        sample = f"The tables come from the {MOST_SITES} that match best; -o FILE lists every site with a passage."
        print_notes([f"Sites with the words “{text}”: {found.total:,}. {sample}"])
    elif found.sites:
        more = " -o FILE lists them all." * (found.total > limit)
        print_notes([f"Sites with a passage with “{text}”: {found.total:,}.{more}"])
    else:
        print_notes([f"No crawled page has a passage with “{text}”."])
