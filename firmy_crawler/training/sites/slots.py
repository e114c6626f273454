"""The slots of the grammar of invented sites."""

from random import Random

from stdnum.cz import bankaccount

from ...extraction.candidates.hours.weekly import DAYS
from ...text import words
from .facts import Facts, listed

# Invented opening hours, and the ways to print them.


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


class Slots(Facts):
    """Each public method is a slot, and returns the text to print."""

    def number(self) -> str:
        return str(self._random.randint(1, 28))

    def long_number(self) -> str:
        return str(self._random.randint(30, 2900))

    def digits(self) -> str:
        return str(self._random.randrange(10**4, 10 ** self._random.choice([5, 9])))

    def street(self) -> str:
        return self._parts["street"]

    def postcode(self) -> str:
        return self._parts["postcode"]

    def city(self) -> str:
        return self._parts["city"]

    def brand(self) -> str:
        if self.operator.name in self.operator.brand:  # a town, a club, or a practice under its owner's name
            self._label("company_name", self.operator.name)
        return self._label("trade_name", self.operator.brand)

    def name(self) -> str:
        name = self._label("company_name", self.operator.name)
        return self._once("title", lambda: self._expand("{title}")) + name if self._owner_name else name

    def ico(self) -> str:
        return self._label("company_in", self._own_ico)

    def dic(self) -> str:
        number = self._own_ico
        if self._owner_name:
            number = f"{int(f'7{number[1]}0{int(number[2]) % 8 + 1}1{number[3:]}') // 11 * 11}"
        return self._label("vat_id", f"CZ{number}")

    def account(self) -> str:
        start = self._random.randrange(10**8, 10**9)
        valid = next(f"{number}/0300" for number in range(start, start + 99) if bankaccount.is_valid(f"{number}/0300"))
        return self._note("bank_accounts", valid)

    def seat(self) -> str:
        return self._own_address(self._once("seat", self._new_address), True)

    def shop(self) -> str:
        at_seat = self._once("at_seat", lambda: self._random.random() < 0.55)
        return self._own_address(self._once("seat" if at_seat else "shop", self._new_address), False)

    def branch_town(self) -> str:
        self._own_address(self._new_address(), False)
        return self.city()

    def phone(self) -> str:
        return self._show_phone(self._once("phone", lambda: self._new_phone("phones")))

    def desk_phone(self) -> str:
        return self._show_phone(self._new_phone("phones"))

    def fax(self) -> str:
        return self._show_phone(self._new_phone("other_phones"))

    def email(self) -> str:
        domain = self.operator.domain
        choices = [f"info@{domain}"] * 4 + [f"{domain[:-3]}@seznam.cz", f"obchod@{domain}", f"{domain[:-3]}@{domain}"]
        if self._kind in ("sole_trader", "unknown"):
            first, *_, last = words(self._owner_name or self._once("boss", self._new_person))
            choices += [f"{first}.{last}@gmail.com", f"{last}@email.cz", f"{first}@{domain}", f"{last}@{domain}"]
        return self._note("emails", self._once("email", lambda: self._random.choice(choices)))

    def desk_email(self) -> str:
        box = self._random.choice([*listed("emails", "department"), *words(self._expand("{village} {root} {desk}"))])
        return self._note("emails", f"{box}@{self.operator.domain}")

    def person(self) -> str:
        self._person = self._new_person()
        shown = " ".join(reversed(self._person.split())) if self._random.random() < 0.07 else self._person
        return self._expand("{title}") + self._note("people_named", shown)

    def hidden_person(self) -> str:
        self._person = self._new_person()
        return ""

    def first_name(self) -> str:
        return self.hidden_person() + self._person.split()[0]

    def person_phone_first(self) -> str:
        return f"{self.person_phone()} – {self.person()}"

    def person_profile(self) -> str:
        return f"https://www.linkedin.com/in/{'-'.join(words(self._person))}"

    def role_email(self) -> str:
        return self._note("emails", f"{self._expand('{role_box}')}@{self.operator.domain}")

    def person_phone(self) -> str:
        return self._show_phone(self._new_phone("personal_phones"))

    def person_email(self) -> str:
        first, *_, last = words(self._person)
        box = self._random.choice(
            [
                last,
                last,
                f"{first}.{last}",
                f"{first}.{last}",
                first[0] + last,
                first,
                first[0] + last[0],
                f"technik{self.number()}",
            ]
        )
        return self._note("personal_emails", f"{box}@{self.operator.domain}")

    def other(self) -> str:
        self._fixed["other"] = self._party()
        return ""

    def other_name(self) -> str:
        return self._note("companies_named", self._fixed["other"].name)

    def sister_name(self) -> str:
        return self._note("companies_named", f"{self.operator.brand} {self._expand('{suffix}{form}')}")

    def other_brand(self) -> str:
        return str(self._fixed["other"].brand)

    def other_ico(self) -> str:
        return self._new_ico()

    def other_address(self) -> str:
        return self._show_address(self._new_address())

    def other_phone(self) -> str:
        return self.fax()

    def other_email(self) -> str:
        return f"{self._random.choice(['info', 'posta', 'obchod'])}@{self._fixed['other'].domain}"

    def other_site(self) -> str:
        return f"https://{self._fixed['other'].domain}/"

    def other_facebook(self) -> str:
        return f"https://www.facebook.com/{self._fixed['other'].domain[:-3]}"

    def other_instagram(self) -> str:
        return self.other_facebook().replace("facebook", "instagram")

    def _profile(self, network: str) -> str:
        stem = self.operator.domain[:-3].replace("-", "")
        handle = self._random.choice([stem, stem, f"{stem}.cz", words(self._expand("{root}"))[0] + self.number()])
        return self._label(network, f"https://www.{network}.com/{handle}")

    def facebook(self) -> str:
        return self._profile("facebook")

    def instagram(self) -> str:
        return self._profile("instagram")

    def hours(self) -> str:
        week = self._once("week", lambda: new_week(self._random))
        self.labels["opening_hours"] = as_label(week)
        return printed(week, self._random)

    def other_hours(self) -> str:
        return printed(new_week(self._random), self._random)
