"""Turns the start screen's form of questions, or a run's stored questions, into a crawl's `ask` argument."""

import tomli_w
from flask import abort, request

from ...errors import FirmyError
from ...extraction.questions.question import Tables, read_questions, ready_made


def asked_in_form() -> dict[str, str]:
    """The request may have `questions`, each with a `name` and either its `words` and `pages` or `ready`."""
    rows = request.get_json().get("questions", [])
    if not (isinstance(rows, list) and all(isinstance(row, dict) and isinstance(row.get("name"), str) for row in rows)):
        abort(400, "Each of the `questions` needs a `name`.")
    tables = []
    for row in rows:
        own = {key: row[key] for key in ("words", "pages") if row.get(key)}
        tables.append({row["name"].strip(): ready_made().get(str(row.get("ready")), own)})
    try:
        return ask_argument(read_questions(tables))
    except FirmyError as error:
        raise FirmyError(str(error).removeprefix("ask: ")) from None


def ask_argument(questions: Tables) -> dict[str, str]:
    """The text of a file of these questions, without the columns that a user's pipeline added."""
    asked = {name: table for name, table in questions.items() if table}
    return {"ask": tomli_w.dumps(asked)} if asked else {}
