"""Times readbacks beside the paper's model and beside CTranslate2, on the same transmissions and in one run.

python -m tools.bench_readback [TRANSMISSIONS]

The two peers have random weights, which do not change their speed. They are given our lengths, in and out, although a
model that works character by character would need longer ones. Everything runs on one thread.
"""

import json
import subprocess
import sys
import tempfile
from itertools import islice
from unittest.mock import patch

import ctranslate2
import numpy as np
import torch
import transformers
from ctranslate2.specs import TransformerDecoderModelSpec, common_spec

from agent.readback.heard import Transmission
from agent.readback.listener import Listener
from tools.bench_daemon import measure
from tools.workload import PILOTSEAT, Sky, milliseconds
from training.readback.corpus.generator import samples
from training.readback.evaluation import UNSEEN_SEED

SEED = UNSEEN_SEED + 1


def paper_shape():
    """12 x 768 with the vocabulary of chinese-roberta-wwm-ext, 3 beams, through transformers' cached `generate`."""
    config = transformers.RobertaConfig(vocab_size=21128, is_decoder=True)
    model = transformers.RobertaForCausalLM(config).eval()

    def generate(read, written):
        ids = torch.randint(5, 20000, (1, read))
        lengths = {"min_new_tokens": written, "max_new_tokens": written}
        model.generate(ids, attention_mask=torch.ones_like(ids), num_beams=3, do_sample=False, **lengths)

    return generate


def our_shape_in_ctranslate2(listener, folder):
    """Greedy and int8, with the instruction read in one pass, and only the tokens that our network can write."""
    shape, size = listener.folder.description.roberta, len(listener.folder.vocabulary.outputs)
    width, inner = shape["hidden_size"], shape["intermediate_size"]
    spec = TransformerDecoderModelSpec.from_config(
        shape["num_hidden_layers"], shape.get("num_attention_heads", 12), False, common_spec.Activation.GELU
    )
    random = np.random.default_rng(0)

    def weights(*dimensions):
        return random.normal(0, 0.02, dimensions).astype(np.float32)

    def fill(linear, rows, columns):
        linear.weight, linear.bias = weights(rows, columns), weights(rows)

    spec.decoder.embeddings.weight = weights(size, width)
    spec.decoder.position_encodings.encodings = weights(512, width)
    fill(spec.decoder.projection, size, width)
    for layer in spec.decoder.layer:
        fill(layer.self_attention.linear[0], 3 * width, width)
        fill(layer.self_attention.linear[1], width, width)
        fill(layer.ffn.linear_0, inner, width)
        fill(layer.ffn.linear_1, width, inner)
        for norm in (layer.self_attention.layer_norm, layer.ffn.layer_norm):
            norm.gamma, norm.beta = np.ones(width, np.float32), weights(width)
    tokens = ["<s>", "</s>", "<unk>", *map(str, range(size - 3))]
    spec.register_vocabulary(tokens)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(folder)
    generator = ctranslate2.Generator(folder, compute_type="int8", intra_threads=1)

    def generate(read, written):
        lengths = {"min_length": written, "max_length": written}
        (result,) = generator.generate_batch([tokens[3 : 4 + read]], include_prompt_in_result=False, **lengths)
        assert len(result.sequences[0]) == written

    return generate


def cold_start():
    command = [PILOTSEAT, "readback", "Finnair 62 descend FL90"]
    return milliseconds(lambda: subprocess.run(command, check=True, capture_output=True))


def jsonl_line(aircraft, count=300):
    """Through the pipe of `pilotseat readback --jsonl`, each request with its own traffic list."""
    sky = Sky(aircraft)
    lines = [json.dumps({"text": sky.instruction(), "traffic": sky.picture(0)}) + "\n" for _ in range(count)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8", "bufsize": 1}
    with subprocess.Popen([PILOTSEAT, "readback", "--jsonl"], **pipes) as process:

        def ask(line):
            process.stdin.write(line)
            assert json.loads(process.stdout.readline())["callsign"]

        return np.median([milliseconds(ask, line) for line in lines])


def beside(engine, listener, title, texts):
    """Prints our decoding's time and the engine's. Gives each text's lengths, in and out."""
    instructions = [listener.prepare(Transmission(text)) for text in texts]
    session = listener.runtime._session
    with patch.object(session, "run", wraps=session.run) as run:
        decoded = [listener.decode([said])[0] for said in instructions]
    lengths = [
        (len(said.tokens) + 1, len(entry.generated.ids)) for said, entry in zip(instructions, decoded, strict=True)
    ]
    read, written = np.mean(lengths, axis=0)
    passes = run.call_count / len(texts)
    ours, theirs = [], []
    for at in range(0, len(texts), 25):  # in turns, so that a busy moment slows both alike
        ours += [milliseconds(listener.decode, [said]) for said in instructions[at : at + 25]]
        theirs += [milliseconds(engine, *length) for length in lengths[at : at + 25]]
    ours, theirs = np.median(ours), np.median(theirs)
    print(f"{len(texts)} {title}: {read:.1f} tokens in and {written:.1f} out, in {passes:.2f} passes")
    print(f"  decoding {ours:.2f} ms; our shape in CTranslate2 {theirs:.2f} ms; {theirs / ours:.2f} times as fast")
    return lengths


def main(count):
    torch.set_num_threads(1)
    listener = Listener(device="cpu")
    called = (sample.text for sample in samples(SEED) if sample.callsign)
    texts = list(islice((text for text in called if listener.hear([Transmission(text)])[0].addressees), count))
    with tempfile.TemporaryDirectory() as folder:
        engine = our_shape_in_ctranslate2(listener, folder)
    sky = Sky(500)
    beside(engine, listener, "plain instructions", [sky.instruction() for _ in range(count)])
    lengths = beside(engine, listener, "noisy transmissions", texts)
    daemon = measure(count, aircraft=0, texts=texts, device="cpu")
    generate = paper_shape()
    generate(*lengths[0])
    # It takes most of a second each, so it gets twenty of the transmissions, evenly spread in length.
    paper = [
        milliseconds(generate, *length)
        for length in sorted(lengths, key=lambda length: length[::-1])[count // 40 :: count // 20]
    ]
    longest = " ".join(texts)[:400]

    rows = {
        "noisy, socket to socket, recording on": daemon.median_ms,
        "  its 99th percentile": daemon.p99_ms,
        "the paper's shape in transformers": np.median(paper),
        "hearing 400 characters": milliseconds(listener.hear, [Transmission(longest)]),
        "`readback --jsonl`, a line with 10 aircraft": jsonl_line(10),
        "`readback --jsonl`, a line with 500 aircraft": jsonl_line(500),
        "`pilotseat readback` from a cold start": cold_start(),
    }
    print(f"{'':<46}{'median ms':>10}")
    for title, value in rows.items():
        print(f"{title:<46}{value:>10.2f}")
    print(f"{np.median(paper) / daemon.median_ms:.0f} times as fast as the paper's shape")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
