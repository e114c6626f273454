"""Three weeks of a CRM's list under dated names, with a site that is down for one and another crawl in between."""

import csv
import json
from types import SimpleNamespace

import pytest
from openpyxl import load_workbook

from tests.support.crawls import run_crawl, run_firmy
from tests.support.firms import ico, menu, page
from tests.support.web import Reply, Web
from tests.support.workbooks import csv_rows, fill_of, records_in, rows_in

pytestmark = pytest.mark.slow

HEADER = ["CRM id", "Firma", "IČO", "Web", "Telefon", "E-mail", "Ulice", "Město", "Obchodník", "Poznámka"]
NAMES = {1: "Hoblík", 2: "Dláto", 3: "Ponk", 4: "Rašple", 5: "Pilník", 6: "Svěrák", 7: "Kleště", 8: "Vrták"}


def true_row(number, **cells):
    values = [f"C{number}", f"{NAMES[number]} s.r.o.", ico(number), f"firma{number}.example", f"+42060341810{number}"]
    values += [f"info@firma{number}.example", f"Lipová {number}", "Brno", "Jana", "volat ráno\nne v pátek"]
    return dict(zip(HEADER, values, strict=True)) | cells


FIRST_LIST = [
    true_row(1),
    true_row(2, Telefon="777 305 912"),  # out of date, and the user decides for the site's
    true_row(3, Ulice="", **{"E-mail": ""}),  # its site is down in the second week
    true_row(4),  # it moves and gets another phone in the third week
    true_row(5, Telefon="731 552 864"),  # the user knows better than the site
    true_row(6, IČO=""),  # it ceases trading in the third week
]
JOINER = dict.fromkeys(HEADER, "") | {"CRM id": "C9", "Firma": "Šroubek s.r.o.", "Obchodník": "Petr"}


def site(number, phone=None, street=None, news=""):
    row = true_row(number)
    details = (
        f"<h1>Kontakt</h1><p>{row['Firma']}<br>{street or row['Ulice']}, 628 00 Brno<br>IČO: {row['IČO']}<br>"
        f"Tel.: {phone or row['Telefon']}<br>E-mail: {row['E-mail']}</p>"
    )
    home = menu(Kontakt="/kontakt") + f"<h1>Nábytek na míru</h1>{news}"
    return {"/": page(home, NAMES[number]), "/kontakt": page(details, NAMES[number])}


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weeks")
    with Web() as web:

        def crawl(name, rows, **options):
            with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter=";").writerows([HEADER, *(row.values() for row in rows)])
            web.requests.clear()
            done = run_crawl(
                folder, "sites", web=web, urls=f"{name}.csv", find="no", **{"output": f"{name}.xlsx"} | options
            )
            assert done.code == 0, done.log
            return {seen.host for seen in web.requests}

        def firmy(*arguments):
            done = run_firmy(folder, *arguments, web=web)
            assert done.returncode == 0, done.stderr
            return done

        for number in NAMES:
            web.add(f"firma{number}.example", site(number))
        crawl("zakaznici-2027-01-04", FIRST_LIST)
        firmy("correct", "firma2.example", "phones", "--confirm")
        fetched = crawl(
            "veletrh", [true_row(1), true_row(7), true_row(8)], reuse=7, list="Veletrh", output="veletrh.parquet"
        )

        web.add("firma3.example", lambda _: Reply(status=404))
        crawl("zakaznici-2027-01-11", FIRST_LIST[::-1])
        firmy("export", "--changed", "-o", "second.csv")

        web.add("firma3.example", site(3))
        web.add("firma4.example", site(4, "604 270 318", "Nová 8"))
        web.add("firma6.example", site(6, news="<p>Společnost ukončila činnost.</p>"))
        crawl("zakaznici-2027-01-18", [*FIRST_LIST[1:], JOINER])
        firmy("correct", "firma4.example", "phones", "company_address", "--confirm")
        firmy("export", "--changed", "-o", "third.csv")
        yield SimpleNamespace(folder=folder, firmy=firmy, fetched=fetched)


def test_the_merged_file_applied_to_the_first_list_gives_the_true_state(weeks):
    crm = {row["CRM id"]: dict(row) for row in FIRST_LIST}
    merged = csv_rows(weeks.folder / "third.csv")
    for row in merged:
        assert row.pop("values_as_of")
        crm[row["CRM id"]] = row
    assert [row["CRM id"] for row in merged] == ["C2", "C3", "C4", "C6"]
    assert list(crm.values()) == [
        true_row(1),
        true_row(2),
        true_row(3),
        true_row(4, Telefon="+420604270318", Ulice="Nová 8"),
        true_row(5, Telefon="731 552 864"),
        true_row(6),
    ]


def test_the_site_that_was_down_gave_its_last_values(weeks):
    down = next(row for row in csv_rows(weeks.folder / "second.csv") if row["CRM id"] == "C3")
    assert down.pop("values_as_of")
    assert down == true_row(3)


def test_the_changes_are_those_of_the_same_list(weeks):
    done = weeks.firmy("changes", "--language", "cs", "-o", "zmeny.csv")
    assert "From run 3" in done.stderr
    lines = [
        (row["Změna"], row["CRM id"], row["Obchodník"], row["Údaj"]) for row in csv_rows(weeks.folder / "zmeny.csv")
    ]
    assert lines == [
        ("nová", "C9", "Petr", "Stav"),
        ("zmizela", "C1", "Jana", ""),
        ("změna", "C3", "Jana", "Stav"),
        ("změna", "C4", "Jana", "Sídlo"),
        ("změna", "C4", "Jana", "Telefony"),
        ("změna", "C6", "Jana", "Ukončení činnosti"),
    ]


def test_the_workbook_shows_what_is_new(weeks):
    assert "Changes" not in load_workbook(weeks.folder / "zakaznici-2027-01-04.xlsx")
    second = load_workbook(weeks.folder / "zakaznici-2027-01-11.xlsx")
    assert [(row["change"].value, row["CRM id"].value) for row in rows_in(second["Changes"])] == [("unreachable", "C3")]
    third = load_workbook(weeks.folder / "zakaznici-2027-01-18.xlsx")
    assert [row["CRM id"].value for row in rows_in(third["Changes"])] == ["C3", "C4", "C4", "C6", "C9", "C1"]
    companies = records_in(third["Companies"])
    assert [fill_of(companies[f"firma{number}.example"]["status"]) for number in (2, 3)] == [None, "C6E0B4"]
    checks = [(row["id"].value, row["field"].value, row["new"].value) for row in rows_in(third["To check"])]
    assert checks[0] == ("firma6.example", "closure", "Yes")
    assert checks.index(("firma4.example", "company_address", "Yes")) < checks.index(("firma5.example", "phones", None))
    assert rows_in(third["Summary"])[-1]["value"].value.startswith("Since run 3 of ")
    assert fill_of(companies["firma6.example"]["name"]) == "F8CBAD"  # the closure shows in a column that is in view
    assert "0 corrected" in weeks.firmy("correct", "zakaznici-2027-01-18.xlsx").stderr


def test_the_other_crawl_reused_a_site_and_is_a_list_of_its_own(weeks):
    assert weeks.fetched == {"firma7.example", "firma8.example"}
    assert [run["list"] for run in json.loads(weeks.firmy("status", "--json").stdout)] == [None, "Veletrh", None, None]
    assert weeks.firmy("prune", "--keep", 1, "--dry-run").stdout == "Would delete runs 1, 3.\n"


def test_parquet_has_the_run_and_real_times(weeks):
    row = pytest.importorskip("pyarrow.parquet").read_table(weeks.folder / "veletrh.parquet").to_pylist()[0]
    assert (row["run_id"], f"{row['crawl_time']:%Y-%m-%dT%H:%M:%SZ}") == (2, row["crawled_at"])
    assert row["crawl_time"] < row["run_time"]  # it was read by the run before
