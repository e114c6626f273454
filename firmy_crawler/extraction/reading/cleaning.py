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


# Tells text that was decoded with the wrong charset, which must not reach a record.


# Lost letters, and UTF-8 read as a one-byte encoding.
_BROKEN = re.compile(r"[\ufffd\x80-\x9fÃĂ]|[ÅĹÄ][^\x00-\x7f]|[a-z][ÅĹÄ]|â€|[^\W\d]\?+[a-zá-ž]")
# What one one-byte encoding makes of another's letters, and the letters that such a page then lacks.
_SWAPS = [
    (re.compile(r"[øìùèòïØÌÈ]"), re.compile(r"[řěůčŘĚČ]")),
    (re.compile(r"[ąľ¹¾µ]|[©®«»][a-zá-ž]|[a-zá-ž]»"), re.compile(r"[šžŠŽ]")),
]
_STILL_CZECH = re.compile(r"[áíý]")
may_be_garbled = re.compile(r"[\ufffd\x80-\x9fÃĂÅĹÄâ?øìùèòïØÌÈąľ¹¾µ©®«»]").search  # a quick test


def is_garbled(text: str, page: str) -> bool:
    """The page's whole text tells a garbled letter from a foreign one, as in Caffè."""
    if not may_be_garbled(text):
        return False
    return bool(_BROKEN.search(text)) or any(
        wrong.search(text) and not right.search(page) and _STILL_CZECH.search(page) for wrong, right in _SWAPS
    )
