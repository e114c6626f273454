"""Invented companies, with sites, for the directories of these tests."""

from dataclasses import dataclass

from stdnum.cz.dic import calc_check_digit_legal

from firmy_crawler.demo.server import Premises
from firmy_crawler.text import fold

TRADES = ["Pekárna", "Stolárna", "Sklárna", "Tiskárna", "Lakovna", "Slévárna", "Pražírna"]
BIRDS = ["Sojka", "Čížek", "Datel", "Křepelka", "Volavka", "Brhlík", "Žluva", "Ledňáček", "Dudek", "Konipas", "Rorýs"]
OWN_PHONE, OWN_EMAIL, OWN_ICO = "234 555 900", "sekretariat@komora.example", "99546230"


@dataclass
class Firm:
    index: int

    def __post_init__(self):
        self.trade, bird = TRADES[self.index % 7], BIRDS[self.index % 11]
        self.name = f"{self.trade} {bird} s.r.o."
        self.slug = fold(f"{self.trade}-{bird}")
        self.host = f"{self.slug}.example"
        self.url = f"http://www.{self.host}/"
        self.email = f"info@{self.host}"
        self.phone = f"737 555 {100 + self.index}"
        self.e164 = f"+420737555{100 + self.index}"
        self.street = f"Vymyšlená {self.index + 1}"
        self.address = f"{self.street}, 586 01 Jihlava"
        self.ico = f"9971{self.index:03}" + calc_check_digit_legal(f"9971{self.index:03}")

    def premises(self, **changes):
        values = {"website": self.url, "email": self.email, "company_in": self.ico} | changes
        return Premises(
            700000 + self.index, self.name, self.trade, self.street, "58601", "Jihlava", self.phone, **values
        )


def firms(count):
    return [Firm(index) for index in range(count)]


def add_sites(web, listed):
    for firm in listed:
        web.add(
            f"www.{firm.host}", {"/": f"<title>{firm.name}</title><p>{firm.name}, {firm.address}, IČO: {firm.ico}</p>"}
        )
