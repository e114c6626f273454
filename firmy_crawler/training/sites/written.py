"""Model-written, labelled sites with invented details, laid out as the Czech web lays them out."""

import gzip
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import orjson

from ...items import Page, Site


def written_sites(held_out: bool = False) -> Iterator[tuple[Site, dict[str, Any]]]:
    """The sites for training, or else those that no training sees, so that the tests can score the shipped models."""
    for line in gzip.decompress(
        files("firmy_crawler.training").joinpath("data", "written_sites.jsonl.gz").read_bytes()
    ).splitlines():
        row = orjson.loads(line)
        if row["held_out"] == held_out:
            yield Site(row["labels"]["id"], [Page(*page) for page in row["pages"].items()]), row["labels"]
