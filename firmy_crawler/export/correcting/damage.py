"""Recognises what a spreadsheet does to cells by itself, which must never become a correction."""

import re

from ...messages import Message
from ...record import ANSWER_PREFIX
from ...text import digits, fold

_ERROR = re.compile(r"#[^\W\d][\w/]*[!?]|#N/A|#NENÍ_K_DISPOZICI|#NEDOSTUPNÝ|#{3,}|(?:Err|Chyba): ?\d{3}", re.IGNORECASE)
_MONTH = r"(?:led|uno|bre|dub|kve|cer|cvn|cvc|srp|zar|rij|lis|pro|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?: [ap]m)?"
_DATE = rf"\d{{4}}-\d\d-\d\d|\d\d?[./-] ?\d\d?[./-] ?\d{{2,4}}|\d\d?[.-](?:{_MONTH}|[ivx]+)(?:[.-]\d+)?|{_MONTH}[.-]\d+"
_MOMENT = re.compile(rf"(?:{_DATE})(?: {_TIME})?|{_TIME}")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?e\+\d+")
_NUMBER = re.compile(r"[-+]?[\d .,/]+(?: ?(?:%|kc))?|true|false|pravda|nepravda")
# Columns in which a bare number or a truth value is a value like any other.
_NUMERIC = {"company_in", "vat_id", "postcode", "phone", "phones", "bank_accounts", "is_shop"}


def damage_in(column: str, text: str, written: str | None) -> str | None:
    """Says why the text may be a spreadsheet's doing, or returns None.

    `written` is the cell's earlier text if the file is a CSV, all of whose cells a spreadsheet converts on opening.
    """
    folded = fold(text)
    if _ERROR.fullmatch(text):
        return Message("edit.error_value")
    if _MOMENT.fullmatch(folded):
        return Message("edit.date")
    if _ROUNDED.fullmatch(folded) or (written and _lost_digits(text, written)):
        return Message("edit.rounded")
    if written and column not in _NUMERIC and not column.startswith(ANSWER_PREFIX) and _NUMBER.fullmatch(folded):
        return Message("edit.number")
    if written and _lost_letters(text, written):
        return Message("edit.lost_letters")
    return None


def _lost_digits(text: str, written: str) -> bool:
    """Whether the text is the written number to six digits, as a spreadsheet saves what it shows as 4.20604E+11."""
    number, earlier = digits(text), digits(written)
    is_rounded = len(number) == len(earlier) > 11 and not number[6:].strip("0")
    return is_rounded and abs(int(number[:6]) - int(earlier[:6])) <= 1


def _lost_letters(text: str, written: str) -> bool:
    """Whether the two differ only in characters beyond ASCII, and the text has marks in their place."""
    same_skeleton = re.sub(r"[^ -~]|\?", "", text) == re.sub(r"[^ -~]|\?", "", written)
    return same_skeleton and any(mark in text and mark not in written for mark in "?\ufffdĂĹÄÃÅ")
