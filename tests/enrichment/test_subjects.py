import pytest

from firmy_crawler.enrichment.ares import directors_from, subject_from
from tests.enrichment.ares import board, director

SEAT = {"nazevObce": "Lhota", "cisloDomovni": 52, "psc": 27301}


@pytest.mark.parametrize(
    ("kind", "seat"),
    [(1, "Lhota 52, 273 01 Lhota"), (2, "Lhota č. ev. 52, 273 01 Lhota"), ("2", "Lhota č. ev. 52, 273 01 Lhota")],
)
def test_an_evidence_number_is_not_a_house_number(kind, seat):
    assert subject_from({"sidlo": SEAT | {"typCisloDomovni": kind}})["seat"] == seat


def test_the_two_classifications_of_activities_stay_apart():
    subject = subject_from({"czNace2008": ["45200", "00"]})
    assert (subject["nace"], subject["nace_2008"]) == ([], ["45200"])


@pytest.mark.parametrize(
    ("answer", "vat_id"),
    [
        ({"dic": "CZ00123455", "dicSkDph": "N/A"}, "CZ00123455"),
        ({"dic": "CZ7102031234"}, None),
        ({"dic": "CZ510203123"}, None),
        ({"dicSkDph": "CZ699000123"}, "CZ699000123"),
        ({"ico": "00123455", "dicSkDph": "N/A"}, None),
    ],
)
def test_the_vat_id_is_the_registers_and_never_derived(answer, vat_id):
    assert subject_from(answer)["vat_id"] == vat_id


def test_only_the_current_statutory_body_counts():
    titled = director("EVA", "NOVÁ-VZORNÁ", "Předsedkyně představenstva")
    titled["fyzickaOsoba"] |= {"titulPredJmenem": "Ing.", "titulZaJmenem": "Ph.D."}
    (current,) = board(
        titled,
        director("Karel", "Vymazaný", datumVymazu="2020-01-01"),
        director("Petr", "Odešlý", clenstvi={"clenstvi": {"zanikClenstvi": "2020-01-01"}}),
        {"pravnickaOsoba": {"obchodniJmeno": "Správa ALFA s.r.o."}, "nazevAngazma": "Člen představenstva"},
        {"skrytyUdaj": {"hodnota": "Údaj není veřejný"}},
    )
    current["statutarniOrgany"] += [
        {"datumVymazu": "2019-01-01", "clenoveOrganu": [director("Ota", "Bývalý")]},
        {"typOrganu": "PROKURA", "clenoveOrganu": [director("Iva", "Zmocněná")]},
    ]
    deleted = board(director("Jan", "Dávný"))[0] | {"primarniZaznam": False}
    assert directors_from({"icoId": "00123455", "zaznamy": [deleted, current]})["directors"] == [
        {"name": "Ing. Eva Nová-Vzorná, Ph.D.", "role": "předsedkyně představenstva"},
        {"name": "Správa ALFA s.r.o.", "role": "člen představenstva"},
    ]
