"""Serves the demo's invented sites, directory and register, as an HTTP proxy so that each can have its own domain."""

import csv
import json
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader
from w3lib.url import add_or_replace_parameter, url_query_parameter

from ..text import fold, words
from ..vocabulary import vocabulary

DATA = Path(__file__).with_name("data")
DIRECTORY_URL = "http://katalog.example"
CATEGORY = "Remesla-a-sluzby"
PAGE_SIZE = 14  # entries on one page of the directory
DIRECTORS = [("JAN", "VZOROVÝ"), ("EVA", "UKÁZKOVÁ"), ("PETR", "SMYŠLENÝ")]
# The title of a director, by the code of each legal form that the register of companies holds.
DIRECTOR_TITLES = {"111": "jednatel", "112": "jednatel", "121": "člen představenstva"}

_template = Environment(loader=PackageLoader(__package__), autoescape=True).get_template


@dataclass(slots=True)
class Premises:
    """An entry of the invented directory, whose markup is the one that the `firmy` spider reads."""

    number: int
    name: str
    category: str
    street: str
    postcode: str
    town: str
    phone: str
    website: str | None = None
    site_on_detail_only: bool = False
    booking: str | None = None
    email: str | None = None
    company_in: str | None = None
    data_box: str | None = None
    hours: list[str] = field(default_factory=list)
    rating: int | None = None  # out of 100
    votes: int = 0

    @property
    def path(self) -> str:
        """The URL path of the entry's detail page."""
        return f"/detail/{self.number}-{'-'.join(words(self.name))}.html"

    @property
    def tracked_website(self) -> str:
        """The company's URL with the `utm_source` tracking parameter that the directory Firmy.cz adds to its links."""
        return add_or_replace_parameter(self.website or "", "utm_source", "firmy.cz")

    def linked_data(self, root: str, on_card: bool) -> dict[str, Any]:
        """Returns the entry's JSON-LD, for a list page if `on_card` or else for its detail page.

        `root` is the directory's base URL.
        """
        website = None if on_card and self.site_on_detail_only else self.website
        node = {
            "@type": "LocalBusiness",
            "name": self.name,
            "url": root + self.path if on_card else website,
            "sameAs": [root + self.path, *filter(None, [website])],
            "telephone": self.phone,
            "address": {"streetAddress": self.street, "postalCode": self.postcode, "addressLocality": self.town},
            "geo": {"@type": "Geocoordinates", "latitude": 49.9, "longitude": 15.1},
            "openingHours": None if on_card else self.hours,
            "aggregateRating": self.rating
            and {"ratingValue": str(self.rating), "bestRating": 100, "ratingCount": self.votes},
        }
        return {key: value for key, value in node.items() if value}


def list_page(root: str, path: str, entries: list[Premises], total: int | None, links: tuple[str, ...] = ()) -> str:
    """Returns the HTML of one page of the list of `entries`, chosen by the `page` parameter in `path`.

    `root` is the directory's base URL, `total` the number of entries to announce and `links` the subcategories' paths.
    """
    number = int(url_query_parameter(path, "page") or 1)
    following = number * PAGE_SIZE < len(entries) and add_or_replace_parameter(path, "page", str(number + 1))
    shown = entries[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    return _template("list.html").render(root=root, entries=shown, total=total, following=following, links=links)


def detail_page(root: str, entry: Premises, entries: list[Premises]) -> str:
    """Returns the HTML of an entry's page in the directory at `root`, which advertises three other `entries`."""
    similar = [other for other in entries if other is not entry][:3]
    return _template("detail.html").render(root=root, entry=entry, similar=similar)


class InventedWeb(ThreadingHTTPServer):
    """The HTTP proxy that answers for every invented host, on a free loopback port."""

    request_queue_size = 64  # all sites are asked for at once
    week = 1  # from the second week on, the sites change as data/later.toml says

    def __init__(self) -> None:
        """Listens on a free loopback port, whose address is then in `url`."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    """Answers for the sites, the directory and ARES. It never forwards a request, so other hosts have no pages."""

    server: InventedWeb

    def do_POST(self) -> None:
        """Answers a search of the state's register as its API, ARES, would."""
        found = _ares_records(self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self._send(json.dumps({"pocetCelkem": len(found), "ekonomickeSubjekty": found}), kind="application/json")

    def do_GET(self) -> None:
        """Serves a page of the directory, one firm from the register, or a site's robots.txt, redirect or page."""
        url = urlsplit(self.path)
        host = (url.hostname or "").removeprefix("www.")
        changes = vocabulary("later", __package__) if self.server.week > 1 else {}
        site = {} if host in changes.get("gone", ()) else vocabulary("sites", __package__).get(host, {})
        if self.path.startswith(f"{DIRECTORY_URL}/"):
            self._send(_directory_page(self.path.removeprefix(DIRECTORY_URL)))
        elif "/ekonomicke-subjekty" in url.path:
            found = _ares_records(url.path, {"ico": [url.path.rpartition("/")[2]]})
            self._send(json.dumps(found[0]) if found else None, kind="application/json")
        elif url.path == "/robots.txt":
            self._send(site.get("robots"))
        elif "moved_to" in site:
            self.send_response(HTTPStatus.MOVED_PERMANENTLY)
            self.send_header("Location", site["moved_to"])
            self.end_headers()
        else:
            page = site.get("pages", {}).get(url.path)
            html = _template("site.html").render(site=site, page=page) if page else ""
            for old, new in changes.get("replaced", {}).items():
                html = html.replace(old, new)
            self._send(html, site.get("encoding", "utf-8"))

    def _send(self, text: str | None, encoding: str = "utf-8", kind: str = "text/html") -> None:
        """Sends the text as the response, or the status 404 if there is no text."""
        body = (text or "").encode(encoding)
        self.send_response(HTTPStatus.OK if text else HTTPStatus.NOT_FOUND)
        self.send_header("Content-Type", f"{kind}; charset={encoding}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Logs nothing, since the crawl reports its own progress."""


def _directory_page(path: str) -> str | None:
    """Returns the directory's list or detail page at this path, or None if there is none."""
    entries = [Premises(**entry) for entry in vocabulary("directory", __package__)["entries"]]
    if path.partition("?")[0] == f"/{CATEGORY}":
        return list_page(DIRECTORY_URL, path, entries, len(entries))
    return next((detail_page(DIRECTORY_URL, entry, entries) for entry in entries if entry.path == path), None)


def _ares_records(path: str, query: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the register's records of the invented firms that a query names by `ico` or `obchodniJmeno` (name)."""
    return [
        record
        for firm in csv.DictReader((DATA / "register.csv").read_text(encoding="utf-8").splitlines())
        if (firm["ICO"] in query["ico"] if "ico" in query else fold(query["obchodniJmeno"]) in fold(firm["FIRMA"]))
        if (record := _ares_record(path, firm))
    ]


def _ares_record(path: str, firm: dict[str, str]) -> dict[str, Any] | None:
    """Returns a `firm` of data/register.csv as the state's API, ARES, would describe it at this URL path.

    The path chooses one of ARES's three registers. The result is None if that register does not list such a firm.
    """
    ico, form = firm["ICO"], firm["FORMA"]
    facts: dict[str, Any]
    if "-res/" in path:  # the statistical register
        facts = {"czNacePrevazujici": firm["NACE2025"], "statistickeUdaje": {"kategoriePoctuPracovniku": firm["KATPO"]}}
    elif "-vr/" in path:  # the register of companies
        if not (title := DIRECTOR_TITLES.get(form)):
            return None
        first_name, surname = DIRECTORS[int(ico) % len(DIRECTORS)]
        member = {"clenstvi": {"funkce": {"nazev": title}}, "fyzickaOsoba": {"jmeno": first_name, "prijmeni": surname}}
        facts = {"statutarniOrgany": [{"typOrganu": "STATUTARNI_ORGAN", "clenoveOrganu": [member]}]}
    else:  # the basic register
        seat = {"textovaAdresa": "{ULICE_TEXT} {CDOM}, {PSC} {OBEC_TEXT}".format_map(firm)}
        name, founded = firm["FIRMA"], firm["DDATVZN"]
        return {"ico": ico, "obchodniJmeno": name, "pravniForma": form, "sidlo": seat, "datumVzniku": founded}
    return {"icoId": ico, "zaznamy": [{"primarniZaznam": True, **facts}]}
