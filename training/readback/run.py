"""Trains a readback model from a recipe, on the generated corpus and on a centre's own pairs if there are any."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import torch

from agent.readback.folder import DESCRIPTION, EXPORT, FORMAT, PAIRS, WEIGHTS, ModelFolder
from agent.readback.heads import Heads
from agent.readback.listener import Listener
from agent.readback.network import ReadbackNetwork
from agent.readback.vocabulary import END, Vocabulary
from bridge.errors import PilotseatError
from training.readback.corpus.generator import samples
from training.readback.examples import Example, corpus_examples, corpus_words
from training.readback.export import save_model
from training.readback.metrics import keyword_reward, rouge_n, safety_reward
from training.readback.objective import Objective, Reward
from training.readback.pair_examples import PairExamples
from training.readback.pair_files import read_pairs
from training.readback.pairs import Pair
from training.readback.recipe import Recipe
from training.readback.start import from_encoder, from_model
from training.readback.trainer import train

CHECKPOINT = "checkpoint.safetensors"


def rewards(vocabulary: Vocabulary) -> dict[str, Reward]:
    phrases = Heads(vocabulary).phrases

    def items(ids: Sequence[int]) -> list[tuple[int, ...]]:
        starts = [at for at, token in enumerate(ids) if token in phrases or token == END or not at]
        return [
            tuple(ids[start:end])
            for start, end in zip(starts, [*starts[1:], len(ids)], strict=True)
            if ids[start] != END
        ]

    return {
        "rouge1": lambda generated, right: rouge_n(generated, right, 1),
        "keywords": lambda generated, right: keyword_reward(items(generated), items(right)),
        "safety": lambda generated, right: safety_reward(items(generated), items(right)),
    }


def _earlier_model(recipe: Recipe) -> ModelFolder | None:
    if recipe.start == "shipped":
        return ModelFolder()
    if not (recipe.continues or (Path(recipe.start) / DESCRIPTION).is_file()):
        return None
    folder = ModelFolder(recipe.start)
    if folder.description.format < FORMAT:
        raise PilotseatError(
            f"{recipe.start} has model format {folder.description.format}, which is still heard with but cannot be "
            "trained further; fine-tune the shipped model on its pairs and the new ones together"
        )
    return folder


def _with_earlier_pairs(pairs: Sequence[Pair], earlier: ModelFolder | None, airlines: Path | None) -> list[Pair]:
    """A model that is taught again goes on practising what it was taught before. A new readback replaces an old one."""
    if earlier is None or not (earlier.path / PAIRS).is_file():
        return list(pairs)
    kept, faults, _ = read_pairs(earlier.path / PAIRS, Listener(device="cpu", airlines=airlines))
    if faults:
        raise PilotseatError(f"a pair that the model was taught cannot be used: {faults[0]}")
    again = {pair.instruction for pair in pairs}
    return [*(pair for pair in kept if pair.instruction not in again), *pairs]


def _keep_rare_words(network: ReadbackNetwork, vocabulary: Vocabulary) -> None:
    """They keep the encoder's meanings, so that what is learned of one carries over to its synonyms."""
    common = vocabulary.common
    learned = torch.tensor(
        [at < len(vocabulary.outputs) or token in common for at, token in enumerate(vocabulary.tokens)]
    )
    table = network.roberta.embeddings.word_embeddings.weight
    table.register_hook(lambda gradient: gradient * learned[:, None].to(gradient.device))  # type: ignore[no-untyped-call]


def train_model(recipe: Recipe, out: Path, pairs: Sequence[Pair] = (), airlines: Path | None = None) -> None:
    """An interrupted run goes on from its checkpoint in `out`."""
    if any((out / name).exists() for name in (DESCRIPTION, WEIGHTS, EXPORT, PAIRS)):
        raise PilotseatError(f"{out} already holds a model; train into another folder")
    earlier = _earlier_model(recipe)
    pairs = _with_earlier_pairs(pairs, earlier, airlines)
    out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(recipe.seed)
    vocabulary = Vocabulary.of(*corpus_words())
    if earlier:
        known = earlier.vocabulary
        vocabulary = Vocabulary.of([*known.inputs, *vocabulary.inputs], known.sounds, known.remarks)
    pair_examples = PairExamples(pairs, vocabulary)
    vocabulary = pair_examples.vocabulary
    network = (
        from_model(earlier, vocabulary)
        if earlier
        else from_encoder(recipe.start, vocabulary, recipe.layers, recipe.feed_forward)
    )
    if not pairs:
        _keep_rare_words(network, vocabulary)

    def stream(seed: int) -> Iterator[Example]:
        random = Random(seed)
        generated = corpus_examples(samples(seed, recipe.languages), vocabulary, seed)
        taught = pair_examples.examples(seed)
        while True:
            yield next(taught if pairs and random.random() < recipe.pair_share else generated)

    data = repr(
        (recipe.start, recipe.languages, recipe.pair_share, [(pair.instruction, pair.readback) for pair in pairs])
    )
    objective = Objective(network, rewards(vocabulary))
    if train(objective, stream, recipe.stages, recipe.seed, out / CHECKPOINT, recipe.checkpoint_every, data):
        record = recipe.model_dump() | {
            "start": Path(recipe.start).name if Path(recipe.start).exists() else recipe.start
        }
        record |= {"pairs": len(pairs), "after": earlier and earlier.description.recipe}
        save_model(network, vocabulary, out, record, pairs)
        (out / CHECKPOINT).unlink(missing_ok=True)
