from firmy_crawler.extraction.stages import extract_site
from tests.extraction.sites import ICO, record, site_of


def test_a_partial_site_is_read_and_stays_partial():
    for html, phones in (("<p>Tel. 603 418 275</p>", ["+420603418275"]), ("<p>Vítejte</p>", [])):
        site = site_of(html)
        site.status, site.status_detail = "partial", "/kontakt gave 503"
        company = extract_site(site)
        assert (company.status, company.status_detail, company.phones) == ("partial", "/kontakt gave 503", phones)


def test_a_value_is_quoted_with_the_words_around_it():
    company = record(f"<p>Provozovatel: Jiskrovna s.r.o., IČO: {ICO}, plátce DPH</p><h3>Telefon</h3><p>603 418 275</p>")
    assert company.evidence["company_in"][0].sentence == f"Provozovatel: Jiskrovna s.r.o., IČO: {ICO}, plátce DPH"
    assert company.evidence["phones"][0].sentence == "Telefon · 603 418 275"


def test_a_quote_holds_no_contact_that_the_record_left_out():
    company = record(
        "<footer>Recepce: 485 731 906, info@jiskrovna.cz</footer>"
        f"<p>Jiskrovna s.r.o., IČO {ICO}, účetní Eva Malá 603 418 275, +421 905 418 276, mala (at) jiskrovna.cz</p>"
    )
    quotes = " ".join(item.sentence for listed in company.evidence.values() for item in listed)
    assert "485 731 906, info@jiskrovna.cz" in quotes and "účetní" in quotes
    assert not any(part in quotes for part in ("603", "418", "905", "mala"))
