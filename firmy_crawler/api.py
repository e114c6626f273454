"""Crawling, stored runs, extraction and evaluation from Python, with plain records or DataFrames.

Each function imports what it needs when it is called, because every import of the package loads this module.
"""

from __future__ import annotations

import gc
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from .errors import FirmyError

if TYPE_CHECKING:
    from pandas import DataFrame

    from .extraction.questions.question import Ask
    from .record import Company

Rows = Iterable[Mapping[str, Any]]
File = str | PathLike[str]

_ROWS_PER_SLICE = 500
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # Python's default is 700


def crawl(
    spider: str = "sites",
    *,
    output: File | Iterable[File] = (),
    settings: Mapping[str, Any] | None = None,
    ask: Ask | None = None,
    **arguments: object,
) -> int:
    """Runs a spider to its end, as `firmy crawl` does, and returns the run's number for `load`.

    `arguments` are the spider's `-a` arguments, `settings` are Scrapy's, and `output` names files as `-O` does.
    `ask` gives your own questions, as for `extract`.
    """
    from .extraction.questions.question import as_text, read_questions
    from .runs.launch import crawl_in_child

    outputs = [output] if isinstance(output, str | PathLike) else output
    texts = {name: _argument_text(name, value) for name, value in arguments.items() if value is not None}
    texts |= {"ask": as_text(read_questions(ask))} if ask else {}
    return crawl_in_child(spider, texts, dict(settings or {}), list(map(str, outputs)))


@overload
def load(run: int | None = ..., store: File | None = ..., *, frame: Literal[False] = ...) -> list[dict[str, Any]]: ...
@overload
def load(run: int | None = ..., store: File | None = ..., *, frame: Literal[True]) -> DataFrame: ...
def load(run: int | None = None, store: File | None = None, *, frame: bool = False) -> Any:
    """Returns a stored run's records, by default the latest run's, as `firmy export` writes them in JSON.

    With `frame=True` they come as a DataFrame. A run that is unfinished or incomplete gives a warning.
    """
    from .export.joining import RunExport
    from .store.database import Store
    from .store.runs import get_run

    with rare_garbage_collection(), closing(Store(str(store) if store else None)) as opened:
        export = RunExport(opened, get_run(opened, run))
        records = [_as_dict(row.company) for row in export.results() if not row.repeated]
    for warning in export.exported.warnings:
        warnings.warn(warning, stacklevel=2)
    return _as_frame(records) if frame else records


@overload
def extract(
    pages: Rows | File, method: str = ..., models: File | None = ..., jobs: int = ..., *, ask: Ask | None = ...
) -> list[dict[str, Any]]: ...
@overload
def extract(
    pages: DataFrame, method: str = ..., models: File | None = ..., jobs: int = ..., *, ask: Ask | None = ...
) -> DataFrame: ...
def extract(
    pages: Any, method: str = "all", models: File | None = None, jobs: int = 1, *, ask: Ask | None = None
) -> Any:
    """Returns one record for each site of `pages`: a DataFrame for a DataFrame, and otherwise a list of dicts.

    A page has `url`, `content`, and optionally `id` and `encoding`. A path names anything that `firmy extract` reads.
    `ask` gives your own questions: a file of them, ready-made names, or a dict in the form of the file.
    """
    from .extraction.questions.question import questions_from, read_questions
    from .runs.batch import extract_all
    from .sources.geography.locating import fill_geography
    from .sources.saved.pages import saved_sites

    questions = questions_from(read_questions(ask))
    source = Path(pages) if isinstance(pages, str | PathLike) else _rows(pages, "pages")
    with rare_garbage_collection(), saved_sites(source) as sites:
        records = []
        for company, *_ in extract_all(sites, method, Path(models) if models else None, jobs, questions):
            fill_geography(company)
            records.append(_as_dict(company))
    return _as_frame(records) if _is_frame(pages) else records


def evaluate(records: Rows | File | DataFrame, truth: Rows | File | DataFrame) -> Any:
    """Returns the scores of each field, as `firmy evaluate` gives them.

    If either argument is a DataFrame, so is the result: one row a field, with the totals in `attrs`.
    Otherwise it is a dict of the totals, with the fields' scores under `fields`.
    """
    from .analysis import evaluation
    from .sources.saved.records import as_labels, read_labels, read_records

    found = read_records(Path(records)) if isinstance(records, str | PathLike) else _rows(records, "records")
    labels = read_labels(Path(truth)) if isinstance(truth, str | PathLike) else as_labels(_rows(truth, "truth"))
    totals = asdict(evaluation.evaluate(found, labels))
    if warning := totals.pop("warning"):
        warnings.warn(warning, stacklevel=2)
    if not (_is_frame(records) or _is_frame(truth)):
        return totals
    from pandas import DataFrame

    measures = [field.name for field in fields(evaluation.FieldScore)]
    frame = DataFrame.from_dict(totals.pop("fields"), orient="index", columns=measures).rename_axis("field")
    frame.attrs.update(totals)
    return frame


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """Makes Python look for cyclic garbage less often within the block, which saves time when records pile up."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _argument_text(name: str, value: object) -> str:
    """Returns a Python value as it would be typed after `-a NAME=`."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str | int | float | PathLike):
        return str(value)
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes) and not _is_frame(value):
        return ",".join(_argument_text(name, item) for item in value)
    raise FirmyError(f"`{name}` must be a text, a number, a path or a list of those, not {type(value).__name__}.")


def _as_dict(company: Company) -> dict[str, Any]:
    """Returns a record as the plain dict that its JSON export would give."""
    import orjson

    from .export.exporters import clean_json, json_record

    # Encoding and decoding JSON is many times faster than `dataclasses.asdict`.
    record: dict[str, Any] = orjson.loads(clean_json(json_record(company)))
    return record


def _as_frame(records: list[dict[str, Any]]) -> DataFrame:
    """Returns the records as a DataFrame, with a column for each field and for each of the user's questions."""
    from .record import Company

    try:
        from .export.frames import RecordFrame
    except ImportError:
        raise FirmyError('A DataFrame needs the pandas extra: pip install ".[pandas]"') from None
    asked = dict.fromkeys(name for record in records for name in record["answers"])
    columns = [*(field.name for field in fields(Company)), "reason", *asked]
    return RecordFrame([record | record["answers"] for record in records], columns=columns)


def _is_frame(value: object) -> bool:
    """Returns whether the value is a DataFrame, without importing pandas, which is optional."""
    return hasattr(value, "itertuples")


def _rows(source: Any, name: str) -> Iterator[Mapping[str, Any]]:
    """Yields the rows of a DataFrame, a list of mappings or one mapping. An error calls the argument by `name`."""
    if _is_frame(source):
        frame = source.reset_index() if source.index.name and source.index.name not in source.columns else source
        source = _frame_rows(frame)
    for row in [source] if isinstance(source, Mapping) else source:
        if not isinstance(row, Mapping):
            raise FirmyError(f"`{name}` must hold mappings, not {type(row).__name__}.")
        yield row


def _frame_rows(frame: DataFrame) -> Iterator[dict[str, Any]]:
    """Yields a DataFrame's rows as dicts, a slice at a time, because converting them copies all their text."""
    for start in range(0, len(frame), _ROWS_PER_SLICE):
        part = frame.iloc[start : start + _ROWS_PER_SLICE]
        for row in part.astype(object).where(part.notna(), None).itertuples(index=False, name=None):
            yield dict(zip(frame.columns, row, strict=True))
