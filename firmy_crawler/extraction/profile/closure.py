"""Finds a notice on the home page that the company has ceased trading."""

import re

from ...record import Company
from ...text import compact, squeeze, words
from ...vocabulary import vocabulary
from ..reading.document import Document

_WORDING = {name: " ".join(text.split()) for name, text in vocabulary("closure", __package__).items()}
_NOTICE, _RULED_OUT, _LIMITED = (
    re.compile(_WORDING[name].format_map(_WORDING), re.VERBOSE) for name in ("notice", "ruled_out", "limited")
)
_NO_NAME = re.compile(_WORDING["no_name"].format_map(_WORDING), re.VERBOSE)
_SENTENCE_END = re.compile(r"(?<=[a-z]{4})[.!] |\n")
_REACH = 200  # characters on either side of a notice, within which its sentence is sought


def closure_notice(home: Document, company: Company) -> str | None:
    """Returns the notice as printed, without the rest of its sentence, which may name a person's contacts."""
    text = home.folded
    for found in _NOTICE.finditer(text) if "konc" in text else ():
        before = _SENTENCE_END.split(text[max(0, found.start() - _REACH) : found.start()])[-1]
        after = _SENTENCE_END.split(text[found.end() - 4 : found.end() + _REACH])[0][4:]
        if _RULED_OUT.search(f"{before} {found[0]}") or _LIMITED.match(after) or after.rstrip().endswith("?"):
            continue
        if not found["third_person"] or _is_about(before, company):
            return squeeze(home.text[found.start() : found.end()])
    return None


def _is_about(subject: str, company: Company) -> bool:
    """Whether the words before the verb mean the site's own company, and not a supplier or a predecessor."""
    clause = re.split(r"\bze\b|:", subject)[-1]
    names = words(_NO_NAME.sub(" ", clause))
    own = compact(f"{company.company_name or ''} {company.trade_name or ''} {company.id}")
    if names:
        return all(name in own for name in names) and any(len(name) > 2 for name in names)
    return bool(re.search(_WORDING["company"], clause, re.VERBOSE))
