"""Removes invisible characters from a page's text, and detects text that was decoded with the wrong charset."""

import re
import unicodedata

from ...text import CONTROL, beyond_czech, without_controls

_SUPERSCRIPT_MINUTES = re.compile(r"(?<=[0-9])[.:]?(?:(³⁰)|⁰⁰|°°|ºº)")
# The pattern starts with one class, which is found much faster than alternatives. A degree sign counts only if doubled.
_NEEDS_CLEANING = re.compile(
    f"[°º\u2070\u00ad\u0300-\u036f\u200b-\u2012\u2015\u202a-\u202e\u2060\u2212\ufeff\uff20{CONTROL.pattern[1:-1]}]"
    "(?:(?<!°)|°)"
)
_TO_PLAIN_CHARACTERS = str.maketrans(
    "\u2010\u2011\u2012\u2015\u2212\uff20",
    "--–—-@",
    "\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff",
)

# Lost letters, and UTF-8 read as a one-byte encoding.
_BROKEN_LETTERS = re.compile(r"[\ufffd\x80-\x9fÃĂ]|[ÅĹÄ][^\x00-\x7f]|[a-z][ÅĹÄ]|â€|[^\W\d]\?+[a-zá-ž]")
# Each pair is what a wrong one-byte charset makes of some Czech letters, and those letters.
_CHARSET_MIX_UPS = [
    (re.compile(r"[øìùèòïØÌÈ]"), re.compile(r"[řěůčŘĚČ]")),
    (re.compile(r"[ąľ¹¾µ]|[©®«»][a-zá-ž]|[a-zá-ž]»"), re.compile(r"[šžŠŽ]")),
]
_CZECH_IN_ANY_CHARSET = re.compile(r"[áíý]")
# A quick test that every garbled text passes.
may_be_garbled = re.compile(r"[\ufffd\x80-\x9fÃĂÅĹÄâ?øìùèòïØÌÈąľ¹¾µ©®«»]").search


def needs_cleaning(text: str) -> bool:
    """Tells quickly whether a page's text has any character that `clean` would remove or replace."""
    return ("°" in text and "°°" in text) or bool(_NEEDS_CLEANING.search(beyond_czech(text)))


def clean(line: str) -> str:
    """Returns the line without invisible characters, with plain dashes and @, and with "8³⁰" written as "8:30"."""
    if not _NEEDS_CLEANING.search(line):
        return line
    line = _SUPERSCRIPT_MINUTES.sub(lambda minutes: ":30" if minutes[1] else ":00", without_controls(line))
    return re.sub("  +", " ", unicodedata.normalize("NFC", line).translate(_TO_PLAIN_CHARACTERS)).strip(" ")


def is_garbled(text: str, page: str) -> bool:
    """Tells whether the text was decoded with the wrong charset. `page` is the whole text of its page.

    A wrong charset turns č into è, for example. So an è, as in "Caffè", is taken as meant if the page also has a č.
    """
    if not may_be_garbled(text):
        return False
    return bool(_BROKEN_LETTERS.search(text)) or any(
        wrong.search(text) and not right.search(page) and _CZECH_IN_ANY_CHARSET.search(page)
        for wrong, right in _CHARSET_MIX_UPS
    )
