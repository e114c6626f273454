import pytest

from firmy_crawler.extraction.profile.filling import closure_notice
from firmy_crawler.extraction.reading.page import read_page
from firmy_crawler.items import Page
from firmy_crawler.record import Company
from tests.support.firms import page


def notice_in(text):
    home = read_page(Page("https://hoblik.example/", page(f"<h1>Nábytek na míru</h1><p>{text}</p>")))
    return closure_notice(home, Company("hoblik.example", company_name="Truhlářství Hoblík s.r.o."))


@pytest.mark.parametrize(
    "text",
    [
        "Společnost ukončila činnost",
        "SPOLEČNOST UKONČILA ČINNOST K 31. 12. 2026.",
        "Firma Hoblík s.r.o. ukončila svou činnost. Děkujeme za přízeň.",
        "Vážení zákazníci, oznamujeme vám, že naše firma ke dni 30. června 2026 ukončila podnikatelskou činnost.",
        "Truhlářství Hoblík ukončilo k 1.3.2026 svoji činnost.",
        "Po třiceti letech jsme ukončili činnost.",
        "K 31. 12. 2026 ukončujeme svou činnost.",
        "Činnost společnosti byla ukončena.",
        "Oznámení o ukončení činnosti",
    ],
)
def test_a_notice_is_found(text):
    assert "konč" in notice_in(text).lower()


@pytest.mark.parametrize(
    "text",
    [
        "Pobočka v Kolíně ukončila činnost.",
        "Společnost ukončila činnost v oblasti pronájmu.",
        "Společnost Ponk a.s. ukončila činnost, její zákazníky přebíráme.",
        "Pokud firma ukončila činnost, zajistíme její likvidaci.",
        "Vaše společnost ukončila činnost?",
        "V roce 1948 firma ukončila činnost a obnovili jsme ji po revoluci.",
        "Firma ukončila činnost v roce 1951.",
        "Společnost neukončila činnost.",
        "Zajistíme ukončení činnosti společnosti.",
        "Pan Dláto ukončil činnost.",
    ],
)
def test_other_news_is_no_notice(text):
    assert notice_in(text) is None
