import pytest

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
    ["Total;54200028;;12", "Celkem:;2;;12", "Celkem za Brno;;Brno;12", ";-;;tis. Kč", "(text);;(obec);[Kč]"],
)
def test_a_row_of_totals_or_units_is_not_looked_for(tmp_path, row):
    leads = searches_for(tmp_path, f"Firma;IČO;Město;Obrat\nTotal for Cars s.r.o.;27100014;Brno;12\n{row}\n")
    assert [(lead.website, bool(lead.wanted)) for lead in leads] == [(None, True), (None, False)]
