import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def bluesky_cache(tmp_path_factory):
    """One working folder for the whole run, as BlueSky takes seconds to build its navigation cache."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"))
        yield


def pytest_itemcollected(item):
    """Pytest calls this for the tests of this folder alone."""
    item.add_marker(
        pytest.mark.filterwarnings(
            "ignore:::bluesky", "ignore:::openap", "ignore::ResourceWarning", "ignore:the matrix subclass"
        )
    )
