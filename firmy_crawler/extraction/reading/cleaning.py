"""Takes out of a page's text the characters that a visitor does not see, and evens out their look-alikes."""

import re
import unicodedata

from ...text import CONTROL, beyond_czech, without_controls

_RAISED_MINUTES = re.compile(r"(?<=[0-9])[.:]?(?:(³⁰)|⁰⁰|°°|ºº)")
_ODD = re.compile(
    "[º\u2070\u00ad\u0300-\u036f\u200b-\u2012\u2015\u202a-\u202e\u2060\u2212\ufeff\uff20]|°°|" + CONTROL.pattern
)
_PLAIN = str.maketrans(
    "\u2010\u2011\u2012\u2015\u2212\uff20",
    "--–—-@",
    "\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff",
)


def needs_cleaning(text: str) -> bool:
    """Tells, much faster than cleaning each line would, whether a whole page has anything to clean."""
    return ("°" in text and "°°" in text) or bool(_ODD.search(beyond_czech(text)))


def clean(line: str) -> str:
    if not _ODD.search(line):
        return line
    line = _RAISED_MINUTES.sub(lambda minutes: ":30" if minutes[1] else ":00", without_controls(line))
    return re.sub("  +", " ", unicodedata.normalize("NFC", line).translate(_PLAIN)).strip(" ")
