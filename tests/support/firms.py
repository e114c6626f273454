"""Invented firms for crawl tests, each with values of its own."""

from stdnum.cz.dic import calc_check_digit_legal


def ico(number):
    body = f"{2710000 + number}"
    return body + calc_check_digit_legal(body)


def page(body, title="Truhlářství"):
    return f"<!doctype html><html lang='cs'><title>{title}</title><body>{body}</body></html>"


def menu(**links):
    return (
        "<nav>" + "".join(f"<a href='{href}'>{text.replace('_', ' ')}</a> " for text, href in links.items()) + "</nav>"
    )


def details(number):
    return (
        f"<p>Hoblík {number} s.r.o.<br>Pilinová {number + 1}, 602 00 Brno<br>IČO: {ico(number)}<br>"
        f"Tel.: +420 603 418 {number + 100}</p>"
    )


def firm(number=0):
    """A home page, and a contact page with all the details."""
    return {
        "/": page(menu(Kontakt="/kontakt") + "<h1>Nábytek na míru</h1><p>Kuchyně, schody a skříně z masivu.</p>"),
        "/kontakt": page("<h1>Kontakt</h1>" + details(number)),
    }


def add_firms(web, count):
    """Returns their hosts."""
    hosts = [f"hoblik-{number}.example" for number in range(count)]
    for number, host in enumerate(hosts):
        web.add(host, firm(number))
    return hosts


def timeless(records):
    return [record | {"crawled_at": None} for record in records]
