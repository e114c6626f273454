from dataclasses import replace

import pytest

from firmy_crawler.analysis.merging import merged_list
from firmy_crawler.enrichment.merged_rows import merged_cells
from firmy_crawler.export.correcting.records import confirm, correct
from firmy_crawler.export.joining import RunExport
from firmy_crawler.items import Lead
from firmy_crawler.record import Company
from tests.support.firms import ico
from tests.support.stores import row_lead, stored_run

ALFA = Company(
    "alfa.cz",
    "https://alfa.cz/",
    crawled_at="2026-03-02T08:00:00Z",
    company_name="Alfa s.r.o.",
    company_in=ico(1),
    vat_id=f"CZ{ico(1)}",
    company_address="Pilinová 12/3, 602 00 Brno",
    addresses=["Dlouhá 2, 760 01 Zlín"],
    phones=["+420601000111", "+420601000222"],
    emails=["info@alfa.cz"],
    industry="retail",
)


@pytest.mark.parametrize(
    ("cells", "merged"),
    [
        (
            {"Telefon": "", "E-mail": "-", "DIČ": "", "Obor": ""},
            {"Telefon": "+420601000111", "E-mail": "info@alfa.cz", "DIČ": f"CZ{ico(1)}"},
        ),
        ({"Telefon": "777 305 912", "Mobil": ""}, {}),
        ({"Telefon": "", "Mobil": "601 000 111"}, {"Telefon": "+420601000222"}),
        ({"Adresa": ""}, {"Adresa": "Pilinová 12/3, 602 00 Brno"}),
        ({"Ulice": "", "Číslo popisné": "", "Město": "Brno"}, {"Ulice": "Pilinová", "Číslo popisné": "12/3"}),
        ({"Ulice": "", "PSČ": "", "Město": "Zlín"}, {"Ulice": "Dlouhá 2", "PSČ": "760 01"}),
        ({"Ulice": "", "PSČ": "", "Město": "Ostrava"}, {}),
        ({"Ulice": "Krátká 5", "PSČ": "", "Město": "Brno"}, {}),
        ({"IČO": ico(2), "Telefon": ""}, {}),
        ({"Firma": "Pekárna Drobek s.r.o.", "Město": "Ostrava", "Telefon": ""}, {}),
    ],
)
def test_empty_cells_are_filled_where_the_record_fits_the_row(cells, merged):
    assert merged_cells(ALFA, cells, {}, {}) == merged


def merged_rows(store, run):
    return merged_list(store, run, RunExport(store, run).results()).rows


def week(store, phone, company=ALFA):
    return stored_run(store, [company], [Lead("alfa.cz", row={"Web": "alfa.cz", "Telefon": phone})])


def test_a_decision_replaces_the_cell_that_it_was_about_and_no_newer_one(store):
    first = week(store, "601 000 111")
    correct(store, first, "alfa.cz", {"phones": "604 270 318"})
    assert merged_rows(store, first)[0][1] == "+420604270318"
    assert merged_rows(store, week(store, "601 000 111"))[0][1] == "+420604270318"
    assert merged_rows(store, week(store, "777 305 912"))[0][1] == "777 305 912"


def test_confirming_our_value_replaces_theirs(store):
    first = week(store, "777 305 912")
    assert merged_rows(store, first)[0][1] == "777 305 912"
    confirm(store, first, "alfa.cz", ["phones"])
    assert merged_rows(store, first)[0][1] == "+420601000111"


def test_a_site_that_is_down_gives_its_last_values_and_their_date(store):
    stored_run(store, [replace(ALFA, id="alfa.eu")], [Lead("alfa.cz")], redirects={"alfa.cz": "alfa.eu"})
    down = week(store, "", Company("alfa.cz", status="unreachable", crawled_at="2026-03-09T08:00:00Z"))
    assert merged_rows(store, down) == [["alfa.cz", "+420601000111", "2026-03-02"]]


def test_a_found_site_fills_the_row(store):
    run = stored_run(store, [], [row_lead("Alfa s.r.o.", Poznámka="a\nb")], found={"Alfa s.r.o.": ALFA})
    assert merged_rows(store, run) == [["Alfa s.r.o.", ico(1), "Brno", "https://alfa.cz/", "a\nb", "2026-03-02"]]
