import pytest
import xlsxwriter

from firmy_crawler.items import Lead
from firmy_crawler.sources.finding.candidates import with_search
from firmy_crawler.sources.lists.leads import read_leads


@pytest.mark.parametrize(
    ("typed", "sought"),
    [
        ("Ventilek pneu s.r.o. (NEPLATIČ)", "Ventilek pneu s.r.o."),
        ("Píst - auto, spol. s r.o. - pobočka Brno", "Píst - auto, spol. s r.o."),
        ("Píst (Czech) a.s.", "Píst (Czech) a.s."),
        ("Jan Hoblík - Truhlářství", "Jan Hoblík - Truhlářství"),
    ],
)
def test_a_note_after_the_legal_form_is_no_part_of_the_name(typed, sought):
    assert with_search(Lead(None, row={"Název": typed, "Město": "Brno"})).wanted.names == (sought,)


def searches_for(tmp_path, text, column=None):
    (path := tmp_path / "list.csv").write_text(text, encoding="utf-8")
    return [with_search(lead) for lead in read_leads(str(path), column)]


@pytest.mark.parametrize("header", ["Firma;E-mail", "Firma;Web", "IČO;Kontakt"])
def test_an_email_domain_must_prove_itself_unless_the_user_names_its_column(tmp_path, header):
    text = f"{header}\n{'27100014' if 'IČO' in header else 'Alfa s.r.o.'};eva@ucetni.example\n"
    (lead,) = searches_for(tmp_path, text)
    assert (lead.website, lead.wanted.mail_domains) == (None, ("ucetni.example",))
    assert searches_for(tmp_path, text, "B")[0].website == "ucetni.example"


@pytest.mark.parametrize(
    "row",
    [
        *("Total;54200028;;12", "Celkem:;2;;12", "Celkem za Brno;;Brno;12", "Brno Celkem;27100065;Brno;12"),
        *("Průměr;27100039;;12", "Celkem (7 firem);27100065;;12", "Počet firem: 7;27100065;;", "Σ;27100065;;12"),
        *("Brno Total;7;;12", ";-;;tis. Kč", "(text);;(obec);[Kč]", "text;číslo;text;Kč", "Company;ID;City;Turnover"),
    ],
)
def test_a_row_of_totals_or_units_is_not_looked_for(tmp_path, row):
    leads = searches_for(tmp_path, f"Firma;IČO;Město;Obrat\nTotal for Cars s.r.o.;27100014;Brno;12\n{row}\n")
    assert [(lead.website, bool(lead.wanted)) for lead in leads] == [(None, True), (None, False)]


@pytest.mark.parametrize("name", ["Šuma", "Total Brokers", "Partner", "Součet s.r.o."])
def test_a_company_whose_name_resembles_a_total_or_a_header_is_looked_for(tmp_path, name):
    leads = searches_for(tmp_path, f"Firma;IČO;Město\nAlfa s.r.o.;27100014;Brno\n{name};;Brno\n")
    assert leads[1].wanted.names == (name,)


@pytest.mark.parametrize(
    ("cells", "website"),
    [
        ("http://eva@ucetni.example;", None),
        ('"=HYPERLINK(""mailto:eva@ucetni.example"",""napište"")";', None),
        ("eva@ucetni.example;www.alfa.example", "www.alfa.example"),
    ],
)
def test_an_email_in_the_column_of_websites_is_no_website(tmp_path, cells, website):
    others = "Beta s.r.o.;beta.example;a@beta.example\nGama s.r.o.;gama.example;a@gama.example"
    leads = searches_for(tmp_path, f"Firma;Web;E-mail\n{others}\nAlfa s.r.o.;{cells}\n")
    assert leads[2].website == website


def test_a_link_to_an_email_behind_other_words_is_no_website(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "list.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["Firma", "Web"], ["Beta s.r.o.", "beta.example"], ["Alfa s.r.o."]]):
            sheet.write_row(number, 0, row)
        sheet.write_url(2, 1, "mailto:eva@ucetni.example", string="napište nám")
    assert [lead.website for lead in read_leads(str(path))] == ["beta.example", None]
