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

Rows = Iterable[Mapping[str, Any]]
File = str | PathLike[str]


@overload
def extract(
    pages: Rows | File, method: str = ..., models: File | None = ..., jobs: int = ...
) -> list[dict[str, Any]]: ...
@overload
def extract(pages: DataFrame, method: str = ..., models: File | None = ..., jobs: int = ...) -> DataFrame: ...
def extract(pages: Any, method: str = "all", models: File | None = None, jobs: int = 1) -> Any:
    """One record for each site of `pages`: a DataFrame for a DataFrame, and otherwise a list of dicts.

    A page has `url`, `content`, and optionally `id` and `encoding`. A path names anything that `firmy extract` reads.
    """
    import orjson

    from .runs.batch import extract_all
    from .sources.saved.pages import saved_sites

    with saved_sites(Path(pages) if isinstance(pages, str | PathLike) else _rows(pages, "pages")) as sites:
        companies = extract_all(sites, method, Path(models) if models else None, jobs)
        records = [orjson.loads(orjson.dumps(company)) for company in companies]  # many times faster than asdict
    return _frame(records, [field.name for field in fields(Company)]) if _is_frame(pages) else records


def evaluate(records: Rows | File | DataFrame, truth: Rows | File | DataFrame) -> Any:
    """The scores of each field, as `firmy evaluate` gives them.

    If either argument is a DataFrame, so is the result: one row a field, with the totals in `attrs`.
    Otherwise it is a dict of the totals, with the fields' scores under `fields`.
    """
    from .analysis import evaluation
    from .sources.saved.records import read_records

    def read(source: Any, name: str) -> Rows:
        return read_records(Path(source)) if isinstance(source, str | PathLike) else _rows(source, name)

    totals = asdict(evaluation.evaluate(read(records, "records"), read(truth, "truth")))
    if not (_is_frame(records) or _is_frame(truth)):
        return totals
    rows = [{"field": name, **scores} for name, scores in totals.pop("fields").items()]
    frame = _frame(rows, ["field", *(field.name for field in fields(evaluation.FieldScore))]).set_index("field")
    frame.attrs.update(totals)
    return frame


def _is_frame(value: object) -> bool:
    return hasattr(value, "itertuples")  # without importing pandas, which is optional


def _frame(rows: list[dict[str, Any]], columns: list[str]) -> DataFrame:
    from pandas import DataFrame

    return DataFrame(rows, columns=columns)


def _rows(source: Any, name: str) -> Iterator[Mapping[str, Any]]:
    if _is_frame(source):
        frame = source.reset_index() if source.index.name and source.index.name not in source.columns else source
        cells = frame.astype(object).where(frame.notna(), None)
        source = (dict(zip(frame.columns, row, strict=True)) for row in cells.itertuples(index=False, name=None))
    for row in [source] if isinstance(source, Mapping) else source:
        if not isinstance(row, Mapping):
            raise FirmyError(f"`{name}` must hold mappings, not {type(row).__name__}.")
        yield row
