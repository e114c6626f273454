import json

import pytest

from firmy_crawler.extraction.candidates.hours.weekly import DAYS
from tests.extraction.sites import json_ld, proposed, record

ADDRESS = {"@type": "PostalAddress", "streetAddress": "Kovářská 14", "postalCode": 46001, "addressLocality": "Liberec"}
PRINTED = "Kovářská 14, 460 01 Liberec"


def data(*nodes):
    return json_ld(json.dumps({"@context": "https://schema.org", "@graph": nodes}))


@pytest.mark.parametrize(
    "kind", ["CityHall", "GolfCourse", "EventVenue", "PostOffice", "schema:Dentist", ["Place", "School"]]
)
def test_subtypes_describe_the_operator(kind):
    assert proposed("addresses", data({"@type": kind, "address": ADDRESS})) == [PRINTED]


def test_a_town_hall_gives_its_towns_name():
    assert proposed("company_name", data({"@type": "CityHall", "name": "Obec Jiskrov"})) == ["Obec Jiskrov"]


@pytest.mark.parametrize(("country", "expected"), [("CZ", [PRINTED]), ("Česko", [PRINTED]), ("DE", [])])
def test_a_country_may_be_an_object(country, expected):
    address = ADDRESS | {"addressCountry": {"@type": "Country", "name": country}}
    assert proposed("addresses", data({"@type": "Store", "address": address})) == expected


def test_references_are_followed_to_the_operators_parts_only():
    html = data(
        {"@type": "WebSite", "publisher": {"@id": "#firma"}},
        {"@type": "Store", "@id": "#firma", "address": {"@id": "#a"}, "openingHoursSpecification": [{"@id": "#h"}], "location": "#firma"},
        ADDRESS | {"@id": "#a"},
        {"@id": "#h", "dayOfWeek": {"@id": "https://schema.org/Monday"}, "opens": "08:00", "closes": "16:00"},
        {"@type": "Product", "brand": {"@id": "#vyrobce"}},
        {"@type": "Organization", "@id": "#vyrobce", "address": "Tržní 5, 602 00 Brno"},
    )  # fmt: skip
    assert (set(proposed("addresses", html)), proposed("opening_hours", html)[0]) == ({PRINTED}, {"Mo": "08:00-16:00"})


@pytest.mark.parametrize(
    ("opens", "closes", "span"),
    [("9:00 AM", "5:30 PM", "09:00-17:30"), ("9am", "12pm", "09:00-12:00"), ("6:00 PM", "12:00 AM", "18:00-24:00"),
     ("T09:00:00+01:00", "17:00:00Z", "09:00-17:00"), ("00:00", "23:59", "00:00-24:00"), ("00:00", "00:00", None)],
)  # fmt: skip
def test_times_in_any_notation(opens, closes, span):
    rule = {"dayOfWeek": "Monday", "opens": opens, "closes": closes}
    assert proposed("opening_hours", data({"@type": "Store", "openingHoursSpecification": rule})) == [
        {"Mo": span}
    ] * bool(span)


@pytest.mark.parametrize(
    ("given", "span"),
    [("Mo-Su", "00:00-24:00"), ("Mo-Su 10:00-23:59", "10:00-24:00"), ("Mo-Su 9 AM-6 PM", "09:00-18:00")],
)
def test_a_whole_week(given, span):
    assert proposed("opening_hours", data({"@type": "Store", "openingHours": given})) == [dict.fromkeys(DAYS, span)]


def test_a_lone_surrogate_or_a_control_character_reaches_no_value():
    node = {"@type": "Store", "legalName": "Jis\ud83dkra\x1b s.r.o.", "name": "Jiskra\ud83d", "address": "Kovářská\x07 14, 460 01 Liberec\udc00",
            "sameAs": "https://facebook.com/jis\ud83dkra"}  # fmt: skip
    company = record(data(node), title="Jiskra\ud83d\x1b")
    assert (company.company_name, company.company_address) == ("Jiskra s.r.o.", PRINTED)
    assert set(proposed("trade_name", data(node))) == {"Jiskra", "Jiskrovna"}
    assert company.facebook == "https://facebook.com/jiskra"


def test_contacts_inside_the_postal_address_are_read():
    address = {"streetAddress": "Kovářská 14", "addressLocality": "Liberec", "telephone": "+420 603 418 275"}
    assert proposed("phones", json_ld(json.dumps({"@type": "Store", "address": address}))) == ["+420603418275"]


@pytest.mark.parametrize(
    ("children", "emails"), [('{"@type": "Store", "email": "a@jiskrovna.cz"}', ["a@jiskrovna.cz"]), (7, [])]
)
def test_json_ld_that_next_js_adds_in_the_browser_is_read(children, emails):
    pushed = json.dumps([0, {"type": "application/ld+json", "children": children}])
    assert proposed("emails", f"<script>(self.__next_s=self.__next_s||[]).push({pushed})</script>") == emails
