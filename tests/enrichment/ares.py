"""A loopback stand-in for ARES that keeps to its OpenAPI description and its known answers."""

import json
import re
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from firmy_crawler.text import fold

BASE = "/ekonomicke-subjekty-v-be/rest"


def subject(ico, name, street="Vzorová", **more):
    seat = {"kodStatu": "CZ", "nazevObce": "Brno", "nazevCastiObce": "Líšeň", "nazevUlice": street, "psc": 62800}
    seat |= {"cisloDomovni": 12, "cisloOrientacni": 3, "textovaAdresa": f"{street} 12/3, Líšeň, 62800 Brno"}
    return {"ico": ico, "icoId": ico, "obchodniJmeno": name, "sidlo": seat, "pravniForma": "112"} | more


def director(first_name, surname, role="jednatel", **more):
    person = {"jmeno": first_name, "prijmeni": surname, "datumNarozeni": "1971-02-03"}
    person |= {"adresa": {"nazevUlice": "Soukromá"}, "bydliste": {"nazevUlice": "Soukromá"}}
    return {"fyzickaOsoba": person, "clenstvi": {"funkce": {"nazev": role}, "textZaOsobu": "r. č. 7102031234"}} | more


def board(*members):
    """The commercial register's records of a company with these directors."""
    return [{"primarniZaznam": True, "statutarniOrgany": [{"clenoveOrganu": list(members)}]}]


def error(status, code, subcode):
    return status, json.dumps({"kod": code, "popis": "Chyba", "subKod": subcode})


class AresServer(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}{BASE}"
        self.subjects = []
        self.records = {"res": {}, "vr": {}}  # of the source registers, by IČO
        self.page_size = 100  # a smaller one gives answers that are short of their count
        self.counts = True  # whether the answers have pocetCelkem
        self.queries = []  # to ARES itself
        self.source_queries = []
        self.times = []
        self.failures = []  # (status, body, and perhaps headers) to answer with first; None lets a request through
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, path, query):
        if self.failures and (failure := self.failures.pop(0)):
            return failure
        if source := re.fullmatch(f"{BASE}/ekonomicke-subjekty-(res|vr)/vyhledat", path):
            known = self.records[source[1]]
            found = [{"icoId": ico, "zaznamy": known[ico]} for ico in query["ico"] if ico in known]
            return 200, json.dumps({"pocetCelkem": len(found), "ekonomickeSubjekty": found})
        if path != f"{BASE}/ekonomicke-subjekty/vyhledat":
            return 404, json.dumps({"status": 404, "error": "Not Found", "path": path})
        if "ico" in query:
            if len(query["ico"]) > 100 or not all(re.fullmatch(r"\d{8}", ico) for ico in query["ico"]):
                return error(400, "CHYBA_VSTUPU", "VSTUP_NEVALIDNI_FORMAT_ICO")
            found = [known for known in reversed(self.subjects) if known.get("ico") in query["ico"]]
        else:
            found = [known for known in self.subjects if fold(query["obchodniJmeno"]) in fold(known["obchodniJmeno"])]
        if len(found) > 1000:
            return error(400, "CHYBA_VSTUPU", "VYSTUP_PRILIS_MNOHO_VYSLEDKU")
        listed = {"ekonomickeSubjekty": found[query["start"] :][: min(query["pocet"], self.page_size)]}
        return 200, json.dumps({"pocetCelkem": len(found), **(listed if found else {})} if self.counts else listed)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.headers["Content-Type"] == "application/json"
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        (self.server.source_queries if "subjekty-" in self.path.removeprefix(BASE) else self.server.queries).append(
            query
        )
        self.server.times.append(time.monotonic())
        status, body, *headers = self.server.answer(self.path, query)
        self.send_response(status)
        for name, value in dict(*headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
