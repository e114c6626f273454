"""A list that was not read to its end never passes for a whole one."""

import re
import sqlite3
from contextlib import closing

import pytest
from w3lib.url import url_query_parameter

from firmy_crawler.errors import FirmyError
from tests.sources.directories import layouts
from tests.sources.directories.companies import add_sites, firms
from tests.sources.directories.test_directory_spider import HOST, PAGE_SIZE, START, crawl_directory, paged
from tests.sources.directories.walking import Discovery, walk
from tests.support.web import Reply, redirect

SECOND = "/clenove?strana=2"
CAPTCHA = '<h1>Ověření</h1><form><div class="g-recaptcha"></div><button>Pokračovat</button></form>'
FAULTS = {
    "missing": Reply(status=404),
    "redirects to the first": redirect("/clenove", 302),
    "captcha": f"<script src='/captcha.js'></script>{CAPTCHA}",
}
MORE_FAULTS = FAULTS | {
    "removed": Reply(status=410),
    "captcha in the site's frame": layouts.framed(CAPTCHA),
    "a question in unknown words": layouts.framed("<form><p>Kolik je dvě a tři?</p><input name=x></form>"),
    "an error sent as a success": layouts.framed("<h1>Stránka nenalezena</h1>"),
    "blank": "",
    "redirects to the home page": redirect("/", 302),
}
SCRIPTED = " ".join(f'<a href="javascript:go({n})">{n}</a>' for n in (2, 3))
UNWORKABLE = {
    "a total and no pager": "<p>Nalezeno 24 firem</p>",
    "a range": "<p>Zobrazeno 1–8 z 1 024</p>",
    "a page count": "<p>Strana 1 z 3</p>",
    "a drop-down": "<form><select name=strana><option selected>1<option>2<option>3</select></form>",
    "a form": '<form method=post><input type=submit value="Další »"></form>',
    "scripts": f'<div class="pager"><b>1</b> {SCRIPTED}</div>',
    "links that change nothing": layouts.pager(1, 3),
    "another host": '<div class="pager"><a href="http://jinde.example/clenove?strana=2">Další</a></div>',
}


def incomplete(folder):
    store = min(folder.glob("*.sqlite*"))
    with closing(sqlite3.connect(store)) as connection:
        return connection.execute("select incomplete from runs order by id desc").fetchone()[0]


def endless(web, entries_of):
    """Every page has a "Další", and nothing else to say where the list ends."""

    def page(seen):
        number = int(url_query_parameter(seen.path, "strana") or 1)
        assert number < 9
        content = entries_of(number)
        onward = f'<div class="pager"><a href="/clenove?strana={number + 1}">Další</a></div>'
        return layouts.framed(f"<h1>Členové</h1>{content}{onward}") if isinstance(content, str) else content

    web.add(HOST, lambda seen: page(seen) if seen.path.startswith("/clenove") else None)


def counted(web, listed, link=""):
    views = len(web.requests) * 997
    name = f'<a href="{link.format(views)}">{{f.name}}</a>' if link else "{f.name}"
    card = (
        f'<div class="firma"><h3>{name}</h3><p>{{f.address}}</p><a href="{{f.url}}">web</a> Zobrazeno {views}krát</div>'
    )
    return layouts.each(listed, card)


@pytest.mark.slow
def test_an_unreadable_page_fails_the_crawl_and_the_advice_works(web, tmp_path):
    listed = firms(20)
    add_sites(web, listed)
    web.add(HOST, paged(layouts.table, listed) | {SECOND: FAULTS["captcha"]})
    crawl = crawl_directory(tmp_path, web)
    assert (crawl.code, crawl.records) == (1, []) and SECOND in crawl.log, crawl.log
    crawl = crawl_directory(tmp_path, web, partial="yes")
    assert (crawl.code, list(crawl.by_id)) == (0, [firm.host for firm in listed[:8] + listed[16:]]), crawl.log
    assert incomplete(tmp_path)


@pytest.mark.parametrize("fault", FAULTS)
def test_the_error_advises_a_page_limit_or_a_partial_list_and_both_work(web, fault):
    listed = firms(20)
    web.add(HOST, paged(layouts.table, listed) | {SECOND: FAULTS[fault]})
    with pytest.raises(FirmyError, match=re.escape(SECOND)) as error:
        walk(web, [START])
    assert dict(re.findall(r"-a (\w+)=(\w+)", str(error.value))) == {"pages": "1", "partial": "yes"}
    for option, expected in [({"max_pages": 1}, listed[:8]), ({"partial": True}, listed[:8] + listed[16:])]:
        run = Discovery()
        assert [lead.website for lead in walk(web, [START], run=run, **option)] == [firm.url for firm in expected]
        assert run.incomplete


@pytest.mark.parametrize("has_numbers", [True, False])
@pytest.mark.parametrize("fault", MORE_FAULTS)
def test_the_fault_is_still_one_when_the_run_is_continued(web, fault, has_numbers):
    pages = paged(layouts.table, firms(PAGE_SIZE + 1)) | {"/": layouts.framed("<form><input name=q></form>")}
    if not has_numbers:
        pages["/clenove"] = layouts.framed(f'{layouts.table(firms(8))}<p class="pager"><a href="{SECOND}">Další</a>')
    web.add(HOST, pages | {SECOND: MORE_FAULTS[fault]})
    run = Discovery()
    for _ in range(2):
        with pytest.raises(FirmyError, match="To take what there is"):
            walk(web, [START], run=run)
    web.add(HOST, pages)
    assert [lead.website for lead in walk(web, [START], run=run)] == [firms(9)[-1].url]
    assert run.incomplete is None


def test_a_letter_that_cannot_be_read_fails_the_run_too(web):
    index = " ".join(f'<a href="/clenove?od={letter}">{letter}</a>' for letter in "LPQST")
    by_letter = {letter: [firm for firm in firms(21) if firm.name[0] == letter] for letter in "LPST"}
    pages = {f"/clenove?od={letter}": layouts.table(listed) for letter, listed in by_letter.items()} | {"/clenove": ""}
    web.add(HOST, {path: f"<p>Celkem 21 členů</p>{index}{table}" for path, table in pages.items()})
    with pytest.raises(FirmyError, match="od=Q: HTTP 404"):
        walk(web, [START])
    run = Discovery()
    assert len(walk(web, [START], run=run, partial=True)) == 21 and "od=Q" in run.incomplete


def test_a_pager_that_cannot_be_worked_ends_the_walk_with_a_warning(web, caplog):
    web.add(HOST, {"/clenove": layouts.framed(layouts.table(firms(8)) + "<p>Zobrazeno 1–8 z 24</p>")})
    run = Discovery()
    assert len(walk(web, [START], run=run)) == 8
    assert all("announces 24 entries, but its pages gave 8" in text for text in (caplog.text, run.incomplete))


@pytest.mark.parametrize("pager", UNWORKABLE)
def test_every_such_pager_makes_the_run_incomplete(web, caplog, pager):
    web.add(HOST, lambda _: layouts.framed(layouts.table(firms(8)) + UNWORKABLE[pager]))
    run = Discovery()
    assert len(walk(web, [START], run=run)) == 8
    assert run.incomplete and run.incomplete in caplog.text


@pytest.mark.parametrize(
    "notice",
    [
        "<p>Nalezeno 8 firem</p>",
        "<p>Strana 1 z 1</p>",
        "<p>Od roku 1993 prošlo komorou celkem 450 firem.</p>",
        "<p>Otevřeno 8-16 z důvodu inventury</p>",
        "<select name=pocet><option>10<option>20</select>",
    ],
)
def test_a_whole_list_is_not_called_incomplete(web, caplog, notice):
    web.add(HOST, {"/clenove": layouts.framed(notice + layouts.table(firms(8)))})
    run = Discovery()
    assert (len(walk(web, [START], run=run)), run.incomplete, caplog.text) == (8, None, "")


def test_view_counters_and_an_endless_next_do_not_keep_a_crawl_going(web):
    listed, run = firms(12), Discovery()
    endless(web, lambda number: counted(web, listed[:6] if number == 1 else listed[6:]))
    assert [lead.website for lead in walk(web, [START], run=run)] == [firm.url for firm in listed]
    assert (len(web.paths(HOST)), run.incomplete) == (3, None)


@pytest.mark.parametrize("link", ["", "/clen/{{f.slug}}?sid={}"])
@pytest.mark.parametrize("end", ["the last again", "shuffled", "empty", "a notice", "redirects to the last"])
def test_an_endless_next_ends_with_the_entries(web, end, link):
    listed = firms(12)

    def entries_of(number):
        if number < 3 or end == "the last again":
            return counted(web, listed[:6] if number == 1 else listed[6:], link)
        ends = {"empty": "", "a notice": "<p>Žádné další firmy.</p>", "redirects to the last": redirect(SECOND, 302)}
        return ends.get(end, counted(web, listed[:5:-1], link))

    endless(web, entries_of)
    run = Discovery()
    assert ([lead.website for lead in walk(web, [START], run=run)], run.incomplete) == ([f.url for f in listed], None)


def test_a_chains_pages_are_not_taken_for_one(web):
    row = "<tr><td><b>Výdejna Balíček</b></td><td>{f.address}</td></tr>"
    web.add(HOST, paged(lambda listed: f"<table>{layouts.each(listed, row)}</table>", firms(20)))
    assert len(walk(web, [START])) == 20


def test_detail_pages_that_are_refused_make_the_run_incomplete(web):
    web.add(
        HOST,
        lambda seen: layouts.framed(layouts.names_only(firms(20))) if "clenove" in seen.path else Reply(status=403),
    )
    run = Discovery()
    assert len(walk(web, [START], run=run)) == 20 and "HTTP 403" in run.incomplete


def test_a_card_with_another_class_on_a_later_page_is_kept(web):
    def layout(listed):
        card = '<div class="firma"><h3>{f.name}</h3><p>{f.address}</p><a href="{f.url}">web</a></div>'
        return "".join((card.replace("firma", "vip") if f.index == 11 else card).format(f=f) for f in listed)

    web.add(HOST, paged(layout, firms(16)))
    assert [lead.website for lead in walk(web, [START])] == [firm.url for firm in firms(16)]


@pytest.mark.parametrize(
    "link",
    [
        '<ul class="menu"><li><a href="/index.php?p=2065">Další služby</a></li></ul>',
        '<link rel="next" href="/?page_id=13">',
        '<div class="nav-links"><a class="next" rel="next" href="/jarni-jarmark/">Další »</a></div>',
    ],
)
def test_a_link_to_the_next_article_does_not_fail_the_run(web, link):
    listed, article = layouts.framed(layouts.table(firms(8)) + link), "<title>Jarmark</title><p>Přijďte.</p>"
    web.add(HOST, lambda seen: listed if seen.path == "/clenove" else article)
    run = Discovery()
    assert (len(walk(web, [START], run=run)), run.incomplete) == (8, None)
