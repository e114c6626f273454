from dataclasses import replace

import pytest

from firmy_crawler.record import Company, Listing
from firmy_crawler.sources.places.ownership import is_someone_elses

PLACE = Listing(
    "overturemaps.org/1", "", "Autoservis Píst Brno", address="Dlouhá 1, 602 00 Brno", phones=["+420604270318"]
)
STRANGER = Company("pist.test", company_name="Autoservis Omega s.r.o.", company_address="Krátká 2, 760 01 Zlín")


def test_a_site_that_shares_nothing_is_someone_elses():
    assert is_someone_elses(STRANGER, PLACE)
    assert not is_someone_elses(STRANGER, replace(PLACE, id="firmy.cz/1"))


@pytest.mark.parametrize(
    "stated",
    [
        {"phones": ["+420604270318"]},
        {"trade_name": "PÍST"},
        {"addresses": ["Nová 5, 615 00 Brno-Židenice"]},
        {"company_name": None, "company_address": None},
    ],
)
def test_one_tie_or_a_silent_site_is_enough(stated):
    assert not is_someone_elses(replace(STRANGER, **stated), PLACE)
