"""What a server's reply says: the model's answers without its thoughts, or why there are none."""

import json
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

from requests import Response

_THOUGHT_START = re.compile(r"<(?:think|thinking|thought)>|\[THINK\]|<\|channel\|>analysis")
_THOUGHT_END = re.compile(r"</(?:think|thinking|thought)>|\[/THINK\]|final<\|message\|>")
_ANSWERS_START = re.compile(r'\{\s*"\d+"\s*:')
_ENTRY = re.compile(r'\s*[{,]\s*"(\w+)"\s*:\s*')
_ONLY_FENCE = re.compile(r"(?:[\s}]|```(?:json)?)*")
_UNFINISHED = re.compile("length|max_tokens|filter|error|abort", re.I)
_MOST_DRAFTS = 20


class Reply:
    def __init__(self, response: Response) -> None:
        self._response, self._body = response, None
        with suppress(ValueError, RecursionError):
            self._body = json.loads(response.content)

    def at(self, *path: str | int) -> Any:
        """A part of the body, or None."""
        found: Any = self._body
        try:
            for step in path:
                found = found[step]
        except (LookupError, TypeError):
            return None
        return found

    @cached_property
    def error(self) -> Any:
        """Gemini has its error in a list, and OpenRouter may have it in the choice."""
        return self.at("error") or self.at(0, "error") or self.at("choices", 0, "error")

    @property
    def status(self) -> int:
        """As it would be if the server did not put errors in a 200."""
        if not (self.error and self._response.status_code == 200):
            return self._response.status_code
        if not isinstance(self.error, dict):
            return 404  # LM Studio, for a path that it does not have
        return code if isinstance(code := self.error.get("code"), int) and code >= 400 else 500

    @property
    def words(self) -> str:
        """What the server has to say, with its message first."""
        if isinstance(self.error, dict):
            rest = {key: value for key, value in self.error.items() if value and key != "message"}
            return f"{self.error.get('message', '')} {json.dumps(rest, ensure_ascii=False)}"
        if self.error or not self.at("choices"):
            return str(self.error or self._response.content[:20_000].decode(errors="replace"))
        if self.is_cut:
            return f"The reply ended early, with the reason {self._finish}."
        return str(self.at("choices", 0, "message", "refusal") or self.text or "An empty reply.")

    @property
    def _finish(self) -> str:
        return str(self.at("choices", 0, "finish_reason"))

    @property
    def is_cut(self) -> bool:
        return bool(_UNFINISHED.search(self._finish))

    @cached_property
    def text(self) -> str:
        """Mistral sends a list of parts, some of which are thoughts."""
        content = self.at("choices", 0, "message", "content")
        if isinstance(content, list):
            parts = (p for p in content if isinstance(p, dict) and p.get("type") == "text")
            return "".join(str(part.get("text")) for part in parts)
        return content if isinstance(content, str) else ""

    @property
    def has_only_thought(self) -> bool:
        thoughts = (self.at("choices", 0, "message", k) for k in ("reasoning_content", "reasoning"))
        return any(thoughts) and not (self.text.strip() or self.is_cut)


def answers_in(text: str, *, is_cut: bool) -> dict[str, Any]:
    """The whole entries of the last JSON object that has numbers for keys, outside any thought.

    Some thoughts have no mark at their start. So in a text that `is_cut`, an object with prose
    before or after it may be a draft, and does not count.

    >>> answers_in('{"1": {}, "2": {"a', is_cut=True), answers_in('Try {"1": {}', is_cut=True)
    ({'1': {}}, {})
    """
    text = _THOUGHT_START.split(_THOUGHT_END.split(text)[-1])[0]
    answers, end = dict[str, Any](), 0
    for _ in range(_MOST_DRAFTS):
        if not (start := _ANSWERS_START.search(text, end)):
            return answers
        answers, end = {}, start.start()
        with suppress(ValueError, RecursionError):
            while entry := _ENTRY.match(text, end):
                end = entry.end()
                answers[entry[1]], end = json.JSONDecoder(strict=False).raw_decode(text, end)
        if is_cut:
            after = text[end:] if text[end:].lstrip().startswith("}") else ""
            return answers if _ONLY_FENCE.fullmatch(text[: start.start()] + after) else {}
    return {}
