"""Pages that are too deep, too wide or too long: each is read whole, or its record says what was left out."""

import pytest

from firmy_crawler.extraction.reading.styles import rules_in
from tests.extraction.sites import ICO, document_of, json_ld, record, rows, weekdays

FOOTER = f'<footer>Jiskrovna s.r.o.<br>IČO: {ICO}<br><a href="mailto:info@jiskrovna.cz">Napište nám</a></footer>'


@pytest.mark.parametrize("tag", ["<font>", "<div>", "<table><tr><td>"])
@pytest.mark.parametrize("count", [300, 2100, 5000])
@pytest.mark.slow
def test_what_follows_unclosed_tags_is_read(tag, count):
    company = record(f"{tag}a &lt;b " * count + f"<script>var a = 1 < 2, tel = '603 418 275'</script>{FOOTER}")
    assert (company.status, company.company_name, company.company_in) == ("ok", "Jiskrovna s.r.o.", ICO)
    assert (company.emails, company.phones) == (["info@jiskrovna.cz"], [])


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<p>Kováme brány a mříže.</p>" * 20_000, "first and last 200,000 characters"),
        ("".join(f"<p>a{number}@jiskrovna.cz</p>" for number in range(2001)), "first 2,000 phone numbers and e-mail"),
        (json_ld("{}") * 60 + json_ld('{"@type": "Store", "telephone": "603 418 275"}'), "more JSON-LD than is read"),
    ],
    ids=["text", "mentions", "metadata"],
)
def test_a_limit_that_leaves_something_out_makes_the_record_partial(html, cause):
    company = record(FOOTER, katalog=html)
    assert (company.status, company.company_in) == ("partial", ICO)
    assert company.status_detail.startswith("https://jiskrovna.cz/katalog: ") and cause in company.status_detail


def test_hours_at_the_end_of_a_very_long_line_are_read():
    text = "Kováme brány a mříže. " * 100 + "Otevírací doba: Po–Pá 8:00–16:00"
    assert record(f"<p>{text}</p>").opening_hours == weekdays("08:00-16:00")


@pytest.mark.parametrize(
    "table",
    [
        rows(["Tel:<br>" * 500, "1<br>" * 500, *["x"] * 500]),
        rows(["", *["Brno"] * 500], ["Adresa:<br>" * 500, *["602 00 Brno"] * 500], ["Tel:", *["1"] * 500]),
    ],
    ids=["one row", "columns"],
)
def test_a_wide_table_does_not_repeat_its_labels_for_each_column(table):
    assert len(document_of(table).text) < len(table)


def test_a_repeated_selector_gives_one_rule():
    assert len(rules_in((".a," * 500 + ".a{display:none}") * 50)["a"]) == 1


def test_a_block_is_read_when_its_styles_are_too_many_to_search():
    page = "<style>.a{{display:none}}{}</style><div><p class=a>603 418 275</p></div>"
    assert document_of(page.format(".a{color:red}" * 10)).text == ""
    assert document_of(page.format(".a{color:red}" * 5000)).text == "603 418 275"
