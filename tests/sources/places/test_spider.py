from tests.sources.places.overture import place, saved
from tests.support import crawls
from tests.support.crawls import run_crawl
from tests.support.firms import add_firms

# Stands in for Overture's client in the crawl's process.
CLIENT = """
import pyarrow.parquet as pq

def record_batch_reader(kind, bbox, **timeouts):
    return pq.read_table("own.parquet").to_reader()
"""


def test_the_first_crawl_downloads_and_places_become_records(web, tmp_path, monkeypatch):
    [host] = add_firms(web, 1)
    lone = place("Autodílna Na Rohu", street="Rohová 3", phones=["604 270 318"])
    rows = [
        place("Hoblík", websites=[f"http://{host}/"]),
        place("Hoblík Židenice", town="Brno-Židenice", postcode="615 00", websites=[f"http://{host}/kontakt"]),
        place("Místní", websites=["http://127.0.0.1:1/"]),
        place("Jinde", town="Brněnec", postcode="569 04", websites=["http://jinde.example/"]),
        lone,
    ]
    saved(tmp_path, rows)
    (tmp_path / "overturemaps").mkdir()
    (tmp_path / "overturemaps" / "__init__.py").touch()
    (tmp_path / "overturemaps" / "core.py").write_text(CLIENT)
    usual = crawls.environment(web)
    own = {"PYTHONPATH": f"{tmp_path}:{usual['PYTHONPATH']}", "FIRMY_PLACES": str(tmp_path / "cache.parquet")}
    monkeypatch.setattr(crawls, "environment", lambda web: usual | own)

    crawl = run_crawl(tmp_path, "places", web=web, what="autoservisy", where="brno")

    assert crawl.code == 0, crawl.log
    assert len(crawl.records) == 3 and crawl.by_id["127.0.0.1:1"]["status"] == "refused"
    assert (crawl.by_id[host]["company_name"], len(crawl.by_id[host]["listings"])) == ("Hoblík 0 s.r.o.", 2)
    record = crawl.by_id[f"overturemaps.org/{lone['id']}"]
    assert (record["status"], record["trade_name"]) == ("no_website", "Autodílna Na Rohu")
    assert (record["phones"], record["company_address"]) == (["+420604270318"], "Rohová 3, 602 00 Brno")
    for said in ("Downloading", "4 places in Brno, 3 with a website", "0 days old", "Overture Maps Foundation"):
        assert said in crawl.log


def test_an_unknown_trade_is_refused_before_anything_is_written(web, tmp_path):
    crawl = run_crawl(tmp_path, "places", web=web, what="autoservs", where="Brno", source=saved(tmp_path, []))
    assert crawl.code == 1 and "autoservis" in crawl.log and "Traceback" not in crawl.log
    assert sorted(path.name for path in tmp_path.iterdir()) == ["crawl.log", "own.parquet"]
