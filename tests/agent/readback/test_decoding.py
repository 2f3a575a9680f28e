import shutil
from itertools import islice
from random import Random

import numpy as np
import pytest
import torch

from agent.readback.decoding import verify
from agent.readback.folder import DESCRIPTION, EXPORT, ModelFolder
from agent.readback.heard import Transmission
from agent.readback.layout import FIRST_POSITION, MAX_SOURCE, MAX_TARGET, Source, lay_out
from agent.readback.listener import Listener
from agent.readback.runtime import OnnxRuntime
from agent.readback.source import source_of
from agent.readback.torch_runtime import TorchRuntime
from agent.readback.vocabulary import END, START
from bridge.errors import PilotseatError
from training.readback.corpus.generator import samples
from training.readback.generation import beam_search, generate
from training.readback.graph import graph_of

TRANSMISSIONS = [Transmission(sample.text) for sample in islice(samples(7), 48)]


@pytest.fixture(scope="module")
def network(listener):
    return listener.folder.network()


@pytest.fixture(scope="module")
def instructions(listener):
    return [listener.prepare(transmission) for transmission in TRANSMISSIONS]


@pytest.fixture(scope="module")
def sources(listener, instructions):
    return [source_of(said, listener.folder.vocabulary) for said in instructions]


@pytest.fixture(scope="module")
def greedy(network, sources):
    return generate(network, sources)


def test_draft_and_verify_gives_plain_greedy_output_in_few_passes(network, instructions, greedy):
    in_torch = Listener(device="cpu")
    in_torch.runtime = TorchRuntime(network, "cpu", "float32")
    decoded = [entry.generated for entry in in_torch.decode(instructions)]
    assert [readback.ids for readback in decoded] == greedy
    assert sum(readback.passes for readback in decoded) < 1.5 * len(decoded)


def test_a_bad_draft_changes_nothing(network, sources, greedy):
    random, runtime, few = Random(0), TorchRuntime(network, "cpu", "float32"), sources[:8]
    drafts = [random.choices(range(3, network.outputs), k=random.randrange(12)) for _ in few]
    assert [readback.ids for readback in verify(runtime, runtime.read(few), drafts)] == greedy[:8]


def test_an_item_missing_from_the_draft_costs_no_pass_for_the_items_after_it(listener):
    said = listener.prepare(Transmission("Finnair 62 radar contact, descend FL80, contact tower 118.1"))
    (decoded,), source = listener.decode([said]), source_of(said, listener.folder.vocabulary)
    (again,) = verify(listener.runtime, listener.runtime.read([source]), [decoded.draft[1:]])
    assert (again.ids, again.passes) == (decoded.generated.ids, 2)


def test_a_model_with_a_phrase_of_a_later_release_is_refused_by_name(listener, tmp_path):
    description = shutil.copytree(listener.folder.path, tmp_path / "later") / DESCRIPTION
    description.write_text(description.read_text("utf-8").replace("<backtrack>", "<loop>"), "utf-8")
    with pytest.raises(PilotseatError, match="the phrase loop"):
        Listener(tmp_path / "later")


def test_int8_agrees_with_full_precision(listener, network):
    instructions = [listener.prepare(Transmission(sample.text)) for sample in islice(samples(8), 480)]
    instructions.sort(key=lambda said: len(said.tokens))
    sources = [source_of(said, listener.folder.vocabulary) for said in instructions]
    greedy = [ids for at in range(0, len(sources), 24) for ids in generate(network, sources[at : at + 24])]
    same = [entry.generated.ids == ids for entry, ids in zip(listener.decode(instructions), greedy, strict=True)]
    assert sum(same) >= 47 / 48 * len(same)


def test_one_beam_is_greedy(network, sources, greedy):
    assert beam_search(network, sources[:12], 1) == greedy[:12]


@torch.no_grad()
def test_without_nearness_and_sounds_the_network_computes_what_transformers_roberta_does(listener, sources):
    network = listener.folder.network()
    network.nearness.zero_()
    inputs, mask = map(torch.from_numpy, lay_out([sources[0]._replace(sounds=())]))
    assert inputs[2, 0, 0] == FIRST_POSITION
    theirs = network.roberta(input_ids=inputs[0], token_type_ids=inputs[1], position_ids=inputs[2]).last_hidden_state
    torch.testing.assert_close(network.encode(inputs, mask)[0], theirs, atol=1e-4, rtol=1e-4)


def test_a_batch_s_make_up_changes_nothing(listener):
    assert listener.hear(TRANSMISSIONS) == [listener.hear([transmission])[0] for transmission in TRANSMISSIONS]


def test_the_graph_for_the_cpu_computes_what_the_network_does(listener, network, sources, greedy, tmp_path):
    folder = ModelFolder(shutil.copytree(listener.folder.path, tmp_path / "model"))
    (folder.path / EXPORT).write_bytes(graph_of(network).SerializeToString())
    ours, theirs = OnnxRuntime(folder), TorchRuntime(network, "cpu", "float32")
    longest = Source(*((list(each) * MAX_SOURCE)[:MAX_SOURCE] for each in sources[0]))
    for source, ids in [*zip(sources[:6], greedy, strict=False), (longest, [END] * MAX_TARGET)]:
        results = []
        for runtime in (ours, theirs):
            read = runtime.read([source])
            for abandoned in ([START, END, *ids[:2]], [START, *ids[:2], END]):
                runtime.write(read, [abandoned])
            results.append([read.roles, read.phrases, runtime.write(read, [[START, *ids[:-1]]])])
        for exported, defined in zip(*results, strict=True):
            np.testing.assert_allclose(np.exp(exported), np.exp(defined), atol=0.01)
