"""Finds the website or the e-mail addresses in a cell, however untidily they were typed."""

import re
import unicodedata
from itertools import filterfalse
from urllib.parse import unquote

from ...domains import is_marketplace, is_social
from ...extraction.candidates.emails import is_freemail
from ...messages import Message
from ...text import squeeze
from .workbooks import HYPERLINK_FORMULA, Linked

MAX_SCANNED_LENGTH = 2000

_HOST = r"(?:[^\W_][\w-]{0,62}\.){1,8}(?:[a-z]{2,24}|xn--[a-z0-9-]{1,59})"
_LOCAL = r"localhost|\d{1,3}(?:\.\d{1,3}){3}"
_PORT_AND_PATH = r"(?::\d{1,5})?(?:[/?#]\S*)?"
_WEBSITE = re.compile(rf"https?://[^\s/]+\S*|(?:{_HOST}|{_LOCAL}){_PORT_AND_PATH}", re.IGNORECASE)
_EMAIL = re.compile(rf"(?:mailto:)?[\w.+'-]+@({_HOST})(?:\?\S*)?", re.IGNORECASE)
_TIDY_WEBSITE = re.compile(r"(?:https?://)?(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}/?")

# Google, Facebook and Outlook wrap a link in a redirect of their own.
_REDIRECT = re.compile(
    r"(?:(?<!\S)|\S*google\.[a-z.]+)/url\?(?:\S*?&)?(?:q|url)=(http[^&\s]+)\S*"
    r"|\S*(?:facebook\.com/l\.php|l\.instagram\.com/|safelinks\.protection\.outlook\.com/)\?u(?:rl)?=(http[^&\s]+)\S*"
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_MISTYPED_SCHEME = re.compile(r"\b(?:h+t+p+(s?)\s?(?:[:;]\s?[/\\]{1,3}|//)\s?)+", re.IGNORECASE)
_SCHEME_BEFORE_EMAIL = re.compile(r"https?://(?=[\w.+'-]+@)")  # a CRM adds it to whatever is in its website field
_MISTYPED_WWW = re.compile(r"\bwww(?:[.,]\s?|\s\.?)(?=[\w-]+\s?[.,]\s?[a-z]{2})", re.IGNORECASE)
_MISTYPED_SUFFIX = re.compile(r"(?<=\w)(?:\s?\.\s?|,)(cz|sk|eu|com)(?![\w.-])")
_BETWEEN_WORDS = re.compile(r"""[\s,;|<>\[\]"„“”]+|(?<!\w)[('‘]|[)'’](?!\w)""")
# What abbreviations run together look like: "spol.sro", "Ing.Jan", "ul.Dlouha".
_ABBREVIATION = re.compile(r"(?:spol|ing|mgr|bc|mudr|judr|ul|tel|viz|[a-z])\.[a-z]{3,}(?<!\.com)", re.IGNORECASE)


def is_website(cell: str) -> bool:
    """Returns whether the cell is a web address, with at most a note of two words after it."""
    if isinstance(cell, Linked) and cell.target.startswith("http"):
        return True
    return len(cell.split()) <= 3 and any(map(_WEBSITE.fullmatch, _repaired_words(cell)[:1]))


def has_website(cell: str) -> bool:
    """Returns whether the cell has a web address anywhere in its text or link. An e-mail address does not count."""
    return any(map(_is_web_address, _words_and_link(cell)))


def mail_domains(cell: str) -> list[str]:
    """Returns the domains of the e-mail addresses in the cell's text and link."""
    return [email[1].lower() for email in map(_EMAIL.fullmatch, _words_and_link(cell)) if email]


def is_email(cell: str) -> bool:
    """Returns whether the cell's text has an e-mail address."""
    return "@" in cell and any(map(_EMAIL.fullmatch, _repaired_words(cell)))


def is_platform(address: str) -> bool:
    """Returns whether the address is on a marketplace, a directory or a social network."""
    return is_marketplace(address) or is_social(address)


def website_in(cell: str) -> tuple[str | None, str | None]:
    """Returns (website, None) for a cell that gives a website, and otherwise (None, the reason).

    The website is the cell's first web address, or else the domain of its first e-mail address that is not freemail.
    """
    if _TIDY_WEBSITE.fullmatch(cell):
        return cell, None
    if address := next(filter(_is_web_address, _words_and_link(cell)), None):
        return address, None
    if domains := mail_domains(cell):
        own = next(filterfalse(is_freemail, domains), None)
        return own, None if own else Message("list.freemail", domain=domains[0])
    if cell.strip():
        return None, Message("list.no_address_in_cell", cell=squeeze(cell)[:100])
    return None, Message("list.no_website")


def _is_web_address(word: str) -> bool:
    """Returns whether one word is a URL or a domain, and not an abbreviation such as `spol.sro`."""
    return bool(_WEBSITE.fullmatch(word) and not _ABBREVIATION.fullmatch(word))


def _words_and_link(cell: str) -> list[str]:
    """Returns the words of the cell's text, and then those of the hyperlink behind it."""
    return _repaired_words(cell) + (_repaired_words(cell.target) if isinstance(cell, Linked) else [])


def _repaired_words(cell: str) -> list[str]:
    """Splits a cell into words, after undoing a HYPERLINK formula, redirects and common typing errors in addresses."""
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", cell[:MAX_SCANNED_LENGTH]))
    if text.startswith(("=", "'=")) and (formula := HYPERLINK_FORMULA.search(text)):
        text = formula[1]
    if "=http" in text:
        text = _REDIRECT.sub(lambda redirect: unquote(redirect[1] or redirect[2]), text)
    text = _MISTYPED_SCHEME.sub(lambda scheme: f"http{scheme[1].lower()}://", text)
    text = _MISTYPED_WWW.sub("www.", _SCHEME_BEFORE_EMAIL.sub("", text))
    if len(text.split()) <= 2 and text.count(".") <= 2:
        text = _MISTYPED_SUFFIX.sub(r".\1", text)
    return [word.strip(".:!*") for word in _BETWEEN_WORDS.split(text) if word]
