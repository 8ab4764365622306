"""One request to a chat-completions server."""

import json
import os
import re
import ssl
from dataclasses import replace
from functools import partial
from typing import Any

from requests import RequestException

from kg2tax.chat.replies import Reply, answers_in
from kg2tax.chat.requests import BatchError, CrowdedError, FilteredError, Request, TooLongError
from kg2tax.core.errors import EndpointError, UsageError
from kg2tax.options import ModelOptions, parse_headers
from kg2tax.rdf.addresses import safe_address
from kg2tax.sparql.address import Login, parse_address
from kg2tax.sparql.connection import Attempt, Tls, exchange, retried
from kg2tax.sparql.failures import PROXY_LOGIN, is_dropped, root_cause
from kg2tax.sparql.masking import masked, without_secrets
from kg2tax.version import __version__

# A local model may need minutes for each request, and takes them in turn.
_TIMEOUT, _SECONDS_TO_CONNECT = 1800, 20
_PATIENCE = 600  # the seconds for which one request waits out rate limits
# Ends a model that repeats itself. It leaves room for thought, and most hosted models allow it.
_LONGEST_REPLY = 16_000
_TOO_LONG = re.compile(
    r"context.{0,40}(length|size|window)|too (long|large|many tokens)|token limit", re.I
)
_FILTERED = re.compile(r"content.?(filter|policy|management)|moderation|flagged|prohibited", re.I)
_CAPS = ("max_tokens", "max_completion_tokens")
# Not every server takes these. Each is left out once a server has complained about it.
_OPTIONAL = {
    "response_format": "response_format|schema|grammar",
    **dict.fromkeys(_CAPS, r"max_\w*tokens|in the completion|output.?tokens"),
}
# No tokenizer gets as many bytes of these prompts into one token, so a lower count shows a cut.
_MOST_BYTES_PER_TOKEN = 5.5
# A count up to this is no cut: the server has cached the rest, or does not count properly.
_SMALLEST_CUT = 200
_SHORTEST_KEY = 8  # a shorter secret could be a part of any class's name
_ADVICE = {
    **dict.fromkeys(range(300, 400), "Give the address that it points to as `model_url`."),
    **dict.fromkeys((401, 403), "Check the key in KG2TAX_MODEL_KEY, and what it may use."),
    402: "Check the account's credit.",
    **dict.fromkeys((404, 405), "Check `model`, and `model_url`, which mostly ends in /v1."),
    407: PROXY_LOGIN,
    429: "Its rate limit or your quota is used up. Lower `model_requests`, or run again later.",
}


class Chat:
    def __init__(self, options: ModelOptions) -> None:
        url, key = options["model_url"] or "", os.environ.get("KG2TAX_MODEL_KEY", "").strip()
        address, self.url = parse_address(url), safe_address(url)
        if address.user or not re.fullmatch("[!-~]*", key):
            raise UsageError("Put the model's key in KG2TAX_MODEL_KEY, alone and in plain ASCII.")
        private = {"Authorization": f"Bearer {key}"} if key else {}
        private |= parse_headers(os.environ.get("KG2TAX_MODEL_HEADERS", "").splitlines())
        login = Login(None, None, private | dict(options.get("model_headers") or {}))
        self._secrets = [key, *login.secrets, *address.secrets]
        keys = (*Login(None, None, private).secrets, *address.secrets)
        self._keys = [each for each in keys if len(each) >= _SHORTEST_KEY]
        self._parameters = {"model": options["model"], **(options.get("model_parameters") or {})}
        if self._parameters.keys() & {"messages", "stream"}:
            raise UsageError("`model_parameters` cannot set messages or stream.")
        self._refused = {"max_completion_tokens"}
        path = address.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        headers = dict.fromkeys(("Accept", "Content-Type"), "application/json")
        headers |= {"User-Agent": f"kg2tax/{__version__}", **login.headers}
        self._timeout, tls = options.get("timeout") or _TIMEOUT, Tls(options.get("ca_file"))
        limits = min(self._timeout, _SECONDS_TO_CONNECT), self._timeout
        where = replace(address, path=path).url
        self._post = partial(exchange, where, headers, limits, tls, in_all=self._timeout)

    def ask(self, request: Request) -> tuple[dict[str, Any], str]:
        """The whole answers in the reply, and what it says for itself in case some are missing."""
        reply = self._reply(request)
        if isinstance(read := reply.at("usage", "prompt_tokens"), int):
            _require_whole(request, read)
        answers = answers_in(without_secrets(reply.text, self._keys), is_cut=reply.is_cut)
        return answers, self._shown(reply.words)

    def _shown(self, words: str) -> str:
        return masked(words, self._secrets, "</html>" in words)

    def _reply(self, request: Request) -> Reply:
        schema = {"name": "answers", "schema": request.schema}
        own: dict[str, Any] = {"response_format": {"type": "json_schema", "json_schema": schema}}
        if not self._parameters.keys() & _CAPS:
            is_replaced = "max_tokens" in self._refused
            own["max_completion_tokens" if is_replaced else "max_tokens"] = _LONGEST_REPLY
        own = {k: v for k, v in own.items() if k not in {*self._refused, *self._parameters}}
        given = {name: value for name, value in self._parameters.items() if value is not None}
        body = json.dumps({"messages": request.messages, **own, **given}).encode()
        response = retried(partial(self._post, body), _is_temporary, _PATIENCE)
        if isinstance(response, RequestException):
            raise self._unreachable(root_cause(response))
        reply = Reply(response)
        status, said = reply.status, reply.words
        # With a schema, LM Studio may take the whole answer for a thought.
        refused = {"response_format"} & own.keys() if reply.has_only_thought else set()
        if status in (400, 402, 422, 500):
            refused = {name for name in own if re.search(_OPTIONAL[name], said, re.I)}
        if refused:
            if "max_tokens" in refused and "max_completion_tokens" in said:
                self._refused.discard("max_completion_tokens")
            self._refused |= refused
            return self._reply(request)
        if status < 300:
            return reply
        shown = self._shown(said)
        cause = f"The model at {self.url} answered with status {response.status_code}. {shown}"
        kind: type[EndpointError] = EndpointError if status in _ADVICE else BatchError
        if status in (400, 403, 422) and _FILTERED.search(said):
            raise FilteredError(cause.strip(), url=self.url, status=status)
        if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(said)):
            context = reply.at("error", "n_ctx")  # from llama.cpp
            too_long = CrowdedError if status == 500 else TooLongError
            raise too_long(shown, context if isinstance(context, int) else None)
        raise kind(cause.strip(), _ADVICE.get(status, ""), url=self.url, status=status)

    def _unreachable(self, cause: BaseException) -> EndpointError:
        if isinstance(cause, TimeoutError):
            late = f"The model at {self.url} did not answer in time ({self._timeout:g} seconds)."
            return BatchError(late, "Raise `timeout`, or lower `model_requests`.", url=self.url)
        failed = f"Cannot reach the model at {self.url}: {masked(str(cause), self._secrets)}."
        advice = "Check `model_url`, and any proxy settings."
        if isinstance(cause, ssl.SSLCertVerificationError):
            advice = "If a private authority signed its certificate, name that with `ca_file`."
        return EndpointError(failed, advice, url=self.url)


def _require_whole(request: Request, read: int) -> None:
    """Some servers cut a prompt in silence, and then count only the tokens that they have `read`.

    Those fill the context, which is a power of two, to within four tokens. Or they are half of it
    and two more: Ollama makes 2,044 to 2,048 of a context of 2,048, and lately 2,050 of 4,096.
    """
    fills_context = read > 1000 and (read + 4) % (1 << (read + 4).bit_length() - 1) <= 4
    is_half = 2 in (read % 256, read % 500) and _SMALLEST_CUT < read < request.tokens / 1.5
    if fills_context or is_half or _SMALLEST_CUT < read < request.size / _MOST_BYTES_PER_TOKEN:
        raise TooLongError(f"It read only {read:,} tokens.", 2 * (read - 2) if is_half else read)


def _is_temporary(attempt: Attempt) -> bool:
    """A broken connection, a busy server, or a fault of its own that has no known cause."""
    if isinstance(attempt, RequestException):
        return is_dropped(attempt)
    reply = Reply(attempt)
    if reply.status == 500:
        return not _TOO_LONG.search(reply.words)
    return reply.status in (408, 409, 429) or reply.status > 500
