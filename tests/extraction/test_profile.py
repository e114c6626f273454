import pytest

from firmy_crawler.extraction.profile.filling import add_profile
from firmy_crawler.extraction.reading.page import read_page
from firmy_crawler.items import Page
from firmy_crawler.record import Company


def profile(html):
    company = Company("alfa.example")
    add_profile(company, [read_page(Page("https://alfa.example/", html))])
    return company


def summary(text):
    return f'<meta name="description" content="{text}">'


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            summary("Alfa, spol. s r.o. vyrábí dubové sudy. Volejte 603 418 275."),
            "Alfa, spol. s r.o. vyrábí dubové sudy.",
        ),
        (summary("Máte žízeň? Vaříme pivo z vlastního chmele."), "Vaříme pivo z vlastního chmele."),
        (
            summary("Další web používající WordPress") + "<p>Vítejte u nás. Od roku 1994 se zabýváme opravami varhan.",
            "Od roku 1994 se zabýváme opravami varhan.",
        ),
        ("<title>Veterinární ordinace Na Kopci</title><p>Vítejte", "Veterinární ordinace Na Kopci"),
        ("<p>Tento web poskytuje služby s pomocí souborů cookie, s čímž souhlasíte.", None),
        ("<p>Od 12. 8. nabízíme servis kol jen po předchozí domluvě s vedoucím.", None),
        (summary("Servis kotlů zajišťuje Dana Vrbová, tel. 731 318 264"), None),
        (summary("Polní 372/2, Ostrava-Poruba, 708 00, první patro vlevo"), None),
        (summary("Od 3. do 10. července 2031 proběhne další ročník festivalu."), None),
        ("<title>Úvod</title><p>Vítejte na našich nových stránkách, na kterých stále pracujeme.", None),
    ],
)
def test_description(html, expected):
    assert profile(html).description == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<meta name="generator" content="Slider 6"><meta name="Generator" content="WordPress 6.5">', "wordpress"),
        ('<link rel="stylesheet" href="/wp-content/themes/alfa/style.css">', "wordpress"),
        ('<meta name="generator" content="WordPress"><link href="/wp-content/themes/mioweb3/a.css">', "mioweb"),
        ('<meta name="web_author" content="Shoptet.cz">', "shoptet"),
        ('<body class="wnd-page">', "webnode"),
        ('<footer><a href="https://www.igalileo.cz/">Redakční systém</a></footer>', "galileo"),
        ('<p>Stavíme weby na WordPressu a Shoptetu<img src="https://jinde.example/wp-content/themes/a.png">', None),
        ('<meta name="author" content="Blogger Karel Ghost">', None),
    ],
)
def test_platform(html, expected):
    assert profile(html).cms == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<script src="https://cdn.myshoptet.com/a.js"></script>', True),
        ('<a href="/kosik/">0</a><p>Sud 4 200 Kč', True),
        ("<p>Sud 4 200 Kč <button>Přidat do košíku</button>", True),
        ('<nav><a href="https://eshop.alfa.example/">E-shop</a></nav>', True),
        ('<body class="woocommerce-no-js"><script>var cart = "Košík"</script><p>Střih 400 Kč', False),
        ('<nav><a href="/rezervace">Objednat online</a></nav><p>Střih 400 Kč', False),
        ('<a href="/cart/">Košík</a><p>Fotografie z cest', False),
        ('<p>Pleteme <a href="/kosikarstvi">košíky</a> od 300 Kč', False),
    ],
)
def test_shop(html, expected):
    assert profile(html).is_shop is expected
