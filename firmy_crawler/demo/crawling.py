"""Runs the real `firmy` spider over the invented web."""

import os
import subprocess
import sys
from pathlib import Path

from ..errors import FirmyError
from .server import CATEGORY, DIRECTORY_URL, serving


def crawl_demo(folder: Path, store: str, outputs: list[str]) -> None:
    """`store` and `outputs` are names of files in `folder`."""
    command = [sys.executable, "-P", "-m", "scrapy", "crawl", "firmy", f"-acategory={CATEGORY}", f"-astore={store}"]
    command += [
        "-afresh=yes",
        f"-sFIRMY_CZ_URL={DIRECTORY_URL}",
        "-sLOG_LEVEL=WARNING",
        *(f"-O{name}" for name in outputs),
    ]
    with serving() as proxy:
        # The user's own proxies, and exceptions to them, would send requests past the invented web.
        environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        environment |= {"http_proxy": proxy, "https_proxy": proxy, "SCRAPY_SETTINGS_MODULE": "firmy_crawler.settings"}
        crawl = subprocess.run(command, cwd=folder, env=environment)
    if crawl.returncode:
        raise FirmyError("the demo's crawl did not finish.")
