"""Selecting firms from the state's register, and starting their crawl."""

from dataclasses import asdict
from typing import Any

from flask import Blueprint, request

from ...runs.arguments import flag
from ...runs.exclusion import Exclusion
from ...sources.register.criteria import Criteria, register_trades, suggest_trades
from ...sources.register.download import RegisterFile
from ...sources.register.search import MOST_WITHOUT_ASKING, Search
from .starting import started, trade_names
from .workspace import sent, workspace

TEXTS = ("what", "where", "staff", "founded")

routes = Blueprint("register", __name__)


@routes.get("/register/trades")
def trades() -> list[dict[str, str]]:
    suggestions = suggest_trades(request.args["typed"], request.args.get("language"))
    return [{"text": text, "hint": hint} for text, hint in suggestions]


@routes.get("/register/trades/all")
def all_trades() -> list[str]:
    return trade_names(register_trades())


@routes.get("/register")
def count() -> dict[str, Any]:
    """Before the first download there are no counts, so any selection may turn out to need the user's yes."""
    criteria = Criteria.parse(
        **{name: request.args.get(name, "") for name in TEXTS},
        sole_traders=flag("sole_traders", request.args.get("sole_traders")),
        uncertain=flag("uncertain", request.args.get("uncertain")),
    )
    file = RegisterFile(demo.register) if (demo := workspace().demo) else RegisterFile.of()
    if not file.is_ready():
        return {"counts": None, "needs_confirmation": True, "limit": MOST_WITHOUT_ASKING}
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
    uploads = workspace().uploads
    upload = uploads.add(request.args["name"], request.get_data())
    Exclusion(str(uploads.path(upload)))  # refuses a file that names no company
    return {"upload": upload}


@routes.post("/crawls/register")
def crawl_register() -> dict[str, str]:
    arguments = {name: sent(name, str) for name in TEXTS}
    arguments |= {name: "yes" for name in ("sole_traders", "uncertain", "directors", "confirm") if sent(name, bool)}
    if upload := sent("exclude", str):
        arguments["exclude"] = str(workspace().uploads.path(upload))
    return started("register", arguments)
