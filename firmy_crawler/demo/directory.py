"""An invented directory, in the markup that Firmy.cz's wrapper expects."""

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader
from w3lib.url import add_or_replace_parameter, url_query_parameter

from ..text import words

PAGE_SIZE = 14


@dataclass(slots=True)
class Premises:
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
        return f"/detail/{self.number}-{'-'.join(words(self.name))}.html"

    @property
    def tracked_website(self) -> str:
        return add_or_replace_parameter(self.website or "", "utm_source", "firmy.cz")

    def linked_data(self, root: str, on_card: bool) -> dict[str, Any]:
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
    """The page of `entries` that `path` asks for."""
    number = int(url_query_parameter(path, "page") or 1)
    following = number * PAGE_SIZE < len(entries) and add_or_replace_parameter(path, "page", str(number + 1))
    shown = entries[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    return render("list.html", root=root, entries=shown, total=total, following=following, links=links)


def detail_page(root: str, entry: Premises, entries: list[Premises]) -> str:
    return render("detail.html", root=root, entry=entry, similar=[other for other in entries if other is not entry][:3])


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    folder = files(__package__).joinpath("templates")
    return Environment(loader=FunctionLoader(lambda name: folder.joinpath(name).read_text("utf-8")), autoescape=True)
