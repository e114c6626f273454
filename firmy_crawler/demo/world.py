"""The whole invented world: its web, directory, places and register, and a list of customers."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any
from uuid import UUID

import orjson

from ..errors import FirmyError
from ..sources.places.geography.tables import tables
from ..text import digits
from ..vocabulary import vocabulary
from .register import write_register
from .server import CATEGORY, DIRECTORY_URL, InventedWeb, serving


@dataclass(slots=True)
class World:
    """The invented web while it is being served, and the files that go with it."""

    _web: InventedWeb
    environment: dict[str, str]  # sends a process's web requests to the invented web, which forwards none
    settings: dict[str, str]  # Scrapy settings for its crawls
    places: Path
    register: Path
    sample_list: Path  # has stale values, another company's site, and rows with no website
    questions: Path
    what: str  # a trade that the places have
    where: str  # a town that has this trade
    directory_url: str = f"{DIRECTORY_URL}/{CATEGORY}"

    @property
    def week(self) -> int:
        """The week that the web shows. From the second on, a few sites have changed."""
        return self._web.week

    @week.setter
    def week(self, number: int) -> None:
        self._web.week = number

    def crawl(self, folder: Path, spider: str, arguments: dict[str, str], outputs: list[str]) -> None:
        """Runs a real spider over the invented web, in a subprocess that works in `folder`.

        `outputs` names the files to export to. They, and the files that `arguments` name, are relative to `folder`.
        """
        command = [sys.executable, "-P", "-m", "scrapy", "crawl", spider, "-afresh=yes", "-sLOG_LEVEL=WARNING"]
        command += [f"-a{name}={value}" for name, value in arguments.items()]
        command += [f"-s{name}={value}" for name, value in self.settings.items()]
        command += [f"-O{name}" for name in outputs]
        if subprocess.run(command, cwd=folder, env=self.environment).returncode:
            raise FirmyError("the demo's crawl did not finish.")

    def run(self, command: list[str]) -> int:
        """Runs any command against the invented web, in the current folder, and returns its exit code."""
        # `firmy` and `python` must be those of this installation, even if it was not activated.
        path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        if not (program := shutil.which(command[0], path=path)):
            raise FirmyError(f"there is no command {command[0]}. Example: firmy demo -- firmy status")
        return subprocess.run([program, *command[1:]], env=self.environment | {"PATH": path}).returncode


@contextmanager
def demo_world(folder: Path) -> Iterator[World]:
    """Writes the invented places, register, customers and questions into the folder, and serves the invented web."""
    folder.mkdir(parents=True, exist_ok=True)
    places, sample_list = (folder.resolve() / name for name in ("invented-places.geojsonl", "invented-customers.csv"))
    _write_places(places)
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
        environment.pop("FIRMY_STORE", None)  # invented companies must stay out of the store that it names
        # The one server behind all the sites is our own, so it needs no polite delays.
        settings = {"FIRMY_CZ_URL": DIRECTORY_URL, "FIRMY_DIRECTORY_DELAY": "0", "DOWNLOAD_DELAY": "0"}
        yield World(
            web, environment, settings, places, register, sample_list, questions, example["what"], example["where"]
        )


def _write_places(path: Path) -> None:
    """Writes the invented businesses, the directory's included, as GeoJSON lines like Overture Maps' client's."""
    own = vocabulary("places", __package__)
    listed = [
        entry | {"trades": [own["trades"][entry["category"]]]}
        for entry in vocabulary("directory", __package__)["entries"]
    ]
    features = [_feature(number, place) for number, place in enumerate([*own["places"], *listed], 1)]
    content = b"".join(orjson.dumps(feature) + b"\n" for feature in features)
    if not path.is_file() or path.read_bytes() != content:  # a changed file would start an unfinished run afresh
        path.write_bytes(content)


def _feature(number: int, place: dict[str, Any]) -> dict[str, Any]:
    """Returns a place as a GeoJSON feature at the centre of its town, with an id made from `number`."""
    nearby = tables().by_postcode[digits(place["postcode"])]
    latitude, longitude = next((one for one in nearby if one.name in place["town"]), nearby[0]).point
    address = {"freeform": place["street"], "locality": place["town"], "postcode": place["postcode"], "country": "CZ"}
    return {
        "type": "Feature",
        "id": str(UUID(int=number, version=4)),
        "geometry": {"type": "Point", "coordinates": [longitude, latitude]},
        "properties": {
            "names": {"primary": place["name"]},
            "taxonomy": {"hierarchy": place.get("trades", ["automotive_repair"])},
            "addresses": [address],
            "websites": [place["website"]] if "website" in place else None,
            "phones": [place["phone"]] if "phone" in place else None,
            "operating_status": place.get("status", "open"),
            "confidence": 0.9 if "phone" in place else 0.6,
        },
    }
