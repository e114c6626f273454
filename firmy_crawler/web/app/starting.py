"""The routes of the start screen, which describe a list or a search and start its crawl.

A list is the user's uploaded table of companies. A trade is a line of business. Places are the businesses in Overture's
map data. A job is one `firmy crawl` process.
"""

from typing import Any

from flask import Blueprint, Response, abort, request

from ...export.tables import users_columns
from ...extraction.questions.question import Tables, as_text, read_questions, ready_made
from ...sources.lists.leads import describe_list
from ...sources.places.geography.suggestions import suggest_areas
from ...sources.places.search import count_places
from ...sources.places.trades import place_trades, suggest_trades
from ...sources.trade_words import TradeWords
from .workspace import json_response, posted, workspace

SAMPLES = 3  # cells of each column that the preview of a list shows
LONGEST_SAMPLE = 40  # characters

routes = Blueprint("starting", __name__)


@routes.post("/lists")
def upload_list() -> dict[str, Any]:
    """Saves the file in the request's body, and returns its `describe_upload`."""
    return describe_upload(workspace().uploads.add(request.args["name"], request.get_data()))


@routes.post("/lists/example")
def upload_example_list() -> dict[str, Any]:
    """Saves the demo's list of customers as an upload, and returns its `describe_upload`. Needs the demo."""
    path = (workspace().demo or abort(404)).sample_list
    return describe_upload(workspace().uploads.add(path.name, path.read_bytes()))


@routes.get("/lists/<upload>")
def describe_upload(upload: str) -> dict[str, Any]:
    """Returns an uploaded list's sheets, its number of rows, and each column's first cells and role.

    A role is what the column is taken to hold, such as the website.
    """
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
def trade_suggestions() -> list[dict[str, str]]:
    """Returns the trades to suggest for the text in the query parameter `typed`."""
    return [{"text": word} for word in suggest_trades(request.args["typed"], request.args.get("language"))]


@routes.get("/trades/all")
def all_trades() -> list[str]:
    return trade_names(place_trades())


@routes.get("/areas")
def area_suggestions() -> list[dict[str, str]]:
    """Returns the geographic areas to suggest for the text in the query parameter `typed`."""
    return [{"text": text, "hint": hint} for text, hint in suggest_areas(request.args["typed"])]


@routes.get("/places")
def place_counts() -> dict[str, int | None]:
    """Returns how many places the search finds and how many have a site, or nulls before the first download."""
    source = demo.places if (demo := workspace().demo) else None
    count, sites = count_places(request.args["what"], request.args["where"], source) or (None, None)
    return {"count": count, "sites": sites}


@routes.post("/crawls/list")
def crawl_list() -> dict[str, str]:
    arguments = {"urls": str(workspace().uploads.path(posted("upload", str))), "find": str(posted("find", bool))}
    return start_crawl("sites", arguments | {name: posted(name, str) for name in ("read_as", "sheet")})


@routes.post("/crawls/places")
def crawl_places() -> dict[str, str]:
    return start_crawl("places", {"what": posted("what", str), "where": posted("where", str)})


@routes.post("/crawls/directory")
def crawl_directory() -> dict[str, str]:
    return start_crawl("directory", {"start": posted("start", str)})


@routes.get("/crawls/<name>")
def job_status(name: str) -> Response:
    """Returns the id of the job's run once it has one, or the reason why the job ended without a run."""
    job = workspace().crawls.job(name)
    is_alive = job.is_alive  # asked first, or a short crawl could start and end between the two checks
    run = workspace().crawls.run_of(job)
    return json_response({"run": run and run.id, "error": None if is_alive or run else job.failure()})


@routes.post("/crawls/<name>/stop")
def cancel_job(name: str) -> dict[str, Any]:
    workspace().crawls.cancel(workspace().crawls.job(name))
    return {}


def start_crawl(spider: str, given: dict[str, str]) -> dict[str, str]:
    """Starts a new run of the spider, and returns the id of its job.

    Its arguments are the non-empty ones in `given`, with the posted `questions` and `ares` (check the register).
    """
    arguments = {name: value.strip() for name, value in given.items() if value.strip()}
    arguments |= _posted_questions()
    workspace().set_demo_week(week=1)
    return {
        "job": workspace().crawls.start(spider, arguments | {"new_run": "yes", "ares": str(posted("ares", bool))}).id
    }


def trade_names(words: TradeWords) -> list[str]:
    """Returns the usual word for each trade, in the request's `language`.

    The register's official names have no English, and are left out.
    """
    trades = [trade for trade in words.trades if trade.english]
    return list({trade.czech[0] if request.args.get("language") == "cs" else trade.english[0] for trade in trades})


def ask_argument(questions: Tables) -> dict[str, str]:
    """Returns `{"ask": text}`, the spider argument for the user's questions about each site, or {} for none."""
    return {"ask": text} if (text := as_text(questions)) else {}


def _posted_questions() -> dict[str, str]:
    """Returns the spider argument `ask` for the posted `questions`, which the crawl answers about each site.

    Each question has its own `words` to look for, or names a built-in question in `ready`.
    """
    rows = request.get_json().get("questions", [])
    if not (isinstance(rows, list) and all(isinstance(row, dict) and isinstance(row.get("name"), str) for row in rows)):
        abort(400)
    tables = []
    for row in rows:
        own = {key: row[key] for key in ("words", "pages") if row.get(key)}
        tables.append({row["name"].strip(): ready_made().get(str(row.get("ready")), own)})
    return ask_argument(read_questions(tables))


def _samples(rows: list[dict[str, str]], header: str) -> list[str]:
    """Returns the first filled cells of a column, shortened."""
    cells = [cell for row in rows if (cell := row.get(header))][:SAMPLES]
    return [cell if len(cell) <= LONGEST_SAMPLE else f"{cell[:LONGEST_SAMPLE]}…" for cell in cells]
