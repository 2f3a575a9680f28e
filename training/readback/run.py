"""Trains a readback model from a recipe, on the generated corpus and on a centre's own pairs if there are any."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import torch

from agent.readback.folder import DESCRIPTION, EXPORT, WEIGHTS, ModelFolder
from agent.readback.heads import Heads
from agent.readback.vocabulary import END, Vocabulary
from bridge.errors import PilotseatError
from training.readback.corpus.generator import samples
from training.readback.examples import Example, corpus_examples, corpus_words
from training.readback.export import save_model
from training.readback.metrics import keyword_reward, rouge_n
from training.readback.objective import Objective, Reward
from training.readback.pair_examples import PairExamples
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
    }


def _earlier_model(recipe: Recipe) -> ModelFolder | None:
    if recipe.start == "shipped":
        return ModelFolder()
    return ModelFolder(recipe.start) if recipe.continues or (Path(recipe.start) / DESCRIPTION).is_file() else None


def train_model(recipe: Recipe, out: Path, pairs: Sequence[Pair] = ()) -> None:
    """An interrupted run goes on from its checkpoint in `out`."""
    if any((out / name).exists() for name in (DESCRIPTION, WEIGHTS, EXPORT)):
        raise PilotseatError(f"{out} already holds a model; train into another folder")
    out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(recipe.seed)
    earlier = _earlier_model(recipe)
    vocabulary = Vocabulary.of(corpus_words())
    if earlier:
        vocabulary = Vocabulary.of([*earlier.vocabulary.inputs, *vocabulary.inputs], earlier.vocabulary.remarks)
    pair_examples = PairExamples(pairs, vocabulary)
    vocabulary = pair_examples.vocabulary
    network = (
        from_model(earlier, vocabulary)
        if earlier
        else from_encoder(recipe.start, vocabulary, recipe.layers, recipe.feed_forward)
    )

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
        save_model(
            network, vocabulary, out, record | {"pairs": len(pairs), "after": earlier and earlier.description.recipe}
        )
        (out / CHECKPOINT).unlink(missing_ok=True)
