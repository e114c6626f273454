"""Recognises a page that answers with 200 and yet withholds its content: it breaks off, or asks for a login."""

import re
from urllib.parse import urlsplit

from ...extraction.reading.document import Document
from ...text import fold
from ..identity.names import headline
from ..identity.shapes import PHONE, content_of, has_details

LOGIN_TEXT = 400  # characters of content, which leave room for a form's labels and hints
ERROR_TAIL = 5000  # characters at the end of a page, which leave room for a stack trace

_LOGIN = re.compile(r"(?<![a-z])(?:log[-_ ]?(?:in|on)|sign[-_ ]?in|prihlas(?:eni|it|te)|o?auth2?|sso)(?![a-z])")
_SERVER_ERROR = re.compile(
    r"(?:Fatal|Parse) error(?:</b>)?:|Uncaught \w*(?:Error|Exception)|wp-die-message|Microsoft VBScript runtime"
)
_CLOSES_BODY = re.compile("</(?:body|html)", re.IGNORECASE)


def is_login_url(url: str) -> bool:
    parts = urlsplit(url.lower())
    return bool(_LOGIN.search(f"{parts.netloc.partition('.')[0]} {parts.path}"))


def is_login_page(document: Document) -> bool:
    """Many shops have a login form on every page, so the form must be all that the page has to show."""
    content = " ".join(content_of(document))
    if len(content) > LOGIN_TEXT or "@" in content or PHONE.search(content) or has_details(document):
        return False
    fields = [field for field in document.root.iter("input") if field.get("type", "").lower() == "password"]
    return bool(fields) and bool(_LOGIN.search(fold(" ".join(headline(document)))) or "hesl" in fold(content))


def ends_in_error(html: str) -> bool:
    """Whether the server's program died in the middle of the page. After a widget's error the page goes on."""
    tail = html[-ERROR_TAIL:]
    error = _SERVER_ERROR.search(tail)
    return bool(error and (error[0] == "wp-die-message" or not _CLOSES_BODY.search(tail, error.end())))
