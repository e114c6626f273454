"""Builds an invented site from a few lines of HTML, and extracts it."""

from firmy_crawler.extraction.reading.page import read_page
from firmy_crawler.extraction.stages import add_metadata, add_rules, extract_site
from firmy_crawler.items import Page, Site

DOMAIN = "jiskrovna.cz"
ICO, OTHER_ICO = "48173053", "63904187"
WEEKDAYS = ("Mo", "Tu", "We", "Th", "Fr")


def site_of(home, title="Jiskrovna", domain=DOMAIN, **pages):
    bodies = {"": home} | {path.replace("_", "-"): body for path, body in pages.items()}
    html = "<html><head><title>{}</title></head><body>{}</body></html>"
    return Site(domain, [Page(f"https://{domain}/{path}", html.format(title, body)) for path, body in bodies.items()])


def record(home, method="all", **more):
    return extract_site(site_of(home, **more), method)


def weekdays(spans, **others):
    return dict.fromkeys(WEEKDAYS, spans) | others


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


def document_of(html):
    return read_page(Page(f"https://{DOMAIN}/", html))


def proposed(field, html):
    """The values that the rules and the metadata put forward, before any is judged."""
    site = site_of(html)
    add_metadata(site)
    add_rules(site)
    values = [found.value for found in site.candidates if found.field == field]
    return [value if isinstance(value, dict) else str(value) for value in values]


def rows(*cells):
    return "<table>{}</table>".format("".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in cells))
