"""The GPU's path in half precision on the CPU, with a tape of torch's operations in the place of each CUDA graph."""

import sys
from contextlib import nullcontext
from random import Random

import numpy as np
import pytest
import torch
from structlog.testing import capture_logs
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from agent.readback import gpu, torch_runtime
from agent.readback.heard import Transmission
from agent.readback.layout import MAX_SOURCE, MAX_TARGET, Source
from agent.readback.listener import Listener
from agent.readback.runtime import Read
from agent.readback.torch_runtime import TorchRuntime
from agent.readback.vocabulary import SPECIALS, Vocabulary
from bridge.errors import PilotseatError
from tools import check_cuda
from training.readback.start import new_network

SAID = [Transmission("Finnair 62 descend FL80"), Transmission("东方5424，左转航向270")]
# These bring a value to the host, or one from it, which a capture does not allow.
FORBIDDEN = {"_local_scalar_dense", "nonzero", "masked_select", "lift_fresh", "is_nonzero", "equal"}


class Tape(TorchDispatchMode):
    """Like a CUDA graph, it repeats the same operations on the same memory, and runs none of our Python again."""

    def __init__(self):
        super().__init__()
        self.operations = []

    def __torch_dispatch__(self, operation, _, arguments=(), options=None):
        assert operation.overloadpacket.__name__ not in FORBIDDEN
        result = operation(*arguments, **(options or {}))
        if not operation.is_view:
            self.operations.append((operation, arguments, options or {}, result))
        return result

    def replay(self):
        for operation, arguments, options, result in self.operations:
            for place, value in zip(tree_leaves(result), tree_leaves(operation(*arguments, **options)), strict=True):
                place.copy_(value)


def test_the_captured_graphs_serve_any_batch_in_any_order(monkeypatch):
    monkeypatch.setattr(torch_runtime, "BATCHES", (1, 4))
    monkeypatch.setattr(torch_runtime, "SOURCE_WIDTHS", (16, MAX_SOURCE))
    monkeypatch.setattr(torch_runtime, "TARGET_WIDTHS", (8, MAX_TARGET))
    stand_ins = {"CUDAGraph": Tape, "graph": lambda tape, *_: tape, "stream": nullcontext}
    for name, stand_in in (dict.fromkeys(["Stream", "graph_pool_handle", "synchronize"], object) | stand_ins).items():
        monkeypatch.setattr(torch.cuda, name, stand_in)
    torch.manual_seed(0)
    vocabulary, random = Vocabulary([*SPECIALS, *"abcdef"], []), Random(0)
    network = new_network(vocabulary, 16, 2, 2, 16, initializer_range=0.3)
    taped, alone = TorchRuntime(network, "cpu"), TorchRuntime(network, "cpu")
    taped._steps = torch_runtime._captured(taped._steps)

    def ids(length):
        return random.choices(range(len(vocabulary.tokens)), k=length)

    for sizes in ([(MAX_SOURCE, 3)], [(5, 9), (16, 1), (2, 4)], [(3, 8)], [(17, MAX_TARGET), (4, 2)], [(9, 2)] * 4):
        sources = [Source(ids(said), [0] * said, ids(said)) for said, _ in sizes]
        readbacks = [ids(written) for _, written in sizes]
        read = taped.read(sources)
        taped.write(read, [ids(MAX_TARGET) for _ in sizes])
        following = taped.write(read, readbacks)
        for row, (said, written) in enumerate(sizes):
            own = alone.read([sources[row]])
            np.testing.assert_allclose(read.phrases[row, :said], own.phrases[0], atol=0.03)
            np.testing.assert_allclose(following[row, :written], alone.write(own, [readbacks[row]])[0], atol=0.03)


def test_the_check_of_a_gpu_runs_in_half_precision_on_the_cpu(capsys):
    assert check_cuda.main(3, "cpu")
    assert "64 exercises" in capsys.readouterr().out


class Card:
    """The CPU's runtime, in batches and under another name."""

    device, precision, batch, threads = "cuda", "float16", 16, 1

    def __init__(self, cpu):
        self.cpu = cpu

    def read(self, sources):
        reads = [self.cpu.read([source]) for source in sources]
        return Read(stacked([read.roles for read in reads]), stacked([read.phrases for read in reads]), reads)

    def write(self, read, readbacks):
        return stacked([self.cpu.write(own, [ids]) for own, ids in zip(read.kept, readbacks, strict=True)])


def stacked(rows):
    width = max(row.shape[1] for row in rows)
    return np.concatenate([np.pad(row, [(0, 0), (0, width - row.shape[1]), (0, 0)]) for row in rows])


@pytest.fixture
def card(listener, monkeypatch):
    card = Card(listener.runtime)
    monkeypatch.setattr("agent.readback.listener.open_gpu", lambda _: card)
    return card


def test_a_gpu_that_agrees_is_used_until_it_fails(listener, card):
    def fail(_):
        raise RuntimeError("CUDA error: unspecified launch failure")

    on_card = Listener()
    assert (on_card.identity["device"], on_card.warnings) == ("cuda", [])
    card.read = fail
    assert on_card.hear(SAID) == listener.hear(SAID)
    assert on_card.identity["device"] == "cpu"


@pytest.mark.parametrize("fault", [lambda following: following[::-1], lambda following: following * np.nan])
def test_a_gpu_that_hears_otherwise_is_passed_over_with_the_cause(card, fault):
    write = card.write
    card.write = lambda *arguments: fault(write(*arguments))
    with capture_logs() as logs:
        passed_over = Listener()
    assert passed_over.identity["device"] == "cpu"
    assert "otherwise than the CPU" in passed_over.warnings[0]
    assert "otherwise than the CPU" in logs[0]["cause"]
    with pytest.raises(PilotseatError, match="otherwise than the CPU"):
        Listener(device="cuda")


def test_a_broken_torch_is_passed_over_with_the_cause(monkeypatch):
    monkeypatch.setattr(gpu, "has_driver", lambda: True)
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "import of torch halted" in Listener().warnings[0]


@pytest.mark.parametrize("driver", [False, True])
def test_having_no_gpu_is_a_fault_only_when_one_is_asked_for(monkeypatch, driver):
    monkeypatch.setattr(gpu, "has_driver", lambda: driver)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert Listener().warnings == []
    with pytest.raises(PilotseatError, match="no NVIDIA GPU"):
        Listener(device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu():
    assert check_cuda.main(1000, "cuda")
