import sys
import urllib.request

import pytest
from typer.testing import CliRunner

from firmy_crawler.cli.crawling import places
from firmy_crawler.errors import FirmyError
from firmy_crawler.sources import downloads
from firmy_crawler.sources.places import reading
from firmy_crawler.sources.places.download import download
from firmy_crawler.sources.places.search import count_places
from tests.sources.places.overture import place, publish, table
from tests.support.files import serving_files

FAR = {"point": (40.4, -3.7), "country": None}
ROWS = [
    *(place("Taller", **FAR), place("Garaje", **FAR)),
    *(place("Alfa", websites=["alfa.test"]), place("Werkstatt", country="AT")),
    *(place("Beta"), place("Motor", **FAR)),
]
METADATA_REQUESTS = 2


@pytest.fixture
def server(tmp_path, monkeypatch):
    with serving_files() as server:
        monkeypatch.setenv("FIRMY_PLACES", str(tmp_path / "cache" / "places.parquet"))
        monkeypatch.setenv("FIRMY_OVERTURE_URL", server.url)
        monkeypatch.setattr(downloads, "RETRY_SECONDS", (0, 0))
        publish(server, ROWS)
        yield server


@pytest.fixture
def cached(server):
    result = CliRunner().invoke(places, ["update"])
    assert "2 places are in" in result.stdout, result.exception
    for link in ("cdla.dev/permissive-2-0", "apache.org/licenses/LICENSE-2.0", "foursquare.com/places-notice-txt"):
        assert link in result.stdout
    return reading.cached_file()


def test_only_the_czech_row_groups_are_downloaded(server, cached):
    assert count_places("autoservis", "Brno") == (2, 1)
    assert list(download(cached, renew=False)) == []
    assert len(server.ranges) == METADATA_REQUESTS + 2


@pytest.mark.parametrize("fault", [500, "cut", "whole"])
def test_a_failed_range_is_asked_for_again(server, fault):
    server.fault = lambda first, last: fault if len(server.ranges) % 2 else None
    list(download(reading.cached_file(), renew=False))
    assert count_places("autoservis", "Brno") == (2, 1)


def test_a_failed_update_keeps_the_old_file_and_the_finished_parts(server, cached):
    before, server.ranges = cached.read_bytes(), []
    publish(server, [*ROWS, place("Gama")], "2027-01-20.0")
    server.fault = lambda first, last: 503 if len(server.ranges) > METADATA_REQUESTS + 2 else None
    with pytest.raises(FirmyError, match=r"503.*earlier file stays.*source=FILE"):
        list(download(cached, renew=True))
    assert cached.read_bytes() == before

    server.fault, server.ranges = lambda first, last: None, []
    list(download(cached, renew=True))
    assert len(server.ranges) == METADATA_REQUESTS + 1
    assert count_places("autoservis", "Brno") == (3, 1) and not list(cached.parent.glob("*.parts"))


@pytest.mark.parametrize("column", ["websites", "taxonomy", "addresses", "phones", "operating_status"])
def test_a_renamed_column_fails_the_download(server, column):
    publish(server, table(ROWS).rename_columns({column: "renamed"}))
    with pytest.raises(FirmyError, match=f"renamed or removed `{column}"):
        list(download(reading.cached_file(), renew=False))
    assert not reading.cached_file().exists()


def test_a_release_without_czech_places_fails(server):
    publish(server, ROWS[:2])
    with pytest.raises(FirmyError, match="no Czech places"):
        list(download(reading.cached_file(), renew=False))


def test_the_download_goes_through_the_users_proxy(server, monkeypatch):
    monkeypatch.setattr(urllib.request, "_opener", None)  # which holds the proxies of the first request
    monkeypatch.setenv("FIRMY_OVERTURE_URL", "https://127.0.0.1:1")
    monkeypatch.setenv("https_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(FirmyError, match=r"no tunnel to 127\.0\.0\.1:1"):
        list(download(reading.cached_file(), renew=False))


def test_without_the_extra_one_line_says_what_to_do(cached, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(FirmyError, match=r'pip install "\.\[places\]"$'):
        count_places("zubař", "Brno")
    assert "[places]" in str(CliRunner().invoke(places, ["update"]).exception)


def test_the_trades_are_listed():
    everything, some = (CliRunner().invoke(places, ["trades", *word]).stdout for word in ([], ["zubaři"]))
    assert some.startswith("zubař, ") and "autoservis" in everything and "autoservis" not in some
