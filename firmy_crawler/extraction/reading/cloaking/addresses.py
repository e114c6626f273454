"""Undoes the tricks by which pages show an e-mail address to visitors but not to robots. No script is ever run."""

import base64
import codecs
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from ..document import Element
from .scripts import LONGEST_SCRIPT, STRING, strings_of, unescaped

_WHOLE = (
    "data-enc-email",
    "data-email",
    "data-mail",
    "data-mailto",
    "data-eml",
    "data-encoded",
    "data-address",
    "data-e",
)
_USERS = ("data-user", "data-name", "data-local", "data-username", "data-account", "data-u", "data-mail", "data-email")
_DOMAINS = ("data-domain", "data-host", "data-website", "data-server", "data-d")
CLOAKING_ATTRIBUTES = frozenset([*_WHOLE, *_DOMAINS, "data-cfemail", "data-mailto-token", "first", "onclick"])

_SHOWS = re.compile(r"document\.write|inner(?:HTML|Text)|textContent|mailto:|eval\(|\.(?:html|text)\(|[mM]ail\w*\(")
_SIGNS = ("@", "&#", "%40", r"\x40", r"\u0040", "Code", "atob", "ail(", "ailto(", "ailTo(")
_CALL = re.compile(r"""[mM]ail\w*\(\s*['"]([\w.+-]+)['"]\s*,\s*['"]([\w.-]+)['"](?:\s*,\s*['"]([a-z]{2,7})['"])?""")
_SHUFFLED = re.compile(r'ml ?= ?"([^"]+)", ?mi ?= ?"((?:[^"\\]|\\.)+)"')
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_USUAL_ENDING = re.compile(r"\.(?:cz|com|eu|sk|net|org|info|biz|example|test)$", re.I)
_TYPO3_RANGES = ((0x2B, 0x3A), (0x40, 0x5A), (0x61, 0x7A))


def from_attributes(element: Element) -> str:
    if CLOAKING_ATTRIBUTES.isdisjoint(element.keys()):
        return ""
    get = element.get
    if code := get("data-cfemail"):
        return _from_cloudflare(code)
    if token := get("data-mailto-token"):
        return _from_typo3(token)
    if (first := get("first")) and (last := get("last")):  # Joomla 4
        return _address_in(f"{_from_base64(first)}@{_from_base64(last)}")
    user, domain = (next(filter(None, map(get, names)), "") for names in (_USERS, _DOMAINS))
    if user and domain and "@" not in user:
        ending = get("data-tld") or get("data-ext")
        return _address_in(f"{user}@{domain}.{ending}" if ending else f"{user}@{domain}") or _address_in(
            f"{_from_base64(user)}@{_from_base64(domain)}"
        )
    return _decoded(next(filter(None, map(get, _WHOLE)), "")) or from_script(get("onclick", ""))


def from_href(href: str) -> str:
    """The address behind a link to Cloudflare's decoder or to a script."""
    if len(href) < 20:
        return ""
    if "email-protection#" in href:
        return _from_cloudflare(href.partition("#")[2])
    script = unquote(href[:LONGEST_SCRIPT])
    if "crypt" in script.lower() and (argument := re.search(STRING, script)):
        code = unescaped(argument[0][1:-1])
        return _from_typo3(code) or _from_cryptx(code)
    return from_script(script)


def from_pieces(element: Element) -> str:
    """Joomla's Email Protector nests spans, each with a piece of the start and a piece of the end."""
    pieces = [
        (name[8], value)
        for inner in element.iter()
        for name, value in inner.items()
        if name[:9] in ("data-ep-a", "data-ep-b")
    ]
    starts, ends = ([value for side, value in pieces if side == wanted] for wanted in "ab")
    return _address_in("".join(starts + ends[::-1]))


def from_script(script: str) -> str:
    """The address that a script writes into the page, as Joomla's, WordPress's and hand-made ones do."""
    if len(script) > LONGEST_SCRIPT or not any(map(script.__contains__, _SIGNS)) or not _SHOWS.search(script):
        return ""
    if shuffled := _SHUFFLED.search(script):  # WordPress's Email Encoder
        letters, order = shuffled[1], unescaped(shuffled[2])
        return _decoded("".join(letters[ord(place) - 48 : ord(place) - 47] for place in order))
    if found := max(map(_decoded, strings_of(script)), key=len, default=""):
        return found
    call = _CALL.search(script)
    return _address_in(".".join(filter(None, [f"{call[1]}@{call[2]}", call[3]]))) if call else ""


def _decoded(text: str) -> str:
    """The address in a string, as it stands or in any of the usual disguises."""
    plain = unquote(html.unescape(text[:LONGEST_SCRIPT])).replace("[at]", "@").replace("(at)", "@")
    return next(filter(_USUAL_ENDING.search, map(_address_in, _readings(plain))), "") or _address_in(plain)


def _readings(text: str) -> Iterator[str]:
    if "@" in text:
        yield from (html.unescape(text), text[::-1], codecs.decode(text, "rot13"))
    elif len(text) > 11:
        yield html.unescape(_from_base64(text))


def _from_base64(code: str) -> str:
    with suppress(ValueError):
        return base64.b64decode(f"{code}==").decode()
    return ""


def _from_cloudflare(code: str) -> str:
    """The first byte is a key, with which the rest is XORed."""
    with suppress(ValueError):
        key, *rest = bytes.fromhex(code)
        return _address_in(bytes(byte ^ key for byte in rest).decode("utf-8", "replace"))
    return ""


def _from_typo3(code: str) -> str:
    """Each character is shifted within its range. The text begins with "mailto:", which gives the shift away."""
    shift = (ord(code[:1] or "m") - ord("m") + 13) % 26 - 13
    table = {
        point: low + (point - low - shift) % (high - low + 1)
        for low, high in _TYPO3_RANGES
        for point in range(low, high + 1)
    }
    # The hand-made script that TYPO3's grew from shifts every character alike.
    readings = (code.translate(table), "".join(chr(max(32, ord(letter) - shift) % 0xD800) for letter in code))
    return next(filter(None, (_address_in(text[7:]) for text in readings if text.startswith("mailto:"))), "")


def _from_cryptx(code: str) -> str:
    """Each character follows the digit by which it is shifted."""
    return _address_in("".join(chr(ord(letter) - int(shift)) for shift, letter in re.findall(r"([0-9])([!-~])", code)))


def _address_in(text: str) -> str:
    match = _ADDRESS.search(text)
    return match[0] if match else ""
