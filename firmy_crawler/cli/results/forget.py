"""`firmy forget`"""

from typing import Annotated

import typer

from ...errors import FirmyError
from ..shared_options import StoreLocation


def forget(
    domains: Annotated[list[str], typer.Argument(help="Domains, URLs or the ids of records.")],
    store: StoreLocation = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let later crawls visit these sites again.")] = False,
) -> None:
    """Erase sites from the store and keep them out of later crawls."""
    from contextlib import closing

    from ...domains import site_id
    from ...store import forgetting
    from ...store.database import Store

    sites = {}
    for domain in domains:
        if not (site := site_id(domain)):
            raise FirmyError(f"“{domain}” is not a domain or a URL.")
        sites[domain] = site
    with closing(Store(store)) as opened:
        ids = forgetting.as_stored(opened, sites)
        if undo:
            typer.echo(f"Taken off the list of forgotten sites: {forgetting.allow_again(opened, ids)}.")
            return
        erased = forgetting.forget(opened, ids)
    typer.echo(
        f"Erased from {opened.name}: {erased.records} records and {erased.leads} rows or directory entries.\n"
        f"Later crawls with this store leave out {', '.join(erased.ids)}.\n"
        "Files that were exported, saved or backed up earlier are not changed."
    )
