"""Extraction and evaluation from Python, for iterables of mappings and for DataFrames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from .errors import FirmyError
from .record import Company

if TYPE_CHECKING:
    from pandas import DataFrame

    from .extraction.questions.question import Ask

Rows = Iterable[Mapping[str, Any]]
File = str | PathLike[str]

_ROWS_A_SLICE = 500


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
    """One record for each site of `pages`: a DataFrame for a DataFrame, and otherwise a list of dicts.

    A page has `url`, `content`, and optionally `id` and `encoding`. A path names anything that `firmy extract` reads.
    `ask` gives your own questions: a file of them, ready-made names, or a dict in the form of the file.
    """
    import orjson

    from .enrichment.geography import fill_geography
    from .export.formats.json_files import clean_json
    from .extraction.questions.question import questions_from, read_questions
    from .runs.batch import extract_all
    from .sources.saved.pages import saved_sites

    questions = questions_from(read_questions(ask))
    with saved_sites(Path(pages) if isinstance(pages, str | PathLike) else _rows(pages, "pages")) as sites:
        records = []
        for company in extract_all(sites, method, Path(models) if models else None, jobs, questions):
            fill_geography(company)
            records.append(orjson.loads(clean_json(company)))  # many times faster than asdict
    if not _is_frame(pages):
        return records
    from .export.frames import RecordFrame

    return RecordFrame(records, columns=[field.name for field in fields(Company)])


def evaluate(records: Rows | File | DataFrame, truth: Rows | File | DataFrame) -> Any:
    """The scores of each field, as `firmy evaluate` gives them.

    If either argument is a DataFrame, so is the result: one row a field, with the totals in `attrs`.
    Otherwise it is a dict of the totals, with the fields' scores under `fields`.
    """
    from .analysis import evaluation
    from .sources.saved.records import as_labels, read_labels, read_records

    found = read_records(Path(records)) if isinstance(records, str | PathLike) else _rows(records, "records")
    labels = read_labels(Path(truth)) if isinstance(truth, str | PathLike) else as_labels(_rows(truth, "truth"))
    totals = asdict(evaluation.evaluate(found, labels))
    if not (_is_frame(records) or _is_frame(truth)):
        return totals
    from pandas import DataFrame

    rows = [{"field": name, **scores} for name, scores in totals.pop("fields").items()]
    frame = DataFrame(rows, columns=["field", *(field.name for field in fields(evaluation.FieldScore))]).set_index(
        "field"
    )
    frame.attrs.update(totals)
    return frame


def _is_frame(value: object) -> bool:
    return hasattr(value, "itertuples")  # without importing pandas, which is optional


def _rows(source: Any, name: str) -> Iterator[Mapping[str, Any]]:
    if _is_frame(source):
        frame = source.reset_index() if source.index.name and source.index.name not in source.columns else source
        source = _frame_rows(frame)
    for row in [source] if isinstance(source, Mapping) else source:
        if not isinstance(row, Mapping):
            raise FirmyError(f"`{name}` must hold mappings, not {type(row).__name__}.")
        yield row


def _frame_rows(frame: DataFrame) -> Iterator[dict[str, Any]]:
    """A slice at a time, since text that pandas holds in Arrow would be copied whole."""
    for start in range(0, len(frame), _ROWS_A_SLICE):
        part = frame.iloc[start : start + _ROWS_A_SLICE]
        for row in part.astype(object).where(part.notna(), None).itertuples(index=False, name=None):
            yield dict(zip(frame.columns, row, strict=True))
