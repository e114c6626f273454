"""A child process ends with its parent, and waits for that without touching standard input."""

import subprocess
import sys

import pytest

from tests.support.crawls import environment

pytestmark = pytest.mark.slow

FAMILY = """
import multiprocessing, os, sys, time
from firmy_crawler.runs.launch import exit_with_parent

def child():
    sys.stdin = None  # a thread that read it would deadlock the next import on Windows
    os.close(0)
    exit_with_parent()
    import numpy
    print("ready", flush=True)
    time.sleep(300)

if __name__ == "__main__":
    multiprocessing.get_context("spawn").Process(target=child).start()
"""


def test_a_child_ends_with_its_killed_parent(tmp_path):
    (tmp_path / "family.py").write_text(FAMILY)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "family.py"], cwd=tmp_path, env=environment(), **pipes) as parent:
        assert parent.stdout.readline() == b"ready\n"
        parent.kill()
        assert parent.communicate(timeout=60) == (b"", b"")  # the pipes close only when the child has gone too
