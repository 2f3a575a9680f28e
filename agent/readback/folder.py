"""A model on disk: a folder with its description, its weights and their int8 export for the CPU."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from agent.phraseology.table import PHRASES
from agent.readback.vocabulary import Vocabulary
from bridge.errors import PilotseatError, explain

if TYPE_CHECKING:
    from agent.readback.network import ReadbackNetwork

FORMAT = 2
SHIPPED = Path(__file__).with_name("model")
DESCRIPTION, WEIGHTS, EXPORT = "readback.json", "model.safetensors", "model.int8.onnx"
PAIRS = "pairs.jsonl"  # a centre's own, if it was taught any


class _Versioned(BaseModel):
    format: int


class Description(_Versioned):
    roberta: dict[str, Any]  # arguments of transformers' RobertaConfig
    outputs: list[str]
    inputs: list[str]
    sounds: list[str] = []
    recipe: dict[str, Any] = {}


class ModelFolder:
    """`name` is a folder or a name on the Hugging Face hub. None is the shipped model."""

    def __init__(self, name: str | Path | None = None) -> None:
        self.path = SHIPPED if name is None else Path(name) if Path(name).is_dir() else _download(str(name))
        for file in (DESCRIPTION, WEIGHTS, EXPORT):
            if not (self.path / file).is_file():
                raise PilotseatError(
                    f"{self.path} is not a readback model: it has no {file}; pilotseat-train makes one"
                )
        content = (self.path / DESCRIPTION).read_bytes()
        try:
            if (version := _Versioned.model_validate_json(content).format) > FORMAT:
                raise PilotseatError(
                    f"{self.path} has model format {version}, and this pilotseat reads {FORMAT}; upgrade it"
                )
            self.description = Description.model_validate_json(content)
        except ValidationError as error:
            raise PilotseatError(f"{self.path / DESCRIPTION}: {explain(error)}") from None
        self.vocabulary = Vocabulary(self.description.outputs, self.description.inputs, self.description.sounds)
        if unknown := set(self.vocabulary.phrase_keys).difference(PHRASES, self.vocabulary.remarks):
            raise PilotseatError(f"{self.path} has the phrase {min(unknown)}, which this pilotseat lacks; upgrade it")

    def digest(self) -> str:
        with (self.path / WEIGHTS).open("rb") as weights:
            return hashlib.file_digest(weights, "sha256").hexdigest()[:16]

    def network(self) -> "ReadbackNetwork":
        from safetensors import SafetensorError
        from safetensors.torch import load_file
        from transformers import RobertaConfig

        from agent.readback.network import ReadbackNetwork

        network = ReadbackNetwork(RobertaConfig(**self.description.roberta), len(self.description.outputs))
        try:
            network.load_state_dict(load_file(self.path / WEIGHTS))
        except (SafetensorError, RuntimeError) as error:
            raise PilotseatError(f"{self.path / WEIGHTS} is damaged: {error}") from None
        return network.eval()


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=[DESCRIPTION, WEIGHTS, EXPORT, PAIRS]))
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise PilotseatError(f"the model {name} is not a folder, and the hub did not give it: {reason}") from None
