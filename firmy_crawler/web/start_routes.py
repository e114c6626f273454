"""The routes of the app's start screen, which preview a list or a search and start its crawl.

A list is the user's uploaded table of companies. A trade is a line of business. Places are the businesses in Overture's
map data, and the register is the state's register of firms. A job is one `firmy crawl` process.
"""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, abort, request

from ..errors import FirmyError
from ..export.tables import users_columns
from ..extraction.questions.question import as_text, read_questions, ready_made
from ..messages import Message
from ..runs.arguments import flag
from ..runs.exclusion import Exclusion
from ..sources.geography.where import suggest_areas
from ..sources.lists.leads import describe_list
from ..sources.places import trades
from ..sources.places.search import count_places
from ..sources.register.criteria import Criteria, register_trades, suggest_trades
from ..sources.register.download import RegisterFile
from ..sources.register.search import MAX_WITHOUT_CONFIRMATION, Search
from .uploads import save_upload, upload_path
from .workspace import Job, posted, workspace

SAMPLES = 3  # cells of each column that the preview of a list shows
LONGEST_SAMPLE = 40  # characters
REGISTER_CRITERIA = ("what", "where", "staff", "founded")

routes = Blueprint("start", __name__, url_prefix="/api")


@routes.post("/lists")
def upload_list() -> dict[str, Any]:
    """Saves the file in the request's body, and returns a preview of that list."""
    return preview_list(save_upload(workspace.store, request.args["name"], request.get_data()))


@routes.post("/lists/example")
def upload_example_list() -> dict[str, Any]:
    """Saves the demo's list of customers as an upload, and returns its preview. Outside the demo it gives 404."""
    path = (workspace.demo or abort(404)).sample_list
    return preview_list(save_upload(workspace.store, path.name, path.read_bytes()))


@routes.get("/lists/<upload>")
def preview_list(upload: str) -> dict[str, Any]:
    """Returns an uploaded list's sheets and counts of rows, and each column's first cells and role, such as website."""
    path = upload_path(workspace.store, upload)
    found = describe_list(path, users_columns, request.args.get("read_as", ""), request.args.get("sheet", ""))
    columns = []
    for header, role in found.columns.items():
        cells = [cell for row in found.first_rows if (cell := row.get(header))][:SAMPLES]
        samples = [cell if len(cell) <= LONGEST_SAMPLE else f"{cell[:LONGEST_SAMPLE]}…" for cell in cells]
        columns.append({"header": header, "role": role, "samples": samples})
    return asdict(found) | {"upload": upload, "name": path.name, "columns": columns, "sheets": [*found.sheets.items()]}


@routes.post("/register/exclusions")
def upload_exclusion() -> dict[str, str]:
    """Saves a list of companies to leave out of a crawl, and returns its upload id."""
    upload = save_upload(workspace.store, request.args["name"], request.get_data())
    Exclusion(str(upload_path(workspace.store, upload)))  # Reading the file raises if it names no company.
    return {"upload": upload}


@routes.get("/<any(places, register):source>/suggestions")
def trade_suggestions(source: str) -> list[dict[str, str]]:
    """Returns autocomplete suggestions of trades for the query parameter `typed`, from the places or the register."""
    typed, language = request.args["typed"], request.args.get("language")
    if source == "places":
        return [{"text": text} for text in trades.suggest_trades(typed, language)]
    return [{"text": text, "hint": hint} for text, hint in suggest_trades(typed, language)]


@routes.get("/<any(places, register):source>/trades")
def all_trades(source: str) -> list[str]:
    """Returns the common name of each trade that the `source` can be searched by, in the request's `language`."""
    known = trades.place_trades() if source == "places" else register_trades()
    # This leaves out the register's official category names, which have no English translation.
    everyday = [trade for trade in known.trades if trade.english]
    return list({trade.czech[0] if request.args.get("language") == "cs" else trade.english[0] for trade in everyday})


@routes.get("/areas")
def area_suggestions() -> list[dict[str, str]]:
    """Returns the towns, districts and regions to suggest for the text in the query parameter `typed`."""
    return [{"text": text, "hint": hint} for text, hint in suggest_areas(request.args["typed"])]


@routes.get("/places")
def place_counts() -> dict[str, int | None]:
    """Returns how many places match the query's `what` and `where`, and how many of them have a website.

    Both counts are null until the map data has been downloaded.
    """
    source = workspace.demo.places if workspace.demo else None
    count, sites = count_places(request.args["what"], request.args["where"], source) or (None, None)
    return {"count": count, "sites": sites}


@routes.get("/register")
def register_counts() -> dict[str, Any]:
    """Returns how many registered firms match the query's criteria, or null counts until the register is downloaded."""
    criteria = Criteria.parse(
        **{name: request.args.get(name, "") for name in REGISTER_CRITERIA},
        sole_traders=flag("sole_traders", request.args.get("sole_traders")),
        uncertain=flag("uncertain", request.args.get("uncertain")),
    )
    file = RegisterFile(workspace.demo.register) if workspace.demo else RegisterFile.of()
    if not file.is_ready():
        return {"counts": None, "needs_confirmation": True, "limit": MAX_WITHOUT_CONFIRMATION}
    search = Search(file.path, criteria)
    counts = search.counts()
    return {
        "counts": counts,
        "needs_confirmation": counts.needs_confirmation,
        "hours": counts.hours,
        "snapshot": search.snapshot,
        "is_cut_short": bool(search.outdated_warning()),
    }


@routes.post("/crawls/<any(list, places, register, directory):form>")
def start_crawl(form: str) -> dict[str, str]:
    """Starts a new run with the values that one of the start screen's forms has posted, and returns its job's id."""
    arguments = {name: value.strip() for name, value in _form_arguments(form).items() if value.strip()}
    arguments |= {"ask": _posted_questions(), "new_run": "yes", "ares": str(posted("ares", bool))}
    return {"job": workspace.start_job("sites" if form == "list" else form, arguments, demo_week=1).id}


@routes.get("/crawls/<job_id>")
def job_status(job_id: str) -> dict[str, Any]:
    """Returns the id of the job's run once it has one, or the reason why the job ended without a run."""
    job = _job(job_id)
    # The process is checked before the store, or a short crawl could start and end between the two checks.
    is_alive = job.is_alive
    run = job.run()
    return {"run": run and run.id, "error": None if is_alive or run else job.failure()}


@routes.post("/crawls/<job_id>/stop")
def cancel_job(job_id: str) -> dict[str, Any]:
    """Stops a job that the user has given up waiting for."""
    _job(job_id).cancel()
    return {}


def _job(job_id: str) -> Job:
    """Returns the job with this id, or raises FirmyError."""
    if job_id not in workspace.jobs:
        raise FirmyError(Message("app.unknown_crawl"))
    return workspace.jobs[job_id]


def _form_arguments(form: str) -> dict[str, str]:
    """Converts the values that the named form has posted into spider arguments."""
    if form == "list":
        path, find = upload_path(workspace.store, posted("upload", str)), posted("find", bool)
        return {"urls": str(path), "find": str(find), "read_as": posted("read_as", str), "sheet": posted("sheet", str)}
    if form == "places":
        return {"what": posted("what", str), "where": posted("where", str)}
    if form == "directory":
        return {"start": posted("start", str)}
    arguments = {name: posted(name, str) for name in REGISTER_CRITERIA}
    arguments |= {name: "yes" for name in ("sole_traders", "uncertain", "directors", "confirm") if posted(name, bool)}
    if upload := posted("exclude", str):
        arguments["exclude"] = str(upload_path(workspace.store, upload))
    return arguments


def _posted_questions() -> str:
    """Converts the posted `questions` into the text of the spider argument `ask`.

    The crawl answers each question for every site. A question lists `words` to look for on the site's pages, or names
    a built-in question in `ready`.
    """
    rows = request.get_json().get("questions", [])
    if not (isinstance(rows, list) and all(isinstance(row, dict) and isinstance(row.get("name"), str) for row in rows)):
        abort(400)
    tables = []
    for row in rows:
        own = {key: row[key] for key in ("words", "pages") if row.get(key)}
        tables.append({row["name"].strip(): ready_made().get(str(row.get("ready")), own)})
    return as_text(read_questions(tables))
