import random
import re

import pytest
from openpyxl import Workbook

from firmy_crawler.sources.lists.companies import company_mail_domains, row_company
from firmy_crawler.sources.lists.headers import header_roles
from firmy_crawler.sources.lists.leads import describe_list, read_leads


def sites_to_try(path):
    return [lead.website or next(iter(company_mail_domains(lead.row)), None) for lead in read_leads(str(path))]


def saved(tmp_path, text):
    (tmp_path / "list.csv").write_text(text, encoding="utf-8")
    return tmp_path / "list.csv"


def companies(path, **options):
    return [row_company(lead.row) for lead in read_leads(str(path), **options)]


@pytest.mark.parametrize(
    ("role", "headers"),
    [
        ("name", "Firma; NÁZEV FIRMY; Obchodní jméno; Odběratel; companyName; Account Name; Název; Název zákazníka"),
        ("company_in", "IČO; IČ; I.Č.O.; Reg. číslo; Company ID; company_in; IČO firmy; Identifikační číslo osoby"),
        ("address", "Adresa; Sídlo; Adresa sídla; Fakturační adresa; Ulice a č.p.; Billing Street; Address line 1"),
        ("town", "Město; Obec; Název obce; Sídlo - město; Billing City; Town"),
        ("postcode", "PSČ; Adresa: PSČ; ZIP; Postal code"),
        ("phone", "Telefon; Tel.; Telefon 2; Telefonní číslo; Mobil; Phone Number; Kontaktní telefon; input_phone"),
        ("email", "E-mail; Email firmy; E-mailová adresa; Email address; Company e-mail"),
        (
            None,
            "Telefon obchodníka; IČO účetní; Fax; DIČ; Číslo zákazníka; Kontaktní osoba; Contact name; Account number",
        ),
        ("name", "Název účtu; Název obchodního partnera; Obchodní partner; Název firmy (dle OR); Oficiální název"),
        ("address", "Ulice a číslo popisné; Ulice, č.p.; Ulice a č. domu; Fakt. ulice; Místo podnikání"),
        ("town", "Město/obec; City/Town; Fakt. město; Obec nebo město"),
        ("postcode", "Billing Zip/Postal Code"),
        ("house_number", "Č.p.; Číslo popisné; Č. domu"),
        ("phone", "Tel./mobil; Mobilní telefon; Telefon (práce); Telefon do firmy"),
        ("email", "E-mail (fakturace); Elektronická pošta"),
        (None, "Část obce; Místo narození; Číslo účtu; Telefon (obchodník); Číslo obchodního partnera"),
        (None, "Webová adresa; Dodací adresa; Název produktu; ID; Poznámka; Company size; IP address"),
    ],
)
def test_usual_headers(role, headers):
    for header in headers.split("; "):
        assert header_roles((header,)) == ({role: [header]} if role else {})


def test_a_person_is_not_the_company():
    assert row_company({"Jméno": "Jan", "Firma": "Alfa"}).name == "Alfa"
    assert row_company({"Jméno": "Jan", "Příjmení": "Vzor"}).name is None


@pytest.mark.parametrize(
    "cell", ["00123455", "123455", "123455.0", "123455,00", "001 23 455", "'00123455", "CZ00123455"]
)
@pytest.mark.parametrize("header", ["IČO", "Company ID"])
def test_an_ico_however_it_is_written(header, cell):
    assert row_company({header: cell}).company_in == "00123455"


@pytest.mark.parametrize(
    ("cells", "number"),
    [
        ("99179199 / CZ99179199; 99179199 (od roku 2019); 99,179,199; 991-79-199; 9,9179199E+07", "99179199"),
        ("9,92E+07; 1E+07; 99179199, 99258382; nemá od 2019; 1.3.2020; DE12345678", None),
    ],
)
def test_other_digits_in_the_cell_make_no_ico(cells, number):
    for cell in cells.split("; "):
        assert row_company({"IČO": cell}).company_in == number, cell


@pytest.mark.parametrize(
    "cells",
    [
        {"Adresa": "Dlouhá 12, 60200 Brno"},
        {"Adresa": "Dlouhá 12\nBrno", "PSČ": "60200"},
        {"Ulice": "Dlouhá 12", "Město": "Brno", "PSČ": "60200.0"},
        {"Ulice": "Dlouhá", "Č.p.": "12", "Obec": "602 00 Brno"},
    ],
)
def test_an_address_in_one_column_or_several(cells):
    company = row_company(cells)
    assert (company.address, company.town, company.postcode) == ("Dlouhá 12, 602 00 Brno", "Brno", "602 00")


def test_a_town_is_no_address():
    company = row_company({"Sídlo": "Brno", "Firma": "n/a"})
    assert (company.address, company.town, company.name) == (None, "Brno", None)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Vlastník záznamu", ["petr@omega.cz", "eva@omega.cz", "jan@omega.cz"]),
        ("E-mail obchodníka", ["petr@omega.cz"] * 3),
        ("Odkaz do CRM", [f"https://crm.omega.cz/firma/{number}" for number in range(3)]),
        ("Rejstřík", [f"https://or.justice.cz/ias/ui/rejstrik?ico={number}" for number in range(3)]),
        ("Poznámka", ["volat", "konkurence.cz", "neplatí"]),
    ],
)
@pytest.mark.parametrize(("own", "cell"), [("E-mail", "info@alfa.cz"), ("Web", "alfa.cz")])
def test_someone_elses_addresses_are_no_websites(tmp_path, header, cells, own, cell):
    rows = zip(["Alfa", "Beta", "Gama"], cells, [cell, "", ""], strict=True)
    path = saved(tmp_path, "\n".join(map(";".join, [("Firma", header, own), *rows])))
    assert sites_to_try(path) == ["alfa.cz", None, None]


def test_an_unnamed_column_of_each_companys_own_address_counts(tmp_path):
    path = saved(tmp_path, "Firma;Jednatel\nAlfa;jan@alfa.cz\nAlfa;eva@alfa.cz\nBeta;petr@beta.cz")
    assert sites_to_try(path) == ["alfa.cz", "alfa.cz", "beta.cz"]


def test_every_phone_and_email():
    company = row_company({"Tel": "604 270 318, 541211987", "Mobil": "420604270319.0", "Mail": "A@alfa.cz; b@alfa.cz"})
    assert sorted(company.phones) == ["+420541211987", "+420604270318", "+420604270319"]
    assert company.emails == ["a@alfa.cz", "b@alfa.cz"]
    for formatted in ("604,270,318.00", "6.04270318E+08"):
        assert row_company({"Tel": formatted}).phones == ["+420604270318"]


def test_a_name_in_another_script():
    assert row_company({"Firma": "Альфа"}).name == "Альфа"


@pytest.mark.parametrize(
    "text",
    [
        "Firma;IČO;Město\nAlfa s.r.o.;123455;Brno\nBeta.cz;;Zlín\nGama;;\n",
        "Klienti;;\n\nAutor;Omega s.r.o.\nNázev;Reg. číslo;Obec\nAlfa s.r.o.;123455;Brno\nBeta;;Zlín\nGama;;\n",
        "Alfa s.r.o.;123455;Brno\nBeta a.s.;;Zlín\nGama;;\n",
    ],
)
def test_a_list_without_websites(tmp_path, text):
    first, *others = companies(saved(tmp_path, text))
    assert (first.name, first.company_in, first.town, len(others)) == ("Alfa s.r.o.", "00123455", "Brno", 2)
    assert not any(lead.website for lead in read_leads(str(tmp_path / "list.csv")))


@pytest.mark.parametrize("text", ["IČO\n123455\n", "00123455\n", "Odběratelé\nIČ\n123455\n"])
def test_a_list_of_icos(tmp_path, text):
    assert [company.company_in for company in companies(saved(tmp_path, text))] == ["00123455"]


@pytest.mark.parametrize("header", ["Firma", "Zákazníci firmy Omega s.r.o.\nFirma", "Firma;Obrat"])
def test_a_name_is_not_taken_for_the_header(tmp_path, header):
    names = ["Partner", "Alfa", "Internet servis", "Mail"]
    rows = [name + ";1" * header.count(";") for name in [*names, "Celkem"]]
    assert [company.name for company in companies(saved(tmp_path, "\n".join([header, *rows])))] == [*names, None]


@pytest.mark.parametrize("text", ["Zákazníci firmy Omega s.r.o.\nWeb\nalfa.cz", "Firmy\nWeb\nalfa.cz"])
def test_a_title_that_names_a_company_is_no_row(tmp_path, text):
    assert [lead.row for lead in read_leads(str(saved(tmp_path, text)))] == [{"Web": "alfa.cz"}]


def test_one_column_of_names_with_commas(tmp_path):
    names = ["Alfa, s.r.o.", "Beta, spol. s r.o.", "Gama"]
    assert [company.name for company in companies(saved(tmp_path, "\n".join(["Firma", *names])))] == names


def test_the_numbers_of_a_crm_are_no_icos(tmp_path):
    path = saved(tmp_path, "Company;Company ID\n" + "".join(f"Alfa;{number}\n" for number in range(123450, 123480)))
    assert {company.company_in for company in companies(path)} == {None}


def test_a_list_is_described(tmp_path):
    described = describe_list(saved(tmp_path, "Firma;Web;Mail;Obrat\nAlfa;alfa.cz;;1\n" + "Beta;;;2\n" * 9))
    assert described.columns == {"Firma": "name", "Web": "website", "Mail": "email", "Obrat": None}
    assert (described.rows, described.with_website, len(described.first_rows)) == (10, 1, 5)


def test_columns_that_an_export_added_are_left_out(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Firma", "id", "url", "company_in"])
    workbook.active.append(["Alfa", "alfa.cz", "https://alfa.cz/", "00123455"])
    sources = workbook.create_sheet("Sources")
    for row in [["url"], ["alfa.cz"], ["beta.cz"]]:
        sources.append(row)
    workbook.save(tmp_path / "filled.xlsx")

    def read(own):
        leads = read_leads(str(tmp_path / "filled.xlsx"), users_columns=lambda header: own)
        return [(lead.website, lead.row) for lead in leads]

    assert read({0: "Firma"}) == [(None, {"Firma": "Alfa"})]
    assert read({}) == [("https://alfa.cz/", None)]


def test_a_table_of_ours_that_came_from_no_list(tmp_path):
    header = "Značka;ID;Facebook;Katalog: odkazy;Úvodní stránka\n"
    rows = "Alfa;alfa.cz;https://facebook.com/alfa;https://firmy.cz/1;https://alfa.cz/\n"
    rows += "Beta;firmy.cz/2;;https://firmy.cz/2;\n"
    leads = read_leads(str(saved(tmp_path, header + rows)), users_columns=lambda header: {})
    assert [(lead.website, lead.row["Značka"]) for lead in leads] == [("https://alfa.cz/", "Alfa"), (None, "Beta")]


def test_any_cells_give_well_formed_values():
    choose = random.Random(1).choices
    headers = ["Firma", "IČO", "Company ID", "Adresa", "Č.p.", "Město", "PSČ", "Tel", "Mail", "column 3"]
    pieces = [
        "Brno",
        "602 00",
        "604270318",
        "123455",
        ".0",
        ",",
        "\n",
        " ",
        "@",
        "a.cz",
        "s.r.o.",
        "Ж",
        "²",
        "-",
        "12/",
    ]
    for _ in range(500):
        company = row_company({header: "".join(choose(pieces, k=3)) for header in choose(headers, k=5)})
        assert re.fullmatch(r"[0-9]{8}", company.company_in or "0" * 8)
        assert re.fullmatch(r"[0-9]{3} [0-9]{2}", company.postcode or "000 00")
        assert all(re.fullmatch(r"\+420[0-9]{9}", phone) for phone in company.phones)
