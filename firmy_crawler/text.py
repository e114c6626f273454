"""Small text helpers that matching is built on."""

import re
import unicodedata
from codecs import charmap_encode
from encodings.cp1250 import encoding_table

UPPER = "A-ZÁČĎÉĚÍŇÓŘŠŤÚŮÝŽÄÖÜĽĹŔÔĆŁŚŻ"
LOWER = UPPER.lower()
DASHES = "-‐‑‒–—−"
_NOT_DIGIT = re.compile(r"[^0-9]+")
# Control characters that are no white space, and halves of surrogate pairs, which cannot be written in UTF-8.
CONTROL = re.compile("[\\x00-\\x08\\x0e-\\x1b\\x7f-\\x84\\x86-\\x9f\\ud800-\\udfff]")
WORD = re.compile(r"[a-z]+|[0-9]+")


def _plain(byte: int) -> int:
    character = bytes([byte]).decode("cp1250", "replace")
    if character == "©":
        return byte
    if character in DASHES:
        return ord("-")
    if character.isspace() and character not in "\n\t":
        return ord(" ")
    base = unicodedata.normalize("NFD", character)[0].lower()
    return ord(base if base.isascii() else "~")


# Going through a one-byte encoding makes folding a table look-up in C, many times faster than str.translate.
_FOLDED = bytes(map(_plain, range(256)))
_ALPHANUMERIC = bytes(byte if chr(byte).isalnum() or chr(byte) in "\n©" else ord(" ") for byte in _FOLDED)


def fold(text: str) -> str:
    """Lower case without diacritics, character for character, so that positions stay valid."""
    return charmap_encode(text, "replace", encoding_table)[0].translate(_FOLDED).decode("latin-1")


def fold_words(text: str) -> str:
    """Like `fold`, with a space for everything but letters, digits, © and line ends."""
    return charmap_encode(text, "replace", encoding_table)[0].translate(_ALPHANUMERIC).decode("latin-1")


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def compact(text: str) -> str:
    """Letters and digits alone, folded, for comparing whatever the case, spaces and punctuation."""
    return "".join(words(text))


def squeeze(text: str) -> str:
    """With single spaces for white space, and no control characters."""
    return " ".join((text if text.isprintable() else CONTROL.sub("", text)).split())


def digits(text: str) -> str:
    return _NOT_DIGIT.sub("", text)
