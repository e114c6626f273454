"""What the app and its workers do differently on Windows, as far as another system can show it."""

import ctypes
import socket
import subprocess
from contextlib import closing
from multiprocessing import Pipe
from threading import Event
from types import SimpleNamespace

import pytest

from firmy_crawler.runs import launch
from firmy_crawler.store.database import Store
from firmy_crawler.web.server import ExclusiveServer
from firmy_crawler.web.uploads import safe_name
from firmy_crawler.web.workspace import Job


def test_a_crawl_gets_a_console_of_its_own(monkeypatch, tmp_path):
    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x08000000, raising=False)
    monkeypatch.setattr(subprocess, "Popen", lambda command, **options: options)
    with closing(Store(str(tmp_path / "firmy.sqlite"), create=True)) as store:
        assert Job(store, "sites", {}, tmp_path, None).process["creationflags"] == 0x08000000


def test_a_worker_ignores_ctrl_c_and_stops_when_its_pipe_closes(monkeypatch):
    calls, stopped = [], Event()
    kernel = SimpleNamespace(SetConsoleCtrlHandler=lambda *arguments: calls.append(arguments))
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    monkeypatch.setattr(launch, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(launch.signal, "raise_signal", lambda number: stopped.set())
    childs_end, parents_end = Pipe(duplex=False)
    launch.leave_stopping_to_parent(childs_end)
    assert calls == [(None, True)] and not stopped.is_set()
    parents_end.close()
    assert stopped.wait(30)


def test_the_port_is_bound_exclusively_where_the_system_can(monkeypatch):
    monkeypatch.setattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_KEEPALIVE, raising=False)  # one that Linux has
    with closing(ExclusiveServer(lambda *request: [], host="127.0.0.1", port=0, threads=0)) as server:
        assert server.socket.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
        assert not server.socket.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("Zákazníci 2026, září.xlsx", "Zákazníci 2026, září.xlsx"),
        ("Za\N{COMBINING ACUTE ACCENT}loha.csv", "Záloha.csv"),
        ("C:\\Users\\eva\\firmy.csv", "firmy.csv"),
        ("kdo?: my.csv. ", "kdo__ my.csv"),
        ("nul.csv", "_nul.csv"),
        (".firmy.csv", "firmy.csv"),
    ],
)
def test_a_dropped_file_keeps_as_much_of_its_name_as_windows_allows(given, kept):
    assert safe_name(given) == kept
