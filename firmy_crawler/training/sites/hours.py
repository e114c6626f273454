"""Invented opening hours, and the ways to print them."""

from random import Random

from ...extraction.candidates.hours.weekly import DAYS

Week = dict[int, tuple[int, int]]  # the hours of opening and closing, by day

_DAY_NAMES = ["Pondělí", "Úterý", "Středa", "Čtvrtek", "Pátek", "Sobota", "Neděle"]
_CLOCKS = ["{}:00 – {}:00", "{}.00 - {}.00 hod.", "{}–{} h", "od {}:00 do {}:00"]
_ROWS = ["<tr><td>{}</td><td>{}</td></tr>", "<li>{}: {}</li>", "<div><p>{}</p><p>{}</p></div>"]


def new_week(random: Random) -> Week:
    usual = random.randint(6, 11), random.randint(15, 22)
    days = random.choice([range(5), range(5), range(6), range(7), range(1, 7), (0, 2)])
    return {day: usual if day < 5 else (9, 12) for day in days}


def as_label(week: Week) -> dict[str, str]:
    return {DAYS[day]: f"{opens:02}:00-{closes:02}:00" for day, (opens, closes) in week.items()}


def printed(week: Week, random: Random) -> str:
    clock, length, row = random.choice(_CLOCKS), random.choice([2, None]), random.choice(_ROWS)
    rows = [(_DAY_NAMES[day][:length], clock.format(*span)) for day, span in week.items()]
    if week.keys() >= set(range(5)) and random.random() < 0.6:
        rows[:5] = [(f"{rows[0][0]} – {rows[4][0]}", rows[0][1])]
    outer = "table" if row.startswith("<tr") else "div"
    return f"<{outer}>{''.join(row.format(*cells) for cells in rows)}</{outer}>"
