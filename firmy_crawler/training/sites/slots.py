"""The slots of the grammar of invented sites: the facts that a page of data/invented.toml can print.

A slot is a placeholder such as `{phone}` in a page's template. To print is to return the text that replaces it, and to
label is to note a right value of the site's record. The operator is the party whose site it is. To select an address is
to make the slots `street`, `postcode` and `city` print it.
"""

from random import Random

from stdnum.cz import bankaccount

from ...extraction.candidates.hours.weekly import DAYS
from ...text import words
from .facts import Facts, lexicon_entries

Week = dict[int, tuple[int, int]]  # the hours of opening and closing, by day

_DAY_NAMES = ["Pondělí", "Úterý", "Středa", "Čtvrtek", "Pátek", "Sobota", "Neděle"]
_CLOCKS = ["{}:00 – {}:00", "{}.00 - {}.00 hod.", "{}–{} h", "od {}:00 do {}:00"]
_ROWS = ["<tr><td>{}</td><td>{}</td></tr>", "<li>{}: {}</li>", "<div><p>{}</p><p>{}</p></div>"]


class Slots(Facts):
    """Each public method fills the slot of its name: it labels a fact, and returns the text to print.

    Slots that begin with `other` print a third party's details, those with `person` an employee's, and those with
    `desk` a department's. The rest print the operator's.
    """

    def number(self) -> str:
        """Prints a random number from 1 to 28."""
        return str(self._random.randint(1, 28))

    def long_number(self) -> str:
        """Prints a random number from 30 to 2900."""
        return str(self._random.randint(30, 2900))

    def digits(self) -> str:
        """Prints a random number of five to nine digits."""
        return str(self._random.randrange(10**4, 10 ** self._random.choice([5, 9])))

    def street(self) -> str:
        return self._address_parts["street"]

    def postcode(self) -> str:
        return self._address_parts["postcode"]

    def city(self) -> str:
        return self._address_parts["city"]

    def brand(self) -> str:
        """Prints and labels the operator's trade name. If that contains the legal name, labels the legal name too."""
        if self.operator.name in self.operator.brand:  # a town, a club, or a practice under its owner's name
            self._label_once("company_name", self.operator.name)
        return self._label_once("trade_name", self.operator.brand)

    def name(self) -> str:
        """Prints and labels the operator's legal name. A sole trader's may be printed with an academic title."""
        name = self._label_once("company_name", self.operator.name)
        return self._remembered("title", lambda: self._expand("{title}")) + name if self._owner_name else name

    def ico(self) -> str:
        return self._label_once("company_in", self._own_ico)

    def dic(self) -> str:
        """Prints the operator's DIČ. A sole trader's is a birth number, which is divisible by 11."""
        number = self._own_ico
        if self._owner_name:
            number = f"{int(f'7{number[1]}0{int(number[2]) % 8 + 1}1{number[3:]}') // 11 * 11}"
        return self._label_once("vat_id", f"CZ{number}")

    def account(self) -> str:
        """Prints a bank account with a right checksum."""
        start = self._random.randrange(10**8, 10**9)
        valid = next(f"{number}/0300" for number in range(start, start + 99) if bankaccount.is_valid(f"{number}/0300"))
        return self._add_to_labels("bank_accounts", valid)

    def seat(self) -> str:
        """Selects the seat as the address to print."""
        return self._select_own_address(self._remembered("seat", self._new_address), True)

    def shop(self) -> str:
        """Selects the shop as the address to print. On about half of the sites it is at the seat."""
        at_seat = self._remembered("at_seat", lambda: self._random.random() < 0.55)
        return self._select_own_address(self._remembered("seat" if at_seat else "shop", self._new_address), False)

    def branch_town(self) -> str:
        """Selects a new branch as the address to print, and prints its town."""
        self._select_own_address(self._new_address(), False)
        return self.city()

    def phone(self) -> str:
        """Prints and labels the operator's main phone, which is the same number throughout the site."""
        return self._printed_phone(self._remembered("phone", lambda: self._new_phone("phones")))

    def desk_phone(self) -> str:
        """Prints a new number for a department, and labels it as one of the operator's phones."""
        return self._printed_phone(self._new_phone("phones"))

    def fax(self) -> str:
        """Prints a number that does not belong in the record."""
        return self._printed_phone(self._new_phone("other_phones"))

    def email(self) -> str:
        """Prints and labels the operator's main e-mail address, which is the same throughout the site."""
        domain = self.operator.domain
        choices = [f"info@{domain}"] * 4 + [f"{domain[:-3]}@seznam.cz", f"obchod@{domain}", f"{domain[:-3]}@{domain}"]
        if self._org_type in ("sole_trader", "unknown"):
            first, *_, last = words(self._owner_name or self._remembered("boss", self._new_person))
            choices += [f"{first}.{last}@gmail.com", f"{last}@email.cz", f"{first}@{domain}", f"{last}@{domain}"]
        return self._add_to_labels("emails", self._remembered("email", lambda: self._random.choice(choices)))

    def desk_email(self) -> str:
        """Prints a department's random address at the operator's domain, and labels it as one of its e-mails."""
        box = self._random.choice(
            [*lexicon_entries("emails", "department"), *words(self._expand("{village} {root} {desk}"))]
        )
        return self._add_to_labels("emails", f"{box}@{self.operator.domain}")

    def person(self) -> str:
        """Makes up a person for the `person` slots that follow, and prints the name, sometimes surname first."""
        self._person = self._new_person()
        shown = " ".join(reversed(self._person.split())) if self._random.random() < 0.07 else self._person
        return self._expand("{title}") + self._add_to_labels("people_named", shown)

    def hidden_person(self) -> str:
        """Makes up a person for the `person` slots that follow, without printing the name."""
        self._person = self._new_person()
        return ""

    def first_name(self) -> str:
        """Makes up a person for the `person` slots that follow, and prints only the first name."""
        return self.hidden_person() + self._person.split()[0]

    def person_phone_first(self) -> str:
        """Prints a new employee's phone, then a dash and the name."""
        return f"{self.person_phone()} – {self.person()}"

    def person_profile(self) -> str:
        """Prints the URL of a LinkedIn profile for the person who was made up last."""
        return f"https://www.linkedin.com/in/{'-'.join(words(self._person))}"

    def role_email(self) -> str:
        """Prints a mailbox that is named after a job, which counts as a general one."""
        return self._add_to_labels("emails", f"{self._expand('{role_box}')}@{self.operator.domain}")

    def person_phone(self) -> str:
        """Prints a new phone number, and labels it as an employee's."""
        return self._printed_phone(self._new_phone("personal_phones"))

    def person_email(self) -> str:
        """Prints an e-mail address for the person who was made up last, and labels it as an employee's."""
        first, *_, last = words(self._person)
        common = [last, last, f"{first}.{last}", f"{first}.{last}"]
        box = self._random.choice([*common, first[0] + last, first, first[0] + last[0], f"technik{self.number()}"])
        return self._add_to_labels("personal_emails", f"{box}@{self.operator.domain}")

    def other(self) -> str:
        """Makes up a third party for the `other` slots that follow, and prints nothing."""
        self._memory["other"] = self._new_party()
        return ""

    def other_name(self) -> str:
        return self._add_to_labels("companies_named", self._memory["other"].name)

    def sister_name(self) -> str:
        """Prints the name of another company that shares the operator's brand."""
        return self._add_to_labels("companies_named", f"{self.operator.brand} {self._expand('{suffix}{form}')}")

    def other_brand(self) -> str:
        return str(self._memory["other"].brand)

    def other_ico(self) -> str:
        return self._new_ico()

    def other_address(self) -> str:
        """Selects a new address that is not the operator's, and prints nothing."""
        return self._select_address(self._new_address())

    def other_phone(self) -> str:
        return self.fax()

    def other_email(self) -> str:
        return f"{self._random.choice(['info', 'posta', 'obchod'])}@{self._memory['other'].domain}"

    def other_site(self) -> str:
        """Prints the URL of the third party's home page."""
        return f"https://{self._memory['other'].domain}/"

    def other_facebook(self) -> str:
        return f"https://www.facebook.com/{self._memory['other'].domain[:-3]}"

    def other_instagram(self) -> str:
        return self.other_facebook().replace("facebook", "instagram")

    def _profile(self, network: str) -> str:
        """Labels and returns the URL of the operator's profile on a social network."""
        stem = self.operator.domain[:-3].replace("-", "")
        handle = self._random.choice([stem, stem, f"{stem}.cz", words(self._expand("{root}"))[0] + self.number()])
        return self._label_once(network, f"https://www.{network}.com/{handle}")

    def facebook(self) -> str:
        return self._profile("facebook")

    def instagram(self) -> str:
        return self._profile("instagram")

    def hours(self) -> str:
        """Prints the operator's opening hours as HTML, and labels them. They are the same throughout the site."""
        week = self._remembered("week", lambda: _new_week(self._random))
        self.labels["opening_hours"] = _week_as_label(week)
        return _week_as_html(week, self._random)

    def other_hours(self) -> str:
        """Prints random hours as HTML, which do not belong in the record."""
        return _week_as_html(_new_week(self._random), self._random)


def _new_week(random: Random) -> Week:
    """Returns random opening hours, with shorter ones at the weekend."""
    usual = random.randint(6, 11), random.randint(15, 22)
    days = random.choice([range(5), range(5), range(6), range(7), range(1, 7), (0, 2)])
    return {day: usual if day < 5 else (9, 12) for day in days}


def _week_as_label(week: Week) -> dict[str, str]:
    """Returns a week in the form of the record's `opening_hours`."""
    return {DAYS[day]: f"{opens:02}:00-{closes:02}:00" for day, (opens, closes) in week.items()}


def _week_as_html(week: Week, random: Random) -> str:
    """Returns a week as a table, a list or boxes, in a random style."""
    clock, length, row = random.choice(_CLOCKS), random.choice([2, None]), random.choice(_ROWS)
    rows = [(_DAY_NAMES[day][:length], clock.format(*span)) for day, span in week.items()]
    if week.keys() >= set(range(5)) and random.random() < 0.6:
        rows[:5] = [(f"{rows[0][0]} – {rows[4][0]}", rows[0][1])]
    outer = "table" if row.startswith("<tr") else "div"
    return f"<{outer}>{''.join(row.format(*cells) for cells in rows)}</{outer}>"
