"""Small text helpers that matching is built on."""

import re
import unicodedata
from codecs import charmap_encode
from encodings.cp1250 import encoding_table
from functools import lru_cache

UPPER = "A-ZÁČĎÉĚÍŇÓŘŠŤÚŮÝŽÄÖÜĽĹŔÔĆŁŚŻ"
LOWER = UPPER.lower()
DASHES = "-‐‑‒–—−"
_NOT_DIGIT = re.compile(r"[^0-9]+")
# Control characters that are no white space, and halves of surrogate pairs, which cannot be written in UTF-8.
CONTROL = re.compile("[\\x00-\\x08\\x0e-\\x1b\\x7f-\\x84\\x86-\\x9f\\ud800-\\udfff]")
_SHORT = 500
_MARK = re.compile(b"[?]")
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
_CHARACTERS = bytes(range(256)).decode("cp1250", "replace")
_UNUSUAL = bytes(ord("?" if character in "?\u00ad" or CONTROL.match(character) else " ") for character in _CHARACTERS)
_SHAPES = bytes(
    ord("0" if character.isdecimal() else "A" if character.isupper() else "a") if character.isalnum() else plain
    for character, plain in zip(_CHARACTERS, _FOLDED, strict=True)
)
_ALPHANUMERIC = bytes(byte if chr(byte).isalnum() or chr(byte) in "\n©" else ord(" ") for byte in _FOLDED)


def fold(text: str) -> str:
    """Lower case without diacritics, character for character, so that positions stay valid."""
    return _encoded(text).translate(_FOLDED).decode("latin-1")


def fold_words(text: str) -> str:
    """Like `fold`, with a space for everything but letters, digits, © and line ends."""
    return _encoded(text).translate(_ALPHANUMERIC).decode("latin-1")


def _encoded(text: str) -> bytes:
    return _encoded_page(text) if len(text) > _SHORT else charmap_encode(text, "replace", encoding_table)[0]


@lru_cache(maxsize=8)
def _encoded_page(text: str) -> bytes:
    """A page's text is folded, shaped and searched, each time from these bytes."""
    return charmap_encode(text, "replace", encoding_table)[0]


def beyond_czech(text: str) -> str:
    """The few characters of a text that are controls, soft hyphens, or none of Central Europe's."""
    marked = _encoded(text).translate(_UNUSUAL)
    return "".join([text[match.start()] for match in _MARK.finditer(marked)])


@lru_cache(maxsize=16)
def shape(text: str) -> str:
    """With 0 for each digit, A for each capital and a for any other letter, position for position.

    A pattern that starts with one fixed character is found several times faster than one that starts with a class.
    """
    return _encoded(text).translate(_SHAPES).decode("latin-1")


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def compact(text: str) -> str:
    """Letters and digits alone, folded, for comparing whatever the case, spaces and punctuation."""
    return "".join(words(text))


def without_controls(text: str) -> str:
    """A C1 control is a letter read in the wrong encoding. It leaves a mark, so that its word is not trusted."""
    return CONTROL.sub(lambda control: "\ufffd" * ("\x80" <= control[0] <= "\x9f"), text)


def squeeze(text: str) -> str:
    """With single spaces for white space, and no control characters."""
    return " ".join((text if text.isprintable() else without_controls(text)).split())


def digits(text: str) -> str:
    return _NOT_DIGIT.sub("", text)
