"""What inline elements show, and how their pieces join into a line."""

import re
import unicodedata

from .cloaking import from_script
from .document import CELL, SEAM, Element

# Marks that the walk leaves between pieces of text.
EDGE, LINK_EDGE, CELL_EDGE = "\x01", "\x02", "\x03"

_MARKS = re.compile("[\x01\x02][\x01\x02 ]*")
_RAISED_MINUTES = re.compile(r"(?<=[0-9])[.:]?(?:(³⁰)|⁰⁰|°°|ºº)")
_ODD = re.compile("[°º\u2070\u00ad\u0300-\u036f\u200b-\u2012\u2015\u202a-\u202e\u2060\u2212\ufeff]")
_ODD_CHARACTERS = str.maketrans(
    "\u2010\u2011\u2012\u2015\u2212",
    "--–—-",
    "\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff",
)
# Styles often set inline elements apart, so a lower-case word after one of these starts anew.
_WHOLE_WORD = re.compile(r"(?:mail\w?|adresa|kontakt|web|nám|napište|pište|\.(?:cz|com|eu|sk|net|org|info))$", re.I)
_ICON_FONT = re.compile(r"material-(?:icons|symbols)|google-symbols")
_AT_PICTURE = re.compile(
    r"zavin[aá][cč]|(?:^|[/_ #-])(?:at|at[_-]?sign)(?:\.(?:gif|png|jpg|svg)|$| )|^\W?@\W?$|alternate_email", re.I
)
_DOT_PICTURE = re.compile(r"te[cč]ka|(?:^|[/_ -])(?:dot|circle|point)\b|^\.$", re.I)
_BEFORE_A_DOMAIN = re.compile(r" ?(?!www\.)[\w-]++(?:(?:\.[\w-]++)++(?!@)| ?$)")
_BEFORE_AN_ENDING = re.compile(r"(?:cz|com|eu|sk|net|org|info|example)\b|[\w-]+(?:@|$)")
_TWO_WORDS = re.compile(r"(?<=[^\W\d]{4})[\x01\x02]+[^\W\d]\w{4,}+(?!\S*@|\.\w)")


def shown_instead(element: Element, tag: object, classes: str | None, text: str | None) -> str | None:
    """What a visitor sees of an element with no children: its text, or what a script, a picture or an icon shows."""
    if text:
        if classes and (("-icons" in classes or "-symbols" in classes) and _ICON_FONT.search(classes)):
            return "fax" if text == "fax" else _sign(element, text)
        if (
            classes and "-fmail-" in classes
        ) or "spambot" in text:  # a decoy, or Joomla's notice in place of an address
            return None
        return f":{text}" if tag == "sup" and text in ("00", "15", "30", "45") else text
    if tag == "script":
        email = "" if element.get("type", "").endswith("json") else from_script(element.text or "")
        return email and f" {email} "
    if tag == "img":
        return _sign(element, element.get("alt", "")) or _sign(element, element.get("src", "")[-24:])
    if classes and "fax" in classes:
        return "fax"
    return _sign(element, classes or element.get("class", ""))


def _sign(element: Element, name: str) -> str | None:
    """The @ or the dot that a picture stands for. The same picture may be a mere label before a whole address."""
    if (after := element.tail) is None:
        following = element.getnext()
        after = None if following is None else following.text
    if not after or not name:
        return None
    if _BEFORE_A_DOMAIN.match(after) and _AT_PICTURE.search(name):
        return "@"
    return "." if after[0].islower() and _BEFORE_AN_ENDING.match(after) and _DOT_PICTURE.search(name) else None


def join_pieces(pieces: list[str]) -> str:
    text = "".join(pieces).strip()
    # Testing for stray white space is much faster than rebuilding the text.
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
    if not text.isascii() and _ODD.search(text):
        text = _RAISED_MINUTES.sub(lambda minutes: ":30" if minutes[1] else ":00", text)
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
        is_apart = _WHOLE_WORD.search(text[max(0, start - 8) : start]) or _TWO_WORDS.match(text, start)
        return (
            SEAM
            if is_apart and "@" not in text[max(0, start - 20) : start].rpartition(" ")[2].rpartition(".")[2]
            else ""
        )
    if (left == ":" and right.isdigit() and text[start - 2].isdigit()) or right in "-/" or left in "-/+":
        return ""
    return SEAM
