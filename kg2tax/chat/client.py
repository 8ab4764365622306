"""One request to a chat-completions server."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from requests import RequestException

from kg2tax.chat.requests import Request, TooLongError
from kg2tax.core.errors import EndpointError, UsageError
from kg2tax.rdf.addresses import safe_address
from kg2tax.sparql.address import parse_address
from kg2tax.sparql.connection import Attempt, Tls, exchange, retried
from kg2tax.sparql.failures import masked, root_cause
from kg2tax.version import __version__

_SECONDS_TO_CONNECT = 20
_TOO_LONG = re.compile(
    r"context.{0,40}(length|size|window)|too (long|large|many tokens)|token limit", re.I
)
# Not every server takes these. Each is left out once a server has complained about it.
_OPTIONAL = {"temperature": "temperature", "response_format": "response_format|schema|grammar"}
# No tokenizer gets as many bytes of these prompts into one token, so a lower count shows a cut.
_MOST_BYTES_PER_TOKEN = 5.5
# A count up to this is no cut: the server has cached the rest, or does not count properly.
_SMALLEST_CUT = 200
_SHORTEST_KEY = 8  # a shorter secret could be a part of any class's name
_ADVICE = {
    **dict.fromkeys(range(300, 400), "Give the address that it points to as `model_url`."),
    **dict.fromkeys((401, 403), "Check the key in KG2TAX_MODEL_KEY."),
    404: "Check `model`, and `model_url`, which mostly ends in /v1.",
    429: "Its rate limit or your quota is used up. Lower `model_requests`, or run again later.",
}


class Chat:
    def __init__(self, model: str, url: str, timeout: float) -> None:
        address, key = parse_address(url), os.environ.get("KG2TAX_MODEL_KEY", "").strip()
        if address.user or not re.fullmatch("[!-~]*", key):
            raise UsageError("Put the model's key in KG2TAX_MODEL_KEY, alone and in plain ASCII.")
        self.url, self._model, self._refused = safe_address(url), model, set[str]()
        self._secrets = [each for each in (key, *address.secrets) if len(each) >= _SHORTEST_KEY]
        path = address.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        headers = dict.fromkeys(("Accept", "Content-Type"), "application/json")
        headers["User-Agent"] = f"kg2tax/{__version__}"
        if key:
            headers["Authorization"] = f"Bearer {key}"
        limits = min(timeout, _SECONDS_TO_CONNECT), timeout
        self._post = partial(exchange, replace(address, path=path).url, headers, limits, Tls())

    def ask(self, request: Request) -> dict[str, Any]:
        """The JSON object in the reply, which is empty after a refusal or nonsense."""
        reply = self._reply(request)
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            body = json.loads(reply)
            read = (body.get("usage") or {}).get("prompt_tokens") or 0
            # Some servers cut a prompt in silence, and then count just what fills their context.
            # That is a power of two, or up to four tokens less: 2,044 to 2,048, for example.
            fills_context = read > 1000 and (read + 4) % (1 << (read + 4).bit_length() - 1) <= 4
            if fills_context or _SMALLEST_CUT < read < request.size / _MOST_BYTES_PER_TOKEN:
                raise TooLongError(read)
            content = body["choices"][0]["message"]["content"]
            for secret in self._secrets:
                content = content.replace(secret, "…")
            return _object_in(content)
        return {}

    def _reply(self, request: Request) -> bytes:
        schema = {"name": "answers", "schema": request.schema}
        given: dict[str, Any] = {
            "temperature": 0,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        given = {name: value for name, value in given.items() if name not in self._refused}
        body = json.dumps({"model": self._model, "messages": request.messages, **given})
        reply = retried(partial(self._post, body.encode()), _is_temporary)
        if isinstance(reply, RequestException):
            raise self._unreachable(reply)
        if reply.status_code < 300:
            return reply.content
        status, said = reply.status_code, reply.text
        if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(said)):
            raise TooLongError
        refused = [name for name in given if re.search(_OPTIONAL[name], said, re.I)]
        if refused and status in (400, 422, 500):
            self._refused.update(refused)
            return self._reply(request)
        # A server that refuses a key may repeat a part of it.
        shown = "" if status in (401, 403) else masked(said, self._secrets)
        cause = f"The model at {self.url} answered with status {status}. {shown}".strip()
        raise EndpointError(cause, _ADVICE.get(status, ""), url=self.url, status=status)

    def _unreachable(self, error: RequestException) -> EndpointError:
        cause = root_cause(error)
        if isinstance(cause, TimeoutError):
            late = f"The model at {self.url} did not answer in time."
            return EndpointError(late, "Raise `timeout`, or lower `model_requests`.", url=self.url)
        failed = f"Cannot reach the model at {self.url}: {masked(str(cause), self._secrets)}."
        return EndpointError(failed, "Check `model_url`.", url=self.url)


def _is_temporary(attempt: Attempt) -> bool:
    """A broken connection, a busy server or a fault of the server's own."""
    if isinstance(attempt, RequestException):
        return True
    return attempt.status_code in (408, 409, 429) or attempt.status_code >= 500


def _object_in(content: str) -> dict[str, Any]:
    """Models put their reasoning, a greeting or a code fence around it."""
    content = content.rpartition("</think>")[2]
    for start in islice(re.finditer(r'\{\s*"', content), 20):
        with suppress(ValueError):
            found = json.JSONDecoder().raw_decode(content, start.start())[0]
            if any(key.isdigit() for key in found):
                return dict(found)
    return {}
