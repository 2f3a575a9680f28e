"""The paper's model and its baselines at one size, behind one interface: a loss to train on, and beam search."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from agent.readback.layout import MAX_TARGET, POSITIONS, Source
from agent.readback.vocabulary import END, NAME, PAD, START
from training.readback.examples import IGNORED, Example
from training.readback.recipe import Stage

BASELINES = ("GPT-2", "BERT", "BART")
_IDS = {"pad_token_id": PAD, "bos_token_id": START, "eos_token_id": END}
_BREAK = NAME  # between the instruction and the readback, where they are one sequence


def _architecture(name: str, tokens: int, width: int, layers: int, heads: int, feed_forward: int) -> Any:
    if name == "GPT-2":
        no_dropout = dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), 0.0)
        shape = {"n_embd": width, "n_layer": layers, "n_head": heads, "n_inner": feed_forward, "n_positions": POSITIONS}
        return transformers.AutoModelForCausalLM.from_config(  # type: ignore[no-untyped-call]
            transformers.AutoConfig.for_model("gpt2", vocab_size=tokens, **shape, **no_dropout, **_IDS)
        )
    # Half the layers encode and half decode. Narrower feed-forward blocks pay for the decoder's cross-attention.
    half, narrower = layers // 2, max(feed_forward - width, width)
    shared = {"vocab_size": tokens, "max_position_embeddings": POSITIONS, **_IDS}
    if name == "BART":
        sides = {
            f"{side}_{key}": value
            for side in ("encoder", "decoder")
            for key, value in (("layers", half), ("attention_heads", heads), ("ffn_dim", narrower))
        }
        config = transformers.AutoConfig.for_model(
            "bart",
            d_model=width,
            dropout=0.0,
            decoder_start_token_id=START,
            forced_eos_token_id=None,
            **sides,
            **shared,
        )
    else:
        shape = {
            "hidden_size": width,
            "num_hidden_layers": half,
            "num_attention_heads": heads,
            "intermediate_size": narrower,
        }
        no_dropout = dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), 0.0)
        encoder, decoder = (
            transformers.AutoConfig.for_model("bert", **shape, **no_dropout, **shared) for _ in range(2)
        )
        config = transformers.EncoderDecoderConfig.from_encoder_decoder_configs(
            encoder, decoder, decoder_start_token_id=START, **_IDS
        )
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)  # type: ignore[no-untyped-call]
    if name == "BERT":  # one table of characters for both sides, as the others have
        model.encoder.embeddings.word_embeddings = model.decoder.bert.embeddings.word_embeddings
        model.encoder.pooler = None
    return model


@torch.no_grad()
def start_positions_as_waves(model: nn.Module) -> None:
    """A small model learns to look at its neighbours much sooner from sinusoids than from noise."""
    for name, table in model.named_modules():
        if name.endswith(("position_embeddings", "wpe", "embed_positions")) and isinstance(table, nn.Embedding):
            places, width = table.weight.shape
            angles = torch.arange(places)[:, None] * 200.0 ** -(torch.arange(0, width, 2) / width) * 2
            table.weight[:] = 0.03 * torch.cat([angles.sin(), angles.cos()], 1)


class Baseline(nn.Module):
    """transformers' own GPT-2, BERT (as encoder and decoder) or BART."""

    def __init__(self, name: str, tokens: int, width: int, layers: int, heads: int, feed_forward: int) -> None:
        super().__init__()
        self.model = _architecture(name, tokens, width, layers, heads, feed_forward)
        self.one_sequence = name == "GPT-2"

    def _padded(self, rows: Sequence[Sequence[int]], value: int = PAD, side: str = "right") -> Tensor:
        tensors = [torch.tensor(row) for row in rows]
        return nn.utils.rnn.pad_sequence(tensors, True, value, side).to(self.model.device)

    def forward(self, examples: Sequence[Example], stage: Stage) -> Tensor:
        if self.one_sequence:
            ids = self._padded([[*example.source.ids, _BREAK, *example.target[:-1]] for example in examples])
            labels = self._padded(
                [[IGNORED] * len(example.source.ids) + example.target for example in examples], IGNORED
            )
            more = {}
        else:
            ids = self._padded([example.source.ids for example in examples])
            labels = self._padded([example.target for example in examples], IGNORED)
            more = {"decoder_input_ids": self._padded([[START, *example.target[:-1]] for example in examples])}
        logits = self.model(input_ids=ids, attention_mask=ids != PAD, use_cache=False, **more).logits
        return nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten())

    def beam_search(self, sources: Sequence[Source], beams: int) -> list[list[int]]:
        rows = [[*source.ids, *[_BREAK] * self.one_sequence] for source in sources]
        ids = self._padded(rows, side="left" if self.one_sequence else "right")
        longest = min(MAX_TARGET, ids.shape[1] + 8)
        written = self.model.generate(
            ids,
            attention_mask=(ids != PAD).long(),
            num_beams=beams,
            max_new_tokens=longest,
            length_penalty=0.0,
            decoder_start_token_id=START,
            **_IDS,
        )
        return list(written[:, ids.shape[1] if self.one_sequence else 1 :].tolist())
