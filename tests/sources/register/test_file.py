import signal
import subprocess
from functools import partial

import pytest

from firmy_crawler.errors import FirmyError
from firmy_crawler.sources import downloads
from firmy_crawler.sources.register.criteria import Criteria
from firmy_crawler.sources.register.download import RegisterFile
from firmy_crawler.sources.register.search import Search
from tests.sources.register.res import content, saved, subject
from tests.support.crawls import FIRMY, environment, wait_until
from tests.support.files import serving_files

NAMES = [f'Podnik "{number}", s.r.o.' for number in range(300)]
WHOLE = content(map(subject, NAMES))


@pytest.fixture
def server(tmp_path, monkeypatch):
    with serving_files() as server:
        server.files["/res_data.csv"] = WHOLE
        monkeypatch.setenv("FIRMY_REGISTER_URL", f"{server.url}/res_data.csv")
        monkeypatch.setenv("FIRMY_REGISTER", str(tmp_path / "cache" / "register.sqlite"))
        for name, value in {"RANGE_BYTES": 10_000, "RETRY_SECONDS": (0, 0), "STALL_SECONDS": 0.3}.items():
            monkeypatch.setattr(downloads, name, value)
        yield server


def names(source=None, renew=False):
    file = RegisterFile.of(source)
    list(file.prepare(renew=renew))
    return [lead.listing.name for lead in Search(file.path, Criteria.parse()).leads()]


def leftovers(folder):
    return [path.name for path in (folder / "cache").iterdir() if path.suffix not in (".sqlite", ".lock")]


@pytest.mark.parametrize("fault", [None, 503, "cut", pytest.param("stall", marks=pytest.mark.slow), "whole"])
def test_the_download_outlasts_a_fault_and_is_made_once(server, tmp_path, fault):
    server.fault = lambda first, last: fault if len(server.ranges) == 2 else None
    assert names() == NAMES and not leftovers(tmp_path)
    server.ranges.clear()
    assert names(renew=True) == NAMES and not server.ranges


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_download_is_resumed(server, tmp_path, ending):
    server.fault = lambda first, last: "stall"
    own = {"FIRMY_REGISTER": str(RegisterFile.of().path), "FIRMY_REGISTER_URL": f"{server.url}/res_data.csv"}
    # A shell starts a background job with SIGINT ignored, which the command would inherit.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*FIRMY, "register", "update"], env=environment() | own, preexec_fn=heed_ctrl_c) as process:
        wait_until(lambda: [path for path in tmp_path.glob("cache/*.csv") if path.stat().st_size == len(WHOLE) // 2])
        process.send_signal(ending)
    assert process.returncode and not RegisterFile.of().is_ready()

    server.fault, server.ranges = lambda first, last: None, []
    assert names() == NAMES and server.ranges[0][0] == len(WHOLE) // 2


@pytest.mark.parametrize("while_running", [True, False])
def test_two_versions_of_the_file_are_never_mixed(server, tmp_path, while_running):
    steps = RegisterFile.of().prepare()
    next(step for step in steps if step.startswith("Downloading"))
    server.files["/res_data.csv"], server.modified = (
        WHOLE.replace(b"Podnik", b"Zavody"),
        "Thu, 31 Dec 2026 08:00:00 GMT",
    )
    list(steps) if while_running else steps.close()
    assert names() == [name.replace("Podnik", "Zavody") for name in NAMES] and not leftovers(tmp_path)


def test_a_failed_update_keeps_the_earlier_register(server):
    names()
    server.files["/res_data.csv"], server.fault = WHOLE[:-50], lambda first, last: 500
    with pytest.raises(FirmyError, match=r"500.*earlier file stays"):
        names(renew=True)
    server.fault = lambda first, last: None
    with pytest.raises(FirmyError, match="cut or changed"):
        names(renew=True)
    assert names() == NAMES


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        (WHOLE[:-50], r"cut or changed: line 301 has \d+ of 25 cells"),
        (WHOLE[: WHOLE.rindex(b"Podnik")], "cut or changed"),
        (WHOLE.replace(b"2010-05-06", b"06.05.2010"), "not as a spreadsheet saves it"),
        (WHOLE.replace(b",210,", b",0,"), "not as a spreadsheet saves it"),
        (WHOLE.decode().encode("cp1250"), "not CSV in UTF-8"),
        (WHOLE.replace(b"NACE2025", b"NACE2030"), "lacks the columns NACE2025"),
        (b"ICO,ZDRUD,KODCIS,HODN\r\n", "not the register's res_data.csv"),
        (content([]), "no living subject"),
    ],
    ids=range(8),
)
def test_a_cut_or_changed_file_is_never_used(server, tmp_path, damaged, message):
    path = saved(tmp_path, [subject("Alfa")])
    assert names(path) == ["Alfa"]
    path.write_bytes(damaged)
    with pytest.raises(FirmyError, match=message):
        names(path)
    assert not leftovers(tmp_path)


def test_a_byte_order_mark_and_empty_lines_change_nothing(server, tmp_path):
    (path := tmp_path / "own.csv").write_bytes(
        b"\xef\xbb\xbf" + WHOLE.replace(b"\r\n", b"\n\n").replace(b"ICO", b"ico")
    )
    assert names(path) == NAMES


def test_a_date_of_validity_without_dashes(server, tmp_path):
    (path := tmp_path / "own.csv").write_bytes(WHOLE.replace(b"2026-12-15", b"20261215"))
    assert names(path) == NAMES
    assert Search(RegisterFile.of(path).path, Criteria.parse()).snapshot == "2026-12-15"
