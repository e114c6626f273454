import pytest

from firmy_crawler.enrichment.doubts import doubts_about, to_check
from firmy_crawler.enrichment.listings import fill_from_listings, separate_lost_places
from firmy_crawler.record import Company, Listing

BRNO, ZLIN, SEAT = "Krátká 1, 602 00 Brno", "Dlouhá 2, 760 01 Zlín", "Sídelní 3, 110 00 Praha 1"


def filled(*listings, **stated):
    entries = [
        Listing(f"katalog.test/{number}", f"https://katalog.test/{number}", **{"website": "https://alfa.cz/"} | values)
        for number, values in enumerate(listings)
    ]
    company = Company("alfa.cz", listings=entries, **stated)
    fill_from_listings(company)
    return company


def test_only_what_the_site_does_not_state_is_filled_and_the_evidence_says_so():
    entry = {"name": "Alfa s.r.o.", "company_in": "27000001", "address": BRNO, "phones": ["+420601000222"]}
    company = filled(entry | {"emails": ["info@alfa.cz"]}, phones=["+420601000111"])
    assert (company.company_name, company.company_in) == ("Alfa s.r.o.", "27000001")
    assert (company.company_address, company.postcode, company.city) == (BRNO, "602 00", "Brno")
    assert (company.phones, company.emails) == (["+420601000111"], ["info@alfa.cz"])
    assert set(company.evidence) == {"company_name", "company_in", "company_address", "emails"}
    sources = {(entry.method, entry.page) for entries in company.evidence.values() for entry in entries}
    assert sources == {("directory", "https://katalog.test/0")}


def test_a_name_without_a_legal_form_is_a_trade_name():
    company = filled({"name": "Pekárna U Mostu"})
    assert (company.company_name, company.trade_name) == (None, "Pekárna U Mostu")


@pytest.mark.parametrize(
    "listings",
    [
        [{"address": BRNO}, {"address": ZLIN}],
        [{"address": BRNO, "website": "https://alfa.cz/pobocky/brno"}],
        [{"address": BRNO, "name": "Alfa, pobočka Brno"}],
        [{"address": BRNO, "name": "Alfa s.r.o. - Brno"}],
        [{"address": BRNO, "name": "Pekárna Alfa, Brno"}],
    ],
)
def test_a_branch_never_becomes_the_seat(listings):
    company = filled(*listings)
    assert company.company_address is None
    assert company.addresses == [listing["address"] for listing in listings]


def test_a_site_that_lists_premises_gets_no_seat_from_a_directory():
    assert filled({"address": BRNO}, addresses=[BRNO, ZLIN]).company_address is None


def test_the_seat_is_not_repeated_among_the_premises():
    company = filled({"address": "Sídelní 3, Praha"}, {"address": BRNO}, company_address=SEAT)
    assert (company.company_address, company.addresses) == (SEAT, [BRNO])


def test_entries_that_disagree_fill_nothing():
    company = filled(
        {"name": "Beta s.r.o.", "company_in": "27000001", "opening_hours": {"Mo": "08:00-16:00"}},
        {"name": "Gama a.s.", "opening_hours": {"Mo": "09:00-16:00"}},
    )
    assert (company.company_name, company.company_in, company.opening_hours) == (None, None, {})


def test_another_firms_entry_says_nothing_of_the_operator():
    entry = {"name": "Franšíza Zlín s.r.o.", "company_in": "27000001", "address": ZLIN, "phones": ["+420601000222"]}
    company = filled(entry, company_name="Alfa a.s.")
    assert (company.company_in, company.company_address, company.phones) == (None, None, [])


def test_a_place_fills_nothing_of_a_site_that_has_changed_hands():
    place = Listing(
        "overturemaps.org/1", "", "Autoservis Píst", address="Dlouhá 1, 602 00 Brno", phones=["+420604270318"]
    )
    company = Company("pist.cz", company_name="Ruleta a.s.", listings=[place])
    [own] = separate_lost_places(company)
    for record in (company, own):
        fill_from_listings(record)
    assert (own.id, own.trade_name, own.phones) == (place.id, "Autoservis Píst", place.phones)
    assert (company.phones, company.trade_name, to_check(company)) == ([], None, ["listings"])
    assert company.status == "no_website"
    assert company.status_detail == (
        "the site may no longer belong to the listed place: Autoservis Píst, Dlouhá 1, 602 00 Brno, +420604270318"
    )
    assert [doubt.kind for doubt in doubts_about(company, None)] == ["another_place"]
