"""The statistical office's codes for trades (CZ-NACE 2025) and for the number of staff.

A band is a range of the number of staff, such as `10-19`. CZ-NACE is a tree: a section is a letter, and each further
digit of a code narrows its trade.
"""

import math
from functools import cache
from importlib.resources import files

from ...vocabulary import vocabulary

UNKNOWN_TRADES = ("", "00", "04")  # what the register writes in place of a CZ-NACE code


def staff_band(code: str | None) -> str | None:
    """Returns the band for a code of staff size, such as `10-19` for 210, or None where the size is unstated."""
    return staff_bands().get(code or "")


def staff_bands() -> dict[str, str]:
    """Returns every band by its code, from the smallest."""
    bands: dict[str, str] = vocabulary("codes", __package__)["staff"]
    return bands


def staff_limits(band: str) -> tuple[int, float]:
    """Returns the least and the most staff of a band such as `0`, `10-19` or `10000+`."""
    least, _, most = band.rstrip("+").partition("-")
    return int(least), math.inf if band.endswith("+") else int(most or least)


def nace_name(code: str | None) -> str | None:
    """Returns the official Czech name of a CZ-NACE 2025 code of any level, or None if there is no such code."""
    return nace_names().get(canonical_nace(code or ""))


def canonical_nace(code: str) -> str:
    """Returns a CZ-NACE code as the table of names has it, without the zeros that only pad it: 682 for 68200."""
    while code not in nace_names() and 2 < len(code) <= 5 and code.endswith("0"):
        code = code[:-1]
    return code


@cache
def nace_names() -> dict[str, str]:
    """Returns the names by canonical code. Each section's letter comes before the codes that belong to it."""
    lines = files(__package__).joinpath("data", "nace.tsv").read_text(encoding="utf-8").splitlines()
    return {code: name for code, _, name in (line.partition("\t") for line in lines[1:])}


def narrowest_trades(code: str) -> set[str]:
    """Returns the leaves of the CZ-NACE tree under a code or a section's letter. A leaf gives itself."""
    return _narrowest_trades_by_code().get(canonical_nace(code), set())


@cache
def _narrowest_trades_by_code() -> dict[str, set[str]]:
    """Returns the leaves of the CZ-NACE tree under each section and each code."""
    codes, section = list(nace_names()), ""
    covered: dict[str, set[str]] = {}
    for code, following in zip(codes, [*codes[1:], ""], strict=True):
        if code.isalpha():
            section = code
        elif not following.startswith(code):
            for wider in (section, *(code[:length] for length in range(2, len(code) + 1))):
                covered.setdefault(wider, set()).add(code)
    return covered
