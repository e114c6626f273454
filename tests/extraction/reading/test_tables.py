import pytest

from tests.extraction.sites import document_of, record, rows

TABLES = {
    "paragraphs in cells": (rows(["<p>Po</p>", "<p>8–16</p>"], ["<div>Út</div>", ""]), "Po\t8–16\nÚt"),
    "empty cells keep their place": (rows(["", "Tel.", "Fax"], ["Sklad", "", "1"]), "\tTel.\tFax\nSklad\t\t1"),
    "merged rows": ("<table><tr><td>Po<td rowspan=2>8–16<tr><td>Út<tr><td>St<td>9–12</table>", "Po\t8–16\nÚt\t8–16\nSt\t9–12"),
    "merged columns": (
        "<table><tr><th>Po<th>Út<th>St<tr><td colspan=2>8–16<td>9–12</table>", "Po\t8–16\nÚt\t8–16\nSt\t9–12",
    ),
    "columns of breaks": (rows(["IČO:<br>Telefon:", "1<br>2"]), "IČO:\t1\nTelefon:\t2"),
    "columns of breaks with a gap": (rows(["Po<br>Út<br>St", "8–12<br><br>9–12"]), "Po\t8–12\nÚt\nSt\t9–12"),
    "labels on top": (rows(["Sídlo", "Prodejna"], ["Lesní 1", "Polní 2"]), "Sídlo\nLesní 1\nProdejna\nPolní 2"),
    "branches side by side": (
        rows(["", "Brno", "Zlín"], ["Adresa", "602 00 Brno", "760 01 Zlín"], ["Tel.", "1", "2"]),
        "Brno\nAdresa\t602 00 Brno\nTel.\t1\nZlín\nAdresa\t760 01 Zlín\nTel.\t2",
    ),
    "a list of branches": (
        rows(["Adresa", "Telefon"], ["602 00 Brno", "1"], ["760 01 Zlín", "2"]), "Adresa\tTelefon\n602 00 Brno\t1\n760 01 Zlín\t2",
    ),
    "two schedules": (
        rows(["", "Bazén", "Sauna"], ["Po", "8–20", "14–21"], ["Út", "8–18", "zavřeno"]),
        "Bazén\nPo\t8–20\nÚt\t8–18\nSauna\nPo\t14–21\nÚt\tzavřeno",
    ),
    "morning and afternoon": (rows(["", "dop.", "odp."], ["Po", "8–12", "13–16"]), "\tdop.\todp.\nPo\t8–12\t13–16"),
    "a list with cells of two lines": (
        rows(*[["Jan<br>mistr", "1", "a"]] * 3), "\n".join(["Jan | mistr\t1\ta"] * 3),
    ),
    "two boxes": (rows(["Alfa<br>Lesní 1", "Beta<br>Polní 2"]), "Alfa\nLesní 1\nBeta\nPolní 2"),
}  # fmt: skip


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_read_in_a_visitors_order(name):
    html, text = TABLES[name]
    assert document_of(html).text == text


def test_links_and_boxes_follow_their_cells():
    document = document_of(
        rows(["Sídlo", "Prodejna"], ['<a href="a">1</a>', '<a href="b">2</a>'], ['<a href="c">3</a>', "4"])
    )
    assert [(link.href, document.lines[link.line].text) for link in document.links] == [
        ("a", "1"),
        ("c", "3"),
        ("b", "2"),
    ]
    depths = [line.shared_depth for line in document.lines]
    assert depths[3] < min(depths[1], depths[2], depths[4], depths[5])


SEAT, SHOP = "Kovářská 14<br>466 01 Jablonec nad Nisou", "Tržní 5<br>460 01 Liberec"


@pytest.mark.parametrize(
    "grid",
    [
        "<div><div>Provozovna</div><div>Sídlo</div></div><div><div>{shop}</div><div>{seat}</div></div>",
        "<div><div><h3>Provozovna:</h3></div><div><h3>Sídlo firmy:</h3></div></div>"
        "<section><div><div><p>{shop}</p></div><div><p>{seat}</p></div></div></section>",
        "<div><div>Sídlo</div><div>Provozovna</div><div>{seat}</div><div>{shop}</div></div>",
    ],
)
def test_a_row_of_labels_is_read_with_the_row_of_boxes_below_it(grid):
    company = record(grid.format(seat=SEAT, shop=SHOP))
    assert (company.company_address, company.addresses) == (SEAT.replace("<br>", ", "), [SHOP.replace("<br>", ", ")])


def test_links_follow_their_boxes_in_a_grid():
    document = document_of("<div><p>Sídlo</p><p>Sklad</p></div><div><p><a href=a>1</a></p><p><a href=b>2</a></p></div>")
    assert document.text == "Sídlo\n1\nSklad\n2"
    assert [link.line for link in document.links] == [1, 3]


def test_two_labels_of_one_address_stay_above_it():
    html = f"<div><h2>Sídlo</h2><h3>Provozovna</h3></div><div><p>{SHOP}</p><p>Těšíme se</p></div>"
    assert document_of(html).text.startswith("Sídlo\nProvozovna\nTržní")
