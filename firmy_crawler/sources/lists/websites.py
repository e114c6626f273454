"""Finds the website in a cell, however untidily it was typed."""

import re
import unicodedata
from urllib.parse import unquote

from ...domains import is_marketplace, is_social
from ...extraction.candidates.emails import is_freemail
from ...messages import Message
from ...text import squeeze
from .cell_markup import HYPERLINK_FORMULA
from .workbooks import Linked

LONGEST_CELL = 2000

_NAME = r"(?:[^\W_][\w-]{0,62}\.){1,8}(?:[a-z]{2,24}|xn--[a-z0-9-]{1,59})"
_LOCAL = r"localhost|\d{1,3}(?:\.\d{1,3}){3}"
_REST = r"(?::\d{1,5})?(?:[/?#]\S*)?"
_WEBSITE = re.compile(rf"https?://[^\s/]+\S*|(?:{_NAME}|{_LOCAL}){_REST}", re.IGNORECASE)
_EMAIL = re.compile(rf"(?:mailto:)?[\w.+'-]+@({_NAME})(?:\?\S*)?", re.IGNORECASE)
_CLEAN = re.compile(r"(?:https?://)?(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}/?")

# Google, Facebook and Outlook wrap a link in a redirect of their own.
_REDIRECT = re.compile(
    r"(?:(?<!\S)|\S*google\.[a-z.]+)/url\?(?:\S*?&)?(?:q|url)=(http[^&\s]+)\S*"
    r"|\S*(?:facebook\.com/l\.php|l\.instagram\.com/|safelinks\.protection\.outlook\.com/)\?u(?:rl)?=(http[^&\s]+)\S*"
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_MISTYPED_SCHEME = re.compile(r"\b(?:h+t+p+(s?)\s?(?:[:;]\s?[/\\]{1,3}|//)\s?)+", re.IGNORECASE)
_MISTYPED_WWW = re.compile(r"\bwww(?:[.,]\s?|\s\.?)(?=[\w-]+\s?[.,]\s?[a-z]{2})", re.IGNORECASE)
_MISTYPED_SUFFIX = re.compile(r"(?<=\w)(?:\s?\.\s?|,)(cz|sk|eu|com)(?![\w.-])")
_BETWEEN_WORDS = re.compile(r"""[\s,;|<>\[\]"„“”]+|(?<!\w)[('‘]|[)'’](?!\w)""")
# What abbreviations run together look like: "spol.sro", "Ing.Jan", "ul.Dlouha".
_ABBREVIATION = re.compile(r"(?:spol|ing|mgr|bc|mudr|judr|ul|tel|viz|[a-z])\.[a-z]{3,}(?<!\.com)", re.IGNORECASE)


def is_website(cell: str) -> bool:
    """Whether the cell is a web address, with at most a short note after it."""
    if isinstance(cell, Linked) and cell.target.startswith("http"):
        return True
    return len(cell.split()) <= 3 and any(map(_WEBSITE.fullmatch, _words(cell)[:1]))


def has_website(cell: str) -> bool:
    """Whether the cell has a web address anywhere, and not only e-mail addresses."""
    return any(map(_is_web_address, _words_and_link(cell)))


def mail_domains(cell: str) -> list[str]:
    return [email[1].lower() for email in map(_EMAIL.fullmatch, _words_and_link(cell)) if email]


def is_email(cell: str) -> bool:
    return "@" in cell and any(map(_EMAIL.fullmatch, _words(cell)))


def is_platform(address: str) -> bool:
    return is_marketplace(address) or is_social(address)


def website_in(cell: str) -> tuple[str | None, str | None]:
    """The cell's first web address or else the domain of a company e-mail address; or None, and why."""
    if _CLEAN.fullmatch(cell):
        return cell, None
    if address := next(filter(_is_web_address, _words_and_link(cell)), None):
        return address, None
    domains = mail_domains(cell)
    for domain in domains:
        if not is_freemail(domain):
            return domain, None
    if domains:
        return None, Message("list.freemail", domain=domains[0])
    return None, Message("list.no_address_in_cell", cell=squeeze(cell)[:100]) if cell.strip() else Message(
        "list.no_website"
    )


def _is_web_address(word: str) -> bool:
    return bool(_WEBSITE.fullmatch(word) and not _ABBREVIATION.fullmatch(word))


def _words_and_link(cell: str) -> list[str]:
    return _words(cell) + (_words(cell.target) if isinstance(cell, Linked) else [])


def _words(cell: str) -> list[str]:
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", cell[:LONGEST_CELL]))
    if text.startswith(("=", "'=")) and (formula := HYPERLINK_FORMULA.search(text)):
        text = formula[1]
    if "=http" in text:
        text = _REDIRECT.sub(lambda redirect: unquote(redirect[1] or redirect[2]), text)
    text = _MISTYPED_SCHEME.sub(lambda scheme: f"http{scheme[1].lower()}://", text)
    text = _MISTYPED_WWW.sub("www.", text)
    if len(text.split()) <= 2 and text.count(".") <= 2:
        text = _MISTYPED_SUFFIX.sub(r".\1", text)
    return [word.strip(".:!*") for word in _BETWEEN_WORDS.split(text) if word]
