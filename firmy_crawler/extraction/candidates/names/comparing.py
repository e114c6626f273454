"""Splits a legal name into the parts by which two spellings of it are tested for equality."""

import re

from ....text import compact
from .legal import core_name, legal_form

LIQUIDATION = re.compile(r"""[\s,"„-]*v likvidaci["“]?""", re.IGNORECASE)
_TITLE = re.compile(r"\b(?:ing|mgr|bc|mga|bca|[a-z]{2,5}dr|dr|doc|prof|arch|ph\.? ?d|csc|dis|mba|ll\.? ?m)\b\.?")
_LONG_FORMS = {
    **dict.fromkeys(["spolsro", "spolecnostsro", "spolecnostsrucenimomezenym"], "sro"),
    "akciovaspolecnost": "as",
    "prispevkovaorganizace": "po",
    "zapsanyspolek": "zs",
    "obecneprospesnaspolecnost": "ops",
}


def bare_name(name: str) -> str:
    """Returns the name in lower case, without diacritics, its legal form, academic titles and "v likvidaci"."""
    return _TITLE.sub("", legal_form(LIQUIDATION.sub("", name))[0])


def core_words(name: str) -> str:
    """Returns the name without its legal form, academic titles, case, spaces and punctuation."""
    return compact(bare_name(name))


def form_letters(name: str) -> str:
    """Returns the letters of the name's legal form, such as "sro" however it is spelt, or "" if it has none."""
    name = LIQUIDATION.sub("", name)
    letters = compact(name.removeprefix(core_name(name)))
    return _LONG_FORMS.get(letters, letters)
