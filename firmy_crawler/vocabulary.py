"""Loads the word lists and tables that a package keeps in its `data` folder."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def vocabulary(name: str, package: str = "firmy_crawler") -> dict[str, Any]:
    return tomllib.loads(files(package).joinpath("data", f"{name}.toml").read_text(encoding="utf-8"))
