"""Has a language model read each site's digest: once, within the user's limit, and with no harm if it fails."""

import asyncio
import hashlib
import logging
import math
import time
from functools import cache
from importlib.resources import files

import orjson

from ...record import Company, LlmStatus
from ...store.caches import is_forgotten, keep_answer, kept_answer
from ...store.database import Store
from .answers import Reading, read_answer
from .digest import Digest
from .merging import merge
from .server import Reply, Server, ServerError, setting

logger = logging.getLogger(__name__)

# After this many failures in a row the server is left alone for a while, so that a dead one does not slow the run.
MAX_FAILURES = 5
PAUSE_SECONDS = 300
CHARACTERS_A_TOKEN = 2  # a cautious figure for Czech

_ABOUT_QUESTIONS = """
Also answer the questions below from the excerpts. Add the key "answers", with one entry for each: \
{"answers": {"NAME": {"answer": true, "quote": "..."}}}. The quote is one passage, copied exactly, that proves the \
answer. For a yes-or-no question answer true, or false if the quote rules it out. For any other question answer with \
the words of the quote that give the value. If the excerpts do not settle a question, its answer is null.
"""


class _NotRead(Exception):
    def __init__(self, status: LlmStatus) -> None:
        self.status = status


@cache
def _rules() -> str:
    return files(__package__).joinpath("data", "prompt.txt").read_text(encoding="utf-8")


class SecondReader:
    def __init__(self, model: str, token_limit: int | None, store_location: str | None) -> None:
        """Raises for a setting that is missing or wrong. The store is opened when the first site comes."""
        self._server = Server(model)
        self._store_location = store_location
        self._store: Store | None = None
        self._max_requests = setting("FIRMY_LLM_REQUESTS", 4)
        self._tokens_left = (
            math.inf if token_limit is None else token_limit
        )  # less those that running requests may still use
        self._requests = 0
        self._request_ended = asyncio.Condition()
        self._failures = 0
        self._paused_until = 0.0

    async def read(self, company: Company, digest: Digest) -> None:
        """Changes the record. Its `llm_status` says whether the model read the site, unless the site has no text."""
        if not digest.text:
            return
        company.llm_tokens = 0
        try:
            merge(company, await self._reading(company, digest), digest)
        except _NotRead as reason:
            company.llm_status = reason.status

    async def _reading(self, company: Company, digest: Digest) -> Reading:
        store = self._store = self._store or Store(self._store_location, create=True)
        instructions = _rules() + (_ABOUT_QUESTIONS + orjson.dumps(digest.questions).decode()) * bool(digest.questions)
        text = f"Excerpts of {company.id}:\n\n{digest.text}"
        key = hashlib.sha256(orjson.dumps([self._server.model, instructions, text])).hexdigest()
        if stored := kept_answer(store, key):
            return Reading.from_json(stored, digest)
        if is_forgotten(store, company.id):
            raise _NotRead("forgotten")
        answer, company.llm_tokens = await self._ask(instructions, text)
        if not (reading := read_answer(answer, digest)):
            raise _NotRead("invalid")
        keep_answer(store, key, company.id, reading.to_json(digest))
        return reading

    async def _ask(self, instructions: str, text: str) -> tuple[str, int]:
        """The answer and its tokens. The most that a request can use is set aside first, so the limit holds."""
        reserved = (len(instructions) + len(text)) // CHARACTERS_A_TOKEN + self._server.max_tokens
        async with self._request_ended:
            await self._request_ended.wait_for(
                lambda: not self._requests or (self._requests < self._max_requests and reserved <= self._tokens_left)
            )
            if reserved > self._tokens_left:
                raise _NotRead("limit")
            if time.monotonic() < self._paused_until:
                raise _NotRead("failed")
            self._requests += 1
            self._tokens_left -= reserved
        used = 0
        try:
            reply = await self._send(instructions, text)
            used = reply.tokens or (len(instructions) + len(text) + len(reply.text)) // CHARACTERS_A_TOKEN
            return reply.text, used
        finally:
            async with self._request_ended:
                self._requests -= 1
                self._tokens_left += reserved - used
                self._request_ended.notify_all()

    async def _send(self, instructions: str, text: str) -> Reply:
        try:
            reply = await self._server.ask(instructions, text)
        except ServerError as error:
            self._failures += 1
            if self._failures == 1:
                logger.warning("The language model's server failed: %s.", error)
            if self._failures >= MAX_FAILURES:
                self._paused_until = time.monotonic() + PAUSE_SECONDS
            raise _NotRead("failed") from None
        self._failures = 0
        return reply

    async def close(self) -> None:
        await self._server.close()
        if self._store:
            self._store.close()
