import json

import pytest

from firmy_crawler.errors import FirmyError
from firmy_crawler.sources.directories.firmy_cz import firmy_wrapper
from firmy_crawler.sources.directories.wrapper import Wrapper, load_wrapper, wrapper_text
from tests.sources.directories import layouts
from tests.sources.directories.companies import firms
from tests.sources.directories.test_entries import URL, ListReader, read
from tests.support.crawls import read_output, run_firmy


def reloaded(wrapper, folder):
    (folder / "wrapper.toml").write_text(wrapper_text(wrapper), encoding="utf-8")
    return load_wrapper(folder / "wrapper.toml")


def values(page):
    return [(entry.name, entry.link, entry.website) for entry in page.entries]


@pytest.mark.parametrize("layout", [*layouts.WITH_CONTACTS, layouts.names_only])
def test_a_derived_wrapper_reads_other_pages_even_with_one_entry(layout, tmp_path):
    listed = firms(24)
    wrapper = reloaded(ListReader().derived_wrapper(read(layout(listed[:12]))), tmp_path)
    other = read(layout(listed[12:]), ListReader(wrapper))
    assert (values(other), other.stale) == (values(read(layout(listed[12:]))), [])
    last = read(layout(listed[-1:]), ListReader(wrapper))
    assert values(last) == values(other)[-1:]
    assert last.entries[0].text == other.entries[-1].text


def test_the_shipped_wrapper_is_a_file_like_any_other(tmp_path):
    assert reloaded(firmy_wrapper(), tmp_path) == firmy_wrapper()


def test_selectors_overrule_recognition():
    wrapper = Wrapper("table tr:has(td)", next="//a[.='3']", card={"name": ["th", "td:first-child::text"]})
    page = read(layouts.table(firms(4)) + layouts.pager(1, 3), ListReader(wrapper))
    assert [entry.name for entry in page.entries] == [firm.trade for firm in firms(4)]
    assert page.pagination.next == f"{URL}?strana=3"


@pytest.mark.parametrize(
    ("wrapper", "stale"),
    [
        (Wrapper("li.gone"), ["entry"]),
        (Wrapper("div.col", card={"name": [".gone"], "link": [".gone"]}), ["name", "link"]),
        (Wrapper("div.col", next="a.gone"), ["next"]),
    ],
)
def test_recognition_takes_over_from_what_no_longer_matches(wrapper, stale):
    content = layouts.cards(firms(6)) + layouts.pager(1, 2)
    page = read(content, ListReader(wrapper))
    assert (values(page), page.pagination.next, page.stale) == (values(read(content)), f"{URL}?strana=2", stale)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("entry = li", "should be TOML"),
        ('entri = "li"', "`entri` is not one of"),
        ("entry = 3", "must be text"),
        ('entry = "li["', "neither CSS nor XPath"),
        ('[card]\nname = "//h3["', "neither CSS nor XPath"),
        ("[card]\nname = 3", "neither CSS nor XPath"),
        ('[card]\ntitle = "h3"', "`title` in .card. is not one of"),
        ('total = "("', "not a regular expression"),
        ('total = "celkem"', "needs a group"),
    ],
)
def test_a_faulty_wrapper_is_refused_with_the_cause(text, message, tmp_path):
    (tmp_path / "wrapper.toml").write_text(text)
    with pytest.raises(FirmyError, match=message):
        load_wrapper(tmp_path / "wrapper.toml")


@pytest.mark.slow
def test_firmy_listing_writes_a_line_a_page_and_saves_a_wrapper(tmp_path):
    content = layouts.framed(layouts.cards(firms(6)) + layouts.pager(1, 2))
    pages = [
        {"url": URL, "content": content},
        {"url": "http://a.example/", "content": ""},
        {"url": URL, "content": content},
    ]
    (tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, pages)))
    assert run_firmy(tmp_path, "listing", "pages.jsonl", "-o", "out.jsonl", "--save-wrapper", "w.toml").returncode == 0
    first, empty, again = read_output(tmp_path / "out.jsonl")
    assert list(first) == ["url", "next", "pages", "records", "links"]
    assert (first["next"], first["pages"], again) == (f"{URL}?strana=2", [f"{URL}?strana=2"], first)
    assert [record["name"] for record in first["records"]] == [firm.name for firm in firms(6)]
    assert len(first["links"]) == content.count("<a ")
    assert empty == {"url": "http://a.example/", "next": None, "pages": [], "records": [], "links": []}
    saved = load_wrapper(tmp_path / "w.toml")
    assert (saved.entry, set(saved.card)) == ("div.col", {"name", "link"})


@pytest.mark.slow
def test_firmy_listing_shows_a_saved_page_and_says_when_a_wrapper_is_stale(tmp_path):
    (tmp_path / "page.html").write_text(layouts.framed(layouts.table(firms(4))), encoding="utf-8")
    (tmp_path / "w.toml").write_text('entry = "li.gone"')
    shown = run_firmy(tmp_path, "listing", "page.html", "--wrapper", "w.toml")
    assert "`entry` no longer matches" in shown.stderr
    assert all(firm.name in shown.stdout and firm.url in shown.stdout for firm in firms(4))
    assert "would destroy" in run_firmy(tmp_path, "listing", "page.html", "-o", "page.html").stderr
