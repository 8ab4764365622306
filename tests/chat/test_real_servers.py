"""A real server, with a model that is far too small to be of use."""

import os
import subprocess
import time

import pytest

import kg2tax
from kg2tax.chat.client import Chat
from kg2tax.chat.requests import Request, TooLongError
from kg2tax.core.resources import ONTOLOGIES
from tests.stores.server import CACHE, free_port

pytestmark = pytest.mark.slow
STUDIO = ONTOLOGIES / "example-studio.ttl"


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    program, folder = CACHE / "ollama" / "bin" / "ollama", tmp_path_factory.mktemp("ollama")
    if not (program.exists() and (CACHE / "smollm2").is_dir()):
        pytest.skip("Ollama is not installed: run .ci/install-ollama")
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


def test_a_tiny_model_does_no_harm(ollama):
    result = kg2tax.induce(STUDIO, model="small", model_url=ollama)
    assert (result.model.answered > 10, result.model.trust) == (True, 0)
    assert result.axioms == kg2tax.induce(STUDIO).axioms


def test_a_prompt_that_is_cut_in_silence_is_noticed(ollama):
    request = Request([0], "Reply.", ["?"], {"classes": ["a garden chair"] * 600}, {"name": {}})
    with pytest.raises(TooLongError):
        Chat("small", ollama, 300).ask(request)


def test_an_unknown_model_is_named(ollama):
    with pytest.raises(kg2tax.EndpointError, match="'large' not found"):
        kg2tax.induce(STUDIO, model="large", model_url=ollama)
