"""revision_0002.json holds the rows of a store that release 0.1.0 wrote on invented sites, and its exports of it."""

import csv
import json
from pathlib import Path

from sqlalchemy import create_engine, text

from firmy_crawler.store import migrations
from tests.support.crawls import read_output, run_firmy

RELEASED = json.loads(Path(__file__).with_name("revision_0002.json").read_text(encoding="utf-8"))
CONVERTED = {"content": bytes.fromhex, "keeps_pages": bool, "is_local": bool}


def write_released_store(location):
    is_file = "://" not in location
    engine = create_engine(f"sqlite:///{location}" if is_file else location.replace("://", "+psycopg://"))
    with engine.begin() as connection:
        if not is_file:
            connection.execute(text("SET TIME ZONE 'UTC'"))
        migrations.upgrade(connection, "0002")
        for table, rows in RELEASED["tables"].items():
            for row in rows:
                values = {name: CONVERTED[name](value) if name in CONVERTED else value for name, value in row.items()}
                connection.execute(text(f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})"), values)
        if not is_file:
            connection.execute(text("SELECT setval('runs_id_seq', 1)"))
    engine.dispose()


def assert_holds(now, then):
    """Today's value may have more keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


def test_a_released_store_opens_whole(tmp_path, store_location):
    def firmy(*arguments):
        done = run_firmy(tmp_path, *arguments, "--store", store_location)
        assert done.returncode == 0, done.stderr
        return done.stdout

    write_released_store(store_location)
    firmy("export", "-o", "out.jsonl", "-o", "out.csv")
    assert_holds(read_output(tmp_path / "out.jsonl"), RELEASED["records"])
    table = csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    for now, then in zip(table, csv.reader(RELEASED["csv"]), strict=True):
        assert now[: len(then)] == then
    assert "finished" in firmy("status")
    assert "sites: 1" in firmy("forget", "gama.example", "--undo")
    assert "00123455" in firmy("extract", "--run", 1, "-o", "-")
    assert "alfa.example" in firmy("related", "sudy")
