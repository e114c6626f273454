import pytest

from tests.extraction.sites import document_of

BY_WIDTH = "@media all and (min-width:981px){.s3{display:none!important}}@media (min-width:768px) and (max-width:980px){.s3{display:none}}"
UNSEEN = [
    ("", '<div style="display: none">{}</div>'),
    ("", "<p hidden>{}</p>"),
    ("", '<div class="d-none">{}</div>'),
    (
        "",
        '<section class="elementor-hidden-desktop elementor-hidden-tablet elementor-hidden-phone" id="a">{}</section>',
    ),
    ("", '<div class="vc_tab vc_hidden-lg vc_hidden-md vc_hidden-sm vc_hidden-xs">{}</div>'),
    (BY_WIDTH + "@media (max-width:47.9em){.a,.s3{color:red;display:none}}", '<div class="s3">{}</div>'),
    ("/* .x{display:block} */ .old , .b{ display : none }", '<ul><li class="old">{}</li></ul>'),
    ("#loni{display:none}", '<div id="loni">{}</div>'),
    (".box p.a{display:none}", '<div class="box"><div><p class="a">{}</p></div></div>'),
    (".box>em{display:none}", '<div class="box"><em>{}</em></div>'),
    ("#drive{text-decoration:line-through}", '<table><tr id="drive"><td>Tel.</td><td>{}</td></tr></table>'),
    ("", '<table><tr style="display:none"><td>Tel.</td><td>{}</td></tr></table>'),
    ("", "<p><del>{}</del></p>"),
    ("", '<p style="text-decoration: line-through">{}</p>'),
    ("", '<p><span style="TEXT-DECORATION-LINE:LINE-THROUGH"><b>{}</b></span></p>'),
    (".drive{text-decoration:line-through}", '<table><tr><td>Tel.</td><td class="drive">{}</td></tr></table>'),
    ("", '<span class="text-sm line-through">{}</span>'),
]
READABLE = [
    ("", '<div class="elementor-hidden-desktop elementor-hidden-tablet">{}</div>'),
    (BY_WIDTH, '<div class="s3">{}</div>'),
    ("@media print{.a{display:none}}", '<p class="a">{}</p>'),
    (
        "@media (max-width:600px){.b{color:red}}.c{color:red}.a:hover{display:none}.b .a{display:none}",
        '<p class="a">{}</p>',
    ),
    (".a{display:none}@media (min-width:600px){.a{display:flex}}", '<p class="a">{}</p>'),
    (".list{display:none}.list.on{display:block}", '<section class="list">{}</section>'),
    (".a{display:none}", '<p class="a" style="display:block">{}</p>'),
    ("", '<div class="hidden md:flex">{}</div>'),
    ("", '<a class="d-none d-lg-inline">{}</a>'),
    ("", '<div role="tabpanel" hidden>{}</div>'),
    ("", '<div class="accordion-item"><h3>Brno</h3><div style="display:none">{}</div></div>'),
    ("", '<button>Zobrazit</button><div style="display:none">{}</div>'),
    ("", '<a href="#k">Kontakt</a><p>a</p><div id="k" style="display:none">{}</div>'),
    ("", '<p>a</p><span id="k" hidden>{}</span><script>document.getElementById("k").hidden=false</script>'),
    ("", '<script src="/a.js"></script><p>a</p><div id="k" style="display:none">{}</div>'),
    (".k{display:none}", "<div class=k>{}</div><script>$('.k').fadeIn()</script>"),
    ("", '<div x-show="open" style="display:none">{}</div>'),
    ("", '<div style="display:none"><h1>Alfa</h1>{}</div>'),
    ("", '<div style="visibility:hidden" class="wow">{}</div>'),
    ("", "<details><summary>Více</summary>{}</details>"),
    ("", "<noscript><style>.k{{display:none}}</style></noscript><p class=k>{}</p>"),
]


@pytest.mark.parametrize(("css", "html"), UNSEEN + READABLE)
def test_what_is_hidden_for_good_or_struck_out_is_not_read(css, html):
    text = document_of(f"<style>{css}</style><p>Úvod</p>{html.format('603 418 275')}<p>Konec</p>").text
    assert ("603 418 275" in text) == ((css, html) in READABLE)
    assert text.endswith("Konec")


@pytest.mark.parametrize(
    ("css", "html"),
    [
        ("", '<bdo dir="rtl">zc.anvorksij@ofni</bdo>'),
        ("", '<p style="unicode-bidi:bidi-override;direction:rtl">zc.anvorksij<b>@</b>ofni</p>'),
        ("span.r{direction:rtl;unicode-bidi:bidi-override}", '<span class="r">zc.anvorksij@ofni</span>'),
        (
            "",
            '<span class="eeb eeb-rtl"><span>zc.anv</span><span class="eeb-nodis">17</span><span>orksij@ofni</span></span>',
        ),
        (
            '.z::before{content:"\\0040"}.t:after{content:"."}',
            'info<span class="z"></span>jiskrovna<i class="t"></i>cz',
        ),
        (".m:after { content: '@jiskrovna.cz' }", '<a class="m">info</a>'),
        ('.m b:before{content:"@"}', '<p class="m">info<b>jiskrovna.cz</b></p>'),
        (
            '#m:after{content:attr(data-a) "\\40" attr(data-b)}',
            '<span id="m" data-a="info" data-b="jiskrovna.cz"></span>',
        ),
        ('.i:before{content:"\\f0e0"}.j:before{content:"w"}', '<i class="i"></i><i class="j"></i>info@jiskrovna.cz'),
        (
            '.m:after{content:attr(data-a) "@" attr(data-b);unicode-bidi:bidi-override}',
            '<i class="m" data-a="zc.anvorksij" data-b="ofni"></i>',
        ),
        ("", 'info<svg><use href="#icon-at"></use></svg>jiskrovna.cz'),
        ("", 'info<i class="bi bi-at"></i>jiskrovna<i class="fa fa-circle"></i>cz'),
        ("", 'info<svg class="svg-inline--fa fa-at"><path/></svg>jiskrovna.cz'),
        ("", 'info<span class="material-icons">alternate_email</span>jiskrovna.cz'),
        ("", 'info<img src="/i/zavinac.gif">jiskrovna<img src="/i/tecka.gif">cz'),
        ("", '<i class="fa fa-at"></i> info@jiskrovna.cz'),
        (".x{display:none}", '<div class="tabs">info@<span class="x">pryc.</span>jiskrovna.cz</div>'),
    ],
)
def test_text_that_styles_turn_round_or_add_is_read_as_shown(css, html):
    assert document_of(f"<style>{css}</style>{html}").text == "info@jiskrovna.cz"


def test_a_cookie_dialog_is_not_read():
    dialog = '<div class="cky-consent-container" role="dialog">Měřič s.r.o., Datová 9, 602 00 Brno</div>'
    assert document_of(f"{dialog}<p>Kovárna</p>").text == "Kovárna"
