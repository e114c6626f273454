import pytest

from firmy_crawler.items import Wanted
from firmy_crawler.record import Company
from firmy_crawler.sources.finding.proof import proof
from tests.support.firms import ico

SEAT = "Pilinová 4, 602 00 Brno"


def site(name="Hoblík s.r.o.", **values):
    return Company("hoblik.example", company_name=name, **{"company_address": SEAT} | values)


def row(name="Hoblík s.r.o.", **values):
    return Wanted((name,), **{"town": "Brno"} | values)


@pytest.mark.parametrize(
    ("wanted", "company", "expected"),
    [
        (row("Dříve jinak a.s.", company_in=ico(1)), site(company_in=ico(1)), f"IČO {ico(1)}"),
        (row(company_in=ico(1)), site(company_in=ico(1), status="partial"), f"IČO {ico(1)}"),
        (row(company_in=ico(1), address=SEAT), site(company_in=ico(2)), None),
        (row(company_in=ico(1)), site(vat_id=f"CZ{ico(2)}"), None),
        (row(company_in=ico(1)), site(), "name and town"),
        (row(company_in=ico(1)), site(status="partial"), None),
        (row(), site(company_in=ico(2)), "name and town"),
        (row("HOBLIK, společnost s ručením omezeným"), site(), "name and town"),
        (row("Hoblíky s.r.o."), site(), None),
        (row("Hoblík plus s.r.o."), site(), None),
        (row(), site(None, trade_name="Hoblík"), None),
        (row("Hoblík"), site(), None),
        (row("Hoblík", address="Pilinová 4, Brno"), site(), "name and address"),
        (row("Ing. Jan Hoblík"), site("Jan Hoblík"), "name and town"),
        (row("Jan Novák"), site("Jan Novák"), None),
        (row("Jan Novák", phones=("+420603418100",)), site("Jan Novák", phones=["+420603418100"]), "name and phone"),
        (row(has_namesake=True), site(), None),
        (row(town="Brněnec"), site(), None),
        (row(town="Praha"), site(company_address="Pilinová 4, 140 00 Praha 4"), "name and town"),
        (row(town="Lhota", postcode="763 02"), site(company_address="Lhota 4, 277 14 Lhota"), None),
        (row(), site(company_address=None), None),
    ],
)
def test_proof(wanted, company, expected):
    assert proof(wanted, company) == expected


def test_an_ico_that_was_not_taken_for_the_operators_still_rejects():
    assert proof(row(company_in=ico(1)), site(), [ico(2)]) is None
    assert proof(row(company_in=ico(1)), site(), [ico(1)]) == "name and town"
