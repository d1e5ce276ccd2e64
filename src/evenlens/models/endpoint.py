"""A model on a server that speaks OpenAI's API, such as vLLM, Ollama, llama.cpp or a hosted one."""

import os
import random
import re
import time
from collections.abc import Mapping
from typing import Any, NamedTuple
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


class _Reply(NamedTuple):
    """`status` is 0 if none came, and `wait` the seconds that the server asks for before the next try."""

    status: int
    error: object
    body: bytes = b""
    wait: float | None = None


class _Body(msgspec.Struct):
    error: Any = None
    choices: Any = None


class Endpoint:
    """`model` at one `route` under the base `address`. `option` is the flag that named the model.

    A request that may fare better is sent again, after the wait that the server asks for. Any number of threads may
    call `post`.
    """

    def __init__(self, address: str, route: str, model: str, option: str, impatient: bool = False) -> None:
        import requests

        self.address, self._route, self._model, self._option = _base_url(address, route), route, model, option
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        self._retries, self._seconds = (1, 10) if impatient else (RETRIES, 300)
        self._session, self._reached = requests.Session(), False
        self._session.auth = self._with_key  # as a header, ~/.netrc would overrule it

    def post(self, **request: object) -> bytes:
        """The body of the reply. What every request would meet, such as a wrong key, is an `EndpointError`."""
        retries = 0
        while (reply := self._send({"model": self._model, **request})).error is not None:
            if retries == self._retries or not (reply.status in (0, 408, 409, 429) or reply.status >= 500):
                raise self._failure(reply.status, reply.error)
            backoff = _FIRST_WAIT_SECONDS * 2**retries * random.uniform(0.75, 1)
            time.sleep(backoff if reply.wait is None else min(reply.wait, self._seconds))
            retries += 1
        return reply.body

    def _with_key(self, request: Any) -> Any:
        request.headers["Authorization"] = f"Bearer {self._key or 'none'}"
        return request

    def _send(self, request: dict[str, Any]) -> _Reply:
        from requests import RequestException
        from urllib3.exceptions import MaxRetryError

        try:
            response = self._session.post(self.address + self._route, json=request, timeout=(10, self._seconds))
        except RequestException as error:
            if isinstance(refusal := next(iter(error.args), None), MaxRetryError):  # no connection was made
                return _Reply(0, str(refusal.reason).rpartition("): ")[2])
            self._reached = True
            return _Reply(0, str(error))
        self._reached, status, problem = True, response.status_code, _error_in(response.content)
        if not response.ok:
            problem = problem or response.text or response.reason or "no message"
        elif isinstance(problem, dict) and re.fullmatch(r"[45]\d\d", str(problem.get("code"))):
            status = int(problem["code"])  # a gateway that has already sent its 200 gives the status in the body
        return _Reply(status, problem, response.content, _asked_wait(response.headers))

    def _failure(self, status: int, error: object) -> Exception:
        said = error.get("message") or error if isinstance(error, dict) else error
        message = f"HTTP {status}: " * bool(status) + self._without_key(str(said)).rstrip(".")
        if not self._reached:
            return EndpointError(f"Can't reach {self.address}: {message}. Check --endpoint.")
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


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("Retry-After-Ms", 0.001), ("Retry-After", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return unit * float(headers[name])
    return None


def _error_in(body: bytes) -> object:
    """The error that a reply holds, beside its choices or in one of them."""
    try:
        reply = msgspec.json.decode(body, type=_Body)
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
