import struct

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from firmy_crawler.errors import FirmyError
from firmy_crawler.items import Wanted
from firmy_crawler.sources.places.lookup import candidate_websites
from firmy_crawler.sources.places.search import count_places, search_for
from tests.sources.places.overture import DENTIST, GARAGE, place, saved, table


def names(path, what="autoservis", where="Brno"):
    return [listing.name for listing in search_for(what, where, path).listings()]


@pytest.mark.parametrize("form", ["parquet", "geojson", "geojsonseq"])
def test_only_open_czech_places_of_the_trade(tmp_path, form):
    near_border = {"town": None, "country": None, "point": (48.72, 16.64)}
    path = saved(
        tmp_path,
        [
            place("Alfa"),
            place("Brzdy", [*GARAGE, "brake_service_and_repair"]),
            place("Čtyři kola", None, basic_category="automotive_repair", addresses=[]),
            place("Dovolená", operating_status="temporarily_closed", confidence=None),
            place("Zubař", DENTIST),
            place("Bez oboru", None, addresses=None),
            place("Novinka", ["brand_new_category"]),
            place("Zavřeno", operating_status="permanently_closed"),
            place("Zmizelo", confidence=0),
            place(None),
            place("Werkstatt", town="Poysdorf", postcode="2170", country="AT", point=(48.67, 16.63)),
            place("Garage", postcode="2165", **near_border),
            place("Irgendwo", postcode=None, **near_border),
        ],
        form,
    )
    assert names(path) == names(path, where="Brno+80km") == ["Alfa", "Brzdy", "Čtyři kola", "Dovolená"]
    assert names(path, "brand new category") == ["Novinka"]
    assert len(names(path, "")) == 7


def test_a_place_becomes_a_listing(tmp_path):
    websites = ["https://www.firmy.cz/detail/1", "facebook.com/alfa", None, "http://alfa.test/brno?utm_source=x"]
    row = place(" Alfa ", street="Dlouhá 1", websites=websites, phones=["604270318", "?"], emails=["Info@alfa.cz"])
    [listing] = search_for("garage", "Brno", saved(tmp_path, [row])).listings()
    assert (listing.id, listing.name) == (f"overturemaps.org/{row['id']}", "Alfa")
    assert (listing.website, listing.address) == ("http://alfa.test/brno", "Dlouhá 1, 602 00 Brno")
    assert (listing.phones, listing.emails) == (["+420604270318"], ["info@alfa.cz"])
    assert (listing.categories, listing.latitude) == (["autoservis", "automotive_repair"], 49.195)


def test_duplicates_are_joined_but_not_branches_or_neighbours(tmp_path):
    site, phone = {"websites": ["alfa.test"]}, {"phones": ["+420604270318"]}
    first = place("Autoservis Alfa", street="Dlouhá 1", confidence=0.99, **phone)
    rows = [
        place("AUTOSERVIS ALFA s.r.o.", street="Dlouhá 345/1", point=(49.1953, 16.608), **site),
        first,
        first,
        place("Autoservis Alfa", street="Dlouhá 1", town="Brno-střed", postcode="60200", point=(49.25, 16.5)),
        place("Alfa", street="", **phone),
        place("Autoservis Alfa", street="Krátká 9", point=(49.22, 16.6), **site, **phone),
        place("Beta", street="Dlouhá 1", **phone),
    ]
    found = search_for("garage", "Brno", saved(tmp_path, rows)).listings()
    assert [(listing.name, listing.address[:8], listing.website) for listing in found] == [
        ("Autoservis Alfa", "Dlouhá 1", "https://alfa.test/"),
        ("Autoservis Alfa", "Krátká 9", "https://alfa.test/"),
        ("Beta", "Dlouhá 1", None),
    ]
    assert count_places("garage", "Brno", tmp_path / "own.parquet") == (3, 2)


def test_a_file_with_few_columns(tmp_path):
    pq.write_table(
        table([place("Alfa")]).select(["id", "names", "taxonomy", "geometry", "websites", "addresses"]),
        tmp_path / "few.parquet",
    )
    assert names(tmp_path / "few.parquet") == ["Alfa"]


def test_a_renamed_column_is_refused(tmp_path):
    pq.write_table(table([place("Alfa")]).rename_columns({"websites": "urls"}), tmp_path / "new.parquet")
    row = place("Alfa", urls=["alfa.test"])
    del row["websites"]
    for path in (tmp_path / "new.parquet", saved(tmp_path, [row], "geojsonseq")):
        with pytest.raises(FirmyError, match="lacks `websites`"):
            names(path)


def test_a_renamed_category_is_never_an_empty_success(tmp_path):
    path = saved(tmp_path, [place("Alfa", ["automotive_repair_shop"]), place("Zub", ["dental_clinic"])])
    with pytest.raises(FirmyError, match=r"no place of the category `automotive_repair`.*automotive_repair_shop"):
        count_places("autoservis", "Brno", path)
    assert "`automotive_repair` (autoservis)" in search_for("autoservis, zubař", "Brno", path).missing_trades_warning()
    assert search_for("zubař", "Zlín", path).missing_trades_warning() is None
    assert count_places("automotive_repair_shop", "Brno", path) == (1, 0)


def test_a_bad_file_names_the_cause(tmp_path):
    path = tmp_path / "bad.parquet"
    with pytest.raises(FirmyError, match="no file"):
        names(path)
    for content, cause in [(b"", "neither"), (b"a,b\n", "neither"), (b"\xff\x00", "neither"), (b"PAR1..", "damaged")]:
        path.write_bytes(content)
        with pytest.raises(FirmyError, match=cause):
            names(path)
    for other, cause in [(pa.table({"a": [1]}), "lacks `id`"), (table([]).drop_columns("taxonomy"), "`taxonomy`")]:
        pq.write_table(other, path)
        with pytest.raises(FirmyError, match=cause):
            names(path)


def test_websites_are_proposed_by_name_and_town(tmp_path):
    zlin = {"town": "Zlín", "postcode": "760 01", "point": (49.22, 17.66)}
    rows = [
        place("Krupka", websites=["krupka-zlin.test"], **zlin),
        place("Pekárna Krupka", websites=["pekarna.test"]),
        place("Krupka bar", websites=["bar.test"], **zlin),
        place("KRUPKA", websites=["facebook.com/krupka"]),
        place("Auto Mix", websites=["mix.test"]),
        place("Autoservis Ojnice", websites=["ojnice.test"]),
        place("Autoservis Beta Brno", websites=["beta.test"]),
    ]
    wanted = [("Krupka, spol. s r.o.", "Brno"), ("Automix a.s.", None), ("Ojnice motory Brno", "Brno")]
    wanted += [("Ojnice motory", "Zlín"), ("Autoservis Omega", "Brno")]
    wanted = [Wanted((name,), town=town) for name, town in wanted]
    assert candidate_websites(wanted, saved(tmp_path, rows)) == {
        wanted[0]: ["https://pekarna.test/", "https://krupka-zlin.test/"],
        wanted[1]: ["https://mix.test/"],
        wanted[2]: ["https://ojnice.test/"],
    }


def test_websites_are_proposed_by_phone_and_address(tmp_path):
    rows = [
        place("Sladký sen", websites=["dorty.test"], phones=["603 418 100"]),
        place("U Kotvy", websites=["kotva.test"], street="Lodní 120/7"),
        place("U Vesla", websites=["veslo.test"], street="Lodní 9"),
        place("U Kormidla", websites=["kormidlo.test"], street="Lodní 7", town="Zlín", postcode="760 01"),
        *(place("Kancelář", websites=[f"najemce{number}.test"], street="Věžová 1") for number in range(7)),
    ]
    wanted = [
        Wanted(("Alfa s.r.o.",), phones=("+420603418100",)),
        Wanted(("Beta s.r.o.",), address="Lodní 7, 602 00 Brno"),
        Wanted(("Gama s.r.o.",), address="Věžová 1, 602 00 Brno"),
    ]
    expected = {wanted[0]: ["https://dorty.test/"], wanted[1]: ["https://kotva.test/"]}
    assert candidate_websites(wanted, saved(tmp_path, rows)) == expected


def test_nothing_is_downloaded_for_a_look_up_or_a_count(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRMY_PLACES", str(tmp_path / "places.parquet"))
    assert (candidate_websites([Wanted(("Alfa",))]), count_places("zubař", "Brno")) == ({}, None)
    assert list(tmp_path.iterdir()) == []


def test_an_older_category_counts_where_a_place_has_no_other(tmp_path):
    rows = [
        place(name, trade, categories={"primary": GARAGE[-1]}) for name, trade in [("Alfa", None), ("Zub", DENTIST)]
    ]
    older = table(rows).append_column("categories", pa.array([row["categories"] for row in rows]))
    pq.write_table(older, tmp_path / "older.parquet")
    for path in (tmp_path / "older.parquet", saved(tmp_path, rows, "geojson")):
        assert names(path) == ["Alfa"]
        assert search_for("autoservis", "Brno", path).missing_trades_warning() is None


def test_coordinates_come_from_the_geometry_of_a_file_with_no_bbox(tmp_path):
    rows = [
        place("Alfa", point=(49.3, 16.6), addresses=None),
        place("Beta", geometry=struct.pack(">BIdd", 0, 1, 16.61, 49.2)),
        place("Gama", geometry=None),
        place("Praha", point=(50.08, 14.42), addresses=None),
    ]
    pq.write_table(table(rows).drop_columns("bbox"), tmp_path / "own.parquet")
    found = search_for("", "Brno+20km", tmp_path / "own.parquet").listings()
    assert [(one.latitude, one.longitude) for one in found] == [(49.3, 16.6), (49.2, 16.61), (None, None)]
