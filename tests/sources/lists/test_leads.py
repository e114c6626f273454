import csv
import io
import random
import tracemalloc
from datetime import datetime

import pytest
from openpyxl import Workbook

from firmy_crawler.errors import FirmyError
from firmy_crawler.sources.lists.companies import users_cells
from firmy_crawler.sources.lists.leads import read_leads
from firmy_crawler.sources.lists.websites import website_in

HEADER = ["Zákazník", "IČO", "Web", "Poznámka"]
ROWS = [
    ["Žlutý kůň, s.r.o.", "00123455", "zlutykun.cz", "platí; občas"],
    ["Šťastná řepa a.s.", "", "", 'říkají "hned"'],
    ["Dřevo Ťuk", "27000001", "https://www.drevotuk.cz/", "dva\nřádky"],
    ["Žlutý kůň, s.r.o.", "00123455", "zlutykun.cz", ""],
]
EXPECTED = [(row[2] or None, dict(zip(HEADER, row, strict=True))) for row in ROWS]


def leads_of(path, column=None):
    return [(lead.website, users_cells(lead.row)) for lead in read_leads(str(path), column)]


def websites_of(path, column=None):
    return [website for website, _ in leads_of(path, column)]


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "list.csv"
    path.write_bytes(text.encode(encoding))
    return path


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def workbook_of(tmp_path, **sheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(tmp_path / "list.xlsx")
    return workbook, tmp_path / "list.xlsx"


@pytest.mark.parametrize("seed", range(60))
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, seed):
    choose = random.Random(seed).choice
    above = choose(
        [
            [],
            [["Zákazníci a jejich weby, 2026"], []],
            [["Přehled", "", "", ""], ["", "", "", ""]],
            [["Vytvořil", "obchod@nasefirma.cz"], ["Zdroj", "crm.nasefirma.cz"]],
        ]
    )
    rows = [*above, HEADER, *ROWS[:2], *choose([[], [[]], [["", " ", "", ""]]]), *ROWS[2:]]
    extra = choose([[], [""]])
    text = as_csv(
        [row + extra for row in rows],
        delimiter=choose(";,\t|"),
        quoting=choose([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=choose(["\r\n", "\n"]),
    )
    assert leads_of(saved(tmp_path, text, choose(["utf-8", "utf-8-sig", "cp1250", "utf-16"]))) == EXPECTED


def test_a_sep_line_names_the_separator(tmp_path):
    assert leads_of(saved(tmp_path, "sep=;\r\n" + as_csv([HEADER, *ROWS], delimiter=";"))) == EXPECTED


def test_the_encoding_is_found_when_the_first_accent_comes_late(tmp_path):
    text = "web;firma\n" + "alfa.cz;Alfa\n" * 10_000 + "beta.cz;Žluťásek\n"
    assert leads_of(saved(tmp_path, text, "cp1250"))[-1][1]["firma"] == "Žluťásek"


@pytest.mark.parametrize(
    ("text", "websites"),
    [
        ("alfa.cz\n\n# pozdeji, snad\nbeta.cz", ["alfa.cz", "beta.cz"]),
        ("alfa.cz,beta.cz, gama.cz\n", ["alfa.cz", "beta.cz", "gama.cz"]),
        ("Seznam webů\n\nURL\nalfa.cz\nnemá\nbeta.cz\n", ["alfa.cz", None, "beta.cz"]),
        ("Prezentace\nalfa.cz\n", ["alfa.cz"]),
        ("Alfa;;Brno\nBeta;beta.cz;Zlín\n", [None, "beta.cz"]),
        ("Web\nnemá web\nbeta.cz\n", [None, "beta.cz"]),
        ("Firma;Prezentace\nAlfa;nemá\nBeta;beta.cz\n", [None, "beta.cz"]),
        ("Firma;Web\nAlfa;nemá web\nBeta;beta.cz\n", [None, "beta.cz"]),
        ("#;Web\n#1;alfa.cz\n#2;\n", ["alfa.cz", None]),
        ("Firma;E-mail\nAlfa;jan@alfa.cz\nBeta;beta@seznam.cz\n", [None, None]),
        ("Firma;Web;Mail\nAlfa;;jan@alfa.cz\nBeta;beta.cz;eva@ucetni.cz\n", [None, "beta.cz"]),
        ("Web;Mail\n;jan@alfa.cz\nbeta.cz;eva@ucetni.cz\n", ["alfa.cz", "beta.cz"]),
        ("url,website\nhttps://mapy.test/1,alfa.cz\nhttps://mapy.test/2,\n", ["alfa.cz", None]),
        ("Název;Adresa\nAlfa.cz;alfa.cz\nBeta s.r.o.;beta.cz\nGama;gama.cz\n", ["alfa.cz", "beta.cz", "gama.cz"]),
        ("Web;Web konkurence\nalfa.cz;beta.cz\n;gama.cz\n", ["alfa.cz", None]),
        ("Firma;Web;Firmy.cz\nAlfa;alfa.cz;https://www.firmy.cz/detail/1\n", ["alfa.cz"]),
        ("id,url\nalfa.cz,https://alfa.cz/\nfirmy.cz/1,\n", ["https://alfa.cz/", None]),
        ("facebook.com/alfa\nfacebook.com/beta\n", ["facebook.com/alfa", "facebook.com/beta"]),
        ('Firma;Web\n"Alfa" s.r.o.;alfa.cz\n', ["alfa.cz"]),
    ],
)
def test_the_websites_are_found(tmp_path, text, websites):
    assert websites_of(saved(tmp_path, text)) == websites


@pytest.mark.parametrize("column", ["Nový", "novy", "C", "3"])
def test_a_column_can_be_named(tmp_path, column):
    path = saved(tmp_path, "Firma;Starý;Nový\nAlfa;alfa.cz;alfa.eu\nBeta;beta.cz;beta.eu\n")
    assert websites_of(path, column) == ["alfa.eu", "beta.eu"]


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", None, "is empty"),
        ("Firma;Web\n", None, "no rows"),
        ("Obrat;Město\n12;Brno\n", None, "no column of websites.*Obrat, Město"),
        ("Firma;Web\nAlfa;alfa.cz\n", "Stránky", "no column “Stránky”.*Firma, Web"),
        ("Starý web;Nový web\nalfa.cz;alfa.eu\nbeta.cz;beta.eu\n", None, "both “Starý web” and “Nový web”"),
        ('Firma;Web\n"Alfa;alfa.cz\nBeta;beta.cz\n', None, "line 2: a quote"),
        ("\0\1\2", None, "not a text file"),
    ],
)
def test_a_bad_list_names_the_cause(tmp_path, text, column, cause):
    with pytest.raises(FirmyError, match=cause):
        leads_of(saved(tmp_path, text), column)


def test_repeated_and_missing_headers_lose_no_cell(tmp_path):
    path = saved(tmp_path, "Tel;Web;Tel;\n1;alfa.cz;2;3\n")
    assert leads_of(path)[0][1] == {"Tel": "1", "Web": "alfa.cz", "Tel (3)": "2", "column 4": "3"}


@pytest.mark.parametrize("argument", ["zakaznici.xlsx", "data/list.txt", "zakaznici", "./seznam"])
def test_a_missing_file_is_not_taken_for_a_domain(argument):
    with pytest.raises(FirmyError, match="neither a file"):
        read_leads(argument)


def test_addresses_on_the_command_line():
    leads = list(read_leads("alfa.cz, http://127.0.0.1:8000/a.txt,localhost:81," + "beta.cz," * 100))
    assert [lead.website for lead in leads[:3]] == ["alfa.cz", "http://127.0.0.1:8000/a.txt", "localhost:81"]
    assert len(leads) == 103


def test_a_workbook_keeps_zeros_dates_and_order(tmp_path):
    rows = [["Odběratelé"], [], ["IČO", "WWW", "Od", "Obrat"], [123455, "alfa.cz", datetime(2020, 3, 1), 10.5]]
    workbook, path = workbook_of(tmp_path, Úvod=[["Interní"]], Data=rows)
    workbook["Data"]["A4"].number_format = "00000000"
    workbook.save(path)
    assert leads_of(path) == [("alfa.cz", {"IČO": "00123455", "WWW": "alfa.cz", "Od": "2020-03-01", "Obrat": "10.5"})]


def test_a_stray_cell_far_away_costs_nothing(tmp_path):
    workbook, path = workbook_of(tmp_path, Data=[["Web"], ["alfa.cz"]])
    workbook["Data"]["XFD100000"].number_format = "0.00"
    workbook.save(path)
    assert leads_of(path) == [("alfa.cz", {"Web": "alfa.cz"})]


def test_a_hyperlink_behind_a_cell_is_its_website(tmp_path):
    workbook, path = workbook_of(tmp_path, Data=[["Firma", "Web"], ["Alfa", "odkaz"], ["Beta", "beta.cz"]])
    workbook["Data"]["B2"].hyperlink = "https://alfa.cz/"
    workbook["Data"]["B3"].hyperlink = "https://stara-beta.cz/"
    workbook.save(path)
    assert websites_of(path) == ["https://alfa.cz/", "beta.cz"]


@pytest.mark.slow
def test_a_long_list_streams(tmp_path):
    path = saved(tmp_path, "".join(f"firma{number}.cz;{'poznámka ' * 20}\n" for number in range(8000)))
    next(read_leads(str(path)))  # imports and caches
    tracemalloc.start()
    count = sum(1 for _ in read_leads(str(path)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 8000
    assert peak < path.stat().st_size


@pytest.mark.parametrize(
    ("cell", "website"),
    [
        ("  WWW.Alfa.CZ ", "www.Alfa.CZ"),
        ("http//alfa.cz", "http://alfa.cz"),
        ("https:/alfa.cz", "https://alfa.cz"),
        ("htp://https://alfa.cz/", "https://alfa.cz/"),
        ("www. alfa.cz", "www.alfa.cz"),
        ("www,alfa,cz", "www.alfa.cz"),
        ("alfa .cz", "alfa.cz"),
        ("\u200balfa.cz.\xa0", "alfa.cz"),
        ("<alfa.cz>", "alfa.cz"),
        ("web: alfa.cz (starý)", "alfa.cz"),
        ("Alfa spol.sro (www.alfa.cz)", "www.alfa.cz"),
        ("alfa.cz, beta.cz", "alfa.cz"),
        ("alfa.cz,2beta.cz", "alfa.cz"),
        ("jan@beta.cz; alfa.cz", "alfa.cz"),
        ("pekařství-žito.cz", "pekařství-žito.cz"),
        ("Jan Vzor <Jan.Vzor@Alfa.cz>", "alfa.cz"),
        ("mailto:info@alfa.cz", "alfa.cz"),
        ("jan@gmail.com, info@alfa.cz", "alfa.cz"),
        ("jan.vzor@seznam.cz", None),
        ('=HYPERLINK("https://alfa.cz/";"Náš web")', "https://alfa.cz/"),
        ("/url?q=https://alfa.cz/o-nas&opi=79508299&sa=U", "https://alfa.cz/o-nas"),
        ("https://www.google.com/url?sa=t&url=https%3A%2F%2Falfa.cz%2F&usg=1", "https://alfa.cz/"),
        ("https://l.facebook.com/l.php?u=https%3A%2F%2Falfa.cz%2F&h=1", "https://alfa.cz/"),
        ("https://alfa.cz/url?q=https://beta.cz/", "https://alfa.cz/url?q=https://beta.cz/"),
        ("Alfa s.r.o.", None),
        ("Brno, CZ", None),
        ("n/a", None),
        ("12.5.2020", None),
        ("file:///etc/passwd", None),
        ("a." * 5000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_untidy_cell(cell, website):
    found, problem = website_in(cell)
    assert found == website
    assert bool(problem) == (website is None)
