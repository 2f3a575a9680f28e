import pytest

from agent.voice.requests import load_transcriber


@pytest.fixture(scope="session")
def transcriber(small_models, listener):
    return load_transcriber(small_models["recogniser"], "cpu", listener)
