"""Invented subjects, in the form of the statistical office's file."""

import csv
import io

from tests.support.firms import ico

HEADER = """
    ICO OKRESLAU DDATVZN DDATZAN ZPZAN DDATPAKT FORMA ROSFORMA KATPO NACE NACE2025 ICZUJ FIRMA CISS2010 KODADM TEXTADR
    PSC OBEC_TEXT COBCE_TEXT ULICE_TEXT TYPCDOM CDOM COR DATPLAT PRIZNAK
""".split()  # noqa: SIM905
ZLIN = {"OKRESLAU": "CZ0724", "PSC": "76001", "OBEC_TEXT": "Zlín", "COBCE_TEXT": "Zlín"}


def seat(district, postcode, town, part=None):
    return {"OKRESLAU": district, "PSC": postcode, "OBEC_TEXT": town, "COBCE_TEXT": part or town}


def subject(name, nace="25110", staff="210", **columns):
    usual = {"FORMA": "112", "DDATVZN": "2010-05-06", "ULICE_TEXT": "Plechová", "TYPCDOM": "1", "CDOM": "12"}
    return {"FIRMA": name, "NACE2025": nace, "KATPO": staff, "DATPLAT": "2026-12-15"} | usual | ZLIN | columns


def content(subjects):
    """A subject's IČO follows from its position."""
    writer = csv.DictWriter(text := io.StringIO(), HEADER)
    writer.writeheader()
    writer.writerows({"ICO": ico(number)} | one for number, one in enumerate(subjects))
    return text.getvalue().encode()


def saved(folder, subjects):
    (path := folder / "res_data.csv").write_bytes(content(subjects))
    return path
