"""How well an extracted value agrees with a label."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from thefuzz import fuzz

from ..extraction.candidates.social import NETWORKS
from ..text import compact, words

SAME_ADDRESS = 70  # the token set ratio above which two addresses count as one

_PROFILE_TABS = {"about", "videos", "featured", "posts", "timeline"}


def _profile(url: str) -> str:
    parts = urlsplit(unquote(url).lower() if "//" in url else f"//{unquote(url).lower()}")
    if number := parse_qs(parts.query).get("id"):
        return number[0]
    *path, last = parts.path.rstrip("/").split("/")
    network = ".".join(parts.netloc.split(".")[-2:]).replace("twitter.com", "x.com")
    return network + "/".join(path if last in _PROFILE_TABS else [*path, last])


def _address(address: str) -> str:
    return " ".join(sorted(words(re.sub(r"\b(\d{3})\s(?=\d\d\b)", r"\1", address))))


_COMPARED_FORM: dict[str, Callable[[str], str]] = {
    "company_name": compact,
    "trade_name": compact,
    "closure": lambda _: "closed",  # in whichever words
    "company_address": _address,
    "addresses": _address,
    **dict.fromkeys(NETWORKS, _profile),
}


def items(field: str, value: Any) -> set[object]:
    """A value as the set of its facts, each in a form that ignores case, punctuation and the like."""
    if isinstance(value, dict):
        return set(value.items())
    values = value if isinstance(value, list) else [value] if value else []
    return set(map(_COMPARED_FORM.get(field, str), values))


def agreement(field: str, found: Any, label: Any) -> float:
    """From 0 to 1, with credit for a near miss in names and addresses, and for a part of a list or of a week."""
    if not found or not label:
        return 0.0
    if field in ("company_name", "trade_name", "company_address"):
        return float(fuzz.token_set_ratio(found, label) / 100)
    if field == "addresses":
        unmatched = list(label)
        for address in found:
            alike = [other for other in unmatched if fuzz.token_set_ratio(address, other) > SAME_ADDRESS]
            if alike:
                unmatched.remove(alike[0])
        return (len(label) - len(unmatched)) / (len(found) + len(unmatched))
    ours, theirs = items(field, found), items(field, label)
    return len(ours & theirs) / len(found.keys() | label.keys() if isinstance(label, dict) else ours | theirs)
