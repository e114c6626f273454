from dataclasses import replace

import pytest

from firmy_crawler.record import Company, Listing
from firmy_crawler.sources.places.ownership import has_another_owner

PLACE = Listing(
    "overturemaps.org/1",
    "",
    "Autoservis Píst Centrum Brno",
    categories=["autoservis", "automotive_repair"],
    address="Dlouhá 1, 602 00 Brno",
    phones=["+420604270318"],
)
NEARBY = {"company_address": "Krátká 2, 602 00 Brno", "phones": ["+420777123456"]}


@pytest.mark.parametrize(
    "stated",
    [
        {"emails": ["podpora@ruleta.test"]},
        {"facebook": "https://facebook.com/magazinbydleni"},
        {"emails": ["info@pist.cz"], "description": "Nejlepší online kasino na pist.cz"},
        {"industry": "leisure", "description": "Kasino, kde vám píst štěstí nevázne"},
        {"industry": "leisure", "trade_name": "Pist Casino"},
        {"company_name": "Bleskem finance a.s.", "industry": "professional", **NEARBY},
        {"company_name": "Finanční centrum Brno s.r.o.", **NEARBY},
        {"company_name": "Autoservis Omega s.r.o.", "industry": "auto", **NEARBY},
        {"company_name": "Omega s.r.o.", "industry": "auto", "company_address": "Krátká 2, 760 01 Zlín"},
    ],
)
def test_a_site_that_nothing_ties_to_the_place_is_someone_elses(stated):
    assert has_another_owner(Company("pist.cz", **stated), PLACE)
    assert not has_another_owner(Company("pist.cz", **stated), replace(PLACE, id="firmy.cz/1"))


@pytest.mark.parametrize(
    "stated",
    [
        {},
        {"company_name": "Omega s.r.o.", "phones": ["+420604270318"], "industry": "retail"},
        {"company_name": "Omega s.r.o.", "addresses": ["Dlouhá 345/1, 602 00 Brno"]},
        {"trade_name": "PÍST", **NEARBY},
        {"company_name": "Píst a syn s.r.o.", "industry": "retail", **NEARBY},
        {"emails": ["pist@seznam.cz"]},
        {"facebook": "https://facebook.com/autoservispist"},
        {"company_name": "Omega s.r.o.", "industry": "auto", "phones": ["+420777123456"]},
    ],
)
def test_one_tie_or_a_silent_site_is_enough(stated):
    assert not has_another_owner(Company("pist.cz", **stated), PLACE)


def test_a_brand_that_is_a_domain_ties_only_a_site_of_the_same_trade():
    place, site = replace(PLACE, name="Píst.cz"), Company("pist.cz", trade_name="Pist.cz", **NEARBY)
    assert not has_another_owner(replace(site, industry="auto"), place)
    assert has_another_owner(replace(site, industry="leisure"), place)
