"""Runs the real spiders over the invented world."""

import subprocess
import sys
from pathlib import Path

from ..errors import FirmyError
from .world import World


def crawl_demo(world: World, folder: Path, spider: str, arguments: dict[str, str], outputs: list[str]) -> None:
    """`outputs`, and the files that `arguments` name, are in `folder`."""
    command = [sys.executable, "-P", "-m", "scrapy", "crawl", spider, "-afresh=yes", "-sLOG_LEVEL=WARNING"]
    command += [f"-a{name}={value}" for name, value in arguments.items()]
    command += [f"-s{name}={value}" for name, value in world.settings.items()]
    command += [f"-O{name}" for name in outputs]
    if subprocess.run(command, cwd=folder, env=world.environment).returncode:
        raise FirmyError("the demo's crawl did not finish.")
