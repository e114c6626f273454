"""Defines the DataFrame that the Python API returns. Importing this module needs pandas."""

from functools import partial
from typing import Any, Self

from pandas import DataFrame, RangeIndex

from ..record import ANSWER_PREFIX
from .parquet import column_types, in_arrow_form


class RecordFrame(DataFrame):  # type: ignore[misc, unused-ignore]
    """A DataFrame whose `to_parquet` tells Arrow the types of lists and dicts, which empty ones do not show."""

    @property
    def _constructor(self) -> type[Self]:
        """The class that pandas gives to frames derived from this one, so that they keep `to_parquet`."""
        return type(self)

    def to_parquet(self, path: Any = None, *, index: bool | None = None, **options: Any) -> Any:
        """Writes the record's columns with the types of `firmy export`, and any others as pandas would."""
        import pyarrow as pa

        plain = DataFrame(self).copy()
        fixed = [name for name in plain.columns if name in column_types() and _is_nested_or_empty(plain[name])]
        for name in fixed:
            cells = plain[name].astype(object)
            plain[name] = cells.where(cells.notna(), None).map(partial(in_arrow_form, name)).astype(object)
        for name in {name for answers in self.get("answers", ()) if isinstance(answers, dict) for name in answers}:
            if name in plain:  # an answer may be no on one site and a text on another
                plain[name] = plain[name].map(partial(in_arrow_form, ANSWER_PREFIX), na_action="ignore")
        if index is None and not plain.index.equals(RangeIndex(len(plain))):
            index = True  # beside a schema, Arrow keeps an index only as a column
        schema = pa.Schema.from_pandas(plain.assign(**dict.fromkeys(fixed)), preserve_index=index)
        for name in fixed:
            schema = schema.set(schema.get_field_index(name), pa.field(name, column_types()[name]))
        return plain.to_parquet(path, index=index, **{"schema": schema, **options})


def _is_nested_or_empty(column: Any) -> bool:
    """Returns whether every value of the series is a list, a dict or missing."""
    return all(isinstance(value, list | dict) for value in column.dropna())
