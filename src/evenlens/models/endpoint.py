"""A model on a server that speaks OpenAI's API, such as vLLM, Ollama, llama.cpp or a hosted one."""

import os
import time
from typing import Any
from urllib.parse import urlsplit

import msgspec

from evenlens.errors import EndpointError, InputError

KEY_VARIABLE = "OPENAI_API_KEY"
RETRIES = 4
_FIRST_WAIT_SECONDS = 0.5
_POLICY = ("content policy", "content filter", "content management", "moderation", "safety system")


class RequestFailed(Exception):
    """A failure that another input might not meet. `error` is the server's own object, and `status` 0 if it is mute."""

    def __init__(self, status: int, message: str, error: object = None) -> None:
        super().__init__(message)
        self.status, self.error = status, error if isinstance(error, dict) else {}


class _Reply(msgspec.Struct):
    error: Any = None
    choices: Any = None


class Endpoint:
    """`model` at one `route` under the base `address`. `option` is the flag that named the model.

    The client retries, and waits for as long as a Retry-After header asks. Any number of threads may call `post`.
    """

    def __init__(self, address: str, route: str, model: str, option: str, impatient: bool = False) -> None:
        import openai

        self.address, self._route, self._model, self._option = _base_url(address, route), route, model, option
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        self._retries, seconds = (1, 10) if impatient else (RETRIES, 300)
        self._client = openai.OpenAI(
            base_url=self.address,
            api_key=self._key or "none",
            max_retries=self._retries,
            timeout=openai.Timeout(seconds, connect=10),
        )
        self._reached = False

    def post(self, **request: object) -> bytes:
        """The body of the reply. What every request would meet, such as a wrong key, is an `EndpointError`."""
        retries = 0
        while error := _error_in(body := self._send({"model": self._model, **request})):
            # A gateway that has already sent its 200 gives the status in the body, where the client does not look.
            code = str(error.get("code")) if isinstance(error, dict) else ""
            status = int(code) if code.isdecimal() and 400 <= int(code) < 600 else 200
            if retries == self._retries or not (status == 429 or status >= 500):
                raise self._failure(status, error)
            time.sleep(_FIRST_WAIT_SECONDS * 2**retries)
            retries += 1
        return body

    def _send(self, request: dict[str, object]) -> bytes:
        import openai

        try:
            body = self._client.post(self._route, body=request, cast_to=bytes)
        except openai.APIStatusError as error:
            self._reached = True
            raise self._failure(error.status_code, error.body or error.message) from None
        except openai.APIConnectionError as error:
            reason = self._without_key(f"{error.message.rstrip('.')} ({error.__cause__})")
            if not self._reached and "Connect" in type(error.__cause__).__name__:
                raise EndpointError(f"Can't reach {self.address}: {reason}. Check --endpoint.") from None
            raise RequestFailed(0, reason) from None
        self._reached = True
        return body

    def _failure(self, status: int, error: object) -> Exception:
        said = error.get("message") or error if isinstance(error, dict) else error
        message = f"HTTP {status}: {self._without_key(str(said)).rstrip('.')}"
        if status in (401, 402, 403) and not breaks_policy(error):
            cure = f"Set {KEY_VARIABLE} to a key that may use {self._model}."
        elif status in (404, 405):
            cure = (
                f"Check that --endpoint is the API's base address, often ending in /v1, and {self._option} its model."
            )
        else:
            return RequestFailed(status, message, error if isinstance(error, dict) else {"message": error})
        return EndpointError(f"{self.address} answered {message}. {cure}")

    def _without_key(self, message: str) -> str:
        """Some servers quote the key in their errors."""
        return " ".join((message.replace(self._key, "***") if self._key else message).split())[:300]


def breaks_policy(error: object) -> bool:
    """Whether a server's error is about what an input shows or says."""
    words = str(error).lower().replace("_", " ")
    return any(sign in words for sign in _POLICY)


def _error_in(body: bytes) -> object:
    """The error that a reply holds, beside its choices or in one of them."""
    try:
        reply = msgspec.json.decode(body, type=_Reply)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    choices = [choice for choice in reply.choices if isinstance(choice, dict)] if type(reply.choices) is list else []
    return reply.error or next((choice["error"] for choice in choices if choice.get("error")), None)


def _base_url(address: str, route: str) -> str:
    """The address goes into results, so it may hold no secret, and a message never quotes it."""
    try:
        parts = urlsplit(address.strip())
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise InputError("--endpoint is not an address. Give the API's base, such as http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(f"--endpoint may hold no password or query. Put the key in {KEY_VARIABLE}.")
    return parts.geturl().rstrip("/").removesuffix(route)
