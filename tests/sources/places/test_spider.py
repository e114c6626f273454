import signal
from contextlib import closing
from pathlib import Path

import pytest

from firmy_crawler.sources.downloads import file_version
from firmy_crawler.store.database import Store
from firmy_crawler.store.runs import run_key, start_run
from tests.sources.places.overture import place, publish, saved
from tests.support.crawls import finish_crawl, read_output, run_crawl, run_firmy, start_crawl, wait_until
from tests.support.files import serving_files
from tests.support.firms import add_firms, page

pytestmark = pytest.mark.slow


def downloading(overture, web, folder):
    """Returns the options of a crawl that downloads from the stand-in."""
    variables = {"FIRMY_OVERTURE_URL": overture.url, "no_proxy": overture.url.removeprefix("http://")}
    variables["FIRMY_PLACES"] = str(folder / "cache.parquet")
    return {"web": web, "variables": variables, "what": "autoservisy", "where": "brno"}


def test_ctrl_c_ends_a_stalled_download(web, tmp_path):
    with serving_files() as overture:
        publish(overture, [place("Alfa")])
        overture.fault = lambda first, last: "stall"
        process = start_crawl(tmp_path, "places", **downloading(overture, web, tmp_path))
        wait_until(lambda: overture.ranges)
        process.send_signal(signal.SIGINT)
        assert finish_crawl(tmp_path, process).code == 130
        assert len(overture.ranges) == 1  # it did not wait for the stall to time out


def test_the_first_crawl_downloads_and_places_become_records(web, tmp_path):
    [host] = add_firms(web, 1)
    lone = place("Autodílna Na Rohu", street="Rohová 3", phones=["604 270 318"])
    lapsed = place("Autoservis Píst", phones=["604 270 319"], websites=["http://pist.example/"])
    web.add("pist.example", {"/": page("<h1>Online kasino</h1><p>Pište na podpora@ruleta-bonus.cz</p>", "Kasino")})
    rows = [
        place("Hoblík", websites=[f"http://{host}/"]),
        place("Hoblík Židenice", town="Brno-Židenice", postcode="615 00", websites=[f"http://{host}/kontakt"]),
        place("Místní", websites=["http://127.0.0.1:1/"]),
        place("Jinde", town="Brněnec", postcode="569 04", websites=["http://jinde.example/"]),
        lone,
        lapsed,
    ]
    with serving_files() as overture:
        publish(overture, rows)
        crawl = run_crawl(tmp_path, "places", **downloading(overture, web, tmp_path))

    assert crawl.code == 0, crawl.log
    assert len(crawl.records) == 5 and crawl.by_id["127.0.0.1:1"]["status"] == "refused"
    assert (crawl.by_id[host]["company_name"], len(crawl.by_id[host]["listings"])) == ("Hoblík 0 s.r.o.", 2)
    record = crawl.by_id[f"overturemaps.org/{lone['id']}"]
    assert (record["status"], record["trade_name"]) == ("no_website", "Autodílna Na Rohu")
    assert (record["phones"], record["company_address"]) == (["+420604270318"], "Rohová 3, 602 00 Brno")
    garage, casino = crawl.by_id[f"overturemaps.org/{lapsed['id']}"], crawl.by_id["pist.example"]
    assert (garage["trade_name"], garage["phones"], garage["emails"]) == ("Autoservis Píst", ["+420604270319"], [])
    assert (casino["phones"], casino["listings"]) == ([], []) and casino["trade_name"] != "Autoservis Píst"
    assert (garage["status"], casino["status"]) == ("no_website", "no_website")
    for said in ("Downloading", "5 places in Brno, 4 with a website", "0 days old", "Overture Maps Foundation"):
        assert said in crawl.log

    corrected = run_firmy(tmp_path, "correct", garage["id"], "phones=604 270 320")
    assert corrected.returncode == 0, corrected.stderr
    assert run_firmy(tmp_path, "export", "-O", "again.jsonl").returncode == 0
    phones = {record["id"]: record["phones"] for record in read_output(tmp_path / "again.jsonl")}
    assert (phones[garage["id"]], phones["pist.example"]) == (["+420604270320"], [])

    assert run_firmy(tmp_path, "correct", "--confirm", "pist.example", "listing_urls").returncode == 0
    assert run_firmy(tmp_path, "export", "-O", "again.jsonl").returncode == 0
    joined = {record["id"]: record for record in read_output(tmp_path / "again.jsonl")}
    assert garage["id"] not in joined and joined["pist.example"]["listings"] == garage["listings"]
    assert joined["pist.example"]["status"] == "ok"


def test_an_unknown_trade_is_refused_before_anything_is_written(web, tmp_path):
    crawl = run_crawl(tmp_path, "places", web=web, what="autoservs", where="Brno", source=saved(tmp_path, []))
    assert crawl.code == 1 and "autoservis" in crawl.log and "Traceback" not in crawl.log
    assert sorted(path.name for path in tmp_path.iterdir()) == ["crawl.log", "own.parquet"]


def test_a_run_that_stopped_before_its_discovery_goes_on_by_its_number(web, tmp_path):
    arguments = {"where": "Brno", "source": str(saved(tmp_path, [place("Dlátko")]))}
    key = run_key("places", arguments, file_version(Path(arguments["source"])))
    with closing(Store(str(tmp_path / "firmy.sqlite"), create=True)) as store:
        start_run(store, key, "places", arguments, False)
    crawl = run_crawl(tmp_path, "places", web=web, run=1, **arguments)
    assert [record["listings"][0]["name"] for record in crawl.records] == ["Dlátko"], crawl.log
