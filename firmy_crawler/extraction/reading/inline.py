"""What inline elements show, and how their pieces join into a line."""

import re
import unicodedata

from .cloaking import from_attributes, from_script
from .document import CELL, SEAM, Element

# Marks that the walk leaves between pieces of text.
EDGE, LINK_EDGE, CELL_EDGE = "\x01", "\x02", "\x03"

_MARKS = re.compile("[\x01\x02][\x01\x02 ]*")
_ODD = re.compile("[\u00ad\u0300-\u036f\u200b-\u2012\u2015\u202a-\u202e\u2060\u2212\ufeff]")
_ODD_CHARACTERS = str.maketrans(
    "\u2010\u2011\u2012\u2015\u2212",
    "--–—-",
    "\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff",
)
# Styles often set inline elements apart, so a lower-case word after one of these starts anew.
_WHOLE_WORD = re.compile(r"(?:mail\w?|adresa|kontakt|web|nám|napište|pište|\.(?:cz|com|eu|sk|net|org|info))$", re.I)
_ICON_FONT = re.compile(r"material-(?:icons|symbols)|google-symbols")
_HIDDEN = re.compile(r"display:\s*none|visibility:\s*hidden|font-size:\s*0(?:px)?\s*(?:;|$)")
_AT_PICTURE = re.compile(r"zavin[aá][cč]|(?:^|/)at\.(?:gif|png|jpg|svg)|^@$", re.I)
_CLOAK_ATTRIBUTES = frozenset(["data-cfemail", "data-domain", "data-enc-email", "is-email"])


def shown_instead(element: Element, tag: object, text: str | None) -> str | None:
    """What a visitor sees in place of the element's own text and children, if that differs."""
    if tag == "script":
        email = from_script(text) if text and not element.get("type", "").endswith("json") else ""
        return email and f" {email} "
    if tag == "sup":
        return f":{text}" if text in ("00", "15", "30", "45") else None
    if tag == "img":
        return "@" if _AT_PICTURE.search(element.get("alt") or element.get("src", "")[-24:]) else None
    for name, value in element.items():
        if name == "class":
            if "-icons" in value or "-symbols" in value:
                if _ICON_FONT.search(value):
                    return "fax" if text == "fax" else ""
            elif "-fmail-" in value or "displaynone" in value:  # decoys that WordPress plug-ins hide by a style sheet
                return ""
            elif "fax" in value and not text and not len(element):
                return "fax"
        elif name == "style":
            if _HIDDEN.search(value):
                return ""
            if "bidi-override" in value and "rtl" in value and text:
                return text[::-1]
        elif name == "hidden":
            return ""
        elif name in _CLOAK_ATTRIBUTES and (email := from_attributes(element)):
            return f" {email} "
    return None


def join_pieces(pieces: list[str]) -> str:
    text = "".join(pieces).strip()
    # Testing for stray white space is much faster than rebuilding the text.
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
    if not text.isascii() and _ODD.search(text):
        text = " ".join(unicodedata.normalize("NFC", text).translate(_ODD_CHARACTERS).split())
    if CELL_EDGE in text:
        return CELL.join([_close_seams(cell) for cell in text.split(CELL_EDGE)]).strip(CELL)
    return _close_seams(text) if EDGE in text or LINK_EDGE in text else text


def _close_seams(text: str) -> str:
    text = text.strip(" \x01\x02")
    if EDGE in text or LINK_EDGE in text:
        return _MARKS.sub(_seam, text.replace(" \x01", "\x01 ").replace(" \x02", "\x02 "))
    return text


def _seam(marks: re.Match[str]) -> str:
    """Decides whether the text on the two sides of an element's edge is one word or two."""
    text, start = marks.string, marks.start()
    left, right = text[start - 1], text[marks.end()]
    if " " in marks[0]:
        return SEAM
    if right in ".,;:)@" or left in "(@":
        return ""
    if LINK_EDGE in marks[0]:
        return SEAM
    if right.islower() and (left.isalpha() or left in ".-_"):
        return SEAM if _WHOLE_WORD.search(text[max(0, start - 8) : start]) else ""
    if (left == ":" and right.isdigit() and text[start - 2].isdigit()) or right in "-/" or left in "-/+":
        return ""
    return SEAM
