"""One request to a chat-completions server."""

import json
import os
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import openai

from kg2tax.chat.requests import Request, TooLongError
from kg2tax.core.errors import EndpointError, UsageError
from kg2tax.rdf.addresses import safe_address
from kg2tax.sparql.address import parse_address
from kg2tax.version import __version__

_RETRIES = 5
_PLAIN_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length")
_TOO_LONG = re.compile(
    r"context.{0,40}(length|size|window)|too (long|large|many tokens)|token limit", re.I
)
# Not every server takes these. Each is left out once a server has complained about it.
_OPTIONAL = {"temperature": "temperature", "response_format": "response_format|schema|grammar"}
# No tokenizer gets as many bytes of these prompts into one token.
_MOST_BYTES_PER_TOKEN = 5.5
_SMALLEST_CUT = 200


class Chat:
    def __init__(self, model: str, url: str, timeout: float) -> None:
        address = parse_address(url)
        self._key = os.environ.get("KG2TAX_MODEL_KEY", "").strip()
        if address.user or not re.fullmatch("[!-~]*", self._key):
            raise UsageError("Put the model's key in KG2TAX_MODEL_KEY, alone and in plain ASCII.")
        self.url, self._model, self._refused = safe_address(url), model, set[str]()
        self._secrets = list(filter(None, [self._key, *address.secrets]))
        self._client = openai.OpenAI(
            base_url=address.url.partition("?")[0].rstrip("/").removesuffix("/chat/completions"),
            default_query=dict(address.parameters),
            api_key="unused",
            timeout=openai.Timeout(timeout, connect=min(timeout, 20)),
            max_retries=_RETRIES,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, event_hooks={"request": [self._own_headers]}
            ),
        )

    def _own_headers(self, request: Any) -> None:
        """The library would send keys and headers that it finds in the environment."""
        for name in set(request.headers).difference(_PLAIN_HEADERS):
            del request.headers[name]
        request.headers["user-agent"] = f"kg2tax/{__version__}"
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def ask(self, request: Request) -> dict[str, Any]:
        """The JSON object in the reply, which is empty after a refusal or nonsense."""
        reply = self._reply(request)
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            body = json.loads(reply)
            read = (body.get("usage") or {}).get("prompt_tokens") or 0
            # Some servers cut a prompt in silence, and then count just what fills their context.
            fills_context = read > 1000 and (read + 4) % (1 << (read + 4).bit_length() - 1) <= 4
            if fills_context or _SMALLEST_CUT < read < request.size / _MOST_BYTES_PER_TOKEN:
                raise TooLongError(read)
            return _object_in(self._without_secrets(body["choices"][0]["message"]["content"]))
        return {}

    def _reply(self, request: Request) -> bytes:
        schema = {"name": "answers", "schema": request.schema}
        given: dict[str, Any] = {
            "temperature": 0,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        given = {name: value for name, value in given.items() if name not in self._refused}
        body = {"model": self._model, "messages": request.messages, **given}
        try:
            # As bytes, since many servers' replies do not fit the library's types.
            return self._client.post("/chat/completions", body=body, cast_to=bytes)
        except openai.APITimeoutError:
            cause = f"The model at {self.url} did not answer in time."
            raise EndpointError(
                cause, "Raise `timeout`, or lower `model_requests`.", url=self.url
            ) from None
        except openai.APIConnectionError as error:
            cause = (
                f"Cannot reach the model at {self.url}: "
                f"{self._without_secrets(str(error.__cause__))}."
            )
            raise EndpointError(cause, "Check `model_url`.", url=self.url) from None
        except openai.APIStatusError as error:
            status, said = error.status_code, error.response.text
        if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(said)):
            raise TooLongError
        refused = [name for name in given if re.search(_OPTIONAL[name], said, re.I)]
        if refused and status in (400, 422, 500):
            self._refused.update(refused)
            return self._reply(request)
        raise self._failure(status, said)

    def _failure(self, status: int, said: str) -> EndpointError:
        advice = {
            **dict.fromkeys((401, 403), "Check the key in KG2TAX_MODEL_KEY."),
            404: "Check `model`, and `model_url`, which mostly ends in /v1.",
            429: (
                "Its rate limit or your quota is used up. Lower `model_requests`, or run "
                "again later."
            ),
        }.get(status, "Give the address that it points to as `model_url`." * (status < 400))
        # A server that refuses a key may repeat a part of it.
        shown = "" if status in (401, 403) else " ".join(self._without_secrets(said).split())[:300]
        cause = f"The model at {self.url} answered with status {status}. {shown}".strip()
        return EndpointError(cause, advice, url=self.url, status=status)

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "…") if len(secret) > 7 else text
        return text


def _object_in(content: str) -> dict[str, Any]:
    """Models put their reasoning, a greeting or a code fence around it."""
    content = content.rpartition("</think>")[2]
    for start in islice(re.finditer(r'\{\s*"', content), 20):
        with suppress(ValueError):
            found = json.JSONDecoder().raw_decode(content, start.start())[0]
            if any(key.isdigit() for key in found):
                return dict(found)
    return {}
