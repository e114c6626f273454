"""Crawling and loading from Python, and what a scheduler reads."""

import asyncio
import json
import os
from datetime import datetime
from unittest.mock import patch

import pytest

from firmy_crawler import crawl, load
from firmy_crawler.errors import FirmyError
from tests.support.crawls import QUICK, environment, read_output, run_crawl, run_firmy
from tests.support.firms import add_firms, ico

SETTINGS = QUICK | {"LOG_LEVEL": "WARNING"}

pytestmark = pytest.mark.slow


@pytest.fixture
def hosts(web, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with patch.dict(os.environ, environment(web), clear=True):
        yield add_firms(web, 2)


def test_two_crawls_run_inside_an_event_loop_and_load_as_they_were_written(hosts, tmp_path, capsys):
    async def notebook_cell():
        first = crawl(urls=hosts, output=tmp_path / "100%.jsonl", settings=SETTINGS, find=False)
        return first, crawl("sites", urls=hosts[1], settings=SETTINGS)

    assert asyncio.run(notebook_cell()) == (1, 2)
    assert "Run 1: 2 records written to" in capsys.readouterr().err
    assert load(1) == read_output(tmp_path / "100%.jsonl")
    assert [record["company_in"] for record in load(1)] == [ico(0), ico(1)]
    assert load(store=tmp_path / "firmy.sqlite", frame=True)["id"].tolist() == hosts[1:]


def test_a_failure_is_raised_with_its_cause(hosts):
    with pytest.raises(FirmyError, match=r"missing\.xlsx"):
        crawl(urls="missing.xlsx")
    with pytest.raises(FirmyError, match="`urls` must be"):
        crawl(urls={"web": hosts[0]})
    with pytest.raises(FirmyError, match="no store"):
        load(store="absent.sqlite")


def test_loading_an_unfinished_run_warns(hosts, web):
    crawl(urls=add_firms(web, 8), shard="1/2", settings=SETTINGS)
    with pytest.warns(UserWarning, match="unfinished"):
        assert 0 < len(load()) < 8


def test_a_scheduler_gets_a_short_summary_and_the_state_as_json(tmp_path, web):
    done = run_crawl(tmp_path, "sites", web=web, urls=add_firms(web, 1)[0], settings={"LOG_LEVEL": None})
    assert done.log.startswith("Run 1: 1 record written to")
    assert len(done.log.splitlines()) <= 5
    [state] = json.loads(run_firmy(tmp_path, "status", "--json").stdout)
    assert (state["run"], state["state"], state["done"], state["statuses"]) == (1, "finished", 1, {"ok": 1})
    assert datetime.fromisoformat(state["started_at"]) < datetime.fromisoformat(state["finished_at"])
    assert run_crawl(tmp_path, "sites", web=web, urls="hoblik-0.example", settings={"LOG_LEVEL": "ERROR"}).log == ""
