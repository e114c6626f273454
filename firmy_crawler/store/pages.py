"""The pages of a run that was asked to save them. They wait in the store, so that a crash loses none."""

import zlib
from collections.abc import Iterator

import orjson
from sqlalchemy import Connection, and_, case, insert, select

from .database import Store
from .runs import Run
from .schema import pages, records, sites


def save_pages(connection: Connection, run_id: int, record_id: str, contents: list[tuple[str, str]]) -> None:
    key = {"run_id": run_id, "record_id": record_id}
    rows = [
        key | {"position": position, "url": url, "content": zlib.compress(content.encode(errors="replace"), 1)}
        for position, (url, content) in enumerate(contents)
    ]
    if rows:
        connection.execute(insert(pages), rows)


def page_lines(store: Store, run: Run) -> Iterator[bytes]:
    """The JSON lines that `firmy extract` reads, each site's home page first. It says why a site is `partial`."""
    visits = and_(sites.c.run_id == records.c.run_id, sites.c.id == records.c.site_id)
    is_partial = and_(pages.c.position == 0, records.c.status == "partial")
    partial_record = case((is_partial, records.c.data))
    query = (
        select(pages.c.record_id, pages.c.url, pages.c.content, partial_record)
        .select_from(pages.join(records).join(sites, visits))
        .where(pages.c.run_id == run.id, run.shard.holds(sites.c.bucket))
        .order_by(pages.c.record_id, pages.c.position)
    )
    with store.reading() as connection:
        for record_id, url, content, partial in connection.execute(query.execution_options(yield_per=100)):
            page = {"id": record_id, "url": url, "encoding": "utf-8", "content": zlib.decompress(content).decode()}
            if partial:
                page |= {"partial": partial["status_detail"]} | {
                    key: partial.get(key) for key in ("reason", "reason_values")
                }
            yield orjson.dumps(page, option=orjson.OPT_APPEND_NEWLINE)
