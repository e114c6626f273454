"""The one page that both the report and the app are. Its scripts, styles and words are all inside it."""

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
from ..store.runs import Run
from ..text import compact
from ..vocabulary import vocabulary


def page(
    part: Literal["report", "app"], settings: dict[str, Any], rows: Iterable[str] = (), records: Iterable[str] = ()
) -> Iterator[str]:
    """In pieces. `rows` and `records` are a report's blocks of data."""
    folder = files(__package__)
    sources = {path: text for name in ("shared", "view", part) for path, text in _sources(folder / "static", name)}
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
            words=script_json({language: _words(language) for language in LANGUAGES}),
            settings=script_json({"fields": FOUND_FIELDS, **settings}),
            rows=rows,
            records=records,
        )
    )


def script_json(value: object) -> str:
    """With no `<`, so that no text can close the script element that holds it."""
    return page_json(value).decode().replace("<", "\\u003c")


def page_json(value: object) -> bytes:
    """Writes each message with its text in every language, so that the page can choose one."""
    return orjson.dumps(value, default=_from_subclass, option=orjson.OPT_PASSTHROUGH_SUBCLASS)


def _from_subclass(value: Any) -> object:
    return for_app(value) if isinstance(value, Message) else orjson.Fragment(orjson.dumps(value))


def _words(language: str) -> dict[str, Any]:
    shared, own = words_in(language), vocabulary(language, __package__)
    # What the register says of a firm may come from ARES or from the downloaded file, so the page names neither.
    register = own["details"]["register"]
    fields = {name: title.replace("ARES", register) for name, title in shared["fields"].items()}
    return {"page": own, "fields": fields, "values": shared["values"]}


def _sources(root: Traversable, folder: str) -> Iterator[tuple[str, str]]:
    for entry in sorted((root / folder).iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _sources(root, f"{folder}/{entry.name}")
        elif entry.name.endswith((".js", ".css")):
            yield f"{folder}/{entry.name}", entry.read_text(encoding="utf-8")


def _data_url(path: str, script: str) -> str:
    named = f"{script}//# sourceURL={path}"  # for the browser's error messages
    return f"data:text/javascript;base64,{b64encode(named.encode()).decode()}"


# Names a run as the user did, or else by what it was given, in words that need no translating.


LONGEST = 80
_NAMING = ("what", "nace", "where", "staff", "founded", "category", "query", "region")


def run_name(run: Run) -> str:
    return run.name or source_of(run)


def source_key(run: Run) -> str:
    """Equal for runs of the same companies, even if a list was dropped anew or a run was renamed."""
    return compact(source_of(run))


def source_of(run: Run) -> str:
    given = run.arguments
    if urls := given.get("urls"):
        words = [urls if "://" in urls else PurePath(urls).name]
    elif start := given.get("start"):
        words = [start.partition("://")[2] or start]
    else:
        words = [given[name] for name in _NAMING if given.get(name)]
    name = ", ".join(words) or run.spider
    return name if len(name) <= LONGEST else f"{name[:LONGEST]}…"


def report_title(run: Run) -> str:
    return f"{run_name(run)} (#{run.id}, {run.started_at.astimezone():%Y-%m-%d})"
