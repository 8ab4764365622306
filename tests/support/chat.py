"""A chat-completions server on loopback, for answers and faults that a real one will not give."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


class ChatServer(ThreadingHTTPServer):
    """Answers from `parents`, by name. `fault` may return a status and a body instead.

    A body that is no text yields its parts, and has no stated length.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.options = {"model": "wise", "model_url": self.url}
        self.flags = ["--model", "wise", "--model-url", self.url]
        self.parents, self.requests, self.headers, self.pauses = {}, [], [], []
        self.fault = lambda request: None

    def handle_error(self, request, address):
        """A client that has timed out is gone when its answer is sent."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)

    def answer(self, question):
        parents = self.parents.get(question["name"], "")
        return {"parents": parents.split("|"), "sureness": "sure"}

    def content(self, request):
        questions = data_of(request)["questions"]
        return json.dumps({key: self.answer(each) for key, each in questions.items()})

    @property
    def questions(self):
        return [each for sent in self.requests for each in data_of(sent)["questions"].values()]


def data_of(request):
    return json.loads(request["messages"][-1]["content"])


def completion(content, finish="stop", message=None, **others):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **(message or {})}}
    return 200, json.dumps({"choices": [{**choice, "finish_reason": finish}], **others})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(dict(self.headers))
        status, body = self.server.fault(request) or completion(self.server.content(request))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", self.server.url + "/elsewhere")
        if isinstance(body, str):
            self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        for part in [body] if isinstance(body, str) else body:
            self.wfile.write(part.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def chat(monkeypatch):
    with ChatServer() as server:
        clock = SimpleNamespace(sleep=server.pauses.append)
        monkeypatch.setattr("kg2tax.sparql.connection.time", clock)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
