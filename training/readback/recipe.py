"""A training recipe: a TOML file that says what to start from, what to train on and for how long."""

from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, ValidationError

from agent.phraseology.words import Language
from bridge.errors import PilotseatError, explain
from bridge.files.settings import Strict, read_toml
from configs import CONFIGS
from training.readback.corpus.generator import LANGUAGES

RECIPES = CONFIGS / "recipes"
RewardName = Literal["rouge1", "keywords", "safety"]
Loaded = TypeVar("Loaded", bound=BaseModel)


class Stage(Strict):
    """A run of optimiser steps: the learning rate rises, holds, then falls to nothing over the last `decay` share."""

    steps: PositiveInt
    batch_size: PositiveInt = 32  # on each device
    learning_rate: PositiveFloat = 3e-4
    warmup: float = Field(0.03, ge=0, le=1)
    decay: float = Field(0.5, ge=0, le=1)
    reward_weight: float = Field(0.0, ge=0, le=1)  # the paper's λ; 0 is cross-entropy alone
    reward: RewardName = "keywords"

    def rate_at(self, step: int) -> float:
        rising = (step + 1) / max(self.warmup * self.steps, 1)
        falling = (self.steps - step) / max(self.decay * self.steps, 1)
        return self.learning_rate * min(rising, 1, falling)


class Recipe(Strict):
    start: str  # a pretrained BERT or RoBERTa encoder, or a readback model; a folder or a hub name; "shipped"
    continues: bool = False  # `start` is a hub name of a readback model, not of an encoder
    layers: PositiveInt | None = None  # keep only the encoder's first layers
    feed_forward: PositiveInt | None = None  # keep only the strongest units of each feed-forward block
    languages: list[Language] = Field(list(LANGUAGES), min_length=1)  # a repeat weighs it more
    pair_share: float = Field(0.3, gt=0, le=1)  # of the examples, when there are pairs; the rest keeps what it knew
    seed: int = 0
    checkpoint_every: PositiveInt = 500
    stages: list[Stage] = Field(min_length=1)

    def changed(self, start: str | None, steps: int | None) -> "Recipe":
        stages = [stage.model_copy(update={"steps": min(stage.steps, steps or stage.steps)}) for stage in self.stages]
        return self.model_copy(update={"start": start or self.start, "stages": stages})


def load(name: str, kind: type[Loaded]) -> Loaded:
    """`name` is a file, or one of the recipes that ship."""
    path = Path(name) if Path(name).is_file() else RECIPES / f"{name}.toml"
    if not path.is_file():
        shipped = ", ".join(sorted(recipe.stem for recipe in RECIPES.glob("*.toml")))
        raise PilotseatError(f"the recipe {name} is neither a file nor one of {shipped}")
    try:
        return kind.model_validate(read_toml(path))
    except ValidationError as error:
        raise PilotseatError(f"{path}: {explain(error)}") from None
