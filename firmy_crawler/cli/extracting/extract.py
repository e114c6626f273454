"""`firmy extract`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ...errors import FirmyError
from ..collector import collect_seldom
from ..printing import print_notes
from ..shared_options import Columns, Language, Outputs, StoreLocation


def extract(
    pages: Annotated[
        Path | None, typer.Argument(help="JSON Lines, CSV, WARC, or a folder of HTML or WARC files.")
    ] = None,
    output: Outputs = None,
    run: Annotated[int | None, typer.Option(help="Read this stored run's kept pages instead, into a new run.")] = None,
    store: StoreLocation = None,
    method: Annotated[Literal["metadata", "regex", "ml", "all"], typer.Option(help="Which stages to use.")] = "all",
    models: Annotated[Path | None, typer.Option(help="A folder made by `firmy train`.")] = None,
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, max=256, help="How many processes to use.")] = 1,
    ask: Annotated[
        str | None, typer.Option(help="Your own questions: a TOML file, or ready-made ones such as hiring,carriers.")
    ] = None,
    llm: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A language model at $FIRMY_LLM_URL, as a second reader.")
    ] = None,
    llm_tokens: Annotated[int | None, typer.Option(min=1, help="The most tokens that the model may use.")] = None,
    columns: Columns = None,
    language: Language = None,
) -> None:
    """Make one record per site from saved pages, with no network unless --llm is given."""
    from ...export.columns import parse_choice
    from ...export.files import parse_targets, write_records, write_results
    from ...extraction.questions.question import questions_from, read_questions
    from ...languages import language_of
    from ...runs.batch import extract_all
    from ...sources.saved.pages import saved_sites

    if (pages is None) == (run is None):
        raise FirmyError("Name either the saved pages, or a stored run with --run.")
    asked = read_questions(ask)
    choice, language = parse_choice(columns, asked), language_of(language)
    reader = None
    if llm:
        from ...enrichment.llm.reader import SecondReader

        reader = SecondReader(llm, llm_tokens, store)
    collect_seldom(20_000)
    if pages:
        targets = parse_targets(output or ["-"], inputs=[pages])
        with saved_sites(pages) as sites:
            records = (one.company for one in extract_all(sites, method, models, jobs, questions_from(asked), reader))
            print_notes(write_records(records, targets, choice, language).summary())
        return

    from contextlib import closing

    from ...export.joining import RunExport
    from ...runs.rereading import reread_run
    from ...sources.lists.leads import list_file
    from ...store.database import Store
    from ...store.runs import get_run

    with closing(Store(store)) as opened:
        source = get_run(opened, run)
        targets = parse_targets(output or [], inputs=[opened.path, list_file(source.arguments.get("urls", ""))])
        export = RunExport(opened, reread_run(opened, source, method, models, jobs, asked, reader))
        write_results(export.results(), targets, choice, language)
    export.exported.files = list(map(str, targets))
    old, new = source.id, export.run.id
    done = f"Run {old} was read again into run {new}; `firmy changes {old} {new}` compares them."
    print_notes([*export.exported.summary(), *export.exported.warnings, done])
