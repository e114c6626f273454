"""The facts of one invented site. Each is made up when the grammar first asks for it, and then enters the labels.

The grammar is the set of page templates in data/invented.toml, and a slot is a placeholder in one. The labels are the
right values of the site's record. The operator is the party whose site it is, and the seat is its registered address.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from typing import Any

from stdnum.cz import dic

from ...extraction.candidates.addresses.postal import Address
from ...extraction.lexicon import lexicon
from ...text import compact, words
from ...vocabulary import entries

_SINGLE_FIELDS = ("company_name", "company_in", "vat_id", "company_address", "opening_hours", "facebook", "instagram")
_LIST_FIELDS = ("addresses", "phones", "emails", "personal_phones", "personal_emails", "bank_accounts")
_BIG_TOWNS = entries("Praha 4, Praha 10, Praha 5 - Smíchov, Brno, Brno-Židenice, Ostrava, Plzeň, Olomouc, Zlín")


@cache
def lexicon_entries(name: str, key: str) -> list[str]:
    """Returns the entries under `key` in the extraction's word list file `name`, such as the towns."""
    return entries(lexicon(name)[key])


@dataclass
class _Party:
    brand: str
    name: str
    domain: str


class Facts:
    """Makes up one site's facts, and collects as `labels` those that get printed."""

    def __init__(self, random: Random, org_type: str, expand: Callable[[str], str]) -> None:
        """Starts with empty labels. `expand` takes a template and returns it with its slots filled."""
        self._random, self._org_type, self._expand = random, org_type, expand
        self.labels: dict[str, Any] = {
            **dict.fromkeys([*_SINGLE_FIELDS, "linkedin"]),
            **{name: [] for name in _LIST_FIELDS},
            "org_type": org_type,
            "companies_named": [],
            "people_named": [],
            "addresses_named": [],
        }
        self._memory: dict[str, Any] = {}
        self._address_parts: dict[str, str] = {}  # of the address being printed
        self._person = self._owner_name = ""

    @cached_property
    def operator(self) -> _Party:
        """The brand, legal name and domain of the party whose site it is."""
        party = self._new_party()
        if self._org_type == "sole_trader":
            party.name = self._owner_name = self._new_person()
            if (chance := self._random.random()) < 0.3:
                party.brand = f"{self._expand('{trade}')} {party.name.split()[-1]}"
            elif chance < 0.55:
                party.brand = f"{self._expand('{profession}')} {party.name}"
        elif self._org_type == "public" or (self._org_type == "non_profit" and self._random.random() < 0.6):
            party.name = self._expand("{public_name}" if self._org_type == "public" else "{body_name}")
            party.brand = party.name.partition(",")[0]
        elif self._random.random() < 0.25:
            party.name = self._new_party().name  # a brand run by a company of another name
        party.domain = self._random.choice(["", "-"]).join(words(party.brand)[-2:]) + ".cz"
        return party

    def town(self) -> str:
        """Returns a random Czech town."""
        return self._random.choice(lexicon_entries("towns", "towns"))

    def _new_party(self) -> _Party:
        """Returns a random company: a brand, with a legal name and a domain that are made from it."""
        brand = self._expand("{brand_name}")
        name = (brand.upper() if self._random.random() < 0.25 else brand) + self._expand("{form}")
        return _Party(brand, name, compact(brand) + ".cz")

    def _remembered(self, key: str, make: Callable[[], Any]) -> Any:
        """Returns the fact under a key, and makes it up first if the site has not printed it yet."""
        if key not in self._memory:
            self._memory[key] = make()
        return self._memory[key]

    def _label_once(self, field: str, value: str) -> str:
        """Labels a field with a value unless it has one already, and returns the label."""
        self.labels[field] = self.labels.get(field) or value
        return str(self.labels[field])

    def _add_to_labels(self, field: str, value: str) -> str:
        """Adds a value to a list in the labels, and returns the value."""
        if value not in self.labels.setdefault(field, []):
            self.labels[field].append(value)
        return value

    def _new_person(self) -> str:
        """Returns a random first name and surname, and adds the name to the label `people_named`."""
        common = self._random.random() < 0.65
        first = (
            self._random.choice(lexicon_entries("people", "first_names"))
            if common
            else self._expand("{rare_first_name}")
        )
        name = f"{first} {self._expand('{female_surname}' if first[-1] in 'ae' else '{male_surname}')}"
        return self._add_to_labels("people_named", name)

    def _new_phone(self, field: str) -> str:
        """Returns a random Czech phone number, and adds it to the labels' list `field`."""
        prefix = self._random.choice(["602", "603", "724", "731", "777", "608", "585", "377", "241", "495"])
        return self._add_to_labels(field, f"+420{prefix}{self._random.randrange(100_000, 999_999)}")

    def _new_ico(self, holder: str = "company") -> str:
        """Returns an IČO with a right check digit, most often from a block that was given to this kind of holder."""
        number = f"{self._random.randrange(100_000, 8_999_999):07}"
        if self._random.random() < 0.6:
            number = self._random.choice(lexicon("ico_blocks")[holder].split()) + number[2:]
        return number + str(dic.calc_check_digit_legal(number))

    @cached_property
    def _own_ico(self) -> str:
        """The operator's IČO, made up once to suit its kind of organisation."""
        return self._new_ico(
            {"sole_trader": "person", "public": "body", "non_profit": "body"}.get(self._org_type, "company")
        )

    def _new_address(self) -> Address:
        """Returns a random address in a city, a town or a village, and adds it to the label `addresses_named`."""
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
        self._add_to_labels("addresses_named", str(address))
        return address

    def _printed_phone(self, number: str) -> str:
        """Returns a phone number in one of the ways that sites print it."""
        spaced = f"{number[4:7]} {number[7:10]} {number[10:]}"
        return self._random.choice(
            [f"+420 {spaced}", spaced, spaced, f'<a href="tel:{number}">+420 {spaced}</a>', number[4:]]
        )

    def _select_address(self, address: Address) -> str:
        """Makes the slots `street`, `postcode` and `city` print this address. Returns no text of its own."""
        postcode = address.postcode or ""
        postcode = postcode if self._random.random() < 0.75 else postcode.replace(" ", "")
        self._address_parts = {"street": address.street or "", "postcode": postcode, "city": address.city or ""}
        return ""

    def _select_own_address(self, address: Address, is_seat: bool) -> str:
        """Makes the address slots print an address of the operator, adds it to the labels, and returns an empty string.

        The first such address is labelled as the seat until one with `is_seat` is printed.
        """
        others = self.labels.setdefault("addresses", [])
        seat = self._label_once("company_address", str(address))
        if is_seat and seat != str(address):
            others[:] = [seat, *(other for other in others if other != str(address))]
            self.labels["company_address"] = str(address)
        elif seat != str(address):
            self._add_to_labels("addresses", str(address))
        return self._select_address(address)
