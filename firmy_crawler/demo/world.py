"""The whole invented world: its web, directory, places and register, and a list of customers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from ..vocabulary import vocabulary
from .places import write_places
from .register import write_register
from .server import CATEGORY, DIRECTORY_URL, InventedWeb, serving


@dataclass(slots=True)
class World:
    _web: InventedWeb
    environment: dict[str, str]  # for a crawl's process: with it, no request leaves this machine
    settings: dict[str, str]
    places: Path
    register: Path
    sample_list: Path  # with stale values, another company's site, and rows with no website
    questions: Path
    what: str
    where: str
    directory_url: str = f"{DIRECTORY_URL}/{CATEGORY}"

    @property
    def week(self) -> int:
        """From the second on, a few sites have changed."""
        return self._web.week

    @week.setter
    def week(self, number: int) -> None:
        self._web.week = number


@contextmanager
def demo_world(folder: Path) -> Iterator[World]:
    """Writes its files into the folder, and serves the rest on loopback."""
    folder.mkdir(parents=True, exist_ok=True)
    places, sample_list = (folder.resolve() / name for name in ("invented-places.geojsonl", "invented-customers.csv"))
    write_places(places)
    register = folder.resolve() / "invented-register.sqlite"
    write_register(register.with_suffix(".csv"), register)
    if not sample_list.exists():  # the user may have edited it
        listed = files(__package__).joinpath("data", "customers.csv").read_text(encoding="utf-8")
        sample_list.write_text(listed, encoding="utf-8-sig")
    if not (questions := folder.resolve() / "questions.toml").exists():
        questions.write_bytes(files(__package__).joinpath("data", questions.name).read_bytes())
    example = vocabulary("places", __package__)
    with serving() as web:
        # The user's own proxies, and exceptions to them, would send requests past the invented web.
        environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        environment |= {"http_proxy": web.url, "https_proxy": web.url, "FIRMY_ARES_URL": web.url}
        environment |= {"FIRMY_PLACES": str(places), "SCRAPY_SETTINGS_MODULE": "firmy_crawler.settings"}
        environment |= {"FIRMY_REGISTER": str(register)}
        # One server stands for all sites, and needs no sparing.
        settings = {"FIRMY_CZ_URL": DIRECTORY_URL, "FIRMY_DIRECTORY_DELAY": "0", "DOWNLOAD_DELAY": "0"}
        yield World(
            web, environment, settings, places, register, sample_list, questions, example["what"], example["where"]
        )
