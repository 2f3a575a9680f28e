from functools import cache

import pytest


@pytest.fixture(scope="session")
def small_models():
    """The smallest that will do, from the hub."""
    return {"recogniser": "openai/whisper-tiny", "voice": "en_US-john-medium"}


@pytest.fixture(scope="session")
def voice(small_models):
    from bridge.voice.synthesiser import Voice

    return Voice(small_models["voice"], variety=0)


@pytest.fixture(scope="session")
def say(voice):
    return cache(lambda words: voice.say(words) / 2)
