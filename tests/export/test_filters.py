import random

import pytest

from firmy_crawler.errors import FirmyError
from firmy_crawler.export.filters import RowFilter
from firmy_crawler.export.results import ExportRow
from firmy_crawler.record import Company

HEADERS = ["Sleva", "Rating", "Telefon", "Od", "Obrat > 1M", "Město", "Kraj"]
ROWS = [
    ExportRow(company, dict(zip(HEADERS, cells, strict=True)))
    for company, cells in [
        (
            Company(
                "a.cz",
                company_name="Žlutý kůň, s.r.o.",
                industry="institution",
                city="Praha 10 - Vršovice",
                postcode="101 00",
                municipality="Praha",
                district="Hlavní město Praha",
                region="Hlavní město Praha",
                phones=["+420601000111", "+420601000222"],
                register={"staff": "10-19", "main_nace": "25110", "founded_on": "2019-12-31"},
                answers={"eshop": True, "since": "1995"},
            ),
            ["15", "A+", "", "1. 3. 2020", "ano", "Praha 4", "Praha"],
        ),
        (
            Company(
                "b.cz",
                industry="auto",
                city="Zlín",
                postcode="760 01",
                municipality="Zlín",
                district="Zlín",
                region="Zlínský kraj",
                is_shop=False,
                register={"staff": "100-199", "main_nace": "01250", "founded_on": "2020-03-01"},
                answers={"eshop": False, "since": "2010"},
            ),
            ["1,5", "A-", "603418275, 604 270 318", "2021-01-15", "ne", "Zlín", "Zlínský"],
        ),
        (
            Company("c.cz", register={"staff": "10000+", "main_nace": "28"}, answers={"eshop": None, "since": None}),
            ["-15", "A", "", "", "", "", ""],
        ),
        (Company("d.cz", answers={"eshop": None, "since": None}), ["1 250,00 Kč", "а", "", "", "", "", ""]),
    ]
]


def kept(*where, has=(), lacks=(), rows=ROWS, warnings=None):
    keep = RowFilter(where, has, lacks)
    return "".join(row.company.id[0] for row in keep.checked(filter(keep, rows), [] if warnings is None else warnings))


@pytest.mark.parametrize(
    ("ids", "conditions"),
    [
        ("a", "industry=institution; Sleva=15; Sleva=15,0; Rating=a+; company_name~ZLUTY; company_name=zluty kun sro"),
        (
            "a",
            "region=Praha; region=Prague; district=Praha; municipality=Prague; city=Praha; city=Praha 10; Město=Prague",
        ),
        ("a", "phones=601 000 222; phones~000 222; postcode=10100; postcode<20000; Od=2020; Od<=31.12.2020; Od=3/2020"),
        ("a", "register.staff=10-49; register_staff=15; staff<20; staff=..49; register.main_nace=25; main_nace=25.11"),
        ("a", "register_founded_on<2020; Obrat > 1M=ano; eshop=ano; since<2000; Kraj=hlavní město Praha"),
        ("b", "Sleva=1.5; Rating=A-; Telefon=+420604270318; region=Zlínský; region=zlinsky kraj; district=okres Zlín"),
        ("b", "Od>2020; register_founded_on=2020-01-01..; is_shop=no; eshop=no; main_nace=01; main_nace<10"),
        ("c", "Sleva=-15; Sleva<0; Rating=A; staff>=500; staff=1000+; main_nace>25"),
        ("d", "Sleva>1000; Sleva>=1 250"),
        ("ab", "Sleva=0..100; city!=; since=yes; staff=10-199"),
        ("ac", "main_nace=25-28; main_nace=25..28"),
        ("cd", "eshop=unknown; city="),
        ("bcd", "industry!=institution; Sleva!=15; region!=Praha; phones!=601000222; eshop!=yes"),
        ("", "city=Praha 1; main_nace=250; Sleva=150"),
    ],
)
def test_conditions(ids, conditions):
    assert {condition: kept(condition) for condition in conditions.split("; ")} == dict.fromkeys(
        conditions.split("; "), ids
    )


def test_equalities_are_alternatives_and_the_rest_must_all_hold():
    assert kept("region=Praha", "region=Zlín") == "ab"
    assert kept("region!=Praha", "region!=Zlín") == "cd"
    assert kept("Sleva>0", "Sleva<10") == "b"


def test_the_users_header_wins():
    assert (kept(has=["Telefon"]), kept(has=["phone"]), kept(lacks=["telefon"]), kept(has=["eshop"])) == (
        "b",
        "a",
        "acd",
        "a",
    )
    row = ExportRow(Company("a.cz", phones=["+420601000111"]), {"phone": ""})
    assert (kept(has=["phone"], rows=[row]), kept(has=["found_phone"], rows=[row])) == ("", "a")


@pytest.mark.parametrize(("condition", "ids"), [("staff>=15", "bc"), ("main_nace=2811", ""), ("staff=15-500", "b")])
def test_a_value_that_settles_nothing_is_counted(condition, ids):
    warnings = []
    assert kept(condition, warnings=warnings) == ids
    assert warnings == [f"Left out because their value does not settle “{condition}”: 1 row."]


REFUSED = """
Sleva==15; Sleva=>15; Sleva<>15; Rating!~A; =15; Sleva>; Sleva>hodně; Sleva>1.500; Sleva=9..1; Rating>5; Od>1/2/2020;
company_name>A; industry~aut; industry>auto; region=Brno; region=Morava; district=Brno; municipality=Xyzzy; phone=601;
company_in=alfa; staff=many; main_nace=C; register_founded_on>31.2.2020; differs=colour; crawled_at>2026-03-01T12:00
"""


@pytest.mark.parametrize("condition", REFUSED.split(";"))
def test_anything_else_is_refused(condition):
    with pytest.raises(FirmyError):
        kept(condition.strip())


def test_an_ambiguous_cell_is_refused_only_where_it_matters():
    rows = [ExportRow(Company("a.cz"), {"Obrat": "1.500"})]
    assert kept("Obrat>1", rows=rows) == "a"
    with pytest.raises(FirmyError, match=r"“1\.500” may have a decimal point or thousands"):
        kept("Obrat>1000", rows=rows)


@pytest.mark.parametrize("cell", ["٣-٥", "1" * 5000 + "+", "nan", "31.2.2020"], ids=lambda cell: cell[:9])
def test_an_unreadable_cell_is_left_out_and_counted(cell):
    rows, warnings = [ExportRow(Company(id_), {"N": text}) for id_, text in [("a.cz", "4"), ("b.cz", cell)]], []
    assert kept("N>=3", rows=rows, warnings=warnings) == "a"
    assert warnings == ["Left out because their value does not settle “N>=3”: 1 row."]


def test_numbers_compare_as_in_python():
    generator = random.Random(1)
    for _ in range(200):
        cell, value = (generator.randint(-20, 20) * generator.choice([1, 0.25, 1000]) for _ in range(2))
        rows = [ExportRow(Company("a.cz"), {"N": f"{cell:,}".replace(",", " ").replace(".", ",")})]
        outcomes = {"=": cell == value, "!=": cell != value, "<": cell < value, ">=": cell >= value}
        outcomes |= {">": cell > value, "<=": cell <= value}
        assert {sign: bool(kept(f"N{sign}{value}", rows=rows)) for sign in outcomes} == outcomes
