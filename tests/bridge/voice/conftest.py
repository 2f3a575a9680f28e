import pytest

from agent.voice.requests import load_recogniser


@pytest.fixture(scope="session")
def recogniser(small_models):
    return load_recogniser(small_models["recogniser"], "cpu")
