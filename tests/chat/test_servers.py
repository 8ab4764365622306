"""Mocks that answer as the documentation or the bug reports of each server say."""

import html
import json
import random
import ssl
import threading
import time
from base64 import b64encode
from urllib.parse import quote

import pytest
import trustme

import kg2tax
from kg2tax.chat.replies import answers_in
from kg2tax.sparql.masking import masked
from tests.chat.conftest import HIDDEN
from tests.chat.test_asking import many_classes, size_of
from tests.stores.server import free_port
from tests.support.chat import ChatServer, completion, data_of
from tests.support.graphs import edges, run

KEY = "sk-a/b+c=d&e-0123456789"
DRAFT = json.dumps({"1": {"parents": [], "sureness": "guess"}})


def error(status, message, **others):
    return status, json.dumps({"error": {"message": message, **others}})


@pytest.fixture
def ask(chat, tmp_path):
    """Asks about 150 classes, in three requests. Gives the result and the answers file."""

    def ask(count=150, **options):
        data, answers = many_classes(tmp_path / "a.nt", count), tmp_path / "a.tsv"
        result = kg2tax.induce(data, answers=answers, new_classes=False, **chat.options, **options)
        return result, answers.read_text()

    return ask


@pytest.mark.parametrize(
    ("reply", "reason", "requests"),
    [
        ((200, '{"error": "Unexpected endpoint or method."}'), "Unexpected endpoint.*/v1", 1),
        (error(200, "Insufficient credits", code=402), "Insufficient credits", 1),
        (error(200, "Provider error", code=502, metadata={"raw": "Offline"}), "Offline", 5),
        (error(403, "Your region is not served"), "region is not served", 1),
        ((400, '[{"error": {"code": 400, "message": "API key not valid"}}]'), "key not valid", 1),
        (completion(None, message={"refusal": "I would rather not"}), "rather not", 8),
        (completion("<think>Well", "length"), "ended early.*length", 8),
    ],
    ids=["LM Studio", "OpenRouter", "its provider", "403", "Gemini", "refusal", "thought"],
)
def test_the_user_sees_the_reason(shop, chat, reply, reason, requests):
    chat.fault = lambda request: reply
    with pytest.raises(kg2tax.EndpointError, match=reason):
        kg2tax.induce(shop, **chat.options)
    assert len(chat.requests) <= requests


@pytest.mark.parametrize(
    "spelt",
    [
        json.dumps(json.dumps(KEY).replace("/", r"\/")),
        "".join(f"\\u{ord(each):04X}" for each in KEY),
        quote(quote(KEY, safe="")),
        quote(KEY, safe="").lower(),
        html.escape(KEY).replace("/", "&#x2F;"),
        b64encode(KEY.encode()).decode(),
        KEY[:12] + "…",
        "sk-a********6789",
    ],
)
def test_the_key_is_masked_in_any_spelling(spelt):
    assert masked(f"Bad key {spelt}.", [KEY]).strip('"\\….=').endswith("***")


def test_no_key_is_printed_or_stored(shop, chat, monkeypatch, tmp_path):
    monkeypatch.setenv("KG2TAX_MODEL_HEADERS", f"api-key: {KEY}")
    chat.parents["Zorp"] = KEY
    chat.fault = lambda request: completion(chat.content(request).replace("/", r"\/"))
    run("induce", shop, *chat.flags, "--answers", tmp_path / "a.tsv")
    assert chat.headers[0]["api-key"] == KEY
    assert "0123" not in (tmp_path / "a.tsv").read_text()
    chat.fault = lambda request: (401, error(401, f"Wrong: {KEY}")[1].replace("/", r"\/"))
    assert "Wrong: ***" in run("induce", shop, *chat.flags, status=1).stderr


@pytest.mark.parametrize(
    "reply",
    [
        lambda text: completion(f"[THINK]{DRAFT}[/THINK]{text}"),
        lambda text: completion(f"Say {DRAFT}. No, wait.\n```json\n{text}\n```"),
        lambda text: completion(
            [
                {"type": "text", "text": text},
                {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]},
            ]
        ),
        lambda text: completion(text, message={"reasoning_content": DRAFT}),
    ],
    ids=["marks", "no marks", "parts", "apart"],
)
def test_a_thought_is_no_answer(chat, ask, reply):
    chat.fault = lambda request: reply(chat.content(request))
    result, rows = ask(20)
    assert (result.model.answered, len(chat.requests), "guess" in rows) == (20, 1, False)


@pytest.mark.parametrize("text", [f"<think>{DRAFT}", f"Perhaps {DRAFT[:-1]}", f"{DRAFT} But wait"])
def test_a_draft_that_was_cut_off_is_no_answer(text):
    assert answers_in(text, is_cut=True) == {}


def test_any_cut_keeps_just_the_whole_answers():
    rng = random.Random(0)
    for _ in range(200):
        texts = ("".join(rng.choices('{}":,1 \\', k=6)) for _ in range(5))
        answers = {str(n): {"parents": [text]} for n, text in enumerate(texts, 1)}
        ends = [len(json.dumps(dict(list(answers.items())[:n]))) - 1 for n in range(1, 6)]
        cut = rng.randrange(ends[-1] + 2)
        whole = dict(list(answers.items())[: sum(end <= cut for end in ends)])
        assert answers_in(f"</think>```json\n{json.dumps(answers)[:cut]}", is_cut=True) == whole


def test_only_what_a_cut_off_reply_lacks_is_asked_again(chat, ask):
    chat.fault = lambda request: (
        len(chat.requests) == 1 and completion(chat.content(request)[:-10], "length")
    )
    assert (ask(20)[0].model.answered, len(chat.questions)) == (20, 21)


def test_lm_studio_is_asked_again_without_the_schema(shop, chat):
    thought = completion("", message={"reasoning_content": DRAFT})
    chat.fault = lambda request: "response_format" in request and thought
    assert set(HIDDEN.items()) <= edges(kg2tax.induce(shop, **chat.options))


@pytest.mark.parametrize(
    ("reply", "lost"),
    [
        (error(400, "The prompt triggered our policy", code="content_filter"), 8),
        (error(403, "The input was flagged by our policy", code=403), 8),
        (error(500, "Some policy broke"), 60),
    ],
    ids=["Azure", "OpenRouter", "fault"],
)
def test_one_batch_costs_only_its_own_classes_in_every_run(chat, ask, reply, lost):
    def fault(request):
        return chat.questions[0] in data_of(request)["questions"].values() and reply

    chat.fault = fault
    for _ in range(2):
        result = ask(model_requests=1)[0]
        assert (result.model.answered, len(result.model.unanswered)) == (150 - lost, lost)
        (warning,) = (each for each in result.warnings if "no answer about" in each)
        assert all(word in warning for word in (*result.model.unanswered, "policy"))


def test_a_server_that_breaks_down_ends_the_run(chat, ask):
    chat.fault = lambda request: len(chat.requests) > 1 and (503, "Gone away")
    with pytest.raises(kg2tax.EndpointError, match="Gone away"):
        ask(600, model_requests=1)


def test_a_rate_limit_is_waited_out_for_ten_minutes(chat, ask):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "39.2s"}]
    limit = 429, f"[{error(429, 'Quota exceeded', details=details)[1]}]"
    chat.fault = lambda request: len(chat.requests) < 8 and limit
    assert (ask(20)[0].model.answered, chat.pauses) == (20, [40] * 7)
    chat.fault, chat.pauses[:] = lambda request: limit, []
    with pytest.raises(kg2tax.EndpointError, match="Quota exceeded"):
        ask(30)
    assert sum(chat.pauses) == 600


def test_the_timeout_bounds_a_whole_request(shop, chat):
    def newlines():
        while True:
            time.sleep(0.01)
            yield "\n"

    chat.fault = lambda request: (200, newlines())
    with pytest.raises(kg2tax.EndpointError, match="did not answer in time"):
        kg2tax.induce(shop, timeout=0.1, **chat.options)
    assert len(chat.requests) == 1


def test_half_of_a_context_is_not_taken_for_the_whole(chat, ask):
    cut = completion(DRAFT, usage={"prompt_tokens": 2050})
    chat.fault = lambda request: size_of(request) > 3.2 * 4096 and cut
    result, rows = ask(900)
    assert ("guess" in rows, "4,096 tokens" in result.warnings[0]) == (False, True)


def test_slots_that_share_a_context_get_one_request_at_a_time(chat, ask):
    busy, full = threading.Barrier(3), error(500, "Context size has been exceeded.", code=500)
    chat.fault = lambda request: len(chat.requests) <= 3 and busy.wait(60) >= 0 and full
    result = ask()[0]
    assert (result.model.answered, len(chat.requests)) == (150, 6)
    assert not any("long prompts" in each for each in result.warnings)


def test_the_user_sets_headers_and_parameters(shop, chat, tmp_path):
    run("induce", shop, *chat.flags)
    assert ("temperature" in chat.requests[0], chat.requests[0]["max_tokens"]) == (False, 16_000)
    given = "temperature=0.2", "reasoning_effort=low", "max_tokens=null", 'a={"b": false}'
    flags = [word for each in given for word in ("--model-parameter", each)]
    out = tmp_path / "out.nt"
    run("induce", shop, *chat.flags, *flags, "--model-header", "X-Team: knitting", "-o", out)
    sent = {k: v for k, v in chat.requests[-1].items() if k not in ("messages", "response_format")}
    assert sent == {
        "model": "wise",
        "temperature": 0.2,
        "reasoning_effort": "low",
        "a": {"b": False},
    }
    assert (chat.headers[-1]["X-Team"], "knitting" in out.read_text()) == ("knitting", False)
    run("induce", shop, *chat.flags, "--model-parameter", "stream=true", status=2)


def test_the_cap_on_a_reply_goes_by_the_name_that_the_server_wants(shop, chat):
    refusal = error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    chat.fault = lambda request: "max_tokens" in request and refusal
    kg2tax.induce(shop, **chat.options)
    assert chat.requests[-1]["max_completion_tokens"] == 16_000


def test_a_private_authority_can_be_trusted(shop, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with ChatServer() as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        flags = "--model", "wise", "--model-url", server.url.replace("http", "https")
        assert "--ca-file" in run("induce", shop, *flags, status=1).stderr
        run("induce", shop, *flags, "--ca-file", tmp_path / "ca.pem")
        server.shutdown()


def test_a_socks_proxy_is_used(shop, chat, monkeypatch):
    for name in ("no_proxy", "NO_PROXY", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", f"socks5://127.0.0.1:{free_port()}")
    with pytest.raises(kg2tax.EndpointError, match=r"refused.*proxy settings"):
        kg2tax.induce(shop, **chat.options)
