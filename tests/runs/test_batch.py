"""Saved sites are shared among worker processes, and come back in their order."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from firmy_crawler.items import Site
from firmy_crawler.runs.batch import extract_all


@dataclass
class SlowSite:
    """Loads only once two processes have each begun to load a site."""

    id: str
    folder: Path

    def load(self):
        (self.folder / str(os.getpid())).touch()
        deadline = time.monotonic() + 10
        while len(list(self.folder.iterdir())) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        return Site(self.id)


@pytest.mark.slow
def test_even_three_sites_are_shared_between_two_jobs(tmp_path):
    ids = ["alfa.example", "beta.example", "gama.example"]
    extracted = extract_all([SlowSite(id_, tmp_path) for id_ in ids], "all", None, jobs=2)
    assert [one.company.id for one in extracted] == ids
    assert len(list(tmp_path.iterdir())) == 2
