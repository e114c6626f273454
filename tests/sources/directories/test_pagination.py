"""Invented pagers, in the styles that are usual in each language."""

import gzip
import json
import random

import numpy as np
import pytest

from firmy_crawler.extraction.reading.page import open_page
from firmy_crawler.sources.directories.pagination import Forest, find_pagination
from firmy_crawler.training.pagination.train import train

MENU = '<ul><li><a href="/">Home</a></li><li><a href="/about">About the list</a></li></ul><p>Some entries.</p>'
LETTERS = {"NEXT": "N", "PREV": "V", "PAGE": "P", "OTHER": "-"}


def link(href, text, attributes=""):
    return f'<a href="{href}" {attributes}>{text}</a> '


def numbers(href, values, text="{}"):
    return "".join(link(href.format(value), text.format(value)) for value in values)


def paginate(path, pager):
    return find_pagination(open_page(f"https://list.example{path}", f"<body>{MENU}{pager}</body>"))


# The page's path, its pager, a letter for each link of the pager, and the next page's path.
PAGERS = {
    "czech": (
        "/clenove?strana=2",
        f"<p>{link('?strana=1', 'Předchozí')}{numbers('?strana={}', [1])}<b>2</b>{numbers('?strana={}', [3, 4])}"
        f"{link('?strana=3', 'Další')}</p>",
        "VPPPN",
        "/clenove?strana=3",
    ),
    "german": (
        "/firmen/seite-3.html",
        f"<div class=blaettern>{link('seite-1.html', 'Erste')}{link('seite-2.html', '« zurück')}"
        f"{numbers('seite-{}.html', [1, 2])}<span>3</span>{numbers('seite-{}.html', [4, 5])}"
        f"{link('seite-4.html', 'weiter »')}{link('seite-19.html', 'Letzte')}</div>",
        "PVPPPPNP",
        "/firmen/seite-4.html",
    ),
    "german, no numbers": (
        "/suche?q=holz",
        f"<p>Seite 1 von 8 {link('/suche?q=holz&s=2', 'Nächste Seite')}</p>",
        "N",
        "/suche?q=holz&s=2",
    ),
    "russian": (
        "/catalog/",
        f"<font class=text>Начало | Пред. | <b>1</b> {numbers('?PAGEN_1={}', [2, 3, 4, 5])}|"
        f"{link('?PAGEN_1=2', 'След.')}|{link('?PAGEN_1=40', 'Конец')}</font>",
        "PPPPNP",
        "/catalog/?PAGEN_1=2",
    ),
    "russian, offsets": (
        "/forum.php?f=7&start=25",
        f"<td>{numbers('forum.php?f=7&start=0', [1])}<b>2</b>{link('forum.php?f=7&start=50', 3)}"
        f"{link('forum.php?f=7&start=75', 4)}{link('forum.php?f=7&start=50', 'Вперёд')}</td>",
        "PPPN",
        "/forum.php?f=7&start=50",
    ),
    "chinese": (
        "/news/list_6_2.html",
        f"<div>{link('list_6_1.html', '首页')}{link('list_6_1.html', '上一页')}"
        f"{numbers('list_6_{}.html', [1], '[{}]')}2"
        f"{numbers('list_6_{}.html', [3, 4], '[{}]')}{link('list_6_3.html', '下一页')}"
        f"{link('list_6_31.html', '末页')}</div>",
        "PVPPPNP",
        "/news/list_6_3.html",
    ),
    "chinese, no numbers": (
        "/gongsi/index.htm",
        f"<div>共12页 首页 上页 {link('index_2.htm', '下一页')}{link('index_12.htm', '尾页')}</div>",
        "NP",
        "/gongsi/index_2.htm",
    ),
    "japanese": (
        "/shop/?pn=2",
        f"<div>{link('?pn=1', '前の20件')}{numbers('?pn={}', [1])}<em>2</em>{numbers('?pn={}', [3, 4])}"
        f"{link('?pn=3', '次の20件')}</div>",
        "VPPPN",
        "/shop/?pn=3",
    ),
    "japanese, next alone": ("/blog/", f"<p>{link('/blog/page/2/', '次のページへ &gt;')}</p>", "N", "/blog/page/2/"),
    "korean, next jumps a block": (
        "/bbs/board.php?table=firm",
        f"<nav class=pg_wrap><strong>1</strong>{numbers('?table=firm&page={}', range(2, 6), '{}<i>페이지</i>')}"
        f"{link('?table=firm&page=6', '다음', 'class=pg_next')}"
        f"{link('?table=firm&page=52', '맨끝', 'class=pg_end')}</nav>",
        "PPPPNP",
        "/bbs/board.php?table=firm&page=2",
    ),
    "korean, scripts and images": (
        "/list.do",
        f"<div class=paging><strong>1</strong>{numbers('javascript:go({})', range(2, 6))}"
        f"{link('javascript:go(2)', '<img src=b3.gif alt=다음>')}"
        f"{link('javascript:go(9)', '<img src=b4.gif alt=마지막>')}</div>",
        "PPPPNP",
        None,
    ),
    "a language with no vocabulary": (
        "/orodha?ukurasa=2",
        f"<div class=pager>{numbers('?ukurasa={}', [1])}<b>2</b>{numbers('?ukurasa={}', [3, 4])}"
        f"{link('?ukurasa=3', 'Inayofuata')}</div>",
        "PPPN",
        "/orodha?ukurasa=3",
    ),
    "arrows": (
        "/list/3",
        f"<div>{link('/list/1', '«')}{link('/list/2', '‹')}{numbers('/list/{}', [1, 2])}<b>3</b>"
        f"{numbers('/list/{}', [4, 5])}{link('/list/4', '›')}{link('/list/9', '»')}</div>",
        "PVPPPPNP",
        "/list/4",
    ),
    "other pages called inactive": (
        "/blog/",
        f"<div class=pagination><b>1</b>{link('/blog/page/2/', 2, 'class=inactive')}"
        f"{link('/blog/page/3/', 3, 'class=inactive')}{link('/blog/page/2/', '›')}</div>",
        "PPN",
        "/blog/page/2/",
    ),
    "numbers alone": ("/list", f"<p><b>1</b>{numbers('/list?p={}', [2, 3])}</p>", "PP", "/list?p=2"),
    "the last page": ("/list?p=3", f"<p>{numbers('/list?p={}', [1, 2])}<b>3</b></p>", "PP", None),
    "a carousel": (
        "/",
        f"<div class=slider>{link('#', 'Previous', 'class=prev')}{link('#', 'Next', 'class=next')}</div>",
        "--",
        None,
    ),
    "an archive of years": ("/news", f"<p>{numbers('/news/{}', [2021, 2022, 2023])}</p>", "---", None),
}


@pytest.mark.parametrize(("path", "pager", "letters", "following"), PAGERS.values(), ids=PAGERS)
def test_labels_and_next_page(path, pager, letters, following):
    found = paginate(path, pager)
    assert "".join(LETTERS[label] for label in found.labels) == f"--{letters}"
    assert found.next == (following and f"https://list.example{following}")


def test_a_blog_goes_on_to_older_posts():
    pager = f"<p>{link('/blog/page/4/', '« Older posts')}{link('/blog/page/2/', 'Newer posts »')}</p>"
    assert paginate("/blog/page/3/", pager).next == "https://list.example/blog/page/4/"


def test_load_more_is_followed_by_its_url_or_else_clicked():
    assert paginate("/list", link("?page=2", "Zobrazit více")).next == "https://list.example/list?page=2"
    for text in ("načíst další", "další firmy", "load more"):
        scripted = paginate("/list", f"<button>{text}</button>")
        assert (scripted.next, scripted.button.text) == (None, text)


def test_show_more_on_every_card_is_no_pager():
    cards = (
        "<div><p>A firm with a description that is long enough to be cut.</p><button>Zobrazit více</button></div>" * 5
    )
    assert paginate("/list", cards).button is None


@pytest.mark.slow
def test_any_markup_gets_one_label_a_link():
    chance = random.Random(6)
    pieces = [
        "<a>",
        "</a>",
        "<button>",
        "<div class=pager>",
        "</div>",
        "<!-- 2 -->",
        "²",
        "٣",
        "9" * 5000,
        "2",
        "»",
        "次",
    ]
    pieces += [link(href, 3) for href in ("http://[", "?p=" + "9" * 5000, "#", "mailto:a", "//", "?page=3")]
    for _ in range(200):
        document = open_page("https://list.example/", "".join(chance.choices(pieces, k=chance.randrange(30))))
        assert len(find_pagination(document).labels) == len(document.root.xpath(".//a|.//button"))


@pytest.mark.slow
def test_training_writes_a_model_that_labels_an_unseen_site(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("firmy_crawler.training.pagination.train.INVENTED_PAGES", 150)
    monkeypatch.setattr("firmy_crawler.training.pagination.train.FOLDS", 2)
    path, pager, letters, _ = PAGERS["czech"]
    labels = [label for letter in f"--{letters}" for label in LETTERS if LETTERS[label] == letter]
    with gzip.open(tmp_path / "pages.jsonl.gz", "wt") as file:
        for site in range(10):
            print(json.dumps({"url": f"https://s{site}.cz{path}", "content": MENU + pager, "links": labels}), file=file)
    train(tmp_path / "pages.jsonl.gz", tmp_path / "model.npz")
    assert "Macro F1 over PAGE and NEXT: 1.000" in capsys.readouterr().out
    model = Forest(**np.load(tmp_path / "model.npz"))
    assert find_pagination(open_page(f"https://other.example{path}", MENU + pager), model).labels == labels
