"""Names a run as the user did, or else by what it was given, in words that need no translating."""

from pathlib import PurePath

from ..store.runs import Run
from ..text import compact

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
