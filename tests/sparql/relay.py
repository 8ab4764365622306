"""A loopback server in front of a real store, for faults that no store shows on demand."""

import contextlib
import http.client
import json
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit


@dataclass
class Request:
    target: str
    headers: Message
    body: bytes

    @property
    def form(self):
        is_form = "urlencoded" in self.headers["Content-Type"]
        return parse_qs(self.body.decode()) if is_form else {}

    @property
    def query(self):
        return self.form.get("query", [""])[0]

    @property
    def update(self):
        return self.form.get("update", [""])[0]

    def with_query(self, query):
        form = urlencode({**self.form, "query": [query]}, doseq=True)
        return Request(self.target, self.headers, form.encode())

    def with_update(self, update):
        return Request(self.target, self.headers, urlencode({"update": update}).encode())

    def __str__(self):
        return f"{self.target}\n{self.headers}\n{self.body.decode()}"


@dataclass
class Response:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)

    @property
    def rows(self):
        return json.loads(self.body)["results"]["bindings"]

    def with_rows(self, rows):
        return Response(self.status, json.dumps({"results": {"bindings": rows}}).encode())


class Relay(ThreadingHTTPServer):
    """Gives each request to `behaviour`, which returns a `Response`, or None to hang up.

    It passes on no header that names the store, as a reverse proxy may not.
    """

    def __init__(self, store, behaviour=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.store = store
        self.behaviour = behaviour or (lambda request, forward: forward(request))
        self.requests, self.pages = [], {}
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.query_url = self.origin + urlsplit(store.query_url).path
        self.credentials = store.credentials
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def forward(self, request):
        target = urlsplit(request.target)._replace(scheme="", netloc="").geturl()
        names = ("Content-Type", "Accept", "Authorization")
        headers = {name: request.headers[name] for name in names if name in request.headers}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.store.port)) as store:
            store.request("POST", target, request.body, headers)
            answer = store.getresponse()
            names = ("Content-Type", "WWW-Authenticate", "X-SQL-State")
            headers = {name: answer.headers[name] for name in names if name in answer.headers}
            return Response(answer.status, answer.read(), headers)

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(self.path, self.headers, body)
        self.server.requests.append(request)
        response = self.server.behaviour(request, self.server.forward)
        if response is None:
            return
        with contextlib.suppress(ConnectionError):  # the client may have been killed
            self.send_response_only(response.status)
            for name, value in {"Content-Length": len(response.body), **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.body)

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self.send_response_only(200 if page else 404)
        self.end_headers()
        self.wfile.write(page or b"")

    def log_message(self, *_):
        pass
