"""Has a language model read each site's digest: once, within the user's limit, and with no harm if it fails.

A digest is an excerpt of a site's pages, and a reading is the part of the model's answer that passed our checks.
"""

import asyncio
import hashlib
import logging
import math
import time
from functools import cache
from importlib.resources import files

import orjson

from ...record import Company, LlmStatus
from ...store.caches import cache_llm_answer, cached_llm_answer, is_forgotten
from ...store.database import Store
from .answers import Reading, read_answer
from .digest import Digest
from .merging import merge
from .server import Reply, Server, ServerError, number_setting

logger = logging.getLogger(__name__)

# After this many failures in a row the server is left alone for a while, so that a dead one does not slow the run.
MAX_FAILURES = 5
PAUSE_SECONDS = 300
CHARACTERS_PER_TOKEN = 2  # a cautious figure for Czech

_PROMPT_FOR_QUESTIONS = """
Also answer the questions below from the excerpts. Add the key "answers", with one entry for each: \
{"answers": {"NAME": {"answer": true, "quote": "..."}}}. The quote is one passage, copied exactly, that proves the \
answer. For a yes-or-no question answer true, or false if the quote rules it out. For any other question answer with \
the words of the quote that give the value. If the excerpts do not settle a question, its answer is null.
"""


class _NotRead(Exception):
    """The model gave no reading of a site. The status says why."""

    def __init__(self, status: LlmStatus) -> None:
        self.status = status


@cache
def _prompt() -> str:
    return files(__package__).joinpath("data", "prompt.txt").read_text(encoding="utf-8")


class SecondReader:
    def __init__(self, model: str, token_limit: int | None, store_location: str | None) -> None:
        """Sets up the client for a model. Raises FirmyError if a $FIRMY_LLM_* setting is missing or wrong.

        `token_limit` is for all requests together. The store, which caches readings, is opened when the first site
        comes.
        """
        self._server = Server(model)
        self._store_location = store_location
        self._store: Store | None = None
        self._max_requests = number_setting("FIRMY_LLM_REQUESTS", 4)
        # The tokens that running requests may still use are already taken off.
        self._tokens_left = math.inf if token_limit is None else token_limit
        self._running = 0  # requests
        self._request_ended = asyncio.Condition()
        self._failures = 0
        self._paused_until = 0.0

    async def read(self, company: Company, digest: Digest) -> None:
        """Merges the model's reading into the record and sets `llm_status`. A site with no text is left alone."""
        if not digest.text:
            return
        company.llm_tokens = 0
        try:
            merge(company, await self._stored_or_new_reading(company, digest), digest)
        except _NotRead as reason:
            company.llm_status = reason.status

    async def _stored_or_new_reading(self, company: Company, digest: Digest) -> Reading:
        """Returns the cached reading for the same model, prompt and digest, or else asks and caches the new one.

        Raises _NotRead if the site has been forgotten, the token limit is reached, or no valid answer comes.
        """
        store = self._store = self._store or Store(self._store_location, create=True)
        instructions = _prompt()
        if digest.questions:
            instructions += _PROMPT_FOR_QUESTIONS + orjson.dumps(digest.questions).decode()
        text = f"Excerpts of {company.id}:\n\n{digest.text}"
        key = hashlib.sha256(orjson.dumps([self._server.model, instructions, text])).hexdigest()
        if stored := cached_llm_answer(store, key):
            return Reading.from_json(stored, digest)
        if is_forgotten(store, company.id):
            raise _NotRead("forgotten")
        answer, company.llm_tokens = await self._ask_within_limits(instructions, text)
        if not (reading := read_answer(answer, digest)):
            raise _NotRead("invalid")
        cache_llm_answer(store, key, company.id, reading.to_json(digest))
        return reading

    async def _ask_within_limits(self, instructions: str, text: str) -> tuple[str, int]:
        """Waits for its turn, asks the model, and returns the reply's text and the tokens used.

        The most that a request can use is set aside first, so the user's limit holds with several requests at once.
        """
        reserved = (len(instructions) + len(text)) // CHARACTERS_PER_TOKEN + self._server.max_tokens
        async with self._request_ended:
            await self._request_ended.wait_for(
                lambda: not self._running or (self._running < self._max_requests and reserved <= self._tokens_left)
            )
            if reserved > self._tokens_left:
                raise _NotRead("limit")
            if time.monotonic() < self._paused_until:
                raise _NotRead("failed")
            self._running += 1
            self._tokens_left -= reserved
        used = 0
        try:
            reply = await self._send(instructions, text)
            used = reply.tokens or (len(instructions) + len(text) + len(reply.text)) // CHARACTERS_PER_TOKEN
            return reply.text, used
        finally:
            async with self._request_ended:
                self._running -= 1
                self._tokens_left += reserved - used
                self._request_ended.notify_all()

    async def _send(self, instructions: str, text: str) -> Reply:
        """Sends one request. Logs the first of a run of failures, and pauses all requests after too many."""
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
