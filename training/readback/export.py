"""Writes a trained network as a model folder."""

import json
import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.torch import save

from agent.readback.folder import DESCRIPTION, EXPORT, FORMAT, PAIRS, WEIGHTS, Description
from agent.readback.network import ReadbackNetwork
from agent.readback.vocabulary import Vocabulary
from bridge.files.output import write_new
from training.readback.graph import graph_of
from training.readback.pairs import Pair


def save_model(
    network: ReadbackNetwork, vocabulary: Vocabulary, out: Path, recipe: dict[str, Any], pairs: Sequence[Pair] = ()
) -> None:
    network = network.cpu().eval()
    weights = save({name: weight.half() for name, weight in network.state_dict().items()})
    description = Description(
        format=FORMAT,
        roberta=network.config.to_diff_dict(),
        outputs=vocabulary.outputs,
        inputs=vocabulary.inputs,
        sounds=vocabulary.sounds,
        recipe=recipe,
    )
    described = description.model_dump_json().encode()
    rows = (
        json.dumps({"instruction": each.instruction, "readback": each.readback}, ensure_ascii=False) for each in pairs
    )
    taught = {out / PAIRS: "".join(f"{row}\n" for row in rows).encode()} if pairs else {}
    write_new({out / WEIGHTS: weights, out / EXPORT: export(network), **taught, out / DESCRIPTION: described})


def export(network: ReadbackNetwork) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / EXPORT
        # Seven bits a weight: with eight, processors without VNNI overflow while they add up products.
        options = {"per_channel": True, "reduce_range": True, "weight_type": QuantType.QInt8}
        logging.disable(logging.WARNING)  # it advises optimising the graph first, which the runtime does on loading
        try:
            quantize_dynamic(graph_of(network), path, ["MatMul"], **options)
        finally:
            logging.disable(logging.NOTSET)
        return path.read_bytes()
