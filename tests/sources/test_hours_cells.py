import random
from datetime import datetime, timedelta

import pytest
from opening_hours import OpeningHours

from firmy_crawler.extraction.candidates.hours.weekly import DAYS
from firmy_crawler.sources.saved.hours import hours_in, hours_text

MONDAY = datetime(2024, 3, 11)
SPANS = [
    "08:00-16:00",
    "08:00-12:00,12:30-17:00",
    "00:00-24:00",
    "18:00-02:00",
    "11:00-24:00",
    "11:00-14:00,20:00-05:00",
]
_random = random.Random(1)
WEEKS = [{day: _random.choice(SPANS) for day in DAYS if _random.random() < 0.7} for _ in range(150)]
WEEKS += [dict.fromkeys(DAYS, spans) for spans in SPANS]


def open_hours(week):
    """The hours of the week, from Monday's first, that are open at a quarter to."""
    hours = set()
    for day, spans in week.items():
        for span in spans.split(","):
            start, end = int(span[:2]), int(span[6:8])
            hours |= {(DAYS.index(day) * 24 + hour) % 168 for hour in range(start, end + 24 * (end < start))}
    return hours


def test_a_real_parser_reads_the_hours_as_they_are_meant():
    for week in filter(None, WEEKS):
        parsed = OpeningHours(hours_text(week))
        moments = {hour: MONDAY + timedelta(hours=hour, minutes=45) for hour in range(168)}
        assert {hour for hour, moment in moments.items() if parsed.is_open(moment)} == open_hours(week), str(parsed)


def test_only_overnight_hours_are_joined_by_commas():
    assert hours_text({"Fr": "18:00-02:00", "Sa": "10:00-14:00"}) == "Fr 18:00-02:00, Sa 10:00-14:00"
    assert hours_text({"Fr": "18:00-24:00", "Sa": "10:00-14:00"}) == "Fr 18:00-24:00; Sa 10:00-14:00"
    assert hours_text(dict.fromkeys(DAYS, "00:00-24:00")) == "24/7"


@pytest.mark.parametrize("language", ["en", "cs"])
def test_any_week_reads_back(language):
    assert [hours_in(hours_text(week, language)) for week in WEEKS] == WEEKS


def test_typed_hours_are_read_as_on_a_page():
    assert hours_in("po-út 8-16, so 9-12") == {"Mo": "08:00-16:00", "Tu": "08:00-16:00", "Sa": "09:00-12:00"}
