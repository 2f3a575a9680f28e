import importlib
from pathlib import Path

import pytest

TOOLS = sorted(path.stem for path in (Path(__file__).parents[1] / "tools").glob("bench_*.py"))


@pytest.mark.filterwarnings("ignore")  # the peers' own
@pytest.mark.parametrize("name", TOOLS)
def test_each_benchmark_loads_the_way_that_the_runner_starts_it(name):
    assert callable(importlib.import_module(f"tools.{name}").main)
