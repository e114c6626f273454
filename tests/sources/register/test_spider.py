import csv

import pytest

from tests.enrichment.ares import AresServer, board, director
from tests.enrichment.ares import subject as ares_subject
from tests.sources.register.res import content, saved, seat, subject
from tests.support import crawls
from tests.support.crawls import run_crawl
from tests.support.files import serving_files
from tests.support.firms import firm, ico

SUBJECTS = [
    subject("Hoblík 0 s.r.o.", "25530", "230"),
    subject('Výheň s.r.o. "v likvidaci"', "25400", **seat("CZ0721", "76701", "Kroměříž")),
    subject("Zákazník s.r.o."),
    subject("Nýtek s.r.o.", staff="000"),
]


pytestmark = pytest.mark.slow


@pytest.fixture
def variables(web, tmp_path, monkeypatch):
    """The environment of the test's crawls."""
    variables = crawls.environment(web) | {"FIRMY_REGISTER": str(tmp_path / "cache" / "register.sqlite")}
    monkeypatch.setattr(crawls, "environment", lambda web: variables)
    return variables


def test_metalworkers_of_a_region_that_are_not_yet_customers(web, tmp_path, variables):
    web.add("hoblik0.cz", firm(0))
    (tmp_path / "customers.csv").write_text(f"Firma;IČO\nZákazník;{ico(2)}\n", encoding="utf-8")
    asked = {"what": "metalworking", "where": "Zlínský kraj", "staff": "10-49", "exclude": "customers.csv"}
    with serving_files() as office, AresServer() as ares:
        ares.subjects = [ares_subject(ico(0), "Hoblík 0 s.r.o.")]
        ares.subjects += [{"ico": ico(1), "obchodniJmeno": SUBJECTS[1]["FIRMA"]}]
        ares.records["vr"][ico(0)] = board(director("JAN", "VZOROVÝ"))
        office.files["/res_data.csv"] = content(SUBJECTS)
        variables |= {"FIRMY_REGISTER_URL": f"{office.url}/res_data.csv", "FIRMY_ARES_URL": ares.url}
        variables["no_proxy"] = f"127.0.0.1:{office.server_port},127.0.0.1:{ares.server_port}"
        crawl = run_crawl(tmp_path, "register", web=web, directors="yes", **asked)

    assert crawl.code == 0, crawl.log
    found, siteless = crawl.records
    assert (found["id"], found["phones"], found["found_by"]) == ("hoblik0.cz", ["+420603418100"], f"IČO {ico(0)}")
    assert (found["register"]["staff"], found["register"]["main_nace"]) == ("25-49", "25530")
    assert found["register"]["directors"] == [{"name": "Jan Vzorový", "role": "jednatel"}]
    assert (siteless["status"], siteless["company_name"]) == ("no_website", 'Výheň s.r.o. "v likvidaci"')
    assert (siteless["company_in"], siteless["company_address"]) == (ico(1), "Plechová 12, 767 01 Kroměříž")
    assert (siteless["region"], siteless["register"]["flags"]) == ("Zlínský kraj", ["in_liquidation"])
    assert "register" not in siteless["listings"][0]
    for said in ("3 firms match", "1 only because their size is unstated", "as of 2026-12-15", "Statistical Office"):
        assert said in crawl.log


def test_without_ares_a_table_has_the_registers_columns(web, tmp_path, variables):
    crawl = run_crawl(
        tmp_path, "register", web=web, output="firms.csv", nace="254", find="no", source=saved(tmp_path, SUBJECTS)
    )
    assert crawl.code == 0 and web.requests == [], crawl.log
    [row] = csv.DictReader((tmp_path / "firms.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["company_in"], row["register_staff"], row["register_main_nace"]) == (ico(1), "10-19", "25400")
    assert row["register_main_trade"].startswith("Kování")
    assert (row["register_state"], row["district"]) == ("in_liquidation", "Kroměříž")


def test_a_large_selection_wants_a_yes(web, tmp_path, variables):
    source = saved(tmp_path, [subject("Podnik s.r.o.")] * 20_001)
    crawl = run_crawl(tmp_path, "register", web=web, nace="25", source=source)
    assert crawl.code == 1 and web.requests == [] and "Traceback" not in crawl.log
    assert all(said in crawl.log for said in ("20,001 firms", "2 hours", "-a confirm=yes"))

    process = crawls.start_crawl(tmp_path, "register", web=web, nace="25", source=source, confirm="yes")
    try:
        crawls.wait_until(lambda: web.requests or process.poll() is not None)
        assert web.requests
    finally:
        process.kill()
        process.wait()
