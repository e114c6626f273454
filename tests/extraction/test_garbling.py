import json
from dataclasses import asdict

import pytest

from firmy_crawler.extraction.stages import extract_site
from firmy_crawler.items import Page, Site
from tests.extraction.sites import ICO, record

PAGE = (
    "<title>Kovářství Šťastný</title><meta name='description' content='Vyrábíme kované mříže a vrata, šrouby i řetězy pro každý dům.'>"
    f"<h1>Kovářství Šťastný</h1><p>Železářství Šťastný s.r.o.<br>Žižkova třída 14, 591 01 Žďár nad Sázavou<br>ICO: {ICO}</p>"
    "<p>Těšíme se, že zavoláte na číslo 603 418 275</p>"
)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("utf-8", "cp1250"),
        ("utf-8", "latin-1"),
        ("utf-8", "cp1252"),
        ("cp1250", "cp1252"),
        ("iso-8859-2", "cp1250"),
        ("iso-8859-2", "latin-1"),
        ("cp1250", "iso-8859-2"),
        ("cp1250", "utf-8"),
    ],
)
def test_no_garbled_text_reaches_a_record(written, read):
    company = extract_site(
        Site("stastny.cz", [Page("https://stastny.cz/", PAGE.encode(written).decode(read, "replace"))])
    )
    assert (company.company_in, company.phones) == (ICO, ["+420603418275"])
    assert (company.company_name, company.trade_name, company.company_address) == (None, None, None)
    assert set(json.dumps(asdict(company), ensure_ascii=False)) <= {*PAGE, *map(chr, range(32, 127)), "·", "…"}


def test_foreign_letters_are_no_garbling():
    assert record(f"<p>Caffè Søren s.r.o., Kovářská 14, Liberec, IČO {ICO}</p>").company_name == "Caffè Søren s.r.o."
