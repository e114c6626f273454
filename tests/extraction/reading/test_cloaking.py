import codecs
from base64 import b64encode
from urllib.parse import quote

import pytest

from tests.extraction.sites import proposed

EMAIL = "info@jiskrovna.cz"
LINK = f'<a href="mailto:{EMAIL}">{EMAIL}</a>'
LETTERS = "".join(sorted(set(quote(LINK))))


def base64(text):
    return b64encode(text.encode()).decode()


def escaped(text):
    return "".join(f"%{ord(letter):02x}" for letter in text)


def script(code):
    return f'<span id="m"></span><script>{code}</script>'


def shuffled():
    order = "".join(chr(48 + LETTERS.index(letter)) for letter in quote(LINK))
    return script(
        f'(function(){{var ml="{LETTERS}",mi="{order}",o="";for(var j=0,l=mi.length;j<l;j++){{o+=ml.charAt(mi.charCodeAt(j)-48);}}'
        'document.getElementById("m").innerHTML = decodeURIComponent(o);}());'
    )


CLOAKED = {
    "typo3": '<a href="#" data-mailto-token="ocknvq,kphqBlkumtqxpc0eb" data-mailto-vector="2">Napište</a>',
    "old typo3": "<a href=\"javascript:linkTo_UnCryptMailto(%27jxfiql7fkclXgfpholskx%2Bzw%27);\">Napište</a>",
    "shifted": "<a href=\"javascript:linkTo_UnCryptMailto('nbjmup;jogpAkjtlspwob/d{');\">Napište</a>",
    "cryptx": f"<a href=\"javascript:DeCryptX('{''.join(f'2{chr(ord(letter) + 2)}' for letter in EMAIL)}')\">Napište</a>",
    "joomla 4": f'<joomla-hidden-mail is-link="1" first="{base64("info")}" last="{base64("jiskrovna.cz")}">Chráněna před spamboty.</joomla-hidden-mail>',
    "email protector": '<span class="cloaked_email ep_1"><span data-ep-b7c="cz" data-ep-a7c="in"><span data-ep-a7c="fo&#64;j" data-ep-b7c="iskrovna."></span></span></span>',
    "email encoder": shuffled(),
    "rot13": f'<a href="javascript:;" data-enc-email="{codecs.encode("info", "rot13")}[at]{codecs.encode("jiskrovna.cz", "rot13")}">Napište</a>',
    "rot13 script": script(f"document.write('{codecs.encode(LINK, 'rot13')}'.replace(/[a-zA-Z]/g, turn))"),
    "smarty": script(f"eval(unescape('{escaped(f'document.write({LINK!r});')}'))"),
    "codes": script(f"document.write(String.fromCharCode({','.join(str(ord(letter)) for letter in LINK)}))"),
    "codes in a link": f"<a href=\"javascript:location.href='mailto:'+String.fromCharCode({','.join(str(ord(letter)) for letter in EMAIL)})\">Napište</a>",
    "atob": script(f"m.textContent = atob('{base64(EMAIL)}')"),
    "reversed": script(f"$('#m').text('{EMAIL[::-1]}'.split('').reverse().join(''))"),
    "array": script("m.href = 'mailto:' + ['info', 'jiskrovna.cz'].join('@')"),
    "escapes": script("var u = 'info'\nvar d = 'jiskrovna.cz'\ndocument.write(u + '\\x40' + d)"),
    "template": script('var u="info",d="jiskrovna";m.href=`mailto:${u}@${d}.cz`'),
    "named array": script('const p=["info","jiskrovna.cz"];m.textContent=p.join("@")'),
    "indexes": script('const p=["info","jiskrovna","cz"];m.textContent=p[0]+"@"+p[1]+"."+p[2]'),
    "writes": script('document.write("info");document.write("@");document.write("jiskrovna.cz")'),
    "replace": script("document.write('info[x]jiskrovna.cz'.replace('[x]','@'))"),
    "picture": f'<img src="m.png" alt="{EMAIL}"><img alt="logo@2x.png">',
    "turned brackets": '<bdo dir="rtl">zc.anvorksij]ta[ofni</bdo> <bdo dir="rtl"></bdo>',
    "call": script("writeMail('info', 'jiskrovna', 'cz')"),
    "onclick": "<button onclick=\"location.href='mailto:'+'info'+'@'+'jiskrovna.cz'\">Napište</button>",
    "base64 attribute": f'<a href="#" data-email="{base64(EMAIL)}">Napište</a>',
    "halves": '<span data-user="info" data-host="jiskrovna.cz"></span>',
}  # fmt: skip


@pytest.mark.parametrize("trick", CLOAKED)
def test_a_cloaked_address_is_read(trick):
    assert proposed("emails", f"<p>E-mail: {CLOAKED[trick]}</p>") == [EMAIL]


@pytest.mark.parametrize(
    "html",
    [
        script("var settings = {sender: 'robot@jiskrovna.cz'}"),
        '<form data-email="robot@jiskrovna.cz"><p>Napište</p></form>',
        "<a href=\"javascript:DeCryptX('9!')\" data-mailto-token='ž' first='%' last='x'>Napište</a>",
    ],
)
def test_an_address_that_is_never_shown_is_not_read(html):
    assert proposed("emails", html) == []
