"""Runs, shards, arguments and what the user is shown."""

import os
import pty
import re
import subprocess
import sys
import threading
from select import select

import pytest

from tests.support.crawls import (
    FIRMY,
    OUTPUT,
    ROOT,
    ForkedCommand,
    crawl_options,
    environment,
    read_output,
    run_crawl,
    run_firmy,
)
from tests.support.firms import add_firms, timeless

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "name the sites"),
        ({"urls": "missing.xlsx"}, "missing.xlsx"),
        ({"urls": "hoblik.example", "shard": "3/2"}, "shard=3/2"),
        ({"urls": "hoblik.example", "ulrs": "x"}, "no argument named ulrs"),
        ({"urls": "hoblik.example", "language": "klingon"}, "klingon"),
        ({"urls": "hoblik.example", "fresh": "perhaps"}, "neither yes nor no"),
        ({"urls": "hoblik.example", "store": OUTPUT}, "cannot be used"),
        ({"urls": "hoblik.example", "store": "mysql://jana:tajne-heslo@db.example/firmy"}, "the store must be"),
        ({"urls": "hoblik.example", "retry": "yes"}, "no store"),
        ({"urls": "hoblik.example", "save_pages": f"{OUTPUT}/pages.jsonl"}, "Cannot write"),
        ({"urls": "hoblik.example", "output": f"{OUTPUT}/out.csv"}, "Cannot write"),
        ({"urls": "hoblik.example", "settings": {"FIRMY_MODELS": "nowhere"}}, "nowhere"),
    ],
)
def test_a_bad_command_fails_before_any_request_and_keeps_the_output(tmp_path, web, arguments, cause):
    (tmp_path / OUTPUT).write_text('{"id": "earlier"}\n')
    crawl = run_crawl(tmp_path, "sites", web=web, **arguments)
    assert (crawl.code, crawl.records, web.requests) == (1, [{"id": "earlier"}], [])
    assert cause in crawl.log.splitlines()[-1]
    assert "Traceback" not in crawl.log
    assert "tajne-heslo" not in crawl.log


def test_a_crawl_of_a_list_imports_no_heavy_library(tmp_path, web):
    command = [*FIRMY, "crawl", "sites", *crawl_options(urls=add_firms(web, 1)[0])]
    variables = environment(web) | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert imported & {"scrapy", "numpy", "pandas", "pyarrow", "sklearn"} == {"scrapy"}


def test_a_node_that_takes_no_job_is_named_without_its_password(tmp_path, web):
    node = web.url.replace("//", "//jana:tajne-heslo@")  # a server, but no scrapyd
    done = run_firmy(tmp_path, "schedule", "sites", "-aurls=hoblik.example", f"--node={node}")
    assert (done.returncode, "tajne-heslo" in done.stderr) == (1, False)
    assert f"no node took shard 1/2: {web.url} answered HTTP" in done.stderr.splitlines()[-1]


def test_scrapy_crawl_in_the_checkout_opens_no_port(tmp_path, web):
    options = crawl_options(urls=add_firms(web, 1)[0], store=tmp_path / "new" / "store", output=tmp_path / OUTPUT)
    command = [sys.executable, "-m", "scrapy", "crawl", "sites", *options]
    done = subprocess.run(command, cwd=ROOT, env=environment(web), capture_output=True, text=True)
    assert (done.returncode, len(read_output(tmp_path / OUTPUT))) == (0, 1)
    assert not re.search("telnet console|remote_?control'|listening", done.stderr, re.IGNORECASE)
    assert "INFO: Run 1: 1 record written to" in done.stderr
    assert "\x1b" not in done.stderr


def test_shards_and_jobs_give_what_one_process_gives(tmp_path, web, store_location):
    options = {"web": web, "urls": ",".join(add_firms(web, 12)), "store": store_location}
    whole = timeless(run_crawl(tmp_path, "sites", **options).records)
    assert timeless(run_crawl(tmp_path, "sites", jobs=2, **options).records) == whole
    first = run_crawl(tmp_path, "sites", shard="1/2", **options).records
    status = run_firmy(tmp_path, "status", "--store", store_location, "--run", 3).stdout
    assert "shard 1/2: finished" in status
    assert "shard 2/2: not started" in status
    second = run_crawl(tmp_path, "sites", shard="2/2", **options).records
    assert first and second
    assert sorted(timeless(first + second), key=whole.index) == whole
    assert len(web.requests) == 3 * 12 * 3

    assert run_firmy(tmp_path, "prune", "--store", store_location, "--keep", 1).stdout == "Deleted runs 1, 2.\n"
    assert re.findall(r"Run \d: \w+", run_firmy(tmp_path, "status", "--store", store_location).stdout) == [
        "Run 3: finished"
    ]


def test_a_changed_list_or_fresh_starts_a_new_run(tmp_path, web):
    hosts = add_firms(web, 3)
    options = {"web": web, "urls": "list.txt", "shard": "1/2"}  # one shard alone leaves the run unfinished
    (tmp_path / "list.txt").write_text("\n".join(hosts))
    assert "Run 1:" in run_crawl(tmp_path, "sites", **options).log
    assert "Continuing run 1" in run_crawl(tmp_path, "sites", **options).log
    assert "Run 2:" in run_crawl(tmp_path, "sites", fresh="yes", **options).log
    (tmp_path / "list.txt").write_text("\n".join(hosts[1:]))
    assert "Run 3:" in run_crawl(tmp_path, "sites", **options).log


def test_a_terminal_shows_progress_and_a_summary_instead_of_the_log(tmp_path, web):
    hosts, is_shown = add_firms(web, 4), threading.Event()
    web.before_reply = lambda seen: seen.host != hosts[-1] or is_shown.wait(60)
    options = crawl_options(urls=",".join(hosts), settings={"FIRMY_SITES_IN_PROGRESS": 1, "LOG_LEVEL": None})
    reader, terminal = pty.openpty()
    variables = environment(web) | {"TERM": "xterm", "COLUMNS": "100"}
    process = ForkedCommand(["crawl", "sites", *options], tmp_path, variables, os.devnull, os.ttyname(terminal))
    text = ""
    while process.poll() is None or select([reader], [], [], 0)[0]:
        if select([reader], [], [], 0.02)[0]:
            text += os.read(reader, 65536).decode(errors="replace")
        if re.search(r"[123] of 4 sites, \d+ a minute, 0:0\d:\d\d left\s+ok [123]", text):
            is_shown.set()
    os.close(reader)
    os.close(terminal)
    assert is_shown.is_set(), text
    assert f"Run 1: 4 records written to {OUTPUT}" in text
    assert "company_in 4" in text
    assert "INFO" not in text


def test_a_stored_run_is_written_again_but_not_with_other_models(tmp_path, web):
    run_crawl(tmp_path, "sites", web=web, urls=add_firms(web, 1)[0], output=None)
    web.requests.clear()
    assert run_crawl(tmp_path, "sites", web=web, run=1, language="cs", output="out.csv").code == 0
    assert "IČO" in (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[0]
    refused = run_crawl(tmp_path, "sites", web=web, run=1, settings={"FIRMY_MODELS": ROOT / "models"})
    assert (refused.code, web.requests) == (1, [])
    assert "firmy extract --run 1" in refused.log.splitlines()[-1]
