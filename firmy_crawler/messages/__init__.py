"""Messages for users. Each has a code and its values, and is put into words where it is shown.

The code `list.empty` is the table `[empty]` of `data/list.toml`. docs/reference/architecture.md describes the entries.
"""

import errno
import re
from collections.abc import Iterable
from datetime import date
from pathlib import PurePath
from typing import Any, Self

from ..vocabulary import vocabulary

LANGUAGES = ("en", "cs")
SLOT = re.compile(r"\{(\w+)(?::([^{}]*))?\}")  # `{name}` or `{name:style}` in a template

_CZECH_NUMBER = str.maketrans(",.", "\N{NO-BREAK SPACE},")
_SYSTEM_ERRORS = {
    errno.EACCES: "general.no_permission",
    errno.EPERM: "general.no_permission",
    errno.EROFS: "general.no_permission",
    errno.ENOSPC: "general.disk_full",
    errno.ENOENT: "general.no_such_file",
}


class Message(str):
    """A message's English text for a terminal, which remembers the code and the values that it was made from.

    A value is text, a number, a path, a date, another message, an exception, or a list of those. String operations
    give plain text, so a longer message takes a shorter one as a value, or is made by `joined`.
    """

    __slots__ = ("code", "values")
    code: str
    values: dict[str, Any]

    def __new__(cls, code: str, /, **values: object) -> Self:
        """Makes the message with this code, such as `list.empty`, by filling its English template with the values."""
        kept = {name: _plain_value(value) for name, value in values.items()}
        message = super().__new__(cls, _render(code, kept, "en", app=False))
        message.code, message.values = code, kept
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        """Tells pickle and copy to rebuild the message with its code and values, and not as plain text."""
        return restored, (str(self), reason_of(self))


def worded(text: str, language: str, app: bool = False) -> str:
    """Returns a Message's text in `language`, with `app` as worded for the browser. Plain text is returned as it is."""
    return _render(text.code, text.values, language, app) if isinstance(text, Message) else text


def joined(parts: Iterable[str | None]) -> str | None:
    """Joins the distinct, non-empty messages into one with semicolons. Returns None if there are no such messages."""
    flat = list(dict.fromkeys(each for part in parts if part for each in _parts_of(part)))
    return Message("general.several", parts=flat) if len(flat) > 1 else next(iter(flat), None)


def message_of(error: BaseException) -> Message:
    """Returns the Message that an exception was raised with, or else a general Message that quotes the error."""
    return _message_in(error) or Message("general.failed", cause=error)


def for_app(message: str | BaseException | None) -> dict[str, Any] | None:
    """Returns what a page needs to show a message: its `code`, its `values`, and its `text` in each language."""
    if not message:
        return None
    text = message_of(message) if isinstance(message, BaseException) else message
    texts = {language: worded(text, language, app=True) for language in LANGUAGES}
    return (reason_of(text) or {"code": None, "values": {}}) | {"text": texts}


def reason_of(text: str | None) -> dict[str, Any] | None:
    """Returns a Message's code and values as a dict that can be stored as JSON, or None for plain text."""
    if not isinstance(text, Message):
        return None
    return {"code": text.code, "values": {name: _as_json(value) for name, value in text.values.items()}}


def restored(text: str | None, reason: dict[str, Any] | None) -> str | None:
    """Rebuilds a Message from its stored `text` and `reason`, which holds its code and values.

    Returns `text` unchanged if there is no `reason`, or if this version of the program does not know the code.
    """
    if not text or not reason:
        return text
    try:
        values = {name: _from_json(value) for name, value in reason["values"].items()}
        for language in LANGUAGES:
            _render(reason["code"], values, language, app=False)
    except (LookupError, OSError, TypeError, ValueError, AttributeError):
        return text
    message = str.__new__(Message, text)
    message.code, message.values = reason["code"], values
    return message


def _parts_of(text: str) -> list[str]:
    """Returns the parts of a message that `joined` has made, or a list of just `text` for any other message."""
    return text.values["parts"] if isinstance(text, Message) and text.code == "general.several" else [text]


def _message_in(error: BaseException) -> Message | None:
    """Returns the Message that an exception was raised with, if any."""
    first = error.args[0] if error.args else None
    return first if isinstance(first, Message) else None


def _plain_value(value: object) -> Any:
    """Converts a message's value to what can be stored: text, a number, a Message, or a list of those."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, BaseException):
        code = _SYSTEM_ERRORS.get(getattr(value, "errno", None) or 0, "general.unexpected")
        return _message_in(value) or Message(code, error=str(value) or repr(value))
    return [_plain_value(each) for each in value] if isinstance(value, Iterable) else str(value)


def _as_json(value: Any) -> Any:
    """Returns a message's value with each Message in it replaced by its code and values."""
    return [_as_json(each) for each in value] if isinstance(value, list) else reason_of(value) or value


def _from_json(value: Any) -> Any:
    """Returns a stored value of a message, with each nested code and its values turned back into a Message."""
    if isinstance(value, dict):
        return Message(value["code"], **{name: _from_json(each) for name, each in value["values"].items()})
    return [_from_json(each) for each in value] if isinstance(value, list) else value


def _render(code: str, values: dict[str, Any], language: str, app: bool) -> str:
    """Returns the code's template filled with the values. With `app`, it prefers the wording for the browser."""
    topic, name = re.findall(r"\w+", code)
    entry = vocabulary(topic, __name__)[name]
    template = (app and entry.get(f"app_{language}")) or entry[language]
    return SLOT.sub(lambda slot: _format_value(values[slot[1]], slot[2] or "", language, app), template)


def _format_value(value: Any, style: str, language: str, app: bool) -> str:
    """Returns a value as the text that replaces its placeholder in a message's template.

    The style is `field`, `file`, `date`, plural forms separated by `|`, a number's format, or a list's separator.
    """
    if isinstance(value, list):
        separator, style = (", ", style) if style in ("", "field") else (style, "")
        return separator.join(_format_value(each, style, language, app) for each in value)
    if style == "field":
        names = vocabulary(language)["fields"] if app or language != "en" else {}
        return str(names.get(value, value))
    if "|" in style:
        one, *others = style.split("|")
        return one if value == 1 else others[0] if value in (2, 3, 4) else others[-1]
    if style == "file":
        return PurePath(value).name
    if style == "date":
        day = date.fromisoformat(value[:10])
        return f"{day.day}. {day.month}. {day.year}" if language == "cs" else day.isoformat()
    if isinstance(value, int | float):
        return format(value, style).translate(_CZECH_NUMBER if language == "cs" else {})
    return worded(value, language, app) if isinstance(value, str) else str(value)
