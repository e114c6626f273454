"""Phones, e-mails, accounts and identifiers that are printed in parts."""

import pytest

from tests.extraction.sites import ICO, proposed, rows


@pytest.mark.parametrize(
    ("printed", "endings"),
    [
        ("548 217 361, 362", ["217361", "217362"]),
        ("548 217 361, 362, 370, fax 9", ["217361", "217362", "217370"]),
        ("+420 548 217 361/362", ["217361", "217362"]),
        ("548 217 361-2", ["217361", "217362"]),
        ("548 217 361 (362)", ["217361", "217362"]),
        ("548 217 361, 218 400", ["217361", "218400"]),
        ("548 217 361 nebo 362.", ["217361", "217362"]),
        ("548 217 361 - 3", ["217361", "217363"]),
        ("548 217 361 (-362)", ["217361", "217362"]),
        ("548 217 361, SK: 0905 627 418, 0220 418 275", ["217361"]),
        ("548 / 21 73 61", ["217361"]),
        ("0420 548 217 361", ["217361"]),
        ("548 217 361, 362 01 Vrbice", ["217361"]),
        ("548 217 361, 8-16 h", ["217361"]),
        ("548 217 361 - 24 hodin denně", ["217361"]),
        ("548 217 361, kl. 362", ["217361"]),
        ("548 217 361, 250 Kč", ["217361"]),
        ("548 217 361 / 548 217 400", ["217361", "217400"]),
    ],
)
def test_a_second_phone_may_be_shortened(printed, endings):
    assert proposed("phones", f"<p>Tel.: {printed}</p>") == [f"+420548{ending}" for ending in endings]


def test_a_mobile_may_keep_its_old_trunk_prefix():
    assert proposed("phones", "<p>0603 418 275</p>") == ["+420603418275"]


def test_thousands_of_phone_links_are_cut_short():
    links = "".join(f'<a href="tel:603{418000 + number}">Volat</a>' for number in range(5000))
    assert len(proposed("phones", links)) == 2000


@pytest.mark.parametrize(
    ("html", "account"),
    [
        ("<p>Číslo účtu: 2000145399<br>Kód banky: 0800</p>", "2000145399/0800"),
        ("<p>Banka: Spořitelna (0800)<br>Číslo účtu: 2000145399</p>", "2000145399/0800"),
        ("<p>Kód banky: 0800, č. ú. 2000145399</p>", "2000145399/0800"),
        ("<dl><dt>Předčíslí účtu<dd>19<dt>Číslo účtu<dd>2000145399<dt>Kód banky<dd>0800</dl>", "19-2000145399/0800"),
        (rows(["Číslo účtu", "Kód banky"], ["2000145399", "0800"]), "2000145399/0800"),
        ("<p>Číslo účtu: 2000145399, SpořitelnaKód banky: 0800</p>", "2000145399/0800"),
        ("<p>Účet 2000145399/0800, kód banky 0800</p>", "2000145399/0800"),
    ],
)
def test_an_account_may_be_given_in_parts(html, account):
    assert proposed("bank_accounts", html) == [account]


@pytest.mark.parametrize(
    "html",
    [
        f"<div><p>IČO:<br>Telefon:</p><p>{ICO}<br>603 418 275</p></div>",
        rows(["Firma", "IČO", "Obor"], ["Jiskrovna", ICO, "kovářství"]),
        f"<p>IČ farnosti: {ICO}</p>",
    ],
)
def test_an_ico_may_stand_apart_from_its_label(html):
    assert proposed("company_in", html) == [ICO]


@pytest.mark.parametrize(
    "html",
    ["info24@jiskrovna. cz", "info24-at-jiskrovna.cz", "info24\uff20jiskrovna.cz", "info24NOSPAM@jiskrovna.cz", "e-mail-info24@jiskrovna.cz",
     "info24@jiskrovna.czwww.jiskrovna.cz", "<b>info2</b><b>4@jiskrovna.cz</b>", '<a href="mailto:info24@jiskrovna.cz,info24@jiskrovna.cz">Pište</a>'],
)  # fmt: skip
def test_an_email_may_be_broken_or_glued(html):
    assert proposed("emails", f"<p>{html}</p>") == ["info24@jiskrovna.cz"]
