import pytest

from firmy_crawler.sources.geography.locating import locate
from firmy_crawler.sources.register.codes import nace_name, narrowest_trades, staff_band, staff_bands, staff_limits


def test_the_bands_of_staff_leave_no_gap():
    limits = list(map(staff_limits, staff_bands().values()))
    assert [least for least, _ in limits] == [0, *(most + 1 for _, most in limits[:-1])]
    assert list(map(staff_band, ["210", "110", "000", None])) == ["10-19", "0", None, None]


def test_a_trade_has_one_name_however_many_zeros_it_gains():
    assert nace_name("31") == nace_name("310") == nace_name("31000") == "Výroba nábytku"
    assert [nace_name(code) for code in ("00", "45200", "310000", None)] == [None] * 4


def test_a_code_covers_the_narrower_ones():
    assert narrowest_trades("28110") < narrowest_trades("281") < narrowest_trades("28") < narrowest_trades("C")


@pytest.mark.parametrize(
    ("town", "postcode", "district"),
    [
        ("Harrachov", "512 46", "Jablonec nad Nisou"),
        ("Holýšov", "345 62", "Plzeň-jih"),
        ("Bukovec", "345 62", "Plzeň-jih"),
        ("Černíky", "289 15", "Kolín"),
        ("Valašské Příkazy", "756 12", "Zlín"),
    ],
)
def test_a_municipality_that_changed_its_district_is_in_the_present_one(town, postcode, district):
    assert locate(town, postcode).district == district
