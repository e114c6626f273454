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


def error(status, code, subcode):
    return status, json.dumps({"kod": code, "popis": "Chyba", "subKod": subcode})


class AresServer(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}{BASE}"
        self.subjects = []
        self.queries = []
        self.times = []
        self.failures = []  # (status, body) to answer with first; None lets a request through
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, path, query):
        if self.failures and (failure := self.failures.pop(0)):
            return failure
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
        listed = {"ekonomickeSubjekty": found[query["start"] :][: query["pocet"]]} if found else {}
        return 200, json.dumps({"pocetCelkem": len(found), **listed})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.headers["Content-Type"] == "application/json"
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.queries.append(query)
        self.server.times.append(time.monotonic())
        status, body = self.server.answer(self.path, query)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
