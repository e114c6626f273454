"""Undoes the tricks by which pages show an e-mail address to visitors but not to robots. No script is ever run."""

import base64
import codecs
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from .elements import Element

_ADDRESS_ATTRIBUTES = [
    f"data-{name}" for name in ("enc-email", "email", "mail", "mailto", "eml", "encoded", "address", "e")
]
_USER_ATTRIBUTES = (
    "data-user",
    "data-name",
    "data-local",
    "data-username",
    "data-account",
    "data-u",
    "data-mail",
    "data-email",
)
_DOMAIN_ATTRIBUTES = ("data-domain", "data-host", "data-website", "data-server", "data-d")
CLOAKING_ATTRIBUTES = frozenset(
    [*_ADDRESS_ATTRIBUTES, *_DOMAIN_ATTRIBUTES, "data-cfemail", "data-mailto-token", "first", "onclick"]
)

_WRITES_TO_PAGE = re.compile(
    r"document\.write|inner(?:HTML|Text)|textContent|mailto:|eval\(|\.(?:html|text)\(|[mM]ail\w*\("
)
_ADDRESS_HINTS = ("@", "&#", "%40", r"\x40", r"\u0040", "Code", "atob", "ail(", "ailto(", "ailTo(")
_MAIL_FUNCTION_CALL = re.compile(
    r"""[mM]ail\w*\(\s*['"]([\w.+-]+)['"]\s*,\s*['"]([\w.-]+)['"](?:\s*,\s*['"]([a-z]{2,7})['"])?"""
)
_SHUFFLED_LETTERS = re.compile(r'ml ?= ?"([^"]+)", ?mi ?= ?"((?:[^"\\]|\\.)+)"')
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_USUAL_ENDING = re.compile(r"\.(?:cz|com|eu|sk|net|org|info|biz|example|test)$", re.I)
_TYPO3_RANGES = ((0x2B, 0x3A), (0x40, 0x5A), (0x61, 0x7A))

_MAX_SCRIPT_LENGTH = 2500  # cloaking scripts are short; a longer one is a program, and what it holds is not shown
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_TOKEN = re.compile(rf"{_STRING}|[\w$]+|\+=|\S")
_FROM_CHAR_CODE = re.compile(r"(?:String\.)?fromCharCode\(([\d,\s]+)\)")
_JOIN_CALL = re.compile(rf"\[((?:\s*(?:{_STRING})\s*,?)++)\s*\](\.reverse\(\))?\.join\(({_STRING})\)")
_ESCAPE = re.compile(r"\\x([0-9a-fA-F]{2})|\\u([0-9a-fA-F]{4})|\\(.)")
_ARRAY_VARIABLE = re.compile(rf"([\w$]+)\s*=\s*(\[(?:\s*(?:{_STRING})\s*,?)++\s*\])\s*[;,\n]")
_TEMPLATE_LITERAL = re.compile(r"`([^`']*)`")
_REPLACE_CALL = re.compile(rf"({_STRING})\.replace(?:All)?\(({_STRING}),\s*({_STRING})\)")
_NEXT_WRITE = re.compile(r"\);?\s*document\.write\(")


def email_from_attributes(element: Element) -> str:
    """Returns the address that an element's attributes encode, or "" if they encode none."""
    if CLOAKING_ATTRIBUTES.isdisjoint(element.keys()):
        return ""
    get = element.get
    if code := get("data-cfemail"):
        return _from_cloudflare(code)
    if token := get("data-mailto-token"):
        return _from_typo3(token)
    if (first := get("first")) and (last := get("last")):  # Joomla 4
        return _address_in(f"{_from_base64(first)}@{_from_base64(last)}")
    user, domain = (next(filter(None, map(get, names)), "") for names in (_USER_ATTRIBUTES, _DOMAIN_ATTRIBUTES))
    if user and domain and "@" not in user:
        ending = get("data-tld") or get("data-ext")
        return _address_in(f"{user}@{domain}.{ending}" if ending else f"{user}@{domain}") or _address_in(
            f"{_from_base64(user)}@{_from_base64(domain)}"
        )
    return _disguised_address(next(filter(None, map(get, _ADDRESS_ATTRIBUTES)), "")) or email_from_script(
        get("onclick", "")
    )


def email_from_href(href: str) -> str:
    """Returns the address behind a link to Cloudflare's decoder or to a script, or ""."""
    if len(href) < 20:
        return ""
    if "email-protection#" in href:
        return _from_cloudflare(href.partition("#")[2])
    script = unquote(href[:_MAX_SCRIPT_LENGTH])
    if "crypt" in script.lower() and (argument := re.search(_STRING, script)):
        code = _unescaped(argument[0][1:-1])
        return _from_typo3(code) or _from_cryptx(code)
    return email_from_script(script)


def email_from_nested_spans(element: Element) -> str:
    """Returns the address that Joomla's Email Protector has split over the attributes of nested spans, or "".

    Each span holds a piece of the address's start and a piece of its end.
    """
    pieces = [
        (name[8], value)
        for inner in element.iter()
        for name, value in inner.items()
        if name[:9] in ("data-ep-a", "data-ep-b")
    ]
    starts, ends = ([value for side, value in pieces if side == wanted] for wanted in "ab")
    return _address_in("".join(starts + ends[::-1]))


def email_from_script(script: str) -> str:
    """Returns the address that a script writes into the page, as Joomla's, WordPress's and hand-made ones do, or ""."""
    if (
        len(script) > _MAX_SCRIPT_LENGTH
        or not any(map(script.__contains__, _ADDRESS_HINTS))
        or not _WRITES_TO_PAGE.search(script)
    ):
        return ""
    if shuffled := _SHUFFLED_LETTERS.search(script):  # WordPress's Email Encoder
        letters, order = shuffled[1], _unescaped(shuffled[2])
        return _disguised_address("".join(letters[ord(place) - 48 : ord(place) - 47] for place in order))
    if found := max(map(_disguised_address, _strings_built_by(script)), key=len, default=""):
        return found
    call = _MAIL_FUNCTION_CALL.search(script)
    return _address_in(".".join(filter(None, [f"{call[1]}@{call[2]}", call[3]]))) if call else ""


def _disguised_address(text: str) -> str:
    """Returns the address in a string, whether it is plain, escaped, reversed, in ROT13 or in Base64, or ""."""
    plain = unquote(html.unescape(text[:_MAX_SCRIPT_LENGTH])).replace("[at]", "@").replace("(at)", "@")
    return next(filter(_USUAL_ENDING.search, map(_address_in, _decodings(plain))), "") or _address_in(plain)


def _decodings(text: str) -> Iterator[str]:
    """Yields the text as decoded in each way that could reveal an address."""
    if "@" in text:
        yield from (html.unescape(text), text[::-1], codecs.decode(text, "rot13"))
    elif len(text) > 11:
        yield html.unescape(_from_base64(text))


def _from_base64(code: str) -> str:
    """Returns the decoded text, or "" if the code is not Base64."""
    with suppress(ValueError):
        return base64.b64decode(f"{code}==").decode()
    return ""


def _from_cloudflare(code: str) -> str:
    """Returns the address in Cloudflare's hex code, or "". Its first byte is a key with which the rest is XORed."""
    with suppress(ValueError):
        key, *rest = bytes.fromhex(code)
        return _address_in(bytes(byte ^ key for byte in rest).decode("utf-8", "replace"))
    return ""


def _from_typo3(code: str) -> str:
    """Returns the address in TYPO3's code, or "". The prefix "mailto:" reveals how far its characters are shifted."""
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
    """Returns the address in the CryptX plug-in's code, or "". Each character is shifted by the digit before it."""
    return _address_in("".join(chr(ord(letter) - int(shift)) for shift, letter in re.findall(r"([0-9])([!-~])", code)))


def _address_in(text: str) -> str:
    """Returns the first e-mail address in the text, or ""."""
    match = _ADDRESS.search(text)
    return match[0] if match else ""


def _strings_built_by(script: str) -> list[str]:
    """Works out the strings that a short script builds by adding, joining or writing pieces, without running it."""
    for name, array in _ARRAY_VARIABLE.findall(script)[:4]:
        for index, string in enumerate(re.findall(_STRING, array)[:8]):
            script = script.replace(f"{name}[{index}]", string, 2)
        script = script.replace(f"{name}.join", f"{array}.join", 2).replace(f"{name}.reverse", f"{array}.reverse", 2)
    script = _TEMPLATE_LITERAL.sub(lambda text: "'" + re.sub(r"\$\{([^{}]*)\}", r"'+\1+'", text[1]) + "'", script)
    script = _JOIN_CALL.sub(_evaluate_join, _FROM_CHAR_CODE.sub(_evaluate_char_codes, _NEXT_WRITE.sub("+", script)))
    return _concatenations(
        _REPLACE_CALL.sub(lambda call: call[1].replace(call[2][1:-1] or "\0", call[3][1:-1], 4), script)
    )


def _concatenations(script: str) -> list[str]:
    """Returns each string that a script builds with + and += from literals and from the variables that it has set."""
    variables: dict[str, str] = {}
    strings: list[str] = []
    target = previous = ""
    for token in _TOKEN.findall(script.replace("\n", " ; ") if ";" not in script else script):
        is_string = token[0] in "'\""
        if is_string or token in variables:
            value = _unescaped(token[1:-1]) if is_string else variables[token]
            if previous in ("+", "+=") and strings:
                strings[-1] = (strings[-1] + value)[:_MAX_SCRIPT_LENGTH]
            else:
                strings.append(value)
        elif token in ("=", "+="):
            target = previous
        elif token in (";", ",", "var", "let", "const") and target and strings:
            variables[target], target = strings[-1], ""
        previous = token
    return strings


def _evaluate_join(array: re.Match[str]) -> str:
    """Returns the string literal that a call such as `["a", "b"].reverse().join("")` gives."""
    strings = [string[1:-1] for string in re.findall(_STRING, array[1])]
    return repr(array[3][1:-1].join(strings[::-1] if array[2] else strings))


def _evaluate_char_codes(call: re.Match[str]) -> str:
    """Returns the string literal that a call of `String.fromCharCode` gives."""
    return repr("".join(chr(int(code)) for code in re.findall(r"\d{1,3}", call[1])))


def _unescaped(string: str) -> str:
    """Resolves the backslash escapes of a JavaScript string."""
    return _ESCAPE.sub(lambda code: code[3] or chr(int(code[1] or code[2], 16)), string)
