from random import Random

import pytest

from firmy_crawler.extraction.candidates.hours.weekly import DAYS, parse_hours
from tests.extraction.sites import json_ld, record, rows, weekdays

USUAL = weekdays("08:00-16:00")
SPLIT = weekdays("08:00-12:00,12:30-16:00")


def every_day(spans):
    return dict.fromkeys(DAYS, spans)


PRINTED = [
    ("Po–Pá 8:00–16:00", USUAL),
    ("po - pá: 8.00 - 16.00 hod.", USUAL),
    ("PO-PA 8-16h", USUAL),
    ("Po.-Pá. 8,00-16,00", USUAL),
    ("pondělí až pátek 8:00 až 16:00", USUAL),
    ("od pondělí do pátku od 8 do 16 hodin", USUAL),
    ("V pracovní dny od 8:00 do 16:00", USUAL),
    ("každý všední den 8–16", USUAL),
    ("Každý pracovní den mezi 8:00 a 16:00", USUAL),
    ("8:00–16:00 (Po–Pá)", USUAL),
    ("Po–Pá 8<sup>00</sup>–16<sup>00</sup>", USUAL),
    ("Po–Pá 8.<sup>00</sup> – 16.<sup>00</sup>", USUAL),
    ("Mon–Fri 8am–4pm", USUAL),
    ("Po–Pá / 8:00 hod. – 16:00 hod.", USUAL),
    ("Po–Pá: 8:00–16:00<br>So–Ne: zavřeno", USUAL),
    ("Po–Pá 8–16, sobota dle dohody 9–12", USUAL),
    ("Po–Pá<br>8:00–16:00", USUAL),
    ("Po–Pá 8-12/12:30-16", SPLIT),
    ("Po–Pá 8:00–12:00 a 12:30–16:00", SPLIT),
    ("Po–Pá 8:00–12:00<br>12:30–16:00", SPLIT),
    ("Po–Pá 8:00–16:00 (pauza 12:00–12:30)", SPLIT),
    ("Po–Pá 8:00–16:00<br>Polední pauza: 12:00–12:30", SPLIT),
    ("Po–Pá 8:00–16:00<br>12:00–12:30 přestávka na oběd", SPLIT),
    ("Po–Pá 8:00–16:00, 12:00–12:30 polední pauza", SPLIT),
    ("Po–Pá 8:00–16:00<br>Mezi 12:00 a 12:30 máme zavřeno.", SPLIT),
    ("Po–Pá 8:00–16:00<br>Polední přestávka<br>12:00–12:30", SPLIT),
    ("Po–Pá 8:00–16:00<br>So 8:00–11:00<br>Oběd 12:00–12:30", SPLIT | {"Sa": "08:00-11:00"}),
    ("Po–Pá 8:00–16:00<br>So, Ne zavřeno<br>Polední pauza denně 12:00–12:30", SPLIT),
    ("Po–Pá dopoledne 8:00–12:00, odpoledne 12:30–16:00", SPLIT),
    (
        "Po, St 8–17; Út, Čt 8–15; Pá zavřeno",
        {"Mo": "08:00-17:00", "We": "08:00-17:00", "Tu": "08:00-15:00", "Th": "08:00-15:00"},
    ),
    ("Po + St: 8:00–17:00", {"Mo": "08:00-17:00", "We": "08:00-17:00"}),
    ("pondělí a středa 17:00–19:00", {"Mo": "17:00-19:00", "We": "17:00-19:00"}),
    ("Út–Čt, So 10–18 h, Po zavřeno", dict.fromkeys(["Tu", "We", "Th", "Sa"], "10:00-18:00")),
    ("Po/St/Pá 10–18 h", dict.fromkeys(["Mo", "We", "Fr"], "10:00-18:00")),
    ("Denně 11:00–22:00", every_day("11:00-22:00")),
    ("Denně kromě pondělí 11:00–22:00", dict.fromkeys(DAYS[1:], "11:00-22:00")),
    ("Denně 11:00–22:00, v neděli zavřeno", dict.fromkeys(DAYS[:6], "11:00-22:00")),
    ("Denně Po–Pá 8:00–16:00", USUAL),
    ("Ne–Čt 11:00–22:00<br>Pá–So 11:00–02:00", every_day("11:00-22:00") | {"Fr": "11:00-02:00", "Sa": "11:00-02:00"}),
    ("Po–Ne 16:00–00:00", every_day("16:00-24:00")),
    ("Nonstop", every_day("00:00-24:00")),
    ("Po–Pá 8–16, víkendy a svátky 9–12", USUAL | {"Sa": "09:00-12:00", "Su": "09:00-12:00"}),
    ("Po–Pá 8–16<br>Státní svátky 9–12", USUAL),
    ("Letní sezóna<br>Po–Pá 8:00–16:00<br>Zimní sezóna<br>Po–Pá 9:00–15:00", USUAL),
    ("Sezóna:<br>Po–Pá 8:00–16:00<br>V zimních měsících:<br>Po, St 9:00–15:00", USUAL),
    ("1. 4. – 31. 10.: Po–Pá 8:00–16:00<br>1. 11. – 31. 3.: Po–So 9:00–15:00", USUAL),
    (rows(*[(day, "8:00", "16:00") for day in ("Pondělí", "Úterý", "Středa", "Čtvrtek", "Pátek")]), USUAL),
    (rows(("Po–Pá", "8:00", "–", "12:00", "12:30", "–", "16:00"), ("So", "zavřeno")), SPLIT),
    (rows(("Po", "Út", "St", "Čt", "Pá"), ["8–16"] * 5), USUAL),
    (rows(("Po–Pá<br>So", "8:00–16:00<br>9:00–11:00")), USUAL | {"Sa": "09:00-11:00"}),
    (
        rows(("Po", "8–16"), ("Út", "–"), ("St", "8–12"), ("Čt", "operační den"), ("Pá", "8–11")),
        {"Mo": "08:00-16:00", "We": "08:00-12:00", "Fr": "08:00-11:00"},
    ),
    (
        "<div><p>Po–Pá</p><p>Sobota</p><p>Neděle</p></div><div><p>8:00–16:00</p><p>9:00–11:00</p><p>zavřeno</p></div>",
        USUAL | {"Sa": "09:00-11:00"},
    ),
    (
        "<dl><dt>Po–Čt</dt><dd>8:00–16:00</dd><dt>Pátek</dt><dd>8:00–16:00</dd><dt>Sobota</dt><dd>Zavřeno</dd></dl>",
        USUAL,
    ),
]

SHORT_FRIDAY = USUAL | {"Fr": "08:00-14:00"}
PRINTED += [
    ("Po–Pá 8:00–16:00, v pátek jen do 14:00", SHORT_FRIDAY),
    ("Po–Pá 8–16 h (pá do 14 h)", SHORT_FRIDAY),
    ("Po–Čt 8:00–16:00<br>Pá do 14.00", SHORT_FRIDAY),
    ("Všední dny od 8 do 16 hodin.<br>V pátek zavíráme dříve, do 14:00.", SHORT_FRIDAY),
    ("Všední dny od 8 do 16 hodin. V pátek zavíráme už ve 14:00.", SHORT_FRIDAY),
    ("Po–Pá 8–12, 12:30–16, v pátek pouze do 12", SPLIT | {"Fr": "08:00-12:00"}),
    ("Po–Pá 8–16, ve středu až od 10", USUAL | {"We": "10:00-16:00"}),
    ("Po–Pá 8–16, v pondělí a ve středu do 18:00", USUAL | {"Mo": "08:00-18:00", "We": "08:00-18:00"}),
    ("Po–Pá 8–16 kromě pátku", dict.fromkeys(DAYS[:4], "08:00-16:00")),
    ("Po–Pá 8–16<br>Objednávky na pátek přijímáme vždy nejpozději do 12:00", USUAL),
    ("Po–Pá 8–16<br>So 9–12 (po domluvě)", USUAL),
    ("Po–Pá 8–16, jinak dle dohody", USUAL),
    ("Po–Pá 8:00–16:00<br>So 0:00–0:00<br>Ne 00:00 - 00:00 zavřeno", USUAL),
    ("Po–Pá <s>7:00–15:00</s> 8:00–16:00", USUAL),
    ("Po–Pá 8:00 dop. – 4:00 odp.", USUAL),
    ("Po–Pá od 8 ráno do 4 odpoledne", USUAL),
    ("Po–Pá 8:00–12:00 dop., 12:30–16:00 odp.", SPLIT),
    ("Po–Pá dop. 8–11 odp. 13–16", weekdays("08:00-11:00,13:00-16:00")),
    ("Mon–Fri 8:00 a.m. - 4:00 p.m.", USUAL),
    ("Po–Ne 6:00 odp. – 12:00 dop.", every_day("18:00-24:00")),
    ("Denně od poledne do půlnoci", every_day("12:00-24:00")),
    ("Denně 18:00 – půlnoc", every_day("18:00-24:00")),
    ("Denně od 18 do 2 ráno", every_day("18:00-02:00")),
    ("Po–Ne 11:00–23:59", every_day("11:00-24:00")),
    ("Po–Ne 20:00–07:00", every_day("20:00-07:00")),
    ("Po–Pá 8.oo–16.oo", USUAL),
    ("Po–Čt 8–16, Pá 8–16 (pauza 12:00–12:30)", SPLIT),
    ("květen–září: Po–Pá 8–16<br>říjen–duben: Čt–Pá 10–15", USUAL),
    ("Po–Pá 8–16<br>Pohotovost v nemocnici: So–Ne 8–20", USUAL),
    (rows(("", "Otevřeno", "Přestávka"), ("Po–Čt", "8–16", "12–12:30"), ("Pá", "8–16", "12–12:30")), SPLIT),
    (rows(("Po–Pá", "8–12", "polední pauza 12–12:30", "12:30–16")), SPLIT),
    ("<p>Po<br>Út<br>St</p><p>8–16<br>–<br>9–17</p>", {"Mo": "08:00-16:00", "We": "09:00-17:00"}),
    (
        rows(("<p>Po</p><p>Út</p><p>St</p>", "<p>8–16</p><p>&nbsp;</p><p>9–17</p>")),
        {"Mo": "08:00-16:00", "We": "09:00-17:00"},
    ),
    ("<p>Po<br>Út<br>St</p><p>8–16<br>9–17</p>", {}),
    ("Po–Ne 0:00–0:00 (nonstop)", every_day("00:00-24:00")),
    ("<p>Po–Čt</p><p>–</p><p>8–16</p><p>Pá</p><p>–</p><p>8–14</p>", SHORT_FRIDAY),
    ("Po–Pá 8⁰⁰–16⁰⁰", USUAL),
    ("Po–Pá 8–10 h, 10–16 h", USUAL),
    ("Pondělí 7–8 odběry krve, 8–12 nemocní<br>Úterý 8–12", {"Mo": "07:00-12:00", "Tu": "08:00-12:00"}),
    ("Po, St, Pá 14–18<br>Mimo sezónu<br>St 14–17", dict.fromkeys(["Mo", "We", "Fr"], "14:00-18:00")),
    ("<p>8:00–16:00</p><p>pondělí až čtvrtek</p><p>8:00–14:00</p><p>pátek</p>", SHORT_FRIDAY),
    ("<p>Po–Pá</p><p>8:00</p><p>–</p><p>16:00</p>", USUAL),
    ("<p>Po–Čt<br>Pá</p><p>8–12<br>8–12</p><p>12:30–16<br>12:30–16</p>", SPLIT),
    ("<p>Po–Čt<br>Pá</p><p>8–12<br>12:30–16<br>8–12<br>12:30–16</p>", SPLIT),
    (rows(("", "Po–Čt", "Pá"), ("dopoledne", "8–12", "8–12"), ("odpoledne", "12:30–16", "12:30–16")), SPLIT),
    (rows(("", "Léto", "Zima"), ("Po–Čt", "8–16", "9–15"), ("Pá", "8–14", "zavřeno")), SHORT_FRIDAY),
    (rows(("Po–Pá", "od 8:00", "do 16:00")), USUAL),
    ("<table><tr><td>Po<td rowspan=5>8–12<br>12:30–16<tr><td>Út<tr><td>St<tr><td>Čt<tr><td>Pá</table>", SPLIT),
]


@pytest.mark.parametrize(("printed", "expected"), PRINTED)
def test_hours_are_read_from_tables_lists_and_prose(printed, expected):
    assert record(f"<h2>Otevírací doba</h2><div>{printed}</div>").opening_hours == expected


DECOYS = [
    "<h2>Polední menu</h2><p>Po–Pá 11:00–14:00</p>",
    "<p>Snídaně podáváme denně 7:00–10:00.</p>",
    "<h2>Rozvrh</h2><p>Pondělí 17:00–18:00</p><p>Úterý 18:00–19:00</p><p>Čtvrtek 17:00–18:30</p>",
    "<h2>Akce</h2><p>Sobota 14. 9. 10:00–18:00</p><p>Neděle 15. 9. 10:00–16:00</p>",
    "<p>Po 23. 12. 9:00–12:00</p>",
    "<h3>Vánoční provoz</h3><p>Po–St 9:00–12:00</p>",
    "<p>Check-in denně 14:00–20:00</p>",
    "<p>Objednávejte online 24/7.</p>",
    "<p>Kurz pro děti 6–10 let, po 2-3 týdnech poznáte rozdíl.</p>",
    "<p>Otevřeno 9:00–17:00</p>",
]


@pytest.mark.parametrize("decoy", DECOYS)
def test_other_times_are_not_opening_hours(decoy):
    assert record(f"<h1>Jiskrovna</h1><section>{decoy}</section>").opening_hours == {}
    assert (
        record(f"<section>{decoy}</section><footer><h4>Otevřeno</h4><p>Po–Pá 8:00–16:00</p></footer>").opening_hours
        == USUAL
    )


@pytest.mark.parametrize(
    "given",
    [
        '"openingHours": "Mo-Fr 08:00-16:00"',
        '"openingHours": ["Mo,Tu,We 8:00–16:00", "Th,Fr 8:00–16:00"]',
        '"openingHoursSpecification": {"dayOfWeek": ["Monday", "Tuesday", "https://schema.org/Wednesday", "Thursday", "Friday"], "opens": "08:00:00", "closes": "16:00:00"}',
    ],
)
def test_hours_in_metadata_count_unless_the_page_shows_others(given):
    data = json_ld(f'{{"@type": "Store", {given}}}')
    assert record(data).opening_hours == USUAL
    assert record(f"{data}<p>Otevřeno Po–Pá 9–18</p>").opening_hours == weekdays("09:00-18:00")


def test_any_printed_week_is_read_back():
    random = Random(7)
    names = [
        ["Po", "Út", "St", "Čt", "Pá", "So", "Ne"],
        ["pondělí", "úterý", "středa", "čtvrtek", "pátek", "sobota", "neděle"],
    ]
    for _ in range(400):
        days, clock = random.choice(names), random.choice(["{}:{:02}", "{}.{:02}", "{:02}:{:02}"])
        dash, between = random.choice(["-", " – ", " až "]), random.choice([", ", " ", " a "])
        week, lines = {}, []
        for day in range(7):
            marks = sorted(random.sample(range(12, 46), random.choice([0, 2, 2, 4])))
            spans = [[divmod(30 * mark, 60) for mark in marks[index : index + 2]] for index in range(0, len(marks), 2)]
            printed = between.join(dash.join(clock.format(*time) for time in span) for span in spans)
            lines.append(f"{days[day]}: {printed or 'zavřeno'}")
            if spans:
                week[DAYS[day]] = ",".join("-".join("{:02}:{:02}".format(*time) for time in span) for span in spans)
        text = random.choice(["\n", "; "]).join(lines)
        assert parse_hours(text) == week, text


@pytest.mark.parametrize(
    "extra", ["<br>Každou první sobotu v měsíci 8:00–11:00", ", 1. a 3. sobota v měsíci od 8 do 11 hod."]
)
def test_a_day_that_comes_once_a_month_is_not_in_the_week(extra):
    assert record(f"<h2>Provozní doba</h2><p>Po–Pá 7:00–15:30{extra}</p>").opening_hours == weekdays("07:00-15:30")
