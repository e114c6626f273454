"""An analyst's two weeks: fill a list, see what differs, correct it in LibreOffice, and crawl again."""

import csv
import json
import shutil
from types import SimpleNamespace

import pytest
from openpyxl import load_workbook

from firmy_crawler.enrichment.register import FRESH
from firmy_crawler.store.database import Store
from firmy_crawler.store.schema import now, register_answers
from tests.enrichment.ares import AresServer, subject
from tests.support.crawls import run_crawl, run_firmy
from tests.support.firms import ico, menu, page
from tests.support.web import Web
from tests.support.workbooks import edit, fill_of, records_in, saved_by_libreoffice

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")]

LIST = f"""Firma;IČO;Město;Telefon;Web;Obrat;Zákazník od
Hoblík, spol. s r.o.;{ico(1)};Brno-Líšeň;603 418 101;www.hoblik.example;1 250 000,50 Kč;1. 3. 2020
DLÁTO s.r.o.;{ico(2)};Brno;777 305 912;dlato.example;48 000;15.11.2018
Pekárna Drobek s.r.o.;;Ostrava;;ponk.example;;
Rašple s.r.o.;{ico(4)};Brno;;rasple.example;;
"""


def site(name, number, phone=None, email=None):
    details = (
        f"<h1>Kontakt</h1><p>{name} s.r.o.<br>Lipová 12/3, 628 00 Brno<br>IČO: {ico(number)}<br>"
        f"Tel.: {phone or f'603 418 10{number}'}<br>E-mail: {email or f'info@firma{number}.example'}</p>"
    )
    return {"/": page(menu(Kontakt="/kontakt") + "<h1>Nábytek na míru</h1>", name), "/kontakt": page(details, name)}


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weeks")
    (folder / "list.csv").write_text(LIST, encoding="cp1250")
    names = {"hoblik": "Hoblík", "dlato": "Dláto", "ponk": "Ponk", "rasple": "Rašple"}
    with Web() as web, AresServer() as ares:

        def crawl(urls, output):
            options = {"urls": urls, "ares": "yes", "language": "cs", "settings": {"FIRMY_ARES_URL": ares.url}}
            done = run_crawl(folder, "sites", web=web, output=output, **options)
            assert done.code == 0, done.log

        def firmy(*arguments):
            done = run_firmy(folder, *arguments, web=web)
            assert done.returncode == 0, done.stderr
            return done

        for number, (host, name) in enumerate(names.items(), 1):
            web.add(f"{host}.example", site(name, number))
            ares.subjects.append(subject(ico(number), f"{name} s.r.o.", "Lipová", datumVzniku="2004-05-06"))
        crawl("list.csv", "first.xlsx")

        edited = shutil.copy(saved_by_libreoffice(folder / "first.xlsx"), folder / "edited.xlsx")
        edit(edited, "hoblik.example", "E-mail", "Obchod@Hoblik.example")
        edit(edited, "dlato.example", "Telefon (nalezeno)", "777 305 912")
        edited = saved_by_libreoffice(edited)
        taken = firmy("correct", edited)

        web.add("dlato.example", site("Dláto", 2, phone="604 270 318"))
        web.add("rasple.example", site("Rašple", 4, email="objednavky@rasple.example"))
        ares.subjects[3] = subject(ico(4), "Rašple s.r.o. v likvidaci", "Nová")
        store = Store(str(folder / "firmy.sqlite"))
        with store.transaction() as connection:  # a week passes
            connection.execute(register_answers.update().values(asked_at=now() - FRESH))
        store.close()
        crawl(edited, "second.xlsx")
        yield SimpleNamespace(folder=folder, firmy=firmy, edited=edited, taken=taken)


def test_the_first_week_shows_what_differs(weeks):
    book = load_workbook(weeks.folder / "saved" / "first.xlsx")
    rows = records_in(book["Firmy"])
    differs = [row["Liší se"].value for row in rows.values()]
    assert differs == [None, "Telefony", "Jiná firma; Obchodní firma; Město", None]
    stale, right = rows["dlato.example"], rows["hoblik.example"]
    assert fill_of(stale["Telefon"]) == fill_of(stale["Telefon (nalezeno)"]) == "F8CBAD"
    assert fill_of(right["Telefon"]) is None
    assert (right["Obrat"].value, right["Zákazník od"].value.year, right["ARES: datum vzniku"].value.year) == (
        1250000.5,
        2020,
        2004,
    )
    assert [right[name].value for name in ("Obec", "Okres", "Kraj")] == ["Brno", "Brno-město", "Jihomoravský kraj"]
    header, *checks = book["Ke kontrole"].rows
    first, second = ({title.value: cell for title, cell in zip(header, row, strict=True)} for row in checks[:2])
    assert (first["ID"].value, first["Proč"].value) == ("ponk.example", "Web zřejmě patří jiné firmě")
    assert (second["Hodnota"].value, second["Porovnáno s"].value) == ("+420603418102", "777 305 912")
    assert "Tel.: 603 418 102" in second["Okolní text"].value
    assert second["Stránka"].hyperlink.target == "https://dlato.example/kontakt"


def test_only_the_two_edited_cells_become_corrections(weeks):
    assert "2 corrected, 0 confirmed" in weeks.taken.stderr
    assert "0 corrected" in weeks.firmy("correct", weeks.edited).stderr  # also after the sites have changed


def test_the_second_week_keeps_the_corrections_and_the_columns(weeks):
    first, second = (load_workbook(weeks.folder / name) for name in ("first.xlsx", "second.xlsx"))
    assert next(second["Firmy"].values) == next(first["Firmy"].values)
    rows = records_in(second["Firmy"])
    assert (rows["hoblik.example"]["E-mail"].value, fill_of(rows["hoblik.example"]["E-mail"])) == (
        "obchod@hoblik.example",
        None,
    )
    overtaken = rows["dlato.example"]
    assert (overtaken["Telefon (nalezeno)"].value, overtaken["Liší se"].value) == ("+420777305912", None)
    assert "Telefony" in overtaken["Ke kontrole"].value
    why = {row[:6] for row in second["Ke kontrole"].values}
    assert (
        "dlato.example",
        "Dláto s.r.o.",
        "Telefony",
        "Web to od vaší opravy změnil",
        "+420777305912",
        "+420604270318",
    ) in why


def test_the_true_changes_are_reported_and_the_old_run_stays_as_it_was(weeks):
    changes = list(csv.DictReader(weeks.firmy("changes", "-o", "-:csv").stdout.splitlines()))
    assert {(change["id"], change["field"]) for change in changes} - {("rasple.example", "register_name")} == {
        ("dlato.example", "phones"),
        ("rasple.example", "emails"),
        ("rasple.example", "register_state"),
        ("rasple.example", "register_seat"),
    }
    states = [
        json.loads(weeks.firmy("export", "--run", run, "--where", "id=rasple.example").stdout)["register"]["state"]
        for run in (1, 2)
    ]
    assert states == ["active", "in_liquidation"]
