"""Two real scrapyd nodes with the deployed egg, and one real PostgreSQL store."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import threading
import zipfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from openpyxl import load_workbook

from tests.support.crawls import (
    FIRMY,
    OUTPUT,
    ROOT,
    crawl_options,
    environment,
    read_output,
    run_crawl,
    run_firmy,
    wait_until,
)
from tests.support.firms import add_firms, firm, ico, timeless
from tests.support.postgres import PASSWORD, free_port

pytestmark = pytest.mark.slow

pytest.importorskip("scrapyd", reason="the scrapyd extra is not installed")

SITES = 40
DEPLOY = [sys.executable, "-c", "from scrapyd_client.deploy import main; main()"]
EGG = "firmy.egg"
SOURCES = ["firmy_crawler", "spiders", "pipelines", "models"]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy, because scrapyd-deploy leaves files behind, with the egg that every node gets."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in SOURCES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ["pyproject.toml", "setup.py", "README.md", "LICENSE", "scrapy.cfg"]:
        shutil.copy(ROOT / name, folder)
    subprocess.run([*DEPLOY, "--build-egg", EGG], cwd=folder, env=environment(), capture_output=True, check=True)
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
def node(folder, python, checkout, web):
    folder.mkdir()
    port = free_port()
    settings = (ROOT / "scrapyd.conf").read_text().replace("6800", str(port))
    (folder / "scrapyd.conf").write_text(f"{settings}max_proc = 1\n")
    variables = environment(web) | {"PGPASSWORD": PASSWORD, "PYTHONPATH": ""}
    with (folder / "scrapyd.log").open("w") as log:
        process = subprocess.Popen(
            [python, "-m", "scrapyd"], cwd=folder, env=variables, stdout=log, stderr=log, start_new_session=True
        )
    try:
        wait_until(lambda: is_listening(port))
        url = f"http://127.0.0.1:{port}/"
        (checkout / "scrapy.cfg").write_text((ROOT / "scrapy.cfg").read_text().replace("6800", str(port)))
        deployed = subprocess.run(
            [*DEPLOY, "--egg", EGG], cwd=checkout, env=environment(), capture_output=True, text=True
        )
        assert '"status": "ok"' in deployed.stdout, deployed.stdout + deployed.stderr
        yield url, process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_two_nodes_finish_a_run_with_one_killed_midway(tmp_path, web, postgres_url, checkout, bare_python):
    urls = ",".join(add_firms(web, SITES))
    alone = timeless(run_crawl(tmp_path, "sites", web=web, urls=urls, ask="hiring").records)
    (tmp_path / OUTPUT).unlink()
    web.requests.clear()
    go_on = threading.Event()
    web.before_reply = lambda _: len(web.requests) < 20 or go_on.wait(120)

    def status():
        return run_firmy(tmp_path, "status", "--store", postgres_url).stdout

    with ExitStack() as stack:
        nodes = [stack.enter_context(node(tmp_path / name, bare_python, checkout, web)) for name in ("lost", "kept")]
        options = crawl_options(
            urls=urls, ask="hiring", store=postgres_url, settings={"FIRMY_SITES_IN_PROGRESS": 2, "DOWNLOAD_TIMEOUT": 80}
        )
        command = [*FIRMY, "schedule", "sites", *options, *(f"--node={url}" for url, _ in nodes)]
        scheduler = subprocess.Popen(command, cwd=tmp_path, env=environment(web), stderr=subprocess.PIPE, text=True)
        stack.callback(scheduler.kill)
        wait_until(lambda: len(web.requests) >= 20 and status().count("running on") == 2)
        os.killpg(nodes[0][1].pid, signal.SIGKILL)
        go_on.set()
        log = scheduler.communicate(timeout=180)[1]
        assert scheduler.returncode == 0, log
        assert timeless(read_output(tmp_path / OUTPUT)) == alone
        assert len(web.requests) <= 3 * (SITES + 2)
        assert "Run 1: finished" in status()

        scheduled = run_firmy(
            tmp_path,
            "schedule",
            "sites",
            *crawl_options(urls=urls, store=postgres_url, output=None),
            "--node",
            nodes[1][0],
            "--no-wait",
        )
        assert scheduled.returncode == 0, scheduled.stderr
        wait_until(lambda: "Run 2: finished" in status())

    logs = [log, scheduled.stderr, status(), *(path.read_text() for path in tmp_path.glob("**/*.log"))]
    assert not any(PASSWORD in text for text in logs)
    with zipfile.ZipFile(next(tmp_path.glob("kept/eggs/*/*.egg"))) as egg:
        models = {f"firmy_crawler/models/{path.name}" for path in (ROOT / "models").iterdir() if path.is_file()}
        assert models <= set(egg.namelist())


def test_the_manuals_plain_request_runs_a_whole_crawl_on_one_node(tmp_path, web, checkout, bare_python):
    manual = (ROOT / "docs" / "reference" / "scrapy.md").read_text(encoding="utf-8")
    _, address, *options = shlex.split(re.search(r"^curl .*?(?=```)", manual, re.M | re.S)[0].replace("\\\n", ""))
    form = [tuple(field.split("=", 1)) for field in [*options[1::2], "jobs=2"]]  # workers start from the egg too
    web.add("alfa.cz", firm(0))
    web.add("beta.cz", firm(1))
    with node(tmp_path / "node", bare_python, checkout, web) as (url, _):
        direct = build_opener(ProxyHandler({}))
        with direct.open(url + address.rpartition("/")[2], urlencode(form).encode(), timeout=120) as answer:
            assert json.load(answer)["status"] == "ok"
        wait_until(lambda: "Run 1: finished" in run_firmy(tmp_path / "node", "status").stdout)
    header, *rows = load_workbook(tmp_path / "node" / "companies.xlsx").worksheets[0].values
    assert [row[header.index("company_in")] for row in rows] == [ico(0), ico(1)]
