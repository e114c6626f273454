"""Measures how well an extracted value agrees with a label."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from thefuzz import fuzz

from ..extraction.candidates.social import NETWORKS
from ..text import compact, words

SAME_ADDRESS = 70  # the token set ratio above which two addresses count as one

_PROFILE_TABS = {"about", "videos", "featured", "posts", "timeline"}


def _profile_key(url: str) -> str:
    """Returns what identifies a social profile, whichever of its URLs is given."""
    parts = urlsplit(unquote(url).lower() if "//" in url else f"//{unquote(url).lower()}")
    if number := parse_qs(parts.query).get("id"):
        return number[0]
    *path, last = parts.path.rstrip("/").split("/")
    network = ".".join(parts.netloc.split(".")[-2:]).replace("twitter.com", "x.com")
    return network + "/".join(path if last in _PROFILE_TABS else [*path, last])


def _address_key(address: str) -> str:
    """Returns the words of an address in sorted order, with the postcode as one word."""
    return " ".join(sorted(words(re.sub(r"\b(\d{3})\s(?=\d\d\b)", r"\1", address))))


_COMPARED_FORM: dict[str, Callable[[str], str]] = {
    "company_name": compact,
    "trade_name": compact,
    "closure": lambda _: "closed",  # two closure notices are the same fact, whatever their words
    "company_address": _address_key,
    "addresses": _address_key,
    **dict.fromkeys(NETWORKS, _profile_key),
}


def items(field: str, value: Any) -> set[object]:
    """Returns a field's value as a set of single facts, such as each phone or each day's hours.

    Names, addresses and social profiles are normalised, so that case, punctuation and the like do not count.
    """
    if isinstance(value, dict):
        return set(value.items())
    values = value if isinstance(value, list) else [value] if value else []
    return set(map(_COMPARED_FORM.get(field, str), values))


def agreement(field: str, found: Any, label: Any) -> float:
    """Returns how well the `found` value agrees with the label, from 0 to 1. It is 0 if either is empty.

    A near miss in a name or an address gets partial credit, and so does a part of a list or of the opening hours.
    """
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
