"""`firmy extract`"""

import gc
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..printing import print_notes
from ..shared_options import Columns, Outputs


def extract(
    pages: Annotated[Path, typer.Argument(help="JSON Lines, CSV, WARC, or a folder of HTML or WARC files.")],
    output: Outputs = None,
    method: Annotated[Literal["metadata", "regex", "ml", "all"], typer.Option(help="Which stages to use.")] = "all",
    models: Annotated[Path | None, typer.Option(help="A folder made by `firmy train`.")] = None,
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, max=256, help="How many processes to use.")] = 1,
    columns: Columns = None,
) -> None:
    """Make one record per site from saved pages, with no network."""
    from ...export.columns import parse_choice
    from ...export.files import parse_targets, write_records
    from ...runs.batch import extract_all
    from ...sources.saved.pages import saved_sites

    targets, choice = parse_targets(output or ["-"], inputs=[pages]), parse_choice(columns)
    # Extraction makes many short-lived objects, and the collector need not walk the modules because of them.
    gc.freeze()
    gc.set_threshold(20_000)
    with saved_sites(pages) as sites:
        exported = write_records(extract_all(sites, method, models, jobs), targets, choice)
    print_notes(exported.summary())
