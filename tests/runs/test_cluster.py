"""Two real scrapyd nodes with the deployed egg, and one real PostgreSQL store."""

import json
import os
import py_compile
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import threading
import time
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from openpyxl import load_workbook

from tests.support.crawls import (
    OUTPUT,
    ROOT,
    ForkedCommand,
    crawl_options,
    environment,
    finish_crawl,
    run_crawl,
    run_firmy,
    wait_until,
)
from tests.support.firms import add_firms, firm, ico, timeless
from tests.support.postgres import PASSWORD, free_port
from tests.support.web import Web

pytestmark = pytest.mark.slow

pytest.importorskip("scrapyd", reason="the scrapyd extra is not installed")

SITES = 20
DEPLOY = [sys.executable, "-c", "from scrapyd_client.deploy import main; main()"]
EGG = "firmy.egg"
SOURCES = ["firmy_crawler", "spiders", "pipelines", "models"]


def add_bytecode(checkout):
    """Python caches nothing in an egg, so without this each job would compile the whole source again."""
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    with zipfile.ZipFile(checkout / EGG, "a") as egg:
        for name in [name for name in egg.namelist() if name.endswith(".py")]:
            source = egg.extract(name, checkout / "unpacked")
            egg.write(py_compile.compile(source, invalidation_mode=unchecked), f"{name}c")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy, because scrapyd-deploy leaves files behind, with the egg that every node gets."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in SOURCES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ["pyproject.toml", "setup.py", "README.md", "LICENSE", "scrapy.cfg"]:
        shutil.copy(ROOT / name, folder)
    subprocess.run([*DEPLOY, "--build-egg", EGG], cwd=folder, env=environment(), capture_output=True, check=True)
    add_bytecode(folder)
    return folder


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """A Python with the dependencies but not the project, which would shadow the egg."""
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    packages = next(folder.glob("lib/*/site-packages"))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "firmy_crawler" not in entry.name:
            (packages / entry.name).symlink_to(entry)
    return folder / "bin" / "python"


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@contextmanager
def running_node(folder, python, web):
    port = free_port()
    settings = (ROOT / "scrapyd.conf").read_text().replace("6800", str(port))
    (folder / "scrapyd.conf").write_text(settings.replace("poll_interval = 1", "poll_interval = 0.1\nmax_proc = 2"))
    variables = environment(web) | {"PGPASSWORD": PASSWORD, "PYTHONPATH": ""}
    with (folder / "scrapyd.log").open("w") as log:
        process = subprocess.Popen(
            [python, "-m", "scrapyd"], cwd=folder, env=variables, stdout=log, stderr=log, start_new_session=True
        )
    try:
        wait_until(lambda: is_listening(port))
        yield SimpleNamespace(folder=folder, port=port, url=f"http://127.0.0.1:{port}/", pid=process.pid, web=web)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture(scope="module")
def node(tmp_path_factory, checkout, bare_python):
    """A node that has the egg, and an invented web of its own as its proxy."""
    with Web() as web, running_node(tmp_path_factory.mktemp("node"), bare_python, web) as node:
        (checkout / "scrapy.cfg").write_text((ROOT / "scrapy.cfg").read_text().replace("6800", str(node.port)))
        deployed = subprocess.run(
            [*DEPLOY, "--egg", EGG], cwd=checkout, env=environment(), capture_output=True, text=True
        )
        assert '"status": "ok"' in deployed.stdout, deployed.stdout + deployed.stderr
        yield node


def wait_for_status(folder, text, *options, count=1):
    """Asks seldom, since each `firmy status` takes processor time from the nodes."""
    wait_until(lambda: time.sleep(0.3) or run_firmy(folder, "status", *options).stdout.count(text) == count)


def test_two_nodes_finish_a_run_with_one_killed_midway(tmp_path, postgres_url, node, bare_python):
    web, store = node.web, f"--store={postgres_url}"
    urls = ",".join(add_firms(web, SITES))
    alone = timeless(run_crawl(tmp_path, "sites", web=web, urls=urls, ask="hiring").records)
    (tmp_path / OUTPUT).unlink()
    web.requests.clear()
    go_on = threading.Event()
    web.before_reply = lambda _: len(web.requests) < 10 or go_on.wait(120)

    shutil.copytree(node.folder / "eggs", tmp_path / "lost" / "eggs")
    with running_node(tmp_path / "lost", bare_python, web) as lost:
        settings = {"FIRMY_SITES_IN_PROGRESS": 2, "DOWNLOAD_TIMEOUT": 80}
        options = crawl_options(urls=urls, ask="hiring", store=postgres_url, settings=settings)
        options += ["--shards=2", f"--node={lost.url}", f"--node={node.url}"]
        (log := tmp_path / "crawl.log").touch()
        scheduler = ForkedCommand(["schedule", "sites", *options], tmp_path, environment(web), log, log)
        wait_until(lambda: len(web.requests) >= 10)
        wait_for_status(tmp_path, "running on", store, count=2)
    go_on.set()
    crawl = finish_crawl(tmp_path, scheduler)
    assert crawl.code == 0, crawl.log
    assert timeless(crawl.records) == alone
    assert len(web.requests) <= 3 * (SITES + 2)
    assert "Run 1: finished" in run_firmy(tmp_path, "status", store).stdout

    options = crawl_options(urls=urls, store=postgres_url, output=None)
    scheduled = run_firmy(tmp_path, "schedule", "sites", *options, "--node", node.url, "--no-wait")
    assert scheduled.returncode == 0, scheduled.stderr
    wait_for_status(tmp_path, "Run 2: finished", store)

    logs = [path.read_text() for folder in (tmp_path, node.folder) for path in folder.glob("**/*.log")]
    assert not any(PASSWORD in text for text in [*logs, scheduled.stderr, run_firmy(tmp_path, "status", store).stdout])
    with zipfile.ZipFile(next(node.folder.glob("eggs/*/*.egg"))) as egg:
        models = {f"firmy_crawler/models/{path.name}" for path in (ROOT / "models").iterdir() if path.is_file()}
        assert models <= set(egg.namelist())


def test_the_manuals_plain_request_runs_a_whole_crawl_on_one_node(node):
    manual = (ROOT / "docs" / "reference" / "scrapy.md").read_text(encoding="utf-8")
    _, address, *options = shlex.split(re.search(r"^curl .*?(?=```)", manual, re.M | re.S)[0].replace("\\\n", ""))
    form = [tuple(field.split("=", 1)) for field in [*options[1::2], "jobs=2"]]  # workers start from the egg too
    node.web.add("alfa.cz", firm(0))
    node.web.add("beta.cz", firm(1))
    direct = build_opener(ProxyHandler({}))
    with direct.open(node.url + address.rpartition("/")[2], urlencode(form).encode(), timeout=120) as answer:
        assert json.load(answer)["status"] == "ok"
    wait_until((node.folder / "companies.xlsx").exists)
    wait_for_status(node.folder, "Run 1: finished")
    header, *rows = load_workbook(node.folder / "companies.xlsx").worksheets[0].values
    assert [row[header.index("company_in")] for row in rows] == [ico(0), ico(1)]
