"""URLs, logins, retries, TLS and proxies, and that no secret gets out."""

import base64
import copy
import ssl
import subprocess
import threading
import time
import traceback
import urllib.request
from email.utils import formatdate
from urllib.parse import quote

import pytest
import trustme
from SPARQLWrapper import DIGEST, SPARQLWrapper

from kg2tax import __version__
from kg2tax.core.errors import EndpointError, OutputError, UsageError
from kg2tax.sources.endpoint import Endpoint
from kg2tax.sources.protocol import Selection
from kg2tax.sparql.connection import Tls
from tests.sparql.relay import Response
from tests.sparql.samples import (
    AWKWARD,
    TARGET,
    TARGET_IRI,
    ZOO,
    assert_same_tags,
    clusters_in,
    document,
    endpoint,
    from_file,
)
from tests.stores import Fuseki, Virtuoso
from tests.stores.server import DATA_GRAPH, PASSWORD, USER, free_port
from tests.support.graphs import run

SECRET = "hush/hush+9 &x"
TYPED_SECRET = quote(SECRET, safe="")
CHALLENGE = Response(401, headers={"WWW-Authenticate": 'Basic realm="zoo"'})


def assert_reads_zoo(source):
    assert_same_tags(source, from_file(AWKWARD), Selection(), subjects=[False])


def test_the_password_is_asked_for_once(empty_store):
    store, prompts = empty_store("virtuoso-debian"), []
    store.load(AWKWARD)
    source = Endpoint(store.query_url, user=USER, password=lambda: prompts.append(1) or PASSWORD)
    assert_reads_zoo(source)
    source.publish(document("first"), TARGET)
    assert prompts == [1]


def test_fuseki_with_digest_and_its_dataset_url(start_store):
    with start_store(Fuseki, auth="digest") as store:
        store.load(f"{ZOO['rex']} a {ZOO['Dog']} .")
        url = store.query_url.removesuffix("/sparql").replace("//", f"//{USER}:{PASSWORD}@")
        source = Endpoint(url)
        source.publish(document("first", members=20_000), TARGET)
        assert clusters_in(store) == {"first": 20_000}
        assert source.names == (f"{store.origin}/films",)


def test_digest_is_preferred_to_basic_so_the_password_is_not_sent(zoo, relay):
    offer = {"WWW-Authenticate": 'Basic realm="x", Digest realm="x", nonce="n", algorithm=SHA-256'}

    def behaviour(request, forward):
        return forward(request) if request.headers["Authorization"] else Response(401, b"", offer)

    front = relay(zoo, behaviour)
    assert_reads_zoo(Endpoint(front.query_url, user=USER, password=SECRET))
    assert {r.headers.get("Authorization", "")[:6] for r in front.requests} == {"", "Digest"}


def test_a_netrc_file_does_not_replace_the_token(zoo, relay, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login ann password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    front = relay(zoo)
    assert_reads_zoo(endpoint(front, token="abc"))
    assert {request.headers["Authorization"] for request in front.requests} == {"Bearer abc"}


@pytest.mark.parametrize("name", ["fuseki-tdb2-password", "virtuoso-debian", "virtuoso-7.2.16"])
def test_a_missing_or_wrong_password_says_what_to_do(empty_store, name):
    store = empty_store(name)
    with pytest.raises(EndpointError, match="Log in with `user`"):
        Endpoint(store.query_url).check_target(TARGET)
    with pytest.raises(EndpointError, match="Check `user` and the password"):
        Endpoint(store.query_url, user=USER, password="wrong").check_target(TARGET)


def test_a_graph_hidden_from_anonymous_readers_is_not_overwritten(start_store):
    with start_store(Virtuoso) as store:
        store.load(AWKWARD)
        store.sql("DB.DBA.RDF_DEFAULT_USER_PERMS_SET('nobody', 0);")
        assert store.sizes() == {}
        with pytest.raises(OutputError, match="did not publish"):
            endpoint(store).publish(document("first"), f"<{DATA_GRAPH}>")
        assert_reads_zoo(Endpoint(store.update_url, **store.credentials))


def test_a_read_only_store_is_found_out_early(start_store):
    with (
        start_store(Fuseki, on_disk=True, writable=False) as store,
        pytest.raises(EndpointError, match=r"read-only.*`update_endpoint`"),
    ):
        endpoint(store).check_target(TARGET)


def test_an_update_url_of_another_store_is_found_out(zoo, empty_store):
    other = empty_store("fuseki-memory")
    with pytest.raises(EndpointError, match="same dataset"):
        endpoint(zoo, update_endpoint=other.update_url).publish(document("first"), TARGET)
    assert other.sizes() == {}


def test_an_update_url_off_the_convention(zoo, relay):
    def behaviour(request, forward):
        if request.target not in ("/query", "/write"):
            return Response(404)
        request.target = request.target.replace("/write", "/update")
        return forward(request)

    front = relay(zoo, behaviour)
    endpoint(front, update_endpoint=f"{front.origin}/write").publish(document("first"), TARGET)
    assert clusters_in(zoo) == {"first": 3}


def test_a_wrong_path_names_the_likely_ones(store):
    for path in ("/", "/nowhere/sparql"):
        with pytest.raises(EndpointError, match=f"{store.origin}/sparql .Virtuoso."):
            Endpoint(store.origin + path, **store.credentials).schema()


def test_a_web_form_names_its_endpoint(zoo, relay):
    page = Response(200, b"<html>Query</html>", {"Content-Type": "text/html; charset=utf-8"})
    front = relay(zoo, lambda *_: page)
    with pytest.raises(EndpointError, match=rf"a web page.*Try {front.origin}/films/sparql\."):
        Endpoint(f"{front.origin}/#/dataset/films/query").schema()


def test_a_url_copied_from_a_form_keeps_its_graph_and_loses_its_timeout(zoo, relay):
    zoo.load(f"{ZOO['rex']} a {ZOO['Robot']} .", "urn:g:other")
    front = relay(zoo)
    form = f"default-graph-uri={DATA_GRAPH}&query=ASK%7B%7D&format=text/html&timeout=1"
    assert_reads_zoo(Endpoint(f"{front.query_url}?{form}"))
    assert {request.target for request in front.requests} == {"/query"}


def test_a_timeout_with_a_unit_is_passed_on_as_qlever_needs(zoo, relay):
    front = relay(zoo)
    assert_reads_zoo(Endpoint(f"{front.query_url}?timeout=90s"))
    assert {(r.target, *r.form["timeout"]) for r in front.requests} == {("/query", "90s")}


def test_only_sparql_json_is_asked_for(zoo, relay):
    front = relay(zoo)
    assert_reads_zoo(endpoint(front))
    assert {r.headers["Accept"] for r in front.requests} == {"application/sparql-results+json"}


def test_a_client_that_is_blocked_for_want_of_a_contact_is_told_so(zoo, relay, monkeypatch):
    front = relay(
        zoo, lambda r, forward: forward(r) if "@" in r.headers["User-Agent"] else Response(403)
    )
    with pytest.raises(EndpointError, match="KG2TAX_CONTACT") as caught:
        endpoint(front).schema()
    assert caught.value.status == 403
    monkeypatch.setenv("KG2TAX_CONTACT", "ontology@example.org")
    assert_reads_zoo(endpoint(front))


def test_nobody_listening():
    with pytest.raises(EndpointError, match="server is running"):
        Endpoint(f"http://127.0.0.1:{free_port()}/sparql").schema()


def test_a_silent_server_times_out(zoo, relay):
    released = threading.Event()
    front = relay(zoo, lambda *_: released.wait(60) and None)
    with pytest.raises(EndpointError, match=r"silent for 0\.2 seconds.*`timeout`"):
        endpoint(front, timeout=0.2).schema()
    released.set()


def test_the_user_agent_names_kg2tax(zoo, relay):
    front = relay(zoo)
    endpoint(front).publish(document("first"), TARGET)
    assert {r.headers["User-Agent"].split()[0] for r in front.requests} == {f"kg2tax/{__version__}"}


def test_a_busy_server_is_given_the_time_it_asks_for(zoo, relay, pauses):
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    answers = [
        Response(429, headers={"Retry-After": "7"}),
        Response(503, headers={"Retry-After": in_a_minute}),
        Response(502),
        None,
    ]
    front = relay(zoo, lambda request, forward: answers.pop(0) if answers else forward(request))
    assert_reads_zoo(endpoint(front))
    assert pauses == [7, pytest.approx(55, abs=5), 4, 8]


@pytest.mark.parametrize(("seconds", "requests"), [("1", 5), ("86400", 1)])
def test_waiting_is_bounded(zoo, relay, pauses, seconds, requests):
    front = relay(zoo, lambda *_: Response(429, headers={"Retry-After": seconds}))
    with pytest.raises(EndpointError, match="try again later"):
        endpoint(front).schema()
    assert len(front.requests) == requests


def test_tls_with_a_private_authority(zoo, relay, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    front = relay(zoo, tls=tls)
    with pytest.raises(EndpointError, match=r"not trusted.*`ca_file`"):
        endpoint(front).schema()
    assert front.requests == []
    assert_reads_zoo(endpoint(front, ca_file=tmp_path / "ca.pem"))
    with pytest.raises(UsageError, match="`ca_file`"):
        Tls(AWKWARD)


def test_the_environments_proxy_is_used(zoo, relay, monkeypatch):
    proxy = relay(zoo)
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", "")
    assert_reads_zoo(endpoint(zoo))
    assert {request.target for request in proxy.requests} == {zoo.query_url}


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_on_one_server_keeps_the_query_and_the_login(zoo, relay, status):
    def behaviour(request, forward):
        if request.target.startswith("/old"):
            return Response(status, headers={"Location": "/query"})
        is_known = request.headers["Authorization"] and "key=" in request.target
        return forward(request) if is_known else CHALLENGE

    front = relay(zoo, behaviour)
    assert_reads_zoo(Endpoint(f"{front.origin}/old?key=k", user=USER, password=SECRET))


def with_secret_everywhere(url):
    wrapper = SPARQLWrapper(url)
    wrapper.setCredentials(USER, SECRET)
    wrapper.addCustomHttpHeader("X-Key", SECRET)
    wrapper.addParameter("key", SECRET)
    return Endpoint(wrapper)


WAYS_TO_LOG_IN = {
    "password": lambda url: Endpoint(url, user=USER, password=SECRET),
    "prompt": lambda url: Endpoint(url, user=USER, password=lambda: SECRET),
    "token": lambda url: Endpoint(url, token=SECRET),
    "password in the URL": lambda url: Endpoint(url.replace("//", f"//{USER}:{TYPED_SECRET}@")),
    "token in the URL": lambda url: Endpoint(url.replace("//", f"//{TYPED_SECRET}@")),
    "parameter": lambda url: Endpoint(f"{url}?apikey={TYPED_SECRET}"),
    "session": lambda url: Endpoint(f"{url};jsessionid=hush9"),
    "key in the path": lambda url: Endpoint(url.replace("/query", "/7hush9X2/query")),
    "SPARQLWrapper": with_secret_everywhere,
}


def shows_secret(text):
    basic = [
        base64.b64encode(pair.encode()).decode() for pair in (f"{USER}:{SECRET}", SECRET + ":")
    ]
    return any(spelling in text for spelling in ("hush", *basic))


def after_login(behaviour):
    return lambda request, _: behaviour(request) if shows_secret(str(request)) else CHALLENGE


# Where a path leads is the server's choice.
@pytest.mark.parametrize("way", sorted(WAYS_TO_LOG_IN.keys() - {"session", "key in the path"}))
def test_no_secret_follows_a_redirect_to_another_server(zoo, relay, way):
    other = relay(zoo)
    home = relay(
        zoo, after_login(lambda r: Response(308, headers={"Location": other.origin + r.target}))
    )
    assert_reads_zoo(WAYS_TO_LOG_IN[way](home.query_url))
    other.behaviour = lambda *_: CHALLENGE
    with pytest.raises(EndpointError, match="never follow a redirect"):
        WAYS_TO_LOG_IN[way](home.query_url).schema()
    assert not any(shows_secret(str(request)) for request in other.requests)


def echo(request):
    said = (
        request.target,
        request.headers["Authorization"],
        request.headers["X-Key"],
        request.body[:30],
    )
    return str(said).encode()


@pytest.mark.parametrize("way", WAYS_TO_LOG_IN)
@pytest.mark.parametrize(
    "answer",
    [
        lambda request: Response(400, echo(request)),
        lambda request: Response(500, echo(request), {"Content-Type": "text/html"}),
        lambda request: Response(401),
        lambda request: Response(301, headers={"Location": request.target}),
        lambda request: Response(301, headers={"Location": f"ftp://127.0.0.1{request.target}"}),
        lambda request: None,
    ],
    ids=["400", "500", "401", "redirect loop", "redirect to ftp", "hang-up"],
)
def test_no_secret_is_in_an_error_or_a_name(zoo, relay, pauses, way, answer):
    front = relay(zoo, after_login(answer))
    source = WAYS_TO_LOG_IN[way](front.query_url)
    with pytest.raises(EndpointError) as caught:
        source.schema()
    assert shows_secret(str(front.requests[-1]))
    assert not shows_secret("".join(traceback.format_exception(caught.value)))
    assert not shows_secret(f"{source.names} {caught.value!r}")
    assert caught.value.url == source.names[0]


@pytest.mark.parametrize(
    ("url", "options"),
    [
        ("http://ann:hush/hush@127.0.0.1/sparql", {}),
        ("http://ann:12#hush@127.0.0.1/sparql", {}),
        ("http://ann:a@hush/b@127.0.0.1/sparql", {}),
        ("http://ann:12?hush@127.0.0.1/sparql", {}),
        ("http://ann:hush@[127.0.0.1/sparql", {}),
        ("ftp://ann:hush@127.0.0.1/sparql", {}),
        ("http://127.0.0.1/sparql", {"token": "hush\r\nX-Other: 1"}),
    ],
)
def test_a_malformed_url_or_token_is_refused_without_being_repeated(url, options):
    with pytest.raises(UsageError) as caught:
        Endpoint(url, **options)
    assert not shows_secret("".join(traceback.format_exception(caught.value)))


def test_a_configured_sparqlwrapper_is_honoured_and_left_as_it_was(empty_store, relay):
    store = empty_store("virtuoso-debian")
    store.load(AWKWARD)
    store.load(f"{ZOO['rex']} a {ZOO['Robot']} .", "urn:g:other")
    reads, writes = relay(store), relay(store)
    wrapper = SPARQLWrapper(
        reads.query_url, f"{writes.origin}/sparql-auth", defaultGraph=DATA_GRAPH, agent="mine/1"
    )
    wrapper.setCredentials(USER, PASSWORD)
    wrapper.setHTTPAuth(DIGEST)
    wrapper.addCustomHttpHeader("X-Team", "zoo")
    before, opener = copy.deepcopy(vars(wrapper)), urllib.request._opener

    source = Endpoint(wrapper)
    assert_reads_zoo(source)
    source.publish(document("first"), TARGET)

    assert TARGET_IRI in store.sizes()
    assert not any(request.update for request in reads.requests)
    sent = {
        (r.headers["User-Agent"], r.headers["X-Team"]) for r in reads.requests + writes.requests
    }
    assert sent == {("mine/1", "zoo")}
    assert (vars(wrapper), urllib.request._opener) == (before, opener)

    wrapper.setTimeout(1)
    reads.behaviour = lambda *_: time.sleep(1.5)
    with pytest.raises(EndpointError, match="silent for 1 second"):
        Endpoint(wrapper).schema()


def test_the_password_is_sent_to_a_store_that_shows_strangers_a_part(zoo, relay):
    def behaviour(request, forward):
        return forward(request) if request.headers["Authorization"] else Response(200).with_rows([])

    assert_reads_zoo(endpoint(relay(zoo, behaviour), user="ann", password="secret"))
    with pytest.raises(UsageError, match="needs a password"):
        endpoint(relay(zoo, behaviour), user="ann").schema()


def test_a_header_from_the_command_line_or_the_environment(zoo, relay, monkeypatch):
    def behaviour(request, forward):
        key = request.headers["X-Api-Key"]
        return forward(request) if key == "sesame" else Response(403, f"Bad key {key}".encode())

    url = relay(zoo, behaviour).query_url
    assert "--header" in run("inspect", url, status=1).stderr
    assert "sesame" not in run("inspect", url, "--header", "X-Api-Key: sesame").output
    assert "sesame" not in run("inspect", url, "--header", "X-Api-Key sesame", status=2).output
    monkeypatch.setenv("KG2TAX_HEADERS", "X-Other: 1\nX-Api-Key: sesame")
    run("inspect", url)


def test_headers_from_the_command_line_join_those_of_the_environment(zoo, relay, monkeypatch):
    monkeypatch.setenv("KG2TAX_HEADERS", "X-Api-Key: sesame\nX-Team: lions")
    front = relay(zoo)
    run("inspect", front.query_url, "--header", "x-team: owls", "--header", "X-Trace: 7")
    sent = {
        (r.headers["X-Api-Key"], *r.headers.get_all("X-Team"), r.headers["X-Trace"])
        for r in front.requests
    }
    assert sent == {("sesame", "owls", "7")}


def test_a_store_that_wants_aws_signatures_is_named(zoo, relay):
    denied = b'{"code":"AccessDeniedException","detailedMessage":"Missing Authentication Token"}'
    with pytest.raises(EndpointError, match="signed for AWS"):
        endpoint(relay(zoo, lambda *_: Response(403, denied))).schema()


def test_a_client_certificate_and_a_home_made_authority(zoo, relay, tmp_path, monkeypatch):
    def openssl(name, *extra):
        key, cert = tmp_path / f"{name}.key", tmp_path / f"{name}.pem"
        command = [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            f"/CN={name}",
        ]
        subprocess.run(
            [*command, "-keyout", key, "-out", cert, *extra], check=True, capture_output=True
        )
        return cert, key

    def as_in_python_3_13(make=ssl.create_default_context):
        context = make()
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    authority, key = openssl("authority")
    signed = ("-CA", authority, "-CAkey", key, "-addext", "subjectAltName=IP:127.0.0.1")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*openssl("server", *signed))
    tls.load_verify_locations(authority)
    tls.verify_mode = ssl.CERT_REQUIRED
    command = ("inspect", relay(zoo, tls=tls).query_url, "--ca-file", authority)
    assert "--client-cert" in run(*command, status=1).stderr
    cert, key = openssl("client", *signed)
    assert "--client-key" in run(*command, "--client-cert", cert, status=2).stderr
    run(*command, "--client-cert", cert, "--client-key", key)


def test_a_token_goes_to_its_own_server_alone(quick_store, relay):
    other = relay(quick_store, lambda *_: CHALLENGE)
    home = relay(quick_store, lambda *_: Response(308, headers={"Location": other.query_url}))
    with pytest.raises(EndpointError, match="never follow a redirect"):
        endpoint(home, token=SECRET).schema()
    assert [shows_secret(str(request)) for request in home.requests + other.requests] == [
        True,
        False,
    ]


def test_an_update_whose_reply_is_lost_is_not_sent_again(quick_store, relay, pauses):
    front = relay(
        quick_store, lambda request, forward: None if request.update else forward(request)
    )
    with pytest.raises(EndpointError, match=r"connection .* failed"):
        endpoint(front).check_target(TARGET)
    assert sum(bool(request.update) for request in front.requests) == 1
