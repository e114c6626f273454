"""Tells a name from what stands beside it in a list: a contact, an address or a sentence."""

import re

from ...extraction.candidates.names.legal import legal_form
from ...text import fold
from .elements import pattern

DOMAIN = re.compile(
    r"(?:https?://)?(?:[a-z0-9-]{1,63}\.){1,5}(?!php|htm|asp|jsp)[a-z]{2,24}(?::\d+)?(?:/\S*)?", re.IGNORECASE
)
PRINTED_ADDRESS = re.compile(r"(?<![\w@./-])(?:https?://|www\.)[\w.:-]{3,200}(?:/[^\s,;)]{0,200})?")
FILE = re.compile(r"\.(?:pdf|jpe?g|png|gif|webp|svg|docx?|xlsx?|zip)$", re.IGNORECASE)
POSTCODE = re.compile(r"(?<![\d ] )(?<!\d)\d{3} ?\d\d,? +[^\W\d]")
# An e-mail, a site, a phone, a postcode or a legal form. One set of first characters makes the search much faster.
CONTACT = re.compile(
    r"[@.H0-9](?:(?<=@)\w|(?<=\d)\d\d ?\d\d(?:\d ?\d\d\d| [A-ZČŘŠÚŽ])"
    r"|(?<=www\.)|(?<=r\.) ?o\b|(?<= [az]\.) ?s\.|(?<=GmbH|Ltd\.|Inc\.))"
)
# What ends a name that the rest of its line runs on from.
SEPARATOR = re.compile(r" [-–—|/•](?: |$)|[,;:](?: |$)| \(|\s(?=www\.|https?:|[Tt]el\b)")
CONTACT_FIRST = re.compile(r"[\d+(][\d /()+-]{5}|\S+@\w|www\.|https?:|[^,]{2,40} \d{1,4}[a-z]?(?:/\d+\w?)?(?:, |$)")
LEGAL_FORM_WORDS = 4


def is_sentence(text: str) -> bool:
    """Or a part of one."""
    words = text.split()
    if len(words) < 3 or legal_form(" ".join(words[-LEGAL_FORM_WORDS:]))[1]:
        return False
    plain = sum(word[0].islower() for word in words)
    ends_one = text[-1] in "!?" or (text[-1] == "." and len(words[-1]) > 4)
    begins_midway = words[0].islower() or text[0] in ",.;:)"
    return begins_midway or (ends_one and plain > 1) or (len(words) > 8 and plain > 0.6 * len(words))


def opening(text: str) -> str:
    """Up to the first separator that is not a legal form's comma."""
    for found in SEPARATOR.finditer(text, 2, 200):
        following = text[found.end() :].split(",")[0].split()[:LEGAL_FORM_WORDS]
        if found[0] != ", " or not following or legal_form(" ".join(["x", *following]))[0] != "x":
            return text[: found.start()]
    return text


def is_detail(line: str) -> bool:
    """Whether a line says more about a company, as opposed to naming one."""
    first = opening(line)
    if pattern("text", "label").match(fold(line[:40])) or pattern("text", "no_name").search(fold(first)):
        return True
    if len(first) < 100 and legal_form(first)[1] and not first.endswith(("!", "?")):
        return is_sentence(first)
    return bool(CONTACT_FIRST.match(line)) or line.split()[0].islower() or is_sentence(first) or line[0] in "-–(,"
