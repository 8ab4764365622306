"""Real servers, with a model that is far too small to be of use."""

import os
import subprocess
import time
from contextlib import suppress

import pytest
import requests

import kg2tax
from kg2tax.chat.client import Chat
from kg2tax.chat.consultant import Consultant
from kg2tax.chat.requests import Request, TooLongError, WordQuestions
from kg2tax.core.resources import ONTOLOGIES
from kg2tax.options import ModelOptions
from kg2tax.options.keywords import with_defaults
from tests.stores.server import CACHE, free_port

pytestmark = pytest.mark.slow
STUDIO = ONTOLOGIES / "example-studio.ttl"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("ollama")


@pytest.fixture(scope="module")
def ollama(folder):
    program = CACHE / "ollama" / "bin" / "ollama"
    if not (program.exists() and (CACHE / "smollm2").is_dir()):
        pytest.skip("Ollama is not installed: run .ci/install-model-servers")
    host = f"127.0.0.1:{free_port()}"
    own = {
        "HOME": str(folder),
        "OLLAMA_HOST": host,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": "2048",
    }
    options = {
        "env": os.environ | own,
        "cwd": folder,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    (folder / "Modelfile").write_text(f"FROM {CACHE / 'smollm2'}\n")
    with subprocess.Popen([program, "serve"], **options) as server:
        try:
            deadline = time.monotonic() + 60
            while subprocess.run([program, "create", "small"], check=False, **options).returncode:
                assert time.monotonic() < deadline
                time.sleep(0.5)
            yield f"http://{host}/v1"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def llama(ollama, folder):
    """With four slots that share 2,048 tokens, on the file that Ollama has made of the model."""
    program, port = CACHE / "llama.cpp" / "bin" / "llama-server", str(free_port())
    if not program.exists():
        pytest.skip("llama.cpp is not installed: run .ci/install-model-servers")
    model = max(folder.glob("**/blobs/*"), key=lambda path: path.stat().st_size)
    flags = ["-m", model, "--host", "127.0.0.1", "--port", port, "-c", "2048", "-np", "4", "-kvu"]
    flags += ["--chat-template", "chatml", "--api-key", "the-model-key", "--log-disable"]
    with subprocess.Popen([program, *flags]) as server:
        try:
            deadline, is_up = time.monotonic() + 60, False
            while not is_up:
                assert time.monotonic() < deadline
                time.sleep(0.2)
                with suppress(requests.ConnectionError):
                    is_up = requests.get(f"http://127.0.0.1:{port}/health", timeout=9).ok
            yield {"model": "small", "model_url": f"http://127.0.0.1:{port}/v1"}
        finally:
            server.terminate()


def test_llama_cpp_gets_what_fits_its_context_one_at_a_time(llama, monkeypatch):
    with pytest.raises(kg2tax.EndpointError, match="Invalid API Key"):
        kg2tax.induce(STUDIO, **llama)
    monkeypatch.setenv("KG2TAX_MODEL_KEY", "the-model-key")
    request = Request([0], "Reply.", ["?"], {"classes": ["a garden chair"] * 600}, {"name": {}})
    with pytest.raises(TooLongError) as caught:
        Chat(llama).ask(request)
    assert caught.value.context == 2048
    # A digit is a token, so each of three questions takes over half of the context.
    entries = {f"urn:x:{n}": {"name": str(n) * 1100 + " " * 1600} for n in range(3)}
    options = with_defaults({**llama, "model_context": 1500}, ModelOptions)
    consultant = Consultant(options)
    questions = WordQuestions("name", "Reply.", {"a": {"enum": ["b"]}}, entries)
    rows = consultant.answers_to(questions)
    assert (len(rows), consultant.warnings) == (3, [])
    assert consultant.report([], 3).requests > 3


def test_a_reply_that_llama_cpp_cuts_off_keeps_its_whole_answers(llama, monkeypatch):
    monkeypatch.setenv("KG2TAX_MODEL_KEY", "the-model-key")
    request = Request(range(30), "Reply.", ["?"] * 30, {}, {"name": {"enum": ["a"]}})
    answers, reason = Chat({**llama, "model_parameters": {"max_tokens": 60}}).ask(request)
    assert (0 < len(answers) < 30, "length" in reason) == (True, True)
    assert all(each.keys() == {"name", "sureness"} for each in answers.values())


def test_a_tiny_model_does_no_harm(ollama):
    result = kg2tax.induce(STUDIO, model="small", model_url=ollama)
    assert (result.model.answered > 10, result.model.trust) == (True, 0)
    assert result.axioms == kg2tax.induce(STUDIO).axioms


def test_a_prompt_that_is_cut_in_silence_is_noticed(ollama):
    request = Request([0], "Reply.", ["?"], {"classes": ["a garden chair"] * 600}, {"name": {}})
    with pytest.raises(TooLongError):
        Chat({"model": "small", "model_url": ollama}).ask(request)


def test_an_unknown_model_is_named(ollama):
    with pytest.raises(kg2tax.EndpointError, match="'large' not found"):
        kg2tax.induce(STUDIO, model="large", model_url=ollama)
