"""Generates labelled Czech sites with what a small real corpus lacks, such as staff lists, chains and legal terms.

Pages come from the grammar in data/invented.toml. A slot is a placeholder there, such as `{phone}`. The labels are the
right values of the site's record. The operator is the party whose site it is, and the seat is its registered address.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from random import Random
from typing import Any

from stdnum.cz import bankaccount, dic

from ..extraction.candidates.addresses.postal import Address
from ..extraction.candidates.hours.weekly import DAYS
from ..items import Page, Site
from ..text import compact, words
from ..vocabulary import EXTRACTION, entries, vocabulary

Labels = dict[str, Any]
Week = dict[int, tuple[int, int]]  # the hours of opening and closing, by day

_SLOT = re.compile(r"\{(\w+)(?:\*(\d+)-(\d+))?\}")
_ORG_TYPES = ["company"] * 9 + ["sole_trader"] * 6 + ["unknown"] * 3 + ["non_profit", "public"] * 2
# Any other operator is a company.
_ICO_HOLDERS = {"sole_trader": "person", "public": "institution", "non_profit": "institution"}
# Each page's rule, with its path, its title and the share of sites that have it.
_PAGES = {
    "home": ("", "Úvod", 1.0),
    "contact": ("kontakt", "Kontakt", 0.7),
    "about": ("o-nas", "O nás", 0.4),
    "article": ("aktuality", "Aktuality", 0.3),
    "terms": ("obchodni-podminky", "Obchodní podmínky", 0.2),
    "privacy": ("gdpr", "Ochrana osobních údajů", 0.2),
}
_SINGLE_FIELDS = ("company_name", "company_in", "vat_id", "company_address", "opening_hours", "facebook", "instagram")
_LIST_FIELDS = ("addresses", "phones", "emails", "personal_phones", "personal_emails", "bank_accounts")
_NAMED = ("companies_named", "people_named", "addresses_named")  # all that the pages print, for the tagger
_DAY_NAMES = ["Pondělí", "Úterý", "Středa", "Čtvrtek", "Pátek", "Sobota", "Neděle"]
_CLOCKS = ["{}:00 – {}:00", "{}.00 - {}.00 hod.", "{}–{} h", "od {}:00 do {}:00"]
_ROWS = ["<tr><td>{}</td><td>{}</td></tr>", "<li>{}: {}</li>", "<div><p>{}</p><p>{}</p></div>"]


def invented_sites(count: int, seed: int) -> Iterator[tuple[Site, Labels]]:
    """Yields generated sites with their labels. The same seed gives the same sites."""
    for number in range(count):
        yield _SiteGenerator(Random(f"{seed}/{number}")).generate()


@cache
def _grammar() -> dict[str, list[str]]:
    """Returns the alternatives of each rule in data/invented.toml."""
    rules = vocabulary("invented", __package__)
    return {name: re.split(r" ¦ |\n", text.replace("∅", "")) for name, text in rules.items()}


@cache
def _word_list(name: str, key: str) -> list[str]:
    """Returns one of extraction's word lists, such as the towns: the entries under `key` in the data file `name`."""
    return entries(vocabulary(name, EXTRACTION)[key])


class _SiteGenerator:
    """Generates one site. Each fact is made up when the grammar first asks for it, and then enters the labels."""

    def __init__(self, random: Random) -> None:
        """Makes up the operator's kind of organisation, brand, legal name and domain."""
        self._random, self._org_type = random, random.choice(_ORG_TYPES)
        self._labels: Labels = dict.fromkeys([*_SINGLE_FIELDS, "linkedin"]) | {"org_type": self._org_type}
        self._labels |= {field: [] for field in _LIST_FIELDS + _NAMED}
        self._memory: dict[str, Any] = {}  # the facts that are the same throughout the site
        self._variables: dict[str, str] = {}  # the texts that an earlier slot has set, such as `street`
        self._facts = self._fact_slots()

        self._brand, self._name = self._new_company()
        if self._org_type == "sole_trader":
            self._name = self._new_person()
            if (chance := random.random()) < 0.3:
                self._brand = f"{self._expand('{trade}')} {self._name.split()[-1]}"
            elif chance < 0.55:
                self._brand = f"{self._expand('{profession}')} {self._name}"
        elif self._org_type == "public" or (self._org_type == "non_profit" and random.random() < 0.6):
            self._name = self._expand("{public_name}" if self._org_type == "public" else "{body_name}")
            self._brand = self._name.partition(",")[0]
        elif random.random() < 0.25:
            _, self._name = self._new_company()  # The legal name is then unrelated to the brand.
        self._stem = random.choice(["", "-"]).join(words(self._brand)[-2:])
        self._domain = self._variables["domain"] = f"{self._stem}.cz"

    def generate(self) -> tuple[Site, Labels]:
        """Returns the site's pages, and the labels of the facts that they print."""
        site, labels = Site(self._domain), self._labels
        header, footer = self._expand("{header}"), self._expand("{footer}")
        for rule, (path, title, share) in _PAGES.items():
            if self._random.random() < share:
                head = f"<head><title>{title} | {self._print_brand()}</title></head>"
                body = f"<body>{header}<main>{self._expand(f'{{{rule}}}')}</main>{footer}</body>"
                site.pages.append(Page(f"https://{site.id}/{path}", f"<html>{head}{body}</html>"))
        # If a site shows only a branch's hours or only employees' contacts, they may be right, so no label is given.
        rivals = {"opening_hours": "addresses", "phones": "personal_phones", "emails": "personal_emails"}
        for field, rival in rivals.items():
            if labels[rival] and not labels[field]:
                del labels[field]
        return site, labels

    def _expand(self, template: str) -> str:
        """Returns the template with all its slots filled."""
        return _SLOT.sub(self._fill, template)

    def _fill(self, slot: re.Match[str]) -> str:
        """Returns the text for one slot, which names a rule of the grammar, a fact or a variable."""
        name, fewest, most = slot.groups()
        if alternatives := _grammar().get(f"{name}_{self._org_type}") or _grammar().get(name):
            chosen = self._random.choice(alternatives)  # All repeats share one layout, as in real lists.
            count = self._random.randint(int(fewest), int(most)) if most else 1
            return "".join(self._expand(chosen) for _ in range(count))
        return str(self._facts[name]() or "") if name in self._facts else self._variables[name]

    def _fact_slots(self) -> dict[str, Callable[[], object]]:
        """Maps each slot that names a fact to a function that makes up the fact, labels it and returns its text."""
        random, expand, remembered, label = self._random, self._expand, self._remembered, self._add_to_labels
        return {
            "number": lambda: random.randint(1, 28),
            "long_number": lambda: random.randint(30, 2900),
            "digits": lambda: random.randrange(10**4, 10 ** random.choice([5, 9])),
            "town": lambda: random.choice(_word_list("towns", "towns")),
            # The operator's details. `seat`, `shop` and `new_branch` print nothing, and set the address's variables.
            "brand": self._print_brand,
            "name": self._print_name,
            "ico": lambda: self._label_once("company_in", self._own_ico()),
            "dic": self._print_vat_id,
            "account": self._print_account,
            "seat": lambda: self._select_own_address(remembered("seat", self._new_address), is_seat=True),
            "shop": self._select_shop,
            "new_branch": lambda: self._select_own_address(self._new_address()),
            "phone": lambda: self._print_phone(remembered("phone", lambda: label("phones", self._new_phone()))),
            "email": self._print_email,
            "facebook": lambda: self._print_profile("facebook"),
            "instagram": lambda: self._print_profile("instagram"),
            "hours": self._print_hours,
            # The contacts of the operator's departments are labelled as the operator's.
            "desk_phone": lambda: self._print_phone(label("phones", self._new_phone())),
            "desk_email": self._print_department_email,
            "role_email": lambda: label("emails", expand("{role_box}@{domain}")),
            # The operator's employees.
            "person": self._print_employee,
            "hidden_person": self._select_employee,
            "person_phone": lambda: self._print_phone(label("personal_phones", self._new_phone())),
            "person_email": self._print_employee_email,
            # Third parties. `other` and `other_address` print nothing, and set variables.
            "other": self._select_third_party,
            "other_address": lambda: self._select_address(self._new_address()),
            "other_name": lambda: label("companies_named", self._variables["other_legal_name"]),
            "sister_name": lambda: label("companies_named", f"{self._brand} {expand('{suffix}{form}')}"),
            "other_ico": lambda: self._new_ico("company"),
            "other_phone": lambda: self._print_phone(self._new_phone()),
            "other_hours": lambda: _week_as_html(_new_week(random), random),
        }

    def _remembered(self, key: str, make: Callable[[], Any]) -> Any:
        """Returns the fact that is cached under `key` for this site, and calls `make` to create it on first use."""
        if key not in self._memory:
            self._memory[key] = make()
        return self._memory[key]

    def _label_once(self, field: str, value: str) -> str:
        """Labels a field with a value unless the field has a label already, and returns the label."""
        self._labels[field] = self._labels.get(field) or value
        return str(self._labels[field])

    def _add_to_labels(self, field: str, value: str) -> str:
        """Adds a value to a list in the labels, and returns the value."""
        if value not in self._labels[field]:
            self._labels[field].append(value)
        return value

    def _new_company(self) -> tuple[str, str]:
        """Returns a random brand, and a legal name that is made from it."""
        brand = self._expand("{brand_name}")
        return brand, (brand.upper() if self._random.random() < 0.25 else brand) + self._expand("{form}")

    def _new_person(self) -> str:
        """Returns a random first name and surname, and adds the name to the label `people_named`."""
        is_common, first_names = self._random.random() < 0.65, _word_list("people", "first_names")
        first = self._random.choice(first_names) if is_common else self._expand("{rare_first_name}")
        surname = self._expand("{female_surname}" if first[-1] in "ae" else "{male_surname}")
        return self._add_to_labels("people_named", f"{first} {surname}")

    def _new_phone(self) -> str:
        """Returns a random Czech phone number in the international form."""
        return f"+420{self._expand('{phone_prefix}')}{self._random.randrange(100_000, 999_999)}"

    def _new_ico(self, holder: str) -> str:
        """Returns a random valid IČO (company number), usually from a range that is issued to this kind of `holder`."""
        number = f"{self._random.randrange(100_000, 8_999_999):07}"
        if self._random.random() < 0.6:
            number = self._random.choice(vocabulary("ico_blocks", EXTRACTION)[holder].split()) + number[2:]
        return number + str(dic.calc_check_digit_legal(number))

    def _own_ico(self) -> str:
        """Returns the operator's IČO (company number), which is made up once to suit its kind of organisation."""
        return str(self._remembered("ico", lambda: self._new_ico(_ICO_HOLDERS.get(self._org_type, "company"))))

    def _new_address(self) -> Address:
        """Returns a random address in a city, a town or a village, and adds it to the label `addresses_named`."""
        chance = self._random.random()
        city = self._expand("{big_town}" if chance < 0.3 else "{town}" if chance < 0.65 else "{village}")
        street = city if chance > 0.9 else self._expand("{village}" if 0.55 < chance < 0.65 else "{street_name}")
        postcode = f"{self._random.randint(100, 798)} {self._random.randint(0, 60):02}"
        address = Address(f"{street} {self._expand('{house}')}", postcode, city)
        self._add_to_labels("addresses_named", str(address))
        return address

    def _select_address(self, address: Address) -> None:
        """Makes the slots `street`, `postcode` and `city` print this address."""
        postcode = str(address.postcode) if self._random.random() < 0.75 else str(address.postcode).replace(" ", "")
        self._variables.update(street=str(address.street), postcode=postcode, city=str(address.city))

    def _select_own_address(self, address: Address, is_seat: bool = False) -> None:
        """Makes the address slots print an address of the operator, and adds that address to the labels.

        The first such address is labelled as the seat until one with `is_seat` is printed.
        """
        seat = self._label_once("company_address", text := str(address))
        if is_seat and seat != text:
            others = [other for other in self._labels["addresses"] if other != text]
            self._labels.update(company_address=text, addresses=[seat, *others])
        elif seat != text:
            self._add_to_labels("addresses", text)
        self._select_address(address)

    def _select_shop(self) -> None:
        """Makes the address slots print the address of the operator's shop, which is often also the seat."""
        at_seat = self._remembered("at_seat", lambda: self._random.random() < 0.55)
        self._select_own_address(self._remembered("seat" if at_seat else "shop", self._new_address))

    def _select_third_party(self) -> None:
        """Makes up a company other than the operator, for the `other` slots that follow."""
        brand, name = self._new_company()
        self._variables.update(other_brand=brand, other_legal_name=name, other_stem=compact(brand))

    def _select_employee(self) -> None:
        """Makes up an employee, and sets the variables with the parts of the name for the slots that follow."""
        name = self._new_person()
        self._variables.update(full_name=name, first_name=name.split()[0], name_in_url="-".join(words(name)))

    def _print_employee(self) -> str:
        """Makes up an employee, and returns the name, sometimes with a title or with the surname first."""
        self._select_employee()
        name = self._variables["full_name"]
        shown = " ".join(reversed(name.split())) if self._random.random() < 0.07 else name
        return self._expand("{title}") + self._add_to_labels("people_named", shown)

    def _print_employee_email(self) -> str:
        """Returns an e-mail address for the employee who was made up last, and labels it as personal."""
        first, *_, last = words(self._variables["full_name"])
        boxes = [last, last, f"{first}.{last}", f"{first}.{last}", first[0] + last, first, first[0] + last[0]]
        box = self._random.choice([*boxes, self._expand("technik{number}")])
        return self._add_to_labels("personal_emails", f"{box}@{self._domain}")

    def _print_brand(self) -> str:
        """Labels and returns the operator's trade name. If that contains the legal name, labels the legal name too."""
        if self._name in self._brand:  # a town, a club, or a practice under its owner's name
            self._label_once("company_name", self._name)
        return self._label_once("trade_name", self._brand)

    def _print_name(self) -> str:
        """Labels and returns the operator's legal name. A sole trader's may be printed with an academic title."""
        title = self._remembered("title", lambda: self._expand("{title}")) if self._org_type == "sole_trader" else ""
        return title + self._label_once("company_name", self._name)

    def _print_vat_id(self) -> str:
        """Labels and returns the operator's VAT id. A sole trader's is made from a birth number, a multiple of 11."""
        number = self._own_ico()
        if self._org_type == "sole_trader":
            number = f"{int(f'7{number[1]}0{int(number[2]) % 8 + 1}1{number[3:]}') // 11 * 11}"
        return self._label_once("vat_id", f"CZ{number}")

    def _print_account(self) -> str:
        """Labels and returns a bank account with a right checksum."""
        start = self._random.randrange(10**8, 10**9)
        valid = next(f"{number}/0300" for number in range(start, start + 99) if bankaccount.is_valid(f"{number}/0300"))
        return self._add_to_labels("bank_accounts", valid)

    def _print_phone(self, number: str) -> str:
        """Returns a phone number in one of the ways that sites print it."""
        spaced = f"{number[4:7]} {number[7:10]} {number[10:]}"
        linked = f'<a href="tel:{number}">+420 {spaced}</a>'
        return self._random.choice([f"+420 {spaced}", spaced, spaced, linked, number[4:]])

    def _print_email(self) -> str:
        """Labels and returns the operator's main e-mail address, which is the same throughout the site."""
        stem, domain = self._stem, self._domain
        choices = [f"info@{domain}"] * 4 + [f"{stem}@seznam.cz", f"obchod@{domain}", f"{stem}@{domain}"]
        if self._org_type in ("sole_trader", "unknown"):
            owner = self._name if self._org_type == "sole_trader" else self._remembered("owner", self._new_person)
            first, *_, last = words(owner)
            choices += [f"{first}.{last}@gmail.com", f"{last}@email.cz", f"{first}@{domain}", f"{last}@{domain}"]
        return self._add_to_labels("emails", self._remembered("email", lambda: self._random.choice(choices)))

    def _print_department_email(self) -> str:
        """Returns a department's random address at the operator's domain, and labels it as one of its e-mails."""
        boxes = [*_word_list("emails", "department"), *words(self._expand("{village} {root} {desk}"))]
        return self._add_to_labels("emails", f"{self._random.choice(boxes)}@{self._domain}")

    def _print_profile(self, network: str) -> str:
        """Labels and returns the URL of the operator's profile on a social network."""
        stem = self._stem.replace("-", "")
        handles = [stem, stem, f"{stem}.cz", words(self._expand("{root}"))[0] + self._expand("{number}")]
        return self._label_once(network, f"https://www.{network}.com/{self._random.choice(handles)}")

    def _print_hours(self) -> str:
        """Labels the operator's opening hours, and returns them as HTML. They are the same throughout the site."""
        week = self._remembered("week", lambda: _new_week(self._random))
        self._labels["opening_hours"] = {DAYS[day]: "{:02}:00-{:02}:00".format(*span) for day, span in week.items()}
        return _week_as_html(week, self._random)


def _new_week(random: Random) -> Week:
    """Returns random opening hours, with shorter ones at the weekend."""
    usual = random.randint(6, 11), random.randint(15, 22)
    days = random.choice([range(5), range(5), range(6), range(7), range(1, 7), (0, 2)])
    return {day: usual if day < 5 else (9, 12) for day in days}


def _week_as_html(week: Week, random: Random) -> str:
    """Returns a week's opening hours as HTML in a random style: a table, a list or boxes."""
    clock, length, row = random.choice(_CLOCKS), random.choice([2, None]), random.choice(_ROWS)
    rows = [(_DAY_NAMES[day][:length], clock.format(*span)) for day, span in week.items()]
    if week.keys() >= set(range(5)) and random.random() < 0.6:
        rows[:5] = [(f"{rows[0][0]} – {rows[4][0]}", rows[0][1])]
    outer = "table" if row.startswith("<tr") else "div"
    return f"<{outer}>{''.join(row.format(*cells) for cells in rows)}</{outer}>"
