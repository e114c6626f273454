"""What becomes of the user's own lists in a real crawl: what differs, what is passed on, and who is left out."""

import base64
import gzip
import re
import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest

from firmy_crawler.items import Lead
from firmy_crawler.record import Company, Listing
from firmy_crawler.runs.exclusion import Exclusion
from tests.support.crawls import run_crawl, run_firmy
from tests.support.firms import add_firms, details, ico, page
from tests.support.stores import joined_records, stored_run
from tests.support.web import Web, redirect
from tests.support.workbooks import ALFA, csv_rows, written

STAFF = "".join(
    f"<p>{name}, technik<br>tel. 777 305 91{number}<br>{box}@seznam.cz</p>"
    for number, (name, box) in enumerate(
        [("Jan Novák", "jan.novak"), ("Eva Malá", "eva.mala"), ("Petr Vzor", "petr.vzor")]
    )
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("customers")
    (folder / "list.csv").write_text(
        "Člen;Web;Spojení;E-mail;Marže, čistá;Poznámka\n"
        "Hoblík 0 s.r.o.;hoblik.example;777305910;jan.novak@seznam.cz;31337;neplatič\n"
        "Hoblík 0 s.r.o.;hoblik.example;604270318;nikdo@seznam.cz;31338;\n"
        "Rašple a.s.;;;ptát se Jany;31339;\n",
        encoding="utf-8",
    )
    with Web() as web:
        web.add(
            "hoblik.example", {"/": page(f"<h1>Kontakt</h1>{details(0)}<p>info@hoblik.example</p><h2>Tým</h2>{STAFF}")}
        )
        crawl = run_crawl(
            folder, "sites", web=web, urls="list.csv", read_as="Spojení=phone", find="no", output="out.csv"
        )
    assert crawl.code == 0, crawl.log
    return folder


@pytest.mark.slow
def test_a_contact_that_the_site_prints_does_not_differ_and_is_not_stored(folder):
    rows = csv_rows(folder / "out.csv")
    assert [(row["phones"], row["differs"]) for row in rows[:2]] == [
        ("+420603418100", ""),
        ("+420603418100", "phones; emails"),
    ]
    assert list(rows[0])[:7] == ["Člen", "Web", "Spojení", "E-mail", "Marže, čistá", "Poznámka", "id"]
    with closing(sqlite3.connect(folder / "firmy.sqlite")) as store:
        dump = "\n".join(store.iterdump())
    assert not re.search("777 ?305 ?91[12]|eva.mala|petr.vzor", dump)
    assert dump.count("777305910") == dump.count("jan.novak") == 1  # in the user's own row


def shared(folder, *arguments):
    """All the text in the file that a command writes."""
    result = run_firmy(folder, *arguments)
    assert result.returncode == 0, result.stderr
    path = folder / arguments[-1]
    if path.suffix == ".xlsx":
        with ZipFile(path) as book:
            return "".join(book.read(name).decode() for name in book.namelist())
    text = path.read_text(encoding="utf-8")
    return text + "".join(
        gzip.decompress(base64.b64decode(block)).decode() for block in re.findall(r"H4sI[\w+/=]+", text)
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "output"),
    [(["report"], "a.html"), (["export", "--columns", "id,phone,differs,status_detail"], "a.xlsx")],
)
def test_only_what_identifies_or_was_asked_for_is_passed_on(folder, command, output):
    def found(*options):
        text = shared(folder, *command, *options, "-o", output)
        return {word for word in ["Rašple", "31337", "neplatič", "604270318", "nikdo@", "Jany"] if word in text}

    assert found() == {"Rašple"}
    assert found("--own-columns", "Marže, čistá,poznamka") == {"Rašple", "31337", "neplatič"}
    assert len(found("--own-columns", "all")) == 6
    refused = run_firmy(folder, *command, "--own-columns", "Obrat", "-o", output)
    assert (refused.returncode, "no column “Obrat”" in refused.stderr) == (1, True)


@pytest.mark.slow
def test_a_crawl_with_chosen_columns_keeps_the_same(folder):
    def crawl(**arguments):
        return run_crawl(folder, "sites", run=1, columns="id", output="chosen.csv", **arguments)

    assert crawl(own_columns="Poznámka").code == 0
    assert list(csv_rows(folder / "chosen.csv")[0]) == ["Člen", "Web", "Poznámka", "id"]
    assert "no column “Obrat”" in crawl(urls="list.csv", own_columns="Obrat").log


@pytest.mark.slow
def test_excluded_companies_are_left_out_and_counted(tmp_path, web):
    hosts = add_firms(web, 7)
    web.add("stary.example", {"/": redirect(f"http://{hosts[5]}/")})
    (tmp_path / "customers.csv").write_text(
        "Firma;IČO;Web\n"
        f";;www.{hosts[0]}\n"  # known before the crawl
        f";{ico(1)};\n"  # only its site gives the IČO
        "HOBLÍK 2, spol. s r.o.;;\n"  # and the name
        f"Hoblík 3 s.r.o.;{ico(99)};\n"  # a namesake
        "Hoblík 4 a.s.;;\n"
        f";;{hosts[5]}\n",  # only a redirect leads to it
        encoding="utf-8",
    )
    urls = ",".join([*hosts[:5], "stary.example", hosts[6]])
    crawl = run_crawl(tmp_path, "sites", web=web, urls=urls, exclude="customers.csv")
    assert list(crawl.by_id) == [hosts[3], hosts[4], hosts[6]], crawl.log
    assert "Left out because they are in customers.csv: 4 (2 by site, 1 by IČO, 1 by name)." in crawl.log
    assert not web.paths(hosts[0])
    assert len(run_firmy(tmp_path, "export").stdout.splitlines()) == 3
    assert (
        "there is no file missing.csv"
        in run_crawl(tmp_path, "directory", start="http://a.example", exclude="missing.csv").log
    )


def test_entries_are_excluded_by_their_listing_and_a_bare_name_only_in_its_town(tmp_path, store):
    (tmp_path / "list.csv").write_text(f"Firma;IČO;Město\n;{ico(1)};\nU Lípy;;Brno\n", encoding="utf-8")
    exclusion = Exclusion(str(tmp_path / "list.csv"))
    listings = [
        Listing("katalog/1", "", "Alfa", company_in=ico(1)),
        Listing("katalog/2", "", "U LÍPY", address="Polní 6, 602 00 Brno"),
        Listing("katalog/3", "", "U Lípy", address="Polní 6, 760 01 Zlín"),
    ]
    run = stored_run(store, [], [exclusion.mask_if_excluded(Lead(None, listing)) for listing in listings])
    list(exclusion.exclude_crawled(store, run))
    assert [company.id for company in joined_records(store, run)] == ["katalog/3"]


@pytest.mark.slow
@pytest.mark.parametrize("language", ["cs", "en"])
def test_a_table_that_we_wrote_excludes_what_the_crawl_found(tmp_path, language):
    exclusion = Exclusion(
        str(written(tmp_path, "old.xlsx", [ALFA, Company("b.cz", "https://b.cz/")], language=language))
    )
    leads = [Lead("b.cz"), Lead(None, row={"IČO": ALFA.company_in}), Lead("c.cz")]
    assert [exclusion.mask_if_excluded(lead).problem for lead in leads] == ["excluded by site", "excluded by IČO", None]
