"""Lists as people really build them, each inside several kinds of site."""

import tomllib
from pathlib import Path

import pytest

from firmy_crawler.domains import site_host
from firmy_crawler.extraction.reading.page import open_page
from firmy_crawler.sources.directories.list_pages import ListReader
from firmy_crawler.text import compact
from tests.sources.directories.companies import firms
from tests.support.crawls import run_firmy

FRAMES, LISTS, NO_LISTS = (
    tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))
    for name in ("frames", "lists", "no_lists")
)
NAMES = [
    "Pekárna Sojka", "BRHLÍK, spol. s r.o.", "Datel & syn", "Kovo Křepelka a.s.", "Volavka", "Truhlářství Jan Žluva",
    "3D Ledňáček", "Dudek Trade s.r.o.", "Květiny U Konipasa", "RORÝS CZ", "Autodílna Čížek",
    "Strnad elektro, s. r. o.", "eSýkora", "Statek Pod Lípou",
]  # fmt: skip
TRADES = ["výroba nábytku", "opravy a servis", "velkoobchod", "stavební práce", "potraviny"]
ABOUT = [
    "Jsme rodinná firma s dlouhou tradicí a zákazníkům dodáváme po celém kraji.",
    "Nabízíme návrh, výrobu i montáž. Na všechny práce dáváme záruku pět let.",
    "Malá dílna, ve které se všechno dělá ručně a z místních surovin.",
]
PEOPLE = [f"{first} {last}" for first in ("Jan", "Vít", "Ota", "Josef") for last in ("Malý", "Starý", "Tichý", "Bos")]


def build(case):
    """The list's markup, and each company's name and site."""
    parts, expected = [], []
    for index, (name, firm) in enumerate(zip(NAMES, firms(len(NAMES)), strict=True)):
        host = f"{compact(name.split(',')[0].removesuffix(' s.r.o.').removesuffix(' a.s.'))}.example"
        is_siteless = "siteless" in case and index % 3 >= 3 - case.get("siteless_share", 1)
        markup = case["siteless"] if is_siteless else case["entry"][index % len(case["entry"])]
        values = {"name": name, "host": host, "url": f"https://www.{host}/", "index": index, "person": PEOPLE[index]}
        values |= {"address": firm.address, "phone": firm.phone, "trade": TRADES[index % 5], "about": ABOUT[index % 3]}
        parts += [case.get("between", {}).get(str(index), ""), markup.format(**values)]
        has_site = case.get("sites", True) and not is_siteless
        expected.append((host if case.get("named_by") else name, host if has_site else ""))
    return case.get("around", "{}").format("".join(parts)), expected


def read(frame, title, content):
    html = FRAMES[frame].format(title=title, content=content)
    return ListReader().read(open_page("https://komora.example/seznam", html))


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("name", LISTS)
def test_every_company_is_found_with_its_name_and_site(name, frame):
    content, expected = build(LISTS[name])
    page = read(frame, LISTS[name]["title"], content)
    assert [(entry.name, site_host(entry.website or "")) for entry in page.entries] == expected
    assert not page.is_doubtful


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("name", NO_LISTS)
def test_a_page_with_no_list_gives_nothing_in_its_place(name, frame):
    assert [entry.name for entry in read(frame, "Členové", NO_LISTS[name]).entries] == []


def test_a_list_of_one_is_not_taken_for_its_contact_persons():
    people = "".join(f"<p>{name}, tel. 737 555 10{n}, u{n}@volavka.example</p>" for n, name in enumerate(PEOPLE[:3]))
    card = f'<div><div class="title">Volavka Group</div><p>{ABOUT[0]}</p><div>{people}</div>www.volavka.example</div>'
    [entry] = read("town", "Dodavatelé", card).entries
    assert (entry.name, entry.website) == ("Volavka Group", "https://www.volavka.example/")


@pytest.mark.slow
def test_firmy_listing_says_when_there_is_no_list_or_one_of_something_else(tmp_path):
    news = "".join(
        f'<article><h2><a href="/z/{n}">Zpráva číslo {n}</a></h2><p>{ABOUT[n % 3]}</p></article>' for n in range(8)
    )
    for name, content in (("empty", NO_LISTS["notice"]), ("news", news)):
        (tmp_path / f"{name}.html").write_text(FRAMES["wordpress"].format(title="Dění", content=content), "utf-8")
    assert "No list of entries was found" in run_firmy(tmp_path, "listing", "empty.html").stderr
    assert "does not look like one of companies" in run_firmy(tmp_path, "listing", "news.html").stderr
