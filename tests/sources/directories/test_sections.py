"""Lists that are divided into sections, and lists with other blocks beside them. All pages are model-written."""

from itertools import product

import pytest

from firmy_crawler.text import compact
from tests.sources.directories.test_lifelike_lists import ABOUT, FRAMES, NAMES, read

CARDS = {
    "titled": '<div class="card"><h3>{name}</h3><p>{about}</p><a href="{url}">Web</a></div>',
    "with no link": '<div class="card"><h3>{name}</h3><p>{about}</p></div>',
    "with a phone": '<div class="card"><div class="t">{name}</div><div>Tel. 737 555 1{index:02}</div></div>',
    "a link": '<a class="card" href="{url}"><span>{name}</span></a>',
    "a logo": '<div class="card"><a href="{url}"><img src="/{index}.png" alt="{name}"></a></div>',
    "with no class": "<div><strong>{name}</strong><p>{about}</p></div>",
    "a name": '<div class="card"><span>{name}</span></div>',
}
SECTIONS = {
    "flat": "<h2>{title}</h2>{cards}",
    "grid": '<h2>{title}</h2><div class="grid">{cards}</div>',
    "section": "<section><h2>{title}</h2>{cards}</section>",
    "introduced": '<section><h2>{title}</h2><p>{about}</p><div class="grid">{cards}</div></section>',
    "unlike grids": '<section><h2>{title}</h2><p>{about}</p><div class="{kind}">{cards}</div></section>',
    "titled by a link": '<section><h2><a href="/obor/{kind}">{title}</a></h2><div class="grid">{cards}</div></section>',
    "with a button": '<section><h2>{title}</h2><div class="grid">{cards}</div><a href="/{kind}">Více</a></section>',
    "titled by a box": '<div><div class="title">{title}</div><div class="grid">{cards}</div></div>',
}
OTHER_BLOCKS = {
    "the site's own pages": '<div class="card"><h3>Výhody členství</h3><p>{about}</p><a href="/vyhody">Více</a></div>'
    '<div class="card"><h3>Výroční zprávy</h3><p>{about}</p><a href="/zpravy">Více</a></div>',
    "the site's own contacts": '<div class="card"><h3>Sekretariát</h3><p>Tel. 234 555 900</p>'
    '<a href="mailto:info@komora.example">info@komora.example</a></div>',
    "the site's profiles": '<div class="card"><h3>Jsme na síti</h3><p>{about}</p>'
    '<a href="https://www.facebook.com/komora">Sledovat</a></div>',
    "news": '<h2>Aktuality</h2><div class="card"><h3><a href="/z/1">Ples se vydařil</a></h3><p>{about}</p></div>'
    '<div class="card"><h3><a href="/z/2">Nové stanovy</a></h3><p>{about}</p></div>',
    "an introduction": "<div><h3>Kdo jsme</h3><p>{about}</p></div><div><h3>Naše poslání</h3><p>{about}</p></div>",
}


def cards(markup, start=0, end=None):
    return "".join(
        markup.format(name=name, about=ABOUT[index % 3], url=f"https://{compact(name)}.example/", index=index)
        for index, name in list(enumerate(NAMES))[start:end]
    )


@pytest.mark.parametrize("first_length", [2, 7])
@pytest.mark.parametrize(("section", "card"), list(product(SECTIONS, CARDS)))
def test_cards_under_headings_give_the_companies_and_not_the_headings(section, card, first_length):
    parts = [("Zakládající členové", "big", 0, first_length), ("Přidružení členové", "small", first_length, None)]
    content = "".join(
        SECTIONS[section].format(title=title, about=ABOUT[0], kind=kind, cards=cards(CARDS[card], start, end))
        for title, kind, start, end in parts
    )
    assert [entry.name for entry in read("wordpress", "Členové", content).entries] == NAMES


def test_sections_whose_headings_stand_in_boxes_of_their_own_are_one_list():
    section = '<div class="wide"><div><h2>{}</h2></div></div><div class="wide"><div class="grid">{}</div></div>'
    card = CARDS["with no class"]
    content = section.format("Výroba", cards(card, 0, 3)) + section.format("Obchod", cards(card, 3))
    assert [entry.name for entry in read("bootstrap", "Členové", content).entries] == NAMES


def test_small_sections_give_the_companies_when_these_have_more_sites_than_there_are_headings():
    card = '<li><b>{name}</b><br><a href="{url}">Web</a></li>'
    parts = [("Výroba", 0, 2), ("Služby", 2, 4), ("Obchod", 4, 5)]
    content = "".join(f"<section><h2>{title}</h2><ul>{cards(card, *span)}</ul></section>" for title, *span in parts)
    assert [entry.name for entry in read("town", "Členové", content).entries] == NAMES[:5]


def test_lines_under_two_headings_keep_the_entries_on_both_sides_of_the_second():
    entry = '{name}<br>{about}<br><a href="{url}">web</a><br><br>'
    content = f"<h3>Výroba</h3><div>{cards(entry, 0, 4)}</div><h3>Služby</h3><div>{cards(entry, 4, 9)}</div>"
    assert [entry.name for entry in read("town", "Členové", content).entries] == NAMES[:9]


def test_the_header_of_a_second_table_is_no_entry():
    table = "<h3>{}</h3><table><tr><td>Firma</td><td>Web</td></tr>{}</table>"
    row = '<tr><td>{name}</td><td><a href="{url}">{url}</a></td></tr>'
    content = table.format("Výroba", cards(row, 0, 7)) + table.format("Služby", cards(row, 7))
    assert [entry.name for entry in read("wordpress", "Členové", content).entries] == NAMES


@pytest.mark.parametrize("count", [3, 6])
def test_companies_that_each_list_their_products_stay_the_entries(count):
    products = "".join(f'<li class="product">{name}</li>' for name in ("Stoly", "Židle", "Skříně", "Police"))
    card = '<div class="card"><h3><a href="/firma/{index}">{name}</a></h3><ul>' + products + "</ul></div>"
    assert [entry.name for entry in read("wordpress", "Členové", cards(card, 0, count)).entries] == NAMES[:count]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("block", OTHER_BLOCKS)
def test_a_block_that_is_built_like_the_cards_is_no_entry(block, frame):
    content = cards(CARDS["titled"]) + OTHER_BLOCKS[block].format(about=ABOUT[1])
    assert [entry.name for entry in read(frame, "Členové", content).entries] == NAMES


@pytest.mark.parametrize("heading", ["Hodnoty firmy", "Vize naší firmy", "Pro partnery"])
def test_a_heading_about_one_company_or_for_partners_announces_no_list(heading):
    values = ("Rychlost", "Přesnost", "Ochota", "Tradice", "Poctivost", "Odvaha")
    content = "".join(f'<div class="card"><h3>{value}</h3><p>{ABOUT[0]}</p></div>' for value in values)
    assert read("wordpress", heading, content).entries == []


@pytest.mark.parametrize("titles", [["Přijďte k nám včas!"], ["Parkování", "Šatna"]])
def test_two_links_among_a_few_boxes_do_not_make_them_companies(titles):
    boxes = [f"<h3>{title}</h3><p>{ABOUT[0]}</p>" for title in ["Vstupné", *titles]]
    boxes += [
        f'<h3>{title}</h3><p><a href="https://{compact(title)}.example/">Web</a></p>' for title in ("Lístky", "Spoje")
    ]
    page = read("wordpress", "Ples", "".join(f'<div class="card">{box}</div>' for box in boxes))
    assert page.is_doubtful or not page.entries


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("<th>Firma</th>", '<td><a href="/d/{index}">{name}</a></td>'),
        ("<th>Adresa</th><th>Firma</th>", "<td>Vymyšlená 1{index}, 586 01 Jihlava</td><td>{name}</td>"),
    ],
)
def test_short_tables_with_column_headings_give_an_entry_for_each_row(header, cells, frame):
    table = "<h3>{}</h3><table><tr>" + header + "<th>Web</th></tr>{}</table>"
    row = "<tr>" + cells + '<td><a href="{url}">{url}</a></td></tr>'
    content = table.format("Výroba", cards(row, 0, 2)) + table.format("Služby", cards(row, 2, 5))
    assert [entry.name for entry in read(frame, "Členové", content).entries] == NAMES[:5]


def test_a_first_row_with_no_link_is_no_header_for_the_word_company_in_its_description():
    first = f"<tr><td>{NAMES[0]}</td><td>Jsme rodinná firma a zákazníkům dodáváme po celém kraji.</td><td></td></tr>"
    others = cards('<tr><td>{name}</td><td>{about}</td><td><a href="{url}">web</a></td></tr>', 1)
    assert [entry.name for entry in read("town", "Členové", f"<table>{first}{others}</table>").entries] == NAMES
