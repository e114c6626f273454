"""Sets up the demo's invented world: its web, its files of places and registered firms, and a list of customers."""

import os
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from ..errors import FirmyError
from ..sources.register.database import import_csv
from .server import CATEGORY, DATA, DIRECTORY_URL, InventedWeb

# Searches that find something in the invented world.
PLACES_EXAMPLE = {"what": "autoservis", "where": "Brno"}
REGISTER_EXAMPLE = {"what": "kovovýroba", "where": "Zlínský kraj", "staff": "10-49"}
EXAMPLES = {**PLACES_EXAMPLE, "register": REGISTER_EXAMPLE, "directory": f"{DIRECTORY_URL}/{CATEGORY}"}

# Scrapy's settings for a crawl of the invented web. Its one server is our own, so it needs no polite delays.
SETTINGS = {"FIRMY_CZ_URL": DIRECTORY_URL, "FIRMY_DIRECTORY_DELAY": "0", "DOWNLOAD_DELAY": "0"}


class World:
    """The invented web, the files that go with it, and the `environment` that makes a process use them."""

    def __init__(self, web: InventedWeb, folder: Path) -> None:
        """Writes the demo's files into the folder, except those that exist, since the user may have edited them."""
        self.web, self.questions = web, folder / "questions.toml"
        self.places, self.register = folder / "invented-places.geojsonl", folder / "invented-register.sqlite"
        # On purpose, this list has outdated values, a wrong site, and rows with no site.
        self.sample_list = folder / "invented-customers.csv"
        folder.mkdir(parents=True, exist_ok=True)
        for copy in (self.places, self.sample_list, self.questions):
            if not copy.exists():
                shutil.copyfile(DATA / copy.name.removeprefix("invented-"), copy)
        list(import_csv(DATA / "register.csv", self.register, "demo"))

        # The user's own proxy variables, such as `no_proxy`, would let requests bypass the demo's proxy.
        self.environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        self.environment.pop("FIRMY_STORE", None)  # Invented companies must stay out of the user's real store.
        self.environment |= dict.fromkeys(["http_proxy", "https_proxy", "FIRMY_ARES_URL"], web.url)
        self.environment |= {"FIRMY_PLACES": str(self.places), "FIRMY_REGISTER": str(self.register)}
        self.environment["SCRAPY_SETTINGS_MODULE"] = "firmy_crawler.settings"

    def run(self, command: list[str], folder: Path | None = None) -> int:
        """Runs any command against the invented web, by default in the current folder, and returns its exit code."""
        # `firmy` and `python` must be those of this installation, even if it was not activated.
        path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        if not (program := shutil.which(command[0], path=path)):
            raise FirmyError(f"there is no command {command[0]}. Example: firmy demo -- firmy status")
        return subprocess.run([program, *command[1:]], cwd=folder, env=self.environment | {"PATH": path}).returncode


@contextmanager
def demo_world(folder: Path) -> Iterator[World]:
    """Writes the demo's files into the folder, serves its sites from a thread, and yields the `World` of both."""
    with InventedWeb() as web:
        Thread(target=web.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        try:
            yield World(web, folder.resolve())
        finally:
            web.shutdown()
