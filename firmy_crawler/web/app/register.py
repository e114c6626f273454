"""The routes that select firms from the state's register and start their crawl."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, request

from ...runs.arguments import flag
from ...runs.exclusion import Exclusion
from ...sources.register.criteria import Criteria, register_trades, suggest_trades
from ...sources.register.download import RegisterFile
from ...sources.register.search import MAX_WITHOUT_CONFIRMATION, Search
from .starting import start_crawl, trade_names
from .workspace import posted, workspace

TEXT_CRITERIA = ("what", "where", "staff", "founded")

routes = Blueprint("register", __name__)


@routes.get("/register/trades")
def trade_suggestions() -> list[dict[str, str]]:
    """Returns the lines of business to suggest for the text in the query parameter `typed`."""
    suggestions = suggest_trades(request.args["typed"], request.args.get("language"))
    return [{"text": text, "hint": hint} for text, hint in suggestions]


@routes.get("/register/trades/all")
def all_trades() -> list[str]:
    """Returns the everyday name of each line of business that the register can be searched for."""
    return trade_names(register_trades())


@routes.get("/register")
def count_firms() -> dict[str, Any]:
    """Returns how many firms the criteria select. Until the register is downloaded, the counts are null."""
    criteria = Criteria.parse(
        **{name: request.args.get(name, "") for name in TEXT_CRITERIA},
        sole_traders=flag("sole_traders", request.args.get("sole_traders")),
        uncertain=flag("uncertain", request.args.get("uncertain")),
    )
    file = RegisterFile(demo.register) if (demo := workspace().demo) else RegisterFile.of()
    if not file.is_ready():
        return {"counts": None, "needs_confirmation": True, "limit": MAX_WITHOUT_CONFIRMATION}
    search = Search(file.path, criteria)
    counts = search.counts()
    return {
        "counts": asdict(counts),
        "needs_confirmation": counts.needs_confirmation,
        "hours": counts.hours,
        "snapshot": search.snapshot,
        "is_cut_short": bool(search.gap()),
    }


@routes.post("/register/exclusions")
def upload_exclusion() -> dict[str, str]:
    """Saves a list of companies to leave out of a crawl, and returns its upload id."""
    uploads = workspace().uploads
    upload = uploads.add(request.args["name"], request.get_data())
    Exclusion(str(uploads.path(upload)))  # refuses a file that names no company
    return {"upload": upload}


@routes.post("/crawls/register")
def crawl_register() -> dict[str, str]:
    """Starts a crawl of the firms that the posted criteria select, and returns the id of its job."""
    arguments = {name: posted(name, str) for name in TEXT_CRITERIA}
    arguments |= {name: "yes" for name in ("sole_traders", "uncertain", "directors", "confirm") if posted(name, bool)}
    if upload := posted("exclude", str):
        arguments["exclude"] = str(workspace().uploads.path(upload))
    return start_crawl("register", arguments)
