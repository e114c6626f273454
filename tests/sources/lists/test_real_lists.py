"""Lists as people have them: saved by other programs, under letterheads, on several sheets and with any headers."""

import shutil
import subprocess
import unicodedata
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl import Workbook

from firmy_crawler.errors import FirmyError
from firmy_crawler.sources.lists.companies import row_company, users_cells
from firmy_crawler.sources.lists.leads import describe_list, read_leads
from tests.support.firms import ico

ALFA, BETA, GAMA, PARENT = map(ico, range(4))
ROWS = f"Alfa s.r.o.;{ALFA};Brno;alfa.cz\nBeta a.s.;{BETA};Zlín;\nGama;;Cheb;gama.cz\n"
EXPECTED = [
    ("Alfa s.r.o.", ALFA, "Brno", "alfa.cz"),
    ("Beta a.s.", BETA, "Zlín", None),
    ("Gama", None, "Cheb", "gama.cz"),
]


def saved(tmp_path, content, name="list.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


def workbook_of(tmp_path, **sheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, text in sheets.items():
        sheet = workbook.create_sheet(name)
        for line in text.splitlines():
            sheet.append([cell or None for cell in line.split(";")])
    workbook.save(tmp_path / "list.xlsx")
    return workbook, tmp_path / "list.xlsx"


def read(path, **options):
    leads = [(row_company(lead.row), lead.website) for lead in read_leads(str(path), **options)]
    return [(row.name, row.company_in, row.town, website) for row, website in leads]


@pytest.fixture(scope="module")
def linked_workbook(tmp_path_factory):
    workbook, path = workbook_of(tmp_path_factory.mktemp("formats"), Data="Firma;Kód;Web\nAlfa\nBeta\nGama;;gama.cz")
    sheet = workbook["Data"]
    sheet["B2"], sheet["B2"].number_format = 42, "00000"
    sheet["C2"] = '=HYPERLINK("https://alfa.cz/","otevřít")'
    sheet["C3"], sheet["C3"].hyperlink = "odkaz", "https://beta.cz/"
    workbook.save(path)
    return path


def assert_links_and_zeros(path):
    leads = list(read_leads(str(path)))
    assert [lead.website for lead in leads] == ["https://alfa.cz/", "https://beta.cz/", "gama.cz"]
    assert leads[0].row["Kód"] == "00042"


def test_strict_open_xml(linked_workbook, tmp_path):
    assert_links_and_zeros(linked_workbook)
    with ZipFile(linked_workbook) as usual, ZipFile(tmp_path / "strict.xlsx", "w") as strict:
        for name in usual.namelist():
            content = usual.read(name)
            for part in (b"spreadsheetml", b"officeDocument"):
                content = content.replace(b"schemas.openxmlformats.org/%s/2006" % part, b"purl.oclc.org/ooxml/" + part)
            strict.writestr(name, content)
    assert_links_and_zeros(tmp_path / "strict.xlsx")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.slow
def test_workbooks_that_libreoffice_saves(linked_workbook):
    folder = linked_workbook.parent
    command = ["soffice", f"-env:UserInstallation={folder.as_uri()}/profile", "--headless", "--convert-to"]
    for ending in ("ods", "xls"):
        subprocess.run([*command, ending, linked_workbook], cwd=folder, check=True, capture_output=True, timeout=120)
    assert_links_and_zeros(folder / "list.ods")
    assert [row[0] for row in read(folder / "list.xls")] == ["Alfa", "Beta", "Gama"]
    assert read(folder / "list.xls")[2][3] == "gama.cz"


HTML = f"""<html><meta charset='windows-1250'><body><table>
<tr><th rowspan=2>Firma<th colspan=2>Údaje<th rowspan=2>Web<tr><th>IČO<th>Město
<tr><td>Alfa&nbsp;s.r.o.<td>{ALFA}<td>Brno<td><a href='http://alfa.cz'>alfa.cz</a>
<tr><td>Beta a.s.<td>{BETA}<td>Zlín<td>
<tr><td colspan=2><b>Gama</b><td>Cheb<td>gama.cz
</table></body></html>"""
XML = """<?xml version="1.0" encoding="UTF-8"?><Workbook><Worksheet ss:Name="Data"><Table>{}</Table></Worksheet>
</Workbook>"""


def xml_row(line):
    cells = (f'<Cell ss:Index="{at}"><Data>{cell}</Data></Cell>' for at, cell in enumerate(line.split(";"), 1) if cell)
    return f"<Row>{''.join(cells)}</Row>"


@pytest.mark.parametrize(
    "content",
    [HTML.encode("cp1250"), XML.format("".join(map(xml_row, f"Firma;IČO;Město;Web\n{ROWS}".splitlines())))],
    ids=["html", "xml"],
)
def test_markup_that_is_named_xls(tmp_path, content):
    assert read(saved(tmp_path, content, "list.xls")) == EXPECTED


@pytest.mark.parametrize(
    "above",
    [
        "Identifikace;;Kontakt;\nNázev;IČO;Město;Web",
        "Firma;Údaje;;Web\n;IČO;Město;",
        "Firma;IČO;Spojení;\n;;Obec;WWW",
        f"Omega s.r.o.;IČO: {PARENT};;www.omega.cz\nDlouhá 1, 602 00 Brno\n\nFirma;IČO;Město;Web",
        f"Firma;Omega s.r.o.;IČO;{PARENT}\nSeznam odběratelů\nFirma;IČO;Město;Web",
        f"Omega s.r.o.\n{PARENT}\ninfo@omega.cz\nOdběratel;IČ;Sídlo;Stránky",
        f"Omega s.r.o.;;;\nIČO:;{PARENT};;omega.cz\nČlen;Registrace;Působiště;Prezentace",
        f"Omega s.r.o.\n{PARENT}\nČlen;Registrace;Působiště;Prezentace",
        "Přehled;;Vytištěno 1. 3. 2026;\nFirma;IČO;Město;Web",
        "Vystavovatel;IČO vystavovatele;Město;Web",
        "Člen;IČO člena;Kde;Prezentace",
        "",
        "Seznam odběratelů\n",
        "Jaro\n",
    ],
)
def test_whatever_stands_above_the_companies(tmp_path, above):
    assert read(saved(tmp_path, f"{above}\n{ROWS}")) == EXPECTED
    assert read(workbook_of(tmp_path, Data=f"{above}\n{ROWS}")[1]) == EXPECTED


def test_a_header_that_each_page_repeats_is_no_company(tmp_path):
    assert read(saved(tmp_path, f"Firma;IČO;Město;Web\n{ROWS}" * 200)) == EXPECTED * 200


def test_a_header_of_two_rows_whose_second_has_years(tmp_path):
    (lead,) = read_leads(str(saved(tmp_path, "Firma;Web;Obrat;\n;;2024;2025\nAlfa;alfa.cz;1;2")))
    assert users_cells(lead.row) == {"Firma": "Alfa", "Web": "alfa.cz", "Obrat 2024": "1", "Obrat 2025": "2"}


def test_a_name_with_a_comma_and_no_quotes(tmp_path):
    path = saved(tmp_path, "Firma,Forma,Web\nAlfa, spol. s r.o.,s.r.o.,alfa.cz\nBeta,a.s.,beta.cz")
    assert read(path) == [("Alfa, spol. s r.o.", None, None, "alfa.cz"), ("Beta", None, None, "beta.cz")]


@pytest.mark.parametrize(
    "above",
    ["Vystavovatelé veletrhu\n\n", "Veletrh, jaro 2026\nFirma\n", f"Omega s.r.o., IČO {PARENT}\nomega.cz\nFirma\n", ""],
)
def test_one_column_of_names_keeps_its_commas(tmp_path, above):
    names = ["Hotel Lípa, Brno", "Alfa, spol. s r.o.", "Beta,a.s.", "Gama", "Škola Lhota, příspěvková organizace"]
    assert [row[0] for row in read(saved(tmp_path, above + "\n".join(names)))] == names


@pytest.mark.parametrize("separator", ";\t|")
def test_rows_that_lack_their_last_separators(tmp_path, separator):
    text = f"Firma;IČO\nAlfa, s.r.o.;{ALFA}\n" + "Beta, Gama a syn\n" * 5
    assert read(saved(tmp_path, text.replace(";", separator)))[:2] == [
        ("Alfa, s.r.o.", ALFA, None, None),
        ("Beta, Gama a syn", None, None, None),
    ]


@pytest.mark.parametrize(
    "header",
    [
        "Name;Organization 1 - Name;Phone 1 - Value;E-mail 1 - Value;Address 1 - Formatted;Website 1 - Value",
        "Person - Name;Organization - Name;Person - Phone;Person - Email;Organization - Address;Organization - Website",
        "Full Name;Company;Business Phone;E-mail Address;Business Address;Web Page",
        "A;B;C;D;E;F",
    ],
)
def test_headers_of_address_books_and_crms(tmp_path, header):
    row = "Jan Vzor;Alfa s.r.o.;604 270 318;jan@alfa.cz;Dlouhá 12, 602 00 Brno;www.alfa.cz"
    (lead,) = read_leads(str(saved(tmp_path, f"{header}\n{row}")))
    found = row_company(lead.row)
    assert (lead.website, found.name, found.address) == ("www.alfa.cz", "Alfa s.r.o.", "Dlouhá 12, 602 00 Brno")
    assert (found.phones, found.emails) == (["+420604270318"], ["jan@alfa.cz"])


@pytest.mark.parametrize("other", ["IČO mateřské firmy", "Parent IČO", "IČO plátce", "Zřizovatel", "IČO", "Vazba", ""])
def test_a_parents_ico_is_not_the_rows(tmp_path, other):
    rows = f"Alfa s.r.o.;{ALFA};\nBeta a.s.;;{PARENT}\nGama a.s.;{GAMA};{PARENT}\n"
    assert [row[1] for row in read(saved(tmp_path, f"Firma;IČO;{other}\n{rows}"))] == [ALFA, None, GAMA]
    assert [row[1] for row in read(saved(tmp_path, rows))] == [ALFA, None, GAMA]


@pytest.mark.parametrize(
    ("header", "numbers"),
    [
        ("IČO mateřské firmy", [ALFA, BETA]),
        ("Patří pod", [ALFA, BETA]),
        ("IČO nájemce", [ALFA, BETA]),
        ("Vazba", [PARENT] * 2),
    ],
)
def test_a_parents_ico_is_not_taken_where_the_list_has_no_other(tmp_path, header, numbers):
    path = saved(tmp_path, f"Firma;{header}\nAlfa s.r.o.;{numbers[0]}\nBeta a.s.;{numbers[1]}\n")
    assert [row[1] for row in read(path)] == [None, None]


def test_a_salesmans_phone_is_not_the_companys(tmp_path):
    path = saved(tmp_path, "Firma;Telefon obchodníka;Volá\nAlfa;604270318;603418275\nBeta;604270319;603418275\n")
    assert describe_list(path).columns == {"Firma": "name", "Telefon obchodníka": None, "Volá": None}


def test_the_user_says_what_columns_hold(tmp_path):
    path = saved(tmp_path, "Stánek, hala;Firma;Kód;Kde;Web\nU Lípy;Omega s.r.o.;1234;Lhotka;omega.cz\n")
    stated = "Stánek, hala=name; c=IČO, 4 = město, web=other"
    assert read(path, read_as=stated) == [("U Lípy", "00001234", "Lhotka", None)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"read_as": "Firma"}, "takes COLUMN=KIND"),
        ({"read_as": "Firma=colour"}, "The kinds are: website, name, ico"),
        ({"read_as": "Název=name"}, "no column “Název”.*Firma, IČO"),
        ({"sheet": "Jaro"}, "no sheet “Jaro”.*Data"),
    ],
)
def test_a_wrong_statement_is_refused(tmp_path, options, cause):
    with pytest.raises(FirmyError, match=cause):
        read(workbook_of(tmp_path, Data=f"Firma;IČO;Město;Web\n{ROWS}")[1], **options)


def test_every_sheet_of_companies_is_read(tmp_path, caplog):
    _, path = workbook_of(
        tmp_path,
        Morava=f"Firma;IČO;Město;Web\n{ROWS}",
        Zboží="Název;Cena\nŠroub;2\nMatice;1",
        Lidé="Jméno;E-mail\nJan;jan@omega.cz\nEva;eva@omega.cz",
        Čechy="Web;Člen\ndelta.cz;Delta s.r.o.",
    )
    assert read(path) == [*EXPECTED, ("Delta s.r.o.", None, None, "delta.cz")]
    last = users_cells(list(read_leads(str(path)))[-1].row)
    assert last == {"Firma": "", "IČO": "", "Město": "", "Web": "delta.cz", "Člen": "Delta s.r.o.", "sheet": "Čechy"}
    assert "No companies were seen on “Zboží”, “Lidé”" in caplog.text
    assert describe_list(path).sheets == {"Morava": True, "Zboží": False, "Lidé": False, "Čechy": True}
    assert read(path, sheet="morava") == EXPECTED


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.7\n1 0 obj alfa.cz", "a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0", "a picture"),
        (b"{\\rtf1 alfa.cz}", "a text document"),
        (b'[{"web": "alfa.cz"}]', "a JSON file"),
        (b"BEGIN:VCARD\nURL:alfa.cz", "an address book"),
        (b"<!doctype html><p>alfa.cz", "a web page"),
        (b"\xd0\xcf\x11\xe0", "a damaged workbook"),
        (b"PK\x03\x04...", "a damaged workbook"),
        ("word/document.xml", "a Word document"),
        ("list.csv", "a ZIP archive"),
    ],
)
def test_another_kind_of_file_is_named(tmp_path, content, kind):
    path = saved(tmp_path, content, "list.xlsx")
    if isinstance(content, str):
        with ZipFile(path, "w") as archive:
            archive.writestr(content, "alfa.cz")
    with pytest.raises(FirmyError, match=f"is {kind}.*XLSX, XLS, ODS, CSV or plain text"):
        read(path)


def test_a_formula_with_no_saved_value_is_reported(tmp_path, caplog):
    book = openpyxl.Workbook()
    for row in [["Firma", "Web"], ["Alfa s.r.o.", "alfa.example"], ["Beta s.r.o.", "=VLOOKUP(A3,D:E,2,0)"]]:
        book.active.append(row)
    book.save(path := tmp_path / "list.xlsx")
    assert [lead.website for lead in read_leads(str(path))] == ["alfa.example", None]
    assert "formulas with no saved value, first in B3" in caplog.text
    assert [warning.values for warning in describe_list(path).warnings] == [{"sheet": "Sheet", "cell": "B3"}]
    with pytest.raises(FirmyError, match="no saved value, first in A2"):
        describe_list(workbook_of(tmp_path, Data="Firma;Web\n=D2;=E2")[1])


def test_accents_that_are_stored_apart_read_as_usual(tmp_path):
    text = unicodedata.normalize("NFD", f"Název;IČO;Město;Web\n{ROWS}")
    assert read(saved(tmp_path, text)) == read(workbook_of(tmp_path, Data=text)[1]) == EXPECTED


def test_full_width_digits_read_as_usual(tmp_path):
    wide = ROWS.translate({ord(digit): ord(digit) + 0xFEE0 for digit in "0123456789"})
    assert read(saved(tmp_path, wide)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Gama;Cheb\nBeta a.s.;Zlín", ["Gama", "Beta a.s."]),
        ("Seznam zákazníků\n8;Hotel Lípa\n12;Alfa s.r.o.", ["Hotel Lípa", "Alfa s.r.o."]),
        ("Gama;\nAlfa s.r.o.;Brno\nBeta a.s.;Zlín", ["Gama", "Alfa s.r.o.", "Beta a.s."]),
        ("Alfa s.r.o.\nBeta a.s.\nPartner\nEta s.r.o.", ["Alfa s.r.o.", "Beta a.s.", "Partner", "Eta s.r.o."]),
    ],
)
def test_a_list_with_no_header_keeps_its_first_companies(tmp_path, text, names):
    assert [row[0] for row in read(saved(tmp_path, text))] == names


def test_a_row_that_may_be_a_company_is_never_skipped_in_silence(tmp_path, caplog):
    path = saved(tmp_path, "Gama;volat\nAlfa s.r.o.;12\nBeta a.s.;15")
    assert [row[0] for row in read(path)] == ["Alfa s.r.o.", "Beta a.s."]
    assert "taken for a title or a header, and are left out: “Gama, volat”" in caplog.text
    assert len(describe_list(path).warnings) == 1
    assert not describe_list(saved(tmp_path, f"Jaro\nFirma;IČO;Město;Web\n{ROWS}")).warnings


@pytest.mark.parametrize("months", [range(1, 13), range(202601, 202613)])
def test_numbers_beside_a_label_are_headers(tmp_path, months):
    text = "\n".join(";".join([name, *map(str, cells)]) for name, cells in [("Firma", months), ("Gama", [5] * 12)])
    assert [row[0] for row in read(saved(tmp_path, text))] == ["Gama"]


@pytest.mark.parametrize(
    "above",
    [
        "Kovo Liška a.s.\nIČO: 99555018",
        "Kovo Liška a.s.\nNádražní 15, 602 00 Brno\nPřehled odběratelů\n",
        "Firma:;Kovo Liška a.s.\nVytiskl:;Jana Tichá",
    ],
)
def test_a_letterhead_above_a_list_with_no_header_is_skipped_and_quoted(tmp_path, above):
    path = saved(tmp_path, f"{above}\n{ROWS}\n{ROWS}")
    assert read(path) == EXPECTED * 2
    assert "Kovo Liška a.s." in str(*describe_list(path).warnings)


@pytest.mark.parametrize(
    "top",
    [
        "Dlužníci k prověření\nIČO",
        "Kovo Liška a.s.\nIČO: 99555018",
        "Firma:;Kovo Liška a.s.\nVytiskl:;Jana Tichá\nIČO",
        "IČO:;Obrat",
    ],
)
def test_a_column_of_icos_is_read_below_a_letterhead(tmp_path, top):
    assert [row[1] for row in read(saved(tmp_path, top + "\n99102749" * 4))] == ["99102749"] * 4


@pytest.mark.parametrize(
    ("top", "warns"),
    [
        ("Kovo Liška a.s.;99555018;Brno;kovoliska.cz\n\nFirma;IČO;Město;Web", False),
        ("2. 12. 2026;;Výstup seznamu;1\nDodavatel;Kód;Kde;Stav", False),
        ("Seznam příjemců\nŽadatel;IČ žadatele;Odkud;Adresa vašich stránek", False),
        ("Seznam vystavovatelů 2026\n", False),
        ("Kovo Liška a.s.;99555018;Brno;kovoliska.cz\nFirma;IČO;Město;Web", True),
    ],
)
def test_only_rows_that_may_be_companies_are_warned_of(tmp_path, top, warns):
    description = describe_list(saved(tmp_path, f"{top}\n{ROWS}"))
    assert (description.rows, bool(description.warnings)) == (len(EXPECTED), warns)


def test_first_companies_typed_without_separators_are_kept(tmp_path):
    path = saved(tmp_path, "Pekařství U Lípy\nAlfa s.r.o.;alfa.cz\nBeta a.s.;beta.cz")
    assert [row[0] for row in read(path)] == ["Pekařství U Lípy", "Alfa s.r.o.", "Beta a.s."]


def test_a_lone_label_names_a_column_of_sole_traders(tmp_path):
    path = saved(tmp_path, "Zákazníci;;\nJan Mrázek;volat;ano\nIvo Vlk;psát;ne\nAleš Sýkora;volat;ne")
    assert [row[0] for row in read(path)] == ["Jan Mrázek", "Ivo Vlk", "Aleš Sýkora"]


def test_a_header_that_fits_its_column_beats_a_wider_title(tmp_path):
    path = saved(tmp_path, "Odběratelé;2026\nE-mail;\ninfo@alfa.cz;\ninfo@beta.cz;")
    assert describe_list(path).columns["E-mail"] == "email"
