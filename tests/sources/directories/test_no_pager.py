"""Sliders, tabs and banners, in the markup of the libraries that make them. A crawl follows none of them."""

import pytest

from tests.sources.directories.test_pagination import numbers, paginate


def four(markup):
    return "".join(markup.format(n, n + 1) for n in range(4))


SLIDES = four('<li><a href="/akce/jaro-{0}"><img src="/banner{0}.jpg" alt=""></a></li>')
WIDGETS = {
    "slick": f"""<div class="slick-initialized"><button class="slick-prev" aria-label="Previous">Previous</button>
        <ul>{SLIDES}</ul><button class="slick-next" aria-label="Next">Next</button>
        <ul class="slick-dots">{four('<li><button role="tab" aria-label="{1} of 4">{1}</button></li>')}</ul></div>""",
    "bxSlider": f"""<div class="bx-wrapper"><div class="bx-viewport"><ul>{SLIDES}</ul></div><div class="bx-controls">
        <div class="bx-pager">{four('<div class="bx-pager-item"><a href="" class="bx-pager-link">{1}</a></div>')}</div>
        <div><a class="bx-prev" href="">Prev</a><a class="bx-next" href="">Next</a></div></div></div>""",
    "FlexSlider": f"""<div id="top"><ul class="slides">{SLIDES}</ul>
        <ol class="flex-control-nav flex-control-paging">{four("<li><a>{1}</a></li>")}</ol></div>""",
    "Nivo": f"""<div><ul>{SLIDES}</ul></div>
        <div class="nivo-controlNav">{four('<a class="nivo-control" rel="{0}">{1}</a>')}</div>""",
    "SlidesJS": f"""<div id="promo"><ul>{SLIDES}</ul><a href="#" class="prev">«</a><a href="#" class="next">»</a>
        <ul class="pagination">{four('<li><a href="#{0}">{1}</a></li>')}</ul></div>""",
    "jCarousel": f"""<div><ul>{SLIDES}</ul>
        <p class="jcarousel-pagination">{four('<a href="#{1}">{1}</a>')}</p></div>""",
    "a Chinese portal's": f"""<div class="tpxw"><div class="bd"><ul>{SLIDES}</ul></div>
        <div class="num">{four('<a href="javascript:void(0)" target="_self">{1}</a>')}</div></div>""",
    "a Korean office's": f"""<div class="zone"><div class="ctrl"><a href="#prev">이전</a><a href="#stop">정지</a>
        <a href="#next">다음</a></div>
        <div class="paging">{four('<a href="#pop{1}">{1}</a>')}</div>
        <ul>{SLIDES}</ul></div>""",
    "a box of products": f"""<div class="ranking">
        <ul>{four('<li><a href="/p/{0}">A product that sells well</a></li>')}</ul>
        <button class="btn-prev">前へ</button><button class="btn-next">次へ</button></div>""",
    "tabs": f"""<ul class="nav nav-pills">{four('<li><a href="#hala{1}" data-toggle="pill">{1}</a></li>')}</ul>
        {four('<div id="hala{1}"><p>Plán haly, ve které najdete stroje a nářadí.</p></div>')}""",
    "numbers that lead to the banners": f"""<div><ul>{SLIDES}</ul>
        <div>{four('<a href="/akce/{0}7{1}3.html">{1}</a>')}</div></div>""",
    "a slider that marks its current slide": f"""<div class="owl-carousel"><ul>{SLIDES}</ul><div class="pagination">
        <a href="#1" class="active">1</a><a href="#2">2</a><a href="#3">3</a></div></div>""",
    "a way back": '<p><a class="back-link" href="/">← Zpět na hlavní stránku</a></p>',
    "a menu's item": '<ul class="menu"><li><a href="/dalsi-sluzby/">Další služby</a></li></ul>',
}
ENTRIES = (
    "<ul>" + "<li><h3>A company</h3><p>What it does, and where in the town it can be found.</p></li>" * 8 + "</ul>"
)


@pytest.mark.parametrize("widget", WIDGETS)
def test_it_is_not_followed_and_promises_no_more_pages(widget):
    found = paginate("/list", f"<section>{WIDGETS[widget]}</section><main>{ENTRIES}</main>")
    assert (found.next, found.button, found.shows_later_page) == (None, None, False)


@pytest.mark.parametrize("href", ["?page={}", "javascript:go({})"])
@pytest.mark.parametrize("widget", WIDGETS)
def test_the_pager_beside_it_is_still_found(widget, href):
    pager = f'<div class="paging"><b>1</b>{numbers(href, [2, 3, 4])}</div>'
    found = paginate("/list", f"<section>{WIDGETS[widget]}</section><main>{ENTRIES}{pager}</main>")
    assert found.labels[-3:] == ["PAGE"] * 3
    assert (found.next or found.button.element.get("href")).endswith(href.format(2))
