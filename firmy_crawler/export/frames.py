"""The DataFrame that `extract` returns. Importing this module needs pandas."""

from typing import Any, Self

from pandas import DataFrame


class RecordFrame(DataFrame):  # type: ignore[misc, unused-ignore]
    """A plain DataFrame but for `to_parquet`, where Arrow could not guess the types of empty lists and dicts."""

    @property
    def _constructor(self) -> type[Self]:
        return type(self)

    def to_parquet(self, path: Any = None, **options: Any) -> Any:
        """The record's columns get the types that `firmy export` gives them. Others are as pandas would write them."""
        from .formats.parquet import CONVERSIONS, column_types, frame_schema

        plain = DataFrame(self).copy()
        nested = [name for name in plain.columns if name in column_types() and _is_nested_or_empty(plain[name])]
        for name in nested:
            convert = CONVERSIONS.get(name, lambda value: value)
            plain[name] = (
                plain[name].astype(object).map(lambda v, f=convert: f(v) if isinstance(v, list | dict) else None)
            )
        options.setdefault("schema", frame_schema(plain, nested, options.get("index")))
        return plain.to_parquet(path, **options)


def _is_nested_or_empty(column: Any) -> bool:
    return all(isinstance(value, list | dict) for value in column.dropna())
