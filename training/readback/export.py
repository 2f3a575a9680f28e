"""Writes a trained network as a model folder."""

import io
import json
import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.torch import save

from agent.readback.folder import DESCRIPTION, EXPORT, FORMAT, PAIRS, WEIGHTS, Description
from agent.readback.layout import Source, lay_out
from agent.readback.network import ReadbackNetwork
from agent.readback.vocabulary import Vocabulary
from bridge.files.output import write_new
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
    write_new({out / WEIGHTS: weights, out / EXPORT: _export(network), **taught, out / DESCRIPTION: described})


def _export(network: ReadbackNetwork) -> bytes:
    inputs, mask = map(torch.from_numpy, lay_out([Source([1, 4, 5], [0, 0, 0])]))
    past = network(inputs, mask, network.no_past(1))[3].detach()
    sizes = {"inputs": {2: "new"}, "mask": {2: "new", 3: "all"}, "past": {3: "kept"}}
    results = {"following": {1: "new"}, "roles": {1: "new"}, "phrases": {1: "new"}, "present": {3: "new"}}
    graph = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter warns of its own age
        torch.onnx.export(
            network,
            (inputs, torch.cat([mask, mask], -1), past),
            graph,  # type: ignore[arg-type]
            input_names=list(sizes),
            output_names=list(results),
            dynamic_axes=sizes | results,
            opset_version=20,
            dynamo=False,
        )
    with tempfile.TemporaryDirectory() as scratch:
        exact, path = Path(scratch) / "model.onnx", Path(scratch) / EXPORT
        exact.write_bytes(graph.getvalue())
        # Seven bits a weight: with eight, processors without VNNI overflow while they add up products.
        logging.disable(logging.WARNING)  # it advises optimising the graph first, which the runtime does on loading
        try:
            quantize_dynamic(exact, path, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
        finally:
            logging.disable(logging.NOTSET)
        return path.read_bytes()
