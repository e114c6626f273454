"""The second reader: sends an excerpt of each site to the user's language model, and merges the answer into the record.

Answers are cached, tokens are limited, and a failed request leaves the record's values unchanged. The server speaks
OpenAI's chat protocol, and has no default address. A digest is the excerpt of a site's pages, and a reading is the part
of the model's answer that passed our checks.
"""

import asyncio
import hashlib
import logging
import math
import os
import time
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NoReturn
from urllib.parse import urlsplit

import orjson

from ...errors import FirmyError
from ...fetching.private_addresses import is_loopback
from ...record import Company
from ...store.caches import cache_llm_answer, cached_llm_answer
from ...store.database import Store
from ...store.forgetting import is_forgotten
from .answers import Reading, read_answer
from .digest import Digest
from .merging import merge

if TYPE_CHECKING:
    from openai import AsyncOpenAI

logger = logging.getLogger(__name__)

RETRIES = 2  # after a lost connection, HTTP 429 or HTTP 5xx
# After this many failures in a row the server is left alone for a while, so that a dead one does not slow the run.
MAX_FAILURES = 5
PAUSE_SECONDS = 300
CHARACTERS_PER_TOKEN = 2  # a cautious figure for Czech


class _NotRead(Exception):
    """The model gave no reading of a site. The argument is the `llm_status` that says why."""


class SecondReader:
    """Asks a language model about each site, and merges its checked answer into the site's record."""

    def __init__(self, model: str, token_limit: int | None, store_location: str | None) -> None:
        """Sets up the client for a model. Raises FirmyError if a $FIRMY_LLM_* setting is missing or wrong.

        `token_limit` is for all requests together. The store, which caches readings, is opened for the first site.
        """
        self._model, self._store_location = model, store_location
        self._store: Store | None = None
        self._max_tokens = _number_setting("FIRMY_LLM_ANSWER_TOKENS", 1500)
        self._max_seconds = _number_setting("FIRMY_LLM_SECONDS", 180)
        self._max_requests = _number_setting("FIRMY_LLM_REQUESTS", 4)
        self._client = _make_client()
        self._parameters: dict[str, Any] = {"temperature": 0, "max_tokens": self._max_tokens}
        self._instructions, self._question_instructions = (
            files(__package__).joinpath("data", name).read_text(encoding="utf-8")
            for name in ("prompt.txt", "questions.txt")
        )
        # Each running request has already subtracted the most tokens that it can use.
        self._tokens_left = math.inf if token_limit is None else token_limit
        self._running = 0  # requests
        self._request_ended = asyncio.Condition()
        self._failures = 0
        self._paused_until = 0.0

    async def read(self, company: Company, digest: Digest) -> None:
        """Asks the model about the site's digest, merges its answer into the `company`, and sets `llm_status`.

        It does nothing if the digest is empty.
        """
        if not digest.text:
            return
        company.llm_tokens = 0
        try:
            merge(company, await self._stored_or_new_reading(company, digest), digest)
        except _NotRead as reason:
            company.llm_status = reason.args[0]

    async def close(self) -> None:
        """Closes the connections to the model's server and to the store."""
        await self._client.close()
        if self._store:
            self._store.close()

    async def _stored_or_new_reading(self, company: Company, digest: Digest) -> Reading:
        """Returns the cached reading for the same model, prompt and digest, or else asks and caches the new one.

        Raises _NotRead if the site has been forgotten, the token limit is reached, or no valid answer comes.
        """
        store = self._store = self._store or Store(self._store_location, create=True)
        instructions = self._instructions
        if digest.questions:
            instructions += self._question_instructions + orjson.dumps(digest.questions).decode()
        text = f"Excerpts of {company.id}:\n\n{digest.text}"
        key = hashlib.sha256(orjson.dumps([self._model, instructions, text])).hexdigest()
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
        """Asks the model once the limits on requests and tokens allow it, and returns the reply and the tokens used.

        The most that a request can use is set aside first, so the user's limit holds with several requests at once.
        """
        reserved = (len(instructions) + len(text)) // CHARACTERS_PER_TOKEN + self._max_tokens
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
            answer, used = await self._ask(instructions, text)
            return answer, used
        finally:
            async with self._request_ended:
                self._running -= 1
                self._tokens_left += reserved - used
                self._request_ended.notify_all()

    async def _ask(self, instructions: str, text: str) -> tuple[str, int]:
        """Sends a system and a user message, and returns the reply's text and the tokens used, counted or estimated.

        Raises _NotRead for every kind of failure.
        """
        from openai import APIStatusError, OpenAIError

        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        try:
            # The client's own time-out starts again with each byte, so it would not end an answer that trickles in.
            async with asyncio.timeout(self._max_seconds):
                completion = await self._complete(messages)
            choice = completion.choices[0]
            content = "" if choice.finish_reason == "length" else choice.message.content  # drop a truncated answer
        except TimeoutError:
            self._fail(f"it did not answer within {self._max_seconds} s")
        except OpenAIError as error:
            self._fail(
                f"it answered HTTP {error.status_code}" if isinstance(error, APIStatusError) else "it cannot be reached"
            )
        except (ValueError, AttributeError, LookupError, TypeError):
            self._fail("its reply is not a chat completion in JSON")
        self._failures = 0
        answer, tokens = content if isinstance(content, str) else "", getattr(completion.usage, "total_tokens", None)
        estimate = len(instructions + text + answer) // CHARACTERS_PER_TOKEN
        return answer, tokens if type(tokens) is int and tokens > 0 else estimate

    async def _complete(self, messages: list[Any]) -> Any:
        """Requests and returns a chat completion.

        If the server refuses `temperature` or `max_tokens`, this and all later requests use `max_completion_tokens`.
        """
        from openai import BadRequestError

        create, parameters = self._client.chat.completions.create, self._parameters
        try:
            return await create(model=self._model, messages=messages, **parameters)
        except BadRequestError as error:
            if error.param not in parameters.keys() & {"temperature", "max_tokens"}:
                raise
        # Reasoning models need this parameter, but most local servers do not know it.
        self._parameters = {"max_completion_tokens": self._max_tokens}
        return await create(model=self._model, messages=messages, **self._parameters)

    def _fail(self, cause: str) -> NoReturn:
        """Raises _NotRead for a failed request. It logs the first failure in a row, and pauses requests after too many.

        `cause` must be our own text, since a server's words may repeat the key or the pages.
        """
        self._failures += 1
        if self._failures == 1:
            logger.warning("The language model's server failed: %s.", cause)
        if self._failures >= MAX_FAILURES:
            self._paused_until = time.monotonic() + PAUSE_SECONDS
        raise _NotRead("failed") from None


def _number_setting(name: str, default: int) -> int:
    """Returns the positive whole number in an environment variable, or the default if that is not set."""
    text = os.environ.get(name, "").strip() or str(default)
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise FirmyError(f"${name} must be a whole number above 0.")
    return int(text)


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


def _make_client() -> "AsyncOpenAI":
    """Returns an OpenAI client that talks only to the server in $FIRMY_LLM_URL, and logs no request."""
    url, key = _url_from_environment(), os.environ.get("FIRMY_LLM_KEY", "").strip() or "none"  # the client needs a key
    if not (key.isascii() and key.isprintable()):
        raise FirmyError("$FIRMY_LLM_KEY holds a character that an HTTP header cannot carry.")
    # The client would send the keys and headers in $OPENAI_*, which are meant for another service.
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        from openai import AsyncOpenAI, DefaultAsyncHttpxClient

        # At lower levels the libraries log whole requests and the server's headers.
        for name in ("openai", "httpx", "httpcore", "httpx2", "httpcore2"):
            logging.getLogger(name).setLevel(logging.WARNING)
        # A redirect, or a proxy that is set for crawling, must not take a local server's requests elsewhere.
        http = DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not is_loopback(urlsplit(url).hostname or ""))
        return AsyncOpenAI(base_url=url, api_key=key, max_retries=RETRIES, timeout=None, http_client=http)
    except ImportError:
        raise FirmyError('A language model needs the llm extra: pip install ".[llm]"') from None
    finally:
        os.environ.update(hidden)
