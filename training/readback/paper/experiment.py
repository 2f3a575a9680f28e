"""Trains every model on area control and tests it there and on the tower. Each finished model is kept and not rerun."""

import copy
import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from random import Random
from string import ascii_uppercase, digits

import torch
from pydantic import BaseModel, Field, PositiveInt

from agent.readback.layout import Source
from agent.readback.network import ReadbackNetwork
from agent.readback.vocabulary import END, SPECIALS, START, Vocabulary
from bridge.files.output import write_new
from bridge.files.settings import Strict
from training.readback.batches import Stream
from training.readback.examples import Example
from training.readback.generation import beam_search
from training.readback.metrics import PAPER_BETA, Scores, keyword_reward, mean, rouge_n, safety_reward, scores_of
from training.readback.objective import Objective, Reward
from training.readback.paper import plots
from training.readback.paper.data import SMALL_TALK, PaperPair, copying_pair, distinct_pairs, keywords
from training.readback.paper.models import BASELINES, Baseline, start_positions_as_waves
from training.readback.recipe import RewardName, Stage
from training.readback.segmentation import segment
from training.readback.start import from_encoder, new_network
from training.readback.trainer import train

_TESTS = ("validation", "area", "tower")


class Experiment(Strict):
    sizes: tuple[PositiveInt, PositiveInt, PositiveInt, PositiveInt] = (8949, 995, 1105, 1074)
    start: str | None = None  # a pretrained encoder for RoBERTa; the baselines always start from nothing
    width: PositiveInt
    layers: int = Field(ge=2)
    heads: PositiveInt
    feed_forward: PositiveInt
    copying_share: float = Field(ge=0, lt=1)
    first: Stage  # cross-entropy, for every model
    second: Stage  # with each reward and weight for RoBERTa, and with cross-entropy for the baselines
    rewards: list[tuple[RewardName, float]]
    beams: PositiveInt = 3
    beta: float = PAPER_BETA
    seed: int = 0


class ModelResult(BaseModel):
    name: str
    parameters: int
    readbacks: dict[str, list[str]]


class _Run:
    def __init__(self, recipe: Experiment, out: Path) -> None:
        self.recipe = recipe
        self.folder = out / hashlib.sha256(recipe.model_dump_json().encode()).hexdigest()[:8]
        self.folder.mkdir(parents=True, exist_ok=True)
        training, validation, _, tower = recipe.sizes
        area = distinct_pairs("area", sum(recipe.sizes[:3]), recipe.seed)
        self.training = area[:training]
        held_out = (
            area[training : training + validation],
            area[training + validation :],
            distinct_pairs("tower", tower, recipe.seed),
        )
        self.tests = dict(zip(_TESTS, held_out, strict=True))
        # Like a pretrained model's, the vocabulary knows the tower's characters. It never sees them in a wording.
        texts = [*SMALL_TALK, ascii_uppercase, digits, *(pair.instruction for pair in area + self.tests["tower"])]
        self.characters = sorted(set("".join(texts)) - {"，"})
        self.vocabulary = Vocabulary([*SPECIALS, "，", *self.characters], [])

    def example(self, pair: PaperPair) -> Example:
        ids = [START, *(self.vocabulary.ids[char] for char in pair.instruction)]
        return Example(Source(ids, [0] * len(ids)), [*(self.vocabulary.ids[char] for char in pair.readback), END])

    def text(self, ids: Sequence[int]) -> str:
        return "".join(self.vocabulary.tokens[token] for token in ids if token >= len(SPECIALS))

    def stream(self, copying_share: float) -> Stream:
        callsigns = [pair.readback.rpartition("，")[2] for pair in self.training]

        def examples(seed: int) -> Iterator[Example]:
            random = Random(seed)
            while True:
                copying = random.random() < copying_share
                yield self.example(
                    copying_pair(self.characters, callsigns, random) if copying else random.choice(self.training)
                )

        return examples

    def fit(self, objective: torch.nn.Module, stage: Stage, name: str) -> None:
        checkpoint = self.folder / f"{name}.safetensors"
        train(
            objective,
            self.stream(self.recipe.copying_share),
            [stage],
            self.recipe.seed + stage.steps,
            checkpoint,
            min(stage.steps, 200),
        )

    @cached_property
    def rewards(self) -> dict[str, Reward]:
        def items(ids: Sequence[int]) -> list[str]:
            said = keywords(self.text(ids))
            return [str(said.callsign), *(command.model_dump_json() for command in said.commands)]

        return {
            "rouge1": lambda ours, right: rouge_n(segment(self.text(ours)), segment(self.text(right)), 1),
            "keywords": lambda ours, right: keyword_reward(items(ours), items(right)),
            "safety": lambda ours, right: safety_reward(items(ours), items(right)),
        }

    @cached_property
    def roberta(self) -> ReadbackNetwork:
        """After the first stage, which every reward and weight shares."""
        recipe = self.recipe
        torch.manual_seed(recipe.seed)
        if recipe.start:
            network = from_encoder(recipe.start, self.vocabulary, recipe.layers, recipe.feed_forward)
        else:
            network = new_network(self.vocabulary, recipe.width, recipe.layers, recipe.heads, recipe.feed_forward)
            start_positions_as_waves(network)
        self.fit(Objective(network, {}), recipe.first, "RoBERTa")
        return network

    def reinforced(self, name: str, reward: RewardName, weight: float) -> ModelResult:
        network = copy.deepcopy(self.roberta)
        stage = self.recipe.second.model_copy(update={"reward": reward, "reward_weight": weight})
        self.fit(Objective(network, self.rewards), stage, name)
        return self.tested(name, network.roberta, partial(beam_search, network))

    def baseline(self, name: str) -> ModelResult:
        recipe = self.recipe
        torch.manual_seed(recipe.seed)
        model = Baseline(
            name, len(self.vocabulary.tokens), recipe.width, recipe.layers, recipe.heads, recipe.feed_forward
        )
        start_positions_as_waves(model)
        self.fit(model, recipe.first, name)
        self.fit(model, recipe.second, f"{name}, second stage")
        return self.tested(name, model, model.beam_search)

    def tested(
        self, name: str, model: torch.nn.Module, search: Callable[[Sequence[Source], int], list[list[int]]]
    ) -> ModelResult:
        readbacks = {}
        for test, pairs in self.tests.items():
            ordered = sorted(pairs, key=lambda pair: len(pair.instruction))
            batches = (ordered[at : at + 32] for at in range(0, len(ordered), 32))
            found = [
                ids
                for batch in batches
                for ids in search([self.example(pair).source for pair in batch], self.recipe.beams)
            ]
            by_pair = dict(zip(ordered, found, strict=True))
            readbacks[test] = [self.text(by_pair[pair]) for pair in pairs]
        return ModelResult(
            name=name, parameters=sum(weight.numel() for weight in model.parameters()), readbacks=readbacks
        )

    def outcome(self, name: str, make: Callable[[str], ModelResult]) -> ModelResult:
        kept = self.folder / f"{name}.json"
        if not kept.exists():
            write_new({kept: make(name).model_dump_json().encode()})
        return ModelResult.model_validate_json(kept.read_bytes())

    def scores(self, outcome: ModelResult, test: str) -> Scores:
        pairs = zip(outcome.readbacks[test], self.tests[test], strict=True)
        return mean(scores_of(keywords(ours), keywords(pair.readback), self.recipe.beta) for ours, pair in pairs)


def _table(run: _Run, outcomes: Sequence[ModelResult]) -> str:
    lines = [
        "| test | model | parameters | ROUGE-1 | ROUGE-2 | ROUGE-L | callsign | action | parameter | total |",
        "| --- " * 10 + "|",
    ]
    for test in _TESTS:
        for outcome in outcomes:
            scores = run.scores(outcome, test)
            cells = [f"{score:.3f}" for score in scores[:3]] + [f"{score:.1%}" for score in scores[3:]]
            lines.append(f"| {test} | {outcome.name} | {outcome.parameters / 1e6:.2f} M | {' | '.join(cells)} |")
    return "\n".join(lines)


def run_experiment(recipe: Experiment, out: Path) -> str:
    """Writes the plots and the table into `out`, and returns the table: the networks' own output, unchecked."""
    run = _Run(recipe, out)
    reinforced = []
    for reward, weight in recipe.rewards:
        name = f"RoBERTa-RL, λ = {weight:g}, {reward}" if weight else "RoBERTa-RL, λ = 0"
        reinforced.append(run.outcome(name, partial(run.reinforced, reward=reward, weight=weight)))
    table = _table(run, [*(run.outcome(name, run.baseline) for name in BASELINES), *reinforced])
    write_new({out / "results.md": f"{table}\n".encode()})
    plots.distributions(run.training, run.tests["tower"], out / "distributions.png")
    lengths = {"reference": [pair.readback for pair in run.tests["tower"]]}
    lengths |= {outcome.name: outcome.readbacks["tower"] for outcome in reinforced}
    plots.lengths(lengths, out / "lengths.png")
    return table
