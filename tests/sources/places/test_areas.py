import random

import pytest

from firmy_crawler.errors import FirmyError
from firmy_crawler.sources.geography.areas import label_of
from firmy_crawler.sources.geography.tables import all_municipalities
from firmy_crawler.sources.geography.where import areas_of, suggest_areas

# The locality, the postcode and the point of a place.
PLACES = {
    "centre": ("Brno", "602 00", (49.195, 16.608)),
    "židenice": ("Brno-Židenice", "615 00", (49.202, 16.645)),
    "židenice, unnamed": ("Brno", "61500", (49.202, 16.645)),
    "líšeň": ("Líšeň", None, (49.208, 16.694)),
    "no address": (None, None, (49.2, 16.6)),
    "modřice": ("Modřice", "664 42", (49.128, 16.614)),
    "brněnec": ("Brněnec", "569 04", (49.627, 16.522)),
    "adamov": ("Adamov", None, (49.3, 16.652)),
    "other adamov": ("Adamov", "373 71", (49.0, 14.54)),
    "smíchov": ("Praha", "150 00", (50.075, 14.404)),
    "stodůlky": ("Praha 13", "155 00", (50.048, 14.32)),
    "dejvice": ("Prague 6", None, (50.1, 14.39)),
}
BRNO = {"centre", "židenice", "židenice, unnamed", "líšeň", "no address"}


@pytest.mark.parametrize(
    ("where", "held"),
    [
        ("Brno; BRNO; Brno-město; okres Brno město", BRNO),
        ("Brno, Česko; Brno, Czech Republic; Brno, Jihomoravský kraj, ČR; město Brno; 602 00 Brno", BRNO),
        ("Brno a Modřice; Brno, JMK, obec Modřice; Brno+8,5km, Česko", BRNO | {"modřice"}),
        ("Brněnec, Brno-venkov; Brno-venkov, Pardubický kraj", {"brněnec", "modřice"}),
        ("Adamov, Jihomoravský kraj; 679 04 Adamov", {"adamov"}),
        ("PSČ 602 00; 602 00, Jihomoravský kraj", {"centre"}),
        ("Brněnec; brnenec; okres Svitavy; Pardubický kraj", {"brněnec"}),
        ("Brno-Židenice; brno zidenice; Židenice; Brno, Židenice; 615 00; 61500", {"židenice", "židenice, unnamed"}),
        ("Brno-venkov; okres Brno-venkov", {"modřice"}),
        ("Jihomoravský kraj; jihomoravsky; JMK; Brno+20km; Brno + 20 km; Brno 20km", BRNO | {"modřice", "adamov"}),
        ("Brno+8,5km; Brno, Modřice", BRNO | {"modřice"}),
        ("Adamov (okres Blansko); Adamov, okres Blansko; Adamov, Blansko; Adamov 679 04", {"adamov"}),
        ("Praha; Prague; Hlavní město Praha", {"smíchov", "stodůlky", "dejvice"}),
        ("Praha 5; praha5", {"smíchov", "stodůlky"}),
        ("Praha 13; Stodůlky", {"stodůlky"}),
        ("Praha 6; Dejvice", {"dejvice"}),
        ("Smíchov; Praha 5 - Smíchov; Smíchov, Praha; Smíchov, Praha, Česko", {"smíchov"}),
        ("Česko", set(PLACES)),
        ("Vysočina; Ústí n. L.; Praha-východ; Plzeň 3; Ostrava-Jih; 763 02 Tečovice", set()),
    ],
)
def test_what_an_area_holds(where, held):
    for typed in where.split("; "):
        areas = areas_of(typed)
        assert {name for name, at in PLACES.items() if any(area.holds(None, *at) for area in areas)} == held, typed


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("Adamov", r"Choose one: Adamov \(okres Blansko\); Adamov \(okres České Budějovice\)"),
        ("Adamov+5km", "Choose one"),
        ("Rožnov", r"Choose one: Rožnov pod Radhoštěm; Rožnov \(okres Náchod\)"),
        ("Hradec", "Choose one: Hradec Králové; Jindřichův Hradec"),
        ("Čechy", "several regions"),
        ("Brno a okolí", r"Brno\+20km"),
        ("Říčany u Prahy", r"nearest are: Říčany \(okres Praha-východ\)"),
        ("Zlínsko", "nearest are: okres Zlín"),
        ("110 00 Brno", "is no Czech"),
        ("Zbraslav", "Praha-Zbraslav"),
        ("Olomuoc", "nearest are: Olomouc"),
        ("Brno-Nikde", "is no Czech.*nearest are: Brno;"),
        ("Praha 1-5", "is no Czech"),
        ("Brno+0km", "A radius"),
        ("Jihočeský kraj+5km", "no centre"),
        (";", "names no place"),
    ],
)
def test_a_refusal_names_the_way_on(where, cause):
    with pytest.raises(FirmyError, match=cause):
        areas_of(where)


def test_every_choice_that_is_offered_is_taken():
    offered = [label_of(town) for town in random.Random(1).sample(all_municipalities(), 1000)]
    offered += [name for typed in ("Pra", "Brn", "okres", "kraj", "Březina") for name, _ in suggest_areas(typed, 60)]
    assert [name for name in offered if [area.name for area in areas_of(name)] != [name]] == []


def test_larger_places_are_suggested_first():
    assert suggest_areas("olo")[0] == ("Olomouc", "okres Olomouc")
