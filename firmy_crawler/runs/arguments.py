"""Parses the `-a` arguments that every spider takes, and decides which run a command starts or continues.

A run is one stored crawl of a list, and a shard is the share of its sites that one process crawls. A command continues
its unfinished run even if these common arguments differ, except for `ask`, which holds the user's own questions.
"""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ..enrichment.llm.digest import refuse_plain_questions
from ..errors import FirmyError
from ..extraction.questions.question import questions_from, read_questions
from ..languages import language_of
from ..messages import Message
from ..store import runs
from ..store.database import Store
from ..store.forgetting import forgotten, without_sites
from ..store.queue import requeue_failed
from ..store.runs import MAX_SHARDS, WHOLE, Run, Shard, ShardState, can_continue
from ..store.schema import now

SCRAPYD_ARGUMENTS = {"_job", "_version"}
MAX_JOBS = 64
MAX_REUSE_DAYS = 3650


def flag(name: str, value: object) -> bool:
    """Returns the truth value of a yes-or-no argument. `name` is for the error message."""
    word = str(value).strip().lower()
    if word in ("yes", "true", "1", "on", "ano"):
        return True
    if word in ("no", "false", "0", "off", "ne", "none", ""):
        return False
    raise FirmyError(f"{name}={value} is neither yes nor no")


def number(name: str, value: object, maximum: int = 2**31 - 1) -> int:
    """Returns the argument's value as a whole number from 1 to `maximum`, or raises an error that gives its `name`."""
    text = str(value).strip()
    if not (text.isdecimal() and len(text) <= 10 and 1 <= int(text) <= maximum):
        raise FirmyError(f"{name}={value} is not a whole number from 1 to {maximum}")
    return int(text)


@dataclass(frozen=True, slots=True)
class Options:
    """The parsed arguments. docs/reference/runs.md explains those that users give."""

    store: str | None = field(default=None, repr=False)
    shard: Shard = WHOLE
    save_pages: Path | None = None
    columns: str | None = None
    own_columns: str | None = None
    language: str | None = None
    ask: dict[str, dict[str, Any]] = field(default_factory=dict)  # the user's questions, by name
    llm: str | None = None  # the name of the language model that is the second reader
    llm_tokens: int | None = None
    ares: bool = False
    directors: bool = False
    find: bool = True
    fresh: bool = False
    retry: bool = False
    reuse: int | None = None  # the days within which a stored record is fresh enough to take
    jobs: int = 1
    run: int | None = None
    # Set by the app. It starts a new run as `fresh` does, but does not repeat recent searches that found no website.
    new_run: bool = False
    # Set by `firmy schedule`.
    nodes: tuple[str, ...] = field(default=(), repr=False)
    shards: int = 1
    wait: bool = False
    # Set for a process that only crawls, while another one discovers and exports.
    worker: bool = False
    child: bool = False  # its parent sees it die, and starts it again
    suspects: bool = False  # it takes only the sites that may have crashed a process

    @classmethod
    def parse(cls, given: dict[str, object]) -> "Options":
        """Returns the options that the `-a` arguments give, or raises for an unknown, bad or contradictory one."""
        if unknown := sorted(set(given) - COMMON_ARGUMENTS):
            raise FirmyError(f"this spider takes no argument named {', '.join(unknown)}")
        text = {name: str(value) for name, value in given.items() if value not in (None, "")}
        flags = {
            each.name: flag(each.name, text.get(each.name, each.default)) for each in fields(cls) if each.type is bool
        }
        flags["ares"] |= flags["directors"]
        if flags["fresh"] and (flags["retry"] or "run" in text):
            raise FirmyError("fresh=yes starts a new run, so it cannot go with retry= or run=")
        ask = read_questions(text.get("ask"))
        if "llm" not in text:
            refuse_plain_questions(questions_from(ask))
        return cls(
            store=text.get("store"),
            shard=Shard.parse(text.get("shard", "1/1")),
            save_pages=Path(text["save_pages"]).expanduser() if "save_pages" in text else None,
            columns=text.get("columns"),
            own_columns=text.get("own_columns"),
            language=language_of(text["language"]) if "language" in text else None,
            ask=ask,
            llm=text.get("llm"),
            llm_tokens=number("llm_tokens", text["llm_tokens"]) if "llm_tokens" in text else None,
            reuse=number("reuse", text["reuse"], MAX_REUSE_DAYS) if text.get("reuse", "0") != "0" else None,
            jobs=number("jobs", text.get("jobs", 1), MAX_JOBS),
            run=number("run", text["run"]) if "run" in text else None,
            nodes=tuple(text.get("nodes", "").split()),
            shards=number("shards", text.get("shards", 1), MAX_SHARDS),
            **flags,
        )

    def for_workers(self, run: Run) -> dict[str, Any]:
        """Returns the arguments that must be passed on to a process that crawls a shard of the run."""
        return {"run": run.id, "llm": self.llm or "", "llm_tokens": self.llm_tokens or ""}


COMMON_ARGUMENTS = {field.name for field in fields(Options)} | SCRAPYD_ARGUMENTS


def open_run(store: Store, spider: str, arguments: dict[str, str], input_digest: str, options: Options) -> Run:
    """Returns the run that the command continues, or starts a new one. Raises if the run cannot be worked on.

    The spider's name, its own `arguments` and `input_digest` (a fingerprint of its input files) identify the command.
    """
    # A run's records must all answer the same questions, so other questions make another run.
    key = runs.run_key(spider, arguments, input_digest + (repr(options.ask) if options.ask else ""))
    with store.lock("runs"):  # Shards that start together must agree on one run.
        run = runs.get_run(store, options.run) if options.run else runs.latest_run(store, key)
        states = runs.shard_states(store, run.id) if run else []
        if not (options.run or options.retry or (run and _should_continue(run, states, options))):
            shown = without_sites(arguments, forgotten(store))
            run, states = runs.start_run(store, key, spider, shown, bool(options.save_pages), options.ask), []
        if run is None:
            raise FirmyError(Message("run.nothing_to_retry", store=store.name))
        if not run.discovered_at and run.key != key:
            raise FirmyError(Message("run.not_discovered", run=run.id))
        if any(run.questions.get(name) != table for name, table in options.ask.items()):
            raise FirmyError(Message("run.other_questions", run=run.id))
        if options.save_pages and not run.keeps_pages:
            raise FirmyError(f"run {run.id} was started without save_pages, so it holds no pages")
        if not options.worker and any(_is_competing_shard(state, options) for state in states):
            raise FirmyError(Message("run.already_running", run=run.id))
        if not can_continue(run) and (options.retry or not run.finished_at):
            # The run's records are old, so the same command without run= or retry= must start a new run.
            runs.update_run(store, run.id, reopened_at=now())
        run = replace(run, shard=options.shard)
        if options.retry:
            requeue_failed(store, run)
        return run


def _should_continue(run: Run, states: list[ShardState], options: Options) -> bool:
    """Returns whether the command continues its latest `run`, whose shards have these `states`, or starts anew."""
    if options.new_run or (options.save_pages and not run.keeps_pages):
        return False
    if not options.fresh:
        return can_continue(run)
    # With fresh=yes on every shard, the first one starts the run and the others join it.
    shard = options.shard
    joins = shard.count > 1 and all(state.shard.count % shard.count == 0 and state.shard != shard for state in states)
    return joins and can_continue(run)


def _is_competing_shard(state: ShardState, options: Options) -> bool:
    """Returns whether `state` is a running shard that has some of the sites that this command would crawl.

    `firmy schedule` with the same number of shards is an exception, because it starts only those that are not running.
    """
    if options.nodes and state.shard.count == options.shards:
        return False
    return state.alive and state.shard.overlaps(options.shard)
