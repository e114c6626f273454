"""`firmy explain`"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from ...errors import FirmyError
from ..printing import print_notes


def explain(
    source: Annotated[str, typer.Argument(metavar="URL|PAGES", help="A site to crawl now, or a file of saved pages.")],
    site: Annotated[str | None, typer.Option(help="Of saved pages, only this site.")] = None,
    models: Annotated[Path | None, typer.Option(help="A folder made by `firmy train`.")] = None,
    field: Annotated[str | None, typer.Option(help="Only this field of the record, with all rejected values.")] = None,
) -> None:
    """Show each value of a site, taken or rejected, with every weight and constraint that decided."""
    from ...domains import site_id
    from ...export.columns import FOUND_FIELDS
    from ...extraction.aggregation.explanation import explanation
    from ...extraction.models.loading import load_models
    from ...extraction.stages import extract_site
    from ...sources.saved.pages import read_sites

    if field and field not in FOUND_FIELDS:
        raise FirmyError(f"There is no field {field}. Use one of: {', '.join(FOUND_FIELDS)}.")
    count = 0
    with _saved_pages(source) as pages:
        for saved in read_sites(pages):
            if site is None or saved.id in (site, site_id(site)):
                extract_site(saved, models=models)
                print_notes(list(explanation(saved, load_models(models).values, field)), to_output=True)
                count += 1
    if not count:
        raise FirmyError(f"{source} holds no pages of {site}.")


@contextmanager
def _saved_pages(source: str) -> Iterator[Path]:
    from ...extraction.candidates.emails import has_real_ending
    from ...sources.saved.records import read_records

    # A mistyped file name must not become a request to the web.
    if Path(source).exists() or not ("://" in source or has_real_ending(source.partition("/")[0])):
        yield Path(source)
        return
    with TemporaryDirectory(prefix="firmy-") as name:
        pages, records, listed = (Path(name, file) for file in ("pages.jsonl", "records.jsonl", "site.txt"))
        listed.write_text(source, encoding="utf-8")
        command = [sys.executable, "-P", "-m", "firmy_crawler", "crawl", "sites", f"-aurls={listed}", f"-O{records}"]
        command += [f"-astore={Path(name, 'store.sqlite')}", f"-asave_pages={pages}", "-sLOG_LEVEL=ERROR"]
        crawl = subprocess.run(command, capture_output=True, text=True)
        if crawl.returncode:
            raise FirmyError(f"The crawl failed: {crawl.stderr.strip()}")
        if not pages.exists() or not pages.stat().st_size:
            record = next(read_records(records))
            raise FirmyError(f"{source} gave no pages: {record['status']}, {record['status_detail']}")
        yield pages
