"""Choosing the companies, and starting their crawl."""

from typing import Any

from flask import Blueprint, Response, abort, request

from ...export.tables import users_columns
from ...extraction.questions.question import Tables, as_text, read_questions, ready_made
from ...sources.lists.leads import describe_list
from ...sources.places.geography.suggestions import suggest_areas
from ...sources.places.search import count_places
from ...sources.places.trades import place_trades, suggest_trades
from ...sources.trade_words import TradeWords
from .workspace import as_json, sent, workspace

# Turns the start screen's form of questions, or a run's stored questions, into a crawl's `ask` argument.


def asked_in_form() -> dict[str, str]:
    """The request may have `questions`, each with a `name` and either its `words` and `pages` or `ready`."""
    rows = request.get_json().get("questions", [])
    if not (isinstance(rows, list) and all(isinstance(row, dict) and isinstance(row.get("name"), str) for row in rows)):
        abort(400)
    tables = []
    for row in rows:
        own = {key: row[key] for key in ("words", "pages") if row.get(key)}
        tables.append({row["name"].strip(): ready_made().get(str(row.get("ready")), own)})
    return ask_argument(read_questions(tables))


def ask_argument(questions: Tables) -> dict[str, str]:
    return {"ask": text} if (text := as_text(questions)) else {}


LONGEST_SAMPLE = 40

routes = Blueprint("starting", __name__)


@routes.post("/lists")
def upload() -> dict[str, Any]:
    return described(workspace().uploads.add(request.args["name"], request.get_data()))


@routes.post("/lists/example")
def example() -> dict[str, Any]:
    path = (workspace().demo or abort(404)).sample_list
    return described(workspace().uploads.add(path.name, path.read_bytes()))


@routes.get("/lists/<upload>")
def described(upload: str) -> dict[str, Any]:
    path = workspace().uploads.path(upload)
    found = describe_list(path, users_columns, request.args.get("read_as", ""), request.args.get("sheet", ""))
    columns = [
        {"header": header, "role": role, "samples": _samples(found.first_rows, header)}
        for header, role in found.columns.items()
    ]
    return {
        "upload": upload,
        "name": path.name,
        "rows": found.rows,
        "with_website": found.with_website,
        "columns": columns,
        "sheets": list(found.sheets.items()),
    }


@routes.get("/trades")
def trades() -> list[dict[str, str]]:
    return [{"text": word} for word in suggest_trades(request.args["typed"], request.args.get("language"))]


@routes.get("/trades/all")
def all_trades() -> list[str]:
    return trade_names(place_trades())


@routes.get("/areas")
def areas() -> list[dict[str, str]]:
    return [{"text": text, "hint": hint} for text, hint in suggest_areas(request.args["typed"])]


@routes.get("/places")
def places() -> dict[str, int | None]:
    source = demo.places if (demo := workspace().demo) else None
    count, sites = count_places(request.args["what"], request.args["where"], source) or (None, None)
    return {"count": count, "sites": sites}


@routes.post("/crawls/list")
def crawl_list() -> dict[str, str]:
    arguments = {"urls": str(workspace().uploads.path(sent("upload", str))), "find": str(sent("find", bool))}
    return started("sites", arguments | {name: sent(name, str) for name in ("read_as", "sheet")})


@routes.post("/crawls/places")
def crawl_places() -> dict[str, str]:
    return started("places", {"what": sent("what", str), "where": sent("where", str)})


@routes.post("/crawls/directory")
def crawl_directory() -> dict[str, str]:
    return started("directory", {"start": sent("start", str)})


@routes.get("/crawls/<name>")
def crawl(name: str) -> Response:
    job = workspace().crawls.job(name)
    is_alive = job.is_alive  # first, or a short crawl could end between the two questions
    run = workspace().crawls.run_of(job)
    return as_json({"run": run and run.id, "error": None if is_alive or run else job.failure()})


@routes.post("/crawls/<name>/stop")
def cancel(name: str) -> dict[str, Any]:
    workspace().crawls.cancel(workspace().crawls.job(name))
    return {}


def started(spider: str, given: dict[str, str]) -> dict[str, str]:
    arguments = {name: value.strip() for name, value in given.items() if value.strip()}
    arguments |= asked_in_form()
    workspace().turn_demo_to(week=1)
    return {"job": workspace().crawls.start(spider, arguments | {"new_run": "yes", "ares": str(sent("ares", bool))}).id}


def trade_names(words: TradeWords) -> list[str]:
    """Returns the usual word for each trade. The register's official names have no English, and are left out."""
    trades = [trade for trade in words.trades if trade.english]
    return list({trade.czech[0] if request.args.get("language") == "cs" else trade.english[0] for trade in trades})


def _samples(rows: list[dict[str, str]], header: str) -> list[str]:
    cells = [cell for row in rows if (cell := row.get(header))][:3]
    return [cell if len(cell) <= LONGEST_SAMPLE else f"{cell[:LONGEST_SAMPLE]}…" for cell in cells]
