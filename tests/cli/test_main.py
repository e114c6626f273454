import json
import subprocess

import pytest

from firmy_crawler.version import VERSION
from tests.support.crawls import FIRMY, environment, run_firmy

pytestmark = pytest.mark.slow


def test_version(tmp_path):
    done = run_firmy(tmp_path, "--version")
    assert (done.returncode, done.stdout) == (0, f"firmy-crawler {VERSION}\n")


def test_czech_text_reaches_a_western_code_page(tmp_path):
    page = {"url": "https://alfa.example/", "content": "<footer>Řeznictví Čech s.r.o., IČO: 00123455</footer>"}
    (tmp_path / "pages.jsonl").write_text(json.dumps(page))
    western = environment() | {"PYTHONIOENCODING": "cp1252"}
    command = [*FIRMY, "explain", "pages.jsonl"]
    done = subprocess.run(command, cwd=tmp_path, env=western, capture_output=True, encoding="cp1252")
    assert done.returncode == 0, done.stderr
    assert "Reznictví Cech s.r.o." in done.stdout


def test_an_error_sends_no_codes_to_the_terminal(tmp_path):
    done = run_firmy(tmp_path, "extract", "\x1b]0;title\x07.jsonl")
    assert done.returncode == 1
    assert done.stderr.strip().isprintable()
