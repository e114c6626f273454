"""What is proposed as a legal name, before anything is judged."""

import pytest

from firmy_crawler.extraction.candidates.names.legal import legal_form
from tests.extraction.sites import ICO, proposed

WHOLE = {
    "company": [
        "Jiskrovna, komanditní společnost",
        "Jiskrovna, veřejná obchodní společnost",
        "Jiskrovna, kom. spol.",
        "Holenda a spol.",
        "Holenda & spol.",
        "Holenda a spol., k.s.",
        "Holenda a spol. s r.o.",
        "Holenda a spol., s.r.o.",
        "Jiskrovna, společnost s r. o.",
        "Jiskrovna spol. s r.o",
        "Jiskrovna s r.o.",
        "Jiskrovna s.r.o., odštěpný závod Liberec",
        "Jiskra GmbH, odštěpný závod",
        "Jiskra AG, organizační složka",
        "Jiskra Europe B.V. - organizační složka",
        "Jiskrovna, odštěpný závod",
        "Jiskrovna, obchodní družstvo",
        "Jiskra, družstvo umělecké výroby",
        "Jiskra, výrobní družstvo invalidů",
        "Družstvo vlastníků Jiskrov",
        "Jiskrovna, investiční společnost, a.s.",
        "Voda + topení + plyn Holenda a synové, s.r.o.",
        "Okna - dveře - vrata Holenda s.r.o.",
        "Centrum spánkové medicíny Jiskra a.s.",
        "Vodovody a kanalizace Jiskrov, a.s.",
        "Technické služby města Jiskrova s.r.o.",
        "Dopravní podnik města Jiskrova, akciová společnost",
        "Ordinace praktického lékaře pro děti a dorost Jiskra s.r.o.",
        "Správa a údržba silnic Jiskrovska s.r.o.",
        "HOLENDA, VRBAS, advokátní kancelář s.r.o.",
        "Holenda a Vrbas, advokátní kancelář s.r.o.",
        "Holenda a Vrbas, stavební firma s.r.o.",
        "Holenda, Vrbas & Hrabal s.r.o.",
        "JISKRA (Czech Republic) s.r.o.",
        "JISKRA (CZ), s.r.o.",
        "J.I.S. - kovo s.r.o.",
        "J + H kovo s.r.o.",
        "3 kováři s.r.o.",
        "Jiskra/Kov s.r.o.",
        "Jiskra! s.r.o.",
        "e-Jiskra s.r.o.",
        "Firma na kování s.r.o.",
        "Kovárna U Jiskry s.r.o.",
        "Jiskrovna,s.r.o.",
    ],
    "non_profit": [
        "Jiskra, spolek",
        "Jiskra, ústav",
        "Jiskra, nadace",
        "Jiskra, zájmové sdružení právnických osob",
        "Základní škola Jiskra, školská právnická osoba",
        "Mateřská škola Jiskra, š. p. o.",
        "Spolek přátel kovářského řemesla",
        "Spolek pro obnovu jiskrovského hamru, z. s.",
        "Jiskrovský šachový svaz",
        "T. J. Sokol Jiskrov",
        "TJ Jiskra Vrbice",
        "FK Jiskra 1921 Vrbice, z.s.",
        "SH ČMS - Sbor dobrovolných hasičů Jiskrov",
        "Junák – český skaut, středisko Jiskra Liberec, z. s.",
        "Český rybářský svaz, z. s., místní organizace Jiskrov",
        "Moravský rybářský svaz, z.s. pobočný spolek Horní Jiskrov",
        "Pionýr, z. s. - Pionýrská skupina Jiskra",
        "Český rybářský svaz, místní organizace Jiskrov",
        "Klub českých turistů, odbor Jiskrov",
        "Základní organizace Českého zahrádkářského svazu Jiskrov",
        "ZO ČSOP Jiskra",
        "Orel jednota Jiskrov",
        "Oblastní spolek Českého červeného kříže Jiskrov",
        "Farní sbor Českobratrské církve evangelické v Jiskrově",
        "Římskokatolická farnost – děkanství Jiskrov",
        "Římskokatolická farnost u kostela sv. Jakuba Jiskrov",
        "Náboženská obec Církve československé husitské v Jiskrově",
        "Sbor Církve bratrské v Praze 6",
        "Diakonie ČCE - středisko v Jiskrově",
        "Společenství vlastníků jednotek Kovářská 14, Liberec",
    ],
    "public": [
        "OBEC JISKROV",
        "Obec Jiskrov nad Vrbou",
        "Město Jiskrov u Liberce",
        "Městská část Praha 25",
        "Městská část Praha-Jiskrov",
        "Statutární město Jiskrov, městská část Jiskrov-sever",
        "Základní škola a Mateřská škola Jiskrov, okres Liberec",
        "Základní škola a mateřská škola, Praha 8, Kovářská 14",
        "Masarykova základní škola Jiskrov",
        "ZÁKLADNÍ ŠKOLA JISKROV",
        "Gymnázium, Jiskrov, Kovářská 14",
        "Obchodní akademie a Jazyková škola s právem státní jazykové zkoušky Jiskrov",
        "Základní škola Jiskra, Jiskrov, Kovářské náměstí 14, příspěvková organizace",
        "Mateřská škola „Jiskra“ Vrbice, příspěvková organizace",
        "Základní škola Jiskrov, příspěvková organizace, okres Liberec",
        "Muzeum kovářství v Jiskrově, příspěvková organizace Libereckého kraje",
        "Domov pro seniory Jiskrov",
        "Dětský diagnostický ústav, středisko výchovné péče a školní jídelna",
        "Dobrovolný svazek obcí Jiskrovsko",
        "Krajská knihovna v Jiskrově",
    ],
}


@pytest.mark.parametrize(("printed", "kind"), [(name, kind) for kind, names in WHOLE.items() for name in names])
def test_a_name_on_its_own_line_is_proposed_whole_and_alone(printed, kind):
    assert proposed("company_name", f"<p>{printed}<br>IČO: {ICO}</p>") == [printed]
    assert legal_form(printed)[1] == kind


@pytest.mark.parametrize(
    ("printed", "name"),
    [
        ("Dokumentaci vede jako správce Centrum spánkové medicíny Jiskra a.s., IČO 1.", "Centrum spánkové medicíny Jiskra a.s."),
        ("Prodávajícím je společnost Dům barev a laků Holenda s.r.o. se sídlem v Brně.", "Dům barev a laků Holenda s.r.o."),
        ("Vydává Jiskra Media, s.r.o.", "Jiskra Media, s.r.o."),
        ("Provozovatel Jiskrovna s.r.o. vás vítá.", "Jiskrovna s.r.o."),
        ("Obchodní podmínky Jiskrovna s.r.o.", "Jiskrovna s.r.o."),
        ("Podmínky obchodní společnosti Jiskrovna s.r.o. se sídlem v Brně", "Jiskrovna s.r.o."),
        ("Web www.jiskrovna.cz provozuje Jiskrovna s.r.o.", "Jiskrovna s.r.o."),
        ("E-shop patří firmě „Jiskrovna s.r.o.“ z Brna.", "Jiskrovna s.r.o."),
        ("Provozovatelem je „Jiskra“ s.r.o.", "„Jiskra“ s.r.o."),
        ("Provozovatel - Jiskrovna s.r.o.", "Jiskrovna s.r.o."),
        ("Kontakt | Jiskrovna s.r.o.", "Jiskrovna s.r.o."),
        ("Všechna práva vyhrazena - Jiskrovna s.r.o.", "Jiskrovna s.r.o."),
        ("(c) 2024 Jiskrovna s.r.o.", "Jiskrovna s.r.o."),
        ("© 2024 - Jiskrovna s.r.o.", "Jiskrovna s.r.o."),
        ("Zpracování osobních údajů ve společnosti Jiskrovna s.r.o.", "Jiskrovna s.r.o."),
        ("Jiskrovna s.<br>r.o.", "Jiskrovna s. r.o."),
        ("Jiskrovna,<br>spol. s r.o.", "Jiskrovna, spol. s r.o."),
        ("Jiskrovna s<span>.r.o.</span>", "Jiskrovna s.r.o."),
        ("E-shop provozovaný Jiskrovskou kovárnou s.r.o., IČO 1", "Jiskrovská kovárna s.r.o."),
        ("Smlouva uzavřená mezi Pekárnou Holenda s.r.o. a kupujícím", "Pekárna Holenda s.r.o."),
        ("Web je provozován Radimem Holendou, IČO 1", "Radim Holenda"),
        ("Obchod provozovaný Ing. Alenou Vrbasovou, se sídlem v Brně", "Alena Vrbasová"),
        ("Smlouva s podnikatelem Pavlem Hrabáčkem", "Pavel Hrabáček"),
        ("Smlouva s Jiřím Veselým", "Jiří Veselý"),
        ("Obchodní podmínky podnikatele Radima Hrabala, IČO 1", "Radim Hrabal"),
        ("Obchodní podmínky paní Aleny Vrbasové", "Alena Vrbasová"),
        ("Advokátní kancelář JUDr. Jana Hrabáčka", "Jan Hrabáček"),
        ("Provozovatel: Ravi Thapar", "Ravi Thapar"),
        ("odpovědná osoba<br>Hoang Minh Duc", "Hoang Minh Duc"),
        ("Provozovatel: Sulamit Vrbasová", "Sulamit Vrbasová"),
        ("Provozovatel: Radim HOLENDA", "Radim HOLENDA"),
        ("Oficiální stránky obce Horní Jiskrov", "Obec Horní Jiskrov"),
        ("Obecní úřad Jiskrov", "Obec Jiskrov"),
        ("Městský úřad Jiskrov nad Vrbou", "Město Jiskrov nad Vrbou"),
        ("Správcem údajů je obec Jiskrov, IČO 1", "Obec Jiskrov"),
        ("Stránky jsou provozovány městem Jiskrov.", "Město Jiskrov"),
        ("Správcem je Základní škola Jiskrov, okres Liberec, se sídlem v Jiskrově.", "Základní škola Jiskrov, okres Liberec"),
        ("Web provozuje Mateřská škola Jiskrov, příspěvková organizace, IČO 1", "Mateřská škola Jiskrov, příspěvková organizace"),
        ("Údaje zpracovávané Základní školou Jiskrov, příspěvkovou organizací", "Základní škola Jiskrov, příspěvková organizace"),
        ("Základní škola a Mateřská škola<br>Jiskrov, příspěvková organizace", "Základní škola a Mateřská škola Jiskrov, příspěvková organizace"),
        ("Základní škola Jiskrov,<br>okres Liberec,<br>příspěvková organizace", "Základní škola Jiskrov, okres Liberec, příspěvková organizace"),
        ("© 2024 Jiskrovský šachový svaz | Mapa webu", "Jiskrovský šachový svaz"),
        ("© 2024 Obec Jiskrov. Všechna práva vyhrazena.", "Obec Jiskrov"),
        ("Obec Jiskrov, Kovářská 14, 460 01 Liberec", "Obec Jiskrov"),
        ("Obec Jiskrov Kovářská 14, 460 01 Liberec", "Obec Jiskrov"),
        ("Obec Jiskrov - oficiální stránky", "Obec Jiskrov"),
        ("Obec Jiskrov leží v údolí Vrby.", "Obec Jiskrov"),
        ("Obec<span> Jiskrov</span>", "Obec Jiskrov"),
        ("Základní škola Jiskrov, Kovářská 14, 460 01 Liberec", "Základní škola Jiskrov"),
        ("Městská knihovna Jiskrov zve na besedu s Hrabalem", "Městská knihovna Jiskrov"),
    ],
)  # fmt: skip
def test_a_name_is_cut_out_of_its_line_in_the_nominative(printed, name):
    assert proposed("company_name", f"<p>{printed}</p>") == [name]


@pytest.mark.parametrize(
    "printed",
    [
        "Základní škola", "Naše škola", "Obec", "Město a okolí", "Klub pro děti", "Historie školy", "Obec: Jiskrov",
        "Jsme spolek", "Založíme vám spolek", "Škola hrou", "Provozovatel: Modrá Kovárna", "Přihláška do spolku", "Obecní úřad",
    ],
)  # fmt: skip
def test_a_mere_kind_of_body_is_no_name(printed):
    assert proposed("company_name", f"<p>{printed}</p>") == []


@pytest.mark.parametrize(
    ("printed", "name"),
    [("p. Holenda: 603", "Holenda"), ("volejte paní Vrbasové", "Vrbasové"), ("MUDr. Hrabal", "Hrabal")],
)
def test_a_person_may_go_by_a_surname(printed, name):
    assert proposed("company_name", f"<p>{printed}</p>") == [name]
