import os

import pytest
from hypothesis import settings

# Tests run side by side, and more threads than cores only slow them.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def listener():
    from agent.readback.listener import Listener

    return Listener(device="cpu")
