"""Has a language model on the user's server read each site's digest."""

import asyncio
import hashlib
import logging
import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

import orjson

from ...errors import FirmyError
from ...fetching.private_addresses import is_loopback
from ...record import Company, LlmStatus
from ...store.caches import cache_llm_answer, cached_llm_answer
from ...store.database import Store
from ...store.forgetting import is_forgotten
from .answers import Reading, read_answer
from .digest import Digest
from .merging import merge

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_RETRIES = 2  # after a lost connection, HTTP 429 or HTTP 5xx


class ServerError(Exception):
    """A request failed. The message is always our own, since a server's words may repeat the key or the pages."""


class Reply(NamedTuple):
    text: str
    tokens: int | None  # of the request and the reply together, if the server counts them


def number_setting(name: str, default: int) -> int:
    """Returns the positive whole number in an environment variable, or the default if that is not set."""
    text = os.environ.get(name, "").strip() or str(default)
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise FirmyError(f"${name} must be a whole number above 0.")
    return int(text)


class Server:
    def __init__(self, model: str) -> None:
        self.model = model
        self.max_tokens = number_setting("FIRMY_LLM_ANSWER_TOKENS", 1500)
        self._seconds = number_setting("FIRMY_LLM_SECONDS", 180)
        self._client = _make_client(_url_from_environment(), _key_from_environment())
        self._parameters: dict[str, Any] = {"temperature": 0, "max_tokens": self.max_tokens}

    async def ask(self, instructions: str, text: str) -> Reply:
        """Returns the model's reply to a system and a user message. Raises ServerError for every kind of failure."""
        from openai import APIStatusError, OpenAIError

        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        try:
            # The client's own time-out starts again with each byte, so it would not end an answer that trickles in.
            async with asyncio.timeout(self._seconds):
                completion = await self._complete(messages)
        except TimeoutError:
            raise ServerError(f"it did not answer within {self._seconds} s") from None
        except APIStatusError as error:
            raise ServerError(f"it answered HTTP {error.status_code}") from None
        except OpenAIError:
            raise ServerError("it cannot be reached") from None
        except ValueError:
            raise ServerError("its reply is not JSON") from None
        try:
            choice = completion.choices[0]
            content = "" if choice.finish_reason == "length" else choice.message.content  # a list may be cut short
        except (AttributeError, LookupError, TypeError):
            raise ServerError("its reply is not a chat completion") from None
        tokens = getattr(completion.usage, "total_tokens", None)
        return Reply(
            content if isinstance(content, str) else "", tokens if type(tokens) is int and tokens > 0 else None
        )

    async def _complete(self, messages: list[Any]) -> Any:
        """Requests a chat completion. If the server refuses a parameter, switches to those of reasoning models."""
        from openai import BadRequestError

        create, parameters = self._client.chat.completions.create, self._parameters
        try:
            return await create(model=self.model, messages=messages, **parameters)
        except BadRequestError as error:
            if error.param not in parameters.keys() & {"temperature", "max_tokens"}:
                raise
        # Reasoning models refuse these two parameters, and most local servers know no others.
        self._parameters = {"max_completion_tokens": self.max_tokens}
        return await create(model=self.model, messages=messages, **self._parameters)

    async def close(self) -> None:
        await self._client.close()


def _url_from_environment() -> str:
    """Returns the API's base URL from $FIRMY_LLM_URL. A bare host gets the usual path /v1."""
    url = os.environ.get("FIRMY_LLM_URL", "").strip()
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        is_valid = False
    # The address is not repeated, because it may hold a secret.
    if not is_valid or "@" in parts.netloc or parts.query:
        raise FirmyError(
            "A language model needs its server's address in $FIRMY_LLM_URL, such as http://localhost:11434/v1. "
            "A key goes in $FIRMY_LLM_KEY."
        )
    url = url.rstrip("/").removesuffix("/chat/completions")
    return url if parts.path.strip("/") else f"{url}/v1"


def _key_from_environment() -> str:
    """Returns the API key in $FIRMY_LLM_KEY, or "none". Raises if an HTTP header cannot carry it."""
    key = os.environ.get("FIRMY_LLM_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise FirmyError("$FIRMY_LLM_KEY holds a character that an HTTP header cannot carry.")
    return key or "none"  # the client insists on a key, and a local server ignores it


def _make_client(url: str, key: str) -> "AsyncOpenAI":
    """Returns an OpenAI client that talks only to the given server and logs no request."""
    with _without_openai_variables():
        try:
            from openai import AsyncOpenAI, DefaultAsyncHttpxClient
        except ImportError:
            raise FirmyError('A language model needs the llm extra: pip install ".[llm]"') from None
        # A redirect, or a proxy that is set for crawling, must not take a local server's requests elsewhere.
        http = DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not is_loopback(urlsplit(url).hostname or ""))
        client = AsyncOpenAI(base_url=url, api_key=key, max_retries=_RETRIES, timeout=None, http_client=http)
    # At lower levels the libraries log whole requests and the server's headers.
    for name in ("openai", "httpx", "httpcore", "httpx2", "httpcore2"):
        logging.getLogger(name).setLevel(logging.WARNING)
    return client


@contextmanager
def _without_openai_variables() -> Iterator[None]:
    """Hides $OPENAI_* for a while, or the client would send keys and headers that are meant for another service."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)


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
