"""A chamber's list of members, built in many ways. Each function gives the list's markup."""

from tests.sources.directories.companies import OWN_EMAIL, OWN_ICO, OWN_PHONE

NOTE = f"<p>Chybí vám tu vaše firma? Volejte {OWN_PHONE}.</p>"


def framed(content):
    """With a menu, news and a footer that repeat as well."""
    menu = "".join(f'<li><a href="/rubrika/{n}">Rubrika komory {n}</a></li>' for n in range(25))
    news = "".join(
        f'<div><h4><a href="/zpravy/{n}">Zpráva ze sněmu {n}</a></h4><p>Sněm jednal.</p></div>' for n in range(4)
    )
    return f"""<!doctype html><title>Komora</title><div id="top"><a href="/">Krajská komora</a><ul>{menu}</ul></div>
    <div id="obsah">{content}</div><div id="vpravo">{news}<a href="http://www.sponzor.example/">www.sponzor.example</a></div>
    <div id="dole"><p>Krajská komora, z. s., Cechovní 1, 602 00 Brno, IČO: {OWN_ICO}</p>
    <p>Tel.: {OWN_PHONE}</p><a href="mailto:{OWN_EMAIL}">{OWN_EMAIL}</a></div>"""


def each(listed, markup):
    return "".join(markup.format(f=firm) for firm in listed)


def table(listed):
    row = (
        "<tr><td>{f.trade}</td><td>{f.name}</td><td>{f.ico}</td><td>{f.address}</td><td>{f.phone}</td>"
        '<td><a href="{f.url}">www.{f.host}</a></td></tr>'
    )
    header = "<tr><th>Obor</th><th>Název</th><th>IČO</th><th>Adresa</th><th>Telefon</th><th>Web</th></tr>"
    return f"<table>{header}{each(listed, row)}</table>"


def plain_table(listed):
    """With a header of ordinary cells, an address in three columns and a fax."""
    row = """<tr class="r{f.index}"><td>{f.index}.</td><td><a href="{f.url}">{f.name}</a></td><td>{f.street}</td>
    <td>586 01</td><td>Jihlava</td><td>{f.phone}</td><td>567 555 1{f.index:02}</td></tr>"""
    header = "".join(f"<td>{name}</td>" for name in ("Č.", "Firma", "Ulice", "PSČ", "Město", "Telefon", "Fax"))
    return f"<table><tr>{header}</tr>{each(listed, row)}</table>"


def cards(listed):
    card = """<div class="col"><div class="karta"><a href="/obor/vyroba">Výroba</a>
    <h3><a href="/clen/{f.slug}">{f.name}</a></h3><p>{f.address}</p><p>Tel. {f.phone}</p></div>
    <a href="https://www.facebook.com/sharer.php?u={f.slug}">Sdílet</a> <a href="http://partner.example/">Partner</a>
    <a href="mailto:chyby@komora.example">Nahlásit chybu</a> <a href="{f.url}?utm_source=komora">Navštívit</a></div>"""
    rows = (each(listed[start : start + 3], card) for start in range(0, len(listed), 3))
    return "".join(f'<div class="row">{row}</div>' for row in rows)


def definitions(listed):
    entry = '<dt>{f.name}</dt><dd>{f.address}</dd><dd>tel. {f.phone}, <a href="{f.url}">web</a></dd>'
    return f"<dl>{each(listed, entry)}</dl>"


def headings(listed):
    return each(listed, "<h3>{f.name}</h3><p>{f.address}<br>Tel.: {f.phone}<br>www.{f.host}</p>") + NOTE


def logos_first(listed):
    entry = '<a href="{f.url}"><img src="/{f.slug}.png"></a><h3>{f.name}</h3><p>{f.address}</p><p>Tel.: {f.phone}</p>'
    return each(listed, entry) + NOTE


def paragraphs(listed):
    return (
        each(listed, '<p><b>{f.name}</b><br>{f.address}<br>tel.: {f.phone}<br><a href="{f.url}">{f.url}</a></p>') + NOTE
    )


def loose_text(listed):
    return each(listed, "<b>{f.name}</b><br>{f.address}<br>tel.: {f.phone}<br>www.{f.host}<br><br>") + NOTE


def bold_then_plain(listed):
    return each(listed, "<p><strong>{f.name}</strong></p><p>{f.address}</p><p>Tel.: {f.phone}, www.{f.host}</p>") + NOTE


def row_pairs(listed):
    rows = """<tr><td colspan=2><b>{f.name}</b></td></tr>
    <tr><td>{f.address}</td><td>{f.phone} <a href="{f.url}">web</a></td></tr>"""
    return f"<table>{each(listed, rows)}</table>"


def sections(listed):
    item = '<li><span>{f.name}</span> <span>{f.address}</span>, tel. {f.phone} <a href="/ven?url={f.url}">web</a></li>'
    return "".join(
        f"<h2>Hala {start}</h2><ul>{each(listed[start : start + 4], item)}</ul>" for start in range(0, len(listed), 4)
    )


def names_only(listed):
    return f"""<ul class="clenove">{each(listed, '<li><a href="/clen/{f.slug}">{f.name}</a></li>')}</ul>"""


def detail(firm, neighbours, website=True):
    others = each(
        neighbours, '<div><a href="/clen/{f.slug}">{f.name}</a> Tel.: {f.phone} <a href="{f.url}">web</a></div>'
    )
    site = f'<tr><th>Web</th><td><a href="{firm.url}">www.{firm.host}</a></td></tr>' if website else ""
    return framed(
        f"""<p>Dotazy k profilům členů: <b>234 555 901</b> <a href="http://www.cech.example">www.cech.example</a></p>
        <h1>{firm.name}</h1><table><tr><th>Adresa</th><td>{firm.address}</td></tr><tr><th>IČO</th><td>{firm.ico}</td></tr>
        <tr><th>Telefon</th><td>{firm.phone}</td></tr>{site}</table><div>{others}</div>"""
    )


def pager(number, count):
    pages = (f"<b>{n}</b>" if n == number else f'<a href="?strana={n}">{n}</a>' for n in range(1, count + 1))
    onward = f'<a href="?strana={number + 1}">Další</a>' if number < count else ""
    return f"<center>{' '.join(pages)} {onward}</center>"


WITH_CONTACTS = [
    table,
    plain_table,
    cards,
    definitions,
    headings,
    logos_first,
    paragraphs,
    loose_text,
    bold_then_plain,
    row_pairs,
    sections,
]
