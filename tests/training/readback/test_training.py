import json
import os
import sys
from itertools import count, repeat
from random import Random
from typing import get_args

import pytest
import torch
import transformers

from agent.readback.folder import DESCRIPTION, PAIRS, ModelFolder
from agent.readback.heard import Transmission
from agent.readback.layout import Source
from agent.readback.listener import Listener
from agent.readback.vocabulary import END, SPECIALS, START, Vocabulary
from bridge.errors import PilotseatError
from training.readback.batches import batches, builders
from training.readback.examples import IGNORED, Example
from training.readback.generation import beam_search, generate
from training.readback.objective import Objective
from training.readback.pair_files import read_pairs
from training.readback.paper.experiment import Experiment, run_experiment
from training.readback.recipe import RECIPES, Recipe, RewardName, Stage, load
from training.readback.run import train_model
from training.readback.start import new_network
from training.readback.trainer import train

LETTERS = Vocabulary([*SPECIALS, "a", "b"], [])
A, B = LETTERS.ids["a"], LETTERS.ids["b"]
SOURCE = Source([START, A], [0, 0])


def tiny(rewards=None):
    torch.manual_seed(0)
    return Objective(new_network(LETTERS, 16, 1, 2, 16), rewards or {})


def always(target):
    return lambda seed: repeat(Example(SOURCE, target))


def test_cross_entropy_teaches_the_readback():
    objective = tiny()
    train(objective, always([B, A, END]), [Stage(steps=60, batch_size=2, learning_rate=0.02)], 0)
    assert generate(objective.network, [SOURCE]) == beam_search(objective.network, [SOURCE], 3) == [[B, A, END]]


def test_the_policy_gradient_follows_the_reward_alone():
    objective = tiny({"keywords": lambda generated, right: float(generated[0] == B)})
    train(objective, always([A, END]), [Stage(steps=30, batch_size=16, learning_rate=0.02, reward_weight=1)], 0)
    assert generate(objective.network, [SOURCE])[0][0] == B


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    def stream(seed):
        return (Example(SOURCE, [A + (seed >> at % 50) % 2, END]) for at in range(10**6))

    stages, checkpoint = [Stage(steps=5, batch_size=2), Stage(steps=5, batch_size=2)], tmp_path / "checkpoint"
    whole, broken, resumed = tiny(), tiny(), tiny()
    train(whole, stream, stages, 0)

    steps = iter(range(7))

    def stop_after_seven_steps(*_):
        next(steps)

    broken.register_forward_pre_hook(stop_after_seven_steps)
    with pytest.raises(StopIteration):
        train(broken, stream, stages, 0, checkpoint, 3)
    train(resumed, stream, stages, 0, checkpoint, 3)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())
    with pytest.raises(PilotseatError, match="another recipe"):
        train(tiny(), stream, stages, 1, checkpoint, 3)


def test_batches_are_the_same_whoever_builds_them_and_wherever_they_resume():
    def stream(seed):
        random = Random(seed)
        return (Example(SOURCE, [os.getpid(), *random.choices([A, B], k=random.randrange(9))]) for _ in count())

    def built(first, workers):
        drawn = list(batches(stream, 3, "key", range(first, 130), workers))
        return [[each.target[1:] for each in batch] for batch in drawn], {batch[0].target[0] for batch in drawn}

    (here, this_process), (elsewhere, others) = built(0, 0), built(47, builders(False, 1))
    assert (len(here), elsewhere) == (130, here[47:])
    assert this_process.isdisjoint(others) == (sys.platform == "linux")


def test_bfloat16_learns_from_tags_and_rewards_and_keeps_the_weights_whole(monkeypatch):
    monkeypatch.setattr("training.readback.trainer._has_bfloat16", lambda _: True)
    objective, seen = tiny({"keywords": lambda generated, right: float(generated == right)}), set()
    objective.network.roles.register_forward_hook(lambda *call: seen.add(call[2].dtype))
    example = Example(SOURCE, [B, END], roles=[0, 1], phrases=[IGNORED, B], parts=[IGNORED, 4], origins=[1, 0])
    stage = Stage(steps=40, batch_size=2, learning_rate=0.02, reward_weight=0.3)
    train(objective, lambda _: repeat(example), [stage], 0)
    assert generate(objective.network, [SOURCE]) == [[B, END]]
    assert (seen, {weight.dtype for weight in objective.parameters()}) == ({torch.bfloat16}, {torch.float32})


def test_a_recipe_turns_a_pretrained_encoder_into_a_model_that_loads(tmp_path):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "climb"]
    transformers.BertTokenizer(vocab={piece: at for at, piece in enumerate(pieces)}).save_pretrained(
        tmp_path / "encoder"
    )
    shape = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **shape)).save_pretrained(
        tmp_path / "encoder"
    )
    recipe = (
        load("full-size", Recipe)
        .changed(str(tmp_path / "encoder"), 1)
        .model_copy(update={"layers": 1, "feed_forward": 8})
    )
    train_model(recipe, tmp_path / "model")
    assert ModelFolder(tmp_path / "model").description.roberta["intermediate_size"] == 8
    assert Listener(tmp_path / "model", "cpu").hear([Transmission("Finnair 62 climb FL90")])[0].language == "en"
    with pytest.raises(PilotseatError, match="already holds a model"):
        train_model(recipe, tmp_path / "model")


def taught(folder, listener, start, rows, steps):
    folder.mkdir()
    (folder / "pairs.tsv").write_text("instruction\treadback\n" + "".join(f"{a}\t{b}\n" for a, b in rows), "utf-8")
    pairs, faults, _ = read_pairs(folder / "pairs.tsv", listener)
    assert not faults
    stage = Stage(steps=steps, batch_size=6, learning_rate=3e-4)
    train_model(Recipe(start=str(start), pair_share=0.5, stages=[stage]), folder / "model", pairs)
    return folder / "model"


def test_fine_tuning_teaches_local_phrases_keeps_the_rest_and_keeps_its_pairs(tmp_path, listener):
    rows = [(f"Finnair {n} follow the zorbat lane", f"zorbat lane, Finnair {n}") for n in range(10, 13)]
    rows += [(f"海南700{n}，去{n}号空域", f"前往{n}号空域，海南700{n}") for n in range(1, 4)]
    model = taught(tmp_path / "first", listener, "shipped", rows, 80)
    said = ["Swiss 7 follow the zorbat lane", "东方5424，去6号空域", "Swiss 7 turn left heading 120"]
    heard = Listener(model, "cpu").hear([Transmission(text) for text in said])
    assert [(command.action, command.value) for each in heard for command in each.commands] == [
        ("remark", "zorbat lane"),
        ("remark", "前往6号空域"),
        ("heading", 120),
    ]
    more = [("Finnair 10 follow the zorbat lane", "zorbat, Finnair 10"), ("Finnair 9 wave", "waving, Finnair 9")]
    kept = (taught(tmp_path / "second", listener, model, more, 1) / PAIRS).read_text("utf-8").splitlines()
    assert [tuple(json.loads(line).values()) for line in kept] == rows[1:] + more


def test_the_experiment_writes_its_table_and_plots(tmp_path):
    stage = {"steps": 1, "batch_size": 2}
    small = {"sizes": (40, 2, 2, 8), "width": 8, "layers": 2, "heads": 2, "first": stage, "second": stage}
    small["rewards"] = [(reward, 0.5) for reward in get_args(RewardName)]
    table = run_experiment(Experiment.model_validate(load("experiment", Experiment).model_dump() | small), tmp_path)
    reinforced = [f"RoBERTa-RL, λ = 0.5, {reward}" for reward in get_args(RewardName)]
    assert all(f"| tower | {name} |" in table for name in ("GPT-2", "BERT", "BART", *reinforced))
    assert {"results.md", "distributions.png", "lengths.png"} <= {path.name for path in tmp_path.iterdir()}


def test_the_shipped_recipes_load_and_a_mistake_is_named(tmp_path):
    for path in RECIPES.glob("*.toml"):
        assert load(path.stem, Experiment if path.stem.startswith("experiment") else Recipe)
    (tmp_path / "mine.toml").write_text('start = "shipped"\n[[stages]]\nstep = 5\n')
    with pytest.raises(PilotseatError, match=r"stages\.0\.step"):
        load(str(tmp_path / "mine.toml"), Recipe)


def test_a_model_of_a_later_format_is_refused_by_name(tmp_path, listener):
    for file in listener.folder.path.iterdir():
        (tmp_path / file.name).symlink_to(file)
    (tmp_path / DESCRIPTION).unlink()
    (tmp_path / DESCRIPTION).write_text(json.dumps({"format": 99}))
    with pytest.raises(PilotseatError, match="model format 99"):
        ModelFolder(tmp_path)
