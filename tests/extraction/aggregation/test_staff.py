"""Which of the people's contacts a record may hold."""

import pytest

from tests.extraction.sites import ICO, record

FIRM = f"<h1>Kontakt</h1><p>Jiskrovna s.r.o., Kovářská 14, 460 01 Liberec, IČO {ICO}</p>"
LAYOUTS = [
    "<div><h3>{name}</h3><p>{role}</p><p>{phone}</p><p>{email}</p></div>",
    "<p>{role}: {name}, tel. {phone}, {email}</p>",
    "<p><b>{name}</b> – {role}<br>mobil: {phone}<br>e-mail: {email}</p>",
    "<div><h4>{role}</h4><p>{name}</p><p>{phone}</p><p>{email}</p></div>",
]
ACCOUNTANT = {"name": "Alena Vrbasová", "role": "účetní", "phone": "724 905 361", "email": "vrbasova@jiskrovna.cz"}
TECHNICIAN = {"name": "Petr Křížala", "role": "technik", "phone": "731 905 362", "email": "krizala@jiskrovna.cz"}
MANAGER = {"name": "Radim Holenda", "role": "jednatel", "phone": "603 418 275", "email": "holenda@jiskrovna.cz"}


def contacts(layout, *people, more=""):
    company = record("<h1>Jiskrovna</h1>", kontakt=FIRM + more + "".join(layout.format(**person) for person in people))
    return company.phones, company.emails


@pytest.mark.parametrize("layout", LAYOUTS)
def test_where_only_people_are_listed_the_manager_stands_in(layout):
    assert contacts(layout, ACCOUNTANT, MANAGER, TECHNICIAN) == (["+420603418275"], [MANAGER["email"]])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_employee_does_not_stand_in(layout):
    assert contacts(layout, ACCOUNTANT, TECHNICIAN) == ([], [])
    assert contacts(layout, ACCOUNTANT, more="<p>Jednatel: Radim Holenda</p><hr>") == ([], [])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("box", ["uctarna", "fakturace", "ucetni"])
def test_a_roles_mailbox_is_general_even_beside_a_name(layout, box):
    people = ACCOUNTANT | {"email": f"{box}@jiskrovna.cz"}, TECHNICIAN
    phones, emails = contacts(layout, *people, more="<p>Ústředna: 485 731 906, info@jiskrovna.cz</p>")
    assert (phones, sorted(emails)) == (["+420485731906"], sorted(["info@jiskrovna.cz", f"{box}@jiskrovna.cz"]))


@pytest.mark.slow
def test_thousands_of_phone_links_do_not_become_contacts():
    links = "".join(f'<a href="tel:+420603{418000 + number}">volat</a> ' for number in range(20_000))
    company = record(f"<h1>Jiskrovna</h1><div>{links}</div><footer>Tel.: 485 731 906</footer>")
    assert company.phones == ["+420485731906"]


def test_the_person_whose_name_is_in_the_domain_stands_in():
    people = [("Petr Křížala", "731 905 362"), ("Radim Holenda", "603 418 275"), ("Alena Vrbasová", "724 905 361")]
    cards = "".join(f"<div><h3>{name}</h3><p>Tel.: {phone}</p></div>" for name, phone in people)
    company = record("<h1>Autoškola</h1>", title="Autoškola", domain="autoskolaholenda.cz", kontakt=cards)
    assert company.phones == ["+420603418275"]


def test_staff_in_the_footer_are_left_out_beside_a_general_contact():
    staff = "".join(LAYOUTS[2].format(**person) for person in (ACCOUNTANT, TECHNICIAN))
    company = record(f"<h1>Jiskrovna</h1><footer><p>Tel.: 485 731 906, info@jiskrovna.cz</p>{staff}</footer>")
    assert (company.phones, company.emails) == (["+420485731906"], ["info@jiskrovna.cz"])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_mailbox_that_all_share_does_not_make_each_persons_phone_general(layout):
    people = [person | {"email": "jiskrovna@seznam.cz"} for person in (MANAGER, ACCOUNTANT, TECHNICIAN)]
    assert contacts(layout, *people) == (["+420603418275"], ["jiskrovna@seznam.cz"])
