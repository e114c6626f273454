"""Small text helpers, most of them for matching.

Folding means lower case without diacritics. A text's shape shows only its digits, capitals and small letters. Both keep
every position, so a match in them is a span of the original text.
"""

import re
import unicodedata
from codecs import charmap_encode
from encodings.cp1250 import encoding_table
from functools import lru_cache

UPPER = "A-ZÁČĎÉĚÍŇÓŘŠŤÚŮÝŽÄÖÜĽĹŔÔĆŁŚŻ"
LOWER = UPPER.lower()
DASHES = "-‐‑‒–—−"
_NOT_DIGITS = bytes(byte for byte in range(128) if not chr(byte).isdigit())
# Control characters that are no white space, and halves of surrogate pairs, which cannot be written in UTF-8.
CONTROL = re.compile("[\\x00-\\x08\\x0e-\\x1b\\x7f-\\x84\\x86-\\x9f\\ud800-\\udfff]")
_MIN_CACHED_LENGTH, _MAX_CACHED_LENGTH = 500, 50_000  # characters; the upper limit bounds the memory
_QUESTION_MARK = re.compile(b"[?]")
_WORD = re.compile(r"[a-z]+|[0-9]+")
_CHARACTERS = bytes(range(256)).decode("cp1250", "replace")
_UNUSUAL = bytes(ord("?" if character in "?\u00ad" or CONTROL.match(character) else " ") for character in _CHARACTERS)


def _folded_byte(byte: int) -> int:
    """Returns the byte that a Windows-1250 byte folds to. Anything with no ASCII form becomes "~"."""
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
_FOLDED = bytes(map(_folded_byte, range(256)))
_SHAPES = bytes(
    ord("0" if character.isdecimal() else "A" if character.isupper() else "a") if character.isalnum() else plain
    for character, plain in zip(_CHARACTERS, _FOLDED, strict=True)
)
_ALPHANUMERIC = bytes(byte if chr(byte).isalnum() or chr(byte) in "\n©" else ord(" ") for byte in _FOLDED)
_NOT_ALPHANUMERIC = bytes(byte for byte, folded in enumerate(_FOLDED) if not chr(folded).isalnum())


def fold(text: str) -> str:
    """Returns the text in lower case without diacritics, character for character, so that positions stay valid."""
    return _encoded(text).translate(_FOLDED).decode("latin-1")


def fold_words(text: str) -> str:
    """Returns the text folded, with a space for everything but letters, digits, © and line ends."""
    return _encoded(text).translate(_ALPHANUMERIC).decode("latin-1")


def spaced_words(folded: str) -> str:
    """Returns a folded text with a space in place of each character that is no letter, digit or ©."""
    return folded.encode("latin-1").translate(_ALPHANUMERIC).decode("latin-1").replace("\n", " ")


def beyond_czech(text: str) -> str:
    """Returns only those characters of the text that may need cleaning, which is a quick way to look for them.

    They are control characters, soft hyphens, question marks, and the characters that Windows-1250 lacks.
    """
    marked = _encoded(text).translate(_UNUSUAL)
    return "".join([text[match.start()] for match in _QUESTION_MARK.finditer(marked)])


def shape(text: str) -> str:
    """Returns the text with 0 for each digit, A for each capital and a for any other letter, position for position.

    Searches use it for speed: a regular expression that starts with "0" runs faster than one that starts with "[0-9]".
    """
    return _encoded(text).translate(_SHAPES).decode("latin-1")


def words(text: str) -> list[str]:
    """Returns the text's runs of letters and its runs of digits, folded."""
    return _WORD.findall(fold(text))


def compact(text: str) -> str:
    """Returns only the text's letters and digits, folded, so that comparisons ignore case, spaces and punctuation."""
    return _encoded(text).translate(_FOLDED, _NOT_ALPHANUMERIC).decode()


def without_controls(text: str) -> str:
    """Removes control characters, but replaces a C1 control by U+FFFD, since it marks a wrongly decoded letter."""
    return CONTROL.sub(lambda control: "\ufffd" * ("\x80" <= control[0] <= "\x9f"), text)


def squeeze(text: str) -> str:
    """Returns the text with single spaces for white space, and without control characters."""
    return " ".join((text if text.isprintable() else without_controls(text)).split())


def digits(text: str) -> str:
    """Returns only the digits of the text."""
    return text.encode("ascii", "ignore").translate(None, _NOT_DIGITS).decode()


def counted(count: int, noun: str) -> str:
    """Returns the count with the noun in the singular or the plural, as in "1 site" and "1,200 sites"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _encoded(text: str) -> bytes:
    """Returns the text encoded in Windows-1250, with "?" for each character that the encoding lacks."""
    if text.isascii():
        return text.encode()
    if _MIN_CACHED_LENGTH < len(text) < _MAX_CACHED_LENGTH:
        return _encoded_page(text)
    return charmap_encode(text, "replace", encoding_table)[0]


@lru_cache(maxsize=1)
def _encoded_page(text: str) -> bytes:
    """Returns a page's text in Windows-1250, cached, since it is checked, folded and shaped in a row."""
    return charmap_encode(text, "replace", encoding_table)[0]
