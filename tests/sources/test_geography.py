import random

import pytest

from firmy_crawler.record import Company
from firmy_crawler.sources.geography.locating import fill_geography, locate
from firmy_crawler.sources.geography.tables import REGION_BY_DISTRICT, all_municipalities, localities_by_postcode_start
from firmy_crawler.text import fold

PRAHA = ("Praha", "Hlavní město Praha", "Hlavní město Praha")
NOTHING = (None, None, None)


def test_the_seat_is_placed_and_its_city_stays_as_printed():
    company = Company("alfa.cz", city="BRNO - Židenice", postcode="615 00")
    fill_geography(company)
    assert (company.municipality, company.district, company.region) == ("Brno", "Brno-město", "Jihomoravský kraj")
    assert company.city == "BRNO - Židenice"


@pytest.mark.parametrize("postcode", ["150 00", "150 99", None])
@pytest.mark.parametrize(
    "town",
    [
        *["Praha", "PRAHA 5", "Praha5", "Praha 5 - Smíchov", "Praha-Smíchov", "Praha 5, Smichov", "Praha Smíchov"],
        *["Prague 5", "Smíchov", "Praha 5–Smíchov", "Praha V", "Hlavní město Praha", "Smíchov, Praha 5", "Praha, CZ"],
    ],
)
def test_praha_however_it_is_spelt(town, postcode):
    assert locate(town, postcode) == PRAHA


@pytest.mark.parametrize(
    ("town", "postcode", "municipality", "district"),
    [
        ("Adamov", "679 04", "Adamov", "Blansko"),
        ("Adamov", "373 71", "Adamov", "České Budějovice"),
        ("Adamov, okres Blansko", None, "Adamov", "Blansko"),
        ("Adamov", None, None, None),
        ("Zbraslav", None, None, None),  # a village, and a quarter of Praha
        ("Zbraslav", "156 00", "Praha", "Hlavní město Praha"),
        ("Chodov", "149 00", "Praha", "Hlavní město Praha"),
        ("Zábřeh", "700 30", "Ostrava", "Ostrava-město"),
        ("Ostrava-Zábřeh", None, "Ostrava", "Ostrava-město"),
        ("Malenovice", "763 02", "Zlín", "Zlín"),
        ("Brněnec", None, "Brněnec", "Svitavy"),
        ("Ústí n. L.", "400 01", "Ústí nad Labem", "Ústí nad Labem"),
        ("Ústí n/O", None, "Ústí nad Orlicí", "Ústí nad Orlicí"),
        ("Č. Budějovice", None, "České Budějovice", "České Budějovice"),
        ("Rožnov", "756 61", "Rožnov pod Radhoštěm", "Vsetín"),
        ("Frydek Mistek", "738 01", "Frýdek-Místek", "Frýdek-Místek"),
        ("Říčany u Prahy", "251 01", "Říčany", "Praha-východ"),
        ("Jesenice, Praha-západ", None, "Jesenice", "Praha-západ"),
        ("Praha - Čestlice", "251 01", "Čestlice", "Praha-východ"),
        ("Praha - Čestlice", None, None, None),
        ("Praha-východ", None, None, None),
        ("Brno - Modřice", "664 42", "Modřice", "Brno-venkov"),
        ("Vratimov", "739 32", "Vratimov", "Ostrava-město"),
        ("Plzeň", "306 14", "Plzeň", "Plzeň-město"),
        (None, "602 00", "Brno", "Brno-město"),
        (None, "679 04", None, "Blansko"),
        ("Praha", "602 00", None, None),
        ("Trnava", "917 01", None, None),
        ("Berlin", "10100", None, None),
    ],
)
def test_only_what_the_address_settles(town, postcode, municipality, district):
    assert locate(town, postcode)[:2] == (municipality, district)


def test_a_village_is_not_the_town_of_its_post_office():
    assert locate("Zlín 4", "763 02", "Tečovice 999, 763 02 Zlín 4").municipality == "Tečovice"
    assert locate("Zlín 4", "763 02", "Tečovská 999, 763 02 Zlín 4").municipality == "Zlín"
    assert locate("Olomouc", "779 00", "Bukovany 999, 779 00 Olomouc").municipality == "Bukovany"


def test_a_name_that_may_be_a_village_or_a_street_settles_only_the_district():
    assert locate("Cheb", "350 02", "Lipová 999, 350 02 Cheb")[:2] == (None, "Cheb")
    assert locate("Cheb", "350 02", "Lipová 999/1, 350 02 Cheb").municipality == "Cheb"


def test_the_tables_are_whole():
    assert (len(REGION_BY_DISTRICT), len(set(REGION_BY_DISTRICT.values()))) == (77, 14)
    # The look-ups rely on the order of the lines.
    assert [town.number for town in all_municipalities()] == list(range(1, 6259))
    postcodes = [locality.postcode for locality in localities_by_postcode_start("")]
    assert postcodes == sorted(postcodes)


def test_no_municipality_is_taken_for_another():
    known = [one for one in localities_by_postcode_start("") if one.municipality]
    for locality in random.Random(1).sample(known, 1500):
        home = locality.municipality
        for town in (home.name, fold(home.name).upper()):
            assert locate(town, locality.postcode).municipality in (home.name, None), locality
            assert locate(town).district in (home.district, None), locality


def test_any_text_is_safe():
    choose = random.Random(1).choices
    pieces = ["Praha", "-", " ", "okres ", "n.", "(", "1", "Ж", ",", "u", "obec ", "cz", "Lhota"]
    for _ in range(500):
        location = locate("".join(choose(pieces, k=5)), choose([None, "11000", "99", "28002"])[0], "-,")
        assert location == NOTHING or location.region
