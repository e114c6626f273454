"""The commands that work on saved pages and labels: `firmy extract`, `explain`, `evaluate` and `train`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

from ..api import crawl, load
from ..errors import FirmyError
from ..text import counted
from .shared import Columns, Language, Outputs, StoreLocation, open_store, print_notes, print_table

# The measures that fit a terminal, with their headers. A file gets all.
_PRINTED_MEASURES = {
    "agreement": "agreement",
    "exact": "exact",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "count": "n",
    "labelled": "labelled",
    "extracted": "extracted",
    "false_positive_rate": "FP rate",
    "false_negative_rate": "FN rate",
}

Models = Annotated[Path | None, typer.Option(help="A folder made by `firmy train`.")]


def extract(
    pages: Annotated[
        Path | None, typer.Argument(help="JSON Lines, CSV, WARC, or a folder of HTML or WARC files.")
    ] = None,
    output: Outputs = None,
    run: Annotated[int | None, typer.Option(help="Read this stored run's kept pages instead, into a new run.")] = None,
    store: StoreLocation = None,
    method: Annotated[Literal["metadata", "regex", "ml", "all"], typer.Option(help="Which stages to use.")] = "all",
    models: Models = None,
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
    from ..export.files import parse_targets, write_records, write_results
    from ..extraction.questions.question import questions_from, read_questions
    from ..languages import language_of
    from ..runs.batch import extract_all
    from ..sources.saved.pages import saved_sites

    if (pages is None) == (run is None):
        raise FirmyError("Name either the saved pages, or a stored run with --run.")
    asked = read_questions(ask)
    choice, language = None, language_of(language)
    if columns:  # The import is slow, and plain JSON output does not need it.
        from ..export.columns import parse_choice

        choice = parse_choice(columns, asked)
    reader = None
    if llm:
        from ..enrichment.llm.reader import SecondReader

        reader = SecondReader(llm, llm_tokens, store)
    if pages:
        targets = parse_targets(output or ["-"], inputs=[pages])
        with saved_sites(pages) as sites:
            records = (one.company for one in extract_all(sites, method, models, jobs, questions_from(asked), reader))
            print_notes(*write_records(records, targets, choice, language).summary())
        return

    from ..export.joining import RunExport
    from ..runs.reusing import reread_run
    from ..sources.lists.leads import list_file
    from ..store.runs import get_run

    with open_store(store) as opened:
        source = get_run(opened, run)
        targets = parse_targets(output or [], inputs=[opened.path, list_file(source.arguments.get("urls", ""))])
        export = RunExport(opened, reread_run(opened, source, method, models, jobs, asked, reader))
        write_results(export.results(), targets, choice, language)
    export.exported.files = list(map(str, targets))
    old, new = source.id, export.run.id
    done = f"Run {old} was read again into run {new}; `firmy changes {old} {new}` compares them."
    print_notes(*export.exported.summary(), *export.exported.warnings, done)


def explain(
    source: Annotated[str, typer.Argument(metavar="URL|PAGES", help="A site to crawl now, or a file of saved pages.")],
    site: Annotated[str | None, typer.Option(help="Of saved pages, only this site.")] = None,
    models: Models = None,
    field: Annotated[str | None, typer.Option(help="Only this field of the record, with all rejected values.")] = None,
) -> None:
    """Show each value that was found on a site, with the weights and constraints that accepted or rejected it."""
    from ..domains import site_id
    from ..export.results import FOUND_FIELDS
    from ..extraction.aggregation.explanation import explanation
    from ..extraction.models.loading import load_models
    from ..extraction.stages import extract_site
    from ..sources.saved.pages import read_sites

    if field and field not in FOUND_FIELDS:
        raise FirmyError(f"There is no field {field}. Use one of: {', '.join(FOUND_FIELDS)}.")
    count = 0
    with _saved_pages(source) as pages:
        for saved in read_sites(pages):
            if site is None or saved.id in (site, site_id(site)):
                extract_site(saved, models=models)
                print_notes(*explanation(saved, load_models(models).values, field), to_output=True)
                count += 1
    if not count:
        raise FirmyError(f"{source} holds no pages of {site}.")


@contextmanager
def _saved_pages(source: str) -> Iterator[Path]:
    """Yields `source` as a path or, if `source` is a site, crawls the site and yields a temporary file of its pages."""
    from ..extraction.candidates.emails import has_real_ending

    # A mistyped file name must not become a request to the web.
    if Path(source).exists() or not ("://" in source or has_real_ending(source.partition("/")[0])):
        yield Path(source)
        return
    with TemporaryDirectory(prefix="firmy-") as name:
        pages, store, listed = (Path(name, file) for file in ("pages.jsonl", "store.sqlite", "site.txt"))
        listed.write_text(source, encoding="utf-8")
        crawl(urls=listed, store=store, save_pages=pages, settings={"LOG_LEVEL": "ERROR"})
        if not pages.exists() or not pages.stat().st_size:
            record = load(store=store)[0]
            raise FirmyError(f"{source} gave no pages: {record['status']}, {record['status_detail']}")
        yield pages


def evaluate(
    records: Annotated[Path, typer.Argument(help="Records, in any format that firmy writes.")],
    truth: Annotated[Path, typer.Argument(help="Labels in the same form.")],
    output: Outputs = None,
) -> None:
    """Score records against labels, field by field."""
    from ..analysis import evaluation
    from ..export.files import parse_targets, write_table
    from ..sources.saved.records import read_labels, read_records

    targets = parse_targets(output or [], inputs=[records, truth])
    result = evaluation.evaluate(read_records(records), read_labels(truth))
    if result.warning:
        print_notes(result.warning)
    header = ["field", *(field.name for field in fields(evaluation.FieldScore))]
    for target in targets:
        write_table(target, header, [(name, *astuple(score)) for name, score in result.fields.items()])
    if all(target.path for target in targets):
        rows = [
            [name, *(getattr(score, measure) for measure in _PRINTED_MEASURES)] for name, score in result.fields.items()
        ]
        print_table(["field", *_PRINTED_MEASURES.values()], rows)
        typer.echo(
            f"\ncore mean {result.core_mean:.3f}; whole record right {result.whole_record:.3f}; "
            f"staff contacts let through {result.staff_let_through:.3f}\n"
            f"{counted(result.sites, 'labelled site')}, {result.missing:,} of them with no record"
        )


def train(
    pages: Annotated[Path, typer.Argument(help="Saved pages, in any form that `firmy extract` reads.")],
    truth: Annotated[Path, typer.Argument(help="One record of right values for each site, with the same `id`.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The folder to write the models to.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed and input give the same models.")] = 0,
    anew: Annotated[bool, typer.Option("--anew", help="Fit every model anew, not from the shipped ones.")] = False,
    invented: Annotated[
        int, typer.Option(min=0, max=20_000, help="With --anew: how many generated sites to add.")
    ] = 600,
    compare: Annotated[
        bool, typer.Option("--compare", help="Compare classifiers of text blocks by grid search.")
    ] = False,
) -> None:
    """Improve the models with labelled sites. Use them with --models, or in a crawl with -s FIRMY_MODELS."""
    from ..sources.saved.pages import read_sites
    from ..sources.saved.records import read_labels
    from ..training.comparison import compare_classifiers
    from ..training.examples import invented_examples, real_examples, written_examples
    from ..training.train import adapt_models, train_models

    if not output and not compare:
        raise FirmyError("Name a folder for the models with -o, or ask for --compare.")
    examples = real_examples(read_sites(pages), read_labels(truth))
    labelled = counted(len(examples), "labelled site")
    if output and anew:
        train_models(examples + written_examples() + invented_examples(invented, seed), output, seed)
        print_notes(f"Trained anew on {labelled} and the built-in ones. The models are in {output}.")
    elif output:
        missed = adapt_models(examples, written_examples(), output)
        print_notes(f"Improved the shipped models with {labelled}. They are in {output}.", *missed)
    if compare:
        header = ["method", "precision", "recall", "F1", "µs a block", "settings"]
        print_table(header, list(compare_classifiers(examples)))
