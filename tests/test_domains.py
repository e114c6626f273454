import random

import pytest

from firmy_crawler.domains import host_of, is_marketplace, is_social, registered_domain, site_id, web_url


@pytest.mark.parametrize(
    ("address", "site"),
    [
        ("hoblik.cz", "hoblik.cz"),
        (" HTTPS://WWW.Hoblik.CZ./Kontakt?a=1#b ", "hoblik.cz"),
        ("http://jana:heslo@hoblik.cz:80/", "hoblik.cz"),
        ("//hoblik.cz", "hoblik.cz"),
        ("hoblik.cz/jdi?kam=https://jinam.cz", "hoblik.cz"),
        ("hoblik.webnode.cz", "hoblik.webnode.cz"),
        ("hoblík.eu", "xn--hoblk-2sa.eu"),
        ("127.0.0.1:8000/x", "127.0.0.1:8000"),
        ("http://[::1]:8000", "[::1]:8000"),
        ("https://cs-cz.facebook.com/Hoblik.Priklad/about?ref=x", "facebook.com/hoblik.priklad"),
        ("facebook.com/profile.php?id=1234", "facebook.com/1234"),
        ("linkedin.com/company/hoblik-priklad/about/", "linkedin.com/company/hoblik-priklad"),
        ("sites.google.com/view/hoblik-priklad/kontakt", "sites.google.com/view/hoblik-priklad"),
        ("skola.example/~hoblik/a.html", "skola.example/~hoblik"),
        ("info@hoblik.cz", None),
        ("ftp://hoblik.cz", None),
        ("hoblik", None),
        ("hob lik.cz", None),
        ("hoblik.cz:99999", None),
        ("", None),
    ],
)
def test_site_id(address, site):
    assert site_id(address) == site


def test_kinds_of_hosts():
    assert is_social("https://m.facebook.com/hoblik.priklad")
    assert is_marketplace("https://hoblik-priklad.heureka.cz/")
    assert is_marketplace("https://www.webnode.cz/")
    assert not any(map(is_marketplace, ["hoblik.webnode.cz", "sites.google.com/view/hoblik-priklad", "mojefirmy.cz"]))
    assert registered_domain("shop.hoblik.co.uk") == "hoblik.co.uk"


@pytest.mark.slow
def test_any_text_gives_a_stable_url_or_none():
    pieces = [
        "http://",
        "https://",
        "www.",
        "hoblik",
        ".cz",
        ".",
        "/",
        ":",
        "80",
        "@",
        "[",
        "]",
        "?",
        "#",
        " ",
        "ř",
        "%",
        "\\",
        "~",
        "\0",
    ]
    generator = random.Random(4)
    urls = [web_url("".join(generator.choices(pieces, k=generator.randint(1, 7)))) for _ in range(20_000)]
    assert sum(map(bool, urls)) > 100
    for url in filter(None, urls):
        assert web_url(url) == url.strip()
        assert site_id(url) and host_of(url)
