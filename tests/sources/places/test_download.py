import sys

import pyarrow as pa
import pytest
from overturemaps import core
from typer.testing import CliRunner

from firmy_crawler.cli.crawling.places import places
from firmy_crawler.errors import FirmyError
from firmy_crawler.sources.places.files import reading
from firmy_crawler.sources.places.files.download import download
from firmy_crawler.sources.places.search import count_places
from tests.sources.places.overture import SCHEMA, place, table

ROWS = [place("Alfa", websites=["alfa.test"]), place("Beta"), place("Werkstatt", country="AT")]


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """A file that was downloaded from a stand-in for the client's reader."""
    monkeypatch.setenv("FIRMY_PLACES", str(tmp_path / "cache" / "places.parquet"))
    monkeypatch.setattr(core, "record_batch_reader", lambda *_, **__: table(ROWS).to_reader(2))
    result = CliRunner().invoke(places, ["update"])
    assert "2 places are in" in result.stdout and "Overture Maps Foundation" in result.stdout
    return reading.cached_file()


def test_the_download_is_searched(cached):
    assert count_places("autoservis", "Brno") == (2, 1)
    assert list(download(cached, renew=False)) == []


def _prints_and_gives_none():
    print("Error reading dataset: no route")


def _raises():
    raise Exception("Could not fetch STAC catalog: no route")


def _breaks_off():
    def batches():
        yield from table(ROWS).to_batches()
        raise OSError("no route")

    return pa.RecordBatchReader.from_batches(SCHEMA, batches())


@pytest.mark.parametrize("client", [_prints_and_gives_none, _raises, _breaks_off, lambda: table([]).to_reader()])
def test_a_failed_update_keeps_the_old_file(cached, monkeypatch, capsys, client):
    before = cached.read_bytes()
    monkeypatch.setattr(core, "record_batch_reader", lambda *_, **__: client())
    with pytest.raises(FirmyError, match=r"^.*(no route|no Czech places).*earlier file stays.*source=FILE.$"):
        list(download(cached, renew=True))
    assert cached.read_bytes() == before and not list(cached.parent.glob("*.part"))
    assert capsys.readouterr().out == ""


def test_an_interrupted_update_keeps_the_old_file(cached):
    before, counts = cached.stat().st_mtime_ns, download(cached, renew=True)
    assert [next(counts), next(counts)] == [0, 2]
    counts.close()
    assert cached.stat().st_mtime_ns == before and not list(cached.parent.glob("*.part"))


def test_without_the_extra_one_line_says_what_to_do(cached, monkeypatch):
    for module in ("pyarrow", "overturemaps"):
        monkeypatch.setitem(sys.modules, module, None)
    for use in (lambda: count_places("zubař", "Brno"), lambda: list(download(cached, renew=True))):
        with pytest.raises(FirmyError, match=r'pip install "\.\[places\]"$'):
            use()


def test_the_trades_are_listed():
    everything, some = (CliRunner().invoke(places, ["trades", *word]).stdout for word in ([], ["zubaři"]))
    assert some.startswith("zubař, ") and "autoservis" in everything and "autoservis" not in some
