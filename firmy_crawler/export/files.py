"""Writes to the files that a command names, with the exporters that crawls use.

`choice` has the columns of `--columns`, or is None for the default ones. `own_columns` is the text of `--own-columns`,
which names the columns of the user's input list to copy into a table.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from ..errors import FirmyError
from ..record import Company
from ..sources.geography.locating import fill_geography
from .formats import FEED_EXPORTERS
from .formats.exporters import Cell, Exporter
from .results import ExportRow, ExportSummary, item_for
from .staging import StagedFile, explained, staged


def split_destination(text: str) -> tuple[str, str]:
    """Returns the name and the format in `FILE:FORMAT`, or in `FILE` by its extension. Raises for an unknown one."""
    name, _, form = text.rpartition(":")
    if not name or form.lower() not in FEED_EXPORTERS:
        name, form = text, "jsonl" if text in ("-", "/dev/stdout") else Path(text).suffix[1:]
    if form.lower() not in FEED_EXPORTERS:
        endings = ".xlsx, .csv, .json, .jsonl or .parquet, or with .csv:excel for Czech Excel"
        raise FirmyError(f"Cannot tell the format of {text}. End its name with {endings}.")
    return name, form.lower()


@dataclass(frozen=True, slots=True)
class Destination:
    """An output that a command names as `FILE`, `FILE:FORMAT` or `-:FORMAT`, as after Scrapy's -O."""

    path: Path | None  # None is standard output
    exporter: type[Exporter]

    @classmethod
    def parse(cls, text: str) -> "Destination":
        name, form = split_destination(text)
        return cls(None if name in ("-", "/dev/stdout") else Path(name), resolve_name(FEED_EXPORTERS[form]))

    def __str__(self) -> str:
        return str(self.path or "standard output")

    @contextmanager
    def opened(
        self, choice: list[str] | None = None, language: str | None = None, own_columns: str | None = None
    ) -> Iterator[Exporter]:
        """Yields a started exporter. The file replaces an earlier one only if the block ends without an error."""
        with staged(self.path) if self.path else nullcontext(sys.stdout.buffer) as file:
            exporter = self.exporter(file, fields_to_export=choice, language=language, own_columns=own_columns)
            exporter.start_exporting()
            yield exporter
            exporter.finish_exporting()


def parse_targets(texts: Iterable[str], inputs: Iterable[Path | None] = ()) -> list[Destination]:
    """Returns the outputs that these texts name. Raises if one cannot be written, or is one of the `inputs`."""
    targets = [Destination.parse(text) for text in texts]
    read = list(filter(None, inputs))
    for target in targets:
        target.exporter.check_installed()
        if target.path:
            StagedFile(target.path).check(read)
    return targets


def write_results(
    results: Iterable[ExportRow],
    targets: Sequence[Destination],
    choice: list[str] | None = None,
    language: str | None = None,
    own_columns: str | None = None,
) -> None:
    """Writes the rows to all the targets in one pass."""
    with ExitStack() as stack:
        opened = [(target, stack.enter_context(target.opened(choice, language, own_columns))) for target in targets]
        for result in results:
            for target, exporter in opened:
                try:
                    if item := item_for(target.exporter, result):
                        exporter.export_item(item)
                except OSError:
                    with explained(target) if target.path else nullcontext():  # a closed pipe is no error to explain
                        raise


def write_records(
    companies: Iterable[Company],
    targets: Sequence[Destination],
    choice: list[str] | None = None,
    language: str | None = None,
) -> ExportSummary:
    """Writes records that come from no stored run, and returns their counts for the summary."""
    exported = ExportSummary(files=list(map(str, targets)))

    def counted(company: Company) -> ExportRow:
        fill_geography(company)
        exported.count(company)
        return ExportRow(company)

    write_results(map(counted, companies), targets, choice, language)
    return exported


def write_table(target: Destination, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Writes a table of something other than records, such as changes or scores."""
    with target.opened() as exporter:
        exporter.write_table(header, rows)
