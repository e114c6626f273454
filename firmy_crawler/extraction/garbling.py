"""Tells text that was decoded with the wrong charset, which must not reach a record."""

import re

# Lost letters, and UTF-8 read as a one-byte encoding.
_BROKEN = re.compile(r"[\ufffd\x80-\x9fÃĂ]|[ÅĹÄ][^\x00-\x7f]|[a-z][ÅĹÄ]|â€|[^\W\d]\?+[a-zá-ž]")
# What one one-byte encoding makes of another's letters, and the letters that such a page then lacks.
_SWAPS = [
    (re.compile(r"[øìùèòïØÌÈ]"), re.compile(r"[řěůčŘĚČ]")),
    (re.compile(r"[ąľ¹¾µ]|[©®«»][a-zá-ž]|[a-zá-ž]»"), re.compile(r"[šžŠŽ]")),
]
_STILL_CZECH = re.compile(r"[áíý]")
may_be_garbled = re.compile(r"[\ufffd\x80-\x9fÃĂÅĹÄâ?øìùèòïØÌÈąľ¹¾µ©®«»]").search  # a quick test


def is_garbled(text: str, page: str) -> bool:
    """The page's whole text tells a garbled letter from a foreign one, as in Caffè."""
    if not may_be_garbled(text):
        return False
    return bool(_BROKEN.search(text)) or any(
        wrong.search(text) and not right.search(page) and _STILL_CZECH.search(page) for wrong, right in _SWAPS
    )
