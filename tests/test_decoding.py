import pytest

from firmy_crawler.decoding import decode_page

TEXT = "<p>Truhlářství Šťastný, Žižkova 5, Ústí nad Orlicí. Nábytek šitý na míru vyrábíme už třicet let.</p>"


@pytest.mark.parametrize("encoding", ["iso-8859-2", "cp1250", "utf-8", "utf-16"])
@pytest.mark.parametrize("content_type", [None, "text/html", "text/html; charset=klingon"])
def test_a_page_that_declares_no_charset(encoding, content_type):
    assert decode_page(TEXT.encode(encoding), content_type) == TEXT


def test_a_declared_charset_is_believed():
    assert decode_page("š".encode("iso-8859-2"), "text/html; charset=iso-8859-2") == "š"
    assert decode_page("<meta charset=windows-1250>š".encode("cp1250")).endswith("š")
