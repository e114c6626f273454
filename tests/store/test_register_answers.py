from sqlalchemy import create_engine, text

from firmy_crawler.store import migrations
from firmy_crawler.store.caches import answers_of_run, cache_register_answers, cached_register_answers, drop_answers
from firmy_crawler.store.database import Store


def test_birth_numbers_leave_the_answers_of_a_released_store(tmp_path, store_location):
    is_file = "://" not in store_location
    engine = create_engine(f"sqlite:///{store_location}" if is_file else store_location.replace("://", "+psycopg://"))
    subjects = '[{"name":"Jana Vzorná","vat_id":"CZ7152031234"},{"name":"Alfa a.s.","vat_id":"CZ699000123"}]'
    values = {"subjects": subjects, "day": "2026-12-30 10:00:00.000000"}
    with engine.begin() as connection:
        migrations.upgrade(connection, "0004")
        run = "(id, key, spider, arguments, keeps_pages, started_at, active_at)"
        connection.execute(text(f"INSERT INTO runs {run} VALUES (1, 'k', 'sites', '{{}}', false, :day, :day)"), values)
        connection.execute(text("INSERT INTO register_answers VALUES ('name:x', :subjects, :day)"), values)
        connection.execute(text("INSERT INTO run_answers VALUES (1, 'name:x', :subjects, :day)"), values)
    engine.dispose()
    store = Store(store_location)
    cached, kept = cached_register_answers(store, ["name:x"])["name:x"], answers_of_run(store, 1, ["name:x"])["name:x"]
    store.close()
    expected = [{"name": "Jana Vzorná", "vat_id": None}, {"name": "Alfa a.s.", "vat_id": "CZ699000123"}]
    assert cached.subjects == kept.subjects == expected
    assert (cached.asked_at.year, kept.asked_at.year) == (2000, 2026)
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"7152031234" in file.read_bytes()]


def test_directors_go_with_a_company_that_was_found_by_its_name(store):
    answers = {
        "name:Alfa": [{"company_in": "00123455", "name": "Alfa s.r.o."}],
        "directors:00123455": [{"company_in": "00123455", "directors": [{"name": "Jan Vzorový"}]}],
        "directors:27000001": [{"company_in": "27000001", "directors": []}],
    }
    cache_register_answers(store, answers)
    with store.transaction() as connection:
        drop_answers(connection, {"Alfa s.r.o."})
    assert list(cached_register_answers(store, answers)) == ["directors:27000001"]
