"""An invented register, which answers a search as ARES does."""

from typing import Any

from ..text import fold
from ..vocabulary import vocabulary


def search_answer(query: dict[str, Any]) -> dict[str, Any]:
    found = [
        {
            "ico": ico,
            "obchodniJmeno": name,
            "pravniForma": form,
            "sidlo": {"textovaAdresa": seat},
            "datumVzniku": f"20{int(ico[2:4]) % 25:02}-03-01",
        }
        for ico, (name, form, seat) in vocabulary("register", __package__).items()
        if (ico in query["ico"] if "ico" in query else fold(query["obchodniJmeno"]) in fold(name))
    ]
    return {"pocetCelkem": len(found), "ekonomickeSubjekty": found}
