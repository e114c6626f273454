"""Talks to the user's own server, in OpenAI's chat protocol. There is no default address."""

import asyncio
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from ...errors import FirmyError
from ...fetching.downloader.private_addresses import is_loopback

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
