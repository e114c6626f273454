"""Builds the HTML page of the report or the app, with its scripts, styles and words inside it, and names its runs."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePath
from secrets import token_urlsafe
from typing import Any, Literal

import orjson
from jinja2 import Environment

from ..export.columns import FOUND_FIELDS
from ..languages import LANGUAGES, words_in
from ..messages import Message, for_app
from ..sources.places.place import PLACE_PREFIX
from ..store.runs import Run
from ..text import compact
from ..vocabulary import vocabulary

LONGEST_RUN_NAME = 80
_NAMING_ARGUMENTS = ("what", "nace", "where", "staff", "founded", "category", "query", "region")


def page(
    part: Literal["report", "app"], settings: dict[str, Any], rows: Iterable[str] = (), records: Iterable[str] = ()
) -> Iterator[str]:
    """Yields the HTML of the report or the app in pieces. `settings` goes to the page's scripts as JSON.

    `rows` and `records` are the blocks of data that a report embeds: its table's rows, and its compressed records.
    """
    folder = files(__package__)
    sources = {path: text for name in ("shared", "view", part) for path, text in _static_files(folder / "static", name)}
    # An import map lets the modules stay small files that import each other, with no bundler and no requests.
    modules = {path: _data_url(path, text) for path, text in sources.items() if path.endswith(".js")}
    template = (folder / "templates" / "page.html").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True, trim_blocks=True)
        .from_string(template)
        .generate(
            part=part,
            nonce=token_urlsafe(),
            style="\n".join(text for path, text in sources.items() if path.endswith(".css")),
            modules=script_json({"imports": modules}),
            words=script_json({language: _page_words(language) for language in LANGUAGES}),
            settings=script_json({"fields": FOUND_FIELDS, "placePrefix": PLACE_PREFIX, **settings}),
            rows=rows,
            records=records,
        )
    )


def script_json(value: object) -> str:
    """Returns JSON with each `<` escaped, so that no text can close the script element that holds it."""
    return page_json(value).decode().replace("<", "\\u003c")


def page_json(value: object) -> bytes:
    """Returns JSON in which each message has its text in every language, so that the page can choose one."""
    return orjson.dumps(value, default=_encode_subclass, option=orjson.OPT_PASSTHROUGH_SUBCLASS)


def run_name(run: Run) -> str:
    """Returns the name that the user gave to the run or its list, or else one made from its arguments."""
    return run.name or run.list_name or _describe_source(run)


def report_title(run: Run) -> str:
    """Returns the run's name, id and start date, as in "customers.csv (#3, 2026-12-15)"."""
    return f"{run_name(run)} (#{run.id}, {run.started_at.astimezone():%Y-%m-%d})"


def source_key(run: Run) -> str:
    """Returns a text that is equal for runs of the same file name, directory or search, even if one was renamed."""
    return compact(_describe_source(run))


def _encode_subclass(value: Any) -> object:
    """Encodes a Message in every language, and any other subclass of a built-in type as orjson would."""
    return for_app(value) if isinstance(value, Message) else orjson.Fragment(orjson.dumps(value))


def _page_words(language: str) -> dict[str, Any]:
    """Returns the page's own texts, and the names of the record's fields and coded values, in one language."""
    shared, own = words_in(language), vocabulary(language, __package__)
    # What the register says of a firm may come from ARES or from the downloaded file, so the page names neither.
    register = own["details"]["register"]
    fields = {name: title.replace("ARES", register) for name, title in shared["fields"].items()}
    return {"page": own, "fields": fields, "values": shared["values"]}


def _static_files(root: Traversable, folder: str) -> Iterator[tuple[str, str]]:
    """Yields the path and text of each script and style sheet in the folder and its subfolders."""
    for entry in sorted((root / folder).iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _static_files(root, f"{folder}/{entry.name}")
        elif entry.name.endswith((".js", ".css")):
            yield f"{folder}/{entry.name}", entry.read_text(encoding="utf-8")


def _data_url(path: str, script: str) -> str:
    """Returns a script as a data URL. The browser's error messages call it by its path."""
    named = f"{script}//# sourceURL={path}"
    return f"data:text/javascript;base64,{b64encode(named.encode()).decode()}"


def _describe_source(run: Run) -> str:
    """Returns the name of the run's file, the address of its directory, or the words of its search."""
    arguments = run.arguments
    if urls := arguments.get("urls"):
        words = [urls if "://" in urls else PurePath(urls).name]
    elif start := arguments.get("start"):
        words = [start.partition("://")[2] or start]
    else:
        words = [arguments[name] for name in _NAMING_ARGUMENTS if arguments.get(name)]
    name = ", ".join(words) or run.spider
    return name if len(name) <= LONGEST_RUN_NAME else f"{name[:LONGEST_RUN_NAME]}…"
