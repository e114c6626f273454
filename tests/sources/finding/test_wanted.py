import pytest

from firmy_crawler.items import Lead
from firmy_crawler.sources.finding.wanted import with_search


@pytest.mark.parametrize(
    ("typed", "sought"),
    [
        ("Ventilek pneu s.r.o. (NEPLATIČ)", "Ventilek pneu s.r.o."),
        ("Píst - auto, spol. s r.o. - pobočka Brno", "Píst - auto, spol. s r.o."),
        ("Píst (Czech) a.s.", "Píst (Czech) a.s."),
        ("Jan Hoblík - Truhlářství", "Jan Hoblík - Truhlářství"),
    ],
)
def test_a_note_after_the_legal_form_is_no_part_of_the_name(typed, sought):
    assert with_search(Lead(None, row={"Název": typed, "Město": "Brno"})).wanted.names == (sought,)
