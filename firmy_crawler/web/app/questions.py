"""Turns the start screen's form of questions, or a run's stored questions, into a crawl's `ask` argument."""

from flask import abort, request

from ...extraction.questions.question import Tables, as_text, read_questions, ready_made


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
