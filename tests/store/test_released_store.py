"""Each revision_*.json holds the rows of a store that a release wrote on invented sites, and its exports of it."""

import csv
import json
from pathlib import Path

import pytest

from tests.support.crawls import read_output, run_crawl, run_firmy
from tests.support.stores import write_old_store
from tests.support.web import Reply

pytestmark = pytest.mark.slow

RELEASED = json.loads(Path(__file__).with_name("revision_0002.json").read_text(encoding="utf-8"))
WITH_CORRECTIONS = json.loads(Path(__file__).with_name("revision_0004.json").read_text(encoding="utf-8"))


def assert_holds(now, then):
    """Today's value may have more keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


@pytest.fixture
def firmy(tmp_path, store_location):
    def firmy(*arguments):
        done = run_firmy(tmp_path, *arguments, "--store", store_location)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return firmy


def test_a_released_store_opens_whole(tmp_path, store_location, firmy):
    write_old_store(store_location, "0002", RELEASED["tables"])
    firmy("export", "-o", "out.jsonl", "-o", "out.csv")
    assert_holds(read_output(tmp_path / "out.jsonl"), RELEASED["records"])
    table = csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    for now, then in zip(table, csv.reader(RELEASED["csv"]), strict=True):
        assert now[: len(then)] == then
    assert "finished" in firmy("status")
    assert "sites: 1" in firmy("forget", "gama.example", "--undo")
    assert "00123455" in firmy("extract", "--run", 1, "-o", "-")
    assert "alfa.example" in firmy("related", "sudy")


def test_corrections_and_forgotten_sites_of_a_released_store_are_kept(tmp_path, store_location, firmy, web):
    """Run 2 is a week after run 1, and run 3 read the pages of run 1 again."""
    write_old_store(store_location, "0004", WITH_CORRECTIONS["tables"])
    assert firmy("correct", "--list", "-o", "-:csv").splitlines() == WITH_CORRECTIONS["corrections"]

    # In the next week the found site is down, and the user has taken one company back.
    assert "sites: 1" in firmy("forget", "rasple.cz", "--undo")
    (tmp_path / "list.csv").write_text(WITH_CORRECTIONS["list"], encoding="utf-8")
    firmy("export", "-o", "latest.jsonl")
    assert_holds(read_output(tmp_path / "latest.jsonl"), WITH_CORRECTIONS["records"]["2"])
    web.add("hoblik.cz", {"/": Reply(status=503)})
    web.add("rasple.cz", {"/": "<footer>Rašple s.r.o., IČO: 27100065</footer>"})
    options = {"urls": "list.csv", "store": store_location, "settings": {"FIRMY_MAX_LOSS": 1}}
    crawled = run_crawl(tmp_path, "sites", web=web, **options).by_id
    assert crawled["row/3"]["phones"] == ["+420604270318", "+420603418275"]
    assert (crawled["row/4"]["emails"], crawled["row/5"]["trade_name"]) == (["info@dlato.example"], "Ponk")
    assert ("rasple.cz" in crawled, web.paths("gama.example")) == (True, [])

    for run, records in WITH_CORRECTIONS["records"].items():
        firmy("export", "--run", run, "-o", "out.jsonl")
        assert_holds(read_output(tmp_path / "out.jsonl"), records)
    overruled = firmy("export", "--run", 1, "--where", "id=alfa.example", "--has", "differs")
    assert overruled == ""
