"""Reads and checks the user's own questions, from a file, from tables or by the names of ready-made ones.

A question's regular expression runs under a time limit, so that a slow one cannot hang a run.

A table is one question as TOML gives it: a mapping of keys such as `words` to their values.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from math import prod
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...decoding import decode_page
from ...errors import FirmyError
from ...languages import field_names
from ...messages import Message
from ...text import compact, squeeze
from ...vocabulary import entries, vocabulary

if TYPE_CHECKING:
    from regex import Pattern


_MAX_PATTERN_LENGTH = 1000  # characters of a pattern
_MAX_REPEATS = 100_000  # the product of a pattern's least counts, since the compiler writes each repetition out
PATTERN_SECONDS_PER_SITE = 1  # by the clock, so with room for a busy machine

# Ordinary kinds of text on which a pattern with nested repetition, such as (\w+\s?)+$, takes exponential time.
_SLOW_TEXTS = [unit * 60 + "\0" for unit in ("a", "1", " ", "ab ", "Ab ", "1 ", "a1", "a, ", "a.")]

_MAX_QUESTIONS = 50
_MAX_PAGES = 4  # the entries of one question's `pages`
_MAX_WORDS = 1000  # of one question
_MAX_NAME_LENGTH = 60  # characters
_MAX_FILE_BYTES = 1_000_000

# Questions as a file has them and as a run stores them: a table of keys for each name.
Tables = Mapping[str, Mapping[str, Any]]
Ask = str | PathLike[str] | Tables | Iterable[str | PathLike[str] | Tables]

_KEYS = ("words", "links", "unless", "denials", "pattern", "question", "detect", "pages")
_NAME = re.compile(r"[^\W_][\w -]*")


@dataclass(frozen=True, slots=True)
class Question:
    """One of the user's questions. It has `words` or `links`, or else one of `pattern`, `question` and `detect`."""

    name: str  # of its column
    # By the answer that they give. Under the key "" are the ones that give a plain yes.
    words: dict[str, list[str]] = field(default_factory=dict)
    links: dict[str, list[str]] = field(default_factory=dict)  # parts of the address of a link or a frame
    unless: list[str] = field(default_factory=list)  # a sentence with one of these words does not count
    denials: list[str] = field(default_factory=list)  # words that deny it in themselves
    pattern: str | None = None
    question: str | None = None  # in plain words, for a language model
    detect: str | None = None  # "languages", which no list of words can tell
    pages: list[str] = field(default_factory=list)  # each names one page; "|" separates other names for it


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> "Pattern[str]":
    """Compiles a user's pattern, which ignores case and whose ^ and $ match at each line."""
    import regex  # unlike `re`, it can give up after a timeout; most runs have no pattern, and need not import it

    return regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE)


def ready_made() -> Tables:
    """Returns the tables of the questions that ship with the package, by name."""
    return vocabulary("ready_made", __package__)


def questions_from(tables: Tables) -> tuple[Question, ...]:
    """Returns the questions in tables that `read_questions` has checked.

    An empty table is skipped, since it only names a column that a user's pipeline fills.
    """
    return tuple(Question(name, **table) for name, table in tables.items() if table)


def read_questions(ask: Ask | None) -> dict[str, dict[str, Any]]:
    """Returns the checked tables of the questions in `ask` by name, or raises an error that names the faulty line.

    `ask` is a file's path, the name of a ready-made question, several of either with commas between, TOML text, or
    tables that are already parsed.
    """
    found: dict[str, dict[str, Any]] = {}
    for source, text, tables in _sources(ask or ()):
        for name, table in tables.items():
            try:
                _check_name(name, found)
                found[squeeze(name)] = _checked_table(table)
            except _Mistake as mistake:
                line = _line_of(text, name, mistake.key)
                where = f"{source}, line {line}" if line else source
                raise FirmyError(Message("question.mistake", where=where, name=name, mistake=mistake)) from None
    if len(found) > _MAX_QUESTIONS:
        raise FirmyError(Message("question.too_many", limit=_MAX_QUESTIONS, count=len(found)))
    return found


def as_text(questions: Tables) -> str:
    """Returns the questions as TOML text, which another process can take as its `ask` argument."""
    import tomli_w

    return tomli_w.dumps({name: table for name, table in questions.items() if table})


def _check_pattern(pattern: str) -> None:
    """Raises a ValueError if the pattern is invalid, too long or too slow, or matches an empty text.

    The error's message completes the sentence "the question X ...".
    """
    import regex

    counts = [int(count) or 1 for count in re.findall(r"\)\{(\d+)", pattern)]
    longest = max([int(count) for count in re.findall(r"[^)]\{(\d+)", pattern)], default=1)
    if len(pattern) > _MAX_PATTERN_LENGTH or prod(counts) * (longest or 1) > _MAX_REPEATS:
        raise ValueError(Message("question.pattern_too_long", length=_MAX_PATTERN_LENGTH, repeats=_MAX_REPEATS))
    try:
        if compile_pattern(pattern).fullmatch("", timeout=PATTERN_SECONDS_PER_SITE):
            raise ValueError(Message("question.pattern_matches_all"))
        for probe in _SLOW_TEXTS:
            compile_pattern(pattern).search(probe, timeout=PATTERN_SECONDS_PER_SITE)
    except (regex.error, RecursionError) as error:
        raise ValueError(Message("question.bad_pattern", error=error)) from None
    except (TimeoutError, MemoryError):
        raise ValueError(Message("question.slow_pattern")) from None


class _Mistake(Exception):
    """A fault in a question, with the key that holds it."""

    def __init__(self, problem: str, key: str | None = None) -> None:
        """Takes the problem, which completes the sentence "the question X ...", and the key that has it, if any."""
        super().__init__(problem)
        self.key = key


def _sources(ask: Ask) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
    """Yields (name for error messages, TOML text or "", tables) for each source of questions in `ask`."""
    if isinstance(ask, Mapping):
        yield "ask", "", ask
    elif isinstance(ask, str) and "\n" in ask:
        yield "ask", ask, _parse_toml("ask", ask)
    elif isinstance(ask, str) and "," in ask and not _is_file(ask):
        yield from _sources(dict.fromkeys(entries(ask)).keys())
    elif isinstance(ask, str) and (name := ask.strip().lower()) in ready_made():
        yield "ask", "", {name: ready_made()[name]}
    elif isinstance(ask, str | PathLike):
        text = _file_text(Path(ask).expanduser())
        yield str(ask), text, _parse_toml(str(ask), text)
    else:
        for part in ask:
            yield from _sources(part)


def _is_file(name: str | Path) -> bool:
    """Tells whether a file of this name exists. "~" stands for the home folder."""
    try:
        return Path(name).expanduser().is_file()
    except OSError:  # a name too long for a file
        return False


def _file_text(path: Path) -> str:
    """Returns the text of a file of questions. If there is no such file, the error suggests a ready-made name."""
    if not _is_file(path):
        guess = "".join(f" Did you mean {name}?" for name in get_close_matches(str(path), ready_made(), 1))
        raise FirmyError(Message("question.unknown", path=path, guess=guess, known=ready_made()))
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise FirmyError(f"{path} is too large for a file of questions, which may have {_MAX_FILE_BYTES:,} bytes.")
    return decode_page(path.read_bytes())


def _parse_toml(source: str, text: str) -> dict[str, Any]:
    """Returns the tables in a text of questions, or raises an error that quotes the faulty line."""
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        problem, _, place = str(error).rpartition(" (at ")
        lines = text.splitlines()
        number = int(found[0]) if (found := re.search(r"\d+", place)) else len(lines)
        line = lines[min(number, len(lines)) - 1].strip()
        raise FirmyError(f"{source}, line {number}: {problem} in `{line[:80]}`. {_syntax_hint(line)}") from None
    if not tables:
        raise FirmyError(f"{source} holds no question. One begins with its name in brackets, such as [zasilkovna].")
    return tables


def _syntax_hint(line: str) -> str:
    """Returns advice on the likeliest mistake in a line that is not valid TOML."""
    if re.search("[„“”‚‘’]", line):
        return 'Use straight quotes: ".'
    if line.startswith("["):
        return 'Each name may stand once, and one with spaces or diacritics needs quotes: ["Zásilkovna"].'
    if "\\" in line:
        return "A pattern needs single quotes: pattern = 'od roku (\\d{4})'."
    return 'A line looks like this: words = ["Zásilkovna", "Packeta"].'


def _line_of(text: str, name: str, key: str | None) -> int | None:
    """Returns the number of the line with the question's `key`, or else with its name, or None.

    The text is searched because the TOML parser keeps no positions.
    """
    named = re.search(rf"""^[ \t]*\[*[ \t]*["']?{re.escape(name)}["']?[ \t]*[\].=]""", text, re.MULTILINE)
    if not named:
        return None
    keyed = key and re.compile(rf"""(?:^[ \t]*|\.)["']?{re.escape(key)}["']?[ \t]*[\].=]""", re.MULTILINE)
    found = (keyed and keyed.search(text, named.start())) or named
    return text.count("\n", 0, found.start()) + 1


def _check_name(name: str, taken: Iterable[str]) -> None:
    """Raises if a question's name is malformed, is that of a field of the record, or is among the `taken` ones."""
    if not (isinstance(name, str) and _NAME.fullmatch(name) and compact(name) and len(name) <= _MAX_NAME_LENGTH):
        raise _Mistake(Message("question.bad_name", limit=_MAX_NAME_LENGTH))
    if compact(name) in field_names():
        raise _Mistake(Message("question.name_taken", column=field_names()[compact(name)]))
    if compact(name) in map(compact, taken):
        raise _Mistake(Message("question.twice"))


def _checked_table(given: Any) -> dict[str, Any]:
    """Returns a question's table in the form of `Question`'s fields, or raises if it has a mistake."""
    if not isinstance(given, Mapping):
        raise _Mistake("must be a table: a name in brackets, such as [zasilkovna], with its keys in the lines below.")
    table: dict[str, Any] = {}
    for typed, value in given.items():
        key = str(typed).lower()
        try:
            table[key] = _checked_value(key, value)
        except ValueError as error:
            raise _Mistake(error.args[0], typed) from None
    kinds = {"words" if key in ("links", "denials") else key for key in table} - {"unless", "pages"}
    if len(kinds) != 1:
        raise _Mistake(Message("question.no_kind"))
    answers = {*table.get("words", ()), *table.get("links", ())}
    if "" in answers and len(answers) > 1:
        raise _Mistake("must give `words` and `links` both as lists, or both as tables.")
    return {
        key: table[key] for key in _KEYS if key in table
    }  # in a fixed order, so that two runs with the same questions compare equal


def _checked_value(key: str, value: Any) -> Any:
    """Returns one key's value in the form that `Question` holds, or raises a ValueError that says what is wrong."""
    if key not in _KEYS:
        guess = "".join(f" Did you mean `{close}`?" for close in get_close_matches(key, _KEYS, 1))
        raise ValueError(f"has the unknown key `{key}`.{guess} The keys are: {', '.join(_KEYS)}.")
    if key in ("words", "links"):
        groups = value if isinstance(value, Mapping) and value else {"": value}
        return {squeeze(str(answer)).replace(";", ","): _checked_texts(key, texts) for answer, texts in groups.items()}
    if key in ("unless", "denials", "pages"):
        return _checked_texts(key, value)
    if not (isinstance(value, str) and value.strip()):
        raise ValueError(f"needs a text in quotes as its `{key}`.")
    if key == "detect" and value != "languages":
        raise ValueError('can only have detect = "languages".')
    if key == "pattern":
        _check_pattern(value)
    return value


def _checked_texts(key: str, value: Any) -> list[str]:
    """Returns the texts in a list, or in one text with commas or line ends between them. Raises if any is unusable."""
    texts = entries(value) if isinstance(value, str) else value
    if not (isinstance(texts, list | tuple) and texts and all(isinstance(text, str) for text in texts)):
        raise ValueError(Message("question.no_texts", key=key))
    if len(texts) > (most := _MAX_PAGES if key == "pages" else _MAX_WORDS):
        raise ValueError(Message("question.too_many_texts", most=most, key=key))
    for text in texts:
        if not all(map(compact, text.split("|") if key == "pages" else [text])):
            raise ValueError(Message("question.no_letters", text=text, key=key))
    return list(map(squeeze, texts))
