"""Asks ARES, the Czech register of economic subjects, within the limits that its ministry sets."""

import os
import time
from collections.abc import Sequence
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import orjson
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from ...version import VERSION
from .subjects import Subject, subject_from

BASE_URL = "https://ares.gov.cz/ekonomicke-subjekty-v-be/rest"
BATCH = 100  # the most IČOs that it takes in one request
PAUSE_SECONDS = 0.15  # one request at a time, and at most 400 of the 500 a minute that are allowed
RETRY_SECONDS = (1.0, 4.0)
LONGEST_WAIT_SECONDS = 60
TIMEOUT_SECONDS = 30


class Outage(Exception):
    """The register gave no usable answer. That says nothing about the subjects that were asked for."""

    def __init__(self, cause: str, retry_after: float | None = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after or 0
        self.may_pass = retry_after is not None and retry_after <= LONGEST_WAIT_SECONDS


class Ares:
    def __init__(self, base_url: str | None = None) -> None:
        base_url = base_url or os.environ.get("FIRMY_ARES_URL") or BASE_URL
        self._url = f"{base_url.rstrip('/')}/ekonomicke-subjekty/vyhledat"
        self._headers = {
            "Content-Type": "application/json",
            "Accept": "application/json",
            "User-Agent": f"firmy-crawler/{VERSION}",
        }
        on_this_machine = urlsplit(base_url).hostname in ("localhost", "127.0.0.1", "::1")  # where no proxy can reach
        self._opener = build_opener(ProxyHandler({} if on_this_machine else None))
        self._last_request = 0.0
        self._retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, Outage) and error.may_pass),
            stop=stop_after_attempt(len(RETRY_SECONDS) + 1),
            wait=_pause,
            reraise=True,
        )

    def by_ico(self, icos: Sequence[str]) -> list[Subject]:
        """Unknown and deleted subjects are left out."""
        return self._search({"ico": list(icos), "start": 0, "pocet": len(icos)})

    def by_name(self, name: str) -> list[Subject]:
        """Gives none where there are too many to see them all, since no match among them would be certain."""
        return self._search({"obchodniJmeno": name, "start": 0, "pocet": BATCH})

    def _search(self, query: dict[str, Any]) -> list[Subject]:
        return self._retrying(self._request, query)

    def _request(self, query: dict[str, Any]) -> list[Subject]:
        time.sleep(max(0, self._last_request + PAUSE_SECONDS - time.monotonic()))
        self._last_request = time.monotonic()
        try:
            request = Request(self._url, orjson.dumps(query), self._headers)
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                answer = orjson.loads(response.read())
            subjects = [subject_from(subject) for subject in answer.get("ekonomickeSubjekty") or []]
            is_whole = answer["pocetCelkem"] <= len(subjects)
            return subjects if is_whole or "ico" in query else []
        except HTTPError as error:
            with error:
                if _means_no_match(error, query):
                    return []
            wait = error.headers.get("Retry-After", "")
            temporary = error.code == 429 or error.code >= 500
            raise Outage(f"HTTP {error.code}", (int(wait) if wait.isdigit() else 0) if temporary else None) from None
        except (OSError, HTTPException) as error:
            raise Outage(str(getattr(error, "reason", error))) from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Outage("its answer is not the documented JSON") from None


def _pause(state: RetryCallState) -> float:
    outage = state.outcome.exception() if state.outcome else None
    usual = RETRY_SECONDS[: state.attempt_number][-1]
    return max(usual, outage.retry_after) if isinstance(outage, Outage) else usual


def _means_no_match(error: HTTPError, query: dict[str, Any]) -> bool:
    """A 404 without the register's own code is about the endpoint, not the company."""
    try:
        code = orjson.loads(error.read())["kod"]
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        return False
    # A name is refused as input when over 1,000 subjects match it.
    return bool(code == "NENALEZENO" or (code == "CHYBA_VSTUPU" and "obchodniJmeno" in query))
