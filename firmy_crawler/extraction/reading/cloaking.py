"""Undoes the tricks by which pages show an e-mail address to visitors but not to robots."""

import base64
import codecs
import html
import re
from urllib.parse import unquote

from .document import Element

_LONGEST_SCRIPT = 2500  # cloaking scripts are short; a longer one is a program, and what it holds is not shown
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_TOKEN = re.compile(rf"{_STRING}|[\w$]+|\+=|\S")
_WRITES = re.compile(r"document\.write|innerHTML|innerText|textContent")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


def from_cloudflare(code: str) -> str:
    """The first byte is a key, with which the rest is XORed."""
    try:
        key, *rest = bytes.fromhex(code)
    except ValueError:
        return ""
    return _address_in(bytes(byte ^ key for byte in rest).decode("utf-8", "replace"))


def from_attributes(element: Element) -> str:
    get = element.get
    if code := get("data-cfemail"):
        return from_cloudflare(code)
    if rotated := get("data-enc-email"):  # WordPress's e-mail encoder
        return _address_in(codecs.decode(rotated.replace("[at]", "@"), "rot13"))
    if get("is-email") is not None:  # Joomla 4
        try:
            return _address_in("@".join(base64.b64decode(get(part, "")).decode() for part in ("first", "last")))
        except ValueError:
            return ""
    user = get("data-user") or get("data-name") or get("data-local") or ""
    return _address_in(".".join(filter(None, [f"{user}@{get('data-domain')}", get("data-tld")])))


def from_script(script: str) -> str:
    """The address that a script writes into the page by adding strings together, as Joomla's and hand-made ones do."""
    if len(script) > _LONGEST_SCRIPT or not ("@" in script or "&#64;" in script) or not _WRITES.search(script):
        return ""
    variables: dict[str, str] = {}
    sums: list[str] = []
    target = previous = ""
    for token in _TOKEN.findall(script):
        is_string = token[0] in "'\""
        if is_string or token in variables:
            value = token[1:-1] if is_string else variables[token]
            if previous in ("+", "+=") and sums:
                sums[-1] = (sums[-1] + value)[:_LONGEST_SCRIPT]
            else:
                sums.append(value)
        elif token in ("=", "+="):
            target = previous
        elif token in (";", ",", "var", "let", "const") and target and sums:
            variables[target], target = sums[-1], ""
        previous = token
    found = [_address_in(unquote(html.unescape(value))) for value in sums]
    return max(found, key=len, default="")


def _address_in(text: str) -> str:
    match = _ADDRESS.search(text)
    return match[0] if match else ""
