"""A row with no website is looked for, and gets only a site that proves to be its company's."""

import csv
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.enrichment.ares import AresServer, subject
from tests.support.crawls import finish_crawl, run_crawl, run_firmy, start_crawl, wait_until
from tests.support.firms import add_firms, details, ico, menu, page
from tests.support.web import Reply, Web, redirect

pytestmark = pytest.mark.slow

HEADER = "Název;IČO;Město;Telefon;Web"


def site(name, number=None, town="602 00 Brno", more=""):
    identifier = f"<br>IČO: {ico(number)}" if number is not None else ""
    return {"/": page(f"<h1>Kontakt</h1><p>{name}<br>Pilinová 4, {town}{identifier}<br>Tel.: 603 418 100</p>{more}")}


def write_list(folder, *rows):
    (folder / "list.csv").write_text("\n".join([HEADER, *rows]), encoding="utf-8")


def find(folder, web, **options):
    crawl = run_crawl(folder, "sites", web=web, urls="list.csv", output="out.csv", **options)
    assert crawl.code == 0, crawl.log
    return table(folder)


def table(folder):
    return list(csv.DictReader((folder / "out.csv").read_text("utf-8-sig").splitlines()))


def found(rows):
    return [(row["id"], row["found_by"]) if row["status"] == "ok" else None for row in rows]


def dump(folder):
    with closing(sqlite3.connect(folder / "firmy.sqlite")) as store:
        return "\n".join(store.iterdump())


CASES = {
    "by its IČO": (f"Žlutý hoblík s.r.o.;{ico(1)};Brno;;", ("zluty-hoblik.cz", f"IČO {ico(1)}")),
    "a namesake with another IČO": (f"Žlutý hoblík s.r.o.;{ico(2)};Brno;;", None),
    "after another company's site": (f"Dlátko, spol. s r.o.;{ico(3)};Zlín;;", ("dlatko.com", f"IČO {ico(3)}")),
    "through a redirect": (f"Rašple a.s.;{ico(5)};;;", ("pilniky.example", f"IČO {ico(5)}")),
    "by name and town": ("Svěrák, spol. s r. o.;;Brno - Židenice;;", ("sverak.cz", "name and town")),
    "by name and phone": ("Svěrák s.r.o.;;;+420 603 418 100;", ("sverak.cz", "name and phone")),
    "in another town": ("Svěrák s.r.o.;;Plzeň;;", None),
    "with another legal form": ("Svěrák a.s.;;Brno;;", None),
    "one of two namesakes, and no IČO on the site": (f"Nebozez s.r.o.;{ico(6)};Brno;;", None),
    "the other of them": (f"Nebozez s.r.o.;{ico(7)};Brno;;", None),
    "by its IČO alone, among this run's sites": (f";{ico(8)};;;", ("dilna.example", f"IČO {ico(8)}")),
    "the listed site itself": ("Poříz s.r.o.;;;;dilna.example", ("dilna.example", "")),
    "a name alone": ("Kladívko s.r.o.;;;;", None),
    "forbidden by robots.txt": (f"Úhelník s.r.o.;{ico(9)};Brno;;", None),
}


def add_cases(web):
    web.add("zluty-hoblik.cz", site("Žlutý hoblík s.r.o.", 1))
    web.add("dlatko.cz", site("Cizí nářadí s.r.o.", 4, more="<p>Vyrábíme soustruhy.</p>"))
    web.add("dlatko.com", site("Dlátko s.r.o.", 3))
    web.add("rasple.cz", {"/": redirect("https://pilniky.example/")})
    web.add("pilniky.example", site("Rašple a.s.", 5))
    web.add("sverak.cz", site("Svěrák s.r.o."))
    web.add("nebozez.cz", site("Nebozez s.r.o."))
    web.add("dilna.example", site("Poříz s.r.o.", 8))
    web.add("kladivko.cz", site("Kladívko s.r.o."))
    web.add("uhelnik.cz", site("Úhelník s.r.o.", 9) | {"/robots.txt": "User-agent: *\nDisallow: /"})


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finding")
    write_list(folder, *(row for row, _ in CASES.values()))
    with Web() as web:
        add_cases(web)
        rows = find(folder, web, save_pages="pages.jsonl")
    return folder, web, dict(zip(CASES, rows, strict=True))


@pytest.mark.parametrize("case", CASES)
def test_what_counts_as_proof(searched, case):
    assert found([searched[2][case]]) == [CASES[case][1]]


def test_a_row_that_stays_without_a_site_says_why(searched):
    _, web, rows = searched
    assert {row["status"] for row in rows.values()} == {"ok", "no_website"}
    assert "1 could not be read" in rows["forbidden by robots.txt"]["status_detail"]
    assert "not looked for" in rows["a name alone"]["status_detail"]
    assert (web.paths("kladivko.cz"), set(web.paths("uhelnik.cz"))) == ([], {"/robots.txt"})


def test_rejected_candidates_leave_nothing(searched):
    folder = searched[0]
    kept = dump(folder) + (folder / "pages.jsonl").read_text() + (folder / "out.csv").read_text()
    assert "dlatko.com" in kept
    assert [word for word in ("dlatko.cz", "Cizí", "soustruh", ico(4), "nebozez.cz") if word in kept] == []
    assert "find/" not in (folder / "out.csv").read_text()


def test_shards_and_jobs_find_the_same(tmp_path, web, store_location):
    write_list(tmp_path, *(row for row, _ in CASES.values()))
    add_cases(web)
    assert found(find(tmp_path, web, jobs=2, store=store_location)) == [expected for _, expected in CASES.values()]
    parts = [find(tmp_path, web, shard=shard, store=store_location) for shard in ("1/2", "2/2")]
    assert all(parts)
    assert len(parts[0] + parts[1]) == len(CASES)


def test_at_most_ten_domains_and_none_with_find_no(tmp_path, web):
    write_list(tmp_path, f"Moravské pily a hoblíky Group s.r.o.;{ico(1)};Brno;;")
    assert found(find(tmp_path, web, find="no")) == [None]
    assert (web.requests, web.tunnels) == ([], [])
    assert found(find(tmp_path, web)) == [None]
    assert len({host.removeprefix("www.") for host, _ in web.tunnels}) == 10


def test_an_earlier_run_is_a_source_and_a_forgotten_site_is_not(tmp_path, web):
    hosts = add_firms(web, 2)
    web.add("hoblik2.cz", site("Hoblík 2 s.r.o.", 2))
    run_crawl(tmp_path, "sites", web=web, urls=",".join([*hosts, "hoblik2.cz"]))
    assert run_firmy(tmp_path, "forget", "hoblik2.cz").returncode == 0
    web.requests.clear()
    write_list(tmp_path, f";{ico(0)};;;", "Hoblík 1 s.r.o.;;Brno;;", f"Hoblík 2 s.r.o.;{ico(2)};Brno;;")
    assert found(find(tmp_path, web)) == [(hosts[0], f"IČO {ico(0)}"), (hosts[1], "name and town"), None]
    assert web.paths("hoblik2.cz") == []


def test_a_killed_search_goes_on_where_it_was(tmp_path, web):
    for number in range(12):
        web.add(f"hoblik{number}.cz", site(f"Hoblík {number} s.r.o.", number))
    write_list(tmp_path, *(f"Hoblík {number} s.r.o.;{ico(number)};Brno;;" for number in range(12)))
    settings = {"FIRMY_SITES_IN_PROGRESS": 2}
    process = start_crawl(tmp_path, "sites", web=web, urls="list.csv", output="out.csv", settings=settings)
    wait_until(lambda: web.paths("hoblik6.cz"))
    process.send_signal(signal.SIGKILL)
    finish_crawl(tmp_path, process)
    assert [row["id"] for row in find(tmp_path, web)] == [f"hoblik{number}.cz" for number in range(12)]
    assert web.paths("hoblik0.cz").count("/") == 1


def test_a_candidate_that_could_not_be_read_is_retried(tmp_path, web):
    write_list(tmp_path, f"Dlátko s.r.o.;{ico(3)};Brno;;")
    web.add("dlatko.cz", {"/": Reply(status=403)})
    assert found(find(tmp_path, web)) == [None]
    web.add("dlatko.cz", site("Dlátko s.r.o.", 3))
    assert found(find(tmp_path, web, retry="yes")) == [("dlatko.cz", f"IČO {ico(3)}")]


def test_a_dead_network_is_not_taken_for_a_lost_website(tmp_path, web):
    write_list(tmp_path, f"Dlátko s.r.o.;{ico(3)};Brno;;")
    web.add("dlatko.cz", site("Dlátko s.r.o.", 3))
    before = find(tmp_path, web)
    with Web() as broken:
        assert run_crawl(tmp_path, "sites", web=broken, urls="list.csv", output="out.csv").code == 1
    assert table(tmp_path) == before


def test_the_register_gives_the_name_to_guess_from_and_its_data_to_a_row_with_no_site(tmp_path, web):
    write_list(tmp_path, f";{ico(3)};;;", f";{ico(4)};;;")
    web.add("dlatko.cz", site("Dlátko s.r.o.", 3))
    with AresServer() as ares:
        ares.subjects += [subject(ico(3), "Dlátko s.r.o."), subject(ico(4), "Bez webu s.r.o.")]
        rows = find(tmp_path, web, ares="yes", settings={"FIRMY_ARES_URL": ares.url})
    assert found(rows) == [("dlatko.cz", f"IČO {ico(3)}"), None]
    assert "Bez webu s.r.o." in rows[1].values()
    assert len(ares.queries) == 1


def test_the_places_file_is_a_source(tmp_path, web):
    pytest.importorskip("pyarrow", reason="the places extra is not installed")
    from tests.sources.places.overture import place, saved

    file = saved(tmp_path, [place("Dlátko", websites=["https://rezbari.example/"])])
    web.add("rezbari.example", site("Dlátko s.r.o.", 3))
    write_list(tmp_path, f"Dlátko s.r.o.;{ico(3)};Brno;;")
    rows = find(tmp_path, web, variables={"FIRMY_PLACES": str(file)})
    assert found(rows) == [("rezbari.example", f"IČO {ico(3)}")]


def test_the_companys_own_domain_goes_before_a_site_that_has_its_ico_under_another_name(tmp_path, web):
    web.add("klient.example", site("Pekárna Kvásek s.r.o.", 3))
    web.add("dlatko.cz", site("Dlátko s.r.o.", 3))
    write_list(tmp_path, ";;;;klient.example", f"Dlátko s.r.o.;{ico(3)};Brno;;")
    assert [row["id"] for row in find(tmp_path, web)] == ["klient.example", "dlatko.cz"]


def test_the_search_goes_past_a_customer_and_a_directory_to_the_companys_own_site(tmp_path, web):
    imprint = f"Dlátko s.r.o., IČO {ico(3)}"
    web.add("kvasek.example", {"/": page(f"<h1>Kvásek</h1><footer>Regály nám upravila {imprint}</footer>", "Kvásek")})
    web.add("dlatko.cz", {"/": page(f"<h1>Dlátko s.r.o.</h1><p>{imprint}</p>", "Dlátko s.r.o. | Katalog firem")})
    web.add("dlatko.com", site("Dlátko s.r.o.", 3))
    write_list(tmp_path, ";;;;kvasek.example", f"Dlátko s.r.o.;{ico(3)};Brno;;")
    assert [row["id"] for row in find(tmp_path, web)] == ["kvasek.example", "dlatko.com"]


def test_a_row_costs_20_requests_and_a_stranger_3_and_the_miss_is_remembered(tmp_path, web):
    links = menu(Kontakt="/kontakt", Obchodní_podmínky="/vop", O_nás="/o-nas", Pobočky="/pobocky")
    web.add("moravskepily.cz", lambda seen: page(links + (details(7) if seen.path == "/kontakt" else seen.path)))
    write_list(tmp_path, f"Moravské pily s.r.o.;{ico(1)};Zlín;;")
    # Without the check for an outage, which asks the one live site again after the dead ones.
    assert found(find(tmp_path, web, settings={"FIRMY_OUTAGE_SECONDS": 0})) == [None]
    assert web.paths("moravskepily.cz") == ["/robots.txt", "/", "/kontakt"]
    assert len(web.requests) + sum(host != "moravskepily.cz" for host, _ in web.tunnels) <= 20

    web.requests.clear()
    web.add("moravskepily.cz", site("Moravské pily s.r.o.", 1))
    for _ in range(2):
        assert "none was found on 20" in find(tmp_path, web)[0]["status_detail"]
    assert web.requests == []
    assert found(find(tmp_path, web, retry="yes")) == [("moravskepily.cz", f"IČO {ico(1)}")]


def test_a_miss_is_forgotten_after_four_weeks(tmp_path, web):
    write_list(tmp_path, f"Dlátko s.r.o.;{ico(3)};Brno;;")
    web.add("dlatko.cz", site("Cizí nářadí s.r.o.", 4))
    assert found(find(tmp_path, web)) == [None]
    with closing(sqlite3.connect(tmp_path / "firmy.sqlite")) as store, store:
        store.execute("UPDATE sites SET finished_at = datetime('now', '-29 days')")
    web.add("www.dlatko.com", site("Dlátko s.r.o.", 3), schemes=["http"])
    assert found(find(tmp_path, web)) == [("dlatko.com", f"IČO {ico(3)}")]


def test_the_domain_of_a_rows_email_is_a_candidate(tmp_path, web):
    web.add("rezbari.example", site("Dlátko s.r.o."))
    web.add("ucto.example", site("Účto s.r.o.", 4))
    rows = "Název;E-mail;Web\nDlátko s.r.o.;info@rezbari.example;\nSvěrák s.r.o.;jana@ucto.example;"
    (tmp_path / "list.csv").write_text(rows, encoding="utf-8")
    assert found(find(tmp_path, web)) == [("rezbari.example", "name and e-mail"), None]
