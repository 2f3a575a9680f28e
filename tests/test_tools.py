"""The benchmarks, started as the runner starts them, at their smallest."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize(
    ("name", "arguments", "printed"),
    [
        ("pilot", [], r"\n +2000 +\d+\.\d+"),
        ("recording", ["3", "1"], r"replay --jsonl +\d+\.\d+ s, with no difference"),
        ("svm2l", ["--rows", "200"], r"SVM2L.*\d"),
    ],
)
def test_a_quick_benchmark_prints_its_figures(name, arguments, printed):
    done = run("-m", f"tools.bench_{name}", *arguments)
    assert done.returncode == 0, done.stderr
    assert re.search(printed, done.stdout)


def test_the_runner_names_an_unknown_benchmark_and_every_tool_imports():
    names = sorted(path.stem for path in (ROOT / "tools").glob("*.py"))
    imported = run("-c", f"import {', '.join(f'tools.{name}' for name in names)}")
    assert imported.returncode == 0, imported.stderr
    refused = run("tools/benchmark.py", "reedback")
    assert refused.returncode == 1
    assert all(name.removeprefix("bench_") in refused.stderr for name in names if name.startswith("bench_"))
