"""The facts of one invented site. Each is made up when the grammar first asks for it, and then enters the labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from typing import Any

from stdnum.cz import bankaccount, dic

from ..extraction.candidates.addresses.postal import Address
from ..extraction.lexicon import lexicon
from ..text import compact, words
from ..vocabulary import entries
from .invented_hours import as_label, new_week, printed

_SINGLE = ("company_name", "company_in", "vat_id", "company_address", "opening_hours", "facebook", "instagram")
_LISTS = ("addresses", "phones", "emails", "personal_phones", "personal_emails", "bank_accounts")
_BIG_TOWNS = [
    "Praha 4",
    "Praha 10",
    "Praha 5 - Smíchov",
    "Brno",
    "Brno-Židenice",
    "Ostrava",
    "Plzeň",
    "Olomouc",
    "Zlín",
]


@cache
def _listed(name: str, key: str) -> list[str]:
    return entries(lexicon(name)[key])


@dataclass
class _Party:
    brand: str
    name: str
    domain: str


class Facts:
    """Each public method is a slot of the grammar, and returns the text to print."""

    def __init__(self, random: Random, kind: str, expand: Callable[[str], str]) -> None:
        self._random, self._kind, self._expand = random, kind, expand
        self.labels: dict[str, Any] = {
            **dict.fromkeys([*_SINGLE, "linkedin"]),
            **{name: [] for name in _LISTS},
            "org_type": kind,
            "companies_named": [],
            "people_named": [],
            "addresses_named": [],
        }
        self._fixed: dict[str, Any] = {}
        self._parts: dict[str, str] = {}  # of the address being printed
        self._person = self._owner_name = ""

    @cached_property
    def operator(self) -> _Party:
        party = self._party()
        if self._kind == "sole_trader":
            party.name = self._owner_name = self._new_person()
            if (chance := self._random.random()) < 0.3:
                party.brand = f"{self._expand('{trade}')} {party.name.split()[-1]}"
            elif chance < 0.55:
                party.brand = f"{self._expand('{profession}')} {party.name}"
        elif self._kind == "public" or (self._kind == "non_profit" and self._random.random() < 0.6):
            party.name = self._expand("{public_name}" if self._kind == "public" else "{body_name}")
            party.brand = party.name.partition(",")[0]
        elif self._random.random() < 0.25:
            party.name = self._party().name  # a brand run by a company of another name
        party.domain = self._random.choice(["", "-"]).join(words(party.brand)[-2:]) + ".cz"
        return party

    def _party(self) -> _Party:
        brand = self._expand("{brand_name}")
        name = (brand.upper() if self._random.random() < 0.25 else brand) + self._expand("{form}")
        return _Party(brand, name, compact(brand) + ".cz")

    def _once(self, key: str, make: Callable[[], Any]) -> Any:
        if key not in self._fixed:
            self._fixed[key] = make()
        return self._fixed[key]

    def _label(self, field: str, value: str) -> str:
        self.labels[field] = self.labels.get(field) or value
        return str(self.labels[field])

    def _note(self, field: str, value: str) -> str:
        if value not in self.labels.setdefault(field, []):
            self.labels[field].append(value)
        return value

    def _new_person(self) -> str:
        common = self._random.random() < 0.65
        first = self._random.choice(_listed("people", "first_names")) if common else self._expand("{rare_first_name}")
        name = f"{first} {self._expand('{female_surname}' if first[-1] in 'ae' else '{male_surname}')}"
        return self._note("people_named", name)

    def _new_phone(self, field: str) -> str:
        prefix = self._random.choice(["602", "603", "724", "731", "777", "608", "585", "377", "241", "495"])
        return self._note(field, f"+420{prefix}{self._random.randrange(100_000, 999_999)}")

    def _new_ico(self, holder: str = "company") -> str:
        number = f"{self._random.randrange(100_000, 8_999_999):07}"
        if self._random.random() < 0.6:
            number = self._random.choice(lexicon("ico_blocks")[holder].split()) + number[2:]
        return number + str(dic.calc_check_digit_legal(number))

    @cached_property
    def _own_ico(self) -> str:
        return self._new_ico(
            {"sole_trader": "person", "public": "body", "non_profit": "body"}.get(self._kind, "company")
        )

    def _new_address(self) -> Address:
        chance = self._random.random()
        city = (
            self._random.choice(_BIG_TOWNS)
            if chance < 0.3
            else self.town()
            if chance < 0.65
            else self._expand("{village}")
        )
        street = city if chance > 0.9 else self._expand("{village}" if 0.55 < chance < 0.65 else "{street_name}")
        postcode = f"{self._random.randint(100, 798)} {self._random.randint(0, 60):02}"
        address = Address(f"{street} {self._expand('{house}')}", postcode, city)
        self._note("addresses_named", str(address))
        return address

    def _show_phone(self, number: str) -> str:
        spaced = f"{number[4:7]} {number[7:10]} {number[10:]}"
        return self._random.choice(
            [f"+420 {spaced}", spaced, spaced, f'<a href="tel:{number}">+420 {spaced}</a>', number[4:]]
        )

    def _show_address(self, address: Address) -> str:
        postcode = address.postcode or ""
        postcode = postcode if self._random.random() < 0.75 else postcode.replace(" ", "")
        self._parts = {"street": address.street or "", "postcode": postcode, "city": address.city or ""}
        return ""

    def _own_address(self, address: Address, is_seat: bool) -> str:
        others = self.labels.setdefault("addresses", [])
        seat = self._label("company_address", str(address))
        if is_seat and seat != str(address):
            others[:] = [seat, *(other for other in others if other != str(address))]
            self.labels["company_address"] = str(address)
        elif seat != str(address):
            self._note("addresses", str(address))
        return self._show_address(address)

    def number(self) -> str:
        return str(self._random.randint(1, 28))

    def long_number(self) -> str:
        return str(self._random.randint(30, 2900))

    def digits(self) -> str:
        return str(self._random.randrange(10**4, 10 ** self._random.choice([5, 9])))

    def town(self) -> str:
        return self._random.choice(_listed("towns", "towns"))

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
        box = self._random.choice([*_listed("emails", "department"), *words(self._expand("{village} {root} {desk}"))])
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
