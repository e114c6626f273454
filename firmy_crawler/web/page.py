"""Builds the HTML page of the report or the app, with its scripts, styles and texts, and gives runs their titles."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from pathlib import Path
from secrets import token_urlsafe
from typing import Any, Literal

import orjson
from jinja2 import Environment, PackageLoader

from ..export.results import FOUND_FIELDS
from ..languages import LANGUAGES, words_in
from ..messages import Message, for_app
from ..sources.places.place import PLACE_PREFIX
from ..store.runs import Run
from ..vocabulary import vocabulary

LONGEST_RUN_NAME = 80
_STATIC = Path(__file__).with_name("static")
_NAMING_ARGUMENTS = ("what", "nace", "where", "staff", "founded", "category", "query", "region")


def page_html(
    part: Literal["report", "app"], settings: dict[str, Any], rows: Iterable[str] = (), records: Iterable[str] = ()
) -> Iterator[str]:
    """Yields the HTML of the report or the app in pieces. `settings` goes to the page's scripts as JSON.

    `rows` and `records` are the blocks of data that a report embeds: its table's rows, and its compressed records.
    """
    paths = [path for folder in ("shared", "view", part) for path in sorted((_STATIC / folder).rglob("*.*"))]
    sources = {path.relative_to(_STATIC).as_posix(): path.read_bytes() for path in paths if path.suffix == ".js"}
    # An import map lets the modules stay small files that import each other, with no bundler and no requests.
    modules = {name: _data_url(name, script) for name, script in sources.items()}
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True)
    return templates.get_template("page.html").generate(
        part=part,
        nonce=token_urlsafe(),
        style="\n".join(path.read_text(encoding="utf-8") for path in paths if path.suffix == ".css"),
        modules=script_json({"imports": modules}),
        words=script_json({language: _page_texts(language) for language in LANGUAGES}),
        settings=script_json({"fields": FOUND_FIELDS, "placePrefix": PLACE_PREFIX, **settings}),
        rows=rows,
        records=records,
    )


def script_json(value: object) -> str:
    """Returns a value as JSON for a `<script>` element. Each `<` is escaped, so that no text can end the element."""
    return page_json(value).decode().replace("<", "\\u003c")


def page_json(value: object) -> bytes:
    """Returns JSON in which each `Message` for the user has its text in every language, for the page to choose."""
    return orjson.dumps(value, default=_encode_subclass, option=orjson.OPT_PASSTHROUGH_SUBCLASS)


def run_name(run: Run) -> str:
    """Returns the name that the user gave to the run or its list, or else a name made from the run's arguments."""
    return run.name or run.list_name or source_name(run)


def report_title(run: Run) -> str:
    """Returns the run's name, id and start date, as in "customers.csv (#3, 2026-12-15)"."""
    return f"{run_name(run)} (#{run.id}, {run.started_at.astimezone():%Y-%m-%d})"


def source_name(run: Run) -> str:
    """Returns what a run crawled, as a short text: the list's file name, the directory's URL or the search terms."""
    arguments = run.arguments
    if urls := arguments.get("urls"):
        words = [urls if "://" in urls else Path(urls).name]
    elif start := arguments.get("start"):
        words = [start.partition("://")[2] or start]
    else:
        words = [arguments[name] for name in _NAMING_ARGUMENTS if arguments.get(name)]
    name = ", ".join(words) or run.spider
    return name if len(name) <= LONGEST_RUN_NAME else f"{name[:LONGEST_RUN_NAME]}…"


def _encode_subclass(value: Any) -> object:
    """Returns what orjson should write for a subclass of a built-in type. A Message is written in every language."""
    return for_app(value) if isinstance(value, Message) else orjson.Fragment(orjson.dumps(value))


def _page_texts(language: str) -> dict[str, Any]:
    """Returns the page's own texts, and the names of the record's fields and coded values, in one language."""
    shared, own = words_in(language), vocabulary(language, __package__)
    # The state register's data may come from its API (ARES) or from a downloaded file, so titles say "register".
    register = own["details"]["register"]
    fields = {name: title.replace("ARES", register) for name, title in shared["fields"].items()}
    return {"page": own, "fields": fields, "values": shared["values"]}


def _data_url(name: str, script: bytes) -> str:
    """Returns a script as a data URL. The browser's error messages will call the script by `name`."""
    return "data:text/javascript;base64," + b64encode(script + f"//# sourceURL={name}".encode()).decode()
