import random
import re

import pytest

from firmy_crawler.sources.finding.candidates import MAX_DOMAINS
from firmy_crawler.sources.finding.guesses import guess_domains


@pytest.mark.parametrize(
    ("name", "town", "domain"),
    [
        ("Žlutý hoblík, spol. s r.o.", "Brno", "zlutyhoblik.cz"),
        ("ŽLUTÝ HOBLÍK s.r.o. v likvidaci", "Brno", "zluty-hoblik.cz"),
        ("Hoblíkárna Group a.s.", None, "hoblikarna.cz"),
        ("Hoblíkárna s.r.o.", None, "hoblikarna.eu"),
        ("Hoblíkárna s.r.o.", "Zlín - Malenovice", "hoblikarnazlin.cz"),
        ("HO.BLI.KO Praha s.r.o.", "Praha 4", "hobliko.cz"),
        ("Piliny H. K., s.r.o.", None, "pilinyhk.cz"),
        ("Hoblíky.eu s.r.o.", None, "hobliky.eu"),
        ("Stavební společnost HOBLEX s.r.o.", None, "hoblex.cz"),
        ("U Tří hoblíků CZ s.r.o.", None, "utrihobliku.cz"),
        ("Ing. Jan Hoblík, Ph.D.", None, "janhoblik.cz"),
        ("Jan Hoblík - Truhlářství", None, "truhlarstvihoblik.cz"),
        ("Obec Horní Pilinov", None, "hornipilinov.cz"),
        ("Obec Pilinov", None, "obec-pilinov.cz"),
        ("Základní škola a Mateřská škola Pilinov, okres Zlín, příspěvková organizace", "Pilinov", "zspilinov.cz"),
        ("T. J. Sokol Pilinov", None, "sokolpilinov.cz"),
    ],
)
def test_a_usual_domain_is_among_those_tried(name, town, domain):
    assert domain in guess_domains([name], town)[:MAX_DOMAINS]


def test_any_text_gives_only_public_domains():
    generator = random.Random(1)
    pieces = ["Obec", "Jan", "Novák", "s.r.o.", "a", "-", ",", "&", "Ing.", "127.0.0.1", "localhost", "/", "@", "日本"]
    pieces += ["Základní škola", "x" * 70, ".cz", "(", "CZ", "\n", "A. B."]
    for _ in range(3000):
        name, town = (" ".join(generator.choices(pieces, k=generator.randrange(6))) for _ in "ab")
        for domain in guess_domains([name], town):
            assert re.fullmatch(r"[a-z0-9][a-z0-9-]{1,62}\.(cz|com|eu|org|net|info)", domain), name
